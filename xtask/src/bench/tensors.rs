//! Reading, writing and bufferizing a model of many `linalg` ops, against mlir-opt.

use std::fs;
use std::num::NonZero;
use std::path::Path;

use anyhow::Result;

use super::measure::{Entrant, Streams, median_costs};
use crate::tools::MLIR_OPT;

const OPS: usize = 10_000;
const RACES: [(&str, &[&str]); 2] = [
    ("Read, verify and write", &[]),
    ("The same, and bufferize", &["--one-shot-bufferize=bufferize-function-boundaries"]),
];

pub(super) fn race(tool: &Path, runs: NonZero<usize>, scratch: &Path) -> Result<()> {
    let [model, larger] = ["model.mlir", "larger.mlir"].map(|name| scratch.join(name));
    fs::write(&model, crate::growth::model(OPS))?;
    fs::write(&larger, crate::growth::model(10 * OPS))?;
    println!(
        "\n| {OPS} ops of `linalg` | Stratir s | mlir-opt s | Speed-up | Our time for ten times the ops |\n|---|--:|--:|--:|--:|"
    );
    for (name, flags) in RACES {
        let entrant = |program: &Path, command: &[&str], input: &Path| Entrant {
            program: program.into(),
            arguments: [command, flags].concat().into_iter().map(Into::into).chain([input.into()]).collect(),
            streams: Streams::Output(Some("-o")),
        };
        let entrants = [
            entrant(tool, &["opt"], &model),
            entrant(MLIR_OPT.as_ref(), &[], &model),
            entrant(tool, &["opt"], &larger),
        ];
        let [ours, peer, scaled] = median_costs(&entrants, runs)?.map(|cost| cost.seconds);
        println!("| {name} | {ours:.3} | {peer:.3} | {:.1}x | {:.1}x |", peer / ours, scaled / ours);
    }
    Ok(())
}
