//! `reduce`: shrink an input, and its pipeline, while a test still succeeds.
//!
//! A [`Case`] is an input that the test accepts. The [`plan`] lists the steps that may give a smaller one, a
//! [`Laboratory`] tries one step, and the [`search`] runs several at once.

mod case;
mod edits;
mod judge;
mod laboratory;
mod plan;
mod process;
mod progress;
mod search;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use stratir::builtin::ModuleOp;
use stratir::pass::PassManager;
use stratir::{Ir, OpHandle};

use self::case::{Case, Form};
use self::judge::{Judge, OwnTool};
use self::laboratory::Laboratory;
use self::progress::Progress;
use crate::files::Output;
use crate::flags::{CommandLine, Flag, rows, switch, valued};
use crate::input::Input;
use crate::irdl::{self, IrdlFiles};
use crate::{Failure, Tool, files, passes, signals};

/// Stands for the subcommand in a tool that has none.
pub(crate) const FLAG: &str = "--reduce";

pub(crate) const FLAGS: &[Flag] = &[
    valued("test", "COMMAND", "A shell command that succeeds while the file $1, and the pipeline $2, show the fault"),
    valued("o", "FILE", "Keep the best result so far in FILE, and not in NAME.reduced.mlir beside the input"),
    valued("pass-pipeline", "TEXT", "Shrink this pipeline too; -p for short. Passes may be given as flags instead"),
    switch("run-reproducer", "Shrink the pipeline that the input holds too"),
    irdl::FLAG,
    valued("jobs", "N", "Run N tests at once, and not one for each processor"),
    valued("timeout", "SECONDS", "Stop a test after this long, and count it as failed"),
    switch("allow-unregistered-dialect", "Let the pipeline's input hold unknown dialects, if there is no `--test`"),
    switch("quiet", "Show no progress"),
    switch("help", "Show this"),
];

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let pass_names: Vec<_> = tool.passes.passes().map(|(name, _)| name).collect();
    let line = CommandLine::parse(arguments, FLAGS, &pass_names)?;
    if line.switch("help")? {
        return files::print(format!(
            "Usage: {command} FILE --test=COMMAND [options] [passes]\n\n\
             It shrinks FILE while COMMAND succeeds. With passes and no test, it shrinks both while they fail alike.\n\n\
             Options:\n{}",
            rows(FLAGS)
        ));
    }
    let jobs = match line.text("jobs") {
        Some(text) => text.parse().map_err(|_| not_positive("jobs", &text))?,
        None => std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
    };
    let timeout = line.text("timeout").map(|text| parse_seconds(&text).ok_or_else(|| not_positive("timeout", &text)));
    let (timeout, is_quiet) = (timeout.transpose()?, line.switch("quiet")?);

    let mut context = IrdlFiles::read(&line)?.load_into(tool.context())?;
    context.allow_unregistered_dialects(true).set_threading(false).set_diagnostic_handler(drop);
    let input = Input::read(line.input.as_deref(), None, &context)?;
    let mut ir = Ir::new(context);
    let parsed = input.parse(&input.whole(), false, &mut ir);
    let module = parsed.and_then(|module| module.ensure_valid(&ir).map(|()| module)).map_err(|error| {
        input.report(error);
        Failure::Reported
    })?;
    let pipeline = pipeline(tool, &line, &mut ir, module)?;
    let own_tool = OwnTool::new(&tool.launcher, &line, !command.ends_with(FLAG))?;
    let judge = Judge::new(&line, pipeline.is_some())?;

    let forms = Form::all_for(input.kind, pipeline.is_some());
    let name = Path::new(line.input.as_deref().and_then(Path::file_stem).unwrap_or("stdin".as_ref()));
    let mut destination = Destination::open(&line, name, forms[0])?;
    let mut progress = Progress::start(is_quiet);
    // Tests must be stopped, and the scratch folder removed, before a signal ends the process.
    signals::without_interruption(|| {
        let mut laboratory = Laboratory::new(Arc::clone(ir.context()), name, own_tool, judge, timeout)?;
        let first = laboratory.first_case(ir, module, pipeline, &forms)?;
        let best = search::run(&laboratory, first, jobs, &mut progress, |case| destination.update(case))?;
        let name = destination.finish(&best)?;
        progress.finish(&best, &name);
        Ok(ExitCode::SUCCESS)
    })
}

fn parse_seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|time| !time.is_zero())
}

fn not_positive(flag: &str, text: &str) -> Failure {
    Failure::new(format_args!("`--{flag}` is a number above 0, not `{text}`"))
}

/// The pipeline to shrink, if there is one.
fn pipeline(tool: &Tool, line: &CommandLine, ir: &mut Ir, module: ModuleOp) -> Result<Option<PassManager>, Failure> {
    let pipeline = match passes::given_pipeline(tool, line, ModuleOp::NAME)? {
        Some(given) => given,
        None => PassManager::from_reproducer(ir, module, &tool.passes).map_err(Failure::new)?,
    };
    Ok(Some(pipeline).filter(|pipeline| pipeline.pass_count() > 0))
}

/// Where the result goes.
struct Destination {
    path: PathBuf,
    /// A pipe or a terminal, which gets only the last result.
    stream: Option<Output>,
}

impl Destination {
    fn open(line: &CommandLine, name: &Path, form: Form) -> Result<Self, Failure> {
        let input = line.input.as_deref();
        let default = || input.unwrap_or(name).with_file_name(name).with_added_extension("reduced");
        let path = line.get("o").flatten().map(PathBuf::from);
        let path = path.unwrap_or_else(|| default().with_added_extension(form.extension()));
        let output = Output::open_other_than(Some(&path), input)?;
        Ok(Self { path, stream: Some(output).filter(|output| !output.is_file()) })
    }

    fn update(&mut self, case: &Case) -> Result<(), Failure> {
        if self.stream.is_some() { Ok(()) } else { write(Output::open(Some(&self.path))?, case) }
    }

    /// Returns the name to show.
    fn finish(self, case: &Case) -> Result<String, Failure> {
        self.stream.map_or(Ok(()), |stream| write(stream, case))?;
        Ok(self.path.display().to_string())
    }
}

fn write(mut output: Output, case: &Case) -> Result<(), Failure> {
    output.write_with(|writer| writer.write_all(&case.file))?;
    output.commit()
}
