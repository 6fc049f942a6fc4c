//! Patterns that share one matcher.

use std::ops::{Deref, DerefMut, RangeInclusive};

use super::{Rewriter, Trace};
use crate::analysis::Dominance;
use crate::convert::Converter;
use crate::{Ir, Location, Op, OpKind, Result};

/// Patterns that are matched together, such as those of a PDL file. Both [`Patterns`](super::Patterns) and
/// [`Conversion`](crate::convert::Conversion) take them.
///
/// A driver calls the group once for all its members that come in succession, so an op costs one call however many
/// they are.
pub trait PatternGroup: Send + Sync + 'static {
    /// The patterns. The other methods, and [`Attempt`], name one by its index here.
    fn members(&self) -> &[GroupMember];

    /// Applies the best member that matches `op` and whose benefit is among [`Attempt::benefits`], and returns it.
    /// New ops go before `op`.
    ///
    /// If none applies, the IR must be as it was; ops may have been created and erased again. An error stops the
    /// driver.
    fn rewrite(&self, op: Op, attempt: &mut Attempt<'_, '_>) -> Result<Option<usize>>;
}

/// What a driver knows of one pattern in a [`PatternGroup`].
#[derive(Clone, Debug)]
pub struct GroupMember {
    name: String,
    root: Option<OpKind>,
    benefit: u32,
    location: Location,
}

impl GroupMember {
    /// A pattern that was written at `location`, for the ops of the kind `root` or, with `None`, for all.
    pub fn new(name: impl Into<String>, root: Option<OpKind>, benefit: u32, location: Location) -> Self {
        Self { name: name.into(), root, benefit, location }
    }

    /// What traces and errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The only kind of op that it is tried on, if it has one.
    pub fn root(&self) -> Option<OpKind> {
        self.root
    }

    /// Patterns with a higher one are tried first.
    pub fn benefit(&self) -> u32 {
        self.benefit
    }

    /// Where it was written.
    pub fn location(&self) -> Location {
        self.location
    }
}

/// What a driver changes the IR with.
pub(crate) enum Editor<'a, 'r> {
    Rewriter(&'a mut Rewriter<'r>),
    Converter(&'a mut Converter<'r>),
}

/// What the attempts of one driver share.
#[derive(Default)]
pub(crate) struct GroupState {
    dominance: Dominance,
    /// The count of edits at which that holds.
    control_flow_edits: u64,
    /// The ops that may be invalid until the driver ends.
    unverified: Vec<Op>,
}

impl GroupState {
    pub(crate) fn verify_the_rest(&self, ir: &Ir) -> Result<()> {
        for op in self.unverified.iter().filter(|op| op.is_live(ir)) {
            let note = "a pattern changed this op, and none went on to replace it";
            op.verify_alone(ir).map_err(|error| error.with_note(ir, op.location(ir), note))?;
        }
        Ok(())
    }
}

/// The members of a group that did not apply, each with its reason.
pub(crate) type Reasons = Vec<(usize, String)>;

/// One call of a [`PatternGroup`]. It dereferences to a [`Rewriter`].
pub struct Attempt<'a, 'r> {
    editor: Editor<'a, 'r>,
    benefits: RangeInclusive<u32>,
    state: &'a mut GroupState,
    /// Absent if nobody would read them.
    reasons: Option<&'a mut Reasons>,
}

impl<'a, 'r> Attempt<'a, 'r> {
    pub(crate) fn new(
        editor: Editor<'a, 'r>,
        benefits: RangeInclusive<u32>,
        state: &'a mut GroupState,
        reasons: Option<&'a mut Reasons>,
    ) -> Self {
        Self { editor, benefits, state, reasons }
    }

    /// Calls the group. With a trace, reasons must be wanted.
    pub(crate) fn run(mut self, group: &dyn PatternGroup, op: Op, trace: Option<Trace>) -> Result<Option<usize>> {
        self.before(op);
        let applied = group.rewrite(op, &mut self);
        if let Some(trace) = trace {
            for (member, reason) in self.reasons.as_deref().into_iter().flatten() {
                trace.outcome(&self, group.members()[*member].name(), Err(reason));
            }
            if let Ok(Some(member)) = applied {
                trace.outcome(&self, group.members()[member].name(), Ok(()));
            }
        }
        applied
    }

    /// The benefits whose turn it is. The group is called again for the lower ones, after the patterns in between.
    pub fn benefits(&self) -> RangeInclusive<u32> {
        self.benefits.clone()
    }

    /// The converter, if the driver is a conversion.
    pub fn converter(&mut self) -> Option<&mut Converter<'r>> {
        match &mut self.editor {
            Editor::Rewriter(_) => None,
            Editor::Converter(converter) => Some(converter),
        }
    }

    /// Whether a trace or an error will show what [`Self::explain`] is told.
    pub fn wants_reasons(&self) -> bool {
        self.reasons.is_some()
    }

    /// Says why a member did not apply.
    pub fn explain(&mut self, member: usize, reason: String) {
        if let Some(reasons) = &mut self.reasons {
            reasons.push((member, reason));
        }
    }

    /// The IR and its dominance, whose trees are kept from one attempt to the next while they hold.
    pub fn dominance(&mut self) -> (&Ir, &Dominance) {
        let control_flow_edits = self.revision().control_flow;
        if self.state.control_flow_edits != control_flow_edits {
            (self.state.dominance, self.state.control_flow_edits) = (Dominance::new(), control_flow_edits);
        }
        (self, &self.state.dominance)
    }

    /// Lets `op` be invalid for now, if nothing relies on it, and returns whether that is so. The driver then fails if
    /// the op is still there, and invalid, when it ends.
    ///
    /// Folds rely on the ops that they look at. So this holds only for an op that was loaded at run time, and has none of
    /// its own.
    #[doc(hidden)]
    pub fn verify_later(&mut self, op: Op) -> bool {
        let can_wait = op.info(self).definition.closures.as_ref().is_some_and(|closures| !closures.has_fold());
        self.state.unverified.extend(can_wait.then_some(op));
        can_wait
    }

    /// A number that every edit raises.
    #[doc(hidden)]
    pub fn edit_count(&self) -> u64 {
        self.revision().any
    }
}

impl<'r> Deref for Attempt<'_, 'r> {
    type Target = Rewriter<'r>;

    #[inline]
    fn deref(&self) -> &Rewriter<'r> {
        match &self.editor {
            Editor::Rewriter(rewriter) => rewriter,
            Editor::Converter(converter) => converter,
        }
    }
}

impl<'r> DerefMut for Attempt<'_, 'r> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Rewriter<'r> {
        match &mut self.editor {
            Editor::Rewriter(rewriter) => rewriter,
            Editor::Converter(converter) => converter,
        }
    }
}

impl std::fmt::Debug for Attempt<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Attempt").field("benefits", &self.benefits).finish_non_exhaustive()
    }
}

/// How large the regions of an op may become under a group. A count of rewrites is no bound on memory, since one
/// pattern can double an op's operands each time.
#[derive(Clone, Copy)]
pub(crate) struct SizeBound {
    unit: u32,
    most_records: usize,
}

impl SizeBound {
    const GROWTH: usize = 256;
    const SPARE_RECORDS: usize = 1 << 20;

    /// Absent if `root` has no regions.
    pub(crate) fn of(ir: &Ir, root: Op) -> Option<Self> {
        let unit = root.regions(ir).next()?.0.unit();
        let most_records = Self::records(ir, unit).saturating_mul(Self::GROWTH).saturating_add(Self::SPARE_RECORDS);
        Some(Self { unit, most_records })
    }

    fn records(ir: &Ir, unit: u32) -> usize {
        let unit = ir.unit(unit);
        unit.ops.len() + unit.values.len() + unit.uses.len()
    }

    pub(crate) fn is_exceeded(self, ir: &Ir) -> bool {
        Self::records(ir, self.unit) > self.most_records
    }
}
