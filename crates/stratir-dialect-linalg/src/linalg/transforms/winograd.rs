//! The Winograd transforms, each as two products with a constant matrix: one for the rows and one for the columns.
//!
//! Such matrices can be scaled and ordered in many ways. These give the tiles that MLIR's give, so that a filter which
//! one compiler transformed can meet an input from the other.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DYNAMIC, DenseElementsAttr, RankedTensorType};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, ConstantOp, MulFOp};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, require};
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor::{self, EmptyOp};

use crate::linalg::scalar::float_constant;
use crate::linalg::structured::shape_of;
use crate::linalg::{FillOp, GenericOp, WinogradFmr};
use crate::linalg::{WinogradFilterTransformOp, WinogradInputTransformOp, WinogradOutputTransformOp};

/// A matrix of fractions with one denominator.
#[derive(Clone, Copy)]
struct Matrix {
    rows: &'static [&'static [i8]],
    denominator: u8,
}

/// For a direction that is left as it is.
const ONE: Matrix = Matrix { rows: &[&[1]], denominator: 1 };

/// `G`
fn filter_matrix(fmr: WinogradFmr) -> Matrix {
    match fmr {
        WinogradFmr::F2R3 => Matrix { rows: &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]], denominator: 2 },
        WinogradFmr::F4R3 => Matrix {
            rows: &[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]],
            denominator: 12,
        },
        WinogradFmr::F2R5 => Matrix {
            rows: &[
                &[60, 0, 0, 0, 0],
                &[10, -10, 10, -10, 10],
                &[-10, -10, -10, -10, -10],
                &[-16, 8, -4, 2, -1],
                &[1, 2, 4, 8, 16],
                &[0, 0, 0, 0, 60],
            ],
            denominator: 60,
        },
    }
}

/// `Bᵀ`
fn input_matrix(fmr: WinogradFmr) -> Matrix {
    match fmr {
        WinogradFmr::F2R3 => {
            Matrix { rows: &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]], denominator: 1 }
        }
        WinogradFmr::F4R3 => Matrix {
            rows: &[
                &[4, 0, -5, 0, 1, 0],
                &[0, 4, -4, -1, 1, 0],
                &[0, -4, -4, 1, 1, 0],
                &[0, 4, -2, -4, 2, 0],
                &[0, -4, -2, 4, 2, 0],
                &[0, 4, 0, -5, 0, 1],
            ],
            denominator: 16,
        },
        WinogradFmr::F2R5 => Matrix {
            rows: &[
                &[2, 3, -4, -3, 2, 0],
                &[0, 2, 1, -5, 2, 0],
                &[0, -2, -5, -1, 2, 0],
                &[0, 4, -2, -4, 2, 0],
                &[0, -2, -4, 2, 4, 0],
                &[0, 2, 3, -4, -3, 2],
            ],
            denominator: 16,
        },
    }
}

/// `Aᵀ`
fn output_matrix(fmr: WinogradFmr) -> Matrix {
    let rows: &[&[i8]] = match fmr {
        WinogradFmr::F2R3 => &[&[1, 1, 1, 0], &[0, -1, 1, 1]],
        WinogradFmr::F4R3 => {
            &[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]]
        }
        WinogradFmr::F2R5 => &[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]],
    };
    Matrix { rows, denominator: 1 }
}

impl Matrix {
    fn height(self) -> i64 {
        self.rows.len() as i64
    }

    fn width(self) -> i64 {
        self.rows[0].len() as i64
    }

    fn constant(self, rewriter: &mut Rewriter<'_>, element: Type, format: FloatFormat) -> Value {
        let ty = RankedTensorType::new(rewriter, vec![self.height(), self.width()], element, None);
        let fraction = |&numerator: &i8| Float::from_f64(format, f64::from(numerator) / f64::from(self.denominator));
        let numbers = DenseElementsAttr::from_floats(rewriter, ty, self.rows.iter().copied().flatten().map(fraction));
        rewriter.create(ConstantOp::build(numbers.expect("the rows have one length"))).result(rewriter)
    }
}

/// One transform. Its loops are the row and the column in a tile, then the `others`, and last the one that sums.
struct Transform {
    /// For the rows and for the columns.
    matrices: [Matrix; 2],
    /// The sizes of the loops that pick a tile.
    others: Vec<Mixed>,
}

/// An operand's indices, from the row and column in a tile and the counters that pick the tile.
type Layout<'a> = &'a dyn Fn(AffineExpr, AffineExpr, &[AffineExpr]) -> Vec<AffineExpr>;

/// The layout in which the place in a tile comes first.
fn tiles(row: AffineExpr, column: AffineExpr, others: &[AffineExpr]) -> Vec<AffineExpr> {
    [&[row, column], others].concat()
}

/// The layout of images whose tiles start `steps` apart. The other counters are a tile's row and column, the image and
/// the channel.
fn images(steps: [i64; 2]) -> impl Fn(AffineExpr, AffineExpr, &[AffineExpr]) -> Vec<AffineExpr> {
    move |row, column, others| {
        vec![others[2].clone(), &others[0] * steps[0] + row, &others[1] * steps[1] + column, others[3].clone()]
    }
}

impl Transform {
    /// Adds the transform of `source` to `destination`, and gives the sum.
    fn add(self, rewriter: &mut Rewriter<'_>, source: (Value, Layout<'_>), destination: (Value, Layout<'_>)) -> Value {
        let element = source.0.ty(rewriter).element_or_self(rewriter);
        let format = element.float_format(rewriter).expect("the elements were checked");
        let loops = self.others.len() as u32 + 3;
        let [row, column, summed] = [0, 1, loops - 1].map(AffineExpr::dim);
        let others: Vec<_> = (2..loops - 1).map(AffineExpr::dim).collect();

        let [left, right] = self.matrices;
        let sizes = [&[Mixed::Static(left.height()), Mixed::Static(right.width())], &self.others[..]].concat();
        let halfway = EmptyOp::create(rewriter, &sizes, element).result(rewriter);
        let halfway = zeroed(rewriter, halfway);
        let matrix = (left.constant(rewriter, element, format), vec![row.clone(), summed.clone()]);
        let source = (source.0, source.1(summed.clone(), column.clone(), &others));
        let halfway =
            contract(rewriter, loops, [matrix, source, (halfway, tiles(row.clone(), column.clone(), &others))]);

        let matrix = (right.constant(rewriter, element, format), vec![column.clone(), summed.clone()]);
        let halfway = (halfway, tiles(row.clone(), summed, &others));
        contract(rewriter, loops, [matrix, halfway, (destination.0, destination.1(row, column, &others))])
    }
}

fn zeroed(rewriter: &mut Rewriter<'_>, tensor: Value) -> Value {
    let format =
        tensor.ty(rewriter).element_or_self(rewriter).float_format(rewriter).expect("the elements were checked");
    let zero = float_constant(rewriter, Float::zero(format));
    FillOp::create(rewriter, zero, tensor).result_at(rewriter, 0)
}

/// Adds the products of two operands to a third, over the last of the `loops`.
fn contract(rewriter: &mut Rewriter<'_>, loops: u32, operands: [(Value, Vec<AffineExpr>); 3]) -> Value {
    let operands =
        operands.map(|(value, indices)| (value, AffineMapAttr::new(rewriter, AffineMap::new(loops, 0, indices))));
    let mut iterations = vec![Iteration::Parallel; loops as usize - 1];
    iterations.push(Iteration::Reduction);
    let op = GenericOp::create(rewriter, &operands[..2], &operands[2..], &iterations, |rewriter, elements| {
        let product = rewriter.create(MulFOp::build(elements[0], elements[1])).result(rewriter);
        [rewriter.create(AddFOp::build(elements[2], product)).result(rewriter)]
    });
    op.result_at(rewriter, 0)
}

/// `matrix` for each direction in which `tiles` has full tiles, and [`ONE`] for the other.
fn matrices_for(ir: &Ir, tiles: Value, fmr: WinogradFmr, matrix: Matrix) -> Result<[Matrix; 2], String> {
    let format = tiles.ty(ir).element_or_self(ir).float_format(ir);
    require!(format.is_some_and(FloatFormat::has_sign), "needs signed floats")?;
    let sides = [0, 1].map(|direction| shape_of(tiles, ir)[direction]);
    let side = fmr.inputs();
    require!(sides.iter().all(|size| [1, side, DYNAMIC].contains(size)), "needs tiles with a side of {side} or 1")?;
    Ok(sides.map(|side| if side == 1 { ONE } else { matrix }))
}

/// The sizes of all but the first two dimensions.
fn tile_counts(rewriter: &mut Rewriter<'_>, tiles: Value) -> Vec<Mixed> {
    (2..shape_of(tiles, rewriter).len()).map(|dimension| tensor::size(rewriter, tiles, dimension)).collect()
}

/// How far apart the tiles of an image start.
fn steps(matrices: [Matrix; 2], fmr: WinogradFmr) -> [i64; 2] {
    matrices.map(|matrix| if matrix.width() == 1 { 1 } else { fmr.outputs() })
}

pub(super) fn decompose_filter(rewriter: &mut Rewriter<'_>, op: WinogradFilterTransformOp) -> Checked {
    let (filters, output, fmr) = (op.input(rewriter), op.output(rewriter), op.fmr(rewriter));
    matrices_for(rewriter, output, fmr, ONE)?;
    // The destination's type may leave open what the filter's says.
    let matrices = [1, 2].map(|side| if shape_of(filters, rewriter)[side] == 1 { ONE } else { filter_matrix(fmr) });
    let transform = Transform { matrices, others: tile_counts(rewriter, output) };
    let layout = |row, column, others: &[AffineExpr]| vec![others[1].clone(), row, column, others[0].clone()];
    let zeros = zeroed(rewriter, output);
    let result = transform.add(rewriter, (filters, &layout), (zeros, &tiles));
    rewriter.replace(op, [result]);
    Ok(())
}

pub(super) fn decompose_input(rewriter: &mut Rewriter<'_>, op: WinogradInputTransformOp) -> Checked {
    let (input, output, fmr) = (op.input(rewriter), op.output(rewriter), op.fmr(rewriter));
    let matrices = matrices_for(rewriter, output, fmr, input_matrix(fmr))?;
    let transform = Transform { matrices, others: tile_counts(rewriter, output) };
    let zeros = zeroed(rewriter, output);
    let result = transform.add(rewriter, (input, &images(steps(matrices, fmr))), (zeros, &tiles));
    rewriter.replace(op, [result]);
    Ok(())
}

pub(super) fn decompose_output(rewriter: &mut Rewriter<'_>, op: WinogradOutputTransformOp) -> Checked {
    let (products, output, fmr) = (op.input(rewriter), op.output(rewriter), op.fmr(rewriter));
    let matrices = matrices_for(rewriter, products, fmr, output_matrix(fmr))?;
    let transform = Transform { matrices, others: tile_counts(rewriter, products) };
    let result = transform.add(rewriter, (products, &tiles), (output, &images(steps(matrices, fmr))));
    rewriter.replace(op, [result]);
    Ok(())
}
