//! The ops that make tensors, or only move their elements.

use stratir::affine::AffineExpr;
use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_dialect_std::arith;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::tensor::{ExtractSliceOp, PadOp};

use super::arrays::{computed, counter, fixed};
use super::code::{Code, Term, lowered_tensor};
use super::indexing::clamped_start;
use crate::ConstantOp;
use crate::node::{Node, Padding};
use crate::types::{ArrayType, Element};

/// Gives nothing for any other op.
pub(super) fn lower<'e>(code: Code<'e>, node: &Node, operands: &[Term<'e>]) -> Option<Term<'e>> {
    let ty = &node.results[0];
    let ones = vec![1; ty.rank()];
    let clamped = |starts: &[Term<'e>], sizes: &[i64]| {
        let room = node.operands[0].shape.iter().zip(sizes).map(|(whole, size)| whole - size);
        computed(&starts.iter().zip(room).map(|(&start, room)| clamped_start(start, room)).collect::<Vec<_>>())
    };
    Some(match node.name() {
        "constant" => constant(code, node.op, ty),
        "iota" => code.generate(ty, |position| position[node.dimension("iota_dimension")].converted(ty.element)),
        "broadcast_in_dim" => broadcast(operands[0], &node.dimensions("broadcast_dimensions"), ty),
        "reshape" => operands[0].reshaped(&ty.shape),
        "transpose" => operands[0].transposed(&node.dimensions("permutation")),
        "reverse" => reversed(operands[0], &node.dimensions("dimensions")),
        "slice" => operands[0].slice(&fixed(node.list("start_indices")), &ty.shape, node.list("strides")),
        "concatenate" => concatenate(operands, node.dimension("dimension"), ty),
        "pad" => padded(operands[0], operands[1], &Padding::of_pad(node)?),
        "dynamic_slice" => operands[0].slice(&clamped(&operands[1..], &ty.shape), &ty.shape, &ones),
        "dynamic_update_slice" => {
            operands[0].with_slice(&clamped(&operands[2..], &node.operands[1].shape), &ones, operands[1])
        }
        _ => return None,
    })
}

fn constant<'e>(code: Code<'e>, op: Op, ty: &ArrayType) -> Term<'e> {
    const CHECKED: &str = "the elements have been read before";
    let dense =
        code.edit(|ir| DenseElementsAttr::resolve(ir, ConstantOp::from_unchecked(op).value(ir))).expect(CHECKED);
    if code.edit(|ir| dense.is_splat(ir) || dense.count(ir) == 1) {
        return code.constant(ty.element, |ir| first_element(dense, ty.element, ir)).repeated(&ty.shape);
    }
    let value = code.edit(|rewriter| {
        let signless = match ty.element {
            Element::Unsigned(_) => {
                DenseElementsAttr::from_bytes(rewriter, lowered_tensor(ty, rewriter), dense.bytes(rewriter).to_vec())
                    .expect(CHECKED)
            }
            _ => dense,
        };
        rewriter.create(arith::ConstantOp::build(Attribute::from(signless))).result(rewriter)
    });
    code.term(value, ty.element)
}

/// The attribute for a scalar constant that has the first of some elements.
fn first_element(dense: DenseElementsAttr, element: Element, context: &Context) -> Attribute {
    let part = |at: usize| -> Attribute {
        let width = element.part().width();
        let bytes = dense.bytes(context).chunks(width.div_ceil(8) as usize).nth(at).expect("there is an element");
        match element.part() {
            Element::Float(format) => {
                let bits = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
                FloatAttr::new(context, Float::from_bits(format, bits)).into()
            }
            _ => IntegerAttr::new(context, element.lowered(context), Int::from_le_bytes(width, bytes)).into(),
        }
    };
    if element.is_complex() { ArrayAttr::new(context, [part(0), part(1)]).into() } else { part(0) }
}

fn broadcast<'e>(input: Term<'e>, dimensions: &[usize], ty: &ArrayType) -> Term<'e> {
    let shape = input.shape();
    if shape.is_empty() {
        return input.repeated(&ty.shape);
    } else if shape == ty.shape && dimensions.is_sorted() {
        return input;
    }
    let index = |(&at, size): (&usize, i64)| if size == ty.shape[at] { counter(at) } else { AffineExpr::constant(0) };
    input.code.gather(ty, &[(input, dimensions.iter().zip(shape).map(index).collect())], |elements| elements[0])
}

pub(super) fn reversed<'e>(input: Term<'e>, dimensions: &[usize]) -> Term<'e> {
    let (code, shape) = (input.code, input.shape());
    if dimensions.is_empty() {
        return input;
    }
    code.generate(&input.shaped(&shape), |position| {
        let mut indices = position.to_vec();
        for &at in dimensions {
            indices[at] = code.index(shape[at] - 1) - indices[at];
        }
        input.at(&indices)
    })
}

/// Puts each part into a new tensor, since the optimiser sees through that, and not through a `tensor.concat`.
fn concatenate<'e>(parts: &[Term<'e>], dimension: usize, ty: &ArrayType) -> Term<'e> {
    if let Some(rotated) = rearranged(parts, dimension, ty) {
        return rotated;
    }
    let (mut whole, mut offsets) = (parts[0].code.empty(ty), vec![0; ty.rank()]);
    for &part in parts {
        whole = whole.with_slice(&fixed(&offsets), &vec![1; ty.rank()], part);
        offsets[dimension] += part.shape()[dimension];
    }
    whole
}

/// A concatenation of slices of one tensor, such as a rotation, as a lookup in that. It can then be fused into its user.
fn rearranged<'e>(parts: &[Term<'e>], dimension: usize, ty: &ArrayType) -> Option<Term<'e>> {
    const MOST_PARTS: usize = 3;
    /// Along a row, the loop optimiser peels this many trips from each end, and vectorises the rest.
    const LONGEST_EDGE: i64 = 4;
    const SHORTEST_ROW: i64 = 16;
    let (code, last) = (parts[0].code, ty.rank() - 1);
    let sizes: Vec<_> = parts.iter().map(|part| part.shape()[dimension]).collect();
    let has_short_edges = sizes.iter().filter(|&&size| size > LONGEST_EDGE).count() == 1
        && sizes.split(|&size| size > LONGEST_EDGE).all(|edge| edge.iter().sum::<i64>() <= LONGEST_EDGE);
    (parts.len() <= MOST_PARTS && ty.shape[last] >= SHORTEST_ROW && (dimension < last || has_short_edges))
        .then_some(())?;
    let with_start = |part: &Term<'e>, ir: &Ir| {
        let Some(slice) = part.value.defined_by::<ExtractSliceOp>(ir) else { return Some((part.value, 0)) };
        let ([offsets, sizes, strides], source) = (slice.lists(ir), slice.operand(ir, 0));
        let shape = source.ty(ir).ranked_shape(ir).filter(|shape| shape.len() == ty.rank())?;
        let is_whole =
            |at: usize| at == dimension || offsets[at] == Mixed::Static(0) && sizes[at] == Mixed::Static(shape[at]);
        let is_plain = strides.iter().all(|&stride| stride == Mixed::Static(1)) && (0..shape.len()).all(is_whole);
        match offsets[dimension] {
            Mixed::Static(start) if is_plain => Some((source, start)),
            _ => None,
        }
    };
    let starts = code.edit(|ir| parts.iter().map(|part| with_start(part, ir)).collect::<Option<Vec<_>>>())?;
    let source = starts.iter().all(|start| start.0 == starts[0].0).then(|| code.term(starts[0].0, ty.element))?;
    Some(code.generate(ty, |position| {
        let (own, mut indices, mut first) = (position[dimension], position.to_vec(), 0);
        for (&(_, start), size) in starts.iter().zip(sizes) {
            let inside = own + (start - first);
            indices[dimension] = if first == 0 { inside } else { own.below(first).select(indices[dimension], inside) };
            first += size;
        }
        source.at(&indices)
    }))
}

/// The result must have some element.
pub(super) fn padded<'e>(input: Term<'e>, value: Term<'e>, paddings: &[Padding]) -> Term<'e> {
    let old = input.shape();
    let shape: Vec<_> = paddings.iter().zip(&old).map(|(padding, &size)| padding.padded(size) as i64).collect();
    let (mut firsts, mut counts, mut places, mut steps) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, padding) in paddings.iter().enumerate() {
        // Element `i` goes to `low + i * step`, and is dropped if that is outside.
        let (low, step) = (i128::from(padding.low), i128::from(padding.interior) + 1);
        let first_at = |place: i64| (i128::from(place) - low + step - 1).div_euclid(step).clamp(0, old[at].into());
        let (first, end) = (first_at(0), first_at(shape[at]));
        if first == end {
            return value.repeated(&shape);
        }
        firsts.push(first as i64);
        counts.push((end - first) as i64);
        places.push((low + first * step) as i64);
        steps.push(if end - first > 1 { step as i64 } else { 1 });
    }
    let kept = input.slice(&fixed(&firsts), &counts, &vec![1; old.len()]);
    if counts == shape {
        return kept;
    } else if steps.iter().any(|&step| step > 1) {
        return value.repeated(&shape).with_slice(&fixed(&places), &steps, kept);
    }
    let after: Vec<_> = (0..shape.len()).map(|at| shape[at] - places[at] - counts[at]).collect();
    kept.derive(|rewriter| *PadOp::create(rewriter, kept.value, [&fixed(&places), &fixed(&after)], value.value))
}
