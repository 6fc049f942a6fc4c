//! Measures how time and memory grow with each shape of input, and checks the refusals past the limits.

mod c;
mod data;
mod graphs;
mod measure;
mod nests;
mod outputs;
mod steps;
mod straight;
mod structured;
mod symbols;
mod tensors;

use std::num::NonZero;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use self::measure::{MOST_GROWTH, Runner};
pub(crate) use self::tensors::model;
use crate::tools::ToolOption;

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

/// What a shape's text is, which decides the steps that it can take.
#[derive(Clone, Copy, PartialEq)]
enum Input {
    Mlir,
    /// It goes through clang, once in each of the ways of [`c::BUILDS`].
    C,
    Kernels,
    LlvmDialect,
    /// It is for the back end.
    Native,
    Tensors,
}

fn shapes() -> impl Iterator<Item = (Input, &'static Shape)> {
    let mlir = [straight::SHAPES, graphs::SHAPES, structured::SHAPES, symbols::SHAPES, data::SHAPES, nests::SHAPES];
    let others = [
        (Input::C, c::SHAPES),
        (Input::Tensors, tensors::SHAPES),
        (Input::Kernels, outputs::KERNELS),
        (Input::LlvmDialect, outputs::CONSTANTS),
        (Input::Native, outputs::NATIVE),
    ];
    let lists = mlir.map(|shapes| (Input::Mlir, shapes)).into_iter().chain(others);
    lists.flat_map(|(input, shapes)| shapes.iter().map(move |shape| (input, shape)))
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Take only the shapes whose names start with these
    #[arg(long, value_name = "SHAPE", value_delimiter = ',')]
    only: Vec<String>,
    /// Take these steps, or `all`. The default is -O, with mem2reg for C, the lowering and what `run` does for tensors, and the outputs for kernels, constants and machine code
    #[arg(long, value_name = "STEP", value_delimiter = ',', allow_hyphen_values = true)]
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
    let names = || shapes().map(|(_, shape)| shape.name);
    for name in &options.only {
        let known = || names().collect::<Vec<_>>().join(", ");
        ensure!(names().any(|own| own.starts_with(name)), "no shape is `{name}`; there are {}", known());
    }
    let is_chosen = |name: &str| options.only.is_empty() || options.only.iter().any(|start| name.starts_with(start));
    let mut chosen = shapes().filter(|(_, shape)| is_chosen(shape.name));
    if let Some(size) = options.print {
        let (_, shape) = chosen.next().context("there are no shapes")?;
        print!("{}", (shape.text)(size.get()));
        return Ok(());
    }

    let (tool, scratch) = (options.tool.resolve()?, tempfile::tempdir()?);
    let steps = steps::Steps::new(&tool, &options.steps)?;
    let runner = Runner::new(tool, options, scratch.path());
    println!("CPU time and peak memory of whole processes. To grow by more than {MOST_GROWTH} times is to fail.\n");
    println!("| Shape | Step | Size | s | MiB | Time, of a tenth's | Memory, of a tenth's |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    let failures = chosen.map(|(input, shape)| runner.report(input, shape, &steps.of(input))).sum::<Result<usize>>()?;
    ensure!(failures == 0, "{failures} runs failed");
    Ok(())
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
