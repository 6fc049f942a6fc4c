//! Compares a program's runs before and after passes.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use stratir::pass::{PassManager, PassRegistry};
use stratir::{Context, Ir};

use crate::generate::{MAIN_WIDTHS, generate, generate_with, has_nests, has_tensors};
use crate::interpret::{Datum, Outcome, Stop, interpret};
use crate::random::Random;
use crate::standalone::standalone;
use crate::{nest_pipelines, tensor_pipelines};

const INPUTS: usize = 4;
const RANDOM_PIPELINES: usize = 8;
/// How many ops the original may run.
const FUEL: u64 = 20_000;
const FUEL_FOR_ARRAYS: u64 = 5 * FUEL;
/// How many ops a pass may make of those. A division of emulated integers is a long loop.
const FUEL_AFTER_PASSES: u64 = 500 * FUEL;

/// Passes with options that make them do something else.
const VARIANTS: [&str; 4] = [
    "canonicalize{region-simplify=aggressive}",
    "inline{max-iterations=3 default-pipeline=canonicalize}",
    "arith-emulate-wide-int{widest-int-supported=64}",
    "symbol-privatize{exclude=main}",
];

/// The dialects and passes under test.
#[derive(Debug)]
pub struct Tester {
    context: Arc<Context>,
    registry: PassRegistry,
}

/// A seed whose program some passes get wrong.
#[derive(Debug)]
pub struct Failure {
    seed: u64,
    passes: Vec<&'static str>,
    fault: Fault,
}

#[derive(Debug)]
enum Fault {
    /// The original cannot be read or run, so the test itself is wrong.
    Original(String),
    /// A pass panics, reports an error, or leaves invalid IR.
    Broken(String),
    Miscompiled(String),
}

/// Arguments for which the original is defined, and what it does then.
type Runs = Vec<(Vec<Datum>, Outcome)>;

impl Tester {
    /// A tester of all dialects and of all their passes.
    pub fn new() -> Self {
        let mut registry = PassRegistry::new();
        stratir_dialects::register_passes(&mut registry);
        Self::with_passes(registry)
    }

    /// A tester of all dialects and of these passes, among which must be `sroa` and `mem2reg`.
    pub fn with_passes(registry: PassRegistry) -> Self {
        let mut context = Context::new();
        stratir_dialects::register_all(&mut context);
        context.set_log_handler(|_| {});
        Self { context: Arc::new(context), registry }
    }

    /// Tests the program of `seed` with each pass, and with random sequences of them. Returns on how many inputs it
    /// is defined, and so was compared.
    pub fn test(&self, seed: u64) -> Result<usize, Failure> {
        let program = generate(seed);
        let runs = self.run_original(&program, seed).map_err(|fault| Failure { seed, passes: Vec::new(), fault })?;
        let names = self.passes();
        let mut pipelines: Vec<_> = names.iter().map(|&name| vec![name]).collect();
        let mut random = Random(seed.rotate_left(32));
        for round in 0..RANDOM_PIPELINES {
            // Passes on values see much more once the variables are gone.
            let mut passes = if round % 2 == 0 { vec!["sroa", "mem2reg"] } else { Vec::new() };
            passes.extend((0..2 + random.below(4)).map(|_| random.pick(&names)));
            pipelines.push(passes);
        }
        if has_tensors(seed) && self.registry.passes().any(|(name, _)| tensor_pipelines::is_for_tensors(name)) {
            pipelines = tensor_pipelines::pipelines(&mut random);
        }
        if has_nests(seed) && names.contains(&"optimize-loops") {
            pipelines = nest_pipelines::pipelines(&mut random);
        }
        for passes in pipelines {
            self.compare(&program, &passes, &runs).map_err(|fault| Failure { seed, passes, fault })?;
        }
        Ok(runs.len())
    }

    /// The passes under test, as a pipeline names them.
    pub fn passes(&self) -> Vec<&'static str> {
        let names = || self.registry.passes().map(|(name, _)| name);
        // The interpreter does not know the `llvm` dialect, and `@main` must stay public.
        let is_runnable = |name: &&str| !name.ends_with("-to-llvm") && *name != "symbol-privatize";
        // Its results are near, and not equal. A test of its own measures how near.
        let is_exact = |name: &&str| *name != "math-polynomial-approximation";
        let is_registered = |variant: &&str| names().any(|name| variant.split('{').next() == Some(name));
        names()
            .filter(is_runnable)
            .filter(is_exact)
            .filter(|name| !tensor_pipelines::is_for_tensors(name))
            .chain(VARIANTS.into_iter().filter(is_registered))
            .collect()
    }

    /// The program of `seed`, with a `@main` that takes nothing and returns 0 if it computes what the interpreter does.
    /// A portable one is another program, in just the dialects that MLIR has.
    pub fn standalone(&self, seed: u64, is_portable: bool) -> Result<String, Failure> {
        let (program, results) = generate_with(seed, is_portable);
        let runs = self.run_original(&program, seed).map_err(|fault| Failure { seed, passes: Vec::new(), fault })?;
        Ok(standalone(&program, &results, &runs))
    }

    /// The failing program, without each op that it fails in the same way without.
    pub fn reduce(&self, failure: &Failure) -> String {
        let program = generate(failure.seed);
        let mut lines: Vec<_> = program.split_inclusive('\n').collect();
        let still_fails = |text: &str| {
            let result =
                self.run_original(text, failure.seed).and_then(|runs| self.compare(text, &failure.passes, &runs));
            matches!(
                (result, &failure.fault),
                (Err(Fault::Broken(_)), Fault::Broken(_)) | (Err(Fault::Miscompiled(_)), Fault::Miscompiled(_))
            )
        };
        // From the end, so that each user goes before what it uses.
        for start in (0..lines.len()).rev() {
            let mut depth = 0;
            let length = lines[start..].iter().position(|line| {
                depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
                depth <= 0
            });
            let rest = [&lines[..start], &lines[start + length.unwrap_or(0) + 1..]].concat();
            if still_fails(&rest.concat()) {
                lines = rest;
            }
        }
        lines.concat()
    }

    fn run_original(&self, program: &str, seed: u64) -> Result<Runs, Fault> {
        let mut ir = Ir::new(self.context.clone());
        let module = ir.parse(program).map_err(|error| Fault::Original(error.to_string()))?;
        let (mut random, mut runs) = (Random(!seed), Vec::new());
        // Nests ignore the arguments.
        let (inputs, fuel) = match (has_nests(seed), has_tensors(seed)) {
            (true, _) => (1, FUEL_FOR_ARRAYS),
            (_, true) => (INPUTS / 2, FUEL_FOR_ARRAYS),
            _ => (INPUTS, FUEL),
        };
        for _ in 0..inputs {
            let arguments = MAIN_WIDTHS.map(|width| Datum::int(random.integer(width).into(), width)).to_vec();
            match interpret(&ir, module, "main", &arguments, fuel) {
                Ok(outcome) => runs.push((arguments, outcome)),
                Err(Stop::Undefined(_) | Stop::OutOfFuel) => {}
                Err(stop @ Stop::Unsupported(_)) => return Err(Fault::Original(stop.to_string())),
            }
        }
        Ok(runs)
    }

    fn compare(&self, program: &str, passes: &[&str], runs: &Runs) -> Result<(), Fault> {
        let broken = |error: &dyn fmt::Display| Fault::Broken(error.to_string());
        let text = format!("builtin.module({})", passes.join(","));
        let pipeline = PassManager::parse(&text, &self.registry).map_err(|error| broken(&error))?;
        let mut ir = Ir::new(self.context.clone());
        let module = ir.parse(program).map_err(|error| Fault::Original(error.to_string()))?;
        let original = module.display(&ir).to_string();
        // The manager skips the verifier after a pass that claims to have changed nothing.
        catch_unwind(AssertUnwindSafe(|| pipeline.run(&mut ir, module).and_then(|()| module.verify(&ir))))
            .map_err(|_| broken(&"a pass panics"))?
            .map_err(|error| broken(&error))?;
        if module.display(&ir).to_string() == original {
            return Ok(());
        }
        for (arguments, expected) in runs {
            let difference = match interpret(&ir, module, "main", arguments, FUEL_AFTER_PASSES) {
                Ok(outcome) => outcome.departure_from(expected),
                Err(stop) => Some(stop.to_string()),
            };
            if let Some(difference) = difference {
                return Err(Fault::Miscompiled(format!("on {arguments:?}, {difference}")));
            }
        }
        Ok(())
    }
}

impl Default for Tester {
    fn default() -> Self {
        Self::new()
    }
}

impl Failure {
    /// What to give [`generate`] to get the program.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Fault::Original(message) | Fault::Broken(message) | Fault::Miscompiled(message)) = &self.fault;
        write!(f, "seed {}, passes [{}]: {message}", self.seed, self.passes.join(","))
    }
}
