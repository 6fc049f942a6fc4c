//! The `func` dialect: functions with any number of results, and calls to them.

mod call;
#[cfg(feature = "llvm")]
mod for_llvm;
mod function;
mod inlining;

use stratir::builtin::{FunctionType, SymbolRefAttr};
use stratir::prelude::*;

pub use self::call::*;
pub use self::function::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Func;

impl Dialect for Func {
    const NAME: &str = "func";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [FuncOp, ReturnOp, CallOp, CallIndirectOp, ConstantOp]);
        inlining::attach(registry.context());
        #[cfg(feature = "llvm")]
        for_llvm::attach(registry.context());
    }

    fn build_jump(ir: &Ir, target: Block, operands: &[Value]) -> Option<OpState> {
        ir.context().dialect("cf")?.build_jump(ir, target, operands)
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let is_flat = value.cast::<SymbolRefAttr>(context)?.nested(context).is_empty();
        (is_flat && ty.is::<FunctionType>(context)).then(|| {
            OpState::new(context, stratir::OpKind::of::<ConstantOp>())
                .attribute(context, "value", value)
                .result_types([ty])
        })
    }
}

/// Checks that `op` has the types that something else wants. The message reads "`has` (...), but `wants` (...)".
fn check_types(
    op: impl Into<Op>,
    ir: &Ir,
    (has, values): (&str, Values<'_>),
    (wants, wanted): (&str, &[Type]),
) -> Result<()> {
    if values.types().eq(wanted.iter().copied()) {
        return Ok(());
    }
    let actual = Printer::render(ir, |printer| printer.list("(", ")", values.types(), Printer::ty));
    let wanted = Printer::render(ir, |printer| printer.list("(", ")", wanted.iter().copied(), Printer::ty));
    Err(op.into().error(ir, format_args!("{has} {actual}, but {wants} {wanted}")))
}
