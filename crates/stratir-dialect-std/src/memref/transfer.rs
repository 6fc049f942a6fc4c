//! Copying many elements.

use std::ops::Range;

use stratir::builtin::{IndexType, MemRefType, have_compatible_shapes};
use stratir::prelude::*;

use super::checks::{Checked, check_indices, check_same_element, check_type, require, shown};
use super::{parse_element, print_element, resolve_indices, skip_cast, skip_cast_if};

/// Copies each element. It is undefined behaviour if the shapes differ, or if the two overlap without being the same.
#[op(
    "memref.copy",
    implements(Verify, MemoryEffects, Fold),
    patterns(erase_idle_copy),
    format = "$source `,` $target attr-dict `:` type($source) `to` type($target)"
)]
pub struct CopyOp {
    /// What is read.
    source: Operand<AnyMemRef>,
    /// What is written.
    target: Operand<AnyMemRef>,
}

impl Verify for CopyOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (source, target) = (self.source(ir).ty(ir), self.target(ir).ty(ir));
        let fits = have_compatible_shapes(source, target, ir);
        check_same_element(source, target, ir)
            .and(require!(fits, "needs a target of the same shape as {}, not {}", shown(ir, source), shown(ir, target)))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for CopyOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.source(ir));
        effects.add(EffectKind::Write, self.target(ir));
    }
}

impl Fold for CopyOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        (0..2).find_map(|side| {
            skip_cast_if(self, ir, side, |ty| have_compatible_shapes(ty, self.operand(ir, 1 - side).ty(ir), ir))
        })
    }
}

fn erase_idle_copy(op: CopyOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let is_empty = op.operands(ir).types().any(|ty| ty.ranked_shape(ir).is_some_and(|shape| shape.contains(&0)));
    NoMatch::unless(is_empty || op.source(ir) == op.target(ir), "it may change something")?;
    rewriter.erase(op);
    Ok(())
}

/// Starts a copy that goes on in the background until a [`DmaWaitOp`] on its tag, so it may do anything.
#[op("memref.dma_start", implements(Verify, Fold), format = custom)]
pub struct DmaStartOp {
    /// The source and its indices, the target and its indices, the number of elements, the tag and its indices, and
    /// optionally a stride and the number of elements for each stride.
    arguments: Vec<Operand>,
}

impl DmaStartOp {
    /// The operands that name the source, the target and the tag: each a memref and its indices.
    fn places(self, ir: &Ir) -> Option<[Range<usize>; 3]> {
        let operands = self.arguments(ir);
        let place = |start: usize| {
            let end = start + 1 + operands.get(start)?.ty(ir).cast::<MemRefType>(ir)?.shape(ir).len();
            (end <= operands.len()).then_some(start..end)
        };
        let source = place(0)?;
        let target = place(source.end)?;
        let tag = place(target.end + 1)?;
        Some([source, target, tag])
    }

    fn check(self, ir: &Ir) -> Checked {
        let places = self.places(ir);
        let places = places.ok_or("needs a source, a target, a count and a tag, with an index for each dimension")?;
        for (at, ty) in self.arguments(ir).types().enumerate() {
            if places.iter().all(|place| place.start != at) {
                check_type(ir, "one type for its indices, counts and strides", IndexType::new(ir), ty)?;
            }
        }
        let (given, least) = (self.arguments(ir).len(), places[2].end);
        require!(
            given == least || given == least + 2,
            "needs {least} operands, or {} with a stride and a count for it, not {given}",
            least + 2
        )
    }
}

impl Verify for DmaStartOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for DmaStartOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        self.places(ir)?.into_iter().find_map(|place| skip_cast(self, ir, place.start))
    }
}

impl OpSyntax for DmaStartOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let source = parse_element(parser)?;
        parser.expect(",")?;
        let mut target = parse_element(parser)?;
        parser.expect(",")?;
        target.1.push(parser.operand()?);
        parser.expect(",")?;
        let mut tag = parse_element(parser)?;
        if parser.eat(",") {
            tag.1.push(parser.operand()?);
            parser.expect(",")?;
            tag.1.push(parser.operand()?);
        }
        parser.attribute_dictionary()?;
        let mut operands = Vec::new();
        for (separator, (memref, indices)) in [(":", source), (",", target), (",", tag)] {
            parser.expect(separator)?;
            let ty = parser.ty()?;
            operands.push(parser.resolve(memref, ty)?);
            operands.extend(resolve_indices(parser, &indices)?);
        }
        parser.build(Self::build(operands))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let (operands, Some(places)) = (self.arguments(ir), self.places(ir)) else { return };
        let mut next = 0;
        for place in places.iter().map(Some).chain([None]) {
            for value in operands.slice(next..place.map_or(operands.len(), |place| place.start)) {
                printer.write(", ");
                printer.value(value);
            }
            if let Some(place) = place {
                printer.write(if next == 0 { "" } else { "," });
                print_element(printer, self.operand(ir, place.start), operands.slice(place.start + 1..place.end));
                next = place.end;
            }
        }
        printer.attribute_dictionary(self, &[]);
        printer.list(" : ", "", places, |printer, place| printer.ty(self.operand(ir, place.start).ty(ir)));
    }
}

/// Waits for the copy that a [`DmaStartOp`] began with this tag. It may do anything.
#[op(
    "memref.dma_wait",
    implements(Verify, Fold),
    format = "$tag `[` $tag_indices `]` `,` $element_count attr-dict `:` type($tag)"
)]
pub struct DmaWaitOp {
    /// The buffer that holds the tag.
    tag: Operand<MemRefType>,
    /// One for each of its dimensions.
    tag_indices: Vec<Operand<Index>>,
    /// How many elements are copied.
    element_count: Operand<Index>,
}

impl Verify for DmaWaitOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_indices(ir, self.tag(ir), self.tag_indices(ir)).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for DmaWaitOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 0)
    }
}
