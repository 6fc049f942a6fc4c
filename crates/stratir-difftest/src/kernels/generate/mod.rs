//! Random structured kernels, as text. Each is free of races and of undefined behaviour, and its values do not
//! depend on how floats are rounded. This file has the functions and the probes.

mod control;
mod memory;
mod numbers;

use std::fmt::{Display, Write};

use super::program::{self, BLOCK_SIZE, TRACE_WORDS};
use crate::random::Random;

type Type = &'static str;

const I32: Type = "i32";
const INDEX: Type = "index";
const WORDS: Type = "vector<4xi32>";
const FLOATS: Type = "vector<4xf32>";
const NUMBERS: [Type; 12] = [I32, I32, I32, INDEX, INDEX, "i1", "i8", "i16", "i64", "f32", WORDS, FLOATS];

#[derive(Clone, Copy)]
pub(super) enum Target {
    Device,
    Host { subgroup_size: usize },
}

/// The program of a seed, with the probes that `is_kept` accepts.
pub(super) fn kernel(seed: u64, target: Target, is_kept: &dyn Fn(u32) -> bool) -> String {
    let (text, scope, helpers, instance) = Default::default();
    let (random, wants_uniform, has_varied) = (Random(seed), false, false);
    let (names, sites, depth, budget, exchanges) = Default::default();
    let mut writer = Writer {
        random,
        target,
        is_kept,
        text,
        scope,
        helpers,
        instance,
        wants_uniform,
        has_varied,
        names,
        sites,
        depth,
        budget,
        exchanges,
    };
    (0..writer.random.below(3)).for_each(|_| writer.helper());
    let (helpers, given) = (std::mem::take(&mut writer.text), writer.random.bits() as i32);
    writer.body();
    match target {
        Target::Device => program::for_device(&helpers, &writer.text, given),
        Target::Host { .. } => program::for_host(&helpers, &writer.text, given, writer.exchanges),
    }
}

#[derive(Clone)]
struct Value {
    name: String,
    ty: Type,
    /// A guess, which only steers the choice of operands, so that many values are uniform.
    varies: bool,
}

#[derive(Clone)]
struct Helper {
    parameters: Vec<Type>,
    results: Vec<Type>,
}

struct Writer<'a> {
    random: Random,
    target: Target,
    is_kept: &'a dyn Fn(u32) -> bool,
    text: String,
    scope: Vec<Value>,
    helpers: Vec<Helper>,
    /// The name of the current instance.
    instance: String,
    /// What the current statement prefers, and whether it has taken a varying operand.
    wants_uniform: bool,
    has_varied: bool,
    names: usize,
    sites: u32,
    depth: usize,
    /// How many more statements the function may have.
    budget: usize,
    exchanges: usize,
}

impl Writer<'_> {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{}{line}", "  ".repeat(self.depth)).expect("a string takes any text");
    }

    fn names(&mut self, count: usize) -> Vec<String> {
        self.names += count;
        (self.names - count..self.names).map(|number| format!("%v{number}")).collect()
    }

    /// Writes an op with one result, which other statements do not see.
    fn temporary(&mut self, op: impl Display) -> String {
        let name = self.names(1).remove(0);
        self.line(format_args!("{name} = {op}"));
        name
    }

    /// Writes the start of an op, and returns the names of its results.
    fn start(&mut self, results: usize, op: impl Display) -> Vec<String> {
        let names = self.names(results);
        self.line(format_args!("{}{}{op}", names.join(", "), if results > 0 { " = " } else { "" }));
        names
    }

    fn define(&mut self, ty: Type, op: impl Display) -> String {
        let name = self.temporary(op);
        self.offer(&name, ty);
        name
    }

    /// Lets later statements use a value, and gives it a probe.
    fn offer(&mut self, name: &str, ty: Type) {
        self.scope.push(Value { name: name.into(), ty, varies: self.has_varied });
        if ty.starts_with('!') {
            return;
        }
        self.sites += 1;
        let site = self.sites - 1;
        if (self.is_kept)(site) {
            let (bits, number) = (self.bits_of(name, ty), self.literal(site, I32));
            let (operands, types) =
                (format!("%trace, %base, {number}, {}, {bits}", self.instance), "!trace, index, i32, i32, i32");
            self.line(format_args!("func.call @record({operands}) {{site = {site}}} : ({types}) -> ()"));
        }
    }

    fn offer_all(&mut self, names: &[String], types: &[Type]) {
        names.iter().zip(types).for_each(|(name, ty)| self.offer(name, ty));
    }

    /// A value in scope. Recent ones are likelier, so that ops form chains.
    fn find(&mut self, types: &[Type]) -> Option<Value> {
        let suits = |value: &&Value| types.contains(&value.ty) && !(self.wants_uniform && value.varies);
        let reach = self.random.pick(&[2, 6, usize::MAX]);
        let found: Vec<_> = self.scope.iter().rev().filter(suits).take(reach).collect();
        let value = (!found.is_empty()).then(|| self.random.pick(&found).clone())?;
        self.has_varied |= value.varies;
        Some(value)
    }

    fn operand(&mut self, ty: Type) -> String {
        match self.find(&[ty]) {
            Some(value) if !self.random.one_in(8) => value.name,
            _ if ty.starts_with('!') => self.declare(ty),
            _ => self.number_from_word(ty),
        }
    }

    fn operands(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.operand(ty)).collect()
    }

    fn some_types(&mut self) -> Vec<Type> {
        (0..self.random.below(3)).map(|_| self.random.pick(&NUMBERS)).collect()
    }

    /// A number that tells apart what follows from this place, in the instance `before`.
    fn next_instance(&mut self, before: &str) -> String {
        let [factor, salt] =
            [self.random.bits() as i32 | 3, self.random.bits() as i32].map(|word| self.literal(word, I32));
        let product = self.temporary(format_args!("arith.muli {before}, {factor} : i32"));
        self.temporary(format_args!("arith.addi {product}, {salt} : i32"))
    }

    /// Writes the inside of a region, which ends in what `end` writes.
    fn region(&mut self, arguments: &[String], types: &[Type], statements: usize, end: impl FnOnce(&mut Self)) {
        let (outer, varied) = (self.scope.len(), self.has_varied);
        self.depth += 1;
        self.offer_all(arguments, types);
        (0..statements.min(self.budget)).for_each(|_| self.statement());
        (self.wants_uniform, self.has_varied) = (!self.random.one_in(3), varied);
        end(self);
        self.depth -= 1;
        self.scope.truncate(outer);
    }

    /// Ends a region by passing on `first` and some values.
    fn leave(&mut self, op: &str, first: Option<String>, types: &[Type]) {
        let (values, types) = (self.operands(types), first.iter().map(|_| I32).chain(types.iter().copied()));
        let (types, values) = (types.collect::<Vec<_>>().join(", "), first.iter().cloned().chain(values));
        let colon = if types.is_empty() { "" } else { " : " };
        self.line(format_args!("{op} {}{colon}{types}", values.collect::<Vec<_>>().join(", ")));
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        (self.wants_uniform, self.has_varied) = (self.random.below(5) < 3, false);
        match self.random.below(if self.depth < 4 { 20 } else { 15 }) {
            0..5 => self.arithmetic(),
            5 => self.identity(),
            6..13 => self.access(),
            13..15 => self.call(),
            _ => self.structured(),
        }
    }

    fn helper(&mut self) {
        let mut helper = Helper { parameters: [vec![I32], self.some_types()].concat(), results: self.some_types() };
        helper.parameters.extend(self.random.pick(&[None, Some("!variable"), Some("!buffer")]));
        let (names, attributes) =
            (self.names(helper.parameters.len()), self.random.pick(&["", "attributes {no_inline} "]));
        let declared: String =
            names.iter().zip(&helper.parameters).map(|(name, ty)| format!(", {name}: {ty}")).collect();
        let (number, results) = (self.helpers.len(), helper.results.join(", "));
        self.line(format_args!(
            "func.func private @f{number}(%trace: !trace, %base: index, %instance: i32{declared}) -> ({results}) {attributes}{{"
        ));
        (self.instance, self.budget, self.has_varied) = ("%instance".into(), 7, false);
        self.region(&names, &helper.parameters, 4, |this| this.leave("return", None, &helper.results));
        self.line("}");
        self.helpers.push(helper);
    }

    fn call(&mut self) {
        if self.helpers.is_empty() {
            return self.arithmetic();
        }
        let number = self.random.below(self.helpers.len());
        let (Helper { parameters, results }, instance) = (self.helpers[number].clone(), self.instance.clone());
        let operands = format!("{}, {}", self.next_instance(&instance), self.operands(&parameters).join(", "));
        let ty = format!("(!trace, index, i32, {}) -> ({})", parameters.join(", "), results.join(", "));
        let names = self.start(results.len(), format_args!("func.call @f{number}(%trace, %base, {operands}) : {ty}"));
        self.offer_all(&names, &results);
    }

    fn body(&mut self) {
        (self.depth, self.budget) = (1, 20 + self.random.below(20));
        let (global, words, zero) = (self.id("global_id x"), self.literal(TRACE_WORDS, INDEX), self.literal(0, I32));
        self.line(format_args!("%base = arith.muli {global}, {words} : index"));
        self.line(format_args!("%slot = index.maxu {global}, {global}"));
        self.line(format_args!("memref.store {zero}, %trace[%base] : !trace"));
        self.line(format_args!("memref.store {zero}, %output[%slot] : !output"));
        // The first record tells the host how large subgroups are.
        let size = self.id("subgroup_size : index");
        let size = self.bits_of(&size, INDEX);
        let (site, types) = (self.sites, "!trace, index, i32, i32, i32");
        let number = self.literal(site, I32);
        self.line(format_args!(
            "func.call @record(%trace, %base, {number}, {zero}, {size}) {{site = {site}}} : ({types}) -> ()"
        ));
        (self.sites, self.instance, self.has_varied) = (site + 1, zero, false);
        for (name, ty) in [("%given", I32), ("%input", "!input"), ("%output", "!output"), ("%counters", "!counters")] {
            self.offer(name, ty);
        }
        self.fill("%own", "!own");
        (0..3).for_each(|_| self.identity());
        while self.budget > 0 {
            if self.random.one_in(10) { self.exchange() } else { self.statement() }
        }
    }

    fn identity(&mut self) {
        const IDS: [&str; 9] = [
            "thread_id x",
            "thread_id x",
            "global_id x",
            "lane_id",
            "subgroup_id : index",
            "subgroup_id : index",
            "block_id x",
            "block_id x",
            "block_dim x",
        ];
        let choice = self.random.below(IDS.len());
        let id = self.id(IDS[choice]);
        self.has_varied = choice < 4;
        self.offer(&id, INDEX);
        self.define(I32, format_args!("arith.index_cast {id} : index to i32"));
    }

    /// One of the `gpu` dialect's ids and sizes.
    fn id(&mut self, op: &str) -> String {
        let Target::Host { subgroup_size } = self.target else { return self.temporary(format_args!("gpu.{op}")) };
        let ids = self.temporary("memref.get_global @ids : memref<2xindex>");
        let [thread, block] = [0, 1].map(|position| {
            let position = self.literal(position, INDEX);
            self.temporary(format_args!("memref.load {ids}[{position}] : memref<2xindex>"))
        });
        let [lanes, threads] = [subgroup_size, BLOCK_SIZE].map(|size| self.literal(size, INDEX));
        match op {
            "thread_id x" => thread,
            "block_id x" => block,
            "block_dim x" => threads,
            "subgroup_size : index" => lanes,
            "lane_id" => self.temporary(format_args!("index.remu {thread}, {lanes}")),
            "subgroup_id : index" => self.temporary(format_args!("index.divu {thread}, {lanes}")),
            _ => {
                let first = self.temporary(format_args!("index.mul {block}, {threads}"));
                self.temporary(format_args!("index.add {first}, {thread}"))
            }
        }
    }
}
