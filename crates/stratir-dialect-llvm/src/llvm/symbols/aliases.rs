//! Symbols that stand for other symbols.

use stratir::builtin::{FlatSymbolRef, StringAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::header::{check_no_effects, check_storable, initial_value, parse_keyword, print_keyword};
use super::header::{print_unless_default, refuse_entries, wrong_symbol};
use super::{FuncOp, ReturnOp};
use crate::llvm::{Linkage, PointerType, UnnamedAddr, Visibility};

/// A second name for a global or a function, or for an address worked out from one.
#[op(
    "llvm.mlir.alias",
    traits(Symbol, IsolatedFromAbove, SingleBlockImplicitTerminator<ReturnOp>),
    implements(Verify, VerifyRegions),
    format = custom
)]
pub struct AliasOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// The type of what is at the address.
    alias_type: Property<Type>,
    /// How it links with symbols of the same name.
    linkage: Property<Linkage>,
    /// Whether it resolves to a symbol in the same executable or library.
    dso_local: Property<Flag>,
    /// Whether each thread has its own.
    #[name = "thread_local_"]
    thread_local: Property<Flag>,
    /// Whether its address is insignificant.
    unnamed_addr: Option<Property<UnnamedAddr>>,
    /// Whether other libraries see it.
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    visibility: Property<Visibility>,
    /// A block without side effects that returns the address.
    initializer: Region,
}

impl AliasOp {
    /// The type of its address, unless the initializer is lent out or is invalid.
    pub(super) fn pointer_type(self, ir: &Ir) -> Option<PointerType> {
        self.can_read_regions(ir).then(|| initial_value(ir, self.initializer(ir))?.ty(ir).cast(ir))?
    }
}

fn is_for_definitions(linkage: Linkage) -> bool {
    !matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak)
}

impl Verify for AliasOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_storable(self.into(), ir, self.alias_type(ir))?;
        if !is_for_definitions(self.linkage(ir)) {
            return Err(self.error(ir, "cannot have `appending`, `common` or `extern_weak` linkage"));
        }
        Ok(())
    }
}

impl VerifyRegions for AliasOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        if self.pointer_type(ir).is_none() {
            return Err(self.error(ir, "needs an initializer that returns a pointer"));
        }
        check_no_effects(ir, self.initializer(ir))
    }
}

/// The properties that have a place in the text outside the attribute dictionary.
const IN_ALIAS_HEADER: [&str; 6] =
    ["sym_name", "alias_type", "linkage", "visibility_", "unnamed_addr", "thread_local_"];

impl OpSyntax for AliasOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (linkage, visibility) = (parse_keyword(parser), parse_keyword(parser));
        let (thread_local, unnamed_addr) = (parser.eat("thread_local"), parse_keyword::<UnnamedAddr>(parser));
        let name = parser.symbol_name()?;
        parser.attribute_dictionary()?;
        refuse_entries(parser, &IN_ALIAS_HEADER[..5])?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        parser.region(&[])?;
        parser.build(
            Self::build(name, ty, linkage).visibility(visibility).thread_local(thread_local).unnamed_addr(unnamed_addr),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        print_keyword(printer, self.linkage(ir));
        print_unless_default(printer, self.visibility(ir));
        printer.write(if self.thread_local(ir) { " thread_local" } else { "" });
        print_unless_default(printer, self.unnamed_addr(ir).unwrap_or_default());
        printer.write(" ");
        printer.symbol_name(self.sym_name(ir));
        printer.attribute_dictionary(self, &IN_ALIAS_HEADER);
        printer.list(" : ", " ", [self.alias_type(ir)], |printer, ty| printer.ty(ty));
        printer.region(self.initializer(ir), RegionStyle::FULL);
    }
}

/// A function whose address is what its resolver returns when the program is loaded.
#[op("llvm.mlir.ifunc", traits(Symbol), implements(Verify, SymbolUser), format = custom)]
pub struct IFuncOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// Its type.
    i_func_type: Property<Type>,
    /// The function that chooses it, or an alias of that.
    resolver: Property<FlatSymbolRef>,
    /// The type of the resolver's address.
    resolver_type: Property<Type>,
    /// How it links with symbols of the same name.
    linkage: Property<Linkage>,
    /// Whether it resolves to a symbol in the same executable or library.
    dso_local: Property<Flag>,
    /// The memory that it is in.
    #[default(0)]
    address_space: Property<u32>,
    /// Whether its address is insignificant.
    #[default(UnnamedAddr::None)]
    unnamed_addr: Property<UnnamedAddr>,
    /// Whether other libraries see it.
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    visibility: Property<Visibility>,
}

impl Verify for IFuncOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.address_space(ir).cast_signed() < 0 {
            return Err(self.error(ir, "cannot have a negative `address_space`"));
        }
        if !is_for_definitions(self.linkage(ir)) || self.linkage(ir) == Linkage::AvailableExternally {
            return Err(
                self.error(ir, "cannot have `appending`, `available_externally`, `common` or `extern_weak` linkage")
            );
        }
        Ok(())
    }
}

impl SymbolUser for IFuncOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let symbol = self.lookup_symbol(ir, self.resolver(ir));
        if symbol.is_some_and(|symbol| symbol.is::<AliasOp>(ir)) {
            return Ok(());
        }
        let Some(resolver) = symbol.and_then(|symbol| symbol.cast::<FuncOp>(ir)) else {
            return Err(wrong_symbol(self.into(), ir, self.resolver(ir), "an LLVM function or alias"));
        };
        let problem = if resolver.is_known_declaration(ir) || resolver.linkage(ir) == Linkage::AvailableExternally {
            "needs a resolver that is defined in this module"
        } else if !resolver.signature(ir).result(ir).is::<PointerType>(ir) {
            "needs a resolver that returns a pointer"
        } else if self.resolver_type(ir) != PointerType::new(ir, self.address_space(ir)).into() {
            "needs the resolver's type to be a pointer in its own address space"
        } else {
            return Ok(());
        };
        Err(self.error(ir, problem))
    }
}

impl OpSyntax for IFuncOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (linkage, visibility, unnamed_addr) = (parse_keyword(parser), parse_keyword(parser), parse_keyword(parser));
        let name = parser.symbol_name()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        parser.expect(",")?;
        let (resolver_type, resolver) = (parser.ty()?, parser.symbol_name()?);
        parser.attribute_dictionary()?;
        parser.build(
            Self::build(name, ty, resolver, resolver_type, linkage).visibility(visibility).unnamed_addr(unnamed_addr),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        print_keyword(printer, self.linkage(ir));
        print_unless_default(printer, self.visibility(ir));
        print_unless_default(printer, self.unnamed_addr(ir));
        printer.write(" ");
        printer.symbol_name(self.sym_name(ir));
        printer.list(" : ", " ", [self.i_func_type(ir), self.resolver_type(ir)], |printer, ty| printer.ty(ty));
        printer.symbol_name(self.resolver(ir));
        let shown = ["sym_name", "i_func_type", "resolver", "resolver_type", "linkage", "unnamed_addr", "visibility_"];
        printer.attribute_dictionary(self, &shown);
    }
}
