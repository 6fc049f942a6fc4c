//! What each elementwise op computes, at the edges too.

use super::code::Term;
use super::conversions::greatest;
use super::{inverses, special};
use crate::node::Node;
use crate::types::Element;

pub(super) fn lower<'e>(node: &Node, operands: &[Term<'e>]) -> Term<'e> {
    let ty = &node.results[0];
    if node.name() == "convert" {
        return operands[0].converted(ty.element);
    }
    let inputs: Vec<_> = operands.iter().map(|operand| operand.or_its_filling().each()).collect();
    operands[0].code.gather(ty, &inputs, |elements| element_of(node, elements))
}

fn element_of<'e>(node: &Node, elements: &[Term<'e>]) -> Term<'e> {
    let x = elements[0];
    match node.name() {
        "select" => x.select(elements[1], elements[2]),
        "next_after" => x.next_after(elements[1]),
        "reduce_precision" => x.reduce_precision(node.number("exponent_bits"), node.number("mantissa_bits")),
        "compare" if node.keyword("compare_type") == "TOTALORDER" => {
            compare(node.keyword("comparison_direction"), x.order_key(), elements[1].order_key())
        }
        name => {
            let widened: Vec<_> = elements.iter().map(|element| element.converted(element.element.working())).collect();
            let result = match widened[..] {
                [x] => unary(name, x),
                [x, y] if name == "compare" => compare(node.keyword("comparison_direction"), x, y),
                [x, y] => binary(name, x, y),
                _ => binary("minimum", binary("maximum", widened[1], widened[0]), widened[2]),
            };
            result.converted(node.results[0].element)
        }
    }
}

/// Complex numbers are ordered by their real parts, and then by their imaginary ones.
fn compare<'e>(direction: &str, x: Term<'e>, y: Term<'e>) -> Term<'e> {
    if x.element.is_complex() {
        let by_real = compare(direction, x.real(), y.real());
        return by_real.unless(x.real().equals(y.real()), compare(direction, x.imaginary(), y.imaginary()));
    }
    match direction {
        "EQ" => x.equals(y),
        "NE" => x.differs(y),
        "LT" => x.below(y),
        "LE" => x.at_most(y),
        "GT" => x.above(y),
        _ => x.at_least(y),
    }
}

fn unary<'e>(name: &str, x: Term<'e>) -> Term<'e> {
    let is_complex = x.element.is_complex();
    match name {
        "abs" => x.abs(),
        "negate" => -x,
        "not" => !x,
        "square" => x * x,
        "real" => x.real(),
        "imag" => x.imaginary(),
        "conj" => x.conjugate(),
        "is_finite" => x.abs().below(f64::INFINITY),
        "is_inf" => x.abs().equals(f64::INFINITY),
        "logistic" => x.like(1) / ((-x).function("exp") + 1),
        "sign" if x.element.is_integer() => x.max(-1).min(1),
        "sign" if !is_complex => x.abs().above(0).select(x.like(1).binary("math.copysign", x), x),
        "cbrt" if is_complex => x.binary("complex.pow", 1.0 / 3.0),
        "_asin_acos_kernel" | "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cosh" | "sinh"
            if is_complex =>
        {
            inverses::complex(name, x)
        }
        "erf_inv" => inverses::erf_inv(x),
        "lgamma" => special::lgamma(x.converted(Element::F64)),
        "digamma" => special::digamma(x.converted(Element::F64)),
        "bessel_i1e" => special::bessel_i1e(x.converted(Element::F64)),
        "cosine" => x.function("cos"),
        "sine" => x.function("sin"),
        "exponential" => x.function("exp"),
        "exponential_minus_one" => x.function("expm1"),
        "log_plus_one" => x.function("log1p"),
        "count_leading_zeros" => x.function("ctlz"),
        "popcnt" => x.function("ctpop"),
        "round_nearest_afz" => x.function("round"),
        "round_nearest_even" => x.function("roundeven"),
        // The rest have the same name in `math` and `complex`.
        _ => x.function(name),
    }
}

fn binary<'e>(name: &str, x: Term<'e>, y: Term<'e>) -> Term<'e> {
    let (is_complex, width) = (x.element.is_complex(), i64::from(x.element.width()));
    let amount = y.taken_as(Element::Unsigned(x.element.width()));
    match name {
        "add" => x + y,
        "subtract" => x - y,
        "multiply" => x * y,
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "complex" => x.with_imaginary(y),
        "maximum" if is_complex => compare("GE", x, y).select(x, y),
        "minimum" if is_complex => compare("LE", x, y).select(x, y),
        "maximum" => x.max(y),
        "minimum" => x.min(y),
        "divide" if x.element.is_integer() => (x / safe_divisor(x, y)).unless(y.equals(0), -1),
        "remainder" if x.element.is_integer() => (x % safe_divisor(x, y)).unless(y.equals(0), x),
        "divide" => x / y,
        "remainder" => x % y,
        "power" if x.element.is_integer() => integer_power(x, y),
        "power" => x.binary(if is_complex { "complex.pow" } else { "math.powf" }, y),
        "atan2" => x.binary(if is_complex { "complex.atan2" } else { "math.atan2" }, y),
        "shift_left" => amount.below(width).select(x << (amount & (width - 1)), 0),
        "shift_right_logical" => amount.below(width).select(x >> (amount & (width - 1)), 0),
        "shift_right_arithmetic" => x.binary("arith.shrsi", amount.min(width - 1)),
        "mulhi" => high_product(x, y),
        "zeta" => special::zeta(x.converted(Element::F64), y.converted(Element::F64)),
        "polygamma" => special::polygamma(x.converted(Element::F64), y.converted(Element::F64)),
        _ => unreachable!("`{name}` has no rule"),
    }
}

fn high_product<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    let name = if matches!(x.element, Element::Signed(_)) { "arith.mulsi_extended" } else { "arith.mului_extended" };
    x.code.create(name, &[x, y], &[x.shaped(&[]), x.shaped(&[])], &|state, _| state).1[1]
}

/// The divisor, or 1 where the division would trap. For the least integer and -1, that gives the wrapped result.
fn safe_divisor<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    match x.element {
        Element::Signed(width) => y.unless(y.equals(0) | x.equals(!greatest(width)) & y.equals(-1), 1),
        _ => y.max(1),
    }
}

fn integer_power<'e>(base: Term<'e>, exponent: Term<'e>) -> Term<'e> {
    let width = base.element.width();
    // The exponent's highest bit changes no power of an odd number. With it, any other power is 0, as is each
    // fraction that a negative exponent gives.
    let power = base.binary("math.ipowi", exponent & greatest(width));
    let vanishes = match base.element {
        Element::Signed(_) => base.abs().differs(1),
        _ => (base & 1).equals(0),
    };
    power.unless(exponent.taken_as(Element::Signed(width)).below(0) & vanishes, 0)
}
