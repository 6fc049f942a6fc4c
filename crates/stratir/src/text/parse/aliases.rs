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

/// What the printer starts the aliases of locations with. Most aliases are those.
const LOCATION_STEM: &str = "#loc";

/// By name, with the `#` or `!`.
#[derive(Clone)]
pub(super) struct Aliases<'a> {
    /// The locations whose names are [`LOCATION_STEM`] and a number, or [`UNDEFINED`].
    locations: Vec<Location>,
    numbered: HashMap<&'a str, Vec<Option<Element>>>,
    /// How much the arrays may still grow.
    free_slots: usize,
    others: HashMap<&'a str, Alias>,
}

/// No alias stands for a stand-in.
const UNDEFINED: Location = Location::pending(0, None);

/// The 12 of `#loc12`.
#[inline]
pub(super) fn location_number(name: &str) -> Option<usize> {
    number_of(name.strip_prefix(LOCATION_STEM)?)
}

/// One with a leading zero is no number, so that `#a1` and `#a01` stay apart.
#[inline]
fn number_of(digits: &str) -> Option<usize> {
    let is_plain = matches!(digits.as_bytes(), [b'1'..=b'9', ..]) && digits.len() <= MOST_DIGITS;
    let add = |number: usize, digit: u8| digit.is_ascii_digit().then(|| 10 * number + usize::from(digit - b'0'));
    is_plain.then(|| digits.bytes().try_fold(0, add))?
}

/// The start of a name, and the number that it ends in.
#[inline]
fn split(name: &str) -> Option<(&str, usize)> {
    let (stem, digits) = name.split_at(name.bytes().rposition(|byte| !byte.is_ascii_digit())? + 1);
    Some((stem, number_of(digits)?))
}

/// The slot `number`, if `free_slots` lets the array grow to it.
fn slot<'s, T: Clone>(slots: &'s mut Vec<T>, number: usize, empty: T, free_slots: &mut usize) -> Option<&'s mut T> {
    *free_slots = free_slots.checked_sub((number + 1).saturating_sub(slots.len()))?;
    slots.resize(slots.len().max(number + 1), empty);
    slots.get_mut(number)
}

impl<'a> Aliases<'a> {
    pub(super) fn new(source: &str) -> Self {
        let free_slots = SPARE_SLOTS + source.len() / BYTES_PER_SLOT;
        Self { locations: Vec::new(), numbered: HashMap::new(), free_slots, others: HashMap::new() }
    }

    /// The location with this [`location_number`], unless it is among the others.
    #[inline]
    pub(super) fn numbered_location(&self, number: usize) -> Option<Location> {
        self.locations.get(number).copied().filter(|&location| location != UNDEFINED)
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<Alias> {
        let numbered = match location_number(name) {
            Some(number) => self.numbered_location(number).map(Alias::Location),
            None => split(name).and_then(|(stem, number)| *self.numbered.get(stem)?.get(number)?).map(Alias::Element),
        };
        numbered.or_else(|| self.others.get(name).copied())
    }

    /// Returns false if the name is taken.
    pub(super) fn insert(&mut self, name: &'a str, alias: Alias) -> bool {
        if self.get(name).is_some() {
            return false;
        }
        let free_slots = &mut self.free_slots;
        let stored = match (alias, location_number(name)) {
            (Alias::Location(location), Some(number)) => {
                slot(&mut self.locations, number, UNDEFINED, free_slots).map(|slot| *slot = location)
            }
            (Alias::Element(element), None) => split(name)
                .and_then(|(stem, number)| slot(self.numbered.entry(stem).or_default(), number, None, free_slots))
                .map(|slot| *slot = Some(element)),
            _ => None,
        };
        stored.is_some() || self.others.insert(name, alias).is_none()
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
