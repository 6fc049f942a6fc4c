//! Conversions between the types of elements, and work on the bits of floats.

use std::cmp::Ordering;

use super::arrays::counters;
use super::code::Term;
use crate::node::Node;
use crate::types::Element;

/// The greatest signed integer of a width.
pub(super) fn greatest(width: u32) -> i64 {
    i64::MAX >> (64 - width)
}

impl Term<'_> {
    /// A scalar, or each element of a tensor, as `stablehlo.convert` gives it.
    pub(super) fn converted(self, to: Element) -> Self {
        use Element::{Bool, Complex, Float, Index, Signed, Unsigned};
        let from = self.element;
        if from == to || from.is_integer() && to.is_integer() && from.width() == to.width() {
            return self.taken_as(to);
        } else if self.rank() > 0 {
            return self.map(to, |element| element.converted(to));
        }
        let is_signed = matches!(from, Signed(_));
        match (from, to) {
            (Index, _) => self.cast("arith.index_cast", Signed(64)).converted(to),
            (_, Index) => self.converted(Signed(64)).cast("arith.index_cast", Index),
            (Complex(_), Complex(_)) => {
                self.real().converted(to.part()).with_imaginary(self.imaginary().converted(to.part()))
            }
            (_, Complex(_)) => self.converted(to.part()).with_imaginary(0),
            (Complex(_), _) => self.real().converted(to),
            (_, Bool) => self.differs(0),
            (Float(_), Float(_)) => match from.width().cmp(&to.width()) {
                Ordering::Less => self.cast("arith.extf", to),
                Ordering::Equal => self.converted(Element::F32).converted(to),
                Ordering::Greater => self.cast("arith.truncf", to),
            },
            (Float(_), Signed(_) | Unsigned(_)) => self.converted(from.working()).saturated(to),
            (_, Float(_)) => self.cast(if is_signed { "arith.sitofp" } else { "arith.uitofp" }, to),
            _ if to.width() < from.width() => self.cast("arith.trunci", to),
            _ => self.cast(if is_signed { "arith.extsi" } else { "arith.extui" }, to),
        }
    }

    fn saturated(self, to: Element) -> Self {
        let (name, least, most, end) = match to {
            Element::Signed(width) => ("arith.fptosi", -greatest(width) - 1, greatest(width), width - 1),
            _ => ("arith.fptoui", 0, -1, to.width()),
        };
        // Both bounds are exact as floats, which the greatest integer need not be.
        let (low, high) = (least as f64, 2f64.powi(end as i32));
        let inside = (self.above(low) & self.below(high)).select(self, 0);
        inside.cast(name, to).unless(self.at_most(low), least).unless(self.at_least(high), most)
    }

    /// The same bits as another type of the same width.
    pub(super) fn bits_as(self, to: Element) -> Self {
        let is_alike = self.element == to || self.element.is_integer() && to.is_integer();
        if is_alike { self.taken_as(to) } else { self.cast("arith.bitcast", to) }
    }

    /// An integer that is ordered as IEEE 754's total order has this float.
    pub(super) fn order_key(self) -> Self {
        let width = self.element.width();
        let bits = self.bits_as(Element::Signed(width));
        bits.below(0).select(bits ^ greatest(width), bits)
    }

    pub(super) fn next_after(self, target: Self) -> Self {
        let width = self.element.width();
        let [bits, target_bits] = [self, target].map(|float| float.bits_as(Element::Signed(width)));
        let is_outward = self.below(target).equals(self.above(0));
        let next = is_outward.select(bits + 1, bits - 1).unless(self.equals(0), target_bits & !greatest(width) | 1);
        next.bits_as(self.element).unless(self.equals(target) | target.is_nan(), target).unless(self.is_nan(), self)
    }

    pub(super) fn reduce_precision(self, exponent_bits: i64, mantissa_bits: i64) -> Self {
        let Element::Float(format) = self.element else { unreachable!("it is verified to be a float") };
        let own_mantissa = i64::from(format.precision()) - 1;
        let own_exponent = i64::from(format.width()) - 1 - own_mantissa;
        let mut bits = self.bits_as(Element::Unsigned(format.width()));
        if mantissa_bits < own_mantissa {
            // Adds just under half of the last place, or half if that place is odd, so that ties go to even.
            let dropped = own_mantissa - mantissa_bits;
            bits = (bits + ((1 << (dropped - 1)) - 1) + (bits >> dropped & 1)) & -1 << dropped;
        }
        if exponent_bits < own_exponent {
            let bias = |bits: i64| (1i64 << (bits - 1)) - 1;
            let infinity = ((1i64 << own_exponent) - 1) << own_mantissa;
            let (exponent, zero) = (bits & infinity, bits & !greatest(format.width()));
            let overflows = exponent.above((bias(own_exponent) + bias(exponent_bits)) << own_mantissa);
            let underflows = exponent.at_most((bias(own_exponent) - bias(exponent_bits)) << own_mantissa);
            bits = bits.unless(overflows, zero | infinity).unless(underflows, zero);
        }
        bits.bits_as(self.element).unless(self.is_nan(), self)
    }
}

pub(super) fn bitcast<'e>(node: &Node, input: Term<'e>) -> Term<'e> {
    let (code, ty) = (input.code, &node.results[0]);
    let (from, to) = (input.element.width(), ty.element.width());
    let bits = |element: Term<'e>| element.bits_as(Element::Unsigned(from));
    match from.cmp(&to) {
        Ordering::Equal => input.map(ty.element, |element| element.bits_as(ty.element)),
        Ordering::Greater => code.gather(ty, &[input.each()], |whole| {
            let piece = code.position(ty.rank())[ty.rank() - 1].converted(Element::Unsigned(from));
            (bits(whole[0]) >> (piece * i64::from(to))).converted(Element::Unsigned(to)).bits_as(ty.element)
        }),
        Ordering::Less => {
            let piece = |at: u32| (input, [counters(0..ty.rank()), vec![i64::from(at).into()]].concat());
            let pieces: Vec<_> = (0..to / from).map(piece).collect();
            code.gather(ty, &pieces, |pieces| {
                let zero = code.number(Element::Unsigned(to), 0);
                let join = |high: Term<'e>, &piece| high << i64::from(from) | bits(piece).converted(zero.element);
                pieces.iter().rev().fold(zero, join).bits_as(ty.element)
            })
        }
    }
}
