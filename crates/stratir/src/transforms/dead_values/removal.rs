//! Removing what is dead. Senders go first and receivers last, so that nothing is erased while it has a use.

use hashbrown::HashMap;

use super::channels::{Channel, Channels, Kind, Receiver, Sender, operand_list};
use super::liveness::Liveness;
use crate::builtin::{ArrayAttr, TypeAttr};
use crate::interfaces::AnyFunction;
use crate::ir::Descendants;
use crate::ir::field::{operand_range, set_operand_field};
use crate::pass::PassContext;
use crate::rewrite::dead_code::drop_successor_operands;
use crate::{Op, Rewriter};

pub(super) fn remove(context: &mut PassContext<'_>, channels: &Channels, liveness: &Liveness) {
    let all = channels.all.iter().zip(liveness.positions.iter().map(Vec::as_slice));
    let narrowed: Vec<_> = all.filter(|(_, is_live)| is_live.contains(&false)).collect();
    narrow_senders(context, &narrowed);
    erase_dead_ops(context, liveness);
    for (channel, is_live) in narrowed {
        context.count("values-removed", is_live.iter().filter(|&&is_live| !is_live).count());
        match channel.kind {
            Kind::Arguments(function) if function.is_live(context) => narrow_signature(context, function, is_live, &[]),
            Kind::Results(function) if function.is_live(context) => narrow_signature(context, function, &[], is_live),
            _ => {}
        }
        for &(receiver, first) in &channel.receivers {
            match receiver {
                Receiver::Results(op) if op.is_live(context) => narrow_results(context, op, is_live),
                Receiver::Arguments(block) if block.is_live(context) => {
                    let is_dead = |index: usize| index >= first && is_live.get(index - first) == Some(&false);
                    context.erase_arguments(block, is_dead);
                }
                _ => {}
            }
        }
    }
}

/// The items that are live, with any for which nothing is said.
fn live_ones<T>(items: impl IntoIterator<Item = T>, is_live: &[bool]) -> Vec<T> {
    let mut is_live = is_live.iter();
    items.into_iter().filter(|_| is_live.next() != Some(&false)).collect()
}

fn narrow_senders(rewriter: &mut Rewriter<'_>, narrowed: &[(&Channel, &[bool])]) {
    let (mut blocks, mut dead_arguments) = (Vec::new(), HashMap::new());
    for &(channel, is_live) in narrowed {
        if let (Kind::Block, &[(Receiver::Arguments(block), _)]) = (channel.kind, &channel.receivers[..]) {
            blocks.push(block);
            dead_arguments.insert(block, is_live.iter().map(|&is_live| !is_live).collect());
            continue;
        }
        for sender in &channel.senders {
            narrow_operands(rewriter, sender, is_live);
            if matches!(channel.kind, Kind::Arguments(_)) {
                narrow_attributes(rewriter, sender.op, "arg_attrs", is_live);
            }
        }
    }
    drop_successor_operands(rewriter, &blocks, &dead_arguments);
}

fn narrow_operands(rewriter: &mut Rewriter<'_>, sender: &Sender, is_live: &[bool]) {
    let field = operand_list(rewriter, sender).expect("a sender's operands are in one list");
    let (list, operands) = (operand_range(sender.op, rewriter, field), sender.op.operands(rewriter));
    let mut kept = operands.slice(list.start..sender.operands.start).to_vec();
    kept.extend(live_ones(operands.slice(sender.operands.start..list.end), is_live));
    set_operand_field(sender.op, rewriter, field, kept);
}

/// Narrows `arg_attrs` or `res_attrs`.
fn narrow_attributes(rewriter: &mut Rewriter<'_>, op: Op, name: &str, is_live: &[bool]) {
    let Some(list) = op.attribute_as::<ArrayAttr>(rewriter, name) else { return };
    let kept = live_ones(list.items(rewriter).iter().copied(), is_live);
    if kept.is_empty() {
        rewriter.remove_attribute(op, name);
    } else {
        rewriter.set_attribute(op, name, ArrayAttr::new(rewriter, kept));
    }
}

fn erase_dead_ops(context: &mut PassContext<'_>, liveness: &Liveness) {
    let (mut inside, mut dead) = (Descendants::of_op(context, context.op()), Vec::new());
    while let Some(op) = inside.next() {
        if !liveness.ops.contains(&op) {
            dead.push(op);
            inside.skip_inside();
        }
    }
    drop(inside);
    context.count("ops-removed", dead.len());
    // Dead ops may use each other, but only within one function.
    dead.sort_by_key(|op| op.0.unit());
    for ops in dead.chunk_by(|first, second| first.0.unit() == second.0.unit()) {
        context.erase_all(ops);
    }
}

fn narrow_signature(rewriter: &mut Rewriter<'_>, function: AnyFunction, arguments: &[bool], results: &[bool]) {
    let inputs = live_ones(function.argument_types(rewriter), arguments);
    let outputs = live_ones(function.result_types(rewriter), results);
    let ty = function.narrowed_type(rewriter, &inputs, &outputs).expect("a function that can lose all can lose some");
    rewriter.set_attribute(function, "function_type", TypeAttr::new(rewriter, ty));
    narrow_attributes(rewriter, function.into(), "arg_attrs", arguments);
    narrow_attributes(rewriter, function.into(), "res_attrs", results);
}

/// Replaces the op by one with the same regions and fewer results.
fn narrow_results(rewriter: &mut Rewriter<'_>, op: Op, is_live: &[bool]) {
    narrow_attributes(rewriter, op, "res_attrs", is_live);
    rewriter.erase_results(op, |index| is_live.get(index) == Some(&false));
}
