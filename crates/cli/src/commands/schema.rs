//! `seamline schema`.

use crate::failure::Failure;
use crate::output;

pub(crate) fn run() -> Result<(), Failure> {
    output::print(seamline_pde_zoo::json_schema())
}
