//! Development tasks that set Stratir beside MLIR and LLVM 22. Run them with `cargo xtask`.

mod back_ends;
mod bench;
mod check;
mod csmith;
mod difftest;
mod gpu;
mod gpu_corpus;
mod growth;
mod import;
mod irdl;
mod kernels;
mod module;
mod platforms;
mod playground;
mod process;
mod programs;
mod reduce;
mod tools;
mod traps;
mod wheel;

use anyhow::Result;
use clap::Parser;

/// Stratir's benchmarks and whole-program checks. They need the Debian packages that `.ci/run` lists.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build Lua, SQLite and bzip2 as LLVM IR and MLIR, into target/programs or $STRATIR_PROGRAMS
    Programs(programs::Selection),
    /// Race `stratir` against MLIR's and LLVM's tools, and print Markdown tables
    Bench(bench::Options),
    /// Race only the GPU's matrix product against the same algorithm in WGSL
    BenchGpu,
    /// Check the SPIR-V of the example and test kernels with spirv-val, with and without -O
    Spirv(tools::ToolOption),
    /// Measure how time and memory grow with large inputs of many shapes, and check the limits
    Growth(growth::Options),
    /// Optimise whole programs, run them through each back end, and compare with mlir-opt
    CheckPrograms(check::Options),
    /// Import real, random, C++ and Rust programs, optimise and export them, and compare what they print
    Import(import::Options),
    /// Compare what random programs compute around passes and in each back end, and save failures in target/difftest
    Difftest(difftest::Options),
    /// Build the playground, as the one file target/playground/index.html. It needs Node.js
    Playground(playground::Options),
    /// Check that `stratir reduce` takes Csmith's programs to under 30 ops in a minute, for faults planted in folds
    Reduce(reduce::Options),
    /// Compare verdicts and text with mlir-opt on random IRDL, and keep what differs in target/irdl
    Irdl(irdl::Options),
    /// Sort the conformance corpus's tier `gpu` by whether a chunk uses only what docs/gpu.md lists
    GpuCorpus(gpu_corpus::Options),
    /// Check the back end for other platforms, under qemu and wine and with LLVM's tools
    Platforms(platforms::Options),
    /// Run the programs in tests/traps through the JIT after each pass, and through LLVM with and without its optimiser
    Traps(traps::Options),
    /// Install the Python package from a wheel of its sdist and from a git URL, and run the README's example with each
    Wheel,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Programs(selection) => {
            for module in selection.build(module::Flavor::ALL)? {
                println!("{}", module.mlir().display());
            }
            Ok(())
        }
        Task::Bench(options) => bench::run(&options),
        Task::BenchGpu => gpu::race(),
        Task::Spirv(tool) => gpu::validate(&tool),
        Task::Growth(options) => growth::run(&options),
        Task::CheckPrograms(options) => check::run(&options),
        Task::Import(options) => import::check(&options),
        Task::Difftest(options) => difftest::run(&options),
        Task::Playground(options) => playground::build(&options),
        Task::Reduce(options) => reduce::check(&options),
        Task::Irdl(options) => irdl::run(&options),
        Task::GpuCorpus(options) => gpu_corpus::run(&options),
        Task::Platforms(options) => platforms::check(&options),
        Task::Traps(options) => traps::run(&options),
        Task::Wheel => wheel::check(),
    }
}
