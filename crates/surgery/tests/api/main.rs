//! Tests of the public interface.

mod common;
mod damped;
mod interface;
mod optimality;
mod paths;
mod peers;
mod properties;
mod references;
mod theorems;
#[cfg(feature = "tch")]
mod torch;
