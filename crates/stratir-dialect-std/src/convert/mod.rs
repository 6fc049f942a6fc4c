//! Lowerings: from `scf` to `cf`, and from every dialect here to `llvm`.
//!
//! The context must have all of these dialects: see [`register_all`](crate::register_all).

mod arith;
mod cf;
#[cfg(feature = "complex")]
mod complex;
mod confinement;
mod emit;
mod func;
mod math;
mod memory;
mod memref;
mod options;
mod rounding;
mod rows;
mod scf;
mod stack;
mod types;
#[cfg(feature = "vector")]
mod vector;

use stratir::convert::{Conversion, Mode, ReconcileCasts};
use stratir::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use self::options::{Options, ReadOptions, Settings};
#[cfg(feature = "vector")]
pub use self::vector::passes::*;

/// A dialect that takes part in `convert-to-llvm` and [`lower_to_llvm`].
#[interface(dialect)]
#[doc(alias = "ConvertToLLVMPatternInterface")]
pub trait ConvertToLlvm {
    /// Adds rules for the dialect's types, and patterns for its ops. They are tried before the built-in ones, and may
    /// create ops of any dialect that can itself be lowered.
    fn add_lowerings(self, context: &Context, conversion: &mut Conversion);
}

/// The lowering of one dialect, and its pass.
struct Part {
    dialect: &'static str,
    pass: &'static str,
    summary: &'static str,
    add: fn(&Context, &mut Conversion, Settings),
    read_options: ReadOptions,
}

macro_rules! parts {
    ($($(#[$cfg:meta])* $dialect:literal: $pass:literal, $target:literal, $add:expr, $read:ident;)*) => {
        const PARTS: &[Part] = &[$($(#[$cfg])* Part {
            dialect: $dialect,
            pass: $pass,
            summary: concat!("Lower the ", $dialect, " dialect to ", $target),
            add: $add,
            read_options: Options::$read,
        }),*];
    };
}

parts! {
    "scf": "convert-scf-to-cf", "branches", scf::add, read_rollback;
    "func": "convert-func-to-llvm", "llvm", func::add, read_for_func;
    "arith": "convert-arith-to-llvm", "llvm", arith::add, read_index_width;
    "cf": "convert-cf-to-llvm", "llvm", cf::add, read_index_width;
    "index": "convert-index-to-llvm", "llvm", arith::add_index, read_index_width;
    "math": "convert-math-to-llvm", "llvm", math::add, read_for_math;
    "ub": "convert-ub-to-llvm", "llvm", cf::add_ub, read_index_width;
    "memory": "convert-memory-to-llvm", "llvm", memory::add, read_index_width;
    "memref": "finalize-memref-to-llvm", "llvm", memref::add, read_for_memref;
    #[cfg(feature = "complex")]
    "complex": "convert-complex-to-llvm", "llvm", complex::add, read_for_complex;
    #[cfg(feature = "vector")]
    "vector": "convert-vector-to-llvm", "llvm", vector::add, read_for_vector;
}

const ALL: &str = "convert-to-llvm";

/// Which dialects are lowered, and how.
#[derive(Clone, Copy)]
struct Job<'a> {
    /// All, if it is empty.
    dialects: &'a [&'a str],
    options: Options,
    mode: Mode,
}

impl Job<'_> {
    fn lowers(self, dialect: &str) -> bool {
        // Complex arithmetic is lowered by way of these.
        let serves_complex = matches!(dialect, "arith" | "math") && self.dialects.contains(&"complex");
        self.dialects.is_empty() || self.dialects.contains(&dialect) || serves_complex
    }

    fn run_in_pass(self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        self.prepare(context, root)?.run_in_pass(context, self.mode)
    }

    /// Does all that comes before the conversion of `root`, and returns that conversion.
    fn prepare(self, rewriter: &mut Rewriter<'_>, root: Op) -> Result<Conversion> {
        let ir: &Ir = rewriter;
        let needed = PARTS.iter().map(|part| part.dialect).chain(["llvm"]);
        if let Some(name) = needed.chain(self.dialects.iter().copied()).find(|name| ir.dialect(name).is_none()) {
            return Err(root.error(ir, format_args!("cannot be lowered unless the dialect `{name}` is registered")));
        }
        let modules = self.modules_by_target(ir, root)?;
        #[cfg(feature = "vector")]
        if self.lowers("vector") {
            vector::expand::for_llvm(rewriter, root, self.lowers("scf"), self.mode)?;
        }
        if self.lowers("scf") || self.lowers("memref") {
            stack::bound(rewriter, root, self.lowers("scf"));
        }
        for &(module, settings) in modules[1..].iter().rev() {
            self.conversion(rewriter, settings).run(rewriter, module, self.mode)?;
        }
        Ok(self.conversion(rewriter, modules[0].1))
    }

    /// `root`, and each module inside it whose widths are not those of the one around it. Outer ones come first.
    fn modules_by_target(self, ir: &Ir, root: Op) -> Result<Vec<(Op, Settings)>> {
        let mut found = vec![(root, Settings::new(ir, root, self.options)?)];
        let mut pending = found.clone();
        while let Some((outer, around)) = pending.pop() {
            let inside = outer.regions(ir).flat_map(|region| region.ops(ir));
            for module in inside.filter(|op| op.has_trait::<HoldsSymbols>(ir)) {
                let is_silent = module.discardable_attributes(ir).is_empty();
                let own = if is_silent { around } else { Settings::new(ir, module, self.options)? };
                found.extend((!own.has_widths_of(around)).then_some((module, own)));
                pending.push((module, own));
            }
        }
        Ok(found)
    }

    fn conversion(self, context: &Context, settings: Settings) -> Conversion {
        let mut conversion = Conversion::new();
        conversion.target().legal_dialect::<crate::llvm::Llvm>().legal::<stratir::builtin::ModuleOp>();
        types::add(conversion.types(), settings.index_width);
        for part in PARTS.iter().filter(|part| self.lowers(part.dialect)) {
            (part.add)(context, &mut conversion, settings);
        }
        let others = context.dialects().filter(|dialect| self.lowers(dialect.name(context)));
        for dialect in others.filter_map(|dialect| dialect.interface::<AnyConvertToLlvm>(context)) {
            dialect.add_lowerings(context, &mut conversion);
        }
        conversion
    }
}

/// Verifies a module that is at the level of loops and memrefs, and lowers everything in it to the `llvm` dialect.
pub fn lower_to_llvm(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    module.ensure_valid(ir)?;
    refuse_kernels(ir, module)?;
    let mut options = Options::default();
    options.keeps_source_types = true;
    let (job, rewriter) = (Job { dialects: &[], options, mode: Mode::Full }, &mut Rewriter::new(ir));
    confinement::mark_handovers(rewriter, module);
    let conversion = job.prepare(rewriter, module)?;
    memref::mark_lean_descriptors(rewriter, module);
    conversion.run(rewriter, module, job.mode)?;
    module.ensure_valid(ir).map_err(|error| error.with_note(ir, module.location(ir), "the IR is invalid once lowered"))
}

/// Says why a kernel has no lowering, at its launch if it has one.
fn refuse_kernels(ir: &Ir, module: Op) -> Result<()> {
    let [holder, launch] = ["gpu.module", "gpu.launch_func"].map(|name| stratir::OpKind::lookup(ir, name));
    let mut top = module.regions(ir).flat_map(|region| region.ops(ir));
    let Some(kernels) = top.find(|op| Some(op.kind(ir)) == holder) else { return Ok(()) };
    let op = module.walk(ir).find(|op| Some(op.kind(ir)) == launch).unwrap_or(kernels);
    Err(op.error(ir, "cannot be lowered for a CPU: kernels are launched by `run`, or translated to shaders"))
}

/// A pass that lowers what it can, and leaves the other ops with casts around them.
#[derive(Clone, Copy, Debug)]
pub struct Lowering {
    /// Its place in [`PARTS`], unless it lowers every dialect.
    part: Option<usize>,
    options: Options,
}

impl Lowering {
    /// `convert-scf-to-cf`
    pub fn scf_to_cf() -> Self {
        Self { part: Some(0), options: Options::default() }
    }

    /// `convert-to-llvm`: every dialect here, and each one that is [`ConvertToLlvm`].
    pub fn to_llvm() -> Self {
        Self { part: None, options: Options::default() }
    }
}

impl Pass for Lowering {
    fn name(&self) -> &'static str {
        self.part.map_or(ALL, |part| PARTS[part].pass)
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let read = self.part.map_or(Options::read_for_all as ReadOptions, |part| PARTS[part].read_options);
        read(&mut self.options, given)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let dialect = self.part.map(|part| PARTS[part].dialect);
        Job { dialects: dialect.as_slice(), options: self.options, mode: Mode::Partial }.run_in_pass(context)
    }
}

/// `convert-to-llvm` as a pipeline names it, which may choose among the dialects.
#[derive(Clone, Default)]
struct FilteredLowering {
    dialects: Vec<String>,
    options: Options,
}

impl Pass for FilteredLowering {
    fn name(&self) -> &'static str {
        ALL
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let names = given.get::<String>("filter-dialects")?.unwrap_or_default();
        self.dialects = names.split(',').filter(|name| !name.is_empty()).map(Into::into).collect();
        self.options.read_for_all(given)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let dialects: Vec<_> = self.dialects.iter().map(String::as_str).collect();
        Job { dialects: &dialects, options: self.options, mode: Mode::Partial }.run_in_pass(context)
    }
}

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    for (index, part) in PARTS.iter().enumerate() {
        registry.register(Lowering { part: Some(index), options: Options::default() }, part.summary);
    }
    #[cfg(feature = "vector")]
    vector::passes::register(registry);
    registry.register(FilteredLowering::default(), "Lower every dialect that has a lowering to llvm");
    registry.register(ReconcileCasts::new(), "Remove the casts that cancel out");
}
