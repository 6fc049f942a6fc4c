//! Showing the IR before and after passes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Instrumentation, PassRun};
use crate::text::{PrintOptions, Printer};

#[derive(Clone, Debug, Default)]
struct Selection {
    is_all: bool,
    names: Vec<String>,
}

impl Selection {
    fn includes(&self, run: &PassRun<'_>) -> bool {
        self.is_all || self.names.iter().any(|name| name == run.pass().name())
    }
}

/// An [`Instrumentation`] that [logs](crate::Ir::log) the op that a pass runs on. At first it chooses no pass.
///
/// ```
/// use stratir::pass::{IrPrinting, PassManager};
///
/// PassManager::new("builtin.module").instrument(IrPrinting::new().before("cse").after_all(true).only_changes(true));
/// ```
#[doc(alias = "enableIRPrinting")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct IrPrinting {
    before: Selection,
    after: Selection,
    only_changes: bool,
    only_failures: bool,
    module_scope: bool,
    options: PrintOptions,
}

impl IrPrinting {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also shows the op before each run of the pass of this name.
    pub fn before(mut self, pass: impl Into<String>) -> Self {
        self.before.names.push(pass.into());
        self
    }

    /// Also shows the op after each run of the pass of this name.
    pub fn after(mut self, pass: impl Into<String>) -> Self {
        self.after.names.push(pass.into());
        self
    }

    /// Sets whether the op is shown before every pass.
    pub fn before_all(self, is_all: bool) -> Self {
        Self { before: Selection { is_all, ..self.before }, ..self }
    }

    /// Sets whether the op is shown after every pass.
    pub fn after_all(self, is_all: bool) -> Self {
        Self { after: Selection { is_all, ..self.after }, ..self }
    }

    /// Sets whether nothing is shown after a pass that succeeded without an edit.
    pub fn only_changes(self, only_changes: bool) -> Self {
        Self { only_changes, ..self }
    }

    /// Sets whether nothing is shown after a pass that succeeded.
    pub fn only_failures(self, only_failures: bool) -> Self {
        Self { only_failures, ..self }
    }

    /// Sets whether the outermost op is shown instead. Functions then take their turns on one thread.
    pub fn module_scope(self, module_scope: bool) -> Self {
        Self { module_scope, ..self }
    }

    /// Sets how ops are written.
    pub fn options(self, options: PrintOptions) -> Self {
        Self { options, ..self }
    }

    fn show(&self, run: &PassRun<'_>, when: &str, outcome: &str) {
        let (ir, op, name) = (run.ir(), run.op(), run.pass().name());
        let (mut shown, mut subject) = (op, String::new());
        if self.module_scope {
            let symbol = op.symbol_name(ir).map(|name| Printer::render(ir, |printer| printer.symbol_name(name)));
            let symbol = symbol.map(|symbol| format!(": {symbol}")).unwrap_or_default();
            (shown, subject) =
                (op.ancestors(ir).last().unwrap_or(op), format!(" ('{}' operation{symbol})", op.name(ir)));
        }
        let options = self.options.assume_verified(false);
        let text = shown.display_with(ir, if shown.block(ir).is_some() { options.local_scope(true) } else { options });
        let title = title(name);
        ir.log(format_args!("// -----// IR Dump {when} {title}{outcome} ({name}){subject} //----- //\n{text}\n\n"));
    }
}

/// What MLIR would call the class of a pass: `SymbolDCE` for `symbol-dce`.
fn title(name: &str) -> String {
    let capitalised = |word: &str| match word {
        "canonicalize" => "Canonicalizer".into(),
        "inline" => "Inliner".into(),
        "mem2reg" => "Mem2Reg".into(),
        "cse" | "dce" | "sccp" | "sroa" | "cfg" | "llvm" | "scf" => word.to_uppercase(),
        _ => word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>(),
    };
    name.split('-').map(capitalised).collect()
}

impl Instrumentation for IrPrinting {
    fn before_pass(&self, run: &PassRun<'_>) {
        if self.before.includes(run) {
            self.show(run, "Before", "");
        }
    }

    fn after_pass(&self, run: &PassRun<'_>) {
        if !self.after.includes(run) {
        } else if run.error().is_some() {
            // A pass that stopped in the middle of an edit may have left IR that cannot be written.
            if catch_unwind(AssertUnwindSafe(|| self.show(run, "After", " Failed"))).is_err() {
                run.ir().log(format_args!("// The IR cannot be written after `{}` failed.\n", run.pass().name()));
            }
        } else if !self.only_failures && (run.has_changed() || !self.only_changes) {
            self.show(run, "After", "");
        }
    }

    fn reads_all_functions(&self) -> bool {
        self.module_scope
    }
}
