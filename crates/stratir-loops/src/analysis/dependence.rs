//! Whether two accesses of a memref can reach the same element.
//!
//! They cannot if the difference of two subscripts is never zero. To show that, counters are replaced by their bounds,
//! from the innermost outward, until a positive constant is left. Each step drops only a small multiple of a number of
//! trips, which is far from 2^64. So the proof holds though the arithmetic of indices and bounds may wrap.

use stratir::prelude::*;
use stratir_dialect_std::arith::{MaxSIOp, MinSIOp};
use stratir_dialect_std::scf::ForOp;

use super::{Access, Body, Linear};

/// How many of the ops around a loop are asked for their counters.
const FARTHEST_ANCESTOR: usize = 8;
/// How many bounds one proof may try.
const MOST_STEPS: usize = 24;
/// A larger factor or constant might wrap around.
const LARGEST_FACTOR: u64 = 1 << 24;
const LARGEST_CONSTANT: i64 = 1 << 60;
/// Up to this rank, the subscripts are also compared in pairs, as `a[i, j]` and `a[j, i]` need.
const HIGHEST_COUPLED_RANK: usize = 3;

/// For which of the two accesses a value is meant. One from outside the loop is the same for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Both,
    First,
    Second,
}

type Unknown = (Value, Side);
type Sum = Linear<Unknown>;

/// How much greater a counter is at the second access than at the first. `None` is no limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distance {
    counter: Value,
    least: Option<i64>,
    most: Option<i64>,
}

impl Distance {
    /// The second access is in a later trip, and both are among `trips` consecutive ones.
    pub(crate) fn within(counter: Value, trips: usize) -> Self {
        Self { counter, least: Some(1), most: Some(trips as i64 - 1) }
    }

    pub(crate) fn later(counter: Value) -> Self {
        Self { counter, least: Some(1), most: None }
    }

    pub(crate) fn earlier(counter: Value) -> Self {
        Self::at_most(counter, -1)
    }

    pub(crate) fn at_most(counter: Value, most: i64) -> Self {
        Self { counter, least: None, most: Some(most) }
    }

    pub(crate) fn exactly(counter: Value, distance: i64) -> Self {
        Self { counter, least: Some(distance), most: Some(distance) }
    }

    fn allows(&self, distance: i128) -> bool {
        self.least.is_none_or(|least| distance >= least.into()) && self.most.is_none_or(|most| distance <= most.into())
    }
}

/// A counter, and sums that it is never below and never above.
struct Range {
    counter: Value,
    least: Vec<Linear>,
    most: Vec<Linear>,
}

/// Answers for the accesses in one run of one loop.
pub(crate) struct Dependences<'a> {
    body: &'a Body,
    /// Each counter comes before those of the loops around it.
    ranges: Vec<Range>,
    /// A counter that, at the second access, is also within the bounds that it has at the first.
    confined: Option<Value>,
}

impl<'a> Dependences<'a> {
    pub(crate) fn new(ir: &Ir, op: ForOp, body: &'a Body) -> Self {
        let op = Op::from(op);
        let around = op.ancestors(ir).take(FARTHEST_ANCESTOR);
        let loops = op.post_order(ir).into_iter().chain([op]).chain(around);
        Self { body, ranges: ranges_of(ir, loops), confined: None }
    }

    /// Also knows the counters of a neighbouring loop, whose accesses the body has too.
    pub(crate) fn knowing(mut self, ir: &Ir, neighbour: ForOp) -> Self {
        let loops = neighbour.post_order(ir).into_iter().chain([neighbour.into()]);
        self.ranges.splice(..0, ranges_of(ir, loops));
        self
    }

    /// Considers only the second accesses at which `counter` is within the bounds that it has at the first.
    pub(crate) fn confining(self, counter: Value) -> Self {
        Self { confined: Some(counter), ..self }
    }

    /// Whether the two may reach one element, in trips that are so far apart. Other counters may have any values.
    pub(crate) fn may_meet(&self, first: &Access, second: &Access, distances: &[Distance]) -> bool {
        self.may_be_equal([(first, Side::First), (second, Side::Second)], distances)
    }

    /// Whether two direct accesses may reach one element in one trip.
    pub(crate) fn may_meet_in_a_trip(&self, first: &Access, second: &Access) -> bool {
        self.may_be_equal([(first, Side::First), (second, Side::First)], &[])
    }

    fn may_be_equal(&self, [first, second]: [(&Access, Side); 2], distances: &[Distance]) -> bool {
        let pairs = first.0.subscripts.iter().zip(&second.0.subscripts);
        let differences: Vec<_> = pairs.map(|(a, b)| self.at(a, first.1).plus(&self.at(b, second.1), -1)).collect();
        if differences.iter().any(|difference| self.is_never_zero(difference, distances)) {
            return false;
        }
        if differences.len() > HIGHEST_COUPLED_RANK {
            return true;
        }
        // If two differences were zero, their sum and their difference would be too.
        !differences.iter().enumerate().any(|(at, one)| {
            let mut combined = differences[..at].iter().flat_map(|other| [1, -1].map(|sign| one.plus(other, sign)));
            combined.any(|sum| self.is_never_zero(&sum, distances))
        })
    }

    fn unknown(&self, value: Value, side: Side) -> Unknown {
        (value, if self.body.defines(value) { side } else { Side::Both })
    }

    fn at(&self, sum: &Linear, side: Side) -> Sum {
        sum.renamed(|value| self.unknown(value, side))
    }

    fn is_never_zero(&self, sum: &Sum, distances: &[Distance]) -> bool {
        // Of all divisors, only the powers of two survive wrapping.
        let low_zeros = sum.terms().iter().map(|term| term.1.trailing_zeros()).min().unwrap_or(i64::BITS);
        sum.constant().trailing_zeros() < low_zeros
            || distances.iter().any(|distance| needs_other_distance(sum, distance))
            || [1, -1].into_iter().any(|sign| self.is_positive(&sum.times(sign), distances, &mut { MOST_STEPS }))
    }

    fn is_positive(&self, sum: &Sum, distances: &[Distance], steps: &mut usize) -> bool {
        if let Some(number) = sum.as_number() {
            return (1..LARGEST_CONSTANT).contains(&number);
        }
        // The second side goes first, since a distance bounds it by the first.
        let sides = [Side::Second, Side::First, Side::Both];
        let mut counters = self.ranges.iter().flat_map(|range| sides.map(|side| (range, side)));
        let Some((range, side)) = counters.find(|(range, side)| sum.factor((range.counter, *side)) != 0) else {
            return false;
        };
        let factor = sum.factor((range.counter, side));
        if *steps == 0 || factor.unsigned_abs() > LARGEST_FACTOR {
            return false;
        }
        *steps -= 1;
        let distance = distances.iter().find(|distance| side == Side::Second && distance.counter == range.counter);
        let by_distance = distance.and_then(|distance| if factor > 0 { distance.least } else { distance.most });
        let by_distance = by_distance.map(|amount| Sum::unknown((range.counter, Side::First)).shifted(amount));
        let bounds_side = if self.confined == Some(range.counter) { Side::First } else { side };
        let own = if factor > 0 { &range.least } else { &range.most };
        let mut bounds = by_distance.into_iter().chain(own.iter().map(|bound| self.at(bound, bounds_side)));
        bounds.any(|bound| self.is_positive(&sum.substituted((range.counter, side), &bound), distances, steps))
    }
}

fn ranges_of(ir: &Ir, loops: impl Iterator<Item = Op>) -> Vec<Range> {
    let mut ranges: Vec<Range> = Vec::new();
    for counter in loops.filter_map(|op| op.interface::<AnyLoop>(ir)).flat_map(|each| each.counters(ir)) {
        let value = counter.value();
        if !counter.is_unsigned() && Index::accepts(value.ty(ir), ir) && !ranges.iter().any(|r| r.counter == value) {
            let most = limits::<MinSIOp>(ir, counter.upper_bound()).iter().map(|end| end.shifted(-1)).collect();
            ranges.push(Range { counter: value, least: limits::<MaxSIOp>(ir, counter.lower_bound()), most });
        }
    }
    ranges
}

/// Whether the sum depends on just the distance of this counter, and is zero at none that is allowed.
fn needs_other_distance(sum: &Sum, distance: &Distance) -> bool {
    let factor = sum.factor((distance.counter, Side::First));
    if sum.terms().len() != 2
        || !(1..LARGEST_FACTOR).contains(&factor.unsigned_abs())
        || sum.factor((distance.counter, Side::Second)) != -factor
    {
        return false;
    }
    let (constant, factor) = (i128::from(sum.constant()), i128::from(factor));
    constant % factor != 0 || !distance.allows(constant / factor)
}

/// A bound or, if that is the tighter of two by the op `T`, those.
fn limits<T: OpHandle>(ir: &Ir, bound: LoopBound) -> Vec<Linear> {
    match bound {
        LoopBound::Constant(number) => vec![Linear::number(number)],
        LoopBound::Value(value) => match value.defining_op(ir).filter(|op| op.is::<T>(ir)) {
            Some(op) => op.operands(ir).map(|operand| Linear::of(ir, operand)).collect(),
            None => vec![Linear::of(ir, value)],
        },
        _ => Vec::new(),
    }
}
