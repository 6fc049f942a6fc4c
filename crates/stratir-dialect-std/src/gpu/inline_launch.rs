//! A launch whose kernel is its region.

use stratir::builtin::FlatSymbolRef;
use stratir::builtin::{IndexType, IntegerAttr, IntegerType};
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::function::{WORKGROUP_COUNT, check_attributions, count_attribute, parse_attributions, print_attributions};
use super::host::{parse_async, print_async};
use super::{AddressSpace, AsyncTokenType};

/// The keyword of each level, outermost first, and where its ids and its sizes start among the body's arguments.
const LEVELS: [(&str, usize, usize); 3] = [("clusters", 12, 15), ("blocks", 0, 6), ("threads", 3, 9)];
/// How many arguments the ids and the sizes of one level take.
const PER_LEVEL: usize = 6;

/// Runs its body on each thread of a grid. The body takes the ids of the block and of the thread, the sizes of the grid
/// and of a block, the same for clusters if there are any, and then its attributions.
#[op("gpu.launch", traits(AffineScope, AutomaticAllocationScope), implements(Verify), camel_case, format = custom)]
pub struct LaunchOp {
    /// What must end before the kernel starts.
    #[default]
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// The blocks of the grid in x.
    grid_size_x: Operand<Index>,
    /// The blocks of the grid in y.
    grid_size_y: Operand<Index>,
    /// The blocks of the grid in z.
    grid_size_z: Operand<Index>,
    /// The threads of a block in x.
    block_size_x: Operand<Index>,
    /// The threads of a block in y.
    block_size_y: Operand<Index>,
    /// The threads of a block in z.
    block_size_z: Operand<Index>,
    /// The blocks of a cluster in x.
    cluster_size_x: Option<Operand<Index>>,
    /// The blocks of a cluster in y.
    cluster_size_y: Option<Operand<Index>>,
    /// The blocks of a cluster in z.
    cluster_size_z: Option<Operand<Index>>,
    /// The bytes of workgroup memory that a block gets besides its attributions.
    dynamic_shared_memory_size: Option<Operand<I32>>,
    /// The name for the module of its kernel, once that is outlined.
    module: Option<Property<FlatSymbolRef>>,
    /// The name for that kernel.
    function: Option<Property<FlatSymbolRef>>,
    /// Stands for the end of the kernel.
    async_token: Option<OpResult<AsyncTokenType>>,
    /// The kernel.
    body: Region,
}

/// Ends a thread of a `gpu.launch`.
#[op("gpu.terminator", traits(Pure, Terminator, HasParent<LaunchOp>), format = "attr-dict")]
pub struct TerminatorOp {}

impl LaunchOp {
    /// The sizes at each of the [`LEVELS`].
    fn sizes(self, ir: &Ir) -> [Vec<Value>; 3] {
        [
            [self.cluster_size_x(ir), self.cluster_size_y(ir), self.cluster_size_z(ir)].into_iter().flatten().collect(),
            vec![self.grid_size_x(ir), self.grid_size_y(ir), self.grid_size_z(ir)],
            vec![self.block_size_x(ir), self.block_size_y(ir), self.block_size_z(ir)],
        ]
    }

    /// The body's ids and sizes, its workgroup attributions and its private ones, unless it has too few arguments.
    fn arguments(self, ir: &Ir) -> Option<[Values<'_>; 3]> {
        let (all, own) =
            (self.body(ir).entry(ir)?.arguments(ir), PER_LEVEL * (2 + usize::from(self.cluster_size_x(ir).is_some())));
        let count =
            self.attribute_as::<IntegerAttr>(ir, WORKGROUP_COUNT).map_or(Some(0), |count| count.value(ir).to_u64());
        let first_private = own.checked_add(count?.try_into().ok()?).filter(|&first| first <= all.len())?;
        Some([all.slice(0..own), all.slice(own..first_private), all.slice(first_private..usize::MAX)])
    }
}

impl Verify for LaunchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if !self.sizes(ir)[0].len().is_multiple_of(3) {
            return Err(self.error(ir, "needs all three sizes of a cluster, or none"));
        }
        let arguments = self.arguments(ir).filter(|[own, ..]| own.types().all(|ty| ty.is::<IndexType>(ir)));
        let [_, workgroup, private] = arguments
            .ok_or_else(|| self.error(ir, "needs a body that takes its ids and sizes, and then its attributions"))?;
        check_attributions(self.into(), ir, workgroup, AddressSpace::Workgroup, "workgroup")?;
        check_attributions(self.into(), ir, private, AddressSpace::Private, "private")?;
        let mut ends = self.body(ir).blocks(ir).filter_map(|block| block.last_op(ir));
        match ends.find(|end| end.successors(ir).len() == 0 && !end.is::<TerminatorOp>(ir)) {
            Some(end) => Err(end.error(ir, "cannot end a 'gpu.launch', which needs a 'gpu.terminator'")),
            None => Ok(()),
        }
    }
}

/// Each id, and each size with its name in the body.
type Level = (Vec<OperandName>, Vec<(OperandName, Value)>);

/// Reads `(%x, %y, %z) in (%a = %size, ...)`.
fn parse_level(parser: &mut OpParser<'_, '_>) -> Result<Level> {
    let (start, ids) = (parser.position(), parser.list("(", ")", OpParser::operand)?);
    parser.expect("in")?;
    let sizes = parser.list("(", ")", |parser| {
        let inner = parser.operand()?;
        parser.expect("=")?;
        let outer = parser.operand()?;
        Ok((inner, parser.resolve(outer, IndexType::new(parser.context()))?))
    })?;
    if ids.len() == 3 && sizes.len() == 3 {
        Ok((ids, sizes))
    } else {
        Err(parser.error_at(start, "expected three ids and three sizes, for x, y and z"))
    }
}

impl OpSyntax for LaunchOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, (token, dependencies)) = (parser.context(), parse_async(parser)?);
        let dependencies =
            parser.resolve_all(&dependencies, &vec![AsyncTokenType::new(context).into(); dependencies.len()])?;
        let (mut names, mut sizes) = (Vec::new(), [const { Vec::new() }; 3]);
        for (level, (keyword, first_id, first_size)) in LEVELS.into_iter().enumerate() {
            if level > 0 || parser.at(keyword) {
                parser.expect(keyword)?;
                let (ids, own) = parse_level(parser)?;
                names.extend((first_id..).zip(ids).chain((first_size..).zip(own.iter().map(|size| size.0))));
                sizes[level] = own.into_iter().map(|size| size.1).collect();
            }
        }
        names.sort_by_key(|name| name.0);
        let mut arguments: Vec<_> =
            names.into_iter().map(|name| RegionArgument::new(name.1, IndexType::new(context))).collect();
        let shared = parser.eat("dynamic_shared_memory_size").then(|| parser.operand()).transpose()?;
        let shared = shared.map(|name| parser.resolve(name, IntegerType::signless(context, 32))).transpose()?;
        let mut name_after = |keyword| -> Result<_> {
            Ok(if parser.eat(keyword) { parser.list("(", ")", |parser| parser.symbol_name())?.pop() } else { None })
        };
        let (module, function, own) = (name_after("module")?, name_after("function")?, arguments.len());
        parse_attributions(parser, "workgroup", &mut arguments)?;
        let count = count_attribute(context, arguments.len() - own);
        parse_attributions(parser, "private", &mut arguments)?;
        parser.region(&arguments)?;
        parser.attribute_dictionary()?;
        parser.set_dictionary_entry(WORKGROUP_COUNT, count);
        let [cluster, grid, block] = sizes;
        let builder =
            Self::build(grid[0], grid[1], grid[2], block[0], block[1], block[2]).async_dependencies(dependencies);
        let builder = builder
            .cluster_size_x(cluster.first().copied())
            .cluster_size_y(cluster.get(1).copied())
            .cluster_size_z(cluster.get(2).copied());
        parser
            .build(builder.dynamic_shared_memory_size(shared).module(module).function(function).async_token_type(token))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let [own, workgroup, private] = self.arguments(ir).expect("it was verified");
        if self.async_token(ir).is_some() || !self.async_dependencies(ir).is_empty() {
            printer.write(" ");
            print_async(printer, self.async_token(ir).map(|token| token.ty(ir)), self.async_dependencies(ir));
        }
        for ((keyword, first_id, first_size), sizes) in
            LEVELS.into_iter().zip(self.sizes(ir)).filter(|level| !level.1.is_empty())
        {
            printer.list(&format!(" {keyword}("), ")", own.slice(first_id..first_id + 3), OpPrinter::value);
            printer.list(" in (", ")", own.slice(first_size..usize::MAX).zip(sizes), |printer, (inner, outer)| {
                printer.value(inner);
                printer.write(" = ");
                printer.value(outer);
            });
        }
        if let Some(size) = self.dynamic_shared_memory_size(ir) {
            printer.write(" dynamic_shared_memory_size ");
            printer.value(size);
        }
        for name in ["module", "function"] {
            if let Some(symbol) = self.attribute(ir, name) {
                printer.list(&format!(" {name}("), ")", [symbol], |printer, symbol| printer.attribute(symbol));
            }
        }
        print_attributions(printer, " workgroup(", workgroup, None);
        print_attributions(printer, " private(", private, None);
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::WITHOUT_ARGUMENTS);
        printer.attribute_dictionary(self, &["operandSegmentSizes", WORKGROUP_COUNT, "module", "function"]);
    }
}
