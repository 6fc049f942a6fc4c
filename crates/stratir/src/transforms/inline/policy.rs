//! Which calls are worth inlining.

use super::InlineBody;
use crate::Ir;
use crate::interfaces::{AnyCall, InlinePreference};

/// A call that can be inlined, and that nothing forbids inlining.
#[derive(Clone, Copy, Debug)]
pub struct InlineCandidate<'a> {
    pub(super) call: AnyCall,
    pub(super) body: &'a InlineBody,
    pub(super) preference: InlinePreference,
    pub(super) is_last_use: bool,
    pub(super) depth: usize,
    pub(super) caller_size: usize,
    pub(super) caller_stack_size: u64,
    pub(super) caller_is_recursive: bool,
}

impl InlineCandidate<'_> {
    /// The call.
    pub fn call(&self) -> AnyCall {
        self.call
    }

    /// The callee's body, which has been simplified.
    pub fn body(&self) -> &InlineBody {
        self.body
    }

    /// What the call says or, if it says nothing, what the callee does.
    pub fn preference(&self) -> InlinePreference {
        self.preference
    }

    /// Whether the callee will be erased, so that its body moves and the program does not grow.
    pub fn is_last_use(&self) -> bool {
        self.is_last_use
    }

    /// The longest chain of calls that has been inlined into the callee.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many ops the caller has, with the calls chosen so far inlined.
    pub fn caller_size(&self) -> usize {
        self.caller_size
    }

    /// How many bytes the calls chosen so far add to the caller's frame.
    pub fn caller_stack_size(&self) -> u64 {
        self.caller_stack_size
    }

    /// Whether direct calls lead from the caller back to it.
    pub fn caller_is_recursive(&self) -> bool {
        self.caller_is_recursive
    }
}

/// Chooses the calls that [`Inline`](super::Inline) replaces. No choice can make the result wrong.
pub trait InlinePolicy: Send + Sync + 'static {
    /// Whether to inline a call. Callees are asked about before their callers.
    fn should_inline(&self, ir: &Ir, candidate: &InlineCandidate<'_>) -> bool;

    /// By how many ops a program of `size` ops may have grown, for a call with this preference to add more.
    fn growth_limit(&self, size: usize, preference: InlinePreference) -> usize;
}

/// The default [`InlinePolicy`]: it inlines small functions, and those with one call that can then be erased.
#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    threshold: usize,
    growth_percent: usize,
}

/// A body is copied and simplified again at each step up a chain of last uses, so both must be bounded.
const LARGEST_MOVED: usize = 1000;
const DEEPEST_MOVED: usize = 4;
const LARGEST_CALLER: usize = 10_000;
/// A callee's frame was only there during the call. Inlined, it is there as long as the caller's.
const MOST_STACK: u64 = 128 << 10;
const MOST_RECURSIVE_STACK: u64 = 256;
/// So that a percentage does not starve small programs.
const LEAST_GROWTH: usize = 2000;

impl CostModel {
    /// The model with a threshold of 16 ops, and growth of 20%.
    pub fn new() -> Self {
        Self { threshold: 16, growth_percent: 20 }
    }

    /// Sets the [size](InlineBody::size) up to which a callee is copied. A constant argument raises it by a quarter, and
    /// a hint doubles it.
    pub fn threshold(self, threshold: usize) -> Self {
        Self { threshold, ..self }
    }

    /// Sets by how much a large program may grow. Calls that insist on being inlined may add ten times its size more.
    pub fn growth_percent(self, growth_percent: usize) -> Self {
        Self { growth_percent, ..self }
    }
}

impl Default for CostModel {
    fn default() -> Self {
        Self::new()
    }
}

impl InlinePolicy for CostModel {
    fn should_inline(&self, ir: &Ir, candidate: &InlineCandidate<'_>) -> bool {
        let (size, stack) = (candidate.body.size(), candidate.body.stack_size());
        if candidate.preference == InlinePreference::Always || size <= 1 && stack == 0 {
            return true;
        }
        let most_stack = if candidate.caller_is_recursive { MOST_RECURSIVE_STACK } else { MOST_STACK };
        if stack > most_stack.saturating_sub(candidate.caller_stack_size) {
            return false;
        }
        let has_room = candidate.caller_size + size <= LARGEST_CALLER;
        if candidate.is_last_use && has_room && size <= LARGEST_MOVED && candidate.depth < DEEPEST_MOVED {
            return true;
        }
        let constants = candidate.call.operands(ir).filter(|operand| operand.constant(ir).is_some()).count();
        let quarters = constants + if candidate.preference == InlinePreference::Hint { 8 } else { 4 };
        size <= self.threshold.saturating_mul(quarters) / 4
    }

    fn growth_limit(&self, size: usize, preference: InlinePreference) -> usize {
        let limit = (size.saturating_mul(self.growth_percent) / 100).max(LEAST_GROWTH);
        // Even these need a bound: forty functions that each call the next twice would fill any memory.
        let extra = if preference == InlinePreference::Always { 10 * size.max(10 * LEAST_GROWTH) } else { 0 };
        limit.saturating_add(extra)
    }
}
