//! How a problem is to be solved. Whatever the file leaves out is `None`, for the solver to choose.

use seamline_expr::Expr;
pub use seamline_nets::Basis;
pub use seamline_sampling::Sequence;
use seamline_surgery::Method;

/// The network of one subdomain.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetSettings {
    /// Separable or dense.
    pub kind: Option<NetKind>,
    /// The widths of the hidden layers; never empty.
    pub hidden: Option<Vec<usize>>,
    /// The outputs of each separable body, for each field. Never set on a dense network.
    pub rank: Option<usize>,
    /// The univariate functions between the affine maps.
    pub basis: Option<Basis>,
    /// Makes an MLP's first layer `sin(frequency * w.x + b)`. Never set with a KAN basis.
    pub frequency: Option<f64>,
    /// The frequencies `f` of a fixed first map to `x`, `sin(f x)` and `cos(f x)`.
    pub features: Option<Vec<f64>>,
}

/// How a network depends on the coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetKind {
    /// A sum of products of one body network for each axis (SPINN).
    Separable,
    /// One network of all the coordinates.
    Dense,
}

/// The collocation points of one subdomain.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SamplingSettings {
    /// Points for the equations.
    pub interior: Option<InteriorSampling>,
    /// Points for the boundary conditions; a count is for the subdomain's whole boundary.
    pub boundary: Option<SurfaceSampling>,
    /// Points for each interface or overlap. The same in every subdomain.
    pub interface: Option<SurfaceSampling>,
    /// How scattered points are drawn.
    pub sequence: Option<Sequence>,
}

/// Points inside a subdomain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InteriorSampling {
    /// This many scattered points.
    Scattered(usize),
    /// Tensor grids. The subdomain is a box.
    Grid(GridSettings),
}

/// Tensor grids that fill a box.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridSettings {
    /// The points of one grid along each coordinate, and along any time.
    pub points: Vec<usize>,
    /// How many such grids lie side by side along each coordinate; 1 unless the file says more.
    pub blocks: Vec<usize>,
    /// The number of staggered grids that mSPINN draws from.
    pub pool: Option<usize>,
    /// How many grids of the pool one step uses. Set only with `pool`, and no more than it.
    pub batch: Option<usize>,
}

/// Points on a boundary, on an interface or in an overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceSampling {
    /// This many scattered points.
    Scattered(usize),
    /// This many points along each axis of each flat face.
    Grid(usize),
}

/// What ties neighbouring subdomains together.
#[derive(Clone, Debug, Default)]
pub struct InterfaceSettings {
    /// The quantities whose jumps are to vanish; never empty.
    pub couplings: Option<Vec<Coupling>>,
    /// The matched quantities as the file writes them.
    pub written: Vec<String>,
    /// Where values or fluxes are to differ instead. Never set with `couplings`.
    pub jumps: Vec<Jump>,
    /// What [`Problem::interface_conditions`](crate::Problem::interface_conditions) has derived so far.
    pub derived: crate::DerivedConditions,
}

/// By how much the second of two subdomains exceeds the first where they touch.
///
/// The formulas read the first one's fields and parameters, and the normal points out of it.
#[derive(Clone, Debug)]
pub struct Jump {
    /// The first subdomain and the second.
    pub between: [usize; 2],
    /// By field, the jump in its value.
    pub values: Vec<Option<Expr>>,
    /// By field, the jump in its normal flux.
    pub fluxes: Vec<Option<Expr>>,
}

/// A quantity that is to agree on both sides of an interface.
#[derive(Clone, Debug)]
pub enum Coupling {
    /// Every field.
    Value,
    /// The normal flux of the equations.
    Flux,
    /// All first derivatives of every field.
    Gradient,
    /// All pure second derivatives of every field.
    Hessian,
    /// The residuals of the equations.
    Residual,
    /// A formula, as each subdomain reads it, in the order of the problem's subdomains.
    Formula(Vec<Expr>),
}

/// The loss and the optimizers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Training {
    /// The relative L2 error to reach in every field; above 1e-14 and below 1.
    pub tolerance: Option<f64>,
    /// Whether coordinates, fields and residuals are rescaled.
    pub scaling: Option<Scaling>,
    /// The weights of the loss terms.
    pub weights: Weights,
    /// The optimizers to run, one after another; never empty.
    pub phases: Option<Vec<Phase>>,
}

/// Whether the solver rescales the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// Coordinates, fields and residuals are brought to order one.
    Auto,
    /// They are used as written, as in the paper.
    None,
}

/// The weight of each kind of loss term. None is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights {
    /// On the residuals of the equations.
    pub equation: Option<f64>,
    /// On boundary and point conditions.
    pub boundary: Option<f64>,
    /// On initial conditions.
    pub initial: Option<f64>,
    /// On observations.
    pub data: Option<f64>,
    /// On jumps in value.
    pub interface: Option<f64>,
    /// On jumps in derivatives and fluxes.
    pub interface_derivatives: Option<f64>,
    /// On jumps in the residuals.
    pub interface_residual: Option<f64>,
}

/// One run of one optimizer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    /// The most steps to take.
    pub steps: Option<usize>,
    /// What takes them.
    pub optimizer: Optimizer,
}

/// An optimizer. All but Adam run in `f64` on the plain sum of the loss terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Optimizer {
    /// Adam, with or without gradient surgery.
    Adam(AdamSettings),
    /// Self-scaled Broyden.
    SsBroyden,
    /// Self-scaled BFGS.
    SsBfgs,
    /// BFGS.
    Bfgs,
    /// Limited-memory BFGS.
    Lbfgs,
    /// Gauss-Newton with Levenberg-Marquardt damping.
    GaussNewton,
}

/// The settings that only Adam has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AdamSettings {
    /// The learning rate at the first step.
    pub learning_rate: Option<f64>,
    /// The learning rate at the last step, reached by exponential decay.
    pub final_learning_rate: Option<f64>,
    /// How the gradients of a subdomain's loss terms are combined.
    pub surgery: Option<Method>,
    /// The floating-point type of the networks.
    pub precision: Option<Precision>,
}

/// A floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Single precision.
    F32,
    /// Double precision.
    F64,
}
