//! The variables that a formula depends on.

/// The most axes of a cell, a network or a table: three of space and one of time.
pub const MAX_AXES: usize = 4;

/// The most coordinates that a formula may have: sixteen of space and one of time.
pub const MAX_VARIABLES: usize = 17;

/// How often a function is differentiated along each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partial(pub [u8; MAX_VARIABLES]);

impl Partial {
    /// The function itself.
    pub const VALUE: Self = Self([0; MAX_VARIABLES]);

    /// The first derivative along `axis`, which must be below [`MAX_VARIABLES`].
    pub const fn along(axis: usize) -> Self {
        Self::VALUE.then(axis)
    }

    /// This derivative, differentiated once more along `axis`.
    #[must_use]
    pub const fn then(mut self, axis: usize) -> Self {
        self.0[axis] += 1;
        self
    }

    /// The number of derivatives along all axes together.
    pub fn order(self) -> usize {
        self.0.into_iter().map(usize::from).sum()
    }

    /// The number of derivatives along the first `dimension` axes, which are those of space.
    pub fn order_in(self, dimension: usize) -> usize {
        self.0.into_iter().take(dimension).map(usize::from).sum()
    }

    /// Each axis, once for each derivative along it.
    pub fn axes(self) -> impl Iterator<Item = usize> {
        (0..MAX_VARIABLES)
            .filter(move |&axis| self.0[axis] > 0)
            .flat_map(move |axis| std::iter::repeat_n(axis, self.0[axis].into()))
    }
}

/// An unknown function, or one of its partial derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    /// 0 in a parsed formula. A condition on an interface uses 1 for the neighbour's fields.
    pub side: usize,
    /// The position in the problem's list of fields.
    pub index: usize,
    /// Which derivative.
    pub partial: Partial,
}

/// The plane on which one coordinate has a given value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plane {
    /// That coordinate.
    pub axis: usize,
    /// The bits of its value.
    bits: u64,
}

impl Plane {
    /// The plane `x[axis] = at`.
    pub fn new(axis: usize, at: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self { axis, bits: (at + 0.0).to_bits() }
    }

    /// The value of the coordinate.
    pub fn at(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

/// An input of a formula, whose value is supplied when the formula is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// The coordinate along an axis.
    Coordinate(usize),
    /// The outward normal's component along an axis; constant under [`diff`](crate::Expr::diff).
    Normal(usize),
    /// An unknown function or its derivative.
    Field(Field),
    /// A constant to infer, by its position in the problem's list of unknowns.
    Unknown(usize),
    /// An integral over space, by its position among a scope's [`Integrals`](crate::Integrals). It is constant under
    /// [`diff`](crate::Expr::diff), so the language refuses to differentiate one in time.
    Integral(usize),
    /// The value of a scope's [`Closure`](crate::Closure), which evaluation finds by itself from the coordinates. It is
    /// constant under [`diff`](crate::Expr::diff), so the language refuses to differentiate one.
    Closure(usize),
    /// Dirac's delta function on a plane. It has no value, and must be taken out of a formula before that is evaluated.
    Delta(Plane),
    /// A column that the caller supplies; constant under [`diff`](crate::Expr::diff).
    Column(usize),
}
