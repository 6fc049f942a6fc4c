//! Gives the buffers that a function allocates and frees their places in one arena, which outlasts the call.
//!
//! The arena is a global, so a repeated call allocates nothing and finds its pages mapped. A flag says whether a call has
//! it. Another call meanwhile, on any thread or by recursion, allocates an arena of its own.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stratir::SymbolTable;
use stratir::analysis::DataLayout;
use stratir::builtin::{
    DenseElementsAttr, IntegerAttr, IntegerType, MemRefType, RankedTensorType, StringAttr, UnitAttr,
};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AtomicRmwKind, CmpIOp, CmpIPredicate, ConstantOp};
use stratir_dialect_std::func::{FuncOp, ReturnOp};
use stratir_dialect_std::memref::{AllocOp, AtomicRmwOp, DeallocOp, GetGlobalOp, GlobalOp, Mixed, ViewOp};
use stratir_dialect_std::plain_pass;
use stratir_dialect_std::scf::IfOp;

use super::placement::{runs_in_sequence, size_in_bytes};

const ALIGNMENT: u64 = 64;
/// Large buffers are this far apart, so that the elements which one loop takes from each do not share a set of the cache.
const GAP: u64 = 5 * ALIGNMENT;
const PAGE: u64 = 4096;
/// The most bytes in all the arenas of a module. Past that, buffers are allocated one by one.
const MODULE_BUDGET: u64 = 1 << 28;
/// How many holes are tried for one buffer.
const MAX_HOLES: usize = 32;

plain_pass! {
    /// `plan-buffers`: see [`plan_buffers`].
    PlanBuffers = "plan-buffers", |context| {
        let root = context.op();
        plan_buffers(context, root);
        Ok(())
    }
}

/// In each function of a module, replaces the buffers of static sizes that are freed in the blocks where they are
/// allocated by views of an arena. Those that are not needed at the same time share memory. It hides from later passes
/// that the buffers are apart, so it comes last.
pub fn plan_buffers(rewriter: &mut Rewriter<'_>, module: Op) {
    let Some(table) = SymbolTable::of(rewriter, module) else { return };
    let functions = module.regions(rewriter).flat_map(|region| region.ops(rewriter));
    let (layout, mut budget) = (DataLayout::of(rewriter, module), MODULE_BUDGET);
    for function in functions.filter_map(|op| op.cast::<FuncOp>(rewriter)).collect::<Vec<_>>() {
        let mut buffers = temporaries(rewriter, &layout, function);
        let size = place(&mut buffers);
        if let Some(left) = budget.checked_sub(size).filter(|_| size > 0) {
            budget = left;
            use_arena(rewriter, table, function, &buffers, size);
        }
    }
}

struct Temporary {
    allocation: AllocOp,
    release: DeallocOp,
    /// The numbers of the first op that uses it, and of the one that frees it.
    lifetime: [usize; 2],
    size: u64,
    offset: u64,
}

fn temporaries(ir: &Ir, layout: &DataLayout, function: FuncOp) -> Vec<Temporary> {
    let allocations: Vec<AllocOp> = function.walk_of(ir).collect();
    if allocations.is_empty() {
        return Vec::new();
    }
    let numbers: HashMap<Op, usize> = function.walk(ir).zip(0..).collect();
    let temporary = |allocation: AllocOp| {
        let (buffer, block) = (allocation.memref(ir), allocation.block(ir));
        let ty = buffer.ty_as::<MemRefType>(ir);
        let is_plain = ty.layout(ir).is_none() && ty.memory_space(ir).is_none() && allocation.operands(ir).is_empty();
        let is_aligned = allocation.alignment(ir).is_some_and(|alignment| ALIGNMENT.is_multiple_of(alignment));
        let size =
            size_in_bytes(ir, layout, ty).filter(|size| is_plain && is_aligned && (1..MODULE_BUDGET).contains(size))?;
        let mut around = allocation.ancestors(ir).take_while(|&op| op != *function);
        around.all(|op| runs_in_sequence(ir, op)).then_some(())?;
        let release =
            buffer.users(ir).find_map(|user| user.cast::<DeallocOp>(ir)).filter(|op| op.block(ir) == block)?;
        // What is used in a loop is needed from the start of that.
        let statement = |user: Op| std::iter::once(user).chain(user.ancestors(ir)).find(|op| op.block(ir) == block);
        let first = buffer.users(ir).filter_map(statement).map(|op| numbers[&op]).min()?;
        let size = size.next_multiple_of(ALIGNMENT) + if size >= PAGE { GAP } else { 0 };
        Some(Temporary { allocation, release, lifetime: [first, numbers[&*release]], size, offset: 0 })
    };
    allocations.into_iter().filter_map(temporary).collect()
}

/// Gives each its offset, and gives the size of the arena.
fn place(buffers: &mut [Temporary]) -> u64 {
    let events =
        (0..buffers.len()).flat_map(|at| [false, true].map(|ends| (buffers[at].lifetime[ends as usize], ends, at)));
    let mut events: Vec<_> = events.collect();
    events.sort_unstable();
    // The end of each hole below `top`, by its start.
    let (mut holes, mut top, mut most) = (BTreeMap::<u64, u64>::new(), 0, 0);
    for (_, ends, at) in events {
        let Temporary { size, offset, .. } = &mut buffers[at];
        if ends {
            let end = holes.remove(&(*offset + *size)).unwrap_or(*offset + *size);
            let before = holes.range(..*offset).next_back().filter(|hole| *hole.1 == *offset);
            let start = before.map_or(*offset, |hole| *hole.0);
            holes.insert(start, end);
            if end == top {
                holes.remove(&start);
                top = start;
            }
            continue;
        }
        let fitting =
            holes.iter().take(MAX_HOLES).map(|(&start, &end)| (start, end)).filter(|hole| hole.1 - hole.0 >= *size);
        if let Some((start, end)) = fitting.min_by_key(|hole| hole.1 - hole.0) {
            holes.remove(&start);
            holes.extend((start + *size < end).then_some((start + *size, end)));
            *offset = start;
        } else {
            *offset = top;
            top += *size;
            most = top.max(most);
        }
    }
    most
}

fn define_global(
    rewriter: &mut Rewriter<'_>,
    table: SymbolTable,
    stem: &str,
    ty: MemRefType,
    value: Attribute,
) -> StringAttr {
    let mut names = (0..).map(|suffix| StringAttr::new(rewriter, format!("{stem}_{suffix}")));
    let name = names.find(|&name| table.lookup(rewriter, name).is_none()).expect("the names are endless");
    let global = GlobalOp::build(name, Type::from(ty)).sym_visibility(StringAttr::new(rewriter, "private"));
    rewriter.create(global.initial_value(value).alignment(ALIGNMENT));
    name
}

fn use_arena(rewriter: &mut Rewriter<'_>, table: SymbolTable, function: FuncOp, buffers: &[Temporary], size: u64) {
    let [byte, word] = [8, 32].map(|width| Type::from(IntegerType::signless(rewriter, width)));
    let memref =
        |shape: &[i64], element| MemRefType::try_new(rewriter, shape, element, None, None).expect("it holds integers");
    let (arena_type, flag_type) = (memref(&[size as i64], byte), memref(&[], word));
    let cell = RankedTensorType::new(rewriter, Vec::new(), word, None);
    let zero =
        DenseElementsAttr::splat(rewriter, cell, IntegerAttr::from_i64(rewriter, word, 0)).expect("the types agree");
    let (owner, undefined) = (function.sym_name(rewriter).as_str(rewriter).to_string(), UnitAttr::new(rewriter).into());
    let arena = define_global(rewriter.before(function), table, &format!("__arena_of_{owner}"), arena_type, undefined);
    let flag = define_global(rewriter, table, &format!("__arena_of_{owner}_is_taken"), flag_type, zero.into());

    rewriter.set_insertion_point(InsertPoint::Start(function.entry(rewriter).expect("it allocates")));
    let first = rewriter.create(ConstantOp::int(rewriter, word, 0));
    rewriter.set_insertion_point(InsertPoint::After(*first));
    let (no, yes) = (first.result(rewriter), rewriter.create(ConstantOp::int(rewriter, word, 1)).result(rewriter));
    let flag = rewriter.create(GetGlobalOp::build(flag, Type::from(flag_type))).result(rewriter);
    let was_taken = rewriter.create(AtomicRmwOp::build(AtomicRmwKind::Assign, yes, flag, [])).result(rewriter);
    let has_global = rewriter.create(CmpIOp::build(CmpIPredicate::Eq, was_taken, no)).result(rewriter);
    let arena = IfOp::create(
        rewriter,
        has_global,
        |rewriter| vec![rewriter.create(GetGlobalOp::build(arena, Type::from(arena_type))).result(rewriter)],
        |rewriter| vec![rewriter.create(AllocOp::build(arena_type).alignment(ALIGNMENT)).memref(rewriter)],
    );
    let arena = arena.result_at(rewriter, 0);

    for buffer in buffers {
        rewriter.erase(buffer.release);
        let offset = Mixed::Static(buffer.offset as i64).value(rewriter.before(buffer.allocation));
        let ty = buffer.allocation.memref(rewriter).ty_as::<MemRefType>(rewriter);
        rewriter.replace_with(buffer.allocation, ViewOp::build(arena, offset, [], ty));
    }
    let ends = function.body(rewriter).blocks(rewriter).filter_map(|block| block.last_op(rewriter));
    for end in ends.filter(|end| end.is::<ReturnOp>(rewriter)).collect::<Vec<_>>() {
        IfOp::create(
            rewriter.before(end),
            has_global,
            |rewriter| {
                rewriter.create(AtomicRmwOp::build(AtomicRmwKind::Assign, no, flag, []));
                Vec::new()
            },
            |rewriter| {
                rewriter.create(DeallocOp::build(arena));
                Vec::new()
            },
        );
    }
}
