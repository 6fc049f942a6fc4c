//! The `affine` dialect: loops, conditions and accesses whose indices are affine maps.

use stratir::prelude::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Affine;

impl Dialect for Affine {
    const NAME: &str = "affine";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(_registry: &mut Registry<'_>) {}
}
