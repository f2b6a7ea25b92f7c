//! Boundaries and interfaces of the decompositions that problems use.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use approx::assert_relative_eq;

use super::*;

#[test]
fn touching_boxes_share_one_side() {
    let halves = joined([cuboid(&[[0.0, 0.46], UNIT]), cuboid(&[[0.46, 1.0], UNIT])]);
    let left = [[[0.0; 2], UNIT], [[0.0, 0.46], [0.0; 2]], [[0.0, 0.46], [1.0; 2]]];
    assert_boxes(halves.boundary(0), &left);
    let [interface] = halves.interfaces() else { panic!("{halves:?}") };
    assert_boxes(&interface.surfaces, &[[[0.46; 2], UNIT]]);
    assert_eq!(interface.surfaces[0].as_box().unwrap().1, Point::x());
    assert!(interface.overlap.is_none());
}

#[test]
fn towers_on_a_hub_have_maximal_patches() {
    let spans = [[0.0, 0.3], [0.7, 1.0]];
    let (low, high) = ([0.0, 0.5], [0.3, 1.0]);
    let towers = spans.map(|x| cuboid(&[x, UNIT, high]));
    let found = joined([cuboid(&[UNIT, UNIT, low])].into_iter().chain(towers));
    let hub = [
        [[0.0; 2], UNIT, low],
        [[1.0; 2], UNIT, low],
        [UNIT, [0.0; 2], low],
        [UNIT, [1.0; 2], low],
        [UNIT, UNIT, [0.0; 2]],
        [[0.3, 0.7], UNIT, [0.5; 2]],
    ];
    assert_boxes(found.boundary(0), &hub);
    assert_eq!(found.interfaces().len(), 2);
    for (i, x) in spans.into_iter().enumerate() {
        let walls = [
            [[x[i]; 2], UNIT, high],
            [[x[1 - i]; 2], UNIT, [0.5, 1.0]],
            [x, [0.0; 2], high],
            [x, [1.0; 2], high],
            [x, UNIT, [1.0; 2]],
        ];
        assert_boxes(found.boundary(i + 1), &walls);
        let interface = &found.interfaces()[i];
        assert_eq!((interface.between, interface.surfaces.len()), ([0, i + 1], 0));
        let overlap = interface.overlap.as_ref().unwrap().as_box();
        assert_eq!(overlap, Some(Bounds::from_intervals(&[x, UNIT, [0.3, 0.5]])));
    }
}

#[test]
fn overlapping_halves_keep_five_whole_faces() {
    let all = [-1.0, 1.0];
    let halves = [[-1.0, 0.1], [-0.1, 1.0]].map(|x| Part::Shape(cuboid(&[x, all, all])));
    let found = Decomposition::new(Some(cuboid(&[all; 3])), halves.into()).unwrap();
    for q in 0..2 {
        assert_eq!(found.boundary(q).len(), 5);
        assert_relative_eq!(measure(found.boundary(q)), 4.0 + 4.0 * 2.2, epsilon = 1e-14);
    }
    let overlap = found.interfaces()[0].overlap.as_ref().unwrap();
    assert_eq!(overlap.as_box(), Some(Bounds::from_intervals(&[[-0.1, 0.1], all, all])));
}

#[test]
fn an_inscribed_square_has_no_outer_boundary() {
    let h = 0.5_f64.sqrt();
    let side = [-h, h];
    let found = rest_and(ball(&[0.0; 2], 1.0), [cuboid(&[side; 2])]);
    assert!(found.boundary(1).is_empty());
    let sides = [[[-h; 2], side], [[h; 2], side], [side, [-h; 2]], [side, [h; 2]]];
    assert_boxes(&found.interfaces()[0].surfaces, &sides);
    let [circle] = found.boundary(0) else { panic!("{found:?}") };
    assert_relative_eq!(circle.measure(), TAU, epsilon = 1e-13);
    assert_relative_eq!(found.regions()[0].volume(), PI - 2.0, epsilon = 1e-13);
    assert_eq!(found.regions()[1].as_box(), Some(Bounds::from_intervals(&[side; 2])));
    assert!(found.regions()[0].contains(&plane(h, h)));
}

#[test]
fn a_cube_inscribed_in_a_ball_has_six_whole_faces() {
    let h = 3.0_f64.sqrt().recip();
    let found = rest_and(ball(&[0.0; 3], 1.0), [cuboid(&[[-h, h]; 3])]);
    assert!(found.boundary(1).is_empty() && found.regions()[1].as_box().is_some());
    let faces = &found.interfaces()[0].surfaces;
    assert_eq!(faces.iter().filter_map(Surface::as_box).count(), 6);
    assert_relative_eq!(measure(found.boundary(0)), 4.0 * PI, epsilon = 1e-10);
}

/// The three regions of Jagtap and Karniadakis' XPINN example.
#[test]
fn islands_touch_only_the_sea() {
    let sine = FRAC_PI_2;
    let coast = wavy([0.02, 0.0], 1.5, vec![[0.14, 4.0, sine], [0.12, 6.0, 0.0], [0.09, 5.0, 0.0]]);
    let south = wavy([-0.4; 2], 0.5, vec![[0.18, 3.0, sine], [0.08, 2.0, 0.0], [0.2, 5.0, 0.0]]);
    let north = wavy([0.5, 0.6], 0.34, vec![[0.04, 5.0, sine], [0.18, 3.0, 0.0], [0.1, 6.0, 0.0]]);
    let found = rest_and(coast, [south, north]);
    let pairs: Vec<_> = found.interfaces().iter().map(|i| (i.between, i.surfaces.len())).collect();
    assert_eq!(pairs, [([0, 1], 1), ([0, 2], 1)]);
    assert_eq!([0, 1, 2].map(|q| found.boundary(q).len()), [1, 0, 0]);
    let area = PI * (0.25 + (0.18_f64.powi(2) + 0.08_f64.powi(2) + 0.04) / 2.0);
    assert_relative_eq!(found.regions()[1].volume(), area, epsilon = 1e-13);
    assert_eq!(found.locate(&plane(0.5, 0.6)), Some(2));
}

#[test]
fn intervals_meet_in_points() {
    let found = rest_and(cuboid(&[[-1.0, 1.0]]), [ball(&[0.0], 0.25)]);
    assert_boxes(found.boundary(0), &[[[-1.0; 2]], [[1.0; 2]]]);
    assert_eq!((found.regions()[0].volume(), found.regions()[0].as_box()), (1.5, None));
    let seams = &found.interfaces()[0].surfaces;
    assert_boxes(seams, &[[[-0.25; 2]], [[0.25; 2]]]);
    for (point, normal) in seams.iter().map(|seam| seam.at([0.3, 0.7]).unwrap()) {
        assert_eq!(normal, -4.0 * point);
    }
}

#[test]
fn parts_touch_despite_rounding() {
    for (a, b) in [(0.1 + 0.2, 0.3), (0.3, 0.1 + 0.2)] {
        for dimension in 1..=3 {
            let slab = |x| cuboid(&[x, UNIT, UNIT][..dimension]);
            let found = joined([slab([0.0, a]), slab([b, 1.0])]);
            assert_eq!(measure(&found.interfaces()[0].surfaces), 1.0);
            assert!(found.interfaces()[0].overlap.is_none());
        }
    }
}

#[test]
fn slanted_edges_touch_along_part_of_their_length() {
    let below = Shape::polygon(&[[0.0, 0.0], [0.9, 0.0], [0.9, 0.3]]).unwrap();
    let above = Shape::polygon(&[[0.3, 0.1], [1.2, 0.4], [0.0, 1.0]]).unwrap();
    let found = joined([below, above]);
    let [seam] = &found.interfaces()[0].surfaces[..] else { panic!("{found:?}") };
    assert_relative_eq!(seam.measure(), 0.6_f64.hypot(0.2), epsilon = 1e-15);
    assert!(seam.at([0.5; 2]).unwrap().1.y > 0.0 && found.interfaces()[0].overlap.is_none());
}

#[test]
fn contact_in_a_point_or_an_edge_is_no_interface() {
    let next = [1.0, 2.0];
    let pairs = [
        [cuboid(&[UNIT; 2]), cuboid(&[next; 2])],
        [cuboid(&[UNIT; 3]), cuboid(&[next, next, UNIT])],
        [ball(&[0.0, 0.0], 0.2), ball(&[0.3, 0.4], 0.3)],
        [ball(&[0.0; 3], 0.2), ball(&[0.3, 0.0, 0.4], 0.3)],
        [cuboid(&[UNIT; 2]), ball(&[0.5, 1.3], 0.3)],
        [cuboid(&[UNIT; 3]), ball(&[0.5, 1.3, 0.5], 0.3)],
    ];
    for pair in pairs {
        let found = joined(pair);
        assert!(found.interfaces().is_empty(), "{found:?}");
    }
}

#[test]
fn a_box_is_recognised_however_it_is_written() {
    let upper = Bounds::from_intervals(&[UNIT, [0.5, 1.0]]);
    let lower = || cuboid(&[[-1e30, 1e30], [-1e30, 0.5]]);
    let halves = [[0.0, 0.6], [0.4, 1.0]].map(|x| cuboid(&[x, [0.5, 1.0]]));
    let ways = [
        rest_and(cuboid(&[UNIT; 2]), [lower()]),
        whole(minus(cuboid(&[UNIT; 2]), lower())),
        whole(Shape::union(halves.into()).unwrap()),
        whole(Shape::polygon(&[[0.0, 0.5], [0.0, 1.0], [1.0, 1.0], [1.0, 0.5]]).unwrap()),
    ];
    for found in ways {
        assert_eq!(found.regions()[0].as_box(), Some(upper));
    }
    let notched = minus(cuboid(&[UNIT; 2]), cuboid(&[[0.999_999, 1.0]; 2]));
    assert_eq!(whole(notched).regions()[0].as_box(), None);
}

#[test]
fn locate_follows_the_true_outline() {
    let corner = || cuboid(&[[0.5, 1.0]; 2]);
    let found = rest_and(cuboid(&[UNIT; 2]), [corner()]);
    assert_eq!(found.locate(&plane(1.0, 0.75)), Some(1));
    assert_eq!(found.locate(&plane(0.5, 0.75)), Some(0));
    assert_eq!(found.locate(&plane(-0.5 * found.tolerance(), 0.2)), Some(0));
    assert_eq!(found.locate(&plane(-2.0 * found.tolerance(), 0.2)), None);
    assert_eq!(found.locate(&plane(f64::NAN, 0.2)), None);
    assert_eq!(whole(minus(cuboid(&[UNIT; 2]), corner())).locate(&plane(1.0, 1.0)), None);
    let seamed = Shape::union(vec![cuboid(&[[0.0, 0.5], UNIT]), corner()]).unwrap();
    assert_eq!(whole(seamed).locate(&plane(0.5, 0.75)), Some(0));
}

#[test]
fn a_split_box_is_a_lattice_of_boxes() {
    let (found, cells) = Decomposition::split(cuboid(&[UNIT; 3]), &[4, 3, 2]).unwrap();
    assert_eq!((cells.len(), &cells[7]), (24, &vec![1, 0, 1]));
    assert!(found.regions().iter().all(|region| region.as_box().is_some()));
    assert_eq!(found.interfaces().len(), 3 * 3 * 2 + 4 * 2 * 2 + 4 * 3);
    assert!(found.interfaces().iter().all(|interface| interface.surfaces.len() == 1));
    assert_eq!(found.locate(&Point::new(0.3, 0.1, 0.9)), Some(7));
}

/// With a radius of five cells, the circle passes exactly through corners such as (3, 4).
#[test]
fn a_split_ball_drops_the_cells_outside() {
    for (dimension, volume, surface) in [(2, PI, TAU), (3, 4.0 * PI / 3.0, 4.0 * PI)] {
        let counts = &[10, 10, 2][..dimension];
        let (found, cells) = Decomposition::split(ball(&[0.0; 3][..dimension], 1.0), counts).unwrap();
        assert_eq!(cells.len(), 88 * (dimension - 1));
        let total: f64 = found.regions().iter().map(|region| region.volume()).sum();
        assert_relative_eq!(total, volume, max_relative = 1e-9);
        let rim = (0..cells.len()).flat_map(|q| found.boundary(q));
        assert_relative_eq!(measure(rim), surface, max_relative = 1e-9);
    }
}
