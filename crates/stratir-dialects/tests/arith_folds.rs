//! Canonicalizes random integer programs, and runs each before and after on every input.
//!
//! The interpreter here shares no arithmetic with the folds. Where a program gives a number, the result must give
//! the same; where it gives poison or is undefined, the result may do anything.
#![cfg(all(feature = "arith", feature = "func"))]

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use stratir::builtin::IntegerAttr;
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_dialects::arith::{Arith, OverflowFlags, OverflowFlagsAttr};
use stratir_dialects::func::{Func, FuncOp};

const PROGRAMS_PER_THEME: usize = 300;
const ARGUMENTS: [u32; 3] = [3, 3, 1];
/// The width that stands for `index`.
const INDEX: u32 = 64;
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// Ops that patterns combine. A program keeps to one theme, so that they meet often.
const THEMES: [&str; 14] = [
    "addi subi",
    "addi subi muli",
    "muli",
    "muli divui divsi",
    "divui divsi ceildivui ceildivsi floordivsi remui remsi",
    "andi ori xori",
    "shli shrui shrsi maxsi maxui minsi minui",
    "extui extsi trunci",
    "extui extsi andi ori xori cmpi",
    "extsi shrsi trunci",
    "extui extsi index_cast index_castui index_cast index_castui",
    "cmpi xori select",
    "select",
    "addui_extended mulsi_extended mului_extended",
];

fn type_name(width: u32) -> String {
    if width == INDEX { "index".into() } else { format!("i{width}") }
}

/// Writes a function in which the value `%vN` has the width `widths[N]`.
struct Generator<'a> {
    random: &'a mut Rng,
    widths: Vec<u32>,
    body: String,
}

impl Generator<'_> {
    fn define(&mut self, widths: &[u32], op: &str) -> usize {
        let names: Vec<_> = (0..widths.len()).map(|at| format!("%v{}", self.widths.len() + at)).collect();
        writeln!(self.body, "  {} = {op}", names.join(", ")).unwrap();
        self.widths.extend(widths);
        self.widths.len() - 1
    }

    fn operand(&mut self, width: u32) -> usize {
        let known: Vec<_> = (0..self.widths.len()).filter(|&at| self.widths[at] == width).collect();
        match self.random.usize(..40) {
            0 => self.define(&[width], &format!("ub.poison : {}", type_name(width))),
            1..22 if !known.is_empty() => self.random.choice(&known).copied().unwrap(),
            _ => {
                let any = self.random.usize(..256) as i128;
                let value = signed(self.random.choice([0, 1, -1, any, any, any]).unwrap(), width);
                self.define(&[width], &format!("arith.constant {value} : {}", type_name(width)))
            }
        }
    }

    /// Adds an op that usually uses `latest`, and returns one of its results.
    fn op(&mut self, name: &str, latest: usize) -> usize {
        let first = if self.random.usize(..4) == 0 { self.random.usize(..self.widths.len()) } else { latest };
        let (width, random) = (self.widths[first], &mut *self.random);
        let flags = match name {
            "addi" | "subi" | "muli" | "shli" | "trunci" => random
                .choice(["", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>", "overflow<nsw, nuw>"])
                .unwrap(),
            "divui" | "divsi" | "shrui" | "shrsi" => random.choice(["", "exact"]).unwrap(),
            _ => "",
        };
        let ty = type_name(width);
        if let "extui" | "extsi" | "trunci" | "index_cast" | "index_castui" = name {
            let fits = |&to: &u32| match name {
                "extui" | "extsi" => to > width && to != INDEX && width != INDEX,
                "trunci" => to < width && width != INDEX,
                _ => (to == INDEX) != (width == INDEX),
            };
            let targets: Vec<_> = [1, 2, 3, 5, 8, INDEX].into_iter().filter(fits).collect();
            if targets.is_empty() {
                return latest;
            }
            let to = random.choice(&targets).copied().unwrap();
            return self.define(&[to], &format!("arith.{name} %v{first} {flags} : {ty} to {}", type_name(to)));
        }
        if width == INDEX {
            return latest;
        }
        let second = self.operand(width);
        let (lhs, rhs) = if self.random.usize(..3) == 0 { (second, first) } else { (first, second) };
        let operands = format!("%v{lhs}, %v{rhs}");
        match name {
            "cmpi" => {
                let any = self.random.choice(PREDICATES).unwrap();
                let predicate = self.random.choice(["eq", "ne", any, any]).unwrap();
                self.define(&[1], &format!("arith.cmpi {predicate}, {operands} : {ty}"))
            }
            "select" => {
                let condition = self.operand(1);
                self.define(&[width], &format!("arith.select %v{condition}, {operands} : {ty}"))
            }
            "addui_extended" => {
                self.define(&[width, 1], &format!("arith.{name} {operands} : {ty}, i1")) - self.random.usize(..2)
            }
            "mulsi_extended" | "mului_extended" => {
                self.define(&[width, width], &format!("arith.{name} {operands} : {ty}")) - self.random.usize(..2)
            }
            _ => self.define(&[width], &format!("arith.{name} {operands} {flags} : {ty}")),
        }
    }
}

fn program(random: &mut Rng, theme: &[&str]) -> String {
    let mut generator = Generator { random, widths: ARGUMENTS.into(), body: String::new() };
    let mut results = vec![generator.random.choice([0, 0, 0, 2]).unwrap()];
    for _ in 0..5 {
        let name = generator.random.choice(theme).copied().unwrap();
        results.push(generator.op(name, results[results.len() - 1]));
    }
    let names: Vec<_> = results.iter().map(|at| format!("%v{at}")).collect();
    let types: Vec<_> = results.iter().map(|&at| type_name(generator.widths[at])).collect();
    let (names, types, body) = (names.join(", "), types.join(", "), generator.body);
    format!("func.func @f(%v0: i3, %v1: i3, %v2: i1) -> ({types}) {{\n{body}  return {names} : {types}\n}}")
}

fn unsigned(bits: i128, width: u32) -> i128 {
    bits & ((1 << width) - 1)
}

fn signed(bits: i128, width: u32) -> i128 {
    bits << (128 - width) >> (128 - width)
}

/// The unsigned bits of a value, or `None` for poison.
type Datum = Option<i128>;

struct Undefined;

struct Step {
    name: String,
    operands: Vec<usize>,
    /// The widths of the last operand and of each result.
    from: u32,
    to: Vec<u32>,
    flags: OverflowFlags,
    is_exact: bool,
    is_division: bool,
    /// A constant's value, or a comparison's predicate.
    number: i128,
}

fn decode(function: FuncOp, ir: &Ir) -> Vec<Step> {
    let mut numbers: HashMap<_, _> = function.arguments(ir).zip(0..).collect();
    let width = |value: Value| value.ty(ir).int_width(ir).unwrap();
    let step = |op: Op| {
        op.results(ir).for_each(|result| _ = numbers.insert(result, numbers.len()));
        let number = ["value", "predicate"].into_iter().find_map(|name| op.attribute_as::<IntegerAttr>(ir, name));
        let flags = op.attribute_as::<OverflowFlagsAttr>(ir, "overflowFlags");
        Step {
            name: op.name(ir).split_once('.').unwrap().1.into(),
            operands: op.operands(ir).map(|operand| numbers[&operand]).collect(),
            from: op.operands(ir).next_back().map_or(1, width),
            to: op.results(ir).map(width).collect(),
            flags: flags.map(|flags| flags.value(ir)).unwrap_or_default(),
            is_exact: op.attribute(ir, "isExact").is_some(),
            is_division: op.name(ir).contains("div") || op.name(ir).contains("rem"),
            number: number.map_or(0, |number| number.value(ir).to_i128().unwrap()),
        }
    };
    function.body(ir).ops(ir).map(step).collect()
}

impl Step {
    /// The result, given what it would be in unbounded signed and unsigned arithmetic.
    fn unless_overflow(&self, as_signed: i128, as_unsigned: i128) -> Datum {
        let breaks_nsw = self.flags.contains(OverflowFlags::NSW) && signed(as_signed, self.to[0]) != as_signed;
        let breaks_nuw = self.flags.contains(OverflowFlags::NUW) && unsigned(as_unsigned, self.to[0]) != as_unsigned;
        (!breaks_nsw && !breaks_nuw).then_some(as_unsigned)
    }

    fn divide(&self, dividend: Datum, divisor: Datum) -> Result<Datum, Undefined> {
        let read = |bits| if self.name.ends_with("si") { signed(bits, self.from) } else { bits };
        let b = read(divisor.filter(|&divisor| divisor != 0).ok_or(Undefined)?);
        if b == -1 && dividend.is_none_or(|bits| bits == 1 << (self.from - 1)) {
            return Err(Undefined);
        }
        Ok(dividend.map(read).filter(|a| !self.is_exact || a % b == 0).map(|a| match self.name.as_str() {
            "remui" | "remsi" => a % b,
            "floordivsi" => (a as f64 / b as f64).floor() as i128,
            "ceildivui" | "ceildivsi" => (a as f64 / b as f64).ceil() as i128,
            _ => a / b,
        }))
    }

    /// The result at `index`, of which only the low bits count.
    fn compute(&self, index: usize, inputs: &[Datum]) -> Datum {
        match self.name.as_str() {
            "constant" => return Some(self.number),
            "poison" => return None,
            "select" => return inputs[2 - inputs[0]? as usize],
            _ => {}
        }
        let (a, b) = (inputs[0]?, inputs[inputs.len() - 1]?);
        let (s, t, half) = (signed(a, self.from), signed(b, self.from), index as u32 * self.from);
        Some(match self.name.as_str() {
            "addi" => self.unless_overflow(s + t, a + b)?,
            "subi" => self.unless_overflow(s - t, a - b)?,
            "muli" => self.unless_overflow(s * t, a * b)?,
            "shli" | "shrui" | "shrsi" if b >= self.from.into() || self.is_exact && a >> b << b != a => return None,
            "shli" => self.unless_overflow(s << b, a << b)?,
            "shrui" => a >> b,
            "shrsi" => s >> b,
            "andi" => a & b,
            "ori" => a | b,
            "xori" => a ^ b,
            "maxsi" => s.max(t),
            "maxui" => a.max(b),
            "minsi" => s.min(t),
            "minui" => a.min(b),
            "extui" | "index_castui" => a,
            "extsi" | "index_cast" => s,
            "trunci" => self.unless_overflow(s, a)?,
            "addui_extended" => (a + b) >> half,
            "mului_extended" => (a * b) >> half,
            "mulsi_extended" => (s * t) >> half,
            "cmpi" => [a == b, a != b, s < t, s <= t, s > t, s >= t, a < b, a <= b, a > b, a >= b]
                [self.number as usize]
                .into(),
            name => panic!("the interpreter does not know {name}"),
        })
    }
}

fn run(steps: &[Step], arguments: [i128; 3]) -> Result<Vec<Datum>, Undefined> {
    let (mut data, mut inputs) = (arguments.map(Some).to_vec(), Vec::new());
    for step in steps {
        inputs.clear();
        inputs.extend(step.operands.iter().map(|&at| data[at]));
        for (index, &width) in step.to.iter().enumerate() {
            let result =
                if step.is_division { step.divide(inputs[0], inputs[1])? } else { step.compute(index, &inputs) };
            data.push(result.map(|bits| unsigned(bits, width)));
        }
    }
    Ok(inputs)
}

#[test]
fn canonicalization_keeps_what_integer_programs_compute() {
    let mut context = Context::new();
    context.register::<Arith>().register::<Func>();
    let (patterns, context, mut random) = (Patterns::canonical(&context), Arc::new(context), Rng::with_seed(22));
    for theme in THEMES.map(|theme| theme.split(' ').collect::<Vec<_>>()) {
        for _ in 0..PROGRAMS_PER_THEME {
            let (text, mut ir) = (program(&mut random, &theme), Ir::new(context.clone()));
            let module = ir.parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let function = module.walk_of::<FuncOp>(&ir).next().unwrap();
            let before = decode(function, &ir);
            assert!(Greedy::new().apply(&mut Rewriter::new(&mut ir), function, &patterns), "no fixed point:\n{text}");
            let (after, result) = (decode(function, &ir), function.display(&ir).to_string());
            ir.parse(&result).unwrap_or_else(|error| panic!("{error}\n{text}\nbecame\n{result}"));
            for arguments in (0..128).map(|bits| [bits & 7, bits >> 3 & 7, bits >> 6]) {
                let Ok(wanted) = run(&before, arguments) else { continue };
                let agree = |got: Vec<Datum>| wanted.iter().zip(got).all(|(&want, got)| want.is_none() || want == got);
                assert!(run(&after, arguments).is_ok_and(agree), "on {arguments:?}\n{text}\ndiffers from\n{result}");
            }
        }
    }
}
