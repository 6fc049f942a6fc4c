//! What a module's `dlti.dl_spec` may say, and what it means.

use smallvec::SmallVec;
use stratir::DialectId;
use stratir::analysis::{Alignments, AnyHasLayout, LayoutRules, LayoutSource, MemorySpaceKind};
use stratir::builtin::{DenseElementsAttr, IndexType, IntegerAttr, NamedAttribute, StringAttr};
use stratir::prelude::*;

use super::{DataLayoutSpecAttr, Dlti, Key};

pub(super) const SPEC: &str = "dlti.dl_spec";

/// The names whose values say nothing about where data is.
const OTHER_NAMES: [&str; 3] = ["dlti.function_pointer_alignment", "dlti.legal_int_widths", "dlti.mangling_mode"];

fn memory_space_kind(name: &str) -> Option<MemorySpaceKind> {
    match name {
        "dlti.default_memory_space" => Some(MemorySpaceKind::Default),
        "dlti.alloca_memory_space" => Some(MemorySpaceKind::Alloca),
        "dlti.program_memory_space" => Some(MemorySpaceKind::Program),
        "dlti.global_memory_space" => Some(MemorySpaceKind::Global),
        _ => None,
    }
}

fn read_number(value: Attribute, context: &Context) -> Option<u64> {
    value.cast::<IntegerAttr>(context)?.value(context).to_u64()
}

/// The numbers in a dense attribute of at most four `i64`.
pub(crate) fn read_numbers(value: Attribute, context: &Context) -> Option<SmallVec<[u64; 4]>> {
    let dense = value.cast::<DenseElementsAttr>(context)?;
    if dense.count(context) > 4 || !dense.element_type(context).is_signless(context, 64) {
        return None;
    }
    // A splat stores its number once.
    dense.ints(context)?.cycle().take(dense.count(context) as usize).map(|number| number.to_u64()).collect()
}

/// Reads a required alignment in bits, and a preferred one if that differs.
pub(crate) fn read_alignments(value: Attribute, context: &Context) -> Option<Alignments> {
    let numbers = read_numbers(value, context)?;
    Some(Alignments::from_bits(*numbers.first()?, *numbers.last()?))
}

/// Checks what [`read_alignments`] reads.
pub(crate) fn check_alignments(value: Attribute, context: &Context) -> Result<(), String> {
    match read_numbers(value, context).as_deref() {
        Some([required, preferred]) if preferred < required => {
            Err("the preferred alignment is less than the required one".into())
        }
        Some([_] | [_, _]) => Ok(()),
        _ => Err("it must be one or two alignments, as dense `i64` elements".into()),
    }
}

fn read_is_big_endian(value: Attribute, context: &Context) -> Option<bool> {
    match value.cast::<StringAttr>(context)?.bytes(context) {
        b"big" => Some(true),
        b"little" => Some(false),
        _ => None,
    }
}

#[model(dialect = Dlti, implements(LayoutSource))]
pub(super) struct SpecReader(DialectId);

impl LayoutSource for SpecReader {
    fn read_layout(self, context: &Context, attribute: NamedAttribute, rules: &mut LayoutRules) {
        let Some(spec) = attribute.value().cast::<DataLayoutSpecAttr>(context) else { return };
        for entry in spec.entries(context) {
            read_entry(context, entry.key(context), entry.value(context), rules);
        }
    }
}

/// Gives `None`, and changes nothing, for an entry that is invalid or has no bearing on the rules.
fn read_entry(context: &Context, key: Key, value: Attribute, rules: &mut LayoutRules) -> Option<()> {
    match key {
        Key::Name(name) => match name.as_str(context) {
            "dlti.endianness" => rules.set_big_endian(read_is_big_endian(value, context)?),
            "dlti.stack_alignment" => {
                rules.set_stack_alignment(read_number(value, context).filter(|&bits| bits >= 8)? / 8);
            }
            name => rules.set_memory_space(memory_space_kind(name)?, value),
        },
        Key::Type(ty) if ty.is::<IndexType>(context) => {
            rules.set_index_width(read_number(value, context)?.try_into().ok()?);
        }
        Key::Type(ty) => match (ty.int_width(context), ty.float_format(context)) {
            (Some(width), _) => rules.set_integer(width.into(), read_alignments(value, context)?),
            (_, Some(format)) => rules.set_float(format.width().into(), read_alignments(value, context)?),
            _ => ty.interface::<AnyHasLayout>(context)?.read_layout_entry(context, value, rules),
        },
    }
    Some(())
}

pub(super) fn verify_spec(ir: &Ir, module: Op, spec: DataLayoutSpecAttr) -> Result<()> {
    let specs = module.discardable_attributes(ir).iter().filter(|entry| entry.value().is::<DataLayoutSpecAttr>(ir));
    if specs.count() > 1 {
        return Err(module.error(ir, "has more than one data layout"));
    }
    let mut outer = hashbrown::HashMap::new();
    for spec in module.ancestors(ir).filter_map(|op| op.attribute_as::<DataLayoutSpecAttr>(ir, SPEC)) {
        for entry in spec.entries(ir) {
            outer.entry(entry.key(ir)).or_insert(entry.value(ir));
        }
    }
    spec.entries(ir).iter().try_for_each(|entry| {
        let (key, value) = (entry.key(ir), entry.value(ir));
        let checked = match key {
            Key::Name(name) => check_named_entry(ir, name.as_str(ir), value, outer.get(&key).copied()),
            Key::Type(ty) => check_type_entry(ir, ty, value, outer.get(&key).copied()),
        };
        checked.map_err(|problem| {
            module.error(ir, format_args!("has a bad data layout entry for {}: {problem}", key.text(ir)))
        })
    })
}

fn check_named_entry(context: &Context, name: &str, value: Attribute, outer: Option<Attribute>) -> Result<(), String> {
    if outer.is_some_and(|outer| outer != value) {
        return Err("a module around it gives another value".into());
    }
    match name {
        "dlti.endianness" if read_is_big_endian(value, context).is_none() => {
            Err("it must be \"big\" or \"little\"".into())
        }
        "dlti.endianness" | "dlti.stack_alignment" => Ok(()),
        _ if !name.starts_with("dlti.") || OTHER_NAMES.contains(&name) || memory_space_kind(name).is_some() => Ok(()),
        _ => Err("`dlti` does not define that name".into()),
    }
}

fn check_type_entry(context: &Context, ty: Type, value: Attribute, outer: Option<Attribute>) -> Result<(), String> {
    if ty.is::<IndexType>(context) {
        if value.is::<IntegerAttr>(context) { Ok(()) } else { Err("it must be a width, as an integer".into()) }
    } else if ty.scalar_width(context).is_some() {
        check_alignments(value, context)
    } else {
        let ty = ty.interface::<AnyHasLayout>(context).ok_or("the layout of that type cannot be set")?;
        ty.check_layout_entry(context, value, outer)
    }
}
