//! Simplifying the maps of ops, with what is known of their operands.

use std::ops::RangeInclusive;

use stratir::affine::{AffineBinaryOp, AffineBounds, AffineExpr, AffineExprKind};
use stratir::prelude::*;
use stratir_dialect_std::support::constant_index;

use super::arithmetic::{is_total, lone_operand};
use super::bound_map::Inputs;
use super::ranges::bounds_of;
use super::roles::{Role, Roles};
use super::{AnyUsesMaps, ApplyOp, BoundMap, UsesMaps};

/// No larger expression is made by composition. In a chain whose maps use an operand twice, they would double each time.
const LARGEST_COMPOSED: u32 = 64;
/// Bounds are compared in pairs, if there are no more than these.
const MOST_COMPARED: usize = 16;

/// Which of several results counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extreme {
    Min,
    Max,
}

impl Extreme {
    pub(super) fn of(self, numbers: impl IntoIterator<Item = i64>) -> Option<i64> {
        if self == Self::Min { numbers.into_iter().min() } else { numbers.into_iter().max() }
    }
}

/// Whether no divisor depends on a dimension, and at most one factor of each product does.
fn is_affine(expr: &AffineExpr) -> bool {
    let mut is_affine = true;
    expr.visit(&mut |inner| {
        is_affine &= match inner.kind() {
            AffineExprKind::Binary(AffineBinaryOp::Add, ..) => true,
            AffineExprKind::Binary(AffineBinaryOp::Mul, lhs, _) if lhs.is_symbolic_or_constant() => true,
            AffineExprKind::Binary(_, _, rhs) => rhs.is_symbolic_or_constant(),
            _ => true,
        };
    });
    is_affine
}

/// Replaces each operand of `map` by what `replace` makes of it and of whether it is a symbol there. Gives `None` if the
/// result is not affine.
fn rebind(map: &BoundMap, mut replace: impl FnMut(&mut Inputs, Value, bool) -> AffineExpr) -> Option<BoundMap> {
    let mut inputs = Inputs::default();
    let dims: Vec<_> = map.dims().iter().map(|&value| replace(&mut inputs, value, false)).collect();
    let symbols: Vec<_> = map.symbols().iter().map(|&value| replace(&mut inputs, value, true)).collect();
    let bound = inputs.bind(map.results().iter().map(|result| result.substitute(&dims, &symbols)));
    bound.results().iter().all(is_affine).then_some(bound)
}

/// The map with each symbol that is only a valid dimension made one, if it is then still affine.
pub(super) fn without_dims_as_symbols(ir: &Ir, map: &BoundMap, roles: &mut Roles) -> Option<BoundMap> {
    rebind(
        map,
        |inputs, value, is_symbol| {
            if is_symbol && roles.of(ir, value) != Role::Dim { inputs.symbol(value) } else { inputs.dim(value) }
        },
    )
}

fn without_unused(map: BoundMap) -> BoundMap {
    let used = map.map().used_inputs();
    if !used.contains(&false) {
        return map;
    }
    let operands = map.values().zip(used).filter_map(|(value, is_used)| is_used.then_some(value));
    BoundMap::new(map.map().without_unused_dims().without_unused_symbols(), operands)
}

fn size(map: &BoundMap) -> u64 {
    map.results().iter().map(|result| u64::from(result.size())).sum()
}

/// Whether no op of its own kind gives an operand of `op`. Only such an op is merged into its users: in a graph region
/// or an unreachable block, others may form a cycle.
fn starts_chain(ir: &Ir, op: Op) -> bool {
    op.operands(ir).filter_map(|value| value.defining_op(ir)).all(|earlier| earlier.kind(ir) != op.kind(ir))
}

/// The `affine.apply` that gives `value`, if its map may take the place of that in other maps.
fn composable(ir: &Ir, value: Value) -> Option<ApplyOp> {
    let apply = value.defined_by::<ApplyOp>(ir)?;
    let is_small = apply.map(ir).value(ir).results()[0].size() <= LARGEST_COMPOSED;
    (is_small && starts_chain(ir, apply.into())).then_some(apply)
}

/// The map with constant operands filled in, each value named once and in its best role, and, if it `composes`, the
/// maps of its operands put in their places.
fn with_plain_operands(ir: &Ir, map: &BoundMap, composes: bool) -> Option<BoundMap> {
    let mut roles = Roles::at_a_glance();
    let mut name = |inputs: &mut Inputs, value: Value, is_symbol: bool| {
        if let Some(number) = constant_index(&FoldContext::new(ir), value) {
            return AffineExpr::constant(number);
        }
        match roles.of(ir, value) {
            Role::Symbol => inputs.symbol(value),
            Role::Neither if is_symbol => inputs.symbol(value),
            _ => inputs.dim(value),
        }
    };
    rebind(map, |inputs, value, is_symbol| {
        let Some(apply) = composable(ir, value).filter(|_| composes) else {
            return name(inputs, value, is_symbol);
        };
        let inner = apply.bound_map(ir);
        let dims: Vec<_> = inner.dims().iter().map(|&value| name(inputs, value, is_symbol)).collect();
        let symbols: Vec<_> = inner.symbols().iter().map(|&value| name(inputs, value, true)).collect();
        inner.results()[0].substitute(&dims, &symbols)
    })
}

/// The map with each result replaced by its simplified form, where that is smaller.
pub(super) fn with_simpler_results(map: &BoundMap, bounds: &AffineBounds) -> BoundMap {
    map.with_results(map.results().iter().map(|result| {
        let simplified = result.simplified(bounds);
        if simplified.size() < result.size() { simplified } else { result.clone() }
    }))
}

/// A better form of a map. Each step composes, shrinks the map or settles a role, so repeating it ends.
fn improved(ir: &Ir, map: &BoundMap) -> Option<BoundMap> {
    let simplify = |map: BoundMap| without_unused(with_simpler_results(&map, &bounds_of(ir, &map)));
    if map.values().any(|value| composable(ir, value).is_some())
        && let Some(composed) = with_plain_operands(ir, map, true).map(simplify)
        && composed.results().iter().all(|result| result.size() <= LARGEST_COMPOSED)
    {
        return Some(composed);
    }
    let plain = simplify(with_plain_operands(ir, map, false).unwrap_or_else(|| map.clone()));
    (plain.dims() != map.dims() || plain.symbols() != map.symbols() || size(&plain) < size(map)).then_some(plain)
}

pub(super) fn simplify_maps(op: impl OpHandle + UsesMaps, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (mut maps, mut is_changed) = (op.bound_maps(rewriter), false);
    for map in maps.iter_mut().filter(|map| !map.operands().is_empty()) {
        if let Some(better) = improved(rewriter, map) {
            (*map, is_changed) = (better, true);
        }
    }
    NoMatch::unless(is_changed, "its maps are as simple as they get")?;
    op.set_bound_maps(rewriter, &maps);
    Ok(())
}

fn range_of_difference(lhs: &AffineExpr, rhs: &AffineExpr, bounds: &AffineBounds) -> RangeInclusive<i64> {
    // The operators would wrap such constants around.
    let is_moderate = |expr: &AffineExpr| {
        let mut is_moderate = true;
        expr.visit(&mut |inner| is_moderate &= inner.as_constant().is_none_or(|it| it.unsigned_abs() < 1 << 62));
        is_moderate
    };
    if is_moderate(lhs) && is_moderate(rhs) {
        (lhs - rhs).simplified(bounds).range(bounds)
    } else {
        i64::MIN..=i64::MAX
    }
}

/// The map without the results that are never alone the extreme one, if there are any.
pub(super) fn without_redundant(ir: &Ir, map: &BoundMap, extreme: Extreme) -> Option<BoundMap> {
    if !(2..=MOST_COMPARED).contains(&map.results().len()) {
        return None;
    }
    let bounds = bounds_of(ir, map);
    let covers = |first: &AffineExpr, second: &AffineExpr| {
        let difference = range_of_difference(first, second, &bounds);
        if extreme == Extreme::Min { *difference.end() <= 0 } else { *difference.start() >= 0 }
    };
    let mut kept = Vec::<AffineExpr>::new();
    for result in map.results() {
        if !kept.iter().any(|other| covers(other, result)) {
            kept.retain(|other| !covers(result, other));
            kept.push(result.clone());
        }
    }
    (kept.len() < map.results().len()).then(|| without_unused(map.with_results(kept)))
}

/// Where a result of a minimum is another minimum, the map with the results of that one in its place. Likewise for maxima.
fn with_inner_extreme(ir: &Ir, op: Op, map: &BoundMap) -> Option<BoundMap> {
    let (place, inner) = map.results().iter().enumerate().find_map(|(place, result)| {
        let inner = map.operands()[lone_operand(result, map.map().dim_count())?].defining_op(ir)?;
        (inner.kind(ir) == op.kind(ir) && starts_chain(ir, inner)).then_some((place, inner))
    })?;
    let inner = inner.interface::<AnyUsesMaps>(ir)?.bound_maps(ir).pop()?;
    let mut others = map.results().to_vec();
    others.remove(place);
    let is_suitable = others.len() + inner.results().len() <= MOST_COMPARED && inner.results().iter().all(is_total);
    is_suitable.then(|| without_unused(BoundMap::concat([&map.with_results(others), &inner])))
}

/// Simplifies an `affine.min` or `affine.max`, whose map is `map`.
pub(super) fn simplify_extreme(op: Op, map: BoundMap, extreme: Extreme, rewriter: &mut Rewriter<'_>) -> Rewrite {
    if map.results().len() == 1 {
        let map = without_dims_as_symbols(rewriter, &map, &mut Roles::at_a_glance()).ok_or("it is not affine")?;
        rewriter.replace_with(op, ApplyOp::build(map.attribute(rewriter), map.values()));
        return Ok(());
    }
    let better = without_redundant(rewriter, &map, extreme).or_else(|| with_inner_extreme(rewriter, op, &map));
    let better = better.ok_or("each result may decide")?;
    rewriter.set_attribute(op, "map", better.attribute(rewriter));
    rewriter.set_operands(op, better.values());
    Ok(())
}

/// What is known of the number of values that a counter takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trips {
    Zero,
    One,
    AtLeastOne,
    Unknown,
}

impl Trips {
    pub(super) fn of(ir: &Ir, lower: &BoundMap, upper: &BoundMap, step: i64) -> Self {
        if step <= 0 || lower.results().len() + upper.results().len() > MOST_COMPARED {
            return Self::Unknown;
        }
        let both = BoundMap::concat([lower, upper]);
        let (bounds, (firsts, ends)) = (bounds_of(ir, &both), both.results().split_at(lower.results().len()));
        // The span of the loop is the least of those between any two bounds.
        let (mut least, mut greatest) = (i64::MAX, i64::MAX);
        for (first, end) in firsts.iter().flat_map(|first| ends.iter().map(move |end| (first, end))) {
            let span = range_of_difference(end, first, &bounds);
            (least, greatest) = (least.min(*span.start()), greatest.min(*span.end()));
        }
        if greatest <= 0 {
            Self::Zero
        } else if least <= 0 {
            Self::Unknown
        } else if greatest <= step && greatest < i64::MAX {
            Self::One
        } else {
            Self::AtLeastOne
        }
    }
}
