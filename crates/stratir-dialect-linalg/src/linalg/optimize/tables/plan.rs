//! Rewrites one structured op on tables as one on their columns.

use hashbrown::HashMap;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::EmptyOp;

use super::super::payloads::accumulations;
use super::super::products::is_product;
use super::super::scalars::indices_of;
use super::super::views::{Filling, is_one_to_one};
use super::super::{Operands, as_tensor_nest, copy_payload, loop_counter, payload_size};
use super::columns::{Column, Table, moves_columns};
use super::{Kind, copy_column, empty_column, join, kind_of};
use crate::linalg::structured::{input_count, is_tensor, reads_operand};
use crate::linalg::{FillOp, static_loop_sizes};

/// The most ops in the payload that one op becomes.
const MAX_OPS: usize = 400;

/// How a structured op is rewritten: its loops over columns are unrolled, and each table that it writes is split.
pub(super) struct Plan {
    nest: AnyStructured,
    sizes: Vec<i64>,
    unrolled: Vec<usize>,
    kept: Vec<usize>,
    /// For each destination, whether it is split, and what it starts from if that matters.
    destinations: Vec<(bool, Option<Filling>)>,
}

impl Plan {
    pub(super) fn of(ir: &Ir, op: Op, is_chosen: &dyn Fn(&Kind) -> bool) -> Option<Self> {
        let nest = as_tensor_nest(ir, op).filter(|_| op.is_effect_free(ir))?;
        let (maps, sizes, first) = (nest.operand_maps(ir), static_loop_sizes(ir, nest), input_count(op, ir));
        let indices_of = |operand: usize| maps[operand].value(ir).results();
        let mut is_unrolled = vec![false; sizes.len()];
        for (at, ty) in
            op.operands(ir).types().enumerate().filter(|(_, ty)| kind_of(ir, *ty).is_some_and(|kind| is_chosen(&kind)))
        {
            for index in &indices_of(at)[Table::of(ir, ty)?.rows.len()..] {
                if index.as_constant().is_none() {
                    is_unrolled[index.as_dim()? as usize] = true;
                }
            }
        }
        let (unrolled, kept): (Vec<_>, Vec<_>) = (0..sizes.len()).partition(|&at| is_unrolled[at]);
        let is_fixed = |index: &AffineExpr| unrolled.iter().any(|&at| index.uses_dim(at as u32));
        let copies = unrolled.iter().try_fold(1, |count: usize, &at| count.checked_mul(sizes[at].try_into().ok()?))?;
        // A product whose factors lack some of the long loops is best left to a kernel.
        let has_all_kept = |operand: usize| kept.iter().all(|&at| maps[operand].value(ir).used_inputs()[at]);
        let is_fit = !kept.is_empty()
            && sizes.iter().all(|&size| size > 0)
            && copies.saturating_mul(payload_size(ir, nest, MAX_OPS).max(1)) <= MAX_OPS
            && (kept.len() == 1 || !is_product(ir, nest) || (0..first).all(has_all_kept))
            // What is left of `i + k` would say that the loop over `i` is as long as that dimension.
            && (0..maps.len()).flat_map(indices_of).all(|index| index.as_dim().is_some() || !is_fixed(index));
        let destination = |at: usize| {
            let (old, indices) = (op.operand(ir, at), indices_of(at));
            let filling = if reads_operand(nest, ir, at) { Some(Filling::of(ir, old)?) } else { None };
            let table = Table::of(ir, old.ty(ir))?;
            let (rows, columns) = indices.split_at(table.rows.len());
            let is_split = indices.iter().any(is_fixed);
            let has_columns = !rows.iter().any(is_fixed)
                && columns.iter().all(|index| is_fixed(index) || index.as_constant().is_some());
            // The unrolled loops become the innermost. Only a sum or a product may take its terms in that other order.
            let is_written = maps[at].value(ir).used_inputs();
            let first_unrolled = unrolled.iter().find(|&&own| !is_written[own]);
            let is_reordered =
                first_unrolled.is_some_and(|&own| kept.iter().any(|&other| other > own && !is_written[other]));
            let new = nest.payload(ir).last_op(ir)?.operand(ir, at - first);
            if is_reordered && !accumulations(ir, nest).iter().any(|&op| new.defining_op(ir) == Some(op)) {
                return None;
            }
            let writes_all = is_one_to_one(indices, old.ty(ir).ranked_shape(ir)?);
            (writes_all && (has_columns || !is_split)).then_some((is_split, filling))
        };
        let destinations = (first..maps.len()).map(destination).collect::<Option<_>>().filter(|_| is_fit)?;
        Some(Self { nest, sizes, unrolled, kept, destinations })
    }

    /// Whether its loops could not be joined into one that goes through rows and columns alike.
    pub(super) fn mixes_columns(&self, ir: &Ir) -> bool {
        let (maps, first) = (self.nest.operand_maps(ir), input_count(*self.nest, ir));
        let differs = |at: usize| is_tensor(self.nest.operand(ir, at), ir) && maps[at] != maps[first];
        !self.unrolled.is_empty() && (0..maps.len()).any(differs)
    }

    /// The counters of each copy of the payload.
    fn copies(&self) -> Vec<Vec<AffineExpr>> {
        let shape: Vec<_> = self.unrolled.iter().map(|&at| self.sizes[at]).collect();
        let copy = |number: usize| {
            let mut counters = vec![AffineExpr::constant(0); self.sizes.len()];
            self.kept.iter().zip(0..).for_each(|(&old, new)| counters[old] = AffineExpr::dim(new));
            self.unrolled.iter().zip(indices_of(&shape, number)).for_each(|(&old, index)| counters[old] = index.into());
            counters
        };
        (0..shape.iter().product::<i64>() as usize).map(copy).collect()
    }

    /// Where one copy finds the elements of an input, and at which indices.
    fn source(&self, ir: &Ir, operand: usize, counters: &[AffineExpr]) -> (Value, Vec<AffineExpr>) {
        let (source, map) = (self.nest.operand(ir, operand), self.nest.operand_maps(ir)[operand].value(ir));
        let mut indices: Vec<_> = map.results().iter().map(|index| index.substitute(counters, &[])).collect();
        let rows = Table::of(ir, source.ty(ir)).map(|table| table.rows.len());
        let place =
            rows.and_then(|rows| indices[rows..].iter().map(AffineExpr::as_constant).collect::<Option<Vec<_>>>());
        let Some(place) = place else { return (source, indices) };
        indices.truncate(indices.len() - place.len());
        let column = Column { source, place }.traced(ir);
        if !is_tensor(column.source, ir) {
            indices.clear();
        }
        indices.extend(column.place.into_iter().map(AffineExpr::constant));
        (column.source, indices)
    }

    /// It does not if it would only take whole tables apart and put them together again.
    pub(super) fn pays(&self, ir: &Ir) -> bool {
        let (nest, counters) = (self.nest, &self.copies()[0]);
        let reads_column = |at: usize| self.source(ir, at, counters).0 != nest.operand(ir, at);
        let takes_columns = |user: Op| moves_columns(ir, user) || user.interface::<AnyStructured>(ir).is_some();
        let is_passed_on =
            |(result, (is_split, _)): (Value, &(bool, _))| !is_split || result.users(ir).any(takes_columns);
        // Those who read a fill look through it.
        let is_fill = Filling::written_by(ir, nest).is_some();
        (0..input_count(*nest, ir)).any(reads_column)
            || !is_fill && !self.unrolled.is_empty() && nest.results(ir).zip(&self.destinations).any(is_passed_on)
    }

    pub(super) fn carry_out(self, rewriter: &mut Rewriter<'_>) {
        let (nest, copies, loops) = (self.nest, self.copies(), self.kept.len() as u32);
        let (maps, first) = (nest.operand_maps(rewriter), input_count(*nest, rewriter));
        let (mut operands, mut reads, mut copied) = (Operands::default(), Vec::new(), HashMap::new());
        for counters in &copies {
            let read = |at: usize| {
                let (source, indices) =
                    reads_operand(nest, rewriter, at).then(|| self.source(rewriter, at, counters))?;
                let (source, indices) = without_gaps(rewriter, source, indices, loops, &mut copied);
                Some(operands.input(source, AffineMapAttr::new(rewriter, AffineMap::new(loops, 0, indices))))
            };
            reads.push((0..first).map(read).collect::<Vec<_>>());
        }
        let iterations = nest.iterations(rewriter);
        let iterations: Vec<_> = self.kept.iter().map(|&old| iterations[old]).collect();

        // The new destination for each old one and place in it, and the one that each copy updates for each old one.
        let (mut numbers, mut updates, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
        for counters in &copies {
            let update = |(at, &(is_split, filling)): (usize, &(bool, Option<Filling>))| {
                let ty = nest.result_at(rewriter, at).ty(rewriter);
                let mut indices =
                    maps[first + at].value(rewriter).substitute(counters, &[], loops, 0).results().to_vec();
                let rows =
                    if is_split { Table::of(rewriter, ty).expect("it was planned").rows.len() } else { indices.len() };
                let place: Vec<_> = indices.split_off(rows).iter().filter_map(AffineExpr::as_constant).collect();
                *numbers.entry((at, place)).or_insert_with(|| {
                    let map = AffineMap::new(loops, 0, indices);
                    let mut start = filling.map(|filling| filling.value(rewriter));
                    let mut tensor = match is_split {
                        true => empty_column(rewriter, ty),
                        false => rewriter.create(EmptyOp::build([], ty)).result(rewriter),
                    };
                    // Where no reduction is left, the payload starts from the filling itself.
                    if let Some(value) = start.take_if(|_| map.used_inputs().contains(&false)) {
                        tensor = FillOp::create(rewriter, value, tensor).result_at(rewriter, 0);
                    }
                    starts.push(start);
                    operands.destination(tensor, AffineMapAttr::new(rewriter, map))
                })
            };
            updates.push(self.destinations.iter().enumerate().map(update).collect::<Vec<_>>());
        }

        let sizes: Vec<_> = self.kept.iter().map(|&old| self.sizes[old]).collect();
        let new = operands.create(rewriter, &iterations, &sizes, |rewriter, inputs, olds| {
            let mut totals: Vec<_> = olds.iter().zip(starts).map(|(&old, start)| start.unwrap_or(old)).collect();
            for ((counters, reads), updates) in copies.iter().zip(&reads).zip(&updates) {
                let elements = reads.iter().map(|read| read.map(|at| inputs[at]));
                let elements: Vec<_> = elements.chain(updates.iter().map(|&at| Some(totals[at]))).collect();
                let new = copy_payload(rewriter, nest, &elements, |rewriter, old| match counters[old].as_dim() {
                    Some(new) => loop_counter(rewriter, new as usize),
                    None => Mixed::Static(counters[old].as_constant().unwrap_or_default()).value(rewriter),
                });
                updates.iter().zip(new).for_each(|(&at, value)| totals[at] = value);
            }
            totals
        });
        let whole = |(at, &(is_split, _)): (usize, &(bool, _))| {
            let ty = nest.result_at(rewriter, at).ty(rewriter);
            let places =
                if is_split { Table::of(rewriter, ty).expect("it was planned").places() } else { vec![Vec::new()] };
            let columns: Vec<_> =
                places.into_iter().map(|place| new.result_at(rewriter, numbers[&(at, place)])).collect();
            if is_split { join(rewriter, columns, ty) } else { columns[0] }
        };
        let results: Vec<_> = self.destinations.iter().enumerate().map(whole).collect();
        rewriter.replace(nest, results);
    }
}

/// A column of a whole table is copied first if the innermost of these loops goes along it, and does so many times.
fn without_gaps(
    rewriter: &mut Rewriter<'_>,
    source: Value,
    mut indices: Vec<AffineExpr>,
    loops: u32,
    copied: &mut HashMap<(Value, Vec<i64>), Value>,
) -> (Value, Vec<AffineExpr>) {
    let ty = source.ty(rewriter);
    let rows = kind_of(rewriter, ty).and(Table::of(rewriter, ty)).map_or(0, |table| table.rows.len());
    let is_reread = rows > 0 && rows < loops as usize && indices[rows - 1].as_dim() == Some(loops - 1);
    let place = indices[rows..].iter().map(AffineExpr::as_constant).collect::<Option<Vec<_>>>();
    let Some(place) = place.filter(|_| is_reread) else { return (source, indices) };
    indices.truncate(rows);
    (*copied.entry((source, place)).or_insert_with_key(|(_, place)| copy_column(rewriter, source, place)), indices)
}
