//! Measures how time and memory grow with each shape of input, and checks the refusals past the limits.

mod data;
mod graphs;
mod nests;
mod straight;
mod symbols;

use std::fs;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{self, first_lines};
use crate::tools::{EMIT_BYTECODE, OPTIMIZE, ToolOption};

/// Ten times the size should cost at most this many times as much.
const MOST_GROWTH: f64 = 15.0;

/// Below this many seconds, a ratio is mostly noise.
const MEASURABLE: f64 = 0.1;

/// Runs its arguments within 4 GB of address space and `$0` seconds of CPU time. Its last two lines on standard error
/// are the peak memory, and the user and system time.
const MEASURE: &str = r#"ulimit -v 4000000 -t "$0"; TIMEFORMAT='%3U %3S'; time /usr/bin/time --quiet --format=%M "$@""#;

const OPT: [&str; 2] = ["opt", "--allow-unregistered-dialect"];

/// The step whose input is converted to bytecode beforehand.
const FROM_BYTECODE: &str = "from-bytecode";

/// The name of each step, and its flags. Each also reads, verifies and writes.
const STEPS: &[(&str, &[&str])] = &[
    ("-O", &[OPTIMIZE]),
    ("text", &[]),
    ("generic", &["--mlir-print-op-generic"]),
    ("locations", &["--mlir-print-debuginfo"]),
    ("to-bytecode", &[EMIT_BYTECODE]),
    (FROM_BYTECODE, &[EMIT_BYTECODE]),
    ("canonicalize", &["--canonicalize"]),
    ("cse", &["--cse"]),
    ("dce", &["--dce"]),
    ("sroa", &["--sroa"]),
    ("mem2reg", &["--mem2reg"]),
    ("simplify-cfg", &["--simplify-cfg"]),
    ("sccp", &["--sccp"]),
    ("inline", &["--inline"]),
    ("symbol-dce", &["--symbol-dce"]),
    ("forward-stores", &["--forward-stores"]),
    ("dead-stores", &["--dead-stores"]),
    ("licm", &["--loop-invariant-code-motion"]),
    ("lower", &["--convert-scf-to-cf", "--convert-to-llvm"]),
];

/// A family of valid inputs that stresses one axis.
struct Shape {
    name: &'static str,
    size: Size,
    text: fn(usize) -> String,
}

#[derive(Clone, Copy)]
enum Size {
    /// It is measured at this size and at a tenth of it.
    UpTo(usize),
    /// It must pass at [`DEEP`], and at [`TOO_DEEP`] pass or be refused by a limit.
    Nested,
    /// It must pass, or be refused by a limit, with the widest integer type.
    Wide,
}

const DEEP: usize = 5_000;
const TOO_DEEP: usize = 200_000;
const WIDEST: usize = (1 << 24) - 1;

const fn shape(name: &'static str, size: Size, text: fn(usize) -> String) -> Shape {
    Shape { name, size, text }
}

fn shapes() -> impl Iterator<Item = &'static Shape> {
    [straight::SHAPES, graphs::SHAPES, symbols::SHAPES, data::SHAPES, nests::SHAPES].into_iter().flatten()
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Take only the shapes whose names start with these
    #[arg(long, value_name = "SHAPE", value_delimiter = ',')]
    only: Vec<String>,
    /// Take these steps, or `all`
    #[arg(long, value_name = "STEP", value_delimiter = ',', default_value = "-O", allow_hyphen_values = true)]
    steps: Vec<String>,
    /// Divide the sizes by this, except for those past a limit
    #[arg(long, value_name = "N", default_value = "1")]
    shrink: NonZero<usize>,
    /// Fail if a run takes more CPU time than this
    #[arg(long, value_name = "N", default_value = "20")]
    seconds: u32,
    /// Print the text of the first chosen shape at this size, and measure nothing
    #[arg(long, value_name = "SIZE")]
    print: Option<NonZero<usize>>,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    for name in &options.only {
        let known = || shapes().map(|shape| shape.name).collect::<Vec<_>>().join(", ");
        ensure!(shapes().any(|shape| shape.name.starts_with(name)), "no shape is `{name}`; there are {}", known());
    }
    for name in &options.steps {
        let known = || STEPS.iter().map(|step| step.0).collect::<Vec<_>>().join(", ");
        ensure!(name == "all" || STEPS.iter().any(|step| step.0 == name), "no step is `{name}`; there are {}", known());
    }
    let is_chosen = |shape: &&Shape| options.only.is_empty() || options.only.iter().any(|n| shape.name.starts_with(n));
    let mut chosen = shapes().filter(is_chosen);
    if let Some(size) = options.print {
        print!("{}", (chosen.next().context("there are no shapes")?.text)(size.get()));
        return Ok(());
    }

    let scratch = tempfile::tempdir()?;
    let runner = Runner { tool: options.tool.resolve()?, options, scratch: scratch.path() };
    println!("CPU time and peak memory of whole processes. A `!` marks growth by more than {MOST_GROWTH} times.\n");
    println!("| Shape | Step | Size | s | MiB | Time, of a tenth's | Memory, of a tenth's |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    let failures = chosen.map(|shape| runner.report(shape)).sum::<Result<usize>>()?;
    ensure!(failures == 0, "{failures} runs failed");
    Ok(())
}

struct Runner<'a> {
    tool: PathBuf,
    options: &'a Options,
    scratch: &'a Path,
}

struct Cost {
    seconds: f64,
    mebibytes: f64,
    /// The tool's message, if it refused the input in good order.
    refusal: Option<String>,
}

impl Runner<'_> {
    /// Prints a shape's rows, and returns how many of them are failures.
    fn report(&self, shape: &Shape) -> Result<usize> {
        let shrink = |size: usize| (size / self.options.shrink).max(20);
        let (measured, extreme) = match shape.size {
            Size::UpTo(size) => (Some(shrink(size)), None),
            Size::Nested => (Some(shrink(DEEP)), Some(TOO_DEEP)),
            Size::Wide => (None, Some(if self.options.shrink.get() > 1 { shrink(WIDEST) } else { WIDEST })),
        };
        let write = |size: usize| -> Result<PathBuf> {
            let path = self.scratch.join(format!("{size}.mlir"));
            fs::write(&path, (shape.text)(size))?;
            Ok(path)
        };
        let mut failures = 0;
        let mut row = |step: &str, size: usize, cells: Result<String>| {
            failures += usize::from(cells.is_err());
            let cells = cells.unwrap_or_else(|error| format!("FAILED: {error:.300}"));
            println!("| {} | {step} | {size} | {cells} |", shape.name);
        };
        if let Some(size) = measured {
            let inputs = [write(size / 10)?, write(size)?];
            let is_chosen = |step: &str| self.options.steps.iter().any(|name| name == step || name == "all");
            for (step, flags) in STEPS.iter().filter(|step| is_chosen(step.0)) {
                let inputs = if *step == FROM_BYTECODE { self.as_bytecode(&inputs) } else { Ok(inputs.clone()) };
                row(step, size, inputs.and_then(|inputs| self.growth(flags, &inputs, shape.size)));
            }
        }
        if let Some(size) = extreme {
            row(OPTIMIZE, size, self.past_limit(&write(size)?));
        }
        Ok(failures)
    }

    fn as_bytecode(&self, inputs: &[PathBuf; 2]) -> Result<[PathBuf; 2]> {
        let outputs = inputs.each_ref().map(|input| input.with_extension("mlirbc"));
        for (input, output) in inputs.iter().zip(&outputs) {
            process::run(Command::new(&self.tool).args(OPT).arg(EMIT_BYTECODE).arg(input).arg("-o").arg(output))?;
        }
        Ok(outputs)
    }

    fn growth(&self, flags: &[&str], inputs: &[PathBuf; 2], size: Size) -> Result<String> {
        let [small, large] = [self.measure(flags, &inputs[0])?, self.measure(flags, &inputs[1])?];
        if let Some(message) = small.refusal.or(large.refusal) {
            bail!("{message}");
        }
        // Indentation makes the text of a nest quadratic in its depth.
        let is_judged = !matches!(size, Size::Nested) && large.seconds > MEASURABLE;
        let ratio = |ratio: f64| format!("{ratio:.1}x{}", if is_judged && ratio > MOST_GROWTH { " !" } else { "" });
        let (time, memory) = (ratio(large.seconds / small.seconds), ratio(large.mebibytes / small.mebibytes));
        Ok(format!("{:.2} | {:.0} | {time} | {memory}", large.seconds, large.mebibytes))
    }

    fn past_limit(&self, input: &Path) -> Result<String> {
        let cost = self.measure(&[OPTIMIZE], input)?;
        let outcome = match cost.refusal {
            Some(message) if message.contains("limit") => "refused by a limit",
            Some(message) => bail!("the refusal names no limit: {message}"),
            None => "passed",
        };
        Ok(format!("{:.2} | {:.0} | {outcome} |", cost.seconds, cost.mebibytes))
    }

    fn measure(&self, flags: &[&str], input: &Path) -> Result<Cost> {
        let mut command = Command::new("bash");
        command.args(["-c", MEASURE, &self.options.seconds.to_string()]).env("LC_ALL", "C");
        command.arg(&self.tool).args(OPT).args(flags).arg(input);
        let output = command.stdout(Stdio::null()).output().context("cannot start bash")?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let refusal = match output.status.code() {
            Some(0) => None,
            Some(1) => Some(stderr.lines().next().unwrap_or_default().to_owned()),
            _ => bail!("crashed or ran out of time, with {}: {:?}", output.status, first_lines(&output.stderr)),
        };
        let mut figures = stderr.split_whitespace().rev().map(str::parse::<f64>);
        let mut figure = || figures.next().and_then(Result::ok).context("GNU time gave no figures");
        Ok(Cost { seconds: figure()? + figure()?, mebibytes: figure()? / 1024.0, refusal })
    }
}

/// The pieces, one after the other.
fn each(indices: impl Iterator<Item = usize>, piece: impl FnMut(usize) -> String) -> String {
    indices.map(piece).collect()
}

/// The pieces, with commas between them.
fn list(indices: Range<usize>, piece: impl FnMut(usize) -> String) -> String {
    indices.map(piece).collect::<Vec<_>>().join(", ")
}

/// A function of `%x`, `%y`, a flag `%c` and a pointer `%q`, whose body defines the `%r` that it returns.
fn function(body: String) -> String {
    format!(
        "func.func private @opaque(!llvm.ptr)
func.func @main(%x: i32, %y: i32, %c: i1, %q: !llvm.ptr) -> i32 {{
  %one = llvm.mlir.constant(1 : i32) : i32
{body}  return %r : i32
}}
"
    )
}

fn alloca(name: &str) -> String {
    format!("  {name} = llvm.alloca %one x i32 : (i32) -> !llvm.ptr\n")
}

fn load(name: &str, address: &str) -> String {
    format!("  {name} = llvm.load {address} : !llvm.ptr -> i32\n")
}

fn store(value: &str, address: &str) -> String {
    format!("  llvm.store {value}, {address} : i32, !llvm.ptr\n")
}

/// Defines `name` as `value`.
fn copy(name: &str, value: &str) -> String {
    format!("  {name} = arith.ori {value}, {value} : i32\n")
}

/// Lets code that the optimiser cannot see read, write and keep an address.
fn escape(address: &str) -> String {
    format!("  func.call @opaque({address}) : (!llvm.ptr) -> ()\n")
}
