//! The `tensor` dialect: arrays as values.

use stratir::prelude::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Tensor;

impl Dialect for Tensor {
    const NAME: &str = "tensor";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(_registry: &mut Registry<'_>) {}
}
