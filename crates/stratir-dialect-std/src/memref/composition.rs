//! The patterns that make one view of a view of a view.

use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::cast::may_stand_for;
use super::regrouping::{Group, collapsed_type, expanded_type, joined_size, reassociation_of};
use super::strides::{product, sum};
use super::{CollapseShapeOp, ExpandShapeOp, ExtractStridedMetadataOp, Mixed, ReinterpretCastOp, StridedMemRef};
use super::{SubViewOp, TransposeOp, ranked, replace_and_cast, replace_by_cast, uncast};

/// The most views that a pattern may have to skip, one at a time.
const LONGEST_CHAIN: usize = 32;

/// Refuses if `op` is at the end of a long chain of views or casts, each the first operand of the next. To skip those from
/// there would take quadratic time, so such a chain is shortened from its start. In a graph region or an unreachable
/// block it may also be a cycle, which stays.
pub(crate) fn refuse_long_chain(op: Op, ir: &Ir) -> Rewrite {
    let is_link = |link: &Op| {
        let is_cast = link.operands(ir).len() == 1 && link.dialect(ir) == op.dialect(ir);
        is_cast || link.kind(ir) == op.kind(ir) || link.interface::<AnyView>(ir).is_some()
    };
    let before = |link: &Op| link.operands(ir).next()?.defining_op(ir).filter(is_link);
    NoMatch::unless(std::iter::successors(Some(op), before).nth(LONGEST_CHAIN).is_none(), "it ends a long chain")
}

/// The `T` that gives `op` its first operand.
pub(crate) fn inner_view<T: OpHandle>(op: impl Into<Op>, ir: &Ir) -> Result<T, NoMatch> {
    let op = op.into();
    let inner = op.operand(ir, 0).defined_by::<T>(ir).ok_or("the source is no such view")?;
    refuse_long_chain(op, ir)?;
    Ok(inner)
}

pub(crate) fn compose_subviews(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let inner: SubViewOp = inner_view(op, ir)?;
    let (dims, kept) = inner.kept_dimensions(ir).zip(op.kept_dimensions(ir)).ok_or("it is not valid")?;
    let (source, part, mut window) = (inner.source(ir), op.window(ir), inner.window(ir));
    let ([mut offsets, mut sizes, mut steps], [part_offsets, part_sizes, part_steps]) =
        (window.mixed(ir), part.mixed(ir));

    // The static numbers come first, since no op may be created until the type is known to do.
    for (at, &dim) in dims.iter().enumerate() {
        let [offsets, sizes, steps] = &mut window.numbers;
        offsets[dim] = sum(offsets[dim], product(part.numbers[0][at], steps[dim]));
        sizes[dim] = part.numbers[1][at];
        steps[dim] = product(steps[dim], part.numbers[2][at]);
    }
    let (whole, kept): (_, Vec<_>) = (ranked(source, ir), kept.into_iter().map(|at| dims[at]).collect());
    let is_inside = window.check_signs().is_ok() && window.check_inside(whole.shape(ir)).is_ok();
    NoMatch::unless(is_inside, "it reaches outside its source")?;
    let ty = window.readable_type_in(ir, whole, &kept).ok_or("no type says which dimensions are dropped")?;
    may_stand_for(ty, op, ir)?;

    for (at, &dim) in dims.iter().enumerate() {
        let shift = part_offsets[at].times(rewriter, steps[dim]);
        offsets[dim] = offsets[dim].plus(rewriter, shift);
        sizes[dim] = part_sizes[at];
        steps[dim] = steps[dim].times(rewriter, part_steps[at]);
    }
    for (list, items) in [offsets, sizes, steps].iter().enumerate() {
        window.values[list] = Mixed::open_values(rewriter, &window.numbers[list], items);
    }
    op.rebuild(rewriter, source, window, ty)
}

/// A reinterpretation needs only the buffer of its source. If it gives back what was taken apart, it is a cast.
pub(super) fn reinterpret_whole_source(op: ReinterpretCastOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    if let Ok(parts) = inner_view::<ExtractStridedMetadataOp>(op, ir) {
        let (whole, given) = (parts.source(ir), op.lists(ir).concat());
        let known = super::strides::numbers_of(ir, ranked(whole, ir)).into_iter().zip(parts.results(ir).skip(1));
        let is_same = |(item, (number, result))| item == Mixed::Dynamic(result) || item == Mixed::Static(number);
        if given.len() == known.len() && given.into_iter().zip(known).all(is_same) {
            may_stand_for(whole.ty(ir), op, ir)?;
            replace_by_cast(rewriter, op.into(), whole);
        } else {
            op.set_source(rewriter, whole);
        }
        return Ok(());
    }
    let whole = inner_view::<SubViewOp>(op, ir)
        .map(|view| view.source(ir))
        .or_else(|_| inner_view::<ExpandShapeOp>(op, ir).map(|view| view.source(ir)))
        .or_else(|_| inner_view::<CollapseShapeOp>(op, ir).map(|view| view.source(ir)))
        .or_else(|_| inner_view::<TransposeOp>(op, ir).map(|view| view.source(ir)))
        .or_else(|_| inner_view::<ReinterpretCastOp>(op, ir).map(|view| view.source(ir)))?;
    op.set_source(rewriter, whole);
    Ok(())
}

pub(super) fn compose_transposes(op: TransposeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let inner: TransposeOp = inner_view(op, ir)?;
    let (first, source) = (inner.permutation(ir).value(ir), inner.source(ir));
    let map = AffineMap::new(first.dim_count(), 0, op.order(ir).map(|dim| first.results()[dim].clone()));
    let permutation = AffineMapAttr::new(ir, map);
    op.set_permutation(rewriter, permutation);
    op.set_source(rewriter, source);
    Ok(())
}

/// Replaces `op` by the collapse of `source` in these groups.
fn collapse_instead(op: Op, rewriter: &mut Rewriter<'_>, source: Value, groups: &[Group]) -> Rewrite {
    let from = ranked(source, rewriter);
    if groups.len() == from.shape(rewriter).len() {
        may_stand_for(from, op, rewriter)?;
        replace_by_cast(rewriter, op, source);
        return Ok(());
    }
    let ty = collapsed_type(rewriter, from, groups).map_err(|_| "the dimensions are not contiguous")?;
    may_stand_for(ty, op, rewriter)?;
    replace_and_cast(rewriter, op, CollapseShapeOp::build(source, reassociation_of(rewriter, groups), ty));
    Ok(())
}

/// Replaces `op` by the expansion of `source` in these groups. Each new size is the product of some `factors`, and the
/// new type has `shape`.
fn expand_instead(
    op: Op,
    rewriter: &mut Rewriter<'_>,
    (source, groups): (Value, &[Group]),
    (shape, factors): (&[i64], &[&[Mixed]]),
) -> Rewrite {
    let from = ranked(source, rewriter);
    let totals = groups.iter().map(|group| joined_size(&shape[group.clone()]));
    NoMatch::unless(totals.eq(from.shape(rewriter).iter().copied()), "a size is static on only one side")?;
    NoMatch::unless(!groups.is_empty() || shape.iter().all(|&size| size == 1), "a size is not known to be 1")?;
    let ty = expanded_type(rewriter, from, groups, shape).map_err(|_| "the sizes are not valid")?;
    may_stand_for(ty, op, rewriter)?;
    let sizes: Vec<_> = factors.iter().map(|factors| Mixed::product(rewriter, factors)).collect();
    let values = Mixed::open_values(rewriter, shape, &sizes);
    let builder = ExpandShapeOp::build(source, reassociation_of(rewriter, groups), values, shape.to_vec(), ty);
    replace_and_cast(rewriter, op, builder);
    Ok(())
}

/// Replaces an expansion by that of `source` to `shape`.
fn expand_again(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>, source: (Value, &[Group]), shape: &[i64]) -> Rewrite {
    let sizes = op.sizes(rewriter);
    expand_instead(op.into(), rewriter, source, (shape, &sizes.chunks(1).collect::<Vec<_>>()))
}

/// The groups that join what `fine` joins, and then what `coarse` joins of that.
fn nest(coarse: &[Group], fine: &[Group]) -> Vec<Group> {
    coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect()
}

/// The reverse of [`nest`]: which of `fine` each of `joined` is made of, unless it splits one.
fn unnest(joined: &[Group], fine: &[Group]) -> Option<Vec<Group>> {
    let mut start = 0;
    let group = |whole: &Group| {
        let count = fine[start..].iter().position(|part| part.end == whole.end)? + 1;
        start += count;
        Some(start - count..start)
    };
    joined.iter().map(group).collect()
}

pub(super) fn compose_collapse(op: CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, groups): (&Ir, _) = (rewriter, op.groups(rewriter));
    if let Ok(inner) = inner_view::<CollapseShapeOp>(op, ir) {
        let (source, groups) = (inner.source(ir), nest(&groups, &inner.groups(ir)));
        let is_single = ranked(source, ir).shape(ir).iter().all(|&size| size == 1);
        NoMatch::unless(!groups.is_empty() || is_single, "a size is not known to be 1")?;
        return collapse_instead(op.into(), rewriter, source, &groups);
    }
    let inner: ExpandShapeOp = inner_view(op, ir)?;
    let (source, split) = (inner.source(ir), inner.groups(ir));
    if let Some(groups) = unnest(&groups, &split) {
        return collapse_instead(op.into(), rewriter, source, &groups);
    }
    let split = unnest(&split, &groups).ok_or("the groups cut across each other")?;
    let (shape, sizes) = (ranked(op.result(ir), ir).shape(ir).to_vec(), inner.sizes(ir));
    let factors: Vec<_> = groups.into_iter().map(|group| &sizes[group]).collect();
    expand_instead(op.into(), rewriter, (source, &split), (&shape, &factors))
}

pub(super) fn compose_expansion(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, groups): (&Ir, _) = (rewriter, op.groups(rewriter));
    let shape = ranked(op.result(ir), ir).shape(ir).to_vec();
    if let Ok(inner) = inner_view::<ExpandShapeOp>(op, ir) {
        let (source, groups) = (inner.source(ir), nest(&inner.groups(ir), &groups));
        return expand_again(op, rewriter, (source, &groups), &shape);
    }
    let inner: CollapseShapeOp = inner_view(op, ir)?;
    let (source, joined) = (inner.source(ir), inner.groups(ir));
    let old_shape = ranked(source, ir).shape(ir);
    if let Some(groups) = find_groups((&shape, &groups), (old_shape, &joined)) {
        return collapse_instead(op.into(), rewriter, source, &groups);
    }
    let groups = find_groups((old_shape, &joined), (&shape, &groups)).ok_or("no one reshape gives these sizes")?;
    expand_again(op, rewriter, (source, &groups), &shape)
}

/// How the shape `high` collapses to `low`, where each collapses to one and the same shape by its own groups.
fn find_groups((low, low_groups): (&[i64], &[Group]), (high, high_groups): (&[i64], &[Group])) -> Option<Vec<Group>> {
    // Beside a memref of rank 0 all sizes are 1, and are as good as one group.
    if low_groups.is_empty() && !low.is_empty() {
        let (all_low, all_high) = (0..low.len(), 0..high.len());
        return find_groups((low, &[all_low]), (high, &[all_high]));
    }
    let mut groups = Vec::new();
    for (targets, parts) in low_groups.iter().zip(high_groups) {
        // Sizes are matched from both ends. One of them takes what is left, so it may be open.
        let sizes = &low[targets.clone()];
        let open = sizes.iter().position(|&size| size == DYNAMIC).unwrap_or(sizes.len() - 1);
        let (mut rest, mut trailing) = (parts.clone(), Vec::new());
        let has_size = |group: Group, size: i64| size > 0 && joined_size(&high[group]) == size;
        for &size in &sizes[..open] {
            let end = (rest.start + 1..rest.end).find(|&end| has_size(rest.start..end, size))?;
            groups.push(rest.start..end);
            rest.start = end;
        }
        for &size in sizes[open + 1..].iter().rev() {
            let start = (rest.start + 1..rest.end).rfind(|&start| has_size(start..rest.end, size))?;
            trailing.push(start..rest.end);
            rest.end = start;
        }
        (!rest.is_empty()).then_some(())?;
        groups.push(rest);
        groups.extend(trailing.into_iter().rev());
    }
    Some(groups)
}

/// The source of a cast that only forgets sizes, offsets and strides.
fn more_static_source(cast: Value, ir: &Ir) -> Result<Value, NoMatch> {
    let source = uncast(cast, ir).filter(|source| StridedMemRef::accepts(source.ty(ir), ir)).ok_or("it is no cast")?;
    let numbers = |value| super::strides::numbers_of(ir, ranked(value, ir));
    let forgets = numbers(source).into_iter().zip(numbers(cast)).all(|(old, new)| old == new || new == DYNAMIC);
    NoMatch::unless(forgets, "the cast tells something new")?;
    Ok(source)
}

pub(super) fn collapse_before_cast(op: CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = more_static_source(op.source(rewriter), rewriter)?;
    collapse_instead(op.into(), rewriter, source, &op.groups(rewriter))
}

/// The most static shape that `op` can give to a memref of type `source`.
fn static_shape(op: ExpandShapeOp, ir: &Ir, source: MemRefType) -> Vec<i64> {
    let number = |size: Mixed| match size {
        Mixed::Static(number) if number >= 0 => number,
        _ => DYNAMIC,
    };
    let (old, mut shape): (_, Vec<_>) =
        (ranked(op.result(ir), ir).shape(ir), op.sizes(ir).into_iter().map(number).collect());
    for (group, &total) in op.groups(ir).into_iter().zip(source.shape(ir)) {
        // An open size must expand into at least one open size.
        if total == DYNAMIC && !shape[group.clone()].contains(&DYNAMIC) {
            shape[group.clone()].copy_from_slice(&old[group]);
        }
    }
    shape
}

pub(super) fn expand_before_cast(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = more_static_source(op.source(rewriter), rewriter)?;
    let shape = static_shape(op, rewriter, ranked(source, rewriter));
    expand_again(op, rewriter, (source, &op.groups(rewriter)), &shape)
}

pub(super) fn absorb_output_shape(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = op.source(rewriter);
    let shape = static_shape(op, rewriter, ranked(source, rewriter));
    NoMatch::unless(shape != ranked(op.result(rewriter), rewriter).shape(rewriter), "no more sizes are known")?;
    expand_again(op, rewriter, (source, &op.groups(rewriter)), &shape)
}
