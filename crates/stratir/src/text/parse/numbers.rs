//! Integer and float literals.

use super::Parser;
use crate::builtin::{DYNAMIC, IndexType, IntegerType, Signedness};
use crate::num::{Float, FloatFormat, Int};
use crate::{Result, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Decimal,
    Hexadecimal,
    Float,
}

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub(super) start: usize,
    pub(super) is_negative: bool,
    /// Without the sign or `0x`.
    pub(super) digits: &'a str,
    pub(super) notation: Notation,
}

impl Literal<'_> {
    fn radix(&self) -> u32 {
        if self.notation == Notation::Hexadecimal { 16 } else { 10 }
    }

    /// Its magnitude, unless that plainly needs more than `width` bits. Converting many digits is slow.
    fn magnitude(&self, width: u32) -> Option<Int> {
        let digits = self.digits.trim_start_matches('0').len() as u64;
        let least_bits = digits.saturating_sub(1) * if self.notation == Notation::Hexadecimal { 4 } else { 3 };
        (least_bits <= width.into())
            .then(|| Int::from_digits(self.digits, self.radix()))?
            .filter(|value| value.active_bits() <= width)
    }
}

impl<'a> Parser<'a> {
    /// Whether a number is next.
    #[inline]
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let (start, is_negative) = (self.at, self.eat("-"));
        let digits_end = |from: usize| self.span(from, |byte| byte.is_ascii_digit());
        let (mut end, mut notation) = (digits_end(self.at), Notation::Decimal);
        if end == self.at {
            return Err(self.expected("a number"));
        }
        if self.rest().starts_with(b"0x") && self.byte_at(self.at + 2).is_ascii_hexdigit() {
            (end, notation) = (self.span(self.at + 2, |byte| byte.is_ascii_hexdigit()), Notation::Hexadecimal);
            self.at += 2;
        } else if self.byte_at(end) == b'.' {
            (end, notation) = (digits_end(end + 1), Notation::Float);
            let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if matches!(self.byte_at(end), b'e' | b'E') && self.byte_at(exponent).is_ascii_digit() {
                end = digits_end(exponent);
            }
        }
        Ok(Literal { start, is_negative, digits: self.take_to(end), notation })
    }

    /// Reads an integer that fits in a `T`.
    #[inline]
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        if literal.notation == Notation::Float {
            return Err(self.error_at(literal.start, "expected an integer"));
        }
        let magnitude = i128::from_str_radix(literal.digits, literal.radix()).ok();
        let value =
            magnitude.and_then(|magnitude| T::try_from(if literal.is_negative { -magnitude } else { magnitude }).ok());
        value.ok_or_else(|| self.error_at(literal.start, "this integer is out of range"))
    }

    /// Reads an integer, or `?` for [`DYNAMIC`].
    pub fn size(&mut self) -> Result<i64> {
        if self.eat("?") {
            return Ok(DYNAMIC);
        }
        match (self.at, self.integer()?) {
            (start, DYNAMIC) => Err(self.error_at(start, "this integer is out of range")),
            (_, size) => Ok(size),
        }
    }

    /// Reads a constant of the integer or index type `ty`, with no type after it.
    pub fn int(&mut self, ty: Type) -> Result<Int> {
        let literal = match self.peek_keyword() {
            Some(keyword @ ("true" | "false")) if ty.int_width(self.context) == Some(1) => {
                self.eat_keyword();
                return Ok(Int::from_bool(keyword == "true"));
            }
            _ => self.literal()?,
        };
        self.literal_to_int(literal, ty)
    }

    /// Reads a float: a decimal with a point, or its bits in hexadecimal.
    pub fn float(&mut self, format: FloatFormat) -> Result<Float> {
        let literal = self.literal()?;
        self.literal_to_float(literal, format)
    }

    pub(super) fn literal_to_int(&self, literal: Literal<'_>, ty: Type) -> Result<Int> {
        let context = self.context;
        let refuse = |problem: &str| self.error_at(literal.start, format_args!("{problem} {}", ty.display(context)));
        let width = ty.int_width(context).ok_or_else(|| refuse("an integer cannot have the type"))?;
        if literal.notation == Notation::Float {
            return Err(refuse("a float cannot have the type"));
        }
        let signedness = ty.cast::<IntegerType>(context).map(|integer| integer.signedness(context));
        let is_signed = signedness == Some(Signedness::Signed) || ty.is::<IndexType>(context);
        let value = literal.magnitude(width).map(|magnitude| magnitude.zext_or_trunc(width));
        let value = match literal.is_negative {
            true => value
                .map(|value| value.wrapping_neg())
                .filter(|value| value.is_negative() && signedness != Some(Signedness::Unsigned)),
            false => value.filter(|value| !(is_signed && value.is_negative())),
        };
        value.ok_or_else(|| refuse("this integer is out of range for"))
    }

    pub(super) fn literal_to_float(&self, literal: Literal<'_>, format: FloatFormat) -> Result<Float> {
        let refuse = |problem: &str| self.error_at(literal.start, problem);
        match literal.notation {
            Notation::Decimal => Err(refuse("a float needs a point, as in `1.0`")),
            Notation::Hexadecimal if literal.is_negative => Err(refuse("the bits of a float cannot have a minus sign")),
            Notation::Hexadecimal => {
                let bits = literal.magnitude(format.width()).and_then(|bits| bits.to_u128());
                let too_many =
                    || refuse(&format!("these are more bits than the float has, which is {}", format.width()));
                Ok(Float::from_bits(format, bits.ok_or_else(too_many)?))
            }
            Notation::Float => {
                let text = if literal.is_negative {
                    format!("-{}", literal.digits).into()
                } else {
                    std::borrow::Cow::from(literal.digits)
                };
                Float::from_decimal(format, &text).ok_or_else(|| refuse("this is not a float"))
            }
        }
    }
}
