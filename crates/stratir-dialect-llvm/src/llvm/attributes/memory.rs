//! What is known of memory: effects, alias scopes, type-based alias analysis and access groups.

use stratir::builtin::{DistinctAttr, IntegerAttr, StringAttr, TypeAttr};
use stratir::prelude::*;

use crate::llvm::ModRefInfo;

/// `#llvm.address_space<1>`: an address space, as an attribute.
#[attribute("llvm.address_space")]
pub struct AddressSpaceAttr {
    /// Its number.
    address_space: u32,
}

/// What a function or call may do to each kind of memory.
#[attribute("llvm.memory_effects", format = "`<` struct(params) `>`", camel_case)]
pub struct MemoryEffectsAttr {
    /// To memory of none of the other kinds.
    other: ModRefInfo,
    /// To what its pointer arguments point into.
    arg_mem: ModRefInfo,
    /// To memory that the module cannot reach.
    inaccessible_mem: ModRefInfo,
    /// To `errno`.
    errno_mem: ModRefInfo,
    /// To the first kind of state that the target defines.
    target_mem0: ModRefInfo,
    /// To the second kind of state that the target defines.
    target_mem1: ModRefInfo,
}

/// Says that some bytes can be read through a pointer without a trap.
#[attribute("llvm.dereferenceable", format = "`<` struct(params) `>`", camel_case)]
pub struct DereferenceableAttr {
    /// How many.
    bytes: u64,
    /// Whether the pointer may be null instead.
    #[default]
    may_be_null: bool,
}

/// A set of alias scopes that are compared with one another.
#[attribute("llvm.alias_scope_domain", format = "`<` struct(params) `>`", alias = "alias_scope_domain")]
pub struct AliasScopeDomainAttr {
    /// What tells it from others: a string or a distinct attribute.
    id: Attribute,
    /// A note for people.
    description: Option<StringAttr>,
}

/// A set of accesses. One that lists it in `noalias_scopes` overlaps none that lists it in `alias_scopes`.
#[attribute("llvm.alias_scope", format = "`<` struct(params) `>`", alias = "alias_scope", verify = verify_scope)]
pub struct AliasScopeAttr {
    /// What tells it from others: a string or a distinct attribute.
    id: Attribute,
    /// The domain that it belongs to.
    domain: AliasScopeDomainAttr,
    /// A note for people.
    description: Option<StringAttr>,
}

fn verify_scope(scope: AliasScopeAttr, context: &Context) -> Result<(), String> {
    let id = scope.id(context);
    if id.is::<StringAttr>(context) || id.is::<DistinctAttr>(context) {
        return Ok(());
    }
    Err("an alias scope's `id` must be a string or a distinct attribute".into())
}

/// A set of accesses that a loop can declare to be independent between its iterations.
#[attribute("llvm.access_group", format = "`<` struct(params) `>`", alias = "access_group")]
pub struct AccessGroupAttr {
    /// What tells it from others.
    id: DistinctAttr,
}

/// The top of a tree of types for alias analysis. Types under different roots may alias.
#[attribute("llvm.tbaa_root", format = "(`<` struct(params)^ `>`)?", alias = "tbaa_root")]
pub struct TbaaRootAttr {
    /// Its name.
    id: Option<StringAttr>,
}

/// A field of a struct type for alias analysis, or the parent of a scalar type.
#[attribute("llvm.tbaa_member")]
pub struct TbaaMemberAttr {
    /// Its type.
    type_desc: TbaaNodeAttr,
    /// Where it starts, in bytes.
    offset: i64,
}

/// A source-language type, for alias analysis.
#[attribute("llvm.tbaa_type_desc", format = "`<` struct(params) `>`", alias = "tbaa_type_desc", private_constructor)]
pub struct TbaaTypeDescriptorAttr {
    /// Its name.
    id: StringAttr,
    #[name = "members"]
    #[by_ref]
    #[hidden]
    braced_members: BracedMembers,
}

impl TbaaTypeDescriptorAttr {
    /// The one with this name and these members.
    pub fn new(context: &Context, id: StringAttr, members: impl IntoIterator<Item = TbaaMemberAttr>) -> Self {
        Self::from_parameters(context, id, BracedMembers(members.into_iter().collect()))
    }

    /// A struct's fields, or a scalar's parent.
    pub fn members(self, context: &Context) -> &[TbaaMemberAttr] {
        &self.braced_members(context).0
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BracedMembers(Vec<TbaaMemberAttr>);

impl stratir::define::Parameter for BracedMembers {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.list("{", "}", Parser::attribute_as).map(Self)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.list("{", "}", &self.0, |printer, &member| printer.stripped(*member));
    }

    fn visit(&self, visitor: &mut dyn FnMut(stratir::Element)) {
        self.0.visit(visitor);
    }
}

attribute_family! {
    /// A [`TbaaRootAttr`] or a [`TbaaTypeDescriptorAttr`].
    TbaaNodeAttr = "a `#llvm.tbaa_root` or a `#llvm.tbaa_type_desc`", TbaaTypeDescriptorAttr | TbaaRootAttr;
}

/// Says which source-language type an access has, and within which.
#[attribute("llvm.tbaa_tag", format = "`<` struct(params) `>`", alias = "tbaa_tag")]
pub struct TbaaTagAttr {
    /// The type of the whole object.
    base_type: TbaaTypeDescriptorAttr,
    /// The type of the part that is accessed.
    access_type: TbaaTypeDescriptorAttr,
    /// Where that part starts, in bytes.
    offset: i64,
    /// Whether the memory never changes.
    #[default]
    constant: bool,
}

/// `#llvm.mmra_tag<"prefix":"suffix">`: a tag that relaxes the memory model between accesses that differ in it.
#[attribute("llvm.mmra_tag", format = "`<` $prefix `` `:` `` $suffix `>`", alias = "mmra_tag")]
pub struct MmraTagAttr {
    /// The family of tags.
    prefix: StringAttr,
    /// The tag within the family.
    suffix: StringAttr,
}

/// The workgroup memory that an argument of a GPU kernel stands for.
#[attribute("llvm.mlir.workgroup_attribution")]
pub struct WorkgroupAttributionAttr {
    /// How many elements it has.
    num_elements: IntegerAttr,
    /// Their type.
    element_type: TypeAttr,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [AddressSpaceAttr, MemoryEffectsAttr, DereferenceableAttr, WorkgroupAttributionAttr]);
    register!(registry, [AliasScopeDomainAttr, AliasScopeAttr, AccessGroupAttr, MmraTagAttr]);
    register!(registry, [TbaaRootAttr, TbaaMemberAttr, TbaaTypeDescriptorAttr, TbaaTagAttr]);
}
