//! Finding the channels whose ends can all be narrowed.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::builtin::TypeAttr;
use crate::define::{Arity, ValueField};
use crate::interfaces::{AnyBranch, AnyCall, AnyCarriesValues, AnyFunction, AnyRegionBranch, Flow};
use crate::ir::Descendants;
use crate::ir::field::field_range;
use crate::traits::flag;
use crate::transforms::function_uses::FunctionUses;
use crate::{Block, Ir, Op, Region};

/// Some operands of an op.
#[derive(Clone)]
pub(super) struct Sender {
    pub(super) op: Op,
    pub(super) operands: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Receiver {
    Results(Op),
    Arguments(Block),
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// From branches to a block.
    Block,
    /// Between an op and its regions.
    Regions,
    Arguments(AnyFunction),
    Results(AnyFunction),
}

/// Lists of one length, in which the values that any sender has at one position may arrive at that of any receiver.
pub(super) struct Channel {
    pub(super) kind: Kind,
    pub(super) width: usize,
    pub(super) senders: Vec<Sender>,
    /// Each with the index of its first value that is in the channel.
    pub(super) receivers: Vec<(Receiver, usize)>,
}

#[derive(Default)]
pub(super) struct Channels {
    pub(super) all: Vec<Channel>,
    /// The index of each receiver's channel, and of its first value in that.
    pub(super) received: HashMap<Receiver, (usize, usize)>,
    /// The operands that each sender passes on.
    pub(super) sent: HashMap<Op, SmallVec<[Range<usize>; 2]>>,
}

impl Channels {
    pub(super) fn inside(ir: &Ir, root: Op, narrows_regions: bool) -> Self {
        let (mut channels, uses) = (Self::default(), FunctionUses::inside(ir, root));
        for &function in &uses.defined {
            if uses.is_only_called(ir, function) && can_narrow(ir, function, uses.calls_of(function)) {
                channels.add_function(ir, function, uses.calls_of(function));
            }
        }
        for op in root.walk(ir) {
            op.regions(ir).for_each(|region| channels.add_blocks(ir, region));
            if narrows_regions
                && op != root
                && op.interface::<AnyCarriesValues>(ir).is_some_and(|carrier| carrier.can_carry(ir))
                && let Some(branch) = op.interface::<AnyRegionBranch>(ir)
            {
                channels.add_regions(ir, branch);
            }
        }
        channels
    }

    /// Adds the channel, if its ends agree and can be narrowed.
    fn add(&mut self, ir: &Ir, channel: Channel) {
        let width = channel.width;
        let can_send = |sender: &Sender| {
            sender.operands.len() == width
                && (matches!(channel.kind, Kind::Block) || operand_list(ir, sender).is_some())
        };
        let can_receive = |&(receiver, first): &(Receiver, usize)| match receiver {
            Receiver::Results(op) => op.results(ir).len() == width && result_list(ir, op).is_some(),
            Receiver::Arguments(block) => block.arguments(ir).len() >= first + width,
        };
        let is_free = |(receiver, _): &(Receiver, usize)| !self.received.contains_key(receiver);
        if width == 0
            || !channel.senders.iter().all(can_send)
            || !channel.receivers.iter().all(|receiver| can_receive(receiver) && is_free(receiver))
        {
            return;
        }
        let index = self.all.len();
        for sender in &channel.senders {
            self.sent.entry(sender.op).or_default().push(sender.operands.clone());
        }
        self.received.extend(channel.receivers.iter().map(|&(receiver, first)| (receiver, (index, first))));
        self.all.push(channel);
    }

    fn add_function(&mut self, ir: &Ir, function: AnyFunction, calls: &[AnyCall]) {
        let Some(entry) = function.body(ir).entry(ir) else { return };
        let senders =
            calls.iter().map(|&call| Sender { op: call.into(), operands: call.argument_operands(ir) }).collect();
        let (width, receivers) = (function.argument_types(ir).len(), vec![(Receiver::Arguments(entry), 0)]);
        self.add(ir, Channel { kind: Kind::Arguments(function), width, senders, receivers });
        if let Some(senders) = exits(ir, function.body(ir)).filter(|_| !returns_from_inside(ir, function.into())) {
            let receivers = calls.iter().map(|&call| (Receiver::Results(call.into()), 0)).collect();
            let width = function.result_types(ir).len();
            self.add(ir, Channel { kind: Kind::Results(function), width, senders, receivers });
        }
    }

    fn add_blocks(&mut self, ir: &Ir, region: Region) {
        // A switch gives the ranges for all its successors at once.
        let mut ranges = HashMap::<Op, Option<Vec<Range<usize>>>>::new();
        for block in region.blocks(ir).skip(1).filter(|block| !block.arguments(ir).is_empty()) {
            let senders = block.uses(ir).map(|edge| {
                let op = edge.op();
                let all =
                    ranges.entry(op).or_insert_with(|| Some(op.interface::<AnyBranch>(ir)?.successor_operands(ir)));
                Some(Sender { op, operands: all.as_ref()?[edge.index()].clone() })
            });
            if let Some(senders) = senders.collect() {
                let (width, receivers) = (block.arguments(ir).len(), vec![(Receiver::Arguments(block), 0)]);
                self.add(ir, Channel { kind: Kind::Block, width, senders, receivers });
            }
        }
    }

    fn add_regions(&mut self, ir: &Ir, branch: AnyRegionBranch) {
        let (op, count) = (Op::from(branch), branch.region_count(ir));
        let flows = || (0..count).map(Flow::Region).chain([Flow::Parent]);
        let slot = |flow: Flow| if let Flow::Region(index) = flow { index } else { count };
        // The targets of one source get the same values, so they are in one channel.
        let (mut groups, mut sources) = (Groups((0..=count).collect()), Vec::new());
        for source in flows() {
            let senders = match source {
                Flow::Parent => Some(vec![Sender { op, operands: branch.entry_operands(ir) }]),
                Flow::Region(index) => exits(ir, op.region_at(ir, index)),
            };
            let (Some(senders), targets) = (senders, branch.all_targets(ir, source)) else { return };
            targets.windows(2).for_each(|pair| groups.join(slot(pair[0]), slot(pair[1])));
            sources.extend(targets.first().map(|&target| (slot(target), senders)));
        }
        // A loop that is known to make one trip still needs its arguments to match its results.
        if count == 1 && branch.inputs(ir, Flow::Region(0)).types().eq(op.results(ir).types()) {
            groups.join(0, count);
        }
        let empty = |_| Channel { kind: Kind::Regions, width: 0, senders: Vec::new(), receivers: Vec::new() };
        let mut channels: Vec<_> = flows().map(empty).collect();
        for (target, senders) in sources {
            channels[groups.find(target)].senders.extend(senders);
        }
        for target in flows() {
            let channel = &mut channels[groups.find(slot(target))];
            channel.width = channel.width.max(branch.inputs(ir, target).len());
            channel.receivers.extend(match target {
                Flow::Parent => Some((Receiver::Results(op), 0)),
                Flow::Region(index) => {
                    let entry = op.region_at(ir, index).entry(ir);
                    entry.map(|entry| (Receiver::Arguments(entry), branch.own_arguments(ir, index)))
                }
            });
        }
        channels.into_iter().filter(|channel| !channel.senders.is_empty()).for_each(|channel| self.add(ir, channel));
    }
}

/// Disjoint sets of indices. Each index leads to another of its set, or to itself if it stands for the set.
struct Groups(Vec<usize>);

impl Groups {
    fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.find(first), self.find(second));
        self.0[second] = first;
    }
}

/// What leaves a region, unless it has a terminator that may pass values out in an unknown way.
fn exits(ir: &Ir, region: Region) -> Option<Vec<Sender>> {
    let mut senders = Vec::new();
    for op in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
        match op.exit_range(ir) {
            Some(operands) => senders.push(Sender { op, operands }),
            None if op.successors(ir).len() > 0 || op.operands(ir).is_empty() => {}
            None => return None,
        }
    }
    Some(senders)
}

/// Whether the function's own kind of return stands in a region of another dialect's op.
fn returns_from_inside(ir: &Ir, function: Op) -> bool {
    let dialect = function.dialect(ir);
    Descendants::in_unit(ir, function).any(|op| {
        op.has(ir, flag::RETURN_LIKE)
            && op.dialect(ir) == dialect
            && op.parent_op(ir).is_some_and(|parent| parent.dialect(ir) != dialect)
    })
}

/// Whether the signature of a function that only `calls` reach can change.
fn can_narrow(ir: &Ir, function: AnyFunction, calls: &[AnyCall]) -> bool {
    let present = function.attribute_as::<TypeAttr>(ir, "function_type").map(|ty| ty.value(ir).kind_name(ir));
    let narrowed = function.narrowed_type(ir, &[], &[]).map(|ty| ty.kind_name(ir));
    // Both ends of a tail call that is demanded must keep their signatures.
    let is_tail_call = |op: Op| op.interface::<AnyCall>(ir).is_some_and(|call| call.must_be_tail_call(ir));
    // A function with no call is for `symbol-dce` to erase.
    !calls.is_empty()
        && present.is_some()
        && present == narrowed
        && function.has_exact_definition(ir)
        && calls.iter().all(|&call| call.successors(ir).len() == 0 && !is_tail_call(call.into()))
        && !Descendants::in_unit(ir, function.into()).any(is_tail_call)
}

/// The field that holds all of `range`, if it can be shortened without a change to the others.
fn list_around(fields: &[ValueField], segments: &[u32], count: usize, range: &Range<usize>) -> Option<usize> {
    let lists = fields.iter().filter(|field| field.arity != Arity::One).count();
    let field = (0..fields.len()).find(|&field| {
        let whole = field_range(fields, segments, count, field);
        whole.start <= range.start && range.end <= whole.end
    })?;
    let can_shorten =
        matches!(fields[field].arity, Arity::Many | Arity::Optional) && (lists == 1 || !segments.is_empty());
    can_shorten.then_some(field)
}

pub(super) fn operand_list(ir: &Ir, sender: &Sender) -> Option<usize> {
    let (op, definition) = (sender.op, &sender.op.info(ir).definition);
    let segments = &op.words(ir)[definition.operand_segment_words()];
    list_around(&definition.operands, segments, op.operands(ir).len(), &sender.operands)
}

pub(super) fn result_list(ir: &Ir, op: Op) -> Option<usize> {
    let (definition, count) = (&op.info(ir).definition, op.results(ir).len());
    list_around(&definition.results, &op.words(ir)[definition.result_segment_words()], count, &(0..count))
}
