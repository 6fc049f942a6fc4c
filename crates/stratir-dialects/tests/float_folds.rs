//! Folds the float ops of `arith` on edge values, and compares with the machine's own `f32` and `f64`.
#![cfg(all(feature = "arith", feature = "func"))]

use std::sync::Arc;

use stratir::builtin::{FloatAttr, IntegerAttr};
use stratir::pass::PassManager;
use stratir::prelude::*;
use stratir::transforms::Canonicalize;
use stratir_dialects::arith::Arith;
use stratir_dialects::func::{Func, ReturnOp};

/// What an op comes to.
#[derive(Debug, PartialEq)]
enum Answer {
    Bits(u128),
    /// Any NaN.
    Nan,
    /// The function's argument.
    Argument,
    /// Poison, or an op that is left as it was.
    NoConstant,
}

struct Folder(Arc<Context>);

impl Folder {
    fn new() -> Self {
        let mut context = Context::new();
        context.register::<Arith>().register::<Func>();
        Self(Arc::new(context))
    }

    /// Folds `arith.{op}`, which may use the constants `%c0`, `%c1`, ... and the argument `%x`, all of the type `from`.
    fn fold(&self, op: &str, constants: &[u128], from: &str, to: &str) -> Answer {
        let define = |(at, bits): (usize, &u128)| format!("%c{at} = arith.constant 0x{bits:X} : {from}\n");
        let constants: String = constants.iter().enumerate().map(define).collect();
        let text = format!("func.func @f(%x: {from}) -> {to} {{\n{constants}%r = arith.{op}\nreturn %r : {to}\n}}");
        let mut ir = Ir::new(self.0.clone());
        let module = ir.parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        PassManager::new("builtin.module").add(Canonicalize::new()).run(&mut ir, module).unwrap();
        let result = module.walk_of::<ReturnOp>(&ir).next().unwrap().operand(&ir, 0);
        let Some(definition) = result.defining_op(&ir) else { return Answer::Argument };
        let float = definition.attribute_as::<FloatAttr>(&ir, "value").map(|float| float.value(&ir));
        match (float, definition.attribute_as::<IntegerAttr>(&ir, "value")) {
            (Some(float), _) if float.is_nan() => Answer::Nan,
            (Some(float), _) => Answer::Bits(float.bits()),
            (_, Some(integer)) => Answer::Bits(integer.value(&ir).to_u128().unwrap()),
            _ => Answer::NoConstant,
        }
    }
}

macro_rules! tests {
    ($module:ident, $float:ident, $other:ident, $conversion:literal) => {
        mod $module {
            use super::{Answer, Folder};

            const TYPE: &str = stringify!($float);

            /// The ends of each class, and values whose sums and conversions are ties or just out of range.
            fn edges() -> Vec<$float> {
                let (tiny, normal, one) = ($float::from_bits(1), $float::MIN_POSITIVE, 1.0 as $float);
                let small =
                    [0.0, tiny, normal.next_down(), normal, $float::EPSILON / 2.0, 0.1, 0.5, one, one.next_up()];
                let large = [3.0, 128.0, 255.5, 2147483648.0, $float::MAX, $float::INFINITY];
                small.into_iter().chain(large).flat_map(|value| [value, -value]).chain([$float::NAN]).collect()
            }

            fn bits(value: $float) -> u128 {
                value.to_bits().into()
            }

            fn answer(value: $float) -> Answer {
                if value.is_nan() { Answer::Nan } else { Answer::Bits(bits(value)) }
            }

            /// `maxnumf` and `minnumf` may give either of two zeros. They fold as `maximumf` and `minimumf` do.
            fn evaluate(name: &str, a: $float, b: $float) -> $float {
                match name {
                    "addf" => a + b,
                    "subf" => a - b,
                    "mulf" => a * b,
                    "divf" => a / b,
                    "remf" => a % b,
                    "maximumf" | "minimumf" if a.is_nan() || b.is_nan() => $float::NAN,
                    _ if a.is_nan() || b.is_nan() => a.max(b),
                    "maximumf" | "maxnumf" => std::cmp::max_by(a, b, $float::total_cmp),
                    _ => std::cmp::min_by(a, b, $float::total_cmp),
                }
            }

            /// Checks the op on each pair of constants, and any identity that it claims with one of them unknown.
            fn check_binary(head: &str, result: &str, edges: &[$float], expected: impl Fn($float, $float) -> Answer) {
                let folder = Folder::new();
                let fold = |operands, constants: &[u128]| {
                    folder.fold(&format!("{head} {operands} : {TYPE}"), constants, TYPE, result)
                };
                let twice = fold("%x, %x", &[]);
                for &a in edges {
                    let (as_left, as_right) = (fold("%c0, %x", &[bits(a)]), fold("%x, %c0", &[bits(a)]));
                    for &x in edges {
                        assert_eq!(fold("%c0, %c1", &[bits(a), bits(x)]), expected(a, x), "{head} {a:e}, {x:e}");
                        for (folded, left, right) in [(&as_left, a, x), (&as_right, x, a), (&twice, x, x)] {
                            let folded = match folded {
                                Answer::NoConstant => continue,
                                Answer::Argument => &answer(x),
                                constant => constant,
                            };
                            assert_eq!(*folded, expected(left, right), "{head} {left:e}, {right:e} with {x:e} unknown");
                        }
                    }
                }
            }

            #[test]
            fn arithmetic() {
                for name in ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"] {
                    check_binary(name, TYPE, &edges(), |a, b| answer(evaluate(name, a, b)));
                }
            }

            #[test]
            fn comparisons() {
                let edges = [0.0, -0.0, $float::from_bits(1), -1.0, $float::INFINITY, -$float::INFINITY, $float::NAN];
                for name in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(' ') {
                    let holds = |a: $float, b: $float| match &name[1..] {
                        _ if a.is_nan() || b.is_nan() => name.starts_with('u'),
                        "eq" => a == b,
                        "gt" => a > b,
                        "ge" => a >= b,
                        "lt" => a < b,
                        "le" => a <= b,
                        "ne" => a != b,
                        _ => name == "ord",
                    };
                    check_binary(&format!("cmpf {name},"), "i1", &edges, |a, b| Answer::Bits(holds(a, b).into()));
                }
            }

            #[test]
            fn negation_and_conversions_from_floats() {
                let folder = Folder::new();
                for a in edges() {
                    let cast = |name: &str, to: &str| {
                        folder.fold(&format!("{name} %c0 : {TYPE} to {to}"), &[bits(a)], TYPE, to)
                    };
                    assert_eq!(folder.fold(&format!("negf %c0 : {TYPE}"), &[bits(a)], TYPE, TYPE), answer(-a));

                    let (folded, converted) = (cast($conversion, stringify!($other)), a as $other);
                    let expected = if a.is_nan() { Answer::Nan } else { Answer::Bits(converted.to_bits().into()) };
                    // A conversion that rounds may be left to run time.
                    let may_stay = folded == Answer::NoConstant && converted as $float != a;
                    assert!(folded == expected || may_stay, "{a:e} converts to {folded:?}");

                    for width in [1, 8, 32, 64] {
                        let (whole, half) = (a as i128, 1i128 << (width - 1));
                        for (name, range) in [("fptosi", -half..half), ("fptoui", 0..2 * half)] {
                            // Out of range the result is poison, for which anything may stand.
                            let folded = cast(name, &format!("i{width}"));
                            if !a.is_nan() && range.contains(&whole) {
                                let expected = Answer::Bits(whole.rem_euclid(2 * half) as u128);
                                assert_eq!(folded, expected, "{name} {a:e} to i{width}");
                            }
                        }
                    }
                }
            }

            #[test]
            fn conversions_from_integers() {
                let (folder, tie) = (Folder::new(), 1u64 << $float::MANTISSA_DIGITS);
                // The last is just above a tie in `f32`, but becomes one if it is first rounded to `f64`.
                for value in [0, 1, tie + 1, tie + 3, 1 << 63, u64::MAX >> 1, u64::MAX, (1 << 60) + (1 << 36) + 1] {
                    for (name, expected) in [("uitofp", value as $float), ("sitofp", value as i64 as $float)] {
                        let folded = folder.fold(&format!("{name} %c0 : i64 to {TYPE}"), &[value.into()], "i64", TYPE);
                        assert_eq!(folded, answer(expected), "{name} {value}");
                    }
                }
            }
        }
    };
}

tests!(single, f32, f64, "extf");
tests!(double, f64, f32, "truncf");
