//! Passes by name, and their options.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

use super::Pass;
use super::pipeline::{split_list, unwrapped};
use crate::did_you_mean;

/// What is wrong with the text of a pipeline or of a pass's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(String);

impl PipelineError {
    /// An error with this message.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

/// The `key=value` pairs that were written after a pass's name. One that the pass does not ask for is an error.
#[derive(Debug)]
pub struct PassOptions<'a> {
    registry: &'a PassRegistry,
    pass: &'a str,
    given: Vec<(&'a str, &'a str)>,
    known: Vec<&'static str>,
}

impl<'a> PassOptions<'a> {
    /// The passes that an option may name.
    pub(crate) fn registry(&self) -> &'a PassRegistry {
        self.registry
    }

    /// The value of an option, if it was given. A key alone means `true`.
    pub fn get<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Result<Option<T>, PipelineError> {
        self.known.push(key);
        self.given.iter().rfind(|given| given.0 == key).map(|given| self.convert(key, unwrapped(given.1))).transpose()
    }

    /// The items of an option that is a list, if it was given: `a,b` or `{a,b}`. Giving it again adds more.
    #[doc(alias = "ListOption")]
    pub fn list<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Result<Option<Vec<T>>, PipelineError> {
        self.known.push(key);
        let mut lists = self.given.iter().filter(|given| given.0 == key).peekable();
        let is_given = lists.peek().is_some();
        let items = lists.flat_map(|given| split_list(given.1)).map(|item| self.convert(key, item));
        is_given.then(|| items.collect()).transpose()
    }

    fn convert<T: FromStr<Err: Display>>(&self, key: &str, text: &str) -> Result<T, PipelineError> {
        // MLIR also spells a boolean as a digit.
        let as_boolean = |error| {
            [("0", "false"), ("1", "true")]
                .iter()
                .find(|pair| pair.0 == text)
                .and_then(|pair| pair.1.parse().ok())
                .ok_or(error)
        };
        let invalid = |error| {
            PipelineError(format!("`{text}` is not a value for the option `{key}` of `{}`: {error}", self.pass))
        };
        text.parse().or_else(as_boolean).map_err(invalid)
    }
}

type Factory = dyn Fn(&mut PassOptions<'_>) -> Result<Arc<dyn Pass>, PipelineError> + Send + Sync;

/// The passes that a pipeline's text can name.
#[derive(Clone)]
pub struct PassRegistry(BTreeMap<&'static str, (&'static str, Arc<Factory>)>);

impl PassRegistry {
    /// A registry of the passes in [`transforms`](crate::transforms).
    pub fn new() -> Self {
        let mut registry = Self(BTreeMap::new());
        crate::transforms::register(&mut registry);
        registry
    }

    /// Adds a pass under its name, or replaces the one of that name. A pipeline that names it gets a copy, with the
    /// options [set](Pass::set_options).
    pub fn register(&mut self, pass: impl Pass + Clone, summary: &'static str) -> &mut Self {
        let name = pass.name();
        let make = move |options: &mut PassOptions<'_>| {
            let mut copy = pass.clone();
            copy.set_options(options).map(|()| Arc::new(copy) as _)
        };
        self.0.insert(name, (summary, Arc::new(make)));
        self
    }

    /// The name and summary of each pass, sorted by name.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.iter().map(|(&name, entry)| (name, entry.0))
    }

    pub(super) fn make(&self, name: &str, options: &str) -> Result<Arc<dyn Pass>, PipelineError> {
        let unknown = || PipelineError(format!("unknown pass `{name}`{}", did_you_mean(name, self.0.keys().copied())));
        let (_, make) = self.0.get(name).ok_or_else(unknown)?;
        let mut options = PassOptions {
            registry: self,
            pass: name,
            given: super::pipeline::split_options(options)?,
            known: Vec::new(),
        };
        let pass = make(&mut options)?;
        match options.given.iter().find(|given| !options.known.contains(&given.0)) {
            Some((key, _)) => Err(PipelineError(format!(
                "the pass `{name}` has no option `{key}`{}",
                did_you_mean(key, options.known)
            ))),
            None => Ok(pass),
        }
    }
}

impl Default for PassRegistry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PassRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
