//! What is run on an input, and what must hold.

use std::hash::{DefaultHasher, Hash, Hasher};

use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, WriteOptions};
use stratir::pass::{PassManager, PassRegistry};
use stratir::text::PrintOptions;
use stratir::{Context, Diagnostic, Ir};
use stratir_dialects::convert::lower_to_llvm;
use stratir_irdl::Irdl;
use stratir_llvmir::{ImportOptions, export, import};
use stratir_pdl::dialect::Pdl;

/// Options that make a pass do something else. Each registered pass is also run without any.
const VARIANTS: [&str; 7] = [
    "canonicalize{region-simplify=aggressive}",
    "canonicalize{top-down=false region-simplify=disabled}",
    "mem2reg{region-simplify}",
    "inline{max-iterations=3 default-pipeline=canonicalize}",
    "arith-emulate-wide-int{widest-int-supported=16}",
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv}",
    "convert-arith-to-llvm{index-bitwidth=32}",
];

/// What is fuzzed. Nothing may panic or hang, or turn out otherwise with the caches off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The reader of MLIR text. What it accepts must survive both forms of text, and bytecode.
    Text,
    /// The reader of bytecode, with the same demand.
    Bytecode,
    /// The reader of LLVM IR. What it accepts must be valid, and is exported.
    Llvm,
    /// Passes, which must keep valid IR valid, and then every back end.
    Passes,
}

pub(crate) enum Outcome {
    Accepted,
    Refused(String),
}

fn new_ir() -> Ir {
    ir_with_caches(true)
}

fn ir_with_caches(has_caches: bool) -> Ir {
    let mut context = Context::new();
    context.set_caching(has_caches);
    context.set_log_handler(|_| {});
    stratir_dialects::register_all(&mut context).register::<Irdl>().register::<Pdl>();
    context.allow_unregistered_dialects(true).set_threading(false);
    context.set_diagnostic_handler(drop);
    Ir::new(context)
}

impl Target {
    /// Each target with its name.
    pub const ALL: [(&str, Self); 4] =
        [("text", Self::Text), ("bytecode", Self::Bytecode), ("llvm", Self::Llvm), ("passes", Self::Passes)];

    pub(crate) fn extension(self) -> &'static str {
        if self == Self::Llvm { "ll" } else { "mlir" }
    }

    pub(crate) fn seed(self, text: String) -> Option<Vec<u8>> {
        if matches!(self, Self::Text | Self::Llvm) {
            return Some(text.into());
        }
        let (ir, mut bytes) = (&mut new_ir(), Vec::new());
        let module = ir.parse(&text).ok()?;
        if self == Self::Passes {
            return Some(module.display(ir).to_string().into());
        }
        let version = [6, 6, 6, 6, 5, 4, 1, 0][text.len() % 8];
        module.write_bytecode(ir, WriteOptions::new().version(version), &mut bytes).ok().map(|()| bytes)
    }

    pub(crate) fn run(self, input: &[u8]) -> Result<Outcome, String> {
        let (ir, uncached) = (&mut new_ir(), &mut ir_with_caches(false));
        let (read, twin) = (self.read(ir, input), self.read(uncached, input));
        check_same("reading", &describe(ir, &read), &describe(uncached, &twin))?;
        let (module, twin) = match (read, twin) {
            (Ok(module), Ok(twin)) => (module, twin),
            (Err(error), _) | (_, Err(error)) => return Ok(Outcome::Refused(error.message().into())),
        };
        match self {
            Self::Text | Self::Bytecode => check_writers(ir, module)?,
            Self::Llvm => {
                module.verify(ir).map_err(|error| format!("the import is invalid: {}", error.message()))?;
                check_writers(ir, module)?;
                _ = export(ir, module, std::io::sink());
            }
            Self::Passes => {
                let pipeline = pipeline_for(input)?;
                let [result, twin_result] = [(&mut *ir, module), (&mut *uncached, twin)]
                    .map(|(ir, module)| pipeline.run(ir, module).map(|()| module));
                check_same(
                    &format!("the passes\n{pipeline}"),
                    &describe(ir, &result),
                    &describe(uncached, &twin_result),
                )?;
                result
                    .and_then(|module| run_back_ends(ir, module))
                    .or_else(|error| check_failure(&error, &pipeline))?;
            }
        }
        Ok(Outcome::Accepted)
    }

    fn read(self, ir: &mut Ir, input: &[u8]) -> stratir::Result<ModuleOp> {
        match self {
            Self::Text | Self::Passes => ir.parse(&String::from_utf8_lossy(input)),
            Self::Bytecode => ir.read_bytecode(input, &ReadOptions::new("input")),
            Self::Llvm => import(ir, input, &ImportOptions::new("input")),
        }
    }
}

/// The module's text with its locations, or the error.
fn describe(ir: &Ir, result: &stratir::Result<ModuleOp>) -> String {
    match result {
        Ok(module) => module.display_with(ir, PrintOptions::new().debug_info(true)).to_string(),
        Err(error) => error.to_string(),
    }
}

fn check_same(step: &str, cached: &str, uncached: &str) -> Result<(), String> {
    if cached == uncached {
        return Ok(());
    }
    let (on, off) = cached.lines().zip(uncached.lines()).find(|(on, off)| on != off).unwrap_or((cached, uncached));
    Err(format!("the caches change the result of {step}\non:  {on}\noff: {off}"))
}

fn check_writers(ir: &mut Ir, module: ModuleOp) -> Result<(), String> {
    let generic = PrintOptions::new().generic(true);
    let wanted = module.display_with(ir, generic).to_string();
    let mut bytes = Vec::new();
    // Bytecode has the properties of the ops that a partial dialect lacks among their attributes.
    let is_lacking = |op: stratir::Op| op.dialect(ir).is_some() && op.opaque_properties(ir).is_some();
    let has_bytecode =
        !module.walk(ir).any(is_lacking) && module.write_bytecode(ir, WriteOptions::new(), &mut bytes).is_ok();
    let custom = module.display_with(ir, PrintOptions::new().debug_info(true)).to_string();
    let (ir, options) = (&mut new_ir(), ReadOptions::new("written"));
    // As in MLIR, a custom form may leave out a property that has its default value.
    ir.parse(&custom).map_err(|error| format!("the custom form is refused: {}", error.message()))?;
    for form in ["the generic form", "bytecode"].into_iter().take(1 + usize::from(has_bytecode)) {
        let ir = &mut new_ir();
        let read = if form == "bytecode" { ir.read_bytecode(&bytes, &options) } else { ir.parse(&wanted) };
        let found = read.map_err(|error| format!("{form} is refused: {}", error.message()))?;
        // As in MLIR, text simplifies a fused location and bytecode does not, which renumbers the aliases.
        if form != "bytecode" && wanted.contains("fused") {
            continue;
        }
        let found = found.display_with(ir, generic).to_string();
        // An affine expression whose constants overflow is simplified a little further each time that it is read.
        let differs = |&(wanted, found): &(&str, &str)| wanted != found && !wanted.contains("affine_");
        if let Some((wanted, found)) = wanted.lines().zip(found.lines()).find(differs) {
            return Err(format!("{form} reads back as other IR\n{wanted}\n{found}"));
        }
    }
    Ok(())
}

/// The passes follow from the input, so that it alone repeats a fault.
fn pipeline_for(input: &[u8]) -> Result<PassManager, String> {
    let (mut hasher, mut registry) = (DefaultHasher::new(), PassRegistry::new());
    input.hash(&mut hasher);
    stratir_dialects::register_passes(&mut registry);
    let all: Vec<_> = registry.passes().map(|(name, _)| name).chain(VARIANTS).collect();
    let mut rng = fastrand::Rng::with_seed(hasher.finish());
    let mut chosen: Vec<_> = (0..rng.usize(..7)).filter_map(|_| rng.choice(&all).copied()).collect();
    chosen.extend(rng.bool().then_some("optimize"));
    PassManager::parse(&format!("builtin.module({})", chosen.join(",")), &registry).map_err(|error| error.to_string())
}

/// Each may refuse the module. Only an error of the lowering is returned.
fn run_back_ends(ir: &mut Ir, module: ModuleOp) -> stratir::Result<()> {
    if let Ok(shader) = stratir_gpu::Shader::new(ir, module) {
        _ = (shader.to_spirv(), shader.to_wgsl(), shader.to_msl());
    }
    lower_to_llvm(ir, module)?;
    _ = (export(ir, module, std::io::sink()), stratir_jit::object_file(ir, module));
    Ok(())
}

/// A pass may refuse its input, but may not leave invalid IR.
fn check_failure(error: &Diagnostic, pipeline: &PassManager) -> Result<(), String> {
    let is_invalid = error.notes().iter().any(|note| note.message().contains("the IR is invalid"));
    // Only an `llvm.func` checks these ops. Outside one, the fault is the input's, and shows once lowered.
    if is_invalid && !["'llvm.return'", "'llvm.blocktag'"].iter().any(|op| error.message().starts_with(op)) {
        return Err(format!("a pass left invalid IR: {}\n{pipeline}", error.message()));
    }
    Ok(())
}
