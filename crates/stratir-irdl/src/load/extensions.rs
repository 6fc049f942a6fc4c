//! The attributes with which a definition says more than IRDL can. MLIR ignores them.

use stratir::builtin::{ArrayAttr, DictionaryAttr, StringAttr};
use stratir::did_you_mean;
use stratir::dynamic::DynamicOp;
use stratir::prelude::*;

use crate::{AttributeOp, OperationOp, TypeOp};

const PREFIX: &str = "stratir.";
const DOC: &str = "stratir.doc";
const FORMAT: &str = "stratir.format";
pub(super) const SAME_TYPE: &str = "stratir.same_type";
pub(crate) const TRAITS: &str = "stratir.traits";

type AddTrait = fn(DynamicOp) -> DynamicOp;

macro_rules! by_name {
    ($($name:ident),* $(,)?) => { &[$((stringify!($name), DynamicOp::with_trait::<$name>)),*] };
}

/// The traits that ask nothing of an op that data cannot give it.
const KNOWN_TRAITS: &[(&str, AddTrait)] = by_name![
    AffineScope,
    AlwaysSpeculatable,
    AutomaticAllocationScope,
    Commutative,
    ConstantLike,
    Convergent,
    Elementwise,
    GraphRegions,
    HoldsSymbols,
    Idempotent,
    Involution,
    IsolatedFromAbove,
    NoMemoryEffect,
    NoRegionArguments,
    NoTerminator,
    Pure,
    RecursiveMemoryEffects,
    RecursivelySpeculatable,
    ReturnLike,
    SameOperandsAndResultElementType,
    SameOperandsAndResultShape,
    SameOperandsAndResultType,
    SameResultsType,
    SameTypeOperands,
    SingleBlock,
    Symbol,
    Terminator,
];

pub(super) struct Extensions<'a> {
    documentation: &'a str,
    format: Option<&'a str>,
    traits: Vec<(&'static str, AddTrait)>,
    /// Operands or results, each with the field whose type it has.
    pub(super) same_types: Vec<(&'a str, &'a str)>,
}

/// An attribute that is misspelled or misplaced would otherwise do nothing, silently.
pub(super) fn refuse_unknown(ir: &Ir, root: Op) -> Result<()> {
    for op in root.walk(ir).filter(|op| op.name(ir).starts_with("irdl.")) {
        let is_element = op.is::<TypeOp>(ir) || op.is::<AttributeOp>(ir);
        let known: &[&str] = match op.is::<OperationOp>(ir) {
            true => &[DOC, FORMAT, SAME_TYPE, TRAITS],
            false if is_element => &[DOC],
            false => &[],
        };
        let mut names = op.discardable_attributes(ir).iter().map(|entry| entry.name().as_str(ir));
        if let Some(name) = names.find(|name| name.starts_with(PREFIX) && !known.contains(name)) {
            return Err(op.error(ir, format_args!("takes no `{name}`{}", did_you_mean(name, known.iter().copied()))));
        }
    }
    Ok(())
}

fn text(ir: &Ir, attribute: Attribute) -> Option<&str> {
    str::from_utf8(attribute.cast::<StringAttr>(ir)?.bytes(ir)).ok()
}

/// The attribute `name`, if the definition has it, as `read` takes it.
fn read<T>(
    definition: Op,
    ir: &Ir,
    name: &str,
    wanted: &str,
    read: impl Fn(Attribute) -> Option<T>,
) -> Result<Option<T>> {
    let refusal = || definition.error(ir, format_args!("needs `{name}` to be {wanted}"));
    definition.attribute(ir, name).map(|value| read(value).ok_or_else(refusal)).transpose()
}

pub(super) fn documentation(definition: Op, ir: &Ir) -> Result<&str> {
    Ok(read(definition, ir, DOC, "a string", |value| text(ir, value))?.unwrap_or_default())
}

impl<'a> Extensions<'a> {
    pub(super) fn read(definition: OperationOp, ir: &'a Ir) -> Result<Self> {
        let names: Option<Vec<_>> = read(*definition, ir, TRAITS, "an array of strings", |value| {
            value.cast::<ArrayAttr>(ir)?.items(ir).iter().map(|&name| text(ir, name)).collect()
        })?;
        let find_trait = |name: &str| {
            KNOWN_TRAITS.iter().copied().find(|(known, _)| *known == name).ok_or_else(|| {
                let hint = did_you_mean(name, KNOWN_TRAITS.iter().map(|(known, _)| *known));
                definition.error(ir, format_args!("has the unknown trait `{name}`{hint}"))
            })
        };
        let mut traits: Vec<_> = names.into_iter().flatten().map(find_trait).collect::<Result<_>>()?;
        traits.sort_unstable_by_key(|(name, _)| *name);
        traits.dedup_by_key(|(name, _)| *name);
        let same_types = read(*definition, ir, SAME_TYPE, r#"a dictionary such as {result = "value"}"#, |value| {
            let entries = value.cast::<DictionaryAttr>(ir)?.entries(ir).iter();
            entries.map(|entry| Some((entry.name().as_str(ir), text(ir, entry.value())?))).collect()
        })?;
        Ok(Self {
            documentation: documentation(*definition, ir)?,
            format: read(*definition, ir, FORMAT, "a string", |value| text(ir, value))?,
            traits,
            same_types: same_types.unwrap_or_default(),
        })
    }

    pub(super) fn has_format(&self) -> bool {
        self.format.is_some()
    }

    pub(super) fn has_trait(&self, wanted: &str) -> bool {
        self.traits.iter().any(|(name, _)| *name == wanted)
    }

    /// Gives the op its documentation, traits and format.
    pub(super) fn apply(&self, op: DynamicOp) -> DynamicOp {
        let op = self.traits.iter().fold(op.documentation(self.documentation), |op, (_, add)| add(op));
        self.format.into_iter().fold(op, DynamicOp::format)
    }
}
