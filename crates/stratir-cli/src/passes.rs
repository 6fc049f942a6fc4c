//! The pipeline that a command line asks for, and the flags that show what it does.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use stratir::builtin::ModuleOp;
use stratir::pass::{Instrumentation, IrPrinting, PassManager, PassRun, Statistics, Timings};
use stratir::{Diagnostic, Ir, OpHandle, did_you_mean};

use crate::files::Output;
use crate::flags::{CommandLine, Flag, switch, valued};
use crate::{Failure, Tool, report, session};

/// Every subcommand that runs passes has these.
pub(crate) const FLAGS: &[Flag] = &[
    valued("mlir-print-ir-before", "PASSES", "Show the IR before each of these passes"),
    valued("mlir-print-ir-after", "PASSES", "Show the IR after each of these passes"),
    switch("mlir-print-ir-before-all", "Show the IR before every pass"),
    switch("mlir-print-ir-after-all", "Show the IR after every pass"),
    switch("mlir-print-ir-after-change", "Show the IR after a pass only if it changed something"),
    switch("mlir-print-ir-after-failure", "Show the IR after a pass only if it failed"),
    switch("mlir-print-ir-module-scope", "Show the whole module, not just the op that the pass ran on"),
    switch("mlir-pass-statistics", "Report what each pass counted"),
    switch("trace-patterns", "Report each fold and pattern that is tried, and why it failed"),
    switch("dump-pass-pipeline", "Show the pipeline"),
    switch("keep-names", "Keep the input's %names in locations, and write values with them"),
    valued("mlir-pass-pipeline-crash-reproducer", "FILE", "If a pass fails, write its input and the pipeline to FILE"),
    switch("run-reproducer", "Run the pipeline that such a file holds"),
];

pub(crate) struct Passes<'a> {
    tool: &'a Tool,
    /// Absent if the input brings the pipeline.
    given: Option<PassManager>,
    printing: Option<IrPrinting>,
    keeps_statistics: bool,
    shows_pipeline: bool,
    reproducer: Option<&'a Path>,
    is_timed: bool,
}

struct NotePanic(Arc<AtomicBool>);

impl Instrumentation for NotePanic {
    fn after_pass(&self, run: &PassRun<'_>) {
        if run.has_panicked() {
            self.0.store(true, Ordering::Relaxed);
        }
    }
}

impl<'a> Passes<'a> {
    pub(crate) fn new(tool: &'a Tool, line: &'a CommandLine) -> Result<Self, Failure> {
        Ok(Self {
            tool,
            given: given_pipeline(tool, line)?,
            printing: printing(tool, line)?,
            keeps_statistics: line.switch("mlir-pass-statistics")?,
            shows_pipeline: line.switch("dump-pass-pipeline")?,
            reproducer: line.get("mlir-pass-pipeline-crash-reproducer").flatten().map(Path::new),
            is_timed: line.switch("mlir-timing")?,
        })
    }

    /// The timings are empty unless they were asked for.
    pub(crate) fn run(&self, ir: &mut Ir, module: ModuleOp) -> Result<Timings, Diagnostic> {
        let mut pipeline = match &self.given {
            Some(given) => given.clone(),
            None => PassManager::from_reproducer(ir, module, &self.tool.passes)
                .map_err(|problem| Diagnostic::error(ir, module.location(ir), problem))?,
        };
        pipeline.catch_panics(true).instrument(NotePanic(Arc::clone(&self.tool.has_panicked)));
        if let Some(printing) = &self.printing {
            pipeline.instrument(printing.clone());
        }
        let statistics = self.keeps_statistics.then(Statistics::new).inspect(|totals| _ = pipeline.count_into(totals));
        if self.shows_pipeline {
            report(&pipeline);
        }
        let reproducer = self.reproducer.map(|path| (path, module.location(ir), pipeline.reproducer(ir, module)));
        let result = match self.is_timed {
            true => pipeline.run_timed(ir, module),
            false => pipeline.run(ir, module).map(|()| Timings::default()),
        };
        if let Some(statistics) = statistics {
            report(format!("Pass statistics report\n{statistics}").trim_end());
        }
        result.map_err(|error| match reproducer {
            Some((path, location, text)) => error.with_note(ir, location, write_reproducer(path, &text)),
            None => error,
        })
    }
}

/// Returns what to tell the user.
fn write_reproducer(path: &Path, text: &str) -> String {
    let written = Output::open(Some(path)).and_then(|mut output| {
        output.write_with(|writer| writer.write_all(text.as_bytes()))?;
        output.commit()
    });
    match written {
        Err(Failure::Message(problem)) => format!("there is no reproducer: {problem}"),
        _ => format!("a reproducer is in `{}`, for `--run-reproducer`", path.display()),
    }
}

fn given_pipeline(tool: &Tool, line: &CommandLine) -> Result<Option<PassManager>, Failure> {
    let (text, first) = (line.text("pass-pipeline"), line.passes.first().map(|pass| pass.0.as_str()));
    let beside =
        |one: &str, other: &str| Err(Failure::new(format_args!("`--{one}` cannot be given beside `--{other}`")));
    if line.switch("run-reproducer")? {
        return first.or(text.map(|_| "pass-pipeline")).map_or(Ok(None), |name| beside(name, "run-reproducer"));
    }
    let mut pipeline = match (text, first) {
        (Some(_), Some(name)) => return beside(name, "pass-pipeline"),
        (Some(text), None) if !text.is_empty() => PassManager::parse(&text, &tool.passes).map_err(Failure::new)?,
        _ => PassManager::new(ModuleOp::NAME),
    };
    for (name, options) in &line.passes {
        pipeline.add_named(&tool.passes, name, options).map_err(Failure::new)?;
    }
    pipeline.verify_each(line.switch_or("verify-each", true)?);
    Ok(Some(pipeline))
}

fn printing(tool: &Tool, line: &CommandLine) -> Result<Option<IrPrinting>, Failure> {
    let (before, after) = (named(tool, line, "mlir-print-ir-before")?, named(tool, line, "mlir-print-ir-after")?);
    let (before_all, only_changes, only_failures) = (
        line.switch("mlir-print-ir-before-all")?,
        line.switch("mlir-print-ir-after-change")?,
        line.switch("mlir-print-ir-after-failure")?,
    );
    let after_all = line.switch("mlir-print-ir-after-all")? || after.is_empty() && (only_changes || only_failures);
    let is_wanted = before_all || after_all || !before.is_empty() || !after.is_empty();
    let printing = IrPrinting::new()
        .before_all(before_all)
        .after_all(after_all)
        .only_changes(only_changes)
        .only_failures(only_failures)
        .module_scope(line.switch("mlir-print-ir-module-scope")?)
        .options(session::print_options(line)?);
    let printing = before.into_iter().fold(printing, IrPrinting::before);
    Ok(is_wanted.then(|| after.into_iter().fold(printing, IrPrinting::after)))
}

/// The passes in the lists after `flag`.
fn named(tool: &Tool, line: &CommandLine, flag: &str) -> Result<Vec<&'static str>, Failure> {
    let (lists, known) = (line.texts(flag).collect::<Vec<_>>(), || tool.passes.passes().map(|pass| pass.0));
    let find = |name: &str| {
        let unknown =
            || Failure::new(format_args!("`--{flag}` names the unknown pass `{name}`{}", did_you_mean(name, known())));
        known().find(|&known| known == name).ok_or_else(unknown)
    };
    lists.iter().flat_map(|list| list.split(',')).map(str::trim).map(find).collect()
}
