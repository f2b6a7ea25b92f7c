name: poisson2d
coordinates:
- x
- y
subdomains:
  left:
    shape:
      box:
        x:
        - 0
        - 0.46
        y:
        - 0
        - 1
  right:
    shape:
      box:
        x:
        - 0.46
        - 1
        y:
        - 0
        - 1
equations:
- lap(u) = 0
boundary:
- where: y == 0
  condition: u = 1
- condition: u = 0
