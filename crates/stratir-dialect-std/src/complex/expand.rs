//! `convert-complex-to-standard`

use std::cell::RefCell;
use std::str::FromStr;

use stratir::OpKind;
use stratir::builtin::{ComplexType, FloatType, IntegerType, UnrealizedConversionCastOp};
use stratir::num::FloatFormat;
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use super::code::{Code, Pair, Real, Truth, emit};
use super::{arithmetic, functions, part_of};
use crate::arith::{self, FastMathFlags};
use crate::complex;

/// A constant exponent up to this becomes multiplications.
const LARGEST_MULTIPLIED_POWER: u64 = 64;

/// How a quotient is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ComplexRange {
    /// Without needless overflow or underflow, and with C's results for zeros and infinities.
    #[default]
    Improved,
    /// By the textbook formula. The option's values `basic` and `none` both mean this.
    Basic,
}

impl FromStr for ComplexRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "improved" => Ok(Self::Improved),
            "basic" | "none" => Ok(Self::Basic),
            _ => Err("it is `improved`, `basic` or `none`"),
        }
    }
}

/// How an op's result follows from its operands.
#[derive(Clone, Copy)]
enum Formula {
    Unary(fn(Pair<'_>) -> Pair<'_>),
    Binary(for<'c> fn(Pair<'c>, Pair<'c>) -> Pair<'c>),
    Real(fn(Pair<'_>) -> Real<'_>),
    Test(for<'c> fn(Pair<'c>, Pair<'c>) -> Truth<'c>),
    Quotient,
    IntegerPower,
    Bitcast,
}

/// Whether a formula is the op's definition, or approximates it.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Its ops have the op's type and flags.
    Literal,
    /// It is computed in `f32` at least, and with no flags, which could undo its scaling and its tests for infinity.
    Careful,
}

macro_rules! formulas {
    ($($style:ident $op:ident => $formula:expr;)*) => {
        const FORMULAS: &[(fn() -> OpKind, Style, Formula)] = &[$((OpKind::of::<complex::$op>, Style::$style, $formula)),*];
    };
}

formulas! {
    Literal AddOp => Formula::Binary(|[a, b], [c, d]| [a + c, b + d]);
    Literal SubOp => Formula::Binary(|[a, b], [c, d]| [a - c, b - d]);
    Literal MulOp => Formula::Binary(arithmetic::multiply);
    Literal NegOp => Formula::Unary(|[a, b]| [-a, -b]);
    Literal ConjOp => Formula::Unary(|[a, b]| [a, -b]);
    Literal EqualOp => Formula::Test(|[a, b], [c, d]| a.equals(c) & b.equals(d));
    Literal NotEqualOp => Formula::Test(|[a, b], [c, d]| a.differs(c) | b.differs(d));
    Literal BitcastOp => Formula::Bitcast;
    Careful DivOp => Formula::Quotient;
    Careful AbsOp => Formula::Real(arithmetic::modulus);
    Careful AngleOp => Formula::Real(functions::angle);
    Careful SignOp => Formula::Unary(arithmetic::sign);
    Careful SqrtOp => Formula::Unary(arithmetic::sqrt);
    Careful RsqrtOp => Formula::Unary(arithmetic::rsqrt);
    Careful ExpOp => Formula::Unary(functions::exp);
    Careful Expm1Op => Formula::Unary(functions::exp_m1);
    Careful LogOp => Formula::Unary(functions::log);
    Careful Log1pOp => Formula::Unary(functions::log_1p);
    Careful SinOp => Formula::Unary(functions::sin);
    Careful CosOp => Formula::Unary(functions::cos);
    Careful TanOp => Formula::Unary(functions::tan);
    Careful TanhOp => Formula::Unary(functions::tanh);
    Careful PowOp => Formula::Binary(functions::pow);
    Careful PowiOp => Formula::IntegerPower;
    Careful Atan2Op => Formula::Binary(functions::atan2);
}

/// The ops that [`expand`] takes: all but `constant`, `create`, `re` and `im`.
pub(crate) fn expanded_kinds() -> impl Iterator<Item = OpKind> {
    FORMULAS.iter().map(|(kind, ..)| kind())
}

fn convert_float(rewriter: &mut Rewriter<'_>, value: Value, ty: Type) -> Value {
    match value.ty(rewriter).scalar_width(rewriter).cmp(&ty.scalar_width(rewriter)) {
        std::cmp::Ordering::Less => emit::<arith::ExtFOp>(rewriter, &[value], ty),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => emit::<arith::TruncFOp>(rewriter, &[value], ty),
    }
}

fn split(rewriter: &mut Rewriter<'_>, number: Value) -> [Value; 2] {
    if let Some(create) = number.defined_by::<complex::CreateOp>(rewriter) {
        return [create.real(rewriter), create.imaginary(rewriter)];
    }
    let real = rewriter.create(complex::ReOp::build(number)).result(rewriter);
    [real, rewriter.create(complex::ImOp::build(number)).result(rewriter)]
}

/// Creates ops that compute the result of `op` at the insertion point, and returns it. Creates none and gives `None`
/// unless the op is one of [`expanded_kinds`], and works on floats.
pub(crate) fn expand(rewriter: &mut Rewriter<'_>, op: Op, range: ComplexRange) -> Option<Value> {
    let &(_, style, formula) = FORMULAS.iter().find(|(kind, ..)| kind() == op.kind(rewriter))?;
    let (operands, result_type) = (op.operands(rewriter).to_vec(), op.result_at(rewriter, 0).ty(rewriter));
    if let Formula::Bitcast = formula {
        return bitcast(rewriter, operands[0], result_type);
    }
    let part_type = part_of(operands[0].ty(rewriter), rewriter)?;
    let (mut format, mut flags) = (part_type.float_format(rewriter)?, FastMathFlags::NONE);
    if style == Style::Literal {
        let given = op.attribute_as::<arith::FastMathFlagsAttr>(rewriter, "fastmath");
        flags = given.map_or(flags, |given| given.value(rewriter));
    } else if format.width() < FloatFormat::F32.width() {
        format = FloatFormat::F32;
    }
    let working_type = FloatType::new(rewriter, format).into();
    let mut parts = Vec::new();
    for &operand in &operands {
        if operand.ty(rewriter).is::<ComplexType>(rewriter) {
            parts.extend(split(rewriter, operand).map(|part| convert_float(rewriter, part, working_type)));
        }
    }
    let exponent = operands.get(1).and_then(|&operand| FoldContext::new(rewriter).int(operand)?.to_i64());
    let exponent = exponent.filter(|exponent| exponent.unsigned_abs() <= LARGEST_MULTIPLIED_POWER);
    if matches!(formula, Formula::IntegerPower) && exponent.is_none() {
        parts.push(emit::<arith::SIToFPOp>(rewriter, &operands[1..], working_type));
    }

    let sink = RefCell::new(&mut *rewriter);
    let code = Code::new(&sink, format, flags);
    let pair = |index: usize| [code.real(parts[2 * index]), code.real(parts[2 * index + 1])];
    let results = match formula {
        Formula::Test(test) => return Some(test(pair(0), pair(1)).value()),
        Formula::Real(function) => {
            let value = function(pair(0)).value();
            return Some(convert_float(rewriter, value, part_type));
        }
        Formula::Unary(function) => function(pair(0)),
        Formula::Binary(function) => function(pair(0), pair(1)),
        Formula::Quotient if range == ComplexRange::Basic => arithmetic::divide_plainly(pair(0), pair(1)),
        Formula::Quotient => arithmetic::divide(pair(0), pair(1)),
        Formula::IntegerPower | Formula::Bitcast => match exponent {
            Some(exponent) => arithmetic::integer_power(pair(0), exponent),
            None => functions::pow(pair(0), [code.real(parts[2]), code.real(parts[2]).constant(0.0)]),
        },
    };
    let results = results.map(Real::value).map(|part| convert_float(rewriter, part, part_type));
    Some(emit::<complex::CreateOp>(rewriter, &results, result_type))
}

/// The same bits as a `ty`, where one of the two types is a signless integer and the other is a scalar as wide.
fn reinterpret(rewriter: &mut Rewriter<'_>, value: Value, ty: Type) -> Value {
    let from = value.ty(rewriter);
    if from == ty {
        value
    } else if from.is::<IntegerType>(rewriter) && ty.is::<IntegerType>(rewriter) {
        emit::<UnrealizedConversionCastOp>(rewriter, &[value], ty)
    } else {
        emit::<arith::BitcastOp>(rewriter, &[value], ty)
    }
}

fn bitcast(rewriter: &mut Rewriter<'_>, input: Value, ty: Type) -> Option<Value> {
    let from = input.ty(rewriter);
    if from == ty {
        return Some(input);
    }
    let part_type = part_of(from, rewriter).or(part_of(ty, rewriter))?;
    let width = part_type.float_format(rewriter)?.width();
    let [half, whole] = [width, 2 * width].map(|width| Type::from(IntegerType::signless(rewriter, width)));
    let shift = rewriter.create(arith::ConstantOp::int(rewriter, whole, width.into())).result(rewriter);
    if ty.is::<ComplexType>(rewriter) {
        let bits = reinterpret(rewriter, input, whole);
        let parts = [bits, emit::<arith::ShRUIOp>(rewriter, &[bits, shift], whole)].map(|bits| {
            let low = emit::<arith::TruncIOp>(rewriter, &[bits], half);
            reinterpret(rewriter, low, part_type)
        });
        return Some(emit::<complex::CreateOp>(rewriter, &parts, ty));
    }
    let [low, high] = split(rewriter, input).map(|part| {
        let bits = reinterpret(rewriter, part, half);
        emit::<arith::ExtUIOp>(rewriter, &[bits], whole)
    });
    let high = emit::<arith::ShLIOp>(rewriter, &[high, shift], whole);
    let bits = emit::<arith::OrIOp>(rewriter, &[low, high], whole);
    Some(reinterpret(rewriter, bits, ty))
}

/// Rewrites the `complex` ops inside `root` with `arith` and `math`. Only `complex.constant`, `create`, `re` and `im`
/// are left, and bitcasts of complex integers, which no op can take apart.
pub fn convert_complex_to_standard(rewriter: &mut Rewriter<'_>, root: impl Into<Op>, range: ComplexRange) {
    let ops = root.into().walk(rewriter).collect();
    expand_all(rewriter, ops, range);
}

fn expand_all(rewriter: &mut Rewriter<'_>, mut ops: Vec<Op>, range: ComplexRange) {
    let kinds: Vec<_> = expanded_kinds().collect();
    ops.retain(|op| kinds.contains(&op.kind(rewriter)));
    for op in ops {
        let value = expand(rewriter.before(op), op, range);
        if let Some(value) = value.filter(|value| value.defining_op(rewriter) != Some(op)) {
            rewriter.replace(op, [value]);
        }
    }
}

/// `convert-complex-to-standard`: runs [`convert_complex_to_standard`]. Option: `complex-range`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ComplexToStandard {
    range: ComplexRange,
}

impl ComplexToStandard {
    /// The pass, with the improved range.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how quotients are computed.
    #[must_use]
    pub fn range(self, range: ComplexRange) -> Self {
        Self { range }
    }
}

impl Pass for ComplexToStandard {
    fn name(&self) -> &'static str {
        "convert-complex-to-standard"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.range = options.get("complex-range")?.unwrap_or(self.range);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_function(|function| self.run(function))?;
        let ops = crate::walking::ops_outside_functions(context, context.op());
        expand_all(context, ops, self.range);
        Ok(())
    }
}
