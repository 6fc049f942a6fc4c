//! The structured ops that only move elements: `linalg.transpose` and `linalg.broadcast`.

use stratir::OpKind;
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count};
use stratir_dialect_tensor::interfaces::{DestinationStyle, Iteration, Structured};

use super::body::{Body, Named};
use super::checks::{check_positions, check_shape, checked};
use super::structured::{TensorOrMemRef, identity_map, map_of, parallel_over_destination, shape_of, structured_op};
use super::syntax::{parse_with_dimensions, print_with_dimensions, suggest_names};

/// Defines an op from its list of dimensions. It has an `input_counters` and a `check` of its own.
macro_rules! movement {
    ($(#[$doc:meta])* $op:ident $name:tt $result:literal $pattern:ident, $(#[$list_doc:meta])* $list:ident) => {
        structured_op! {
            $(#[$doc])*
            $op $name, implements(Named, ValueNames), patterns($pattern), options(), destinations = |_, _| 1..2, {
                /// Where the elements come from.
                input: Operand<TensorOrMemRef>,
                /// The destination.
                init: Operand<TensorOrMemRef>,
                $(#[$list_doc])*
                $list: Property<Vec<i64>>,
                /// The destination as updated, if it is a tensor.
                result: Vec<OpResult<AnyTensor>>,
                /// One iteration, which yields the input's element.
                body: Region,
            }
        }

        checked!($op);

        impl Named for $op {
            fn implied_body(self, _: &Ir) -> Body {
                Body::Move
            }
        }

        impl Structured for $op {
            fn iterations(self, ir: &Ir) -> Vec<Iteration> {
                parallel_over_destination(*self, ir)
            }

            fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
                let rank = shape_of(self.init(ir), ir).len();
                vec![map_of(ir, rank, self.input_counters(ir)), identity_map(ir, rank)]
            }
        }

        impl ValueNames for $op {
            fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
                suggest_names(*self, ir, hints, Some($result), None);
            }
        }

        impl OpSyntax for $op {
            fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                parse_with_dimensions(parser, OpKind::of::<Self>(), stringify!($list), |parser, operands| {
                    operands.imply_body(parser, Body::Move)
                })
            }

            fn print(self, printer: &mut OpPrinter<'_>) {
                print_with_dimensions(printer, *self, stringify!($list), self.$list(printer.ir()));
            }
        }
    };
}

movement! {
    /// Copies a tensor or memref, with its dimensions in another order.
    TransposeOp "linalg.transpose" "transposed" compose_transposes,
    /// For each dimension of the destination, that of the input.
    permutation
}

movement! {
    /// Repeats a tensor or memref along new dimensions.
    BroadcastOp "linalg.broadcast" "broadcasted" compose_broadcasts,
    /// The dimensions of the destination that the input lacks.
    dimensions
}

impl TransposeOp {
    fn check(self, ir: &Ir) -> Checked {
        let (permutation, shape) = (self.permutation(ir), shape_of(self.input(ir), ir));
        check_count("one entry of `permutation` for each dimension", shape.len(), permutation.len())?;
        check_positions("permutation", &permutation, shape.len())?;
        let permuted: Vec<_> = permutation.iter().map(|&from| shape[from as usize]).collect();
        check_shape("a destination", &permuted, shape_of(self.init(ir), ir))
    }

    /// For each dimension of the input, that of the destination.
    fn input_counters(self, ir: &Ir) -> Vec<usize> {
        let permutation = self.permutation(ir);
        let mut inverse = vec![0; permutation.len()];
        for (to, from) in permutation.into_iter().enumerate() {
            inverse[from as usize] = to;
        }
        inverse
    }
}

fn compose_transposes(op: TransposeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let inner = op.input(rewriter).defined_by::<TransposeOp>(rewriter).ok_or("the input is no transpose")?;
    NoMatch::unless(inner != op, "it is its own input")?;
    let first = inner.permutation(rewriter);
    let both = op.permutation(rewriter).into_iter().map(|from| first[from as usize]).collect();
    op.set_input(rewriter, inner.input(rewriter));
    op.set_permutation(rewriter, both);
    Ok(())
}

impl BroadcastOp {
    fn check(self, ir: &Ir) -> Checked {
        let shape = shape_of(self.init(ir), ir);
        check_positions("dimensions", &self.dimensions(ir), shape.len())?;
        let kept: Vec<_> = self.input_counters(ir).into_iter().map(|dimension| shape[dimension]).collect();
        check_shape("an input", &kept, shape_of(self.input(ir), ir))
    }

    /// For each dimension of the input, that of the destination.
    fn input_counters(self, ir: &Ir) -> Vec<usize> {
        let mut is_new = vec![false; shape_of(self.init(ir), ir).len()];
        for dimension in self.dimensions(ir) {
            is_new[dimension as usize] = true;
        }
        (0..is_new.len()).filter(|&dimension| !is_new[dimension]).collect()
    }
}

fn compose_broadcasts(op: BroadcastOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let inner = op.input(rewriter).defined_by::<BroadcastOp>(rewriter).ok_or("the input is no broadcast")?;
    NoMatch::unless(inner != op, "it is its own input")?;
    let (places, mut added) = (op.input_counters(rewriter), op.dimensions(rewriter));
    added.extend(inner.dimensions(rewriter).into_iter().map(|dimension| places[dimension as usize] as i64));
    added.sort_unstable();
    op.set_input(rewriter, inner.input(rewriter));
    op.set_dimensions(rewriter, added);
    Ok(())
}
