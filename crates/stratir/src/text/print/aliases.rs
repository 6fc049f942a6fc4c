//! What is defined once for a whole file: aliases, and the numbers of distinct attributes.
//!
//! A dry run of the printer finds them, so that they come in MLIR's order: by depth, then types before attributes,
//! then by name, then by first use. Types, attributes and locations are all keyed by a [`Location`], which can hold
//! any interned element.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

use super::resources::UsedResources;
use super::{OpPrinter, Printer};
use crate::builtin::DistinctAttr;
use crate::{Context, Location};

#[derive(Clone, Copy)]
struct Name {
    stem: &'static str,
    number: u32,
    is_type: bool,
}

#[derive(Default)]
pub(super) struct FileTables {
    names: HashMap<Location, Name>,
    /// In order, each with whether it can be defined after the ops.
    definitions: Vec<(Location, bool)>,
    /// Whether some op spells out a thing that is numbered or listed at its first use, so that ops must be written
    /// one after another.
    pub(super) needs_order: bool,
    distinct: Mutex<HashMap<DistinctAttr, usize>>,
    pub(super) resources: Mutex<UsedResources>,
}

struct Seen {
    key: Location,
    stem: Option<&'static str>,
    is_type: bool,
    /// 0 with no alias here or inside, and otherwise one more than that of the deepest child.
    depth: u32,
    /// Whether only the locations of ops use it.
    can_defer: bool,
    /// Whether writing it, as an alias if it has one, writes a thing that is numbered or listed at its first use.
    needs_order: bool,
    children: std::ops::Range<u32>,
}

#[derive(Default)]
pub(super) struct Collector {
    gives_aliases: bool,
    index: HashMap<Location, u32>,
    seen: Vec<Seen>,
    children: Vec<u32>,
    /// The children found so far of each element being visited.
    open_children: Vec<u32>,
    /// Whether the element being visited can be deferred, if one is.
    visiting: Option<bool>,
    pub(super) needs_order: bool,
}

impl Collector {
    pub(super) fn new(gives_aliases: bool) -> Self {
        Self { gives_aliases, ..Self::default() }
    }

    /// Whether another use of `key` would change nothing.
    #[inline]
    pub(super) fn is_settled(&self, key: Location) -> bool {
        self.index
            .get(&key)
            .map(|&index| &self.seen[index as usize])
            .is_some_and(|seen| !seen.can_defer && !seen.needs_order)
    }

    fn add(&mut self, context: &Context, key: Location, can_defer: bool) {
        let (mut stem, mut is_type, mut needs_order) = (Some("loc"), false, false);
        if let Some(entry) = key.attribute().map(|element| element.entry(context)) {
            stem = entry.definition.alias.and_then(|alias| alias(&*entry.data));
            (is_type, needs_order) = (entry.definition.is_type, entry.definition.file_scoped);
        }
        let stem = stem.filter(|_| self.gives_aliases);
        self.seen.push(Seen {
            key,
            stem,
            is_type,
            depth: stem.is_some().into(),
            can_defer,
            needs_order,
            children: 0..0,
        });
    }

    fn close(&mut self, index: u32, first_child: usize) {
        let children = || self.open_children[first_child..].iter().map(|&child| &self.seen[child as usize]);
        let (deepest, needs_order) =
            (children().map(|child| child.depth).max().unwrap_or(0), children().any(|child| child.needs_order));
        let (start, seen) = (self.children.len() as u32, &mut self.seen[index as usize]);
        self.children.extend(self.open_children.drain(first_child..));
        seen.children = start..self.children.len() as u32;
        seen.needs_order = seen.stem.is_none() && (seen.needs_order || needs_order);
        if deepest > 0 {
            seen.depth = deepest + 1;
        }
    }

    fn forbid_deferring(&mut self, index: u32) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            let seen = &mut self.seen[index as usize];
            if std::mem::take(&mut seen.can_defer) {
                pending.extend(&self.children[seen.children.start as usize..seen.children.end as usize]);
            }
        }
    }

    pub(super) fn finish(self) -> FileTables {
        let mut aliased: Vec<_> = self.seen.iter().filter_map(|seen| Some((seen.stem?, seen))).collect();
        aliased.sort_by_key(|&(stem, seen)| (seen.depth, !seen.is_type, stem));
        let mut tables = FileTables { needs_order: self.needs_order, ..FileTables::default() };
        tables.names.reserve(aliased.len());
        let mut counts = HashMap::new();
        for (stem, seen) in aliased {
            let count = counts.entry(stem).or_insert(0);
            tables.names.insert(seen.key, Name { stem, number: *count, is_type: seen.is_type });
            tables.definitions.push((seen.key, seen.can_defer));
            *count += 1;
        }
        tables
    }
}

impl Printer<'_> {
    /// Writes the alias of `key` and returns true, if it has one. In the dry run, it notes the use instead.
    #[inline]
    pub(super) fn use_alias(&mut self, key: Location, can_defer: bool) -> bool {
        if self.collector.is_some() {
            self.note_use(key, can_defer);
            self.write("#");
            return true;
        }
        let Some(&Name { stem, number, is_type }) = self.tables.names.get(&key) else { return false };
        self.write(if is_type { "!" } else { "#" });
        self.write(stem);
        if stem.ends_with(|c: char| c.is_ascii_digit()) {
            self.write("_");
        }
        if number > 0 {
            self.unsigned(number.into());
        }
        true
    }

    fn note_use(&mut self, key: Location, can_defer: bool) {
        let Some(collector) = &mut self.collector else { return };
        let (outer, fresh) = (collector.visiting, collector.seen.len() as u32);
        let (can_defer, index) = (outer.unwrap_or(can_defer), *collector.index.entry(key).or_insert(fresh));
        let first_child = collector.open_children.len();
        if index == fresh {
            collector.add(self.context, key, can_defer);
            // A packed location has nothing inside it.
            if key.attribute().is_some() {
                collector.visiting = Some(can_defer);
                let written = self.text.len();
                self.aliased(key);
                self.text.truncate(written);
            }
        }
        let Some(collector) = &mut self.collector else { return };
        collector.visiting = outer;
        if index == fresh {
            collector.close(index, first_child);
        } else if !can_defer && collector.seen[index as usize].can_defer {
            collector.forbid_deferring(index);
        }
        match outer {
            Some(_) => collector.open_children.push(index),
            None => collector.needs_order |= collector.seen[index as usize].needs_order,
        }
    }

    pub(crate) fn distinct_number(&mut self, distinct: DistinctAttr) -> usize {
        let mut numbers = self.tables.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let next = numbers.len();
        *numbers.entry(distinct).or_insert(next)
    }
}

impl OpPrinter<'_> {
    /// Writes the aliases that come before the ops, or those that come after.
    pub(super) fn alias_definitions(&mut self, deferred: bool) {
        for &(key, _) in self.printer.tables.definitions.iter().filter(|definition| definition.1 == deferred) {
            self.use_alias(key, false);
            self.write(" = ");
            self.aliased(key);
            self.write("\n");
            self.flush_if_full();
        }
    }
}
