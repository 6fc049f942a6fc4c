//! The pipeline that a command line asks for, and the flags that show what it does.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use stratir::builtin::ModuleOp;
use stratir::pass::{Instrumentation, IrPrinting, PassManager, PassRegistry, PassRun, Statistics, Timings};
use stratir::{Diagnostic, Ir, Op, OpHandle, did_you_mean};

use crate::files::Output;
use crate::flags::{CommandLine, Flag, rows, switch, valued};
use crate::{Failure, Tool, report};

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
    valued("mlir-generate-reproducer", "FILE", "Write such a file even if no pass fails"),
    switch("run-reproducer", "Run the pipeline that such a file holds"),
];

/// Reads the arguments of a command that runs passes, and so has [`FLAGS`] beside its own `flags`.
pub(crate) fn command_line(
    arguments: Vec<OsString>,
    flags: &[Flag],
    passes: &PassRegistry,
) -> Result<CommandLine, Failure> {
    let names: Vec<_> = passes.passes().map(|(name, _)| name).collect();
    CommandLine::parse(arguments, &[flags, FLAGS].concat(), &names)
}

/// For a command that goes on to machine code: if its last pass is `-O`, that works at every level, with these options.
#[cfg(feature = "llvm")]
pub(crate) fn optimize_for_cpu(line: &mut CommandLine, passes: &PassRegistry, options: &str) {
    use stratir::pass::Pass;
    let name = stratir_dialects::convert::OptimizeForCpu::new().name();
    let last = line.passes.last_mut().filter(|last| last.0 == "optimize" && last.1.is_empty());
    if let Some(last) = last.filter(|_| passes.passes().any(|pass| pass.0 == name)) {
        *last = (name.into(), options.into());
    }
}

pub(crate) fn pass_rows(passes: &PassRegistry) -> String {
    rows(&passes.passes().map(|(name, summary)| switch(name, summary)).collect::<Vec<_>>())
}

pub(crate) fn help(command: &str, flags: &[Flag], passes: &PassRegistry) -> String {
    let (flags, debugging, passes) = (rows(flags), rows(FLAGS), pass_rows(passes));
    format!(
        "Usage: {command} [options] [passes] [FILE]\n\nWith no FILE, or with `-`, it reads standard input. A flag takes one dash or two.\n\n\
         Options:\n{flags}\nDebugging, on standard error:\n{debugging}\n\
         Passes, which run in the order given and take options as --name='a=1 b=2':\n{passes}"
    )
}

pub(crate) struct Passes<'a> {
    tool: &'a Tool,
    line: &'a CommandLine,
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
            line,
            given: given_pipeline(tool, line, ModuleOp::NAME)?,
            printing: printing(tool, line)?,
            keeps_statistics: line.switch("mlir-pass-statistics")?,
            shows_pipeline: line.switch("dump-pass-pipeline")?,
            reproducer: line.get("mlir-pass-pipeline-crash-reproducer").flatten().map(Path::new),
            is_timed: line.switch("mlir-timing")?,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.given.is_some() && self.line.passes.is_empty() && self.line.get("pass-pipeline").is_none()
    }

    fn pipeline_for(&self, ir: &mut Ir, top: Op) -> Result<PassManager, Diagnostic> {
        let pipeline = match (&self.given, top.cast::<ModuleOp>(ir)) {
            (Some(given), Some(_)) => Ok(given.clone()),
            (None, Some(module)) => {
                PassManager::from_reproducer(ir, module, &self.tool.passes).map_err(|error| error.to_string())
            }
            (_, None) => match given_pipeline(self.tool, self.line, top.name(ir)) {
                Ok(Some(pipeline)) => Ok(pipeline),
                Err(Failure::Message(problem)) => Err(problem),
                _ => Err(NO_MODULE.into()),
            },
        };
        pipeline.map_err(|problem| Diagnostic::error(ir, top.location(ir), problem))
    }

    /// The timings are empty unless they were asked for.
    pub(crate) fn run(&self, ir: &mut Ir, top: impl Into<Op>) -> Result<Timings, Diagnostic> {
        let top = top.into();
        let (mut pipeline, location) = (self.pipeline_for(ir, top)?, top.location(ir));
        pipeline.catch_panics(true).instrument(NotePanic(Arc::clone(&self.tool.has_panicked)));
        if let Some(printing) = &self.printing {
            pipeline.instrument(printing.clone());
        }
        let statistics = self.keeps_statistics.then(Statistics::new).inspect(|totals| _ = pipeline.count_into(totals));
        if self.shows_pipeline {
            report(&pipeline);
        }
        let always_written = self.line.get("mlir-generate-reproducer").flatten().map(Path::new);
        let mut reproducer = String::new();
        if self.reproducer.or(always_written).is_some() {
            let module = top.cast(ir).ok_or_else(|| Diagnostic::error(ir, location, NO_MODULE))?;
            reproducer = pipeline.reproducer(ir, module);
        }
        if let Some(path) = always_written {
            write_reproducer(path, &reproducer).map_err(|problem| Diagnostic::error(ir, location, problem))?;
        }
        let result = match self.is_timed {
            true => pipeline.run_timed(ir, top),
            false => pipeline.run(ir, top).map(|()| Timings::default()),
        };
        if let Some(statistics) = statistics {
            report(format!("Pass statistics report\n{statistics}").trim_end());
        }
        result.map_err(|error| {
            let Some(path) = self.reproducer else { return error };
            let note = match write_reproducer(path, &reproducer) {
                Ok(()) => format!("a reproducer is in `{}`, for `--run-reproducer`", path.display()),
                Err(problem) => problem,
            };
            error.with_note(ir, location, note)
        })
    }
}

const NO_MODULE: &str = "a reproducer needs a module at the top";

fn write_reproducer(path: &Path, text: &str) -> Result<(), String> {
    let written = Output::open(Some(path)).and_then(|mut output| {
        output.write_with(|writer| writer.write_all(text.as_bytes()))?;
        output.commit()
    });
    match written {
        Err(Failure::Message(problem)) => Err(format!("there is no reproducer: {problem}")),
        _ => Ok(()),
    }
}

/// The passes that are given as flags run on an op of the name `top`.
pub(crate) fn given_pipeline(tool: &Tool, line: &CommandLine, top: &str) -> Result<Option<PassManager>, Failure> {
    let (text, first) = (line.text("pass-pipeline"), line.passes.first().map(|pass| pass.0.as_str()));
    let beside =
        |one: &str, other: &str| Err(Failure::new(format_args!("`--{one}` cannot be given beside `--{other}`")));
    if line.switch("run-reproducer")? {
        return first.or(text.map(|_| "pass-pipeline")).map_or(Ok(None), |name| beside(name, "run-reproducer"));
    }
    let mut pipeline = match (text, first) {
        (Some(_), Some(name)) => return beside(name, "pass-pipeline"),
        (Some(text), None) if !text.is_empty() => PassManager::parse(&text, &tool.passes).map_err(Failure::new)?,
        _ => PassManager::new(top),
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
        .options(crate::printing::options(line)?);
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
