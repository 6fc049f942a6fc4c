//! What definitions declare, as data, for tools that write them in another language.

use super::description::Description;
use super::{Arity, Bound, Inference, OpDefinition, ValueField};
use crate::{Context, DialectId, OpKind};

/// What a field of an op holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldSort {
    /// Operands.
    Operand,
    /// Results.
    Result,
    /// An attribute.
    Property,
    /// Regions.
    Region,
    /// Blocks to branch to.
    Successor,
}

/// How many items a field of an op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldCount {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    List,
}

/// A field of an op.
#[derive(Clone, Debug)]
pub struct FieldOutline<'a> {
    name: &'a str,
    sort: FieldSort,
    count: FieldCount,
    bound: Bound,
    same_type: Option<&'a str>,
}

impl<'a> FieldOutline<'a> {
    /// Its name in the text.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What it holds.
    pub fn sort(&self) -> FieldSort {
        self.sort
    }

    /// How many of them.
    pub fn count(&self) -> FieldCount {
        self.count
    }

    /// A set that holds each type or attribute that it may have.
    pub fn bound(&self) -> &Bound {
        &self.bound
    }

    /// The operand or result whose type it is declared to have.
    pub fn same_type(&self) -> Option<&'a str> {
        self.same_type
    }
}

fn value_outline<'a>(
    context: &Context,
    op: &'a OpDefinition,
    sort: FieldSort,
    field: &'a ValueField,
) -> FieldOutline<'a> {
    let count = match field.arity {
        Arity::One => FieldCount::One,
        Arity::Optional => FieldCount::Optional,
        Arity::Many | Arity::Groups(_) => FieldCount::List,
    };
    let source = match field.tied_to {
        Inference::Operand(index) => op.operands.get(usize::from(index)),
        Inference::Result(index) => op.results.get(usize::from(index)),
        Inference::None | Inference::Constraint | Inference::Property(_) => None,
    };
    let same_type = source.filter(|_| field.transform.is_none()).map(|source| &*source.name);
    FieldOutline { name: &field.name, sort, count, bound: (field.constraint.bound)(context), same_type }
}

impl OpKind {
    /// Its operands, results, properties, regions and successors, in that order. An unregistered kind has none.
    pub fn fields(self, context: &Context) -> Vec<FieldOutline<'_>> {
        if !self.is_registered(context) {
            return Vec::new();
        }
        let (op, mut fields) = (&*self.info(context).definition, Vec::new());
        for (sort, values) in [(FieldSort::Operand, &op.operands), (FieldSort::Result, &op.results)] {
            fields.extend(values.iter().map(|field| value_outline(context, op, sort, field)));
        }
        for property in &*op.properties {
            let count = if property.required { FieldCount::One } else { FieldCount::Optional };
            let bound = (property.codec.bound)(context);
            fields.push(FieldOutline {
                name: &property.name,
                sort: FieldSort::Property,
                count,
                bound,
                same_type: None,
            });
        }
        let described = Description::read(&op.description).fields;
        let sorts = [(FieldSort::Region, "region", &op.regions), (FieldSort::Successor, "successor", &op.successors)];
        for (sort, noun, declared) in sorts {
            for (index, field) in described.iter().filter(|field| field.sort == noun).enumerate() {
                let count = if index < declared.fixed.into() { FieldCount::One } else { FieldCount::List };
                fields.push(FieldOutline { name: field.name, sort, count, bound: Bound::ANY, same_type: None });
            }
        }
        fields
    }
}

/// The definition of a type or an attribute.
#[derive(Clone, Debug)]
pub struct ElementOutline<'a> {
    name: &'a str,
    is_type: bool,
    pub(crate) description: std::borrow::Cow<'a, str>,
}

impl<'a> ElementOutline<'a> {
    /// Its full name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Whether it is of a type, and not of an attribute.
    pub fn is_type(&self) -> bool {
        self.is_type
    }

    /// The names of its parameters.
    pub fn parameters(&self) -> Vec<&str> {
        Description::read(&self.description).fields.iter().map(|field| field.name).collect()
    }
}

impl DialectId {
    /// Its types and then its attributes, each sorted by name.
    pub fn elements(self, context: &Context) -> Vec<ElementOutline<'_>> {
        let is_own = |name: &str| name.split_once('.').is_some_and(|(prefix, _)| prefix == self.name(context));
        let registered = [true, false].into_iter().flat_map(|is_type| context.element_names(is_type).values().copied());
        let registered = registered.chain(crate::builtin::elements()).filter(|element| is_own(element.name));
        let registered = registered.map(|element| (element.name, element.is_type, element.description.into()));
        let loaded = context.dynamic_elements().filter(|element| is_own(&element.name));
        let loaded = loaded.map(|element| (element.name.as_str(), element.is_type, element.description().into()));
        let outline = |(name, is_type, description)| ElementOutline { name, is_type, description };
        let mut elements: Vec<_> = registered.chain(loaded).map(outline).collect();
        elements.sort_unstable_by_key(|element| (!element.is_type, element.name));
        elements
    }
}
