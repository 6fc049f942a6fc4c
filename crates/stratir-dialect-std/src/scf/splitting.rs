//! Passing the parts of a value through a loop or a choice, in its place.

use hashbrown::HashSet;
use stratir::prelude::*;

use super::carried::Channels;

/// The most values of one list that are split. Each rewrites the list, so more would take quadratic time.
const MOST_SPLIT: usize = 128;

/// Which values are passed as their parts, and what those are.
pub trait Parts {
    /// Whether to split a value of this type. `sent` are the terminators inside the op that pass it on, with what they pass.
    fn is_split(&mut self, ir: &Ir, ty: Type, sent: &[(Op, Value)]) -> bool;

    /// Takes a value apart, at the insertion point.
    fn parts(&mut self, rewriter: &mut Rewriter<'_>, whole: Value) -> Vec<Value>;

    /// Puts one together, at the insertion point.
    fn join(&mut self, rewriter: &mut Rewriter<'_>, parts: Vec<Value>, ty: Type) -> Value;
}

/// Makes an `scf.for`, `scf.while` or `scf.if` pass some values as their parts. Any other op stays as it is.
pub fn split_passed_values(rewriter: &mut Rewriter<'_>, mut op: Op, parts: &mut dyn Parts) {
    // The second list of an `scf.while` passes on what the first has received, so the first is done with before it.
    let count = Channels::of(op, rewriter).map_or(0, |channels| channels.all.len());
    for channel in 0..count {
        op = split_channel(rewriter, op, channel, parts);
    }
}

/// Gives the op that has taken the place of `op`.
fn split_channel(rewriter: &mut Rewriter<'_>, op: Op, index: usize, parts: &mut dyn Parts) -> Op {
    const IS_KNOWN: &str = "the op is of the same kind as before";
    let channels = Channels::of(op, rewriter).expect(IS_KNOWN);
    let (channel, location) = (&channels.all[index], op.location(rewriter));
    // The position and the number of parts of each value that is split, and the types of all the parts.
    let (mut split, mut types) = (Vec::new(), Vec::new());
    for (_, position) in channels.lanes(rewriter).into_iter().filter(|lane| lane.0 == index) {
        let all = channel.senders.iter().map(|&(sender, first)| (sender, sender.operand(rewriter, first + position)));
        let all: Vec<_> = all.collect();
        let (inside, ty): (Vec<_>, _) =
            (all.iter().copied().filter(|sent| sent.0 != op).collect(), all[0].1.ty(rewriter));
        if split.len() == MOST_SPLIT {
            break;
        } else if !parts.is_split(rewriter, ty, &inside) {
            continue;
        }
        let mut own_types = Vec::new();
        for (sender, whole) in all {
            let own = parts.parts(rewriter.before(sender), whole);
            own_types = own.iter().map(|part| part.ty(rewriter)).collect();
            rewriter.append_operands(sender, own);
        }
        if let Some((block, first)) = channel.block {
            let arguments = own_types.iter().map(|&ty| rewriter.add_argument(block, ty, location)).collect();
            let whole = parts.join(rewriter.set_insertion_point(InsertPoint::Start(block)), arguments, ty);
            rewriter.replace_all_uses(block.argument(rewriter, first + position), whole);
        }
        split.push((position, own_types.len()));
        types.extend(own_types);
    }
    if split.is_empty() {
        return op;
    }
    let mut longer = op;
    if channel.ends_op {
        let count = op.results(rewriter).len();
        longer = rewriter.add_results(op, types);
        let mut results = longer.results(rewriter).to_vec().into_iter().skip(count);
        for &(position, count) in &split {
            let (old, own) = (longer.result_at(rewriter, position), results.by_ref().take(count).collect());
            let ty = old.ty(rewriter);
            let whole = parts.join(rewriter.set_insertion_point(InsertPoint::After(longer)), own, ty);
            rewriter.replace_all_uses(old, whole);
        }
    }
    let dead: HashSet<_> = split.into_iter().map(|(position, _)| (index, position)).collect();
    Channels::of(longer, rewriter).expect(IS_KNOWN).remove(rewriter, &dead, &[])
}
