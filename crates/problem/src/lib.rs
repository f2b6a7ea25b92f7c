#![doc = include_str!("../README.md")]

mod builtin;
mod diagnostics;
mod eigenvalue;
pub mod elliptic;
mod format;
mod integral;
mod interface;
mod interpolation;
mod limits;
mod load;
mod loader;
mod narrow;
mod output;
mod problem;
mod range;
mod read;
mod selector;
mod settings;
pub mod specification;
mod statement;
mod subdomain;
pub mod table;
mod yaml;

pub use builtin::Builtin;
pub use diagnostics::{Diagnostic, Diagnostics, Location};
pub use eigenvalue::Eigenvalue;
pub use format::json_schema;
pub use integral::Integral;
pub use interface::{ConditionKind, ConservationLaw, Contact, DerivedConditions, InterfaceCondition};
pub use load::{PlaneLoad, PointSource};
pub use loader::Loader;
pub use output::{Output, OutputKind, Over};
pub use problem::{Attachment, Partition, Problem, ProblemParts, Reference, Time, Unknown, describe, to_point};
pub use range::Range;
pub use seamline_expr::{DeclaredField, Rank};
pub use selector::Selector;
pub use settings::{
    AdamSettings, Basis, Coupling, GridSettings, InterfaceSettings, InteriorSampling, Jump, NetKind, NetSettings,
    Optimizer, Phase, Precision, SamplingSettings, Scaling, Sequence, SurfaceSampling, Training, Weights,
};
pub use specification::{FieldKind, Form, Interpolation, Specification};
pub use statement::Statement;
pub use subdomain::{
    BoundaryRule, EndCondition, Observations, PointCondition, Subdomain, SubdomainNet, SubdomainParts,
};
pub use yaml::one_line;
