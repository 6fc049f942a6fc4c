//! The ops that list the fields of a definition, each with a name and a constraint.

use stratir::builtin::StringAttr;
use stratir::prelude::*;

use super::names::{Names, verify_count, verify_field_names};
use super::{AttributeOp, AttributeType, OperationOp, RegionType, TypeOp};

/// How many values an operand or a result stands for.
#[enumeration(attribute = "irdl.variadicity", format = "$value")]
pub enum Variadicity {
    /// One.
    Single,
    /// One or none.
    Optional,
    /// Any number.
    Variadic,
}

/// The variadicity of each operand, or of each result.
#[attribute("irdl.variadicity_array", format = custom)]
pub struct VariadicityArrayAttr {
    /// One for each field.
    values: Vec<Variadicity>,
}

impl ElementSyntax for VariadicityArrayAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let context = parser.context();
        let values = parser.list("[", "]", |parser| Ok(parser.attribute_as::<VariadicityAttr>()?.value(context)))?;
        Ok(Self::new(context, values))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let items = self.values(context).iter().map(|&value| Attribute::from(VariadicityAttr::new(context, value)));
        printer.list("[", "]", items, Printer::stripped);
    }
}

/// The parameters of a type or an attribute.
#[op("irdl.parameters", traits(HasParent<AttributeOp, TypeOp>), implements(Verify),
     format = "`` custom<NamedList>($args, $names) attr-dict")]
pub struct ParametersOp {
    /// The constraint on each.
    args: Vec<Operand<AttributeType>>,
    /// The name of each.
    names: Property<Names>,
}

/// The operands of an op. If more than one is optional or variadic, the op needs `operandSegmentSizes`.
#[op("irdl.operands", traits(HasParent<OperationOp>), implements(Verify),
     format = "`` custom<VariadicList>($args, $names, $variadicity) attr-dict")]
pub struct OperandsOp {
    /// The constraint on the type of each.
    args: Vec<Operand<AttributeType>>,
    /// The name of each.
    names: Property<Names>,
    /// How many values each stands for.
    variadicity: Property<VariadicityArrayAttr>,
}

/// The results of an op. If more than one is optional or variadic, the op needs `resultSegmentSizes`.
#[op("irdl.results", traits(HasParent<OperationOp>), implements(Verify),
     format = "`` custom<VariadicList>($args, $names, $variadicity) attr-dict")]
pub struct ResultsOp {
    /// The constraint on the type of each.
    args: Vec<Operand<AttributeType>>,
    /// The name of each.
    names: Property<Names>,
    /// How many values each stands for.
    variadicity: Property<VariadicityArrayAttr>,
}

/// The attributes that an op must have.
#[op("irdl.attributes", camel_case, traits(HasParent<OperationOp>), implements(Verify),
     format = "custom<Entries>($attribute_values, $attribute_value_names) attr-dict")]
pub struct AttributesOp {
    /// The constraint on each.
    attribute_values: Vec<Operand<AttributeType>>,
    /// The name of each.
    attribute_value_names: Property<Names>,
}

/// Names the regions of an op.
#[op("irdl.regions", traits(HasParent<OperationOp>), implements(Verify),
     format = "`` custom<NamedList>($args, $names) attr-dict")]
pub struct RegionsOp {
    /// The constraint on each.
    args: Vec<Operand<RegionType>>,
    /// The name of each.
    names: Property<Names>,
}

fn parse_label(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    let name = StringAttr::new(parser.context(), parser.keyword()?);
    parser.expect(":").map(|()| name)
}

fn print_label(printer: &mut OpPrinter<'_>, name: StringAttr) {
    let ir = printer.ir();
    printer.write(name.as_str(ir));
    printer.write(": ");
}

fn parse_named_list(parser: &mut OpParser<'_, '_>) -> Result<(Vec<OperandName>, Vec<StringAttr>)> {
    let fields = parser.list("(", ")", |parser| parse_label(parser).and_then(|name| Ok((parser.operand()?, name))))?;
    Ok(fields.into_iter().unzip())
}

fn print_named_list(printer: &mut OpPrinter<'_>, constraints: Values<'_>, names: Vec<StringAttr>) {
    printer.list("(", ")", constraints.zip(names), |printer, (constraint, name)| {
        print_label(printer, name);
        printer.value(constraint);
    });
}

const VARIADICITIES: [(&str, Variadicity); 3] =
    [("single", Variadicity::Single), ("optional", Variadicity::Optional), ("variadic", Variadicity::Variadic)];

fn parse_variadic_list(
    parser: &mut OpParser<'_, '_>,
) -> Result<(Vec<OperandName>, Vec<StringAttr>, VariadicityArrayAttr)> {
    let (mut constraints, mut names, mut variadicities) = (Vec::new(), Vec::new(), Vec::new());
    parser.each("(", ")", |parser| {
        names.push(parse_label(parser)?);
        let written = VARIADICITIES.into_iter().find(|(keyword, _)| parser.eat(keyword));
        variadicities.push(written.map_or(Variadicity::Single, |(_, variadicity)| variadicity));
        parser.operand().map(|constraint| constraints.push(constraint))
    })?;
    Ok((constraints, names, VariadicityArrayAttr::new(parser.context(), variadicities)))
}

fn print_variadic_list(
    printer: &mut OpPrinter<'_>,
    constraints: Values<'_>,
    names: Vec<StringAttr>,
    variadicities: VariadicityArrayAttr,
) {
    let fields = constraints.zip(names).zip(variadicities.values(printer.ir()));
    printer.list("(", ")", fields, |printer, ((constraint, name), variadicity)| {
        print_label(printer, name);
        printer.write(match variadicity {
            Variadicity::Single => "",
            Variadicity::Optional => "optional ",
            Variadicity::Variadic => "variadic ",
        });
        printer.value(constraint);
    });
}

fn parse_entries(parser: &mut OpParser<'_, '_>) -> Result<(Vec<OperandName>, Vec<StringAttr>)> {
    if parser.at_attribute_dictionary() || !parser.eat("{") {
        return Ok(Default::default());
    }
    let entries = parser.separated(|parser| {
        let name = parser.attribute_as::<StringAttr>()?;
        parser.expect("=")?;
        Ok((parser.operand()?, name))
    })?;
    parser.expect("}")?;
    Ok(entries.into_iter().unzip())
}

fn print_entries(printer: &mut OpPrinter<'_>, constraints: Values<'_>, names: Vec<StringAttr>) {
    if !names.is_empty() {
        printer.list("{", "}", constraints.zip(names), |printer, (constraint, name)| {
            printer.attribute(name.into());
            printer.write(" = ");
            printer.value(constraint);
        });
    }
}

impl Verify for ParametersOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_field_names(*self, ir, &self.names(ir))
    }
}

impl Verify for OperandsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_count(*self, ir, self.variadicity(ir).values(ir).len(), "variadicities")?;
        verify_field_names(*self, ir, &self.names(ir))
    }
}

impl Verify for ResultsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_count(*self, ir, self.variadicity(ir).values(ir).len(), "variadicities")?;
        verify_field_names(*self, ir, &self.names(ir))
    }
}

impl Verify for AttributesOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_count(*self, ir, self.attribute_value_names(ir).len(), "names")
    }
}

impl Verify for RegionsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_field_names(*self, ir, &self.names(ir))
    }
}
