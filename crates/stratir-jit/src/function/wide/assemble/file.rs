//! What the registers hold at one point of a routine, and where the other values are.

use smallvec::SmallVec;

use super::super::opcodes::Bank;
use super::super::program::{Instruction, Node, Origin, Program, Source};
use super::encode::{Encoder, Place};
use super::registers::{BANKS, Homes, RECORD, is_saved, registers_of};

/// A value that is read again within this many steps is worth a free register.
const SOON: u32 = 8;

/// The positions at which a node is used.
pub(super) type Uses = SmallVec<[u32; 4]>;

#[derive(Clone, Copy, Default)]
struct Register {
    node: Option<Node>,
    /// Whether a value starts each trip in it, and whether that never leaves.
    is_home: bool,
    is_pinned: bool,
    /// The current step needs it.
    is_locked: bool,
}

pub(super) struct File<'p> {
    pub(super) program: &'p mut Program,
    pub(super) encoder: Encoder,
    position: u32,
    /// Of each node: its uses from here on, with the next one last; the register that it should get; the one that it
    /// has; and the slot that has a copy.
    uses: Vec<Uses>,
    hints: Vec<Option<u8>>,
    numbers: Vec<Option<u8>>,
    slots: Vec<Option<i32>>,
    registers: [[Register; 16]; 2],
    free_slots: [Vec<i32>; 2],
    uses_saved_registers: bool,
}

impl<'p> File<'p> {
    pub(super) fn new(program: &'p mut Program, mut uses: Vec<Uses>, hints: Vec<Option<u8>>, homes: &Homes) -> Self {
        uses.iter_mut().for_each(|own| own.reverse());
        let slot = |node: Node| match program[node].origin {
            Origin::Input(offset) => Some(offset),
            Origin::Carried(carried) => Some(carried.slot),
            _ => None,
        };
        let mut slots: Vec<_> = program.nodes().map(slot).collect();
        homes.carried.iter().for_each(|(node, _)| slots[node.index()] = None);
        let (mut registers, mut uses_saved_registers) = ([[Register::default(); 16]; 2], false);
        for &(node, home) in homes.carried.iter().chain(&homes.pinned) {
            registers[program[node].bank as usize][usize::from(home)].is_home = true;
            uses_saved_registers |= is_saved(program[node].bank, home);
        }
        let (numbers, encoder, free_slots) = (vec![None; uses.len()], Encoder::default(), Default::default());
        Self { program, encoder, position: 0, uses, hints, numbers, slots, registers, free_slots, uses_saved_registers }
    }

    /// Also says whether it has changed a register that System V has a callee save.
    pub(super) fn finish(self) -> (Encoder, bool) {
        (self.encoder, self.uses_saved_registers)
    }

    fn register(&mut self, bank: Bank, number: u8) -> &mut Register {
        &mut self.registers[bank as usize][usize::from(number)]
    }

    pub(super) fn register_of(&self, node: Node) -> Option<u8> {
        self.numbers[node.index()]
    }

    fn is_pinned(&self, node: Node) -> bool {
        let bank = &self.registers[self.program[node].bank as usize];
        self.register_of(node).is_some_and(|number| bank[usize::from(number)].is_pinned)
    }

    /// The first use after the current step.
    fn next_use(&self, node: Node) -> Option<u32> {
        self.uses[node.index()].iter().rev().copied().find(|&position| position > self.position)
    }

    pub(super) fn ends_here(&self, node: Node) -> bool {
        self.next_use(node).is_none() && !self.is_pinned(node)
    }

    fn is_in_memory(&self, node: Node) -> bool {
        self.slots[node.index()].is_some() || matches!(self.program[node].origin, Origin::Constant(_))
    }

    fn assign(&mut self, node: Node, number: u8) {
        self.register(self.program[node].bank, number).node = Some(node);
        self.numbers[node.index()] = Some(number);
    }

    fn release(&mut self, node: Node) {
        if let Some(number) = self.numbers[node.index()].take() {
            let register = self.register(self.program[node].bank, number);
            (register.node, register.is_locked) = (None, false);
        }
    }

    /// Moves a value from its register to memory.
    fn evict(&mut self, node: Node) {
        let bank = self.program[node].bank;
        if let Some(number) = self.register_of(node).filter(|_| !self.is_in_memory(node)) {
            let slot = self.free_slots[bank as usize].pop().unwrap_or_else(|| self.program.reserve_for(bank));
            self.encoder.spill(bank, slot, number);
            self.slots[node.index()] = Some(slot);
        }
        self.release(node);
    }

    /// A free register for a node. Another's home comes last, since taking it may cost a move.
    fn find_free(&self, node: Node) -> Option<u8> {
        let bank = self.program[node].bank;
        let register = |number: u8| self.registers[bank as usize][usize::from(number)];
        let is_free = |&number: &u8| register(number).node.is_none() && !register(number).is_locked;
        let free = registers_of(bank).iter().copied().filter(is_free);
        self.hints[node.index()].filter(is_free).or_else(|| free.min_by_key(|&number| register(number).is_home))
    }

    /// Makes a register free, and locks it.
    pub(super) fn take(&mut self, node: Node) -> u8 {
        let bank = self.program[node].bank;
        let number = self.find_free(node).unwrap_or_else(|| {
            let movable = self.registers[bank as usize].iter().filter(|each| !each.is_locked && !each.is_pinned);
            // A value that has a copy in memory leaves without a store.
            let gain = |&held: &Node| {
                let distance = self.next_use(held).map_or(0, |next| next - self.position);
                distance << u32::from(self.is_in_memory(held))
            };
            let held = movable.filter_map(|each| each.node).max_by_key(gain);
            let (held, number) =
                held.and_then(|held| Some((held, self.register_of(held)?))).expect("some are not pinned");
            self.evict(held);
            number
        });
        self.uses_saved_registers |= is_saved(bank, number);
        self.register(bank, number).is_locked = true;
        number
    }

    /// As [`take`](Self::take), for an instruction that reads all its sources before it writes.
    pub(super) fn take_for_result(&mut self, node: Node, instruction: &Instruction) -> u8 {
        for source in instruction.nodes() {
            if self.ends_here(source) {
                self.release(source);
            }
        }
        self.take(node)
    }

    pub(super) fn lock_sources(&mut self, instruction: &Instruction) {
        for node in instruction.nodes() {
            if let Some(number) = self.register_of(node) {
                self.register(self.program[node].bank, number).is_locked = true;
            }
        }
    }

    /// Where a source is. For one in memory, this brings the parts of its address into registers.
    pub(super) fn locate(&mut self, source: Source) -> Place {
        let node = match source {
            Source::Node(node) => node,
            Source::Memory(address) => {
                let base = address.base.map_or(RECORD, |base| self.load(base));
                return Place::Memory {
                    base,
                    index: address.index.map(|index| self.load(index)),
                    offset: address.offset,
                };
            }
        };
        match (self.register_of(node), &self.program[node].origin) {
            (Some(number), _) => Place::Register(number),
            (None, Origin::Constant(bytes)) => self.encoder.constant(*bytes),
            (None, _) => Place::in_record(self.slots[node.index()].expect("a value is in a register or in its slot")),
        }
    }

    fn load(&mut self, node: Node) -> u8 {
        self.register_of(node).unwrap_or_else(|| {
            let (from, number) = (self.locate(Source::Node(node)), self.take(node));
            self.encoder.copy(self.program[node].bank, number, from);
            self.assign(node, number);
            number
        })
    }

    /// Makes a source ready for an instruction.
    pub(super) fn place(&mut self, source: Source, may_be_in_memory: bool) -> Place {
        let Source::Node(node) = source else { return self.locate(source) };
        let is_needed_soon = self.next_use(node).is_some_and(|next| next - self.position <= SOON);
        let free = self.registers[self.program[node].bank as usize].iter().filter(|each| each.node.is_none());
        // The last free register is left for the result.
        let has_room = || self.program[node].bank == Bank::Vector && free.count() > 1;
        if !may_be_in_memory || is_needed_soon && has_room() {
            self.load(node);
        }
        self.locate(source)
    }

    pub(super) fn finish_step(&mut self, instruction: &Instruction, result: Option<(Node, u8)>) {
        for node in instruction.nodes() {
            if self.ends_here(node) {
                self.release(node);
                // The next trip needs the slots of all other values again.
                if self.program.step(node).is_some() && !self.program[node].is_invariant {
                    self.free_slots[self.program[node].bank as usize].extend(self.slots[node.index()].take());
                }
            }
            let uses = &mut self.uses[node.index()];
            while uses.last().is_some_and(|&position| position <= self.position) {
                uses.pop();
            }
        }
        self.registers.as_flattened_mut().iter_mut().for_each(|register| register.is_locked = false);
        if let Some((node, number)) = result {
            self.assign(node, number);
        }
        self.position += 1;
    }

    /// Ends the preamble. From here on, only the homes hold anything.
    pub(super) fn enter_loop(&mut self, starts: &[(Node, u8)], homes: &Homes) {
        let held: Vec<_> = self.registers.as_flattened().iter().filter_map(|register| register.node).collect();
        for &node in &held {
            if self.next_use(node).is_some() && homes.pinned.iter().all(|pinned| pinned.0 != node) {
                self.evict(node);
            }
        }
        self.move_all(starts);
        held.into_iter().for_each(|node| self.release(node));
        for &(node, home) in homes.carried.iter().chain(&homes.pinned) {
            if self.next_use(node).is_some() {
                self.assign(node, home);
                self.register(self.program[node].bank, home).is_pinned = self.program[node].is_invariant;
            }
        }
        self.position += 1;
    }

    /// Copies each node to its register, as if all at once.
    pub(super) fn move_all(&mut self, moves: &[(Node, u8)]) {
        for bank in BANKS {
            let mut pending = Vec::new();
            for &(node, to) in moves {
                if self.program[node].bank == bank {
                    pending.push((self.locate(Source::Node(node)), to));
                }
            }
            pending.retain(|&(from, to)| from != Place::Register(to));
            while let Some(&(_, blocked)) = pending.first() {
                let is_read = |number: u8| pending.iter().any(|&(from, _)| from == Place::Register(number));
                if let Some(at) = pending.iter().position(|&(_, to)| !is_read(to)) {
                    let (from, to) = pending.remove(at);
                    self.encoder.copy(bank, to, from);
                    continue;
                }
                // All that are left wait for each other, so one goes by way of memory.
                let slot = self.program.reserve_for(bank);
                self.encoder.spill(bank, slot, blocked);
                for (from, _) in pending.iter_mut().filter(|each| each.0 == Place::Register(blocked)) {
                    *from = Place::in_record(slot);
                }
            }
        }
    }
}
