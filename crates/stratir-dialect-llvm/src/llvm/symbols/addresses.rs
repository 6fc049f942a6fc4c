//! The addresses of symbols and of blocks.

use hashbrown::HashMap;
use stratir::builtin::{FlatSymbolRef, StringAttr, SymbolRefAttr};
use stratir::prelude::*;

use super::header::{initial_value, wrong_symbol};
use super::{AliasOp, FuncOp, GlobalOp, IFuncOp};
use crate::llvm::{BlockAddressAttr, BlockTagAttr, DsoLocalEquivalentAttr, Linkage, LlvmPointer, PointerType};

/// The address of a global, a function, an alias or an ifunc. It folds to a reference to that symbol.
#[op(
    "llvm.mlir.addressof",
    traits(Pure, ConstantLike),
    implements(Fold, SymbolUser),
    format = "$global_name attr-dict `:` type($res)"
)]
pub struct AddressOfOp {
    /// The symbol.
    global_name: Property<FlatSymbolRef>,
    /// Its address.
    res: OpResult<LlvmPointer>,
}

impl Fold for AddressOfOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.attribute(ir, "global_name")?)
    }
}

impl SymbolUser for AddressOfOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        check_address(self.into(), ir, self.global_name(ir), self.res(ir).ty(ir))
    }
}

/// Checks that `op` may take the address of the symbol `name`, as the pointer type `ty`.
pub(crate) fn check_address(op: Op, ir: &Ir, name: StringAttr, ty: Type) -> Result<()> {
    let space = match op.lookup_symbol(ir, name) {
        Some(symbol) if symbol.is::<GlobalOp>(ir) => symbol.cast::<GlobalOp>(ir).map(|global| global.addr_space(ir)),
        Some(symbol) if symbol.is::<FuncOp>(ir) || symbol.is::<IFuncOp>(ir) => None,
        symbol => {
            let alias = symbol.and_then(|symbol| symbol.cast::<AliasOp>(ir));
            let alias = alias.ok_or_else(|| wrong_symbol(op, ir, name, "an LLVM global, function, alias or ifunc"))?;
            alias.pointer_type(ir).map(|pointer| pointer.address_space(ir))
        }
    };
    match space.zip(ty.cast::<PointerType>(ir)) {
        Some((space, pointer)) if space != pointer.address_space(ir) => {
            let (name, ty) = (name.as_str(ir), ty.display(ir));
            Err(op.error(ir, format_args!("gives {ty} for @{name}, which is in address space {space}")))
        }
        _ => Ok(()),
    }
}

/// The address of a function in the same executable or library that does what the named one does.
#[op(
    "llvm.dso_local_equivalent",
    traits(Pure, ConstantLike),
    implements(Fold, SymbolUser),
    format = "$function_name attr-dict `:` type($res)"
)]
pub struct DsoLocalEquivalentOp {
    /// A function, or an alias of one.
    function_name: Property<FlatSymbolRef>,
    /// The address.
    res: OpResult<LlvmPointer>,
}

impl Fold for DsoLocalEquivalentOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(DsoLocalEquivalentAttr::new(ir, SymbolRefAttr::new(ir, self.function_name(ir), [])))
    }
}

/// Whether the alias is known to stand for something other than a function or another alias.
fn is_alias_of_data(alias: AliasOp, ir: &Ir) -> bool {
    let value = alias.can_read_regions(ir).then(|| initial_value(ir, alias.initializer(ir))).flatten();
    let address = value.and_then(|value| value.defined_by::<AddressOfOp>(ir));
    let target = address.and_then(|address| address.resolve_symbol(ir, address.attribute_as(ir, "global_name")?));
    target.is_some_and(|target| !target.is::<FuncOp>(ir) && !target.is::<AliasOp>(ir))
}

impl SymbolUser for DsoLocalEquivalentOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let name = self.function_name(ir);
        let linkage = self.lookup_symbol(ir, name).and_then(|symbol| match symbol.cast::<AliasOp>(ir) {
            Some(alias) => (!is_alias_of_data(alias, ir)).then(|| alias.linkage(ir)),
            None => Some(symbol.cast::<FuncOp>(ir)?.linkage(ir)),
        });
        match linkage {
            None => Err(wrong_symbol(self.into(), ir, name, "an LLVM function or an alias of one")),
            Some(Linkage::ExternWeak) => Err(self.error(ir, "cannot name a function with `extern_weak` linkage")),
            Some(_) => Ok(()),
        }
    }
}

/// The address of the block that holds a [`BlockTagOp`], for `llvm.indirectbr` to go to.
#[op(
    "llvm.blockaddress",
    traits(Pure, ConstantLike),
    implements(Fold, SymbolUser),
    format = "$block_addr attr-dict `:` type($res)"
)]
pub struct BlockAddressOp {
    /// The function and the tag.
    block_addr: Property<BlockAddressAttr>,
    /// The address.
    res: OpResult<LlvmPointer>,
}

impl Fold for BlockAddressOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.block_addr(ir))
    }
}

impl SymbolUser for BlockAddressOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let address = self.block_addr(ir);
        let (name, tag) = (address.function(ir).root(ir), address.tag(ir));
        let function = self.lookup_symbol(ir, name).and_then(|symbol| symbol.cast::<FuncOp>(ir));
        let function = function.ok_or_else(|| wrong_symbol(self.into(), ir, name, "an LLVM function"))?;
        if function.can_read_regions(ir) && function.find_block_tag(ir, tag).is_none() {
            return Err(self.error(ir, format_args!("names the tag {}, which @{} lacks", tag.id(ir), name.as_str(ir))));
        }
        Ok(())
    }
}

/// Gives its block a number by which a [`BlockAddressOp`] names it. It does nothing when it runs.
#[op("llvm.blocktag", traits(PinsBlock), implements(Verify), format = "$tag attr-dict")]
pub struct BlockTagOp {
    /// The number, which no other tag in the function has.
    tag: Property<BlockTagAttr>,
}

impl Verify for BlockTagOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let tag = self.tag(ir);
        match self.parent_of_type::<FuncOp>(ir).and_then(|function| function.find_block_tag(ir, tag)) {
            Some(first) if first != self => Err(self
                .error(ir, format_args!("repeats the tag {}", tag.id(ir)))
                .with_note(ir, first.location(ir), "it is first used here")),
            _ => Ok(()),
        }
    }
}

/// The first op with each tag in a function.
struct BlockTags(HashMap<BlockTagAttr, BlockTagOp>);

impl FuncOp {
    /// The op in its body that has this tag. Many lookups between two edits cost one walk of the body.
    #[track_caller]
    pub fn find_block_tag(self, ir: &Ir, tag: BlockTagAttr) -> Option<BlockTagOp> {
        let collect = || {
            let mut tags = HashMap::new();
            for op in self.walk_of::<BlockTagOp>(ir) {
                if let Some(tag) = op.attribute_as(ir, "tag") {
                    tags.entry(tag).or_insert(op);
                }
            }
            BlockTags(tags)
        };
        self.memoize(ir, collect).0.get(&tag).copied()
    }
}
