//! The loops of a kernel, and what is in them.

use super::{MARGIN, Writer};

const FLOAT_OPS: [&str; 7] = ["addf", "addf", "subf", "mulf", "divf", "minimumf", "maximumf"];
const INTEGER_OPS: [&str; 11] =
    ["addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];

impl Writer {
    /// A perfect nest has statements only in its innermost loop.
    pub(super) fn nest(&mut self, depth: usize, is_perfect: bool) {
        let (mut lower, mut upper) = (self.random.pick(&["%c0", "%c0", "%c0", "%c1"]).to_owned(), self.end.clone());
        match (self.counters.last().cloned(), self.random.below(if self.is_regular { 20 } else { 12 })) {
            (Some(outer), 0 | 1) => upper = outer,
            (Some(outer), 2) => upper = self.define(format_args!("arith.addi {outer}, %c1 : index")),
            (Some(outer), 3) => lower = self.define(format_args!("arith.addi {outer}, %c1 : index")),
            (Some(outer), 4) => lower = outer,
            (_, 5) if self.size >= MARGIN => upper = format!("%c{MARGIN}"),
            _ => {}
        }
        let step = if self.random.one_in(16) { "%c2" } else { "%c1" };
        let sign = if self.random.one_in(24) { "unsigned " } else { "" };
        let (counter, element, known) = (self.name(), self.element, self.values.len());
        let header = format!("scf.for {sign}{counter} = {lower} to {upper} step {step}");
        let carried = self.random.one_in(if depth == 1 && !is_perfect { 2 } else { 10 }).then(|| self.name());
        let result = carried.as_ref().map(|carried| {
            let init = self.any_value();
            self.define(format_args!("{header} iter_args({carried} = {init}) -> ({element}) {{"))
        });
        if result.is_none() && self.counters.is_empty() && self.random.one_in(4) {
            self.line(format_args!("affine.for {counter} = {lower} to {upper} {{"));
        } else if result.is_none() {
            self.line(format_args!("{header} {{"));
        }
        self.counters.push(counter);
        if carried.is_some() && self.random.one_in(6) {
            self.values.extend(carried.clone());
        }
        if depth > 1 {
            if !is_perfect && self.random.one_in(2) {
                self.statement();
            }
            self.nest(depth - 1, is_perfect);
        }
        let count = match depth {
            1 if carried.is_none() => self.random.pick(&[1, 1, 1, 2]),
            _ => usize::from(!is_perfect && self.random.one_in(2)),
        };
        (0..count).for_each(|_| self.statement());
        if let Some(mut total) = carried {
            for _ in 0..self.random.pick(&[1, 1, 1, 2]) {
                let term = self.expression(1);
                total = self.combine(&total, &term);
            }
            self.line(format_args!("scf.yield {total} : {element}"));
        }
        self.line("}");
        self.counters.pop();
        self.values.truncate(known);
        self.values.extend(result);
    }

    fn statement(&mut self) {
        let (is_conditional, known) = (self.random.one_in(12), self.values.len());
        if is_conditional {
            let condition = self.condition();
            self.line(format_args!("scf.if {condition} {{"));
        }
        let array = self.random.pick(&[0, 0, 0, 1]);
        let (mut subscripts, depth) = (self.subscripts(array), self.random.pick(&[0, 1, 1, 2]));
        let (mut read, last) = (subscripts.clone(), subscripts.len() - 1);
        match self.random.below(8) {
            // All trips read what one of them writes.
            0 if self.counters.len() > 1 => read[last] = self.counters[0].clone(),
            0 => read[last] = format!("%c{}", self.random.below(MARGIN)),
            // Each trip reads what the one before has written.
            1 if self.counters.contains(&read[last]) => {
                subscripts[last] = self.define(format_args!("arith.addi {}, %c1 : index", read[last]));
            }
            // Each row reads the one above it, a little to either side.
            2 if last == 1 && read.iter().all(|index| self.counters.contains(index)) => {
                let [written, taken] = [(); 2].map(|()| self.random.below(MARGIN));
                subscripts[0] = self.define(format_args!("arith.addi {}, %c1 : index", read[0]));
                subscripts[1] = self.define(format_args!("arith.addi {}, %c{written} : index", read[1]));
                read[1] = self.define(format_args!("arith.addi {}, %c{taken} : index", read[1]));
            }
            _ => {}
        }
        let [read, place] = [read, subscripts].map(|subscripts| self.place(array, &subscripts));
        let old = (read != place || self.random.one_in(2)).then(|| self.define(format_args!("memref.load {read}")));
        let mut value = self.expression(depth);
        if let Some(old) = old {
            value = self.combine(&old, &value);
        }
        self.line(format_args!("memref.store {value}, {place}"));
        self.values.push(value);
        if is_conditional {
            self.line("}");
            self.values.truncate(known);
        }
    }

    fn subscripts(&mut self, array: usize) -> Vec<String> {
        let mut counters = self.counters.clone();
        let mut subscripts = Vec::new();
        let (is_habitual, odds) = if self.is_regular { (!self.random.one_in(8), 60) } else { (false, 24) };
        for depth in self.arrays[array].habit.clone() {
            // Mostly each counter serves once, and the innermost selects along the last dimension.
            let index = match self.random.below(12) {
                _ if is_habitual && depth < self.counters.len() => self.counters[depth].clone(),
                0 | 2 if self.counters.len() == 1 => format!("%c{}", self.random.below(MARGIN)),
                0 => format!("%c{}", self.random.below(MARGIN)),
                1 => self.random.pick(&self.counters),
                _ if counters.is_empty() => self.random.pick(&self.counters),
                2..=5 => counters.remove(self.random.below(counters.len())),
                _ => counters.remove(counters.len() - 1),
            };
            let (is_counter, offset) = (!index.starts_with("%c"), 1 + self.random.below(MARGIN));
            subscripts.push(match self.random.below(odds) {
                0..=4 if is_counter => self.define(format_args!("arith.addi {index}, %c{offset} : index")),
                5 if is_counter => self.define(format_args!("arith.subi {}, {index} : index", self.end.clone())),
                6 if is_counter => self.define(format_args!("arith.shrui {index}, %c1 : index")),
                7 | 8 if is_counter => self.clamped(&index),
                _ => index,
            });
        }
        subscripts.reverse();
        subscripts
    }

    pub(super) fn place(&self, array: usize, subscripts: &[String]) -> String {
        format!("%a{array}[{}] : {}", subscripts.join(", "), self.arrays[array].ty)
    }

    /// Copies an array, by way of a new buffer since the two may overlap.
    pub(super) fn copy(&mut self) {
        let (rank, side) = (self.arrays[0].rank, self.size + MARGIN);
        let ty = format!("memref<{}{}>", format!("{side}x").repeat(rank), self.element);
        let [target, source] = [0, 1].map(|at| self.arrays[at].ty.clone());
        let between = self.define(format_args!("memref.alloca() : {ty}"));
        self.line(format_args!("memref.copy %a1, {between} : {source} to {ty}"));
        self.line(format_args!("memref.copy {between}, %a0 : {ty} to {target}"));
    }

    /// Mostly a recent one.
    fn any_value(&mut self) -> String {
        let from = if self.random.one_in(2) { 0 } else { self.values.len() - 1 };
        self.random.pick(&self.values[from..])
    }

    pub(super) fn combine(&mut self, left: &str, right: &str) -> String {
        let name = if self.is_float() { self.random.pick(&FLOAT_OPS) } else { self.random.pick(&INTEGER_OPS) };
        let ([left, right], element) =
            (if self.random.one_in(5) { [right, left] } else { [left, right] }, self.element);
        self.define(format_args!("arith.{name} {left}, {right} : {element}"))
    }

    pub(super) fn element_from(&mut self, index: &str) -> String {
        let element = self.element;
        if !self.is_float() {
            return self.define(format_args!("arith.index_cast {index} : index to {element}"));
        }
        let byte = self.define(format_args!("arith.index_cast {index} : index to i8"));
        self.define(format_args!("arith.sitofp {byte} : i8 to {element}"))
    }

    fn condition(&mut self) -> String {
        if self.random.one_in(2) {
            return self.edge_test();
        }
        let (left, right, element) = (self.expression(0), self.any_value(), self.element);
        let test = if self.is_float() { "cmpf olt" } else { "cmpi slt" };
        self.define(format_args!("arith.{test}, {left}, {right} : {element}"))
    }

    pub(super) fn expression(&mut self, depth: usize) -> String {
        let (element, choice) = (self.element, self.random.below(10));
        if depth == 0 {
            return match choice {
                0 => self.any_value(),
                1 => {
                    let mut index = self.random.pick(&self.counters);
                    if self.random.one_in(2) {
                        index = self.scaled(&index);
                    }
                    self.element_from(&index)
                }
                _ => {
                    let array = self.first_readable + self.random.below(self.arrays.len() - self.first_readable);
                    let subscripts = self.subscripts(array);
                    let place = self.place(array, &subscripts);
                    self.define(format_args!("memref.load {place}"))
                }
            };
        }
        let (left, right) = (self.expression(depth - 1), self.expression(0));
        match choice {
            0 => {
                let condition = self.condition();
                self.define(format_args!("arith.select {condition}, {left}, {right} : {element}"))
            }
            1 => {
                let condition = self.condition();
                let result = self.define(format_args!("scf.if {condition} -> ({element}) {{"));
                let both = self.combine(&left, &right);
                self.line(format_args!("scf.yield {both} : {element}\n}} else {{\nscf.yield {left} : {element}\n}}"));
                result
            }
            2 => {
                let (there, back, other) = match element {
                    "f32" => ("extf", "truncf", "f64"),
                    "f64" => ("truncf", "extf", "f32"),
                    "i8" => ("extsi", "trunci", "i32"),
                    _ => ("trunci", "extui", "i8"),
                };
                let converted = self.define(format_args!("arith.{there} {left} : {element} to {other}"));
                let name = if self.is_float() { "mulf" } else { "muli" };
                let square = self.define(format_args!("arith.{name} {converted}, {converted} : {other}"));
                self.define(format_args!("arith.{back} {square} : {other} to {element}"))
            }
            _ => self.combine(&left, &right),
        }
    }
}
