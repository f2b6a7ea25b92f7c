//! Tests of the public interface.

mod common;
mod interface;
mod properties;
mod references;
mod theorems;
