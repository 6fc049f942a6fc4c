//! Making one candidate, and testing it.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use stratir::builtin::ModuleOp;
use stratir::pass::PassManager;
use stratir::text::ParseOptions;
use stratir::{Context, Ir};
use tempfile::TempDir;

use super::case::{Case, Form, Size, exact_text};
use super::judge::{Judge, OwnTool, Verdict};
use super::plan::{STEPS, Step};
use super::process::Sandbox;
use crate::{Failure, signals};

/// With no `--timeout`, the first test gets this long.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(60);
/// A later one gets this many times what the test of its case took.
const TIME_LIMIT_FACTOR: u32 = 5;
const LEAST_TIME_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Laboratory {
    context: Arc<Context>,
    /// The input's name without its extension, which the candidates keep.
    name: PathBuf,
    form: Form,
    own_tool: OwnTool,
    judge: Judge,
    timeout: Option<Duration>,
    scratch: TempDir,
    hasher: RandomState,
    /// The hashes of the files that the test has refused. Different steps often lead to the same.
    refused: Mutex<HashSet<u64>>,
    test_count: AtomicUsize,
}

/// A module that the test has yet to see.
struct Candidate {
    ir: Ir,
    module: ModuleOp,
    pipeline: Option<PassManager>,
}

impl Laboratory {
    pub(super) fn new(
        context: Arc<Context>,
        name: &Path,
        own_tool: OwnTool,
        judge: Judge,
        timeout: Option<Duration>,
    ) -> Result<Self, Failure> {
        Ok(Self {
            context,
            name: name.into(),
            form: Form::Bytecode,
            own_tool,
            judge,
            timeout,
            scratch: TempDir::with_prefix("stratir-reduce-").map_err(cannot_test)?,
            hasher: RandomState::new(),
            refused: Mutex::default(),
            test_count: AtomicUsize::new(0),
        })
    }

    pub(super) fn test_count(&self) -> usize {
        self.test_count.load(Ordering::Relaxed)
    }

    /// Tests the input, and settles on the first of `forms` in which the test accepts it.
    pub(super) fn first_case(
        &mut self,
        ir: Ir,
        module: ModuleOp,
        pipeline: Option<PassManager>,
        forms: &[Form],
    ) -> Result<Case, Failure> {
        let candidate = self.with_pipeline(ir, module, pipeline);
        let candidate = candidate.ok_or_else(|| Failure::new("the input does not read back once it is written"))?;
        let (stop, mut complaint) = (AtomicBool::new(false), None);
        for &form in forms {
            let Some(file) = form.write(&candidate.ir, candidate.module) else { continue };
            self.form = form;
            let sandbox = Sandbox::new(self.scratch.path(), self.timeout.unwrap_or(FIRST_TIME_LIMIT), &stop);
            let sandbox = sandbox.map_err(cannot_test)?;
            let path = self.put_file(&sandbox, &file).map_err(cannot_test)?;
            let start = Instant::now();
            let verdict = self.judge.first_test(&sandbox, &self.own_tool, &path, candidate.pipeline.as_ref());
            match verdict.map_err(cannot_test)? {
                Verdict::Interesting => return Ok(candidate.into_case(file, start.elapsed())),
                _ if signals::is_interrupted() => return Err(Failure::Reported),
                Verdict::Refused(reason) => _ = complaint.get_or_insert(reason),
                Verdict::TimedOut(reason) => return Err(Failure::new(reason)),
            }
        }
        Err(Failure::new(complaint.unwrap_or("the input cannot be written back in its own format".into())))
    }

    /// Applies `step` to these of its places. Gives the result if it is valid, smaller and interesting.
    pub(super) fn try_step(
        &self,
        case: &Case,
        step: Step,
        places: Range<usize>,
        stop: &AtomicBool,
    ) -> Result<Option<Case>, Failure> {
        let attempt = || {
            let limit = self.timeout.unwrap_or(LEAST_TIME_LIMIT.max(case.test_time * TIME_LIMIT_FACTOR));
            let sandbox = || Sandbox::new(self.scratch.path(), limit, stop);
            match self.make(case, step, places, &sandbox)? {
                Some(candidate) => self.test(case, candidate, &sandbox),
                None => Ok(None),
            }
        };
        catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Ok(None)).map_err(cannot_test)
    }

    fn make<'a>(
        &self,
        case: &Case,
        step: Step,
        places: Range<usize>,
        sandbox: &impl Fn() -> io::Result<Sandbox<'a>>,
    ) -> io::Result<Option<Candidate>> {
        let pipeline_of = |keep: &dyn Fn(usize) -> bool| {
            let mut pipeline = case.pipeline.clone()?;
            pipeline.retain_passes(keep);
            Some(pipeline).filter(|pipeline| pipeline.pass_count() > 0)
        };
        let candidate = match step {
            Step::DropPasses => pipeline_of(&|index| !places.contains(&index)).and_then(|rest| {
                let (ir, module) = self.read(&case.text)?;
                self.with_pipeline(ir, module, Some(rest))
            }),
            Step::RunFirstPasses => {
                let Some(first) = pipeline_of(&|index| index < places.end) else { return Ok(None) };
                let text = self.own_tool.transform(&sandbox()?, &case.text, &format!("--pass-pipeline={first}"))?;
                let rest = pipeline_of(&|index| index >= places.end);
                text.and_then(|text| self.read(&text)).and_then(|(ir, module)| self.with_pipeline(ir, module, rest))
            }
            Step::Simplify(pass) => {
                let text = self.own_tool.transform(&sandbox()?, &case.text, &format!("--{pass}"))?;
                let read = text.and_then(|text| self.read(&text));
                read.map(|(ir, module)| Candidate { ir, module, pipeline: case.pipeline.clone() })
            }
            Step::Sweeping(edit) | Step::Exact(edit) => self.read(&case.text).and_then(|(mut ir, module)| {
                let is_usable = edit.apply(&mut ir, module, places, matches!(step, Step::Sweeping(_)));
                is_usable.then(|| Candidate { ir, module, pipeline: case.pipeline.clone() })
            }),
        };
        Ok(candidate.filter(|candidate| candidate.module.verify(&candidate.ir).is_ok()))
    }

    fn test<'a>(
        &self,
        case: &Case,
        candidate: Candidate,
        sandbox: &impl Fn() -> io::Result<Sandbox<'a>>,
    ) -> io::Result<Option<Case>> {
        let Some(file) = self.form.write(&candidate.ir, candidate.module) else { return Ok(None) };
        let hash = self.hasher.hash_one(&file);
        if candidate.size(&file) >= case.size || self.refused().contains(&hash) {
            return Ok(None);
        }
        let sandbox = sandbox()?;
        let (path, start) = (self.put_file(&sandbox, &file)?, Instant::now());
        self.test_count.fetch_add(1, Ordering::Relaxed);
        if self.judge.accepts(&sandbox, &self.own_tool, &path, candidate.pipeline.as_ref())? {
            return Ok(Some(candidate.into_case(file, start.elapsed())));
        }
        // A test that was given up says nothing about its file.
        if !sandbox.is_stopped() {
            self.refused().insert(hash);
        }
        Ok(None)
    }

    fn refused(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put_file(&self, sandbox: &Sandbox<'_>, file: &[u8]) -> io::Result<PathBuf> {
        let path = sandbox.folder().join(&self.name).with_added_extension(self.form.extension());
        fs::write(&path, file).map(|()| path)
    }

    fn read(&self, text: &str) -> Option<(Ir, ModuleOp)> {
        let mut ir = Ir::new(Arc::clone(&self.context));
        let module = ir.parse_with(text, &ParseOptions::new("candidate").verify(false)).ok()?;
        Some((ir, module))
    }

    /// Makes the module a reproducer of the pipeline, so that one file holds the whole case.
    fn with_pipeline(&self, mut ir: Ir, module: ModuleOp, pipeline: Option<PassManager>) -> Option<Candidate> {
        let (ir, module) = match &pipeline {
            Some(pipeline) => self.read(&pipeline.reproducer(&mut ir, module))?,
            None => (ir, module),
        };
        Some(Candidate { ir, module, pipeline })
    }
}

impl Candidate {
    fn size(&self, file: &[u8]) -> Size {
        Size::of(&self.ir, self.module, self.pipeline.as_ref(), file)
    }

    fn into_case(self, file: Vec<u8>, test_time: Duration) -> Case {
        let places =
            STEPS.iter().map(|step| step.count_places(&self.ir, self.module, self.pipeline.as_ref())).collect();
        let (text, size) = (exact_text(&self.ir, self.module), self.size(&file));
        Case { text, file, pipeline: self.pipeline, size, places, test_time }
    }
}

fn cannot_test(error: io::Error) -> Failure {
    Failure::new(format_args!("cannot run a test: {error}"))
}
