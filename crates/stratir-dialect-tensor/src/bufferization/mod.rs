//! The `bufferization` dialect: where tensors meet buffers, and the passes that turn one into the other.

use stratir::prelude::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Bufferization;

impl Dialect for Bufferization {
    const NAME: &str = "bufferization";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(_registry: &mut Registry<'_>) {}
}
