//! Makes a random program check itself, so that any back end can run it.

use std::fmt::Write;

use crate::generate::{MAIN_WIDTHS, OBSERVED_TYPES};
use crate::interpret::{Datum, Outcome};

/// What every NaN is compared as. No `f32` has these bits, and the `f64` that has them is a NaN.
const NAN: i64 = -1;

/// The state, and the comparison of one observation with the next that is expected.
const CHECKER: &str = "
memref.global \"private\" @position : memref<index> = dense<0>
memref.global \"private\" @wrong : memref<i32> = dense<0>
func.func private @check(%got: i64) attributes {no_inline} {
  %position = memref.get_global @position : memref<index>
  %at = memref.load %position[] : memref<index>
  %one = arith.constant 1 : index
  %next = arith.addi %at, %one : index
  memref.store %next, %position[] : memref<index>
  %last = arith.constant LAST : index
  %row = arith.minui %at, %last : index
  %table = memref.get_global @expected : TABLE
  %zero = arith.constant 0 : index
  %want = memref.load %table[%row, %zero] : TABLE
  %is_defined = memref.load %table[%row, %one] : TABLE
  %matters = arith.trunci %is_defined : i64 to i1
  scf.if %matters {
    %differs = arith.cmpi ne, %got, %want : i64
    scf.if %differs {
      %wrong = memref.get_global @wrong : memref<i32>
      %status = arith.constant 1 : i32
      memref.store %status, %wrong[] : memref<i32>
    }
  }
  return
}
";

/// The end of `@main`: the status is 1 after a wrong value, and 2 after a wrong number of them.
const VERDICT: &str = "  %position = memref.get_global @position : memref<index>
  %count = memref.load %position[] : memref<index>
  %last = arith.constant LAST : index
  %is_complete = arith.cmpi eq, %count, %last : index
  %wrong = memref.get_global @wrong : memref<i32>
  %status = memref.load %wrong[] : memref<i32>
  %two = arith.constant 2 : i32
  %verdict = arith.select %is_complete, %status, %two : i32
  return %verdict : i32
}
";

/// The bits that `@check` is given, and whether they matter.
fn row(datum: &Datum) -> String {
    let bits = match *datum {
        Datum::Int(bits) => bits as i64,
        Datum::F32(value) => {
            if value.is_nan() {
                NAN
            } else {
                value.to_bits().into()
            }
        }
        Datum::F64(value) => {
            if value.is_nan() {
                NAN
            } else {
                value.to_bits().cast_signed()
            }
        }
        _ => return "[0, 0]".into(),
    };
    format!("[{bits}, 1]")
}

fn observer(ty: &str) -> String {
    let canonical = format!(
        "%is_nan = arith.cmpf uno, %x, %x : {ty}\n  %nan = arith.constant {NAN} : i64\n  \
         %bits = arith.select %is_nan, %nan, %raw : i64"
    );
    let bits = match ty {
        "i64" => "%zero = arith.constant 0 : i64\n  %bits = arith.ori %x, %zero : i64".into(),
        "index" => "%bits = arith.index_cast %x : index to i64".into(),
        "f32" => {
            format!("%word = arith.bitcast %x : f32 to i32\n  %raw = arith.extui %word : i32 to i64\n  {canonical}")
        }
        "f64" => format!("%raw = arith.bitcast %x : f64 to i64\n  {canonical}"),
        _ => format!("%bits = arith.extui %x : {ty} to i64"),
    };
    format!(
        "func.func private @observe_{ty}(%x: {ty}) {{\n  {bits}\n  func.call @check(%bits) : (i64) -> ()\n  return\n}}\n"
    )
}

/// `program`, with a `@main` that calls the old one with each run's arguments, and returns 0 if all goes as expected.
pub(crate) fn standalone(program: &str, results: &[String], runs: &[(Vec<Datum>, Outcome)]) -> String {
    let kept = program.split_inclusive('\n').filter(|line| !line.starts_with("func.func private @observe_"));
    let mut text = kept.collect::<String>().replace("@main(", "@subject(");
    text.extend(OBSERVED_TYPES.map(observer));
    let expected = runs.iter().flat_map(|(_, outcome)| outcome.observed().iter().chain(outcome.results()));
    // The last row takes any observations beyond those that are expected.
    let rows: Vec<_> = expected.chain([&Datum::Poison]).map(row).collect();
    let mut harness =
        format!("{CHECKER}memref.global \"private\" constant @expected : TABLE = dense<[{}]>\n", rows.join(", "));
    harness += "func.func @main() -> i32 {\n";
    let parameters = MAIN_WIDTHS.map(|width| format!("i{width}"));
    for (run, (arguments, _)) in runs.iter().enumerate() {
        let mut names = Vec::new();
        for (index, (argument, ty)) in arguments.iter().zip(&parameters).enumerate() {
            let Datum::Int(bits) = argument else { unreachable!("@main takes integers") };
            _ = writeln!(harness, "  %a{run}_{index} = arith.constant {bits} : {ty}");
            names.push(format!("%a{run}_{index}"));
        }
        let bound = if results.is_empty() { String::new() } else { format!("%r{run}:{} = ", results.len()) };
        let (names, parameters) = (names.join(", "), parameters.join(", "));
        _ = writeln!(harness, "  {bound}func.call @subject({names}) : ({parameters}) -> ({})", results.join(", "));
        for (index, ty) in results.iter().enumerate() {
            _ = writeln!(harness, "  func.call @observe_{ty}(%r{run}#{index}) : ({ty}) -> ()");
        }
    }
    harness += VERDICT;
    text + &harness
        .replace("TABLE", &format!("memref<{}x2xi64>", rows.len()))
        .replace("LAST", &(rows.len() - 1).to_string())
}
