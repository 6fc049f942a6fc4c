//! What `opt` and `translate` share: each piece of the input is read, verified, run through passes, and written.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use stratir::builtin::ModuleOp;
use stratir::text::PrintOptions;
use stratir::{Context, Diagnostic, Ir, Op, Rewriter, Severity};

use crate::files::Output;
use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::input::{Input, Kind, Piece};
use crate::passes::Passes;
use crate::{Failure, Tool, expectations, printing, report, round_trip};

/// The flags that a session reads.
pub(crate) const FLAGS: &[Flag] =
    &flags::joined::<{ OWN_FLAGS.len() + printing::FLAGS.len() }>(OWN_FLAGS, printing::FLAGS);

const OWN_FLAGS: &[Flag] = &[
    valued("o", "FILE", "Write to FILE, which is replaced only on success"),
    valued("pass-pipeline", "TEXT", "Run a pipeline, such as 'builtin.module(func.func(cse))'"),
    switch("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
    switch("split-input-file", "Treat each piece between `// -----` lines, or =MARKER, as a file"),
    valued("output-split-marker", "MARKER", "Write MARKER between the outputs of those pieces"),
    switch("verify-diagnostics", "Match diagnostics with `expected-error {{...}}` comments"),
    switch("verify-each", "Verify after each pass that changed something; =false turns it off"),
    switch("verify-roundtrip", "Check that the input and the result read back from text and from bytecode"),
    valued("mlir-diagnostic-verbosity-level", "LEVEL", "Report `errors`, also `warnings`, or also `remarks`"),
    switch("mlir-disable-diagnostic-notes", "Report diagnostics without their notes"),
    switch("mlir-print-op-on-diagnostic", "Show the op that a diagnostic is about, in a note"),
    switch("disable-caches", "Parse, verify and write each op by itself, even if others are like it"),
    switch("mlir-disable-threading", "Use one thread"),
    switch("mlir-timing", "Report the time of each step on standard error"),
    switch("help", "Show this"),
];

/// Which diagnostics must be announced by a comment.
#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    Nothing,
    All,
    OnlyExpected,
}

/// Why a module was not written in full.
pub(crate) enum Unwritten {
    Refused(Diagnostic),
    Io(io::Error),
}

impl From<Diagnostic> for Unwritten {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(diagnostic)
    }
}

impl From<io::Error> for Unwritten {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Writes a verified module in some format. It may lower the module first.
pub(crate) type Writer = fn(&Session<'_>, &mut Ir, ModuleOp, &mut dyn Write) -> Result<(), Unwritten>;

/// The [`Writer`] of MLIR's text.
#[cfg(feature = "llvm")]
pub(crate) fn write_mlir(
    session: &Session<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    output: &mut dyn Write,
) -> Result<(), Unwritten> {
    write_text(session, ir, module.into(), output)
}

pub(crate) fn write_text(session: &Session<'_>, ir: &Ir, top: Op, output: &mut dyn Write) -> Result<(), Unwritten> {
    top.write(ir, session.printing, &mut *output)?;
    Ok(writeln!(output)?)
}

pub(crate) struct Session<'a> {
    tool: &'a Tool,
    pub(crate) line: &'a CommandLine,

    passes: Passes<'a>,
    printing: PrintOptions,
    allow_unregistered: bool,
    threaded: bool,
    timing: bool,
    expecting: Expecting,
    /// The kinds of diagnostic that are not reported.
    hidden: &'static [Severity],
    shows_notes: bool,
    shows_ops: bool,
    traces_patterns: bool,
    is_caching: bool,
    checks_round_trip: bool,
    adds_module: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn new(tool: &'a Tool, line: &'a CommandLine) -> Result<Self, Failure> {
        let expecting = match line.text("verify-diagnostics").as_deref() {
            Some("only-expected") => Expecting::OnlyExpected,
            Some("all") => Expecting::All,
            _ if line.switch("verify-diagnostics")? => Expecting::All,
            _ => Expecting::Nothing,
        };
        let hidden: &[Severity] = match line.text("mlir-diagnostic-verbosity-level").as_deref() {
            Some("errors") => &[Severity::Warning, Severity::Remark],
            Some("warnings") => &[Severity::Remark],
            Some("remarks") | None => &[],
            Some(other) => {
                return Err(Failure::new(format_args!(
                    "`--mlir-diagnostic-verbosity-level` is `errors`, `warnings` or `remarks`, not `{other}`"
                )));
            }
        };
        Ok(Self {
            tool,
            line,

            passes: Passes::new(tool, line)?,
            printing: printing::options(line)?,
            allow_unregistered: line.switch("allow-unregistered-dialect")?,
            threaded: !line.switch("mlir-disable-threading")?,
            timing: line.switch("mlir-timing")?,
            expecting,
            hidden,
            shows_notes: !line.switch("mlir-disable-diagnostic-notes")?,
            shows_ops: line.switch("mlir-print-op-on-diagnostic")?,
            traces_patterns: line.switch("trace-patterns")?,
            is_caching: !line.switch("disable-caches")?,
            checks_round_trip: line.switch("verify-roundtrip")?,
            adds_module: !line.switch("no-implicit-module")?,
        })
    }

    fn context(&self) -> Context {
        let mut context = self.tool.context();
        context.allow_unregistered_dialects(self.allow_unregistered).set_threading(self.threaded);
        context.trace_patterns(self.traces_patterns).set_caching(self.is_caching).show_op_on_diagnostic(self.shows_ops);
        context
    }

    /// The diagnostics as the user wants to hear of them.
    fn filtered(&self, all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let shown = all.into_iter().filter(|diagnostic| !self.hidden.contains(&diagnostic.severity()));
        shown.map(|diagnostic| if self.shows_notes { diagnostic } else { diagnostic.without_notes() }).collect()
    }

    /// Reads the input as `kind`, or as what it seems to be, and writes its pieces with `separator` lines between them.
    pub(crate) fn run(&self, kind: Option<Kind>, writer: Writer, separator: &str) -> Result<ExitCode, Failure> {
        let line = self.line;
        let mut input = Input::read(line.input.as_deref(), kind, Context::new().set_threading(self.threaded))?;
        let mut output = Output::open(line.get("o").flatten().map(Path::new))?;
        let marker =
            line.get("split-input-file").map(|_| line.text("split-input-file").filter(|marker| !marker.is_empty()));
        let pieces = match marker {
            Some(marker) => input.split(marker.as_deref().unwrap_or(input.kind.marker())),
            None => vec![input.whole()],
        };
        let separator = line.text("output-split-marker").unwrap_or(separator.into());
        let mut succeeded = true;
        for (index, piece) in pieces.iter().enumerate() {
            let marked = if index > 0 && !separator.is_empty() {
                output.write_with(|output| writeln!(output, "{separator}"))
            } else {
                Ok(())
            };
            let is_last = index + 1 == pieces.len();
            succeeded &= match marked.and_then(|()| self.process(&mut input, piece, writer, &mut output, is_last)) {
                // A closed pipe must not turn an error that was already reported into success.
                Err(Failure::ClosedPipe) if !succeeded => break,
                result => result?,
            };
        }
        if succeeded { output.commit().map(|()| ExitCode::SUCCESS) } else { Err(Failure::Reported) }
    }

    /// Returns whether the piece had no error, or just those that it expects.
    fn process(
        &self,
        input: &mut Input,
        piece: &Piece,
        writer: Writer,
        output: &mut Output,
        is_last: bool,
    ) -> Result<bool, Failure> {
        let (mut context, emitted) = (self.context(), Arc::new(Mutex::new(Vec::new())));
        let sink = Arc::clone(&emitted);
        context.set_diagnostic_handler(move |diagnostic| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic)
        });

        let take_emitted = || std::mem::take(&mut *emitted.lock().unwrap_or_else(PoisonError::into_inner));
        let has_error = |all: &[Diagnostic]| all.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        let (mut ir, mut times) = (Ir::new(context), Vec::new());
        let start = Instant::now();
        let parsed = input.parse(piece, self.line.switch("keep-names")?, &mut ir);
        if is_last && self.expecting == Expecting::Nothing {
            input.release(&ir);
        }
        times.push(("parse".to_owned(), start.elapsed()));
        let transformed = parsed
            .map_err(|error| vec![error])
            .and_then(|module| self.transform(&mut ir, module, input.kind, &mut times));
        let mut diagnostics = take_emitted();
        let module = transformed.map_err(|errors| diagnostics.extend(errors)).ok();

        let mut write = |top: Op, output: &mut dyn Write| {
            let start = Instant::now();
            let written = match top.cast(&ir) {
                Some(module) => writer(self, &mut ir, module, output),
                None => crate::opt::write_op(self, &ir, top, output),
            };
            let refusal = match written {
                Err(Unwritten::Io(error)) => return Err(error),
                Err(Unwritten::Refused(diagnostic)) => Some(diagnostic),
                Ok(()) => None,
            };
            times.push(("print".into(), start.elapsed()));
            Ok(take_emitted().into_iter().chain(refusal).collect::<Vec<_>>())
        };
        let succeeded = if self.expecting == Expecting::Nothing {
            let report_all = |all: Vec<Diagnostic>| {
                let succeeded = !has_error(&all);
                self.filtered(all).into_iter().for_each(|diagnostic| input.report(diagnostic));
                succeeded
            };
            match (report_all(diagnostics), module) {
                (true, Some(module)) => report_all(output.write_with(|output| write(module, output))?),
                (succeeded, _) => succeeded,
            }
        } else {
            // Whether the output is wanted depends on the writer's own diagnostics.
            let mut held = Vec::new();
            if let Some(module) = module {
                diagnostics.extend(write(module, &mut held).map_err(Failure::new)?);
            }
            let diagnostics = self.filtered(diagnostics);
            let problems =
                expectations::mismatches(input, piece, &diagnostics, self.expecting == Expecting::OnlyExpected);
            problems.iter().for_each(report);
            if problems.is_empty() || !has_error(&diagnostics) {
                output.write_with(|output| output.write_all(&held))?;
            }
            problems.is_empty()
        };
        if self.timing {
            report("Time of each step; that of a pass is summed over its threads");
            times.into_iter().for_each(|(step, time)| report(format_args!("{:10.4} s  {step}", time.as_secs_f64())));
        }
        if is_last {
            // The caller is about to exit, and need not wait while the IR is freed.
            _ = std::thread::Builder::new().spawn(move || drop(ir));
        }
        Ok(succeeded)
    }

    /// Returns the op to write, which is the module unless that was implicit and is not wanted.
    fn transform(
        &self,
        ir: &mut Ir,
        module: ModuleOp,
        kind: Kind,
        times: &mut Vec<(String, Duration)>,
    ) -> Result<Op, Vec<Diagnostic>> {
        let mut start = Instant::now();
        let mut lap = |step: &str| times.push((step.into(), std::mem::replace(&mut start, Instant::now()).elapsed()));

        let top = if self.adds_module { Ok(module.into()) } else { module.into_top_op(&mut Rewriter::new(ir)) };
        let top = top.map_err(|error| vec![error])?;
        if !kind.comes_verified()
            && let errors @ [_, ..] = &top.errors(ir)[..]
        {
            return Err(errors.to_vec());
        }
        self.round_trip(ir, top)?;
        lap("verify");
        let passes = self.passes.run(ir, top).map_err(|error| vec![error])?;
        if !self.passes.is_empty() {
            self.round_trip(ir, top)?;
        }
        lap("passes");
        times.extend(passes.entries().map(|(name, time)| (format!("  {name}"), time)));
        Ok(top)
    }

    fn round_trip(&self, ir: &Ir, top: Op) -> Result<(), Vec<Diagnostic>> {
        if !self.checks_round_trip {
            return Ok(());
        }
        top.ensure_valid(ir).and_then(|()| round_trip::verify(ir, top, || self.context())).map_err(|error| vec![error])
    }
}
