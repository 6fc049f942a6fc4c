//! Runs arithmetic before and after the passes that expand it: on every operand of a narrow type, and on edge cases and
//! seeded random operands of the others.
#![cfg(all(feature = "dialects", feature = "jit", target_arch = "x86_64", target_os = "linux"))]

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use stratir::num::{Float, FloatFormat, Rounding};

fn stratir(arguments: &[&str], input: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    let mut child = command.args(arguments).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "`stratir {}` failed", arguments.join(" "));
    String::from_utf8(output.stdout).unwrap()
}

fn random_numbers(mut state: u128) -> impl Iterator<Item = u128> {
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
        state ^ state >> 67
    })
}

const PRINT: &str = r#"
    llvm.mlir.global internal constant @format("%llx\0A\00")
    llvm.func @printf(!llvm.ptr, ...) -> i32
    llvm.func @print(%value: i64) {
      %format = llvm.mlir.addressof @format : !llvm.ptr
      %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
      llvm.return
    }
"#;

/// A program that prints, for each case, a hash of what it gives for each pair of `operands`. A case computes `%r` from
/// `%a` and `%b`, all of the type `T`, which has `width` bits. The hash is made of `llvm` ops, which no pass here changes.
fn hashing_program(width: u32, operands: &[u128], cases: &[String]) -> String {
    let (count, mask) = (operands.len(), u128::MAX >> (128 - width));
    let operands: Vec<_> = operands.iter().map(|operand| operand & mask).collect();
    let mut text = format!("{PRINT} memref.global @operands : memref<{count}xT> = dense<{operands:?}>\n");
    let mut calls = String::new();
    for (number, case) in cases.iter().enumerate() {
        write!(
            text,
            "func.func @case{number}(%a: T, %b: T) -> T {{ {case} \n return %r : T }}
             func.func @hash{number}() {{
               %operands = memref.get_global @operands : memref<{count}xT>
               %first = arith.constant 0 : index
               %count = arith.constant {count} : index
               %pairs = arith.muli %count, %count : index
               %one = arith.constant 1 : index
               %cell = memref.alloca() : memref<i192>
               %prime = llvm.mlir.constant(1099511628211 : i192) : i192
               memref.store %prime, %cell[] : memref<i192>
               scf.for %pair = %first to %pairs step %one {{
                 %i = arith.divui %pair, %count : index
                 %j = arith.remui %pair, %count : index
                 %a = memref.load %operands[%i] : memref<{count}xT>
                 %b = memref.load %operands[%j] : memref<{count}xT>
                 %r = func.call @case{number}(%a, %b) : (T, T) -> T
                 %wide = llvm.zext %r : T to i192
                 %old = memref.load %cell[] : memref<i192>
                 %scaled = llvm.mul %old, %prime : i192
                 %new = llvm.add %scaled, %wide : i192
                 memref.store %new, %cell[] : memref<i192>
               }}
               %hash = memref.load %cell[] : memref<i192>
               %shift = llvm.mlir.constant(128 : i192) : i192
               %top = llvm.lshr %hash, %shift : i192
               %mixed = llvm.xor %top, %hash : i192
               %short = llvm.trunc %mixed : i192 to i64
               llvm.call @print(%short) : (i64) -> ()
               return
             }}\n"
        )
        .unwrap();
        writeln!(calls, "call @hash{number}() : () -> ()").unwrap();
    }
    let sized = |text: String| text.replace('T', &format!("i{width}")).replace('H', &format!("i{}", width / 2));
    sized(format!("{text} func.func @main() {{ {calls} return }}"))
}

/// Checks that `pass` changes no result, and leaves no line in the cases for which `is_left_over` holds.
fn check_pass(pass: &str, width: u32, operands: &[u128], cases: &[String], is_left_over: impl Fn(&str) -> bool) {
    let before = hashing_program(width, operands, cases);
    let after = stratir(&["opt", pass], &before);
    let bodies = after.split("func.func @").filter(|body| body.starts_with("case"));
    assert_eq!(bodies.flat_map(str::lines).find(|line| is_left_over(line)), None);
    let [wanted, given] = [before, after].map(|program| stratir(&["run"], &program));
    assert_eq!([wanted.lines().count(), given.lines().count()], [cases.len(); 2]);
    for ((wanted, given), case) in wanted.lines().zip(given.lines()).zip(cases) {
        assert_eq!(wanted, given, "`{pass}` changes, for i{width}, the result of {case}");
    }
}

fn edge_integers(width: u32) -> Vec<u128> {
    let powers =
        [0, 1, width / 4, width / 2 - 1, width / 2, width / 2 + 1, width - 2, width - 1].map(|bit| 1u128 << bit);
    let edges = powers.into_iter().flat_map(|power| [power, power - 1, power + 1, power.wrapping_neg()]);
    // These are just above a tie of `f32` or `f64`, so they show a conversion that rounds twice.
    let ties =
        [24, 53].into_iter().filter(|&bits| bits + 2 < width).map(|bits| (1 << bits | 1) << (width - 2 - bits) | 1);
    let random = random_numbers(width.into()).take(24).map(|bits| bits >> (128 - width) >> (bits % u128::from(width)));
    edges.chain(ties).chain(random).chain(random_numbers(1).take(8)).collect()
}

/// Divisions by `%b`, or by 1 where that would be undefined.
fn divisions(names: &[&str], width: u32) -> Vec<String> {
    let case = |name: &&str| {
        let overflow = if name.ends_with("si") { "llvm.and %least, %minus" } else { "llvm.xor %least, %least" };
        format!(
            "%zero = llvm.mlir.constant(0 : T) : T
             %one = llvm.mlir.constant(1 : T) : T
             %ones = llvm.mlir.constant(-1 : T) : T
             %min = llvm.mlir.constant({} : T) : T
             %least = llvm.icmp \"eq\" %a, %min : T
             %minus = llvm.icmp \"eq\" %b, %ones : T
             %none = llvm.icmp \"eq\" %b, %zero : T
             %overflows = {overflow} : i1
             %bad = llvm.or %none, %overflows : i1
             %divisor = llvm.select %bad, %one, %b : i1, T
             %r = arith.{name} %a, %divisor : T",
            1u128 << (width - 1)
        )
    };
    names.iter().map(case).collect()
}

fn plain(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("%r = arith.{name} %a, %b : T")).collect()
}

const ROUNDED_DIVISIONS: [&str; 3] = ["ceildivui", "ceildivsi", "floordivsi"];
const EXTREMES: [&str; 4] = ["maxsi", "maxui", "minsi", "minui"];

#[test]
fn expanded_integer_ops_give_the_same() {
    let is_left_over = |line: &str| ROUNDED_DIVISIONS.iter().chain(&EXTREMES).any(|name| line.contains(name));
    for (width, operands) in [(2, (0..4).collect()), (8, (0..256).collect()), (64, edge_integers(64))] {
        let cases = [divisions(&ROUNDED_DIVISIONS, width), plain(&EXTREMES)].concat();
        check_pass("--arith-expand", width, &operands, &cases, is_left_over);
    }
}

#[test]
fn expanded_float_extremes_keep_nan_and_the_order_of_zeros() {
    let values = [0.0, -0.0, 1.0, -1.0, 1e-45, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let operands = values.map(|value| u128::from(value.to_bits()));
    let case = |(name, exact): (&str, &str)| {
        // Where a NaN is skipped the machine may give either zero, so that case is taken from the op that orders them.
        format!(
            "%x = arith.bitcast %a : T to f32
             %y = arith.bitcast %b : T to f32
             %own = arith.{name} %x, %y : f32
             %exact = arith.{exact} %x, %y : f32
             %tie = arith.cmpf oeq, %x, %y : f32
             %z = arith.select %tie, %exact, %own : f32
             %bits = arith.bitcast %z : f32 to T
             %nan = arith.cmpf uno, %z, %z : f32
             %code = arith.constant 7 : T
             %r = arith.select %nan, %code, %bits : T"
        )
    };
    let cases = [("maximumf", "maximumf"), ("minimumf", "minimumf"), ("maxnumf", "maximumf"), ("minnumf", "minimumf")];
    check_pass("--arith-expand", 32, &operands, &cases.map(case), |line| line.contains("umf "));
}

fn wide_cases(width: u32) -> Vec<String> {
    let mut cases = plain(&["addi", "subi", "muli", "andi", "ori", "xori"]);
    cases.extend(plain(&EXTREMES));
    cases.extend(divisions(&["divui", "divsi", "remui", "remsi"], width));
    cases.extend(divisions(&ROUNDED_DIVISIONS, width));
    let mask = format!("%mask = arith.constant {} : T  %n = arith.andi %b, %mask : T", width - 1);
    cases.extend(["shli", "shrui", "shrsi"].map(|name| format!("{mask}  %r = arith.{name} %a, %n : T")));
    let predicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    cases.extend(predicates.map(|name| format!("%c = arith.cmpi {name}, %a, %b : T  %r = arith.extsi %c : i1 to T")));
    cases.extend(["absi", "ctlz", "cttz", "ctpop"].map(|name| format!("%r = math.{name} %a : T")));
    for name in ["mului_extended", "mulsi_extended"] {
        cases.extend(["%r, %other", "%other, %r"].map(|results| format!("{results} = arith.{name} %a, %b : T")));
    }
    cases.push("%s, %c = arith.addui_extended %a, %b : T, i1  %r = arith.select %c, %s, %a : T".into());
    cases
        .extend(["extui", "extsi"].map(|name| format!("%h = arith.trunci %a : T to H  %r = arith.{name} %h : H to T")));
    for (there, back) in [("index_cast", "index_castui"), ("index_castui", "index_cast")] {
        cases.push(format!(
            "%i = arith.{there} %a : T to index  %k = arith.constant 5 : index  %j = arith.shrsi %i, %k : index
             %r = arith.{back} %j : index to T"
        ));
    }
    for (float, sign) in [("f32", 'u'), ("f32", 's'), ("f64", 'u'), ("f64", 's')] {
        cases.push(format!(
            "%f = arith.{sign}itofp %a : T to {float}  %k = arith.constant 0.5 : {float}  %g = arith.mulf %f, %k : {float}
             %e = arith.subf %g, %g : {float}  %z = arith.cmpf oeq, %e, %e : {float}
             %h = arith.select %z, %g, %k : {float}  %r = arith.fpto{sign}i %h : {float} to T"
        ));
    }
    cases.push(
        "%k = arith.constant dense<[3, -2, 5]> : vector<3xT>  %v = vector.from_elements %a, %b, %a : vector<3xT>
         %p = arith.muli %v, %k : vector<3xT>  %w = vector.broadcast %b : T to vector<3xT>
         %c = arith.cmpi slt, %p, %w : vector<3xT>  %s = arith.select %c, %p, %v : vector<3xi1>, vector<3xT>
         %t = vector.shuffle %s, %k [2, 4, 1] : vector<3xT>, vector<3xT>  %e = vector.extract %p[1] : T from vector<3xT>
         %u = vector.insert %e, %t[1] : T into vector<3xT>  %r = vector.reduction <add>, %u, %a : vector<3xT> into T"
            .into(),
    );
    cases.push(
        "%one = arith.constant 1 : T  %three = arith.constant 3 : T  %end = arith.addi %a, %three : T
         %sum = scf.for %i = %a to %end step %one iter_args(%s = %b) -> T : T {
           %t = arith.muli %s, %i : T
           scf.yield %t : T
         }
         %c = arith.cmpi ult, %a, %b : T
         cf.cond_br %c, ^join(%sum : T), ^join(%end : T)
         ^join(%r: T):"
            .into(),
    );
    if width == 64 {
        cases.push(
            "%f = arith.bitcast %a : T to f64  %g = arith.negf %f : f64  %r = arith.bitcast %g : f64 to T".into(),
        );
    }
    cases
}

/// The `llvm` ops of a division's case keep their types, so only what could not be glue for those counts as left over.
fn check_wide(width: u32, widest: u32, operands: &[u128]) {
    let glue = ["llvm.", "arith.constant", "arith.shrui", "arith.shli", "arith.ori", "arith.extui", "arith.trunci"];
    let is_left_over = |line: &str| {
        let mut words = line.split(|letter: char| !letter.is_ascii_alphanumeric() || letter == 'x');
        let is_wide = |word: &str| word.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()) > Some(widest);
        words.any(is_wide) && !glue.iter().any(|name| line.contains(name))
    };
    let pass = format!("--arith-emulate-wide-int=widest-int-supported={widest}");
    check_pass(&pass, width, operands, &wide_cases(width), is_left_over);
}

#[test]
fn halves_give_the_same_for_every_pair_of_bytes() {
    check_wide(8, 4, &(0..256).collect::<Vec<_>>());
}

#[test]
fn halves_of_two_bits_give_the_same() {
    check_wide(4, 2, &(0..16).collect::<Vec<_>>());
}

#[test]
fn halves_of_64_bits_give_the_same() {
    check_wide(64, 32, &edge_integers(64));
}

#[test]
fn quarters_give_the_same() {
    check_wide(128, 32, &edge_integers(128));
}

/// The bits of what the expanded `conversion` from `%x` to `%y` gives for each of `inputs`.
fn convert_all(conversion: &str, from: FloatFormat, to: FloatFormat, inputs: &[Float]) -> Vec<u128> {
    let (count, bits): (_, Vec<_>) = (inputs.len(), inputs.iter().map(|input| input.bits()).collect());
    let (old, new, from, to) = (from.width(), to.width(), from.keyword(), to.keyword());
    let program = format!(
        "{PRINT} memref.global @inputs : memref<{count}xi{old}> = dense<{bits:?}>
         func.func @main() {{
           %inputs = memref.get_global @inputs : memref<{count}xi{old}>
           scf.forall (%i) in ({count}) {{
             %bits = memref.load %inputs[%i] : memref<{count}xi{old}>
             %x = arith.bitcast %bits : i{old} to {from}
             %y = {conversion} : {from} to {to}
             %result = arith.bitcast %y : {to} to i{new}
             %index = arith.index_castui %result : i{new} to index
             %wide = arith.index_castui %index : index to i64
             llvm.call @print(%wide) : (i64) -> ()
           }}
           return
         }}"
    );
    let expand = "--arith-expand=include-bf16 include-f8e8m0 include-f4e2m1";
    let output = stratir(&["run", expand, "--canonicalize"], &program);
    output.lines().map(|line| u128::from_str_radix(line, 16).unwrap()).collect()
}

fn check_conversion(conversion: &str, inputs: &[Float], to: FloatFormat, rounding: Rounding) {
    let outputs = convert_all(conversion, inputs[0].format(), to, inputs);
    assert_eq!(outputs.len(), inputs.len());
    for (input, bits) in inputs.iter().zip(outputs) {
        let wanted = input.convert_with(to, rounding).0;
        let is_right = bits == wanted.bits() || wanted.is_nan() && Float::from_bits(to, bits).is_nan();
        assert!(is_right, "`{conversion}` of {:#x} to {to:?} gives {bits:#x}, not {:#x}", input.bits(), wanted.bits());
    }
}

#[test]
fn small_floats_convert_as_the_folds_do() {
    let modes = [
        ("", Rounding::NearestEven),
        ("to_nearest_away", Rounding::NearestAway),
        ("toward_zero", Rounding::TowardZero),
        ("upward", Rounding::Upward),
        ("downward", Rounding::Downward),
    ];
    // With the leading bits of the fraction and its last one, these are every value, tie and neighbour that matters.
    let fractions = [0, 1, 0x7FFF, 0x8000, 0x8001, 0x1_8000, 0x1F_FFFF, 0x20_0000, 0x20_0001, 0x3F_FFFF, 0x40_0000];
    let fractions = [&fractions[..], &[0x40_0001, 0x5F_FFFF, 0x60_0000, 0x60_0001, 0x7F_8000, 0x7F_FFFF]].concat();
    let bits = (0..512).flat_map(|leading| fractions.iter().map(move |fraction| leading << 23 | fraction));
    let singles: Vec<_> = bits.map(|bits| Float::from_bits(FloatFormat::F32, bits)).collect();
    let near = singles
        .iter()
        .map(|single| single.convert(FloatFormat::F64).0.bits())
        .flat_map(|bits| [bits + 1, bits.max(1) - 1, bits]);
    let doubles = near.chain([1e300, -1e300].map(|huge: f64| huge.to_bits().into()));
    let doubles: Vec<_> = doubles.map(|bits| Float::from_bits(FloatFormat::F64, bits)).collect();
    for small in [FloatFormat::Bf16, FloatFormat::F8E8M0Fnu, FloatFormat::F4E2M1Fn] {
        let all: Vec<_> = (0..1 << small.width()).map(|bits| Float::from_bits(small, bits)).collect();
        check_conversion("arith.extf %x", &all, FloatFormat::F32, Rounding::NearestEven);
        for (mode, rounding) in modes {
            check_conversion(&format!("arith.truncf %x {mode}"), &singles, small, rounding);
            check_conversion(&format!("arith.truncf %x {mode}"), &doubles, small, rounding);
        }
    }
}
