//! Random numbers that depend on a seed alone.

/// The SplitMix64 generator.
#[derive(Debug)]
pub struct Random(pub(crate) u64);

impl Random {
    /// The generator of a seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Any number.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    /// True once in `odds` times.
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// A signed number of up to 64 bits, which is often small or at an end of the range.
    pub(crate) fn integer(&mut self, width: u32) -> i64 {
        let (any, min) = (self.bits() as i64, i64::MIN >> (64 - width));
        self.pick(&[0, 0, 1, 1, -1, 2, any % 8, any % 8, any, any, min, !min]) << (64 - width) >> (64 - width)
    }
}
