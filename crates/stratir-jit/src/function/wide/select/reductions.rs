//! Ops that join all lanes of a vector, in the same order as without a routine.

use stratir::num::{IntOp, ScalarOp};
use stratir::prelude::*;

use super::super::super::reductions::{join_halves, may_reorder};
use super::super::opcodes;
use super::super::program::{Node, Program};
use super::{Selector, Vector};
use crate::spread::{CHUNK_BITS, Field};
use crate::target::WIDE_BITS;

/// The immediates that move the upper half of a register to the lower, and the same for the upper half of that.
const UPPER_HALF: u8 = 0b11_10_11_10;
const SECOND_QUARTER: u8 = 0b01_01_01_01;

impl Program {
    /// Applies an operation to two registers, or if `lanes` is 1 to two scalars.
    fn join(&mut self, operation: ScalarOp, width: u32, lanes: u32, nodes: [Node; 2]) -> Option<Node> {
        let pair = nodes.map(|node| Vector { is_splat: lanes == 1, ..Vector::splat(node, width, lanes) });
        let joined = match operation {
            ScalarOp::Int(operation) => self.on_integers(operation, &pair[0], &pair[1]),
            _ => self.on_floats(operation, &pair),
        };
        joined.map(|joined| joined.parts[0])
    }

    /// The lanes are a power of two.
    fn total(&mut self, operation: ScalarOp, vector: &Vector) -> Option<Node> {
        let (width, lanes) = (vector.width, vector.lanes_in_part() as u32);
        let mut total = join_halves(vector.parts.to_vec(), |&a, b| self.join(operation, width, lanes, [a, b]))?;
        let mut bits = (width * vector.lanes).min(WIDE_BITS);
        while bits > width {
            bits /= 2;
            let upper = match bits {
                128 => self.apply_with(opcodes::PERMUTE_64, &[total], UPPER_HALF),
                64 => self.apply_with(opcodes::PERMUTE_64, &[total], SECOND_QUARTER),
                _ => self.shift(IntOp::LShr, 64, total, bits),
            };
            total = self.join(operation, width, lanes, [total, upper])?;
        }
        Some(self.apply(opcodes::load(width / 8), &[total]))
    }
}

impl Selector<'_, '_, '_> {
    pub(super) fn reduce(&mut self, op: Op, operation: ScalarOp, to: Field) -> Option<Vector> {
        // For masks, all that `and` and `or` do to a lane they do to each of its bits.
        let is_bitwise = matches!(operation, ScalarOp::Int(IntOp::And | IntOp::Or | IntOp::Xor));
        let (mut lanes, mut width) = (Vec::new(), to.width);
        for operand in op.operands(self.ir) {
            self.field(operand).filter(|field| field.lane() == to && (to.width > 1 || is_bitwise))?;
            let vector = self.vector(operand)?;
            width = vector.width;
            if !may_reorder(self.ir, op) || width * vector.lanes < CHUNK_BITS {
                lanes.extend((0..vector.lanes as usize).map(|lane| self.program.extract(&vector, lane)));
            } else if vector.lanes.is_power_of_two() {
                lanes.push(self.program.total(operation, &vector)?);
            } else {
                return None;
            }
        }
        let (&first, rest) = lanes.split_first()?;
        let total =
            rest.iter().try_fold(first, |so_far, &lane| self.program.join(operation, width, 1, [so_far, lane]))?;
        Some(Vector::splat(total, width, 1))
    }
}
