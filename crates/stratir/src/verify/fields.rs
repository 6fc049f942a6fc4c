//! That an op has the operands, results, properties, regions and successors that its definition declares.

use crate::builtin::DenseArrayAttr;
use crate::define::{Arity, Group, OpDefinition, ValueField};
use crate::ir::field::{field_range, property_at, source_type};
use crate::traits::check_count;
use crate::{Attribute, Diagnostic, Ir, Op, Result, Type, Values};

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
                let (name, wanted, value) = (&field.name, (field.codec.describe)(), value.display(ir));
                return Err(op.error(ir, format_args!("needs `{name}` to be {wanted}, but it is {value}")));
            }
            None if field.required => {
                let (name, wanted) = (&field.name, (field.codec.describe)());
                return Err(op.error(ir, format_args!("needs the attribute `{name}`, which is {wanted}")));
            }
            _ => {}
        }
    }
    let operands = Side {
        fields: &definition.operands,
        segments: &words[definition.operand_segment_words()],
        values: op.operands(ir),
        noun: "operand",
    };
    let results = Side {
        fields: &definition.results,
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
            let (name, length) = (&field.name, field_range(self.fields, self.segments, count, index).len());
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
            let tied = source_type(op, ir, field.tied_to).map(|source| field.derive(source, ir).ok_or(source));
            for ty in self.values.slice(range).types() {
                let wanted = match tied {
                    _ if !(field.constraint.accepts)(ty, ir) => (field.constraint.describe)(),
                    Some(tied) if tied != Ok(ty) => describe_tied(ir, tied),
                    _ => continue,
                };
                return Err(wrong_type(op, ir, self.noun, field, &wanted, ty));
            }
        }
        Ok(())
    }
}

/// `tied` is the type that follows from a field's source, or else the type of that source.
fn describe_tied(ir: &Ir, tied: Result<Type, Type>) -> String {
    match tied {
        Ok(tied) => tied.display(ir).to_string(),
        Err(source) => {
            format!("a type that follows from the op's others, and none follows from {}", source.display(ir))
        }
    }
}

fn wrong_type(op: Op, ir: &Ir, noun: &str, field: &ValueField, wanted: &str, found: Type) -> Diagnostic {
    op.error(ir, format_args!("needs the {noun} `{}` to be {wanted}, but it is {}", field.name, found.display(ir)))
}

pub(crate) fn not_the_tied_type(op: Op, ir: &Ir, field: Group, tied: Result<Type, Type>, found: Type) -> Diagnostic {
    let noun = if matches!(field, Group::Operand(_)) { "operand" } else { "result" };
    let field = op.info(ir).definition.field(field).expect("a rule is about one field");
    wrong_type(op, ir, noun, field, &describe_tied(ir, tied), found)
}
