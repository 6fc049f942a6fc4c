//! Which values have a register of their own for a whole loop.

use std::cmp::Reverse;

use super::super::opcodes::{self, Bank, Form};
use super::super::program::{Address, Node, Origin, Program, Source};
use super::schedule::Schedule;

pub(super) const BANKS: [Bank; 2] = [Bank::General, Bank::Vector];

/// `rdi`, the first argument, which holds the address of the record.
pub(super) const RECORD: u8 = 7;

/// All but that and the pointers to the stack and the frame. System V lets a callee change the first few.
const GENERAL: [u8; 13] = [0, 1, 2, 6, 8, 9, 10, 11, 3, 12, 13, 14, 15];
const SCRATCH_COUNT: usize = 8;
const VECTOR: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// One instruction may need this many registers.
const MOST_AT_ONCE: usize = 4;

/// The numbers of a bank's registers, with the best first.
pub(super) fn registers_of(bank: Bank) -> &'static [u8] {
    if bank == Bank::General { &GENERAL } else { &VECTOR }
}

pub(super) fn count_of(bank: Bank) -> usize {
    registers_of(bank).len()
}

pub(super) fn is_saved(bank: Bank, register: u8) -> bool {
    bank == Bank::General && GENERAL[SCRATCH_COUNT..].contains(&register)
}

/// Gives the carried values that get a register. The others stay in their slots, with new steps that store them.
pub(super) fn choose_carried(program: &mut Program, live: &mut Vec<Node>) -> Vec<Node> {
    let (mut chosen, mut counts, mut stores) = (Vec::new(), [0; 2], Vec::new());
    for &node in live.iter() {
        let (Some(carried), bank) = (program.carried(node), program[node].bank) else { continue };
        counts[bank as usize] += 1;
        // Two are left for the factors of a product, or for an address.
        if counts[bank as usize] + 2 <= count_of(bank) {
            chosen.push(node);
        } else {
            stores.push(carried);
        }
    }
    let known = program.nodes().len();
    for carried in stores {
        let slot = Source::Memory(Address::in_record(carried.slot));
        program.add_to_preamble(opcodes::spill(program[carried.start].bank), &[slot, Source::Node(carried.start)]);
        program.put(carried.slot, carried.next);
    }
    live.extend(program.nodes().skip(known));
    chosen
}

/// The register in which a value starts each trip.
pub(super) struct Homes {
    pub(super) carried: Vec<(Node, u8)>,
    /// The invariants that keep theirs throughout. The others are read from memory.
    pub(super) pinned: Vec<(Node, u8)>,
}

impl Homes {
    pub(super) fn new(program: &Program, schedule: &Schedule) -> Self {
        let mut weights = vec![0u32; program.nodes().len()];
        for instruction in schedule.body.iter().filter_map(|&node| Some(&program.step(node)?.instruction)) {
            // An address in memory takes a load of its own, where most other sources do not.
            let base = instruction.address().and_then(|address| address.base);
            instruction.nodes().chain(base).for_each(|used| weights[used.index()] += 1);
        }
        let mut homes = Self { carried: Vec::new(), pinned: Vec::new() };
        for bank in BANKS {
            let mut free = registers_of(bank).iter().copied();
            let carried = schedule.carried.iter().copied().filter(|&node| program[node].bank == bank);
            homes.carried.extend(carried.zip(&mut free));

            let is_candidate =
                |&node: &Node| program[node].bank == bank && program[node].is_invariant && weights[node.index()] > 0;
            let mut invariants: Vec<_> = program.nodes().filter(is_candidate).collect();
            invariants.sort_by_key(|node| Reverse(weights[node.index()]));
            let spare = count_of(bank).saturating_sub(schedule.pressure[bank as usize].max(MOST_AT_ONCE - 1) + 1);
            // Those that stay in memory must pass through registers too.
            let count = if invariants.len() > spare { spare.saturating_sub(1) } else { spare };
            homes.pinned.extend(invariants.into_iter().take(count).zip(free));
        }
        homes
    }

    /// For each node, the register that would save a move.
    pub(super) fn hints(&self, program: &Program, schedule: &Schedule) -> Vec<Option<u8>> {
        let mut hints = vec![None; program.nodes().len()];
        for &(node, register) in self.carried.iter().chain(&self.pinned) {
            hints[node.index()] = Some(register);
            if let Origin::Carried(carried) = program[node].origin {
                hints[carried.next.index()] = Some(register);
                hints[carried.start.index()].get_or_insert(register);
            }
        }
        for &node in schedule.body.iter().rev() {
            let Some((hint, step)) = hints[node.index()].zip(program.step(node)) else { continue };
            let overwritten = match step.instruction.opcode.form {
                Form::InPlace => step.instruction.sources[0],
                Form::MultiplyAdd => step.instruction.sources[2],
                _ => continue,
            };
            if let Source::Node(source) = overwritten {
                hints[source.index()].get_or_insert(hint);
            }
        }
        hints
    }
}
