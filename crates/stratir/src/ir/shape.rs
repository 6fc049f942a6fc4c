//! The shape of an op: its kind, properties, attributes, types and counts, without which values and blocks it uses.
//! A program has few shapes, so what follows from the shape alone is worked out once for each.

use hashbrown::HashMap;

use super::unit::{OpRecord, Unit};
use crate::Attribute;

const MOST_WORDS: usize = 64;
/// Input in which nothing repeats would otherwise fill memory with shapes.
const MOST_SHAPES: usize = 1 << 13;

pub(crate) struct Shape {
    words: [u32; MOST_WORDS],
    length: usize,
}

impl Default for Shape {
    fn default() -> Self {
        Self { words: [0; MOST_WORDS], length: 0 }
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
        let (header, rest) = self.words.split_at_mut(3);
        let attributes = Attribute::word(op.attributes.map(Attribute::from));
        header.copy_from_slice(&[op.kind.word(), op.successor_count << 16 | op.operand_count, attributes]);
        let (operand_types, rest) = rest.split_at_mut(operands.len());
        for (word, operand) in operand_types.iter_mut().zip(operands) {
            *word = unit.values[operand.target as usize].ty.0.word();
        }
        rest.iter_mut().zip(results).for_each(|(word, result)| *word = result.ty.0.word());
        rest[results.len()..][..properties.len()].copy_from_slice(properties);
        true
    }
}

/// What is known of each shape. It forgets everything when it is full.
pub(crate) struct ShapeTable<V>(HashMap<Box<[u32]>, V>);

impl<V> Default for ShapeTable<V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<V> ShapeTable<V> {
    #[inline]
    pub(crate) fn get(&self, shape: &Shape) -> Option<&V> {
        self.0.get(&shape.words[..shape.length])
    }

    pub(crate) fn insert(&mut self, shape: &Shape, value: V) {
        if self.0.len() >= MOST_SHAPES {
            self.0.clear();
        }
        self.0.insert(shape.words[..shape.length].into(), value);
    }
}
