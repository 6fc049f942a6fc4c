//! Buffers that last as long as the program.

use stratir::builtin::{ElementsAttr, FlatSymbolRef, MemRefType, RankedTensorType, StringAttr, UnitAttr};
use stratir::prelude::*;
use stratir::type_constraint;

use super::checks::{Checked, check_alignment, require, shown};
use super::dynamic_count;

type_constraint! {
    /// A ranked memref whose sizes are all known.
    pub StaticMemRef = "a memref of a static shape", |ty, context| {
        ty.cast::<MemRefType>(context).is_some_and(|memref| dynamic_count(memref.shape(context)) == 0)
    };
}

/// Defines or declares a named buffer.
#[op("memref.global", traits(Symbol), implements(Verify), format = custom)]
pub struct GlobalOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// Who may name it.
    sym_visibility: Option<Property<StringAttr>>,
    /// Its type.
    #[name = "type"]
    memref_type: Property<TypeOf<StaticMemRef>>,
    /// Its elements, or a unit attribute if they start undefined. Without either, it is defined elsewhere.
    initial_value: Option<Property<Attribute>>,
    /// Whether a write to it is undefined behaviour.
    constant: Property<Flag>,
    /// Its least alignment in bytes.
    alignment: Option<Property<u64>>,
}

fn check_initial_value(value: Attribute, ty: Type, context: &Context) -> Checked {
    let problem = |given: &str| format!("needs elements of the shape and type of {}, not {given}", shown(context, ty));
    match ElementsAttr::from_attribute(context, value) {
        Some(elements) => {
            let fits = Some(elements.element_type(context)) == ty.shaped_element(context)
                && elements.ty().ranked_shape(context) == ty.ranked_shape(context);
            require!(fits, "{}", problem(&shown(context, elements.ty())))
        }
        None => require!(value.is::<UnitAttr>(context), "{}", problem(&value.display(context).to_string())),
    }
}

impl Verify for GlobalOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let value = self.initial_value(ir).map_or(Ok(()), |value| check_initial_value(value, self.memref_type(ir), ir));
        value.and(check_alignment(self.alignment(ir))).map_err(|problem| self.error(ir, problem))
    }
}

fn parse_initial_value(parser: &mut OpParser<'_, '_>, ty: MemRefType) -> Result<Attribute> {
    let context = parser.context();
    if parser.eat("uninitialized") {
        return Ok(UnitAttr::new(context).into());
    }
    let tensor = RankedTensorType::try_new(context, ty.shape(context).to_vec(), ty.element_type(context), None);
    let tensor = tensor.map_err(|problem| parser.error(problem))?;
    let (start, value) = (parser.position(), parser.attribute_of_type(tensor.into())?);
    let elements = ElementsAttr::from_attribute(context, value);
    elements.map(|_| value).ok_or_else(|| parser.error_at(start, "expected elements, or `uninitialized`"))
}

impl OpSyntax for GlobalOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let visibility = if parser.at("\"") { Some(StringAttr::new(context, parser.string()?)) } else { None };
        let (constant, name) = (parser.eat("constant"), parser.symbol_name()?);
        parser.expect(":")?;
        let ty = parser.type_as::<MemRefType>()?;
        if !StaticMemRef::accepts(ty.into(), context) {
            return Err(parser.op_error(format_args!("needs a memref of a static shape, not {}", shown(context, ty))));
        }
        let value = if parser.eat("=") { Some(parse_initial_value(parser, ty)?) } else { None };
        parser.attribute_dictionary()?;
        parser.build(Self::build(name, ty).sym_visibility(visibility).initial_value(value).constant(constant))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        if let Some(visibility) = self.sym_visibility(ir) {
            printer.write(" ");
            printer.string(visibility.bytes(ir));
        }
        printer.write(if self.constant(ir) { " constant " } else { " " });
        printer.symbol_name(self.sym_name(ir));
        printer.write(" : ");
        printer.ty(self.memref_type(ir));
        match self.initial_value(ir) {
            Some(value) if value.is::<UnitAttr>(ir) => printer.write(" = uninitialized"),
            Some(value) => {
                printer.write(" = ");
                printer.attribute_without_type(value);
            }
            None => {}
        }
        printer.attribute_dictionary(self, &["sym_name", "sym_visibility", "type", "initial_value", "constant"]);
    }
}

/// The buffer that a [`GlobalOp`] names.
#[op("memref.get_global", traits(Pure), implements(SymbolUser), format = "$global `:` type($result) attr-dict")]
pub struct GetGlobalOp {
    /// The name.
    #[name = "name"]
    global: Property<FlatSymbolRef>,
    /// The buffer.
    result: OpResult<StaticMemRef>,
}

impl SymbolUser for GetGlobalOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        let name = self.global(ir);
        match self.lookup_symbol(ir, name).and_then(|symbol| symbol.cast::<GlobalOp>(ir)).map(|op| op.memref_type(ir)) {
            Some(ty) if ty == self.result(ir).ty(ir) => Ok(()),
            Some(ty) => Err(self.error(ir, format_args!("must have the global's type, {}", ty.display(ir)))),
            None => Err(self.error(ir, format_args!("names @{}, which is no 'memref.global' here", name.as_str(ir)))),
        }
    }
}
