//! The 64 bits behind every op, value, block and region.

use std::num::NonZeroU64;

pub(super) const GENERATION_BITS: u32 = 16;
const INDEX_BITS: u32 = 26;

/// How many ops, values, blocks or regions one function can hold.
pub(crate) const MAX_INDEX: usize = 1 << INDEX_BITS;
/// How many function bodies one [`Ir`](super::Ir) can hold.
pub(crate) const MAX_UNITS: usize = 1 << (64 - INDEX_BITS - GENERATION_BITS);

/// A unit, an index in it, and the generation of that slot. Live generations are odd.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Handle(NonZeroU64);

impl Handle {
    #[inline]
    pub(crate) fn new(unit: u32, index: u32, generation: u16) -> Self {
        let bits = (u64::from(unit) << INDEX_BITS | u64::from(index)) << GENERATION_BITS | u64::from(generation);
        Self(NonZeroU64::MIN | bits)
    }

    #[inline]
    pub(crate) fn unit(self) -> u32 {
        (self.0.get() >> (INDEX_BITS + GENERATION_BITS)) as u32
    }

    #[inline]
    pub(crate) fn index(self) -> u32 {
        (self.0.get() >> GENERATION_BITS) as u32 & (MAX_INDEX as u32 - 1)
    }

    #[inline]
    pub(crate) fn generation(self) -> u16 {
        self.0.get() as u16
    }

    pub(crate) fn in_unit(self, unit: u32) -> Self {
        Self::new(unit, self.index(), self.generation())
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", self.index())
    }
}
