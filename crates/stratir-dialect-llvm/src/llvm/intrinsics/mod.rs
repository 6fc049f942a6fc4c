//! The `llvm.intr.*` ops: LLVM's intrinsic functions.
//!
//! As in MLIR, many accept types that LLVM itself does not, such as a result that is unrelated to the operands.

/// Defines families of ops, each as `(options) { fields } => { ops }`, and a function that registers them all.
/// If the options start with `call_syntax`, the custom form is `(%a, %b) : (types) -> type`.
macro_rules! families {
    (
        $visibility:vis fn $register:ident;
        $($options:tt $fields:tt => { $($(#[$doc:meta])* $op:ident = $name:tt;)* })*
    ) => {
        $($(families!(@op $(#[$doc])* $op $name $options $fields);)*)*

        $visibility fn $register(registry: &mut Registry<'_>) {
            $($(registry.add::<$op>();)*)*
        }
    };
    (@op $(#[$doc:meta])* $op:ident $name:tt (call_syntax, $($option:tt)*) $fields:tt) => {
        families!(@op $(#[$doc])* $op $name (
            format = "`(` operands `)` attr-dict `:` functional-type(operands, results)", $($option)*
        ) $fields);
    };
    (@op $(#[$doc:meta])* $op:ident $name:tt ($($option:tt)*) $fields:tt) => {
        $(#[$doc])*
        #[op($name, camel_case, $($option)*)]
        pub struct $op $fields
    };
}

mod control;
mod coroutines;
mod float;
mod hints;
mod integer;
mod masked;
mod memory;
mod predicated;
mod vector;

use stratir::prelude::*;

pub use self::control::*;
pub use self::coroutines::*;
pub use self::float::*;
pub use self::hints::*;
pub use self::integer::*;
pub use self::masked::*;
pub use self::memory::*;
pub use self::predicated::*;
pub use self::vector::*;
use super::{LlvmFloat, LlvmVectorOf, ScalarOrVector};

type Ints = ScalarOrVector<SignlessInteger>;
type Floats = ScalarOrVector<LlvmFloat>;
type IntVector = LlvmVectorOf<SignlessInteger>;
type FloatVector = LlvmVectorOf<AnyFloat>;
type Mask = LlvmVectorOf<I1>;

pub(super) fn register(registry: &mut Registry<'_>) {
    control::register(registry);
    coroutines::register(registry);
    float::register(registry);
    hints::register(registry);
    integer::register(registry);
    masked::register(registry);
    memory::register(registry);
    predicated::register(registry);
    vector::register(registry);
}
