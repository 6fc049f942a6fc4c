//! Random programs in `func`, `arith`, `cf`, `scf`, `affine`, `math`, `memref`, `vector` and `memory`, as text. This file has the
//! functions.

mod affine;
mod arithmetic;
mod buffer;
mod control;
mod memory;
mod nests;
mod parallel;
mod tensor_graphs;
mod tensors;
mod tensors_ops;
mod types;
mod vectors;
mod views;

use std::fmt::{self, Display, Write};

pub use self::nests::has_nests;
pub use self::tensors::has_tensors;
use self::types::{I32, Ty, list};
use crate::random::Random;

/// The widths of the integers that `@main` takes.
pub(crate) const MAIN_WIDTHS: [u32; 5] = [32, 32, 8, 64, 1];
/// The types that have a function `@observe_TYPE`.
pub(crate) const OBSERVED_TYPES: [&str; 7] = ["i1", "i8", "i32", "i64", "index", "f32", "f64"];

/// Writes the program of a seed. Its `@main` takes an `i32`, `i32`, `i8`, `i64` and `i1`, and shows its work by what
/// it returns and by calls to functions without a body. It always ends, and is defined for most arguments.
/// Every fifth program is on tensors, and every tenth is nests of loops over memrefs.
pub fn generate(seed: u64) -> String {
    generate_with(seed, false).0
}

/// Also returns the types of `@main`'s results. A portable program does without `memory`, which MLIR lacks.
pub(crate) fn generate_with(seed: u64, is_portable: bool) -> (String, Vec<String>) {
    if has_tensors(seed) {
        return (tensors::generate(seed), Vec::new());
    }
    if has_nests(seed) {
        return (nests::generate(seed), Vec::new());
    }
    let mut generator = Generator {
        is_portable,
        is_crowded: seed % 3 == 2,
        is_in_trip: false,
        random: Random(seed),
        text: String::new(),
        nests: String::new(),
        indent: 0,
        names: 0,
        scope: Vec::new(),
        callees: Vec::new(),
        budget: 0,
    };
    for ty in OBSERVED_TYPES {
        generator.line(format_args!("func.func private @observe_{ty}({ty})"));
    }
    for index in 0..generator.random.below(4) {
        let random = &mut generator.random;
        let mut parameters = vec![I32];
        parameters.extend(
            (0..random.below(4))
                .map(|_| if random.one_in(2) { Ty::address(random, is_portable) } else { Ty::scalar(random) }),
        );
        let callee = Function { name: format!("f{index}"), parameters, results: generator.scalar_types(3) };
        let start = generator.text.len();
        generator.function(&callee);
        if generator.random.one_in(2) {
            generator.duplicate(&callee, start);
        }
        generator.callees.push(callee);
    }
    let results = generator.scalar_types(5);
    let names = results.iter().map(Ty::to_string).collect();
    generator.function(&Function { name: "main".into(), parameters: MAIN_WIDTHS.map(Ty::Int).to_vec(), results });
    (generator.text + &generator.nests, names)
}

/// An SSA value.
#[derive(Clone)]
struct Named {
    number: usize,
    ty: Ty,
    /// It may be poison, or point to poison. Such values seldom decide anything, or few programs would be defined.
    is_suspect: bool,
}

impl Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

/// `%a, %b : t, u`, or nothing.
fn typed(values: &[Named]) -> String {
    if values.is_empty() {
        String::new()
    } else {
        format!("{} : {}", list(values), list(values.iter().map(|value| &value.ty)))
    }
}

/// `%a: t, %b: u`.
fn declared(values: &[Named]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.ty)))
}

/// The first parameter of each but `@main` limits the depth of recursion.
#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Ty>,
    results: Vec<Ty>,
}

struct Generator {
    is_portable: bool,
    /// Nearly all is control flow, and loads and stores of few places, so that these often meet.
    is_crowded: bool,
    /// The text is in a parallel loop, whose trips have no order in which to be observed.
    is_in_trip: bool,
    random: Random,
    text: String,
    /// The functions that hold affine nests.
    nests: String,
    indent: usize,
    names: usize,
    /// The values that dominate the end of the text.
    scope: Vec<Named>,
    callees: Vec<Function>,
    /// How many more statements the function may have.
    budget: usize,
}

impl Generator {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.indent).expect("a string takes any text");
    }

    /// Names values that are not yet in scope.
    fn fresh(&mut self, types: &[Ty]) -> Vec<Named> {
        let first = self.names;
        self.names += types.len();
        (first..).zip(types).map(|(number, ty)| Named { number, ty: ty.clone(), is_suspect: false }).collect()
    }

    /// Writes an op's first line. Its results are not yet in scope.
    fn start(&mut self, types: &[Ty], op: impl Display) -> Vec<Named> {
        let results = self.fresh(types);
        self.line(format_args!("{}{}{op}", list(&results), if types.is_empty() { "" } else { " = " }));
        results
    }

    fn define_suspect(&mut self, ty: &Ty, is_suspect: bool, op: impl Display) -> Named {
        let value = Named { is_suspect, ..self.start(std::slice::from_ref(ty), op).remove(0) };
        self.scope.push(value.clone());
        value
    }

    fn define(&mut self, ty: &Ty, op: impl Display) -> Named {
        self.define_suspect(ty, false, op)
    }

    /// Writes the inside of a region or block, whose values then leave the scope.
    fn nested(&mut self, arguments: &[Named], body: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.scope.extend_from_slice(arguments);
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.scope.truncate(outer);
    }

    /// A value in scope. Recent ones are likelier, so that ops form chains.
    fn find(&mut self, filter: impl Fn(&Named) -> bool) -> Option<Named> {
        let found: Vec<_> = self.scope.iter().rev().filter(|value| filter(value)).collect();
        let reach = self.random.pick(&[1, 3, usize::MAX]).min(found.len());
        (reach > 0).then(|| self.random.pick(&found[..reach]).clone())
    }

    /// A scalar or an address, which is made if need be and is seldom suspect.
    fn operand(&mut self, ty: &Ty) -> Named {
        let is_reckless = self.random.one_in(40);
        match self.find(|value| value.ty == *ty && (is_reckless || !value.is_suspect)) {
            Some(value) if !self.random.one_in(5) => value,
            _ if ty.is_address() => self.declare(ty, false),
            _ => self.constant(ty),
        }
    }

    fn operands(&mut self, types: &[Ty]) -> Vec<Named> {
        types.iter().map(|ty| self.operand(ty)).collect()
    }

    fn scalar_types(&mut self, bound: usize) -> Vec<Ty> {
        (0..self.random.below(bound)).map(|_| Ty::scalar(&mut self.random)).collect()
    }

    fn function(&mut self, function: &Function) {
        let (is_main, parameters) = (function.name == "main", self.fresh(&function.parameters));
        let (visibility, results) =
            (if is_main || self.random.one_in(6) { "" } else { "private " }, list(&function.results));
        let attributes = if self.random.one_in(4) { "attributes {no_inline} " } else { "" };
        self.line(format_args!(
            "func.func {visibility}@{}({}) -> ({results}) {attributes}{{",
            function.name,
            declared(&parameters)
        ));
        self.budget = if is_main { 20 + self.random.below(40) } else { self.random.below(12) };
        self.nested(&parameters, |this| {
            if this.is_crowded {
                this.access(true);
            }
            while this.budget > 0 {
                match this.random.below(24) {
                    0 | 1 => this.block_graph(),
                    2 => this.twin_blocks(),
                    _ => this.statement(),
                }
            }
            if !is_main && this.random.one_in(3) {
                this.recurse(function, &parameters[0]);
            }
            for _ in 0..if is_main { 5 } else { this.random.below(2) } {
                this.access(false);
                this.observe();
            }
            let results = this.operands(&function.results);
            this.line(format_args!("return {}", typed(&results)));
        });
        self.line("}");
    }

    /// Copies the function whose text begins at `start`, perhaps with a difference that must keep the two apart.
    fn duplicate(&mut self, function: &Function, start: usize) {
        let twin = Function { name: format!("{}_twin", function.name), ..function.clone() };
        let (old, new) = (format!("@{}(", function.name), format!("@{}(", twin.name));
        let text = self.text[start..].replacen(&old, &new, self.random.pick(&[1, usize::MAX]));
        let (before, after) =
            self.random.pick(&[("", ""), ("arith.muli", "arith.addi"), ("constant -1 ", "constant 0 ")]);
        self.text += &text.replacen(before, after, 1);
        self.callees.push(twin);
    }

    fn statements(&mut self) {
        for _ in 0..self.random.below(6).min(self.budget) {
            self.statement();
        }
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let is_usual = !self.is_crowded || self.random.one_in(8);
        match self.random.below(if self.indent < 5 { 24 } else { 18 }) {
            0..7 if !is_usual => self.access(true),
            7..16 if !is_usual => {
                self.access(false);
                self.observe();
            }
            0..5 => self.arithmetic(),
            5..7 => self.observe(),
            7..9 => self.call_any(),
            9..14 => self.memory_statement(),
            14..17 => self.view_statement(),
            17 => self.vector_statement(),
            _ if !self.is_in_trip && self.budget > 0 && self.random.one_in(8) => self.affine_nest(),
            _ => self.structured(),
        }
    }

    fn observe(&mut self) {
        if let Some(value) = self.find(|value| value.ty.is_scalar()) {
            self.observe_value(&value);
        }
    }

    fn observe_value(&mut self, value: &Named) {
        if !self.is_in_trip {
            self.line(format_args!("func.call @observe_{0}({value}) : ({0}) -> ()", value.ty));
        }
    }

    fn call_any(&mut self) {
        if !self.callees.is_empty() && !self.is_in_trip {
            let (callee, depth) = (self.random.pick(&self.callees), self.small(&I32, 3));
            self.call(&callee, depth);
        }
    }

    fn call(&mut self, callee: &Function, depth: Named) {
        let arguments = [vec![depth], self.operands(&callee.parameters[1..])].concat();
        let ty = format!("({}) -> ({})", list(&callee.parameters), list(&callee.results));
        let results =
            self.start(&callee.results, format_args!("func.call @{}({}) : {ty}", callee.name, list(arguments)));
        self.scope.extend(results);
    }

    fn recurse(&mut self, function: &Function, depth: &Named) {
        let (goes_on, less) = self.count_down(depth);
        self.conditional(&goes_on, &function.results, |this| this.call(function, less));
    }
}
