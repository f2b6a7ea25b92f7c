//! Tells Apple's linker that the interpreter will supply Python's symbols. maturin does that itself, but cargo does not.

fn main() {
    #[cfg(feature = "extension")]
    pyo3_build_config::add_extension_module_link_args();
}
