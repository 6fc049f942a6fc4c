//! The *fingerprint* of an op: its kind, properties, attributes, types and counts, without its location and without which
//! values and blocks it uses. It is exact, and no hash: ops with one fingerprint agree in all of these.
//!
//! A program has few fingerprints, so the verifier and the printer work out once what follows from each.

use super::unit::{OpRecord, Unit};
use crate::Attribute;

/// An op that needs more is too large to be worth remembering. Each count then fits a byte.
const MOST_WORDS: usize = 64;
/// The kind, the counts and the dictionary of attributes.
const HEADER_WORDS: usize = 3;
const FEWEST_SLOTS: usize = 16;
/// Input in which nothing repeats would otherwise fill memory with fingerprints.
const MOST_SLOTS: usize = 1 << 16;
/// A table forgets all when it grows, so it grows in few steps.
const GROWTH: usize = 16;
/// A fingerprint is looked for in only two slots, so most must be empty.
const SLOTS_PER_ENTRY: usize = 4;
const EMPTY_SLOT: u32 = 0;
/// 2^64 divided by the golden ratio. Multiplying by it carries every bit of a word into the top ones.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A buffer that holds the fingerprint of one op after another.
pub(crate) struct Fingerprint {
    /// The header, the types of the operands and results, and the properties. The header has the counts, so no
    /// fingerprint is the start of another.
    words: [u32; MOST_WORDS],
    length: usize,
    hash: usize,
}

impl Default for Fingerprint {
    fn default() -> Self {
        Self { words: [0; MOST_WORDS], length: 0, hash: 0 }
    }
}

impl Fingerprint {
    /// Takes the fingerprint of `op`. Returns false if it has none, since it has regions or is too large.
    #[inline]
    pub(crate) fn read(&mut self, unit: &Unit, op: &OpRecord) -> bool {
        let (properties, operands) = (&unit.words[op.property_words()], &unit.uses[op.operand_uses()]);
        let results = &unit.values[op.result_values()];
        self.length = HEADER_WORDS + properties.len() + operands.len() + results.len();
        if op.region_count > 0 || self.length > MOST_WORDS || op.successor_count as usize > MOST_WORDS {
            return false;
        }
        let (mut at, mut hash) = (0, 0u64);
        let mut push = |word: u32| {
            // The remainder changes nothing, and saves a check of bounds.
            self.words[at % MOST_WORDS] = word;
            at += 1;
            hash = hash.rotate_left(19).wrapping_add(word.into());
        };
        push(op.kind.word());
        push(op.successor_count << 24 | op.operand_count << 16 | op.result_count << 8 | u32::from(op.word_count));
        push(Attribute::word(op.attributes.map(Attribute::from)));
        operands.iter().for_each(|operand| push(unit.values[operand.target as usize].ty.0.word()));
        results.iter().for_each(|result| push(result.ty.0.word()));
        properties.iter().for_each(|&word| push(word));
        self.hash = ((hash ^ hash >> 32).wrapping_mul(MIXER) >> 40) as usize;
        true
    }
}

/// What is known of each fingerprint. It is a cache: it forgets one whose slots are taken, and all when it is full.
pub(crate) struct FingerprintTable<V> {
    /// Where each fingerprint starts in `words`. One is in the slot of its hash, or else in the other of that pair.
    slots: Vec<u32>,
    /// For each entry, its index in `values` and then its fingerprint. So none starts at [`EMPTY_SLOT`].
    words: Vec<u32>,
    values: Vec<V>,
}

impl<V> Default for FingerprintTable<V> {
    fn default() -> Self {
        Self { slots: Vec::new(), words: Vec::new(), values: Vec::new() }
    }
}

impl<V> FingerprintTable<V> {
    #[inline]
    pub(crate) fn get(&self, fingerprint: &Fingerprint) -> Option<&V> {
        let slot = fingerprint.hash & self.slots.len().checked_sub(1)?;
        self.at(slot, fingerprint).or_else(|| self.at(slot ^ 1, fingerprint))
    }

    #[inline]
    fn at(&self, slot: usize, fingerprint: &Fingerprint) -> Option<&V> {
        let start = self.slots[slot] as usize;
        let (&index, known) = self.words.get(start.checked_sub(1)?..start + fingerprint.length)?.split_first()?;
        // A wide comparison would wait for the narrow stores that made the fingerprint.
        let is_same = known.iter().zip(&fingerprint.words).all(|(known, word)| known == word);
        is_same.then(|| &self.values[index as usize])
    }

    pub(crate) fn insert(&mut self, fingerprint: &Fingerprint, value: V) {
        if self.values.len() * SLOTS_PER_ENTRY >= self.slots.len() {
            self.slots = vec![EMPTY_SLOT; (self.slots.len() * GROWTH).clamp(FEWEST_SLOTS, MOST_SLOTS)];
            self.words.clear();
            self.values.clear();
        }
        let slot = fingerprint.hash & (self.slots.len() - 1);
        if self.slots[slot] != EMPTY_SLOT {
            self.slots[slot ^ 1] = self.slots[slot];
        }
        self.words.push(self.values.len() as u32);
        self.slots[slot] = self.words.len() as u32;
        self.words.extend_from_slice(&fingerprint.words[..fingerprint.length]);
        self.values.push(value);
    }
}
