//! Remembering which fields passed. That check reads only an op's kind, counts, properties and types, and a program
//! has few distinct combinations of them.

use std::cell::RefCell;

use crate::ir::unit::{OpRecord, Unit};

const WORDS: usize = 16;
const ENTRIES: usize = 1024;

thread_local! {
    static PASSED: RefCell<Vec<Signature>> = const { RefCell::new(Vec::new()) };
}

/// All that the check of an op's fields depends on, padded with zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
struct Signature([u32; WORDS]);

impl Signature {
    /// `None` for an op that is too large to be worth remembering.
    #[inline]
    fn of(context: u32, unit: &Unit, op: &OpRecord) -> Option<Self> {
        let counts = [op.operand_count, op.result_count, op.region_count, op.successor_count];
        if counts.iter().any(|&count| count >= WORDS as u32) || op.word_count > 32 {
            return None;
        }
        let (mut words, mut length, mut present) = ([0; WORDS], 4, 0);
        let mut push = |word: u32| words.get_mut(length).map(|slot| (*slot, length) = (word, length + 1));
        for (index, &word) in unit.words[op.property_words()].iter().enumerate().filter(|entry| *entry.1 != 0) {
            present |= 1 << index;
            push(word)?;
        }
        unit.uses[op.operand_uses()]
            .iter()
            .try_for_each(|operand| push(unit.values[operand.target as usize].ty.0.word()))?;
        unit.values[op.result_values()].iter().try_for_each(|result| push(result.ty.0.word()))?;
        words[..4].copy_from_slice(&[
            context,
            op.kind.word(),
            u32::from_le_bytes(counts.map(|count| count as u8)),
            present,
        ]);
        Some(Self(words))
    }

    #[inline]
    fn entry(&self) -> usize {
        let mixed = self.0.iter().zip(1u32..).fold(0u32, |sum, (word, at)| {
            sum.wrapping_add(word.wrapping_mul(0x9e37_79b1u32.wrapping_mul(2 * at * at + 1)))
        });
        (mixed.wrapping_mul(0x85eb_ca6b) >> 22) as usize % ENTRIES
    }
}

/// Runs `check`, unless it passed on this thread for an op with the same signature.
#[inline]
pub(super) fn unless_known<E>(
    context: u32,
    unit: &Unit,
    op: &OpRecord,
    check: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    let Some(signature) = Signature::of(context, unit, op) else { return check() };
    let entry = signature.entry();
    if !PASSED.with_borrow(|passed| passed.get(entry) == Some(&signature)) {
        check()?;
        PASSED.with_borrow_mut(|passed| {
            passed.resize(ENTRIES, Signature([0; WORDS]));
            passed[entry] = signature;
        });
    }
    Ok(())
}
