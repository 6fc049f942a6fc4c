//! Loop nests against MLIR, array programs against XLA and ONNX Runtime, and matrix products against NumPy.
//!
//! The first two are the races of the shared folder. Each is run on all processors, and then on one, peers included.

use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::measure::{Entrant, Streams, median_costs};
use crate::process::show;
use crate::tools::{target_dir, workspace_dir};

/// What goes before a command, for each number of processors.
const PROCESSORS: [(&str, &[&str]); 2] = [("All processors", &["env"]), ("One processor", &["taskset", "-c", "0"])];
/// The size of each square product, and enough calls to outweigh starting the process.
const PRODUCTS: [(usize, usize); 4] = [(3, 2_000_000), (17, 500_000), (100, 20_000), (1024, 40)];

#[derive(clap::Args)]
pub(super) struct Folders {
    /// The folder that has the races `loops` and `arrays` [default: ../shared]
    #[arg(long, value_name = "FOLDER")]
    shared: Option<PathBuf>,
    /// A virtual environment with the peers of `arrays`, which is made if it is missing [default: target/peers]
    #[arg(long, value_name = "FOLDER")]
    peers: Option<PathBuf>,
    /// The files of `arrays`, which are written if the folder is missing [default: target/arrays]
    #[arg(long, value_name = "FOLDER")]
    arrays: Option<PathBuf>,
}

fn after(prefix: &[&str], program: &Path) -> Command {
    let mut command = Command::new(prefix[0]);
    command.args(&prefix[1..]).arg(program);
    command
}

impl Folders {
    fn shared(&self, file: &str) -> PathBuf {
        self.shared.clone().unwrap_or_else(|| workspace_dir().join("../shared")).join(file)
    }

    /// The path of a program of the peers.
    fn peer(&self, name: &str) -> Result<PathBuf> {
        let folder = self.peers.clone().unwrap_or_else(|| target_dir().join("peers"));
        if !folder.join("bin/iree-compile").exists() {
            show(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
            let requirements = self.shared("arrays/requirements.txt");
            show(Command::new(folder.join("bin/pip")).args(["install", "--quiet", "-r"]).arg(requirements))?;
        }
        Ok(folder.join("bin").join(name))
    }

    pub(super) fn race_loops(&self, tool: &Path) -> Result<()> {
        for (name, prefix) in PROCESSORS {
            for form in ["affine", "scf"] {
                println!("\n{name}: loops of `{form}`");
                let mut command = after(prefix, "python3".as_ref());
                show(command.arg("-B").arg(self.shared("loops/race.py")).args(["--form", form, "--tool"]).arg(tool))?;
            }
        }
        Ok(())
    }

    pub(super) fn race_arrays(&self, tool: &Path, runs: NonZero<usize>) -> Result<()> {
        let (python, folder) =
            (self.peer("python")?, self.arrays.clone().unwrap_or_else(|| target_dir().join("arrays")));
        if !folder.join("minilm.out0.npy").exists() {
            show(Command::new(&python).arg("-B").arg(self.shared("arrays/export.py")).arg(&folder))?;
        }
        for (name, prefix) in PROCESSORS {
            println!("\n{name}: array programs");
            let mut command = after(prefix, &python);
            command.arg("-B").arg(self.shared("arrays/race.py")).arg(&folder);
            show(command.args(["--via", "linalg", "--tool"]).arg(tool))?;
        }
        let source = folder.join("minilm.linalg.mlir");
        let inputs = (0..3).map(|number| format!("--input={}/minilm.in{number}.npy", folder.display()).into());
        let for_host = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"];
        let for_host = for_host.into_iter().chain(["--iree-llvmcpu-target-cpu=host"]).map(OsString::from);
        let entrants = [
            Entrant {
                program: tool.into(),
                arguments: ["run".into(), "-O".into(), source.clone().into()].into_iter().chain(inputs).collect(),
                streams: Streams::Output(Some("--output")),
            },
            Entrant {
                program: self.peer("iree-compile")?,
                arguments: for_host.chain([source.clone().into()]).collect(),
                streams: Streams::Output(Some("-o")),
            },
        ];
        let ([ours, peer], text) = (median_costs(&entrants, runs)?, fs::metadata(source)?.len() >> 20);
        println!(
            "\nMiniLM from source to result: {:.2} s, {:.1}x as fast as iree-compile. Peak: {:.0} MiB, with {text} MiB of text.",
            ours.seconds,
            peer.seconds / ours.seconds,
            ours.mebibytes
        );
        Ok(())
    }

    pub(super) fn race_products(&self, tool: &Path, runs: NonZero<usize>, scratch: &Path) -> Result<()> {
        let (python, input) = (self.peer("python")?, scratch.join("factor.npy"));
        println!("\n| Product of f32 | Size | NumPy µs | Static sizes µs | Dynamic sizes µs |\n|---|--:|--:|--:|--:|");
        for ((name, prefix), (size, calls)) in PROCESSORS.into_iter().flat_map(|each| PRODUCTS.map(|size| (each, size)))
        {
            let script = format!(
                "import sys, timeit, numpy\n\
                 a = numpy.random.default_rng(1).random(({size}, {size}), 'f'); b = a.copy(); numpy.save(sys.argv[1], a)\n\
                 print(sorted(timeit.repeat(lambda: a @ b, number={calls}, repeat={runs}))[{runs} // 2])"
            );
            let output = after(prefix, &python).args(["-c", &script]).arg(&input).output()?;
            let peer: f64 = String::from_utf8_lossy(&output.stdout).trim().parse().context("NumPy gave no time")?;
            print!("| {name} | {size} | {:.2} |", 1e6 * peer / calls as f64);
            for written in [size.to_string(), "?".into()] {
                let source = scratch.join("product.mlir");
                fs::write(&source, product(&written))?;
                let entrant = |calls: usize| {
                    let (input, repeat) = (format!("--input={}", input.display()), format!("--repeat={calls}"));
                    let command =
                        prefix[1..].iter().map(OsString::from).chain([tool.into(), "run".into(), (&source).into()]);
                    let arguments = command.chain(["-O", &input, &input, &repeat].map(OsString::from)).collect();
                    Entrant { program: prefix[0].into(), arguments, streams: Streams::Output(Some("--output")) }
                };
                let [once, more] = median_costs(&[entrant(1), entrant(1 + calls)], runs)?;
                print!(" {:.2} |", 1e6 * (more.seconds - once.seconds) / calls as f64);
            }
            println!();
        }
        Ok(())
    }
}

/// The product of two square matrices whose size is written so.
fn product(size: &str) -> String {
    let (ty, sizes) = (format!("tensor<{size}x{size}xf32>"), if size == "?" { "%size, %size" } else { "" });
    format!(
        "func.func @main(%a: {ty}, %b: {ty}) -> {ty} {{
           %first = arith.constant 0 : index
           %zero = arith.constant 0.0 : f32
           %size = tensor.dim %a, %first : {ty}
           %empty = tensor.empty({sizes}) : {ty}
           %zeros = linalg.fill ins(%zero : f32) outs(%empty : {ty}) -> {ty}
           %c = linalg.matmul ins(%a, %b : {ty}, {ty}) outs(%zeros : {ty}) -> {ty}
           return %c : {ty}
         }}"
    )
}
