//! Giving out aliases, from what the [dry run](super::survey) found.
//!
//! They come in MLIR's order: by depth, then types before attributes, then by stem, then by first use. A key's first use
//! is its place in a depth-first walk from each use by an op.
//!
//! Other threads wait for this one, and it waits mostly for memory. So the walk reads each node once, and keeps what it
//! learns in one small array, which the later steps read from start to end.

use hashbrown::{HashMap, HashSet};

use super::aliases::{Definition, FileTables, Name};
use super::key_map::KeyMap;
use super::survey::{Node, Spells, Survey};
use crate::builtin::DistinctAttr;
use crate::{Context, Location, with_stack};

/// How far the walk has come with a key.
#[derive(Clone, Copy)]
enum Progress {
    /// The walk has not reached it, and a survey has its node.
    Node { survey: u32, index: u32 },
    /// An index into the visited keys.
    Visited(u32),
}

struct Visited {
    key: Location,
    /// The index of its alias's prefix, if it gets an alias.
    prefix: Option<u16>,
    /// 0 with no alias here or inside, and otherwise one more than that of the deepest part.
    depth: u32,
    /// Whether only the locations of ops lead to it.
    can_defer: bool,
    /// What its own text holds, with that of the parts which have no alias.
    spells: Spells,
    /// Where its parts start in the collector's list. They end where those of the next key start.
    first_part: u32,
}

impl Visited {
    /// An alias hides what is inside a key from its users.
    fn spelled_at_use(&self) -> Spells {
        if self.prefix.is_some() { Spells::default() } else { self.spells }
    }
}

/// The aliases of one depth and prefix, which are defined next to each other.
#[derive(Default)]
struct Group {
    /// How many are defined before the ops, and how many after.
    early_count: u32,
    late_count: u32,
    /// The number of the next one, and its index in the section that it goes to.
    next_number: u32,
    next_early: u32,
    next_late: u32,
}

struct Collector<'a> {
    context: &'a Context,
    gives_aliases: bool,
    surveys: &'a [Survey],
    progress: KeyMap<Progress>,
    /// By first use.
    visited: Vec<Visited>,
    /// Indices into `visited`.
    parts: Vec<u32>,
    tables: FileTables,
}

/// The tables for a file with these surveys. Without `gives_aliases`, they say only whether it needs order.
pub(super) fn collect(context: &Context, surveys: Vec<Survey>, gives_aliases: bool) -> FileTables {
    let mut collector = Collector::new(context, &surveys, gives_aliases);
    for survey in &surveys {
        collector.tables.needs_order |= survey.needs_order;
        for used in &survey.uses {
            let at = collector.visit(used.key, used.can_defer);
            let spells = collector.visited[at as usize].spelled_at_use();
            collector.tables.needs_order |= spells.distinct || spells.resource;
        }
    }
    collector.define_aliases()
}

impl<'a> Collector<'a> {
    fn new(context: &'a Context, surveys: &'a [Survey], gives_aliases: bool) -> Self {
        let mut progress = KeyMap::default();
        for (survey, Survey { nodes, .. }) in (0..).zip(surveys) {
            for (index, node) in (0..).zip(nodes) {
                progress.insert(context, node.key, Progress::Node { survey, index });
            }
        }
        let parts = Vec::with_capacity(surveys.iter().map(|survey| survey.parts.len()).sum());
        Self { context, gives_aliases, surveys, progress, visited: Vec::new(), parts, tables: FileTables::default() }
    }

    /// Notes a use of `key`, and returns its index among the visited.
    #[inline]
    fn visit(&mut self, key: Location, can_defer: bool) -> u32 {
        match self.progress.get(self.context, key) {
            Some(Progress::Visited(at)) => {
                if !can_defer && self.visited[at as usize].can_defer {
                    self.forbid_deferring(at);
                }
                at
            }
            Some(Progress::Node { survey, index }) => {
                let survey = &self.surveys[survey as usize];
                let node = &survey.nodes[index as usize];
                with_stack(|| self.first_visit(node, survey.parts_of(node), can_defer))
            }
            // Nobody describes a packed location.
            None => self.first_visit(&Node::new(self.context, key, 0..0), &[], can_defer),
        }
    }

    fn first_visit(&mut self, node: &Node, parts: &[Location], can_defer: bool) -> u32 {
        let (at, first_part) = (self.visited.len() as u32, self.parts.len());
        let prefix = node.stem.filter(|_| self.gives_aliases).map(|stem| self.tables.prefix(stem, node.is_type));
        let (key, depth, mut spells) = (node.key, u32::from(prefix.is_some()), node.spells);
        // A recursive type leads back here before its parts are done, and sees these first values.
        self.visited.push(Visited { key, prefix, depth, can_defer, spells, first_part: first_part as u32 });
        self.progress.insert(self.context, key, Progress::Visited(at));
        self.parts.resize(first_part + parts.len(), at);
        let mut deepest = 0;
        for (position, &part) in parts.iter().enumerate() {
            let part = self.visit(part, can_defer);
            self.parts[first_part + position] = part;
            let part = &self.visited[part as usize];
            deepest = deepest.max(part.depth);
            spells.distinct |= part.spelled_at_use().distinct;
            spells.resource |= part.spelled_at_use().resource;
        }
        let visited = &mut self.visited[at as usize];
        visited.spells = spells;
        if deepest > 0 {
            visited.depth = deepest + 1;
        }
        at
    }

    fn parts_of(&self, at: u32) -> &[u32] {
        let end = self.visited.get(at as usize + 1).map_or(self.parts.len(), |next| next.first_part as usize);
        &self.parts[self.visited[at as usize].first_part as usize..end]
    }

    /// What is defined before the ops needs all its parts defined there too.
    fn forbid_deferring(&mut self, at: u32) {
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            if std::mem::take(&mut self.visited[at as usize].can_defer) {
                pending.extend(self.parts_of(at));
            }
        }
    }

    /// By depth and prefix: where each group's numbers and definitions start.
    fn lay_out_groups(&mut self) -> HashMap<(u32, u16), Group> {
        let mut groups = HashMap::<_, Group>::new();
        for visited in &self.visited {
            if let Some(prefix) = visited.prefix {
                let group = groups.entry((visited.depth, prefix)).or_default();
                group.early_count += u32::from(!visited.can_defer);
                group.late_count += u32::from(visited.can_defer);
            }
        }
        let prefix_at = |index: u16| &self.tables.prefixes[usize::from(index)];
        let mut in_order: Vec<_> = groups.iter_mut().collect();
        in_order
            .sort_unstable_by_key(|&(&(depth, prefix), _)| (depth, !prefix_at(prefix).is_type, prefix_at(prefix).stem));
        // A type and an attribute with one stem share a count.
        let (mut counts, mut early, mut late) = (HashMap::<&str, u32>::new(), 0, 0);
        for (&(_, prefix), group) in in_order {
            let count = counts.entry(prefix_at(prefix).stem).or_default();
            group.next_number = *count;
            group.next_early = early;
            group.next_late = late;
            *count += group.early_count + group.late_count;
            early += group.early_count;
            late += group.late_count;
        }
        self.tables.early.definitions.resize(early as usize, Definition::default());
        self.tables.late.definitions.resize(late as usize, Definition::default());
        groups
    }

    fn define_aliases(mut self) -> FileTables {
        let mut groups = self.lay_out_groups();
        let mut names = vec![None; self.visited.len()];
        // Those that spell out distinct attributes, each after its index in its section.
        let (mut early_distinct, mut late_distinct) = (Vec::new(), Vec::new());
        for (at, &Visited { key, prefix, depth, can_defer, spells, .. }) in (0..).zip(&self.visited) {
            let Some(prefix) = prefix else { continue };
            let group = groups.get_mut(&(depth, prefix)).expect("every alias was counted");
            let name = Name { prefix, number: group.next_number, is_late: can_defer };
            group.next_number += 1;
            names[at as usize] = Some(name);
            let (section, next, with_distinct) = match can_defer {
                false => (&mut self.tables.early, &mut group.next_early, &mut early_distinct),
                true => (&mut self.tables.late, &mut group.next_late, &mut late_distinct),
            };
            section.definitions[*next as usize] = Definition { key, name, needs_order: spells.resource };
            with_distinct.extend(spells.distinct.then_some((*next, at)));
            *next += 1;
        }
        self.tables.early.distinct = self.distinct_in(early_distinct);
        self.tables.late.distinct = self.distinct_in(late_distinct);
        self.tables.names = self.progress.filter_map(|progress| match progress {
            Progress::Visited(at) => names[at as usize],
            Progress::Node { .. } => None,
        });
        self.tables
    }

    /// The distinct attributes that some definitions of one section spell out, in the order of their text.
    fn distinct_in(&self, mut definitions: Vec<(u32, u32)>) -> Vec<DistinctAttr> {
        definitions.sort_unstable();
        let mut pending: Vec<_> = definitions.into_iter().rev().map(|(_, at)| at).collect();
        let (mut found, mut spelled) = (Vec::new(), HashSet::new());
        while let Some(at) = pending.pop() {
            if spelled.insert(at) {
                let element = self.visited[at as usize].key.attribute();
                found.extend(element.and_then(|element| element.cast::<DistinctAttr>(self.context)));
                let parts = self.parts_of(at).iter().rev();
                pending.extend(parts.filter(|&&part| self.visited[part as usize].spelled_at_use().distinct));
            }
        }
        found
    }
}
