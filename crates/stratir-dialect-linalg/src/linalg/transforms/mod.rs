//! The lowerings to and from `linalg`. Each is a pass, and a function that rewrites all that is inside an op.

mod elementwise;
mod generalize;
mod loops;
mod packing;
pub(super) mod padding;
mod payload;
mod softmax;
mod winograd;

use stratir::pass::PassContext;
use stratir::prelude::*;
use stratir_dialect_std::plain_pass;

pub use self::elementwise::elementwise_to_linalg;
pub use self::generalize::generalize_named_ops;
pub use self::loops::{lower_to_affine_loops, lower_to_loops, lower_to_parallel_loops};
pub use self::padding::tensor_to_linalg;

plain_pass! {
    /// `convert-elementwise-to-linalg`: see [`elementwise_to_linalg`].
    ElementwiseToLinalg = "convert-elementwise-to-linalg", |context| run(context, elementwise_to_linalg)
}

plain_pass! {
    /// `convert-tensor-to-linalg`: see [`tensor_to_linalg`].
    TensorToLinalg = "convert-tensor-to-linalg", |context| run(context, tensor_to_linalg)
}

plain_pass! {
    /// `linalg-decompose`: see [`decompose`].
    Decompose = "linalg-decompose", |context| run(context, decompose)
}

plain_pass! {
    /// `linalg-generalize-named-ops`: see [`generalize_named_ops`].
    GeneralizeNamedOps = "linalg-generalize-named-ops", |context| run(context, generalize_named_ops)
}

plain_pass! {
    /// `convert-linalg-to-loops`: see [`lower_to_loops`].
    LinalgToLoops = "convert-linalg-to-loops", |context| run(context, lower_to_loops)
}

plain_pass! {
    /// `convert-linalg-to-parallel-loops`: see [`lower_to_parallel_loops`].
    LinalgToParallelLoops = "convert-linalg-to-parallel-loops", |context| run(context, lower_to_parallel_loops)
}

plain_pass! {
    /// `convert-linalg-to-affine-loops`: see [`lower_to_affine_loops`].
    LinalgToAffineLoops = "convert-linalg-to-affine-loops", |context| run(context, lower_to_affine_loops)
}

/// Lowers the functions in parallel, and then what is outside them.
fn run(context: &mut PassContext<'_>, lower: fn(&mut Rewriter<'_>, Op) -> Result<()>) -> Result<()> {
    context.for_each_function(|function| run(function, lower))?;
    let root = context.op();
    lower(context, root)
}

/// Gives `rewrite` each op inside `root` that `select` finds, after those that it holds. New ops go before it.
fn rewrite_each<T>(
    rewriter: &mut Rewriter<'_>,
    root: Op,
    select: impl Fn(Op, &Ir) -> Option<T>,
    mut rewrite: impl FnMut(&mut Rewriter<'_>, T) -> Result<()>,
) -> Result<()> {
    let ir: &Ir = rewriter;
    let ops = root.post_order(ir).into_iter().filter(|&op| op != root);
    let selected: Vec<_> = ops.filter_map(|op| Some((op, select(op, ir)?))).collect();
    for (op, found) in selected {
        if rewriter.dialect("linalg").is_none() {
            return Err(op.error(rewriter, "cannot be rewritten unless the dialect `linalg` is registered"));
        }
        rewrite(rewriter.before(op), found)?;
    }
    Ok(())
}

/// Rewrites the ops of `linalg` that are not structured as ones that are: `softmax`, `pack`, `unpack` and the Winograd
/// transforms. A softmax on memrefs allocates and frees a buffer for its maxima and sums.
pub fn decompose(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    type Rule = fn(&mut Rewriter<'_>, Op) -> Result<(), String>;
    macro_rules! rule {
        ($op:expr, $ir:expr, $($kind:ident => $rule:path),*) => {
            match $op {
                $(op if op.is::<super::$kind>($ir) => {
                    Some((|rewriter, op| $rule(rewriter, super::$kind::from_unchecked(op))) as Rule)
                })*
                _ => None,
            }
        };
    }
    let select = |op: Op, ir: &Ir| {
        let rule = rule!(op, ir,
            SoftmaxOp => softmax::decompose,
            PackOp => packing::decompose_pack,
            UnPackOp => packing::decompose_unpack,
            WinogradFilterTransformOp => winograd::decompose_filter,
            WinogradInputTransformOp => winograd::decompose_input,
            WinogradOutputTransformOp => winograd::decompose_output
        );
        Some((op, rule?))
    };
    rewrite_each(rewriter, root, select, |rewriter, (op, rule)| {
        rule(rewriter, op).map_err(|problem| op.error(rewriter, format_args!("cannot be decomposed: it {problem}")))
    })
}
