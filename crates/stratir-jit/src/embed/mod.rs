//! The library's way to load a module and call it.
#![allow(unsafe_code)]

/// Calls a macro with the names of no type parameters, then one, and so on up to twelve.
macro_rules! for_each_arity {
    ($each:ident) => { for_each_arity!($each: A B C D E G H I J K L M); };
    ($each:ident:) => { $each!(); };
    ($each:ident: $first:ident $($rest:ident)*) => {
        $each!($first $($rest)*);
        for_each_arity!($each: $($rest)*);
    };
}

mod adapters;
mod array_type;
mod arrays;
mod callable;
mod closure;
mod custom_call;
mod dynamic;
mod jit;
mod linking;
mod memref;
mod process;
mod program;
mod signature;

pub use self::array_type::ArrayType;
pub use self::arrays::{Array, Element, Tensor};
pub use self::callable::{Argument, Arguments, Callable, Results, Returned};
pub use self::closure::Closure;
pub use self::custom_call::{CustomCall, Output, Setting};
pub use self::jit::Jit;
pub use self::memref::{MemRef, MemRefError, ReturnedMemRef};
pub use self::program::Program;
pub use self::signature::{Function, OwnedFunction, Scalar, Signature};
