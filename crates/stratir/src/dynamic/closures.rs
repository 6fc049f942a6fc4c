//! The closures of an op that was loaded, and the static hooks through which the framework reaches them.

use std::sync::{Arc, OnceLock};

use super::field::{MakeType, Transform};
use crate::context::OpInfo;
use crate::define::expansion::SyntaxHooks;
use crate::define::{Group, Inference, InterfaceTable, Model, OpDefinition};
use crate::interfaces::{Fold, FoldContext, Folded, InferenceInput, Verify, VerifyRegions};
use crate::ir::field::{field_values, source_type};
use crate::rewrite::{Patterns, Rewrite};
use crate::text::{OpParser, OpPrinter};
use crate::{Context, Ir, Op, OpHandle, OpKind, Result, Rewriter, Type, model};

type VerifyOp = dyn Fn(Op, &Ir) -> Result<()> + Send + Sync;
type FoldOp = dyn Fn(Op, &FoldContext<'_>) -> Option<Folded> + Send + Sync;
type ApplyPattern = dyn Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync;
type ParseOp = dyn Fn(&mut OpParser<'_, '_>) -> Result<()> + Send + Sync;
type PrintOp = dyn Fn(Op, &mut OpPrinter<'_>) + Send + Sync;

#[derive(Default)]
#[allow(missing_docs, missing_debug_implementations)]
pub struct Closures {
    pub(super) verify: Option<Box<VerifyOp>>,
    pub(super) verify_regions: Option<Box<VerifyOp>>,
    pub(super) fold: Option<Box<FoldOp>>,
    pub(super) syntax: Option<OwnSyntax>,
    pub(super) patterns: Vec<(String, Arc<ApplyPattern>)>,
    pub(super) type_rules: Vec<TypeRule>,
    /// Each result's source, in an order that works, if all their types follow from the operands and properties.
    pub(super) result_sources: Vec<(u8, Inference)>,
}

pub(super) struct OwnSyntax {
    pub(super) parse: Box<ParseOp>,
    pub(super) print: Box<PrintOp>,
}

/// What the types of a field must be.
pub(super) struct TypeRule {
    pub(super) field: Group,
    pub(super) source: Source,
}

pub(super) enum Source {
    Only(OnlyType),
    /// With no transform, the types are equal.
    Field(Inference, Option<Box<Transform>>),
}

pub(super) struct OnlyType {
    make: Box<MakeType>,
    made: OnceLock<Option<Type>>,
}

impl OnlyType {
    pub(super) fn new(make: Box<MakeType>) -> Self {
        Self { make, made: OnceLock::new() }
    }

    fn get(&self, context: &Context) -> Option<Type> {
        *self.made.get_or_init(|| (self.make)(context))
    }
}

impl Closures {
    fn of(info: &OpInfo) -> &Self {
        info.definition.closures.as_deref().expect("only an op that was loaded has these hooks")
    }

    pub(crate) fn has_fold(&self) -> bool {
        self.fold.is_some()
    }

    pub(crate) fn add_patterns(&self, kind: OpKind, patterns: &mut Patterns) {
        for (name, pattern) in &self.patterns {
            let pattern = Arc::clone(pattern);
            patterns.add_for_kind(kind, name, 1, move |op, rewriter| pattern(op, rewriter));
        }
    }

    /// The type of `field`, given that of `source`. Where no rule joins the two, a trait or the reverse of a rule has
    /// said that they are equal.
    pub(crate) fn derive(&self, context: &Context, field: Group, source: Inference, ty: Option<Type>) -> Option<Type> {
        for rule in self.type_rules.iter().filter(|rule| rule.field == field) {
            match &rule.source {
                Source::Only(only) => return only.get(context),
                Source::Field(own, Some(transform)) if *own == source => return transform(ty?, context),
                Source::Field(..) => {}
            }
        }
        ty
    }

    fn check_types(&self, op: Op, ir: &Ir) -> Result<()> {
        for TypeRule { field, source } in &self.type_rules {
            let wanted = match source {
                Source::Only(only) => match only.get(ir) {
                    Some(ty) => Ok(ty),
                    None => continue,
                },
                Source::Field(source, transform) => match (source_type(op, ir, *source), transform) {
                    (None, _) => continue,
                    (Some(ty), None) => Ok(ty),
                    (Some(ty), Some(transform)) => transform(ty, ir).ok_or(ty),
                },
            };
            if let Some(found) = field_values(op, ir, *field).types().find(|&ty| Ok(ty) != wanted) {
                return Err(crate::verify::not_the_tied_type(op, ir, *field, wanted, found));
            }
        }
        Ok(())
    }
}

pub(super) const OWN_SYNTAX: SyntaxHooks = SyntaxHooks {
    parse: |parser| {
        let syntax = Closures::of(parser.info()).syntax.as_ref();
        syntax.map_or(Ok(()), |syntax| (syntax.parse)(parser))
    },
    print: |op, printer| {
        if let Some(syntax) = &Closures::of(op.info(printer.ir())).syntax {
            (syntax.print)(op, printer);
        }
    },
};

pub(super) fn infer_results(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
    let definition = input.definition();
    let closures = definition.closures.as_deref().expect("only an op that was loaded has this hook");
    let mut types = vec![None; definition.results.len()];
    for &(index, source) in &closures.result_sources {
        let field = &definition.results[usize::from(index)];
        let given = match source {
            Inference::None | Inference::Constraint => field.constraint.only.map(|only| only(context)),
            Inference::Result(source) => types[usize::from(source)],
            Inference::Operand(_) | Inference::Property(_) => input.source_type(context, source),
        };
        let ty = closures.derive(context, Group::Result(index), source, given);
        types[usize::from(index)] = Some(ty.ok_or_else(|| field.lacks_source())?);
    }
    Ok(types.into_iter().flatten().collect())
}

/// Stands for any op that was loaded, since a model is of an op type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct LoadedOp(Op);

impl From<LoadedOp> for Op {
    fn from(op: LoadedOp) -> Self {
        op.0
    }
}

impl crate::define::expansion::Implementor<Op> for LoadedOp {
    fn from_subject(op: Op) -> Self {
        Self(op)
    }
}

impl OpHandle for LoadedOp {
    const NAME: &'static str = "";

    fn definition() -> &'static OpDefinition {
        OpDefinition::unregistered()
    }

    fn from_unchecked(op: Op) -> Self {
        Self(op)
    }
}

#[model(op, implements(Verify, VerifyRegions, Fold))]
struct CallsClosures(LoadedOp);

pub(super) fn add_interfaces(table: &mut InterfaceTable) {
    CallsClosures::add_interfaces(table);
}

impl Verify for CallsClosures {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let op = self.0.0;
        let closures = Closures::of(op.info(ir));
        closures.check_types(op, ir)?;
        closures.verify.as_ref().map_or(Ok(()), |verify| verify(op, ir))
    }
}

impl VerifyRegions for CallsClosures {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        let op = self.0.0;
        Closures::of(op.info(ir)).verify_regions.as_ref().map_or(Ok(()), |verify| verify(op, ir))
    }
}

impl Fold for CallsClosures {
    fn fold(self, context: &FoldContext<'_>) -> Option<Folded> {
        let op = self.0.0;
        Closures::of(op.info(context)).fold.as_ref()?(op, context)
    }
}
