//! Kernels and other device functions.

use stratir::Visibility;
use stratir::builtin::{ArrayAttr, DictionaryAttr, FunctionType, IntegerAttr, IntegerType, MemRefType};
use stratir::builtin::{StringAttr, UnitAttr};
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::{AddressSpace, GpuModuleOp, KERNEL, check_three_sizes, has_unit_attribute, known_size, type_list};

pub(super) const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// A function that runs on the device. A *kernel* is one that the host can launch.
///
/// After its arguments, the entry block takes *attributions*: buffers that last as long as the function runs and start
/// undefined. Each block of threads has its own workgroup ones, and each thread its own private ones.
///
/// As in MLIR, its `sym_name`, its [`KERNEL`] mark and the number of its workgroup attributions are not properties.
#[op(
    "gpu.func",
    traits(IsolatedFromAbove, Symbol, AutomaticAllocationScope, HasParent<GpuModuleOp>),
    implements(Function, Linkable, Verify),
    format = custom
)]
pub struct GpuFuncOp {
    /// What it takes and returns. See also [`signature`](Self::signature).
    function_type: Property<TypeOf<FunctionType>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each workgroup attribution.
    workgroup_attrib_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each private attribution.
    private_attrib_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The threads of a block, in x, y and z, that every launch has. See also [`block_size`](Self::block_size).
    known_block_size: Option<Property<Vec<i32>>>,
    /// The blocks of the grid that every launch has. See also [`grid_size`](Self::grid_size).
    known_grid_size: Option<Property<Vec<i32>>>,
    /// The blocks of a cluster that every launch has.
    known_cluster_size: Option<Property<Vec<i32>>>,
    /// Its blocks.
    body: Region,
}

impl GpuFuncOp {
    /// Creates a kernel at the insertion point, and moves that point into its entry block. `workgroup` and `private`
    /// are the types of its attributions.
    #[track_caller]
    pub fn define_kernel(
        rewriter: &mut Rewriter<'_>,
        name: &str,
        inputs: &[Type],
        workgroup: &[Type],
        private: &[Type],
    ) -> Self {
        let kernel = rewriter.create(Self::build(FunctionType::new(rewriter, inputs.to_vec(), Vec::new())));
        rewriter.set_attribute(kernel, "sym_name", StringAttr::new(rewriter, name));
        rewriter.set_attribute(kernel, KERNEL, UnitAttr::new(rewriter));
        rewriter.set_attribute(kernel, WORKGROUP_COUNT, count_attribute(rewriter, workgroup.len()));
        rewriter.create_block(kernel.body(rewriter), [inputs, workgroup, private].concat());
        kernel
    }

    /// Its name.
    #[track_caller]
    pub fn sym_name(self, ir: &Ir) -> StringAttr {
        self.symbol_name(ir).expect("the function is invalid: it has no name")
    }

    /// Whether the host can launch it.
    pub fn is_kernel(self, ir: &Ir) -> bool {
        has_unit_attribute(self, ir, KERNEL)
    }

    /// What it takes and returns.
    pub fn signature(self, ir: &Ir) -> FunctionType {
        self.function_type(ir).expect_cast(ir)
    }

    /// Its entry block.
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Block {
        self.body(ir).entry(ir).expect("the function is invalid: it has no block")
    }

    /// The values that a launch passes.
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values<'_> {
        self.entry(ir).arguments(ir).slice(0..self.signature(ir).inputs(ir).len())
    }

    /// The buffers that the threads of a block share.
    #[track_caller]
    pub fn workgroup_attributions(self, ir: &Ir) -> Values<'_> {
        self.entry(ir).arguments(ir).slice(self.signature(ir).inputs(ir).len()..self.first_private(ir))
    }

    /// The buffers of which each thread has its own.
    #[track_caller]
    pub fn private_attributions(self, ir: &Ir) -> Values<'_> {
        let all = self.entry(ir).arguments(ir);
        all.slice(self.first_private(ir)..all.len())
    }

    /// The size that every launch gives a block, from the property or else from `gpu.known_block_size`.
    pub fn block_size(self, ir: &Ir) -> Option<[i32; 3]> {
        known_size(self.into(), ir, "gpu.known_block_size")
    }

    /// The size that every launch gives the grid, from the property or else from `gpu.known_grid_size`.
    pub fn grid_size(self, ir: &Ir) -> Option<[i32; 3]> {
        known_size(self.into(), ir, "gpu.known_grid_size")
    }

    /// The index of the entry block's first argument after the workgroup attributions.
    fn first_private(self, ir: &Ir) -> usize {
        let count = self.attribute_as::<IntegerAttr>(ir, WORKGROUP_COUNT).map(|count| count.value(ir).to_u64());
        let count = count.map_or(0, |count| count.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX));
        self.signature(ir).inputs(ir).len().saturating_add(count)
    }
}

pub(super) fn check_attributions(op: Op, ir: &Ir, buffers: Values<'_>, space: AddressSpace, noun: &str) -> Result<()> {
    let fits = |&ty: &Type| ty.is::<MemRefType>(ir) && AddressSpace::of(ty, ir).is_none_or(|own| own == space);
    buffers.types().find(|ty| !fits(ty)).map_or(Ok(()), |ty| {
        let ty = ty.display(ir);
        Err(op.error(ir, format_args!("needs a {noun} attribution to be a memref in {noun} memory, not {ty}")))
    })
}

pub(super) fn count_attribute(context: &Context, count: usize) -> IntegerAttr {
    IntegerAttr::from_i64(context, IntegerType::signless(context, 64), count as i64)
}

impl Function for GpuFuncOp {
    fn argument_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).inputs(ir).to_vec()
    }

    fn result_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).results(ir).to_vec()
    }

    fn entry_types(self, ir: &Ir) -> Vec<Type> {
        let inputs = self.signature(ir).inputs(ir);
        let all = self.body(ir).entry(ir).into_iter().flat_map(|entry| entry.arguments(ir).types());
        inputs.iter().copied().chain(all.skip(inputs.len())).collect()
    }

    fn owns_argument(self, ir: &Ir, index: usize) -> bool {
        index >= self.signature(ir).inputs(ir).len()
    }
}

// A host that is not in the IR may launch any kernel.
impl Linkable for GpuFuncOp {
    fn visible_outside(self, ir: &Ir) -> bool {
        !self.discardable(ir)
    }

    fn exact(self, _: &Ir) -> bool {
        true
    }

    fn discardable(self, ir: &Ir) -> bool {
        !self.is_kernel(ir) && self.symbol_visibility(ir) == Visibility::Private
    }
}

impl Verify for GpuFuncOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        for name in ["known_block_size", "known_grid_size", "known_cluster_size"] {
            self.attribute(ir, name).map_or(Ok(()), |value| check_three_sizes(self.into(), ir, name, value))?;
        }
        let problem = match self.body(ir).entry(ir) {
            _ if self.symbol_name(ir).is_none() => "needs a string as its `sym_name`",
            _ if self.is_kernel(ir) && !self.signature(ir).results(ir).is_empty() => {
                "is a kernel, and so cannot return values"
            }
            None => "needs a body",
            Some(entry) if entry.arguments(ir).len() < self.first_private(ir) => {
                let (found, wanted) = (entry.arguments(ir).len(), self.first_private(ir));
                &format!(
                    "needs its entry block to take each of its workgroup attributions: at least {wanted} arguments, not {found}"
                )
            }
            Some(_) => {
                check_attributions(
                    self.into(),
                    ir,
                    self.workgroup_attributions(ir),
                    AddressSpace::Workgroup,
                    "workgroup",
                )?;
                return check_attributions(
                    self.into(),
                    ir,
                    self.private_attributions(ir),
                    AddressSpace::Private,
                    "private",
                );
            }
        };
        Err(self.error(ir, problem))
    }
}

/// Reads `keyword(%a : type {attributes}, ...)`, if it is next, into `arguments`. Returns the attributes, if any has some.
pub(super) fn parse_attributions(
    parser: &mut OpParser<'_, '_>,
    keyword: &str,
    arguments: &mut Vec<RegionArgument>,
) -> Result<Option<ArrayAttr>> {
    if !parser.eat(keyword) {
        return Ok(None);
    }
    let context = parser.context();
    let empty = DictionaryAttr::new(context, []);
    let attributes = parser.list("(", ")", |parser| {
        let name = parser.operand()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        let attributes = if parser.at("{") { parser.dictionary()? } else { empty };
        arguments.push(RegionArgument::new(name, ty).at(parser.trailing_location()?));
        Ok(attributes)
    })?;
    let has_any = attributes.iter().any(|&attributes| attributes != empty);
    Ok(has_any.then(|| ArrayAttr::new(context, attributes.into_iter().map(Attribute::from))))
}

pub(super) fn print_attributions(
    printer: &mut OpPrinter<'_>,
    opening: &str,
    buffers: Values<'_>,
    attributes: Option<ArrayAttr>,
) {
    if buffers.is_empty() {
        return;
    }
    let ir = printer.ir();
    printer.list(opening, ")", buffers.enumerate(), |printer, (index, buffer)| {
        printer.value(buffer);
        printer.write(" : ");
        printer.ty(buffer.ty(ir));
        let own = attributes.and_then(|all| all.items(ir).get(index)?.cast::<DictionaryAttr>(ir));
        if let Some(own) = own.filter(|own| !own.entries(ir).is_empty()) {
            printer.write(" ");
            printer.attribute(own.into());
        }
    });
}

impl OpSyntax for GpuFuncOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, name) = (parser.context(), parser.symbol_name()?);
        let (start, signature) = (parser.position(), parser.signature(false)?);
        let (inputs, mut arguments) = (signature.inputs(), signature.named_arguments().to_vec());
        if arguments.len() != inputs.len() {
            return Err(parser.error_at(start, "the arguments of a 'gpu.func' need names"));
        }
        let workgroup = parse_attributions(parser, "workgroup", &mut arguments)?;
        let workgroup_count = count_attribute(context, arguments.len() - inputs.len());
        let private = parse_attributions(parser, "private", &mut arguments)?;
        let kernel = parser.eat("kernel").then(|| (KERNEL, UnitAttr::new(context).into()));
        let start = parser.position();
        parser.attribute_dictionary_with_keyword()?;
        let implied: [(_, Attribute); 2] = [("sym_name", name.into()), (WORKGROUP_COUNT, workgroup_count.into())];
        for (key, value) in implied.into_iter().chain(kernel) {
            if parser.dictionary_entry(key).is_some() {
                return Err(parser.error_at(start, format_args!("`{key}` follows from the function's header")));
            }
            parser.set_dictionary_entry(key, value);
        }
        parser.region(&arguments)?;
        parser.build(
            Self::build(FunctionType::new(context, inputs, signature.results()))
                .arg_attrs(signature.argument_attributes(context))
                .res_attrs(signature.result_attributes(context))
                .workgroup_attrib_attrs(workgroup)
                .private_attrib_attrs(private),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let signature = self.signature(ir);
        printer.write(" ");
        printer.symbol_name(self.sym_name(ir));
        printer.signature_arguments(Some(self.body(ir)), signature.inputs(ir), self.arg_attrs(ir), false);
        if !signature.results(ir).is_empty() {
            printer.signature_results(signature.results(ir), self.res_attrs(ir));
        }
        print_attributions(printer, " workgroup(", self.workgroup_attributions(ir), self.workgroup_attrib_attrs(ir));
        print_attributions(printer, " private(", self.private_attributions(ir), self.private_attrib_attrs(ir));
        if self.is_kernel(ir) {
            printer.write(" kernel");
        }
        let shown = [
            "sym_name",
            "function_type",
            "arg_attrs",
            "res_attrs",
            "workgroup_attrib_attrs",
            "private_attrib_attrs",
            WORKGROUP_COUNT,
            KERNEL,
        ];
        printer.attribute_dictionary_with_keyword(self, &shown);
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::WITHOUT_ARGUMENTS);
    }
}

/// Ends a `gpu.func`, for the thread that runs it.
#[op(
    "gpu.return",
    traits(Pure, ReturnLike, HasParent<GpuFuncOp>),
    implements(Verify),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct ReturnOp {
    /// The function's results.
    values: Vec<Operand>,
}

impl Verify for ReturnOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.parent_of_type::<GpuFuncOp>(ir) else { return Ok(()) };
        let (actual, wanted) = (self.values(ir).types(), function.signature(ir).results(ir).iter().copied());
        if actual.clone().eq(wanted.clone()) {
            return Ok(());
        }
        let (actual, wanted) = (type_list(ir, actual), type_list(ir, wanted));
        Err(self.error(ir, format_args!("has {actual}, but its function returns {wanted}")))
    }
}
