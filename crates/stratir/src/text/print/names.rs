//! The names of values and blocks, by MLIR's rules.
//!
//! The values of a region are numbered before those of the regions nested in it. In the custom form each nested region
//! starts from where its parent ended. In the generic form the numbers run on through the file, last region first.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::PrintOptions;
use crate::interfaces::{AnyValueNames, NameHints};
use crate::ir::unit::NONE;
use crate::text::{IN_SUFFIX, kept_names};
use crate::{Ir, Location, Op, Region, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stem {
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into [`UnitNames::texts`].
    Text(u32),
}

#[derive(Clone, Copy)]
pub(super) struct ValueName {
    pub(super) stem: Stem,
    /// Its place in a group of results that share the stem, or [`NONE`] if it is alone.
    pub(super) member: u32,
}

/// The names that a region and those around it have taken.
struct Taken {
    names: HashSet<Arc<str>>,
    outer: Option<Arc<Taken>>,
}

impl Drop for Taken {
    /// The list is as long as regions are deep, so it must not be dropped by recursion.
    fn drop(&mut self) {
        while let Some(mut outer) = self.outer.take().and_then(Arc::into_inner) {
            self.outer = outer.outer.take();
        }
    }
}

/// Where the numbering of a region starts.
#[derive(Clone, Default)]
pub(super) struct Start {
    value: u32,
    argument: u32,
    conflict: u32,
    taken: Option<Arc<Taken>>,
}

/// The names in one unit. A function's body is numbered when it is written, by the thread that writes it.
pub(super) struct UnitNames {
    pub(super) unit: u32,
    pub(super) values: Vec<ValueName>,
    pub(super) blocks: Vec<u32>,
    pub(super) texts: Vec<Arc<str>>,
    /// For each op with a body of its own.
    pub(super) bodies: HashMap<Op, Start>,
    /// For each op with no result, if the users of values are shown.
    pub(super) op_numbers: HashMap<Op, u32>,
}

enum Task {
    Region(Region),
    Body(Op),
}

struct Numbering<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    names: UnitNames,
    next: Start,
    /// The names taken in the region being numbered.
    taken: HashSet<Arc<str>>,
    hints: NameHints,
}

impl UnitNames {
    /// Names the results of `op`, and what is inside it in its own unit.
    pub(super) fn of_op(ir: &Ir, op: Op, options: PrintOptions) -> Self {
        let mut numbering = Numbering::new(ir, op.0.unit(), options, Start::default());
        numbering.results(op);
        if !options.generic && op.results(ir).is_empty() {
            numbering.next.value = 0;
        }
        numbering.run(tasks_of(ir, op).collect()).names
    }

    /// Names what is inside an op with a body of its own.
    pub(super) fn of_body(ir: &Ir, op: Op, options: PrintOptions, start: Start) -> Self {
        Numbering::of_body(ir, op, options, start).names
    }
}

fn tasks_of(ir: &Ir, op: Op) -> impl Iterator<Item = Task> {
    let record = ir.op_record(op).1;
    let regions = (0..if record.body == NONE { record.region_count as usize } else { 0 })
        .map(move |index| Task::Region(op.region_at(ir, index)));
    regions.chain((record.body != NONE).then_some(Task::Body(op)))
}

impl<'a> Numbering<'a> {
    fn new(ir: &'a Ir, unit: u32, options: PrintOptions, next: Start) -> Self {
        let (stored, unknown) = (ir.unit(unit), ValueName { stem: Stem::Unknown, member: NONE });
        let (values, blocks) = (vec![unknown; stored.values.len()], vec![NONE; stored.blocks.len()]);
        let names =
            UnitNames { unit, values, blocks, texts: Vec::new(), bodies: HashMap::new(), op_numbers: HashMap::new() };
        Self { ir, options, names, next, taken: HashSet::new(), hints: NameHints::default() }
    }

    fn of_body(ir: &'a Ir, op: Op, options: PrintOptions, start: Start) -> Self {
        Self::new(ir, ir.op_record(op).1.body, options, start).run(op.regions(ir).map(Task::Region).collect())
    }

    fn run(mut self, tasks: Vec<Task>) -> Self {
        let ir = self.ir;
        self.seal_taken();
        let mut pending: Vec<_> = tasks.into_iter().map(|task| (task, self.next.clone())).collect();
        while let Some((task, start)) = pending.pop() {
            let runs_on = self.options.generic || self.options.unique_names;
            self.next = if runs_on { Start { taken: start.taken, ..self.next } } else { start };
            match task {
                Task::Body(op) => {
                    self.names.bodies.insert(op, self.next.clone());
                    if !op.can_read_regions(ir) {
                        continue;
                    }
                    if self.options.generic {
                        self.skip_body(op);
                    } else if self.options.unique_names {
                        // Which values have names of their own is known only by naming them.
                        self.next = crate::with_stack(|| Self::of_body(ir, op, self.options, self.next.clone())).next;
                    }
                }
                Task::Region(region) => {
                    let holders = self.region(region);
                    self.seal_taken();
                    pending.extend(
                        holders.into_iter().flat_map(|op| tasks_of(ir, op)).map(|task| (task, self.next.clone())),
                    );
                }
            }
        }
        self
    }

    fn seal_taken(&mut self) {
        if !self.taken.is_empty() {
            self.next.taken =
                Some(Arc::new(Taken { names: std::mem::take(&mut self.taken), outer: self.next.taken.take() }));
        }
    }

    /// Counts the numbers that the generic form will give out inside `function`.
    fn skip_body(&mut self, function: Op) {
        let ir = self.ir;
        for op in function.walk(ir) {
            let is_named = |location: &dyn Fn() -> Location| {
                self.options.names_from_locations && kept_names::find(ir, location()).is_some()
            };
            let is_numbered =
                if op.results(ir).is_empty() { self.options.value_users } else { !is_named(&|| op.location(ir)) };
            self.next.value += u32::from(op != function && is_numbered);
            for block in op.regions(ir).flat_map(|region| region.blocks(ir)) {
                if block.is_entry(ir) {
                    self.next.argument += block.arguments(ir).len() as u32;
                } else {
                    self.next.value +=
                        block.arguments(ir).filter(|&argument| !is_named(&|| argument.location(ir))).count() as u32;
                }
            }
        }
    }

    /// Names a region's own values and blocks, and returns its ops that have regions.
    fn region(&mut self, region: Region) -> Vec<Op> {
        let (ir, mut holders) = (self.ir, Vec::new());
        for (value, hint) in self.hints_of(region.parent_op(ir)) {
            if value.argument_of(ir).is_some_and(|block| block.region(ir) == region) {
                self.names.values[value.0.index() as usize].stem = self.hinted(value, &hint);
            }
        }
        for (number, block) in region.blocks(ir).enumerate() {
            self.names.blocks[block.0.index() as usize] = number as u32;
            for argument in block.arguments(ir) {
                let index = argument.0.index() as usize;
                if self.names.values[index].stem == Stem::Unknown {
                    let plain = (number == 0).then(|| Stem::Argument(post_increment(&mut self.next.argument)));
                    let stem = self.located(|ir| argument.location(ir)).or(plain);
                    self.names.values[index].stem = stem.unwrap_or_else(|| self.number());
                }
            }
            for op in block.ops(ir) {
                self.results(op);
                if op.region_count(ir) > 0 {
                    holders.push(op);
                }
            }
        }
        holders
    }

    #[inline]
    fn hints_of(&mut self, op: Op) -> Vec<(Value, String)> {
        if let Some(op) = op.interface::<AnyValueNames>(self.ir).filter(|_| !self.options.generic) {
            op.suggest_names(self.ir, &mut self.hints);
        }
        std::mem::take(&mut self.hints.0)
    }

    #[inline]
    fn results(&mut self, op: Op) {
        let results = self.ir.op_record(op).1.result_values();
        if results.is_empty() {
            if self.options.value_users {
                self.names.op_numbers.insert(op, post_increment(&mut self.next.value));
            }
            return;
        }
        if self.options.names_from_locations && results.len() > 1 {
            let names = kept_names::of_results(self.ir, op.location(self.ir), results.len());
            for (index, name) in results.clone().zip(names.into_iter().flatten()) {
                self.names.values[index].stem = name.map_or(Stem::Unknown, |name| self.text(name.bytes(self.ir)));
            }
        }
        for (value, hint) in self.hints_of(op) {
            let index = value.0.index() as usize;
            if value.defining_op(self.ir) == Some(op) && self.names.values[index].stem == Stem::Unknown {
                self.names.values[index].stem = self.hinted(value, &hint);
            }
        }
        if self.names.values[results.start].stem == Stem::Unknown {
            self.names.values[results.start].stem = self.located(|ir| op.location(ir)).unwrap_or_else(|| self.number());
        }
        for group in self.names.values[results]
            .chunk_by_mut(|_, next| next.stem == Stem::Unknown)
            .filter(|group| group.len() > 1)
        {
            let stem = group[0].stem;
            group.iter_mut().zip(0..).for_each(|(name, member)| *name = ValueName { stem, member });
        }
    }

    /// The name in a location, if those are wanted.
    #[inline]
    fn located(&mut self, location: impl FnOnce(&Ir) -> Location) -> Option<Stem> {
        let ir = self.ir;
        let name = self.options.names_from_locations.then(|| kept_names::find(ir, location(ir)))??;
        Some(self.text(name.bytes(ir)))
    }

    fn hinted(&mut self, value: Value, hint: &str) -> Stem {
        self.located(|ir| value.location(ir)).unwrap_or_else(|| self.text(hint.as_bytes()))
    }

    fn number(&mut self) -> Stem {
        Stem::Number(post_increment(&mut self.next.value))
    }

    fn is_taken(&self, name: &str) -> bool {
        let is_argument = name.strip_prefix("arg").is_some_and(|digits| digits.parse::<u32>().is_ok());
        let mut outer = std::iter::successors(self.next.taken.as_deref(), |taken| taken.outer.as_deref());
        is_argument || self.taken.contains(name) || outer.any(|taken| taken.names.contains(name))
    }

    fn text(&mut self, hint: &[u8]) -> Stem {
        if hint.is_empty() {
            return self.number();
        }
        let mut legal = String::new();
        for &byte in hint {
            match byte {
                b' ' => legal.push('_'),
                _ if IN_SUFFIX[usize::from(byte)] => legal.push(byte.into()),
                _ => legal.push_str(&format!("{byte:X}")),
            }
        }
        if legal.starts_with(|c: char| c.is_ascii_digit()) {
            legal.insert(0, '_');
        }
        let mut name = legal.clone();
        while self.is_taken(&name) {
            name = format!("{legal}_{}", post_increment(&mut self.next.conflict));
        }
        let name: Arc<str> = name.into();
        self.taken.insert(Arc::clone(&name));
        self.names.texts.push(name);
        Stem::Text(self.names.texts.len() as u32 - 1)
    }
}

fn post_increment(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
