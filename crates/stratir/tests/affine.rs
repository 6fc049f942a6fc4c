//! Affine expressions against direct evaluation, and spellings that `mlir-opt` 22 gives.

use std::collections::HashSet;

use fastrand::Rng;
use stratir::affine::{AffineExpr, AffineMap, IntegerSet};

const D0: AffineExpr = AffineExpr::dim(0);
const D1: AffineExpr = AffineExpr::dim(1);
const S0: AffineExpr = AffineExpr::symbol(0);

#[test]
fn spellings() {
    for (expr, printed) in [
        (AffineExpr::constant(4) + D0, "d0 + 4"),
        (D1 + D0, "d0 + d1"),
        (D0 + 2 + S0 - 5, "d0 + s0 - 3"),
        (D0 * 3 - D0, "d0 * 2"),
        (D0 * 2 * S0, "(d0 * s0) * 2"),
        (-(D0 + D1), "-(d0 + d1)"),
        (D0 - (D1 + S0), "d0 - (d1 + s0)"),
        (D0 - D1.modulo(3) * 2, "d0 - (d1 mod 3) * 2"),
        (D0 - D0.floor_div(S0) * S0, "d0 mod s0"),
        (D1 * 8 + D0 - D0.floor_div(4) * 4, "d1 * 8 + d0 mod 4"),
        ((D0 * 8 + D1).floor_div(4), "d0 * 2 + d1 floordiv 4"),
        ((D0 * 8 + D1).ceil_div(4), "(d0 * 8 + d1) ceildiv 4"),
        ((D0 * 8 + D1).modulo(8).modulo(2), "d1 mod 2"),
        (D0.floor_div(0), "d0 floordiv 0"),
        (AffineExpr::constant(i64::MAX) + 1, "9223372036854775807 + 1"),
        (AffineExpr::constant(i64::MIN).floor_div(-1), "-9223372036854775808 floordiv -1"),
    ] {
        assert_eq!(expr.to_string(), printed);
    }
}

/// An expression, and the value at `point` of the operations it was built from.
fn random_expr(random: &mut Rng, depth: u32, point: [i64; 3]) -> (AffineExpr, i64) {
    let constant = random.i64(-8..=8);
    if depth == 0 {
        let leaves = [(D0, point[0]), (D1, point[1]), (S0, point[2]), (constant.into(), constant)];
        return leaves[random.usize(..4)].clone();
    }
    let (x, a) = random_expr(random, depth - 1, point);
    let other_depth = random.u32(..depth);
    let (y, b) = random_expr(random, other_depth, point);
    let divisor = if constant == 0 { 4 } else { constant };
    let quotient = a as f64 / divisor as f64;
    match random.u8(..8) {
        0 => (x + y, a + b),
        1 => (x - y, a - b),
        2 => (x * constant, a * constant),
        3 => (S0 * x, point[2] * a),
        4 => (x.floor_div(divisor), quotient.floor() as i64),
        5 => (x.ceil_div(divisor), quotient.ceil() as i64),
        6 => (x.modulo(divisor.abs()), a.rem_euclid(divisor)),
        _ => (y + &x - x.floor_div(divisor) * divisor, b + a - quotient.floor() as i64 * divisor),
    }
}

#[test]
fn simplification_keeps_the_value() {
    let mut random = Rng::with_seed(1);
    for round in 0..20_000 {
        let point = [(); 3].map(|()| random.i64(-20..=20));
        let (expr, value) = random_expr(&mut random, round % 6, point);
        assert_eq!(expr.evaluate(&point[..2], &point[2..]), Some(value), "{expr} at {point:?}");
        let [d0, d1, s0] = point.map(AffineExpr::constant);
        assert_eq!(expr.substitute(&[d0, d1], &[s0]).as_constant(), Some(value));
    }
}

#[test]
fn undefined_values() {
    assert_eq!(D1.evaluate(&[1], &[]), None);
    assert_eq!((D0 + 1).evaluate(&[i64::MAX], &[]), None);
    assert_eq!(D0.floor_div(S0).evaluate(&[1], &[0]), None);
    assert_eq!(D0.modulo(S0).evaluate(&[1], &[-2]), None);
}

#[test]
fn a_long_sum_needs_no_deep_stack() {
    const TERMS: u32 = 100_000;
    let sum = || (1..TERMS).map(AffineExpr::dim).fold(D0, |sum, term| sum + term);
    let (a, b) = (sum(), sum());
    assert_eq!(a.depth(), TERMS);
    assert_eq!(a.evaluate(&vec![1; TERMS as usize], &[]), Some(TERMS.into()));
    assert!(a.to_string().ends_with("d99998 + d99999"));
    assert_eq!(HashSet::from([a, b]).len(), 1);
}

#[test]
fn maps_and_sets() {
    fn assert_shareable<T: Send + Sync>(_: &T) {}

    assert_eq!(AffineMap::identity(0).to_string(), "() -> ()");
    assert_eq!(AffineMap::new(2, 1, [D0 + S0, D1]).to_string(), "(d0, d1)[s0] -> (d0 + s0, d1)");
    let classify = |map: AffineMap| (map.is_identity(), map.is_permutation(), map.is_projected_permutation());
    assert_eq!(classify(AffineMap::identity(2)), (true, true, true));
    assert_eq!(classify(AffineMap::new(2, 0, [D1, D0])), (false, true, true));
    assert_eq!(classify(AffineMap::new(2, 0, [D0])), (false, false, true));
    assert_eq!(classify(AffineMap::new(2, 0, [D1, D1])), (false, false, false));

    let set = IntegerSet::new(1, 1, vec![(D0, false), (D0 - S0, true)]);
    assert_shareable(&set);
    assert_eq!(set.to_string(), "(d0)[s0] : (d0 >= 0, d0 - s0 == 0)");
    assert_eq!([set.contains(&[2], &[2]), set.contains(&[2], &[1])], [Some(true), Some(false)]);
    assert_eq!(IntegerSet::new(1, 0, Vec::new()).to_string(), "(d0) : (0 == 0)");
}
