//! Tests a range of seeds on all cores, and saves the programs that fail. `cargo xtask difftest` runs it.

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::{env, fs, io, thread};

use stratir_difftest::{Failure, KernelTester, Tester, generate, has_nests, has_tensors};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    let only_nests = arguments.pop_if(|last| last == "--nests").is_some();
    let only_tensors = arguments.pop_if(|last| last == "--tensors").is_some();
    let is_chosen = |&seed: &u64| (!only_nests || has_nests(seed)) && (!only_tensors || has_tensors(seed));
    let (first, count, folder, writes, kernels) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [first, count, folder] => (first, count, folder, false, None),
        [first, count, folder, "--write"] => (first, count, folder, true, None),
        [first, count, folder, "--kernels", tool] => {
            (first, count, folder, false, Some(KernelTester::new(tool, folder)))
        }
        _ => {
            return Err(
                "usage: stratir-difftest SEED COUNT FOLDER [--write | --kernels TOOL] [--nests | --tensors]".into()
            );
        }
    };
    let first: u64 = first.parse()?;
    let end = first.saturating_add(count.parse()?);
    if writes {
        return write_standalone((first..end).filter(is_chosen), Path::new(folder));
    }
    let (tester, next, compared, failed) =
        (Tester::new(), AtomicU64::new(first), AtomicUsize::new(0), AtomicU64::new(0));
    let work = || -> io::Result<()> {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < end);
        for seed in seeds.filter(is_chosen) {
            let verdict = match &kernels {
                Some(kernels) => {
                    kernels.test(seed).map_err(|problem| writeln!(io::stdout(), "FAIL  kernel {seed}: {problem}"))
                }
                None => tester.test(seed).map_err(|failure| save(&tester, &failure, Path::new(folder))),
            };
            match verdict {
                Ok(count) => _ = compared.fetch_add(count, Relaxed),
                Err(report) => {
                    failed.fetch_add(1, Relaxed);
                    report?;
                }
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("the generator or the interpreter panicked"))
    })?;
    let (compared, failed) = (compared.into_inner(), failed.into_inner());
    let (kind, unit) = if kernels.is_some() { ("Kernels", "uniform values") } else { ("Random", "inputs") };
    let passed = (first..end).filter(is_chosen).count() as u64 - failed;
    println!("{kind}, seeds {first}..{end}: {passed} passed on {compared} {unit}, {failed} failed");
    if failed > 0 { Err("some programs failed".into()) } else { Ok(()) }
}

/// Writes `SEED.mlir` and `SEED.portable.mlir`, for back ends to run.
fn write_standalone(seeds: impl Iterator<Item = u64>, folder: &Path) -> Result<(), Box<dyn Error>> {
    let tester = Tester::new();
    for seed in seeds {
        for (is_portable, extension) in [(false, "mlir"), (true, "portable.mlir")] {
            let text = tester.standalone(seed, is_portable).map_err(|failure| failure.to_string())?;
            fs::write(folder.join(format!("{seed}.{extension}")), text)?;
        }
    }
    Ok(())
}

fn save(tester: &Tester, failure: &Failure, folder: &Path) -> io::Result<()> {
    println!("FAIL  {failure}");
    let path = folder.join(format!("random-{}.mlir", failure.seed()));
    let header: String = failure.to_string().lines().map(|line| format!("// {line}\n")).collect();
    fs::create_dir_all(folder)?;
    fs::write(&path, generate(failure.seed()) + &header)?;
    fs::write(path.with_extension("reduced.mlir"), tester.reduce(failure) + &header)
}
