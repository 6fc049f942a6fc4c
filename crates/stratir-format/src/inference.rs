//! Which types follow from which.

use crate::{Arity, Field, Fields, Sort};

impl Fields {
    fn has_same_type(&self, field: &Field, other: &Field) -> bool {
        let both = |sort| field.sort == sort && other.sort == sort;
        other.ties.iter().any(|tie| tie.is_plain && std::ptr::eq(&self.all[tie.source], field))
            || self.same_types.all
            || self.same_types.operands && both(Sort::Operand)
            || self.same_types.results && both(Sort::Result)
    }

    /// A field among the `known` ones, or a property, from which the type of `field` follows.
    fn source<'a>(&'a self, field: &Field, known: &[&'a Field]) -> Option<&'a Field> {
        let usable =
            |source: &&Field| source.arity == Arity::One && (source.sort == Sort::Property || source.is_among(known));
        let is_transformed = field.ties.iter().any(|tie| !tie.is_plain);
        let tied = field.ties.iter().map(|tie| &self.all[tie.source]);
        let equal = known.iter().copied().filter(|other| !is_transformed && self.has_same_type(field, other));
        tied.chain(equal).find(usable)
    }

    /// Orders the fields that are not `known` so that each comes after its source. A field with no source must get
    /// its type in some other way, and then counts as known.
    pub fn inference_order<'a>(&'a self, mut known: Vec<&'a Field>) -> Vec<(&'a Field, Option<&'a Field>)> {
        let is_unknown = |field: &&Field| field.has_type() && !field.is_among(&known);
        let (mut unknown, mut order): (Vec<_>, _) = (self.all.iter().filter(is_unknown).collect(), Vec::new());
        while !unknown.is_empty() {
            let inferable =
                unknown.iter().enumerate().find_map(|(at, field)| Some((at, Some(self.source(field, &known)?))));
            let untied = || unknown.iter().position(|field| field.ties.is_empty()).unwrap_or(0);
            let (at, source) = inferable.unwrap_or_else(|| (untied(), None));
            let field = unknown.remove(at);
            known.push(field);
            order.push((field, source));
        }
        order
    }
}
