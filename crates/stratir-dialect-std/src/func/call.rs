//! Calls, and functions as values.

use std::ops::Range;

use stratir::builtin::{DictionaryAttr, FlatSymbolRef, FunctionType, StringAttr, SymbolRefAttr};
use stratir::prelude::*;

use super::{FuncOp, check_types};

/// The function that `user` names.
fn find_function(user: Op, ir: &Ir, name: StringAttr) -> Result<FuncOp> {
    let found = user.lookup_symbol(ir, name).and_then(|symbol| symbol.cast(ir));
    found.ok_or_else(|| user.error(ir, format_args!("names @{}, which is no 'func.func' here", name.as_str(ir))))
}

fn check_call(call: Op, ir: &Ir, arguments: Values<'_>, signature: FunctionType) -> Result<()> {
    check_types(call, ir, ("passes", arguments), ("the callee takes", signature.inputs(ir)))?;
    check_types(call, ir, ("expects", call.results(ir)), ("the callee returns", signature.results(ir)))
}

/// Calls a function by its name.
#[op(
    "func.call",
    implements(Call, SymbolUser),
    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"
)]
pub struct CallOp {
    /// The function's name.
    callee: Property<FlatSymbolRef>,
    /// What is passed.
    arguments: Vec<Operand>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// Whether this call must not be inlined.
    no_inline: Property<Flag>,
    /// What the function returns.
    outputs: Vec<OpResult>,
}

impl CallOp {
    /// Describes a call to `function`, which gives the name and the result types.
    pub fn to(ir: &Ir, function: FuncOp, arguments: impl IntoIterator<Item = Value>) -> CallOpBuilder {
        Self::build(function.sym_name(ir), arguments, function.signature(ir).results(ir).iter().copied())
    }
}

impl Call for CallOp {
    fn called(self, ir: &Ir) -> Callee {
        Callee::Symbol(SymbolRefAttr::new(ir, self.callee(ir), []))
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        0..self.operands(ir).len()
    }
}

impl SymbolUser for CallOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let function = find_function(self.into(), ir, self.callee(ir))?;
        check_call(self.into(), ir, self.arguments(ir), function.signature(ir))
    }
}

/// Calls a function that is a value.
#[op("func.call_indirect", implements(Call, Verify), patterns(call_directly), format = custom)]
pub struct CallIndirectOp {
    /// The function.
    callee: Operand<FunctionType>,
    /// What is passed.
    arguments: Vec<Operand>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// What the function returns.
    outputs: Vec<OpResult>,
}

impl Call for CallIndirectOp {
    fn called(self, ir: &Ir) -> Callee {
        Callee::Value(self.callee(ir))
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        1..self.operands(ir).len()
    }
}

impl Verify for CallIndirectOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_call(self.into(), ir, self.arguments(ir), self.callee(ir).ty_as(ir))
    }
}

impl OpSyntax for CallIndirectOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, callee) = (parser.context(), parser.operand()?);
        let arguments = parser.list("(", ")", OpParser::operand)?;
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let signature = parser.type_as::<FunctionType>()?;
        let callee = parser.resolve(callee, signature)?;
        let arguments = parser.resolve_all(&arguments, signature.inputs(context))?;
        parser.build(Self::build(callee, arguments, signature.results(context).iter().copied()))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.value(self.callee(ir));
        printer.list("(", ")", self.arguments(ir), OpPrinter::value);
        printer.attribute_dictionary(self, &[]);
        printer.write(" : ");
        printer.ty(self.callee(ir).ty(ir));
    }
}

fn call_directly(op: CallIndirectOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let constant = op.callee(rewriter).defined_by::<ConstantOp>(rewriter).ok_or("the callee is not known")?;
    let call = CallOp::build(constant.value(rewriter), op.arguments(rewriter), op.outputs(rewriter).types())
        .arg_attrs(op.arg_attrs(rewriter))
        .res_attrs(op.res_attrs(rewriter));
    let attributes = op.discardable_attributes(rewriter).to_vec();
    let call = rewriter.replace_with(op, call);
    rewriter.set_discardable_attributes(call, attributes);
    Ok(())
}

/// A function as a value.
#[op(
    "func.constant",
    traits(ConstantLike, Pure),
    implements(Fold, SymbolUser, ValueNames),
    format = "attr-dict $value `:` type($result)"
)]
pub struct ConstantOp {
    /// The function's name.
    value: Property<FlatSymbolRef>,
    /// The function.
    result: OpResult,
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(SymbolRefAttr::new(ir, self.value(ir), []))
    }
}

impl SymbolUser for ConstantOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let function = find_function(self.into(), ir, self.value(ir))?;
        check_types(self, ir, ("gives", self.results(ir)), ("the function is", &[function.function_type(ir)]))
    }
}

impl ValueNames for ConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.result(ir), "f");
    }
}
