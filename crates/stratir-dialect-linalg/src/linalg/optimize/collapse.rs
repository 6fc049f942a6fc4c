//! Joins the loops of a structured op that go through memory as one loop would. Long loops suit vectors and threads.

use std::ops::Range;

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DYNAMIC, MemRefType};
use stratir::prelude::*;
use stratir_dialect_std::memref::{CollapseShapeOp, Strides};
use stratir_dialect_std::support::{collapsed_type, reassociation_of};
use stratir_dialect_tensor::interfaces::AnyStructured;

use super::cold::hot_nests;
use super::copy_payload;
use crate::linalg::structured::{input_count, is_tensor};
use crate::linalg::{GenericOp, IndexOp, static_loop_sizes, verify_structured};

/// Joins neighbouring loops of one kind, in each structured op on memrefs inside `root`, where every operand has both as
/// neighbouring dimensions without gaps, or has neither. The order of the iterations stays.
pub fn collapse_loops(rewriter: &mut Rewriter<'_>, root: Op) {
    for nest in hot_nests(rewriter, root) {
        let is_on_memrefs = !nest.operands(rewriter).any(|operand| is_tensor(operand, rewriter));
        if is_on_memrefs && verify_structured(rewriter, *nest).is_ok() {
            collapse(rewriter.before(nest), nest);
        }
    }
}

/// Whether a loop and the next go through an operand as one would.
fn are_joined(ir: &Ir, operand: Value, map: &AffineMap, outer: u32) -> bool {
    let uses = |index: &AffineExpr| {
        let mut is_used = false;
        index.visit(&mut |part| is_used |= part.as_dim().is_some_and(|own| own == outer || own == outer + 1));
        is_used
    };
    let places: Vec<_> = (0..map.results().len()).filter(|&at| uses(&map.results()[at])).collect();
    let [first, second] = places[..] else { return places.is_empty() };
    let ty = operand.ty_as::<MemRefType>(ir);
    let continues = |layout: Strides| {
        let strides = layout.strides();
        strides[second] != DYNAMIC && strides[second].checked_mul(ty.shape(ir)[second]) == Some(strides[first])
    };
    second == first + 1
        && [first, second].map(|at| map.results()[at].as_dim()) == [Some(outer), Some(outer + 1)]
        && !ty.shape(ir)[first..=second].contains(&DYNAMIC)
        && Strides::of(ir, ty).is_some_and(continues)
}

fn collapse(rewriter: &mut Rewriter<'_>, nest: AnyStructured) -> Option<()> {
    let ir: &Ir = rewriter;
    let (maps, iterations, sizes) = (nest.operand_maps(ir), nest.iterations(ir), static_loop_sizes(ir, nest));
    let counted: Vec<_> = nest.payload(ir).ops_of::<IndexOp>(ir).map(|index| index.dim(ir) as usize).collect();
    let joins_previous = |inner: usize| {
        inner > 0
            && iterations[inner - 1] == iterations[inner]
            && [inner - 1, inner].iter().all(|at| sizes[*at] > 0 && !counted.contains(at))
            && nest
                .operands(ir)
                .zip(&maps)
                .all(|(operand, map)| are_joined(ir, operand, map.value(ir), inner as u32 - 1))
    };
    let is_joined: Vec<_> = (0..sizes.len()).map(joins_previous).collect();
    // Vectors go along the last dimension, so one of size 1 is dropped.
    let is_unit_end = |operand: Value, map: &AffineMap, at: usize| {
        let ty = operand.ty_as::<MemRefType>(ir);
        let mut rest = ty.shape(ir)[at..].iter().zip(&map.results()[at..]);
        at > 0 && ty.layout(ir).is_none() && rest.all(|(&size, index)| size == 1 && index.as_constant() == Some(0))
    };
    let has_unit_end = |(operand, map): (Value, &AffineMapAttr)| {
        let map = map.value(ir);
        map.results().len().checked_sub(1).is_some_and(|last| is_unit_end(operand, map, last))
    };
    (is_joined.contains(&true) || nest.operands(ir).zip(&maps).any(has_unit_end)).then_some(())?;
    let kept: Vec<_> = (0..sizes.len()).filter(|&old| !is_joined[old]).collect();
    let renumbered = |old: usize| kept.partition_point(|&first| first <= old) - 1;
    let counters: Vec<_> = (0..sizes.len()).map(|old| AffineExpr::dim(renumbered(old) as u32)).collect();

    let mut views = Vec::new();
    for (operand, map) in nest.operands(ir).zip(&maps) {
        let (mut groups, mut indices) = (Vec::<Range<usize>>::new(), Vec::new());
        for (at, index) in map.value(ir).results().iter().enumerate() {
            let is_continued = index.as_dim().is_some_and(|own| is_joined[own as usize]);
            match groups.last_mut().filter(|_| is_continued || is_unit_end(operand, map.value(ir), at)) {
                Some(group) => group.end += 1,
                None => {
                    groups.push(at..at + 1);
                    indices.push(index.substitute(&counters, &[]));
                }
            }
        }
        let is_changed = groups.len() < map.value(ir).results().len();
        let ty = is_changed.then(|| collapsed_type(ir, operand.ty_as(ir), &groups)).transpose().ok()?;
        let view = ty.map(|ty| CollapseShapeOp::build(operand, reassociation_of(ir, &groups), ty));
        views.push((operand, view, AffineMapAttr::new(ir, AffineMap::new(kept.len() as u32, 0, indices))));
    }
    let operands: Vec<_> = views
        .into_iter()
        .map(|(operand, view, map)| (view.map_or(operand, |view| rewriter.create(view).result(rewriter)), map))
        .collect();
    let (inputs, destinations) = operands.split_at(input_count(*nest, rewriter));
    let iterations: Vec<_> = kept.iter().map(|&old| iterations[old]).collect();
    GenericOp::create(rewriter, inputs, destinations, &iterations, |rewriter, arguments| {
        let elements: Vec<_> = arguments.iter().copied().map(Some).collect();
        copy_payload(rewriter, nest, &elements, |rewriter, old| {
            rewriter.create(IndexOp::build(renumbered(old) as u64)).result(rewriter)
        })
    });
    rewriter.erase(*nest);
    Some(())
}
