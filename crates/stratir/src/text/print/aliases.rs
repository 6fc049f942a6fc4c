//! What is defined once for a whole file: aliases, and the numbers of distinct attributes.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

use super::key_map::KeyMap;
use super::resources::UsedResources;
use super::{ElementStyle, OpPrinter, Printer};
use crate::Location;
use crate::builtin::DistinctAttr;

const DEFINITIONS_PER_TASK: usize = 2000;

/// What the printers of one file share. The [collector](super::collector) fills it in.
#[derive(Default)]
pub(super) struct FileTables {
    pub(super) prefixes: Vec<Prefix>,
    pub(super) names: KeyMap<Name>,
    /// The aliases that are defined before the ops.
    pub(super) early: Section,
    /// Those that only the locations of ops need, which are defined after the ops.
    pub(super) late: Section,
    /// Whether some op spells out a thing that is numbered or listed at its first use, so that ops must be written
    /// one after another.
    pub(super) needs_order: bool,
    pub(super) distinct: Mutex<HashMap<DistinctAttr, usize>>,
    pub(super) resources: Mutex<UsedResources>,
    pub(super) style: ElementStyle,
}

/// What the aliases of one kind start with.
pub(super) struct Prefix {
    pub(super) stem: &'static str,
    pub(super) is_type: bool,
    /// Such as `#loc`.
    text: String,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    /// An index into the prefixes. Each comes from a string in the program, so there are few.
    pub(super) prefix: u16,
    pub(super) number: u32,
    pub(super) is_late: bool,
}

#[derive(Default)]
pub(super) struct Section {
    pub(super) definitions: Vec<Definition>,
    /// The distinct attributes that the definitions spell out, in order.
    pub(super) distinct: Vec<DistinctAttr>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    pub(super) key: Location,
    pub(super) name: Name,
    /// Whether it spells out a resource, and so must be written after all that comes before it.
    pub(super) needs_order: bool,
}

impl FileTables {
    pub(super) fn in_style(self, style: ElementStyle) -> Self {
        Self { style, ..self }
    }

    /// The index of the prefix that aliases with this stem have.
    pub(super) fn prefix(&mut self, stem: &'static str, is_type: bool) -> u16 {
        let known = self.prefixes.iter().position(|known| known.stem == stem && known.is_type == is_type);
        let index = known.unwrap_or_else(|| {
            let separator = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let text = format!("{}{stem}{separator}", if is_type { '!' } else { '#' });
            self.prefixes.push(Prefix { stem, is_type, text });
            self.prefixes.len() - 1
        });
        index.try_into().expect("the dialects have fewer than 65,536 stems of aliases")
    }
}

impl Printer<'_> {
    /// Writes the alias of `key` and returns true, if it has one. In the dry run, it notes the use instead.
    #[inline]
    pub(super) fn use_alias(&mut self, key: Location) -> bool {
        if let Some(surveyor) = &mut self.surveyor {
            surveyor.note(self.context, key, false);
            // `stripped` takes no text to mean that the element is yet to be written.
            self.write("#");
            return true;
        }
        match self.tables.names.get(self.context, key) {
            Some(name) if !(name.is_late && self.avoids_late_aliases) => {
                self.alias_name(name);
                true
            }
            _ => false,
        }
    }

    fn alias_name(&mut self, name: Name) {
        self.write(&self.tables.prefixes[usize::from(name.prefix)].text);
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

    pub(crate) fn distinct_number(&mut self, distinct: DistinctAttr) -> usize {
        let mut numbers = self.tables.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let next = numbers.len();
        *numbers.entry(distinct).or_insert(next)
    }
}

impl OpPrinter<'_> {
    pub(super) fn alias_definitions(&mut self, section: &Section) {
        // With their numbers given first, the definitions that hold them can be written in any order.
        for &distinct in &section.distinct {
            self.distinct_number(distinct);
        }
        let write = |printer: &mut OpPrinter<'_>, definitions: &[Definition]| {
            for definition in definitions {
                printer.alias_definition(definition);
                printer.flush_if_full();
            }
        };
        let tasks: Vec<_> = section.definitions.chunks(DEFINITIONS_PER_TASK).collect();
        // A task that needs order is a run by itself.
        let is_free = |task: &[Definition]| !task.iter().any(|definition| definition.needs_order);
        for run in tasks.chunk_by(|a, b| is_free(a) && is_free(b)) {
            self.in_parallel(run, write);
        }
    }
}
