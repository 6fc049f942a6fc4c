//! Rules about where operands come from, which an edit far away can break.

use crate::ir::Descendants;
use crate::pass::PassContext;
use crate::traits::flag;
use crate::{Ir, Op, Result, Rewriter, interface};

/// A dialect whose ops [restrict their operands](crate::traits::RestrictsOperands), as `affine` does its dimensions and
/// symbols.
///
/// Any pass that inlines, moves or replaces values can break such a rule without knowing of it. So after each pass that
/// changed something, the pass manager has the dialect mend its ops. Until then, their folds and patterns must not rely
/// on the rule.
#[interface(dialect)]
pub trait OperandRules {
    /// Checks `ops`, which are this dialect's restricting ops in one function, each before those inside it. All else
    /// about the function is checked by then, but for its uses of symbols.
    fn check_operands(self, ir: &Ir, ops: &[Op]) -> Result<()>;

    /// Makes each of `ops`, which are as for [`Self::check_operands`], keep the rules, or replaces it by ops that need
    /// not.
    fn mend_operands(self, rewriter: &mut Rewriter<'_>, ops: &[Op]) -> Result<()>;
}

/// The ops of one function that restrict their operands, each before those inside it.
pub(crate) fn restricting_ops(ir: &Ir, function: Op) -> impl Iterator<Item = Op> {
    Descendants::in_unit(ir, function).filter(|op| op.has(ir, flag::RESTRICTS_OPERANDS))
}

/// Moves the ops that have the dialect of the first one out of `ops`.
fn take_dialect(ir: &Ir, ops: &mut Vec<Op>) -> Option<(Option<AnyOperandRules>, Vec<Op>)> {
    let dialect = ops.first()?.dialect(ir);
    let own = ops.extract_if(.., |op| op.dialect(ir) == dialect).collect();
    Some((dialect.and_then(|dialect| dialect.interface(ir)), own))
}

/// Has each dialect check its own among `ops`.
pub(crate) fn check_operands(ir: &Ir, mut ops: Vec<Op>) -> Result<()> {
    while let Some((rules, own)) = take_dialect(ir, &mut ops) {
        rules.map_or(Ok(()), |rules| rules.check_operands(ir, &own))?;
    }
    Ok(())
}

impl PassContext<'_> {
    /// Has each dialect mend the ops whose operands break its rules.
    pub(crate) fn mend_operands(&mut self) -> Result<()> {
        if !self.dialects().any(|dialect| dialect.interface::<AnyOperandRules>(self).is_some()) {
            return Ok(());
        }
        self.for_each_unit(&|context| {
            let mut ops: Vec<_> = restricting_ops(context, context.op()).collect();
            while let Some((rules, own)) = take_dialect(context, &mut ops) {
                rules.map_or(Ok(()), |rules| rules.mend_operands(context, &own))?;
                ops.retain(|op| op.is_live(context));
            }
            Ok(())
        })
    }
}
