//! Leaving some lanes out of an op.
//!
//! The op inside a `vector.mask` does not mean what it would mean elsewhere, so nothing may merge it with its like or
//! move it out. It says so through its effects: see [`pin_if_masked`].

use stratir::builtin::VectorType;
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::Mask;
use super::mask_patterns::drop_idle_mask;
use crate::memref::{Checked, check_count, check_type, require};

/// An op that a [`MaskOp`] may hold. While it is held, a rewrite must not put other ops beside it or replace it by
/// them, and must not take it for the op without a mask: ask [`MaskOp::around`].
#[interface(op)]
#[doc(alias = "MaskableOpInterface")]
pub trait Maskable {
    /// The type of its mask, if it can have one. The op is valid.
    fn mask_type(self, ir: &Ir) -> Option<VectorType>;

    /// Whether the lanes that are left out of its result can be given a value.
    fn takes_passthru(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }
}

/// Runs one op on just the lanes that a mask sets. In a reduction, the others leave the accumulator as it is.
#[op(
    "vector.mask",
    traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects, NoRegionArguments),
    implements(VerifyRegions),
    patterns(drop_idle_mask),
    format = custom
)]
pub struct MaskOp {
    /// The lanes that take part.
    mask: Operand<Mask>,
    /// What the result has in the other lanes.
    passthru: Option<Operand>,
    /// The results of the op.
    outputs: Vec<OpResult>,
    /// The [`Maskable`] op, if there is one, and a yield of its results.
    body: Region,
}

/// Ends the body of a [`MaskOp`].
#[op("vector.yield", traits(Pure, ReturnLike, Terminator), format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    /// The results.
    values: Vec<Operand>,
}

impl MaskOp {
    /// The one that holds `op`.
    pub fn around(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        op.into().parent_op(ir)?.cast(ir)
    }

    /// The op that it masks.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.body(ir).ops(ir).next().filter(|op| !op.is::<YieldOp>(ir))
    }

    /// Replaces it by what it holds, which loses the mask.
    pub fn unwrap(self, rewriter: &mut Rewriter<'_>) {
        let end = self.body(rewriter).ops(rewriter).last().expect("a valid `vector.mask` ends in a yield");
        let results = end.operands(rewriter).to_vec();
        if let Some(inner) = self.masked_op(rewriter) {
            rewriter.move_op(inner, InsertPoint::Before(self.into()));
        }
        rewriter.replace(self, results);
    }

    fn check(self, ir: &Ir) -> Checked {
        let ops: Vec<_> = self.body(ir).ops(ir).take(3).collect();
        let (inner, end) = match ops[..] {
            [end] => (None, end),
            [inner, end] => (Some(inner), end),
            _ => return Err("needs a body of at most one op and a `vector.yield`".into()),
        };
        require!(end.is::<YieldOp>(ir), "needs a body that ends in `vector.yield`")?;
        check_count("one yielded value for each result", self.results(ir).len(), end.operands(ir).len())?;
        for (wanted, given) in self.results(ir).types().zip(end.operands(ir).types()) {
            check_type(ir, "to yield values of its results' types", wanted, given)?;
        }
        let Some(inner) = inner else { return Ok(()) };
        let cannot_mask = || format!("cannot mask this `{}`", inner.name(ir));
        let maskable = inner.interface::<AnyMaskable>(ir).ok_or_else(cannot_mask)?;
        require!(inner.results(ir).eq(end.operands(ir)), "must yield just the results of the op that it masks")?;
        let wanted = maskable.mask_type(ir).ok_or_else(cannot_mask)?;
        check_type(ir, "a mask that suits its op", wanted, self.mask(ir).ty(ir))?;
        let Some(passthru) = self.passthru(ir) else { return Ok(()) };
        let result = inner.results(ir).get(0).filter(|_| maskable.takes_passthru(ir));
        let result = result.ok_or_else(|| format!("cannot give a pass-through to `{}`", inner.name(ir)))?;
        check_type(ir, "a pass-through of its result's type", result.ty(ir), passthru.ty(ir))
    }
}

impl VerifyRegions for MaskOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl OpSyntax for MaskOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let mask = parser.operand()?;
        let passthru = if parser.eat(",") { Some(parser.operand()?) } else { None };
        parser.region_yielding_last_results()?;
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        let mut results = Vec::new();
        if parser.eat("->") {
            results = parser.result_types()?;
            // MLIR writes several types without the parentheses that it asks for.
            while parser.eat(",") {
                results.push(parser.ty()?);
            }
        }
        let mask = parser.resolve(mask, ty)?;
        let passthru = match (passthru, results.first()) {
            (Some(name), Some(&ty)) => Some(parser.resolve(name, ty)?),
            (Some(_), None) => return Err(parser.op_error("has a pass-through, so it needs a result")),
            (None, _) => None,
        };
        parser.build(Self::build(mask, results).passthru(passthru))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list(" ", " ", self.operands(ir), OpPrinter::value);
        match self.body(ir).ops(ir).next() {
            Some(inner) => {
                printer.write("{ ");
                printer.inner_op(inner);
                printer.write(" }");
            }
            None => printer.region(self.body(ir), RegionStyle::FULL),
        }
        printer.attribute_dictionary(self, &[]);
        printer.write(" : ");
        printer.ty(self.mask(ir).ty(ir));
        if !self.results(ir).is_empty() {
            printer.write(" -> ");
            printer.types(self.results(ir).types());
        }
    }
}

/// Gives a masked op the weakest effect: one that touches no memory, and still lets it be erased with its mask when
/// nothing uses that, but keeps it from being merged or moved.
pub(super) fn pin_if_masked(ir: &Ir, op: impl Into<Op>, effects: &mut Effects) {
    if MaskOp::around(ir, op).is_some() {
        effects.add(EffectKind::Allocate, None);
    }
}

/// Makes an op `Pure` wherever it has no mask.
macro_rules! pure_unless_masked {
    ($op:ident) => {
        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                super::masking::pin_if_masked(ir, self, effects);
            }
        }

        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                super::MaskOp::around(ir, self).is_none()
            }
        }
    };
}

pub(super) use pure_unless_masked;
