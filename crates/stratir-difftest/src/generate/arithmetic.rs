//! Statements that compute scalars.

use super::types::{BOOL, Ty};
use super::{Generator, Named};

const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: [&str; 10] = ["oeq", "one", "olt", "oge", "ord", "ueq", "une", "ule", "ugt", "uno"];
const DIVISIONS: [&str; 7] = ["divui", "remui", "ceildivui", "divsi", "remsi", "ceildivsi", "floordivsi"];

impl Generator {
    pub(super) fn constant(&mut self, ty: &Ty) -> Named {
        let literal = ty.literal(&mut self.random);
        self.define(ty, format_args!("arith.constant {literal}"))
    }

    pub(super) fn number(&mut self, ty: &Ty, value: i64) -> Named {
        self.define(ty, format_args!("arith.constant {value} : {ty}"))
    }

    pub(super) fn binary(&mut self, name: &str, left: &Named, right: &Named) -> Named {
        let is_suspect = left.is_suspect || right.is_suspect;
        self.define_suspect(&left.ty, is_suspect, format_args!("arith.{name} {left}, {right} : {}", left.ty))
    }

    fn compare(&mut self, predicate: &str, left: &Named, right: &Named) -> Named {
        let name = if matches!(left.ty, Ty::Float(_)) { "cmpf" } else { "cmpi" };
        let is_suspect = left.is_suspect || right.is_suspect;
        self.define_suspect(&BOOL, is_suspect, format_args!("arith.{name} {predicate}, {left}, {right} : {}", left.ty))
    }

    /// A constant or a computed number from 0 up to but not including `bound`.
    pub(super) fn small(&mut self, ty: &Ty, bound: usize) -> Named {
        if bound == 1 || self.random.one_in(2) {
            let value = self.random.below(bound);
            return self.number(ty, value as i64);
        }
        let source_type = Ty::integer(&mut self.random);
        let source = self.operand(&source_type);
        let (any, bound) = (self.convert(source, ty), self.number(ty, bound as i64));
        self.binary("remui", &any, &bound)
    }

    /// Whether the counter is positive, and the counter less one.
    pub(super) fn count_down(&mut self, counter: &Named) -> (Named, Named) {
        let (zero, one) = (self.number(&counter.ty, 0), self.number(&counter.ty, 1));
        (self.compare("sgt", counter, &zero), self.binary("subi", counter, &one))
    }

    pub(super) fn condition(&mut self) -> Named {
        let ty = Ty::scalar(&mut self.random);
        let predicate =
            self.random.pick(if matches!(ty, Ty::Float(_)) { &FLOAT_PREDICATES } else { &INTEGER_PREDICATES });
        if self.random.one_in(3) {
            return self.operand(&BOOL);
        }
        let (left, right) = (self.operand(&ty), self.operand(&ty));
        self.compare(predicate, &left, &right)
    }

    fn convert(&mut self, value: Named, ty: &Ty) -> Named {
        let (names, is_partial) = match (&value.ty, ty) {
            (from, to) if from == to => return value,
            (Ty::Index, Ty::Float(_)) | (Ty::Float(_), Ty::Index) => return self.operand(ty),
            (Ty::Index, _) | (_, Ty::Index) => (["index_cast", "index_castui"], false),
            (Ty::Float(from), Ty::Float(to)) => ([if from < to { "extf" } else { "truncf" }; 2], false),
            (Ty::Float(_), _) => (["fptosi", "fptoui"], true),
            (_, Ty::Float(_)) => (["sitofp", "uitofp"], false),
            (from, to) if from.width() < to.width() => (["extsi", "extui"], false),
            _ => (["trunci"; 2], false),
        };
        let name = self.random.pick(&names);
        self.define_suspect(
            ty,
            value.is_suspect || is_partial,
            format_args!("arith.{name} {value} : {} to {ty}", value.ty),
        )
    }

    pub(super) fn arithmetic(&mut self) {
        let found = self.find(|value| value.ty.is_scalar());
        let left = found.unwrap_or_else(|| self.constant(&BOOL));
        let (ty, right) = (&left.ty, self.operand(&left.ty));
        let result = match self.random.below(16) {
            14 => self.math(&left, &right),
            15 if matches!(ty, Ty::Int(_)) => self.in_128_bits(&left, &right),
            0 | 1 => {
                let target = Ty::scalar(&mut self.random);
                self.convert(left, &target)
            }
            2 => {
                let condition = self.condition();
                let right = if self.random.one_in(8) {
                    self.define_suspect(ty, true, format_args!("ub.poison : {ty}"))
                } else {
                    right
                };
                let is_suspect = left.is_suspect || right.is_suspect;
                self.define_suspect(ty, is_suspect, format_args!("arith.select {condition}, {left}, {right} : {ty}"))
            }
            _ if matches!(ty, Ty::Float(_)) => {
                let name = self.random.pick(&["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"]);
                self.binary(name, &left, &right)
            }
            3..6 => {
                let name = self.random.pick(&["addi", "subi", "muli", "shli"]);
                let flags = self.random.pick(&["nsw", "nuw", "nsw, nuw"]);
                let flagged = self.define_suspect(
                    ty,
                    true,
                    format_args!("arith.{name} {left}, {right} overflow<{flags}> : {ty}"),
                );
                // A twin without the flags must not be merged into it.
                if name != "shli" && self.random.one_in(2) { self.binary(name, &left, &right) } else { flagged }
            }
            6 => {
                let (name, amount) =
                    (self.random.pick(&["shli", "shrui", "shrsi"]), self.small(ty, ty.width() as usize));
                self.binary(name, &left, &amount)
            }
            7 | 8 => self.divide(&left, &right),
            _ => {
                let names = ["addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];
                let name = self.random.pick(&names);
                self.binary(name, &left, &right)
            }
        };
        self.scope.push(result);
        if self.random.one_in(3) {
            self.observe();
        }
    }

    /// Only functions with exact results, on which every back end must agree.
    fn math(&mut self, left: &Named, right: &Named) -> Named {
        let name = self.random.pick(match left.ty {
            Ty::Float(_) => &["absf", "sqrt", "floor", "ceil", "trunc", "round", "roundeven", "fma"][..],
            Ty::Int(_) => &["absi", "ctlz", "cttz", "ctpop"],
            _ => return left.clone(),
        });
        let operands = if name == "fma" { format!("{left}, {right}, {left}") } else { left.to_string() };
        let is_suspect = left.is_suspect || right.is_suspect;
        self.define_suspect(&left.ty, is_suspect, format_args!("math.{name} {operands} : {}", left.ty))
    }

    /// Computes with wider integers than a machine has, and returns some of the bits.
    fn in_128_bits(&mut self, left: &Named, right: &Named) -> Named {
        let (wide, outer) = (Ty::Int(128), self.scope.len());
        let (first, second) = (self.convert(left.clone(), &wide), self.convert(right.clone(), &wide));
        let amount = self.small(&wide, 128);
        let (shifted, name) =
            (self.binary("shli", &first, &amount), self.random.pick(&["muli", "addi", "subi", "minsi", "maxui"]));
        let (combined, amount) = (self.binary(name, &shifted, &second), self.small(&wide, 128));
        let name = self.random.pick(&["shrui", "shrsi"]);
        let high = self.binary(name, &combined, &amount);
        let result = self.convert(high, &left.ty);
        // No function observes such a type.
        self.scope.truncate(outer);
        result
    }

    /// Divides under a guard, or in a loop that has no trips if the divisor is unsafe.
    fn divide(&mut self, left: &Named, right: &Named) -> Named {
        let (name, ty) = (self.random.pick(&DIVISIONS), &left.ty);
        let zero = self.number(ty, 0);
        let mut is_safe = self.compare("ne", right, &zero);
        if name.ends_with("si") {
            let minus_one = self.number(ty, -1);
            let cannot_overflow = self.compare("ne", right, &minus_one);
            is_safe = self.binary("andi", &is_safe, &cannot_overflow);
        }
        let (types, is_loop) = (std::slice::from_ref(ty), self.random.one_in(2));
        let mut results = if is_loop {
            let trips = self.define(&Ty::Index, format_args!("arith.index_castui {is_safe} : i1 to index"));
            let (lower, step, names) =
                (self.number(&Ty::Index, 0), self.number(&Ty::Index, 1), self.fresh(&[Ty::Index, ty.clone()]));
            let header = format!("scf.for {} = {lower} to {trips} step {step}", names[0]);
            self.start(types, format_args!("{header} iter_args({} = {left}) -> {ty} {{", names[1]))
        } else {
            self.start(types, format_args!("scf.if {is_safe} -> {ty} {{"))
        };
        self.nested(&[], |this| {
            let quotient = this.binary(name, left, right);
            this.line(format_args!("scf.yield {quotient} : {ty}"));
        });
        if !is_loop {
            self.line("} else {");
            self.nested(&[], |this| this.line(format_args!("scf.yield {left} : {ty}")));
        }
        self.line("}");
        Named { is_suspect: left.is_suspect, ..results.remove(0) }
    }
}
