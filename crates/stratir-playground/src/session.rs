//! One run: read the editors, apply each pass, and translate.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use stratir::builtin::ModuleOp;
use stratir::pass::{PassManager, PassRegistry};
use stratir::text::{ParseOptions, analyze};
use stratir::{Context, Diagnostic, Ir, Result, Severity};
use stratir_irdl::Irdl;
use stratir_pdl::dialect::Pdl;
use stratir_pdl::{ApplyPdl, Natives, PdlPatterns};

use crate::protocol::{Event, File, PassEntry, Problem, Request};
use crate::{outputs, pipeline};

/// Each costs a scan of its text, and nobody reads more.
const MOST_PROBLEMS: usize = 100;

struct Session<'a> {
    request: &'a Request,
    send: &'a mut dyn FnMut(Event<'_>),
    emitted: Receiver<Diagnostic>,
    logged: Receiver<String>,
    problem_count: usize,
}

pub(crate) fn run(request: &Request, send: &mut dyn FnMut(Event<'_>)) {
    let ((emit, emitted), (log, logged)) = (mpsc::channel(), mpsc::channel());
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<Irdl>().register::<Pdl>().allow_unregistered_dialects(true);
    context.set_diagnostic_handler(move |diagnostic| _ = emit.send(diagnostic));
    context.set_log_handler(move |text| _ = log.send(text.to_owned()));
    Session { request, send, emitted, logged, problem_count: 0 }.run(Ir::new(context));
}

impl Session<'_> {
    /// Gives up, with `None`, after it has sent an error.
    fn run(&mut self, mut ir: Ir) -> Option<()> {
        let (registry, context) = (self.registry(), Arc::clone(ir.context()));
        let passes = registry.passes().map(|(name, summary)| PassEntry { name, summary }).collect();
        (self.send)(Event::Passes { passes });

        // Only an error in the dialects stops the reading, since the others' errors might follow from it.
        let steps = pipeline::steps(self.request, &registry).map_err(|problem| self.report([problem]));
        self.read(File::Irdl, &context, |text, name| stratir_irdl::load(&context, text, name))?;
        let patterns =
            self.read(File::Pdl, &context, |text, name| PdlPatterns::parse(&context, text, name, &Natives::new()));
        let module =
            self.read(File::Ir, &context, |text, name| ir.parse_with(text, &ParseOptions::new(name).keep_names(true)))?;
        self.show("input", &ir, module);
        patterns?;
        for (name, pipeline) in steps.ok()? {
            self.apply(&name, &pipeline, &mut ir, module)?;
        }
        (self.send)(outputs::wgsl(&ir, module));
        (self.send)(outputs::llvm_ir(&mut ir, module));
        self.check(File::Ir, Ok(()))
    }

    fn registry(&self) -> PassRegistry {
        let mut registry = PassRegistry::new();
        stratir_dialects::register_passes(&mut registry);
        // With no text, the pass takes the patterns that are in the IR.
        let apply_pdl = match self.request.text(File::Pdl) {
            text if text.trim().is_empty() => ApplyPdl::new(),
            text => ApplyPdl::new().with_text(text, File::Pdl.name()),
        };
        registry.register(apply_pdl, "Apply the patterns in the tab Patterns");
        registry
    }

    /// Gives `reader` a file's text and name. That stops at the first error, so an analysis then finds them all.
    fn read<T>(
        &mut self,
        file: File,
        context: &Arc<Context>,
        reader: impl FnOnce(&str, &str) -> Result<T>,
    ) -> Option<T> {
        let (request, text) = (self.request, self.request.text(file));
        let result = reader(text, file.name());
        if result.is_err() {
            let analysis = analyze(Arc::clone(context), text);
            if analysis.problems().iter().any(|found| found.severity() == Severity::Error) {
                // The analysis has the warnings too.
                self.emitted.try_iter().for_each(drop);
                self.report(analysis.problems().iter().map(|found| Problem::of_analysis(request, file, found)));
                return None;
            }
        }
        self.check(file, result)
    }

    fn apply(&mut self, name: &str, pipeline: &PassManager, ir: &mut Ir, module: ModuleOp) -> Option<()> {
        let result = pipeline.run(ir, module);
        let result =
            result.map_err(|error| error.with_note(ir, module.location(ir), format_args!("in the pass `{name}`")));
        self.check(File::Pipeline, result)?;
        self.show(name, ir, module);
        Some(())
    }

    fn show(&mut self, name: &str, ir: &Ir, module: ModuleOp) {
        let log = outputs::shortened(&self.logged.try_iter().collect::<String>());
        (self.send)(Event::Step { name, text: outputs::mlir(ir, module), log });
    }

    /// Reports the result's error and all that was emitted. Gives the result's value if none of those is an error.
    fn check<T>(&mut self, file: File, result: Result<T>) -> Option<T> {
        let mut diagnostics: Vec<_> = self.emitted.try_iter().collect();
        let value = result.map_err(|error| diagnostics.insert(0, error)).ok();
        let request = self.request;
        self.report(diagnostics.iter().map(|diagnostic| Problem::of_diagnostic(request, file, diagnostic)));
        value.filter(|_| diagnostics.iter().all(|diagnostic| diagnostic.severity() != Severity::Error))
    }

    fn report(&mut self, problems: impl IntoIterator<Item = Problem>) {
        let problems: Vec<_> = problems.into_iter().take(MOST_PROBLEMS - self.problem_count).collect();
        self.problem_count += problems.len();
        if !problems.is_empty() {
            (self.send)(Event::Problems { problems });
        }
    }
}
