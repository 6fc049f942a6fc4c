//! `llvm.inline_asm`.

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;

use crate::llvm::passthrough::call_has;
use crate::llvm::{AsmDialect, LlvmType, PointerType, TailCallKind};

/// Runs assembly code for the target.
#[op(
    "llvm.inline_asm",
    implements(Verify, MemoryEffects),
    format = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
              (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
              (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints $args \
              `:` functional-type($args, $res)"
)]
pub struct InlineAsmOp {
    /// The inputs, in the order of their constraints.
    args: Vec<Operand<LlvmType>>,
    /// The code.
    asm_string: Property<StringAttr>,
    /// Where the outputs and inputs go, and what is clobbered, in LLVM's notation.
    constraints: Property<StringAttr>,
    /// Whether it does something that its constraints do not show.
    has_side_effects: Property<Flag>,
    /// Whether it needs an aligned stack.
    is_align_stack: Property<Flag>,
    /// Whether it may reuse the function's frame.
    #[default(TailCallKind::None)]
    tail_call_kind: Property<TailCallKind>,
    /// The syntax of the code.
    asm_dialect: Option<Property<AsmDialect>>,
    /// The attributes of each input.
    operand_attrs: Option<Property<ArrayAttr>>,
    /// The output, which is a struct if there are several.
    res: Option<OpResult<LlvmType>>,
}

impl Verify for InlineAsmOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.tail_call_kind(ir) == TailCallKind::MustTail {
            return Err(self.error(ir, "cannot be `musttail`"));
        }
        Ok(())
    }
}

impl MemoryEffects for InlineAsmOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        // Even without `has_side_effects`, the code may reach memory through a clobber or a pointer.
        let clobbers_memory = self.constraints(ir).bytes(ir).windows(8).any(|window| window == b"{memory}");
        let takes_pointer = self.args(ir).types().any(|ty| ty.element_or_self(ir).is::<PointerType>(ir));
        // Code with no output can only be there for its effects, and convergent code depends on where it runs.
        let is_pinned = self.res(ir).is_none() || call_has(ir, self, &["convergent"]);
        if self.has_side_effects(ir) || clobbers_memory || takes_pointer || is_pinned {
            effects.add_barrier();
        }
    }
}
