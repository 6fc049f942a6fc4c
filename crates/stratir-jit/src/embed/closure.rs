//! Closures as host functions.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::signature::{RustType, Scalar, sealed::Returned};
use crate::load::{Failure, freeing_on_failure, is_catching};

mod sealed {
    pub trait Closure<A> {
        fn erase(self) -> super::Erased;
    }
}

/// A closure of at most twelve [`Scalar`]s that returns a `Scalar` or nothing, and that any thread may call. `A` is the
/// tuple of its parameters.
pub trait Closure<A>: sealed::Closure<A> {}

/// A closure that reads each argument from a word, and writes its result to the first.
#[derive(Clone)]
pub struct Erased {
    pub(super) ty: RustType,
    call: Arc<dyn Fn(*mut u64) + Send + Sync>,
}

impl fmt::Debug for Erased {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty.fmt(f)
    }
}

macro_rules! closures {
    ($($ty:ident)*) => {
        impl<F: Fn($($ty),*) -> R + Send + Sync + 'static, R: Returned, $($ty: Scalar),*> sealed::Closure<($($ty,)*)> for F {
            fn erase(self) -> Erased {
                let call = move |words: *mut u64| {
                    let mut _next = (0..).map(|index| words.wrapping_add(index));
                    // SAFETY: the adapter has stored arguments of these types, and has room for the result.
                    unsafe { words.cast::<R>().write(self($(_next.next().unwrap_unchecked().cast::<$ty>().read()),*)) }
                };
                Erased { ty: RustType::of::<extern "C" fn($($ty),*) -> R>(), call: Arc::new(call) }
            }
        }

        impl<F: Fn($($ty),*) -> R + Send + Sync + 'static, R: Returned, $($ty: Scalar),*> Closure<($($ty,)*)> for F {}
    };
}

for_each_arity!(closures);

/// A closure, under the name by which a module calls it.
pub(super) struct Bound {
    pub(super) name: String,
    pub(super) closure: Erased,
}

/// What the adapter of a closure calls. `returned` is the address after the module's call.
pub(super) extern "C-unwind" fn dispatch(bound: &Bound, words: *mut u64, returned: usize) {
    let call = || catch_unwind(AssertUnwindSafe(|| (bound.closure.call)(words)));
    let Err(mut payload) = freeing_on_failure(false, call) else { return };
    if let Some(failure) = payload.downcast_mut::<Failure>().filter(|failure| failure.address == Failure::CALLER) {
        failure.address = returned;
    }
    if !is_catching() || payload.is::<Failure>() {
        resume_unwind(payload);
    }
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let message = format!("the host function `{}` panicked: {}", bound.name, text.unwrap_or("it gave no message"));
    resume_unwind(Box::new(Failure { message, address: returned, location: None }));
}
