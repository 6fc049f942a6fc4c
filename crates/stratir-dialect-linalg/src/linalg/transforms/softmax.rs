//! `linalg.softmax` as four loop nests.

use stratir::builtin::{AffineMapAttr, MemRefType};
use stratir::num::Float;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, DivFOp, MaximumFOp, SubFOp};
use stratir_dialect_std::math::ExpOp;
use stratir_dialect_std::memref::{AllocOp, DeallocOp, Mixed};
use stratir_dialect_std::support::{Checked, require};
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor::{self, EmptyOp};

use crate::linalg::scalar::float_constant;
use crate::linalg::structured::{identity_map, is_memref, map_of};
use crate::linalg::{FillOp, GenericOp, SoftmaxOp};

type Indexed = (Value, AffineMapAttr);

/// Creates a nest with one destination, and gives that as updated.
fn update<B: Build>(
    rewriter: &mut Rewriter<'_>,
    inputs: &[Indexed],
    destination: Indexed,
    iterations: &[Iteration],
    last: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> B,
) -> Indexed {
    let op = GenericOp::create(rewriter, inputs, &[destination], iterations, |rewriter, elements| {
        let builder = last(rewriter, elements);
        let last: Op = rewriter.create(builder).into();
        [last.result_at(rewriter, 0)]
    });
    (op.results(rewriter).next().unwrap_or(destination.0), destination.1)
}

fn filled(rewriter: &mut Rewriter<'_>, value: Float, (destination, map): Indexed) -> Indexed {
    let value = float_constant(rewriter, value);
    (FillOp::create(rewriter, value, destination).results(rewriter).next().unwrap_or(destination), map)
}

pub(super) fn decompose(rewriter: &mut Rewriter<'_>, op: SoftmaxOp) -> Checked {
    let (input, output, along) = (op.input(rewriter), op.output(rewriter), op.dimension(rewriter) as usize);
    let (element, on_memrefs) = (input.ty(rewriter).element_or_self(rewriter), is_memref(output, rewriter));
    let format = element.float_format(rewriter).filter(|format| format.has_sign()).ok_or("needs signed floats")?;
    require!(is_memref(input, rewriter) == on_memrefs, "needs either tensors or memrefs, not both")?;

    let mut sizes = tensor::sizes(rewriter, input);
    let rank = sizes.len();
    sizes.remove(along);
    let scratch = if on_memrefs {
        let (shape, open) = Mixed::split(rewriter, &sizes, 0);
        let alloc: Op =
            rewriter.create(AllocOp::build(MemRefType::new(rewriter, &shape, element)).dynamic_sizes(open)).into();
        alloc.result_at(rewriter, 0)
    } else {
        EmptyOp::create(rewriter, &sizes, element).result(rewriter)
    };
    let whole = identity_map(rewriter, rank);
    let rows = (scratch, map_of(rewriter, rank, (0..rank).filter(|&counter| counter != along)));
    let parallel = vec![Iteration::Parallel; rank];
    let mut reducing = parallel.clone();
    reducing[along] = Iteration::Reduction;

    // Taking the maximum away changes no quotient, and keeps each power from overflowing.
    let least = if format.has_infinity() { Float::infinity(format) } else { Float::largest(format) }.neg();
    let start = filled(rewriter, least, rows);
    let maxima = update(rewriter, &[(input, whole)], start, &reducing, |_, x| MaximumFOp::build(x[1], x[0]));
    let powers = update(rewriter, &[(input, whole), maxima], (output, whole), &parallel, |rewriter, x| {
        ExpOp::build(rewriter.create(SubFOp::build(x[0], x[1])).result(rewriter))
    });
    let start = filled(rewriter, Float::zero(format), rows);
    let sums = update(rewriter, &[powers], start, &reducing, |_, x| AddFOp::build(x[1], x[0]));
    let (quotients, _) = update(rewriter, &[sums], powers, &parallel, |_, x| DivFOp::build(x[1], x[0]));
    if on_memrefs {
        rewriter.create(DeallocOp::build(scratch));
    }
    rewriter.replace(op, (!on_memrefs).then_some(quotients));
    Ok(())
}
