#![doc = include_str!("../README.md")]

mod located;

pub use located::Located;
