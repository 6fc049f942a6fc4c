//! The offsets, sizes and strides that give a view.

use hashbrown::HashMap;
use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::checks::{Checked, require};
use super::strides::{product, sum};
use super::{Mixed, Strides, dynamic_count};

const LISTS: [&str; 3] = ["offset", "size", "stride"];

/// The three lists, in that order. Each [`DYNAMIC`] among the numbers stands for the next value.
pub(super) struct Window {
    pub(super) numbers: [Vec<i64>; 3],
    pub(super) values: [Vec<Value>; 3],
}

impl Window {
    pub(super) fn mixed(&self, ir: &Ir) -> [Vec<Mixed>; 3] {
        [0, 1, 2].map(|list| Mixed::list(ir, &self.numbers[list], self.values[list].iter().copied()))
    }

    pub(super) fn check(&self, lengths: [usize; 3]) -> Checked {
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

    /// Checks that no element is known to lie outside a memref of this shape.
    pub(super) fn check_inside(&self, shape: &[i64]) -> Checked {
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
    pub(super) fn match_dimensions(&self, shape: &[i64], suits: impl Fn(usize, usize) -> bool) -> Option<Vec<usize>> {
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
