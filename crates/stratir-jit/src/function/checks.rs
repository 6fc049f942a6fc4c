//! What a [checked](crate::Jit::checked) module asks the host before it takes more stack or traps.

use cranelift_codegen::ir::{self as cl, types};

use super::Translator;
use super::references::{RUNTIME, Referent, STACK_HOOK, TRAP_HOOK};

impl Translator<'_, '_> {
    /// Comes first in a function. One that is not recursive is on the stack once at most, which its caller allows for.
    pub(super) fn check_recursion(&mut self) {
        if self.image.recursive.contains(&*self.function) {
            let none = self.bits(types::I64, 0);
            self.check_stack(none);
        }
    }

    /// Comes before the frame grows by this many bytes.
    pub(super) fn check_stack(&mut self, bytes: cl::Value) {
        if self.image.output.is_checked() {
            let runtime = self.address(Referent::Helper(RUNTIME.into()));
            self.call_helper(STACK_HOOK, &[runtime, bytes], types::I64);
        }
    }

    pub(super) fn report_trap(&mut self) {
        if self.image.output.is_checked() {
            self.call_helper(TRAP_HOOK, &[], types::I64);
        }
    }
}
