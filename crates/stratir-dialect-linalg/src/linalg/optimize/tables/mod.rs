//! Keeps each [column](columns) of a table as a tensor of its own. A loop over many points then reads and writes
//! whole vectors, and stacking or picking coordinates costs nothing.
//!
//! The IR is right after each step: an op that is split is replaced by the insertions of its columns into an empty table,
//! which the next op looks through.

mod columns;
mod plan;

use hashbrown::HashSet;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::scf::{ConditionOp, ForOp, YieldOp};
use stratir_dialect_std::support::{Parts, split_passed_values};
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor::{CollapseShapeOp, ExpandShapeOp};
use stratir_dialect_tensor::tensor::{EmptyOp, ExtractOp, ExtractSliceOp, FromElementsOp, InsertOp, InsertSliceOp};

use self::columns::{Column, Table, moves_columns};
use self::plan::Plan;
use super::scalars::fixed;
use super::{erase_dead_tensors, is_ordered, is_passed_whole, passes_values_on};
use crate::linalg::GenericOp;
use crate::linalg::structured::{identity_map, is_tensor, shape_of};

/// The short sizes of some tables, but for those of 1. Tables are split or left whole by these, since ops that pass
/// one on should agree on it.
type Kind = Vec<i64>;

fn kind_of(ir: &Ir, ty: Type) -> Option<Kind> {
    let table = Table::of(ir, ty).filter(|table| !table.rows.is_empty())?;
    Some(table.columns.iter().copied().filter(|&size| size > 1).collect::<Kind>()).filter(|kind| !kind.is_empty())
}

/// Rewrites the ops inside a function on tensors whose last dimensions are short, and are stacked, picked, broadcast or
/// reduced, as ops on one tensor for each index there.
pub fn split_short_dimensions(rewriter: &mut Rewriter<'_>, function: Op) {
    let mut kinds = Kinds(chosen_kinds(rewriter, function));
    if kinds.0.is_empty() {
        return;
    }
    for op in function.post_order(rewriter) {
        if op != function && is_ordered(rewriter, op) {
            split_passed_values(rewriter, op, &mut kinds);
        }
    }
    for op in function.post_order(rewriter) {
        let plan = Plan::of(rewriter, op, &|kind| kinds.0.contains(kind));
        if let Some(plan) = plan.filter(|plan| plan.pays(rewriter)) {
            plan.carry_out(rewriter.before(op));
        }
    }
    erase_dead_tensors(rewriter, function);
    for insertion in function.walk_of::<InsertSliceOp>(rewriter).collect::<Vec<_>>() {
        let (ir, table): (&Ir, _) = (rewriter, insertion.result(rewriter));
        let is_needed_whole = table.users(ir).any(|user| !moves_columns(ir, user));
        if kinds.has(ir, table.ty(ir)) && is_ordered(ir, *insertion) && moves_columns(ir, *insertion) && is_needed_whole
        {
            write_by_rows(rewriter.before(insertion), insertion);
        }
    }
    erase_dead_tensors(rewriter, function);
}

/// The kinds that some op treats column by column, and that no op in a loop needs whole.
fn chosen_kinds(ir: &Ir, function: Op) -> HashSet<Kind> {
    let (mut wanted, mut needed_whole) = (HashSet::new(), HashSet::new());
    let passes_on = |op: Op| passes_values_on(ir, op);
    for op in function.walk(ir) {
        let kinds: Vec<_> =
            op.operands(ir).chain(op.results(ir)).filter_map(|value| kind_of(ir, value.ty(ir))).collect();
        let is_exit = (op.is::<YieldOp>(ir) || op.is::<ConditionOp>(ir)) && op.parent_op(ir).is_some_and(passes_on);
        if kinds.is_empty() || is_exit || passes_on(op) || op.operands(ir).is_empty() {
            continue;
        } else if moves_columns(ir, op) {
            wanted.extend(kinds.into_iter().filter(|_| !op.is::<ExpandShapeOp>(ir) && !op.is::<CollapseShapeOp>(ir)));
        } else if let Some(plan) = Plan::of(ir, op, &|_| true) {
            wanted.extend(kinds.into_iter().filter(|_| plan.mixes_columns(ir)));
        } else if op.block(ir).is_some_and(|block| is_in_loop(ir, block)) {
            // A table that is cut from a larger one, or put into one, is read or written row by row anyway. But a
            // larger one that changes in the loop would be put together in each trip, for the sake of a few rows.
            let is_copy =
                op.region_count(ir) == 0 && !op.is::<InsertOp>(ir) && op.results(ir).any(|own| is_tensor(own, ir));
            let is_recomputed =
                op.is::<ExtractSliceOp>(ir) && op.operand(ir, 0).block(ir).is_some_and(|block| is_in_loop(ir, block));
            needed_whole.extend(kinds.into_iter().filter(|_| !is_copy || is_recomputed));
        }
    }
    &wanted - &needed_whole
}

fn is_in_loop(ir: &Ir, block: Block) -> bool {
    let parent = block.parent_op(ir);
    std::iter::once(parent).chain(parent.ancestors(ir)).any(|outer| outer.interface::<AnyLoop>(ir).is_some())
}

struct Kinds(HashSet<Kind>);

impl Kinds {
    fn has(&self, ir: &Ir, ty: Type) -> bool {
        kind_of(ir, ty).is_some_and(|kind| self.0.contains(&kind))
    }
}

impl Parts for Kinds {
    fn is_split(&mut self, ir: &Ir, ty: Type, sent: &[(Op, Value)]) -> bool {
        let is_filled_by_rows = |op: Op| op.is::<InsertSliceOp>(ir) && !moves_columns(ir, op);
        let stays_whole = |&(sender, value): &(Op, Value)| {
            is_passed_whole(ir, sender, value) || value.defining_op(ir).is_some_and(is_filled_by_rows)
        };
        self.has(ir, ty) && !sent.iter().any(stays_whole)
    }

    fn parts(&mut self, rewriter: &mut Rewriter<'_>, whole: Value) -> Vec<Value> {
        let places = Table::of(rewriter, whole.ty(rewriter)).expect("it has a kind").places();
        places.iter().map(|place| copy_column(rewriter, whole, place)).collect()
    }

    fn join(&mut self, rewriter: &mut Rewriter<'_>, parts: Vec<Value>, ty: Type) -> Value {
        join(rewriter, parts, ty)
    }
}

fn empty_column(rewriter: &mut Rewriter<'_>, table: Type) -> Value {
    let rows = Table::of(rewriter, table).expect("it is a table").rows.to_vec();
    let ty = RankedTensorType::new(rewriter, rows, table.element_or_self(rewriter), None);
    rewriter.create(EmptyOp::build([], Type::from(ty))).result(rewriter)
}

fn copy_column(rewriter: &mut Rewriter<'_>, table: Value, place: &[i64]) -> Value {
    let rank = shape_of(table, rewriter).len() - place.len();
    let indices = (0..rank as u32).map(AffineExpr::dim).chain(place.iter().copied().map(AffineExpr::constant));
    let (from, to) =
        (AffineMapAttr::new(rewriter, AffineMap::new(rank as u32, 0, indices)), identity_map(rewriter, rank));
    let (empty, iterations) = (empty_column(rewriter, table.ty(rewriter)), vec![Iteration::Parallel; rank]);
    GenericOp::create(rewriter, &[(table, from)], &[(empty, to)], &iterations, |_, all| [all[0]]).result_at(rewriter, 0)
}

/// The table that has these columns.
fn join(rewriter: &mut Rewriter<'_>, columns: Vec<Value>, ty: Type) -> Value {
    let table = Table::of(rewriter, ty).expect("it is a table");
    let (rows, places) = (table.rows.to_vec(), table.places());
    if rows.is_empty() {
        let element = |column| rewriter.create(ExtractOp::build(column, [])).result(rewriter);
        let elements: Vec<_> = columns.into_iter().map(element).collect();
        return rewriter.create(FromElementsOp::build(elements, ty)).result(rewriter);
    }
    let mut whole = rewriter.create(EmptyOp::build([], ty)).result(rewriter);
    for (column, place) in columns.into_iter().zip(places) {
        let ones = vec![1; rows.len() + place.len()];
        let sizes = [&rows, &ones[rows.len()..]].concat();
        let [offsets, sizes, strides] = [[vec![0; rows.len()], place].concat(), sizes, ones].map(|list| fixed(&list));
        whole = InsertSliceOp::create(rewriter, column, whole, [&offsets, &sizes, &strides]).result(rewriter);
    }
    whole
}

/// Replaces the last insertion of a column, which would go through all the table's memory, by one loop for all columns.
fn write_by_rows(rewriter: &mut Rewriter<'_>, insertion: InsertSliceOp) {
    fn nest(
        rewriter: &mut Rewriter<'_>,
        (rows, row): (&[i64], &[Value]),
        columns: &[(Vec<i64>, Column)],
        mut table: Value,
    ) -> Value {
        if let Some((&size, rest)) = rows.split_first() {
            let range = [0, size, 1].map(|number| Mixed::Static(number).value(rewriter));
            let body = |rewriter: &mut Rewriter<'_>, index, carried: &[Value]| {
                [stratir::with_stack(|| nest(rewriter, (rest, &[row, &[index]].concat()), columns, carried[0]))]
            };
            return ForOp::create(rewriter, range, &[table], body).result_at(rewriter, 0);
        }
        for (place, Column { source, place: from }) in columns {
            let [to, from] = [place, from].map(|place| {
                let last = place.iter().map(|&index| Mixed::Static(index).value(rewriter));
                row.iter().copied().chain(last).collect::<Vec<_>>()
            });
            let element = match is_tensor(*source, rewriter) {
                true => rewriter.create(ExtractOp::build(*source, from)).result(rewriter),
                false => *source,
            };
            table = rewriter.create(InsertOp::build(element, table, to)).result(rewriter);
        }
        table
    }
    let (ir, source): (&Ir, _) = (rewriter, insertion.result(rewriter));
    let (ty, table) = (source.ty(ir), Table::of(ir, source.ty(ir)).expect("it has a kind"));
    let columns: Vec<_> =
        table.places().into_iter().map(|place| (place.clone(), Column { source, place }.traced(ir))).collect();
    let rows = table.rows.to_vec();
    let empty = rewriter.create(EmptyOp::build([], ty)).result(rewriter);
    let written = nest(rewriter, (&rows, &[]), &columns, empty);
    rewriter.replace(insertion, [written]);
}
