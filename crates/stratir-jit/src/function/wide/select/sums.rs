//! Integers of 64 bits as polynomials in the values that the caller has, and in the number of the trip.
//!
//! So the addresses of a loop each fall into a part that is computed once, a part that grows by a step, and a constant.

use smallvec::SmallVec;

const MOST_FACTORS: usize = 3;
const MOST_TERMS: usize = 12;

/// A factor is one of these, or one more than the index of an *atom*, which is a value that the caller has.
const ONE: u32 = 0;
const TRIP: u32 = u32::MAX;

/// In descending order.
type Factors = [u32; MOST_FACTORS];

/// The terms are in order, and no coefficient is zero. None has the trip twice. All arithmetic wraps.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in super::super) struct Sum(SmallVec<[(Factors, u64); 4]>);

impl Sum {
    fn new(mut terms: SmallVec<[(Factors, u64); 4]>) -> Self {
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|later, kept| {
            let is_alike = later.0 == kept.0;
            if is_alike {
                kept.1 = kept.1.wrapping_add(later.1);
            }
            is_alike
        });
        terms.retain(|term| term.1 != 0);
        Self(terms)
    }

    fn term(factor: u32, coefficient: u64) -> Self {
        Self::new(SmallVec::from_slice(&[([factor, ONE, ONE], coefficient)]))
    }

    pub(super) fn constant(number: u64) -> Self {
        Self::term(ONE, number)
    }

    pub(super) fn atom(index: usize) -> Self {
        Self::term(index as u32 + 1, 1)
    }

    /// It counts from zero.
    pub(super) fn trip() -> Self {
        Self::term(TRIP, 1)
    }

    /// The atoms and the coefficient of each term. It must not vary.
    pub(in super::super) fn terms(&self) -> impl Iterator<Item = (impl Iterator<Item = usize>, u64)> {
        let atoms = |factors: Factors| factors.into_iter().filter(|&each| each != ONE).map(|each| each as usize - 1);
        self.0.iter().map(move |&(factors, coefficient)| (atoms(factors), coefficient))
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied().collect())
    }

    pub(super) fn scaled(&self, scale: u64) -> Self {
        Self::new(self.0.iter().map(|&(factors, own)| (factors, own.wrapping_mul(scale))).collect())
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        self.plus(&other.scaled(u64::MAX))
    }

    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = SmallVec::new();
        for ((first, a), (second, b)) in self.0.iter().flat_map(|own| other.0.iter().map(move |other| (own, other))) {
            let mut factors = [*first, *second];
            let factors = factors.as_flattened_mut();
            factors.sort_unstable_by(|a, b| b.cmp(a));
            if factors[MOST_FACTORS] != ONE || factors[1] == TRIP {
                return None;
            }
            terms.push((*factors.first_chunk()?, a.wrapping_mul(*b)));
        }
        Some(Self::new(terms))
    }

    /// A longer one is better computed as it was written.
    pub(super) fn is_short(&self) -> bool {
        self.0.len() <= MOST_TERMS
    }

    pub(super) fn constant_term(&self) -> u64 {
        self.0.first().filter(|term| term.0[0] == ONE).map_or(0, |term| term.1)
    }

    pub(super) fn as_constant(&self) -> Option<u64> {
        self.0.iter().all(|term| term.0[0] == ONE).then(|| self.constant_term())
    }

    /// What it is on the first trip, and what each trip adds.
    pub(super) fn start_and_step(&self) -> (Self, Self) {
        let start = self.0.iter().copied().filter(|term| term.0[0] != TRIP);
        let step = self.0.iter().filter(|term| term.0[0] == TRIP).map(|&([_, a, b], own)| ([a, b, ONE], own));
        (Self::new(start.collect()), Self::new(step.collect()))
    }
}
