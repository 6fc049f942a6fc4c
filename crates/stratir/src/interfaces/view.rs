//! Ops that derive one pointer from another.

use crate::{Ir, Value, interface};

/// An op with a result that points into the same allocation as one of its operands, such as a cast of a buffer or the
/// address of a field. The op lets that operand escape in no other way.
#[interface(op)]
#[doc(alias = "ViewLikeOpInterface")]
pub trait View {
    /// The operand into whose allocation `result` points, or `None` if that result is no pointer. The two may differ
    /// in type and in offset.
    #[doc(alias = "getViewSource")]
    fn view_source(self, ir: &Ir, result: Value) -> Option<Value>;
}
