//! What is defined once for a whole file: aliases, and the numbers of distinct attributes.
//!
//! A dry run of the printer finds them, so that they come in MLIR's order: by depth, then types before attributes,
//! then by name, then by first use. Types, attributes and locations are all keyed by a [`Location`], which can hold
//! any interned element.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

use super::resources::UsedResources;
use super::{ElementStyle, OpPrinter, Printer};
use crate::builtin::{CallSiteLoc, DistinctAttr, FusedLoc};
use crate::ir::unit::NONE;
use crate::{Context, Location};

const DEFINITIONS_PER_TASK: usize = 2000;

/// An alias's text without its number, such as `#loc`.
struct Stem {
    name: &'static str,
    is_type: bool,
    text: String,
}

#[derive(Clone, Copy)]
struct Name {
    /// An index into the stems, or [`NONE`].
    stem: u32,
    number: u32,
    /// Whether it can be defined after the ops.
    can_defer: bool,
}

#[derive(Clone, Copy)]
struct Definition {
    key: Location,
    name: Name,
    /// Whether it spells out a thing that is numbered or listed at its first use.
    needs_order: bool,
}

#[derive(Default)]
pub(super) struct FileTables {
    stems: Vec<Stem>,
    /// Where the name of each thing that was seen is in `names`.
    index: HashMap<Location, u32>,
    names: Vec<Name>,
    definitions: Vec<Definition>,
    /// Whether some op spells out a thing that is numbered or listed at its first use, so that ops must be written
    /// one after another.
    pub(super) needs_order: bool,
    pub(super) distinct: Mutex<HashMap<DistinctAttr, usize>>,
    pub(super) resources: Mutex<UsedResources>,
    pub(super) style: ElementStyle,
}

impl FileTables {
    pub(super) fn in_style(self, style: ElementStyle) -> Self {
        Self { style, ..self }
    }
}

struct Seen {
    key: Location,
    stem: u32,
    /// 0 with no alias here or inside, and otherwise one more than that of the deepest child.
    depth: u32,
    /// Whether only the locations of ops use it.
    can_defer: bool,
    /// Whether spelling it out writes a thing that is numbered or listed at its first use.
    spelling_needs_order: bool,
    children: std::ops::Range<u32>,
}

impl Seen {
    fn use_needs_order(&self) -> bool {
        self.spelling_needs_order && self.stem == NONE
    }
}

#[derive(Default)]
pub(super) struct Collector {
    gives_aliases: bool,
    stems: Vec<Stem>,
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
            .is_some_and(|seen| !seen.can_defer && !seen.use_needs_order())
    }

    fn add(&mut self, context: &Context, key: Location, can_defer: bool) {
        let (mut stem, mut is_type, mut needs_order) = (Some("loc"), false, false);
        if let Some(entry) = key.attribute().map(|element| element.entry(context)) {
            stem = entry.definition.alias.and_then(|alias| alias(&*entry.data));
            (is_type, needs_order) = (entry.definition.is_type, entry.definition.file_scoped);
        }
        let stem = stem.filter(|_| self.gives_aliases).map_or(NONE, |name| self.stem(name, is_type));
        let depth = u32::from(stem != NONE);
        self.seen.push(Seen { key, stem, depth, can_defer, spelling_needs_order: needs_order, children: 0..0 });
    }

    fn stem(&mut self, name: &'static str, is_type: bool) -> u32 {
        let known = self.stems.iter().rposition(|stem| stem.name == name && stem.is_type == is_type);
        known.unwrap_or_else(|| {
            let separator = if name.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let text = format!("{}{name}{separator}", if is_type { '!' } else { '#' });
            self.stems.push(Stem { name, is_type, text });
            self.stems.len() - 1
        }) as u32
    }

    fn close(&mut self, index: u32, first_child: usize) {
        let children = || self.open_children[first_child..].iter().map(|&child| &self.seen[child as usize]);
        let (deepest, needs_order) =
            (children().map(|child| child.depth).max().unwrap_or(0), children().any(Seen::use_needs_order));
        let (start, seen) = (self.children.len() as u32, &mut self.seen[index as usize]);
        self.children.extend(self.open_children.drain(first_child..));
        seen.children = start..self.children.len() as u32;
        seen.spelling_needs_order |= needs_order;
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
        let Self { stems, index, seen, needs_order, .. } = self;
        let order = |stem: &Stem| (!stem.is_type, stem.name);
        let ranks: Vec<_> =
            stems.iter().map(|own| stems.iter().filter(|stem| order(stem) < order(own)).count()).collect();
        // A type and an attribute of one name share a count.
        let counters: Vec<_> =
            stems.iter().map(|own| stems.iter().take_while(|stem| stem.name != own.name).count()).collect();
        let mut groups = BTreeMap::<_, Vec<u32>>::new();
        for (at, seen) in seen.iter().enumerate().filter(|(_, seen)| seen.stem != NONE) {
            groups.entry((seen.depth, ranks[seen.stem as usize])).or_default().push(at as u32);
        }
        let (mut names, mut counts) =
            (vec![Name { stem: NONE, number: 0, can_defer: false }; seen.len()], vec![0; stems.len()]);
        let define = |at: u32| {
            let Seen { key, stem, can_defer, spelling_needs_order: needs_order, .. } = seen[at as usize];
            let count = &mut counts[counters[stem as usize]];
            names[at as usize] = Name { stem, number: std::mem::replace(count, *count + 1), can_defer };
            Definition { key, name: names[at as usize], needs_order }
        };
        let definitions = groups.into_values().flatten().map(define).collect();
        FileTables { stems, index, names, definitions, needs_order, ..FileTables::default() }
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
        let name = self.tables.index.get(&key).map(|&at| self.tables.names[at as usize]);
        let is_usable = |name: &Name| name.stem != NONE && !(name.can_defer && self.avoids_late_aliases);
        name.filter(is_usable).map(|name| self.alias_name(name)).is_some()
    }

    fn alias_name(&mut self, name: Name) {
        self.write(&self.tables.stems[name.stem as usize].text);
        if name.number > 0 {
            self.unsigned(name.number.into());
        }
    }

    fn alias_definition(&mut self, definition: &Definition) {
        self.alias_name(definition.name);
        self.write(" = ");
        self.aliased(definition.key);
        self.write("\n");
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
                self.note_parts(key);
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
            None => collector.needs_order |= collector.seen[index as usize].use_needs_order(),
        }
    }

    /// Notes the uses that spelling out `key` would make. The commonest locations need no text for that.
    fn note_parts(&mut self, key: Location) {
        let context = self.context;
        if let Some(fused) = key.cast::<FusedLoc>(context) {
            self.nested(|printer| {
                fused.metadata(context).into_iter().for_each(|metadata| printer.attribute(metadata));
                fused.parts(context).iter().for_each(|&part| printer.note_use(part, false));
            });
        } else if let Some(call) = key.cast::<CallSiteLoc>(context) {
            let parts = [call.callee(context), call.caller(context)];
            self.nested(|printer| parts.into_iter().for_each(|part| printer.note_use(part, false)));
        } else {
            self.aliased(key);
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
        let tables = self.printer.tables;
        let write = |printer: &mut OpPrinter<'_>, definitions: &[Definition]| {
            for definition in definitions.iter().filter(|definition| definition.name.can_defer == deferred) {
                printer.alias_definition(definition);
                printer.flush_if_full();
            }
        };
        let tasks: Vec<_> = tables.definitions.chunks(DEFINITIONS_PER_TASK).collect();
        let is_free =
            |task: &&[Definition]| task.iter().all(|each| each.name.can_defer != deferred || !each.needs_order);
        for run in tasks.chunk_by(|a, b| is_free(a) && is_free(b)) {
            self.in_parallel(run, write);
        }
    }
}
