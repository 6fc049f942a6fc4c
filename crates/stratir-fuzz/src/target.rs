//! What is run on an input, and what must hold.

use std::hash::{DefaultHasher, Hash, Hasher};

use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, WriteOptions};
use stratir::pass::{PassManager, PassRegistry};
use stratir::text::PrintOptions;
use stratir::{Context, Diagnostic, Ir};
use stratir_dialects::convert::lower_to_llvm;
use stratir_llvmir::{ImportOptions, export, import};

const PASSES: &str = "canonicalize cse dce sroa mem2reg simplify-cfg sccp inline symbol-dce forward-stores dead-stores \
    loop-invariant-code-motion optimize annotate-uniformity llvm-expand-constants convert-scf-to-cf convert-to-llvm";

/// What is fuzzed. Nothing may panic or hang.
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
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).allow_unregistered_dialects(true).set_threading(false);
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
        let ir = &mut new_ir();
        let read = match self {
            Self::Text | Self::Passes => ir.parse(&String::from_utf8_lossy(input)),
            Self::Bytecode => ir.read_bytecode(input, &ReadOptions::new("input")),
            Self::Llvm => import(ir, input, &ImportOptions::new("input")),
        };
        let module = match read {
            Ok(module) => module,
            Err(error) => return Ok(Outcome::Refused(error.message().into())),
        };
        match self {
            Self::Text | Self::Bytecode => check_writers(ir, module)?,
            Self::Llvm => {
                module.verify(ir).map_err(|error| format!("the import is invalid: {}", error.message()))?;
                check_writers(ir, module)?;
                _ = export(ir, module, std::io::sink());
            }
            Self::Passes => check_passes(ir, module, input)?,
        }
        Ok(Outcome::Accepted)
    }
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
fn check_passes(ir: &mut Ir, module: ModuleOp, input: &[u8]) -> Result<(), String> {
    let (mut hasher, mut registry) = (DefaultHasher::new(), PassRegistry::new());
    input.hash(&mut hasher);
    stratir_dialects::register_passes(&mut registry);
    let (mut rng, all) = (fastrand::Rng::with_seed(hasher.finish()), PASSES.split_whitespace().collect::<Vec<_>>());
    let mut chosen: Vec<_> = (0..rng.usize(..4)).filter_map(|_| rng.choice(&all).copied()).collect();
    chosen.extend(rng.bool().then_some("optimize"));
    let pipeline = format!("builtin.module({})", chosen.join(","));
    let mut manager = PassManager::parse(&pipeline, &registry).map_err(|error| error.to_string())?;
    if let Err(error) = manager.verify_each(true).run(ir, module) {
        return check_failure(&error, &pipeline);
    }
    if let Ok(shader) = stratir_gpu::Shader::new(ir, module) {
        _ = (shader.to_spirv(), shader.to_wgsl(), shader.to_msl());
    }
    if let Err(error) = lower_to_llvm(ir, module) {
        return check_failure(&error, &pipeline);
    }
    _ = (export(ir, module, std::io::sink()), stratir_jit::object_file(ir, module));
    Ok(())
}

/// A pass may refuse its input, but may not leave invalid IR.
fn check_failure(error: &Diagnostic, pipeline: &str) -> Result<(), String> {
    let is_invalid = error.notes().iter().any(|note| note.message().contains("the IR is invalid"));
    // Only an `llvm.func` checks these ops. Outside one, the fault is the input's, and shows once lowered.
    if is_invalid && !["'llvm.return'", "'llvm.blocktag'"].iter().any(|op| error.message().starts_with(op)) {
        return Err(format!("a pass left invalid IR: {}\n{pipeline}", error.message()));
    }
    Ok(())
}
