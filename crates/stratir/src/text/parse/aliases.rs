//! The aliases that a file has defined.
//!
//! A file with debug information has one for each location, numbered in order, and uses them in much that order. So
//! those that end in a number are kept in arrays, where neighbours share their lines of cache.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Parser;
use crate::{Element, Location, Result};

/// The room in the arrays that the shortest text earns. Longer text earns more.
const SPARE_SLOTS: usize = 1 << 10;
const BYTES_PER_SLOT: usize = 16;
/// A longer number might not fit a word.
const MOST_DIGITS: usize = 9;

#[derive(Clone, Copy)]
pub(super) enum Alias {
    Element(Element),
    Location(Location),
}

/// By name, with the `#` or `!`.
#[derive(Clone)]
pub(super) struct Aliases<'a> {
    numbered: HashMap<&'a str, Vec<Option<Alias>>>,
    /// How much the arrays may still grow.
    free_slots: usize,
    others: HashMap<&'a str, Alias>,
}

/// The start of a name, and the number that it ends in. One with a leading zero is no number, so that `#a1` and `#a01`
/// stay apart.
#[inline]
fn split(name: &str) -> Option<(&str, usize)> {
    let (stem, digits) = name.split_at(name.bytes().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let is_plain = matches!(digits.as_bytes(), [b'1'..=b'9', ..]) && digits.len() <= MOST_DIGITS;
    is_plain.then(|| (stem, digits.bytes().fold(0, |number, digit| 10 * number + usize::from(digit - b'0'))))
}

impl<'a> Aliases<'a> {
    pub(super) fn new(source: &str) -> Self {
        let free_slots = SPARE_SLOTS + source.len() / BYTES_PER_SLOT;
        Self { numbered: HashMap::new(), free_slots, others: HashMap::new() }
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<Alias> {
        let numbered = split(name).and_then(|(stem, number)| *self.numbered.get(stem)?.get(number)?);
        numbered.or_else(|| self.others.get(name).copied())
    }

    /// Returns false if the name is taken.
    pub(super) fn insert(&mut self, name: &'a str, alias: Alias) -> bool {
        if self.get(name).is_some() {
            return false;
        }
        if let Some((stem, number)) = split(name) {
            let slots = self.numbered.entry(stem).or_default();
            if let Some(rest) = self.free_slots.checked_sub((number + 1).saturating_sub(slots.len())) {
                slots.resize(slots.len().max(number + 1), None);
                slots[number] = Some(alias);
                self.free_slots = rest;
                return true;
            }
        }
        self.others.insert(name, alias).is_none()
    }

    /// The names that one might have been meant for. A number that is wrong is near too many others.
    pub(super) fn unnumbered_names(&self) -> impl Iterator<Item = &'a str> {
        self.others.keys().copied()
    }
}

impl Parser<'_> {
    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (start, name) = (self.at, self.take_to(self.suffix_end(self.at)));
        if name.len() == 1 || name.bytes().any(|byte| byte == b'.') {
            return Err(self.error_at(start, "an alias needs a name with no dot"));
        }
        self.expect("=")?;
        let alias = if name.starts_with('!') {
            Alias::Element(self.ty()?.into())
        } else if self.at("loc") {
            Alias::Location(self.location()?)
        } else {
            let attribute = self.attribute()?;
            Location::from_attribute(self.context, attribute).map_or(Alias::Element(attribute.into()), Alias::Location)
        };
        if Arc::make_mut(&mut self.aliases).insert(name, alias) {
            Ok(())
        } else {
            Err(self.error_at(start, format_args!("the alias `{name}` is defined twice")))
        }
    }
}
