//! Calls that may throw, and where their exceptions land.

use std::ops::Range;

use stratir::builtin::{ArrayAttr, DictionaryAttr, FlatSymbolRef};
use stratir::prelude::*;

use super::calls::{CallSite, CallTypes, OUTSIDE_DICTIONARY, parse_bundles, parse_target, parse_vararg, print_vararg};
use super::header::{parse_keyword, print_unless_default, refuse_entries};
use super::{AddressOfOp, FuncOp};
use crate::llvm::bundles::{print_op_bundles, verify_op_bundles};
use crate::llvm::{ArrayType, BitcastOp, CallingConvention, FunctionType, LlvmType, ZeroOp};

/// Calls a function, as [`CallOp`](super::CallOp) does. It goes on to one block if that returns, and to another if
/// it throws.
#[op("llvm.invoke", traits(Terminator), implements(Call, Branch, Verify), format = custom)]
pub struct InvokeOp {
    /// The callee's type, which a call of a variadic function must give.
    var_callee_type: Option<Property<TypeOf<FunctionType>>>,
    /// The name of the function, in a direct call.
    callee: Option<Property<FlatSymbolRef>>,
    /// The pointer to the function, in an indirect call, and then the arguments.
    callee_operands: Vec<Operand<LlvmType>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of the result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// What goes to `normal_dest`.
    #[default]
    normal_dest_operands: Vec<Operand<LlvmType>>,
    /// What goes to `unwind_dest`.
    #[default]
    unwind_dest_operands: Vec<Operand<LlvmType>>,
    /// How likely each successor is.
    branch_weights: Option<Property<Vec<i32>>>,
    /// How the function is called.
    #[name = "CConv"]
    #[default(CallingConvention::default())]
    calling_convention: Property<CallingConvention>,
    /// The operands of each bundle.
    #[sizes = "op_bundle_sizes"]
    #[default]
    op_bundle_operands: Vec<Vec<Operand<LlvmType>>>,
    /// The tag of each bundle.
    op_bundle_tags: Option<Property<ArrayAttr>>,
    /// What the function returns, unless that is `void`.
    result: Option<OpResult<LlvmType>>,
    /// Where it goes on a return.
    normal_dest: Successor,
    /// Where it goes on an exception. The block starts with a [`LandingpadOp`].
    unwind_dest: Successor,
}

impl InvokeOp {
    fn site(self, ir: &Ir) -> CallSite<'_> {
        CallSite::new(self.into(), self.callee(ir), self.callee_operands(ir))
    }
}

impl Call for InvokeOp {
    fn called(self, ir: &Ir) -> Callee {
        self.site(ir).called(ir)
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        self.site(ir).argument_range()
    }
}

impl Branch for InvokeOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.normal_dest_operands_range(ir), self.unwind_dest_operands_range(ir)]
    }

    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        LlvmType::accepts(ty, ir)
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        let [normal, unwind]: [_; 2] = operands.try_into().expect("an invoke has two successors");
        self.set_normal_dest_operands(rewriter, normal);
        self.set_unwind_dest_operands(rewriter, unwind);
    }
}

impl Verify for InvokeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.branch_weights(ir).is_some_and(|weights| !matches!(*weights, [] | [_, _]) || weights == [0, 0]) {
            return Err(self.error(ir, "needs two branch weights, which are not both zero"));
        }
        self.site(ir).check(ir, self.var_callee_type(ir))?;
        if !self.unwind_dest(ir).first_op(ir).is_some_and(|first| first.is::<LandingpadOp>(ir)) {
            return Err(self.error(ir, "must unwind to a block that starts with 'llvm.landingpad'"));
        }
        verify_op_bundles(self.into(), ir, self.op_bundle_operands(ir).len(), self.op_bundle_tags(ir))
    }
}

fn parse_destination(parser: &mut OpParser<'_, '_>, keyword: &str) -> Result<(Block, Vec<Value>)> {
    parser.expect(keyword)?;
    let (block, names, types) = parser.successor_with_operands()?;
    Ok((block, parser.resolve_all(&names, &types)?))
}

impl OpSyntax for InvokeOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, convention) = (parser.context(), parse_keyword(parser));
        let (callee, names) = parse_target(parser)?;
        let (normal, unwind) = (parse_destination(parser, "to")?, parse_destination(parser, "unwind")?);
        let var_callee_type = parse_vararg(parser)?;
        let (bundles, tags) = parse_bundles(parser)?;
        parser.attribute_dictionary()?;
        refuse_entries(parser, &["CConv"])?;
        let types = CallTypes::parse(parser, callee.is_none(), &names)?;
        parser.build(
            Self::build(types.operands, normal.0, unwind.0)
                .callee(callee)
                .calling_convention(convention)
                .normal_dest_operands(normal.1)
                .unwind_dest_operands(unwind.1)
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
        site.print_target(printer);
        printer.write(" to ");
        printer.successor_with_operands(self.normal_dest(ir), self.normal_dest_operands(ir));
        printer.write(" unwind ");
        printer.successor_with_operands(self.unwind_dest(ir), self.unwind_dest_operands(ir));
        print_vararg(printer, self.var_callee_type(ir));
        print_op_bundles(printer, self.op_bundle_operands(ir), self.op_bundle_tags(ir));
        printer.attribute_dictionary(self, &OUTSIDE_DICTIONARY[..7]);
        site.print_types(printer, self.arg_attrs(ir), self.res_attrs(ir));
    }
}

/// Receives an exception, at the start of the block that an [`InvokeOp`] unwinds to.
#[op("llvm.landingpad", implements(Verify), format = custom)]
pub struct LandingpadOp {
    /// Whether it is entered even for an exception that no clause matches.
    cleanup: Property<Flag>,
    /// An array filters exceptions by their type. Anything else is a type to catch.
    clauses: Vec<Operand<LlvmType>>,
    /// What the personality function says of the exception.
    res: OpResult<LlvmType>,
}

impl Verify for LandingpadOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.parent_of_type::<FuncOp>(ir).is_some_and(|function| function.personality(ir).is_none()) {
            return Err(self.error(ir, "must be in a function that has a `personality`"));
        }
        if !self.cleanup(ir) && self.clauses(ir).is_empty() {
            return Err(self.error(ir, "needs a clause, or `cleanup`"));
        }
        let is_address = |value: Value| value.defined_by::<AddressOfOp>(ir).is_some();
        let is_allowed = |clause: Value| match clause.defining_op(ir) {
            _ if clause.ty(ir).is::<ArrayType>(ir) => true,
            Some(cast) if cast.is::<BitcastOp>(ir) => cast.operands(ir).all(is_address),
            definer => is_address(clause) || definer.is_some_and(|definer| definer.is::<ZeroOp>(ir)),
        };
        if let Some(index) = self.clauses(ir).position(|clause| !is_allowed(clause)) {
            return Err(self.error(ir, format_args!("needs clause #{index} to be null or the address of a symbol")));
        }
        check_exception_type(self.into(), ir, self.res(ir).ty(ir))
    }
}

impl OpSyntax for LandingpadOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (cleanup, mut clauses) = (parser.eat("cleanup"), Vec::new());
        while parser.eat("(") {
            if !parser.eat("catch") && !parser.eat("filter") {
                return Err(parser.expected("`catch` or `filter`"));
            }
            let name = parser.operand()?;
            parser.expect(":")?;
            let ty = parser.ty()?;
            clauses.push(parser.resolve(name, ty)?);
            parser.expect(")")?;
        }
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        parser.build(Self::build(clauses, ty).cleanup(cleanup))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(if self.cleanup(ir) { " cleanup " } else { " " });
        for clause in self.clauses(ir) {
            printer.write(if clause.ty(ir).is::<ArrayType>(ir) { "(filter " } else { "(catch " });
            printer.value(clause);
            printer.list(" : ", ") ", [clause.ty(ir)], |printer, ty| printer.ty(ty));
        }
        printer.attribute_dictionary(self, &["cleanup"]);
        printer.write(": ");
        printer.ty(self.res(ir).ty(ir));
    }
}

/// Goes on unwinding with an exception that a [`LandingpadOp`] received.
#[op("llvm.resume", traits(Terminator), implements(Verify), format = "$value attr-dict `:` type($value)")]
pub struct ResumeOp {
    /// The exception.
    value: Operand<LlvmType>,
}

impl Verify for ResumeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_exception_type(self.into(), ir, self.value(ir).ty(ir))
    }
}

/// The type of the first exception that a function receives or resumes.
struct ExceptionType(Option<Type>);

fn check_exception_type(op: Op, ir: &Ir, ty: Type) -> Result<()> {
    let Some(function) = op.parent_of_type::<FuncOp>(ir) else { return Ok(()) };
    let exception = |op: Op| match () {
        () if op.is::<LandingpadOp>(ir) => op.results(ir).types().next(),
        () if op.is::<ResumeOp>(ir) => op.operands(ir).types().next(),
        () => None,
    };
    match function.memoize(ir, || ExceptionType(function.walk(ir).find_map(exception))).0 {
        Some(first) if first != ty => {
            let (first, ty) = (first.display(ir), ty.display(ir));
            Err(function.error(ir, format_args!("needs one type for its exceptions, but has {first} and {ty}")))
        }
        _ => Ok(()),
    }
}
