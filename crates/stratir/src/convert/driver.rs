//! Applying patterns until the target is met.

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;

use super::casts::{left_over, reconcile};
use super::converter::NO_CONVERSION;
use super::edges::cast_passed_values;
use super::patterns::{Pattern, Patterns, Trials, Tried};
use super::retype::is_retyped;
use super::target::Rule;
use super::{Converter, Target, TypeConverter};
use crate::Type;
use crate::builtin::UnrealizedConversionCastOp;
use crate::interfaces::AnyFunction;
use crate::ir::functions_in;
use crate::ir::unit::NONE;
use crate::pass::PassContext;
use crate::pass::symbols::{SymbolRequest, create_symbols};
use crate::rewrite::{PatternGroup, Rewrite, SizeBound};
use crate::{Context, Diagnostic, Dialect, Ir, Op, OpHandle, OpKind, Result, Rewriter, with_stack};

/// How often the ops that patterns create are converted in their turn, before the patterns are taken to be in a cycle.
const MOST_ROUNDS: usize = 32;

/// How many of the patterns that were tried on an op its error lists.
const SHOWN_PATTERNS: usize = 10;

/// What may be left when a conversion ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Any op that is not illegal.
    #[doc(alias = "applyPartialConversion")]
    Partial,
    /// Only legal ops.
    #[doc(alias = "applyFullConversion")]
    Full,
}

/// A target, a type converter, and the patterns that lead there.
///
/// Patterns are tried on each op that is not legal, newest first. An op comes before the ops inside it, and after the
/// ops that follow it, so a pattern can split its block or take over its regions in linear time.
#[derive(Default)]
pub struct Conversion {
    target: Target,
    types: TypeConverter,
    patterns: Patterns,
    retyped: HashSet<&'static str>,
}

impl Conversion {
    /// A conversion with no rules and no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The target, to add rules to.
    pub fn target(&mut self) -> &mut Target {
        &mut self.target
    }

    /// The type converter, to add rules to.
    pub fn types(&mut self) -> &mut TypeConverter {
        &mut self.types
    }

    /// Adds a pattern for the ops of type `T`. When it is called, new ops go before the op. If it fails, it must leave
    /// the op as it was; it may have asked for converted values.
    #[doc(alias = "OpConversionPattern")]
    pub fn add<T: OpHandle, F>(&mut self, pattern: F) -> &mut Self
    where
        F: Fn(T, &mut Converter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        let name = std::any::type_name::<F>();
        self.add_for_kind(OpKind::of::<T>(), name, move |op, converter| pattern(T::from_unchecked(op), converter))
    }

    /// As [`Self::add`], for a kind of op that is chosen at run time. Errors call the pattern `name`.
    pub fn add_for_kind(
        &mut self,
        kind: OpKind,
        name: &'static str,
        pattern: impl Fn(Op, &mut Converter<'_>) -> Rewrite + Send + Sync + 'static,
    ) -> &mut Self {
        self.patterns.add(kind, Pattern::Function(name, Arc::new(pattern)));
        self
    }

    /// Adds the members of a group. They are tried together, as one pattern that was added now, in the order of their
    /// benefits.
    pub fn add_group(&mut self, group: Arc<impl PatternGroup>) -> &mut Self {
        self.patterns.add_group(group);
        self
    }

    /// Keeps the ops of a dialect, and converts only their types: those of their operands, results and blocks, and
    /// properties that are types, such as a function's signature. A value may become several where it is in a list.
    ///
    /// Such an op is legal once its types are converted. The target's rules, and patterns, come first.
    #[doc(alias = "populateFunctionOpInterfaceTypeConversionPattern", alias = "populateSCFStructuralTypeConversions")]
    pub fn retype_dialect<D: Dialect>(&mut self) -> &mut Self {
        self.retyped.insert(D::NAME);
        self
    }

    /// Converts the ops inside `root`: first those outside functions, and then the functions' bodies in parallel. It
    /// also removes each unrealized cast that is unused, cancels out, or can be materialised.
    ///
    /// After an error the IR is partly converted, and may not be valid. The rewriter's listener hears of nothing.
    pub fn run(&self, rewriter: &mut Rewriter<'_>, root: impl Into<Op>, mode: Mode) -> Result<()> {
        let (root, ir) = (root.into(), &mut *rewriter.ir);
        let left = self.convert(ir, root, mode)?;
        left.first().map_or(Ok(()), |request| Err(request.refusal(ir, root, "convert its module instead")))
    }

    /// As [`Self::run`], on the op of a pass. If that is a function, the symbols that patterns ask for are made as for
    /// [`PassContext::require_symbol`].
    pub fn run_in_pass(&self, context: &mut PassContext<'_>, mode: Mode) -> Result<()> {
        let root = context.op();
        let left = self.convert(context.ir, root, mode)?;
        context.requests.extend(left);
        Ok(())
    }

    /// Returns the requests for symbols outside `root`.
    fn convert(&self, ir: &mut Ir, root: Op, mode: Mode) -> Result<Vec<SymbolRequest>> {
        let requests = Driver::new(self, ir, mode).convert_unit(ir, root)?;
        Ok(create_symbols(ir, root, requests))
    }
}

/// What a conversion does with the ops of one kind.
#[derive(Clone, Copy)]
struct Treatment<'a> {
    rule: Option<&'a Rule>,
    /// Oldest first.
    patterns: &'a [Pattern],
    is_retyped: bool,
}

/// One run of a conversion.
struct Driver<'a> {
    conversion: &'a Conversion,
    mode: Mode,
    /// By registered kind, each found when it is first needed. A dialect's rule is found by name, which is slow.
    treatments: Vec<OnceLock<Treatment<'a>>>,
}

impl<'a> Driver<'a> {
    fn new(conversion: &'a Conversion, context: &Context, mode: Mode) -> Self {
        Self { conversion, mode, treatments: vec![OnceLock::new(); context.ops.len()] }
    }

    #[inline]
    fn treatment(&self, context: &Context, kind: OpKind) -> Treatment<'a> {
        let find = || {
            let Conversion { target, patterns, retyped, .. } = self.conversion;
            let rule = target.rule(context, kind);
            let dialect = kind.name(context).split_once('.').map(|(dialect, _)| dialect);
            let is_listed = dialect.is_some_and(|dialect| retyped.contains(dialect));
            let patterns = patterns.for_kind(kind);
            Treatment { rule, patterns, is_retyped: is_listed && rule.is_none() && kind.is_registered(context) }
        };
        self.treatments.get(kind.word() as usize).map_or_else(find, |known| *known.get_or_init(find))
    }

    fn convert_unit(&self, ir: &mut Ir, unit: Op) -> Result<Vec<SymbolRequest>> {
        let mut converter = Converter::new(ir, &self.conversion.types, unit);
        let mut casts = self.apply_patterns(&mut converter, unit)?;
        if cast_passed_values(&mut converter, unit)? {
            casts =
                ops_of_unit(&converter, unit).filter(|op| op.is::<UnrealizedConversionCastOp>(&converter)).collect();
        }
        self.remove_casts(&mut converter, casts)?;
        let mut requests = std::mem::take(&mut converter.requests);
        drop(converter);
        let functions = functions_in(ir, unit);
        if !functions.is_empty() {
            let convert = |ir: &mut Ir, function| with_stack(|| self.convert_unit(ir, function));
            for more in ir.lend(&functions, &convert) {
                requests.extend(more?);
            }
        }
        Ok(requests)
    }

    /// Returns the casts that are in the unit afterwards.
    fn apply_patterns(&self, converter: &mut Converter<'_>, unit: Op) -> Result<Vec<Op>> {
        let (mut round, mut trials) = (0, Trials::default());
        let size_bound = SizeBound::of(converter, unit).filter(|_| self.conversion.patterns.has_groups);
        loop {
            let ir: &Ir = converter;
            let (mut casts, mut ops) = (Vec::new(), Vec::new());
            for op in ops_of_unit(ir, unit) {
                if op.is::<UnrealizedConversionCastOp>(ir) {
                    casts.push(op);
                } else if self.is_legal(converter, op) != Some(true) {
                    ops.push(op);
                }
            }
            let is_endless = round > MOST_ROUNDS || size_bound.is_some_and(|bound| bound.is_exceeded(ir));
            if let Some(op) = ops.first().filter(|_| is_endless) {
                let cause = "the patterns keep making ops that are not legal, or succeed without replacing this one";
                return Err(op.error(ir, format_args!("cannot be converted: {cause}")));
            }
            let (mut has_changed, mut failure) = (false, None);
            for op in ops {
                if !op.is_live(converter) {
                    continue;
                }
                if self.convert_op(converter, op, &mut trials)? {
                    has_changed = true;
                } else if self.is_refused(converter, op) {
                    // The first in the source is wanted: the last one seen, unless it is inside the one before.
                    let is_inside = |(outer, _): &(Op, _)| outer.is_live(converter) && outer.contains(converter, op);
                    if !failure.as_ref().is_some_and(is_inside) {
                        failure = Some((op, std::mem::take(&mut trials.tried)));
                    }
                }
            }
            match failure {
                _ if has_changed => round += 1,
                None => return trials.groups.verify_the_rest(converter).map(|()| casts),
                Some((op, mut tried)) => {
                    if self.conversion.patterns.has_groups && !converter.traces_patterns {
                        // Nothing has changed, so the patterns fail again, and this time the groups say why.
                        trials.explains_groups = true;
                        self.convert_op(converter, op, &mut trials)?;
                        tried = trials.tried;
                    }
                    return Err(not_converted(converter, op, &tried));
                }
            }
        }
    }

    /// Returns whether it was converted.
    fn convert_op(&self, converter: &mut Converter<'_>, op: Op, trials: &mut Trials<'a>) -> Result<bool> {
        let Treatment { patterns, is_retyped, .. } = self.treatment(converter, op.kind(converter));
        trials.convert(converter, op, patterns, is_retyped)
    }

    #[inline]
    fn is_legal(&self, converter: &Converter<'_>, op: Op) -> Option<bool> {
        let treatment = self.treatment(converter, op.kind(converter));
        if treatment.is_retyped {
            return Some(is_retyped(converter, converter.types(), op));
        }
        Some(treatment.rule?(converter, op))
    }

    fn is_refused(&self, converter: &Converter<'_>, op: Op) -> bool {
        !self.is_legal(converter, op).unwrap_or(self.mode == Mode::Partial)
    }

    fn remove_casts(&self, rewriter: &mut Converter<'_>, casts: Vec<Op>) -> Result<()> {
        for cast in reconcile(rewriter, casts) {
            let (from, to): (_, Vec<_>) = (cast.operands(rewriter).to_vec(), cast.results(rewriter).types().collect());
            if let Some(values) = self.conversion.types.materialize(rewriter.before(cast), &from, &to) {
                Rewriter::replace(rewriter, cast, values);
            } else if self.is_refused(rewriter, cast) {
                return Err(left_over(rewriter, cast));
            }
        }
        Ok(())
    }
}

/// The first type that `op` takes, gives or declares for which no rule has an answer.
fn unconvertible_type(converter: &Converter<'_>, op: Op) -> Option<Type> {
    let ir: &Ir = converter;
    let signature =
        op.interface::<AnyFunction>(ir).map(|function| [function.entry_types(ir), function.result_types(ir)]);
    let mut types =
        op.operands(ir).types().chain(op.results(ir).types()).chain(signature.into_iter().flatten().flatten());
    types.find(|&ty| converter.types().convert_all([ty]).is_none())
}

fn not_converted(converter: &Converter<'_>, op: Op, tried: &Tried<'_>) -> Diagnostic {
    let (ir, mut message): (&Ir, _) = (converter, String::from("cannot be converted"));
    if tried.iter().any(|(_, reason)| reason == NO_CONVERSION)
        && let Some(ty) = unconvertible_type(converter, op)
    {
        return op.error(ir, format_args!("{message}: the type {} has no conversion", ty.display(ir)));
    }
    if tried.is_empty() {
        message.push_str(": there is no pattern for it, and it is neither legal nor retyped");
    }
    for (name, reason) in tried.iter().take(SHOWN_PATTERNS) {
        let _ = write!(message, "; tried `{name}`: {reason}");
    }
    if tried.len() > SHOWN_PATTERNS {
        let _ = write!(message, "; and {} more", tried.len() - SHOWN_PATTERNS);
    }
    op.error(ir, message)
}

/// The ops inside `unit` but not inside a function there: each before those inside it, and after those that follow it.
pub(super) fn ops_of_unit(ir: &Ir, unit: Op) -> impl Iterator<Item = Op> {
    let inside = move |op: Op| op.regions(ir).flat_map(move |region| region.ops(ir));
    let mut pending: Vec<_> = inside(unit).collect();
    std::iter::from_fn(move || {
        let op = pending.pop()?;
        if op.region_count(ir) > 0 && ir.op_record(op).1.body == NONE {
            pending.extend(inside(op));
        }
        Some(op)
    })
}

impl std::fmt::Debug for Conversion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversion").finish_non_exhaustive()
    }
}
