//! The `llvm` dialect: LLVM IR, as MLIR 22 spells it.

mod aliasing;
mod attributes;
mod bundles;
mod bytecode;
mod constants;
mod debug_info;
mod dialect_attributes;
mod enums;
mod inlining;
mod instructions;
mod intrinsics;
mod layout_string;
mod passes;
mod passthrough;
mod slots;
mod symbols;
mod types;
mod uniformity;

use stratir::builtin::NamedAttribute;
use stratir::bytecode::{Decoder, Encoder};
use stratir::prelude::*;

pub use self::attributes::*;
pub use self::constants::*;
pub use self::dialect_attributes::attribute_suits;
pub use self::enums::*;
pub use self::inlining::needs_frame;
pub use self::instructions::*;
pub use self::intrinsics::*;
pub use self::layout_string::{layout_of_triple, read_layout_string};
pub use self::passes::*;
pub use self::passthrough::passes_through;
pub use self::symbols::*;
pub use self::types::*;

/// The attribute in which `lower_to_llvm` keeps the type that a function with memrefs had. Their descriptors alone do
/// not say what its code takes for granted.
pub const SOURCE_TYPE: &str = "source_type";

/// The attribute with which `lower_to_llvm` marks the calls that allocate and free its buffers, and the empty assembly
/// that stands where one is handed on. From these the JIT knows what to free when a call fails.
pub const TRACKED_BUFFER: &str = "tracked_buffer";

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Llvm;

impl Dialect for Llvm {
    const NAME: &str = "llvm";
    const POSITIONAL_PROPERTIES: bool = true;
    const ALLOWS_UNKNOWN_OPS: bool = true;

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        constants::materialize(context, value, ty)
    }

    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        dialect_attributes::verify_on_op(ir, op, attribute)
    }

    fn verify_argument_attribute(ir: &Ir, function: Op, _: usize, ty: Type, attribute: NamedAttribute) -> Result<()> {
        dialect_attributes::verify_on_parameter(ir, function, ty, attribute)
    }

    fn verify_result_attribute(ir: &Ir, function: Op, _: usize, ty: Type, attribute: NamedAttribute) -> Result<()> {
        dialect_attributes::verify_on_result(ir, function, ty, attribute)
    }

    fn strip_debug_info(rewriter: &mut Rewriter<'_>, op: Op) {
        debug_info::strip(rewriter, op);
    }

    fn build_jump(ir: &Ir, target: Block, operands: &[Value]) -> Option<OpState> {
        let can_pass = operands.iter().all(|value| LlvmType::accepts(value.ty(ir), ir));
        can_pass.then(|| BrOp::build(target, operands.iter().copied()).into_state(ir))
    }

    fn build_select(ir: &Ir, condition: Value, yes: Value, no: Value) -> Option<OpState> {
        let ty = yes.ty(ir);
        let is_scalar = LlvmType::accepts(ty, ir) && (ty.scalar_width(ir).is_some() || ty.is::<PointerType>(ir));
        is_scalar.then(|| SelectOp::build(condition, yes, no).into_state(ir))
    }

    fn encode_attribute(encoder: &mut Encoder<'_>, attribute: Attribute) -> bool {
        bytecode::encode(encoder, attribute)
    }

    fn decode_attribute(decoder: &mut Decoder<'_>) -> Result<Attribute> {
        bytecode::decode(decoder)
    }

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<crate::dlti::Dlti>().attach::<layout_string::StringReader>();
        types::register(registry);
        enums::register(registry);
        attributes::register(registry);
        instructions::register(registry);
        constants::register(registry);
        symbols::register(registry);
        intrinsics::register(registry);
        slots::attach(registry.context());
        inlining::attach(registry.context());
        uniformity::attach(registry.context());
        aliasing::attach(registry.context());
    }
}

/// Registers the dialect's passes.
pub fn register_passes(registry: &mut stratir::pass::PassRegistry) {
    registry.register(ExpandConstants::new(), "Rewrite the LLVM constants that MLIR cannot spell into ops");
    registry.register(RequestCWrappers::new(), "Ask for a wrapper that C can call for each func.func");
    registry.register(EnsureDebugScopes::new(), "Give each llvm.func the debug information that line tables need");
}
