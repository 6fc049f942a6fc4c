//! Races `stratir` against its peers as whole processes, and times the generated code and the library.

mod arrays;
mod chart;
mod code;
mod editor;
mod irdl;
mod library;
mod measure;
mod races;
mod tensors;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::chart::Chart;
use self::measure::median_costs;
use self::races::RACES;
use crate::module::{Flavor, Module};
use crate::programs::Selection;
use crate::tools::{CLEANUP, ToolOption, target_dir};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Take the median of this many runs of each command
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
    /// Only the races whose names hold this text. The other tables are named `code`, `tensors`, `loops`, `arrays`,
    /// `products`, `library`, `irdl`, `pdl`, `editor` and `gpu`
    #[arg(long, value_name = "TEXT", default_value = "")]
    race: String,
    /// Draw the races on SQLite at O0 here; the manual shows docs/performance.svg [default: target/performance.svg]
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    tool: ToolOption,
    #[command(flatten)]
    folders: arrays::Folders,
}

impl Options {
    fn includes(&self, name: &str) -> bool {
        name.contains(&self.race)
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let has_races = RACES.iter().any(|race| options.includes(race.name));
    let tables = ["code", "tensors", "loops", "arrays", "products", "library", "irdl", "pdl", "editor", "gpu"];
    ensure!(has_races || tables.iter().any(|name| options.includes(name)), "no race's name holds `{}`", options.race);
    let has_code = options.includes("code");
    if has_races || has_code {
        let (tool, scratch) = (options.tool.resolve()?, tempfile::tempdir()?);
        let modules = options.selection.build(&[Flavor::O0, Flavor::O2g])?;
        if has_races {
            report_races(options, &tool, &modules, scratch.path())?;
        }
        if has_code {
            code::race(&tool, &modules, options.runs, scratch.path())?;
        }
    }
    if options.includes("tensors") {
        tensors::race(&options.tool.resolve()?, options.runs, tempfile::tempdir()?.path())?;
    }
    if options.includes("loops") {
        options.folders.race_loops(&options.tool.resolve()?)?;
    }
    if options.includes("arrays") {
        options.folders.race_arrays(&options.tool.resolve()?, options.runs)?;
    }
    if options.includes("products") {
        options.folders.race_products(&options.tool.resolve()?, options.runs, tempfile::tempdir()?.path())?;
    }
    if options.includes("library") {
        library::race(options.runs)?;
    }
    if options.includes("irdl") {
        irdl::race(&options.tool.resolve()?, options.runs, tempfile::tempdir()?.path())?;
    }
    if options.includes("pdl") {
        library::race_patterns()?;
    }
    if options.includes("editor") {
        let modules = options.selection.or_only("lua").build(&[Flavor::O0])?;
        editor::race(&options.tool.resolve()?, &modules, options.runs)?;
    }
    if options.includes("gpu") { crate::gpu::race() } else { Ok(()) }
}

fn report_races(options: &Options, tool: &Path, modules: &[Module], scratch: &Path) -> Result<()> {
    let (cores, mut chart) = (std::thread::available_parallelism()?, Chart::default());
    println!("Whole processes on {cores} cores; runs per median: {}. Cleanup is `{CLEANUP}`.\n", options.runs);
    println!("| Program | Race | Peer | Stratir s | Peer s | Speed-up | Stratir MiB | Peer MiB | Memory |");
    println!("|---|---|---|--:|--:|--:|--:|--:|--:|");
    for module in modules {
        for race in RACES.iter().filter(|race| options.includes(race.name)) {
            let [ours, peer] = median_costs(&race.entrants(tool, module, scratch)?, options.runs)?;
            println!(
                "| {module} | {} | {} | {:.3} | {:.3} | {:.2}x | {:.0} | {:.0} | {:.0}% |",
                race.name,
                race.peer_name(),
                ours.seconds,
                peer.seconds,
                peer.seconds / ours.seconds,
                ours.mebibytes,
                peer.mebibytes,
                100.0 * ours.mebibytes / peer.mebibytes,
            );
            if module.name == "sqlite" && module.flavor == Flavor::O0 {
                chart.add(race.name, ours.seconds, race.peer_name(), peer.seconds);
            }
        }
    }
    if !chart.is_empty() {
        let path = options.chart.clone().unwrap_or_else(|| target_dir().join("performance.svg"));
        let subtitle =
            format!("Wall time of whole processes on {cores} cores. Shorter is better; each race has its own scale.");
        let picture = chart.draw("SQLite, compiled by clang at -O0", &subtitle);
        fs::write(&path, picture).with_context(|| format!("cannot write {}", path.display()))?;
        println!("\nThe chart is in {}.", path.display());
    }
    Ok(())
}
