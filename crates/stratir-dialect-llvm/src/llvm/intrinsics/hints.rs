//! What optimizers, debuggers and other tools are told about values.

use stratir::builtin::{ArrayAttr, FloatAttr, FloatType};
use stratir::define::PropertyKind;
use stratir::num::FloatFormat;
use stratir::prelude::*;

use crate::llvm::bundles::{self, parse_op_bundles, verify_op_bundles};
use crate::llvm::{DiExpressionAttr, DiLabelAttr, DiLocalVariableAttr, LlvmPointer, LlvmType};

/// Says that a source variable lives at `addr` throughout its scope.
#[op(
    "llvm.intr.dbg.declare",
    camel_case,
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $addr `:` type($addr) attr-dict"
)]
pub struct DbgDeclareOp {
    addr: Operand<LlvmPointer>,
    /// The variable.
    var_info: Property<DiLocalVariableAttr>,
    /// Finds the variable's address from `addr`.
    #[default(DiExpressionAttr::new(context, []))]
    location_expr: Property<DiExpressionAttr>,
}

/// Says that a source variable has `value` from here on.
#[op(
    "llvm.intr.dbg.value",
    camel_case,
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $value `:` type($value) attr-dict"
)]
pub struct DbgValueOp {
    value: Operand<LlvmType>,
    /// The variable.
    var_info: Property<DiLocalVariableAttr>,
    /// Finds the variable's value from `value`.
    #[default(DiExpressionAttr::new(context, []))]
    location_expr: Property<DiExpressionAttr>,
}

/// Says that a source label is here.
#[op("llvm.intr.dbg.label", format = "$label attr-dict")]
pub struct DbgLabelOp {
    label: Property<DiLabelAttr>,
}

/// Makes the behaviour undefined unless `cond`, and what each bundle says, is true.
#[op(
    "llvm.intr.assume",
    implements(Verify),
    format = "$cond `` custom<OpBundles>($op_bundle_operands, type($op_bundle_operands), $op_bundle_tags) \
              `:` type($cond) attr-dict"
)]
pub struct AssumeOp {
    cond: Operand<I1>,
    /// The operands of each bundle.
    #[sizes = "op_bundle_sizes"]
    #[default]
    op_bundle_operands: Vec<Vec<Operand<LlvmType>>>,
    /// What each bundle says, such as `"align"`.
    op_bundle_tags: Option<Property<ArrayAttr>>,
}

fn print_op_bundles(
    printer: &mut OpPrinter<'_>,
    operands: Vec<Values<'_>>,
    _: Vec<Vec<Type>>,
    tags: Option<ArrayAttr>,
) {
    bundles::print_op_bundles(printer, operands, tags);
}

impl Verify for AssumeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_op_bundles(*self, ir, self.op_bundle_operands(ir).len(), self.op_bundle_tags(ir))
    }
}

/// Gives `val`, which is likely to equal `expected`.
#[op(
    "llvm.intr.expect",
    traits(Pure, SameOperandsAndResultType),
    format = "$val `,` $expected attr-dict `:` type($val)"
)]
pub struct ExpectOp {
    val: Operand<SignlessInteger>,
    expected: Operand<SignlessInteger>,
    res: OpResult<LlvmType>,
}

/// The kind of a property that holds an `f64`, which the custom form writes without its type.
#[derive(Debug)]
pub enum Probability {}

impl PropertyKind for Probability {
    type Value = FloatAttr;

    fn describe() -> String {
        "a float of type f64".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<FloatAttr>(context).is_some_and(|float| F64::accepts(float.ty(context), context))
    }

    fn decode(attribute: Attribute, context: &Context) -> FloatAttr {
        attribute.expect_cast(context)
    }

    fn encode(value: FloatAttr, _: &Context) -> Attribute {
        value.into()
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        parser.attribute_of_type(FloatType::new(parser.context(), FloatFormat::F64).into())
    }

    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        printer.attribute_without_type(attribute);
    }
}

/// Gives `val`, which equals `expected` with the probability `prob`.
#[op(
    "llvm.intr.expect.with.probability",
    traits(Pure, SameOperandsAndResultType),
    format = "$val `,` $expected `,` $prob attr-dict `:` type($val)"
)]
pub struct ExpectWithProbabilityOp {
    val: Operand<SignlessInteger>,
    expected: Operand<SignlessInteger>,
    prob: Property<Probability>,
    res: OpResult<LlvmType>,
}

/// Whether `val` turns out to be a constant once the code is optimized.
#[op("llvm.intr.is.constant", traits(Pure))]
pub struct IsConstantOp {
    val: Operand<LlvmType>,
    res: OpResult<I1>,
}

/// Gives `input` a new name, for analyses to attach facts to.
#[op("llvm.intr.ssa.copy", traits(Pure, SameOperandsAndResultType), format = "$input attr-dict `:` type($input)")]
pub struct SsaCopyOp {
    input: Operand<AnyType>,
    res: OpResult<LlvmType>,
}

/// Attaches a string, and a place in the source, to the local variable at `val`.
#[op("llvm.intr.var.annotation")]
pub struct VarAnnotationOp {
    val: Operand<LlvmPointer>,
    annotation: Operand<LlvmPointer>,
    #[same_type(annotation)]
    file_name: Operand<LlvmPointer>,
    line: Operand<I32>,
    /// The annotation's arguments.
    #[same_type(annotation)]
    attr: Operand<LlvmPointer>,
}

/// Gives `ptr`, with a string and a place in the source attached.
#[op("llvm.intr.ptr.annotation")]
pub struct PtrAnnotationOp {
    ptr: Operand<LlvmPointer>,
    annotation: Operand<LlvmPointer>,
    #[same_type(annotation)]
    file_name: Operand<LlvmPointer>,
    line: Operand<I32>,
    /// The annotation's arguments.
    #[same_type(annotation)]
    attr: Operand<LlvmPointer>,
    #[same_type(ptr)]
    res: OpResult<LlvmPointer>,
}

/// Gives `integer`, with a string and a place in the source attached.
#[op("llvm.intr.annotation")]
pub struct AnnotationOp {
    integer: Operand<SignlessInteger>,
    annotation: Operand<LlvmPointer>,
    #[same_type(annotation)]
    file_name: Operand<LlvmPointer>,
    line: Operand<I32>,
    #[same_type(integer)]
    res: OpResult<SignlessInteger>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [DbgDeclareOp, DbgValueOp, DbgLabelOp, AssumeOp, ExpectOp, ExpectWithProbabilityOp]);
    register!(registry, [IsConstantOp, SsaCopyOp, VarAnnotationOp, PtrAnnotationOp, AnnotationOp]);
}
