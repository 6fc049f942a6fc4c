//! Affine expressions against direct evaluation, and spellings that `mlir-opt` 22 gives.

use std::collections::HashSet;

use fastrand::Rng;
use stratir::affine::{AffineBounds, AffineExpr, AffineMap, IntegerSet};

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
fn bounds_hold_and_simplifying_under_them_keeps_the_value() {
    let (mut random, mut shrunk) = (Rng::with_seed(2), 0);
    for round in 0..30_000 {
        let point = [(); 3].map(|()| random.i64(-20..=20));
        let reach = [1, 4, 30, i64::MAX][round as usize / 5 % 4];
        let [d0, d1, s0] =
            point.map(|at| at.saturating_sub(random.i64(0..reach))..=at.saturating_add(random.i64(0..=reach)));
        let bounds = AffineBounds::new([d0, d1], [s0]);
        let (expr, value) = random_expr(&mut random, round % 5 + 1, point);
        assert!(expr.range(&bounds).contains(&value), "{expr} at {point:?} in {bounds:?}");
        let simpler = expr.simplified(&bounds);
        assert_eq!(simpler.evaluate(&point[..2], &point[2..]), Some(value), "{expr} to {simpler} in {bounds:?}");
        shrunk += u32::from(simpler.size() < expr.size());
    }
    assert!(shrunk > 5_000);
}

#[test]
fn simplified_spellings() {
    let bounds = AffineBounds::new([i64::MIN..=i64::MAX, 0..=3], []);
    for (expr, printed) in [
        (D0 + S0 + D1 - D0, "d1 + s0"),
        ((D0 * 4 + D1).floor_div(4), "d0"),
        ((D0 * 4 + D1).modulo(8), "d1 + (d0 mod 2) * 4"),
        ((D1 + 9).modulo(8), "d1 + 1"),
        ((D1 + 1).ceil_div(4), "1"),
        (D0.floor_div(3).floor_div(5), "d0 floordiv 15"),
        (D0.floor_div(3).ceil_div(5), "(d0 floordiv 3) ceildiv 5"),
        (D0.floor_div(6) * 12 + S0 + D0.modulo(6) * 2, "d0 * 2 + s0"),
        ((D0 * i64::MAX + D1) * 2, "(d0 * 9223372036854775807 + d1) * 2"),
    ] {
        assert_eq!(expr.simplified(&bounds).to_string(), printed);
    }
}

#[test]
fn composing_is_applying_in_turn() {
    let mut random = Rng::with_seed(3);
    for _ in 0..5_000 {
        let mut random_map = || AffineMap::new(2, 1, [(); 2].map(|()| random_expr(&mut random, 2, [0; 3]).0));
        let (outer, inner) = (random_map(), random_map());
        let [a, b, first, second] = [(); 4].map(|()| random.i64(-20..=20));
        let expected = outer.evaluate(&inner.evaluate(&[a, b], &[second]).unwrap(), &[first]);
        let composed = outer.compose(&inner).unwrap();
        assert_eq!(composed.evaluate(&[a, b], &[first, second]), expected);

        let used = composed.used_inputs();
        let kept: Vec<_> = [a, b, first, second].into_iter().zip(used).filter(|x| x.1).map(|x| x.0).collect();
        let compressed = composed.without_unused_dims().without_unused_symbols();
        let (dims, symbols) = kept.split_at(compressed.dim_count() as usize);
        assert_eq!((compressed.input_count(), compressed.evaluate(dims, symbols)), (kept.len(), expected));
    }
    assert_eq!(AffineMap::identity(2).compose(&AffineMap::identity(3)), None);
}

#[test]
fn inverses_undo_permutations() {
    let mut random = Rng::with_seed(4);
    for rank in (0..6).cycle().take(300) {
        let mut order: Vec<u32> = (0..rank).collect();
        random.shuffle(&mut order);
        let permutation = AffineMap::of_dims(rank, order.clone());
        assert!(permutation.inverse().unwrap().compose(&permutation).unwrap().is_identity());
        order.truncate(random.usize(..=order.len()));
        let projection = AffineMap::of_dims(rank, order.clone());
        assert_eq!(projection.inverse().is_some(), order.len() == rank as usize);
        assert!(projection.compose(&projection.inverse_of_projection().unwrap()).unwrap().is_identity());
    }
    let inverse = AffineMap::new(2, 0, [0.into(), D1]).inverse_of_projection();
    assert_eq!(inverse.unwrap().to_string(), "(d0, d1) -> (0, d1)");
    assert_eq!(AffineMap::new(2, 0, [D1, D1]).inverse_of_projection(), None);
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
    assert_eq!(a.simplified(&AffineBounds::default()), a);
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
