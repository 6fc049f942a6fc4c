//! Which types follow from which.

use super::Definition;
use super::fields::{Arity, Field, Sort};

impl Definition {
    fn has_same_type(&self, field: &Field, other: &Field) -> bool {
        let plain_tie = |from: &Field, to: &Field| {
            from.tie.as_ref().is_some_and(|(source, transform)| *source == to.ident && transform.is_none())
        };
        let both = |sort| field.sort == sort && other.sort == sort;
        plain_tie(other, field)
            || self.has_trait("SameOperandsAndResultType")
            || self.has_trait("SameTypeOperands") && both(Sort::Operand)
            || self.has_trait("SameResultsType") && both(Sort::Result)
    }

    /// A field among the `known` ones, or a property, from which the type of `field` follows.
    fn source<'a>(&'a self, field: &Field, known: &[&'a Field]) -> Option<&'a Field> {
        let usable = |source: &&Field| {
            source.arity == Arity::One
                && (source.sort == Sort::Property || known.iter().any(|known| known.ident == source.ident))
        };
        let transformed = field.tie.as_ref().is_some_and(|(_, transform)| transform.is_some());
        let mut equal = known.iter().copied().filter(|other| !transformed && self.has_same_type(field, other));
        self.fields.source_of(field).filter(usable).or_else(|| equal.find(usable))
    }

    /// Orders the fields that are not `known` so that each comes after its source. A field with no source must get
    /// its type in some other way, and then counts as known.
    pub(super) fn inference_order<'a>(&'a self, mut known: Vec<&'a Field>) -> Vec<(&'a Field, Option<&'a Field>)> {
        let is_unknown = |field: &&Field| field.has_type() && !known.iter().any(|known| known.ident == field.ident);
        let (mut unknown, mut order): (Vec<_>, _) = (self.fields.0.iter().filter(is_unknown).collect(), Vec::new());
        while !unknown.is_empty() {
            let inferable =
                unknown.iter().enumerate().find_map(|(at, field)| Some((at, Some(self.source(field, &known)?))));
            let (at, source) =
                inferable.unwrap_or_else(|| (unknown.iter().position(|field| field.tie.is_none()).unwrap_or(0), None));
            let field = unknown.remove(at);
            known.push(field);
            order.push((field, source));
        }
        order
    }
}
