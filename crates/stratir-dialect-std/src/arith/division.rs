//! The divisions that no back end has, written once in terms of what they all have.

/// A division that does not round toward zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoundedDivision {
    /// That of `arith.ceildivui` and `index.ceildivu`.
    UnsignedUp,
    /// That of `arith.ceildivsi` and `index.ceildivs`.
    SignedUp,
    /// That of `arith.floordivsi` and `index.floordivs`.
    SignedDown,
}

/// Emits plain integer arithmetic, as ops of some dialect or as a back end's own code.
pub trait IntegerCode {
    /// An integer, or a vector of them. The operands of one method have one type.
    type Int: Copy;
    /// A truth value for each integer.
    type Bool: Copy;

    /// A constant of the same type as `like`.
    fn constant(&mut self, like: Self::Int, value: i64) -> Self::Int;
    /// The sum, which wraps.
    fn sum(&mut self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// The product, which wraps.
    fn product(&mut self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// The quotient, rounded toward zero.
    fn quotient(&mut self, a: Self::Int, b: Self::Int, is_signed: bool) -> Self::Int;
    /// The unsigned remainder.
    fn remainder(&mut self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// Whether two integers are unequal.
    fn differ(&mut self, a: Self::Int, b: Self::Int) -> Self::Bool;
    /// Whether the sign bit is set.
    fn is_negative(&mut self, a: Self::Int) -> Self::Bool;
    /// Whether exactly one holds.
    fn just_one(&mut self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    /// `yes` where the condition holds, and `no` elsewhere.
    fn choose(&mut self, condition: Self::Bool, yes: Self::Int, no: Self::Int) -> Self::Int;
}

impl RoundedDivision {
    /// Emits the quotient of `a` and `b`. It is undefined just where the division toward zero is.
    pub fn expand<C: IntegerCode>(self, code: &mut C, a: C::Int, b: C::Int) -> C::Int {
        // The truncated quotient is corrected afterwards. To adjust the dividend beforehand could overflow.
        let is_signed = self != Self::UnsignedUp;
        let truncated = code.quotient(a, b, is_signed);
        let is_inexact = if is_signed {
            // A back end that lacks a signed remainder would divide again for it.
            let multiple = code.product(truncated, b);
            code.differ(a, multiple)
        } else {
            let (remainder, zero) = (code.remainder(a, b), code.constant(a, 0));
            code.differ(remainder, zero)
        };
        let step = code.constant(a, if self == Self::SignedDown { -1 } else { 1 });
        let next = code.sum(truncated, step);
        let corrected = code.choose(is_inexact, next, truncated);
        if !is_signed {
            return corrected;
        }
        // Toward zero is already up for a negative quotient, and down for a positive one.
        let signs = [a, b].map(|operand| code.is_negative(operand));
        let is_negative = code.just_one(signs[0], signs[1]);
        match self {
            Self::SignedDown => code.choose(is_negative, corrected, truncated),
            _ => code.choose(is_negative, truncated, corrected),
        }
    }
}
