//! The canonicalizations that all structured ops share.

use stratir::builtin::{AffineMapAttr, DYNAMIC, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{self, cast_to};

use super::checks::check_maps;
use super::fills::{fill_instead_of_moving, simplify_users_of_fill, skip_overwritten_fills};
use super::structured::{destinations_of, input_count, is_memref, is_tensor, plain_indices, shape_of};
use super::{BroadcastOp, MapOp, ReduceOp, TransposeOp, static_loop_sizes};

/// The one pattern of each structured op, so that a hundred ops do not each have a copy of all the others.
pub(super) fn simplify(op: impl Into<Op>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    try_each(op.into(), rewriter)
}

fn try_each(op: Op, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: AnyStructured = op.interface(rewriter).ok_or("it is not structured")?;
    let maps = op.operand_maps(rewriter);
    erase_without_iterations(op, rewriter)
        .or_else(|_| erase_identity(op, &maps, rewriter))
        .or_else(|_| skip_memref_casts(op, &maps, rewriter))
        .or_else(|_| refine_tensors(op, &maps, rewriter))
        .or_else(|_| fill_instead_of_moving(op, &maps, rewriter))
        .or_else(|_| skip_overwritten_fills(op, &maps, rewriter))
        .or_else(|_| simplify_users_of_fill(op, rewriter))
}

/// Replaces the op's results by tensors whose types may say more or less about their sizes.
fn replace_by_casts(rewriter: &mut Rewriter<'_>, op: Op, tensors: Vec<Value>) -> Rewrite {
    // Code that cannot be reached may use its own results.
    NoMatch::unless(tensors.iter().all(|tensor| tensor.defining_op(rewriter) != Some(op)), "it is its own operand")?;
    let types: Vec<_> = op.results(rewriter).types().collect();
    let values: Vec<_> = tensors.into_iter().zip(types).map(|(tensor, ty)| cast_to(rewriter, tensor, ty)).collect();
    rewriter.replace(op, values);
    Ok(())
}

fn erase_without_iterations(op: AnyStructured, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    NoMatch::unless(op.operands(ir).any(|operand| shape_of(operand, ir).contains(&0)), "no operand is empty")?;
    NoMatch::unless(static_loop_sizes(ir, op).contains(&0), "no loop is empty")?;
    let unchanged = destinations_of(*op, ir).filter(|&destination| is_tensor(destination, ir)).collect();
    replace_by_casts(rewriter, *op, unchanged)
}

/// The operand whose element the payload gives to each destination, if it does nothing else.
pub(super) fn moved_operands(op: AnyStructured, ir: &Ir) -> Option<Vec<usize>> {
    let payload = op.payload(ir);
    let end = payload.first_op(ir).filter(|first| first.next(ir).is_none())?;
    end.operands(ir).map(|value| (value.argument_of(ir) == Some(payload)).then(|| value.index(ir))).collect()
}

/// An op that copies whole operands is those tensors, or does nothing if it copies a memref to itself.
fn erase_identity(op: AnyStructured, maps: &[AffineMapAttr], rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let sources = moved_operands(op, ir).ok_or("it computes")?;
    let mut tensors = Vec::new();
    for (to, from) in (input_count(*op, ir)..).zip(sources) {
        let (source, destination) = (op.operand(ir, from), op.operand(ir, to));
        let is_whole = from == to || maps[from] == maps[to] && maps[to].value(ir).is_permutation();
        NoMatch::unless(is_whole, "it rearranges elements")?;
        if is_memref(destination, ir) {
            // Another destination in the same buffer could only be given its own elements too.
            NoMatch::unless(source == destination, "it copies a buffer")?;
        } else {
            NoMatch::unless(can_cast(ir, source.ty(ir), destination.ty(ir)), "the types differ")?;
            tensors.push(source);
        }
    }
    replace_by_casts(rewriter, *op, tensors)
}

fn can_cast(context: &Context, from: Type, to: Type) -> bool {
    let encoding = |ty: Type| ty.cast::<RankedTensorType>(context).map(|tensor| tensor.encoding(context));
    encoding(from) == encoding(to) && stratir::builtin::are_compatible(from, to, context)
}

/// The ranked memref that `value` is a cast of, or else itself.
pub(super) fn uncast_memref(value: Value, ir: &Ir) -> Value {
    let source = value.defined_by::<memref::CastOp>(ir).map(|cast| cast.source(ir));
    // A chain of casts folds first, so a cycle of them is not followed.
    source.filter(|&source| is_memref(source, ir) && source.defined_by::<memref::CastOp>(ir).is_none()).unwrap_or(value)
}

/// The tensor that `value` is a cast of, if that only forgets sizes, or else itself.
pub(super) fn uncast_tensor(value: Value, ir: &Ir) -> Value {
    let cast = value.defined_by::<tensor::CastOp>(ir).filter(|cast| cast.only_forgets(ir));
    cast.map(|cast| cast.source(ir)).filter(|source| source.ty(ir) != value.ty(ir)).unwrap_or(value)
}

/// Whether the op's verifier wants `?` in the same places of all its operands.
fn needs_equal_shapes(op: Op, ir: &Ir) -> bool {
    op.is::<MapOp>(ir) || op.is::<ReduceOp>(ir) || op.is::<TransposeOp>(ir) || op.is::<BroadcastOp>(ir)
}

fn skip_memref_casts(op: AnyStructured, maps: &[AffineMapAttr], rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    NoMatch::unless(op.operands(ir).any(|operand| uncast_memref(operand, ir) != operand), "no operand is a cast")?;
    let sources: Vec<_> = op.operands(ir).map(|operand| uncast_memref(operand, ir)).collect();
    let shapes: Vec<_> = sources.iter().map(|&source| shape_of(source, ir)).collect();
    let keeps_shapes = op.operands(ir).map(|operand| shape_of(operand, ir)).eq(shapes.iter().copied());
    NoMatch::unless(keeps_shapes || !needs_equal_shapes(*op, ir), "the shapes must stay equal")?;
    NoMatch::unless(check_maps(ir, op.iterations(ir).len(), maps, &shapes).is_ok(), "the sizes disagree")?;
    rewriter.set_operands(*op, sources);
    Ok(())
}

/// The sizes that a cast promises `result` to have, if it is its only user and is sure to run.
fn promised_shape(result: Value, ir: &Ir) -> Option<&[i64]> {
    let cast = result.users(ir).next().filter(|_| result.has_one_use(ir))?.cast::<tensor::CastOp>(ir)?;
    cast.result(ir).ty(ir).ranked_shape(ir).filter(|_| cast.block(ir) == result.block(ir))
}

/// Gives each tensor all the sizes that are known from the other operands, and from casts before and after the op.
fn refine_tensors(op: AnyStructured, maps: &[AffineMapAttr], rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let is_open = |operand: Value| is_tensor(operand, ir) && shape_of(operand, ir).contains(&DYNAMIC);
    NoMatch::unless(op.operands(ir).any(is_open), "no tensor has an open size")?;
    let sources: Vec<_> = op.operands(ir).map(|operand| uncast_tensor(operand, ir)).collect();
    let mut shapes: Vec<_> = sources.iter().map(|&source| shape_of(source, ir).to_vec()).collect();
    for (shape, result) in shapes[input_count(*op, ir)..].iter_mut().zip(op.results(ir)) {
        for (size, &promised) in shape.iter_mut().zip(promised_shape(result, ir).unwrap_or_default()) {
            *size = if *size == DYNAMIC { promised } else { *size };
        }
    }

    let mut sizes = vec![DYNAMIC; op.iterations(ir).len()];
    for (counter, operand, dimension) in plain_indices(ir, maps) {
        let size = shapes[operand][dimension];
        if size != DYNAMIC {
            NoMatch::unless([DYNAMIC, size].contains(&sizes[counter]), "the sizes disagree")?;
            sizes[counter] = size;
        }
    }
    for (counter, operand, dimension) in plain_indices(ir, maps) {
        shapes[operand][dimension] = sizes[counter];
    }
    let refined: Vec<_> = shapes.iter().map(Vec::as_slice).collect();
    let is_unchanged = op.operands(ir).map(|operand| shape_of(operand, ir)).eq(refined.iter().copied());
    NoMatch::unless(!is_unchanged, "nothing more is known")?;
    NoMatch::unless(check_maps(ir, sizes.len(), maps, &refined).is_ok(), "the sizes disagree")?;

    for (index, (source, shape)) in sources.into_iter().zip(shapes).enumerate() {
        if let Some(old) = source.ty(rewriter).cast::<RankedTensorType>(rewriter) {
            let ty = RankedTensorType::new(rewriter, shape, old.element_type(rewriter), old.encoding(rewriter));
            let operand = cast_to(rewriter, source, ty.into());
            rewriter.set_operand(*op, index, operand);
        }
    }
    follow_destinations(rewriter, *op);
    Ok(())
}

/// Gives each result the type of its destination, and casts it back for its users.
pub(super) fn follow_destinations(rewriter: &mut Rewriter<'_>, op: Op) {
    let pairs: Vec<_> = op.results(rewriter).zip(destinations_of(op, rewriter).types()).collect();
    rewriter.set_insertion_point(InsertPoint::After(op));
    for (result, ty) in pairs {
        let old = result.ty(rewriter);
        if old != ty {
            rewriter.set_type(result, ty);
            let cast = rewriter.create(tensor::CastOp::build(result, old));
            rewriter.replace_uses_if(result, cast.result(rewriter), |_, used| used.op() != *cast);
        }
    }
}
