//! Turns each loop that is marked for threads into a function, once it is blocks of the `llvm` dialect.
//!
//! At this level a loop uses only numbers and pointers from outside, which go to the function in a record on the stack.

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{IntegerAttr, IntegerType, StringAttr};
use stratir::prelude::*;
use stratir::{Locations, Mapping, SymbolTable};

use crate::llvm::{self, GepIndex};
use crate::loops::THREAD_MARKS;

/// What the JIT provides: it takes the function, the record, and the operands of the first mark.
const RUN: &str = "stratir.threads.run";

/// How the names of the new functions start.
const STEM: &str = "stratir.loop";
/// How many earlier functions of the same size a new one is compared with.
const MAX_COMPARISONS: usize = 8;

/// The blocks of a marked loop, and the calls around it.
struct Marked {
    first: Op,
    end: Op,
    join: Op,
    /// Each comes after a predecessor. The last call ends one of them.
    blocks: Vec<Block>,
}

/// The functions so far, by their numbers of ops. The layers of a model have the same loops, which are compiled once.
type Known = HashMap<usize, Vec<(llvm::FuncOp, StringAttr)>>;

pub(crate) fn outline_marked_loops(rewriter: &mut Rewriter<'_>, module: Op) -> Result<()> {
    let Some(table) = SymbolTable::of(rewriter, module) else { return Ok(()) };
    let names = THREAD_MARKS.map(|name| StringAttr::new(rewriter, name));
    let [Some(first), Some(end), Some(join)] = names.map(|name| table.lookup(rewriter, name)) else { return Ok(()) };
    let calls: Vec<Op> = module.walk(rewriter).filter(|&op| calls(rewriter, op, names[0])).collect();
    let (pointer, word) = (llvm::PointerType::new(rewriter, 0).into(), IntegerType::signless(rewriter, 64).into());
    let signature = signature_of(rewriter, &[pointer, pointer, word, word, word, word, word]);
    let name = StringAttr::new(rewriter, RUN);
    let (run, mut known) = (rewriter.before(first).create(llvm::FuncOp::build(name, signature)), Known::new());
    for (number, call) in calls.into_iter().enumerate() {
        let marked = find(rewriter, call, names);
        let marked =
            marked.ok_or_else(|| call.error(rewriter, "marks a loop for threads, which a later pass has changed"))?;
        outline(rewriter, &marked, run, number, &mut known);
    }
    // Equal functions were compared under one name.
    for (function, name) in known.into_values().flatten() {
        function.set_sym_name(rewriter, name);
    }
    rewriter.erase_all(&[first, end, join]);
    module.ensure_valid(rewriter)
}

fn signature_of(context: &Context, inputs: &[Type]) -> llvm::FunctionType {
    llvm::FunctionType::new(context, llvm::VoidType::new(context), inputs.iter().copied(), false)
}

fn calls(ir: &Ir, op: Op, name: StringAttr) -> bool {
    op.cast::<llvm::CallOp>(ir).is_some_and(|call| call.callee(ir) == Some(name))
}

/// Gives the loop blocks of its own, if they have one way in and one way out, and nothing else uses their values.
fn find(rewriter: &mut Rewriter<'_>, first: Op, names: [StringAttr; 3]) -> Option<Marked> {
    let end = first.next(rewriter).filter(|&next| calls(rewriter, next, names[1]))?;
    let entry = rewriter.split_block(InsertPoint::After(end));
    let (mut blocks, mut seen, mut joins, mut next) = (vec![entry], HashSet::<_>::from([entry]), Vec::new(), 0);
    while let Some(&block) = blocks.get(next) {
        next += 1;
        match block.ops(rewriter).find(|&op| calls(rewriter, op, names[2])) {
            Some(join) => joins.push(join),
            None => {
                let successors = block.last_op(rewriter)?.successors(rewriter);
                (successors.len() > 0).then_some(())?;
                blocks.extend(successors.filter(|&successor| seen.insert(successor)));
            }
        }
    }
    let [join] = *joins.as_array()?;
    let rest = rewriter.split_block(InsertPoint::After(join));
    rewriter.set_insertion_point(InsertPoint::End(first.block(rewriter)?)).create(llvm::BrOp::build(rest, []));
    let ir: &Ir = rewriter;
    let is_inside = |op: Op| op.block(ir).is_some_and(|block| seen.contains(&block));
    let values = blocks.iter().flat_map(|block| block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))));
    let is_closed = values.chain(first.results(ir)).chain(end.results(ir)).all(|value| value.users(ir).all(is_inside))
        && blocks.iter().all(|block| block.predecessors(ir).all(|from| seen.contains(&from)));
    is_closed.then_some(Marked { first, end, join, blocks })
}

/// Whether a value costs nothing to make again inside the function.
fn is_constant(ir: &Ir, value: Value) -> bool {
    let is_constant = |op: Op| op.has_trait::<ConstantLike>(ir) && !op.is::<llvm::AddressOfOp>(ir);
    value.defining_op(ir).is_some_and(is_constant)
}

/// The values from outside that the blocks use, in the order of their first uses.
fn captures(rewriter: &mut Rewriter<'_>, marked: &Marked) -> Vec<Value> {
    let inside: HashSet<_> = marked.blocks.iter().copied().collect();
    let is_outside = |ir: &Ir, value: Value| value.block(ir).is_some_and(|block| !inside.contains(&block));
    let mut seen = HashSet::<_>::from([marked.first.result_at(rewriter, 0), marked.end.result_at(rewriter, 0)]);
    let mut captured = Vec::new();
    for op in marked.blocks.iter().flat_map(|block| block.ops(rewriter)).collect::<Vec<_>>() {
        // Of a memref's descriptor, only the fields that are used need be passed.
        if op.is::<llvm::ExtractValueOp>(rewriter) && is_outside(rewriter, op.operand(rewriter, 0)) {
            rewriter.move_op(op, InsertPoint::Before(marked.first));
            continue;
        }
        captured.extend(op.operands(rewriter).filter(|&value| is_outside(rewriter, value) && seen.insert(value)));
    }
    captured
}

fn outline(rewriter: &mut Rewriter<'_>, marked: &Marked, run: llvm::FuncOp, number: usize, known: &mut Known) {
    let (constants, passed): (Vec<_>, Vec<_>) =
        captures(rewriter, marked).into_iter().partition(|&value| is_constant(rewriter, value));
    let (pointer, word) = (llvm::PointerType::new(rewriter, 0).into(), IntegerType::signless(rewriter, 64).into());
    let record_type: Type =
        llvm::StructType::literal(rewriter, passed.iter().map(|value| value.ty(rewriter)).collect::<Vec<_>>(), false)
            .into();
    let field = |rewriter: &mut Rewriter<'_>, record: Value, at: i32| {
        rewriter
            .create(llvm::GepOp::with_indices(rewriter, record, record_type, [0, at].map(GepIndex::Constant)))
            .result(rewriter)
    };
    let caller = marked.first.parent_op(rewriter).expect("a call is in a function");
    rewriter.set_location(marked.first.location(rewriter));

    let builder = llvm::FuncOp::build(StringAttr::new(rewriter, STEM), signature_of(rewriter, &[pointer, word, word]));
    let function =
        rewriter.set_insertion_point(InsertPoint::After(caller)).create(builder.linkage(llvm::Linkage::Internal));
    let entry = rewriter.create_block(function.body(rewriter), [pointer, word, word]);
    let ([record, first, end], mut mapping) = ([0, 1, 2].map(|at| entry.argument(rewriter, at)), Mapping::new());
    mapping.map_value(marked.first.result_at(rewriter, 0), first);
    mapping.map_value(marked.end.result_at(rewriter, 0), end);
    rewriter.set_insertion_point(InsertPoint::End(entry));
    for constant in constants {
        rewriter.clone_op(constant.defining_op(rewriter).expect("a constant is an op"), &mut mapping);
    }
    for (at, &value) in (0..).zip(&passed) {
        let address = field(rewriter, record, at);
        let loaded = rewriter.create(llvm::LoadOp::build(address, value.ty(rewriter))).result(rewriter);
        mapping.map_value(value, loaded);
    }
    let size = copy_blocks(rewriter, marked, function, entry, &mut mapping);

    let candidates = known.entry(size).or_default();
    let same = candidates
        .iter()
        .rev()
        .take(MAX_COMPARISONS)
        .find(|other| other.0.is_equivalent(rewriter, function, Locations::Ignore));
    let name = match same {
        Some(&(_, name)) => {
            rewriter.erase(function);
            name
        }
        None => {
            let owner = caller.symbol_name(rewriter).map(|name| name.as_str(rewriter).to_string()).unwrap_or_default();
            let name = StringAttr::new(rewriter, format!("{STEM}.{number}.{owner}"));
            candidates.push((function, name));
            name
        }
    };

    let start = caller.region_at(rewriter, 0).entry(rewriter).expect("it holds the call");
    let one = llvm::ConstantOp::build(IntegerAttr::from_i64(rewriter, word, 1), word);
    let one = rewriter.set_insertion_point(InsertPoint::Start(start)).create(one);
    let record = llvm::AllocaOp::build(one.result_at(rewriter, 0), record_type, pointer);
    let record = rewriter.set_insertion_point(InsertPoint::After(*one)).create(record).result(rewriter);
    rewriter.before(marked.first);
    for (at, &value) in (0..).zip(&passed) {
        let address = field(rewriter, record, at);
        rewriter.create(llvm::StoreOp::build(value, address));
    }
    let address = rewriter.create(llvm::AddressOfOp::build(name, pointer)).result_at(rewriter, 0);
    let arguments: Vec<_> = [address, record].into_iter().chain(marked.first.operands(rewriter)).collect();
    rewriter.create(llvm::CallOp::to(rewriter, run, arguments));
    rewriter.erase_blocks(&marked.blocks);
    rewriter.erase_all(&[marked.first, marked.end]);
}

/// Copies the loop to after `entry`, and gives how many ops it has.
fn copy_blocks(
    rewriter: &mut Rewriter<'_>,
    marked: &Marked,
    function: llvm::FuncOp,
    entry: Block,
    mapping: &mut Mapping,
) -> usize {
    let (mut copies, mut size) = (Vec::new(), 0);
    for &block in &marked.blocks {
        let types: Vec<_> = block.arguments(rewriter).types().collect();
        let copy = rewriter.create_block(function.body(rewriter), types);
        mapping.map_block(block, copy);
        block.arguments(rewriter).zip(copy.arguments(rewriter)).for_each(|(old, new)| mapping.map_value(old, new));
        copies.push(copy);
    }
    rewriter.set_insertion_point(InsertPoint::End(entry)).create(llvm::BrOp::build(copies[0], []));
    // A block was reached only after those that dominate it, so each value is copied before its uses.
    for (block, copy) in marked.blocks.iter().zip(copies) {
        rewriter.set_insertion_point(InsertPoint::End(copy));
        for op in block.ops(rewriter).collect::<Vec<_>>() {
            size += 1;
            if op == marked.join {
                rewriter.create(llvm::ReturnOp::build());
            } else {
                rewriter.clone_op(op, mapping);
            }
        }
    }
    size
}
