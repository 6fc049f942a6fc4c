//! Statements with regions or blocks.

use super::types::{I32, Ty, list};
use super::{Generator, Named, declared, typed};

/// `%a = %x, %b = %y`.
fn bindings(names: &[Named], values: &[Named]) -> String {
    list(names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")))
}

impl Generator {
    pub(super) fn structured(&mut self) {
        let mut types = self.scalar_types(4);
        if self.random.one_in(6) {
            types.push(Ty::vector(&mut self.random));
        }
        match self.random.below(11) {
            0..3 => {
                let condition = self.condition();
                self.conditional(&condition, &types, Self::statements);
            }
            3..6 => self.counted_loop(&types),
            6 | 7 => self.while_loop(&types),
            8 => self.index_switch(&types),
            9 => self.parallel_loop(),
            _ => {
                let results = self.start(&types, format_args!("scf.execute_region -> ({}) {{", list(&types)));
                self.yielding(&[], &types, Self::block_graph);
                self.finish(results);
            }
        }
    }

    fn yielding(&mut self, arguments: &[Named], types: &[Ty], body: impl FnOnce(&mut Self)) {
        self.nested(arguments, |this| {
            body(this);
            let values = this.operands(types);
            this.line(format_args!("scf.yield {}", typed(&values)));
        });
    }

    fn finish(&mut self, results: Vec<Named>) {
        self.line("}");
        self.scope.extend(results);
    }

    pub(super) fn conditional(&mut self, condition: &Named, types: &[Ty], body: impl FnOnce(&mut Self)) {
        let results = self.start(types, format_args!("scf.if {condition} -> ({}) {{", list(types)));
        self.yielding(&[], types, body);
        if !types.is_empty() || self.random.one_in(2) {
            self.line("} else {");
            self.yielding(&[], types, Self::statements);
        }
        self.finish(results);
    }

    fn counted_loop(&mut self, types: &[Ty]) {
        let ty = self.random.pick(&[Ty::Index, Ty::Index, I32, Ty::Int(8)]);
        let sign = self.random.pick(&["", "", "unsigned "]);
        // An unsigned `i8` loop from 126 crosses the point where the two orders disagree.
        let base = self.random.pick(&[0, 0, if sign.is_empty() { -2 } else { 126 }]);
        let [lower, upper] = [2, 5].map(|bound| {
            let (offset, base) = (self.small(&ty, bound), (base != 0).then(|| self.number(&ty, base)));
            base.map(|base| self.binary("addi", &base, &offset)).unwrap_or(offset)
        });
        let step = self.random.pick(&[1, 1, 2, 3]);
        let (step, inits) = (self.number(&ty, step), self.operands(types));
        let arguments = self.fresh(&[std::slice::from_ref(&ty), types].concat());
        let carried = match types {
            [] => String::new(),
            _ => format!(" iter_args({}) -> ({})", bindings(&arguments[1..], &inits), list(types)),
        };
        let header = format!("scf.for {sign}{} = {lower} to {upper} step {step}{carried} : {ty} {{", arguments[0]);
        let results = self.start(types, header);
        self.yielding(&arguments, types, Self::statements);
        self.finish(results);
    }

    /// The first carried value counts down, so that the loop ends.
    fn while_loop(&mut self, types: &[Ty]) {
        let passed = if self.random.one_in(2) { types.to_vec() } else { self.scalar_types(3) };
        let (before_types, after_types) = ([&[I32], types].concat(), [&[I32], passed.as_slice()].concat());
        let inits = [vec![self.small(&I32, 4)], self.operands(types)].concat();
        let (before, after) = (self.fresh(&before_types), self.fresh(&after_types));
        let ty = format!("({}) -> ({})", list(&before_types), list(&after_types));
        let results = self.start(&after_types, format_args!("scf.while ({}) : {ty} {{", bindings(&before, &inits)));
        self.nested(&before, |this| {
            this.statements();
            let (goes_on, less) = this.may_go_on(&before[0]);
            let values = [vec![less], this.operands(&passed)].concat();
            this.line(format_args!("scf.condition({goes_on}) {}", typed(&values)));
        });
        self.line("} do {");
        self.line(format_args!("^body({}):", declared(&after)));
        self.nested(&after, |this| {
            this.statements();
            let values = [vec![after[0].clone()], this.operands(types)].concat();
            this.line(format_args!("scf.yield {}", typed(&values)));
        });
        self.finish(results);
    }

    /// As [`Self::count_down`], but may stop sooner.
    fn may_go_on(&mut self, counter: &Named) -> (Named, Named) {
        let (is_positive, less) = self.count_down(counter);
        if self.random.one_in(2) {
            return (is_positive, less);
        }
        let condition = self.condition();
        (self.binary("andi", &is_positive, &condition), less)
    }

    fn index_switch(&mut self, types: &[Ty]) {
        // MLIR's lowering compares only the low 32 bits.
        let (is_wide, far) = if self.is_portable { (false, 3) } else { (self.random.one_in(3), (1i64 << 32) + 3) };
        let flag = if is_wide { self.operand(&Ty::Index) } else { self.small(&Ty::Index, 4) };
        let arrow = if types.is_empty() { String::new() } else { format!(" -> {}", list(types)) };
        let results = self.start(types, format_args!("scf.index_switch {flag}{arrow}"));
        for case in [2, 0, -1, 1, far] {
            if self.random.one_in(2) {
                self.line(format_args!("case {case} {{"));
                self.yielding(&[], types, Self::statements);
                self.line("}");
            }
        }
        self.line("default {");
        self.yielding(&[], types, Self::statements);
        self.finish(results);
    }

    /// Two blocks that differ only in the values that they use, and a block where they meet.
    pub(super) fn twin_blocks(&mut self) {
        let (ty, condition) = (Ty::integer(&mut self.random), self.condition());
        let pairs = [(); 2].map(|()| self.operands(&[ty.clone(), ty.clone()]));
        let (name, result) = (self.random.pick(&["subi", "muli"]), self.fresh(std::slice::from_ref(&ty)));
        let label = format!("^b{}", result[0].number);
        self.line(format_args!("cf.cond_br {condition}, {label}_0, {label}_1"));
        for (side, pair) in pairs.iter().enumerate() {
            self.line(format_args!("{label}_{side}:"));
            self.nested(&[], |this| {
                let value = this.binary(name, &pair[0], &pair[1]);
                this.observe_value(&pair[1]);
                this.line(format_args!("cf.br {label}({value} : {ty})"));
            });
        }
        self.line(format_args!("{label}({}):", declared(&result)));
        self.observe_value(&result[0]);
        self.scope.extend(result);
    }

    /// Blocks with any edges among them, so that some are unreachable and some loops have several entries. The first
    /// argument of each counts the backward edges that may still be taken. The text goes on in the last.
    pub(super) fn block_graph(&mut self) {
        let blocks: Vec<_> = (0..2 + self.random.below(5))
            .map(|_| {
                let types = [vec![I32], self.scalar_types(3)].concat();
                self.fresh(&types)
            })
            .collect();
        let counter = self.small(&I32, 5);
        let entry = self.edge(&blocks[..1], &counter);
        self.line(format_args!("cf.br {entry}"));
        for (index, arguments) in blocks.iter().enumerate() {
            let (outer, later) = (self.scope.len(), &blocks[index + 1..]);
            self.line(format_args!("^b{}({}):", arguments[0].number, declared(arguments)));
            self.scope.extend_from_slice(arguments);
            if !later.is_empty() {
                self.statements();
                self.branch(&blocks[..=index], later, &arguments[0]);
                // The first dominates the others.
                if index > 0 {
                    self.scope.truncate(outer);
                }
            }
        }
    }

    fn branch(&mut self, earlier: &[Vec<Named>], later: &[Vec<Named>], counter: &Named) {
        // MLIR does not lower unreachable blocks, so a portable program skips none.
        let onward = self.edge(&later[..later.len().min(if self.is_portable { 1 } else { 2 })], counter);
        let line = match self.random.below(6) {
            0 => format!("cf.br {onward}"),
            1 | 2 => format!("cf.cond_br {}, {onward}, {}", self.condition(), self.edge(later, counter)),
            3 => {
                let flag = self.small(&I32, 4);
                // MLIR's exporter crashes on a switch that has arguments but no cases.
                let count = self.random.below(4).max(self.is_portable.into());
                let cases: String = (0..count).map(|case| format!(", {case}: {}", self.edge(later, counter))).collect();
                format!("cf.switch {flag} : i32, [default: {onward}{cases}]")
            }
            _ => {
                let (goes_on, less) = self.may_go_on(counter);
                format!("cf.cond_br {goes_on}, {}, {onward}", self.edge(earlier, &less))
            }
        };
        self.line(line);
    }

    /// One of the blocks with these arguments, and operands for it.
    fn edge(&mut self, targets: &[Vec<Named>], counter: &Named) -> String {
        let arguments = self.random.pick(targets);
        let mut values = vec![counter.clone()];
        values.extend(arguments[1..].iter().map(|argument| self.operand(&argument.ty)));
        format!("^b{}({})", arguments[0].number, typed(&values))
    }
}
