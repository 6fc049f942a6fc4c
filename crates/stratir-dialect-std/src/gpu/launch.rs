//! Launching a kernel.

use stratir::builtin::{DictionaryAttr, IndexType, IntegerType, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir::{SymbolTable, type_constraint};

use super::{CONTAINER_MODULE, GpuFuncOp, GpuModuleOp, KERNEL, has_unit_attribute, type_list};

/// Stands for the end of something that the device does while the host goes on.
#[ty("gpu.async.token")]
pub struct AsyncTokenType {}

type_constraint! {
    /// The type of a launch's sizes.
    pub LaunchSize = "index, i32 or i64", |ty, context| Either::<Index, Either<I32, I64>>::accepts(ty, context);
}

/// Runs a kernel on each thread of a grid. Unless it gives a token, it waits for the kernel to end.
#[op("gpu.launch_func", implements(Verify, SymbolUser), camel_case, format = custom)]
pub struct LaunchFuncOp {
    /// What must end before the kernel starts.
    #[default]
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// The kernel, as `@module::@function`.
    kernel: Property<SymbolRefAttr>,
    /// The blocks of the grid in x.
    grid_size_x: Operand<LaunchSize>,
    /// The blocks of the grid in y.
    #[same_type(grid_size_x)]
    grid_size_y: Operand<LaunchSize>,
    /// The blocks of the grid in z.
    #[same_type(grid_size_x)]
    grid_size_z: Operand<LaunchSize>,
    /// The threads of a block in x.
    #[same_type(grid_size_x)]
    block_size_x: Operand<LaunchSize>,
    /// The threads of a block in y.
    #[same_type(grid_size_x)]
    block_size_y: Operand<LaunchSize>,
    /// The threads of a block in z.
    #[same_type(grid_size_x)]
    block_size_z: Operand<LaunchSize>,
    /// The blocks of a cluster in x.
    cluster_size_x: Option<Operand<LaunchSize>>,
    /// The blocks of a cluster in y.
    cluster_size_y: Option<Operand<LaunchSize>>,
    /// The blocks of a cluster in z.
    cluster_size_z: Option<Operand<LaunchSize>>,
    /// The bytes of workgroup memory that a block gets besides its attributions.
    dynamic_shared_memory_size: Option<Operand<I32>>,
    /// The kernel's arguments.
    kernel_operands: Vec<Operand>,
    /// The queue or stream to launch on.
    async_object: Option<Operand>,
    /// Stands for the end of the kernel.
    async_token: Option<OpResult<AsyncTokenType>>,
}

impl LaunchFuncOp {
    /// Describes a launch of `kernel`, which must be in its module.
    #[track_caller]
    pub fn of(
        ir: &Ir,
        kernel: GpuFuncOp,
        grid: [Value; 3],
        block: [Value; 3],
        arguments: impl IntoIterator<Item = Value>,
    ) -> LaunchFuncOpBuilder {
        let module = kernel.parent_of_type::<GpuModuleOp>(ir).expect("a kernel is in a 'gpu.module'");
        let name = SymbolRefAttr::new(ir, module.sym_name(ir), [kernel.sym_name(ir)]);
        Self::build(name, grid[0], grid[1], grid[2], block[0], block[1], block[2], arguments)
    }

    /// The blocks of the grid in x, y and z.
    pub fn grid_size(self, ir: &Ir) -> [Value; 3] {
        [self.grid_size_x(ir), self.grid_size_y(ir), self.grid_size_z(ir)]
    }

    /// The threads of a block in x, y and z.
    pub fn block_size(self, ir: &Ir) -> [Value; 3] {
        [self.block_size_x(ir), self.block_size_y(ir), self.block_size_z(ir)]
    }

    /// The blocks of a cluster in x, y and z, if the grid has clusters.
    pub fn cluster_size(self, ir: &Ir) -> Option<[Value; 3]> {
        Some([self.cluster_size_x(ir)?, self.cluster_size_y(ir)?, self.cluster_size_z(ir)?])
    }

    /// The `gpu.func` that it launches, or why it names no kernel that takes these arguments. A back end must ask this:
    /// like MLIR's, the verifier checks only launches that are directly in a function, and lets other ops be kernels.
    pub fn launched_kernel(self, ir: &Ir) -> Result<GpuFuncOp> {
        let kernel = self.checked_kernel(ir)?.and_then(|kernel| kernel.cast(ir));
        kernel.ok_or_else(|| self.misnames(ir, "is not a 'gpu.func'"))
    }

    fn misnames(self, ir: &Ir, problem: &str) -> Diagnostic {
        self.error(ir, format_args!("launches {}, which {problem}", Attribute::from(self.kernel(ir)).display(ir)))
    }

    /// The kernel, or `None` if it is, or is in, an unregistered op such as `gpu.binary`.
    fn checked_kernel(self, ir: &Ir) -> Result<Option<Op>> {
        let is_unknown = |op: Op| !op.kind(ir).is_registered(ir);
        let (name, module) = (self.kernel(ir), self.parent_of_type::<ModuleOp>(ir));
        let container = match module.and_then(|module| find_symbol(ir, module.into(), name.root(ir))) {
            Some(container) if is_unknown(container) => return Ok(None),
            Some(container) if container.is::<GpuModuleOp>(ir) => container,
            _ => return Err(self.misnames(ir, "does not start with the name of a 'gpu.module'")),
        };
        let kernel = name.nested(ir).iter().try_fold(container, |table, &name| find_symbol(ir, table, name));
        let kernel = kernel.ok_or_else(|| self.misnames(ir, "is not defined"))?;
        let noted = |error: Diagnostic| Err(error.with_note(ir, kernel.location(ir), "it is defined here"));
        if is_unknown(kernel) {
            return Ok(None);
        }
        if kernel.interface::<AnyFunction>(ir).is_none() || !has_unit_attribute(kernel, ir, KERNEL) {
            return noted(self.misnames(ir, "is not a kernel"));
        }
        let passed = self.kernel_operands(ir).types();
        match kernel.cast::<GpuFuncOp>(ir).map(|kernel| kernel.signature(ir).inputs(ir).iter().copied()) {
            Some(taken) if !taken.clone().eq(passed.clone()) => {
                let (passed, taken) = (type_list(ir, passed), type_list(ir, taken));
                noted(self.error(ir, format_args!("passes {passed}, but the kernel takes {taken}")))
            }
            _ => Ok(Some(kernel)),
        }
    }
}

/// The symbol of this name in `table`, or else the unregistered op there that has the name among its properties.
fn find_symbol(ir: &Ir, table: Op, name: StringAttr) -> Option<Op> {
    let own_name = |op: Op| op.opaque_properties(ir)?.cast::<DictionaryAttr>(ir)?.get(ir, "sym_name");
    let unregistered = || table.region_at(ir, 0).ops(ir).find(|&op| own_name(op) == Some(name.into()));
    SymbolTable::of(ir, table)?.lookup(ir, name).or_else(unregistered)
}

impl Verify for LaunchFuncOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if !self.parent_of_type::<ModuleOp>(ir).is_some_and(|module| has_unit_attribute(module, ir, CONTAINER_MODULE)) {
            return Err(self.error(ir, format_args!("needs the nearest module around it to have `{CONTAINER_MODULE}`")));
        }
        match self.cluster_size(ir).map(|sizes| sizes.map(|size| size.ty(ir))) {
            Some([x, y, z]) if x != y || x != z => {
                let found = type_list(ir, [x, y, z]);
                Err(self.error(ir, format_args!("needs one type for its three cluster sizes, not {found}")))
            }
            _ => Ok(()),
        }
    }
}

impl SymbolUser for LaunchFuncOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let grandparent = self.parent_op(ir).and_then(|parent| parent.parent_op(ir));
        if grandparent.is_some_and(|op| op.is::<ModuleOp>(ir) && has_unit_attribute(op, ir, CONTAINER_MODULE)) {
            self.checked_kernel(ir)?;
        }
        Ok(())
    }
}

/// Reads `keyword in (%x, %y, %z)`.
fn parse_sizes(parser: &mut OpParser<'_, '_>, keyword: &str) -> Result<[OperandName; 3]> {
    parser.expect(keyword)?;
    parser.expect("in")?;
    let (start, names) = (parser.position(), parser.list("(", ")", OpParser::operand)?);
    names.try_into().map_err(|_| parser.error_at(start, "expected three sizes, for x, y and z"))
}

/// Reads `%value : type`.
fn parse_typed(parser: &mut OpParser<'_, '_>) -> Result<Value> {
    let name = parser.operand()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.resolve(name, ty)
}

fn print_typed(printer: &mut OpPrinter<'_>, value: Value) {
    let ty = value.ty(printer.ir());
    printer.value(value);
    printer.write(" : ");
    printer.ty(ty);
}

impl OpSyntax for LaunchFuncOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let token = Type::from(AsyncTokenType::new(context));
        let (own_token, dependencies) = super::host::parse_async(parser)?;
        let dependencies = parser.resolve_all(&dependencies, &vec![token; dependencies.len()])?;
        let object = parser.eat("<").then(|| parse_typed(parser)).transpose()?;
        if object.is_some() {
            parser.expect(">")?;
        }
        let kernel = parser.symbol_ref()?;
        let clusters = parser.at("clusters").then(|| parse_sizes(parser, "clusters")).transpose()?;
        let sizes = [parse_sizes(parser, "blocks")?, parse_sizes(parser, "threads")?].concat();
        let ty = if parser.eat(":") { parser.ty()? } else { IndexType::new(context).into() };
        let sizes = parser.resolve_all(&sizes, &[ty; 6])?;
        let clusters = clusters.map_or(Ok(Vec::new()), |names| parser.resolve_all(&names, &[ty; 3]))?;
        let shared = parser.eat("dynamic_shared_memory_size").then(|| parser.operand()).transpose()?;
        let shared = shared.map(|name| parser.resolve(name, IntegerType::signless(context, 32))).transpose()?;
        let arguments = if parser.eat("args") { parser.list("(", ")", parse_typed)? } else { Vec::new() };
        parser.attribute_dictionary()?;
        parser.build(
            Self::build(kernel, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], arguments)
                .async_dependencies(dependencies)
                .cluster_size_x(clusters.first().copied())
                .cluster_size_y(clusters.get(1).copied())
                .cluster_size_z(clusters.get(2).copied())
                .dynamic_shared_memory_size(shared)
                .async_object(object)
                .async_token_type(own_token),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let is_async = self.async_token(ir).is_some();
        printer.write(if is_async { " async" } else { " " });
        if !self.async_dependencies(ir).is_empty() {
            printer.list(if is_async { " [" } else { "[" }, "]", self.async_dependencies(ir), OpPrinter::value);
        }
        if let Some(object) = self.async_object(ir) {
            printer.list("<", ">", [object], print_typed);
        }
        printer.write(" ");
        printer.attribute(self.kernel(ir).into());
        if let Some(sizes) = self.cluster_size(ir) {
            printer.list(" clusters in (", ")", sizes, OpPrinter::value);
        }
        printer.list(" blocks in (", ")", self.grid_size(ir), OpPrinter::value);
        printer.list(" threads in (", ") ", self.block_size(ir), OpPrinter::value);
        let ty = self.grid_size_x(ir).ty(ir);
        if !ty.is::<IndexType>(ir) {
            printer.write(": ");
            printer.ty(ty);
        }
        if let Some(size) = self.dynamic_shared_memory_size(ir) {
            printer.write(" dynamic_shared_memory_size ");
            printer.value(size);
        }
        printer.write(" ");
        if !self.kernel_operands(ir).is_empty() {
            printer.list("args(", ")", self.kernel_operands(ir), print_typed);
        }
        printer.attribute_dictionary(self, &["kernel"]);
    }
}
