//! The nests that the program declares parallel, and the indices and conditions at the edges of a range.

use super::Writer;

impl Writer {
    /// Each trip writes its own element of the first array, and reads only the others. If those overlap it, the program
    /// may have a race, and is then not compared.
    pub(super) fn grid(&mut self) {
        let (rank, element, known) = (self.arrays[0].rank, self.element, self.values.len());
        self.counters = (0..rank).map(|_| self.name()).collect();
        let step = if self.random.one_in(8) { "%c2" } else { "%c1" };
        let [lower, upper, steps] = ["%c0", &self.end, step].map(|bound| vec![bound; rank].join(", "));
        let header = format!("({}) = ({lower}) to ({upper}) step ({steps})", self.counters.join(", "));
        let total = match self.random.below(4) {
            0 => {
                let init = self.values[0].clone();
                Some(self.define(format_args!("scf.parallel {header} init ({init}) -> {element} {{")))
            }
            kind => {
                self.line(format_args!("{} {header} {{", if kind == 1 { "scf.forall" } else { "scf.parallel" }));
                None
            }
        };
        let mut subscripts = self.counters.clone();
        if self.random.one_in(3) {
            subscripts.reverse();
        }
        let place = self.place(0, &subscripts);
        self.first_readable = 1;
        if rank == 2 && self.random.one_in(2) || self.random.one_in(4) {
            self.update(&place);
        } else {
            // A sequential loop inside.
            let (counter, end) = (self.name(), if rank == 1 { self.end.clone() } else { "%c3".into() });
            self.line(format_args!("scf.for {counter} = %c0 to {end} step %c1 {{"));
            self.counters.extend((rank == 1).then_some(counter));
            self.update(&place);
            self.line("}");
        }
        self.first_readable = 0;
        if total.is_some() {
            let term = self.define(format_args!("memref.load {place}"));
            self.line(format_args!("scf.reduce({term} : {element}) {{\n^bb0(%left: {element}, %right: {element}):"));
            let both = self.combine("%left", "%right");
            self.line(format_args!("scf.reduce.return {both} : {element}\n}}"));
        }
        self.line("}");
        self.counters.clear();
        self.values.truncate(known);
        self.values.extend(total);
    }

    fn update(&mut self, place: &str) {
        let (old, term) = (self.define(format_args!("memref.load {place}")), self.expression(1));
        let new = self.combine(&old, &term);
        self.line(format_args!("memref.store {new}, {place}"));
    }

    /// A counter's neighbour, or the nearest index that is in range.
    pub(super) fn clamped(&mut self, counter: &str) -> String {
        let (operator, distance) = (self.random.pick(&["addi", "subi"]), 1 + self.random.below(2));
        let moved = self.define(format_args!("arith.{operator} {counter}, %c{distance} : index"));
        let last = self.define(format_args!("arith.subi {}, %c1 : index", self.end.clone()));
        let below_end = self.define(format_args!("arith.minsi {moved}, {last} : index"));
        self.define(format_args!("arith.maxsi {below_end}, %c0 : index"))
    }

    /// Compares a counter with something near one end of its range.
    pub(super) fn edge_test(&mut self) -> String {
        let (mut left, distance) = (self.random.pick(&self.counters), self.random.below(3));
        if self.random.one_in(3) {
            let operator = self.random.pick(&["addi", "subi"]);
            left = self.define(format_args!("arith.{operator} {left}, %c1 : index"));
        }
        let mut right = format!("%c{distance}");
        match self.random.below(3) {
            0 => right = self.define(format_args!("arith.subi {}, {right} : index", self.end.clone())),
            1 => left = self.define(format_args!("arith.subi {}, {left} : index", self.end.clone())),
            _ => {}
        }
        let predicate = self.random.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
        self.define(format_args!("arith.cmpi {predicate}, {left}, {right} : index"))
    }

    /// A product, a quotient or a remainder of a counter.
    pub(super) fn scaled(&mut self, counter: &str) -> String {
        let operator = self.random.pick(&["muli", "divui", "remui", "divsi", "remsi", "floordivsi"]);
        let mut other = self.define(format_args!("arith.remui {}, %c3 : index", self.end.clone()));
        other = self.define(format_args!("arith.addi {other}, %c1 : index"));
        if self.random.one_in(2) {
            other = self.define(format_args!("arith.subi %c0, {other} : index"));
        }
        self.define(format_args!("arith.{operator} {counter}, {other} : index"))
    }
}
