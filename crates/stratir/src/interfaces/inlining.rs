//! What the inliner asks of functions, calls, stack allocations and dialects.

use super::AnyFunction;
use crate::analysis::DataLayout;
use crate::{Ir, Op, Rewriter, interface};

/// What a function or a call says about being inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InlinePreference {
    /// It must not be.
    Never,
    /// Nothing.
    #[default]
    Neutral,
    /// It is worth more than it seems.
    Hint,
    /// It should be, whatever the cost.
    Always,
}

/// A [`Function`](super::Function) whose body can stand in for a call to it. The [`ReturnLike`](crate::traits::ReturnLike)
/// ops that end the body's blocks give the call's results.
#[interface(op)]
pub trait InlinableFunction {
    /// What it says about being inlined.
    fn function_preference(self, ir: &Ir) -> InlinePreference;

    /// Whether its body means the same outside it, as far as its own attributes go. At first it does.
    fn can_give_body(self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }

    /// Whether its body may be simplified, and take in callees that do not insist. At first it may.
    fn may_be_optimized(self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }
}

/// A [`Call`](super::Call) that its callee's body can replace. Its dialect's
/// [`build_jump`](crate::Dialect::build_jump) joins the blocks of a body that has several.
#[interface(op)]
pub trait InlinableCall {
    /// What it says about being inlined. Unless that is nothing, it overrides the callee.
    fn call_preference(self, ir: &Ir) -> InlinePreference;

    /// Whether the body of `callee` means the same here, in `caller`. The types are known to match. At first it does.
    fn accepts_body(self, ir: &Ir, caller: AnyFunction, callee: AnyFunction) -> bool {
        let _ = (ir, caller, callee);
        true
    }

    /// Makes explicit what the call does to its arguments, such as copying them, and updates its operands.
    fn prepare_arguments(self, rewriter: &mut Rewriter<'_>, caller: AnyFunction, callee: AnyFunction) {
        let _ = (rewriter, caller, callee);
    }
}

/// An op that takes new memory each time it runs, which its function's return frees at the latest. It does nothing
/// else: in particular, it does not initialize the memory.
#[interface(op)]
pub trait StackAllocation {
    /// How many bytes it takes, if that is known and the op may run once, early, in place of many times.
    fn fixed_size(self, ir: &Ir, layout: &DataLayout) -> Option<u64>;

    /// Makes what ops of this kind allocate while `call` runs end with it. That must hold once it is inlined.
    fn free_after(self, rewriter: &mut Rewriter<'_>, call: Op);

    /// Whether [`Self::free_after`] puts the call in a region that can have only one block.
    fn frees_by_region(self) -> bool;
}

/// A dialect with ops that depend on which function they are in. The ops of other dialects are copied as they are.
#[interface(dialect)]
#[doc(alias = "DialectInlinerInterface")]
pub trait InliningRules {
    /// Whether `op` can be copied into a caller.
    fn can_inline_op(self, ir: &Ir, op: Op) -> bool;

    /// Whether `op` leaves no code, so that it should not count towards a function's size.
    fn is_free(self, ir: &Ir, op: Op) -> bool;

    /// Adjusts `op`, a copy that `call` in `caller` is about to give way to. It may erase an op that has no results or
    /// regions and is not a terminator.
    fn adapt_inlined(self, rewriter: &mut Rewriter<'_>, op: Op, call: Op, caller: AnyFunction);
}
