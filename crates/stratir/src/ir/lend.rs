//! Lending function bodies to threads.
//!
//! The bodies leave the table, and the rest is frozen behind an `Arc`. Each worker gets a small `Ir` with one body and
//! that `Arc`. A worker that edits its function's header does so in its thread's copy of the frozen unit; the edit is
//! undone there afterwards, and committed at the join. So no function ever sees what a pass did to another.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;

use super::unit::{NONE, Unit};
use super::{Ir, Location, Op, Revision};
use crate::builtin::DictionaryAttr;
use crate::{Context, Diagnostic, parallel};

/// Dynamic, so that the lending is not compiled again for each pass.
type Work<'a, R> = dyn Fn(&mut Ir, Op) -> R + Sync + 'a;

/// What all the workers of one lending share.
struct Frozen {
    /// The table, with a gap for each unit that is lent.
    units: Vec<Option<Box<Unit>>>,
    /// The number of the next unit that a worker makes. It is past the table, so none collide at the join.
    next_unit: AtomicU32,
}

/// What a worker's `Ir` has beside its one body.
pub(super) struct Loan {
    frozen: Arc<Frozen>,
    function: Op,
    /// The units of isolated ops inside the function.
    nested: HashMap<u32, Box<Unit>>,
    /// The thread's copy of the unit that holds the function's header. It is made at the first edit of a header and
    /// goes on to the thread's next function, since a copy for each would take quadratic time.
    header_unit: Option<Box<Unit>>,
    edited_header: bool,
    /// These and the log are held until the join, and then come out in the order of the functions.
    diagnostics: Mutex<Vec<Diagnostic>>,
    log: Mutex<Vec<String>>,
}

impl Loan {
    pub(super) fn unit(&self, id: u32) -> Option<&Unit> {
        match &self.header_unit {
            Some(copy) if copy.id == id => Some(copy),
            _ => self
                .frozen
                .units
                .get(id as usize)
                .and_then(Option::as_ref)
                .or_else(|| self.nested.get(&id))
                .map(|unit| &**unit),
        }
    }

    #[cold]
    pub(super) fn own_unit_mut(&mut self, id: u32) -> Option<&mut Unit> {
        self.nested.get_mut(&id).map(|unit| &mut **unit)
    }

    pub(super) fn fresh_unit_id(&self) -> u32 {
        self.frozen.next_unit.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn add_own_unit(&mut self, unit: Box<Unit>) {
        self.nested.insert(unit.id, unit);
    }

    pub(super) fn remove_own_unit(&mut self, id: u32) -> Option<Box<Unit>> {
        self.nested.remove(&id)
    }

    pub(super) fn hold(&self, diagnostic: Diagnostic) {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic);
    }

    pub(super) fn hold_log(&self, text: String) {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }
}

/// The parts of an op that a pass on it may change.
#[derive(PartialEq)]
struct Header {
    words: Vec<u32>,
    attributes: Option<DictionaryAttr>,
    location: Location,
}

impl Unit {
    fn header(&self, op: u32) -> Header {
        let record = &self.ops[op as usize];
        let words = self.words[record.property_words()].to_vec();
        Header { words, attributes: record.attributes, location: record.location }
    }

    fn set_header(&mut self, context: &Context, op: u32, header: &Header) {
        self.unindex_symbol(context, op);
        let record = &mut self.ops[op as usize];
        (record.attributes, record.location) = (header.attributes, header.location);
        self.own_words(op).copy_from_slice(&header.words);
        self.index_symbol(context, op);
    }
}

/// What goes to a worker and comes back.
struct Parcel {
    function: Op,
    body: Option<Box<Unit>>,
    nested: HashMap<u32, Box<Unit>>,
    /// The function's new header, if the worker edited it.
    header: Option<Header>,
    diagnostics: Vec<Diagnostic>,
    log: Vec<String>,
    /// How many edits the worker made.
    revision: Revision,
}

impl Op {
    /// Whether its regions can be read. While a pass runs on one function, those of the others cannot.
    #[track_caller]
    pub fn can_read_regions(self, ir: &Ir) -> bool {
        let body = ir.op_record(self).1.body;
        body == NONE || ir.try_unit(body).is_some()
    }
}

impl Ir {
    /// The unit in which to change the op's properties, attributes or location.
    #[track_caller]
    pub(crate) fn header_mut(&mut self, op: Op) -> (&Context, &mut Unit) {
        self.op_record(op);
        if self.loan.as_ref().is_none_or(|loan| loan.function != op) {
            return self.split_mut(op.0.unit());
        }
        let loan = self.loan.as_mut().expect("checked above");
        loan.edited_header = true;
        if loan.header_unit.as_ref().is_none_or(|copy| copy.id != op.0.unit()) {
            loan.header_unit = loan.frozen.units[op.0.unit() as usize].clone();
        }
        (&self.context, loan.header_unit.as_mut().expect("the op's record was just read"))
    }

    /// Panics if lending `ops` would take some body twice.
    #[track_caller]
    pub(crate) fn check_lendable(&self, ops: &[Op]) {
        let mut bodies = hashbrown::HashSet::new();
        for &op in ops {
            let body = self.op_record(op).1.body;
            assert!(body == NONE || bodies.insert(body), "an op is listed twice among those to edit");
        }
        for &op in ops {
            let mut around = std::iter::successors(Some(op), |op| self.unit(op.0.unit()).owner);
            assert!(!around.any(|op| bodies.contains(&op.0.unit())), "among those to edit, an op is inside another");
        }
    }

    /// Runs `work` on each of `ops`, none of which is inside another. Those with a body of their own run in
    /// parallel, each seeing the rest of the IR as it was at the start.
    pub(crate) fn lend<R: Send>(&mut self, ops: &[Op], work: &Work<'_, R>) -> Vec<R> {
        // A worker lends nothing further, so it runs the functions nested in its own one by one.
        let can_lend = self.loan.is_none() && !self.keeps_bodies;
        let (lent, kept): (Vec<Op>, Vec<Op>) =
            ops.iter().partition(|&&op| can_lend && self.op_record(op).1.body != NONE);
        let mut lent_results = if lent.is_empty() { Vec::new() } else { self.lend_bodies(&lent, work) }.into_iter();
        // Both lists are in the order of `ops`, so their results can be merged.
        let mut kept = kept.into_iter().peekable();
        let result_of = |&op: &Op| {
            if kept.next_if_eq(&op).is_some() { Some(self.work_in_place(op, work)) } else { lent_results.next() }
        };
        ops.iter().filter_map(result_of).collect()
    }

    /// Counts an edit to the op's header as that of a lent op is counted, since it concerns the ops around it.
    fn work_in_place<R>(&mut self, op: Op, work: &Work<'_, R>) -> R {
        let header = |ir: &Ir| op.is_live(ir).then(|| ir.op_record(op).0.header(op.0.index()));
        let before = header(self);
        let result = work(self, op);
        self.revision.headers += u64::from(header(self) != before);
        result
    }

    fn lend_bodies<R: Send>(&mut self, ops: &[Op], work: &Work<'_, R>) -> Vec<R> {
        let parcels = self.pack(ops);
        let next_unit = AtomicU32::new(self.units.len() as u32);
        let frozen = Arc::new(Frozen { units: std::mem::take(&mut self.units), next_unit });
        let (context, salt) = (&self.context, self.salt);
        let returned = parallel::map(
            context,
            parcels,
            || None,
            |header_unit, parcel| run_worker(context, &frozen, salt, header_unit, parcel, work),
        );
        self.units = Arc::into_inner(frozen).expect("every worker has ended").units;
        // Every body comes back before a worker's panic goes on, so that whoever catches it has a whole IR.
        let mut results = Vec::with_capacity(returned.len());
        for (parcel, result) in returned {
            self.unpack(parcel);
            results.push(result);
        }
        results.into_iter().map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
    }

    /// Takes the body of each op out of the table, with the bodies of the functions inside it.
    fn pack(&mut self, ops: &[Op]) -> Vec<Parcel> {
        let mut pack = |&function: &Op| {
            let id = self.op_record(function).1.body;
            let body = self.units[id as usize].take().expect("each op is lent once");
            let mut nested = HashMap::new();
            let mut pending: Vec<u32> = body.nested_units().collect();
            while let Some(id) = pending.pop() {
                let unit = self.units[id as usize].take().expect("a unit has one owner");
                pending.extend(unit.nested_units());
                nested.insert(id, unit);
            }
            let (diagnostics, revision) = (Vec::new(), Revision::default());
            Parcel { function, body: Some(body), nested, header: None, diagnostics, log: Vec::new(), revision }
        };
        ops.iter().map(&mut pack).collect()
    }

    /// Puts the bodies back, and commits what the worker did outside them.
    fn unpack(&mut self, parcel: Parcel) {
        parcel.body.into_iter().chain(parcel.nested.into_values()).for_each(|unit| self.put_unit(unit));
        if let Some(header) = &parcel.header {
            let (context, unit) = self.split_mut(parcel.function.0.unit());
            unit.set_header(context, parcel.function.0.index(), header);
            self.revision.headers += 1;
        }
        self.revision.any += parcel.revision.any;
        self.revision.control_flow += parcel.revision.control_flow;
        parcel.log.into_iter().for_each(|text| self.log(text));
        parcel.diagnostics.into_iter().for_each(|diagnostic| self.emit(diagnostic));
    }
}

impl Unit {
    /// The bodies of the isolated ops stored here.
    pub(crate) fn nested_units(&self) -> impl Iterator<Item = u32> {
        let ops = if self.has_nested_units { &self.ops[..] } else { &[] };
        // The generation of a record is odd while it is in use.
        ops.iter().filter(|op| op.generation & 1 == 1 && op.body != NONE).map(|op| op.body)
    }
}

/// Runs `work` in an `Ir` that holds just the parcel's function. `header_unit` is the thread's [`Loan::header_unit`].
fn run_worker<R>(
    context: &Arc<Context>,
    frozen: &Arc<Frozen>,
    salt: u64,
    header_unit: &mut Option<Box<Unit>>,
    mut parcel: Parcel,
    work: &Work<'_, R>,
) -> (Parcel, std::thread::Result<R>) {
    let function = parcel.function;
    let loan = Loan {
        frozen: Arc::clone(frozen),
        function,
        nested: std::mem::take(&mut parcel.nested),
        header_unit: header_unit.take(),
        edited_header: false,
        diagnostics: Mutex::default(),
        log: Mutex::default(),
    };
    let mut ir = Ir {
        context: Arc::clone(context),
        first_unit: parcel.body.as_ref().map_or(0, |body| body.id),
        units: vec![parcel.body.take()],
        free_units: Vec::new(),
        loan: Some(Box::new(loan)),
        keeps_bodies: false,
        salt: salt ^ u64::from(function.0.index()),
        revision: Revision::default(),
        memos: Default::default(),
        external_resources: Default::default(),
        implicit_modules: Default::default(),
    };
    let result = catch_unwind(AssertUnwindSafe(|| work(&mut ir, function)));
    let mut loan = *ir.loan.expect("a worker keeps its loan");
    if loan.edited_header
        && let (Some(copy), Some(original)) = (&mut loan.header_unit, &frozen.units[function.0.unit() as usize])
    {
        parcel.header = Some(copy.header(function.0.index()));
        // The thread's next function must see this header as it was.
        copy.set_header(context, function.0.index(), &original.header(function.0.index()));
    }
    *header_unit = loan.header_unit;
    parcel.body = ir.units.pop().flatten();
    parcel.nested = loan.nested;
    parcel.diagnostics = loan.diagnostics.into_inner().unwrap_or_else(PoisonError::into_inner);
    parcel.log = loan.log.into_inner().unwrap_or_else(PoisonError::into_inner);
    parcel.revision = ir.revision;
    (parcel, result)
}
