//! Small changes after Cranelift's optimiser, which would undo them.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, Opcode, Value, types};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{copy_place, definition, immediate};

/// A loop of at most this many instructions and no call has registers to spare.
const SMALL_LOOP: u32 = 40;

pub(super) fn apply(function: &mut Function, loops: &LoopAnalysis) {
    let blocks: Vec<_> = function.layout.blocks().collect();
    let mut sizes = SecondaryMap::<Loop, u32>::new();
    for (block, within) in blocks.iter().filter_map(|&block| Some((block, loops.innermost_loop(block)?))) {
        let weight = |each: Inst| if function.dfg.insts[each].opcode().is_call() { SMALL_LOOP } else { 1 };
        sizes[within] = function.layout.block_insts(block).map(weight).fold(sizes[within], u32::saturating_add);
    }
    let mut copies = HashMap::new();
    for block in blocks {
        let is_crowded = loops.innermost_loop(block).is_none_or(|within| sizes[within] > SMALL_LOOP);
        copies.clear();
        let mut next = function.layout.first_inst(block);
        while let Some(instruction) = next {
            next = function.layout.next_inst(instruction);
            if function.dfg.insts[instruction].opcode().is_call() {
                remake_addresses(function, instruction, true, &mut copies);
                copies.clear();
            } else {
                remake_addresses(function, instruction, is_crowded, &mut copies);
                extend_in_load(function, instruction);
                extend_with_zeros(function, instruction);
                swap_negated(function, instruction);
                test_next_value(function, instruction);
            }
        }
    }
    function.dfg.resolve_all_aliases();
}

/// The optimiser computes an address once, far ahead, where it then takes a register or a spill slot. Computing it
/// again costs no more than a reload. `copies` has those that were made since the block's start or its last call.
fn remake_addresses(function: &mut Function, user: Inst, is_crowded: bool, copies: &mut HashMap<Value, Value>) {
    let is_cheap = |&value: &Value| {
        let opcode = definition(function, value).map(|data| data.opcode());
        is_crowded && matches!(opcode, Some(Opcode::StackAddr | Opcode::SymbolValue | Opcode::Iconst))
    };
    let cheap: SmallVec<[_; 4]> = function.dfg.inst_values(user).filter(is_cheap).collect();
    if cheap.is_empty() {
        return;
    }
    for value in cheap {
        copies.entry(value).or_insert_with(|| {
            let original = function.dfg.value_def(value).unwrap_inst();
            let copy = function.dfg.clone_inst(original);
            function.layout.insert_inst(copy, user);
            copy_place(function, user, copy);
            function.dfg.first_result(copy)
        });
    }
    function.dfg.map_inst_values(user, |value| copies.get(&value).copied().unwrap_or(value));
}

/// Cranelift extends a value as it loads it only if nothing else uses it or comes in between. This makes the load give
/// the wide value in any case. The narrow one is then its low bits, which costs nothing.
fn extend_in_load(function: &mut Function, extension: Inst) {
    let InstructionData::Unary { opcode: kind @ (Opcode::Uextend | Opcode::Sextend), arg: narrow } =
        function.dfg.insts[extension]
    else {
        return;
    };
    let Some(load) = function.dfg.value_def(narrow).inst() else { return };
    let InstructionData::Load { opcode: Opcode::Load, arg: address, flags, offset } = function.dfg.insts[load] else {
        return;
    };
    let narrow_type = function.dfg.value_type(narrow);
    let opcode = match (kind, narrow_type) {
        (Opcode::Uextend, types::I8) => Opcode::Uload8,
        (Opcode::Uextend, types::I16) => Opcode::Uload16,
        (Opcode::Uextend, types::I32) => Opcode::Uload32,
        (_, types::I8) => Opcode::Sload8,
        (_, types::I16) => Opcode::Sload16,
        (_, types::I32) => Opcode::Sload32,
        _ => return,
    };
    let wanted = function.dfg.first_result(extension);
    let (ty, place) = (function.dfg.value_type(wanted), function.srcloc(load));
    if ty.bits() > 64 {
        return;
    }
    let mut cursor = FuncCursor::new(function).with_srcloc(place).at_inst(load);
    let (wide_load, dfg) = cursor.ins().Load(opcode, ty, flags, offset, address);
    let wide = dfg.first_result(wide_load);
    function.replace(load).ireduce(narrow_type, wide);
    function.dfg.clear_results(extension);
    function.dfg.change_to_alias(wanted, wide);
    function.layout.remove_inst(extension);
}

/// A 32-bit instruction has cleared the upper half already, and that is right if its result has no sign.
fn extend_with_zeros(function: &mut Function, extension: Inst) {
    let InstructionData::Unary { opcode: Opcode::Sextend, arg } = function.dfg.insts[extension] else { return };
    let Some(InstructionData::Binary { opcode, args: [_, other] }) = definition(function, arg) else { return };
    let width = function.dfg.value_type(arg).bits();
    let has_no_sign = immediate(function, other).is_some_and(|bits| match opcode {
        Opcode::Band => width <= 32 && bits >> (width - 1) == 0,
        Opcode::Ushr => bits % u64::from(width) != 0,
        _ => false,
    });
    if has_no_sign {
        function.dfg.insts[extension] = InstructionData::Unary { opcode: Opcode::Uextend, arg };
    }
}

/// Branches on a comparison itself, and not on its negation.
fn swap_negated(function: &mut Function, branch: Inst) {
    let InstructionData::Brif { opcode, arg, blocks: [yes, no] } = function.dfg.insts[branch] else { return };
    let Some(InstructionData::Binary { opcode: Opcode::Bxor, args: [test, one] }) = definition(function, arg) else {
        return;
    };
    let is_test = definition(function, test).is_some_and(|data| matches!(data.opcode(), Opcode::Icmp | Opcode::Fcmp));
    if is_test && immediate(function, one) == Some(1) {
        function.dfg.insts[branch] = InstructionData::Brif { opcode, arg: test, blocks: [no, yes] };
    }
}

/// The optimiser turns `i + 4 != 16` into `i != 12`. At the end of a loop both values are then alive at once, and
/// the way back needs a move and a jump of its own.
fn test_next_value(function: &mut Function, branch: Inst) -> Option<()> {
    let InstructionData::Brif { opcode, arg, blocks } = function.dfg.insts[branch] else { return None };
    let InstructionData::IntCompare { cond: cond @ (IntCC::Equal | IntCC::NotEqual), args: [old, limit], .. } =
        definition(function, arg)?
    else {
        return None;
    };
    let (limit, ty) = (immediate(function, limit)?, function.dfg.value_type(old));
    let (next, step) = function.dfg.inst_values(branch).find_map(|next| match definition(function, next)? {
        InstructionData::Binary { opcode: Opcode::Iadd, args: [base, step] } if base == old => {
            Some((next, immediate(function, step)?))
        }
        _ => None,
    })?;
    let place = function.srcloc(branch);
    let mut cursor = FuncCursor::new(function).with_srcloc(place).at_inst(branch);
    let limit = cursor.ins().iconst(ty, (limit.wrapping_add(step) & u64::MAX >> (64 - ty.bits())) as i64);
    let arg = cursor.ins().icmp(cond, next, limit);
    function.dfg.insts[branch] = InstructionData::Brif { opcode, arg, blocks };
    Some(())
}
