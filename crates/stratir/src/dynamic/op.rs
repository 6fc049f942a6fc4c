//! The description of an op that is loaded.

use std::sync::Arc;

use super::closures::{Closures, OwnSyntax};
use super::{DynamicProperty, DynamicValue};
use crate::define::Arity;
use crate::interfaces::{FoldContext, Folded};
use crate::rewrite::Rewrite;
use crate::text::{OpParser, OpPrinter};
use crate::traits::{OpTrait, TraitEntry};
use crate::{Ir, Location, Op, Result, Rewriter};

/// The definition of an op of a [`DynamicDialect`](super::DynamicDialect): what [`op`](crate::op) takes, as data.
///
/// Its closures read the op with [`Op::operand_field`], [`Op::result_field`] and [`Op::attribute`]. With several lists of
/// operands or results, their sizes are stored.
#[doc(alias = "DynamicOpDefinition")]
#[must_use]
pub struct DynamicOp {
    pub(super) name: String,
    pub(super) location: Location,
    pub(super) documentation: String,
    pub(super) operands: Vec<DynamicValue>,
    pub(super) results: Vec<DynamicValue>,
    pub(super) properties: Vec<DynamicProperty>,
    pub(super) regions: Vec<(String, Arity)>,
    pub(super) successors: Vec<(String, Arity)>,
    /// Each with its Rust path.
    pub(super) traits: Vec<(TraitEntry, &'static str)>,
    pub(super) format: Option<String>,
    pub(super) closures: Closures,
}

impl DynamicOp {
    /// An op with this full name, no fields, and only the generic form.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            location: Location::UNKNOWN,
            documentation: String::new(),
            operands: Vec::new(),
            results: Vec::new(),
            properties: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            traits: Vec::new(),
            format: None,
            closures: Closures::default(),
        }
    }

    /// Sets where an error about the definition is shown.
    pub fn location(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Sets the Markdown of its reference page.
    pub fn documentation(self, documentation: impl Into<String>) -> Self {
        Self { documentation: documentation.into(), ..self }
    }

    /// Adds a field of operands.
    pub fn operand(mut self, operand: DynamicValue) -> Self {
        self.operands.push(operand);
        self
    }

    /// Adds a field of results.
    pub fn result(mut self, result: DynamicValue) -> Self {
        self.results.push(result);
        self
    }

    /// Adds a property.
    pub fn property(mut self, property: DynamicProperty) -> Self {
        self.properties.push(property);
        self
    }

    /// Adds a region.
    pub fn region(mut self, name: impl Into<String>) -> Self {
        self.regions.push((name.into(), Arity::One));
        self
    }

    /// Adds any number of regions, which must be the last.
    pub fn region_list(mut self, name: impl Into<String>) -> Self {
        self.regions.push((name.into(), Arity::Many));
        self
    }

    /// Adds a successor.
    pub fn successor(mut self, name: impl Into<String>) -> Self {
        self.successors.push((name.into(), Arity::One));
        self
    }

    /// Adds any number of successors, which must be the last.
    pub fn successor_list(mut self, name: impl Into<String>) -> Self {
        self.successors.push((name.into(), Arity::Many));
        self
    }

    /// Gives it a [trait](crate::traits).
    pub fn with_trait<T: OpTrait>(mut self) -> Self {
        self.traits.push((TraitEntry::of::<T>(), std::any::type_name::<T>()));
        self
    }

    /// Gives it a declarative format, in the language of [`op`](crate::op) less `custom<...>`. Loading also refuses one
    /// that would not read back for every valid op.
    pub fn format(mut self, format: impl Into<String>) -> Self {
        (self.format, self.closures.syntax) = (Some(format.into()), None);
        self
    }

    /// Gives it a syntax of its own, as [`OpSyntax`](crate::define::OpSyntax) does.
    pub fn syntax(
        mut self,
        parse: impl Fn(&mut OpParser<'_, '_>) -> Result<()> + Send + Sync + 'static,
        print: impl Fn(Op, &mut OpPrinter<'_>) + Send + Sync + 'static,
    ) -> Self {
        (self.format, self.closures.syntax) =
            (None, Some(OwnSyntax { parse: Box::new(parse), print: Box::new(print) }));
        self
    }

    /// Sets its [`Verify`](crate::interfaces::Verify).
    pub fn verify(mut self, verify: impl Fn(Op, &Ir) -> Result<()> + Send + Sync + 'static) -> Self {
        self.closures.verify = Some(Box::new(verify));
        self
    }

    /// Sets its [`VerifyRegions`](crate::interfaces::VerifyRegions).
    pub fn verify_regions(mut self, verify: impl Fn(Op, &Ir) -> Result<()> + Send + Sync + 'static) -> Self {
        self.closures.verify_regions = Some(Box::new(verify));
        self
    }

    /// Sets its [`Fold`](crate::interfaces::Fold).
    pub fn fold(mut self, fold: impl Fn(Op, &FoldContext<'_>) -> Option<Folded> + Send + Sync + 'static) -> Self {
        self.closures.fold = Some(Box::new(fold));
        self
    }

    /// Adds a pattern that `canonicalize` applies.
    pub fn pattern(
        mut self,
        name: impl Into<String>,
        pattern: impl Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    ) -> Self {
        self.closures.patterns.push((name.into(), Arc::new(pattern)));
        self
    }
}
