//! The two builtin ops.

use super::StringAttr;
use crate::prelude::*;
use crate::{Mapping, SymbolTable};

/// The top of the IR: one block of ops in any order, whose symbols have distinct names.
#[op(
    "builtin.module",
    traits(IsolatedFromAbove, HoldsSymbols, Symbol, GraphRegions, NoTerminator, NoRegionArguments),
    implements(Verify),
    default_dialect = "builtin",
    format = "(custom<Name>($sym_name)^)? attr-dict-with-keyword $region"
)]
pub struct ModuleOp {
    /// Its name, if it has one.
    sym_name: Option<Property<StringAttr>>,
    /// From where that name may be used.
    sym_visibility: Option<Property<StringAttr>>,
    /// The region that holds its [`body`](Self::body).
    region: Region,
}

fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<Option<StringAttr>> {
    parser.at("@").then(|| parser.symbol_name()).transpose()
}

fn print_name(printer: &mut OpPrinter<'_>, name: Option<StringAttr>) {
    name.into_iter().for_each(|name| printer.symbol_name(name));
}

impl ModuleOp {
    /// A detached module with an empty body.
    #[doc(alias = "create")]
    pub fn new(rewriter: &mut Rewriter<'_>, location: Location, name: Option<&str>) -> Self {
        let (point, old_location) = (rewriter.insertion_point(), rewriter.location());
        let builder = Self::build().sym_name(name.map(|name| StringAttr::new(rewriter, name)));
        let module = rewriter.set_location(location).create_detached(builder);
        rewriter.create_block(module.region(rewriter), []);
        rewriter.restore(point, old_location);
        module
    }

    /// Its one block.
    #[doc(alias = "getBody")]
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("the module is invalid: it has no block")
    }

    /// Its symbols.
    #[track_caller]
    pub fn symbols(self, ir: &Ir) -> SymbolTable {
        SymbolTable::of(ir, self).expect("a module holds symbols")
    }

    /// Moves an op to the end of the body. The handle that it returns is `op`, unless that was in a function.
    #[doc(alias = "append_operation")]
    #[track_caller]
    pub fn push_back(self, rewriter: &mut Rewriter<'_>, op: impl Into<Op>) -> Op {
        rewriter.transfer(op, InsertPoint::End(self.body(rewriter)), &mut Mapping::new())
    }

    /// The op that its file held at the top. That is the module itself, unless the reader put it around the file's ops.
    /// Then there must be just one, which is detached, and the module is erased.
    #[doc(alias = "no-implicit-module")]
    #[track_caller]
    pub fn into_top_op(self, rewriter: &mut Rewriter<'_>) -> Result<Op> {
        let module = Op::from(self);
        if !rewriter.implicit_modules.contains(&module) {
            return Ok(module);
        }
        let ops: Vec<_> = self.body(rewriter).ops(rewriter).collect();
        let [top] = ops[..] else {
            let problem =
                format_args!("with no implicit module, a file must hold 1 op at the top, but this has {}", ops.len());
            return Err(Diagnostic::error(rewriter, self.location(rewriter), problem));
        };
        rewriter.detach(top);
        rewriter.erase(module);
        let ir = &mut *rewriter.ir;
        ir.implicit_modules.remove(&module);
        if let Some(resources) = ir.external_resources.remove(&module) {
            ir.external_resources.insert(top, resources);
        }
        Ok(top)
    }
}

impl Verify for ModuleOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.discardable_attributes(ir).iter().find(|entry| !entry.has_dialect_prefix(ir)) {
            Some(entry) => {
                Err(self
                    .error(ir, format_args!("needs a dialect's prefix on the attribute `{}`", entry.name().as_str(ir))))
            }
            None => Ok(()),
        }
    }
}

/// Stands for a conversion between types that a later pass must remove. It has no meaning of its own.
#[op(
    "builtin.unrealized_conversion_cast",
    traits(Pure, AtLeastNResults<1>),
    implements(Fold),
    format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"
)]
pub struct UnrealizedConversionCastOp {
    /// What is converted.
    inputs: Vec<Operand>,
    /// What it is converted to.
    outputs: Vec<OpResult>,
}

impl Fold for UnrealizedConversionCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (inputs, wanted) = (self.inputs(ir), self.outputs(ir).types());
        if inputs.types().eq(wanted.clone()) {
            return Folded::to_all(inputs);
        }
        let inner = inputs.get(0)?.defined_by::<Self>(ir)?;
        (inner.outputs(ir).eq(inputs) && inner.inputs(ir).types().eq(wanted))
            .then(|| Folded::to_all(inner.inputs(ir)))?
    }
}
