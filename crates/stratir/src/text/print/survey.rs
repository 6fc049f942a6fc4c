//! The dry run, which finds the keys that a file uses before any of it is written.
//!
//! Only the print hooks know in which order an op or element mentions things, so the printer runs them and drops their
//! text. Threads share that work. Each lists the keys that its ops use, and *describes* each key that it is the first to
//! meet: it lists the keys directly inside it. No list depends on who made it, so the one thread that then
//! [gives out the names](super::collector) needs nothing but these lists.

use std::ops::Range;
use std::sync::Arc;

use super::aliases::FileTables;
use super::key_map::Claims;
use super::{OpPrinter, PrintOptions, Printer};
use crate::builtin::{CallSiteLoc, DistinctAttr, FusedLoc};
use crate::context::contains;
use crate::ir::unit::{NONE, OpRecord, Unit};
use crate::ir::{Fingerprint, FingerprintTable};
use crate::{AttrHandle, Attribute, Context, Ir, Location, Op, parallel};

/// What the dry run found in a run of ops.
#[derive(Default)]
pub(super) struct Survey {
    /// What the ops themselves mention, in order. Some repeats are left out.
    pub(super) uses: Vec<Use>,
    pub(super) nodes: Vec<Node>,
    /// The keys inside each node.
    pub(super) parts: Vec<Location>,
    /// Whether an op spells out file-scoped things that are not among the uses.
    pub(super) needs_order: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Use {
    pub(super) key: Location,
    /// Whether it is the location of an op. Only there can an alias be read before its definition.
    pub(super) can_defer: bool,
}

/// The description of a key.
pub(super) struct Node {
    pub(super) key: Location,
    /// The name of its alias without the number, if it is of a kind that gets one.
    pub(super) stem: Option<&'static str>,
    pub(super) is_type: bool,
    /// A range of its survey's parts.
    parts: Range<u32>,
    /// What it is itself, whatever its parts are.
    pub(super) spells: Spells,
}

/// Which things some text holds whose spelling depends on what came before them in the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Spells {
    /// Distinct attributes are numbered at their first use.
    pub(super) distinct: bool,
    /// Resources are listed, and given unique names, at their first use.
    pub(super) resource: bool,
}

impl Survey {
    pub(super) fn parts_of(&self, node: &Node) -> &[Location] {
        &self.parts[node.parts.start as usize..node.parts.end as usize]
    }
}

impl Node {
    pub(super) fn new(context: &Context, key: Location, parts: Range<u32>) -> Self {
        let (mut stem, mut is_type, mut spells) = (Some("loc"), false, Spells::default());
        if let Some(element) = key.attribute() {
            let entry = element.entry(context);
            let definition = entry.definition;
            stem = definition.alias.and_then(|alias| alias(&*entry.data));
            is_type = definition.is_type;
            spells.distinct = std::ptr::eq(definition, DistinctAttr::definition());
            spells.resource = definition.file_scoped && !spells.distinct;
        }
        Self { key, stem, is_type, parts, spells }
    }
}

/// The state of one printer in the dry run.
pub(super) struct Surveyor {
    claims: Arc<Claims>,
    /// Those before `current`, in the file's order.
    finished: Vec<Survey>,
    pub(super) current: Survey,
    /// The keys that it has claimed, and has yet to describe.
    undescribed: Vec<Location>,
    /// Whether what is mentioned now is a part of a key, and no use by an op.
    is_describing: bool,
    /// The unit that it is in, if no value there has a file-scoped type. Otherwise [`NONE`].
    plainly_typed_unit: u32,
    /// The ops that it has run. A thread takes its tasks in the file's order, so their uses are listed earlier.
    surveyed: FingerprintTable<()>,
    fingerprint: Fingerprint,
}

impl Surveyor {
    fn new(claims: Arc<Claims>) -> Box<Self> {
        Box::new(Self {
            claims,
            finished: Vec::new(),
            current: Survey::default(),
            undescribed: Vec::new(),
            is_describing: false,
            plainly_typed_unit: NONE,
            surveyed: FingerprintTable::default(),
            fingerprint: Fingerprint::default(),
        })
    }

    /// Notes that `key` is mentioned.
    #[inline]
    pub(super) fn note(&mut self, context: &Context, key: Location, can_defer: bool) {
        let used = Use { key, can_defer };
        if self.is_describing {
            self.current.parts.push(key);
        } else if self.current.uses.last() != Some(&used) {
            self.current.uses.push(used);
        }
        // A packed location has nothing inside it.
        if key.attribute().is_some_and(|element| self.claims.claim(context, element)) {
            self.undescribed.push(key);
        }
    }

    /// Whether this is the first op with its fingerprint, as far as can be told.
    fn is_first_like(&mut self, unit: &Unit, op: &OpRecord) -> bool {
        if !self.fingerprint.read(unit, op) {
            return true;
        }
        let is_first = self.surveyed.get(&self.fingerprint).is_none();
        if is_first {
            self.surveyed.insert(&self.fingerprint, ());
        }
        is_first
    }
}

/// The surveys of `op` and all that is in it, in the file's order.
pub(super) fn dry_run(ir: &Ir, op: Op, options: PrintOptions) -> Vec<Survey> {
    let tables = FileTables::default().in_style(options.style);
    let mut printer = OpPrinter::new(ir, &tables, options, None);
    printer.printer.surveyor = Some(Surveyor::new(Arc::new(Claims::new(ir))));
    printer.survey_op(op);
    let last = printer.finish_survey();
    let mut surveys = std::mem::take(&mut printer.surveyor().finished);
    surveys.push(last);
    surveys
}

impl Printer<'_> {
    #[inline]
    pub(in crate::text) fn is_dry_run(&self) -> bool {
        self.surveyor.is_some()
    }

    #[inline]
    pub(super) fn surveyor(&mut self) -> &mut Surveyor {
        self.surveyor.as_mut().expect("this is the dry run")
    }

    /// Describes all that this printer has claimed, and starts a new survey.
    fn finish_survey(&mut self) -> Survey {
        let context = self.context;
        self.surveyor().is_describing = true;
        while let Some(key) = self.surveyor().undescribed.pop() {
            let (first_part, written) = (self.surveyor().current.parts.len() as u32, self.text.len());
            self.mention_parts(key);
            self.text.truncate(written);
            let survey = &mut self.surveyor().current;
            survey.nodes.push(Node::new(context, key, first_part..survey.parts.len() as u32));
        }
        self.surveyor().is_describing = false;
        std::mem::take(&mut self.surveyor().current)
    }

    /// Mentions what spelling out `key` would. The commonest locations need no text for that.
    fn mention_parts(&mut self, key: Location) {
        let context = self.context;
        if let Some(fused) = key.cast::<FusedLoc>(context) {
            if let Some(metadata) = fused.metadata(context) {
                self.attribute(metadata);
            }
            fused.parts(context).iter().for_each(|&part| self.surveyor().note(context, part, false));
        } else if let Some(call) = key.cast::<CallSiteLoc>(context) {
            self.surveyor().note(context, call.callee(context), false);
            self.surveyor().note(context, call.caller(context), false);
        } else {
            self.aliased(key);
        }
    }
}

impl OpPrinter<'_> {
    /// Surveys the ops of a module on several threads.
    pub(super) fn survey_in_parallel(&mut self, tasks: Vec<&[Op]>) {
        if let [only] = tasks[..] {
            // It may be a nested module, whose own ops can be shared out.
            return self.ops(only.iter().copied());
        }
        let (ir, tables, options) = (self.ir, self.printer.tables, self.options);
        let (before, claims) = (self.finish_survey(), Arc::clone(&self.surveyor().claims));
        let new_worker = || {
            let mut worker = OpPrinter { is_worker: true, ..OpPrinter::new(ir, tables, options, None) };
            worker.printer.surveyor = Some(Surveyor::new(Arc::clone(&claims)));
            worker
        };
        let surveys = parallel::map(ir, tasks, new_worker, |worker, task| {
            worker.ops(task.iter().copied());
            worker.finish_survey()
        });
        self.surveyor().finished.extend([before].into_iter().chain(surveys));
    }

    /// Notes what writing the op would mention. Its hook runs only if it may mention something new.
    #[inline]
    pub(super) fn survey_op(&mut self, op: Op) {
        let (ir, (unit, record)) = (self.ir, self.ir.op_record(op));
        if self.options.debug_info {
            self.surveyor().note(ir, record.location, true);
        }
        if record.region_count > 0 {
            return self.survey_op_with_regions(op, record.body);
        }
        let is_plainly_typed = self.surveyor().plainly_typed_unit == unit.id;
        let may_mention_key = holds_file_scoped(ir, op) || !is_plainly_typed && has_file_scoped_type(ir, op);
        if may_mention_key && (!self.can_share_text(record) || self.surveyor().is_first_like(unit, record)) {
            self.spelled_op(op);
        }
    }

    fn survey_op_with_regions(&mut self, op: Op, body: u32) {
        let (ir, outer) = (self.ir, self.surveyor().plainly_typed_unit);
        // One pass over a function's table of values saves looking at the operands and results of each op.
        let is_plainly_typed = |unit: &Unit| !unit.values.iter().any(|value| is_file_scoped(ir, Attribute(value.ty.0)));
        if body != NONE && ir.try_unit(body).is_some_and(is_plainly_typed) {
            if !self.options.debug_info && is_blank_function(ir, op, ir.unit(body)) {
                return;
            }
            self.surveyor().plainly_typed_unit = body;
        }
        self.spelled_op(op);
        self.surveyor().plainly_typed_unit = outer;
    }
}

#[inline]
pub(super) fn is_file_scoped(context: &Context, element: Attribute) -> bool {
    element.entry(context).contains & contains::FILE_SCOPED != 0
}

#[inline]
fn holds_file_scoped(ir: &Ir, op: Op) -> bool {
    op.held_attributes(ir).any(|held| is_file_scoped(ir, held))
}

/// Whether a function with plainly typed values mentions no key but its locations. Most do not.
fn is_blank_function(ir: &Ir, function: Op, body: &Unit) -> bool {
    let is_blank = |at: u32| body.ops[at as usize].region_count == 0 && !holds_file_scoped(ir, body.op(at));
    let blocks = function.regions(ir).flat_map(|region| body.blocks_of(region.0.index()));
    !holds_file_scoped(ir, function)
        && !has_file_scoped_type(ir, function)
        && blocks.flat_map(|block| body.ops_of(block)).all(is_blank)
}

fn has_file_scoped_type(ir: &Ir, op: Op) -> bool {
    op.operands(ir).types().chain(op.results(ir).types()).any(|ty| is_file_scoped(ir, Attribute(ty.0)))
}
