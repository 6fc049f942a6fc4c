//! The offsets, sizes and strides that give a view.

use hashbrown::HashMap;
use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::checks::{Checked, require};
use super::regrouping::{collapsed_type, reassociation_of};
use super::strides::{product, sum};
use super::{CollapseShapeOp, Mixed, Strides, SubViewOp, absorb_constants, dynamic_count, ranked};

const LISTS: [&str; 3] = ["offset", "size", "stride"];
/// The least number that each list may have.
const LEAST: [i64; 3] = [0, 0, DYNAMIC + 1];

/// The three lists, in that order. Each [`DYNAMIC`] among the numbers stands for the next value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub(super) numbers: [Vec<i64>; 3],
    pub(super) values: [Vec<Value>; 3],
}

impl Window {
    /// From an op's properties and operands.
    pub fn new(numbers: [Vec<i64>; 3], values: [Values<'_>; 3]) -> Self {
        Self { numbers, values: values.map(|values| values.to_vec()) }
    }

    /// From three lists. A negative offset or size becomes a value.
    pub fn from_lists(rewriter: &mut Rewriter<'_>, lists: [&[Mixed]; 3]) -> Self {
        let [offsets, sizes, strides] = [0, 1, 2].map(|list| Mixed::split(rewriter, lists[list], LEAST[list]));
        Self { numbers: [offsets.0, sizes.0, strides.0], values: [offsets.1, sizes.1, strides.1] }
    }

    /// The properties and the operands of an op that has it.
    pub fn into_parts(self) -> ([Vec<i64>; 3], [Vec<Value>; 3]) {
        (self.numbers, self.values)
    }

    /// The sizes that are numbers.
    pub fn sizes(&self) -> &[i64] {
        &self.numbers[1]
    }

    /// The same with its constant operands as numbers, if it has any.
    pub fn absorbed(&self, ir: &Ir) -> Option<Self> {
        let mut numbers = self.numbers.clone();
        let values = [0, 1, 2].map(|at| absorb_constants(ir, &mut numbers[at], self.values[at].clone(), LEAST[at]));
        (values != self.values).then_some(Self { numbers, values })
    }

    /// Whether it is known to take all of an array of this shape, in order.
    pub fn takes_all(&self, shape: &[i64]) -> bool {
        let [offsets, sizes, steps] = &self.numbers;
        self.values.iter().all(Vec::is_empty)
            && sizes == shape
            && offsets.iter().all(|&offset| offset == 0)
            && steps.iter().all(|&step| step == 1)
    }

    /// Creates this view of a memref, with only the dimensions `kept`.
    pub fn view_of(&self, rewriter: &mut Rewriter<'_>, source: Value, kept: &[usize]) -> Option<Value> {
        let (whole, all): (_, Vec<_>) = (ranked(source, rewriter), (0..self.sizes().len()).collect());
        let reduced = self.readable_type_in(rewriter, whole, kept);
        let ty = reduced.or_else(|| self.type_in(rewriter, whole, &all))?;
        let ([offsets, sizes, steps], [open_offsets, open_sizes, open_steps]) = self.clone().into_parts();
        let builder = SubViewOp::build(source, open_offsets, open_sizes, open_steps, offsets, sizes, steps, ty);
        let view = rewriter.create(builder).result(rewriter);
        if reduced.is_some() {
            return Some(view);
        }
        // Each dimension that is dropped joins one that is kept.
        let start = |at: usize| if at == 0 { 0 } else { kept.get(at).copied().unwrap_or(all.len()) };
        let groups: Vec<_> = (0..kept.len()).map(|at| start(at)..start(at + 1)).collect();
        let ty = collapsed_type(rewriter, ty, &groups).ok()?;
        Some(rewriter.create(CollapseShapeOp::build(view, reassociation_of(rewriter, &groups), ty)).result(rewriter))
    }

    /// The three lists, with each constant as a number.
    pub fn mixed(&self, ir: &Ir) -> [Vec<Mixed>; 3] {
        [0, 1, 2].map(|list| Mixed::list(ir, &self.numbers[list], self.values[list].iter().copied()))
    }

    /// Checks that the lists have these lengths, and a value for each open entry.
    pub fn check(&self, lengths: [usize; 3]) -> Checked {
        for (list, name) in LISTS.into_iter().enumerate() {
            let (numbers, wanted) = (&self.numbers[list], lengths[list]);
            require!(numbers.len() == wanted, "needs a list of {name}s of length {wanted}, not {}", numbers.len())?;
            let (wanted, given) = (dynamic_count(numbers), self.values[list].len());
            require!(wanted == given, "needs one operand for each dynamic {name}: {wanted}, not {given}")?;
        }
        self.check_signs()
    }

    pub(super) fn check_signs(&self) -> Checked {
        match self.numbers[..2].iter().flatten().find(|&&number| number < 0 && number != DYNAMIC) {
            Some(number) => Err(format!("cannot have a negative offset or size, as {number} is")),
            None => Ok(()),
        }
    }

    /// Checks that no element is known to lie outside an array of this shape.
    pub fn check_inside(&self, shape: &[i64]) -> Checked {
        let [offsets, sizes, steps] = &self.numbers;
        for (dim, &bound) in shape.iter().enumerate().filter(|&(_, &bound)| bound != DYNAMIC) {
            let last = sum(offsets[dim], product(sum(sizes[dim], -1), steps[dim]));
            let farthest = last.max(offsets[dim]);
            require!(
                farthest < bound,
                "reaches outside its source: the index {farthest} in dimension {dim} must be below {bound}"
            )?;
        }
        Ok(())
    }

    /// The layout of this part of `source`, with all its dimensions.
    fn strides_in(&self, context: &Context, source: MemRefType) -> Option<Strides> {
        let (mut layout, [offsets, _, steps]) = (Strides::of(context, source)?, &self.numbers);
        for ((stride, &offset), &step) in layout.strides.iter_mut().zip(offsets).zip(steps) {
            layout.offset = sum(layout.offset, product(offset, *stride));
            *stride = product(*stride, step);
        }
        Some(layout)
    }

    /// The type of this part of `source`, with only the dimensions `kept`.
    pub(super) fn type_in(&self, context: &Context, source: MemRefType, kept: &[usize]) -> Option<MemRefType> {
        let full = self.strides_in(context, source)?;
        let shape: Vec<_> = kept.iter().map(|&dim| self.numbers[1][dim]).collect();
        let layout = Strides { strides: kept.iter().map(|&dim| full.strides[dim]).collect(), ..full };
        layout.memref(context, &shape, source)
    }

    /// As [`Self::type_in`], unless MLIR would refuse that type. Of the dimensions of size 1 that have one stride, it takes
    /// the first ones to be those that were dropped.
    pub(super) fn readable_type_in(&self, context: &Context, source: MemRefType, kept: &[usize]) -> Option<MemRefType> {
        let strides = self.strides_in(context, source)?.strides;
        let mut dropped: HashMap<i64, usize> = HashMap::new();
        for dim in (0..strides.len()).filter(|dim| kept.binary_search(dim).is_err()) {
            *dropped.entry(strides[dim]).or_default() += 1;
        }
        let mut assumed = Vec::new();
        for (&size, &stride) in self.numbers[1].iter().zip(&strides) {
            match dropped.get_mut(&stride).filter(|count| size == 1 && **count > 0) {
                Some(count) => *count -= 1,
                None => assumed.push(stride),
            }
        }
        assumed.into_iter().eq(kept.iter().map(|&dim| strides[dim])).then(|| self.type_in(context, source, kept))?
    }

    /// Which dimensions `result` keeps, if it is this part of `source`. It may leave out those of size 1.
    pub(super) fn kept_dimensions(
        &self,
        context: &Context,
        source: MemRefType,
        result: MemRefType,
    ) -> Option<Vec<usize>> {
        let full = self.strides_in(context, source)?;
        let layout = Strides::of(context, result).filter(|layout| layout.offset == full.offset)?;
        self.match_dimensions(result.shape(context), |old, new| full.strides[old] == layout.strides[new])
    }

    /// The dimensions that have the sizes `shape`, and that `suits` pairs with their new numbers.
    pub fn match_dimensions(&self, shape: &[i64], suits: impl Fn(usize, usize) -> bool) -> Option<Vec<usize>> {
        let mut kept = Vec::new();
        for (dim, size) in self.numbers[1].iter().enumerate() {
            if shape.get(kept.len()) == Some(size) && suits(dim, kept.len()) {
                kept.push(dim);
            } else if *size != 1 {
                return None;
            }
        }
        (kept.len() == shape.len()).then_some(kept)
    }
}
