//! Which function's body holds an op, a block or a value. Only things of one function can use each other.

use super::{Block, Ir, Op, Value};

macro_rules! owning_function {
    ($($handle:ident, $record:ident;)*) => {$(
        impl $handle {
            /// The nearest op around it that is isolated from above and holds no symbols, in constant time. What is
            /// detached keeps the one that it was made for, or was taken from.
            #[inline]
            #[track_caller]
            pub fn owning_function(self, ir: &Ir) -> Option<Op> {
                ir.$record(self).0.owner
            }
        }
    )*};
}

owning_function! {
    Op, op_record;
    Block, block_record;
    Value, value_record;
}
