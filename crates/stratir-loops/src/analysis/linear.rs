//! Sums of values times constants.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, MulIOp, ShLIOp, SubIOp};

use crate::counted::constant;

/// How many ops are looked through for one index.
const MOST_STEPS: usize = 32;

/// A constant plus multiples of unknowns. Like `index` itself, it is exact modulo 2^64.
#[derive(Clone, Debug)]
pub(crate) struct Linear<T = Value> {
    constant: i64,
    /// No unknown comes twice, and no factor is zero.
    terms: Vec<(T, i64)>,
}

impl<T: Copy + PartialEq> Linear<T> {
    pub(crate) fn number(constant: i64) -> Self {
        Self { constant, terms: Vec::new() }
    }

    pub(crate) fn unknown(unknown: T) -> Self {
        Self { constant: 0, terms: vec![(unknown, 1)] }
    }

    pub(crate) fn constant(&self) -> i64 {
        self.constant
    }

    pub(crate) fn terms(&self) -> &[(T, i64)] {
        &self.terms
    }

    pub(crate) fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn factor(&self, unknown: T) -> i64 {
        self.terms.iter().find(|term| term.0 == unknown).map_or(0, |term| term.1)
    }

    /// This plus `other` times `scale`.
    pub(crate) fn plus(&self, other: &Self, scale: i64) -> Self {
        let mut terms = self.terms.clone();
        for &(unknown, factor) in &other.terms {
            let added = factor.wrapping_mul(scale);
            match terms.iter_mut().find(|term| term.0 == unknown) {
                Some(term) => term.1 = term.1.wrapping_add(added),
                None => terms.push((unknown, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Self { constant: self.constant.wrapping_add(other.constant.wrapping_mul(scale)), terms }
    }

    pub(crate) fn times(&self, scale: i64) -> Self {
        Self::number(0).plus(self, scale)
    }

    pub(crate) fn shifted(&self, amount: i64) -> Self {
        self.plus(&Self::number(amount), 1)
    }

    /// With `replacement` in the place of `unknown`.
    pub(crate) fn substituted(&self, unknown: T, replacement: &Self) -> Self {
        let factor = self.factor(unknown);
        self.plus(&Self::unknown(unknown), factor.wrapping_neg()).plus(replacement, factor)
    }

    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.constant == other.constant
            && self.terms.len() == other.terms.len()
            && self.terms.iter().all(|term| other.terms.contains(term))
    }

    /// `rename` must keep different unknowns different.
    pub(crate) fn renamed<U>(&self, rename: impl Fn(T) -> U) -> Linear<U> {
        let terms = self.terms.iter().map(|&(unknown, factor)| (rename(unknown), factor));
        Linear { constant: self.constant, terms: terms.collect() }
    }
}

impl Linear {
    /// What an `index` is made of.
    pub(crate) fn of(ir: &Ir, value: Value) -> Self {
        Self::within(ir, value, &mut { MOST_STEPS })
    }

    fn within(ir: &Ir, value: Value, steps: &mut usize) -> Self {
        if let Some(number) = constant(ir, value) {
            return Self::number(number);
        }
        let op = value.defining_op(ir).filter(|&op| *steps > 0 && is_any!(op, ir, AddIOp, SubIOp, MulIOp, ShLIOp));
        let Some(op) = op else { return Self::unknown(value) };
        *steps -= 1;
        let [left, right] = [0, 1].map(|at| Self::within(ir, op.operand(ir, at), steps));
        match (left.as_number(), right.as_number()) {
            _ if op.is::<AddIOp>(ir) => left.plus(&right, 1),
            _ if op.is::<SubIOp>(ir) => left.plus(&right, -1),
            (_, Some(scale)) if op.is::<MulIOp>(ir) => left.times(scale),
            (Some(scale), _) if op.is::<MulIOp>(ir) => right.times(scale),
            (_, Some(places @ 0..64)) if op.is::<ShLIOp>(ir) => left.times(1 << places),
            _ => Self::unknown(value),
        }
    }
}
