//! `llvm.mlir.global`.

use hashbrown::HashSet;
use stratir::builtin::{
    ArrayAttr, DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, SparseElementsAttr, StringAttr,
    SymbolRefAttr,
};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::ReturnOp;
use super::header::{check_comdat, check_in_module, check_no_effects, check_storable, initial_value, parse_comdat};
use super::header::{parse_keyword, print_comdat, print_keyword, print_unless_default, refuse_entries};
use crate::llvm::constants::{bytes_type, check_bytes, check_extensions, check_symbol_addresses};
use crate::llvm::{ArrayType, DiGlobalVariableExpressionAttr, Linkage, TargetExtensionType, UnnamedAddr, Visibility};

/// A variable or constant that lasts as long as the program. It starts as `value`, or as what its initializer
/// returns. With neither, it is defined elsewhere or starts undefined, as its linkage says.
#[op(
    "llvm.mlir.global",
    traits(Symbol, IsolatedFromAbove, SingleBlockImplicitTerminator<ReturnOp>),
    implements(Verify, VerifyRegions, SymbolUser),
    format = custom
)]
pub struct GlobalOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// The type of what it holds.
    global_type: Property<Type>,
    /// How it links with symbols of the same name.
    linkage: Property<Linkage>,
    /// Whether it is never written.
    constant: Property<Flag>,
    /// Whether it resolves to a symbol in the same executable or library.
    dso_local: Property<Flag>,
    /// Whether each thread has its own.
    #[name = "thread_local_"]
    thread_local: Property<Flag>,
    /// Whether something outside the program may write it before the program starts.
    externally_initialized: Property<Flag>,
    /// What it starts as.
    value: Option<Property<Attribute>>,
    /// Its alignment in bytes, a power of two.
    alignment: Option<Property<u64>>,
    /// The memory that it is in.
    #[default(0)]
    addr_space: Property<u32>,
    /// Whether its address is insignificant.
    unnamed_addr: Option<Property<UnnamedAddr>>,
    /// The section of the object file that holds it.
    section: Option<Property<StringAttr>>,
    /// The selector of its comdat.
    comdat: Option<Property<SymbolRefAttr>>,
    /// The source variables that it holds.
    dbg_exprs: Option<Property<ArrayOf<DiGlobalVariableExpressionAttr>>>,
    /// Whether other libraries see it.
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    visibility: Property<Visibility>,
    /// More LLVM attributes: each is a name, or an array of a name and a value.
    target_specific_attrs: Option<Property<ArrayAttr>>,
    /// Nothing, or a block without side effects that returns what it starts as.
    initializer: Region,
}

/// Whether it is made of numbers alone, which are all zero.
fn is_zero(value: Attribute, context: &Context) -> bool {
    let (mut pending, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = pending.pop() {
        if let Some(array) = value.cast::<ArrayAttr>(context) {
            pending.extend(array.items(context).iter().filter(|&&item| seen.insert(item)));
        } else if let Some(sparse) = value.cast::<SparseElementsAttr>(context) {
            pending.push(sparse.values(context));
        } else if let Some(dense) = value.cast::<DenseElementsAttr>(context) {
            let stored = if dense.is_splat(context) { 1 } else { usize::MAX };
            let all_zero = match dense.floats(context) {
                Some(floats) => floats.take(stored).all(|float| float.is_zero()),
                None => dense.bytes(context).iter().all(|&byte| byte == 0),
            };
            if !all_zero {
                return false;
            }
        } else if let Some(resource) = value.cast::<DenseResourceElementsAttr>(context) {
            if !resource.checked_blob(context).is_ok_and(|blob| blob.bytes().iter().all(|&byte| byte == 0)) {
                return false;
            }
        } else if !value.cast::<IntegerAttr>(context).is_some_and(|integer| integer.value(context).is_zero())
            && !value.cast::<FloatAttr>(context).is_some_and(|float| float.value(context).is_zero())
        {
            return false;
        }
    }
    true
}

impl Verify for GlobalOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (ty, value) = (self.global_type(ir), self.value(ir));
        check_storable(self.into(), ir, ty)?;
        check_in_module(self.into(), ir)?;
        if let Some(value) = value {
            let checked = match value.cast::<StringAttr>(ir) {
                Some(bytes) => check_bytes(bytes, ty, ir),
                None => check_extensions(value, ty, ir),
            };
            checked.map_err(|problem| self.error(ir, problem))?;
        }
        let problem = match (ty.cast::<TargetExtensionType>(ir), self.linkage(ir)) {
            (Some(target), _) if !target.can_be_global(ir) => "cannot have this target extension type",
            (Some(_), _) if value.is_some() => "has a target extension type, so it cannot have a value",
            (_, Linkage::Common) if value.is_some_and(|value| !is_zero(value, ir)) => {
                "has `common` linkage, so its value must be zero"
            }
            (_, Linkage::Appending) if !ty.is::<ArrayType>(ir) => "has `appending` linkage, so it must be an array",
            _ if self.alignment(ir).is_some_and(|bytes| !bytes.is_power_of_two()) => {
                "needs an alignment that is a power of two"
            }
            _ if self.addr_space(ir).cast_signed() < 0 => "cannot have a negative `addr_space`",
            _ => return Ok(()),
        };
        Err(self.error(ir, problem))
    }
}

impl VerifyRegions for GlobalOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        let (initializer, ty) = (self.initializer(ir), self.global_type(ir));
        if initializer.is_empty(ir) {
            return Ok(());
        }
        if initial_value(ir, initializer).is_none_or(|value| value.ty(ir) != ty) {
            return Err(self.error(ir, format_args!("needs its initializer to return {}", ty.display(ir))));
        }
        check_no_effects(ir, initializer)?;
        if self.value(ir).is_some() {
            return Err(self.error(ir, "cannot have both a value and an initializer"));
        }
        Ok(())
    }
}

impl SymbolUser for GlobalOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        check_comdat(self.into(), ir, self.comdat(ir))?;
        self.value(ir).map_or(Ok(()), |value| check_symbol_addresses(self.into(), ir, value))
    }
}

/// The properties that have a place in the text outside the attribute dictionary.
const IN_HEADER: [&str; 9] = [
    "sym_name",
    "global_type",
    "linkage",
    "visibility_",
    "unnamed_addr",
    "thread_local_",
    "constant",
    "value",
    "comdat",
];

impl OpSyntax for GlobalOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, linkage, visibility) = (parser.context(), parse_keyword(parser), parse_keyword(parser));
        let (thread_local, unnamed_addr) = (parser.eat("thread_local"), parse_keyword::<UnnamedAddr>(parser));
        let (constant, name) = (parser.eat("constant"), parser.symbol_name()?);
        parser.expect("(")?;
        let value = (!parser.at(")")).then(|| parser.attribute()).transpose()?;
        parser.expect(")")?;
        let comdat = parse_comdat(parser)?;
        parser.attribute_dictionary()?;
        refuse_entries(parser, &IN_HEADER[..5])?;
        let written = parser.eat(":").then(|| parser.ty()).transpose()?;
        let ty = written.or_else(|| Some(bytes_type(value?.cast(context)?, context)));
        let ty = ty.ok_or_else(|| parser.op_error("needs a type, unless its value is a string"))?;
        if written.is_some() && parser.at("{") {
            parser.region(&[])?;
        } else {
            parser.empty_region();
        }
        parser.build(
            Self::build(name, ty, linkage)
                .visibility(visibility)
                .thread_local(thread_local)
                .unnamed_addr(unnamed_addr)
                .constant(constant)
                .value(value)
                .comdat(comdat),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let (value, initializer) = (self.value(ir), self.initializer(ir));
        print_keyword(printer, self.linkage(ir));
        print_unless_default(printer, self.visibility(ir));
        printer.write(if self.thread_local(ir) { " thread_local" } else { "" });
        print_unless_default(printer, self.unnamed_addr(ir).unwrap_or_default());
        printer.write(if self.constant(ir) { " constant " } else { " " });
        printer.symbol_name(self.sym_name(ir));
        printer.list("(", ")", value, |printer, value| printer.attribute(value));
        print_comdat(printer, self.comdat(ir));
        printer.attribute_dictionary_with_defaults(self, &IN_HEADER);
        if value.is_some_and(|value| value.is::<StringAttr>(ir)) {
            return;
        }
        printer.write(" : ");
        printer.ty(self.global_type(ir));
        if !initializer.is_empty(ir) {
            printer.write(" ");
            printer.region(initializer, RegionStyle::FULL);
        }
    }
}
