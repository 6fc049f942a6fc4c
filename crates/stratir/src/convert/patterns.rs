//! The patterns of a conversion, and trying them on one op.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Converter;
use super::retype::retype;
use crate::rewrite::{Attempt, Editor, GroupState, PatternGroup, Rewrite, Trace};
use crate::{Op, OpKind, Result};

type Apply = dyn Fn(Op, &mut Converter<'_>) -> Rewrite + Send + Sync;

#[derive(Clone)]
pub(super) enum Pattern {
    Function(&'static str, Arc<Apply>),
    Group(Arc<dyn PatternGroup>),
}

/// Oldest first. Most kinds have one pattern.
type List = SmallVec<[Pattern; 1]>;

#[derive(Default)]
pub(super) struct Patterns {
    /// Each list includes `for_any_op`.
    by_kind: HashMap<OpKind, List>,
    for_any_op: List,
    pub(super) has_groups: bool,
}

impl Patterns {
    pub(super) fn add(&mut self, kind: OpKind, pattern: Pattern) {
        self.by_kind.entry(kind).or_insert_with(|| self.for_any_op.clone()).push(pattern);
    }

    pub(super) fn add_group(&mut self, group: Arc<dyn PatternGroup>) {
        self.has_groups = true;
        let roots: Option<hashbrown::HashSet<_>> = group.members().iter().map(|member| member.root()).collect();
        let pattern = Pattern::Group(group);
        match roots {
            Some(roots) => roots.into_iter().for_each(|kind| self.add(kind, pattern.clone())),
            None => self.by_kind.values_mut().chain([&mut self.for_any_op]).for_each(|list| list.push(pattern.clone())),
        }
    }

    pub(super) fn for_kind(&self, kind: OpKind) -> &[Pattern] {
        self.by_kind.get(&kind).unwrap_or(&self.for_any_op)
    }
}

/// The name and the reason of each pattern that did not apply.
pub(super) type Tried<'a> = Vec<(&'a str, Cow<'static, str>)>;

/// Tries patterns on one op after another.
#[derive(Default)]
pub(super) struct Trials<'a> {
    pub(super) groups: GroupState,
    /// For the last op. The members of groups are here only if they were asked to explain.
    pub(super) tried: Tried<'a>,
    /// A group is slower when it gives reasons, so it is asked only once an op is known to fail.
    pub(super) explains_groups: bool,
}

impl<'a> Trials<'a> {
    /// Returns whether a pattern applied, or else the op was retyped.
    pub(super) fn convert(
        &mut self,
        converter: &mut Converter<'_>,
        op: Op,
        patterns: &'a [Pattern],
        is_retyped: bool,
    ) -> Result<bool> {
        let trace = Trace::of(converter, op);
        self.tried.clear();
        for pattern in patterns.iter().rev() {
            let has_applied = match pattern {
                Pattern::Function(name, apply) => self.try_function(converter, op, name, &**apply, trace),
                Pattern::Group(group) => self.try_group(converter, op, &**group, trace)?,
            };
            if has_applied {
                return Ok(true);
            }
        }
        if is_retyped && self.try_function(converter, op, "retype_dialect", &retype, trace) {
            return Ok(true);
        }
        trace.filter(|_| self.tried.is_empty()).inspect(|trace| trace.line(converter, "no pattern converts it"));
        Ok(false)
    }

    #[inline]
    fn try_function(
        &mut self,
        converter: &mut Converter<'_>,
        op: Op,
        name: &'static str,
        apply: &Apply,
        trace: Option<Trace>,
    ) -> bool {
        converter.before(op);
        let result = apply(op, converter);
        trace.inspect(|trace| trace.pattern(converter, name, result));
        if let Err(no_match) = result {
            self.tried.push((name.trim_end_matches("::{{closure}}"), converter.reason_for(no_match)));
        }
        result.is_ok()
    }

    fn try_group(
        &mut self,
        converter: &mut Converter<'_>,
        op: Op,
        group: &'a dyn PatternGroup,
        trace: Option<Trace>,
    ) -> Result<bool> {
        let mut reasons = Vec::new();
        let wanted = (self.explains_groups || trace.is_some()).then_some(&mut reasons);
        let attempt = Attempt::new(Editor::Converter(converter), 0..=u32::MAX, &mut self.groups, wanted);
        let applied = attempt.run(group, op, trace)?;
        self.tried.extend(reasons.into_iter().map(|(member, reason)| (group.members()[member].name(), reason.into())));
        Ok(applied.is_some())
    }
}
