//! Sets of types or attributes that can be listed.

use crate::Element;

/// A set that holds all that a constraint accepts, and may hold more: everything, or some kinds and single elements.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Bound {
    is_any: bool,
    kinds: Vec<&'static str>,
    elements: Vec<Element>,
}

impl Bound {
    /// Everything.
    pub const ANY: Self = Self { is_any: true, kinds: Vec::new(), elements: Vec::new() };

    /// All that have this [`kind_name`](crate::Type::kind_name).
    pub fn kind(name: &'static str) -> Self {
        Self { is_any: false, kinds: vec![name], elements: Vec::new() }
    }

    /// One type or attribute.
    pub fn exactly(element: impl Into<Element>) -> Self {
        Self { is_any: false, kinds: Vec::new(), elements: vec![element.into()] }
    }

    /// What is in either.
    pub fn or(mut self, mut other: Self) -> Self {
        if self.is_any || other.is_any {
            return Self::ANY;
        }
        other.kinds.retain(|kind| !self.kinds.contains(kind));
        other.elements.retain(|element| !self.elements.contains(element));
        self.kinds.extend(other.kinds);
        self.elements.extend(other.elements);
        self
    }

    /// The names of the kinds that it holds whole, and its other members; or `None` if it holds everything.
    pub fn members(&self) -> Option<(&[&'static str], &[Element])> {
        (!self.is_any).then_some((&self.kinds, &self.elements))
    }
}
