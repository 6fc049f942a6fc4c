//! Converting an op by keeping it, and changing only its types.

use super::converter::NO_CONVERSION;
use super::{Converter, Types};
use crate::builtin::{DenseArrayAttr, FunctionType, TypeAttr};
use crate::define::{Arity, ValueField};
use crate::ir::field::{operand_field, operand_groups, result_field};
use crate::rewrite::{NoMatch, Rewrite};
use crate::{Attribute, Block, Ir, Op, OpState, Type, Values};

/// Whether no type of the op, of its blocks or among its properties is still to be converted.
pub(super) fn is_retyped(ir: &Ir, types: Types<'_>, op: Op) -> bool {
    let arguments = blocks(ir, op).flat_map(|block| block.arguments(ir));
    let mut values = op.operands(ir).chain(op.results(ir)).chain(arguments);
    values.all(|value| types.convert(value.ty(ir)) == Some(value.ty(ir)))
        && type_properties(ir, op).all(|(_, ty)| convert_property(types, ty) == Some(ty))
}

pub(super) fn retype(op: Op, converter: &mut Converter<'_>) -> Rewrite {
    let (ir, types): (&Ir, _) = (converter, converter.types());
    let (definition, mut state) = (&op.info(ir).definition, OpState::of(ir, op));
    let operands = (0..definition.operands.len()).map(|field| operand_field(op, ir, field));
    resize(types, &definition.operands, operands, &mut state.words[definition.operand_segment_words()])?;
    let results = (0..definition.results.len()).map(|field| result_field(op, ir, field));
    resize(types, &definition.results, results, &mut state.words[definition.result_segment_words()])?;
    for (index, field) in definition.operands.iter().enumerate() {
        if let Arity::Groups(property) = field.arity {
            let sizes = operand_groups(op, ir, index).into_iter().map(|group| Ok(count(types, group)? as i64));
            let sizes = DenseArrayAttr::from_integers(ir, 32, sizes.collect::<Result<Vec<_>, NoMatch>>()?);
            state.words[usize::from(property)] = Attribute::word(Some(sizes.into()));
        }
    }
    for (index, ty) in type_properties(ir, op) {
        let converted = convert_property(types, ty).ok_or(NO_CONVERSION)?;
        state.words[index] = Attribute::word(Some(TypeAttr::new(ir, converted).into()));
    }
    let blocks: Vec<_> = blocks(ir, op).collect();
    let arguments = blocks.iter().flat_map(|block| block.arguments(ir));
    let signatures = type_properties(ir, op).filter_map(|(_, ty)| ty.cast::<FunctionType>(ir));
    let declared = signatures.flat_map(|signature| [signature.inputs(ir), signature.results(ir)].concat());
    let has_attributes = ["arg_attrs", "res_attrs"].iter().any(|name| op.attribute(ir, name).is_some());
    for ty in op.operands(ir).chain(op.results(ir)).chain(arguments).map(|value| value.ty(ir)).chain(declared) {
        if types.lookup(ty).ok_or(NO_CONVERSION)?.len() != 1 && has_attributes {
            return Err("its arguments or results have attributes, so their number cannot change".into());
        }
    }
    let result_types: Vec<_> = op.results(ir).types().filter_map(|ty| types.lookup(ty)).collect();

    // Nothing can fail from here on.
    let operands = converter.operands(op)?;
    blocks.into_iter().try_for_each(|block| converter.convert_arguments(block))?;
    let new = converter.create(state.operands(operands).result_types(result_types.iter().flatten().copied()));
    converter.swap_regions(op, new);
    let mut results = new.results(converter).to_vec().into_iter();
    let grouped: Vec<Vec<_>> = result_types.iter().map(|types| results.by_ref().take(types.len()).collect()).collect();
    converter.replace_with_many(op, &grouped);
    Ok(())
}

fn blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).flat_map(|region| region.blocks(ir))
}

/// Each property that is a type, with its index.
fn type_properties(ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Type)> {
    let words = op.words(ir).iter().take(op.info(ir).definition.properties.len()).enumerate();
    words.filter_map(|(index, &word)| Some((index, Attribute::from_word(word)?.cast::<TypeAttr>(ir)?.value(ir))))
}

fn convert_property(types: Types<'_>, ty: Type) -> Option<Type> {
    match ty.cast::<FunctionType>(&types) {
        Some(signature) => types.convert_signature(signature).map(Into::into),
        None => types.convert(ty),
    }
}

fn count(types: Types<'_>, values: Values<'_>) -> Result<usize, NoMatch> {
    Ok(types.convert_all(values.types()).ok_or(NO_CONVERSION)?.len())
}

/// Checks that each field can hold what its values become, and updates `sizes` if the op stores them.
fn resize<'a>(
    types: Types<'_>,
    fields: &[ValueField],
    values: impl Iterator<Item = Values<'a>>,
    sizes: &mut [u32],
) -> Rewrite {
    for (index, (field, values)) in fields.iter().zip(values).enumerate() {
        let (old, new) = (values.len(), count(types, values)?);
        let is_list = matches!(field.arity, Arity::Many | Arity::Groups(_));
        NoMatch::unless(is_list || old == new, "a value that is in no list would not stay one value")?;
        sizes.get_mut(index).into_iter().for_each(|size| *size = new as u32);
    }
    Ok(())
}
