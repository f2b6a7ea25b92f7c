"""Writes the meshes in this folder. They were made with `pip install gmsh==4.15.2`."""

import gmsh

occ = gmsh.model.occ


def name(dimension, label, box):
    """Makes a physical group of all entities within [x0, y0, z0, x1, y1, z1]."""
    grown = [side + (1e-3 if i >= 3 else -1e-3) for i, side in enumerate(box)]
    tags = [tag for _, tag in gmsh.model.getEntitiesInBoundingBox(*grown, dimension)]
    gmsh.model.addPhysicalGroup(dimension, tags, name=label)


def write(path, version=4.1, binary=0):
    gmsh.option.setNumber("Mesh.MshFileVersion", version)
    gmsh.option.setNumber("Mesh.Binary", binary)
    gmsh.write(path)


gmsh.initialize()
gmsh.option.setNumber("General.Verbosity", 1)

# A 2 by 1 plate: quadrangles on the left, and triangles around a hole of 16 sides on the right.
right, _ = occ.cut([(2, occ.addRectangle(1, 0, 0, 1, 1))], [(2, occ.addDisk(1.5, 0.5, 0, 0.25, 0.25))])
occ.fragment([(2, occ.addRectangle(0, 0, 0, 1, 1))], right)
occ.synchronize()
name(2, "copper", [0, 0, 0, 1, 1, 0])
name(2, "steel", [1, 0, 0, 2, 1, 0])
name(2, "metal", [0, 0, 0, 2, 1, 0])
name(1, "hot end", [0, 0, 0, 0, 1, 0])
name(1, "hole", [1.25, 0.25, 0, 1.75, 0.75, 0])
for _, curve in gmsh.model.getEntities(1):
    gmsh.model.mesh.setTransfiniteCurve(curve, 3 if gmsh.model.getType(1, curve) == "Line" else 17)
[(_, left)] = gmsh.model.getEntitiesInBoundingBox(-0.1, -0.1, -0.1, 1.1, 1.1, 0.1, 2)
gmsh.model.mesh.setTransfiniteSurface(left)
gmsh.model.mesh.setRecombine(2, left)
gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
gmsh.option.setNumber("Mesh.MeshSizeMin", 5)
gmsh.model.mesh.generate(2)
write("plate-4.1.msh")
write("plate-2.2.msh", 2.2)

# A 2 by 1 by 1 bar: a hexahedron, and then a pyramid and tetrahedra.
gmsh.clear()
occ.fragment([(3, occ.addBox(0, 0, 0, 1, 1, 1))], [(3, occ.addBox(1, 0, 0, 1, 1, 1))])
occ.synchronize()
name(3, "copper", [0, 0, 0, 1, 1, 1])
name(3, "steel", [1, 0, 0, 2, 1, 1])
name(2, "hot end", [0, 0, 0, 0, 1, 1])
name(2, "floor", [0, 0, 0, 2, 1, 0])
for _, curve in gmsh.model.getEntities(1):
    gmsh.model.mesh.setTransfiniteCurve(curve, 2)
for _, face in gmsh.model.getBoundary([(3, 1)], oriented=False):
    gmsh.model.mesh.setTransfiniteSurface(face)
    gmsh.model.mesh.setRecombine(2, face)
gmsh.model.mesh.setTransfiniteVolume(1)
gmsh.model.mesh.generate(3)
write("bar-4.1.msh")
write("bar-binary.msh", binary=1)
gmsh.model.mesh.setOrder(2)
write("bar-2.2.msh", 2.2)

# Prisms of second order in no physical group, that fill half of a unit cube.
gmsh.clear()
corners = [occ.addPoint(x, y, 0) for x, y in [(0, 0), (1, 0), (0, 1)]]
loop = occ.addCurveLoop([occ.addLine(corners[i - 1], corners[i]) for i in range(3)])
occ.extrude([(2, occ.addPlaneSurface([loop]))], 0, 0, 1, numElements=[1], recombine=True)
occ.synchronize()
gmsh.model.mesh.generate(3)
gmsh.model.mesh.setOrder(2)
gmsh.option.setNumber("Mesh.SaveParametric", 1)
write("wedge.msh")
gmsh.model.mesh.setOrder(1)
write("wedge.stl")

# A unit cube with two physical surfaces and no physical volume, saved without and with all its elements.
gmsh.clear()
occ.addBox(0, 0, 0, 1, 1, 1)
occ.synchronize()
name(2, "hot", [0, 0, 0, 0, 1, 1])
name(2, "cold", [1, 0, 0, 1, 1, 1])
for _, curve in gmsh.model.getEntities(1):
    gmsh.model.mesh.setTransfiniteCurve(curve, 2)
gmsh.model.mesh.generate(3)
write("walls-4.1.msh")
write("walls-2.2.msh", 2.2)
gmsh.option.setNumber("Mesh.SaveAll", 1)
write("cube-save-all.msh", 2.2)
