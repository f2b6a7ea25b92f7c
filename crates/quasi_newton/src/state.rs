//! What an optimizer has learnt, in a form that any file format can hold.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Error, Scalar};

/// All that an optimizer carries from one step to the next, as named flat arrays and a few integers.
///
/// To continue a run, make the optimizer as before and give this to its `restore`. With the same parameters and
/// objective on the same kind of processor, the steps that follow have the same bits. Store every entry and read no
/// meaning into the names: a version of this crate that changes them refuses the older state.
///
/// ```
/// use seamline_quasi_newton::Adam;
///
/// let (mut adam, mut x) = (Adam::new(1, 0.1), [1.0_f32]);
/// adam.step(&mut x, &[2.0])?;
///
/// let (mut resumed, mut y) = (Adam::new(1, 0.1), x);
/// resumed.restore(&adam.state())?;
/// adam.step(&mut x, &[-0.5])?;
/// resumed.step(&mut y, &[-0.5])?;
/// assert_eq!(x, y);
/// # Ok::<(), seamline_quasi_newton::Error>(())
/// ```
///
/// With the feature `serde` it serialises, each float as the integer of its bits, so that JSON too keeps it exactly.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(bound = ""))]
pub struct State<'a, T: Scalar = f64> {
    /// The method that it belongs to, such as `adam` or `ssbroyden`.
    pub optimizer: String,
    /// Counts and flags as they are, and floats as their bits, which keeps those that are not finite.
    pub scalars: BTreeMap<String, u64>,
    /// Vectors and matrices, borrowed from the optimizer. Their entries need not be finite.
    #[cfg_attr(feature = "serde", serde(with = "bits"))]
    pub arrays: Arrays<'a, T>,
}

type Arrays<'a, T> = BTreeMap<String, Cow<'a, [T]>>;

impl<'a, T: Scalar> State<'a, T> {
    /// A copy that outlives the optimizer's next step.
    pub fn into_owned(self) -> State<'static, T> {
        let arrays = self.arrays.into_iter().map(|(name, array)| (name, Cow::Owned(array.into_owned()))).collect();
        State { optimizer: self.optimizer, scalars: self.scalars, arrays }
    }

    pub(crate) fn new(optimizer: &str) -> Self {
        Self { optimizer: optimizer.into(), scalars: BTreeMap::new(), arrays: BTreeMap::new() }
    }

    pub(crate) fn with_count(mut self, name: &str, count: u64) -> Self {
        self.scalars.insert(name.into(), count);
        self
    }

    pub(crate) fn with_float(self, name: &str, value: f64) -> Self {
        self.with_count(name, value.to_bits())
    }

    pub(crate) fn with_array(mut self, name: &str, array: impl Into<Cow<'a, [T]>>) -> Self {
        self.arrays.insert(name.into(), array.into());
        self
    }

    /// Checks that this has the names and lengths of an optimizer's `own` state, so that the readers below find theirs.
    pub(crate) fn check_against(&self, own: &State<T>) -> Result<(), Error> {
        if self.optimizer != own.optimizer {
            return Err(mismatch("the optimizer", &own.optimizer, &self.optimizer));
        }
        if !self.scalars.keys().eq(own.scalars.keys()) {
            return Err(mismatch("the scalars", names(&own.scalars), names(&self.scalars)));
        }
        if !self.arrays.keys().eq(own.arrays.keys()) {
            return Err(mismatch("the arrays", names(&own.arrays), names(&self.arrays)));
        }
        match self.arrays.iter().zip(own.arrays.values()).find(|((_, found), own)| found.len() != own.len()) {
            Some(((name, found), own)) => Err(mismatch(&format!("the length of `{name}`"), own.len(), found.len())),
            None => Ok(()),
        }
    }

    /// Refuses a count that could overflow by counting on.
    pub(crate) fn count(&self, name: &str) -> Result<u64, Error> {
        let count = self.scalars[name];
        if count < 1 << 63 { Ok(count) } else { Err(mismatch(&format!("`{name}`"), "below 2^63", count)) }
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.scalars[name] != 0
    }

    pub(crate) fn float(&self, name: &str) -> f64 {
        f64::from_bits(self.scalars[name])
    }

    pub(crate) fn copy_to(&self, name: &str, array: &mut [T]) {
        array.copy_from_slice(&self.arrays[name]);
    }
}

pub(crate) fn mismatch(what: &str, expected: impl ToString, found: impl ToString) -> Error {
    Error::State { what: what.into(), expected: expected.to_string(), found: found.to_string() }
}

fn names<V>(entries: &BTreeMap<String, V>) -> String {
    format!("{:?}", entries.keys())
}

/// Arrays as the bits of their entries. Their width is written too, so that `f32` is never read as `f64`.
#[cfg(feature = "serde")]
mod bits {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Arrays, BTreeMap, Scalar};

    struct Bits<'a, T>(&'a [T]);

    impl<T: Scalar> Serialize for Bits<'_, T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.0.iter().map(|entry| entry.to_word()))
        }
    }

    pub(super) fn serialize<T: Scalar, S: Serializer>(arrays: &Arrays<T>, serializer: S) -> Result<S::Ok, S::Error> {
        let arrays: BTreeMap<_, _> = arrays.iter().map(|(name, array)| (name, Bits(array))).collect();
        (8 * size_of::<T>(), arrays).serialize(serializer)
    }

    pub(super) fn deserialize<'a, 'de, T: Scalar, D: Deserializer<'de>>(from: D) -> Result<Arrays<'a, T>, D::Error> {
        let (width, arrays) = <(usize, BTreeMap<String, Vec<u64>>)>::deserialize(from)?;
        if width != 8 * size_of::<T>() {
            return Err(D::Error::custom(format!("expected arrays of f{}, found f{width}", 8 * size_of::<T>())));
        }
        Ok(arrays.into_iter().map(|(name, words)| (name, words.into_iter().map(T::from_word).collect())).collect())
    }
}
