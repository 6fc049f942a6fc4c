//! Terminators that go to one or two blocks, or to none.

use std::ops::Range;

use stratir::prelude::*;

use super::constants::int_constant;
use crate::llvm::{LlvmType, LoopAnnotationAttr};

/// Goes to a block.
#[op(
    "llvm.br",
    traits(Terminator, Pure),
    implements(Branch),
    format = "$destination (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct BrOp {
    destination: Successor,
    /// What it passes to the block.
    arguments: Vec<Operand<LlvmType>>,
    /// What is known of the loop that it closes.
    loop_annotation: Option<Property<LoopAnnotationAttr>>,
}

impl Branch for BrOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.arguments_range(ir)]
    }

    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        LlvmType::accepts(ty, ir)
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        self.set_arguments(rewriter, operands.into_iter().flatten());
    }

    fn taken_successor(self, _: &FoldContext<'_>) -> Option<usize> {
        Some(0)
    }
}

/// Goes to one of two blocks. A condition that is poison is undefined behaviour.
#[op(
    "llvm.cond_br",
    traits(Terminator, Pure, ContextFree),
    implements(Verify, Branch),
    patterns(skip_decided_condition),
    format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
              $true_destination (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
              $false_destination (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict"
)]
pub struct CondBrOp {
    condition: Operand<I1>,
    true_destination: Successor,
    /// What it passes if the condition is true.
    true_arguments: Vec<Operand<LlvmType>>,
    false_destination: Successor,
    /// What it passes if the condition is false.
    false_arguments: Vec<Operand<LlvmType>>,
    /// How often each block is taken, relative to the other.
    branch_weights: Option<Property<Vec<i32>>>,
    /// What is known of the loop that it closes.
    loop_annotation: Option<Property<LoopAnnotationAttr>>,
}

pub(super) fn check_weights(op: Op, ir: &Ir, weights: &[i32]) -> Result<()> {
    let (given, wanted) = (weights.len(), op.successors(ir).len());
    if given != wanted {
        return Err(op.error(ir, format_args!("needs a weight for each of its {wanted} successors, but has {given}")));
    }
    if weights.iter().all(|&weight| weight == 0) {
        return Err(op.error(ir, "needs a weight that is not zero"));
    }
    Ok(())
}

impl Verify for CondBrOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let weights = self.branch_weights(ir).filter(|weights| !weights.is_empty());
        weights.map_or(Ok(()), |weights| check_weights(self.into(), ir, &weights))
    }
}

impl Branch for CondBrOp {
    fn condition_of_two(self, ir: &Ir) -> Option<Value> {
        Some(self.condition(ir))
    }

    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.true_arguments_range(ir), self.false_arguments_range(ir)]
    }

    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        LlvmType::accepts(ty, ir)
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        let mut operands = operands.into_iter();
        self.set_true_arguments(rewriter, operands.next().unwrap_or_default());
        self.set_false_arguments(rewriter, operands.next().unwrap_or_default());
    }

    fn taken_successor(self, ir: &FoldContext<'_>) -> Option<usize> {
        Some(int_constant(ir, self.condition(ir))?.is_zero().into())
    }
}

/// Makes a plain branch of one whose condition is constant or makes no difference.
fn skip_decided_condition(op: CondBrOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, annotation) = (&**rewriter, op.loop_annotation(rewriter));
    let is_one_edge =
        op.true_destination(ir) == op.false_destination(ir) && op.true_arguments(ir).eq(op.false_arguments(ir));
    // On the edge that leaves the loop, the annotation could come to describe the loop around it.
    NoMatch::unless(is_one_edge || annotation.is_none(), "the branch closes an annotated loop")?;
    let taken = if is_one_edge { 0 } else { op.taken_successor(&FoldContext::new(ir)).ok_or("not a constant")? };
    let arguments = if taken == 0 { op.true_arguments(ir) } else { op.false_arguments(ir) };
    let branch = BrOp::build(op.successor(ir, taken), arguments).loop_annotation(annotation);
    rewriter.replace_with(op, branch);
    Ok(())
}

/// Ends a block that control never leaves. To reach it is undefined behaviour.
#[op("llvm.unreachable", traits(Terminator), format = "attr-dict")]
pub struct UnreachableOp {}
