//! A random kernel must give the same values on a device as on the host, thread by thread, and what the uniformity
//! analysis says of it must be true.
//!
//! Each value has a *probe*: a call that appends its site, its *instance* and its bits to the thread's trace. The
//! instance is a hash of the calls and trips that led there, so it is equal in just the threads that are together.

mod claims;
mod generate;
mod program;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use stratir::interfaces::Uniformity;

pub use self::claims::{Claim, claims};
use self::generate::{Target, kernel};
use self::program::{BLOCK_SIZE, COUNTERS, MOST_RECORDS, THREADS, TRACE_WORDS};

/// Runs kernels through a `stratir` binary that can launch them.
#[derive(Debug)]
pub struct KernelTester {
    tool: PathBuf,
    folder: PathBuf,
}

/// What one probe wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Record {
    site: u32,
    instance: u32,
    bits: u32,
}

/// What a program printed.
struct Run {
    subgroup_size: usize,
    counters: Vec<u32>,
    traces: Vec<Vec<Record>>,
}

/// The program of a seed, which launches its kernel and prints what that did.
pub fn generate_kernel(seed: u64) -> String {
    kernel(seed, Target::Device, &|_| true)
}

impl KernelTester {
    /// It writes programs into `folder`, and leaves those that fail there.
    pub fn new(tool: impl Into<PathBuf>, folder: impl Into<PathBuf>) -> Self {
        Self { tool: tool.into(), folder: folder.into() }
    }

    /// Tests the kernel of `seed`, with and without `-O`. Returns how many recorded values were called uniform.
    pub fn test(&self, seed: u64) -> Result<usize, String> {
        let claims = claims(&generate_kernel(seed))?;
        // With a probe on each value, the optimiser would have little left to do.
        let is_kept =
            |site: u32| site.is_multiple_of(4) || claims.get(&site).is_some_and(|claim| claim.value > Uniformity::None);
        let paths = ["device", "host"].map(|side| self.folder.join(format!("kernel-{seed}-{side}.mlir")));
        let write = |path: &Path, target| {
            fs::write(path, kernel(seed, target, &is_kept)).map_err(|error| format!("{}: {error}", path.display()))
        };
        write(&paths[0], Target::Device)?;
        let device = self.run(&paths[0], &[])?;
        write(&paths[1], Target::Host { subgroup_size: device.subgroup_size })?;
        let host = self.run(&paths[1], &["--quick"])?;
        compare(&host, &device).map_err(|problem| format!("on the device, {problem}"))?;
        compare(&host, &self.run(&paths[0], &["-O"])?)
            .map_err(|problem| format!("on the device with -O, {problem}"))?;
        let observed = observe(&device, &claims)?;
        paths.iter().try_for_each(fs::remove_file).map_err(|error| error.to_string())?;
        Ok(observed)
    }

    fn run(&self, path: &Path, flags: &[&str]) -> Result<Run, String> {
        let mut command = Command::new(&self.tool);
        let output =
            command.arg("run").args(flags).arg(path).output().map_err(|error| format!("{command:?}: {error}"))?;
        let words: Vec<u32> = output.stdout.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)).collect();
        if !output.status.success() || words.len() != COUNTERS + THREADS * TRACE_WORDS {
            return Err(format!(
                "{command:?} ended with {}\n{}",
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ));
        }
        let trace = |words: &[u32]| {
            let records = words[1..].as_chunks().0.iter().take((words[0] as usize).min(MOST_RECORDS));
            records.map(|&[site, instance, bits]| Record { site, instance, bits }).collect()
        };
        let traces: Vec<Vec<Record>> = words[COUNTERS..].chunks(TRACE_WORDS).map(trace).collect();
        let subgroup_size = traces[0].first().map(|first| first.bits as usize).filter(|size| size.is_power_of_two());
        let subgroup_size = subgroup_size.ok_or_else(|| format!("{command:?} recorded no subgroup size"))?;
        Ok(Run { subgroup_size, counters: words[..COUNTERS].to_vec(), traces })
    }
}

fn compare(expected: &Run, found: &Run) -> Result<(), String> {
    for (thread, (expected, found)) in expected.traces.iter().zip(&found.traces).enumerate() {
        let pairs = (0..expected.len().max(found.len())).map(|index| (expected.get(index), found.get(index)));
        if let Some((expected, found)) = pairs.into_iter().find(|(expected, found)| expected != found) {
            return Err(format!("thread {thread} recorded {found:?} and not {expected:?}"));
        }
    }
    match expected.counters == found.counters {
        true => Ok(()),
        false => Err(format!("the counters are {:?} and not {:?}", found.counters, expected.counters)),
    }
}

/// Checks the claims against the traces. Returns how many records had a claim about their value.
fn observe(run: &Run, claims: &HashMap<u32, Claim>) -> Result<usize, String> {
    let group_size = |level| match level {
        Uniformity::Device => THREADS,
        Uniformity::Workgroup => BLOCK_SIZE,
        Uniformity::Subgroup => run.subgroup_size.min(BLOCK_SIZE),
        _ => 1,
    };
    let records =
        || run.traces.iter().enumerate().flat_map(|(thread, trace)| trace.iter().map(move |&one| (thread, one)));
    let (mut values, mut arrivals, mut observed) = (HashMap::new(), HashMap::<_, usize>::new(), 0);
    for (thread, Record { site, instance, bits }) in records() {
        let claim = claims.get(&site).ok_or_else(|| format!("site {site} ran, but was taken to be unreachable"))?;
        if *values.entry((site, instance, thread / group_size(claim.value))).or_insert(bits) != bits {
            return Err(format!(
                "the value at site {site} is called {}-uniform, but thread {thread} differs",
                claim.value
            ));
        }
        *arrivals.entry((site, instance, thread / group_size(claim.control))).or_default() += 1;
        observed += usize::from(claim.value > Uniformity::None);
    }
    // A full trace does not show where else its thread went.
    if run.traces.iter().all(|trace| trace.len() < MOST_RECORDS) {
        for (thread, Record { site, instance, .. }) in records() {
            let (level, size) = (claims[&site].control, group_size(claims[&site].control));
            if arrivals[&(site, instance, thread / size)] != size {
                return Err(format!(
                    "control at site {site} is called {level}-uniform, but thread {thread} lacks others"
                ));
            }
        }
    }
    Ok(observed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_claim_is_noticed() {
        // Each workgroup records its number, and the second records nothing else.
        let trace = |thread: usize| {
            let bits = (thread / BLOCK_SIZE) as u32;
            (0..2 - bits).map(|site| Record { site, instance: 0, bits }).collect()
        };
        let run = Run { subgroup_size: 8, counters: Vec::new(), traces: (0..THREADS).map(trace).collect() };
        let check = |value, control| observe(&run, &[0, 1].map(|site| (site, Claim { value, control })).into());
        assert_eq!(check(Uniformity::Workgroup, Uniformity::Workgroup), Ok(THREADS + BLOCK_SIZE));
        assert!(check(Uniformity::Device, Uniformity::Workgroup).unwrap_err().contains("value at site 0"));
        assert!(check(Uniformity::Workgroup, Uniformity::Device).unwrap_err().contains("control at site 1"));
    }
}
