//! Kernels in the languages of shaders.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;
use naga::back::{spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use stratir::Severity;
use stratir::prelude::*;

use crate::code::Program;
use crate::kernels::{self, check_block_size, dimensions, identifier};
use crate::translate::{Interface, Purpose};
use crate::with_room;

/// What a kernel gets if nothing says how large its blocks are.
const DEFAULT_BLOCK_SIZE: [i64; 3] = [64, 1, 1];

/// Kernels as the compute entry points of one shader module.
///
/// Buffer argument N is binding N of group 0, and buffers that are written must not overlap others. Binding 0 of
/// group 1 is a uniform struct with the other arguments and the dynamic sizes, in 32-bit words.
pub struct Shader {
    context: Arc<Context>,
    location: Location,
    module: naga::Module,
    info: ModuleInfo,
    interfaces: Vec<Interface>,
}

/// An error with all its causes, on one line.
pub(crate) fn explain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    causes.collect::<Vec<_>>().join(": ").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn validate(module: &naga::Module) -> Result<ModuleInfo, String> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator
        .subgroup_stages(naga::valid::ShaderStages::COMPUTE)
        .subgroup_operations(naga::valid::SubgroupOperationSet::all());
    validator.validate(module).map_err(|error| explain(error.as_inner()))
}

impl Shader {
    /// Translates each kernel in `root`, which may be a kernel itself.
    ///
    /// A kernel's block size is its `known_block_size`. Without one, it gets an entry point for each constant size
    /// that it is launched with. Failing that too, it gets 64 threads, and a warning is emitted.
    ///
    /// # Errors
    ///
    /// If there is no kernel, if a barrier may hang, or if an op is not valid or has no faithful translation.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Result<Self> {
        let root = root.into();
        kernels::verify(ir, root)?;
        with_room(|| Self::build(ir, root))
    }

    fn build(ir: &Ir, root: Op) -> Result<Self> {
        let (kernels, mut launched) = (kernels::kernels(ir, root), kernels::launched_block_sizes(ir, root));
        if kernels.is_empty() {
            return Err(root.error(ir, "holds no kernel to make a shader of"));
        }
        let (mut program, mut interfaces, mut names) = (Program::default(), Vec::new(), HashSet::new());
        for (&kernel, surveyed) in kernels.iter().zip(kernels::prepare(ir, &kernels)?) {
            let (op, known) = (Op::from(kernel), kernel.block_size(ir).map(|size| vec![size.map(i64::from)]));
            let sizes = known.or_else(|| launched.remove(&op)).unwrap_or_else(|| {
                let size = dimensions(DEFAULT_BLOCK_SIZE);
                let message =
                    format_args!("a kernel with no `known_block_size` and no launch of a constant size gets {size}");
                ir.emit(op.diagnostic(ir, Severity::Warning, message));
                vec![DEFAULT_BLOCK_SIZE]
            });
            for &size in &sizes {
                let mut name = identifier(ir, op);
                if sizes.len() > 1 {
                    name = format!("{name}_{}", dimensions(size));
                }
                while !names.insert(name.clone()) {
                    name = format!("{name}_{}", names.len());
                }
                let size = check_block_size(size)
                    .map_err(|problem| op.error(ir, format_args!("cannot be a shader: {problem}")))?;
                let interface = surveyed.translate(ir, &mut program, name, Purpose::Shader)?;
                interface.set_block_size(&mut program.module.entry_points[interfaces.len()], size);
                interfaces.push(interface);
            }
        }
        let module = program.module;
        let info = validate(&module).map_err(|reason| root.error(ir, format_args!("cannot be a shader: {reason}")))?;
        Ok(Self { context: Arc::clone(ir.context()), location: root.location(ir), module, info, interfaces })
    }

    fn failure(&self, language: &str, reason: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(
            &self.context,
            self.location,
            format_args!("the kernels cannot be written as {language}: {reason}"),
        )
    }

    /// The words of a SPIR-V 1.3 module for Vulkan.
    ///
    /// # Errors
    ///
    /// If the language lacks something that a kernel needs.
    pub fn to_spirv(&self) -> Result<Vec<u32>> {
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::empty(),
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
            force_loop_bounding: false,
            ..spv::Options::default()
        };
        with_room(|| spv::write_vec(&self.module, &self.info, &options, None))
            .map_err(|error| self.failure("SPIR-V", explain(&error)))
    }

    /// WGSL text. 64-bit numbers and subgroups are written as wgpu reads them.
    ///
    /// # Errors
    ///
    /// If the language lacks something that a kernel needs.
    pub fn to_wgsl(&self) -> Result<String> {
        with_room(|| wgsl::write_string(&self.module, &self.info, wgsl::WriterFlags::empty()))
            .map_err(|error| self.failure("WGSL", explain(&error)))
    }

    /// Text in the Metal Shading Language. The slots of group 1 follow those of the buffer arguments.
    ///
    /// # Errors
    ///
    /// If the language lacks something that a kernel needs, such as `f64`.
    pub fn to_msl(&self) -> Result<String> {
        with_room(|| crate::metal::write(&self.module, &self.interfaces)).map_err(|reason| self.failure("MSL", reason))
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.module.entry_points.iter().map(|entry| &entry.name).collect();
        f.debug_struct("Shader").field("entry_points", &names).finish_non_exhaustive()
    }
}
