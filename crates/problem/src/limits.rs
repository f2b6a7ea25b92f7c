//! Sizes past which input is refused at once. `docs/problem-file.md` lists them.

pub(crate) const FILE_BYTES: usize = 1 << 20;
/// The bytes of all the tables and meshes that one problem names.
pub(crate) const ATTACHED_BYTES: u64 = 1 << 31;
pub(crate) const YAML_NODES: usize = 100_000;
pub(crate) const YAML_DEPTH: usize = 64;
pub(crate) const EXTENDS_DEPTH: usize = 16;
pub(crate) const DIAGNOSTICS: usize = 20;

pub(crate) const COORDINATES: usize = seamline_expr::MAX_VARIABLES - 1;
pub(crate) const FIELDS: usize = 16;
pub(crate) const UNKNOWNS: usize = 64;
pub(crate) const RANGES: usize = 8;
pub(crate) const MODES: usize = 200;
pub(crate) const OUTPUTS: usize = 256;
/// The instants of all outputs that are curves in time.
pub(crate) const INSTANTS: usize = 2048;
/// The longer semi-axis of an ellipse over the shorter.
pub(crate) const ELLIPSE_RATIO: f64 = 100.0;
pub(crate) const SLABS: usize = 1024;
pub(crate) const OBSERVED_COLUMNS: usize = 64;
pub(crate) const DATA_TABLES: usize = 64;
/// The rows in all tables of `data`.
pub(crate) const DATA_ROWS: usize = 100_000;
/// The entries in the `units` of one table.
pub(crate) const UNITS: usize = 64;
pub(crate) const FUNCTIONS: usize = 64;
/// The rows in the table of one function.
pub(crate) const FUNCTION_ROWS: usize = 4_000_000;
/// The rows in the table of one function, if they fill no grid.
pub(crate) const SCATTERED_ROWS: usize = 1_000_000;
/// The scattered rows of a smooth function, each value of which is a sum over all rows.
pub(crate) const SMOOTH_SCATTERED_ROWS: usize = 2000;
pub(crate) const PARAMETERS: usize = 1000;
pub(crate) const SUBDOMAINS: usize = 4096;
/// The items of `boundary`, of `points` and of `jumps`, each.
pub(crate) const RULES: usize = 1000;
/// The items in one list of equations or couplings.
pub(crate) const CONDITIONS: usize = 64;
/// The different planes of the delta functions in one equation.
pub(crate) const DELTAS: usize = 256;
pub(crate) const REFERENCE_ROWS: usize = 10_000_000;

pub(crate) const LAYERS: usize = 16;
/// The width of a hidden layer, and the rank.
pub(crate) const WIDTH: usize = 2048;
/// The size of a KAN's basis, and of `features`.
pub(crate) const BASIS_FUNCTIONS: usize = 256;

pub(crate) const SCATTERED_POINTS: usize = 10_000_000;
/// The scattered points without `training.phases`. The solver then chooses its points from a pool eight times as
/// large, which an engine must hold.
pub(crate) const POOLED_POINTS: usize = 4_000_000;
pub(crate) const AXIS_POINTS: usize = 16_384;
/// The points in all the blocks of one subdomain, on one face or in one overlap.
pub(crate) const GRID_POINTS: usize = 1 << 27;
/// Blocks along one axis, and grids in a pool.
pub(crate) const GRIDS: usize = 1024;

/// The tolerance must be above this, which is near the rounding error of `f64`.
pub(crate) const TOLERANCE: f64 = 1e-14;
pub(crate) const PHASES: usize = 100;
pub(crate) const STEPS: usize = 1_000_000_000;
