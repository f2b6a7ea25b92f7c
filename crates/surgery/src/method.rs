use std::{fmt, str::FromStr};

use crate::Error;
use crate::rules::{
    AlignedMtl, CaGrad, ConFig, DampedPcGrad, DualProj, ImtlG, Mgda, NormPcGrad, Order, PcGrad, Preferences, Projector,
    Rule, Sum, UpGrad,
};

/// The built-in ways to combine gradients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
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
    /// The shortest vector in the convex hull of the gradients. Named `mgda`.
    #[cfg_attr(feature = "serde", serde(rename = "mgda"))]
    Mgda,
    /// The mean, after each gradient is projected to where it conflicts with none. Named `upgrad`.
    #[cfg_attr(feature = "serde", serde(rename = "upgrad"))]
    UpGrad,
    /// The mean, projected to where it conflicts with no gradient. Named `dualproj`.
    #[cfg_attr(feature = "serde", serde(rename = "dualproj"))]
    DualProj,
    /// Within half the mean's length of the mean, the update that is best for the term that gains
    /// least. [`Surgeon::cagrad`](crate::Surgeon::cagrad) takes another radius. Named `cagrad`.
    #[cfg_attr(feature = "serde", serde(rename = "cagrad"))]
    CaGrad,
    /// The mean, after the gradients are made orthogonal and equally long. Named `aligned-mtl`.
    #[cfg_attr(feature = "serde", serde(rename = "aligned-mtl"))]
    AlignedMtl,
    /// Norm-PCGrad, with a term's share falling as it nears a minimum above zero. It needs
    /// [`Surgeon::set_losses`](crate::Surgeon::set_losses) before each call. Named `damped-pcgrad`.
    #[cfg_attr(feature = "serde", serde(rename = "damped-pcgrad"))]
    DampedPcGrad,
}

impl Method {
    /// Every method that needs the gradients alone, which is all but [`Method::DampedPcGrad`].
    pub const ALL: [Self; 10] = [
        Self::Sum,
        Self::PcGrad,
        Self::NormPcGrad,
        Self::ConFig,
        Self::ImtlG,
        Self::Mgda,
        Self::UpGrad,
        Self::DualProj,
        Self::CaGrad,
        Self::AlignedMtl,
    ];

    /// The name that [`Display`](fmt::Display) writes and [`FromStr`] reads.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::PcGrad => "pcgrad",
            Self::NormPcGrad => "norm-pcgrad",
            Self::ConFig => "config",
            Self::ImtlG => "imtl-g",
            Self::Mgda => "mgda",
            Self::UpGrad => "upgrad",
            Self::DualProj => "dualproj",
            Self::CaGrad => "cagrad",
            Self::AlignedMtl => "aligned-mtl",
            Self::DampedPcGrad => "damped-pcgrad",
        }
    }

    /// Whether each call must follow one of [`Surgeon::set_losses`](crate::Surgeon::set_losses).
    pub fn needs_losses(self) -> bool {
        self == Self::DampedPcGrad
    }

    pub(crate) fn takes_preferences(self) -> bool {
        matches!(self, Self::ConFig | Self::UpGrad | Self::DualProj | Self::AlignedMtl)
    }

    pub(crate) fn rule(self, order: Order, preferences: Preferences) -> Box<dyn Rule> {
        match self {
            Self::Sum => Box::new(Sum),
            Self::PcGrad => Box::new(PcGrad(Projector::new(order))),
            Self::NormPcGrad => Box::new(NormPcGrad(Projector::new(order))),
            Self::ConFig => Box::new(ConFig(preferences)),
            Self::ImtlG => Box::new(ImtlG),
            Self::Mgda => Box::new(Mgda),
            Self::UpGrad => Box::new(UpGrad(preferences)),
            Self::DualProj => Box::new(DualProj(preferences)),
            Self::CaGrad => Box::new(CaGrad { radius: 0.5 }),
            Self::AlignedMtl => Box::new(AlignedMtl(preferences)),
            Self::DampedPcGrad => Box::new(DampedPcGrad::new(Projector::new(order))),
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
        let method = Self::ALL.into_iter().chain([Self::DampedPcGrad]).find(|method| method.name() == name);
        method.ok_or_else(|| Error::UnknownMethod { found: name.to_owned() })
    }
}
