//! The module of device code.

use stratir::builtin::{OpaqueAttr, StringAttr};
use stratir::prelude::*;

/// Holds kernels, and the functions and globals that they use.
#[op(
    "gpu.module",
    traits(IsolatedFromAbove, HoldsSymbols, Symbol, GraphRegions, NoTerminator, NoRegionArguments),
    implements(Verify),
    format = "custom<Name>($sym_name) (`<` $offloading_handler^ `>`)? ($targets^)? attr-dict-with-keyword $region"
)]
pub struct GpuModuleOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// What other compilers are to compile it for, such as `#nvvm.target`.
    targets: Option<Property<ArrayOf<Attribute>>>,
    /// How other compilers are to embed it in the host's program.
    #[name = "offloadingHandler"]
    offloading_handler: Option<Property<Attribute>>,
    /// The region that holds its [`body`](Self::body).
    region: Region,
}

impl GpuModuleOp {
    /// Creates an empty module at the insertion point, and moves that point into it.
    #[track_caller]
    pub fn define(rewriter: &mut Rewriter<'_>, name: &str) -> Self {
        let module = rewriter.create(Self::build(StringAttr::new(rewriter, name)));
        rewriter.create_block(module.region(rewriter), []);
        module
    }

    /// Its one block.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("the module is invalid: it has no block")
    }
}

impl Verify for GpuModuleOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        // Targets and handlers belong to dialects that are not known here. A builtin attribute is neither.
        let is_foreign = |value: &Attribute| value.is::<OpaqueAttr>(ir) || !value.kind_name(ir).starts_with("builtin.");
        let targets = self.targets(ir).map(|targets| targets.items(ir));
        if targets.is_some_and(|targets| targets.is_empty() || !targets.iter().all(is_foreign)) {
            return Err(self.error(ir, "needs `targets` to list one or more target attributes"));
        }
        if !self.offloading_handler(ir).iter().all(is_foreign) {
            return Err(self.error(ir, "needs `offloadingHandler` to be an attribute that embeds device code"));
        }
        Ok(())
    }
}

fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    parser.symbol_name()
}

fn print_name(printer: &mut OpPrinter<'_>, name: StringAttr) {
    printer.symbol_name(name);
}
