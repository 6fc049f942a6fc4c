//! Writing regions and blocks, and the functions of a module in parallel.

use std::io;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::{OpPrinter, Printer};
use crate::ir::unit::NONE;
use crate::traits::flag;
use crate::{Block, Op, Region, parallel, with_stack};

/// About how many ops one task writes.
const OPS_PER_TASK: usize = 2000;
/// How many tasks for each thread are held in memory before they are output.
const TASKS_PER_ROUND: usize = 12;
/// A worker gives its task up once it holds this much text. The printer that has the output then writes that task.
const MOST_HELD_BYTES: usize = 4 << 20;

/// What to leave out of a region's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct RegionStyle {
    entry_arguments: bool,
    terminators: bool,
    empty_entry: bool,
}

impl RegionStyle {
    /// Everything, with a label on the entry block if that has arguments.
    pub const FULL: Self = Self { entry_arguments: true, terminators: true, empty_entry: false };
    /// For a region whose entry block's arguments were written before it.
    pub const WITHOUT_ARGUMENTS: Self = Self { entry_arguments: false, ..Self::FULL };
    pub(super) const GENERIC: Self = Self { empty_entry: true, ..Self::FULL };

    /// Sets whether the entry block's terminator is written.
    pub fn terminator(self, terminators: bool) -> Self {
        Self { terminators, ..self }
    }
}

impl OpPrinter<'_> {
    /// Writes `{ ... }`.
    #[doc(alias = "printRegion")]
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        if self.options.skip_regions {
            return self.write("{...}");
        }
        let (ir, owner) = (self.ir, region.parent_op(self.ir));
        let outer_dialect = std::mem::replace(&mut self.default_dialect, owner.info(ir).definition.default_dialect);
        self.write("{\n");
        self.flush_if_full();
        for block in region.blocks(ir) {
            if self.status.is_err() {
                break;
            }
            let is_entry = block.is_entry(ir);
            if !is_entry
                || style.entry_arguments && !block.arguments(ir).is_empty()
                || style.empty_entry && block.first_op(ir).is_none()
            {
                self.block_header(block);
            }
            let elided =
                block.last_op(ir).filter(|last| is_entry && !style.terminators && last.has(ir, flag::TERMINATOR));
            let ops = block.ops(ir).filter(|&op| Some(op) != elided);
            self.indented(|printer| {
                if printer.options.value_users && !printer.is_dry_run() {
                    printer.users_of_arguments(block);
                }
                with_stack(|| {
                    if !printer.may_fan_out(owner) {
                        return printer.ops(ops);
                    }
                    let ops: Vec<_> = ops.collect();
                    let tasks = printer.tasks(&ops);
                    if printer.is_dry_run() {
                        printer.survey_in_parallel(tasks);
                    } else {
                        printer.in_parallel(&tasks, |worker, task| worker.ops(task.iter().copied()));
                    }
                });
            });
        }
        self.default_dialect = outer_dialect;
        self.write_indent();
        self.write("}");
    }

    pub(super) fn block_header(&mut self, block: Block) {
        let ir = self.ir;
        if self.is_dry_run() {
            return block.arguments(ir).for_each(|argument| self.region_argument(argument));
        }
        self.write_indent();
        self.successor(block);
        if !block.arguments(ir).is_empty() {
            self.list("(", ")", block.arguments(ir), Self::region_argument);
        }
        let mut predecessors: SmallVec<[Block; 8]> = block.predecessors(ir).collect();
        predecessors.sort_unstable_by_key(|&predecessor| self.block_number(predecessor));
        match predecessors.len() {
            0 if block.is_entry(ir) => self.write(":"),
            0 => self.write(":  // no predecessors"),
            1 => self.write(":  // pred: "),
            count => {
                self.write(":  // ");
                self.unsigned(count as u64);
                self.write(" preds: ");
            }
        }
        self.list("", "\n", predecessors, Self::successor);
    }

    pub(super) fn ops(&mut self, ops: impl Iterator<Item = Op>) {
        if self.is_dry_run() {
            for op in ops {
                self.survey_op(op);
                self.printer.text.clear();
            }
            return;
        }
        for op in ops {
            // This error goes no further than `in_parallel`, which then writes the task itself.
            if self.is_worker && self.printer.text.len() > MOST_HELD_BYTES {
                self.status = Err(io::ErrorKind::OutOfMemory.into());
            }
            if self.status.is_err() {
                return;
            }
            self.op(op);
            self.write("\n");
            self.flush_if_full();
        }
    }

    /// Whether the ops directly inside `owner` are shared out among threads.
    fn may_fan_out(&self, owner: Op) -> bool {
        let is_leader = if self.is_dry_run() { !self.is_worker } else { self.output.is_some() };
        is_leader && !self.printer.tables.needs_order && owner.has(self.ir, flag::SYMBOL_TABLE) && self.ir.is_threaded()
    }

    /// Splits ops into runs of similar size.
    fn tasks<'o>(&self, ops: &'o [Op]) -> Vec<&'o [Op]> {
        let mut weight = 0;
        let is_last_of_task = |op: &Op| {
            let body = self.ir.op_record(*op).1.body;
            weight += 1 + if body == NONE { 0 } else { self.ir.unit(body).ops.len() };
            let is_full = weight >= OPS_PER_TASK;
            if is_full {
                weight = 0;
            }
            is_full
        };
        ops.split_inclusive(is_last_of_task).collect()
    }

    /// Writes each task with a printer of its own, and outputs their texts in order.
    pub(super) fn in_parallel<T: Sync>(&mut self, tasks: &[&[T]], write: impl Fn(&mut OpPrinter<'_>, &[T]) + Sync) {
        if tasks.len() < 2 || !self.ir.is_threaded() {
            return tasks.iter().for_each(|task| write(self, task));
        }
        let (ir, tables, options, indent, default_dialect) =
            (self.ir, self.printer.tables, self.options, self.indent, self.default_dialect);
        // Printers keep their caches, and buffers their room, from one round to the next.
        let (names, printers, buffers) =
            (self.names.clone(), Mutex::new(Vec::<Printer<'_>>::new()), Mutex::new(Vec::<String>::new()));
        let run = |(): &mut (), task| {
            let mut worker = OpPrinter {
                names: names.clone(),
                indent,
                default_dialect,
                is_worker: true,
                ..OpPrinter::new(ir, tables, options, None)
            };
            worker.printer = lock(&printers).pop().unwrap_or(worker.printer);
            worker.printer.text = lock(&buffers).pop().unwrap_or_default();
            write(&mut worker, task);
            let text = std::mem::take(&mut worker.printer.text);
            lock(&printers).push(worker.printer);
            (task, worker.status.is_ok().then_some(text))
        };
        // Each round's text is output while the other threads start on the next. An empty round comes last.
        let mut texts = Vec::<(&[T], Option<String>)>::new();
        for round in tasks.chunks(TASKS_PER_ROUND * parallel::thread_count(ir)).chain([&[][..]]) {
            if self.status.is_err() {
                return;
            }
            let output = || {
                for (task, text) in std::mem::take(&mut texts) {
                    let Some(mut text) = text else {
                        // Its text was too long to hold, so it goes straight to the output.
                        write(self, task);
                        continue;
                    };
                    self.flush(&text);
                    text.clear();
                    lock(&buffers).push(text);
                }
            };
            texts = parallel::map_after(ir, output, round.to_vec(), || (), run);
        }
    }
}

fn lock<T>(pool: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    pool.lock().unwrap_or_else(PoisonError::into_inner)
}
