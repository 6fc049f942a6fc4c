//! Arithmetic. An `index` has any size, and a float is a whole number of at most 1024, so that it is exact.

use std::fmt::Display;

use super::{FLOATS, I32, INDEX, NUMBERS, Type, WORDS, Writer};

const PREDICATES: [&str; 8] = ["eq", "ne", "slt", "sle", "sgt", "ult", "uge", "ugt"];

pub(super) fn width(ty: Type) -> u32 {
    ty[1..].parse().unwrap_or(if ty == INDEX { 64 } else { 32 })
}

impl Writer<'_> {
    pub(super) fn literal(&mut self, value: impl Display, ty: Type) -> String {
        let value = if matches!(ty, "f32" | FLOATS) && !value.to_string().contains('.') {
            format!("{value}.0")
        } else {
            value.to_string()
        };
        let value = if matches!(ty, WORDS | FLOATS) { format!("dense<{value}>") } else { value };
        self.temporary(format_args!("arith.constant {value} : {ty}"))
    }

    pub(super) fn with_literal(&mut self, op: &str, value: &str, literal: impl Display, ty: Type) -> String {
        let literal = self.literal(literal, ty);
        self.temporary(format_args!("arith.{op} {value}, {literal} : {ty}"))
    }

    fn cast(&mut self, op: &str, value: &str, from: Type, to: Type) -> String {
        self.temporary(format_args!("arith.{op} {value} : {from} to {to}"))
    }

    /// An `i32` that depends on all of a value.
    pub(super) fn bits_of(&mut self, value: &str, ty: Type) -> String {
        match ty {
            I32 => value.into(),
            "f32" => self.cast("fptosi", value, ty, I32),
            "i64" | INDEX => {
                let high = self.with_literal("shrui", value, 32, ty);
                let sum = self.temporary(format_args!("arith.addi {value}, {high} : {ty}"));
                self.cast(if ty == INDEX { "index_cast" } else { "trunci" }, &sum, ty, I32)
            }
            FLOATS => {
                let words = self.cast("fptosi", value, ty, WORDS);
                self.bits_of(&words, WORDS)
            }
            WORDS => {
                let weighted = self.with_literal("muli", value, "[1, 31, 961, 29791]", ty);
                self.temporary(format_args!("vector.reduction <add>, {weighted} : {WORDS} into i32"))
            }
            _ => self.cast("extsi", value, ty, I32),
        }
    }

    /// An `index` below `bound`, which is a power of two.
    pub(super) fn index_below(&mut self, bound: usize) -> String {
        if self.random.one_in(3) {
            let index = self.random.below(bound);
            return self.literal(index, INDEX);
        }
        let index = self.operand(INDEX);
        self.with_literal("andi", &index, bound - 1, INDEX)
    }

    /// A new number, made of a constant or of any other in scope.
    pub(super) fn number_from_word(&mut self, ty: Type) -> String {
        let word = match self.find(&NUMBERS) {
            Some(value) if !self.random.one_in(4) => self.bits_of(&value.name, value.ty),
            _ => {
                let word = self.random.integer(32);
                self.literal(word, I32)
            }
        };
        match ty {
            I32 => word,
            INDEX => self.index_from_word(&word),
            "f32" => {
                let small = self.with_literal("remsi", &word, 100, I32);
                self.cast("sitofp", &small, I32, ty)
            }
            "i64" => {
                let wide = self.cast("extsi", &word, I32, ty);
                self.with_literal("muli", &wide, 0x1_0000_0101_i64, ty)
            }
            WORDS | FLOATS => {
                let element = if ty == WORDS { I32 } else { "f32" };
                let lanes = self.operands(&[element; 4]).join(", ");
                self.temporary(format_args!("vector.from_elements {lanes} : {ty}"))
            }
            _ => self.cast("trunci", &word, I32, ty),
        }
    }

    /// Shaders compute an `index` in several ways, by what they know of its size.
    fn index_from_word(&mut self, word: &str) -> String {
        let cast = self.random.pick(&["index_cast", "index_castui"]);
        let index = self.cast(cast, word, I32, INDEX);
        match self.random.below(4) {
            0 => index,
            1 => {
                let factor = self.random.integer(64);
                self.with_literal("muli", &index, factor, INDEX)
            }
            _ => {
                let mask = self.random.pick(&[255, 255, i32::MAX]);
                self.with_literal("andi", &index, mask, INDEX)
            }
        }
    }

    pub(super) fn condition(&mut self) -> String {
        if self.random.one_in(3) { self.operand("i1") } else { self.comparison() }
    }

    fn comparison(&mut self) -> String {
        let ty = self.random.pick(&[I32, I32, INDEX, INDEX, "i8", "i64", "f32"]);
        let (op, predicates) =
            if ty == "f32" { ("cmpf", &["oeq", "olt", "uge"][..]) } else { ("cmpi", &PREDICATES[..]) };
        let (predicate, operands) = (self.random.pick(predicates), self.operands(&[ty; 2]).join(", "));
        self.define("i1", format_args!("arith.{op} {predicate}, {operands} : {ty}"))
    }

    pub(super) fn arithmetic(&mut self) {
        let ty = self.random.pick(&NUMBERS);
        let result = match (ty, self.random.below(8)) {
            (_, 0) => self.number_from_word(ty),
            (_, 1) => {
                let (condition, operands) = (self.condition(), self.operands(&[ty; 2]).join(", "));
                self.temporary(format_args!("arith.select {condition}, {operands} : {ty}"))
            }
            (WORDS | FLOATS, 2..5) => self.lanes(ty),
            ("i1", 2..5) => self.condition(),
            ("i1", _) => self.binary(&["arith.andi", "arith.ori", "arith.xori"], ty),
            ("f32" | FLOATS, _) => self.float(ty),
            (INDEX, 2..4) => self.index(),
            _ => self.integer(ty),
        };
        self.offer(&result, ty);
    }

    fn binary(&mut self, ops: &[&str], ty: Type) -> String {
        let (op, operands) = (self.random.pick(ops), self.operands(&[ty; 2]).join(", "));
        self.temporary(format_args!("{op} {operands} : {ty}"))
    }

    fn integer(&mut self, ty: Type) -> String {
        const WRAPPING: [&str; 6] = ["arith.addi", "arith.subi", "arith.muli", "arith.andi", "arith.ori", "arith.xori"];
        const DIVISIONS: [&str; 7] = ["divui", "divsi", "remui", "remsi", "ceildivui", "ceildivsi", "floordivsi"];
        let (left, right) = (self.operand(ty), self.operand(ty));
        match self.random.below(8) {
            0 => self.binary(&["arith.minsi", "arith.maxsi", "arith.minui", "arith.maxui"], ty),
            1 => {
                let (op, amount) = (
                    self.random.pick(&["shli", "shrui", "shrsi"]),
                    self.with_literal("andi", &right, width(ty) - 1, ty),
                );
                self.temporary(format_args!("arith.{op} {left}, {amount} : {ty}"))
            }
            2 => {
                let (op, small) = (self.random.pick(&DIVISIONS), self.with_literal("andi", &right, 63, ty));
                // From -70 to -7, or from 1 to 64.
                let offset = self.random.pick(&[-70, 1]);
                let divisor = self.with_literal("addi", &small, offset, ty);
                self.temporary(format_args!("arith.{op} {left}, {divisor} : {ty}"))
            }
            3 => {
                let op = self.random.pick(&["absi", "ctlz", "cttz", "ctpop"]);
                self.temporary(format_args!("math.{op} {left} : {ty}"))
            }
            4 => {
                let op = self.random.pick(&["mulsi_extended", "mului_extended"]);
                self.start(2, format_args!("arith.{op} {left}, {right} : {ty}")).remove(1)
            }
            _ => self.binary(&WRAPPING, ty),
        }
    }

    fn index(&mut self) -> String {
        let (op, left, right) = (
            self.random.pick(&["add", "mul", "xor", "maxs", "minu", "divu", "remu", "divs", "rems", "floordivs"]),
            self.operand(INDEX),
            self.operand(INDEX),
        );
        // No division is by 0 or by -1.
        let odd = self.with_literal("ori", &right, 1, INDEX);
        let divisor = self.with_literal("andi", &odd, -3, INDEX);
        self.temporary(format_args!("index.{op} {left}, {divisor}"))
    }

    fn float(&mut self, ty: Type) -> String {
        let result = match self.random.below(6) {
            0 => {
                let (op, operand) = (self.random.pick(&["arith.negf", "math.absf"]), self.operand(ty));
                self.temporary(format_args!("{op} {operand} : {ty}"))
            }
            1 => {
                let (op, operand) =
                    (self.random.pick(&["floor", "ceil", "trunc", "round", "roundeven"]), self.operand(ty));
                let quarter = self.with_literal("mulf", &operand, 0.25, ty);
                self.temporary(format_args!("math.{op} {quarter} : {ty}"))
            }
            2 => {
                let (dialect, operands) =
                    (if ty == FLOATS { "vector" } else { "math" }, self.operands(&[ty; 3]).join(", "));
                self.temporary(format_args!("{dialect}.fma {operands} : {ty}"))
            }
            _ => self.binary(&["arith.addf", "arith.subf", "arith.mulf", "arith.maximumf", "arith.minnumf"], ty),
        };
        let below = self.with_literal("minimumf", &result, 1024, ty);
        self.with_literal("maxnumf", &below, -1024, ty)
    }

    fn lanes(&mut self, ty: Type) -> String {
        let (element, vector, lane) = (if ty == WORDS { I32 } else { "f32" }, self.operand(ty), self.index_below(4));
        let scalar = self.define(element, format_args!("vector.extract {vector}[{lane}] : {element} from {ty}"));
        let (other, lane) = (self.operand(ty), self.index_below(4));
        let mask = [(); 4].map(|()| self.random.below(8));
        match self.random.below(3) {
            0 => self.temporary(format_args!("vector.broadcast {scalar} : {element} to {ty}")),
            1 => self.temporary(format_args!("vector.insert {scalar}, {other}[{lane}] : {element} into {ty}")),
            _ => self.temporary(format_args!("vector.shuffle {vector}, {other} {mask:?} : {ty}, {ty}")),
        }
    }
}
