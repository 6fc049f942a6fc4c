//! The ops that only move elements. Each row of a result is a row of an operand, a shuffle, or put together lane by lane.

use hashbrown::HashMap;
use stratir::builtin::VectorType;
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::{assemble, least_length, length, read_lane, repeat};
use crate::convert::emit::{Emit, Lowered, kinds, rule, rule_for};
use crate::convert::rows::{Rows, count, positions, row_at};
use crate::llvm;
use crate::vector::{self, Motion, coordinates};

/// The most elements that are looked at for one result.
const MOST_ELEMENTS: i64 = 1 << 20;

/// Rows are joined and then shuffled if at least one lane in this many is wanted. Otherwise, as in a transposition,
/// that would take quadratic time.
const MOST_WASTE: i64 = 4;

/// The entry of a shuffle's mask that gives poison.
const ANY_LANE: i32 = -1;

pub(super) fn add(conversion: &mut Conversion) {
    let slices = kinds![vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp];
    let orders = kinds![vector::ShuffleOp, vector::TransposeOp, vector::InterleaveOp, vector::DeinterleaveOp];
    for kind in slices.into_iter().chain(orders) {
        rule_for(conversion, kind, move_elements);
    }
    rule(conversion, |rw, op: vector::ShapeCastOp, operands, types| {
        if operands[0].ty(rw) == types[0] {
            Ok(operands.to_vec())
        } else {
            move_elements(rw, op.into(), operands, types)
        }
    });
    rule(conversion, broadcast);
    rule(conversion, |rw, _: vector::FromElementsOp, operands, types| {
        let (rows, mut elements) = (Rows::of(rw, types[0]), operands.iter().copied().map(Some));
        let length = operands.len() / positions(&rows.leading).count();
        Ok(vec![rows.build(rw, |rw, _| assemble(rw, rows.row, elements.by_ref().take(length)))])
    });
    rule(conversion, |rw, _: vector::ToElementsOp, operands, _| {
        let (rows, mut elements) = (Rows::of(rw, operands[0].ty(rw)), Vec::new());
        let length = length(rw, rows.row)?;
        for position in positions(&rows.leading) {
            let row = rows.get(rw, operands[0], &position);
            elements.extend((0..length).map(|lane| read_lane(rw, row, lane)));
        }
        Ok(elements)
    });
}

fn broadcast(rw: &mut Converter<'_>, op: vector::BroadcastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (source, original, rows) = (operands[0], op.source(rw).ty(rw), Rows::of(rw, types[0]));
    if source.ty(rw) == types[0] {
        return Ok(vec![source]);
    }
    let is_vector = original.is::<VectorType>(rw);
    if is_vector && original.element_count(rw) != Some(1) {
        return move_elements(rw, op.into(), operands, types);
    }
    NoMatch::unless(!is_vector || vector::FixedVector::accepts(original, rw), "its vector is scalable")?;
    least_length(rw, rows.row)?;
    let mut element = source;
    if is_vector {
        let first = row_at(rw, source, &vec![0; Rows::of(rw, source.ty(rw)).leading.len()]);
        element = read_lane(rw, first, 0);
    }
    let row = repeat(rw, element, rows.row);
    Ok(vec![rows.build(rw, |_, _| row)])
}

/// A lane of a row.
type Pick = Option<(Value, i64)>;

fn move_elements(rw: &mut Converter<'_>, op: Op, operands: &[Value], types: &[Type]) -> Lowered {
    vector::refuse_cycle(rw, op)?;
    let mut layouts = Vec::new();
    for ty in operands.iter().map(|operand| operand.ty(rw)).chain(types.iter().copied()) {
        let rows = Rows::of(rw, ty);
        let length = length(rw, rows.row)?;
        let is_small = count(&rows.leading).is_some_and(|rows| rows * length <= MOST_ELEMENTS);
        NoMatch::unless(is_small, "its vector has more than 1048576 elements")?;
        layouts.push((rows, length));
    }
    let motions: Option<Vec<_>> = op.results(rw).map(|result| Motion::of(rw, result)).collect();
    let (motions, (inputs, outputs)) = (motions.ok_or("its vector is scalable")?, layouts.split_at(operands.len()));
    let (mut source_rows, mut results) = (HashMap::new(), Vec::new());
    for (motion, (rows, length)) in motions.iter().zip(outputs) {
        let mut lanes = 0..;
        results.push(rows.build(rw, |rw, _| {
            let pick = |lane| {
                let (operand, lane) = motion.source(lane)?;
                let (rows, length) = &inputs[operand];
                let number = lane as i64 / length;
                let extract = || rows.get(rw, operands[operand], &coordinates(&rows.leading, number));
                Some((*source_rows.entry((operand, number)).or_insert_with(extract), lane as i64 % length))
            };
            let picks: Vec<_> = lanes.by_ref().take(*length as usize).map(pick).collect();
            make_row(rw, rows.row, &picks)
        }));
    }
    Ok(results)
}

fn lanes_of(ir: &Ir, row: Value) -> i32 {
    row.ty_as::<VectorType>(ir).shape(ir)[0] as i32
}

fn make_row(rw: &mut Converter<'_>, ty: Type, picks: &[Pick]) -> Value {
    // Where each source row starts, once they are joined.
    let (mut sources, mut starts, mut total) = (Vec::new(), HashMap::new(), 0);
    for &(row, _) in picks.iter().flatten() {
        starts.entry(row).or_insert_with(|| {
            let start = total;
            total += lanes_of(rw, row);
            sources.push(row);
            start
        });
    }
    let mask = picks.iter().map(|pick| pick.map_or(ANY_LANE, |(row, lane)| starts[&row] + lane as i32)).collect();
    let is_dense = sources.len() <= picks.len() / 2 && i64::from(total) <= MOST_WASTE * picks.len() as i64;
    match sources[..] {
        [only] => shuffle(rw, only, only, mask),
        [first, second] if first.ty(rw) == second.ty(rw) => shuffle(rw, first, second, mask),
        [_, ..] if is_dense => {
            let joined = join(rw, &sources);
            shuffle(rw, joined, joined, mask)
        }
        _ => {
            let elements: Vec<_> = picks.iter().map(|pick| pick.map(|(row, lane)| read_lane(rw, row, lane))).collect();
            assemble(rw, ty, elements)
        }
    }
}

fn shuffle(rw: &mut Converter<'_>, first: Value, second: Value, mask: Vec<i32>) -> Value {
    if mask.iter().copied().eq(0..lanes_of(rw, first)) {
        return first;
    }
    let ty = VectorType::fixed(rw, &[mask.len() as i64], first.ty(rw).element_or_self(rw));
    rw.result(llvm::ShuffleVectorOp::build(first, second, mask, ty))
}

/// All the lanes of these rows, in order. Joining by halves keeps the masks short.
fn join(rw: &mut Converter<'_>, rows: &[Value]) -> Value {
    if let [only] = rows {
        return *only;
    }
    let (front, back) = rows.split_at(rows.len() / 2);
    let halves = [join(rw, front), join(rw, back)];
    let lengths = halves.map(|half| lanes_of(rw, half));
    // The operands of a shuffle must be equally long.
    let longest = lengths[0].max(lengths[1]);
    let [first, second] = halves.map(|half| {
        let length = lanes_of(rw, half);
        shuffle(rw, half, half, (0..longest).map(|lane| if lane < length { lane } else { ANY_LANE }).collect())
    });
    shuffle(rw, first, second, (0..lengths[0]).chain(longest..longest + lengths[1]).collect())
}
