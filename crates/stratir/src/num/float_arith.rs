//! Arithmetic and comparison on [`Float`].
//!
//! A format of at most 24 bits of precision computes in `f64` and rounds again. For the four basic operations and
//! the square root that equals rounding once, because 53 is at least twice 24 plus two. Wider formats compute exactly
//! on big integers.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::float::Class;
use super::round::Unrounded;
use super::{Float, Rounding};

/// A signed significand and its power of two.
type Exact = (BigInt, i32);

// Inherent methods, so that folders can name `Float::add` beside `Float::minimum` without importing operator traits.
#[expect(clippy::should_implement_trait)]
impl Float {
    /// The sum, rounded to nearest even.
    #[inline]
    pub fn add(self, other: Float) -> Float {
        self.binary(other, |a, b| a + b, |a, b| unrounded(sum(a, b)))
    }

    /// The difference, rounded to nearest even.
    #[inline]
    pub fn sub(self, other: Float) -> Float {
        self.binary(other, |a, b| a - b, |a, b| unrounded(sum(a, (-b.0, b.1))))
    }

    /// The product, rounded to nearest even.
    #[inline]
    pub fn mul(self, other: Float) -> Float {
        self.binary(other, |a, b| a * b, |a, b| unrounded(product(a, b)))
    }

    /// The quotient, rounded to nearest even.
    #[inline]
    pub fn div(self, other: Float) -> Float {
        if other.is_wide() && other.is_zero() {
            return self.through_f64([self, other], self.stand_in() / other.stand_in());
        }
        self.binary(
            other,
            |a, b| a / b,
            |a, b| Unrounded::from_ratio(a.0.sign() != b.0.sign(), a.0.magnitude(), b.0.magnitude(), a.1 - b.1),
        )
    }

    /// The remainder of the quotient rounded toward zero, as C's `fmod`. It has the sign of `self`.
    pub fn rem(self, other: Float) -> Float {
        if self.is_finite() && other.is_infinite() {
            return self;
        }
        if other.is_zero() {
            return self.through_f64([self, other], f64::NAN);
        }
        self.binary(
            other,
            |a, b| a % b,
            |a, b| {
                let (a, b, exponent) = align(a, b);
                Unrounded::from_big(self.is_negative(), (a % b).magnitude(), exponent)
            },
        )
    }

    /// `self * factor + addend` with a single rounding, to nearest even.
    pub fn fma(self, factor: Float, addend: Float) -> Float {
        let operands = [self, factor, addend];
        self.assert_same_format(factor);
        self.assert_same_format(addend);
        match self.format() {
            // Not even `f32` and `f64` use the host's, which in MinGW rounds twice.
            format if needs_digits(&[self, factor]) && addend.is_finite() && !self.is_zero() && !factor.is_zero() => {
                unrounded(sum(product(self.to_exact(), factor.to_exact()), addend.to_exact())).nearest(format)
            }
            _ if needs_digits(&operands) && !addend.is_zero() => addend,
            _ => self.through_f64(operands, self.stand_in() * factor.stand_in() + addend.stand_in()),
        }
    }

    /// The square root, rounded to nearest even.
    pub fn sqrt(self) -> Float {
        if !self.is_wide() {
            return self.through_f64([self], self.to_f64().sqrt());
        }
        if self.is_negative() || !needs_digits(&[self]) {
            return self.through_f64([self], self.stand_in().sqrt());
        }
        let (significand, exponent) = self.to_exact();
        // Makes the exponent even and the root longer than any format.
        let scale = 256 + (exponent & 1);
        let square = significand.magnitude() << scale;
        let mut root = square.sqrt();
        if &root * &root != square {
            root.set_bit(0, true);
        }
        Unrounded::from_big(false, &root, (exponent - scale) / 2).nearest(self.format())
    }

    /// The value rounded to a whole number, keeping its sign: floor, ceiling, truncation or either kind of nearest.
    pub fn round_to_integral(self, rounding: Rounding) -> Float {
        match self.class() {
            Class::Finite { significand, exponent: exponent @ ..0 } => {
                let (whole, _) = rounding.shift_right(self.is_negative(), significand, exponent.unsigned_abs());
                Unrounded::new(self.is_negative(), whole, 0).nearest(self.format())
            }
            Class::Nan => self.quieted(),
            _ => self,
        }
    }

    /// The value with the opposite sign.
    pub fn neg(self) -> Float {
        self.with_sign(!self.is_negative())
    }

    /// The value with a clear sign.
    pub fn abs(self) -> Float {
        self.with_sign(false)
    }

    /// The value with the sign of `sign`.
    pub fn copysign(self, sign: Float) -> Float {
        self.with_sign(sign.is_negative())
    }

    /// The numeric order, in which the zeros are equal; `None` if either value is NaN.
    pub fn compare(self, other: Float) -> Option<Ordering> {
        self.assert_same_format(other);
        Some(self.rank()?.cmp(&other.rank()?))
    }

    /// The lesser value, with -0 below +0; NaN if either is NaN.
    pub fn minimum(self, other: Float) -> Float {
        first_nan(&[self, other]).unwrap_or_else(|| self.extreme(other, Ordering::Less))
    }

    /// The greater value, with +0 above -0; NaN if either is NaN.
    pub fn maximum(self, other: Float) -> Float {
        first_nan(&[self, other]).unwrap_or_else(|| self.extreme(other, Ordering::Greater))
    }

    /// The lesser value, with -0 below +0. A quiet NaN is passed over; a signaling one gives NaN.
    pub fn minnum(self, other: Float) -> Float {
        self.extreme(other, Ordering::Less)
    }

    /// The greater value, with +0 above -0. A quiet NaN is passed over; a signaling one gives NaN.
    pub fn maxnum(self, other: Float) -> Float {
        self.extreme(other, Ordering::Greater)
    }

    fn extreme(self, other: Float, side: Ordering) -> Float {
        match other.compare(self) {
            Some(order) if order.then(self.is_negative().cmp(&other.is_negative())) == side => other,
            Some(_) => self,
            None if self.is_signaling() => self.quieted(),
            None if other.is_signaling() => other.quieted(),
            None if self.is_nan() => other,
            None => self,
        }
    }

    /// A key that sorts as the values of one format do.
    fn rank(self) -> Option<(i32, i128)> {
        let (scale, significand) = match self.class() {
            Class::Zero => (0, 0),
            // The offset lifts every exponent above the rank of zero.
            Class::Finite { significand, exponent } => (exponent + (1 << 16), significand as i128),
            Class::Infinite => (i32::MAX, 0),
            Class::Nan => return None,
        };
        Some(if self.is_negative() { (-scale, -significand) } else { (scale, significand) })
    }

    #[inline]
    fn binary(
        self,
        other: Float,
        native: impl FnOnce(f64, f64) -> f64,
        exact: impl FnOnce(Exact, Exact) -> Unrounded,
    ) -> Float {
        self.assert_same_format(other);
        let operands = [self, other];
        if !self.is_wide() {
            return self.through_f64(operands, native(self.to_f64(), other.to_f64()));
        }
        let rough = native(self.stand_in(), other.stand_in());
        // Big integers have no signed zero, so a zero operand that gives a zero result takes the native sign.
        if !needs_digits(&operands) || rough == 0.0 && (self.is_zero() || other.is_zero()) {
            return self.through_f64(operands, rough);
        }
        exact(self.to_exact(), other.to_exact()).nearest(self.format())
    }

    /// Rounds a native result to this format. Hosts disagree on the bits of a NaN, so those are chosen here.
    #[inline]
    fn through_f64<const N: usize>(self, operands: [Float; N], result: f64) -> Float {
        if result.is_nan() {
            first_nan(&operands).unwrap_or_else(|| Float::nan(self.format()))
        } else {
            Float::from_f64(self.format(), result)
        }
    }

    /// An `f64` of the same class and sign, which is all that a special case depends on.
    fn stand_in(self) -> f64 {
        let magnitude = match self.class() {
            Class::Zero => 0.0,
            Class::Finite { .. } => 1.0,
            Class::Infinite => f64::INFINITY,
            Class::Nan => f64::NAN,
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    #[inline]
    fn is_wide(self) -> bool {
        self.format().width() > 64
    }

    #[inline]
    #[track_caller]
    fn assert_same_format(self, other: Float) {
        assert_eq!(self.format(), other.format(), "float operands differ in format");
    }
}

/// Whether the operands are finite and not all zero, so that their classes alone may not decide the result.
fn needs_digits(operands: &[Float]) -> bool {
    operands.iter().all(|operand| operand.is_finite()) && !operands.iter().all(|operand| operand.is_zero())
}

fn first_nan(operands: &[Float]) -> Option<Float> {
    operands.iter().find(|operand| operand.is_nan()).map(|nan| nan.quieted())
}

/// Both significands at their common power of two.
fn align(a: Exact, b: Exact) -> (BigInt, BigInt, i32) {
    let exponent = a.1.min(b.1);
    (a.0 << (a.1 - exponent), b.0 << (b.1 - exponent), exponent)
}

fn sum(a: Exact, b: Exact) -> Exact {
    let (a, b, exponent) = align(a, b);
    (a + b, exponent)
}

fn product(a: Exact, b: Exact) -> Exact {
    (a.0 * b.0, a.1 + b.1)
}

fn unrounded((significand, exponent): Exact) -> Unrounded {
    Unrounded::from_big(significand.sign() == Sign::Minus, significand.magnitude(), exponent)
}
