//! Loads random IRDL into Stratir and mlir-opt, and compares their verdicts and text on random uses of it.

mod dialect;
mod uses;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use self::dialect::Dialect;
use crate::process::parallel_map;
use crate::tools::{MLIR_OPT, ONE_THREAD, ToolOption, target_dir};

const USES_PER_DIALECT: usize = 60;
const MARKER: &str = "// -----\n";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many dialects to try
    #[arg(long, value_name = "N", default_value = "500")]
    count: u64,
    /// The seed of the first
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    tool: ToolOption,
}

/// What both tools made of one dialect.
#[derive(Default)]
struct Agreement {
    is_loaded: bool,
    valid_uses: usize,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (tool, seeds) = (options.tool.resolve()?, Vec::from_iter(options.seed..options.seed + options.count));
    let outcomes = parallel_map(&seeds, |&seed| {
        let folder = target_dir().join(format!("irdl/{seed}"));
        let outcome =
            compare(&tool, seed, &folder).inspect_err(|error| println!("FAIL  {}: {error:#}", folder.display()));
        outcome.and_then(|agreement| Ok(fs::remove_dir_all(&folder).map(|()| agreement)?)).ok()
    });
    let agreed: Vec<_> = outcomes.iter().flatten().collect();
    let loaded = agreed.iter().filter(|agreement| agreement.is_loaded).count();
    let valid: usize = agreed.iter().map(|agreement| agreement.valid_uses).sum();
    let (refused, invalid) = (agreed.len() - loaded, loaded * USES_PER_DIALECT - valid);
    println!("Both loaded {loaded} dialects and refused {refused}. Both accepted {valid} uses and refused {invalid}.");
    ensure!(agreed.len() == seeds.len(), "they disagree on {} dialects", seeds.len() - agreed.len());
    ensure!(valid > 0 && invalid > 0, "too few dialects were tried to see both verdicts");
    Ok(())
}

fn compare(tool: &Path, seed: u64, folder: &Path) -> Result<Agreement> {
    let random = &mut fastrand::Rng::with_seed(seed);
    let dialect = Dialect::random(random);
    let uses: Vec<_> = (0..USES_PER_DIALECT).map(|_| uses::random(&dialect, random)).collect();
    let (definitions, input) = (folder.join("dialect.irdl"), folder.join("uses.mlir"));
    fs::create_dir_all(folder)?;
    fs::write(&definitions, dialect.to_string())?;
    // The first piece is valid if the dialect loads.
    fs::write(&input, format!("module {{}}\n{MARKER}{}", uses.join(MARKER)))?;
    let pieces = |command: &mut Command| -> Result<Vec<String>> {
        let flags = [ONE_THREAD, "--allow-unregistered-dialect", "--split-input-file", "--irdl-file"];
        let output = command.args(flags).arg(&definitions).arg(&input).output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{command:?} ended with {}", output.status);
        Ok(String::from_utf8(output.stdout)?.split(MARKER).map(|piece| piece.trim().into()).collect())
    };
    let (ours, theirs) = (pieces(Command::new(tool).arg("opt"))?, pieces(&mut Command::new(MLIR_OPT))?);
    let is_loaded = !theirs[0].is_empty();
    ensure!(ours[0].is_empty() != is_loaded, "only {} loads it", if is_loaded { MLIR_OPT } else { "Stratir" });
    if !is_loaded {
        return Ok(Agreement::default());
    }
    ensure!(ours.len() == theirs.len(), "the outputs have {} and {} pieces", ours.len(), theirs.len());
    if let Some(index) = (0..uses.len()).find(|index| ours[index + 1] != theirs[index + 1]) {
        bail!("on\n{}\nStratir writes\n{}\nand {MLIR_OPT}\n{}", uses[index], ours[index + 1], theirs[index + 1]);
    }
    Ok(Agreement { is_loaded, valid_uses: ours[1..].iter().filter(|piece| !piece.is_empty()).count() })
}
