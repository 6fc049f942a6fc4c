//! Each op on numbers gives on the device what it folds to, for every pair of some awkward operands.

use std::fmt::Write;

use stratir::builtin::{FloatAttr, IntegerAttr};
use stratir::num::{Float, FloatFormat, Int};
use stratir::prelude::*;

use crate::{device, parse};

/// An op on `%a` and `%b`, the type of its results, and how many it has.
type Case = (String, String, usize);

fn cases(names: &str, operands: &str, ty: &str, result: &str) -> Vec<Case> {
    names.split(' ').map(|name| (format!("{} {operands} : {ty}", name.replace('~', " ")), result.into(), 1)).collect()
}

fn casts(names: &str, from: &str, targets: &[&str]) -> Vec<Case> {
    targets.iter().flat_map(|to| cases(names, "%a", &format!("{from} to {to}"), to)).collect()
}

/// A kernel that reads each operand from 64 bits, and writes each result to 64.
fn kernel(ty: &str, cases: &[Case]) -> String {
    let mut text = "gpu.module @m { gpu.func @k(%in: memref<?x2xi64>, %out: memref<?x?xi64>) kernel \
        attributes {known_block_size = array<i32: 8, 1, 1>} {\n%i = gpu.global_id x\n"
        .to_owned();
    let cast = |text: &mut String, op: &str, from: &str, to: &str, value: &str, name: &str| {
        writeln!(text, "{name} = arith.{} {value} : {from} to {to}", if from == to { "bitcast" } else { op }).unwrap();
    };
    for (column, name) in ["%a", "%b"].into_iter().enumerate() {
        writeln!(text, "{name}0 = index.constant {column}\n{name}1 = memref.load %in[%i, {name}0] : memref<?x2xi64>")
            .unwrap();
        cast(&mut text, "trunci", "i64", &format!("i{}", &ty[1..]), &format!("{name}1"), &format!("{name}2"));
        cast(&mut text, "bitcast", &format!("i{}", &ty[1..]), ty, &format!("{name}2"), name);
    }
    let mut column = 0;
    for (number, (op, result, count)) in cases.iter().enumerate() {
        writeln!(text, "%r{number}:{count} = {op} loc(\"case\")").unwrap();
        for index in 0..*count {
            let bits = format!("i{}", &result[1..]);
            cast(&mut text, "bitcast", result, &bits, &format!("%r{number}#{index}"), &format!("%x{column}"));
            cast(&mut text, "extui", &bits, "i64", &format!("%x{column}"), &format!("%y{column}"));
            writeln!(text, "%c{column} = index.constant {column}").unwrap();
            writeln!(text, "memref.store %y{column}, %out[%i, %c{column}] : memref<?x?xi64>").unwrap();
            column += 1;
        }
    }
    text + "gpu.return } }"
}

/// The results of each pair of operands, one after another.
fn run(ir: &Ir, module: Op, pairs: &[[u64; 2]], columns: usize) -> Vec<u64> {
    let (device, rows) = (device(), pairs.len().next_multiple_of(8));
    let bytes: Vec<_> = pairs.iter().cycle().take(rows).flatten().flat_map(|bits| bits.to_le_bytes()).collect();
    let (input, out) = (device.buffer(&bytes).unwrap(), device.zeroed_buffer((8 * rows * columns) as u64).unwrap());
    let arguments = [(&input).into(), stratir_gpu::Argument::memref(&out, &[rows as i64, columns as i64])];
    device.compile(ir, module).unwrap()[0].launch([rows as u32 / 8, 1, 1], [8, 1, 1], &arguments).unwrap();
    out.read().unwrap().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

fn pairs(samples: &[u64]) -> Vec<[u64; 2]> {
    samples.iter().flat_map(|&a| samples.iter().map(move |&b| [a, b])).collect()
}

fn compare_with_folds(ty: &str, cases: &[Case], samples: &[u64]) {
    let ((ir, module), pairs) = (parse(&kernel(ty, cases)), pairs(samples));
    let ops: Vec<_> =
        module.walk(&ir).filter(|op| op.location(&ir).display(&ir).to_string().contains("\"case\"")).collect();
    let columns = cases.iter().map(|case| case.2).sum();
    let (found, mut wrong, mut compared) = (run(&ir, module.into(), &pairs, columns), Vec::new(), vec![0; ops.len()]);
    for (pair, mut row) in pairs.iter().zip(found.chunks(columns)) {
        for (number, &op) in ops.iter().enumerate() {
            let assumed = |value: Value| {
                let (bits, ty) = (pair[op.operands(&ir).position(|operand| operand == value)?], value.ty(&ir));
                Some(match ty.float_format(&ir) {
                    Some(format) => FloatAttr::new(&ir, Float::from_bits(format, bits.into())).into(),
                    None => IntegerAttr::new(&ir, ty, Int::from_u64(ty.int_width(&ir)?, bits)).into(),
                })
            };
            let (own, folded) =
                (row.split_off(..cases[number].2).unwrap(), FoldContext::assuming(&ir, &assumed).fold(op));
            for (result, &found) in folded.as_ref().and_then(Folded::results).unwrap_or_default().iter().zip(own) {
                let expected = match *result {
                    FoldResult::Value(value) => assumed(value),
                    FoldResult::Constant(constant) => Some(constant),
                };
                let Some(agrees) = expected.and_then(|expected| agrees(&ir, expected, found)) else { continue };
                compared[number] += 1;
                if !agrees {
                    wrong.push(format!(
                        "{} of {:x?} gives {found:x}",
                        cases[number].0,
                        &pair[..op.operands(&ir).len()]
                    ));
                }
            }
        }
    }
    wrong.sort();
    wrong.dedup();
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong[..wrong.len().min(40)].join("\n"));
    assert!(compared.iter().all(|&count| count > 0), "{ty}: some op never folds: {compared:?}");
}

/// There is no answer for poison. A device may drop a NaN's payload.
fn agrees(context: &Context, expected: Attribute, found: u64) -> Option<bool> {
    let Some(expected) = expected.cast::<FloatAttr>(context).map(|float| float.value(context)) else {
        return Some(expected.cast::<IntegerAttr>(context)?.value(context).to_u64()? == found);
    };
    let found = Float::from_bits(expected.format(), found.into());
    Some(expected.bits() == found.bits() || expected.is_nan() && found.is_nan())
}

#[test]
fn integers() {
    for width in [1, 8, 13, 32, 47, 64] {
        let (ty, ones) = (&format!("i{width}"), u64::MAX >> (64 - width));
        let binary = "arith.addi arith.subi arith.muli arith.divui arith.divsi arith.remui arith.remsi arith.ceildivui \
            arith.ceildivsi arith.floordivsi arith.andi arith.ori arith.xori arith.shli arith.shrui arith.shrsi \
            arith.minsi arith.maxsi arith.minui arith.maxui math.ipowi";
        let mut all = cases(binary, "%a, %b", ty, ty);
        all.extend(cases("math.absi math.ctlz math.cttz math.ctpop", "%a", ty, ty));
        for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
            all.extend(cases(&format!("arith.cmpi~{predicate},"), "%a, %b", ty, "i1"));
        }
        all.extend(["s", "u"].map(|sign| (format!("arith.mul{sign}i_extended %a, %b : {ty}"), ty.clone(), 2)));
        for other in [1, 7, 32, 33, 64].into_iter().filter(|&other| other != width) {
            let names = if other < width { "arith.trunci" } else { "arith.extsi arith.extui" };
            all.extend(casts(names, ty, &[&format!("i{other}")]));
        }
        all.extend(casts("arith.sitofp arith.uitofp", ty, &["f32", "f64"]));
        let samples =
            [0, 1, 2, 3, 7, 31, 40, ones, ones - 1, ones - 6 % ones, ones / 2, ones / 2 + 1, 0x9e37_79b9_7f4a_7c15];
        compare_with_folds(ty, &all, &samples.map(|bits| bits & ones));
    }
}

#[test]
fn floats() {
    for (ty, format) in [("f16", FloatFormat::F16), ("f32", FloatFormat::F32), ("f64", FloatFormat::F64)] {
        let binary = "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.minimumf arith.maximumf arith.minnumf \
            arith.maxnumf math.copysign";
        let mut all = cases(binary, "%a, %b", ty, ty);
        all.extend(cases(
            "arith.negf math.absf math.ceil math.floor math.trunc math.round math.roundeven",
            "%a",
            ty,
            ty,
        ));
        all.extend(cases("math.isnan math.isinf math.isfinite math.isnormal", "%a", ty, "i1"));
        for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
            all.extend(cases(&format!("arith.cmpf~{predicate},"), "%a, %b", ty, "i1"));
        }
        all.extend(casts("arith.fptosi arith.fptoui", ty, &["i8", "i32", "i64"]));
        for other in ["f16", "f32", "f64"].into_iter().filter(|&other| other != ty) {
            all.extend(casts(if other < ty { "arith.truncf" } else { "arith.extf" }, ty, &[other]));
        }
        let samples =
            [0.0, -0.0, 0.5, -1.0, 2.5, -3.5, 0.1, 7.0, 200.75, 6e4, 1e9, f64::INFINITY, -f64::INFINITY, f64::NAN];
        let subnormals = [1, 77, 300 | (1 << (format.width() - 1))];
        let samples = samples.map(|value| Float::from_f64(format, value).bits() as u64);
        compare_with_folds(ty, &all, &[&samples[..], &subnormals].concat());
    }
}

#[test]
fn rounding() {
    let ties = [0.5, 1.5, 2.5, 3.5, 1022.5, 1023.5, 8388607.5, 1e9 + 0.5, 1e9 + 1.5, 4503599627370495.5];
    let others = [1e-300, 0.499_999_999_999_999_94, 0.75, 1.0, 2.25, 1e12 + 0.75, 9007199254740991.0, 1e300];
    for (ty, format) in [("f16", FloatFormat::F16), ("f32", FloatFormat::F32), ("f64", FloatFormat::F64)] {
        let samples = ties.iter().chain(&others).flat_map(|&value| [value, -value]);
        let samples: Vec<_> = samples.map(|value| Float::from_f64(format, value).bits() as u64).collect();
        let all = cases("math.ceil math.floor math.trunc math.round math.roundeven", "%a", ty, ty);
        compare_with_folds(ty, &all, &samples);
    }
}

#[test]
fn a_double_is_rounded_to_a_half_only_once() {
    // Ties between two halves, of which the last two are at the ends of their range.
    let ties =
        [1.0 + 0.5_f64.powi(11), 1.0 + 3.0 * 0.5_f64.powi(11), 3.0 * 0.5_f64.powi(25), 0.5_f64.powi(25), 65520.0];
    let near = ties.into_iter().flat_map(|tie| [tie.next_down(), tie, tie.next_up()]);
    let mut samples: Vec<_> = near.flat_map(|value| [value, -value]).map(f64::to_bits).collect();
    samples.extend([f64::MAX.to_bits(), f64::INFINITY.to_bits() + 1, 1]);
    // A cast that is not exact does not fold.
    let (ir, module) = parse(&kernel("f64", &casts("arith.truncf", "f64", &["f16"])));
    let found = run(&ir, module.into(), &samples.iter().map(|&bits| [bits, 0]).collect::<Vec<_>>(), 1);
    for (sample, found) in samples.into_iter().map(f64::from_bits).zip(found) {
        let expected = FloatAttr::new(&ir, Float::from_f64(FloatFormat::F16, sample));
        assert_eq!(agrees(&ir, expected.into(), found), Some(true), "{sample:e} gives {found:#x}");
    }
}
