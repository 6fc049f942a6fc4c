//! The ops that describe the parts of an op.

use stratir::prelude::*;

use super::types::value_range;
use super::{AnyHandle, Name, OneAttribute, OneOp, OneType, OneValue, OperationType, PatternOp, RangeType, RewriteOp};
use super::{TypeRange, ValueRange, check_is_used, is_in};

/// Matches any one operand.
#[op("pdl.operand", traits(HasParent<PatternOp>), implements(Verify), format = "(`:` $value_type^)? attr-dict")]
pub struct OperandOp {
    /// The type that it must have.
    value_type: Option<Operand<OneType>>,
    /// The operand.
    value: OpResult<OneValue>,
}

impl Verify for OperandOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_is_used(ir, *self)
    }
}

/// Matches any number of operands.
#[op("pdl.operands", traits(HasParent<PatternOp>), implements(Verify), format = "(`:` $value_type^)? attr-dict")]
pub struct OperandsOp {
    /// The types that they must have.
    value_type: Option<Operand<TypeRange>>,
    /// The operands.
    value: OpResult<ValueRange>,
}

impl Verify for OperandsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_is_used(ir, *self)
    }
}

/// A constant attribute, or in a match any attribute.
#[op("pdl.attribute", implements(Verify), format = "(`:` $value_type^)? (`=` $value^)? attr-dict-with-keyword")]
pub struct AttributeOp {
    /// The type that it must have.
    value_type: Option<Operand<OneType>>,
    /// The constant.
    value: Option<Property>,
    /// The attribute.
    attr: OpResult<OneAttribute>,
}

impl Verify for AttributeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.value(ir) {
            Some(_) if self.value_type(ir).is_some() => Err(self.error(ir, "can have a type or a value, but not both")),
            Some(_) => Ok(()),
            None if is_in::<RewriteOp>(ir, *self) => Err(self.error(ir, "needs a value inside 'pdl.rewrite'")),
            None => check_is_used(ir, *self),
        }
    }
}

/// A constant type, or else any type in a match and one that is inferred in a rewrite.
#[op("pdl.type", implements(Verify), camel_case, format = "attr-dict (`:` $constant_type^)?")]
pub struct TypeOp {
    /// The constant.
    constant_type: Option<Property<Type>>,
    /// The type.
    result: OpResult<OneType>,
}

impl Verify for TypeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.constant_type(ir).is_some() { Ok(()) } else { check_is_used(ir, *self) }
    }
}

/// As `pdl.type`, for any number of types.
#[op("pdl.types", implements(Verify), camel_case, format = "attr-dict (`:` $constant_types^)?")]
pub struct TypesOp {
    /// The constants.
    constant_types: Option<Property<ArrayOf<Type>>>,
    /// The types.
    result: OpResult<TypeRange>,
}

impl Verify for TypesOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.constant_types(ir).is_some() { Ok(()) } else { check_is_used(ir, *self) }
    }
}

/// One result of an op.
#[op("pdl.result", traits(Pure), format = "$index `of` $parent attr-dict")]
pub struct ResultOp {
    /// The op.
    parent: Operand<OneOp>,
    /// Which of all its results it is.
    index: Property<i32>,
    /// The result.
    val: OpResult<OneValue>,
}

/// All the results of an op, or one group of them.
#[op(
    "pdl.results",
    traits(Pure),
    implements(Verify),
    format = "(custom<Index>($index)^)? `of` $parent custom<GroupType>(ref($index), type($val)) attr-dict"
)]
pub struct ResultsOp {
    /// The op.
    parent: Operand<OneOp>,
    /// Which group it is.
    index: Option<Property<i32>>,
    /// The results. If this is one value, the group must have just one.
    val: OpResult<Either<OneValue, ValueRange>>,
}

fn parse_index(parser: &mut OpParser<'_, '_>) -> Result<Option<i32>> {
    parser.at_number().then(|| parser.integer()).transpose()
}

fn print_index(printer: &mut OpPrinter<'_>, index: Option<i32>) {
    index.into_iter().for_each(|index| printer.signed(index.into()));
}

fn parse_group_type(parser: &mut OpParser<'_, '_>, index: Option<i32>) -> Result<Type> {
    if index.is_none() {
        return Ok(value_range(parser.context()));
    }
    parser.expect("->")?;
    parser.ty()
}

fn print_group_type(printer: &mut OpPrinter<'_>, index: Option<i32>, ty: Type) {
    if index.is_some() {
        printer.write(" -> ");
        printer.ty(ty);
    }
}

impl Verify for ResultsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.index(ir).is_none() && !self.val(ir).ty(ir).is::<RangeType>(ir) {
            return Err(self.error(ir, "gives all the results if it has no index, and so must give a range"));
        }
        Ok(())
    }
}

/// Lets a pattern match only if a native function agrees.
#[op(
    "pdl.apply_native_constraint",
    traits(HasParent<PatternOp>),
    implements(Verify),
    camel_case,
    format = "$function `(` $args `:` type($args) `)` (`:` type($outputs)^)? attr-dict"
)]
pub struct ApplyNativeConstraintOp {
    /// The function's name.
    #[name = "name"]
    function: Property<Name>,
    /// What it is given.
    args: Vec<Operand<AnyHandle>>,
    /// Whether the function must disagree instead.
    #[default(false)]
    is_negated: Property<bool>,
    /// What it gives, which cannot be an op.
    outputs: Vec<OpResult<AnyHandle>>,
}

impl Verify for ApplyNativeConstraintOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.args(ir).is_empty() {
            return Err(self.error(ir, "needs at least one argument"));
        }
        if self.outputs(ir).types().any(|ty| ty.is::<OperationType>(ir)) {
            return Err(self.error(ir, "cannot give an op"));
        }
        Ok(())
    }
}
