//! Chooses the tensor that each op updates, so that bufferization needs few buffers and copies, and none in a loop.
//!
//! No choice here can be wrong: a destination whose elements are not read may be any tensor of its type. Where one is
//! still needed, bufferization gives the op a new buffer after all.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::SelectOp;
use stratir_dialect_std::func::ReturnOp;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::scf::{ForOp, IfOp, WhileOp};
use stratir_dialect_tensor::interfaces::{AnyDestinationStyle, AnyStructured};
use stratir_dialect_tensor::tensor::{self, EmptyOp, ExtractSliceOp, InsertSliceOp, PadOp};

use super::arguments::copy_reread_arguments;
use super::choices::{origin, select_elements, share_destinations};
use super::scalars::fixed;
use super::views::{Filling, is_one_to_one};
use super::{as_tensor_nest, is_ordered, iteration_count};
use crate::linalg::FillOp;
use crate::linalg::structured::{input_count, is_tensor, reads_operand, shape_of};
use crate::linalg::transforms::padding::uniform_padding;

/// Up to this many elements, a fill or a copy of a whole tensor costs less than the code that would avoid it.
const SMALL: u64 = 1024;
/// A padded tensor is filled whole, by one loop and not by one for each border, if each element is then read this often.
const MINOR_SHARE: u64 = 64;
/// An input with more uses than this is not examined.
const MAX_USES: usize = 16;
/// How many updates are followed back to an empty tensor.
const MAX_UPDATES: usize = 64;

/// Prepares the ops on tensors inside `root` for bufferization, which should come next: a fill is repeated before each
/// op that updates it, an elementwise op overwrites an input that is no longer needed, a pad fills only its borders, and
/// a loop keeps each tensor that it carries in one buffer, or in two that take turns.
pub fn choose_destinations(rewriter: &mut Rewriter<'_>, root: Op) {
    for op in root.post_order(rewriter) {
        if let Some(function) = op.interface::<AnyFunction>(rewriter) {
            copy_reread_arguments(rewriter, function);
        } else if let Some(pad) = op.cast::<PadOp>(rewriter) {
            fill_borders(rewriter, pad);
        } else if let Some(choice) = op.cast::<SelectOp>(rewriter).filter(|_| op != root && is_ordered(rewriter, op)) {
            select_elements(rewriter, choice);
        }
    }
    for op in root.post_order(rewriter) {
        if !op.is_live(rewriter) || !is_ordered(rewriter, op) {
            continue;
        }
        give_own_fills(rewriter, op);
        if let Some(nest) = as_tensor_nest(rewriter, op) {
            nest.results(rewriter).to_vec().into_iter().for_each(|result| overwrite_input(rewriter, nest, result));
        } else if let Some(repeated) = op.cast::<ForOp>(rewriter) {
            keep_carried(rewriter, repeated.body(rewriter), Some(repeated));
        } else if let Some(choice) = op.cast::<IfOp>(rewriter).filter(|_| op != root) {
            share_destinations(rewriter, choice);
        } else if op.is::<WhileOp>(rewriter) {
            let body = op.region_at(rewriter, 1).entry(rewriter).expect("it was verified");
            keep_carried(rewriter, body, None);
        }
    }
}

pub(super) fn count_of(ir: &Ir, tensor: Value) -> Option<u64> {
    tensor.ty(ir).element_count(ir).filter(|_| is_tensor(tensor, ir))
}

/// A fill that is shared, or is outside a loop, would be copied. Filling again is faster, and a product may skip it.
fn give_own_fills(rewriter: &mut Rewriter<'_>, op: Op) {
    let updated = match op.cast::<ForOp>(rewriter) {
        Some(repeated) => op.operands(rewriter).len() - repeated.inits(rewriter).len()..op.operands(rewriter).len(),
        None => op.interface::<AnyDestinationStyle>(rewriter).map_or(0..0, |op| op.destinations(rewriter)),
    };
    for operand in updated {
        let (ir, old): (&Ir, _) = (rewriter, op.operand(rewriter, operand));
        let Some(filling) = Filling::of(ir, old).filter(|_| is_tensor(old, ir)) else { continue };
        let (fill, ty) = (old.defining_op(ir).expect("it is a constant or a fill"), old.ty(ir));
        // What is inserted may be computed in its place, so the fill must stay before that.
        if op.is::<InsertSliceOp>(ir)
            && old.has_one_use(ir)
            && fill.block(ir) == op.block(ir)
            && old.constant(ir).is_none()
        {
            continue;
        }
        let open_sizes = match fill.operands(ir).next_back().and_then(|last| last.defined_by::<EmptyOp>(ir)) {
            Some(empty) => empty.operands(ir).to_vec(),
            None if count_of(ir, old).is_some() => Vec::new(),
            None => continue,
        };
        let value = filling.value(rewriter.before(op));
        let empty = rewriter.create(EmptyOp::build(open_sizes, ty)).result(rewriter);
        let filled = FillOp::create(rewriter, value, empty).result_at(rewriter, 0);
        rewriter.set_operand(op, operand, filled);
        if fill.is_trivially_dead(rewriter) {
            rewriter.erase(fill);
        }
    }
}

/// Whether `nest` could have `tensor` as this destination while it reads that, and nothing reads it later.
fn may_overwrite(ir: &Ir, nest: AnyStructured, destination: usize, tensor: Value) -> bool {
    let maps = nest.operand_maps(ir);
    let is_done = |used: stratir::Use| match used.op() {
        user if user == *nest => used.index() < input_count(user, ir) && maps[destination] == maps[used.index()],
        user => {
            user.interface::<AnyStructured>(ir).is_some()
                && used.index() < input_count(user, ir)
                && user.block(ir) == nest.block(ir)
                && user.is_before_in_block(ir, *nest)
        }
    };
    tensor.uses(ir).nth(MAX_USES).is_none() && tensor.uses(ir).all(is_done)
}

/// Whether an op writes each element of a destination once, without reading it.
fn replaces_all(ir: &Ir, nest: AnyStructured, destination: usize) -> bool {
    let map = nest.operand_maps(ir)[destination].value(ir);
    !reads_operand(nest, ir, destination)
        && is_one_to_one(map.results(), shape_of(nest.operand(ir, destination), ir))
        && !map.used_inputs().contains(&false)
}

fn overwrite_input(rewriter: &mut Rewriter<'_>, nest: AnyStructured, result: Value) {
    let (ir, inputs): (&Ir, _) = (rewriter, input_count(*nest, rewriter));
    let destination = inputs + result.index(ir);
    let old = nest.operand(ir, destination);
    // What is inserted somewhere, or carried, is best computed right there.
    let has_place = |user: Op| {
        user.is::<InsertSliceOp>(ir)
            || user.has_trait::<Terminator>(ir)
                && user.parent_op(ir).is_some_and(|op| op.interface::<AnyLoop>(ir).is_some())
    };
    if old.defined_by::<EmptyOp>(ir).is_none()
        || !replaces_all(ir, nest, destination)
        || result.users(ir).any(has_place)
    {
        return;
    }
    let is_spent = |&input: &Value| {
        input.ty(ir) == old.ty(ir)
            && input.block(ir) == nest.block(ir)
            && input.defining_op(ir).is_some_and(|op| op.interface::<AnyStructured>(ir).is_some())
            && may_overwrite(ir, nest, destination, input)
    };
    if let Some(input) = nest.operands(ir).take(inputs).find(is_spent) {
        rewriter.set_operand(*nest, destination, input);
    }
}

/// Turns a large pad into an insertion and fills of the borders, so that its source can be computed in place.
fn fill_borders(rewriter: &mut Rewriter<'_>, pad: PadOp) -> Option<()> {
    let ir: &Ir = rewriter;
    let (source, result, block) = (pad.source(ir), pad.result(ir), pad.block(ir)?);
    let (inner, whole) = (count_of(ir, source)?, count_of(ir, result)?);
    let known = |amount: &Mixed| if let Mixed::Static(amount @ 0..) = *amount { Some(amount) } else { None };
    let [low, high] = pad.amounts(ir).map(|amounts| amounts.iter().map(known).collect::<Option<Vec<_>>>());
    let (low, high, sizes) = (low?, high?, shape_of(source, ir).to_vec());
    let (mut offsets, mut extents) = (vec![0; sizes.len()], shape_of(result, ir).to_vec());
    let body = pad.body(ir).entry(ir).filter(|_| whole > SMALL && inner > whole / 2)?;
    let is_minor = result.users(ir).any(|user| {
        as_tensor_nest(ir, user)
            .and_then(|nest| iteration_count(ir, nest))
            .is_some_and(|count| count / MINOR_SHARE > whole)
    });
    let producer = source.defining_op(ir).filter(|op| op.block(ir) == Some(block));
    let (value, ty) = (uniform_padding(rewriter.before(pad), body)?, result.ty(rewriter));

    let empty = rewriter.set_insertion_point(InsertPoint::Start(block)).create(EmptyOp::build([], ty));
    let (ones, empty) = (vec![Mixed::Static(1); sizes.len()], empty.result(rewriter));
    let lists = [&fixed(&low)[..], &fixed(&sizes), &ones];
    if let Some(constant) = value.defining_op(rewriter).filter(|op| is_minor && op.has_trait::<ConstantLike>(rewriter))
    {
        // The source is computed into the filled tensor, so that must come first.
        let value =
            rewriter.before(producer.unwrap_or(*pad)).clone_op(constant, &mut Mapping::new()).result_at(rewriter, 0);
        let filled = FillOp::create(rewriter, value, empty).result_at(rewriter, 0);
        let padded = InsertSliceOp::create(rewriter.before(pad), source, filled, lists).result(rewriter);
        rewriter.replace(pad, [padded]);
        return Some(());
    }
    let mut padded = InsertSliceOp::create(rewriter.before(pad), source, empty, lists).result(rewriter);
    for at in 0..sizes.len() {
        for (start, size) in [(0, low[at]), (low[at] + sizes[at], high[at])].into_iter().filter(|side| side.1 > 0) {
            (offsets[at], extents[at]) = (start, size);
            let lists = [&fixed(&offsets)[..], &fixed(&extents), &ones];
            let border = ExtractSliceOp::create(rewriter, padded, lists).result(rewriter);
            let border = FillOp::create(rewriter, value, border).result_at(rewriter, 0);
            padded = InsertSliceOp::create(rewriter, border, padded, lists).result(rewriter);
        }
        (offsets[at], extents[at]) = (low[at], sizes[at]);
    }
    rewriter.replace(pad, [padded]);
    Some(())
}

/// The op of `block` that starts, from an empty tensor, the updates that give `tensor`, and its operand for that.
pub(super) fn first_update(ir: &Ir, block: Block, mut tensor: Value) -> Option<(Op, usize)> {
    for _ in 0..MAX_UPDATES {
        let op = tensor.defining_op(ir).filter(|op| op.block(ir) == Some(block))?;
        let operand = op.interface::<AnyDestinationStyle>(ir)?.destinations(ir).nth(tensor.index(ir))?;
        tensor = op.operand(ir, operand);
        if tensor.defined_by::<EmptyOp>(ir).is_some() {
            return Some((op, operand));
        }
    }
    None
}

/// `body` yields the next values of its last arguments. `repeated` is its loop, if that can be given more of those.
fn keep_carried(rewriter: &mut Rewriter<'_>, body: Block, mut repeated: Option<ForOp>) {
    let end = body.last_op(rewriter).expect("it was verified");
    let Some(first) = body.arguments(rewriter).len().checked_sub(end.operands(rewriter).len()) else { return };
    for position in 0..end.operands(rewriter).len() {
        let ir: &Ir = rewriter;
        let (old, new) = (body.argument(ir, first + position), end.operand(ir, position));
        let Some(count) = count_of(ir, new).filter(|&count| count > 0 && old.ty(ir) == new.ty(ir)) else { continue };
        let is_listed = new.defined_by::<tensor::FromElementsOp>(ir).is_some() || new.defined_by::<PadOp>(ir).is_some();
        // A choice whose branches share a new tensor.
        let is_chosen = new.defined_by::<IfOp>(ir).is_some() && origin(ir, new).defined_by::<EmptyOp>(ir).is_some();
        let start = first_update(ir, body, new);
        let in_place = start.filter(|&(op, at)| {
            as_tensor_nest(ir, op).is_some_and(|nest| replaces_all(ir, nest, at) && may_overwrite(ir, nest, at, old))
        });
        if let Some((op, operand)) = in_place {
            rewriter.set_operand(op, operand, old);
        } else if let (Some((op, operand)), Some(own), true) = (start, repeated, count > SMALL) {
            // The spare is the first buffer that is not passed on, as where a step keeps the two states before it.
            let next = |kept: &Value| {
                end.operands(ir).position(|yielded| yielded == *kept).map(|at| body.argument(ir, first + at))
            };
            let dropped = std::iter::successors(Some(old), next).take(MAX_USES).last().unwrap_or(old);
            let (ty, location) = (old.ty(ir), own.location(ir));
            let spare = rewriter.add_argument(body, ty, location);
            start_from(rewriter, op, operand, spare);
            let second = rewriter.before(own).create(EmptyOp::build([], ty)).result(rewriter);
            rewriter.append_operands(own, [second]);
            rewriter.append_operands(end, [dropped]);
            let longer = rewriter.add_results(own, [ty]);
            copy_if_returned(rewriter, longer.result_at(rewriter, position));
            repeated = longer.cast(rewriter);
        } else if start.is_some() || is_listed || is_chosen {
            let copy = copy_into(rewriter.before(end), new, old);
            rewriter.set_operand(end, position, copy);
        }
    }
}

pub(super) fn copy_into(rewriter: &mut Rewriter<'_>, source: Value, destination: Value) -> Value {
    let sizes = tensor::sizes(rewriter, destination);
    let [zeros, ones] = [0, 1].map(|number| vec![Mixed::Static(number); sizes.len()]);
    InsertSliceOp::create(rewriter, source, destination, [&zeros, &sizes, &ones]).result(rewriter)
}

/// Either of two buffers may hold a loop's result. If neither leaves the function, both can be planned.
fn copy_if_returned(rewriter: &mut Rewriter<'_>, result: Value) {
    let returned = result.uses(rewriter).find(|used| used.op().is::<ReturnOp>(rewriter));
    let Some((end, operand)) = returned.map(|used| (used.op(), used.index())) else { return };
    let empty = EmptyOp::build([], result.ty(rewriter));
    let empty = rewriter.before(end).create(empty).result(rewriter);
    let copy = copy_into(rewriter, result, empty);
    rewriter.set_operand(end, operand, copy);
}

pub(super) fn start_from(rewriter: &mut Rewriter<'_>, op: Op, operand: usize, tensor: Value) {
    let empty = op.operand(rewriter, operand).defining_op(rewriter).expect("it is an empty tensor");
    rewriter.set_operand(op, operand, tensor);
    if empty.is_trivially_dead(rewriter) {
        rewriter.erase(empty);
    }
}
