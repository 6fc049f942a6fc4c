//! The three changes of basis around Winograd's convolution, which computes each tile of outputs as
//! `Aᵀ ((G filter Gᵀ) ⊙ (Bᵀ input B)) A`. A direction in which the filter has one weight is left as it is.

use std::ops::Range;

use stratir::builtin::{DYNAMIC, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count, check_same_element, require};
use stratir_dialect_tensor::interfaces::DestinationStyle;

use super::WinogradFmr;
use super::checks::{check_compatible, check_destinations, checked};
use super::structured::shape_of;

macro_rules! transforms {
    ($($(#[$doc:meta])* $op:ident $name:tt, $(#[$input_doc:meta])* $input:literal -> $(#[$output_doc:meta])* $output:literal;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(NoMemoryEffect),
            implements(DestinationStyle, Verify),
            format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)` \
                      `outs` `(` $output `:` type($output) `)` `->` type($result)"
        )]
        pub struct $op {
            $(#[$input_doc])*
            input: Operand<RankedTensorType>,
            $(#[$output_doc])*
            output: Operand<RankedTensorType>,
            /// The sizes of a tile.
            fmr: Property<WinogradFmr>,
            /// The destination as updated.
            result: OpResult<RankedTensorType>,
        }

        checked!($op);

        impl $op {
            fn check(self, ir: &Ir) -> Checked {
                let (input, output) = (shape_of(self.input(ir), ir), shape_of(self.output(ir), ir));
                check_count("its rank of input", $input, input.len())?;
                check_count("its rank of destination", $output, output.len())?;
                check_same_element(self.input(ir).ty(ir), self.output(ir).ty(ir), ir)?;
                check_compatible("a destination", &Self::output_shape(self.fmr(ir), input, output)?, output)?;
                check_destinations(*self, ir)
            }
        }

        impl DestinationStyle for $op {
            fn destinations(self, _: &Ir) -> Range<usize> {
                1..2
            }
        }
    )*};
}

transforms! {
    /// `G filter Gᵀ`, for each filter and channel.
    WinogradFilterTransformOp "linalg.winograd_filter_transform",
    /// The filters, by filter, row, column and channel.
    4 ->
    /// The destination, by row and column of a tile, channel and filter.
    4;

    /// `Bᵀ input B`, for each tile of each image and channel.
    WinogradInputTransformOp "linalg.winograd_input_transform",
    /// The images, by image, row, column and channel.
    4 ->
    /// The destination, by row and column in a tile, row and column of the tile, image and channel.
    6;

    /// Adds `Aᵀ tile A` to the destination, for each tile of each image and filter.
    WinogradOutputTransformOp "linalg.winograd_output_transform",
    /// The products, by row and column in a tile, row and column of the tile, image and filter.
    6 ->
    /// The destination, by image, row, column and filter.
    4;
}

impl WinogradFilterTransformOp {
    fn output_shape(fmr: WinogradFmr, filter: &[i64], _: &[i64]) -> Result<Vec<i64>, String> {
        let (weights, sides) = (fmr.weights(), [filter[1], filter[2]]);
        let suits = sides.iter().all(|&side| side == weights || side == 1) && sides != [1, 1];
        require!(suits, "needs filters of {weights} by {weights} weights, or of {weights} in one direction only")?;
        let [rows, columns] = sides.map(|side| if side == 1 { 1 } else { fmr.inputs() });
        Ok(vec![rows, columns, filter[3], filter[0]])
    }
}

impl WinogradInputTransformOp {
    fn output_shape(fmr: WinogradFmr, images: &[i64], output: &[i64]) -> Result<Vec<i64>, String> {
        // The size of a tile in one direction, and the number of tiles.
        let tiling = |direction: usize| match images[1 + direction] {
            DYNAMIC => (fmr.inputs(), DYNAMIC),
            size if output[direction] == 1 => (1, size),
            size => (fmr.inputs(), (size - (fmr.weights() - 1)) / fmr.outputs()),
        };
        let (rows, columns) = (tiling(0), tiling(1));
        Ok(vec![rows.0, columns.0, rows.1, columns.1, images[0], images[3]])
    }
}

impl WinogradOutputTransformOp {
    fn output_shape(fmr: WinogradFmr, products: &[i64], _: &[i64]) -> Result<Vec<i64>, String> {
        let size = |direction: usize| match (products[direction], products[2 + direction]) {
            (DYNAMIC, _) | (_, DYNAMIC) => Ok(DYNAMIC),
            (1, tiles) => Ok(tiles),
            (side, tiles) if side == fmr.inputs() => {
                tiles.checked_mul(fmr.outputs()).ok_or("has too many tiles".into())
            }
            (side, _) => Err(format!("needs tiles with a side of {} or 1, not {side}", fmr.inputs())),
        };
        Ok(vec![products[4], size(0)?, size(1)?, products[5]])
    }
}
