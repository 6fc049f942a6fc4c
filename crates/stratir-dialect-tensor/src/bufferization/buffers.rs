//! The ops that copy and free buffers, and their lowering.

use stratir::builtin::IntegerType;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AndIOp, CmpIOp, CmpIPredicate, ConstantOp, OrIOp, XOrIOp};
use stratir_dialect_std::support::{Checked, check_count, has_identity_layout};
use stratir_dialect_std::{memref, plain_pass, scf};

use super::Bufferizer;
use crate::tensor::checked;

checked!(DeallocOp);

/// Allocates a copy of a buffer.
#[op("bufferization.clone", implements(MemoryEffects), format = "$input attr-dict `:` type($input) `to` type($output)")]
pub struct CloneOp {
    /// The buffer.
    input: Operand<AnyMemRef>,
    /// The copy.
    output: OpResult<AnyMemRef>,
}

impl MemoryEffects for CloneOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.input(ir));
        effects.add(EffectKind::Allocate, self.output(ir));
        effects.add(EffectKind::Write, self.output(ir));
    }
}

/// Frees each buffer whose condition holds, just once, unless it is among those that are retained.
#[op(
    "bufferization.dealloc",
    implements(Verify),
    format = custom
)]
pub struct DeallocOp {
    /// The buffers.
    memrefs: Vec<Operand<AnyMemRef>>,
    /// For each, whether it is this op's to free.
    conditions: Vec<Operand<I1>>,
    /// Views of the buffers that are still needed.
    retained: Vec<Operand<AnyMemRef>>,
    /// For each of those, whether its buffer would have been freed.
    updated_conditions: Vec<OpResult<I1>>,
}

impl DeallocOp {
    fn check(self, ir: &Ir) -> Checked {
        check_count("one condition for each buffer", self.memrefs(ir).len(), self.conditions(ir).len())?;
        check_count("one result for each buffer that is retained", self.retained(ir).len(), self.results(ir).len())
    }
}

/// Reads `(%a, %b : type, type)`.
fn parse_typed(parser: &mut OpParser<'_, '_>) -> Result<Vec<Value>> {
    parser.expect("(")?;
    let names = parser.operands()?;
    parser.expect(":")?;
    let types = parser.types()?;
    parser.expect(")")?;
    parser.resolve_all(&names, &types)
}

fn print_typed(printer: &mut OpPrinter<'_>, open: &str, values: Values<'_>) {
    printer.list(open, " : ", values.clone(), OpPrinter::value);
    printer.list("", ")", values.types(), |printer, ty| printer.ty(ty));
}

impl OpSyntax for DeallocOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (truth, mut memrefs, mut conditions) =
            (Type::from(IntegerType::signless(parser.context(), 1)), Vec::new(), Vec::new());
        if parser.at("(") {
            memrefs = parse_typed(parser)?;
            parser.expect("if")?;
            let names = parser.list("(", ")", OpParser::operand)?;
            conditions = parser.resolve_all(&names, &vec![truth; names.len()])?;
        }
        let retained = if parser.eat("retain") { parse_typed(parser)? } else { Vec::new() };
        parser.attribute_dictionary()?;
        let results = vec![truth; retained.len()];
        parser.build(Self::build(memrefs, conditions, retained, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        if !self.memrefs(ir).is_empty() {
            print_typed(printer, " (", self.memrefs(ir));
            printer.list(" if (", ")", self.conditions(ir), OpPrinter::value);
        }
        if !self.retained(ir).is_empty() {
            print_typed(printer, " retain (", self.retained(ir));
        }
        printer.attribute_dictionary(self, &["operandSegmentSizes"]);
    }
}

/// A truth that may be known now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Truth {
    Known(bool),
    Open(Value),
}

impl Truth {
    pub(super) fn of(ir: &Ir, value: Value) -> Self {
        FoldContext::new(ir).int(value).map_or(Self::Open(value), |constant| Self::Known(!constant.is_zero()))
    }

    /// Whether two views lie in one buffer.
    pub(super) fn same_buffer(rewriter: &mut Rewriter<'_>, first: Value, second: Value) -> Self {
        if first == second {
            return Self::Known(true);
        }
        let [first, second] = [first, second]
            .map(|view| rewriter.create(memref::ExtractAlignedPointerAsIndexOp::build(view)).aligned_pointer(rewriter));
        Self::Open(rewriter.create(CmpIOp::build(CmpIPredicate::Eq, first, second)).result(rewriter))
    }

    pub(super) fn value(self, rewriter: &mut Rewriter<'_>) -> Value {
        match self {
            Self::Known(truth) => rewriter.create(ConstantOp::bool(rewriter, truth)).result(rewriter),
            Self::Open(value) => value,
        }
    }

    pub(super) fn and(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Known(truth), rest) | (rest, Self::Known(truth)) => {
                if truth {
                    rest
                } else {
                    Self::Known(false)
                }
            }
            (Self::Open(first), Self::Open(second)) => {
                Self::Open(rewriter.create(AndIOp::build(first, second)).result(rewriter))
            }
        }
    }

    pub(super) fn or(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Known(truth), rest) | (rest, Self::Known(truth)) => {
                if truth {
                    Self::Known(true)
                } else {
                    rest
                }
            }
            (Self::Open(first), Self::Open(second)) => {
                Self::Open(rewriter.create(OrIOp::build(first, second)).result(rewriter))
            }
        }
    }

    pub(super) fn and_not(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        let negated = match other {
            _ if self == other => Self::Known(false),
            Self::Known(truth) => Self::Known(!truth),
            Self::Open(value) => {
                let yes = Self::Known(true).value(rewriter);
                Self::Open(rewriter.create(XOrIOp::build(value, yes)).result(rewriter))
            }
        };
        self.and(rewriter, negated)
    }
}

/// Frees the buffer that a view lies in, if `condition` holds.
pub(super) fn free_if(rewriter: &mut Rewriter<'_>, condition: Truth, view: Value) {
    let free = |rewriter: &mut Rewriter<'_>| {
        let is_view = view.ty(rewriter).cast(rewriter).is_some_and(|ty| !has_identity_layout(ty, rewriter))
            && memref::StridedMemRef::accepts(view.ty(rewriter), rewriter)
            && view.defined_by::<memref::AllocOp>(rewriter).is_none();
        let buffer = if is_view {
            rewriter.create(memref::ExtractStridedMetadataOp::build(view)).base_buffer(rewriter)
        } else {
            view
        };
        rewriter.create(memref::DeallocOp::build(buffer));
    };
    match condition {
        Truth::Known(false) => {}
        Truth::Known(true) => free(rewriter),
        Truth::Open(condition) => _ = scf::IfOp::create_then(rewriter, condition, free),
    }
}

/// A new buffer of this type, with the elements of another.
pub(super) fn copy_as(rewriter: &mut Rewriter<'_>, buffer: Value, ty: Type) -> Result<Value> {
    let mut bufferizer = Bufferizer::new(rewriter, None);
    if let Some(view) = bufferizer.allocate_with_gaps(ty)? {
        bufferizer.copy(buffer, view);
        return Ok(view);
    }
    let copy = bufferizer.duplicate(buffer, true)?;
    bufferizer.convert(copy, ty)
}

fn lower_dealloc(op: DeallocOp, rewriter: &mut Rewriter<'_>) {
    let ir: &Ir = rewriter;
    let mut owners: Vec<_> = op.memrefs(ir).zip(op.conditions(ir).map(|each| Truth::of(ir, each))).collect();
    let (retained, mut results) = (op.retained(ir).to_vec(), vec![Truth::Known(false); op.results(ir).len()]);
    let mut frees = Vec::new();
    while let Some((buffer, owned)) = owners.pop() {
        let mut is_freed = owned;
        for (result, &view) in results.iter_mut().zip(&retained) {
            let is_same = Truth::same_buffer(rewriter, buffer, view);
            let is_spared = owned.and(rewriter, is_same);
            (*result, is_freed) = (result.or(rewriter, is_spared), is_freed.and_not(rewriter, is_same));
        }
        // Of those that own one buffer, the first frees it.
        for &(earlier, owns_too) in &owners {
            let is_same = Truth::same_buffer(rewriter, buffer, earlier).and(rewriter, owns_too);
            is_freed = is_freed.and_not(rewriter, is_same);
        }
        frees.push((is_freed, buffer));
    }
    frees.into_iter().rev().for_each(|(is_freed, buffer)| free_if(rewriter, is_freed, buffer));
    let results: Vec<_> = results.into_iter().map(|result| result.value(rewriter)).collect();
    rewriter.replace(op, results);
}

/// Rewrites each `bufferization.clone` and `bufferization.dealloc` inside `root` as ops of `memref` and `scf`.
///
/// # Errors
/// If a clone has no rank, or a layout that no new buffer has.
pub fn lower_to_memref(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    let is_ours = |op: &Op| op.is::<CloneOp>(rewriter) || op.is::<DeallocOp>(rewriter);
    for op in root.walk(rewriter).filter(is_ours).collect::<Vec<_>>() {
        rewriter.before(op);
        if let Some(dealloc) = op.cast(rewriter) {
            lower_dealloc(dealloc, rewriter);
        } else {
            let copy = copy_as(rewriter, op.operand(rewriter, 0), op.result_at(rewriter, 0).ty(rewriter))?;
            rewriter.replace(op, [copy]);
        }
    }
    Ok(())
}

plain_pass! {
    /// `convert-bufferization-to-memref`: see [`lower_to_memref`].
    BufferizationToMemRef = "convert-bufferization-to-memref", |context| {
        let root = context.op();
        lower_to_memref(context, root)
    }
}
