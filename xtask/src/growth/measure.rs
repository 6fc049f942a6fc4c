//! Running the steps on a shape, and judging what they cost.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::steps::{FROM_BYTECODE, OPT, Step};
use super::{DEEP, Input, Options, Shape, Size, TOO_DEEP, WIDEST, c};
use crate::process::{self, first_lines};
use crate::tools::{EMIT_BYTECODE, OPTIMIZE};

/// Ten times the size may cost at most this many times as much.
pub(super) const MOST_GROWTH: f64 = 15.0;

/// Below this many seconds, a ratio is mostly noise.
const MEASURABLE: f64 = 0.25;

/// A busy machine slows single runs, so a step fails only if it grows too much this many times in a row.
const ATTEMPTS: usize = 5;

/// Runs its arguments within 4 GB of address space and `$0` seconds of CPU time. Its last two lines on standard error
/// are the peak memory, and the user and system time.
const MEASURE: &str = r#"ulimit -v 4000000 -t "$0"; TIMEFORMAT='%3U %3S'; time /usr/bin/time --quiet --format=%M "$@""#;

pub(super) struct Runner<'a> {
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

/// The costs at a tenth of a size, and at that size.
struct Growth {
    small: Cost,
    large: Cost,
}

impl Growth {
    fn in_time(&self) -> f64 {
        self.large.seconds / self.small.seconds
    }

    fn in_memory(&self) -> f64 {
        self.large.mebibytes / self.small.mebibytes
    }

    fn is_too_high(&self) -> bool {
        self.large.seconds > MEASURABLE && self.in_time() > MOST_GROWTH || self.in_memory() > MOST_GROWTH
    }

    fn cells(&self) -> String {
        let Cost { seconds, mebibytes, .. } = self.large;
        format!("{seconds:.2} | {mebibytes:.0} | {:.1}x | {:.1}x", self.in_time(), self.in_memory())
    }
}

impl<'a> Runner<'a> {
    pub(super) fn new(tool: PathBuf, options: &'a Options, scratch: &'a Path) -> Self {
        Self { tool, options, scratch }
    }

    /// Prints a shape's rows, and returns how many of them are failures.
    pub(super) fn report(&self, input: Input, shape: &Shape, steps: &[&Step]) -> Result<usize> {
        let shrink = |size: usize| (size / self.options.shrink).max(20);
        let (measured, extreme) = match shape.size {
            Size::UpTo(size) => (Some(shrink(size)), None),
            Size::Nested => (Some(shrink(DEEP)), Some(TOO_DEEP)),
            Size::Wide => (None, Some(if self.options.shrink.get() > 1 { shrink(WIDEST) } else { WIDEST })),
        };
        let mut failures = 0;
        let mut row = |build: &str, step: &str, size: usize, cells: Result<String>| {
            failures += usize::from(cells.is_err());
            let cells = cells.unwrap_or_else(|error| format!("FAILED: {error:.300}"));
            println!("| {}{build} | {step} | {size} | {cells} |", shape.name);
        };
        if let Some(size) = measured.filter(|_| !steps.is_empty()) {
            let builds = if input == Input::C { c::BUILDS.iter().map(Some).collect() } else { vec![None] };
            for build in builds {
                let inputs = [self.write(shape, build, size / 10)?, self.write(shape, build, size)?];
                for step in steps {
                    row(
                        build.map_or("", |build| build.suffix),
                        &step.name,
                        size,
                        self.judge(step, &inputs, shape.size),
                    );
                }
            }
        }
        if let Some(size) = extreme {
            row("", OPTIMIZE, size, self.past_limit(&self.write(shape, None, size)?));
        }
        Ok(failures)
    }

    fn write(&self, shape: &Shape, build: Option<&c::Build>, size: usize) -> Result<PathBuf> {
        let (path, text) = (self.scratch.join(format!("{size}.mlir")), (shape.text)(size));
        match build {
            Some(build) => build.import(&self.tool, &text, &path)?,
            None => fs::write(&path, text)?,
        }
        Ok(path)
    }

    fn as_bytecode(&self, inputs: &[PathBuf; 2]) -> Result<[PathBuf; 2]> {
        let outputs = inputs.each_ref().map(|input| input.with_extension("mlirbc"));
        for (input, output) in inputs.iter().zip(&outputs) {
            process::run(Command::new(&self.tool).args(OPT).arg(EMIT_BYTECODE).arg(input).arg("-o").arg(output))?;
        }
        Ok(outputs)
    }

    fn judge(&self, step: &Step, inputs: &[PathBuf; 2], size: Size) -> Result<String> {
        let inputs = if step.name == FROM_BYTECODE { self.as_bytecode(inputs)? } else { inputs.clone() };
        let arguments: Vec<_> = step.arguments.iter().map(String::as_str).collect();
        let mut cells = String::new();
        for _ in 0..ATTEMPTS {
            let growth =
                Growth { small: self.measure(&arguments, &inputs[0])?, large: self.measure(&arguments, &inputs[1])? };
            cells = growth.cells();
            match growth.small.refusal.as_ref().or(growth.large.refusal.as_ref()) {
                Some(message) if !step.may_refuse => bail!("{message}"),
                Some(_) => cells += ", refused",
                None => {}
            }
            // Indentation makes the text of a nest quadratic in its depth.
            if matches!(size, Size::Nested) || !growth.is_too_high() {
                return Ok(cells);
            }
        }
        bail!("it grew too much {ATTEMPTS} times, last by {cells}")
    }

    fn past_limit(&self, input: &Path) -> Result<String> {
        let cost = self.measure(&[&OPT[..], &[OPTIMIZE]].concat(), input)?;
        let outcome = match cost.refusal {
            Some(message) if message.contains("limit") => "refused by a limit",
            Some(message) => bail!("the refusal names no limit: {message}"),
            None => "passed",
        };
        Ok(format!("{:.2} | {:.0} | {outcome} |", cost.seconds, cost.mebibytes))
    }

    fn measure(&self, arguments: &[&str], input: &Path) -> Result<Cost> {
        let mut command = Command::new("bash");
        command.args(["-c", MEASURE, &self.options.seconds.to_string()]).env("LC_ALL", "C");
        command.arg(&self.tool).args(arguments).arg(input);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_growth_above_the_noise_is_too_high() {
        let is_too_high = |seconds: [f64; 2], mebibytes: [f64; 2]| {
            let [small, large] =
                [0, 1].map(|at| Cost { seconds: seconds[at], mebibytes: mebibytes[at], refusal: None });
            Growth { small, large }.is_too_high()
        };
        assert!(!is_too_high([0.1, 1.4], [20.0, 200.0]));
        assert!(is_too_high([0.1, 1.6], [20.0, 200.0]));
        assert!(is_too_high([0.01, 0.1], [20.0, 400.0]));
        assert!(!is_too_high([0.002, 0.1], [20.0, 200.0]));
    }
}
