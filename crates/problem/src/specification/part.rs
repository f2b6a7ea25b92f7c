//! How each type of the specification is written in a problem file, and read from one.
//!
//! The macros `record!` and `alternatives!` declare a type together with its keys or words. So those are listed once,
//! for the Rust type, for the reader's check of a file and for the JSON Schema, which takes the doc comments too.

use indexmap::IndexMap;
use serde_yaml::Value;

use crate::diagnostics::{Report, all};
use crate::format::Syntax;
use crate::yaml::Node;

/// A type that a specification is made of.
pub(crate) trait Part: Sized {
    /// Whether a `null` is a value of this type. For all others, it counts as an absent key.
    const HAS_NULL: bool = false;

    /// What a file may have for it.
    fn syntax() -> Syntax;

    /// What a file may have for it as the value of a name in a map.
    fn syntax_by_name() -> Syntax {
        Self::syntax()
    }

    /// Takes it from a tree. Only the tree's form is checked; what it means is checked by compiling.
    fn read(node: &Node, report: &Report) -> Option<Self>;

    /// The value as a file has it.
    fn write(&self) -> Value;
}

impl Part for String {
    fn syntax() -> Syntax {
        Syntax::Scalar
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        report.text(node, "text").map(str::to_owned)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }
}

impl<T: Part> Part for Option<T> {
    fn syntax() -> Syntax {
        T::syntax()
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        T::read(node, report).map(Some)
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }
}

impl<T: Part> Part for Vec<T> {
    fn syntax() -> Syntax {
        Syntax::List(Box::new(T::syntax()))
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        let items = if node.is_empty() { &[] } else { node.items() };
        all(items.iter().map(|item| T::read(item, report)))
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }
}

impl<T: Part> Part for IndexMap<String, T> {
    fn syntax() -> Syntax {
        Syntax::Named(Box::new(T::syntax_by_name()))
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        let entries = if node.is_empty() { Vec::new() } else { report.named(node, "values", usize::MAX)? };
        all(entries.iter().map(|entry| Some((entry.key.clone(), T::read(&entry.node, report)?)))).map(Self::from_iter)
    }

    fn write(&self) -> Value {
        Value::Mapping(self.iter().map(|(name, value)| (name.as_str().into(), value.write())).collect())
    }
}

/// The value of one key of a record, or the type's default if the key is absent.
pub(super) fn read_key<T: Part + Default>(record: &Node, key: &str, report: &Report) -> Option<T> {
    let entry = record.entries().iter().find(|entry| entry.key == key && (T::HAS_NULL || !entry.node.is_null()));
    entry.map_or_else(|| Some(T::default()), |entry| T::read(&entry.node, report))
}

/// One entry of a record, unless its value is the default, which is left out.
pub(super) fn write_key<T: Part + Default + PartialEq>(key: &str, value: &T) -> Option<(Value, Value)> {
    (*value != T::default()).then(|| (key.into(), value.write()))
}

/// Declares a map with fixed keys as a struct, with its table of keys as `RECORD`.
///
/// - `struct Name as "label"` gives its name in the schema. With `or field` after that, a lone text stands for that field.
/// - `field as "key"` is for a key that Rust reserves.
/// - Fields under `unwritten` are no part of a file.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident as $label:literal $(or $shorthand:ident)? {
            $($(#[doc = $meaning:literal])+ pub $field:ident $(as $key:literal)?: $type:ty,)+
        }
        $(unwritten { $($(#[$extra_attribute:meta])* pub $extra:ident: $extra_type:ty,)+ })?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[doc = $meaning])+ pub $field: $type,)+
            $($($(#[$extra_attribute])* pub $extra: $extra_type,)+)?
        }

        impl $name {
            /// The keys that a file may give it.
            pub(crate) const RECORD: &$crate::format::Record = &$crate::format::Record {
                name: $label,
                keys: &[$($crate::format::Key {
                    name: [$($key,)? stringify!($field)][0],
                    syntax: <$type as $crate::specification::Part>::syntax,
                    meaning: concat!($($meaning),+),
                }),+],
            };
        }

        impl $crate::specification::Part for $name {
            fn syntax() -> $crate::format::Syntax {
                let shorthands: &[&str] = &[$(stringify!($shorthand))?];
                let map = $crate::format::Syntax::Map(Self::RECORD);
                if shorthands.is_empty() { map } else { map.or($crate::format::Syntax::Scalar) }
            }

            fn read(node: &$crate::yaml::Node, report: &$crate::diagnostics::Report) -> Option<Self> {
                $(if node.as_text().is_some() {
                    return Some(Self { $shorthand: $crate::specification::Part::read(node, report)?, ..Self::default() });
                })?
                if !node.is_empty() {
                    report.record(node, Self::RECORD)?;
                }
                // Every key is read before any fault ends the reading, so that all faults are reported.
                $(let $field = $crate::specification::part::read_key(node, [$($key,)? stringify!($field)][0], report);)+
                Some(Self { $($field: $field?,)+ $($($extra: Default::default(),)+)? })
            }

            fn write(&self) -> serde_yaml::Value {
                let entries =
                    [$($crate::specification::part::write_key([$($key,)? stringify!($field)][0], &self.$field)),+];
                serde_yaml::Value::Mapping(entries.into_iter().flatten().collect())
            }
        }
    };
}

/// Declares an enum whose variants a file tells apart by how they look.
///
/// The variants under `words "label"` are written as a word, and are listed in `WORDS`. Each under `forms` holds a type, and is
/// chosen if it is the first whose syntax the file's value has.
macro_rules! alternatives {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {
            $(words $label:literal { $($(#[doc = $meaning:literal])+ $unit:ident = $word:literal,)+ })?
            $(forms { $($(#[$variant_attribute:meta])* $variant:ident($type:ty),)+ })?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name {
            $($($(#[doc = $meaning])+ $unit,)+)?
            $($($(#[$variant_attribute])* $variant($type),)+)?
        }

        $(impl $name {
            /// The variants that a file writes as a word.
            pub(crate) const WORDS: &$crate::format::Choice<Self> =
                &$crate::format::Choice { name: $label, words: &[$(($word, Self::$unit, concat!($($meaning),+))),+] };
        })?

        impl $crate::specification::Part for $name {
            fn syntax() -> $crate::format::Syntax {
                $crate::format::Syntax::any_of(vec![
                    $($crate::format::Syntax::Word(vec![$(($word, concat!($($meaning),+))),+]),)?
                    $($(<$type as $crate::specification::Part>::syntax(),)+)?
                ])
            }

            fn read(node: &$crate::yaml::Node, report: &$crate::diagnostics::Report) -> Option<Self> {
                $($(if node.as_text() == Some($word) {
                    return Some(Self::$unit);
                })+)?
                $($(if <$type as $crate::specification::Part>::syntax().admits(node) {
                    return <$type as $crate::specification::Part>::read(node, report).map(Self::$variant);
                })+)?
                report.refuse(node.expected(&Self::syntax().describe()))
            }

            fn write(&self) -> serde_yaml::Value {
                match self {
                    $($(Self::$unit => $word.into(),)+)?
                    $($(Self::$variant(value) => $crate::specification::Part::write(value),)+)?
                }
            }
        }
    };
}

pub(super) use {alternatives, record};
