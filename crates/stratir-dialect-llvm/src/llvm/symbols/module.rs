//! What a module tells the linker and the loader.

use stratir::builtin::{ArrayAttr, FlatSymbolRef, StringAttr, SymbolRefAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use super::FuncOp;
use super::header::{check_in_module, parse_name, print_name, wrong_symbol};
use crate::llvm::{ComdatKind, ModuleFlagAttr, ZeroAttr};

/// Gives `$op`, whose functions are in the property `$functions`, its rules.
macro_rules! function_list_rules {
    ($op:ident, $functions:ident) => {
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                check_entries(self.into(), ir, self.$functions(ir), self.priorities(ir), self.data(ir))
            }
        }

        impl SymbolUser for $op {
            fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
                check_defined(self.into(), ir, self.$functions(ir))
            }
        }
    };
}

/// Lists functions to call when the module is loaded.
#[op(
    "llvm.mlir.global_ctors",
    implements(Verify, SymbolUser),
    format = "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"
)]
pub struct GlobalCtorsOp {
    /// The functions.
    ctors: Property<ArrayOf<FlatSymbolRef>>,
    /// A number for each. The lowest is called first.
    priorities: Property<ArrayOf<i32>>,
    /// For each, `#llvm.zero`, or a symbol without which it is not called.
    data: Property<ArrayAttr>,
}

/// Lists functions to call when the module is unloaded.
#[op(
    "llvm.mlir.global_dtors",
    implements(Verify, SymbolUser),
    format = "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"
)]
pub struct GlobalDtorsOp {
    /// The functions.
    dtors: Property<ArrayOf<FlatSymbolRef>>,
    /// A number for each. The highest is called first.
    priorities: Property<ArrayOf<i32>>,
    /// For each, `#llvm.zero`, or a symbol without which it is not called.
    data: Property<ArrayAttr>,
}

function_list_rules!(GlobalCtorsOp, ctors);
function_list_rules!(GlobalDtorsOp, dtors);

fn check_entries(op: Op, ir: &Ir, functions: ArrayAttr, priorities: ArrayAttr, data: ArrayAttr) -> Result<()> {
    let (count, data) = (functions.items(ir).len(), data.items(ir));
    if priorities.items(ir).len() != count || data.len() != count {
        let rule = "needs one priority and one item of data for each function";
        let (priorities, data) = (priorities.items(ir).len(), data.len());
        return Err(op.error(ir, format_args!("{rule}: {count} of each, but has {priorities} and {data}")));
    }
    if !data.iter().all(|&item| item.is::<ZeroAttr>(ir) || FlatSymbolRef::accepts(item, ir)) {
        return Err(op.error(ir, "needs each item of data to be a symbol or `#llvm.zero`"));
    }
    Ok(())
}

fn check_defined(op: Op, ir: &Ir, functions: ArrayAttr) -> Result<()> {
    for reference in functions.items(ir).iter().filter_map(|item| item.cast::<SymbolRefAttr>(ir)) {
        let function = op.resolve_symbol(ir, reference).and_then(|symbol| symbol.cast::<FuncOp>(ir));
        if function.is_none_or(|function| function.is_known_declaration(ir)) {
            return Err(wrong_symbol(op, ir, reference.root(ir), "an LLVM function with a body"));
        }
    }
    Ok(())
}

/// A table of [`ComdatSelectorOp`]s.
#[op(
    "llvm.comdat",
    traits(Symbol, HoldsSymbols, NoTerminator, NoRegionArguments),
    implements(VerifyRegions),
    format = "custom<Name>($sym_name) $body attr-dict"
)]
pub struct ComdatOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// The one block that holds the selectors.
    body: Region,
}

impl VerifyRegions for ComdatOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        match self.body(ir).ops(ir).find(|op| !op.is::<ComdatSelectorOp>(ir)) {
            Some(op) => Err(op.error(ir, "cannot be in a comdat, which holds only selectors")),
            None => Ok(()),
        }
    }
}

/// Names a group of symbols that the linker keeps or drops together.
#[op("llvm.comdat_selector", traits(Symbol), format = "custom<Name>($sym_name) $comdat attr-dict")]
pub struct ComdatSelectorOp {
    /// The group's name.
    sym_name: Property<StringAttr>,
    /// How the linker chooses among groups of that name.
    comdat: Property<ComdatKind>,
}

/// Options for the linker, to be put in the object file.
#[op("llvm.linker_options", implements(Verify), format = "$options attr-dict")]
pub struct LinkerOptionsOp {
    /// The options.
    options: Property<ArrayOf<StringAttr>>,
}

impl Verify for LinkerOptionsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_in_module(self.into(), ir)
    }
}

/// Facts about the whole module, each with a rule for when modules are linked.
#[op("llvm.module_flags", implements(Verify), format = "$flags attr-dict")]
pub struct ModuleFlagsOp {
    /// The facts.
    flags: Property<ArrayOf<ModuleFlagAttr>>,
}

impl Verify for ModuleFlagsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_in_module(self.into(), ir)
    }
}
