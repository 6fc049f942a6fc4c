//! A mutating fuzzer. It keeps the inputs that are valid or that give a new kind of error, and mutates those in turn.

mod corpus;
mod mutate;
mod target;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use fastrand::Rng;

use self::target::Outcome;
pub use self::target::Target;

/// Valid inputs replace each other past this many.
const MOST_FOUND: usize = 20_000;

/// One target, and the inputs that are worth mutating for it.
#[derive(Debug)]
pub struct Fuzzer {
    target: Target,
    rng: Rng,
    seeds: Vec<Vec<u8>>,
    found: Vec<Vec<u8>>,
    error_kinds: HashSet<String>,
    /// How many inputs were valid.
    pub accepted: u64,
}

impl Fuzzer {
    /// Starts from the files at and under `paths`.
    pub fn new(target: Target, seed: u64, paths: &[PathBuf]) -> std::io::Result<Self> {
        let seeds = corpus::read(paths, target.extension())?.into_iter().filter_map(|text| target.seed(text));
        let seeds: Vec<_> = seeds.collect();
        if seeds.is_empty() {
            return Err(std::io::Error::other(format!("there is no usable `.{}` file", target.extension())));
        }
        Ok(Self {
            target,
            rng: Rng::with_seed(seed),
            seeds,
            found: Vec::new(),
            error_kinds: HashSet::new(),
            accepted: 0,
        })
    }

    /// The next input to try.
    pub fn next_input(&mut self) -> Vec<u8> {
        let pool = if self.found.is_empty() || self.rng.u8(..3) == 0 { &self.seeds } else { &self.found };
        let (mut input, donor) = (pool[self.rng.usize(..pool.len())].clone(), self.rng.usize(..self.seeds.len()));
        loop {
            match self.target {
                Target::Bytecode => mutate::binary(&mut self.rng, &mut input),
                Target::Passes => mutate::gently(&mut self.rng, &mut input, &self.seeds[donor]),
                Target::Text | Target::Llvm => mutate::text(&mut self.rng, &mut input, &self.seeds[donor]),
            }
            if self.rng.u8(..3) > 0 {
                return input;
            }
        }
    }

    /// Runs the target on an input, and gives the fault if there is one.
    pub fn try_input(&mut self, input: &[u8]) -> Result<(), String> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.target.run(input))).map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            format!("panic: {}", message.unwrap_or_default())
        });
        let is_worth_keeping = match outcome?? {
            Outcome::Accepted => {
                self.accepted += 1;
                true
            }
            Outcome::Refused(message) => self.error_kinds.insert(kind(&message)) && self.target != Target::Passes,
        };
        if is_worth_keeping && input.len() <= corpus::LARGEST {
            if self.found.len() == MOST_FOUND {
                self.found.swap_remove(self.rng.usize(..MOST_FOUND));
            }
            self.found.push(input.to_vec());
        }
        Ok(())
    }

    /// How many kinds of error the inputs have given.
    pub fn error_kinds(&self) -> usize {
        self.error_kinds.len()
    }
}

/// A message without its numbers, and without what it quotes from the input.
pub fn kind(message: &str) -> String {
    let words = message.lines().next().unwrap_or_default().split('`').step_by(2).flat_map(str::split_whitespace);
    let is_fixed = |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit() || "<(@!#%\"".contains(letter));
    words.filter(is_fixed).take(16).collect::<Vec<_>>().join(" ")
}
