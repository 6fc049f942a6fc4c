//! `llvm.call` and `llvm.call_intrinsic`, and what they share with `llvm.invoke`.

use std::ops::Range;

use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, DictionaryAttr, FlatSymbolRef, FusedLoc, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir::text::Signature;

use super::function::describe_result;
use super::header::{parse_keyword, print_unless_default, refuse_entries, wrong_symbol};
use super::{FuncOp, IFuncOp};
use crate::llvm::bundles::{parse_op_bundles, print_op_bundles, verify_op_bundles};
use crate::llvm::{AccessGroupAttr, AliasScopeAttr, CallingConvention, DiSubprogramAttr, FastMathFlags, FunctionType};
use crate::llvm::{LlvmType, MemoryEffectsAttr, PointerType, TailCallKind, TbaaTagAttr, VoidType};

/// Calls the function that `callee` names or, without one, the function that the first operand points to.
#[op("llvm.call", traits(ContextFree), implements(Call, Verify, SymbolUser), format = custom)]
pub struct CallOp {
    /// The callee's type, which a call of a variadic function must give.
    var_callee_type: Option<Property<TypeOf<FunctionType>>>,
    /// The name of the function, in a direct call.
    callee: Option<Property<FlatSymbolRef>>,
    /// The pointer to the function, in an indirect call, and then the arguments.
    callee_operands: Vec<Operand<LlvmType>>,
    /// What may be assumed of float arguments and results.
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath_flags: Property<FastMathFlags>,
    /// How the function is called. The behaviour is undefined if that is not how it is defined.
    #[name = "CConv"]
    #[default(CallingConvention::default())]
    calling_convention: Property<CallingConvention>,
    /// Whether it may, must or must not reuse the caller's frame.
    #[name = "TailCallKind"]
    #[default(TailCallKind::None)]
    tail_call_kind: Property<TailCallKind>,
    /// Which memory the call may read and write.
    memory_effects: Option<Property<MemoryEffectsAttr>>,
    /// Whether threads that make the call together must stay together.
    convergent: Property<Flag>,
    /// Whether it never throws.
    no_unwind: Property<Flag>,
    /// Whether it always comes back.
    will_return: Property<Flag>,
    /// The operands of each bundle.
    #[sizes = "op_bundle_sizes"]
    #[default]
    op_bundle_operands: Vec<Vec<Operand<LlvmType>>>,
    /// The tag of each bundle.
    op_bundle_tags: Option<Property<ArrayAttr>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of the result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// Whether it must not be inlined.
    no_inline: Property<Flag>,
    /// Whether it must be inlined if it can be.
    always_inline: Property<Flag>,
    /// Whether inlining it is wished for.
    inline_hint: Property<Flag>,
    /// The groups of accesses that it belongs to.
    access_groups: Option<Property<ArrayOf<AccessGroupAttr>>>,
    /// The scopes that its accesses are in.
    alias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
    /// The scopes whose accesses it does not alias.
    noalias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
    /// The source types that it accesses.
    tbaa: Option<Property<ArrayOf<TbaaTagAttr>>>,
    /// What the function returns, unless that is `void`.
    result: Option<OpResult<LlvmType>>,
}

impl CallOp {
    /// Starts to describe a direct call, with the result type and calling convention of `function`.
    pub fn to(ir: &Ir, function: FuncOp, arguments: impl IntoIterator<Item = Value>) -> CallOpBuilder {
        let signature = function.signature(ir);
        Self::build(arguments)
            .callee(function.sym_name(ir))
            .calling_convention(function.calling_convention(ir))
            .var_callee_type(signature.is_variadic(ir).then(|| signature.into()))
            .result_type(signature.returned(ir))
    }

    fn site(self, ir: &Ir) -> CallSite<'_> {
        CallSite::new(self.into(), self.callee(ir), self.callee_operands(ir))
    }

    /// LLVM needs a place for what it inlines from one function with debug information into another.
    fn check_location(self, ir: &Ir, callee: FuncOp) -> Result<()> {
        let has_subprogram = |function: FuncOp| {
            let metadata = function.location(ir).cast::<FusedLoc>(ir).and_then(|fused| fused.metadata(ir));
            metadata.is_some_and(|metadata| metadata.is::<DiSubprogramAttr>(ir))
        };
        if self.location(ir) == Location::UNKNOWN
            && has_subprogram(callee)
            && self.parent_of_type(ir).is_some_and(has_subprogram)
            && callee.can_read_regions(ir)
            && !callee.body(ir).is_empty(ir)
        {
            return Err(self.error(ir, "needs a location, since it and its callee have debug information"));
        }
        Ok(())
    }
}

impl Call for CallOp {
    fn called(self, ir: &Ir) -> Callee {
        self.site(ir).called(ir)
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        self.site(ir).argument_range()
    }

    fn must_be_tail_call(self, ir: &Ir) -> bool {
        self.tail_call_kind(ir) == TailCallKind::MustTail
    }
}

impl Verify for CallOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let site = self.site(ir);
        site.check(ir, self.var_callee_type(ir))?;
        if site.name.is_none() && !self.operand(ir, 0).ty(ir).is::<PointerType>(ir) {
            let given = self.operand(ir, 0).ty(ir).display(ir);
            let problem = format_args!("names no callee, so its first operand must be a pointer, not {given}");
            return Err(self.error(ir, problem));
        }
        verify_op_bundles(self.into(), ir, self.op_bundle_operands(ir).len(), self.op_bundle_tags(ir))
    }
}

impl SymbolUser for CallOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let Some(name) = self.callee(ir) else { return Ok(()) };
        let symbol = self.lookup_symbol(ir, name);
        let signature = match symbol.and_then(|symbol| symbol.cast::<FuncOp>(ir)) {
            Some(function) => self.check_location(ir, function).map(|()| Some(function.signature(ir)))?,
            None => symbol.and_then(|symbol| symbol.cast::<IFuncOp>(ir)?.i_func_type(ir).cast(ir)),
        };
        let signature = signature.ok_or_else(|| wrong_symbol(self.into(), ir, name, "an LLVM function"))?;
        if signature.is_variadic(ir) && self.var_callee_type(ir).is_none() {
            return Err(self.error(ir, "calls a variadic function, so it needs `vararg(...)` with that type"));
        }
        CallSite::new(self.into(), Some(name), self.callee_operands(ir)).check_against(ir, signature)
    }
}

impl OpSyntax for CallOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let (convention, tail_call_kind) = (parse_keyword(parser), parse_keyword(parser));
        let (callee, names) = parse_target(parser)?;
        let var_callee_type = parse_vararg(parser)?;
        let (bundles, tags) = parse_bundles(parser)?;
        parser.attribute_dictionary()?;
        refuse_entries(parser, &["CConv", "TailCallKind"])?;
        let types = CallTypes::parse(parser, callee.is_none(), &names)?;
        parser.build(
            Self::build(types.operands)
                .callee(callee)
                .calling_convention(convention)
                .tail_call_kind(tail_call_kind)
                .var_callee_type(var_callee_type)
                .op_bundle_operands(bundles)
                .op_bundle_tags(tags)
                .arg_attrs(types.signature.argument_attributes(context))
                .res_attrs(types.signature.result_attributes(context))
                .result_type(types.result),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let site = self.site(ir);
        print_unless_default(printer, self.calling_convention(ir));
        print_unless_default(printer, self.tail_call_kind(ir));
        site.print_target(printer);
        print_vararg(printer, self.var_callee_type(ir));
        print_op_bundles(printer, self.op_bundle_operands(ir), self.op_bundle_tags(ir));
        printer.attribute_dictionary(self, &OUTSIDE_DICTIONARY);
        site.print_types(printer, self.arg_attrs(ir), self.res_attrs(ir));
    }
}

/// Calls one of LLVM's intrinsics by its name.
#[op("llvm.call_intrinsic", implements(Verify), format = custom)]
pub struct CallIntrinsicOp {
    /// The intrinsic's name, which starts with `llvm.`.
    intrin: Property<StringAttr>,
    /// Its arguments.
    args: Vec<Operand<LlvmType>>,
    /// What may be assumed of float arguments and results.
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath_flags: Property<FastMathFlags>,
    /// The operands of each bundle.
    #[sizes = "op_bundle_sizes"]
    #[default]
    op_bundle_operands: Vec<Vec<Operand<LlvmType>>>,
    /// The tag of each bundle.
    op_bundle_tags: Option<Property<ArrayAttr>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of the result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// What it returns, unless that is `void`.
    result: Option<OpResult<LlvmType>>,
}

impl Verify for CallIntrinsicOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if !self.intrin(ir).bytes(ir).starts_with(b"llvm.") {
            return Err(self.error(ir, "needs the name of an intrinsic, which starts with `llvm.`"));
        }
        verify_op_bundles(self.into(), ir, self.op_bundle_operands(ir).len(), self.op_bundle_tags(ir))
    }
}

impl OpSyntax for CallIntrinsicOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let (name, names) = (parser.attribute_as()?, parser.list("(", ")", OpParser::operand)?);
        let (bundles, tags) = parse_bundles(parser)?;
        parser.attribute_dictionary()?;
        refuse_entries(parser, &["intrin"])?;
        let types = CallTypes::parse(parser, false, &names)?;
        parser.build(
            Self::build(name, types.operands)
                .op_bundle_operands(bundles)
                .op_bundle_tags(tags)
                .arg_attrs(types.signature.argument_attributes(context))
                .res_attrs(types.signature.result_attributes(context))
                .result_type(types.result),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.attribute(self.intrin(ir).into());
        printer.list("(", ")", self.args(ir), OpPrinter::value);
        print_op_bundles(printer, self.op_bundle_operands(ir), self.op_bundle_tags(ir));
        printer.attribute_dictionary(self, &["intrin", "op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs"]);
        let site = CallSite::new(self.into(), Some(self.intrin(ir)), self.args(ir));
        site.print_types(printer, self.arg_attrs(ir), self.res_attrs(ir));
    }
}

/// The properties of a call that have a syntax of their own. `llvm.invoke` has all but the last.
pub(super) const OUTSIDE_DICTIONARY: [&str; 8] = [
    "callee",
    "op_bundle_sizes",
    "arg_attrs",
    "res_attrs",
    "CConv",
    "var_callee_type",
    "op_bundle_tags",
    "TailCallKind",
];

/// What an op calls, and with what.
pub(super) struct CallSite<'a> {
    op: Op,
    name: Option<StringAttr>,
    /// The op's first operands: the function pointer if there is no name, then the arguments.
    operands: Values<'a>,
}

impl<'a> CallSite<'a> {
    pub(super) fn new(op: Op, name: Option<StringAttr>, operands: Values<'a>) -> Self {
        Self { op, name, operands }
    }

    pub(super) fn called(&self, ir: &Ir) -> Callee {
        match self.name {
            Some(name) => Callee::Symbol(SymbolRefAttr::new(ir, name, [])),
            None => Callee::Value(self.op.operand(ir, 0)),
        }
    }

    pub(super) fn argument_range(&self) -> Range<usize> {
        usize::from(self.name.is_none())..self.operands.len()
    }

    fn arguments(&self) -> Values<'a> {
        self.operands.slice(self.argument_range())
    }

    /// Checks what needs no symbol.
    pub(super) fn check(&self, ir: &Ir, var_callee_type: Option<Type>) -> Result<()> {
        if self.name.is_none() && self.operands.is_empty() {
            return Err(self.op.error(ir, "needs a callee: a name, or a pointer as its first operand"));
        }
        match var_callee_type.and_then(|ty| ty.cast::<FunctionType>(ir)) {
            Some(signature) if signature.is_variadic(ir) => self.check_against(ir, signature),
            Some(_) => Err(self.op.error(ir, "needs the type in `vararg(...)` to be variadic")),
            None => Ok(()),
        }
    }

    fn check_against(&self, ir: &Ir, signature: FunctionType) -> Result<()> {
        let (arguments, parameters) = (self.arguments().types(), signature.parameters(ir));
        let counted = if signature.is_variadic(ir) { parameters.len() } else { usize::MAX };
        if !arguments.clone().take(counted).eq(parameters.iter().copied()) {
            let passed = Printer::render(ir, |printer| printer.list("(", ")", arguments, Printer::ty));
            let signature = Type::from(signature).display(ir);
            return Err(self.op.error(ir, format_args!("passes {passed} to a function of type {signature}")));
        }
        let (given, wanted) = (self.op.results(ir).types().next(), signature.returned(ir));
        if given != wanted {
            let (given, wanted) = (describe_result(given, ir), describe_result(wanted, ir));
            return Err(self.op.error(ir, format_args!("gives {given}, but its callee returns {wanted}")));
        }
        Ok(())
    }

    pub(super) fn print_target(&self, printer: &mut OpPrinter<'_>) {
        printer.write(" ");
        match self.name {
            Some(name) => printer.symbol_name(name),
            None => printer.values(self.operands.get(0)),
        }
        printer.list("(", ")", self.arguments(), OpPrinter::value);
    }

    pub(super) fn print_types(
        &self,
        printer: &mut OpPrinter<'_>,
        arg_attrs: Option<ArrayAttr>,
        res_attrs: Option<ArrayAttr>,
    ) {
        printer.write(" : ");
        if self.name.is_none() {
            printer.types(self.operands.types().next());
            printer.write(", ");
        }
        let arguments: SmallVec<[Type; 8]> = self.arguments().types().collect();
        printer.signature_arguments(None, &arguments, arg_attrs, false);
        printer.signature_results(self.op.results(printer.ir()).types().next().as_slice(), res_attrs);
    }
}

/// Reads `@name(%a, %b)` or `%pointer(%a, %b)`.
pub(super) fn parse_target(parser: &mut OpParser<'_, '_>) -> Result<(Option<StringAttr>, SmallVec<[OperandName; 8]>)> {
    let mut names = SmallVec::new();
    let name = if parser.at("%") {
        names.push(parser.operand()?);
        None
    } else {
        Some(parser.symbol_name()?)
    };
    parser.each("(", ")", |parser| parser.operand().map(|name| names.push(name)))?;
    Ok((name, names))
}

/// Reads the operands and the tags of the bundles, if there are any.
pub(super) fn parse_bundles(parser: &mut OpParser<'_, '_>) -> Result<(Vec<Vec<Value>>, Option<ArrayAttr>)> {
    let (names, types, tags) = parse_op_bundles(parser)?;
    let bundles = names.iter().zip(&types).map(|(names, types)| parser.resolve_all(names, types));
    Ok((bundles.collect::<Result<_>>()?, tags))
}

pub(super) fn parse_vararg(parser: &mut Parser<'_>) -> Result<Option<Type>> {
    if !parser.eat("vararg") {
        return Ok(None);
    }
    parser.expect("(")?;
    let ty = parser.ty()?;
    parser.expect(")")?;
    Ok(Some(ty))
}

pub(super) fn print_vararg(printer: &mut Printer<'_>, ty: Option<Type>) {
    if let Some(ty) = ty {
        printer.list(" vararg(", ")", [ty], Printer::ty);
    }
}

/// The end of a call's text, and the operands that it gives types to.
pub(super) struct CallTypes {
    pub(super) operands: SmallVec<[Value; 8]>,
    pub(super) result: Option<Type>,
    pub(super) signature: Signature,
}

impl CallTypes {
    pub(super) fn parse(parser: &mut OpParser<'_, '_>, is_indirect: bool, names: &[OperandName]) -> Result<Self> {
        parser.expect(":")?;
        let (start, mut operands) = (parser.position(), SmallVec::new());
        if is_indirect {
            let pointer = parser.ty()?;
            parser.expect(",")?;
            operands.push(parser.resolve(names[0], pointer)?);
        }
        let signature = parser.signature(false)?;
        let result = match *signature.results() {
            _ if !signature.named_arguments().is_empty() => Err("the arguments in a call's type have no names"),
            [] => Ok(None),
            [result] if result.is::<VoidType>(parser.context()) => Err("write `()` for a call with no result"),
            [result] => Ok(Some(result)),
            _ => Err("an LLVM call has at most one result"),
        };
        let result = result.map_err(|problem| parser.error_at(start, problem))?;
        operands.extend(parser.resolve_all(&names[operands.len()..], &signature.inputs())?);
        Ok(Self { operands, result, signature })
    }
}
