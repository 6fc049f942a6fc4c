//! A module and its pipeline in one file, in MLIR's form.

use super::{PassManager, PassRegistry, PipelineError};
use crate::Ir;
use crate::builtin::{ExternalResource, ModuleOp, ResourceValue};
use crate::text::PrintOptions;

const GROUP: &str = "mlir_reproducer";

impl PassManager {
    /// The text of `module`, with its locations, and with this pipeline as its `mlir_reproducer` resource. Ask for it
    /// before the pipeline runs. It holds the options of just those passes that were added by name.
    ///
    /// ```
    /// use stratir::pass::{PassManager, PassRegistry};
    /// use stratir::{Context, Ir};
    ///
    /// let (mut ir, passes) = (Ir::new(Context::new()), PassRegistry::new());
    /// let module = ir.parse("")?;
    /// let text = PassManager::parse("any(canonicalize{top-down=false})", &passes)?.reproducer(&mut ir, module);
    ///
    /// let module = ir.parse(&text)?;
    /// let pipeline = PassManager::from_reproducer(&mut ir, module, &passes)?;
    /// assert_eq!(pipeline.to_string(), "any(canonicalize{top-down=false})");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "enableCrashReproducerGeneration", alias = "makeReproducer")]
    pub fn reproducer(&self, ir: &mut Ir, module: ModuleOp) -> String {
        let entries = [
            ("pipeline", ResourceValue::String(self.to_string().into_bytes().into())),
            ("disable_threading", ResourceValue::Bool(!ir.is_threaded())),
            ("verify_each", ResourceValue::Bool(self.verify_each)),
        ];
        let entries =
            entries.map(|(key, value)| ExternalResource { group: GROUP.into(), key: key.as_bytes().into(), value });
        let older = replace_entries(ir, module, entries.into());
        let text = module.display_with(ir, PrintOptions::new().debug_info(true)).to_string();
        replace_entries(ir, module, older);
        text
    }

    /// Takes the `mlir_reproducer` resource from a module that was read with one, and returns its pipeline.
    pub fn from_reproducer(ir: &mut Ir, module: ModuleOp, registry: &PassRegistry) -> Result<Self, PipelineError> {
        let (mut text, mut verify_each) = (None, true);
        for ExternalResource { key, value, .. } in replace_entries(ir, module, Vec::new()) {
            match (&*key, value) {
                (b"pipeline", ResourceValue::String(bytes)) => text = Some(bytes),
                (b"verify_each", ResourceValue::Bool(value)) => verify_each = value,
                // No result depends on it.
                (b"disable_threading", ResourceValue::Bool(_)) => {}
                _ => {
                    let key = key.escape_ascii();
                    return Err(PipelineError::new(format_args!(
                        "the key `{key}` of `{GROUP}` is unknown, or has the wrong kind of value"
                    )));
                }
            }
        }
        let text = text
            .ok_or_else(|| PipelineError::new(format_args!("the input has no `{GROUP}` resource with a pipeline")))?;
        Ok(Self { verify_each, ..Self::parse(&String::from_utf8_lossy(&text), registry)? })
    }
}

/// Returns the entries that the module had.
fn replace_entries(ir: &mut Ir, module: ModuleOp, entries: Vec<ExternalResource>) -> Vec<ExternalResource> {
    let all = ir.external_resources.entry(module.into()).or_default();
    let older = all.extract_if(.., |entry| &*entry.group == GROUP).collect();
    all.extend(entries);
    older
}
