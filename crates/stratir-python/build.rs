//! Lets Apple's linker leave the interpreter's symbols undefined, as the others do.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
