//! What `opt` and `translate` share: each piece of the input is read, verified, run through passes, and written.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use stratir::builtin::ModuleOp;
use stratir::{Context, Diagnostic, Ir, Op, Rewriter};

use crate::files::Output;
use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::input::{Input, Kind, Piece};
use crate::irdl::{self, IrdlFiles};
use crate::passes::Passes;
use crate::reporting::{Emitted, Expecting, Reporting, has_error};
use crate::stopwatch::Stopwatch;
use crate::writers::{self, Unwritten, WriteSettings, Writer};
use crate::{Failure, Tool, expectations, printing, report, round_trip};

/// The flags that a session reads.
pub(crate) const FLAGS: &[Flag] =
    &flags::joined::<{ OWN_FLAGS.len() + printing::FLAGS.len() }>(OWN_FLAGS, printing::FLAGS);

const OWN_FLAGS: &[Flag] = &[
    valued("o", "FILE", "Write to FILE, which is replaced only on success"),
    valued("pass-pipeline", "TEXT", "Run a pipeline, such as 'builtin.module(func.func(cse))'; -p for short"),
    switch("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
    irdl::FLAG,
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

pub(crate) struct Session<'a> {
    tool: &'a Tool,
    line: &'a CommandLine,
    irdl_files: IrdlFiles,
    passes: Passes<'a>,
    writing: WriteSettings<'a>,
    allow_unregistered: bool,
    threaded: bool,
    timing: bool,
    reporting: Reporting,
    shows_ops: bool,
    traces_patterns: bool,
    is_caching: bool,
    checks_round_trip: bool,
    adds_module: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn new(tool: &'a Tool, line: &'a CommandLine) -> Result<Self, Failure> {
        Ok(Self {
            tool,
            line,
            reporting: Reporting::new(line)?,
            irdl_files: IrdlFiles::read(line)?,
            passes: Passes::new(tool, line)?,
            writing: WriteSettings { line, printing: printing::options(line)? },
            allow_unregistered: line.switch("allow-unregistered-dialect")?,
            threaded: !line.switch("mlir-disable-threading")?,
            timing: line.switch("mlir-timing")?,
            shows_ops: line.switch("mlir-print-op-on-diagnostic")?,
            traces_patterns: line.switch("trace-patterns")?,
            is_caching: !line.switch("disable-caches")?,
            checks_round_trip: line.switch("verify-roundtrip")?,
            adds_module: !line.switch("no-implicit-module")?,
        })
    }

    fn context(&self) -> Result<Context, Failure> {
        let mut context = self.irdl_files.load_into(self.tool.context())?;
        context.allow_unregistered_dialects(self.allow_unregistered).set_threading(self.threaded);
        context.trace_patterns(self.traces_patterns).set_caching(self.is_caching).show_op_on_diagnostic(self.shows_ops);
        Ok(context)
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
        let mut context = self.context()?;
        let emitted = Emitted::by(&mut context);
        let (mut ir, mut stopwatch) = (Ir::new(context), Stopwatch::start());
        let expects_nothing = self.reporting.expecting == Expecting::Nothing;
        let parsed = input.parse(piece, self.line.switch("keep-names")?, &mut ir);
        // Expectations are read from the text at the end.
        if is_last && expects_nothing {
            input.release(&ir);
        }
        stopwatch.lap("parse");
        let transformed = parsed
            .map_err(|error| vec![error])
            .and_then(|module| self.transform(&mut ir, module, input.kind, &mut stopwatch));
        let mut diagnostics = emitted.take();
        let top = transformed.map_err(|errors| diagnostics.extend(errors)).ok();

        // Gives the diagnostics that writing leads to.
        let mut write = |top: Op, output: &mut dyn Write| -> io::Result<Vec<Diagnostic>> {
            stopwatch.restart();
            let refusal = self.write(writer, &mut ir, top, output)?;
            stopwatch.lap("print");
            Ok(emitted.take().into_iter().chain(refusal).collect())
        };
        let succeeded = if expects_nothing {
            match (self.reporting.report(input, diagnostics), top) {
                (true, Some(top)) => self.reporting.report(input, output.write_with(|output| write(top, output))?),
                (succeeded, _) => succeeded,
            }
        } else {
            // Whether the output is wanted depends on the writer's own diagnostics.
            let mut held = Vec::new();
            if let Some(top) = top {
                diagnostics.extend(write(top, &mut held).map_err(Failure::new)?);
            }
            let diagnostics = self.reporting.filtered(diagnostics);
            let only_expected = self.reporting.expecting == Expecting::OnlyExpected;
            let problems = expectations::mismatches(input, piece, &diagnostics, only_expected);
            problems.iter().for_each(report);
            if problems.is_empty() || !has_error(&diagnostics) {
                output.write_with(|output| output.write_all(&held))?;
            }
            problems.is_empty()
        };
        if self.timing {
            stopwatch.report();
        }
        if is_last {
            // The caller is about to exit, and need not wait while the IR is freed.
            _ = std::thread::Builder::new().spawn(move || drop(ir));
        }
        Ok(succeeded)
    }

    /// Gives the writer's reason, if it refuses.
    fn write(&self, writer: Writer, ir: &mut Ir, top: Op, output: &mut dyn Write) -> io::Result<Option<Diagnostic>> {
        let written = match top.cast(ir) {
            Some(module) => writer(&self.writing, ir, module, output),
            // Only `opt` can be asked to do without a module.
            None => writers::write_op(&self.writing, ir, top, output),
        };
        match written {
            Ok(()) => Ok(None),
            Err(Unwritten::Refused(diagnostic)) => Ok(Some(diagnostic)),
            Err(Unwritten::Io(error)) => Err(error),
        }
    }

    /// Returns the op to write, which is the module unless that was implicit and is not wanted.
    fn transform(
        &self,
        ir: &mut Ir,
        module: ModuleOp,
        kind: Kind,
        stopwatch: &mut Stopwatch,
    ) -> Result<Op, Vec<Diagnostic>> {
        let top = if self.adds_module { Ok(module.into()) } else { module.into_top_op(&mut Rewriter::new(ir)) };
        let top = top.map_err(|error| vec![error])?;
        if !kind.comes_verified()
            && let errors @ [_, ..] = &top.errors(ir)[..]
        {
            return Err(errors.to_vec());
        }
        self.round_trip(ir, top)?;
        stopwatch.lap("verify");
        let passes = self.passes.run(ir, top).map_err(|error| vec![error])?;
        if !self.passes.is_empty() {
            self.round_trip(ir, top)?;
        }
        stopwatch.lap("passes");
        stopwatch.add_passes(&passes);
        Ok(top)
    }

    fn round_trip(&self, ir: &Ir, top: Op) -> Result<(), Vec<Diagnostic>> {
        if !self.checks_round_trip {
            return Ok(());
        }
        let context = || self.context().ok().expect("the IRDL files were loaded once before");
        top.ensure_valid(ir).and_then(|()| round_trip::verify(ir, top, context)).map_err(|error| vec![error])
    }
}
