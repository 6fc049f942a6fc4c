//! The one evaluator of ops on constants, with which back ends reduce a global's initializer to its value.

use std::sync::LazyLock;

use hashbrown::HashMap;
use stratir::OpKind;
use stratir::builtin::VectorType;
use stratir::num::{Cast, FloatOp, Int, IntOp, Scalar, ScalarOp};
use stratir::prelude::*;

use crate::llvm::*;
use stratir::elementwise::scalar_type;

/// The most lanes that are computed one by one.
const MOST_LANES: u64 = 1 << 12;

static SCALAR_OPS: LazyLock<HashMap<OpKind, ScalarOp>> = LazyLock::new(|| {
    macro_rules! table {
        ($($op:ident = $operation:expr),* $(,)?) => { [$((OpKind::of::<$op>(), $operation)),*] };
    }
    use ScalarOp::{Cast as Convert, Float, Int};
    HashMap::from_iter(table![
        AddOp = Int(AddOp::OPERATION),
        SubOp = Int(SubOp::OPERATION),
        MulOp = Int(MulOp::OPERATION),
        UDivOp = Int(UDivOp::OPERATION),
        SDivOp = Int(SDivOp::OPERATION),
        URemOp = Int(URemOp::OPERATION),
        SRemOp = Int(SRemOp::OPERATION),
        AndOp = Int(AndOp::OPERATION),
        OrOp = Int(OrOp::OPERATION),
        XorOp = Int(XorOp::OPERATION),
        ShlOp = Int(ShlOp::OPERATION),
        LShrOp = Int(LShrOp::OPERATION),
        AShrOp = Int(AShrOp::OPERATION),
        SMaxOp = Int(IntOp::SMax),
        UMaxOp = Int(IntOp::UMax),
        SMinOp = Int(IntOp::SMin),
        UMinOp = Int(IntOp::UMin),
        FAddOp = Float(FloatOp::Add),
        FSubOp = Float(FloatOp::Sub),
        FMulOp = Float(FloatOp::Mul),
        FDivOp = Float(FloatOp::Div),
        FRemOp = Float(FloatOp::Rem),
        MaximumOp = Float(FloatOp::Maximum),
        MinimumOp = Float(FloatOp::Minimum),
        MaxNumOp = Float(FloatOp::MaxNum),
        MinNumOp = Float(FloatOp::MinNum),
        FNegOp = ScalarOp::Negate,
        SExtOp = Convert(Cast::Signed),
        SiToFpOp = Convert(Cast::Signed),
        FpToSiOp = Convert(Cast::Signed),
        FpExtOp = Convert(Cast::Signed),
        FpTruncOp = Convert(Cast::Signed),
        ZExtOp = Convert(Cast::Unsigned),
        TruncOp = Convert(Cast::Unsigned),
        UiToFpOp = Convert(Cast::Unsigned),
        FpToUiOp = Convert(Cast::Unsigned),
    ])
});

/// What `op` computes in each lane, if it is arithmetic, a comparison, or a conversion between numbers.
pub fn scalar_op(ir: &Ir, op: Op) -> Option<ScalarOp> {
    if let Some(compare) = op.cast::<ICmpOp>(ir) {
        Some(ScalarOp::CompareInts(compare.predicate(ir).into()))
    } else if let Some(compare) = op.cast::<FCmpOp>(ir) {
        Some(ScalarOp::CompareFloats(compare.predicate(ir).into()))
    } else {
        SCALAR_OPS.get(&op.kind(ir)).copied()
    }
}

/// How a back end holds constants. With that, [`evaluate_op`] computes with them.
pub trait ConstantStore {
    /// A handle for a constant of any type.
    type Constant: Copy;

    /// The bits of a scalar, if they are known. Those of a symbol's address are not.
    fn known_bits(&self, scalar: Self::Constant) -> Option<Int>;

    /// The integer or float that has these bits.
    fn number(&mut self, ty: Type, bits: Int) -> Self::Constant;

    /// Poison, of any type.
    fn poison(&mut self, ty: Type) -> Self::Constant;

    /// A member of a struct, an array or a vector. The index is in range.
    fn extract(&mut self, aggregate: Self::Constant, index: u64) -> Option<Self::Constant>;

    /// `aggregate`, with `member` at a position that is in range and not empty.
    fn insert(&mut self, aggregate: Self::Constant, position: &[u64], member: Self::Constant)
    -> Option<Self::Constant>;

    /// The result of an op, or one lane of it, that numbers alone do not give: that of arithmetic on addresses, say.
    /// `ty` is the type of that result or lane.
    fn symbolic(&mut self, op: Op, operands: &[Self::Constant], ty: Type) -> Option<Self::Constant>;
}

/// The only result of a valid `op`, given a constant for each operand. `None` if it is no constant that `store` can
/// hold. An op that is undefined gives poison.
pub fn evaluate_op<S: ConstantStore>(ir: &Ir, op: Op, operands: &[S::Constant], store: &mut S) -> Option<S::Constant> {
    let ty = op.results(ir).next()?.ty(ir);
    if let Some(extract) = op.cast::<ExtractValueOp>(ir) {
        return extract.position(ir).iter().try_fold(operands[0], |whole, &index| store.extract(whole, index as u64));
    }
    if let Some(insert) = op.cast::<InsertValueOp>(ir) {
        let position: Vec<_> = insert.position(ir).iter().map(|&index| index as u64).collect();
        return if position.is_empty() { Some(operands[1]) } else { store.insert(operands[0], &position, operands[1]) };
    }
    if let Some(extract) = op.cast::<ExtractElementOp>(ir) {
        let lane = lane_in(ir, extract.vector(ir).ty(ir), &store.known_bits(operands[1])?)?;
        return store.extract(operands[0], lane);
    }
    if op.is::<InsertElementOp>(ir) {
        let lane = lane_in(ir, ty, &store.known_bits(operands[2])?)?;
        return store.insert(operands[0], &[lane], operands[1]);
    }
    if let Some(shuffle) = op.cast::<ShuffleVectorOp>(ir) {
        let (mask, count) = (shuffle.mask(ir), lane_count(ir, shuffle.first(ir).ty(ir))?);
        return by_lane(ir, ty, store, |store, lane| match u64::try_from(mask[lane as usize]) {
            Ok(from) => store.extract(*operands.get((from / count) as usize)?, from % count),
            Err(_) => Some(store.poison(ty.element_or_self(ir))),
        });
    }
    elementwise(ir, op, operands, ty, store)
}

/// How many lanes a vector of fixed length has.
fn lane_count(ir: &Ir, ty: Type) -> Option<u64> {
    ty.cast::<VectorType>(ir).filter(|vector| !vector.is_scalable(ir)).and(ty.element_count(ir))
}

/// The value of an index into a vector, if it is in range.
fn lane_in(ir: &Ir, vector: Type, index: &Int) -> Option<u64> {
    let count = lane_count(ir, vector)?;
    index.to_u64().filter(|&lane| lane < count)
}

fn by_lane<S: ConstantStore>(
    ir: &Ir,
    ty: Type,
    store: &mut S,
    mut compute: impl FnMut(&mut S, u64) -> Option<S::Constant>,
) -> Option<S::Constant> {
    let count = lane_count(ir, ty).filter(|&count| count <= MOST_LANES)?;
    let mut vector = store.poison(ty);
    for lane in 0..count {
        let member = compute(store, lane)?;
        vector = store.insert(vector, &[lane], member)?;
    }
    Some(vector)
}

fn elementwise<S: ConstantStore>(
    ir: &Ir,
    op: Op,
    operands: &[S::Constant],
    ty: Type,
    store: &mut S,
) -> Option<S::Constant> {
    let is_vector = |ty: Type| ty.is::<VectorType>(ir);
    let types = || op.operands(ir).types();
    if op.is::<SelectOp>(ir) && !is_vector(op.operand(ir, 0).ty(ir)) || !types().chain([ty]).any(is_vector) {
        return one_lane(ir, op, operands, ty, store);
    }
    // Lanes must match one to one. A bitcast may regroup them, and then its result depends on the order of bytes.
    let takes_scalars = op.is::<GepOp>(ir);
    let matches = |operand| lane_count(ir, operand) == lane_count(ir, ty) || takes_scalars && !is_vector(operand);
    if !types().all(matches) {
        return None;
    }
    by_lane(ir, ty, store, |store, lane| {
        let mut scalars = Vec::new();
        for (&operand, ty) in operands.iter().zip(types()) {
            scalars.push(if is_vector(ty) { store.extract(operand, lane)? } else { operand });
        }
        one_lane(ir, op, &scalars, ty.element_or_self(ir), store)
    })
}

fn one_lane<S: ConstantStore>(
    ir: &Ir,
    op: Op,
    operands: &[S::Constant],
    ty: Type,
    store: &mut S,
) -> Option<S::Constant> {
    if op.is::<SelectOp>(ir) {
        return Some(if store.known_bits(operands[0])?.is_zero() { operands[2] } else { operands[1] });
    }
    let keeps_bits = op.is::<BitcastOp>(ir) || op.is::<FreezeOp>(ir);
    let operation = if keeps_bits { Some(ScalarOp::Cast(Cast::Bits)) } else { scalar_op(ir, op) };
    let number = |(&operand, ty): (&S::Constant, Type)| {
        let (bits, ty) = (store.known_bits(operand)?, ty.element_or_self(ir));
        // A pointer whose bits are known, such as null, is compared as an integer.
        if ty.is::<PointerType>(ir) {
            Some(Scalar::Int(bits))
        } else {
            Some(Scalar::from_bits(scalar_type(ir, ty)?, &bits))
        }
    };
    let numbers: Option<Vec<_>> = operands.iter().zip(op.operands(ir).types()).map(number).collect();
    let (Some(operation), Some(numbers), Some(result)) = (operation, numbers, scalar_type(ir, ty)) else {
        return store.symbolic(op, operands, ty);
    };
    Some(match operation.evaluate(&numbers, result) {
        Ok(number) => store.number(ty, number.bits()),
        Err(_) => store.poison(ty),
    })
}
