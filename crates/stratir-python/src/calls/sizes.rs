//! Assertions on the sizes that types leave open. The caller chooses those, and a wrong argument must raise.

use stratir::affine::AffineMap;
use stratir::builtin::{
    AffineMapAttr, DYNAMIC, FloatAttr, IntegerType, MemRefType, ModuleOp, RankedTensorType, StringAttr,
};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use stratir_dialects::interfaces::AnyStructured;
use stratir_dialects::memref::Mixed;
use stratir_dialects::{affine, bufferization, cf, linalg, memref, tensor};

/// More than any machine holds, and few enough that their size in bytes cannot wrap.
const MOST_ELEMENTS: f64 = (1u64 << 48) as f64;

const MISFIT: &str = "the sizes of the operands do not fit each other";

/// Puts the assertions before each op that needs them.
pub(super) fn assert_all(ir: &mut Ir, module: ModuleOp) {
    let is_open = |value: Value| shape(ir, value).is_some_and(|sizes| sizes.contains(&DYNAMIC));
    let open: Vec<Op> = module.walk(ir).filter(|op| op.operands(ir).chain(op.results(ir)).any(is_open)).collect();
    let rewriter = &mut Rewriter::new(ir);
    for op in open {
        let location = op.location(rewriter);
        rewriter.before(op).set_location(location);
        if let Some(structured) = op.interface::<AnyStructured>(rewriter) {
            assert_loops_fit(rewriter, structured);
        } else if op.has_trait::<Elementwise>(rewriter)
            || op.is::<tensor::CastOp>(rewriter)
            || op.is::<memref::CastOp>(rewriter)
            || op.is::<memref::CopyOp>(rewriter)
        {
            assert_one_shape(rewriter, op);
        } else if let Some(first) = first_size_operand(rewriter, op) {
            assert_not_huge(rewriter, op, first);
        }
    }
}

fn shape(ir: &Ir, value: Value) -> Option<&[i64]> {
    let ty = value.ty(ir);
    let of_tensor = ty.cast::<RankedTensorType>(ir).map(|tensor| tensor.shape(ir));
    of_tensor.or_else(|| Some(ty.cast::<MemRefType>(ir)?.shape(ir)))
}

fn assert(rewriter: &mut Rewriter<'_>, condition: Value, message: &str) {
    let message = StringAttr::new(rewriter, message);
    rewriter.create(cf::AssertOp::build(condition, message));
}

fn compare(rewriter: &mut Rewriter<'_>, predicate: CmpIPredicate, lhs: Mixed, rhs: Mixed) -> Value {
    let (lhs, rhs) = (lhs.value(rewriter), rhs.value(rewriter));
    rewriter.create(arith::CmpIOp::build(predicate, lhs, rhs)).result(rewriter)
}

fn assert_equal(rewriter: &mut Rewriter<'_>, lhs: Mixed, rhs: Mixed) {
    if lhs != rhs {
        let is_equal = compare(rewriter, CmpIPredicate::Eq, lhs, rhs);
        assert(rewriter, is_equal, MISFIT);
    }
}

/// The operands have the sizes of the first, and so does a result whose type states them.
fn assert_one_shape(rewriter: &mut Rewriter<'_>, op: Op) {
    let shaped: Vec<_> = op.operands(rewriter).filter(|&operand| shape(rewriter, operand).is_some()).collect();
    let Some((&first, others)) = shaped.split_first() else { return };
    let stated = op.results(rewriter).find_map(|result| shape(rewriter, result)).unwrap_or_default().to_vec();
    for (dimension, wanted) in tensor::sizes(rewriter, first).into_iter().enumerate() {
        for &other in others {
            let size = tensor::size(rewriter, other, dimension);
            assert_equal(rewriter, wanted, size);
        }
        if let Some(&size) = stated.get(dimension).filter(|&&size| size != DYNAMIC) {
            assert_equal(rewriter, wanted, Mixed::Static(size));
        }
    }
}

/// A dimension that one counter indexes has that loop's size. Any other, such as a convolution's image, holds the index
/// of the last iteration.
fn assert_loops_fit(rewriter: &mut Rewriter<'_>, op: AnyStructured) {
    let loops = linalg::loop_sizes(rewriter, op);
    for (position, map) in op.operand_maps(rewriter).to_vec().into_iter().enumerate() {
        let (operand, indices) = (op.operand(rewriter, position), map.value(rewriter).results().to_vec());
        for (dimension, index) in indices.into_iter().enumerate() {
            let size = tensor::size(rewriter, operand, dimension);
            if let Some(counter) = index.as_dim() {
                assert_equal(rewriter, loops[counter as usize], size);
                continue;
            }
            let last = |count: &Mixed| count.plus(rewriter, Mixed::Static(-1)).value(rewriter);
            let counters: Vec<_> = loops.iter().map(last).collect();
            let map = AffineMapAttr::new(rewriter, AffineMap::new(loops.len() as u32, 0, [index]));
            let last = rewriter.create(affine::ApplyOp::build(map, counters)).result(rewriter);
            let is_inside = compare(rewriter, CmpIPredicate::Ult, Mixed::Dynamic(last), size);
            let iterations = Mixed::product(rewriter, &loops);
            let is_empty = compare(rewriter, CmpIPredicate::Eq, iterations, Mixed::Static(0));
            let fits = rewriter.create(arith::OrIOp::build(is_inside, is_empty)).result(rewriter);
            assert(rewriter, fits, MISFIT);
        }
    }
}

/// Where the open sizes start among the operands of an op that makes a new tensor or buffer of those sizes.
fn first_size_operand(ir: &Ir, op: Op) -> Option<usize> {
    let starts_with_sizes = op.is::<tensor::EmptyOp>(ir)
        || op.is::<tensor::GenerateOp>(ir)
        || op.is::<memref::AllocOp>(ir)
        || op.is::<memref::AllocaOp>(ir)
        || op.cast::<bufferization::AllocTensorOp>(ir).is_some_and(|op| op.copy(ir).is_none());
    let starts_with_a_value = op.is::<tensor::SplatOp>(ir) || op.is::<memref::ReallocOp>(ir);
    (starts_with_sizes || starts_with_a_value).then_some(starts_with_a_value.into())
}

/// The elements are counted in a float, which cannot wrap. A negative size is read as a huge one.
fn assert_not_huge(rewriter: &mut Rewriter<'_>, op: Op, first: usize) {
    let Some(stated) = shape(rewriter, op.result_at(rewriter, 0)) else { return };
    let sizes = Mixed::list(rewriter, stated, op.operands(rewriter).skip(first));
    let float = |rewriter: &mut Rewriter<'_>, number: f64| {
        let number = FloatAttr::new(rewriter, Float::from_f64(FloatFormat::F64, number));
        rewriter.create(arith::ConstantOp::build(number)).result(rewriter)
    };
    let (mut count, most) = (float(rewriter, 1.0), float(rewriter, MOST_ELEMENTS));
    let (word, real) = (Type::from(IntegerType::signless(rewriter, 64)), most.ty(rewriter));
    for size in sizes {
        let size = size.value(rewriter);
        let size = rewriter.create(arith::IndexCastUIOp::build(size, word)).result(rewriter);
        let size = rewriter.create(arith::UIToFPOp::build(size, real)).result(rewriter);
        count = rewriter.create(arith::MulFOp::build(count, size)).result(rewriter);
    }
    let is_possible = rewriter.create(arith::CmpFOp::build(CmpFPredicate::Ole, count, most)).result(rewriter);
    assert(rewriter, is_possible, "there is no memory for so many elements");
}
