//! Replacing a two-way branch around a few cheap ops by selects, for `simplify-cfg`.

use crate::interfaces::AnyBranch;
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Block, Ir, Op, Rewriter, Value};

/// Both arms always run afterwards, so each must be short.
const MOST_OPS: usize = 2;

/// One way from the branch to the block where the two meet.
struct Arm {
    /// The block on the way, if there is one, with its ops and last its jump.
    passed: Option<(Block, Vec<Op>)>,
    target: Block,
    values: Vec<Value>,
}

/// The way through `block`, if it has no other entry and only computes a little.
fn through(ir: &Ir, block: Block) -> Option<Arm> {
    let ops: Vec<_> = block.ops(ir).take(MOST_OPS + 2).collect();
    let (jump, body) = ops.split_last().filter(|(_, body)| body.len() <= MOST_OPS)?;
    let is_cheap = |op: &Op| {
        op.region_count(ir) == 0 && !op.has(ir, flag::PINS_BLOCK) && op.is_effect_free(ir) && op.is_speculatable(ir)
    };
    let is_suitable = block.single_use(ir).is_some()
        && block.arguments(ir).is_empty()
        && super::simplify_cfg::is_jump(ir, jump.interface(ir)?)
        && body.iter().all(is_cheap);
    is_suitable.then(|| Arm {
        target: jump.successor(ir, 0),
        values: jump.operands(ir).to_vec(),
        passed: Some((block, ops.clone())),
    })
}

/// Converts the branch if that leaves no more ops than there were.
pub(super) fn convert(rewriter: &mut Rewriter<'_>, branch: AnyBranch) -> Option<()> {
    let ir: &Ir = rewriter;
    let (condition, dialect) = (branch.condition_of_two(ir)?, branch.dialect(ir)?);
    let direct = |index: usize| Arm {
        passed: None,
        target: branch.successor(ir, index),
        values: branch.successor_values(ir).swap_remove(index),
    };
    let [first, second] = [0, 1].map(|index| branch.successor(ir, index));
    let (yes, no) = match (through(ir, first), through(ir, second)) {
        (Some(yes), Some(no)) if yes.target == no.target => (yes, no),
        (Some(yes), _) if yes.target == second => (yes, direct(1)),
        (_, Some(no)) if no.target == first => (direct(0), no),
        _ if first == second => (direct(0), direct(1)),
        _ => return None,
    };
    let pairs = || yes.values.iter().copied().zip(no.values.iter().copied());
    let will_merge = yes.target.uses(ir).nth(2).is_none() && Some(yes.target) != branch.block(ir);
    let saved = usize::from(yes.passed.is_some()) + usize::from(no.passed.is_some()) + usize::from(will_merge);
    let selects =
        pairs().filter(|(a, b)| a != b).take(saved + 1).map(|(a, b)| dialect.build_select(ir, condition, a, b));
    let mut selects = selects.collect::<Option<Vec<_>>>().filter(|selects| selects.len() <= saved)?.into_iter();
    let _ = dialect.build_jump(ir, yes.target, &yes.values)?;

    for (_, ops) in yes.passed.iter().chain(&no.passed) {
        ops[..ops.len() - 1].iter().for_each(|&op| rewriter.move_op(op, InsertPoint::Before(branch.into())));
    }
    rewriter.before(branch);
    let choose = |(a, b)| if a == b { Some(a) } else { Some(rewriter.create(selects.next()?).result_at(rewriter, 0)) };
    let values = pairs().map(choose).collect::<Option<Vec<_>>>()?;
    rewriter.replace_with(branch, dialect.build_jump(rewriter, yes.target, &values)?);
    rewriter.erase_blocks(&yes.passed.iter().chain(&no.passed).map(|passed| passed.0).collect::<Vec<_>>());
    Some(())
}
