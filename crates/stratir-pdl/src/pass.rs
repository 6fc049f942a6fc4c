//! `apply-pdl`

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use stratir::Severity;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir::text::ParseOptions;

use crate::dialect::PatternOp;
use crate::patterns::new_ir;
use crate::{Natives, PdlPatterns};

/// How often all of a function's ops may be visited. It is an error to need more, so it is well above the driver's own.
const MOST_ITERATIONS: usize = 100;

/// `apply-pdl`: applies PDL patterns with the [greedy driver](Greedy), which also folds and erases dead ops. It is an
/// error if they do not converge.
///
/// | Option | Meaning |
/// |---|---|
/// | `file` | The files of patterns. With none, and no [text](Self::with_text), it takes those inside the op that it runs on. |
/// | `keep-patterns` | With `false`, those are erased afterwards. |
/// | `top-down`, `max-iterations`, `max-num-rewrites`, `region-simplify` | As for `canonicalize`. |
#[derive(Clone)]
pub struct ApplyPdl {
    sources: Vec<Arc<Source>>,
    natives: Natives,
    settings: Greedy,
    keeps_patterns: bool,
    loaded: Loaded,
}

/// A file of patterns. It is read once, but compiled for each context.
struct Source {
    name: String,
    bytes: Vec<u8>,
}

/// The compiled patterns for each context that the pass has met.
#[derive(Default)]
struct Loaded(Mutex<Vec<ForContext>>);

struct ForContext {
    context: Weak<Context>,
    /// If the context gains ops, a name may come to mean another kind.
    kind_count: usize,
    patterns: Arc<Patterns>,
}

impl Loaded {
    fn lock(&self) -> MutexGuard<'_, Vec<ForContext>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A copy of the pass may be given other patterns.
impl Clone for Loaded {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ApplyPdl {
    /// The pass with no patterns of its own, and the stock native functions.
    pub fn new() -> Self {
        let (settings, loaded) = (Greedy::new().max_iterations(MOST_ITERATIONS), Loaded::default());
        Self { sources: Vec::new(), natives: Natives::new(), settings, keeps_patterns: true, loaded }
    }

    /// Adds the patterns in a text, which errors call `file_name`. They are checked before a pipeline starts.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>, file_name: impl Into<String>) -> Self {
        self.sources.push(Arc::new(Source { name: file_name.into(), bytes: text.into().into_bytes() }));
        Self { loaded: Loaded::default(), ..self }
    }

    /// Sets the native functions that the patterns may call.
    #[must_use]
    pub fn with_natives(self, natives: Natives) -> Self {
        Self { natives, loaded: Loaded::default(), ..self }
    }

    /// Lets pipelines name this pass.
    pub fn register(self, registry: &mut PassRegistry) {
        registry.register(self, "Apply the PDL patterns of file=FILE, or those in the input");
    }

    /// The patterns of the sources. With `kind_count`, they must have been compiled when the context had so many ops.
    fn load(&self, ir: &Ir, kind_count: Option<usize>) -> Result<Arc<Patterns>> {
        let context = Arc::downgrade(ir.context());
        let is_good = |known: &&ForContext| {
            known.context.ptr_eq(&context) && kind_count.is_none_or(|count| count == known.kind_count)
        };
        if let Some(known) = self.loaded.lock().iter().find(is_good) {
            return Ok(Arc::clone(&known.patterns));
        }
        // The lock is not held meanwhile: a thread that waits for the parser's helpers may take up another function.
        let mut own = new_ir(ir.context())?;
        let modules = self.sources.iter().map(|source| source.parse(&mut own)).collect::<Result<Vec<_>>>()?;
        let patterns = Arc::new(self.compile(&own, modules)?);
        let (kind_count, mut loaded) = (ir.op_kinds().len(), self.loaded.lock());
        loaded.retain(|known| known.context.strong_count() > 0 && !known.context.ptr_eq(&context));
        loaded.push(ForContext { context, kind_count, patterns: Arc::clone(&patterns) });
        Ok(patterns)
    }

    fn compile(&self, ir: &Ir, holders: impl IntoIterator<Item = impl Into<Op>>) -> Result<Patterns> {
        let mut patterns = Patterns::new();
        PdlPatterns::compile(ir, holders, &self.natives)?.add_to(&mut patterns);
        Ok(patterns)
    }

    fn with_excerpts(&self, error: Diagnostic) -> Diagnostic {
        let texts = self.sources.iter().filter_map(|source| Some((&source.name, str::from_utf8(&source.bytes).ok()?)));
        texts.fold(error, |error, (name, text)| error.with_source(name, text))
    }

    fn apply(&self, context: &mut PassContext<'_>, patterns: &Patterns) -> Result<()> {
        let op = context.op();
        if op.is::<PatternOp>(context) {
            return Ok(());
        }
        // Patterns that never end would use up the whole bound of each function.
        context.try_each_function(|function| self.apply(function, patterns))?;
        let rewrites = self.settings.converge_outside_functions(context, op, patterns)?;
        context.count("folds-and-patterns-applied", rewrites);
        Ok(())
    }

    fn apply_own_patterns(&self, context: &mut PassContext<'_>) -> Result<()> {
        let op = context.op();
        let own: Vec<_> = op.walk_of::<PatternOp>(context).filter(|&pattern| *pattern != op).collect();
        if own.is_empty() {
            return Err(op.error(context, "holds no 'pdl.pattern', so `apply-pdl` needs the option `file=FILE`"));
        }
        self.apply(context, &self.compile(context, [op])?)?;
        for pattern in own {
            if !self.keeps_patterns && pattern.is_live(context) {
                context.erase(pattern);
            }
        }
        Ok(())
    }
}

impl Source {
    fn read(name: String) -> Result<Arc<Self>, PipelineError> {
        if name.ends_with(".pdll") {
            return Err(PipelineError::new(format_args!(
                "`{name}` is PDLL: compile it with `mlir-pdll -x=mlir` first"
            )));
        }
        match std::fs::read(&name) {
            Ok(bytes) => Ok(Arc::new(Self { name, bytes })),
            Err(error) => Err(PipelineError::new(format_args!("cannot read the patterns in `{name}`: {error}"))),
        }
    }

    fn parse(&self, ir: &mut Ir) -> Result<ModuleOp> {
        let whole_file = Location::place(ir, StringAttr::new(ir, &self.name), 0, 0);
        let module = match str::from_utf8(&self.bytes) {
            #[cfg(feature = "bytecode")]
            _ if stratir::bytecode::is_bytecode(&self.bytes) => {
                ir.read_bytecode(&self.bytes, &stratir::bytecode::ReadOptions::new(&self.name))?
            }
            Ok(text) => ir.parse_with(text, &ParseOptions::new(&self.name))?,
            Err(_) => return Err(Diagnostic::error(ir, whole_file, "the text is not UTF-8")),
        };
        if module.walk_of::<PatternOp>(ir).next().is_none() {
            ir.emit(Diagnostic::new(ir, Severity::Warning, whole_file, "there is no 'pdl.pattern' here"));
        }
        Ok(module)
    }
}

impl Pass for ApplyPdl {
    fn name(&self) -> &'static str {
        "apply-pdl"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        if let Some(files) = options.list::<String>("file")? {
            if files.is_empty() {
                return Err(PipelineError::new("the option `file` of `apply-pdl` needs the name of a file"));
            }
            self.sources = files.into_iter().map(Source::read).collect::<Result<_, _>>()?;
            self.loaded = Loaded::default();
        }
        self.keeps_patterns = options.get("keep-patterns")?.unwrap_or(self.keeps_patterns);
        self.settings = self.settings.with_options(options)?;
        Ok(())
    }

    fn prepare(&self, ir: &Ir) -> Result<()> {
        if !self.sources.is_empty() {
            self.load(ir, Some(ir.op_kinds().len())).map_err(|error| self.with_excerpts(error))?;
        }
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        if self.sources.is_empty() {
            return self.apply_own_patterns(context);
        }
        let applied = self.load(context, None).and_then(|patterns| self.apply(context, &patterns));
        applied.map_err(|error| self.with_excerpts(error))
    }
}

impl Default for ApplyPdl {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for ApplyPdl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ApplyPdl").field("settings", &self.settings).finish_non_exhaustive()
    }
}
