//! `llvm.func` and `llvm.return`.

use stratir::builtin::ArrayAttr;
use stratir::builtin::{DictionaryAttr, FlatSymbolRef, IntegerAttr, IntegerType, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir::text::{RegionStyle, Signature};

use super::header::{check_comdat, parse_comdat, parse_keyword, print_comdat, print_unless_default, refuse_entries};
use crate::llvm::passthrough::passes_through;
use crate::llvm::{CallingConvention, FramePointerKind, FunctionType, Linkage, LlvmType, MemoryEffectsAttr};
use crate::llvm::{TargetFeaturesAttr, UnnamedAddr, UwTableKind, VScaleRangeAttr, VecTypeHintAttr, Visibility};
use crate::llvm::{VoidType, is_compatible_type};

/// Defines a function or, with no body, declares one.
#[op(
    "llvm.func",
    traits(Symbol, IsolatedFromAbove, AutomaticAllocationScope),
    implements(Function, Verify, VerifyRegions, SymbolUser),
    format = custom
)]
#[doc(alias = "LLVMFuncOp")]
pub struct FuncOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// From where in the IR the name may be used.
    sym_visibility: Option<Property<StringAttr>>,
    /// Its type, which [`Self::signature`] gives as a handle.
    function_type: Property<TypeOf<FunctionType>>,
    /// How it links with symbols of the same name.
    #[default(Linkage::External)]
    linkage: Property<Linkage>,
    /// Whether it resolves to a symbol in the same executable or library.
    dso_local: Property<Flag>,
    /// How it is called.
    #[name = "CConv"]
    #[default(CallingConvention::default())]
    calling_convention: Property<CallingConvention>,
    /// The selector of its comdat.
    comdat: Option<Property<SymbolRefAttr>>,
    /// Whether threads that call it together must stay together.
    convergent: Property<Flag>,
    /// The function that handles exceptions for it.
    personality: Option<Property<FlatSymbolRef>>,
    /// The name of its garbage collector.
    #[name = "garbageCollector"]
    garbage_collector: Option<Property<StringAttr>>,
    /// More LLVM attributes: each is a name, or an array of a name and a value.
    passthrough: Option<Property<ArrayAttr>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of the result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// How often a profile saw it called.
    function_entry_count: Option<Property<u64>>,
    /// Which memory it may read and write.
    memory_effects: Option<Property<MemoryEffectsAttr>>,
    /// Whether other libraries see it.
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    visibility: Property<Visibility>,
    /// Whether it is called in Arm's streaming mode.
    arm_streaming: Property<Flag>,
    /// Whether it enters Arm's streaming mode itself.
    arm_locally_streaming: Property<Flag>,
    /// Whether it runs both in and out of Arm's streaming mode.
    arm_streaming_compatible: Property<Flag>,
    /// Whether it starts with a new state of Arm's ZA array.
    arm_new_za: Property<Flag>,
    /// Whether it reads its caller's ZA array.
    arm_in_za: Property<Flag>,
    /// Whether it writes its caller's ZA array.
    arm_out_za: Property<Flag>,
    /// Whether it reads and writes its caller's ZA array.
    arm_inout_za: Property<Flag>,
    /// Whether it leaves its caller's ZA array as it was.
    arm_preserves_za: Property<Flag>,
    /// The section of the object file that holds it.
    section: Option<Property<StringAttr>>,
    /// Whether its address is insignificant.
    unnamed_addr: Option<Property<UnnamedAddr>>,
    /// The alignment of its code, in bytes.
    alignment: Option<Property<u64>>,
    /// The bounds on `vscale` inside it.
    vscale_range: Option<Property<VScaleRangeAttr>>,
    /// When it keeps a frame pointer.
    frame_pointer: Option<Property<FramePointerKind>>,
    /// The processor that it is compiled for.
    target_cpu: Option<Property<StringAttr>>,
    /// The processor that it is tuned for.
    tune_cpu: Option<Property<StringAttr>>,
    /// Which divisions and square roots may be estimated.
    reciprocal_estimates: Option<Property<StringAttr>>,
    /// The width of vectors that the optimizer should prefer.
    prefer_vector_width: Option<Property<StringAttr>>,
    /// The processor features that it may and may not use.
    target_features: Option<Property<TargetFeaturesAttr>>,
    /// Whether no float in it is infinite.
    no_infs_fp_math: Option<Property<bool>>,
    /// Whether no float in it is NaN.
    no_nans_fp_math: Option<Property<bool>>,
    /// Whether the sign of a zero does not matter in it.
    no_signed_zeros_fp_math: Option<Property<bool>>,
    /// How it treats denormal floats.
    denormal_fp_math: Option<Property<StringAttr>>,
    /// How it treats denormal `f32`s.
    denormal_fp_math_f32: Option<Property<StringAttr>>,
    /// When float operations may be fused.
    fp_contract: Option<Property<StringAttr>>,
    /// The function to call on entry.
    instrument_function_entry: Option<Property<StringAttr>>,
    /// The function to call on exit.
    instrument_function_exit: Option<Property<StringAttr>>,
    /// Whether it must not be inlined.
    no_inline: Property<Flag>,
    /// Whether it must be inlined where it can be.
    always_inline: Property<Flag>,
    /// Whether inlining it is wished for.
    inline_hint: Property<Flag>,
    /// Whether it never throws.
    no_unwind: Property<Flag>,
    /// Whether it always comes back to its caller.
    will_return: Property<Flag>,
    /// Whether it must not be optimized.
    optimize_none: Property<Flag>,
    /// The type that an OpenCL kernel mostly computes with.
    vec_type_hint: Option<Property<VecTypeHintAttr>>,
    /// The size of workgroup that a kernel is likely to run with.
    work_group_size_hint: Option<Property<Vec<i32>>>,
    /// The size of workgroup that a kernel must run with.
    reqd_work_group_size: Option<Property<Vec<i32>>>,
    /// The size of subgroup that a kernel must run with.
    intel_reqd_sub_group_size: Option<Property<u32>>,
    /// Which unwind tables it gets.
    uwtable_kind: Option<Property<UwTableKind>>,
    /// Its blocks. A declaration has none.
    body: Region,
}

impl FuncOp {
    /// What it takes and returns.
    #[inline]
    #[track_caller]
    pub fn signature(self, ir: &Ir) -> FunctionType {
        self.function_type(ir).cast(ir).expect("the function is invalid: its type is not an `!llvm.func`")
    }

    /// Whether it is known to have no body. That is not known while a pass runs on another function.
    pub(super) fn is_known_declaration(self, ir: &Ir) -> bool {
        self.can_read_regions(ir) && self.body(ir).is_empty(ir)
    }
}

/// Whether the attributes of a function's argument say that the body gets a copy of what it points to.
pub fn copies_argument(ir: &Ir, function: Op, index: usize) -> bool {
    let attributes = function.interface::<AnyFunction>(ir).and_then(|function| function.argument_attributes(ir, index));
    let names = ["llvm.byval", "llvm.inalloca", "llvm.preallocated"];
    attributes.is_some_and(|attributes| names.iter().any(|name| attributes.get(ir, name).is_some()))
}

impl Function for FuncOp {
    fn argument_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).parameters(ir).to_vec()
    }

    fn result_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).returned(ir).into_iter().collect()
    }

    fn copies_argument(self, ir: &Ir, index: usize) -> bool {
        copies_argument(ir, self.into(), index)
    }

    fn narrowed_type(self, ir: &Ir, arguments: &[Type], results: &[Type]) -> Option<Type> {
        let is_returned = |attributes: &Attribute| {
            attributes
                .cast::<DictionaryAttr>(ir)
                .is_some_and(|attributes| attributes.get(ir, "llvm.returned").is_some())
        };
        // Each of these ties the signature down. Other conventions are those of kernels, or of callers that are not here.
        let is_fixed = self.signature(ir).is_variadic(ir)
            || !matches!(self.calling_convention(ir), CallingConvention::C | CallingConvention::Fast)
            || self.optimize_none(ir)
            // Metadata such as `!callback` may count its parameters.
            || self.attribute(ir, "llvm.metadata").is_some()
            || self.arg_attrs(ir).is_some_and(|all| all.items(ir).iter().any(is_returned))
            || passes_through(ir, self, &["allocsize", "allockind", "presplitcoroutine", "returns_twice"]);
        let result = results.first().copied().unwrap_or_else(|| VoidType::new(ir).into());
        (!is_fixed).then(|| FunctionType::new(ir, result, arguments.iter().copied(), false).into())
    }
}

impl Verify for FuncOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let problem = match (self.linkage(ir), self.body(ir).is_empty(ir)) {
            (Linkage::Common, _) => "cannot have `common` linkage",
            (Linkage::External | Linkage::ExternWeak, true) => return Ok(()),
            (_, true) => "has no body, so its linkage must be `external` or `extern_weak`",
            _ if self.no_inline(ir) && self.always_inline(ir) => "cannot be both `no_inline` and `always_inline`",
            _ if self.optimize_none(ir) && !self.no_inline(ir) => "is `optimize_none`, so it must be `no_inline`",
            _ => return Ok(()),
        };
        Err(self.error(ir, problem))
    }
}

impl VerifyRegions for FuncOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        match self.signature(ir).parameters(ir).iter().find(|&&ty| !is_compatible_type(ty, ir)) {
            Some(ty) if !self.body(ir).is_empty(ir) => {
                Err(self.error(ir, format_args!("takes {}, which is not an LLVM type", ty.display(ir))))
            }
            _ => Ok(()),
        }
    }
}

impl SymbolUser for FuncOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        check_comdat(self.into(), ir, self.comdat(ir))
    }
}

/// The properties that have a place in the text before the attribute dictionary.
const IN_HEADER: [&str; 10] = [
    "sym_name",
    "function_type",
    "linkage",
    "visibility_",
    "unnamed_addr",
    "CConv",
    "arg_attrs",
    "res_attrs",
    "comdat",
    "vscale_range",
];

fn type_of_signature(signature: &Signature, context: &Context) -> Result<FunctionType, String> {
    let (inputs, results) = (signature.inputs(), signature.results());
    if results.len() > 1 {
        return Err("an LLVM function has at most one result".into());
    }
    if let Some(ty) = inputs.iter().chain(&results).find(|&&ty| !is_compatible_type(ty, context)) {
        return Err(format!("{} is not an LLVM type", ty.display(context)));
    }
    let result = results.first().copied().unwrap_or_else(|| VoidType::new(context).into());
    FunctionType::try_new(context, result, inputs, signature.is_variadic())
}

fn parse_vscale_range(parser: &mut Parser<'_>) -> Result<VScaleRangeAttr> {
    let context = parser.context();
    let bound = |parser: &mut Parser<'_>, before| {
        parser.expect(before)?;
        parser.integer().map(|value| IntegerAttr::from_i64(context, IntegerType::signless(context, 32), value))
    };
    let (min, max) = (bound(parser, "(")?, bound(parser, ",")?);
    parser.expect(")")?;
    Ok(VScaleRangeAttr::new(context, min, max))
}

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let (linkage, visibility) = (parse_keyword(parser), parse_keyword(parser));
        let (unnamed_addr, convention) = (parse_keyword::<UnnamedAddr>(parser), parse_keyword(parser));
        let (start, name, signature) = (parser.position(), parser.symbol_name()?, parser.signature(true)?);
        let ty = type_of_signature(&signature, context).map_err(|problem| parser.error_at(start, problem))?;
        let vscale_range = parser.eat("vscale_range").then(|| parse_vscale_range(parser)).transpose()?;
        let comdat = parse_comdat(parser)?;
        parser.attribute_dictionary_with_keyword()?;
        refuse_entries(parser, &IN_HEADER[..6])?;
        parser.function_body(&signature)?;
        parser.build(
            Self::build(name, ty)
                .linkage(linkage)
                .visibility(visibility)
                .unnamed_addr(unnamed_addr)
                .calling_convention(convention)
                .vscale_range(vscale_range)
                .comdat(comdat)
                .arg_attrs(signature.argument_attributes(context))
                .res_attrs(signature.result_attributes(context)),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let (signature, body) = (self.signature(ir), self.body(ir));
        print_unless_default(printer, self.linkage(ir));
        print_unless_default(printer, self.visibility(ir));
        print_unless_default(printer, self.unnamed_addr(ir).unwrap_or_default());
        print_unless_default(printer, self.calling_convention(ir));
        printer.write(" ");
        printer.symbol_name(self.sym_name(ir));
        printer.signature_arguments(
            Some(body),
            signature.parameters(ir),
            self.arg_attrs(ir),
            signature.is_variadic(ir),
        );
        if let Some(result) = signature.returned(ir) {
            printer.signature_results(&[result], self.res_attrs(ir));
        }
        if let Some(range) = self.vscale_range(ir) {
            printer.list(" vscale_range(", ")", [range.min_range(ir), range.max_range(ir)], |printer, bound| {
                printer.display(bound.value(ir).display_signed());
            });
        }
        print_comdat(printer, self.comdat(ir));
        printer.attribute_dictionary_with_keyword(self, &IN_HEADER);
        if !body.is_empty(ir) {
            printer.write(" ");
            printer.region(body, RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}

/// Ends a function or an initializer, and gives its result.
#[op("llvm.return", traits(Pure, ReturnLike), implements(Verify), format = "attr-dict ($arg^ `:` type($arg))?")]
pub struct ReturnOp {
    /// The result, unless the function returns `void`.
    arg: Option<Operand<LlvmType>>,
}

impl Verify for ReturnOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.parent_of_type::<FuncOp>(ir) else { return Ok(()) };
        let (given, wanted) = (self.arg(ir).map(|value| value.ty(ir)), function.signature(ir).returned(ir));
        if given == wanted {
            return Ok(());
        }
        let (given, wanted) = (describe_result(given, ir), describe_result(wanted, ir));
        let error = self.error(ir, format_args!("returns {given} from a function that returns {wanted}"));
        Err(error.with_note(ir, function.location(ir), "the function is here"))
    }
}

pub(super) fn describe_result(ty: Option<Type>, context: &Context) -> String {
    ty.map_or_else(|| "nothing".into(), |ty| ty.display(context).to_string())
}
