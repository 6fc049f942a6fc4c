//! Integer ranges, against the folds and as a user's ops see them.
#![cfg(all(feature = "arith", feature = "cf", feature = "func", feature = "index", feature = "scf"))]

use std::fmt::Write;

use stratir::analysis::{IntRange, IntRanges, RangeContext};
use stratir::builtin::IntegerAttr;
use stratir::num::Int;
use stratir::prelude::*;

/// A die with this many faces.
#[op("game.roll", implements(InferIntRange), format = "$faces attr-dict")]
pub struct RollOp {
    /// The greatest result.
    faces: Operand<I32>,
    /// The face that is up.
    result: OpResult<I32>,
}

impl InferIntRange for RollOp {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        Some(IntRange::between(&Int::one(32), ir.range(self.faces(ir))?.unsigned_max()))
    }
}

struct Game;

impl Dialect for Game {
    const NAME: &str = "game";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [RollOp]);
    }
}

fn parse(text: &str) -> (Ir, Op) {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<Game>();
    let mut ir = Ir::new(context);
    let module = ir.parse(text).unwrap_or_else(|error| panic!("{error}")).into();
    (ir, module)
}

/// The signed bounds of the result of each op that has the attribute `shown`.
fn shown(ir: &Ir, root: Op) -> Vec<(i64, i64)> {
    let ranges = IntRanges::new(ir, root);
    let bounds = |op: Op| {
        let range = ranges.get(ir, op.result_at(ir, 0)).unwrap();
        (range.signed_min().to_i64().unwrap(), range.signed_max().to_i64().unwrap())
    };
    root.walk(ir).filter(|op| op.attribute(ir, "shown").is_some()).map(bounds).collect()
}

fn numbers(width: u32) -> impl Iterator<Item = Int> + Clone {
    (0..1 << width).map(move |bits| Int::from_u64(width, bits))
}

/// Each range that there is: up to one span of each sign.
fn all_ranges(width: u32) -> Vec<IntRange> {
    let spans = |is_negative: bool| {
        let same_sign = numbers(width).filter(move |number| number.is_negative() == is_negative);
        let pairs = same_sign.clone().flat_map(move |min| same_sign.clone().map(move |max| (min.clone(), max)));
        pairs.filter(|(min, max)| min.cmp_signed(max).is_le()).map(|(min, max)| IntRange::between(&min, &max))
    };
    let both = spans(false).flat_map(|high| spans(true).map(move |low| low.union(&high)));
    both.chain(spans(false)).chain(spans(true)).collect()
}

/// A function with each op on `%a` and `%b`.
fn each_op(ty: &str) -> String {
    let mut ops = Vec::new();
    let plain = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi andi ori xori shli shrui shrsi \
        maxsi maxui minsi minui mului_extended mulsi_extended";
    ops.extend(plain.split(' ').map(|name| format!("arith.{name} %a, %b : {ty}")));
    for name in ["addi", "subi", "muli", "shli"] {
        ops.extend(["nsw", "nuw", "nsw, nuw"].map(|flags| format!("arith.{name} %a, %b overflow<{flags}> : {ty}")));
    }
    ops.extend(
        "eq ne slt sle sgt sge ult ule ugt uge".split(' ').map(|test| format!("arith.cmpi {test}, %a, %b : {ty}")),
    );
    ops.push(format!("arith.addui_extended %a, %b : {ty}, i1"));
    ops.extend(["arith.extsi", "arith.extui"].map(|name| format!("{name} %a : {ty} to i5")));
    let index_casts = ["arith.index_cast", "arith.index_castui", "index.casts", "index.castu"];
    ops.extend(index_casts.map(|name| format!("{name} %a : {ty} to index")));
    ops.push(if ty == "i1" { "arith.select %a, %b, %a : i1".into() } else { format!("arith.trunci %a : {ty} to i1") });
    format!("func.func @f(%a: {ty}, %b: {ty}) {{\n{}\nreturn }}", ops.join("\n"))
}

/// A fold wraps where a flag makes the result poison.
fn is_poison(ir: &Ir, op: Op, a: &Int, b: &Int) -> bool {
    let amount = b.to_u64().unwrap() as u32;
    let (signed, unsigned) = match op.name(ir) {
        "arith.addi" => (a.checked_sadd(b), a.checked_uadd(b)),
        "arith.subi" => (a.checked_ssub(b), a.checked_usub(b)),
        "arith.muli" => (a.checked_smul(b), a.checked_umul(b)),
        "arith.shli" => (a.checked_sshl(amount), a.checked_ushl(amount)),
        // In one bit, the folds take a divisor of -1 for 1.
        name => return name.ends_with("divsi") && a.sdiv(b).is_none(),
    };
    let flags = op.attribute(ir, "overflowFlags").map(|flags| flags.display(ir).to_string()).unwrap_or_default();
    flags.contains("nsw") && signed.is_none() || flags.contains("nuw") && unsigned.is_none()
}

/// Each result that is defined for these operands, and its value.
fn folded(ir: &Ir, body: Block, operands: [&Int; 2]) -> Vec<(Value, Int)> {
    let assumed = |value: Value| Some(IntegerAttr::new(ir, value.ty(ir), operands[value.index(ir)].clone()).into());
    let (context, mut found) = (FoldContext::assuming(ir, &assumed), Vec::new());
    for op in body.ops(ir).filter(|&op| !is_poison(ir, op, operands[0], operands[1])) {
        let folded = context.fold(op);
        for (result, &outcome) in op.results(ir).zip(folded.as_ref().and_then(Folded::results).unwrap_or_default()) {
            let number = match outcome {
                FoldResult::Value(value) => context.int(value).unwrap(),
                FoldResult::Constant(constant) => constant.cast::<IntegerAttr>(ir).unwrap().value(ir).clone(),
            };
            found.push((result, number));
        }
    }
    found
}

#[test]
fn every_range_covers_what_the_folds_give() {
    for width in 1..=3 {
        let (ir, module) = parse(&each_op(&format!("i{width}")));
        let (ir, function) = (&ir, module.walk(&ir).find(|op| op.name(&ir) == "func.func").unwrap());
        let body = function.region_at(ir, 0).entry(ir).unwrap();
        let pairs = numbers(width).flat_map(|a| numbers(width).map(move |b| (a.clone(), b)));
        let table: Vec<_> = pairs.map(|(a, b)| (folded(ir, body, [&a, &b]), a, b)).collect();
        assert!(table.iter().all(|(results, ..)| results.len() > 30));
        let all = all_ranges(width);
        for operands in all.iter().flat_map(|lhs| all.iter().map(move |rhs| [lhs, rhs])) {
            let assumed = |value: Value| value.argument_of(ir).map(|_| operands[value.index(ir)].clone());
            let ranges = IntRanges::assuming(ir, function, &assumed);
            let results = body.ops(ir).flat_map(|op| op.results(ir));
            let found: std::collections::HashMap<_, _> =
                results.map(|value| (value, ranges.get(ir, value).unwrap())).collect();
            let are_constants = operands.iter().all(|range| range.as_constant().is_some());
            for (results, a, b) in table.iter().filter(|(_, a, b)| operands[0].contains(a) && operands[1].contains(b)) {
                for (result, number) in results {
                    let range = &found[result];
                    let is_right =
                        if are_constants { range.as_constant() == Some(number) } else { range.contains(number) };
                    let name = || result.defining_op(ir).unwrap().name(ir);
                    assert!(is_right, "{} of {a:?}, {b:?} in {operands:?} is {number:?}, not {range:?}", name());
                }
            }
        }
    }
}

#[test]
fn index_ops_have_the_ranges_of_arith_ops() {
    let names = "add:addi sub:subi mul:muli divs:divsi divu:divui ceildivs:ceildivsi ceildivu:ceildivui \
        floordivs:floordivsi rems:remsi remu:remui maxs:maxsi maxu:maxui mins:minsi minu:minui shl:shli shrs:shrsi \
        shru:shrui and:andi or:ori xor:xori";
    let mut text = "func.func @f(%a: index, %b: index) {\n".to_owned();
    for (own, other) in names.split(' ').filter_map(|pair| pair.split_once(':')) {
        writeln!(text, "index.{own} %a, %b\narith.{other} %a, %b : index").unwrap();
    }
    for test in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
        writeln!(text, "index.cmp {test}(%a, %b)\narith.cmpi {test}, %a, %b : index").unwrap();
    }
    let (ir, module) = parse(&(text + "return }"));
    let results: Vec<_> = module.walk(&ir).flat_map(|op| op.results(&ir)).collect();
    let samples = [(-90, -70), (-7, 9), (3, 3), (5, 11), (i64::MAX - 5, i64::MAX)];
    for operands in samples.into_iter().flat_map(|lhs| samples.map(|rhs| [lhs, rhs])) {
        let assumed = |value: Value| {
            let (min, max) = value.argument_of(&ir).map(|_| operands[value.index(&ir)])?;
            Some(IntRange::between(&Int::from_i64(64, min), &Int::from_i64(64, max)))
        };
        let ranges = IntRanges::assuming(&ir, module, &assumed);
        for &[own, other] in results.as_chunks().0 {
            assert_eq!(ranges.get(&ir, own), ranges.get(&ir, other), "{}", own.defining_op(&ir).unwrap().name(&ir));
        }
    }
}

#[test]
fn the_range_of_a_users_op_crosses_calls_and_branches() {
    let (ir, module) = parse(
        "func.func private @twice(%faces: i32) -> i32 {
           %first = game.roll %faces
           %second = game.roll %faces
           %sum = arith.addi %first, %second {shown} : i32
           return %sum : i32
         }
         func.func @f(%c: i1) {
           %six = arith.constant 6 : i32
           %ten = arith.constant 10 : i32
           cf.cond_br %c, ^next(%six : i32), ^next(%ten : i32)
         ^next(%faces: i32):
           %sum = func.call @twice(%faces) {shown} : (i32) -> i32
           return
         }",
    );
    assert_eq!(shown(&ir, module), [(2, 20), (2, 20)]);
}

#[test]
fn loops_are_widened_and_keep_the_bounds_that_hold() {
    let depth = 300;
    let mut text =
        "func.func @f(%n: i64) {\n%one = arith.constant 1 : i64\n%limit = arith.constant 1000 : i64\n".to_owned();
    text += "%x0 = arith.constant 0 : i64\n%y0 = arith.constant 0 : i64\n";
    for level in 1..=depth {
        let carried = format!("%x{level} = %x{0}, %y{level} = %y{0}", level - 1);
        writeln!(
            text,
            "%r{level}:2 = scf.for %i{level} = %one to %n step %one iter_args({carried}) -> (i64, i64) : i64 {{"
        )
        .unwrap();
    }
    writeln!(text, "%sum = arith.addi %x{depth}, %one overflow<nsw> {{shown}} : i64").unwrap();
    writeln!(text, "%next = arith.addi %y{depth}, %one : i64\n%rest = arith.remui %next, %limit {{shown}} : i64")
        .unwrap();
    text += "scf.yield %sum, %rest : i64, i64 }\n";
    (2..=depth).rev().for_each(|level| writeln!(text, "scf.yield %r{level}#0, %r{level}#1 : i64, i64 }}").unwrap());
    let (ir, module) = parse(&(text + "return }"));
    assert_eq!(shown(&ir, module), [(1, i64::MAX), (0, 999)]);
}

#[test]
fn a_root_that_is_not_isolated_knows_nothing_of_the_operands_around_it() {
    let (ir, module) = parse(
        "func.func @f(%a: i8, %c: i1) {
           %outer = arith.addi %a, %a : i8
           scf.execute_region {
             %one = arith.constant 1 : i8
             %chosen = scf.if %c -> i8 { scf.yield %outer : i8 } else { scf.yield %one : i8 } {shown}
             scf.yield
           }
           return
         }",
    );
    let root = module.walk(&ir).find(|op| op.name(&ir) == "scf.execute_region").unwrap();
    assert_eq!(shown(&ir, root), [(-128, 127)]);
}
