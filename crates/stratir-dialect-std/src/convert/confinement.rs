//! Marks where a buffer is allocated, and where it is handed on to someone who may keep it. Until then it belongs to the
//! call that allocated it, and the JIT frees it if that call fails.

use hashbrown::HashSet;
use stratir::builtin::{MemRefType, StringAttr, UnitAttr, UnrankedMemRefType};
use stratir::prelude::*;

use crate::{arith, func, llvm, memref};

/// The ops of these dialects use a memref or pass it on, but for those that [`keeping`] names.
const KNOWN_DIALECTS: [&str; 6] = ["arith", "cf", "func", "memref", "scf", "vector"];

/// A declaration with these on an argument does no more than to use its buffer.
const PROMISES: [&str; 2] = ["llvm.nocapture", "llvm.nofree"];

/// How long the receiver of a buffer may have it.
#[derive(PartialEq)]
enum Keeping {
    /// It is no receiver, or one that ends with the call.
    Not,
    /// Until the program frees it.
    AsLoan,
    Forever,
}

/// Puts a mark before each op that hands a buffer on. It comes before the lowering.
pub(super) fn mark_handovers(rewriter: &mut Rewriter<'_>, module: Op) {
    let ir: &Ir = rewriter;
    if !module.regions(ir).flat_map(|region| region.ops(ir)).any(|op| op.is::<func::FuncOp>(ir)) {
        return;
    }
    let (mut users, mut exposed, mut has_own_buffers) = (Vec::new(), HashSet::new(), false);
    for op in module.walk(ir) {
        exposed.extend(op.cast::<func::ConstantOp>(ir).and_then(|address| op.lookup_symbol(ir, address.value(ir))));
        users.extend(op.operands(ir).types().any(|ty| is_memref(ir, ty)).then_some(op));
        has_own_buffers |= op.results(ir).types().any(|ty| is_memref(ir, ty))
            && (op.is::<memref::AllocOp>(ir) || op.is::<memref::ReallocOp>(ir) || calls_outside(ir, op));
    }
    for op in users.into_iter().filter(|_| has_own_buffers) {
        let ir: &Ir = rewriter;
        let keeping = keeping(ir, op, &exposed);
        if keeping == Keeping::Not {
            continue;
        }
        let handed = op.cast::<memref::StoreOp>(ir).map_or(op.operands(ir).to_vec(), |store| vec![store.value(ir)]);
        for buffer in handed {
            if is_memref(rewriter, buffer.ty(rewriter)) && (keeping == Keeping::Forever || !is_freed(rewriter, buffer))
            {
                mark(rewriter, op, buffer);
            }
        }
    }
}

/// The mark is empty assembly, which costs no instruction and which no pass removes.
fn mark(rewriter: &mut Rewriter<'_>, user: Op, buffer: Value) {
    rewriter.set_insertion_point(InsertPoint::Before(user));
    rewriter.set_location(user.location(rewriter));
    let address = rewriter.create(memref::ExtractAlignedPointerAsIndexOp::build(buffer)).aligned_pointer(rewriter);
    let word =
        rewriter.create(arith::IndexCastOp::build(address, super::emit::int_type(rewriter, 64))).result(rewriter);
    let [code, constraints] = ["", "r"].map(|text| StringAttr::new(rewriter, text));
    let mark = rewriter.create(llvm::InlineAsmOp::build([word], code, constraints).has_side_effects(true));
    rewriter.set_attribute(mark, llvm::TRACKED_BUFFER, UnitAttr::new(rewriter));
}

fn is_memref(ir: &Ir, ty: Type) -> bool {
    ty.is::<MemRefType>(ir) || ty.is::<UnrankedMemRefType>(ir)
}

fn calls_outside(ir: &Ir, op: Op) -> bool {
    let has_body = |callee: Op| callee.is::<func::FuncOp>(ir) && !callee.region_at(ir, 0).is_empty(ir);
    let only_borrows = |callee: AnyFunction| {
        let promises = |index| {
            callee
                .argument_attributes(ir, index)
                .is_some_and(|own| PROMISES.iter().all(|name| own.get(ir, name).is_some()))
        };
        let mut arguments = callee.argument_types(ir).into_iter().enumerate();
        !callee.result_types(ir).into_iter().any(|ty| is_memref(ir, ty))
            && arguments.all(|(index, ty)| !is_memref(ir, ty) || promises(index))
    };
    let is_harmless = |callee: Op| has_body(callee) || callee.interface(ir).is_some_and(only_borrows);
    op.interface::<AnyCall>(ir).is_some_and(|call| !call.resolve(ir).is_some_and(is_harmless))
}

/// `exposed` are the functions whose address is taken.
fn keeping(ir: &Ir, op: Op, exposed: &HashSet<Op>) -> Keeping {
    let holds_memrefs = |ty: Type| ty.shaped_element(ir).is_some_and(|element| is_memref(ir, element));
    let is_called_from_c =
        |function: Op| exposed.contains(&function) || function.attribute(ir, "llvm.emit_c_interface").is_some();
    let is_kept = match op.cast::<memref::StoreOp>(ir) {
        Some(store) => is_memref(ir, store.value(ir).ty(ir)) && !is_private(ir, store.memref(ir)),
        None => op.is::<func::ReturnOp>(ir) && op.parent_op(ir).is_some_and(is_called_from_c),
    };
    let is_lent = match op.cast::<memref::ExtractAlignedPointerAsIndexOp>(ir) {
        Some(address) => !address.aligned_pointer(ir).users(ir).all(|user| user.is::<arith::CmpIOp>(ir)),
        None => {
            let is_known = op.kind(ir).dialect(ir).is_some_and(|dialect| KNOWN_DIALECTS.contains(&dialect.name(ir)));
            !is_known
                || calls_outside(ir, op)
                || op.is::<memref::CopyOp>(ir) && op.operands(ir).types().any(holds_memrefs)
        }
    };
    match (is_kept, is_lent) {
        (true, _) => Keeping::Forever,
        (_, true) => Keeping::AsLoan,
        _ => Keeping::Not,
    }
}

/// Whether only the loads of its own function can see what is stored in a buffer.
fn is_private(ir: &Ir, buffer: Value) -> bool {
    let is_new = |op: Op| op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir);
    let is_plain = |user: Op| {
        let stores_into = user.cast::<memref::StoreOp>(ir).is_some_and(|store| store.value(ir) != buffer);
        stores_into || user.is::<memref::LoadOp>(ir) || user.is::<memref::DeallocOp>(ir)
    };
    buffer.defining_op(ir).is_some_and(is_new) && buffer.users(ir).all(is_plain)
}

/// Whether the block that has a buffer, or what it is a view of, goes on to free it.
fn is_freed(ir: &Ir, buffer: Value) -> bool {
    let source = |&view: &Value| view.defining_op(ir)?.interface::<AnyView>(ir)?.view_source(ir, view);
    std::iter::successors(Some(buffer), source)
        .any(|each| each.users(ir).any(|user| user.is::<memref::DeallocOp>(ir) && user.block(ir) == each.block(ir)))
}
