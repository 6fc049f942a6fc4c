//! Short ways to create ops.

use stratir::OpKind;
use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, CmpIOp, CmpIPredicate, ConstantOp};

pub(crate) trait Emit {
    /// Creates an op, and gives its first result.
    fn value(&mut self, builder: impl Build) -> Value;

    fn int(&mut self, ty: Type, number: i64) -> Value;

    fn index(&mut self, number: i64) -> Value;

    /// Creates a `T` whose result has the type of its operands.
    fn binary<T: OpHandle>(&mut self, lhs: Value, rhs: Value) -> Value;

    /// An integer plus a constant.
    fn add(&mut self, value: Value, amount: i64) -> Value;

    fn compare(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value;
}

impl Emit for Rewriter<'_> {
    fn value(&mut self, builder: impl Build) -> Value {
        let op: Op = self.create(builder).into();
        op.result_at(self, 0)
    }

    fn int(&mut self, ty: Type, number: i64) -> Value {
        let unused = i64::BITS.saturating_sub(ty.int_width(self).unwrap_or(i64::BITS));
        self.value(ConstantOp::int(self, ty, number << unused >> unused))
    }

    fn index(&mut self, number: i64) -> Value {
        self.int(IndexType::new(self).into(), number)
    }

    fn binary<T: OpHandle>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.value(OpState::new(self, OpKind::of::<T>()).operands([lhs, rhs]).result_types([lhs.ty(self)]))
    }

    fn add(&mut self, value: Value, amount: i64) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.int(value.ty(self), amount);
        self.binary::<AddIOp>(value, amount)
    }

    fn compare(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
        self.value(CmpIOp::build(predicate, lhs, rhs))
    }
}
