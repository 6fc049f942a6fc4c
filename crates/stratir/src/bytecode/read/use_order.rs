//! The order of a value's uses, where it is not the one that reading gives: the last in the file first.

use super::cursor::Cursor;
use crate::ir::unit::{NONE, Unit};
use crate::{Result, Value};

/// The orders that wait for the end of their values' regions, when all uses are known.
#[derive(Default)]
pub(super) struct UseOrders<'a> {
    /// Each value, and where its order is. Until it is bound, the value is a position among its neighbours.
    pending: Vec<(u32, Cursor<'a>)>,
    uses: Vec<u32>,
    positions: Vec<usize>,
    ordered: Vec<u32>,
}

impl<'a> UseOrders<'a> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.pending.len()
    }

    /// Passes over the orders of some of an op's results or a block's arguments, of which there are `values`.
    pub(super) fn read(&mut self, cursor: &mut Cursor<'a>, values: usize) -> Result<()> {
        for _ in 0..if values > 1 { cursor.count()? } else { 1 } {
            let position = if values > 1 { cursor.number()? } else { 0 };
            self.pending.push((cursor.checked_index(position, values, "value to order")? as u32, *cursor));
            (0..cursor.flagged()?.0).try_for_each(|_| cursor.number().map(drop))?;
        }
        Ok(())
    }

    /// Says which values the orders from `first` on are about.
    #[inline]
    pub(super) fn bind(&mut self, first: usize, values: &[Option<Value>]) {
        for (value, _) in &mut self.pending[first..] {
            *value = values[*value as usize].map_or(NONE, |value| value.0.index());
        }
    }

    /// Applies and forgets the orders from `first` on.
    pub(super) fn apply(&mut self, first: usize, unit: &mut Unit) -> Result<()> {
        self.pending[first..].sort_by_key(|&(value, _)| value);
        for index in first..self.pending.len() {
            let (value, cursor) = self.pending[index];
            if index > first && self.pending[index - 1].0 == value {
                return Err(cursor.error("this value has two orders of uses"));
            }
            self.reorder(unit, value, cursor)?;
        }
        self.pending.truncate(first);
        Ok(())
    }

    /// The file has the new position of each use or, as pairs, the new and old positions of those that move.
    fn reorder(&mut self, unit: &mut Unit, value: u32, mut cursor: Cursor<'_>) -> Result<()> {
        let present = |index: u32| (index != NONE).then_some(index);
        let first = present(unit.values[value as usize].first_use);
        self.uses.clear();
        self.uses.extend(std::iter::successors(first, |&at| present(unit.uses[at as usize].next)));
        let (start, count, (length, is_pairs)) = (cursor.at, self.uses.len(), cursor.flagged()?);
        self.positions.clear();
        self.positions.extend(0..count);
        for index in 0..if is_pairs { length / 2 } else { length } {
            let new = cursor.index(count, "use")?;
            let old = if is_pairs { cursor.number()? } else { index };
            self.positions[cursor.checked_index(old, count, "use")?] = new;
        }
        self.ordered.clear();
        self.ordered.resize(count, NONE);
        self.positions.iter().zip(&self.uses).for_each(|(&position, &at)| self.ordered[position] = at);
        if self.ordered.contains(&NONE) {
            return Err(cursor.error_at(start, "this order gives two uses the same position"));
        }
        self.ordered.iter().rev().for_each(|&at| unit.retarget_use::<false>(at as usize, value));
        Ok(())
    }
}
