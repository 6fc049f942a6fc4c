//! Scalar expressions. Unsigned and boolean constants are folded, so that static shapes cost nothing.

use std::ops;

use half::f16;
use naga::{BinaryOperator as Binary, Expression, Literal, MathFunction, Scalar, ScalarKind, TypeInner, VectorSize};

use super::{Code, ExprHandle, PAIR};

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Bits(u64),
    Handle(ExprHandle),
    /// The low and the high word of a [`PAIR`], and whether the high one is known to repeat the sign of the low one.
    Pair([Word; 2], bool),
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Bits(u32),
    Handle(ExprHandle),
}

#[derive(Clone, Copy)]
pub(crate) struct Expr<'c> {
    code: &'c Code,
    scalar: Scalar,
    source: Source,
}

/// An expression, or a number that takes the type of the other operand.
pub(crate) trait Operand<'c> {
    fn beside(self, other: Expr<'c>) -> Expr<'c>;
}

impl<'c> Operand<'c> for Expr<'c> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'c> Operand<'c> for u64 {
    fn beside(self, other: Expr<'c>) -> Expr<'c> {
        other.code.constant(other.scalar, self)
    }
}

impl<'c> Operand<'c> for f64 {
    fn beside(self, other: Expr<'c>) -> Expr<'c> {
        let bits = match other.scalar.width {
            2 => f16::from_f64(self).to_bits().into(),
            4 => (self as f32).to_bits().into(),
            _ => self.to_bits(),
        };
        other.code.constant(other.scalar, bits)
    }
}

impl Code {
    pub(crate) fn constant(&self, scalar: Scalar, bits: u64) -> Expr<'_> {
        let width = if scalar == Scalar::BOOL { 1 } else { 8 * scalar.width };
        Expr { code: self, scalar, source: Source::Bits(bits & (u64::MAX >> (64 - width))) }
    }

    pub(crate) fn word(&self, bits: u64) -> Expr<'_> {
        self.constant(Scalar::U32, bits)
    }

    pub(crate) fn truth(&self, value: bool) -> Expr<'_> {
        self.constant(Scalar::BOOL, value.into())
    }

    pub(crate) fn wrap(&self, scalar: Scalar, handle: ExprHandle) -> Expr<'_> {
        self.require_scalar(scalar);
        Expr { code: self, scalar, source: Source::Handle(handle) }
    }

    /// The same value, as one that no rule for constants applies to.
    pub(crate) fn opaque(&self, scalar: Scalar, literal: ExprHandle) -> Expr<'_> {
        let condition = self.truth(true).handle();
        self.value(scalar, Expression::Select { condition, accept: literal, reject: literal })
    }
}

/// There is none for an infinity or a NaN.
fn literal(scalar: Scalar, bits: u64) -> Option<Literal> {
    Some(match scalar {
        Scalar::BOOL => Literal::Bool(bits != 0),
        Scalar::I32 => Literal::I32(bits as i32),
        Scalar::U32 => Literal::U32(bits as u32),
        Scalar::I64 => Literal::I64(bits as i64),
        Scalar::U64 => Literal::U64(bits),
        Scalar::F16 => Literal::F16(Some(f16::from_bits(bits as u16)).filter(|value| value.is_finite())?),
        Scalar::F32 => Literal::F32(Some(f32::from_bits(bits as u32)).filter(|value| value.is_finite())?),
        _ => Literal::F64(Some(f64::from_bits(bits)).filter(|value| value.is_finite())?),
    })
}

impl<'c> Expr<'c> {
    pub(crate) fn code(self) -> &'c Code {
        self.code
    }

    pub(crate) fn scalar(self) -> Scalar {
        self.scalar
    }

    pub(crate) fn bit_count(self) -> u64 {
        8 * u64::from(self.scalar.width)
    }

    /// The bits of a constant.
    pub(crate) fn known(self) -> Option<u64> {
        match self.source {
            Source::Bits(bits) => Some(bits),
            Source::Handle(_) | Source::Pair(..) => None,
        }
    }

    /// The [`PAIR`] of a low and a high word. It `fits_signed` if the high one repeats the sign of the low one.
    pub(crate) fn pair(words @ [low, high]: [Self; 2], fits_signed: bool) -> Self {
        if let (Some(low_bits), Some(high_bits)) = (low.known(), high.known()) {
            return low.code.constant(PAIR, low_bits | (high_bits << 32));
        }
        let words =
            words.map(|word| word.known().map_or_else(|| Word::Handle(word.handle()), |bits| Word::Bits(bits as u32)));
        Self { code: low.code, scalar: PAIR, source: Source::Pair(words, fits_signed) }
    }

    /// The low and the high word of a 64-bit number.
    pub(crate) fn words(self) -> [Self; 2] {
        let Source::Pair(words, _) = self.source else { return self.split(Scalar::U32) };
        words.map(|word| match word {
            Word::Bits(bits) => self.code.word(bits.into()),
            Word::Handle(handle) => self.code.wrap(Scalar::U32, handle),
        })
    }

    /// Whether a pair is known to be its low word, read as signed.
    pub(crate) fn fits_signed(self) -> bool {
        match self.source {
            Source::Bits(bits) => i32::try_from(bits.cast_signed()).is_ok(),
            Source::Pair(_, fits_signed) => fits_signed,
            Source::Handle(_) => false,
        }
    }

    /// A constant of the same type.
    pub(crate) fn like(self, number: impl Operand<'c>) -> Self {
        number.beside(self)
    }

    pub(crate) fn handle(self) -> ExprHandle {
        assert!(self.scalar != PAIR, "a pair is evaluated word by word");
        let (code, bits) = match self.source {
            Source::Handle(handle) => return handle,
            _ => (self.code, self.known().unwrap_or_default()),
        };
        code.require_scalar(self.scalar);
        match literal(self.scalar, bits) {
            Some(literal) => {
                let mut literals = code.literals.borrow_mut();
                *literals.entry((self.scalar, bits)).or_insert_with(|| code.append(Expression::Literal(literal)))
            }
            None => self.bits().at_run_time().into_float(self.scalar).handle(),
        }
    }

    /// WGSL refuses a constant expression that overflows, even where it never runs.
    fn at_run_time(self) -> Self {
        if self.known().is_some() { self.code.opaque(self.scalar, self.handle()) } else { self }
    }

    fn is_unsigned(self) -> bool {
        matches!(self.scalar.kind, ScalarKind::Uint | ScalarKind::Bool) || self.scalar == PAIR
    }

    fn fold(self, op: Binary, other: Self) -> Option<Self> {
        self.is_unsigned().then_some(())?;
        let ones = self.like(u64::MAX).known();
        let (left, right) = match (op, self.known(), other.known()) {
            (_, Some(left), Some(right)) => (left, right),
            (Binary::Add | Binary::InclusiveOr, Some(0), _) | (Binary::Multiply, Some(1), _) => return Some(other),
            (Binary::Multiply | Binary::And | Binary::ShiftLeft | Binary::ShiftRight, Some(0), _)
            | (Binary::Multiply | Binary::And, _, Some(0)) => {
                return Some(self.like(0));
            }
            (Binary::Add | Binary::Subtract | Binary::InclusiveOr | Binary::ExclusiveOr, _, Some(0))
            | (Binary::ShiftLeft | Binary::ShiftRight, _, Some(0))
            | (Binary::Multiply | Binary::Divide, _, Some(1)) => return Some(self),
            (Binary::And, _, right) if right == ones => return Some(self),
            (Binary::And, left, _) if left == ones => return Some(other),
            _ => return None,
        };
        Some(self.like(match op {
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Divide => left / right,
            Binary::Modulo => left % right,
            Binary::And => left & right,
            Binary::InclusiveOr => left | right,
            Binary::ExclusiveOr => left ^ right,
            Binary::ShiftLeft => left << right,
            Binary::ShiftRight => left >> right,
            Binary::Equal => return Some(self.code.truth(left == right)),
            Binary::NotEqual => return Some(self.code.truth(left != right)),
            Binary::Less => return Some(self.code.truth(left < right)),
            Binary::LessEqual => return Some(self.code.truth(left <= right)),
            _ => return None,
        }))
    }

    pub(super) fn binary(self, op: Binary, other: impl Operand<'c>) -> Self {
        let mut other = other.beside(self);
        // These have no defined result, and naga refuses them.
        match (op, other.known()) {
            (Binary::Divide | Binary::Modulo, Some(0)) if self.scalar.kind != ScalarKind::Float => return self,
            (Binary::ShiftLeft | Binary::ShiftRight, Some(amount)) if amount >= self.bit_count() => return self,
            (Binary::ShiftLeft | Binary::ShiftRight, _) => other = other.convert(Scalar::U32),
            _ => {}
        }
        if let Some(folded) = self.fold(op, other) {
            return folded;
        }
        if self.scalar == PAIR {
            return self.pair_binary(op, other);
        }
        let is_test = matches!(op, Binary::Equal | Binary::NotEqual | Binary::Less | Binary::LessEqual);
        let left = if other.known().is_some() { self.at_run_time() } else { self };
        let expression = Expression::Binary { op, left: left.handle(), right: other.handle() };
        self.code.value(if is_test { Scalar::BOOL } else { self.scalar }, expression)
    }

    pub(crate) fn eq(self, other: impl Operand<'c>) -> Self {
        self.binary(Binary::Equal, other)
    }

    pub(crate) fn ne(self, other: impl Operand<'c>) -> Self {
        self.binary(Binary::NotEqual, other)
    }

    pub(crate) fn lt(self, other: impl Operand<'c>) -> Self {
        self.binary(Binary::Less, other)
    }

    pub(crate) fn le(self, other: impl Operand<'c>) -> Self {
        self.binary(Binary::LessEqual, other)
    }

    pub(crate) fn gt(self, other: impl Operand<'c>) -> Self {
        other.beside(self).lt(self)
    }

    pub(crate) fn select(self, accept: Self, reject: impl Operand<'c>) -> Self {
        let reject = reject.beside(accept);
        match self.known() {
            Some(0) => reject,
            Some(_) => accept,
            None if accept.source == reject.source => accept,
            None if accept.scalar == PAIR => {
                let words = [0, 1].map(|index| self.select(accept.words()[index], reject.words()[index]));
                Self::pair(words, accept.fits_signed() && reject.fits_signed())
            }
            None => {
                let (condition, scalar) = (self.handle(), accept.scalar);
                self.code
                    .value(scalar, Expression::Select { condition, accept: accept.handle(), reject: reject.handle() })
            }
        }
    }

    pub(crate) fn math(self, fun: MathFunction, more: &[Self]) -> Self {
        let arg = self.at_run_time().handle();
        let [arg1, arg2] = [0, 1].map(|index| more.get(index).map(|operand| operand.handle()));
        self.code.value(self.scalar, Expression::Math { fun, arg, arg1, arg2, arg3: None })
    }

    /// The same number in another type.
    pub(crate) fn convert(self, target: Scalar) -> Self {
        match self.known() {
            _ if self.scalar == target => self,
            Some(bits) if self.is_unsigned() && (target.kind == ScalarKind::Uint || target == PAIR) => {
                self.code.constant(target, bits)
            }
            _ if self.scalar == Scalar::BOOL => self.select(self.code.constant(target, 1), 0),
            _ if self.scalar == PAIR && target == Scalar::U32 => self.low(),
            _ if self.scalar == PAIR => self.low().join(self.words()[1], Scalar::U64).convert(target),
            _ if target == PAIR && self.scalar == Scalar::U32 => Self::pair([self, self.like(0)], false),
            _ if target == PAIR => Self::pair(self.words(), false),
            _ => self.code.value(target, Expression::As { expr: self.at_run_time().handle(), target }),
        }
    }

    /// The same bits in another type of their width.
    pub(crate) fn bitcast(self, target: Scalar) -> Self {
        match self.known() {
            _ if self.scalar == target => self,
            Some(bits) => self.code.constant(target, bits),
            None => {
                self.code.value(target, Expression::Bitcast { expr: self.handle(), ty: self.code.scalar_type(target) })
            }
        }
    }

    /// The bits of any scalar, in a `u32` or a `u64`.
    pub(crate) fn bits(self) -> Self {
        let target = if self.scalar.width == 8 { Scalar::U64 } else { Scalar::U32 };
        match (self.scalar, self.known()) {
            (_, Some(bits)) => self.code.constant(target, bits),
            (Scalar::BOOL | PAIR, _) => self.convert(target),
            (Scalar::F16, _) => self.join(self.like(0), target),
            _ => self.bitcast(target),
        }
    }

    /// The inverse of [`bits`](Self::bits) for floats.
    pub(crate) fn into_float(self, target: Scalar) -> Self {
        match (target, self.known()) {
            (Scalar::F16, None) => self.split(target)[0],
            _ => self.bitcast(target),
        }
    }

    fn two_of(self, scalar: Scalar) -> naga::Handle<naga::Type> {
        self.code.ty(TypeInner::Vector { size: VectorSize::Bi, scalar })
    }

    /// The low and the high half of the bits.
    fn split(self, half: Scalar) -> [Self; 2] {
        if let Some(bits) = self.known() {
            return [bits, bits >> (8 * half.width)].map(|bits| self.code.constant(half, bits));
        }
        if self.scalar == Scalar::U64 {
            return [self, self >> 32].map(|part| part.convert(half));
        }
        let base = self.code.emit(Expression::Bitcast { expr: self.handle(), ty: self.two_of(half) });
        [0, 1].map(|index| self.code.value(half, Expression::AccessIndex { base, index }))
    }

    /// The inverse of [`split`](Self::split).
    pub(crate) fn join(self, high: Self, whole: Scalar) -> Self {
        if whole == PAIR {
            return Self::pair([self, high], false);
        }
        if whole == Scalar::U64 {
            return self.convert(whole) | (high.convert(whole) << 32);
        }
        let components = vec![self.at_run_time().handle(), high.handle()];
        let expr = self.code.emit(Expression::Compose { ty: self.two_of(self.scalar), components });
        self.code.value(whole, Expression::Bitcast { expr, ty: self.code.scalar_type(whole) })
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'c, T: Operand<'c>> ops::$name<T> for Expr<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Modulo,
    BitAnd bitand And, BitOr bitor InclusiveOr, BitXor bitxor ExclusiveOr, Shl shl ShiftLeft, Shr shr ShiftRight,
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.known() {
            Some(bits) => self.code.truth(bits == 0),
            None => {
                let op = naga::UnaryOperator::LogicalNot;
                self.code.value(self.scalar, Expression::Unary { op, expr: self.handle() })
            }
        }
    }
}
