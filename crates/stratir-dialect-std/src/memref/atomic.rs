//! Atomic updates. Each both acquires and releases, so no access to memory that another thread can see moves past one.

use stratir::builtin::MemRefType;
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::checks::{check_indices, require, shown};
use super::{element_of, parse_element, print_element, resolve_indices, skip_cast};
use crate::arith::AtomicRmwKind;

type Number = Either<SignlessInteger, AnyFloat>;

fn add_update(effects: &mut Effects, memref: Value) {
    effects.add(EffectKind::Read, memref);
    effects.add(EffectKind::Write, memref);
    effects.add_barrier();
}

/// Combines an element with a value as one indivisible step, which acquires and releases, and gives the old element.
#[op(
    "memref.atomic_rmw",
    implements(Verify, MemoryEffects, Fold),
    format = "$operation $value `,` $memref `[` $indices `]` attr-dict \
              `:` `(` type($value) `,` type($memref) `)` `->` type($result)"
)]
#[doc(alias = "AtomicRMWOp")]
pub struct AtomicRmwOp {
    /// How the two are combined.
    #[name = "kind"]
    operation: Property<AtomicRmwKind>,
    /// What the element is combined with.
    #[type_from(memref, element_of)]
    value: Operand<Number>,
    /// The buffer.
    memref: Operand<MemRefType>,
    /// One for each dimension.
    indices: Vec<Operand<Index>>,
    /// The old element.
    #[same_type(value)]
    result: OpResult<Number>,
}

impl Verify for AtomicRmwOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        use AtomicRmwKind::{Addf, Assign, Maximumf, Maxnumf, Minimumf, Minnumf, Mulf};
        let ty = self.value(ir).ty(ir);
        let is_float = AnyFloat::accepts(ty, ir);
        let suits = match self.operation(ir) {
            Addf | Maximumf | Minimumf | Mulf => {
                require!(is_float, "of this kind needs a float, not {}", shown(ir, ty))
            }
            // MLIR accepts these on integers too.
            Assign | Maxnumf | Minnumf => Ok(()),
            _ => require!(!is_float, "of this kind needs an integer, not {}", shown(ir, ty)),
        };
        check_indices(ir, self.memref(ir), self.indices(ir)).and(suits).map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for AtomicRmwOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        add_update(effects, self.memref(ir));
    }
}

impl Fold for AtomicRmwOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 1)
    }
}

/// As [`AtomicRmwOp`], where a body computes the new element from the old. The body may run several times.
#[op(
    "memref.generic_atomic_rmw",
    traits(SingleBlockImplicitTerminator<AtomicYieldOp>),
    implements(Verify, VerifyRegions, MemoryEffects),
    format = custom
)]
#[doc(alias = "GenericAtomicRMWOp")]
pub struct GenericAtomicRmwOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// One for each dimension.
    indices: Vec<Operand<Index>>,
    /// The old element.
    #[type_from(memref, element_of)]
    result: OpResult<Number>,
    /// One block, which takes the old element and has no effects.
    body: Region,
}

impl Verify for GenericAtomicRmwOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let element = self.result(ir).ty(ir);
        let is_right = self.body(ir).entry(ir).is_some_and(|entry| entry.arguments(ir).types().eq([element]));
        require!(is_right, "needs a body whose one argument is an element, of type {}", shown(ir, element))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl VerifyRegions for GenericAtomicRmwOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        match self.body(ir).ops(ir).find(|op| !op.is_effect_free(ir)) {
            Some(op) => Err(op.error(ir, "has effects, so it cannot be in the body of an atomic update")),
            None => Ok(()),
        }
    }
}

impl MemoryEffects for GenericAtomicRmwOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        add_update(effects, self.memref(ir));
    }
}

impl OpSyntax for GenericAtomicRmwOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (memref, indices) = parse_element(parser)?;
        parser.expect(":")?;
        let ty = parser.type_as::<MemRefType>()?;
        let (memref, indices) = (parser.resolve(memref, ty)?, resolve_indices(parser, &indices)?);
        parser.region(&[])?;
        parser.attribute_dictionary()?;
        let element = ty.element_type(parser.context());
        parser.build(Self::build(memref, indices).result_type(element))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        print_element(printer, self.memref(ir), self.indices(ir));
        printer.write(" : ");
        printer.ty(self.memref(ir).ty(ir));
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::FULL);
        printer.attribute_dictionary(self, &[]);
    }
}

/// Ends the body of a [`GenericAtomicRmwOp`].
#[op(
    "memref.atomic_yield",
    traits(HasParent<GenericAtomicRmwOp>, Pure, ReturnLike),
    implements(Verify),
    format = "$value attr-dict `:` type($value)"
)]
pub struct AtomicYieldOp {
    /// The new element.
    value: Operand,
}

impl Verify for AtomicYieldOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let Some(element) = self.parent_op(ir).and_then(|parent| parent.results(ir).types().next()) else {
            return Ok(());
        };
        super::check_type(ir, "a value of the element's type", element, self.value(ir).ty(ir))
            .map_err(|problem| self.error(ir, problem))
    }
}
