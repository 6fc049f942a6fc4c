//! The `linalg` dialect: loop nests over whole tensors and buffers.

use stratir::prelude::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Linalg;

impl Dialect for Linalg {
    const NAME: &str = "linalg";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(_registry: &mut Registry<'_>) {}
}
