//! The machine that code is compiled for.

use stratir::builtin::{IntegerAttr, StringAttr, TypeAttr};
use stratir::prelude::*;

/// `#llvm.target_features<["+sse2", "-avx"]>`: the processor features that are turned on or off.
#[attribute("llvm.target_features", format = "`<` `[` $features `]` `>`", verify = verify_features)]
pub struct TargetFeaturesAttr {
    /// Each feature's name, after `+` or `-`.
    features: Vec<StringAttr>,
}

fn verify_features(features: TargetFeaturesAttr, context: &Context) -> Result<(), String> {
    features.features(context).iter().try_for_each(|feature| match feature.bytes(context) {
        name if name.contains(&b',') => Err("each target feature needs a string of its own, with no comma".into()),
        [b'+' | b'-', ..] => Ok(()),
        _ => Err("a target feature starts with `+` or `-`".into()),
    })
}

/// A machine.
#[attribute("llvm.target", format = "`<` struct(params) `>`")]
pub struct TargetAttr {
    /// Its architecture, vendor and system.
    triple: StringAttr,
    /// Its processor.
    chip: StringAttr,
    /// How its features differ from the processor's.
    features: Option<TargetFeaturesAttr>,
}

/// The values that the scale of scalable vectors can have in a function.
#[attribute("llvm.vscale_range", format = "`<` struct(params) `>`", camel_case)]
pub struct VScaleRangeAttr {
    /// The least.
    min_range: IntegerAttr,
    /// The greatest, or 0 if there is no bound.
    max_range: IntegerAttr,
}

/// The type that an OpenCL kernel mostly computes with, as a hint to the vectorizer.
#[attribute("llvm.vec_type_hint", format = "`<` struct(params) `>`")]
pub struct VecTypeHintAttr {
    /// The type.
    hint: TypeAttr,
    /// Whether its integers are signed.
    #[default]
    is_signed: bool,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [TargetFeaturesAttr, TargetAttr, VScaleRangeAttr, VecTypeHintAttr]);
}
