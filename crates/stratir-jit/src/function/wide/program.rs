//! A routine as a list of instructions on *nodes*, which are values that each fit one register.

use hashbrown::HashMap;
use smallvec::SmallVec;
use stratir::Location;

use super::opcodes::{self, Bank, Form, Opcode, VECTOR_BYTES};

/// The bytes of a vector register.
pub(super) type Bytes = [u8; VECTOR_BYTES as usize];

/// The lanes of a value are told apart in this many shares, which may be scheduled one after the other.
pub(super) const SHARES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

impl Node {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// Without one, it is in the record.
    pub(super) base: Option<Node>,
    pub(super) index: Option<Node>,
    pub(super) offset: i32,
}

impl Address {
    pub(super) fn in_record(offset: i32) -> Self {
        Self { base: None, index: None, offset }
    }

    pub(super) fn of(base: Node) -> Self {
        Self { base: Some(base), index: None, offset: 0 }
    }

    pub(super) fn at(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Node(Node),
    Memory(Address),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub(super) opcode: Opcode,
    pub(super) sources: SmallVec<[Source; 3]>,
    pub(super) immediate: Option<u8>,
}

impl Instruction {
    /// The nodes that it reads, with those in addresses.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        let each = |source: &Source| match *source {
            Source::Node(node) => [Some(node), None],
            Source::Memory(address) => [address.base, address.index],
        };
        self.sources.iter().flat_map(each).flatten()
    }

    pub(super) fn address(&self) -> Option<Address> {
        self.sources.iter().find_map(|source| match *source {
            Source::Memory(address) => Some(address),
            Source::Node(_) => None,
        })
    }

    /// Whether it gives no value, and must keep its place among the others that give none.
    pub(super) fn is_effect(&self) -> bool {
        matches!(self.opcode.form, Form::Store | Form::Compare)
    }

    /// Whether it reads memory that a store could change.
    pub(super) fn is_load(&self) -> bool {
        !self.is_effect() && self.opcode != opcodes::ADDRESS && self.address().is_some_and(|at| at.base.is_some())
    }
}

pub(super) enum Origin {
    Step(Step),
    Constant(Bytes),
    /// A word that the caller has put at this offset in the record.
    Input(i32),
    /// A value that each trip hands to the next.
    Carried(Carried),
}

pub(super) struct Step {
    pub(super) instruction: Instruction,
    pub(super) location: Location,
    /// The first share of lanes that it computes. It has none if it is for a scalar.
    pub(super) share: Option<usize>,
    /// The number of effects before it.
    pub(super) epoch: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub(super) start: Node,
    pub(super) next: Node,
    /// Its place in the record, and whether the caller reads the last `next` from there.
    pub(super) slot: i32,
    pub(super) is_wanted: bool,
}

pub(super) struct Definition {
    pub(super) origin: Origin,
    pub(super) bank: Bank,
    /// Whether it is the same on every trip of a loop.
    pub(super) is_invariant: bool,
}

pub(super) struct Program {
    pub(super) is_loop: bool,
    /// The condition on the flags under which a loop makes another trip.
    pub(super) repeats_if: u8,
    pub(super) record_size: u32,
    /// What new steps get.
    pub(super) location: Location,
    pub(super) share: Option<usize>,
    epoch: u32,
    definitions: Vec<Definition>,
    constants: HashMap<(Bytes, Bank), Node>,
    /// Each with its epoch, if it is a load.
    instructions: HashMap<(Instruction, u32), Node>,
}

impl std::ops::Index<Node> for Program {
    type Output = Definition;

    fn index(&self, node: Node) -> &Definition {
        &self.definitions[node.index()]
    }
}

impl Program {
    pub(super) fn new(is_loop: bool) -> Self {
        let (definitions, constants, instructions) = Default::default();
        let (location, share) = (Location::UNKNOWN, None);
        Self { is_loop, repeats_if: 0, record_size: 0, location, share, epoch: 0, definitions, constants, instructions }
    }

    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + use<> {
        (0..self.definitions.len() as u32).map(Node)
    }

    pub(super) fn origin_mut(&mut self, node: Node) -> &mut Origin {
        &mut self.definitions[node.index()].origin
    }

    pub(super) fn step(&self, node: Node) -> Option<&Step> {
        match &self[node].origin {
            Origin::Step(step) => Some(step),
            _ => None,
        }
    }

    pub(super) fn carried(&self, node: Node) -> Option<Carried> {
        match self[node].origin {
            Origin::Carried(carried) => Some(carried),
            _ => None,
        }
    }

    /// The offset of new room in the record.
    pub(super) fn reserve(&mut self, bytes: u32) -> i32 {
        let start = self.record_size.next_multiple_of(bytes.next_power_of_two().min(VECTOR_BYTES));
        self.record_size = start + bytes;
        start as i32
    }

    pub(super) fn reserve_for(&mut self, bank: Bank) -> i32 {
        self.reserve(opcodes::copy(bank).reads)
    }

    fn define(&mut self, origin: Origin, bank: Bank, is_invariant: bool) -> Node {
        self.definitions.push(Definition { origin, bank, is_invariant: is_invariant && self.is_loop });
        Node(self.definitions.len() as u32 - 1)
    }

    pub(super) fn input(&mut self, offset: i32) -> Node {
        self.define(Origin::Input(offset), Bank::General, true)
    }

    /// It hands on its start until it is [told](Self::hand_on) otherwise.
    pub(super) fn carry(&mut self, start: Node) -> Node {
        let bank = self[start].bank;
        let carried = Carried { start, next: start, slot: self.reserve_for(bank), is_wanted: false };
        self.define(Origin::Carried(carried), bank, false)
    }

    /// The same value, in a node that may still be read while the carried ones are replaced.
    pub(super) fn lasting(&mut self, node: Node) -> Node {
        if self.carried(node).is_some() { self.apply(opcodes::copy(self[node].bank), &[node]) } else { node }
    }

    pub(super) fn hand_on(&mut self, node: Node, next: Node, is_wanted: bool) {
        let next = self.lasting(next);
        if let Origin::Carried(carried) = self.origin_mut(node) {
            (carried.next, carried.is_wanted) = (next, is_wanted);
        }
    }

    pub(super) fn constant(&mut self, bytes: Bytes, bank: Bank) -> Node {
        if let Some(&node) = self.constants.get(&(bytes, bank)) {
            return node;
        }
        let node = self.define(Origin::Constant(bytes), bank, true);
        self.constants.insert((bytes, bank), node);
        node
    }

    /// A constant vector, from the bits of each lane.
    pub(super) fn lanes(&mut self, width: u32, lane: impl Fn(usize) -> u64) -> Node {
        let size = width as usize / 8;
        self.constant(std::array::from_fn(|at| lane(at / size).to_le_bytes()[at % size]), Bank::Vector)
    }

    pub(super) fn splat(&mut self, width: u32, bits: u64) -> Node {
        self.lanes(width, |_| bits)
    }

    pub(super) fn word(&mut self, bits: u64) -> Node {
        self.constant(std::array::from_fn(|at| bits.to_le_bytes()[at % 8]), Bank::General)
    }

    /// The bits in every lane of a node, if it is such a constant.
    pub(super) fn splat_bits(&self, node: Node, width: u32) -> Option<u64> {
        let Origin::Constant(bytes) = &self[node].origin else { return None };
        let first = &bytes[..width as usize / 8];
        let bits = first.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks(first.len()).all(|lane| lane == first).then_some(bits)
    }

    /// Adds an instruction, unless there is one that gives the same.
    pub(super) fn add(&mut self, opcode: Opcode, sources: &[Source], immediate: Option<u8>) -> Node {
        let instruction = Instruction { opcode, sources: sources.into(), immediate };
        let is_ordered = instruction.is_load() || instruction.is_effect();
        let key = (instruction.clone(), if is_ordered { self.epoch } else { 0 });
        if let Some(&node) = self.instructions.get(&key) {
            return node;
        }
        let is_invariant = !is_ordered && instruction.nodes().all(|node| self[node].is_invariant);
        let epoch = self.epoch;
        self.epoch += u32::from(instruction.is_effect());
        let step = Step { instruction, location: self.location, share: self.share, epoch };
        let node = self.define(Origin::Step(step), opcode.bank, is_invariant);
        self.instructions.insert(key, node);
        node
    }

    /// Adds an effect that a loop has only once, before its first trip.
    pub(super) fn add_to_preamble(&mut self, opcode: Opcode, sources: &[Source]) {
        let node = self.add(opcode, sources, None);
        self.definitions[node.index()].is_invariant = true;
    }

    pub(super) fn apply(&mut self, opcode: Opcode, nodes: &[Node]) -> Node {
        self.add(opcode, &as_sources(nodes), None)
    }

    pub(super) fn apply_with(&mut self, opcode: Opcode, nodes: &[Node], immediate: u8) -> Node {
        self.add(opcode, &as_sources(nodes), Some(immediate))
    }

    pub(super) fn read(&mut self, opcode: Opcode, address: Address) -> Node {
        self.add(opcode, &[Source::Memory(address)], None)
    }

    /// Stores the lowest bytes of a vector, whose number is a power of two.
    pub(super) fn store(&mut self, address: Address, node: Node, bytes: u32) {
        self.add(opcodes::store(bytes), &[Source::Memory(address), Source::Node(node)], (bytes <= 2).then_some(0));
    }

    /// Stores a whole node in the record.
    pub(super) fn put(&mut self, offset: i32, node: Node) {
        let sources = [Source::Memory(Address::in_record(offset)), Source::Node(node)];
        self.add(opcodes::spill(self[node].bank), &sources, None);
    }
}

fn as_sources(nodes: &[Node]) -> SmallVec<[Source; 3]> {
    nodes.iter().copied().map(Source::Node).collect()
}
