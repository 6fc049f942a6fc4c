//! The shape of an op: its kind, properties, attributes, types and counts, without which values and blocks it uses.
//! A program has few shapes, so what follows from the shape alone is worked out once for each.

use super::unit::{OpRecord, Unit};
use crate::Attribute;

const MOST_WORDS: usize = 64;
/// Input in which nothing repeats would otherwise fill memory with shapes.
const MOST_SLOTS: usize = 1 << 16;
/// A shape is looked for in only two slots, so most must be empty.
const SLOTS_PER_SHAPE: usize = 4;

pub(crate) struct Shape {
    /// The second word holds the counts, so no shape is the start of another.
    words: [u32; MOST_WORDS],
    length: usize,
    hash: usize,
}

impl Default for Shape {
    fn default() -> Self {
        Self { words: [0; MOST_WORDS], length: 0, hash: 0 }
    }
}

impl Shape {
    /// Takes the shape of `op`. Returns false if that has regions, or is too large to be worth remembering.
    #[inline]
    pub(crate) fn read(&mut self, unit: &Unit, op: &OpRecord) -> bool {
        let (properties, operands) = (&unit.words[op.property_words()], &unit.uses[op.operand_uses()]);
        let results = &unit.values[op.result_values()];
        self.length = 3 + properties.len() + operands.len() + results.len();
        if op.region_count > 0 || self.length > MOST_WORDS || op.successor_count as usize > MOST_WORDS {
            return false;
        }
        let (mut at, mut hash) = (0, 0u64);
        let mut push = |word: u32| {
            self.words[at % MOST_WORDS] = word;
            (at, hash) = (at + 1, hash.rotate_left(19).wrapping_add(word.into()));
        };
        push(op.kind.word());
        push(op.successor_count << 24 | op.operand_count << 16 | op.result_count << 8 | u32::from(op.word_count));
        push(Attribute::word(op.attributes.map(Attribute::from)));
        operands.iter().for_each(|operand| push(unit.values[operand.target as usize].ty.0.word()));
        results.iter().for_each(|result| push(result.ty.0.word()));
        properties.iter().for_each(|&word| push(word));
        self.hash = ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        true
    }
}

/// What is known of each shape. It is a cache: it forgets a shape whose slots are taken, and all when it is full.
pub(crate) struct ShapeTable<V> {
    /// Positions in `words`, or 0 for none.
    slots: Vec<u32>,
    /// For each shape, its index in `values` and then its words.
    words: Vec<u32>,
    values: Vec<V>,
}

impl<V> Default for ShapeTable<V> {
    fn default() -> Self {
        Self { slots: Vec::new(), words: Vec::new(), values: Vec::new() }
    }
}

impl<V> ShapeTable<V> {
    #[inline]
    pub(crate) fn get(&self, shape: &Shape) -> Option<&V> {
        let slot = shape.hash & self.slots.len().checked_sub(1)?;
        self.at(slot, shape).or_else(|| self.at(slot ^ 1, shape))
    }

    #[inline]
    fn at(&self, slot: usize, shape: &Shape) -> Option<&V> {
        let start = self.slots[slot] as usize;
        let known = self.words.get(start.checked_sub(1)?..start + shape.length)?;
        // A wide comparison would wait for the narrow stores that made the shape.
        let is_same = known[1..].iter().zip(&shape.words).all(|(known, word)| known == word);
        is_same.then(|| &self.values[known[0] as usize])
    }

    pub(crate) fn insert(&mut self, shape: &Shape, value: V) {
        if self.values.len() * SLOTS_PER_SHAPE >= self.slots.len() {
            self.slots = vec![0; (self.slots.len() * 16).clamp(16, MOST_SLOTS)];
            self.words.clear();
            self.values.clear();
        }
        let slot = shape.hash & (self.slots.len() - 1);
        self.words.push(self.values.len() as u32);
        self.slots[slot ^ 1] = Some(self.slots[slot]).filter(|&older| older != 0).unwrap_or(self.slots[slot ^ 1]);
        self.slots[slot] = self.words.len() as u32;
        self.words.extend_from_slice(&shape.words[..shape.length]);
        self.values.push(value);
    }
}
