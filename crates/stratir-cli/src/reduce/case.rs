//! An input that the test accepts, how it is written, and how its size is judged.

use std::time::Duration;

use stratir::builtin::ModuleOp;
use stratir::bytecode::WriteOptions;
use stratir::pass::PassManager;
use stratir::text::PrintOptions;
use stratir::{Ir, Op};

use super::edits;
use crate::input::Kind;

pub(super) struct Case {
    /// The module as [`exact_text`], from which each candidate starts.
    pub(super) text: String,
    /// What the test was given.
    pub(super) file: Vec<u8>,
    pub(super) pipeline: Option<PassManager>,
    pub(super) size: Size,
    /// For each step of the plan, the number of places where it applies.
    pub(super) places: Vec<usize>,
    pub(super) test_time: Duration,
}

/// Text that loses nothing, and needs none of a dialect's hooks, in which the fault may be.
pub(super) fn exact_text(ir: &Ir, module: ModuleOp) -> String {
    module.display_with(ir, PrintOptions::new().generic(true).debug_info(true)).to_string()
}

/// Ordered by its fields in turn. Only a smaller candidate is tested, so the search ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    pub(super) passes: usize,
    /// The ops other than those that edits put in the place of others.
    working_ops: usize,
    pub(super) ops: usize,
    /// Operands, results, blocks and their arguments.
    parts: usize,
    bytes: usize,
}

impl Size {
    pub(super) fn of(ir: &Ir, module: ModuleOp, pipeline: Option<&PassManager>, file: &[u8]) -> Self {
        let passes = pipeline.map_or(0, PassManager::pass_count);
        let mut size = Self { passes, working_ops: 0, ops: 0, parts: 0, bytes: file.len() };
        for op in module.body(ir).ops(ir).flat_map(|op| op.walk(ir)) {
            size.ops += 1;
            size.working_ops += usize::from(!edits::is_filler(ir, op));
            size.parts += op.operands(ir).len() + op.results(ir).len();
            size.parts += edits::blocks_of(ir, op).map(|block| 1 + block.arguments(ir).len()).sum::<usize>();
        }
        size
    }
}

/// How a module is written for the test.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Text {
        is_generic: bool,
        has_locations: bool,
    },
    Bytecode,
    #[cfg(feature = "llvm")]
    LlvmIr,
}

impl Form {
    /// The forms that may stand for an input of this kind, the most readable first. All have one extension.
    pub(super) fn all_for(kind: Kind, has_pipeline: bool) -> Vec<Self> {
        let text = |(is_generic, has_locations)| Self::Text { is_generic, has_locations };
        match (kind, has_pipeline) {
            (Kind::Bytecode, _) => vec![Self::Bytecode],
            // LLVM IR has no place for a pipeline.
            #[cfg(feature = "llvm")]
            (Kind::LlvmIr | Kind::LlvmBytes, false) => vec![Self::LlvmIr],
            _ => [(false, false), (false, true), (true, false), (true, true)].map(text).into(),
        }
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Text { .. } => "mlir",
            Self::Bytecode => "mlirbc",
            #[cfg(feature = "llvm")]
            Self::LlvmIr => "ll",
        }
    }

    /// `None` if the form cannot hold the module.
    pub(super) fn write(self, ir: &Ir, module: ModuleOp) -> Option<Vec<u8>> {
        let mut file = Vec::new();
        match self {
            Self::Text { is_generic, has_locations } => {
                let options = PrintOptions::new().generic(is_generic).debug_info(has_locations);
                Op::from(module).write(ir, options, &mut file).ok()?;
                if !file.ends_with(b"\n") {
                    file.push(b'\n');
                }
            }
            Self::Bytecode => module.write_bytecode(ir, WriteOptions::new(), &mut file).ok()?,
            #[cfg(feature = "llvm")]
            Self::LlvmIr => stratir_llvmir::export(ir, module, &mut file).ok()?,
        }
        Some(file)
    }
}
