//! That an op has the operands, results, properties, regions and successors that its definition declares.

use crate::builtin::DenseArrayAttr;
use crate::define::{Arity, Inference, OpDefinition, ValueField};
use crate::ir::field::{field_range, operand_field, property_at, property_type, result_field};
use crate::traits::check_count;
use crate::{Attribute, Ir, Op, Result, Values};

#[inline]
pub(super) fn check_fields(op: Op, ir: &Ir, definition: &OpDefinition) -> Result<()> {
    let (record, words) = (ir.op_record(op).1, op.words(ir));
    for (count, declared, noun) in [
        (record.region_count, &definition.regions, "region"),
        (record.successor_count, &definition.successors, "successor"),
    ] {
        let fixed = usize::from(declared.fixed);
        if count as usize != fixed {
            check_count(op, ir, count as usize, fixed..=if declared.more { usize::MAX } else { fixed }, noun)?;
        }
    }
    for (field, &word) in definition.properties.iter().zip(words) {
        match Attribute::from_word(word) {
            Some(value) if !(field.codec.accepts)(value, ir) => {
                let (name, wanted, value) = (field.name, (field.codec.describe)(), value.display(ir));
                return Err(op.error(ir, format_args!("needs `{name}` to be {wanted}, but it is {value}")));
            }
            None if field.required => {
                let (name, wanted) = (field.name, (field.codec.describe)());
                return Err(op.error(ir, format_args!("needs the attribute `{name}`, which is {wanted}")));
            }
            _ => {}
        }
    }
    let operands = Side {
        fields: definition.operands,
        segments: &words[definition.operand_segment_words()],
        values: op.operands(ir),
        noun: "operand",
    };
    let results = Side {
        fields: definition.results,
        segments: &words[definition.result_segment_words()],
        values: op.results(ir),
        noun: "result",
    };
    let (simple_operands, simple_results) = (operands.check_counts(op, ir)?, results.check_counts(op, ir)?);
    operands.check_types(op, ir, simple_operands)?;
    results.check_types(op, ir, simple_results)
}

/// The operands, or the results.
struct Side<'a> {
    fields: &'a [ValueField],
    segments: &'a [u32],
    values: Values<'a>,
    noun: &'static str,
}

impl Side<'_> {
    /// Returns whether each field is one value.
    #[inline]
    fn check_counts(&self, op: Op, ir: &Ir) -> Result<bool> {
        let (count, noun) = (self.values.len(), self.noun);
        let singles = self.fields.iter().filter(|field| field.arity == Arity::One).count();
        let lists = self.fields.len() - singles;
        if lists == 0 && count == singles {
            return Ok(true);
        }
        if !self.segments.is_empty() {
            if self.segments.iter().map(|&size| u64::from(size)).sum::<u64>() != count as u64 {
                let sum: i64 = self.segments.iter().map(|&size| i64::from(size.cast_signed())).sum();
                return Err(op.error(
                    ir,
                    format_args!(
                        "needs `{noun}SegmentSizes` to add up to its {count} {noun}s, but they add up to {sum}"
                    ),
                ));
            }
        } else {
            let bounded = self.fields.iter().all(|field| matches!(field.arity, Arity::One | Arity::Optional));
            check_count(op, ir, count, singles..=if bounded { self.fields.len() } else { usize::MAX }, noun)?;
            if lists > 1 && (count - singles) % lists != 0 {
                return Err(op.error(
                    ir,
                    format_args!(
                        "needs as many values in each list of {noun}s, but has {} for {lists} lists",
                        count - singles
                    ),
                ));
            }
        }
        for (index, field) in self.fields.iter().enumerate() {
            let (name, length) = (field.name, field_range(self.fields, self.segments, count, index).len());
            let wanted = match field.arity {
                Arity::One if length != 1 => "1".into(),
                Arity::Optional if length > 1 => "at most 1".into(),
                Arity::Groups(property) => {
                    let sizes = property_at(op, ir, property.into()).and_then(|sizes| sizes.cast::<DenseArrayAttr>(ir));
                    let mut sizes = sizes.into_iter().flat_map(|sizes| sizes.integers(ir));
                    match sizes.try_fold(0, |sum, size| (size >= 0).then_some(sum + size)) {
                        Some(sum) if sum == length as i64 => continue,
                        Some(sum) => sum.to_string(),
                        None => "sizes that are not negative".into(),
                    }
                }
                _ => continue,
            };
            let problem = format_args!(
                "has {length} {noun}s for `{name}`, which its declared sizes do not allow: it needs {wanted}"
            );
            return Err(op.error(ir, problem));
        }
        Ok(false)
    }

    #[inline]
    fn check_types(&self, op: Op, ir: &Ir, simple: bool) -> Result<()> {
        for (index, field) in self.fields.iter().enumerate() {
            let range = if simple {
                index..index + 1
            } else {
                field_range(self.fields, self.segments, self.values.len(), index)
            };
            let source = match field.tied_to {
                Inference::None | Inference::Constraint => None,
                Inference::Operand(at) => operand_field(op, ir, at.into()).types().next(),
                Inference::Result(at) => result_field(op, ir, at.into()).types().next(),
                Inference::Property(at) => property_at(op, ir, at.into()).and_then(|value| property_type(ir, value)),
            };
            let tied = source.map(|source| field.derive(source, ir));
            for ty in self.values.slice(range).types() {
                let wanted = match tied {
                    _ if !(field.constraint.accepts)(ty, ir) => (field.constraint.describe)(),
                    Some(Some(tied)) if tied != ty => tied.display(ir).to_string(),
                    Some(None) => {
                        let source = source.map(|source| source.display(ir).to_string()).unwrap_or_default();
                        format!("a type that follows from the op's others, and none follows from {source}")
                    }
                    _ => continue,
                };
                let (noun, name, ty) = (self.noun, field.name, ty.display(ir));
                return Err(op.error(ir, format_args!("needs the {noun} `{name}` to be {wanted}, but it is {ty}")));
            }
        }
        Ok(())
    }
}
