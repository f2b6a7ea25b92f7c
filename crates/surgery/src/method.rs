use std::{fmt, str::FromStr};

use crate::Error;
use crate::rules::{ConFig, ImtlG, NormPcGrad, Order, PcGrad, Projector, Rule, Sum};

/// The built-in ways to combine gradients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// No surgery: the plain sum. Named `sum`, or `none`.
    #[cfg_attr(feature = "serde", serde(rename = "sum", alias = "none"))]
    Sum,
    /// Projects each gradient off those it conflicts with, then sums. Named `pcgrad`.
    #[cfg_attr(feature = "serde", serde(rename = "pcgrad"))]
    PcGrad,
    /// PCGrad with each projection scaled to unit length. Named `norm-pcgrad`.
    #[cfg_attr(feature = "serde", serde(rename = "norm-pcgrad"))]
    NormPcGrad,
    /// The direction at an equal angle to every gradient, as long as their summed projections on
    /// it. Named `config`.
    #[cfg_attr(feature = "serde", serde(rename = "config"))]
    ConFig,
    /// The direction of ConFIG, from weights whose sum has magnitude one. Named `imtl-g`.
    #[cfg_attr(feature = "serde", serde(rename = "imtl-g"))]
    ImtlG,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 5] = [Self::Sum, Self::PcGrad, Self::NormPcGrad, Self::ConFig, Self::ImtlG];

    /// The name that [`Display`](fmt::Display) writes and [`FromStr`] reads.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::PcGrad => "pcgrad",
            Self::NormPcGrad => "norm-pcgrad",
            Self::ConFig => "config",
            Self::ImtlG => "imtl-g",
        }
    }

    pub(crate) fn rule(self, order: Order) -> Box<dyn Rule> {
        match self {
            Self::Sum => Box::new(Sum),
            Self::PcGrad => Box::new(PcGrad(Projector::new(order))),
            Self::NormPcGrad => Box::new(NormPcGrad(Projector::new(order))),
            Self::ConFig => Box::new(ConFig),
            Self::ImtlG => Box::new(ImtlG),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if name == "none" {
            return Ok(Self::Sum);
        }
        let method = Self::ALL.into_iter().find(|method| method.name() == name);
        method.ok_or_else(|| Error::UnknownMethod { found: name.to_owned() })
    }
}
