//! Writes a random function, whose results depend on no poison and on no bits of a NaN.

use std::fmt::Write;

pub(super) const INPUT_BYTES: usize = 1 << 13;
pub(super) const OUTPUT_BYTES: usize = 1 << 20;

/// Each store has a place of this size in the output, for all trips.
const PLACE_BYTES: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Element {
    pub(super) is_float: bool,
    pub(super) width: u32,
}

pub(super) const fn int(width: u32) -> Element {
    Element { is_float: false, width }
}

pub(super) const FLOATS: [Element; 2] = [Element { is_float: true, width: 32 }, Element { is_float: true, width: 64 }];
pub(super) const TYPES: [Element; 6] = [FLOATS[0], FLOATS[1], int(8), int(16), int(32), int(64)];

impl Element {
    pub(super) fn bytes(self) -> usize {
        self.width as usize / 8
    }

    pub(super) fn float_bits(self, number: f64) -> u64 {
        if self.width == 32 { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    pub(super) fn number(self, random: &mut fastrand::Rng) -> u64 {
        let sign = 1u64 << (self.width - 1);
        let bits = match (self.is_float, random.u8(..4)) {
            (_, 0) => random.u64(..),
            (false, 1) => [0, 1, u64::MAX, sign, sign - 1][random.usize(..5)],
            // These lie just beside a tie when they are rounded to a float.
            (false, 2) => (random.u64(..) | 1 << 39) >> 39 << 39 >> random.u32(..40) | random.u64(..2),
            (false, _) => random.i64(-40..40) as u64,
            (true, 1) => self.float_bits([0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN][random.usize(..5)]),
            (true, 2) => self.float_bits(f64::from(random.i32(-9..9)) / 2.0),
            (true, _) => self.float_bits((random.f64() - 0.5) * f64::from(random.i32(-4..66)).exp2()),
        };
        bits & u64::MAX >> (64 - self.width)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub(super) element: Element,
    /// A scalar has one.
    pub(super) lanes: usize,
}

impl Type {
    pub(super) fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }
}

pub(super) const INDEX: Type = Type { element: int(64), lanes: 1 };

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let element = format!("{}{}", if self.element.is_float { 'f' } else { 'i' }, self.element.width);
        if self.lanes == 1 { f.write_str(&element) } else { write!(f, "vector<{}x{element}>", self.lanes) }
    }
}

pub(super) struct Writer {
    pub(super) random: fastrand::Rng,
    pub(super) lanes: usize,
    text: String,
    pub(super) values: Vec<(Type, String)>,
    /// What stands for the number of the trip.
    pub(super) trip: &'static str,
    names: usize,
    places: usize,
}

impl Writer {
    pub(super) fn new(mut random: fastrand::Rng) -> Self {
        let lanes = [4, 8, 8, 16, 16, 32, 64, 34, 40][random.usize(..9)];
        Self { random, lanes, text: String::new(), values: Vec::new(), trip: "%stride", names: 0, places: 0 }
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub(super) fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "  {line}").unwrap();
    }

    /// Writes an op, and gives the name of its result.
    pub(super) fn op(&mut self, op: String) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        let (quote, op) = op.strip_prefix('"').map_or(("", &op[..]), |generic| ("\"", generic));
        self.line(format_args!("{name} = {quote}llvm.{op}"));
        name
    }

    pub(super) fn any_type(&mut self) -> Type {
        let element = if self.random.u8(..8) == 0 { int(1) } else { self.pick(&TYPES) };
        Type { element, lanes: if self.random.u8(..5) == 0 { 1 } else { self.lanes } }
    }

    pub(super) fn constant_lanes(&mut self, ty: Type, lanes: &[u64]) -> String {
        let spell = |bits: &u64| match ty.element {
            Element { is_float: true, .. } => format!("{bits:#x}"),
            Element { width: 1, .. } => (bits % 2 == 1).to_string(),
            Element { width, .. } => ((bits << (64 - width)).cast_signed() >> (64 - width)).to_string(),
        };
        let list = lanes.iter().map(spell).collect::<Vec<_>>().join(", ");
        self.op(match (ty.lanes, lanes.len()) {
            (1, _) if ty.element.width == 1 => format!("mlir.constant({list}) : {ty}"),
            (1, _) => format!("mlir.constant({list} : {ty}) : {ty}"),
            (_, 1) => format!("mlir.constant(dense<{list}> : {ty}) : {ty}"),
            _ => format!("mlir.constant(dense<[{list}]> : {ty}) : {ty}"),
        })
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> String {
        self.constant_lanes(ty, &[bits])
    }

    /// A value of this type: mostly a recent one, so that chains form.
    pub(super) fn value(&mut self, ty: Type) -> String {
        let known: Vec<_> = self.values.iter().filter(|each| each.0 == ty).map(|each| each.1.clone()).collect();
        match self.random.u8(..8) {
            0 => {
                let count = self.pick(&[1, 1, ty.lanes]);
                let lanes: Vec<_> = (0..count).map(|_| ty.element.number(&mut self.random)).collect();
                self.constant_lanes(ty, &lanes)
            }
            1 | 2 if !known.is_empty() => known[self.random.usize(..known.len())].clone(),
            3..=5 if !known.is_empty() => known[known.len() - 1].clone(),
            _ if ty.element.width == 1 => self.compare(ty),
            _ => {
                let address = self.input_address(ty.element);
                self.op(format!("load {address} : !llvm.ptr -> {ty}"))
            }
        }
    }

    pub(super) fn element_address(&mut self, base: &str, index: &str, element: Element) -> String {
        self.op(format!("getelementptr {base}[{index}] : (!llvm.ptr, i64) -> !llvm.ptr, {}", INDEX.of(element)))
    }

    /// At least 64 elements follow it.
    pub(super) fn input_address(&mut self, element: Element) -> String {
        let start = TYPES.iter().position(|&each| each == element).unwrap() * INPUT_BYTES / element.bytes();
        let (start, step) = ((start + self.random.usize(..400)) as u64, self.pick(&[0, 1, 1, 7, 64]));
        let (start, step) = (self.constant(INDEX, start), self.constant(INDEX, step));
        let index = match self.random.u8(..6) {
            0 => self.op(format!("mul {}, %stride : i64", self.trip)),
            1 => {
                let (any, mask) = (self.value(INDEX), self.constant(INDEX, 63));
                self.op(format!("and {any}, {mask} : i64"))
            }
            _ => self.op(format!("mul {}, {step} : i64", self.trip)),
        };
        let index = self.op(format!("add {index}, {start} : i64"));
        self.element_address("%in", &index, element)
    }

    /// A new place, where trips may overlap.
    pub(super) fn output_address(&mut self) -> String {
        self.places += 1;
        assert!(self.places < OUTPUT_BYTES / PLACE_BYTES);
        let step = self.pick(&[512, 512, 24]);
        let (start, step) = (self.constant(INDEX, (self.places * PLACE_BYTES) as u64), self.constant(INDEX, step));
        let offset = self.op(format!("mul {}, {step} : i64", self.trip));
        let offset = self.op(format!("add {start}, {offset} : i64"));
        self.element_address("%out", &offset, int(8))
    }

    pub(super) fn select(&mut self, ty: Type, condition: &str, yes: &str, no: &str) -> String {
        self.op(format!("select {condition}, {yes}, {no} : {}, {ty}", ty.of(int(1))))
    }

    /// The same value, with one certain NaN.
    pub(super) fn certain(&mut self, ty: Type, value: &str) -> String {
        if !ty.element.is_float {
            return value.into();
        }
        let nan = self.constant(ty, ty.element.float_bits(f64::NAN));
        let is_nan = self.op(format!("fcmp \"uno\" {value}, {value} : {ty}"));
        self.select(ty, &is_nan, &nan, value)
    }

    fn store(&mut self, mut ty: Type, value: &str) {
        let mut value = self.certain(ty, value);
        if ty.element.width == 1 && ty.lanes > 1 {
            value = self.op(format!("sext {value} : {ty} to {}", ty.of(int(8))));
            ty.element = int(8);
        }
        let address = self.output_address();
        // A load from the same place must not pass the store, in either direction.
        let (bytes, near) = (Type { element: int(32), lanes: self.lanes }, self.constant(INDEX, 4));
        let near = self.element_address(&address, &near, int(8));
        for is_before in [true, false] {
            if self.random.u8(..6) == 0 {
                let loaded = self.op(format!("load {near} : !llvm.ptr -> {bytes}"));
                self.values.push((bytes, loaded));
            }
            if is_before {
                self.line(format_args!("llvm.store {value}, {address} : {ty}, !llvm.ptr"));
            }
        }
    }

    /// Writes some ops, and stores a share of their results.
    fn statements(&mut self, count: usize) {
        let (first, stores) = (self.values.len(), self.pick(&[0, 20, 100]));
        for _ in 0..count {
            let ty = self.any_type();
            let value = self.compute(ty);
            if self.random.u8(..100) < stores {
                self.store(ty, &value);
            }
            self.values.push((ty, value));
        }
        // These stay alive to the end, and so are spilled.
        for (ty, value) in self.values.clone().into_iter().skip(first).filter(|_| stores < 100) {
            self.store(ty, &value);
        }
    }

    /// A chain that makes the block worth a routine.
    fn wide_chain(&mut self, length: usize) {
        let ty = Type { element: int(64), lanes: self.lanes };
        let address = self.input_address(ty.element);
        let mut value = self.op(format!("load {address} : !llvm.ptr -> {ty}"));
        for _ in 0..length {
            value = self.op(format!("mul {value}, {value} : {ty}"));
        }
        self.store(ty, &value);
    }

    pub(super) fn function(mut self, is_loop: bool) -> String {
        self.line("llvm.func @f(%in: !llvm.ptr, %out: !llvm.ptr, %trips: i64, %stride: i64) {");
        self.statements(6);
        if is_loop {
            self.repeat();
        } else {
            self.line("llvm.br ^run\n^run:");
            self.wide_chain(1600 / self.lanes);
            self.statements(20);
            self.wide_chain(1);
            self.line("llvm.br ^done\n^done:");
        }
        for _ in 0..4 {
            let (ty, value) = self.values[self.random.usize(..self.values.len())].clone();
            self.store(ty, &value);
        }
        self.text + "  llvm.return\n}"
    }

    fn repeat(&mut self) {
        let count = self.pick(&[0, 2, 5, 16]);
        let mut types: Vec<_> = (0..count).map(|_| self.any_type()).collect();
        // Values of one type can change places.
        types.extend(vec![self.any_type(); self.pick(&[0, 3, 14])]);
        let list = types.iter().map(|ty| format!(", {ty}")).collect::<String>();
        let starts = types.iter().map(|&ty| format!(", {}", self.value(ty))).collect::<String>();
        let arguments = types.iter().enumerate().map(|(at, ty)| format!(", %a{at}: {ty}")).collect::<String>();
        let zero = self.constant(INDEX, 0);
        self.line(format_args!("llvm.br ^loop({zero}{starts} : i64{list})\n^loop(%i: i64{arguments}):"));
        self.trip = "%i";
        self.values.extend(types.iter().enumerate().map(|(at, &ty)| (ty, format!("%a{at}"))));
        self.values.push((INDEX, "%i".into()));
        let count = self.pick(&[3, 10, 30]);
        self.statements(count);
        self.wide_chain(1);
        let mut nexts = Vec::new();
        for (at, &ty) in types.iter().enumerate() {
            let neighbour = (at + 1..types.len()).chain(0..=at).find(|&other| types[other] == ty).unwrap();
            nexts.push(match self.random.u8(..3) {
                0 => self.compute(ty),
                _ => format!("%a{neighbour}"),
            });
        }
        let one = self.constant(INDEX, 1);
        let next = self.op(format!("add %i, {one} : i64"));
        let back =
            format!("^loop({next}{} : i64{list})", nexts.iter().map(|each| format!(", {each}")).collect::<String>());
        let (predicate, repeats) =
            self.pick(&[("slt", true), ("ne", true), ("ult", true), ("eq", false), ("uge", false)]);
        let ty = INDEX.of(int(self.pick(&[64, 64, 32, 8])));
        let [a, b] = [&next, "%trips"].map(|each| match ty == INDEX {
            true => each.into(),
            false => self.op(format!("trunc {each} : i64 to {ty}")),
        });
        let test = self.op(format!("icmp \"{predicate}\" {a}, {b} : {ty}"));
        let exit = format!("^done({next} : i64)");
        let (yes, no) = if repeats { (&back, &exit) } else { (&exit, &back) };
        self.line(format_args!("llvm.cond_br {test}, {yes}, {no}\n^done(%last: i64):"));
        self.store(INDEX, "%last");
        types.into_iter().zip(nexts).for_each(|(ty, value)| self.store(ty, &value));
    }
}
