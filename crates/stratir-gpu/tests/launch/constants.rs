//! A float op gives the same for a constant as for that number in a buffer, which `numbers` and `math` hold to the host.

use std::fmt::Write;

use stratir::num::{Float, FloatFormat};

use crate::{device, parse};

const SAMPLES: [f64; 8] = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 2.0];
const COUNT: usize = SAMPLES.len();
const FORMATS: [FloatFormat; 3] = [FloatFormat::F16, FloatFormat::F32, FloatFormat::F64];

/// `%k` is all the samples, and `%x` is one of them in each lane.
const FROM_BUFFER: &str = "%k = vector.load %in[%c0] : memref<8x!float>, !floats";

/// The ways to a `%k` that a shader compiler can know.
fn constant_forms(bits: &[u64]) -> [String; 6] {
    let each = |line: &dyn Fn(usize) -> String| (0..COUNT).map(line).collect::<Vec<_>>();
    let list = each(&|lane| format!("{:#x}", bits[lane])).join(", ");
    let gather = format!("\n%k = vector.from_elements {} : !floats", each(&|lane| format!("%k{lane}")).join(", "));
    let integers = format!("%n = arith.constant dense<[{list}]> : vector<8x!int>\n");
    [
        format!("%k = arith.constant dense<[{list}]> : !floats"),
        each(&|lane| format!("%k{lane} = arith.constant {:#x} : !float", bits[lane])).join("\n") + &gather,
        format!(
            "%n = arith.constant dense<[{list}]> : !floats %m = arith.negf %n : !floats %k = arith.negf %m : !floats"
        ),
        integers.clone() + "%k = arith.bitcast %n : vector<8x!int> to !floats",
        integers + "%k = vector.bitcast %n : vector<8x!int> to !floats",
        "%table = memref.get_global @table : memref<8x!float> %k = vector.load %table[%c0] : memref<8x!float>, !floats"
            .into(),
    ]
}

/// Each of `names` on each list of operands, as text that defines `%r`.
fn ops(names: &str, operands: &[&str]) -> Vec<String> {
    names.split(' ').flat_map(|name| operands.iter().map(move |list| format!("%r = {name} {list} : !floats"))).collect()
}

/// The bits of the results, by thread, op and lane.
fn run(format: FloatFormat, bits: &[u64], form: &str, ops: &[String]) -> Vec<u64> {
    let (width, size) = (format.width(), format.width() as usize / 8);
    let (out, list) = (format!("memref<8x{}x8x!float>", ops.len()), bits.iter().map(|bits| format!("{bits:#x}")));
    let mut text = format!(
        "!float = f{width} !int = i{width} !floats = vector<8xf{width}>
         gpu.module @m {{ memref.global constant @table : memref<8x!float> = dense<[{}]>
         gpu.func @k(%in: memref<8x!float>, %out: {out}) kernel {{
           %c0 = index.constant 0
           %thread = gpu.thread_id x
           %own = memref.load %in[%thread] : memref<8x!float>
           %x = vector.broadcast %own : !float to !floats
           {form}\n",
        list.collect::<Vec<_>>().join(", ")
    );
    for (row, op) in ops.iter().enumerate() {
        let store = format!("%row = index.constant {row} vector.store %r, %out[%thread, %row, %c0] : {out}, !floats");
        writeln!(text, "scf.execute_region {{ {op} {store} scf.yield }}").unwrap();
    }
    let (ir, module) = parse(&(text + "gpu.return } }"));
    let input: Vec<_> = bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect();
    let input = device().buffer(&input).unwrap();
    let out = device().zeroed_buffer((COUNT * ops.len() * COUNT * size) as u64).unwrap();
    let kernel = device().compile(&ir, module).unwrap().remove(0);
    kernel.launch([1; 3], [COUNT as u32, 1, 1], &[(&input).into(), (&out).into()]).unwrap();
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| (high << 8) | u64::from(byte));
    out.read().unwrap().chunks(size).map(number).collect()
}

/// Tries the first `forms` of the [`constant_forms`].
fn compare(format: FloatFormat, forms: usize, ops: &[String]) {
    let bits = SAMPLES.map(|sample| Float::from_f64(format, sample).bits() as u64);
    let expected = run(format, &bits, FROM_BUFFER, ops);
    for form in &constant_forms(&bits)[..forms] {
        for (index, (found, &expected)) in run(format, &bits, form, ops).into_iter().zip(&expected).enumerate() {
            let are_nan = [found, expected].iter().all(|&bits| Float::from_bits(format, bits.into()).is_nan());
            let (row, k) = (index / COUNT, SAMPLES[index % COUNT]);
            let (op, x) = (&ops[row % ops.len()], SAMPLES[row / ops.len()]);
            assert!(found == expected || are_nan, "{form}\n{op}\nk = {k:?}, x = {x:?}: {found:#x}, not {expected:#x}");
        }
    }
}

const BOTH_WAYS: [&str; 2] = ["%k, %x", "%x, %k"];

#[test]
fn arithmetic_on_every_kind_of_constant() {
    let mut all = ops("arith.addf arith.subf arith.mulf arith.divf arith.minimumf math.copysign", &BOTH_WAYS);
    all.extend(ops("arith.negf", &["%k"]));
    FORMATS.into_iter().for_each(|format| compare(format, 6, &all));
}

#[test]
fn other_exact_ops() {
    let mut all = ops("arith.remf arith.maximumf arith.minnumf arith.maxnumf", &BOTH_WAYS);
    all.extend(ops("math.absf math.ceil math.floor math.trunc math.round math.roundeven", &["%k"]));
    all.extend(
        ops("math.fma math.clampf", &["%k, %x, %x", "%x, %x, %k"])
            .into_iter()
            .map(|op| if op.contains("clampf") { op.replacen(", ", " to [", 1).replace(" :", "] :") } else { op }),
    );
    for predicate in ["oeq", "olt", "ule", "uno"] {
        all.push(format!(
            "%c = arith.cmpf {predicate}, %k, %x : !floats %r = arith.select %c, %k, %x : vector<8xi1>, !floats"
        ));
    }
    FORMATS.into_iter().for_each(|format| compare(format, 1, &all));
}

#[test]
fn functions() {
    let mut all = ops("math.sqrt math.rsqrt math.exp math.exp2 math.log math.log2 math.log10", &["%k"]);
    compare(FloatFormat::F64, 1, &all);
    let names = "math.sin math.cos math.tan math.asin math.acos math.atan math.sinh math.cosh math.tanh math.asinh \
        math.acosh math.atanh math.erf math.erfc math.cbrt math.log1p math.expm1";
    all.extend(ops(names, &["%k"]));
    all.extend(ops("math.atan2 math.powf", &BOTH_WAYS));
    // A driver compiles several small kernels faster than a large one.
    for some in all.chunks(4) {
        [FloatFormat::F16, FloatFormat::F32].into_iter().for_each(|format| compare(format, 1, some));
    }
}
