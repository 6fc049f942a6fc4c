//! `linalg.pack` and `linalg.unpack` as one `linalg.generic` over the destination, with no tensor in between.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::arith::{DivUIOp, RemUIOp};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, check_same_element};
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor;

use super::payload::{extract, extract_or_else, generate};
use crate::linalg::packing::Tiling;
use crate::linalg::structured::{identity_map, shape_of};
use crate::linalg::{GenericOp, PackOp, UnPackOp};

pub(super) fn decompose_pack(rewriter: &mut Rewriter<'_>, op: PackOp) -> Checked {
    let (source, dest, tiling) = (op.source(rewriter), op.dest(rewriter), op.tiling(rewriter));
    check_same_element(source.ty(rewriter), dest.ty(rewriter), rewriter)?;
    let padding = op.padding_value(rewriter).filter(|_| !tiling.divides(rewriter, shape_of(source, rewriter)));
    let packed = match source_map(rewriter, &tiling).filter(|_| padding.is_none()) {
        Some(map) => {
            let loops = shape_of(dest, rewriter).len();
            let (destinations, iterations) =
                ([(dest, identity_map(rewriter, loops))], vec![Iteration::Parallel; loops]);
            let copy =
                GenericOp::create(rewriter, &[(source, map)], &destinations, &iterations, |_, elements| [elements[0]]);
            copy.result_at(rewriter, 0)
        }
        None => gather_tiles(rewriter, [source, dest], &tiling, padding),
    };
    rewriter.replace(op, [packed]);
    Ok(())
}

/// For each dimension of the plain tensor, the outer one of the packed tensor.
fn outer_positions(tiling: &Tiling) -> Vec<usize> {
    let mut positions = vec![0; tiling.outer_dimensions().count()];
    for (position, dimension) in tiling.outer_dimensions().enumerate() {
        positions[dimension] = position;
    }
    positions
}

/// The map from the packed tensor's indices to the plain one's, if the tiles have static sizes.
fn source_map(ir: &Ir, tiling: &Tiling) -> Option<AffineMapAttr> {
    let mut indices: Vec<_> = outer_positions(tiling).into_iter().map(|outer| AffineExpr::dim(outer as u32)).collect();
    let mut loops = indices.len() as u32;
    for (dimension, tile) in tiling.tiles(ir) {
        let Mixed::Static(tile) = tile else { return None };
        indices[dimension] = &indices[dimension] * tile + AffineExpr::dim(loops);
        loops += 1;
    }
    Some(AffineMapAttr::new(ir, AffineMap::new(loops, 0, indices)))
}

fn gather_tiles(
    rewriter: &mut Rewriter<'_>,
    [source, dest]: [Value; 2],
    tiling: &Tiling,
    padding: Option<Value>,
) -> Value {
    let tiles = tiling.tiles(rewriter);
    let checked = tiles.iter().filter(|_| padding.is_some());
    let sizes: Vec<_> =
        checked.map(|&(dimension, _)| tensor::size(rewriter, source, dimension).value(rewriter)).collect();
    generate(rewriter, dest, |rewriter, packed| {
        let mut indices: Vec<_> = outer_positions(tiling).into_iter().map(|outer| packed[outer]).collect();
        for (&(dimension, tile), &inner) in tiles.iter().zip(&packed[packed.len() - tiles.len()..]) {
            let start = Mixed::Dynamic(indices[dimension]).times(rewriter, tile);
            indices[dimension] = start.plus(rewriter, Mixed::Dynamic(inner)).value(rewriter);
        }
        let Some(padding) = padding else { return extract(rewriter, source, &indices) };
        let limits: Vec<_> = tiles.iter().map(|&(dimension, _)| indices[dimension]).zip(sizes).collect();
        extract_or_else(rewriter, source, &indices, &limits, |_| padding)
    })
}

pub(super) fn decompose_unpack(rewriter: &mut Rewriter<'_>, op: UnPackOp) -> Checked {
    let (source, dest, tiling) = (op.source(rewriter), op.dest(rewriter), op.tiling(rewriter));
    check_same_element(source.ty(rewriter), dest.ty(rewriter), rewriter)?;
    let plain = generate(rewriter, dest, |rewriter, mut outer| {
        let mut inner = Vec::new();
        for (dimension, tile) in tiling.tiles(rewriter) {
            let (index, tile) = (outer[dimension], tile.value(rewriter));
            outer[dimension] = rewriter.create(DivUIOp::build(index, tile)).result(rewriter);
            inner.push(rewriter.create(RemUIOp::build(index, tile)).result(rewriter));
        }
        let indices: Vec<_> = tiling.outer_dimensions().map(|dimension| outer[dimension]).chain(inner).collect();
        extract(rewriter, source, &indices)
    });
    rewriter.replace(op, [plain]);
    Ok(())
}
