//! What the ops share in reading, writing and checking their regions.

use stratir::Walk;
use stratir::prelude::*;
use stratir::text::RegionArgument;

/// The block of a region that a verified op must have.
#[track_caller]
pub fn block_of(region: Region, ir: &Ir) -> Block {
    region.entry(ir).expect("the region must have a block")
}

/// The terminator of a verified op's block.
#[track_caller]
pub fn exit_of(block: Block, ir: &Ir) -> Op {
    block.last_op(ir).expect("the block must have a terminator")
}

/// The one block of `region`, and the `T` that ends it.
pub fn check_block<T: OpHandle>(op: Op, ir: &Ir, region: Region) -> Result<(Block, Op)> {
    let problem = |needed: &str| op.error(ir, format_args!("needs {needed} in region {}", region.index(ir)));
    let block = region.single_block(ir).ok_or_else(|| problem("exactly one block"))?;
    let last = block.last_op(ir).filter(|last| last.is::<T>(ir));
    Ok((block, last.ok_or_else(|| problem(&format!("'{}' as the last op", T::NAME)))?))
}

/// Checks that two lists of values, each with its description, have the same types.
pub fn check_types(op: Op, ir: &Ir, first: (&str, Values<'_>), second: (&str, Values<'_>)) -> Result<()> {
    if first.1.types().eq(second.1.types()) {
        return Ok(());
    }
    let show = |values: &Values<'_>| Printer::render(ir, |printer| printer.types(values.types()));
    let lists = format!("({}) and ({})", show(&first.1), show(&second.1));
    Err(op.error(ir, format_args!("needs the same types for its {} and its {}, but has {lists}", first.0, second.0)))
}

/// Reads `-> types`, if that is next.
pub fn parse_results(parser: &mut OpParser<'_, '_>) -> Result<Vec<Type>> {
    if parser.eat("->") { parser.result_types() } else { Ok(Vec::new()) }
}

/// Writes ` -> types`, unless there are none. A single type has no parentheses.
pub fn print_results(printer: &mut OpPrinter<'_>, results: Values<'_>) {
    if !results.is_empty() {
        printer.write(" -> ");
        printer.result_types(results.types());
    }
}

/// Writes ` -> (types)`, unless there are none.
pub fn print_result_list(printer: &mut OpPrinter<'_>, results: Values<'_>) {
    if !results.is_empty() {
        printer.list(" -> (", ")", results.types(), |printer, ty| printer.ty(ty));
    }
}

/// The names in `(%argument = %initial, ...)`.
#[derive(Debug, Default)]
pub struct Bindings(Vec<(OperandName, OperandName)>);

impl Bindings {
    /// Reads them.
    pub fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self> {
        let binding = |parser: &mut OpParser<'_, '_>| {
            let argument = parser.operand()?;
            parser.expect("=")?;
            Ok((argument, parser.operand()?))
        };
        parser.list("(", ")", binding).map(Self)
    }

    /// Adds the arguments to `arguments`, and returns their initial values.
    pub fn resolve(
        self,
        parser: &mut OpParser<'_, '_>,
        types: &[Type],
        arguments: &mut Vec<RegionArgument>,
    ) -> Result<Vec<Value>> {
        if self.0.len() != types.len() {
            let counts = format_args!("{} and {}", self.0.len(), types.len());
            return Err(parser.op_error(format_args!("needs as many initial values as types, but has {counts}")));
        }
        arguments.extend(self.0.iter().zip(types).map(|(names, &ty)| RegionArgument::new(names.0, ty)));
        self.0.iter().zip(types).map(|(names, &ty)| parser.resolve(names.1, ty)).collect()
    }

    /// Writes them after `opening`, which ends in `(`, unless there are none.
    pub fn print(printer: &mut OpPrinter<'_>, opening: &str, arguments: Values<'_>, initial: Values<'_>) {
        if !initial.is_empty() {
            printer.list(opening, ")", arguments.zip(initial), |printer, (argument, initial)| {
                printer.value(argument);
                printer.write(" = ");
                printer.value(initial);
            });
        }
    }
}

/// The ops that take stack memory for as long as `block` runs, if that is the body of an allocation scope.
pub fn stack_allocations(block: Block, ir: &Ir) -> Vec<Op> {
    let mut found = Vec::new();
    for top in block.ops(ir) {
        top.visit(ir, |op| {
            found.extend(op.interface::<AnyStackAllocation>(ir).filter(|op| op.frees_by_region()).map(|_| op));
            if op.has_trait::<AutomaticAllocationScope>(ir) { Walk::Skip } else { Walk::Advance }
        });
    }
    found
}
