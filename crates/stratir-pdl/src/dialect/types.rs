//! The types of handles.

use stratir::prelude::*;
use stratir::type_constraint;

/// `!pdl.attribute`: a handle of an attribute.
#[ty("pdl.attribute")]
pub struct AttributeType;

/// `!pdl.operation`: a handle of an op.
#[ty("pdl.operation")]
pub struct OperationType;

/// `!pdl.type`: a handle of a type.
#[ty("pdl.type")]
pub struct TypeType;

/// `!pdl.value`: a handle of a value.
#[ty("pdl.value")]
pub struct ValueType;

/// `!pdl.range<value>`: a handle of any number of attributes, ops, types or values.
#[ty("pdl.range", format = custom, verify = check_range)]
pub struct RangeType {
    /// The type of a handle of one of them.
    element_type: Type,
}

/// The types that a range may hold, each with its keyword.
fn elements(context: &Context) -> [(&'static str, Type); 4] {
    [
        ("attribute", AttributeType::new(context).into()),
        ("operation", OperationType::new(context).into()),
        ("type", TypeType::new(context).into()),
        ("value", ValueType::new(context).into()),
    ]
}

fn is_single(ty: Type, context: &Context) -> bool {
    ty.is::<ValueType>(context)
        || ty.is::<TypeType>(context)
        || ty.is::<AttributeType>(context)
        || ty.is::<OperationType>(context)
}

const ELEMENTS: &str = "`attribute`, `operation`, `type` or `value`";

fn check_range(range: RangeType, context: &Context) -> Result<(), String> {
    if is_single(range.element_type(context), context) { Ok(()) } else { Err(format!("a range holds {ELEMENTS}")) }
}

impl ElementSyntax for RangeType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let (context, keyword) = (parser.context(), parser.peek_keyword());
        let element = elements(context).into_iter().find(|element| Some(element.0) == keyword);
        let (_, element) = element.ok_or_else(|| parser.expected(ELEMENTS))?;
        parser.keyword()?;
        parser.expect(">")?;
        Ok(Self::new(context, element))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let name = self.element_type(context).kind_name(context);
        printer.display(format_args!("<{}>", name.trim_start_matches("pdl.")));
    }
}

/// What a range holds, or else the type itself.
pub(crate) fn element_or_self(context: &Context, ty: Type) -> Type {
    ty.cast::<RangeType>(context).map_or(ty, |range| range.element_type(context))
}

fn is_range_of<T: TypeHandle>(ty: Type, context: &Context) -> bool {
    ty.cast::<RangeType>(context).is_some_and(|range| range.element_type(context).is::<T>(context))
}

pub(super) fn value_range(context: &Context) -> Type {
    RangeType::new(context, ValueType::new(context)).into()
}

type_constraint! {
    /// Any type of the dialect.
    pub AnyHandle = "a type of `pdl`", |ty, context| is_single(ty, context) || ty.is::<RangeType>(context);
    /// `!pdl.attribute`.
    pub OneAttribute = "!pdl.attribute", |ty, context| ty.is::<AttributeType>(context),
        only |context| AttributeType::new(context).into();
    /// `!pdl.operation`.
    pub OneOp = "!pdl.operation", |ty, context| ty.is::<OperationType>(context),
        only |context| OperationType::new(context).into();
    /// `!pdl.type`.
    pub OneType = "!pdl.type", |ty, context| ty.is::<TypeType>(context), only |context| TypeType::new(context).into();
    /// `!pdl.value`.
    pub OneValue = "!pdl.value", |ty, context| ty.is::<ValueType>(context),
        only |context| ValueType::new(context).into();
    /// `!pdl.range<type>`.
    pub TypeRange = "!pdl.range<type>", is_range_of::<TypeType>,
        only |context| RangeType::new(context, TypeType::new(context)).into();
    /// `!pdl.range<value>`.
    pub ValueRange = "!pdl.range<value>", is_range_of::<ValueType>, only value_range;
}
