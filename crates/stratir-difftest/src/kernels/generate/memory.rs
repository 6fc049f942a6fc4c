//! Variables, buffers and what threads exchange. All memory holds `i32`s, and is written before it is read.

use super::{I32, INDEX, Target, Type, WORDS, Writer};
use crate::kernels::program::{BLOCK_SIZE, COUNTERS, MOST_EXCHANGES};

const PRIVATE: [Type; 5] = ["!variable", "!array", "!pair", "!buffer", "!own"];
const SHARED: [Type; 5] = ["!input", "!output", "!counters", "!row", "!board"];

impl Writer<'_> {
    pub(super) fn declare(&mut self, ty: Type) -> String {
        let words = [(); 4].map(|()| format!("{} : i32", self.random.integer(32)));
        let initializer = match ty {
            "!variable" => words[0].clone(),
            "!pair" => format!("[{}]", words[..2].join(", ")),
            "!array" => format!("[{}]", words.join(", ")),
            _ => {
                let buffer = self.temporary("memref.alloca() : !buffer");
                self.fill(&buffer, ty);
                return buffer;
            }
        };
        self.define(ty, format_args!("memory.declare_variable align 4 init({initializer}) : {ty}"))
    }

    pub(super) fn fill(&mut self, buffer: &str, ty: Type) {
        for index in 0..4 {
            let (index, value) = (self.literal(index, INDEX), self.operand(I32));
            self.line(format_args!("memref.store {value}, {buffer}[{index}] : {ty}"));
        }
        self.offer(buffer, ty);
    }

    pub(super) fn access(&mut self) {
        let (types, is_store) = (self.random.pick(&[PRIVATE, PRIVATE, SHARED]), self.random.one_in(2));
        let Some(place) = self.find(&types).filter(|_| !self.random.one_in(8)) else {
            let ty = self.random.pick(&PRIVATE[..4]);
            self.declare(ty);
            return;
        };
        let (name, ty) = (place.name, place.ty);
        match ty {
            "!variable" if is_store && self.random.one_in(4) => {
                let source = self.operand(ty);
                self.line(format_args!("memory.copy {source} to {name} : {ty}, {ty}"));
            }
            "!variable" => self.through_pointer(&name, ty, is_store),
            "!pair" => {
                let field = self.random.below(2);
                let pointer = self.define("!variable", format_args!("memory.field {name}[{field}] : {ty}"));
                self.through_pointer(&pointer, "!variable", is_store);
            }
            "!array" | "!row" => {
                let (size, element) = if ty == "!array" { (4, "!variable") } else { (BLOCK_SIZE, "!entry") };
                let index = self.index_below(size);
                let pointer = self.define(element, format_args!("memory.index {name}[{index}] : {ty}"));
                self.through_pointer(&pointer, element, is_store && ty == "!array");
            }
            "!buffer" | "!own" if self.random.one_in(5) => {
                let (zero, vector) = (self.literal(0, INDEX), self.operand(WORDS));
                match is_store {
                    true => self.line(format_args!("vector.store {vector}, {name}[{zero}] : {ty}, {WORDS}")),
                    false => _ = self.define(WORDS, format_args!("vector.load {name}[{zero}] : {ty}, {WORDS}")),
                }
            }
            "!counters" => {
                // A counter sees only one kind of update, so their order does not matter.
                const KINDS: [&str; COUNTERS] = ["addi", "addi", "maxs", "mins", "maxu", "ori", "xori", "addi"];
                let counter = self.random.below(COUNTERS);
                let (kind, index, value) = (KINDS[counter], self.literal(counter, INDEX), self.operand(I32));
                self.temporary(format_args!("memref.atomic_rmw {kind} {value}, {name}[{index}] : (i32, {ty}) -> i32"));
            }
            "!output" => self.through_buffer(&format!("{name}[%slot]"), ty, is_store),
            "!board" => {
                let row = self.random.below(self.exchanges);
                let (row, column) = (self.literal(row, INDEX), self.index_below(BLOCK_SIZE));
                self.through_buffer(&format!("{name}[{row}, {column}]"), ty, false);
            }
            _ => {
                let index = self.index_below(if ty == "!input" { 256 } else { 4 });
                self.through_buffer(&format!("{name}[{index}]"), ty, is_store && ty != "!input");
            }
        }
    }

    fn through_pointer(&mut self, pointer: &str, ty: Type, is_store: bool) {
        self.load_or_store("memory", pointer, ty, is_store);
    }

    fn through_buffer(&mut self, element: &str, ty: Type, is_store: bool) {
        self.load_or_store("memref", element, ty, is_store);
    }

    fn load_or_store(&mut self, dialect: &str, place: &str, ty: Type, is_store: bool) {
        if is_store {
            let value = self.operand(I32);
            self.line(format_args!("{dialect}.store {value}, {place} : {ty}"));
        } else {
            self.define(I32, format_args!("{dialect}.load {place} : {ty}"));
        }
    }

    /// Each thread writes its own places in shared memory, and after a barrier all may read them. Control is uniform.
    pub(super) fn exchange(&mut self) {
        if self.exchanges == MOST_EXCHANGES {
            return self.statement();
        }
        self.wants_uniform = false;
        let (thread, row, value) = (self.id("thread_id x"), self.literal(self.exchanges, INDEX), self.operand(I32));
        self.line(format_args!("memref.store {value}, %board[{row}, {thread}] : !board"));
        let variable = self.temporary("memory.declare_variable align 4 : !row");
        let entry = self.temporary(format_args!("memory.index {variable}[{thread}] : !row"));
        self.through_pointer(&entry, "!entry", true);
        if matches!(self.target, Target::Device) {
            self.line("gpu.barrier");
        }
        (self.exchanges, self.wants_uniform, self.has_varied) = (self.exchanges + 1, true, false);
        self.offer(&variable, "!row");
        self.offer("%board", "!board");
        let result = match self.random.below(3) {
            0 => self.reduction(&value, &row),
            1 => self.broadcast(&value, &row),
            _ => return,
        };
        self.offer(&result, I32);
    }

    /// The first thread of the subgroup, and the one after its last.
    fn subgroup(&mut self) -> [String; 2] {
        let (id, size, threads) =
            (self.id("subgroup_id : index"), self.id("subgroup_size : index"), self.id("block_dim x"));
        let first = self.temporary(format_args!("index.mul {id}, {size}"));
        let end = self.temporary(format_args!("index.add {first}, {size}"));
        [first, self.temporary(format_args!("index.minu {end}, {threads}"))]
    }

    /// The host finds each thread's `value` in the board's `row`.
    fn reduction(&mut self, value: &str, row: &str) -> String {
        let (kind, op, neutral) =
            self.random.pick(&[("add", "addi", 0), ("xor", "xori", 0), ("minsi", "minsi", i32::MAX)]);
        if matches!(self.target, Target::Device) {
            return self.temporary(format_args!("gpu.subgroup_reduce {kind} {value} : (i32) -> i32"));
        }
        let ([first, end], one, neutral) = (self.subgroup(), self.literal(1, INDEX), self.literal(neutral, I32));
        self.temporary(format_args!(
            "scf.for %lane = {first} to {end} step {one} iter_args(%so_far = {neutral}) -> i32 {{
    %other = memref.load %board[{row}, %lane] : !board
    %both = arith.{op} %so_far, %other : i32
    scf.yield %both : i32
  }}"
        ))
    }

    fn broadcast(&mut self, value: &str, row: &str) -> String {
        // No subgroup has fewer than four lanes.
        let lane = self.index_below(4);
        if matches!(self.target, Target::Device) {
            let size = self.id("subgroup_size : index");
            let [lane, size] = [lane, size].map(|index| self.bits_of(&index, INDEX));
            return self.start(2, format_args!("gpu.shuffle idx {value}, {lane}, {size} : i32")).remove(0);
        }
        let [first, _] = self.subgroup();
        let thread = self.temporary(format_args!("index.add {first}, {lane}"));
        self.temporary(format_args!("memref.load %board[{row}, {thread}] : !board"))
    }
}
