//! `pdl.operation`

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;
use stratir::{OpKind, SymbolTable};

use super::{ApplyNativeRewriteOp, Name, OneAttribute, OneOp, OneType, OneValue, OperandOp, OperandsOp, ReplaceOp};
use super::{RewriteOp, TypeOp, TypeRange, TypesOp, ValueRange, check_is_used, is_in};

/// Matches an op, or in a rewrite creates one.
#[op(
    "pdl.operation",
    implements(Verify),
    camel_case,
    format = "($op_name^)? (`(` $operand_values^ `:` type($operand_values) `)`)?
              custom<Attributes>($attribute_values, $attribute_value_names)
              (`->` `(` $type_values^ `:` type($type_values) `)`)? attr-dict"
)]
pub struct OperationOp {
    /// Its name. Without one, it matches ops of every kind.
    op_name: Option<Property<Name>>,
    /// All its operands.
    operand_values: Vec<Operand<Either<OneValue, ValueRange>>>,
    /// Some of its properties and discardable attributes.
    attribute_values: Vec<Operand<OneAttribute>>,
    /// The name of each of those.
    attribute_value_names: Property<ArrayOf<StringAttr>>,
    /// The types of all its results. A rewrite may leave them to be inferred.
    type_values: Vec<Operand<Either<OneType, TypeRange>>>,
    /// The op.
    handle: OpResult<OneOp>,
}

fn parse_attributes(parser: &mut OpParser<'_, '_>) -> Result<(Vec<OperandName>, ArrayAttr)> {
    let (mut values, mut names) = (Vec::new(), Vec::new());
    if !parser.at_attribute_dictionary() && parser.eat("{") {
        parser.separated(|parser| {
            names.push(Attribute::from(parser.attribute_as::<StringAttr>()?));
            parser.expect("=")?;
            parser.operand().map(|value| values.push(value))
        })?;
        parser.expect("}")?;
    }
    Ok((values, ArrayAttr::new(parser.context(), names)))
}

fn print_attributes(printer: &mut OpPrinter<'_>, values: Values<'_>, names: ArrayAttr) {
    if !values.is_empty() {
        printer.list(" {", "}", names.items(printer.context()).iter().zip(values), |printer, (&name, value)| {
            printer.attribute(name);
            printer.write(" = ");
            printer.value(value);
        });
    }
}

impl Verify for OperationOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (names, values) = (self.attribute_value_names(ir).items(ir).len(), self.attribute_values(ir).len());
        if names != values {
            return Err(self.error(ir, format_args!("needs a name for each attribute, but has {names} for {values}")));
        }
        if !is_in::<RewriteOp>(ir, *self) {
            return check_is_used(ir, *self);
        }
        let name = self.op_name(ir).ok_or_else(|| self.error(ir, "needs the op's name inside 'pdl.rewrite'"))?;
        match OpKind::lookup(ir, name.as_str(ir)) {
            Some(kind) if !self.has_result_types(ir, kind) && self.is_dialect_in_use(ir, kind) => {
                Err(self.lacks_result_types(ir))
            }
            _ => Ok(()),
        }
    }
}

impl OperationOp {
    /// The name and the handle of each attribute.
    pub(crate) fn named_attributes(self, ir: &Ir) -> impl Iterator<Item = (StringAttr, Value)> {
        let names = self.attribute_value_names(ir).items(ir).iter().filter_map(|name| name.cast(ir));
        names.zip(self.attribute_values(ir))
    }

    /// The handle of an earlier op that this new one replaces.
    pub(crate) fn replaced_op(self, ir: &Ir) -> Option<Value> {
        let is_earlier = |handle: &Value| {
            let definer = handle.defining_op(ir).filter(|definer| definer.block(ir) == self.block(ir));
            definer.is_none_or(|definer| definer.is_before_in_block(ir, *self))
        };
        let replacements = self.handle(ir).uses(ir).filter(|used| used.op().is::<ReplaceOp>(ir) && used.index() > 0);
        replacements.map(|used| used.op().operand(ir, 0)).find(is_earlier)
    }

    /// Whether the results of a new op of this kind are known to be none, if the pattern says nothing of them.
    pub(crate) fn may_have_no_results(self, ir: &Ir, kind: OpKind) -> bool {
        let fields = kind.result_fields(ir);
        self.type_values(ir).is_empty() && (0..fields.count()).all(|index| !fields.is_single(index))
    }

    pub(crate) fn lacks_result_types(self, ir: &Ir) -> Diagnostic {
        self.error(ir, "needs the types of its results, since they follow neither from the op nor from one it replaces")
    }

    /// The ops around this one may not be verified yet, so their getters are not used.
    fn has_result_types(self, ir: &Ir, kind: OpKind) -> bool {
        let is_matched = |user: Op| {
            user.block(ir) != self.block(ir)
                && (user.is::<OperandOp>(ir) || user.is::<OperandsOp>(ir) || user.is::<Self>(ir))
        };
        let is_known = |handle: Value| {
            handle.defining_op(ir).is_some_and(|definer| {
                let is_declared = definer.is::<TypeOp>(ir) || definer.is::<TypesOp>(ir);
                definer.is::<ApplyNativeRewriteOp>(ir)
                    || is_declared && (definer.properties(ir).next().is_some() || handle.users(ir).any(is_matched))
            })
        };
        kind.infers_result_types(ir)
            || self.replaced_op(ir).is_some()
            || self.may_have_no_results(ir, kind)
            || !self.type_values(ir).is_empty() && self.type_values(ir).all(is_known)
    }

    /// MLIR knows an op only once its file has used the dialect. So it lets a file of patterns alone pass, and this
    /// does too; such a pattern is refused when it is loaded.
    fn is_dialect_in_use(self, ir: &Ir, kind: OpKind) -> bool {
        let table = self.ancestors(ir).find(|&op| SymbolTable::of(ir, op).is_some());
        let siblings = table.into_iter().flat_map(|table| table.regions(ir)).flat_map(|region| region.ops(ir));
        siblings.chain(table).any(|op| op.dialect(ir) == kind.dialect(ir))
    }
}
