//! Cuts a band into tiles, so that what its trips reuse is still in the cache.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, MaxSIOp, MinSIOp, MinUIOp, OverflowFlags, SubIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Linear, Stride};
use crate::band::{are_permutable, band_from, is_inside, may_be_in_band, spans_rectangle};
use crate::counted::{LOWER_BOUND, UPPER_BOUND, constant_step, counts_by_one, loops_in, most_trips, trip_count};
use crate::emit::Emit;
use crate::interchange::SHORT_REDUCTION;
use crate::nest::{Nest, Settings};
use crate::parallel;

/// What a row, and what a matrix, may take up and still be found in the cache again.
const ROW_CACHE: u64 = 32 << 10;
const MATRIX_CACHE: u64 = 256 << 10;
/// A tile of a product has this many rows and terms, and this many bytes in a row. Long rows are fetched ahead.
const PRODUCT_ROWS: u64 = 64;
const PRODUCT_TERMS: u64 = 16;
const PRODUCT_ROW: u64 = 8 << 10;
/// A tile of a transposition reads this many rows, and this many bytes of each.
const TRANSPOSED_ROWS: u64 = 64;
const TRANSPOSED_ROW: u64 = 1 << 10;
/// With fewer trips, a loop reuses too little.
const FEWEST_REUSES: u64 = 8;
/// A loop whose bounds say nothing is taken to be too long for the cache.
const UNKNOWN_TRIPS: u64 = 1 << 16;
/// In KiB, as for MLIR.
const DEFAULT_CACHE_SIZE: u32 = 512;
const LONGEST_SIDE: u64 = 1 << 10;

/// Some loops of a band, with the trips that each has in a tile. One with 0 stays whole.
pub(crate) type Tiles = Vec<(ForOp, u64)>;

pub(crate) fn tile(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let mut pending = loops_in(rewriter, nest.block);
    while let Some(first) = pending.pop() {
        let ir: &Ir = rewriter;
        let body = Body::of(ir, first);
        let band = band_from(ir, first, &body);
        let inside = loops_in(ir, band[band.len() - 1].body(ir));
        let mut choices = Vec::new();
        if nest.is_eager && may_be_in_band(ir, first) && (band.len() > 1 || inside.is_empty()) {
            // If the outer loops must keep their order, the inner ones may still be tiled.
            let all = asked_tiles(ir, &band, &body, &nest.settings);
            choices.extend((0..(band.len() - 1).max(1)).map(|start| all[start..].to_vec()));
        } else if !nest.is_eager {
            let ends = [3, 2].into_iter().filter_map(|length| band.len().checked_sub(length));
            choices.extend(ends.filter_map(|start| paying_tiles(ir, &band[start..], &body)));
        }
        choices.retain(|tiles| tiles.iter().any(|each| each.1 > 0));
        match choices.iter().find(|tiles| can_tile(ir, tiles, &Body::of(ir, tiles[0].0))) {
            Some(tiles) => cut(rewriter, nest, tiles),
            None if choices.is_empty() => pending.extend(inside),
            None => {
                nest.remark(ir, first, format_args!("not tiled: its bounds or its dependences do not allow that"));
                pending.extend(inside);
            }
        }
    }
}

/// Tiles the bands that the program has declared parallel, which needs no proof.
pub(crate) fn tile_independent(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let mut pending = loops_in(rewriter, nest.block);
    while let Some(first) = pending.pop() {
        let (ir, body): (&Ir, _) = (rewriter, Body::default());
        let fits = |&op: &ForOp| op.is_independent(ir) && may_be_in_band(ir, op) && spans_rectangle(ir, first, op);
        let band: Vec<_> = band_from(ir, first, &body).into_iter().take_while(fits).collect();
        pending.extend(loops_in(ir, band.last().unwrap_or(&first).body(ir)));
        let tiles = asked_tiles(ir, &band, &Body::of(ir, first), &nest.settings);
        if tiles.iter().any(|each| each.1 > 0) {
            cut(rewriter, nest, &tiles);
        }
    }
    // That comes before the bounds of the tiles are hoisted between the loops.
    parallel::raise(rewriter, nest);
}

/// The sizes that the options give, or else the largest cube whose elements fit the cache.
fn asked_tiles(ir: &Ir, band: &[ForOp], body: &Body, settings: &Settings) -> Tiles {
    let footprint = |side: u64| {
        let of_access = |access: &Access| {
            let moving = band.iter().filter(|op| body.stride(ir, access, op.counter(ir)) != Stride::Zero);
            side.saturating_pow(moving.count() as u32).saturating_mul(access.element_bytes(ir))
        };
        body.distinct_accesses().map(of_access).fold(0, u64::saturating_add)
    };
    let cache = u64::from(settings.cache_size.unwrap_or(DEFAULT_CACHE_SIZE)) << 10;
    let mut sides = std::iter::successors(Some(LONGEST_SIDE), |side| Some(side / 2));
    let fitting = sides.find(|&side| side <= 2 || footprint(side) <= cache).expect("the sides reach 2");
    let size = |at: usize| match (settings.tile_size, &settings.tile_sizes) {
        (Some(size), _) => size.into(),
        (None, Some(sizes)) => sizes.get(at).copied().unwrap_or(0).into(),
        (None, None) => fitting,
    };
    band.iter().enumerate().map(|(at, &op)| (op, size(at))).collect()
}

/// Tiles for the last two or three loops of a band, if they would save trips to a farther cache. `body` has the accesses.
pub(crate) fn paying_tiles(ir: &Ir, loops: &[ForOp], body: &Body) -> Option<Tiles> {
    let (&last, around) = loops.split_last()?;
    (loops.iter().all(|&op| counts_by_one(ir, op)) && loops_in(ir, last.body(ir)).is_empty()).then_some(())?;
    let trips = |op: ForOp| most_trips(ir, op).unwrap_or(UNKNOWN_TRIPS);
    let volume = |loops: &[ForOp]| loops.iter().map(|&op| trips(op)).fold(1, u64::saturating_mul);
    let stride = |access: &Access, op: ForOp| body.stride(ir, access, op.counter(ir));
    let moves_in = |access: &Access, loops: &[ForOp]| loops.iter().all(|&op| stride(access, op) != Stride::Zero);
    let bytes = body.accesses.iter().map(|access| access.element_bytes(ir)).max()?;

    let mut sizes = vec![0; loops.len()];
    if !body.accesses.iter().any(|access| moves_in(access, loops)) {
        // Nothing just streams by. What counts is what each trip of the first loop goes through again.
        let reused = body.distinct_accesses().filter(|access| moves_in(access, &loops[1..])).count() as u64;
        let cache = if loops.len() == 2 { ROW_CACHE } else { MATRIX_CACHE };
        let footprint = volume(&loops[1..]).saturating_mul(reused * bytes);
        (footprint > 2 * cache && trips(loops[0]) >= FEWEST_REUSES).then_some(())?;
        // Tiles gain nothing if a short reduction stays inside, and the loop around it walks along the rows.
        let crosses = |access| [stride(access, loops[1]), stride(access, last)] == [Stride::One, Stride::Other];
        (trips(last) > SHORT_REDUCTION || !body.accesses.iter().any(crosses)).then_some(())?;
        sizes = match loops.len() {
            2 => vec![0, (ROW_CACHE / (4 * reused * bytes)).next_power_of_two()],
            _ => vec![PRODUCT_ROWS, PRODUCT_TERMS, PRODUCT_ROW / bytes],
        };
    } else {
        // An access goes down a column, and another loop comes back for the rest of each line of the cache.
        let crossing = || body.accesses.iter().filter(|access| stride(access, last) == Stride::Other);
        let along = around.iter().position(|&op| crossing().any(|access| stride(access, op) == Stride::One))?;
        let is_reduction = body.accesses.iter().any(|each| each.is_store() && stride(each, last) == Stride::Zero);
        (along == 0 && !is_reduction && volume(loops).saturating_mul(bytes) > MATRIX_CACHE).then_some(())?;
        sizes.fill(1);
        (sizes[0], sizes[loops.len() - 1]) = (TRANSPOSED_ROW / bytes, TRANSPOSED_ROWS);
    }
    let cut = |(&op, size): (&ForOp, u64)| (op, if trips(op) > size + size / 2 { size } else { 0 });
    let tiles: Tiles = loops.iter().zip(sizes).map(cut).collect();
    // To cut just the first loop changes no order.
    tiles[1..].iter().any(|each| each.1 > 0).then_some(tiles)
}

/// `body` has the accesses of the first loop.
pub(crate) fn can_tile(ir: &Ir, tiles: &[(ForOp, u64)], body: &Body) -> bool {
    let cut_from = |start: usize| (start..tiles.len()).filter(|&at| tiles[at].1 > 0);
    let is_permutable = |outer: usize| {
        let own = (outer > 0).then(|| Body::of(ir, tiles[outer].0));
        cut_from(outer + 1).all(|at| are_permutable(ir, own.as_ref().unwrap_or(body), tiles[outer].0, tiles[at].0))
    };
    cut_from(0).all(|at| [LOWER_BOUND, UPPER_BOUND].iter().all(|&side| widest_bound(ir, tiles, at, side).is_some()))
        && (0..tiles.len() - 1).all(is_permutable)
}

/// A value from outside the band that a loop's counter never passes on that side.
fn widest_bound(ir: &Ir, tiles: &[(ForOp, u64)], at: usize, side: usize) -> Option<Value> {
    let bound = tiles[at].0.operand(ir, side);
    if !is_inside(ir, bound, tiles[0].0) {
        return Some(bound);
    }
    // It may be the edge of a triangle. Nothing but 0 and 1 can be added to every counter without overflow.
    let past = |op: ForOp| Linear::of(ir, bound).plus(&Linear::unknown(op.counter(ir)), -1).as_number();
    let followed = tiles[..at].iter().position(|each| matches!(past(each.0), Some(0 | 1)))?;
    widest_bound(ir, tiles, followed, side).filter(|_| counts_by_one(ir, tiles[at].0))
}

/// Puts a loop over the tiles around the band for each of its loops that is cut, and confines that to one tile.
pub(crate) fn cut(rewriter: &mut Rewriter<'_>, nest: &mut Nest, tiles: &[(ForOp, u64)]) {
    let (ir, first): (&Ir, _) = (rewriter, tiles[0].0);
    let sizes: Vec<_> = tiles.iter().map(|each| each.1).collect();
    nest.changed(ir, first, format_args!("tiled, with the sizes {sizes:?}"));
    let widest = |at| [LOWER_BOUND, UPPER_BOUND].map(|side| widest_bound(ir, tiles, at, side).expect("it was checked"));
    let ranges: Vec<_> = (0..tiles.len()).filter(|&at| sizes[at] > 0).map(|at| (at, widest(at))).collect();
    let mut grid = Vec::new();
    for &(at, [lower, upper]) in &ranges {
        let length = sizes[at] as i64 * constant_step(rewriter, tiles[at].0).expect("a band has constant steps");
        let length = rewriter.before(grid.first().copied().unwrap_or(first)).index(length);
        let location = tiles[at].0.location(rewriter);
        rewriter.before(first).set_location(location);
        let new = ForOp::create(rewriter, [lower, upper, length], &[], |_, _, _| []);
        // Two of its tiles differ in the counters of the loops that were around it, too.
        let is_independent = tiles[..=at].iter().all(|each| each.0.is_independent(rewriter));
        new.set_independent(rewriter, is_independent);
        rewriter.move_op(first, InsertPoint::Start(new.body(rewriter)));
        nest.mark_auxiliary(new);
        grid.push(new);
    }
    for ((at, _), tile) in ranges.into_iter().zip(grid) {
        confine(rewriter, tiles[at].0, tile, first, sizes[at]);
    }
}

fn confine(rewriter: &mut Rewriter<'_>, op: ForOp, tile: ForOp, first: ForOp, size: u64) {
    let ir: &Ir = rewriter;
    let (start, whole_end, mut length) = (tile.counter(ir), tile.upper_bound(ir), tile.step(ir));
    let (lower, upper) = (op.lower_bound(ir), op.upper_bound(ir));
    let is_rectangle = lower == tile.lower_bound(ir) && upper == whole_end;
    let is_even = is_rectangle && counts_by_one(ir, op) && trip_count(ir, op).is_some_and(|trips| trips % size == 0);
    rewriter.before(first);
    let mut end = if is_even {
        rewriter.value(AddIOp::build(start, length).overflow_flags(OverflowFlags::NSW))
    } else {
        // What is left may overflow as a signed number, but never as an unsigned one.
        let left = rewriter.binary::<SubIOp>(whole_end, start);
        length = rewriter.binary::<MinUIOp>(length, left);
        rewriter.binary::<AddIOp>(start, length)
    };
    if !is_rectangle {
        rewriter.before(op);
    }
    if !is_even {
        // In a rectangle this changes nothing, but tells the dependence analysis the old bound.
        end = rewriter.binary::<MinSIOp>(end, upper);
    }
    let start = if lower == tile.lower_bound(rewriter) { start } else { rewriter.binary::<MaxSIOp>(start, lower) };
    rewriter.set_operand(op, LOWER_BOUND, start);
    rewriter.set_operand(op, UPPER_BOUND, end);
}
