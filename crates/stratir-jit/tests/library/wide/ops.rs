//! Each op that a routine can do.

use super::writer::{Element, FLOATS, INDEX, TYPES, Type, Writer, int};

const FLOAT_PREDICATES: [&str; 16] = [
    "_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "_true",
];
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const UNARY: [&str; 9] = ["fabs", "sqrt", "floor", "ceil", "trunc", "roundeven", "round", "rint", "nearbyint"];

impl Writer {
    pub(super) fn compute(&mut self, ty: Type) -> String {
        match self.random.u8(..12) {
            0 | 1 => self.convert(ty),
            2 => self.choose(ty),
            3 => self.move_lanes(ty),
            4 if ty.lanes > 1 && ty.element.width > 1 => self.access_some(ty),
            4 | 5 if ty.lanes == 1 && self.lanes.is_power_of_two() => self.reduce(ty),
            _ if ty.element.is_float => self.on_floats(ty),
            _ if ty.element.width > 1 => self.on_integers(ty),
            _ => {
                let (name, a, b) = (self.pick(&["and", "or", "xor", "icmp \"eq\""]), self.value(ty), self.value(ty));
                self.op(format!("{name} {a}, {b} : {ty}"))
            }
        }
    }

    fn intrinsic(&mut self, name: &str, ty: Type, operands: &[String]) -> String {
        let types = vec![ty.to_string(); operands.len()].join(", ");
        self.op(format!("intr.{name}({}) : ({types}) -> {ty}", operands.join(", ")))
    }

    pub(super) fn compare(&mut self, truth: Type) -> String {
        let ty = truth.of(self.pick(&TYPES));
        let (name, predicates) =
            if ty.element.is_float { ("fcmp", &FLOAT_PREDICATES[..]) } else { ("icmp", &INTEGER_PREDICATES[..]) };
        let (predicate, a, b) = (self.pick(predicates), self.value(ty), self.value(ty));
        self.op(format!("{name} \"{predicate}\" {a}, {b} : {ty}"))
    }

    fn on_floats(&mut self, ty: Type) -> String {
        let (a, mut b) = (self.value(ty), self.value(ty));
        match self.random.u8(..10) {
            0..=2 => {
                let name = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
                self.op(format!("{name} {a}, {b} : {ty}"))
            }
            3 | 4 => {
                let (name, c) = (self.pick(&["fma", "fmuladd"]), self.value(ty));
                self.intrinsic(name, ty, &[a, b, c])
            }
            5 | 6 => {
                if self.random.bool() {
                    let bound = self.pick(&[0.0, -0.0, 1.0, f64::NEG_INFINITY]);
                    b = self.constant(ty, ty.element.float_bits(bound));
                }
                let name = self.pick(&["minimum", "maximum", "minnum", "maxnum"]);
                let result = self.intrinsic(name, ty, &[a, b]);
                if name.ends_with("mum") {
                    return result;
                }
                // These may give either of two zeros.
                let zero = self.constant(ty, 0);
                self.op(format!("fadd {result}, {zero} : {ty}"))
            }
            7 if self.random.bool() => self.op(format!("fneg {a} : {ty}")),
            7 => {
                let sign = self.certain(ty, &b);
                self.intrinsic("copysign", ty, &[a, sign])
            }
            _ => {
                let name = self.pick(&UNARY);
                self.intrinsic(name, ty, &[a])
            }
        }
    }

    fn on_integers(&mut self, ty: Type) -> String {
        let (a, b, width) = (self.value(ty), self.value(ty), u64::from(ty.element.width));
        match self.random.u8(..10) {
            0 | 1 => {
                let (name, bits) = (self.pick(&["shl", "lshr", "ashr"]), self.random.u64(..width));
                let (constant, mask) = (self.constant(ty, bits), self.constant(ty, width - 1));
                let amount = if self.random.bool() { constant } else { self.op(format!("and {b}, {mask} : {ty}")) };
                self.op(format!("{name} {a}, {amount} : {ty}"))
            }
            2 | 3 => {
                let name = self.pick(&["smin", "smax", "umin", "umax"]);
                self.intrinsic(name, ty, &[a, b])
            }
            4 if width >= 32 && self.random.bool() => {
                let (name, amount) = (self.pick(&["fshl", "fshr"]), self.value(ty));
                self.intrinsic(name, ty, &[a, b, amount])
            }
            4 => self.op(format!("\"intr.abs\"({a}) <{{is_int_min_poison = false}}> : ({ty}) -> {ty}")),
            5 if width <= 32 => {
                // The divisor is neither zero nor minus one.
                let (name, low, high) =
                    (self.pick(&["sdiv", "udiv", "srem", "urem"]), self.constant(ty, 1), self.constant(ty, !2));
                let odd = self.op(format!("or {b}, {low} : {ty}"));
                let divisor = self.op(format!("and {odd}, {high} : {ty}"));
                self.op(format!("{name} {a}, {divisor} : {ty}"))
            }
            5 => {
                let (name, bits) =
                    (self.pick(&["sdiv", "udiv", "srem", "urem"]), self.random.u64(..) >> self.random.u32(1..64));
                let divisor = self.pick(&[1, 8, 7, bits | 1, bits | 2]);
                let divisor = self.constant(ty, divisor);
                self.op(format!("{name} {a}, {divisor} : {ty}"))
            }
            _ => {
                let name = self.pick(&["add", "sub", "mul", "and", "or", "xor"]);
                self.op(format!("{name} {a}, {b} : {ty}"))
            }
        }
    }

    fn reduce(&mut self, ty: Type) -> String {
        let whole = Type { lanes: self.lanes, ..ty };
        let (start, vector) = (self.value(ty), self.value(whole));
        let name = match ty.element {
            Element { is_float: true, .. } => self.pick(&["fadd", "fadd", "fmul", "fmaximum", "fminimum"]),
            Element { width: 1, .. } => self.pick(&["and", "or", "xor"]),
            _ => self.pick(&["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]),
        };
        let flags = format!("<{{fastmathFlags = #llvm.fastmath<{}>}}>", self.pick(&["none", "reassoc"]));
        self.op(match name {
            "fadd" | "fmul" => {
                format!("\"intr.vector.reduce.{name}\"({start}, {vector}) {flags} : ({ty}, {whole}) -> {ty}")
            }
            _ => format!("\"intr.vector.reduce.{name}\"({vector}) : ({whole}) -> {ty}"),
        })
    }

    fn convert(&mut self, to: Type) -> String {
        let others: Vec<_> = TYPES.into_iter().chain([int(1)]).filter(|&other| other != to.element).collect();
        let from = to.of(self.pick(&others));
        let (mut value, is_signed) = (self.value(from), self.random.bool());
        let name = match (from.element.is_float, to.element.is_float) {
            _ if from.element.width == to.element.width && self.random.u8(..3) == 0 => {
                value = self.certain(from, &value);
                "bitcast"
            }
            (true, true) => ["fptrunc", "fpext"][usize::from(to.element == FLOATS[1])],
            (false, false) if from.element.width > to.element.width => "trunc",
            (false, false) => ["zext", "sext"][usize::from(is_signed)],
            (false, true) => ["uitofp", "sitofp"][usize::from(is_signed)],
            (true, false) => {
                value = self.within(from, &value, to.element, is_signed);
                ["fptoui", "fptosi"][usize::from(is_signed)]
            }
        };
        self.op(format!("{name} {value} : {from} to {to}"))
    }

    /// A float, or zero where no such integer is near it.
    fn within(&mut self, ty: Type, value: &str, integer: Element, is_signed: bool) -> String {
        let end = f64::from(integer.width - u32::from(is_signed)).exp2();
        let bounds = [("olt", end), ("ogt", if is_signed { -end } else { -1.0 })];
        let zero = self.constant(ty, 0);
        bounds.into_iter().fold(value.into(), |value, (predicate, bound)| {
            let bound = self.constant(ty, ty.element.float_bits(bound));
            let holds = self.op(format!("fcmp \"{predicate}\" {value}, {bound} : {ty}"));
            self.select(ty, &holds, &value, &zero)
        })
    }

    fn choose(&mut self, ty: Type) -> String {
        let (a, b) = (self.value(ty), self.value(ty));
        if ty.element.is_float && self.random.bool() {
            let (predicate, (first, second)) =
                (self.pick(&["olt", "ogt", "ole", "ult"]), self.pick(&[(&a, &b), (&b, &a)]));
            let holds = self.op(format!("fcmp \"{predicate}\" {first}, {second} : {ty}"));
            return self.select(ty, &holds, &a, &b);
        }
        let truth = Type { element: int(1), lanes: self.pick(&[1, ty.lanes, ty.lanes]) };
        let condition = self.value(truth);
        self.op(format!("select {condition}, {a}, {b} : {truth}, {ty}"))
    }

    fn move_lanes(&mut self, ty: Type) -> String {
        let (scalar, whole) = (Type { lanes: 1, ..ty }, Type { lanes: self.lanes, ..ty });
        let (vector, lane) = (self.value(whole), self.random.u64(..self.lanes as u64));
        let (position, kind) = (self.constant(INDEX, lane), self.random.u8(..5));
        let picks: Vec<_> = match kind {
            _ if ty == scalar => return self.op(format!("extractelement {vector}[{position} : i64] : {whole}")),
            0 | 1 => {
                let (element, position) = (self.value(scalar), self.constant(INDEX, lane * u64::from(kind)));
                let inserted = self.op(format!("insertelement {element}, {vector}[{position} : i64] : {ty}"));
                let zeros = vec![0; ty.lanes];
                return if kind == 1 {
                    inserted
                } else {
                    self.op(format!("shufflevector {inserted}, {vector} {zeros:?} : {ty}"))
                };
            }
            2 if !ty.element.is_float && ty.element.width > 1 => return self.op(format!("intr.stepvector : {ty}")),
            3 if !matches!(ty.element.width, 8 | 16) => {
                (0..ty.lanes).map(|_| self.random.usize(..2 * ty.lanes)).collect()
            }
            _ => vec![2 * lane as usize; ty.lanes],
        };
        let other = self.value(ty);
        self.op(format!("shufflevector {vector}, {other} {picks:?} : {ty}"))
    }

    /// The pointers to some of the 64 elements from an address on.
    fn pointers(&mut self, ty: Type, base: &str) -> (String, String) {
        let (indices, pointers) = (ty.of(int(self.pick(&[8, 32, 64]))), format!("vector<{}x!llvm.ptr>", ty.lanes));
        let (any, mask, element) = (self.value(indices), self.constant(indices, 63), INDEX.of(ty.element));
        let index = self.op(format!("and {any}, {mask} : {indices}"));
        (self.op(format!("getelementptr {base}[{index}] : (!llvm.ptr, {indices}) -> {pointers}, {element}")), pointers)
    }

    /// A masked load or a gather, and the same kind of store.
    fn access_some(&mut self, ty: Type) -> String {
        const ALIGNED: &str = "{alignment = 1 : i32}";
        let truth = ty.of(int(1));
        let (mask, others, from, to) =
            (self.value(truth), self.value(ty), self.input_address(ty.element), self.output_address());
        let is_whole = ty.element.width >= 32 && (ty.element.bytes() * ty.lanes).is_multiple_of(32);
        let (names, [(from, pointer), (to, _)]) = match is_whole && self.random.bool() {
            true => (["load", "store"], [from, to].map(|each| (each, "!llvm.ptr".into()))),
            false => (["gather", "scatter"], [from, to].map(|each| self.pointers(ty, &each))),
        };
        let loaded = self.op(format!(
            "intr.masked.{} {from}, {mask}, {others} {ALIGNED} : ({pointer}, {truth}, {ty}) -> {ty}",
            names[0]
        ));
        let (stored, mask) = (self.certain(ty, &loaded), self.value(truth));
        self.line(format_args!(
            "llvm.intr.masked.{} {stored}, {to}, {mask} {ALIGNED} : {ty}, {truth} into {pointer}",
            names[1]
        ));
        loaded
    }
}
