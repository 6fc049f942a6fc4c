//! Gives registers to the steps as it writes them. When none is free, the value that is needed last gives up its own.

use smallvec::SmallVec;
use stratir::Location;

use super::super::opcodes::{ADDEND_IN_MEMORY, ADDEND_OVERWRITTEN, Bank, Form, Opcode};
use super::super::program::{Instruction, Node, Origin, Program, Source};
use super::encode::{Encoder, Place};
use super::file::File;
use super::registers::Homes;
use super::schedule::Schedule;
use crate::target::Routine;

pub(super) fn allocate(program: &mut Program, schedule: &Schedule) -> Routine {
    let homes = Homes::new(program, schedule);
    let carried: Vec<_> =
        homes.carried.iter().filter_map(|&(node, home)| Some((program.carried(node)?, home))).collect();
    let starts: Vec<_> = carried.iter().map(|(each, home)| (each.start, *home)).chain(homes.pinned.clone()).collect();
    let nexts: Vec<_> = carried.iter().map(|(each, home)| (each.next, *home)).collect();

    // Each step has a position, and so have the moves into the loop and those at its end.
    let mut uses = vec![SmallVec::new(); program.nodes().len()];
    let mut position = 0;
    for (steps, moves) in [(&schedule.preamble, &starts), (&schedule.body, &nexts)] {
        for step in steps.iter().filter_map(|&node| program.step(node)) {
            step.instruction.nodes().for_each(|used| uses[used.index()].push(position));
            position += 1;
        }
        moves.iter().for_each(|(node, _)| uses[node.index()].push(position));
        position += 1;
    }
    let hints = homes.hints(program, schedule);
    let mut writer = Writer { file: File::new(program, uses, hints, &homes), locations: Vec::new() };

    schedule.preamble.iter().for_each(|&node| writer.step(node));
    writer.file.enter_loop(&starts, &homes);
    let head = writer.file.encoder.code.len();
    schedule.body.iter().for_each(|&node| writer.step(node));
    let Writer { mut file, locations } = writer;
    file.move_all(&nexts);
    let (mut encoder, uses_saved_registers): (Encoder, _) = file.finish();
    if program.is_loop {
        encoder.branch_back(program.repeats_if, head);
    }
    for (each, home) in carried.into_iter().filter(|(each, _)| each.is_wanted) {
        encoder.spill(program[each.next].bank, each.slot, home);
    }
    Routine { code: encoder.finish(head), head, record_size: program.record_size, uses_saved_registers, locations }
}

struct Writer<'p> {
    file: File<'p>,
    locations: Vec<(u32, Location)>,
}

impl Writer<'_> {
    fn step(&mut self, node: Node) {
        let Origin::Step(step) = &self.file.program[node].origin else { return };
        let (mut instruction, location) = (step.instruction.clone(), step.location);
        if self.locations.last().is_none_or(|last| last.1 != location) {
            self.locations.push((self.file.encoder.code.len() as u32, location));
        }
        self.file.lock_sources(&instruction);
        let result = match instruction.opcode.form {
            Form::MultiplyAdd => self.multiply_add(node, &instruction),
            Form::InPlace => self.in_place(node, &mut instruction),
            _ => self.plain(node, &mut instruction),
        };
        self.file.finish_step(&instruction, (!instruction.is_effect()).then_some((node, result)));
    }

    fn is_in_register(&self, source: Source) -> bool {
        matches!(source, Source::Node(node) if self.file.register_of(node).is_some())
    }

    /// Whether its register may be overwritten.
    fn ends_here(&self, source: Source) -> bool {
        matches!(source, Source::Node(node) if self.file.register_of(node).is_some() && self.file.ends_here(node))
    }

    fn plain(&mut self, node: Node, instruction: &mut Instruction) -> u8 {
        let Instruction { opcode, sources, immediate } = &mut *instruction;
        if opcode.commutes && !self.is_in_register(sources[0]) && self.is_in_register(sources[1]) {
            sources.swap(0, 1);
        }
        let in_memory = match opcode.form {
            Form::Shift(_) | Form::Outward | Form::Store => None,
            _ => Some(sources.len().min(2) - 1),
        };
        let mut places = SmallVec::<[Place; 3]>::from_elem(Place::Register(0), sources.len());
        // Those that need a register come first, so that one which does not takes none from them.
        for at in (0..sources.len()).filter(|&at| Some(at) != in_memory).chain(in_memory) {
            places[at] = self.file.place(sources[at], Some(at) == in_memory);
        }
        let (opcode, immediate) = (*opcode, *immediate);
        let result = if instruction.is_effect() { 0 } else { self.file.take_for_result(node, instruction) };
        self.file.encoder.instruction(opcode, result, &places, immediate);
        result
    }

    fn in_place(&mut self, node: Node, instruction: &mut Instruction) -> u8 {
        let sources = &mut instruction.sources;
        if instruction.opcode.commutes && !self.ends_here(sources[0]) && self.ends_here(sources[1]) {
            sources.swap(0, 1);
        }
        let other = self.file.place(sources[1], true);
        let result = self.overwrite(node, sources[0]);
        self.file.encoder.emit(instruction.opcode, result, 0, other, None);
        result
    }

    fn multiply_add(&mut self, node: Node, instruction: &Instruction) -> u8 {
        const ADDEND: usize = 2;
        let (opcode, sources) = (instruction.opcode, &instruction.sources);
        // It is best to overwrite what is no longer needed, and else what has to be loaded anyway.
        let overwritten = [ADDEND, 0, 1].into_iter().min_by_key(|&at| match sources[at] {
            source if self.ends_here(source) => 0,
            source if !self.is_in_register(source) => 1,
            _ => 2,
        });
        let overwritten = overwritten.unwrap_or(ADDEND);
        let (mut first, mut second) = ((overwritten + 1) % 3, (overwritten + 2) % 3);
        let is_address = |at: usize| matches!(sources[at], Source::Memory(_));
        if is_address(first) || !self.is_in_register(sources[first]) && !is_address(second) {
            (first, second) = (second, first);
        }
        let variant = match (overwritten, second) {
            (ADDEND, _) => ADDEND_OVERWRITTEN,
            (_, ADDEND) => ADDEND_IN_MEMORY,
            _ => 0,
        };
        let places = [self.file.place(sources[first], false), self.file.place(sources[second], true)];
        let result = self.overwrite(node, sources[overwritten]);
        self.file.encoder.instruction(Opcode { byte: opcode.byte + variant, ..opcode }, result, &places, None);
        result
    }

    /// A register for `node` that holds `source` for now.
    fn overwrite(&mut self, node: Node, source: Source) -> u8 {
        let (bank, from): (Bank, _) = (self.file.program[node].bank, self.file.locate(source));
        match from {
            Place::Register(register) if self.ends_here(source) => register,
            _ => {
                let register = self.file.take(node);
                self.file.encoder.copy(bank, register, from);
                register
            }
        }
    }
}
