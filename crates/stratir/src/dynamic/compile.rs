//! Turns the description of an op into the table that the macro would have emitted.

use std::any::TypeId;

use stratir_format::{Compiled, Field, Fields, SameTypes, Sort, Tie};

use super::closures::{self, OWN_SYNTAX, OnlyType, Source, TypeRule};
use super::{DynamicOp, DynamicValue};
use crate::define::description::DescriptionWriter;
use crate::define::expansion::{Count, Slot, SlotSpace, Syntax, no_patterns};
use crate::define::{Arity, Inference, OpDefinition, PropertyField, SEGMENT_NAMES, ValueField};
use crate::limits::MAX_FIELDS;
use crate::traits::{OpTrait, SameOperandsAndResultType, SameResultsType, SameTypeOperands, TraitEntry, flag};
use crate::{Context, OpKind};

impl DynamicOp {
    pub(super) fn compile(mut self, context: &Context) -> Result<OpDefinition, String> {
        // They are printed in this order.
        self.properties.sort_by(|a, b| a.name.cmp(&b.name));
        self.check_traits()?;
        let (fields, description) = (self.fields()?, self.description());
        let (syntax, shown_properties) = self.compile_syntax(context, &fields)?;
        let (operand_segments, result_segments) =
            (fields.list_count(Sort::Operand) > 1, fields.list_count(Sort::Result) > 1);
        for (name, has_segments) in SEGMENT_NAMES.into_iter().zip([operand_segments, result_segments]) {
            if has_segments && self.properties.iter().any(|property| property.name == name) {
                return Err(format!("`{name}` holds the sizes of its lists, and so cannot be declared"));
            }
        }
        self.closures.result_sources = self.result_sources(&fields).unwrap_or_default();
        self.take_type_rules(&fields);
        let properties = self.properties.iter().zip(0..).map(|(property, index)| PropertyField {
            name: property.name.as_str().into(),
            required: property.is_required,
            in_dictionary: !shown_properties.contains(&index),
            default: None,
            codec: property.codec,
        });
        Ok(OpDefinition {
            name: self.name.as_str().into(),
            description: description.as_str().into(),
            // It is never asked for its number.
            slot: Slot::new(SlotSpace::Op),
            operands: self.operands.iter().map(value_field).collect(),
            results: self.results.iter().map(value_field).collect(),
            properties: properties.collect(),
            regions: count(&self.regions, "region")?,
            successors: count(&self.successors, "successor")?,
            operand_segments,
            result_segments,
            traits: self.traits.into_iter().map(|(entry, _)| entry).collect(),
            syntax,
            default_dialect: "",
            infer_results: (!self.closures.result_sources.is_empty()).then_some(closures::infer_results),
            add_interfaces: closures::add_interfaces,
            add_patterns: no_patterns,
            closures: Some(Box::new(self.closures)),
        })
    }

    fn has_flag(&self, flags: u32) -> bool {
        self.traits.iter().any(|(entry, _)| entry.flags & flags != 0)
    }

    fn has_trait<T: OpTrait>(&self) -> bool {
        self.traits.iter().any(|(entry, _)| entry.id == TypeId::of::<T>())
    }

    /// The framework relies on what these traits imply, and a description may come from any file.
    fn check_traits(&mut self) -> Result<(), String> {
        let singles =
            |values: &[DynamicValue]| values.iter().all(|value| value.arity == Arity::One).then_some(values.len());
        let (operands, results) = (singles(&self.operands), singles(&self.results));
        let is_plain = results == Some(1) && self.regions.is_empty() && self.successors.is_empty();
        let needs = [
            (flag::CONSTANT, operands == Some(0), "`ConstantLike` needs no operands"),
            (flag::INVOLUTION, operands == Some(1), "`Involution` needs one operand"),
            (flag::IDEMPOTENT, matches!(operands, Some(1 | 2)), "`Idempotent` needs one or two operands"),
        ];
        if let Some((.., need)) = needs.iter().find(|&&(flag, is_met, _)| self.has_flag(flag) && !(is_met && is_plain))
        {
            return Err(format!("{need}, one result, and no regions or successors"));
        }
        if self.has_flag(flag::COMMUTATIVE) && self.operands.len() > 1 && operands.is_none() {
            return Err("`Commutative` would move operands from one list to another".into());
        }
        if self.has_flag(flag::SYMBOL) && !self.properties.iter().any(|property| property.name == "sym_name") {
            return Err("`Symbol` needs the attribute `sym_name`".into());
        }
        if self.has_flag(flag::SYMBOL_TABLE) && self.regions.len() != 1 {
            return Err("`HoldsSymbols` needs one region".into());
        }
        // Their folds put an operand in the place of the result.
        if self.has_flag(flag::INVOLUTION | flag::IDEMPOTENT) && !self.has_trait::<SameOperandsAndResultType>() {
            self.traits.push((TraitEntry::of::<SameOperandsAndResultType>(), "SameOperandsAndResultType"));
        }
        Ok(())
    }

    fn values(&self) -> impl Iterator<Item = &DynamicValue> {
        self.operands.iter().chain(&self.results)
    }

    /// The operands and results come first, in the order of [`Self::values`].
    fn fields(&self) -> Result<Fields, String> {
        if self.values().count() + self.properties.len() + self.regions.len() + self.successors.len() > MAX_FIELDS {
            return Err(format!("an op has at most {MAX_FIELDS} fields"));
        }
        let field = |sort, index: u8, name: &String, arity| Field {
            name: name.clone(),
            sort,
            arity,
            index,
            has_default: false,
            is_flag: false,
            takes_type: false,
            ties: Vec::new(),
        };
        let mut all = Vec::new();
        for (sort, values) in [(Sort::Operand, &self.operands), (Sort::Result, &self.results)] {
            all.extend(values.iter().zip(0..).map(|(value, index)| field(sort, index, &value.name, value.arity)));
        }
        for (property, index) in self.properties.iter().zip(0..) {
            let arity = if property.is_required { Arity::One } else { Arity::Optional };
            let plain = field(Sort::Property, index, &property.name, arity);
            all.push(Field { is_flag: property.is_flag, takes_type: property.takes_type, ..plain });
        }
        for (sort, list) in [(Sort::Region, &self.regions), (Sort::Successor, &self.successors)] {
            all.extend(list.iter().zip(0..).map(|((name, arity), index)| field(sort, index, name, *arity)));
        }
        // A property may share its name with another sort of field, unless a format must tell them apart.
        let clash = |a: &Field, b: &Field| a.name == b.name && (a.sort == b.sort || self.format.is_some());
        if let Some(at) = (0..all.len()).find(|&at| all[..at].iter().any(|earlier| clash(earlier, &all[at]))) {
            return Err(format!("two fields have the name `{}`", all[at].name));
        }
        for (at, value) in self.values().enumerate() {
            for (source, transform) in &value.ties {
                let is_it = |field: &Field| field.name == *source && (field.has_type() || field.sort == Sort::Property);
                let unknown = || format!("`{source}` is no other operand, result or attribute of the op");
                let source = (0..all.len()).find(|&other| other != at && is_it(&all[other])).ok_or_else(unknown)?;
                all[at].ties.push(Tie { source, is_plain: transform.is_none() });
            }
        }
        let same_types = SameTypes {
            all: self.has_trait::<SameOperandsAndResultType>(),
            operands: self.has_trait::<SameTypeOperands>(),
            results: self.has_trait::<SameResultsType>(),
        };
        Ok(Fields { all, same_types, infers_results: false })
    }

    fn has_fixed_type(&self, field: &Field) -> bool {
        let value =
            &(if field.sort == Sort::Operand { &self.operands } else { &self.results })[usize::from(field.index)];
        value.only.is_some() || value.constraint.only.is_some()
    }

    /// Also gives the properties that the syntax shows outside the dictionary.
    fn compile_syntax(&self, context: &Context, fields: &Fields) -> Result<(Syntax, Vec<u8>), String> {
        let Some(format) = &self.format else {
            let syntax = if self.closures.syntax.is_some() { Syntax::Custom(OWN_SYNTAX) } else { Syntax::Generic };
            return Ok((syntax, Vec::new()));
        };
        let Compiled { steps, inferred, shown_properties, last_words, hazard } =
            stratir_format::compile(fields, format, self.has_flag(flag::TERMINATOR), &|_, _| {
                Err("`custom<...>` calls Rust functions, and so is only for the macro".into())
            })?;
        if let Some(hazard) = hazard {
            return Err(hazard);
        }
        if let Some(word) =
            last_words.iter().find(|word| !self.has_flag(flag::TERMINATOR) && can_name_an_op(context, word))
        {
            return Err(format!("the format can end before `{word}`, and would then take the name of the next op"));
        }
        let inference = |(field, source): (&Field, Option<&Field>)| match source {
            Some(source) => Ok((field.group(), source.as_source())),
            None if self.has_fixed_type(field) => Ok((field.group(), Inference::Constraint)),
            None => Err(Compiled::<()>::missing_type(field)),
        };
        let inferred = inferred.into_iter().map(inference).collect::<Result<_, _>>()?;
        Ok((
            Syntax::Format { steps: steps.into(), inferred },
            shown_properties.iter().map(|field| field.index).collect(),
        ))
    }

    fn result_sources(&self, fields: &Fields) -> Option<Vec<(u8, Inference)>> {
        let source_of = |(field, source): (&Field, Option<&Field>)| {
            let fixed = || self.has_fixed_type(field).then_some(Inference::Constraint);
            Some((field.index, source.map(Field::as_source).or_else(fixed).filter(|_| field.arity == Arity::One)?))
        };
        fields.inference_order(fields.of(Sort::Operand).collect()).into_iter().map(source_of).collect()
    }

    fn take_type_rules(&mut self, fields: &Fields) {
        let (mut rules, mut backward) = (Vec::new(), Vec::new());
        for (at, (value, outline)) in self.operands.iter_mut().chain(&mut self.results).zip(&fields.all).enumerate() {
            let field = outline.group();
            rules.extend(value.only.take().map(|make| TypeRule { field, source: Source::Only(OnlyType::new(make)) }));
            for ((_, transform), tie) in std::mem::take(&mut value.ties).into_iter().zip(&outline.ties) {
                let source = &fields.all[tie.source];
                let list = if source.has_type() && tie.source > at { &mut backward } else { &mut rules };
                list.push(TypeRule { field, source: Source::Field(source.as_source(), transform) });
            }
        }
        // Of two fields that disagree, the error should blame the later.
        rules.append(&mut backward);
        self.closures.type_rules = rules;
    }

    fn description(&self) -> String {
        let format = self.format.as_deref().unwrap_or(if self.closures.syntax.is_some() { "custom" } else { "" });
        // These say how the op is stored, and nothing of what it means.
        let shown =
            self.traits.iter().filter(|(entry, _)| entry.flags & (flag::IN_DICTIONARY | flag::CONTEXT_FREE) == 0);
        let traits: Vec<_> = shown.map(|(_, path)| format!("`{}`", without_modules(path))).collect();
        let mut description = DescriptionWriter::new(&self.documentation, format, &traits.join(", "));
        let qualified = |arity, what: &str| match arity {
            Arity::One => what.to_owned(),
            Arity::Optional => format!("optional: {what}"),
            Arity::Many | Arity::Groups(_) => format!("list: {what}"),
        };
        for (sort, values) in [(Sort::Operand, &self.operands), (Sort::Result, &self.results)] {
            for value in values {
                description.field(sort.noun(), &value.name, &qualified(value.arity, &value.declared_as));
            }
        }
        for property in &self.properties {
            let arity = if property.is_required { Arity::One } else { Arity::Optional };
            description.field(Sort::Property.noun(), &property.name, &qualified(arity, &property.declared_as));
        }
        for (sort, list) in [(Sort::Region, &self.regions), (Sort::Successor, &self.successors)] {
            list.iter().for_each(|(name, arity)| description.field(sort.noun(), name, &qualified(*arity, sort.noun())));
        }
        description.finish()
    }
}

/// Inside some ops, those of one dialect are written without its prefix.
fn can_name_an_op(context: &Context, word: &str) -> bool {
    let prefixes = context.ops.iter().flatten().map(|info| info.definition.default_dialect);
    let mut in_full = prefixes.filter(|prefix| !prefix.is_empty()).map(|prefix| format!("{prefix}.{word}"));
    word.contains('.') || in_full.any(|name| OpKind::lookup(context, &name).is_some())
}

fn value_field(value: &DynamicValue) -> ValueField {
    let (name, arity, constraint) = (value.name.as_str().into(), value.arity, value.constraint);
    ValueField { name, arity, constraint, tied_to: Inference::None, transform: None }
}

fn count(fields: &[(String, Arity)], noun: &str) -> Result<Count, String> {
    let fixed = fields.iter().take_while(|(_, arity)| *arity == Arity::One).count();
    if fixed + 1 < fields.len() {
        return Err(format!("only the last {noun} can be a list"));
    }
    Ok(Count { fixed: fixed as u8, more: fixed < fields.len() })
}

/// Makes `a::B<c::D>` into `B<D>`.
fn without_modules(path: &str) -> String {
    path.split_inclusive(['<', ' ']).map(|part| part.rsplit("::").next().unwrap_or(part)).collect()
}
