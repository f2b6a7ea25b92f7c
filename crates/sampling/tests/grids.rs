//! Grids and clouds.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_geometry::{Bounds, Point};
use seamline_sampling::{Cloud, Grid};

#[test]
fn an_even_grid_has_exact_ends_and_one_point_on_a_flat_axis() {
    let bounds = Bounds::from_intervals(&[[-0.1, 0.3], [0.7, 0.7], [0.0, 1.0]]);
    let grid = Grid::even(&bounds, &[7, 5, 1]);
    assert_eq!((grid.len(), grid.axes[0][0], grid.axes[0][6]), (7, -0.1, 0.3));
    assert_eq!(grid.axes[1..], [[0.7], [0.5]]);
}

#[test]
fn a_centred_grid_holds_the_middles_of_cells() {
    let grid = Grid::centred(&Bounds::from_intervals(&[[0.0, 4.0]]), &[4]);
    assert_eq!(grid.axes, [[0.5, 1.5, 2.5, 3.5]]);
}

#[test]
fn the_last_axis_varies_fastest() {
    let cloud = Grid { axes: vec![vec![1.0, 2.0], vec![3.0], vec![4.0], vec![5.0, 6.0]] }.to_cloud();
    assert_eq!(cloud.coordinates, [[1.0, 1.0, 2.0, 2.0], [3.0; 4], [4.0; 4], [5.0, 6.0, 5.0, 6.0]]);
}

#[test]
fn a_staggered_pool_has_one_point_in_each_slice_of_each_cell() {
    // Eight grids of four cells: each slice is one unit wide.
    let bounds = Bounds::from_intervals(&[[0.0, 32.0]; 2]);
    let pool = Grid::staggered(&bounds, &[4, 4], 8, &mut ChaCha8Rng::seed_from_u64(0));
    let [mut x, mut y] =
        [0, 1].map(|axis| pool.iter().flat_map(|grid| &grid.axes[axis]).map(|&x| x as usize).collect::<Vec<_>>());
    assert_ne!(x, y, "the axes are shifted independently");
    x.sort_unstable();
    y.sort_unstable();
    assert!(x == y && x.into_iter().eq(0..32));
}

#[test]
fn clouds_append_and_select_with_their_normals() {
    let end = |x: f64| Cloud { coordinates: vec![vec![2.0 * x]], normals: vec![vec![x]] };
    let mut cloud = Cloud::default();
    for more in [end(-1.0), Cloud::default(), end(1.0)] {
        cloud.append(more);
    }
    assert_eq!((cloud.len(), cloud.select(&[1])), (2, end(1.0)));
    cloud.append(Cloud::from_points(1, [Point::x()]));
    assert_eq!((cloud.point(2), cloud.normals.len()), (Point::x(), 0));
}
