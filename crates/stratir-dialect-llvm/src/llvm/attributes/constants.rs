//! Constants that no builtin attribute can stand for, and ranges of integers.

use stratir::builtin::{IntegerType, SymbolRefAttr};
use stratir::num::Int;
use stratir::prelude::*;

use super::check_flat;

/// `#llvm.zero`: the value of any type whose bits are all zero.
#[attribute("llvm.zero")]
pub struct ZeroAttr;

/// `#llvm.undef`: a value whose bits may differ at each use.
#[attribute("llvm.undef")]
pub struct UndefAttr;

/// `#llvm.poison`: the value of an operation whose preconditions do not hold.
#[attribute("llvm.poison")]
pub struct PoisonAttr;

/// The address of a function that behaves as the named one does, and is in the same linked unit.
#[attribute("llvm.dso_local_equivalent", format = "$sym", verify = verify_equivalent)]
pub struct DsoLocalEquivalentAttr {
    /// The function, or an alias of it.
    sym: SymbolRefAttr,
}

fn verify_equivalent(equivalent: DsoLocalEquivalentAttr, context: &Context) -> Result<(), String> {
    check_flat(equivalent.sym(context), context)
}

/// Names a block whose address is taken.
#[attribute("llvm.blocktag", format = "`<` struct(params) `>`")]
pub struct BlockTagAttr {
    /// A number that no other tag in the function has.
    id: u32,
}

/// The address of a tagged block.
#[attribute("llvm.blockaddress", format = "`<` struct(params) `>`", verify = verify_block_address)]
pub struct BlockAddressAttr {
    /// The function that holds the block.
    function: SymbolRefAttr,
    /// The block's tag.
    tag: BlockTagAttr,
}

fn verify_block_address(address: BlockAddressAttr, context: &Context) -> Result<(), String> {
    check_flat(address.function(context), context)
}

/// `#llvm.constant_range<i32, 0, 10>`: the integers from one up to another, which may wrap around.
#[attribute("llvm.constant_range", format = custom, verify = verify_range)]
pub struct ConstantRangeAttr {
    /// The first integer in the range.
    #[opaque]
    #[by_ref]
    lower: Int,
    /// The first integer after the range.
    #[opaque]
    #[by_ref]
    upper: Int,
}

fn verify_range(range: ConstantRangeAttr, context: &Context) -> Result<(), String> {
    let is_even = range.lower(context).width() == range.upper(context).width();
    if is_even { Ok(()) } else { Err("the two ends of a range must have one width".into()) }
}

/// Reads an integer of any size, and keeps its low `width` bits.
fn parse_bound(parser: &mut Parser<'_>, width: u32) -> Result<Int> {
    parser.expect(",")?;
    let start = parser.position();
    if let Ok(small) = parser.integer::<i128>() {
        return Ok(Int::from_i128(128, small).sext_or_trunc(width));
    }
    parser.rewind(start);
    parser.int(IntegerType::signless(parser.context(), width).into())
}

impl ElementSyntax for ConstantRangeAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let width = parser.type_as::<IntegerType>()?.width(parser.context());
        let (lower, upper) = (parse_bound(parser, width)?, parse_bound(parser, width)?);
        parser.expect(">")?;
        Ok(Self::new(parser.context(), lower, upper))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let (lower, upper) = (self.lower(printer.context()), self.upper(printer.context()));
        printer.display(format_args!("<i{}, {}, {}>", lower.width(), lower.display_signed(), upper.display_signed()));
    }
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [ZeroAttr, UndefAttr, PoisonAttr, DsoLocalEquivalentAttr]);
    register!(registry, [BlockTagAttr, BlockAddressAttr, ConstantRangeAttr]);
}
