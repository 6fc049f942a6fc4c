//! Running pipelines and patterns, some of which may be Python functions.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use stratir::pass::{Instrumentation, Pass, PassContext, PassManager, PassRegistry};
use stratir::rewrite::{Attempt, Greedy, GroupMember, PatternGroup, Patterns};
use stratir::{Diagnostic, Location, Op, Rewriter};
use stratir_pdl::{Natives, PdlPatterns};

use super::create::kind_named;
use super::guard::{exception, guard};
use super::handle::Place;
use super::module::Source;
use super::operation::Operation;
use super::relocate::check_nothing_dangles;
use super::store::{Callback, Store, lock};
use super::text::verify;
use crate::fork;

static REGISTRY: LazyLock<PassRegistry> = LazyLock::new(crate::registry::passes);

/// Calls Python for a driver, which knows only diagnostics, and keeps the exception that ended the run.
struct Caller {
    store: Py<Store>,
    raised: Mutex<Option<PyErr>>,
}

impl Caller {
    fn new(store: &Bound<'_, Store>) -> Arc<Self> {
        Arc::new(Self { store: store.clone().unbind(), raised: Mutex::default() })
    }

    /// Calls `function` on `op`, and lets it change `scope`.
    fn call(
        &self,
        function: &Py<PyAny>,
        rewriter: &mut Rewriter<'_>,
        callback: Callback,
        scope: Op,
        op: Op,
    ) -> stratir::Result<()> {
        self.attempt(rewriter, |rewriter| {
            Python::attach(|py| {
                let op = Operation::from(Place { store: self.store.bind(py).clone(), part: op });
                // The function may start another driver, and so on to Python's limit of recursion.
                let call = || stratir::with_stack(|| function.call1(py, (op,)));
                self.store.get().lend(rewriter, callback, scope, call)?;
                match callback {
                    Callback::Pass => check_nothing_dangles(self.store.get(), rewriter, scope),
                    Callback::Pattern => Ok(()),
                }
            })
        })
    }

    /// A pipeline goes on to the other functions after a failure, but Python hears nothing after its exception.
    fn attempt(
        &self,
        rewriter: &mut Rewriter<'_>,
        work: impl FnOnce(&mut Rewriter<'_>) -> PyResult<()>,
    ) -> stratir::Result<()> {
        if lock(&self.raised).is_none() {
            let Err(error) = work(rewriter) else { return Ok(()) };
            *lock(&self.raised) = Some(error);
        }
        Err(Diagnostic::error(rewriter, Location::UNKNOWN, "a Python function raised an exception"))
    }

    /// The outcome of the run, in which an exception from Python comes first.
    fn finish(&self, outcome: PyResult<()>) -> PyResult<()> {
        let raised = lock(&self.raised).take();
        raised.map_or(outcome, Err)
    }
}

#[derive(Clone)]
struct PythonPass {
    name: &'static str,
    /// Absent if the pipeline is only being checked.
    call: Option<(Arc<Caller>, Arc<Py<PyAny>>)>,
}

impl Pass for PythonPass {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&self, context: &mut PassContext<'_>) -> stratir::Result<()> {
        let op = context.op();
        self.call.as_ref().map_or(Ok(()), |(caller, function)| caller.call(function, context, Callback::Pass, op, op))
    }
}

/// Keeps all functions in one `Ir` and on the calling thread. Handles then work in a callback as they do outside it,
/// and no worker waits for the GIL while the thread that has that waits for the workers.
struct OnOneThread;

impl Instrumentation for OnOneThread {
    fn reads_all_functions(&self) -> bool {
        true
    }
}

/// The core wants the name of a pass to last, so each one is kept once.
fn lasting(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = lock(&NAMES);
    names.get(name).copied().unwrap_or_else(|| {
        let name = name.to_owned().leak();
        names.insert(name);
        name
    })
}

fn parse_pipeline(text: &str, passes: Vec<PythonPass>) -> PyResult<PassManager> {
    let mut registry = Cow::Borrowed(&*REGISTRY);
    for pass in passes {
        registry.to_mut().register(pass, "");
    }
    guard(|| PassManager::parse(text, &registry).map_err(|error| PyValueError::new_err(error.to_string())))
}

/// The name and summary of each pass.
#[pyfunction]
pub(super) fn pass_summaries() -> Vec<(&'static str, &'static str)> {
    REGISTRY.passes().collect()
}

/// The usual text of a pipeline, in which `names` are passes too.
#[pyfunction]
pub(super) fn check_pipeline(text: &str, names: Vec<String>) -> PyResult<String> {
    let passes = names.iter().map(|name| PythonPass { name: lasting(name), call: None });
    Ok(parse_pipeline(text, passes.collect())?.to_string())
}

/// Refuses to start a driver on IR that it cannot rely on.
fn check_ready(root: &Place<'_, Op>) -> PyResult<()> {
    root.check_editable()?;
    root.read(|ir, op| check_nothing_dangles(root.store.get(), ir, op).and_then(|()| verify(ir, op)))?
}

/// Runs a pipeline, in which each of `functions` is a pass that takes the op.
#[pyfunction]
pub(super) fn run_pipeline(
    py: Python<'_>,
    op: &Operation,
    text: &str,
    functions: Vec<(String, Py<PyAny>)>,
    verify_each: bool,
) -> PyResult<()> {
    let root = op.0.place(py)?;
    let (caller, calls_python) = (Caller::new(&root.store), !functions.is_empty());
    let pass = |(name, function): (String, _)| PythonPass {
        name: lasting(&name),
        call: Some((caller.clone(), Arc::new(function))),
    };
    let mut pipeline = parse_pipeline(text, functions.into_iter().map(pass).collect())?;
    // What a Python function has done is always verified, since the passes after it rely on that.
    pipeline.verify_each(verify_each || calls_python);
    if calls_python {
        pipeline.instrument(OnOneThread);
    }
    check_ready(&root)?;
    let op = root.part;
    caller.finish(root.store.get().drive_passes(|ir| {
        let run = || pipeline.run(ir, op);
        // `fork` has the GIL while it waits for the compiler, so it cannot wait for a pipeline that will need that.
        if calls_python { fork::calling(py, run) } else { fork::compiling(py, run) }.map_err(exception)
    }))
}

/// One pattern in Python. Only a group can stop the driver.
struct PythonPattern {
    member: [GroupMember; 1],
    function: Py<PyAny>,
    caller: Arc<Caller>,
    scope: Op,
}

impl PatternGroup for PythonPattern {
    fn members(&self) -> &[GroupMember] {
        &self.member
    }

    /// It has applied if it has made an edit, so it cannot mislead the driver.
    fn rewrite(&self, op: Op, attempt: &mut Attempt<'_, '_>) -> stratir::Result<Option<usize>> {
        let edits_before = attempt.edit_count();
        self.caller.call(&self.function, attempt, Callback::Pattern, self.scope, op)?;
        Ok((attempt.edit_count() != edits_before).then_some(0))
    }
}

/// The name of a pattern, that of the ops which it is for, its benefit and its function.
type PatternEntry = (String, Option<String>, u32, Py<PyAny>);

/// The most rounds, the most rewrites, whether ops are visited from the top, and the level of simplifying regions.
type Settings = (Option<usize>, Option<usize>, bool, u8);

fn greedy((rounds, rewrites, top_down, level): Settings) -> Greedy {
    let greedy = Greedy::new().max_iterations(rounds.unwrap_or(usize::MAX)).top_down(top_down);
    let greedy = greedy.simplify_regions(level > 0).merge_blocks(level > 1);
    rewrites.map_or(greedy, |rewrites| greedy.max_rewrites(rewrites))
}

/// Applies Python functions and the PDL patterns of some sources, with folds, until nothing changes.
#[pyfunction]
pub(super) fn apply_patterns(
    py: Python<'_>,
    op: &Operation,
    functions: Vec<PatternEntry>,
    pdl: Vec<Bound<'_, PyAny>>,
    settings: Settings,
) -> PyResult<()> {
    let root = op.0.place(py)?;
    let (core, caller, mut patterns) = (&root.context().get().core, Caller::new(&root.store), Patterns::new());
    for (name, op_name, benefit, function) in functions {
        let kind = op_name.map(|op_name| kind_named(core, &op_name)).transpose()?;
        let member = [GroupMember::new(name, kind, benefit, Location::UNKNOWN)];
        patterns.add_group(Arc::new(PythonPattern { member, function, caller: caller.clone(), scope: root.part }));
    }
    for source in &pdl {
        let source = Source::of(source, "<pdl>")?;
        let (ir, module) = source.read(core)?;
        let compile = || {
            PdlPatterns::compile(&ir, [module], &Natives::new()).map_err(|error| exception(source.with_excerpts(error)))
        };
        guard(compile)?.add_to(&mut patterns);
    }
    check_ready(&root)?;
    let outcome = root
        .store
        .get()
        .drive_patterns(|rewriter| greedy(settings).converge(rewriter, root.part, &patterns).map_err(exception));
    // A fold may have stumbled over what a pattern left invalid, and then the verifier has the better message.
    caller.finish(root.read(verify)?.and(outcome))
}
