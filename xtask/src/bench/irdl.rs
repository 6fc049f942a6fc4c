//! Reading, verifying and writing a million ops of a dialect that is defined in IRDL, against mlir-opt.

use std::fmt::Write;
use std::fs;
use std::num::NonZero;
use std::path::Path;

use anyhow::Result;

use super::measure::{Entrant, Streams, median_costs};
use crate::tools::MLIR_OPT;

const OPS: usize = 1_000_000;

/// It has no formats, since mlir-opt reads and writes only the generic form of such ops.
const DIALECT: &str = r##"
irdl.dialect @pairs {
  irdl.type @pair {
    %f32 = irdl.is f32
    %f64 = irdl.is f64
    %float = irdl.any_of(%f32, %f64)
    irdl.parameters(element: %float)
  }
  irdl.operation @constant {
    %value = irdl.base "#builtin.integer"
    %t = irdl.any
    irdl.attributes {"value" = %value}
    irdl.results(result: %t)
  }
  irdl.operation @join {
    %t = irdl.any
    %pair = irdl.parametric @pairs::@pair<%t>
    irdl.operands(first: %t, second: %t)
    irdl.results(result: %pair)
  }
  irdl.operation @add {
    %pair = irdl.base @pairs::@pair
    irdl.operands(terms: variadic %pair)
    irdl.results(result: %pair)
  }
  irdl.operation @norm {
    %t = irdl.any
    %pair = irdl.parametric @pairs::@pair<%t>
    irdl.operands(input: %pair)
    irdl.results(result: %t)
  }
}"##;
const OPS_PER_ROUND: usize = 4;

/// The name of each input, how many functions it has, and how many distinct constants.
const INPUTS: [(&str, usize, usize); 3] =
    [("1,000 functions", 1000, 100), ("One function", 1, 100), ("1,000 functions, no two constants alike", 1000, OPS)];

fn program(functions: usize, constants: usize) -> String {
    let (mut text, rounds) = (String::new(), OPS / OPS_PER_ROUND / functions);
    for function in 0..functions {
        let float = ["f32", "f64"][function % 2];
        let pair = format!("!pairs.pair<{float}>");
        _ = writeln!(text, "func.func @f{function}(%n0: {float}, %s0: {pair}) {{");
        for round in 1..=rounds {
            let (last, value) = (round - 1, (function * rounds + round) % constants);
            _ = writeln!(text, "  %c{round} = \"pairs.constant\"() {{value = {value} : i32}} : () -> {float}");
            _ = writeln!(text, "  %p{round} = \"pairs.join\"(%c{round}, %n{last}) : ({float}, {float}) -> {pair}");
            _ = writeln!(text, "  %s{round} = \"pairs.add\"(%p{round}, %s{last}) : ({pair}, {pair}) -> {pair}");
            _ = writeln!(text, "  %n{round} = \"pairs.norm\"(%s{round}) : ({pair}) -> {float}");
        }
        text += "  return\n}\n";
    }
    text
}

pub(super) fn race(tool: &Path, runs: NonZero<usize>, scratch: &Path) -> Result<()> {
    let [definitions, input] = ["pairs.irdl", "input.mlir"].map(|name| scratch.join(name));
    fs::write(&definitions, DIALECT)?;
    println!(
        "\n| A million ops of an IRDL dialect | Stratir s | mlir-opt s | Speed-up | Memory |\n|---|--:|--:|--:|--:|"
    );
    for (name, functions, constants) in INPUTS {
        fs::write(&input, program(functions, constants))?;
        let entrant = |program: &Path, command: &[&str]| Entrant {
            program: program.into(),
            arguments: command
                .iter()
                .map(Into::into)
                .chain([definitions.clone().into(), input.clone().into()])
                .collect(),
            streams: Streams::Output(Some("-o")),
        };
        let entrants = [entrant(tool, &["opt", "--irdl-file"]), entrant(MLIR_OPT.as_ref(), &["--irdl-file"])];
        let [ours, peer] = median_costs(&entrants, runs)?;
        let (speed_up, memory) = (peer.seconds / ours.seconds, 100.0 * ours.mebibytes / peer.mebibytes);
        println!("| {name} | {:.3} | {:.3} | {speed_up:.1}x | {memory:.0}% |", ours.seconds, peer.seconds);
    }
    Ok(())
}
