//! A set of compiled patterns.

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashSet;
use stratir::convert::Conversion;
use stratir::prelude::*;
use stratir::rewrite::{Attempt, GroupMember, PatternGroup};
use stratir::text::ParseOptions;
use stratir::{OpKind, Severity};

use crate::Natives;
use crate::compile::{Compiled, check_can_exist, compile, kind_of, matched_ops};
use crate::dialect::{OperationOp, PatternOp, Pdl};
use crate::matcher::{Index, Search, place};
use crate::rewrite::{self, Cause};

/// Some `pdl.pattern`s, compiled for one context. They share one matcher, and need the IR that they came from no more.
///
/// Of those that match an op, the one with the highest benefit applies, and of those the first. The
/// [crate's page](crate) has an example.
#[derive(Clone)]
pub struct PdlPatterns(Arc<Set>);

/// Both lists are in the order in which the patterns are tried.
struct Set {
    members: Vec<GroupMember>,
    patterns: Vec<Compiled>,
    index: Index,
}

impl PdlPatterns {
    /// Reads and compiles the patterns in a text. The context needs [`Pdl`], and the dialects that the patterns name.
    pub fn parse(context: &Arc<Context>, text: &str, file_name: &str, natives: &Natives) -> Result<Self> {
        let mut ir = new_ir(context)?;
        let module = ir.parse_with(text, &ParseOptions::new(file_name))?;
        Self::compile(&ir, [module], natives).map_err(|error| error.with_source(file_name, text))
    }

    /// Compiles the patterns that are inside some ops, at any depth. It fails, with the place, if one cannot be run.
    pub fn compile(ir: &Ir, holders: impl IntoIterator<Item = impl Into<Op>>, natives: &Natives) -> Result<Self> {
        let found = holders.into_iter().flat_map(|holder| holder.into().walk_of::<PatternOp>(ir));
        let (mut compiled, mut missing_dialects) = (Vec::new(), HashSet::new());
        for (position, pattern) in found.enumerate() {
            pattern.ensure_valid(ir)?;
            let steps = compile(ir, pattern, natives)?;
            if can_match(ir, pattern, &mut missing_dialects)? {
                check_new_ops(ir, pattern)?;
                compiled.push((member(ir, pattern, position, steps.root), steps));
            }
        }
        compiled.sort_by_key(|(member, _)| Reverse(member.benefit()));
        let (members, patterns): (_, Vec<_>) = compiled.into_iter().unzip();
        let index = Index::new(patterns.iter().map(|pattern| &pattern.matcher));
        Ok(Self(Arc::new(Set { members, patterns, index })))
    }

    /// Adds them to a set, where each takes its place among the others by its benefit.
    pub fn add_to(&self, patterns: &mut Patterns) {
        patterns.add_group(Arc::clone(&self.0));
    }

    /// Adds them to a conversion. There they may replace a value by one of any type.
    pub fn add_to_conversion(&self, conversion: &mut Conversion) {
        conversion.add_group(Arc::clone(&self.0));
    }
}

/// An IR to read patterns into.
pub(crate) fn new_ir(context: &Arc<Context>) -> Result<Ir> {
    if context.dialect(Pdl::NAME).is_none() {
        return Err(Diagnostic::error(context, Location::UNKNOWN, "patterns need the dialect `pdl` to be registered"));
    }
    Ok(Ir::new(Arc::clone(context)))
}

fn member(ir: &Ir, pattern: PatternOp, position: usize, root: Option<OpKind>) -> GroupMember {
    let location = pattern.location(ir);
    let name = pattern.sym_name(ir).map(|name| name.as_str(ir).to_owned()).or_else(|| place(ir, location));
    let benefit = pattern.benefit(ir).unsigned_abs().into();
    GroupMember::new(name.unwrap_or_else(|| format!("#{position}")), root, benefit, location)
}

/// A file may be shared among tools with different dialects, so it is only a warning, once for each dialect, if a
/// pattern looks for an op that cannot exist here.
fn can_match<'a>(ir: &'a Ir, pattern: PatternOp, missing_dialects: &mut HashSet<&'a str>) -> Result<bool> {
    for op in matched_ops(ir, pattern) {
        if let Some(kind) = kind_of(ir, op)?.filter(|_| !ir.allows_unregistered_dialects())
            && kind.dialect(ir).is_none()
        {
            let dialect = kind.name(ir).split('.').next().unwrap_or_default();
            if missing_dialects.insert(dialect) {
                let message = format_args!("the dialect `{dialect}` is not registered, so its patterns cannot match");
                ir.emit(op.diagnostic(ir, Severity::Warning, message));
            }
            return Ok(false);
        }
    }
    Ok(true)
}

fn check_new_ops(ir: &Ir, pattern: PatternOp) -> Result<()> {
    for op in pattern.rewrite(ir)?.walk_of::<OperationOp>(ir) {
        kind_of(ir, op)?.map_or(Ok(()), |kind| check_can_exist(ir, op, kind))?;
    }
    Ok(())
}

impl PatternGroup for Set {
    fn members(&self) -> &[GroupMember] {
        &self.members
    }

    fn rewrite(&self, op: Op, attempt: &mut Attempt<'_, '_>) -> Result<Option<usize>> {
        let (benefits, kind) = (attempt.benefits(), op.kind(attempt));
        let wanted = self.members.partition_point(|member| member.benefit() > *benefits.end())
            ..self.members.partition_point(|member| member.benefit() >= *benefits.start());
        // Patterns may be in the module that they rewrite, and one for any op does not mean those.
        let suits = |&pattern: &usize| match self.patterns[pattern].root {
            Some(root) => root == kind,
            None => kind != OpKind::of::<PatternOp>(),
        };
        if attempt.wants_reasons() {
            self.apply_first(wanted.filter(suits), op, attempt)
        } else {
            self.apply_first(self.index.candidates(attempt, op, wanted).filter(suits), op, attempt)
        }
    }
}

impl Set {
    fn apply_first(
        &self,
        patterns: impl Iterator<Item = usize>,
        op: Op,
        attempt: &mut Attempt<'_, '_>,
    ) -> Result<Option<usize>> {
        for pattern in patterns {
            if self.apply(pattern, op, attempt)? {
                return Ok(Some(pattern));
            }
        }
        Ok(None)
    }

    /// Returns whether the pattern applied.
    fn apply(&self, pattern: usize, op: Op, attempt: &mut Attempt<'_, '_>) -> Result<bool> {
        let Compiled { matcher, program, .. } = &self.patterns[pattern];
        // A rewrite that fails may have erased the op.
        let (kind, location) = (op.kind(attempt), op.location(attempt));
        let error = |ir: &Ir, (step, reason): (Location, String)| {
            let (name, op) = (self.members[pattern].name(), kind.name(ir));
            let error =
                Diagnostic::error(ir, location, format_args!("the pattern `{name}` cannot rewrite '{op}': {reason}"));
            error.with_note(ir, step, "this is the step of the pattern")
        };
        let (mut search, mut refused) = (Search::new(matcher, op, attempt.wants_reasons()), None);
        while search.advance(attempt).map_err(|problem| error(attempt, problem))? {
            let Err(refusal) = rewrite::run(program, &matcher.ops, &mut search.slots, attempt) else { return Ok(true) };
            // A search among users finds ops in any order, and even the same op twice, so it is no slip of the
            // pattern's author if some of its matches do not fit.
            if refusal.cause == Cause::Fault || refusal.cause == Cause::Misfit && matcher.search_count == 0 {
                return Err(error(attempt, (refusal.location, refusal.reason)));
            }
            refused = Some(refusal.reason);
        }
        if let Some(reason) = refused.or_else(|| search.into_reason()) {
            attempt.explain(pattern, reason);
        }
        Ok(false)
    }
}

impl std::fmt::Debug for PdlPatterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.members.iter().map(GroupMember::name)).finish()
    }
}
