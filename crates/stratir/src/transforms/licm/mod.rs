//! `loop-invariant-code-motion`

mod survey;

use hashbrown::HashMap;

use self::survey::{Frame, Site, Step, Survey};
use crate::analysis::{AliasAnalysis, Dominance};
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Ir, Op, Result, Value};

/// An op with more than this inside it is not moved as a whole, which keeps deep nests linear.
const LARGEST_MOVED: usize = 64;

/// `loop-invariant-code-motion`: moves an op that gives the same results on each trip out of as many loops as it can.
///
/// The loops are [`Loop`](crate::interfaces::Loop) ops, and [natural loops](crate::analysis::NaturalLoops) that are
/// entered from one block. It moves ops that are speculatable and have no effects, and plain loads that are sure to run
/// and whose memory the loop cannot change. It adds no op.
#[doc(alias = "licm")]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LoopInvariantCodeMotion;

impl LoopInvariantCodeMotion {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for LoopInvariantCodeMotion {
    fn name(&self) -> &'static str {
        "loop-invariant-code-motion"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            hoist_all(context);
            Ok(())
        })
    }
}

fn hoist_all(context: &mut PassContext<'_>) {
    let (aliases, dominance) = (context.analysis::<AliasAnalysis>(), context.analysis::<Dominance>());
    let Survey { frames, steps, .. } = Survey::of(context, &aliases, &dominance, context.op());
    if frames.is_empty() {
        return;
    }
    let mut hoister = Hoister { aliases: &aliases, levels: Vec::new(), ready: HashMap::new() };
    let mut shadowed = Vec::new();
    for (number, step) in steps.into_iter().enumerate() {
        match step {
            Step::Enter { level, frame } => {
                hoister.levels.resize(hoister.levels.len().max(level + 1), &frames[frame]);
                shadowed.push((level, std::mem::replace(&mut hoister.levels[level], &frames[frame])));
            }
            Step::Leave => shadowed.pop().into_iter().for_each(|(level, frame)| hoister.levels[level] = frame),
            Step::Block(block) => hoister.ready.extend(block.arguments(context).map(|value| (value, number + 1))),
            Step::Op { op, site, start } => {
                let left = hoister.outermost_to_leave(context, op, site, start);
                if let Some(frame) = left {
                    context.move_op(op, InsertPoint::Before(frame.landing));
                    context.count("ops-hoisted", 1);
                }
                let ready = left.map_or(number + 1, |frame| frame.start);
                hoister.ready.extend(op.results(context).map(|value| (value, ready)));
            }
        }
    }
}

struct Hoister<'a> {
    aliases: &'a AliasAnalysis,
    levels: Vec<&'a Frame>,
    /// The first step at which each value is there. An operand and the loops around its user all dominate that user,
    /// so it is outside just those loops that start no sooner. A value that is not listed is outside all.
    ready: HashMap<Value, usize>,
}

impl<'a> Hoister<'a> {
    fn outermost_to_leave(&self, ir: &Ir, op: Op, site: Site, start: usize) -> Option<&'a Frame> {
        let is_fixed = op.has(ir, flag::TERMINATOR | flag::SYMBOL | flag::PINS_BLOCK) || op.results(ir).is_empty();
        if is_fixed || ir.op_record(op).1.body != NONE {
            return None;
        }
        let latest = |op: Op| {
            // What comes later than the op's start is defined inside it.
            op.operands(ir).filter_map(|value| self.ready.get(&value).copied()).filter(|&ready| ready <= start).max()
        };
        let ready = match op.region_count(ir) {
            0 => latest(op),
            _ if op.walk(ir).nth(LARGEST_MOVED).is_some() => return None,
            _ => op.walk(ir).filter_map(latest).max(),
        };
        let levels = &self.levels[..site.depth];
        let lowest = levels.partition_point(|frame| frame.start < ready.unwrap_or(0)).max(site.floor);
        let outermost = *levels.get(lowest)?;
        let Some(access) = op.as_access(ir) else {
            return (op.is_effect_free(ir) && op.is_speculatable(ir)).then_some(outermost);
        };
        let levels = levels.get(lowest.max(site.certain)..).filter(|_| !access.is_store())?;
        let place = self.aliases.place_of(ir, op, &access);
        levels.get(levels.partition_point(|frame| frame.may_change(&place))).copied()
    }
}
