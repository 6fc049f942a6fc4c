//! Passing a wide integer to a function as one vector of its halves.

use hashbrown::HashSet;
use stratir::SymbolTable;
use stratir::builtin::{ArrayAttr, DictionaryAttr, FunctionType, VectorType};
use stratir::prelude::*;

use super::casts::reshape;
use super::pair::Pair;
use super::{Halving, stand_in};
use crate::func::{CallOp, FuncOp, ReturnOp};
use crate::transforms::emit::Emit;
use crate::vector;

/// The system calls this function, so it keeps its signature.
const ENTRY_POINT: &str = "main";

/// Whether a function or a call says how LLVM is to pass an integer, which would not hold for a vector.
fn has_llvm_attributes(op: Op, ir: &Ir) -> bool {
    let lists = ["arg_attrs", "res_attrs"].into_iter().filter_map(|name| op.attribute_as::<ArrayAttr>(ir, name));
    let mut all = lists.flat_map(|list| list.items(ir)).filter_map(|item| item.cast::<DictionaryAttr>(ir));
    all.any(|each| ["llvm.signext", "llvm.zeroext", "llvm.range"].into_iter().any(|name| each.get(ir, name).is_some()))
}

/// The vector in which each element of the wide `ty` is followed by its high half. One dimension stays one, since
/// that is what can be lowered; to several, one of size 2 is added.
pub(super) fn packed_type(halving: Halving, context: &Context, ty: Type) -> Type {
    let shape = match ty.ranked_shape(context).unwrap_or_default() {
        &[length] => vec![2 * length],
        shape => [shape, &[2]].concat(),
    };
    VectorType::fixed(context, &shape, halving.half_of(ty.element_or_self(context), context)).into()
}

fn as_row(rewriter: &mut Rewriter<'_>, vector: Value) -> (Value, i64) {
    let ty = vector.ty(rewriter);
    let count = ty.element_count(rewriter).expect("a vector has a count") as i64;
    let row = VectorType::fixed(rewriter, &[count], ty.element_or_self(rewriter));
    (reshape(rewriter, vector, row.into()), count)
}

pub(super) fn pack(rewriter: &mut Rewriter<'_>, pair: Pair, packed: Type) -> Value {
    if !pair.low.ty(rewriter).is::<VectorType>(rewriter) {
        return rewriter.emit::<vector::FromElementsOp>(&pair.to_vec(), packed);
    }
    let [(low, count), (high, _)] = [pair.low, pair.high].map(|half| as_row(rewriter, half));
    let mask = (0..count).flat_map(|lane| [lane, count + lane]).collect();
    let row = rewriter.value(vector::ShuffleOp::build(low, high, mask));
    reshape(rewriter, row, packed)
}

/// The reverse of [`pack`], for an integer of type `wide`.
pub(super) fn unpack(halving: Halving, rewriter: &mut Rewriter<'_>, packed: Value, wide: Type) -> Pair {
    let (half, (row, count)) = (halving.half_of(wide, rewriter), as_row(rewriter, packed));
    let [low, high] = [0, 1].map(|first| {
        if !half.is::<VectorType>(rewriter) {
            return rewriter.value(vector::ExtractOp::build(row, [], vec![first], half));
        }
        let picked = rewriter.value(vector::ShuffleOp::build(row, row, (first..count).step_by(2).collect()));
        reshape(rewriter, picked, half)
    });
    Pair::new(low, high)
}

/// Packs the wide integers that go in and out of each function whose callers are all inside `root`, and known.
pub(super) fn pack_all(halving: Halving, rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let (mut calls, mut pinned) = (Vec::new(), HashSet::new());
    for op in root.walk(ir) {
        match op.cast::<CallOp>(ir) {
            Some(call) if !has_llvm_attributes(op, ir) => {
                calls.extend(call.lookup_symbol(ir, call.callee(ir)).map(|callee| (call, callee)));
            }
            _ => pinned.extend(op.symbol_references(ir).into_iter().filter_map(|name| op.resolve_symbol(ir, name))),
        }
    }
    let is_due = |&function: &FuncOp| {
        let signature = function.signature(ir);
        SymbolTable::around(ir, function).is_some_and(|table| root.contains(ir, table.op()))
            && function.sym_name(ir).as_str(ir) != ENTRY_POINT
            && !has_llvm_attributes(function.into(), ir)
            && function.entry(ir).is_some()
            && !pinned.contains(&Op::from(function))
            && signature.inputs(ir).iter().chain(signature.results(ir)).any(|&ty| halving.is_wide(ty, ir))
    };
    let functions: Vec<_> = root.walk_of::<FuncOp>(ir).filter(is_due).collect();
    let changed: HashSet<_> = functions.iter().map(|&function| Op::from(function)).collect();
    for function in functions {
        pack_function(halving, rewriter, function);
    }
    for (call, _) in calls.into_iter().filter(|(_, callee)| changed.contains(callee)) {
        pack_operands(halving, rewriter, call.into());
        rewriter.set_insertion_point(InsertPoint::After(call.into()));
        unpack_values(halving, rewriter, call.results(rewriter).to_vec());
    }
}

fn pack_function(halving: Halving, rewriter: &mut Rewriter<'_>, function: FuncOp) {
    let ir: &Ir = rewriter;
    let passed = |&ty: &Type| if halving.is_wide(ty, ir) { packed_type(halving, ir, ty) } else { ty };
    let old = function.signature(ir);
    let signature = FunctionType::new(ir, old.inputs(ir).iter().map(passed), old.results(ir).iter().map(passed));
    let (arguments, entry) = (function.arguments(ir).to_vec(), function.entry(ir).expect("it is a definition"));
    let returns: Vec<_> =
        function.body(ir).blocks(ir).filter_map(|block| block.last_op(ir)?.cast::<ReturnOp>(ir)).collect();

    function.set_function_type(rewriter, signature.into());
    returns.into_iter().for_each(|exit| pack_operands(halving, rewriter, exit.into()));
    let location = function.location(rewriter);
    rewriter.set_insertion_point(InsertPoint::Start(entry)).set_location(location);
    unpack_values(halving, rewriter, arguments);
}

fn pack_operands(halving: Halving, rewriter: &mut Rewriter<'_>, op: Op) {
    rewriter.before(op);
    for (index, operand) in op.operands(rewriter).to_vec().into_iter().enumerate() {
        let ty = operand.ty(rewriter);
        if halving.is_wide(ty, rewriter) {
            let (half, packed) = (halving.half_of(ty, rewriter), packed_type(halving, rewriter, ty));
            let halves = stand_in(rewriter, &[operand], &[half; 2]);
            let packed = pack(rewriter, Pair::new(halves[0], halves[1]), packed);
            rewriter.set_operand(op, index, packed);
        }
    }
}

/// Gives each wide value its packed type, and its users what is unpacked from it at the insertion point.
fn unpack_values(halving: Halving, rewriter: &mut Rewriter<'_>, values: Vec<Value>) {
    for value in values {
        let ty = value.ty(rewriter);
        if !halving.is_wide(ty, rewriter) {
            continue;
        }
        let uses: Vec<_> = value.uses(rewriter).collect();
        rewriter.set_type(value, packed_type(halving, rewriter, ty));
        if !uses.is_empty() {
            let halves = unpack(halving, rewriter, value, ty).to_vec();
            let whole = stand_in(rewriter, &halves, &[ty])[0];
            uses.into_iter().for_each(|used| rewriter.set_operand(used.op(), used.index(), whole));
        }
    }
}
