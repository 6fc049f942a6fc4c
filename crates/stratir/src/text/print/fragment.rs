//! Types and attributes that bytecode holds as text.

use std::sync::PoisonError;

use super::Printer;
use super::aliases::FileTables;
use crate::builtin::{DistinctAttr, Resource};
use crate::{Context, Element};

/// Writes the texts of one file, and keeps the list of its resources.
#[derive(Default)]
pub(crate) struct FragmentPrinter(FileTables);

impl FragmentPrinter {
    /// The text, with no aliases, and the distinct attributes in it by their numbers.
    pub(crate) fn print(&mut self, context: &Context, element: Element) -> (String, Vec<DistinctAttr>) {
        let mut printer = Printer::new(context, &self.0);
        printer.nested(|printer| match element {
            Element::Type(ty) => printer.ty(ty),
            Element::Attribute(attribute) => printer.attribute(attribute),
        });
        let numbers = std::mem::take(&mut *self.0.distinct.lock().unwrap_or_else(PoisonError::into_inner));
        let mut distinct: Vec<_> = numbers.into_iter().collect();
        distinct.sort_unstable_by_key(|&(_, number)| number);
        (printer.text, distinct.into_iter().map(|(distinct, _)| distinct).collect())
    }

    /// The position of a resource in [`Self::take_resources`].
    pub(crate) fn resource_index(&self, resource: &Resource) -> usize {
        self.0.resources.lock().unwrap_or_else(PoisonError::into_inner).position(resource)
    }

    /// The resources that were used, each with a name that no other has.
    pub(crate) fn take_resources(&mut self) -> Vec<(Resource, Vec<u8>)> {
        std::mem::take(self.0.resources.get_mut().unwrap_or_else(PoisonError::into_inner)).named
    }
}
