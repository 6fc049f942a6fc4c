//! LLVM's notation for a data layout, such as `e-p:32:32-i64:64`.

mod triples;

use stratir::DialectId;
use stratir::analysis::{Alignments, HasLayout, LayoutRules, LayoutSource, MemorySpaceKind};
use stratir::builtin::{
    DenseElementsAttr, IntegerAttr, IntegerType, NamedAttribute, Signedness, StringAttr, VectorType,
};
use stratir::prelude::*;

pub use self::triples::layout_of_triple;
use super::{Llvm, PointerType, StructType};

pub(super) const ATTRIBUTE: &str = "llvm.data_layout";

#[model(dialect = Llvm, implements(LayoutSource))]
pub(super) struct StringReader(DialectId);

impl LayoutSource for StringReader {
    // A module's attributes are read in the order of their names, so this overrides its `dlti.dl_spec`. That is
    // right, because the string is what LLVM is given when a module has both.
    fn read_layout(self, context: &Context, attribute: NamedAttribute, rules: &mut LayoutRules) {
        if attribute.name().as_str(context) == ATTRIBUTE
            && let Some(text) = attribute.value().cast::<StringAttr>(context)
            // LLVM takes an empty one for none, and goes by the triple.
            && !text.bytes(context).is_empty()
        {
            rules.reset();
            // The verifier reports an invalid string.
            let _ = read_layout_string(context, &String::from_utf8_lossy(text.bytes(context)), rules);
        }
    }

    fn read_target(self, context: &Context, attribute: NamedAttribute, rules: &mut LayoutRules) {
        if attribute.name().as_str(context) == "llvm.target_triple"
            && let Some(triple) = attribute.value().cast::<StringAttr>(context)
            && let Some(text) = layout_of_triple(triple.as_str(context))
        {
            rules.reset();
            read_layout_string(context, &text, rules).expect("the layout of a triple is valid");
        }
    }
}

/// Adds to `rules` what a data layout in LLVM's notation states, or says why it is not valid.
pub fn read_layout_string(context: &Context, text: &str, rules: &mut LayoutRules) -> Result<(), String> {
    if text.is_empty() {
        return Ok(());
    }
    text.split('-')
        .try_for_each(|part| read_part(context, part, rules).map_err(|problem| format!("in `{part}`, {problem}")))
}

type Problem = &'static str;

fn read_part(context: &Context, part: &str, rules: &mut LayoutRules) -> Result<(), Problem> {
    let (letter, rest) = part.split_at_checked(1).ok_or("a letter must come first")?;
    let fields: Vec<_> = rest.split(':').collect();
    let mut set_space = |kind| {
        let ty = IntegerType::new(context, 64, Signedness::Unsigned);
        address_space(rest).map(|space| rules.set_memory_space(kind, IntegerAttr::from_i64(context, ty, space.into())))
    };
    match (letter, fields.as_slice()) {
        ("A", _) => set_space(MemorySpaceKind::Alloca)?,
        ("P", _) => set_space(MemorySpaceKind::Program)?,
        ("G", _) => set_space(MemorySpaceKind::Global)?,
        ("e" | "E", [""]) => rules.set_big_endian(letter == "E"),
        ("S", _) => rules.set_stack_alignment(alignment(rest)? / 8),
        ("i" | "f" | "v", [size, required, preferred @ ..]) if preferred.len() < 2 => {
            let (size, required) = (width(size)?, alignment(required)?);
            let alignments = Alignments::from_bits(required, preferred_alignment(required, preferred.first())?);
            match letter {
                "i" if size == 8 && required != 8 => return Err("`i8` must be aligned to 8 bits"),
                "i" => rules.set_integer(size, alignments),
                "f" => rules.set_float(size, alignments),
                _ => rules.set_vector(size, alignments),
            }
        }
        ("a", [size, required, preferred @ ..])
            if preferred.len() < 2 && (size.is_empty() || number(size) == Some(0)) =>
        {
            let required = if number(required) == Some(0) { 8 } else { alignment(required)? };
            let entry = numbers(context, &[required, preferred_alignment(required, preferred.first())?])?;
            rules.set_entry(StructType::literal(context, [], false), entry);
        }
        ("p", [space, size, required, more @ ..]) if more.len() < 3 => {
            let (space, size, required) = (pointer_space(space)?, width(size)?, alignment(required)?);
            let index = more.get(1).map_or(Ok(size), |index| width(index))?;
            if index > size {
                return Err("the index is wider than the pointer");
            }
            let entry = numbers(context, &[size, required, preferred_alignment(required, more.first())?, index])?;
            PointerType::new(context, space).read_layout_entry(context, entry.into(), rules);
        }
        // The rest say nothing about where data is.
        ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
            for space in spaces {
                if address_space(space)? == 0 {
                    return Err("the address space 0 cannot be non-integral");
                }
            }
        }
        ("n", widths) => widths.iter().try_for_each(|size| width(size).map(drop))?,
        ("F", _) => alignment(rest.strip_prefix(['i', 'n']).ok_or("`i` or `n` must follow the `F`")?).map(drop)?,
        ("m", ["", "a" | "e" | "l" | "m" | "o" | "w" | "x"]) | ("s", _) => {}
        ("a" | "e" | "E" | "f" | "i" | "m" | "p" | "v", _) => return Err("the fields do not suit the first letter"),
        _ => return Err("the first letter means nothing"),
    }
    Ok(())
}

/// Reads decimal digits that stand for less than 2^24.
fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24 && !text.starts_with('+'))
}

fn address_space(text: &str) -> Result<u32, Problem> {
    number(text).ok_or("an address space must be a number below 2^24")
}

/// Reads what follows `p`: the flags of a pointer that is not a plain integer, its address space, and a name for that.
fn pointer_space(text: &str) -> Result<u32, Problem> {
    let text = match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some((_, "" | "A" | "G" | "P")) => return Err("an address space cannot have that name"),
        Some((unnamed, _)) => unnamed,
        None => text,
    };
    let digits = text.trim_start_matches(['u', 'e']);
    match if digits.is_empty() { 0 } else { address_space(digits)? } {
        0 if digits != text => Err("the address space 0 cannot have flags"),
        space => Ok(space),
    }
}

fn width(text: &str) -> Result<u64, Problem> {
    number(text).filter(|&bits| bits > 0).map(u64::from).ok_or("a width must be a positive number below 2^24")
}

fn alignment(text: &str) -> Result<u64, Problem> {
    let bits = number(text).filter(|bits| (8..1 << 16).contains(bits) && bits.is_power_of_two());
    bits.map(u64::from).ok_or("an alignment must be a power of two from 8 to 32768")
}

fn preferred_alignment(required: u64, text: Option<&&str>) -> Result<u64, Problem> {
    let preferred = text.map_or(Ok(required), |text| alignment(text))?;
    if preferred < required { Err("the preferred alignment is less than the required one") } else { Ok(preferred) }
}

/// An entry as `dlti.dl_spec` would have it.
fn numbers(context: &Context, numbers: &[u64]) -> Result<DenseElementsAttr, Problem> {
    let ty = VectorType::fixed(context, &[numbers.len() as i64], IntegerType::signless(context, 64));
    let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    DenseElementsAttr::from_bytes(context, ty, bytes).map_err(|_| "the numbers cannot be stored")
}
