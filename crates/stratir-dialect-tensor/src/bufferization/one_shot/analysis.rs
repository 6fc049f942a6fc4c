//! Deciding which operands are written in place.

use hashbrown::HashMap;
use smallvec::SmallVec;
use stratir::Severity;
use stratir::prelude::*;

use super::OneShotBufferize;
use super::behaviour::{Behaviour, tensors};
use super::classes::{Classes, Storage};
use super::contract::Contracts;
use super::timeline::{Setting, Step, Timeline};
use crate::bufferization::{NewBuffer, Usage};
use crate::tensor::{ExtractSliceOp, ParallelInsertSliceOp, Slice};

/// What is to be done at one op.
#[derive(Debug, Default)]
pub(super) struct Decision {
    /// Each operand that gets a new buffer, and whether that needs the old elements.
    pub(super) copies: SmallVec<[(usize, bool); 1]>,
    /// Each operand that a result lies in, and that result.
    pub(super) shared: SmallVec<[(usize, usize); 1]>,
    /// Whether it inserts a slice that was computed in its place.
    pub(super) is_settled: bool,
    /// For a loop, whether each value that it carries is a tensor that stays in one buffer.
    pub(super) stays: Vec<bool>,
}

pub(super) type Plan = HashMap<Op, Decision>;

/// Why an operand needs a buffer of its own.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Asked,
    ReadOnly,
    Repeated,
    ReadBy(Op),
    Overlap,
    NotOwned,
}

/// A tensor operand of the op at hand.
#[derive(Clone, Copy)]
struct Operand {
    index: usize,
    usage: Usage,
    storage: Storage,
}

pub(super) struct Analysis<'a> {
    pub(super) ir: &'a Ir,
    pub(super) timeline: &'a Timeline,
    pub(super) contracts: &'a mut Contracts,
    options: &'a OneShotBufferize,
    pub(super) classes: Classes,
    pub(super) storages: HashMap<Value, Storage>,
    /// The storages of the operands that have been given a new buffer.
    replaced: HashMap<(Op, usize), Storage>,
    pub(super) plan: Plan,
    pub(super) time: usize,
}

/// Also narrows the function's contract to what it does.
pub(super) fn analyse(
    ir: &Ir,
    function: AnyFunction,
    timeline: &Timeline,
    contracts: &mut Contracts,
    options: &OneShotBufferize,
) -> Plan {
    let (classes, storages, replaced, plan) = Default::default();
    let mut analysis = Analysis { ir, timeline, contracts, options, classes, storages, replaced, plan, time: 0 };
    for (time, &step) in timeline.steps.iter().enumerate() {
        analysis.time = time;
        match step {
            Step::Op(op, behaviour, setting) => analysis.start_op(op, behaviour, setting),
            Step::Block(block, is_join) => analysis.start_block(block, is_join, function),
            Step::Leave(region, start) => analysis.leave(region, start),
            Step::End(op, start) => {
                let Step::Op(_, behaviour, _) = timeline.steps[start] else {
                    unreachable!("an op starts with its own step")
                };
                analysis.define_results(op, behaviour);
            }
        }
    }
    analysis.plan
}

impl Analysis<'_> {
    pub(super) fn define(&mut self, tensor: Value, storage: Storage) {
        self.classes.add_reads(storage, tensor, self.timeline);
        self.storages.insert(tensor, storage);
    }

    /// The storage that an op finds as an operand, once the copies are made.
    pub(super) fn operand(&self, op: Op, index: usize) -> Storage {
        *self.replaced.get(&(op, index)).unwrap_or_else(|| &self.storages[&op.operand(self.ir, index)])
    }

    pub(super) fn give_new_buffer(&mut self, op: Op, index: usize, usage: Usage, reason: Reason) -> Storage {
        let needs_elements = usage.reads() && !self.operand(op, index).is_undefined;
        if needs_elements && self.options.explains_copies {
            self.explain(op, index, reason);
        }
        self.plan.entry(op).or_default().copies.push((index, needs_elements));
        let storage =
            self.classes.new_buffer(self.time, if needs_elements { NewBuffer::Filled } else { NewBuffer::Undefined });
        self.replaced.insert((op, index), storage);
        storage
    }

    fn explain(&self, op: Op, index: usize, reason: Reason) {
        let ir = self.ir;
        let cause = match reason {
            Reason::Asked => "`copy-before-write` is set",
            Reason::ReadOnly => "its buffer may be one that must not be written, such as a constant or an argument",
            Reason::Repeated => "it comes from outside a loop or a block that may run many times",
            Reason::ReadBy(_) => "its elements are still needed afterwards",
            Reason::Overlap => "it may overlap another operand",
            Reason::NotOwned => "its receiver needs a buffer to itself",
        };
        let mut remark = op.diagnostic(ir, Severity::Remark, format_args!("copies operand {index}, since {cause}"));
        if let Reason::ReadBy(reader) = reason {
            remark = remark.with_note(ir, reader.location(ir), "they are read here");
        }
        ir.emit(remark);
    }

    /// What keeps an op from taking over a buffer, apart from its own other operands.
    pub(super) fn obstacle(&mut self, storage: Storage, setting: Setting) -> Option<Reason> {
        let class = self.classes.of(storage);
        if class.is_read_only {
            return Some(Reason::ReadOnly);
        } else if class.origin < setting.scope_start {
            return Some(Reason::Repeated);
        }
        let storage_of = |tensor| self.storages[&tensor];
        self.classes
            .later_reader(self.ir, self.timeline, (self.time, setting), storage, &storage_of)
            .map(Reason::ReadBy)
    }

    fn start_op(&mut self, op: Op, behaviour: Behaviour, setting: Setting) {
        match behaviour {
            Behaviour::Unconcerned | Behaviour::Exit | Behaviour::Return => {}
            Behaviour::Branch(branch) => self.pass_to_blocks(branch, setting),
            _ => self.decide(op, behaviour, setting),
        }
        if op.region_count(self.ir) == 0 || op.has_trait::<IsolatedFromAbove>(self.ir) {
            self.define_results(op, behaviour);
        }
    }

    fn decide(&mut self, op: Op, behaviour: Behaviour, setting: Setting) {
        let ir = self.ir;
        let describe = |(index, tensor)| Operand {
            index,
            usage: behaviour.usage(ir, op, index, self.contracts),
            storage: self.storages[&tensor],
        };
        let mut operands: SmallVec<[_; 4]> = tensors(ir, op.operands(ir)).map(describe).collect();
        let insertion = Slice::of(ir, op).filter(|_| !op.is::<ExtractSliceOp>(ir));
        let is_settled = insertion
            .is_some_and(|slice| self.classes.is_slice(ir, operands[0].storage.place, operands[1].storage, &slice));
        if is_settled {
            self.plan.entry(op).or_default().is_settled = true;
        } else {
            self.decide_writes(op, behaviour, setting, &mut operands);
        }
        for operand in operands {
            if matches!(behaviour, Behaviour::Described(described) if described.exposes(ir, operand.index)) {
                let class = self.classes.of(operand.storage);
                (class.is_read_only, class.is_borrowed) = (true, true);
            }
            let is_shared = !matches!(operand.usage, Usage::Sizes | Usage::Read);
            if let Some(result) =
                is_shared.then(|| behaviour.result_in(ir, op, operand.index, self.contracts)).flatten()
            {
                self.plan.entry(op).or_default().shared.push((operand.index, result));
            }
        }
    }

    fn decide_writes(&mut self, op: Op, behaviour: Behaviour, setting: Setting, operands: &mut [Operand]) {
        let ir = self.ir;
        // The insertions of one trip happen at once, so none may read what another writes.
        if op.is::<ParallelInsertSliceOp>(ir) && self.classes.of(operands[0].storage).is_shared {
            self.give_new_buffer(op, 0, Usage::Read, Reason::Overlap);
        }
        let mut by_class: SmallVec<[_; 4]> =
            (0..operands.len()).map(|at| (self.classes.id(operands[at].storage), at)).collect();
        by_class.sort_unstable();
        for at in 0..operands.len() {
            let written = operands[at];
            if !written.usage.writes() {
                continue;
            }
            let id = self.classes.id(written.storage);
            let rivals =
                &by_class[by_class.partition_point(|each| each.0 < id)..by_class.partition_point(|each| each.0 <= id)];
            // An operand that has been given a new buffer is no rival any more. Those come first, so look at them last.
            let overlaps = rivals.iter().rev().filter(|rival| rival.1 != at).any(|&(_, other_at)| {
                let other = operands[other_at];
                let is_harmless = || {
                    other.storage.place == written.storage.place
                        && behaviour.may_share(ir, op, other.index, written.index)
                };
                let is_written = other.usage.writes() && other_at < at;
                let is_read = other.usage.reads() && !other.storage.is_undefined;
                self.classes.id(other.storage) == id
                    && (is_written || is_read && (other.usage.writes() || !is_harmless()))
            });
            let mut reason =
                if self.options.always_copies { Some(Reason::Asked) } else { self.obstacle(written.storage, setting) };
            if overlaps && reason.is_none() && Slice::of(ir, op).is_some() {
                // The slice is the smaller of the two.
                self.give_new_buffer(op, 0, Usage::Read, Reason::Overlap);
            } else if overlaps {
                reason = reason.or(Some(Reason::Overlap));
            }
            match reason {
                Some(reason) => operands[at].storage = self.give_new_buffer(op, written.index, written.usage, reason),
                None => self.classes.of(written.storage).is_written = true,
            }
        }
    }

    fn define_results(&mut self, op: Op, behaviour: Behaviour) {
        let ir = self.ir;
        let mut storages: SmallVec<[Option<Storage>; 2]> = SmallVec::from_elem(None, op.results(ir).len());
        match behaviour {
            Behaviour::Unconcerned => return,
            Behaviour::Choice(holder) => self.gather_choices(holder, &mut storages),
            Behaviour::Loop(holder) => self.gather_carried(holder, &mut storages),
            Behaviour::Unknown => {
                // Once it is bufferized too, its results may turn out to be views of its operands.
                let mut any = self.classes.new_buffer(self.time, NewBuffer::ReadOnly);
                if tensors(ir, op.results(ir)).next().is_some() || op.region_count(ir) > 0 {
                    tensors(ir, op.operands(ir))
                        .for_each(|(_, tensor)| any = self.classes.either(any, self.storages[&tensor]));
                }
                storages.iter_mut().for_each(|storage| *storage = Some(self.classes.view(any, None)));
            }
            _ => {}
        }
        for (operand, result) in self.plan.get(&op).map(|decision| decision.shared.clone()).unwrap_or_default() {
            let whole = self.operand(op, operand);
            let storage = match behaviour.usage(ir, op, operand, self.contracts) {
                Usage::View => self.classes.view(whole, op.cast(ir)),
                Usage::Alias => whole,
                _ => Storage::defined(whole),
            };
            storages[result] = Some(storages[result].map_or(storage, |other| self.classes.either(other, storage)));
        }
        for (index, tensor) in tensors(ir, op.results(ir)) {
            let kind = if let Behaviour::Described(described) = behaviour {
                described.new_buffer(ir, index)
            } else {
                NewBuffer::Filled
            };
            let storage = storages[index].unwrap_or_else(|| self.classes.new_buffer(self.time, kind));
            self.define(tensor, storage);
        }
    }
}
