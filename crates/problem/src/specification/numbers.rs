//! The keys for numbers that go into a solve or come out of it: ranges, unknown constants, an eigenvalue, data, functions from
//! tables, a reference and outputs.

use indexmap::IndexMap;

use super::part::{alternatives, record};
use super::values::{ByField, Formula};

alternatives! {
    /// The values of a parameter that are solved for at once.
    pub enum Range {
        forms {
            /// The ends, with a scale.
            Scaled(ScaledRange),
            /// The least and the greatest value.
            Ends(Vec<Formula>),
        }
    }
}

record! {
    /// A range with its scale.
    pub struct ScaledRange as "range" {
        /// The least value.
        pub from: Option<Formula>,
        /// The greatest value.
        pub to: Option<Formula>,
        /// `linear` by default.
        pub scale: Option<RangeScale>,
    }
}

alternatives! {
    /// How the values of a range are spaced.
    #[derive(Copy, Eq)]
    pub enum RangeScale {
        words "scale" {
            /// Equal differences count alike.
            Linear = "linear",
            /// Equal ratios count alike.
            Log = "log",
        }
    }
}

record! {
    /// A constant to infer.
    pub struct Unknown as "unknown" or start {
        /// The first guess; by default the middle of the bounds.
        pub start: Option<Formula>,
        /// A lower bound.
        pub min: Option<Formula>,
        /// An upper bound.
        pub max: Option<Formula>,
    }
}

record! {
    /// The eigenvalue of a linear problem, and which of its modes to find.
    pub struct Eigenvalue as "eigenvalue" or name {
        /// Its name in the equations and conditions.
        pub name: Option<String>,
        /// How many modes; 1 by default.
        pub count: Option<Formula>,
        /// Asks for the modes nearest to this value, in place of the lowest.
        pub near: Option<Formula>,
    }
}

record! {
    /// A table of observations, given by one of `file` and `table`.
    pub struct Data as "data" or file {
        /// The path of a table with columns named after the coordinates, the time and some fields.
        pub file: Option<String>,
        /// Such a table itself, as a block of text after `|`.
        pub table: Option<String>,
        /// How to take each unit of the table: `{min: 60}`.
        pub units: IndexMap<String, Conversion>,
        /// Columns that hold a formula of the fields: `{strain: u_x}`.
        pub observes: IndexMap<String, Formula>,
        /// The readings' standard deviation: a number, a column or `unknown`.
        pub noise: Option<ByField>,
    }
}

record! {
    /// A function from a table, given by one of `file` and `table`. The last column is its value.
    pub struct Function as "function" or file {
        /// The path of a table with a column for each argument, and then one for the value.
        pub file: Option<String>,
        /// Such a table itself, as a block of text after `|`.
        pub table: Option<String>,
        /// How values between the rows are found; `linear` by default.
        pub interpolation: Option<Interpolation>,
        /// How to take each unit of the table: `{degC: {offset: 273.15}}`.
        pub units: IndexMap<String, Conversion>,
    }
}

alternatives! {
    /// How the values between the rows of a table are found.
    #[derive(Copy, Eq)]
    pub enum Interpolation {
        words "interpolation" {
            /// Straight pieces, which stay between the values of the rows.
            Linear = "linear",
            /// A cubic spline, which has two continuous derivatives.
            Smooth = "smooth",
        }
    }
}

record! {
    /// How to take a table's unit: the problem's value is `scale * number + offset`.
    pub struct Conversion as "conversion" or scale {
        /// The size of the table's unit in the problem's; 1 by default.
        pub scale: Option<Formula>,
        /// The problem's value at the table's zero; 0 by default.
        pub offset: Option<Formula>,
    }
}

alternatives! {
    /// What to score a solution against.
    pub enum Reference {
        words "reference" {
            /// Finite elements, for scalar linear elliptic problems.
            Fem = "fem",
        }
        forms {
            /// Formulas or a table.
            Known(KnownSolution),
        }
    }
}

record! {
    /// A solution that is known, given by one of `exact` and `file`.
    pub struct KnownSolution as "reference" {
        /// A formula for each field that is to be scored.
        pub exact: IndexMap<String, Formula>,
        /// The path of a table of the solution.
        pub file: Option<String>,
        /// How to take each unit of that table: `{mm: 1e-3}`.
        pub units: IndexMap<String, Conversion>,
    }
}

record! {
    /// A number to report. Exactly one of `value`, `integral`, `mean`, `max` and `min` holds its formula.
    pub struct Output as "output" {
        /// A formula to evaluate `at` a point.
        pub value: Option<Formula>,
        /// A formula to integrate.
        pub integral: Option<Formula>,
        /// A formula to average.
        pub mean: Option<Formula>,
        /// A formula whose largest value is wanted.
        pub max: Option<Formula>,
        /// A formula whose smallest value is wanted.
        pub min: Option<Formula>,
        /// The point of a `value`.
        pub at: Vec<Formula>,
        /// A subdomain, or faces: a shape's name, a test or `boundary`. By default the domain.
        pub over: Option<String>,
        /// One subdomain alone. Its faces include those where it touches a neighbour.
        pub subdomain as "in": Option<String>,
        /// The instant; by default the last.
        pub time: Option<Formula>,
        /// Makes it a curve in time: a list of instants, or `{count: 21}` for even steps.
        pub times: Option<Instants>,
    }
}

alternatives! {
    /// The instants at which an output is taken.
    pub enum Instants {
        forms {
            /// At even steps.
            Even(EvenInstants),
            /// Each one, ascending.
            Listed(Vec<Formula>),
        }
    }
}

record! {
    /// Instants at even steps.
    pub struct EvenInstants as "instants" {
        /// The first; by default the problem's first time.
        pub from: Option<Formula>,
        /// The last; by default the problem's last time.
        pub to: Option<Formula>,
        /// How many there are, with both ends.
        pub count: Option<Formula>,
    }
}
