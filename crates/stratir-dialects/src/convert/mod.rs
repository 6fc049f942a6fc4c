//! Lowerings: from `scf` to `cf`, and from every dialect here to `llvm`.
//!
//! The context must have all of these dialects: see [`register_all`](crate::register_all).

mod arith;
mod cf;
mod emit;
mod func;
mod math;
mod memory;
mod memref;
mod scf;
mod types;
#[cfg(feature = "vector")]
mod vector;

use stratir::analysis::DataLayout;
use stratir::builtin::IndexType;
use stratir::convert::{Conversion, Mode, ReconcileCasts};
use stratir::pass::{Pass, PassContext, PassRegistry};
use stratir::prelude::*;

/// A dialect that takes part in `convert-to-llvm` and [`lower_to_llvm`].
#[interface(dialect)]
#[doc(alias = "ConvertToLLVMPatternInterface")]
pub trait ConvertToLlvm {
    /// Adds rules for the dialect's types, and patterns for its ops. They are tried before the built-in ones, and may
    /// create ops of any dialect that can itself be lowered.
    fn add_lowerings(self, context: &Context, conversion: &mut Conversion);
}

type AddPatterns = fn(&Context, &mut Conversion);

/// Each pass's name, summary and patterns.
const PARTS: &[(&str, &str, AddPatterns)] = &[
    ("convert-scf-to-cf", "Lower structured control flow to branches", scf::add),
    ("convert-func-to-llvm", "Lower the func dialect to llvm", func::add),
    ("convert-arith-to-llvm", "Lower the arith dialect to llvm", arith::add),
    ("convert-cf-to-llvm", "Lower the cf dialect to llvm", cf::add),
    ("convert-index-to-llvm", "Lower the index dialect to llvm", arith::add_index),
    ("convert-math-to-llvm", "Lower the math dialect to llvm", math::add),
    ("convert-ub-to-llvm", "Lower the ub dialect to llvm", cf::add_ub),
    ("convert-memory-to-llvm", "Lower the memory dialect to llvm", memory::add),
    ("finalize-memref-to-llvm", "Lower the memref dialect to llvm", memref::add),
    #[cfg(feature = "vector")]
    ("convert-vector-to-llvm", "Lower the vector dialect to llvm", vector::add),
];

fn add_all(context: &Context, conversion: &mut Conversion) {
    PARTS.iter().for_each(|(_, _, add)| add(context, conversion));
    for dialect in context.dialects().filter_map(|dialect| dialect.interface::<AnyConvertToLlvm>(context)) {
        dialect.add_lowerings(context, conversion);
    }
}

fn lower(rewriter: &mut Rewriter<'_>, root: Op, add: AddPatterns, mode: Mode) -> Result<()> {
    let ir: &Ir = rewriter;
    let needed = ["arith", "cf", "func", "index", "llvm", "math", "memory", "memref", "scf", "ub"];
    let mut needed = needed.into_iter().chain(cfg!(feature = "vector").then_some("vector"));
    if let Some(name) = needed.find(|name| ir.dialect(name).is_none()) {
        return Err(root.error(ir, format_args!("cannot be lowered unless the dialect `{name}` is registered")));
    }
    let is_narrow = DataLayout::of(ir, root).index_width(ir, IndexType::new(ir)).is_some_and(|width| width != 64);
    let mut conversion = Conversion::new();
    conversion.target().legal_dialect::<crate::llvm::Llvm>().legal::<stratir::builtin::ModuleOp>();
    types::add(conversion.types(), !is_narrow);
    add(ir, &mut conversion);
    conversion.run(rewriter, root, mode)
}

/// Verifies a module, and lowers everything in it to the `llvm` dialect. It is an error if any other op would be
/// left, or if the result is not valid.
///
/// ```
/// use stratir::prelude::*;
///
/// let mut context = Context::new();
/// stratir_dialects::register_all(&mut context);
/// let mut ir = Ir::new(context);
/// let module = ir.parse("func.func @same(%x: index) -> index { return %x : index }")?;
/// stratir_dialects::convert::lower_to_llvm(&mut ir, module)?;
/// assert!(module.display(&ir).to_string().contains("llvm.func @same(%arg0: i64) -> i64"));
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn lower_to_llvm(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    module.ensure_valid(ir)?;
    refuse_kernels(ir, module)?;
    lower(&mut Rewriter::new(ir), module, add_all, Mode::Full)?;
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
    name: &'static str,
    add: AddPatterns,
}

impl Lowering {
    /// `convert-scf-to-cf`
    pub fn scf_to_cf() -> Self {
        Self { name: PARTS[0].0, add: scf::add }
    }

    /// `convert-to-llvm`: every dialect here, and each one that is [`ConvertToLlvm`].
    pub fn to_llvm() -> Self {
        Self { name: "convert-to-llvm", add: add_all }
    }
}

impl Pass for Lowering {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        lower(context, root, self.add, Mode::Partial)
    }
}

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    for &(name, summary, add) in PARTS {
        registry.register(Lowering { name, add }, summary);
    }
    registry.register(Lowering::to_llvm(), "Lower every dialect that has a lowering to llvm");
    registry.register(ReconcileCasts::new(), "Remove the casts that cancel out");
}
