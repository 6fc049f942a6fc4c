//! A number for each of some blocks of one region.

use hashbrown::HashMap;

use crate::ir::unit::NONE;
use crate::{Block, Ir, Region};

/// A region's blocks are usually neighbours in their unit, and then need no hashing.
#[derive(Clone, Debug)]
pub(super) enum BlockNumbers {
    /// By index from `first` on. An entry keeps its block, so that a later one in the same slot is told apart.
    Dense {
        first: u32,
        entries: Vec<Option<(Block, u32)>>,
    },
    Scattered(HashMap<Block, u32>),
}

impl BlockNumbers {
    /// Also returns how many blocks the region has.
    pub(super) fn new(ir: &Ir, region: Region) -> (Self, usize) {
        let indices = ir.region_record(region).0.blocks_of(region.0.index());
        let (count, first, last) =
            indices.fold((0, NONE, 0), |(count, first, last), index| (count + 1, first.min(index), last.max(index)));
        let numbers = match (last + 1).saturating_sub(first) as usize {
            span if span <= 8 * count + 16 => Self::Dense { first, entries: vec![None; span] },
            _ => Self::Scattered(HashMap::with_capacity(count)),
        };
        (numbers, count)
    }

    #[inline]
    pub(super) fn get(&self, block: Block) -> Option<u32> {
        match self {
            Self::Dense { first, entries } => {
                let (known, number) = (*entries.get(block.0.index().wrapping_sub(*first) as usize)?)?;
                (known == block).then_some(number)
            }
            Self::Scattered(numbers) => numbers.get(&block).copied(),
        }
    }

    /// `block` must be one of the region's.
    #[inline]
    pub(super) fn get_or_insert(&mut self, block: Block, number: u32) -> u32 {
        match self {
            Self::Dense { first, entries } => {
                entries[(block.0.index() - *first) as usize].get_or_insert((block, number)).1
            }
            Self::Scattered(numbers) => *numbers.entry(block).or_insert(number),
        }
    }

    /// Replaces each number `n` by `new[n]`.
    pub(super) fn renumber(&mut self, new: &[u32]) {
        let replace = |number: &mut u32| *number = new[*number as usize];
        match self {
            Self::Dense { entries, .. } => entries.iter_mut().flatten().map(|entry| &mut entry.1).for_each(replace),
            Self::Scattered(numbers) => numbers.values_mut().for_each(replace),
        }
    }
}
