//! The ops that constrain a type, an attribute or a region. Each result stands for one type or attribute at a time.

use stratir::SymbolTable;
use stratir::builtin::{StringAttr, SymbolRefAttr};
use stratir::prelude::*;

use super::{AttributeOp, DialectOp, OperationOp, TypeOp};

/// A constraint on an attribute or a type.
#[ty("irdl.attribute")]
pub struct AttributeType {}

/// A constraint on a region.
#[ty("irdl.region")]
pub struct RegionType {}

/// Accepts one type or attribute.
#[op("irdl.is", traits(HasParent<TypeOp, AttributeOp, OperationOp>, Pure), format = "$expected ` ` attr-dict")]
pub struct IsOp {
    /// That one.
    expected: Property,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Accepts each type or attribute of one kind.
#[op("irdl.base", traits(HasParent<TypeOp, AttributeOp, OperationOp>), implements(Verify, SymbolUser),
     format = "($base_ref^)? ($base_name^)? ` ` attr-dict")]
pub struct BaseOp {
    /// A definition in IRDL, such as `@calc::@fixed`.
    base_ref: Option<Property<SymbolRefAttr>>,
    /// Or else a registered kind, such as `"!builtin.integer"` or `"#builtin.string"`.
    base_name: Option<Property<StringAttr>>,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Accepts each type or attribute of a definition in IRDL whose parameters meet constraints.
#[op("irdl.parametric", traits(HasParent<TypeOp, AttributeOp, OperationOp>, Pure), implements(SymbolUser),
     format = "$base_type `<` $args `>` ` ` attr-dict")]
pub struct ParametricOp {
    /// The definition.
    base_type: Property<SymbolRefAttr>,
    /// The constraint on each parameter.
    args: Vec<Operand<AttributeType>>,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Accepts any type or attribute.
#[op("irdl.any", traits(HasParent<TypeOp, AttributeOp, OperationOp>), format = "attr-dict")]
pub struct AnyOp {
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Accepts what one of several constraints does.
#[op("irdl.any_of", traits(HasParent<TypeOp, AttributeOp, OperationOp>, AtLeastNOperands<1>),
     format = "`(` $args `)` ` ` attr-dict")]
pub struct AnyOfOp {
    /// They are tried in order.
    args: Vec<Operand<AttributeType>>,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Accepts what each of several constraints does.
#[op("irdl.all_of", traits(HasParent<TypeOp, AttributeOp, OperationOp>, AtLeastNOperands<1>),
     format = "`(` $args `)` ` ` attr-dict")]
pub struct AllOfOp {
    /// Those constraints.
    args: Vec<Operand<AttributeType>>,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// A constraint in C++. A definition that uses it cannot be loaded.
#[op("irdl.c_pred", format = "$pred ` ` attr-dict")]
pub struct CPredOp {
    /// The expression.
    pred: Property<StringAttr>,
    /// The constraint.
    #[default]
    output: OpResult<AttributeType>,
}

/// Gives the op a region.
#[op("irdl.region", camel_case, traits(HasParent<OperationOp>), implements(Verify),
     format = "`` (`(` $entry_block_args $constrained_arguments^ `)`)? `` (` ` `with` `size` $number_of_blocks^)? attr-dict")]
pub struct RegionOp {
    /// The constraint on each argument of the entry block.
    entry_block_args: Vec<Operand<AttributeType>>,
    /// How many blocks it must have.
    number_of_blocks: Option<Property<i32>>,
    /// Without this, the entry block may have any arguments.
    constrained_arguments: Property<Flag>,
    /// The constraint.
    #[default]
    output: OpResult<RegionType>,
}

impl Verify for BaseOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match (self.base_ref(ir), self.base_name(ir).map(|name| name.bytes(ir))) {
            (Some(_), None) | (None, Some([b'!' | b'#', ..])) => Ok(()),
            (None, Some(_)) => Err(self.error(ir, "needs a name that starts with `!` or `#`")),
            _ => Err(self.error(ir, "needs either a reference or a name")),
        }
    }
}

impl Verify for RegionOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.number_of_blocks(ir) {
            Some(count @ ..=0) => Err(self.error(ir, format_args!("needs a size of at least 1, but has {count}"))),
            _ => Ok(()),
        }
    }
}

/// The `irdl.type` or `irdl.attribute` that a constraint names. A reference starts at the dialect's name.
pub(crate) fn referenced_definition(user: Op, ir: &Ir, reference: SymbolRefAttr) -> Result<Op> {
    let table = user.parent_of_type::<DialectOp>(ir).and_then(|dialect| SymbolTable::around(ir, dialect));
    match table.and_then(|table| table.resolve(ir, reference)) {
        Some(found) if found.is::<TypeOp>(ir) || found.is::<AttributeOp>(ir) => Ok(found),
        found => {
            let problem =
                if found.is_some() { "no type or attribute" } else { "not in this file as `@dialect::@name`" };
            Err(user.error(ir, format_args!("names {}, which is {problem}", Attribute::from(reference).display(ir))))
        }
    }
}

impl SymbolUser for BaseOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        self.base_ref(ir).map_or(Ok(()), |reference| referenced_definition(*self, ir, reference).map(drop))
    }
}

impl SymbolUser for ParametricOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        referenced_definition(*self, ir, self.base_type(ir)).map(drop)
    }
}
