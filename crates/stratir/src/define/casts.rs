//! Casts to a definition's handle, for where the kind is already known.

use super::OpHandle;
use crate::{AttrHandle, Attribute, Context, Ir, Op, Type, TypeHandle, Value};

#[cold]
#[track_caller]
fn wrong_kind(expected: &str, found: &str) -> ! {
    panic!("expected a `{expected}`, but found a `{found}`")
}

impl Type {
    /// This as a `T`, where a constraint or an earlier check says that it is one. Otherwise use [`cast`](Self::cast).
    ///
    /// # Panics
    /// If it is of another kind. The message names both.
    #[inline]
    #[track_caller]
    pub fn expect_cast<T: TypeHandle>(self, context: &Context) -> T {
        match self.cast(context) {
            Some(handle) => handle,
            None => wrong_kind(T::definition().name, self.kind_name(context)),
        }
    }
}

impl Attribute {
    /// This as a `T`, where a constraint or an earlier check says that it is one. Otherwise use [`cast`](Self::cast).
    ///
    /// # Panics
    /// If it is of another kind. The message names both.
    #[inline]
    #[track_caller]
    pub fn expect_cast<T: AttrHandle>(self, context: &Context) -> T {
        match self.cast(context) {
            Some(handle) => handle,
            None => wrong_kind(T::definition().name, self.kind_name(context)),
        }
    }
}

impl Op {
    /// This as a `T`, where it is known to be one. Otherwise use [`cast`](Self::cast).
    ///
    /// # Panics
    /// If it is of another kind. The message names both.
    #[inline]
    #[track_caller]
    pub fn expect_cast<T: OpHandle>(self, ir: &Ir) -> T {
        match self.cast(ir) {
            Some(handle) => handle,
            None => wrong_kind(T::NAME, self.name(ir)),
        }
    }
}

impl Value {
    /// Its type as a `T`, where a constraint or an earlier check says that it is one.
    ///
    /// ```
    /// # use stratir::prelude::*;
    /// # let ir = &mut Ir::new(Context::new());
    /// use stratir::builtin::{UnrealizedConversionCastOp, VectorType};
    ///
    /// let module = ir.parse("%lanes = unrealized_conversion_cast to vector<4xi8>")?;
    /// let lanes = module.walk_of::<UnrealizedConversionCastOp>(ir).next().unwrap().result_at(ir, 0);
    /// assert_eq!(lanes.ty_as::<VectorType>(ir).shape(ir), [4]);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    ///
    /// # Panics
    /// If the type is of another kind. The message names both.
    #[inline]
    #[track_caller]
    pub fn ty_as<T: TypeHandle>(self, ir: &Ir) -> T {
        self.ty(ir).expect_cast(ir)
    }
}

#[cfg(test)]
mod tests {
    use crate::builtin::{IntegerType, StringAttr, UnrealizedConversionCastOp};
    use crate::{Context, Ir};

    #[test]
    #[should_panic = "expected a `builtin.integer`, but found a `builtin.index`"]
    fn type_of_another_kind() {
        let ir = Ir::new(Context::new());
        ir.parse_type("index").unwrap().expect_cast::<IntegerType>(&ir);
    }

    #[test]
    #[should_panic = "expected a `builtin.string`, but found a `builtin.unit`"]
    fn attribute_of_another_kind() {
        let ir = Ir::new(Context::new());
        ir.parse_attribute("unit").unwrap().expect_cast::<StringAttr>(&ir);
    }

    #[test]
    #[should_panic = "expected a `builtin.unrealized_conversion_cast`, but found a `builtin.module`"]
    fn op_of_another_kind() {
        let mut ir = Ir::new(Context::new());
        ir.parse("").unwrap().expect_cast::<UnrealizedConversionCastOp>(&ir);
    }
}
