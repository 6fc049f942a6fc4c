//! `opt`: read, verify, run passes, and write.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use stratir::builtin::ModuleOp;
use stratir::pass::PassManager;
use stratir::text::{ParseOptions, PrintOptions};
use stratir::{Diagnostic, Ir, OpHandle, Severity};

use crate::files::{self, Output};
use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::source::{DEFAULT_MARKER, Piece};
use crate::{Failure, Tool, expectations, report};

const FLAGS: &[Flag] = &[
    valued("o", "FILE", "Write to FILE, which is replaced only on success"),
    valued("pass-pipeline", "TEXT", "Run a pipeline, such as 'builtin.module(func.func(cse))'"),
    switch("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
    switch("mlir-print-op-generic", "Write every op in the generic form"),
    switch("mlir-print-debuginfo", "Write locations"),
    switch("mlir-print-local-scope", "Write no aliases"),
    switch("split-input-file", "Treat each piece between `// -----` lines, or =MARKER, as a file"),
    switch("verify-diagnostics", "Match diagnostics with `expected-error {{...}}` comments"),
    switch("verify-each", "Verify after each pass that changed something; =false turns it off"),
    switch("mlir-disable-threading", "Use one thread"),
    switch("mlir-timing", "Report the time of each step on standard error"),
    switch("show-dialects", "List the dialects"),
    switch("help", "Show this"),
    switch("version", "Show the version"),
];

/// Which diagnostics must be announced by a comment.
#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    Nothing,
    All,
    OnlyExpected,
}

struct Session<'a> {
    tool: &'a Tool,
    pipeline: PassManager,
    printing: PrintOptions,
    allow_unregistered: bool,
    threaded: bool,
    timing: bool,
    expecting: Expecting,
}

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let line = CommandLine::parse(arguments, FLAGS, &tool.passes)?;
    if line.switch("help")? {
        return files::print(flags::help(command, FLAGS, &tool.passes));
    } else if line.switch("version")? {
        return files::print(tool.version());
    } else if line.switch("show-dialects")? {
        let context = tool.context();
        let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name(&context)).collect();
        names.sort_unstable();
        return files::print(format!("Available Dialects: {}\n", names.join(",")));
    }
    let session = Session::new(tool, &line)?;
    let (file, text) = files::read(line.input.as_deref())?;
    let mut output = Output::open(line.get("o").flatten().map(Path::new))?;
    let whole = Piece { file: &file, text: &text, first_line: 1 };
    let marker =
        line.get("split-input-file").map(|_| line.text("split-input-file").filter(|marker| !marker.is_empty()));
    let pieces = marker.map_or(vec![whole], |marker| whole.split(marker.as_deref().unwrap_or(DEFAULT_MARKER)));
    let mut succeeded = true;
    for (index, &piece) in pieces.iter().enumerate() {
        let marked = if index > 0 { output.write_with(|writer| writeln!(writer, "{DEFAULT_MARKER}")) } else { Ok(()) };
        succeeded &= match marked.and_then(|()| session.process(piece, &mut output, index + 1 == pieces.len())) {
            // A closed pipe must not turn an error that was already reported into success.
            Err(Failure::ClosedPipe) if !succeeded => break,
            result => result?,
        };
    }
    if succeeded { output.commit().map(|()| ExitCode::SUCCESS) } else { Err(Failure::Reported) }
}

pub(crate) fn pipeline(tool: &Tool, line: &CommandLine) -> Result<PassManager, Failure> {
    let mut pipeline = match (line.text("pass-pipeline"), line.passes.first()) {
        (Some(_), Some((name, _))) => {
            return Err(Failure::new(format_args!("`--{name}` cannot be given beside `--pass-pipeline`")));
        }
        (Some(text), None) if !text.is_empty() => PassManager::parse(&text, &tool.passes).map_err(Failure::new)?,
        _ => PassManager::new(ModuleOp::NAME),
    };
    for (name, options) in &line.passes {
        pipeline.add_named(&tool.passes, name, options).map_err(Failure::new)?;
    }
    pipeline.verify_each(line.switch_or("verify-each", true)?);
    Ok(pipeline)
}

impl<'a> Session<'a> {
    fn new(tool: &'a Tool, line: &CommandLine) -> Result<Self, Failure> {
        let printing = PrintOptions::new()
            .generic(line.switch("mlir-print-op-generic")?)
            .debug_info(line.switch("mlir-print-debuginfo")?)
            .local_scope(line.switch("mlir-print-local-scope")?)
            .assume_verified(line.switch_or("verify-each", true)?);
        let expecting = match line.text("verify-diagnostics").as_deref() {
            Some("only-expected") => Expecting::OnlyExpected,
            Some("all") => Expecting::All,
            _ if line.switch("verify-diagnostics")? => Expecting::All,
            _ => Expecting::Nothing,
        };
        Ok(Self {
            tool,
            pipeline: pipeline(tool, line)?,
            printing,
            allow_unregistered: line.switch("allow-unregistered-dialect")?,
            threaded: !line.switch("mlir-disable-threading")?,
            timing: line.switch("mlir-timing")?,
            expecting,
        })
    }

    /// Returns whether the piece had no error, or just those that it expects.
    fn process(&self, piece: Piece<'_>, output: &mut Output, is_last: bool) -> Result<bool, Failure> {
        let (mut context, emitted) = (self.tool.context(), Arc::new(Mutex::new(Vec::new())));
        let sink = Arc::clone(&emitted);
        context.set_diagnostic_handler(move |diagnostic| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic)
        });
        context.allow_unregistered_dialects(self.allow_unregistered).set_threading(self.threaded);
        let (mut ir, mut times) = (Ir::new(context), Vec::new());
        let transformed = self.transform(&mut ir, piece, &mut times);
        let mut diagnostics = std::mem::take(&mut *emitted.lock().unwrap_or_else(PoisonError::into_inner));
        let module = transformed.map_err(|errors| diagnostics.extend(errors)).ok();
        let has_error = diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        let succeeded = if self.expecting == Expecting::Nothing {
            diagnostics
                .into_iter()
                .for_each(|diagnostic| report(diagnostic.with_source_from(piece.file, piece.text, piece.first_line)));
            !has_error
        } else {
            expectations::mismatches(piece, &diagnostics, self.expecting == Expecting::OnlyExpected)
                .into_iter()
                .map(report)
                .count()
                == 0
        };
        if let Some(module) = module.filter(|_| succeeded || !has_error) {
            let start = Instant::now();
            output.write_with(|writer| module.write(&ir, self.printing, writer).and_then(|()| writeln!(writer)))?;
            times.push(("print".into(), start.elapsed()));
        }
        if self.timing {
            report("Time of each step; that of a pass is summed over its threads");
            times.into_iter().for_each(|(step, time)| report(format_args!("{:10.4} s  {step}", time.as_secs_f64())));
        }
        if is_last {
            // The caller is about to exit, and need not wait while the IR is freed.
            std::thread::spawn(move || drop(ir));
        }
        Ok(succeeded)
    }

    fn transform(
        &self,
        ir: &mut Ir,
        piece: Piece<'_>,
        times: &mut Vec<(String, Duration)>,
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        let mut start = Instant::now();
        let mut lap = |step: &str| times.push((step.into(), std::mem::replace(&mut start, Instant::now()).elapsed()));
        let options = ParseOptions::new(piece.file).first_line(piece.first_line).verify(false);
        let module = ir.parse_with(piece.text, &options).map_err(|error| vec![error])?;
        lap("parse");
        if let errors @ [_, ..] = &module.errors(ir)[..] {
            return Err(errors.to_vec());
        }
        lap("verify");
        if self.timing {
            let passes = self.pipeline.run_timed(ir, module).map_err(|error| vec![error])?;
            lap("passes");
            times.extend(passes.entries().map(|(name, time)| (format!("  {name}"), time)));
        } else {
            self.pipeline.run(ir, module).map_err(|error| vec![error])?;
        }
        Ok(module)
    }
}
