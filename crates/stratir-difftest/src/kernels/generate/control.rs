//! Conditionals and loops. Each loop carries the instance of its trip as its first value.

use super::numbers::width;
use super::{I32, INDEX, Type, Writer};

impl Writer<'_> {
    pub(super) fn structured(&mut self) {
        let types = self.some_types();
        let results = match self.random.below(8) {
            0..3 => self.conditional(&types),
            3 => self.switch(&types),
            4..6 => self.counted_loop(&types),
            _ => self.tested_loop(&types),
        };
        self.offer_all(&results, &types);
    }

    fn arm(&mut self, types: &[Type]) {
        let statements = self.random.below(5);
        self.region(&[], &[], statements, |this| this.leave("scf.yield", None, types));
    }

    fn conditional(&mut self, types: &[Type]) -> Vec<String> {
        let condition = self.condition();
        let results = self.start(types.len(), format_args!("scf.if {condition} -> ({}) {{", types.join(", ")));
        self.arm(types);
        if !types.is_empty() || self.random.one_in(2) {
            self.line("} else {");
            self.arm(types);
        }
        self.line("}");
        results
    }

    fn switch(&mut self, types: &[Type]) -> Vec<String> {
        let (flag, arrow) = (self.index_below(4), if types.is_empty() { "" } else { " -> " });
        let results = self.start(types.len(), format_args!("scf.index_switch {flag}{arrow}{}", types.join(", ")));
        for case in ["case 0", "case 2", "default"] {
            self.line(format_args!("{case} {{"));
            self.arm(types);
            self.line("}");
        }
        results
    }

    /// The names of what a loop carries, `%name = %initial, ...` for them, and their types.
    fn carried(&mut self, types: &[Type]) -> (Vec<String>, String, String) {
        let (names, outer) = (self.names(1 + types.len()), self.instance.clone());
        let initial = [vec![self.next_instance(&outer)], self.operands(types)].concat();
        let bindings: Vec<_> = names.iter().zip(initial).map(|(name, initial)| format!("{name} = {initial}")).collect();
        (names, bindings.join(", "), [&[I32], types].concat().join(", "))
    }

    fn end_trip(&mut self, instance: &str, types: &[Type]) {
        let next = self.next_instance(instance);
        self.leave("scf.yield", Some(next), types);
    }

    /// The bounds and the step of a loop of a few trips over small indices.
    fn small_bounds(&mut self) -> [String; 3] {
        let (lower, upper, step) = (self.index_below(2), self.index_below(4), self.index_below(2));
        let [upper, step] = [upper, step].map(|value| self.with_literal("addi", &value, 1, INDEX));
        [lower, upper, step]
    }

    /// Any bounds, and a step of at least an eighth of all numbers, so that the counter often would wrap.
    fn wide_bounds(&mut self, ty: Type) -> [String; 3] {
        let (lower, upper, step) = (self.operand(ty), self.operand(ty), self.operand(ty));
        let (mut bounds, mut bits) = ([lower, upper], width(ty));
        if ty == INDEX && self.random.one_in(2) {
            bits = 32;
            bounds = bounds.map(|bound| self.with_literal("andi", &bound, u32::MAX, ty));
        }
        let large = self.with_literal("ori", &step, 1_u64 << (bits - 3), ty);
        let [lower, upper] = bounds;
        [lower, upper, self.with_literal("andi", &large, (1_u64 << (bits - 1)) - 1, ty)]
    }

    fn counted_loop(&mut self, types: &[Type]) -> Vec<String> {
        let (ty, [lower, upper, step]) = if self.random.one_in(2) {
            (INDEX, self.small_bounds())
        } else {
            let ty = self.random.pick(&["i8", "i16", I32, "i64", INDEX]);
            (ty, self.wide_bounds(ty))
        };
        let keyword = self.random.pick(&["", "", "unsigned "]);
        let ((mut names, bindings, all_types), counter) = (self.carried(types), self.names(1).remove(0));
        let range = format!("{keyword}{counter} = {lower} to {upper} step {step}");
        let head = format!("scf.for {range} iter_args({bindings}) -> ({all_types}) : {ty} {{");
        let results = self.start(names.len(), head).split_off(1);
        let (trip, statements) = (std::mem::replace(&mut names[0], counter), 1 + self.random.below(5));
        let outer = std::mem::replace(&mut self.instance, trip.clone());
        self.region(&names, &[&[ty], types].concat(), statements, |this| this.end_trip(&trip, types));
        self.line("}");
        self.instance = outer;
        results
    }

    /// It goes on while a condition holds, for at most four trips.
    fn tested_loop(&mut self, types: &[Type]) -> Vec<String> {
        let (zero, (names, bindings, all_types)) = (self.literal(0, I32), self.carried(types));
        let [count, passed_count] = [(); 2].map(|()| self.names(1).remove(0));
        let head = format!("scf.while ({count} = {zero}, {bindings}) : (i32, {all_types}) -> (i32, {all_types}) {{");
        let results = self.start(1 + names.len(), head).split_off(2);
        let (outer, statements) = (std::mem::replace(&mut self.instance, names[0].clone()), self.random.below(4));
        self.region(
            &[std::slice::from_ref(&count), &names[1..]].concat(),
            &[&[I32], types].concat(),
            statements,
            |this| {
                let (most, wish) = (this.literal(3, I32), this.condition());
                let may = this.temporary(format_args!("arith.cmpi ult, {count}, {most} : i32"));
                let goes_on = this.temporary(format_args!("arith.andi {may}, {wish} : i1"));
                let passed = [vec![count.clone(), names[0].clone()], this.operands(types)].concat().join(", ");
                this.line(format_args!("scf.condition({goes_on}) {passed} : i32, {all_types}"));
            },
        );
        let (names, statements) = (self.names(names.len()), self.random.below(4));
        let declared: String = names[1..].iter().zip(types).map(|(name, ty)| format!(", {name}: {ty}")).collect();
        self.line("} do {");
        self.line(format_args!("^bb0({passed_count}: i32, {}: i32{declared}):", names[0]));
        self.instance.clone_from(&names[0]);
        self.region(&names[1..], types, statements, |this| {
            let one = this.literal(1, I32);
            let count = this.temporary(format_args!("arith.addi {passed_count}, {one} : i32"));
            let passed = [vec![count, this.next_instance(&names[0])], this.operands(types)].concat().join(", ");
            this.line(format_args!("scf.yield {passed} : i32, {all_types}"));
        });
        self.line("}");
        self.instance = outer;
        results
    }
}
