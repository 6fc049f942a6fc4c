//! `!nvvm.annotations`, by which Numba, rust-cuda and clang before 20 mark kernels.
//!
//! As in LLVM 22, the marks become a calling convention and attributes. Those with no such form stay metadata.

use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, ModuleOp, NamedAttribute, StringAttr};
use stratir::{Attribute, Context, Ir, Rewriter};
use stratir_dialect_llvm::llvm::{CallingConvention, FuncOp};

use crate::import::attributes::{entry_parts, pair};
use crate::kept;

/// The marks that hold one number, and the attribute for each.
const NUMBERS: [(&str, &str); 4] = [
    ("maxclusterrank", "nvvm.maxclusterrank"),
    ("cluster_max_blocks", "nvvm.maxclusterrank"),
    ("minctasm", "nvvm.minctasm"),
    ("maxnreg", "nvvm.maxnreg"),
];

/// The marks that end in `x`, `y` or `z`, and the attribute that lists those three.
const EXTENTS: [(&str, &str); 3] =
    [("maxntid", "nvvm.maxntid"), ("reqntid", "nvvm.reqntid"), ("cluster_dim_", "nvvm.cluster_dim")];

/// Applies one annotation, which is a symbol and then keys and values. Gives what is left of it.
pub(in crate::import) fn upgrade_annotation(
    rewriter: &mut Rewriter<'_>,
    module: ModuleOp,
    annotation: Attribute,
) -> Option<Attribute> {
    let operands = annotation.cast::<ArrayAttr>(rewriter).map_or(Vec::new(), |tuple| tuple.items(rewriter).to_vec());
    let symbol = operands.first().and_then(|first| module.symbols(rewriter).resolve(rewriter, first.cast(rewriter)?));
    let Some(function) = symbol.and_then(|symbol| symbol.cast::<FuncOp>(rewriter)) else { return Some(annotation) };
    let mut left = vec![operands[0]];
    for mark in operands[1..].chunks(2) {
        if apply(rewriter, function, mark).is_none() {
            left.extend(mark);
        }
    }
    (left.len() > 1).then(|| ArrayAttr::new(rewriter, left).into())
}

fn number(context: &Context, value: Attribute) -> Option<u64> {
    value.cast::<IntegerAttr>(context)?.value(context).to_u64()
}

/// Gives nothing if the mark has no other form.
fn apply(rewriter: &mut Rewriter<'_>, function: FuncOp, mark: &[Attribute]) -> Option<()> {
    let (ir, &[key, value]): (&Ir, _) = (rewriter, mark) else { return None };
    let key = key.cast::<StringAttr>(ir)?.as_str(ir);
    if key == "grid_constant" {
        return mark_grid_constants(rewriter, function, value.cast(ir)?);
    }
    let number = number(ir, value)?;
    if key == "kernel" {
        if number != 0 {
            function.set_calling_convention(rewriter, CallingConvention::PtxKernel);
        }
        return Some(());
    }
    let mut entries = function.passthrough(ir).map_or(Vec::new(), |list| list.items(ir).to_vec());
    let (name, text) = match NUMBERS.iter().find(|(mark, _)| *mark == key) {
        Some(&(_, name)) => (name, number.to_string()),
        None => with_extent(ir, &entries, key, number)?,
    };
    entries.retain(|&entry| entry_parts(ir, entry).is_none_or(|(other, _)| other != name.as_bytes()));
    entries.push(pair(ir, name.as_bytes(), text.as_bytes()));
    let entries = ArrayAttr::new(ir, entries);
    function.set_passthrough(rewriter, Some(entries));
    Some(())
}

/// The attribute that the mark `key` sets one extent of, and its new value. An extent that nothing sets is 1.
fn with_extent(context: &Context, entries: &[Attribute], key: &str, extent: u64) -> Option<(&'static str, String)> {
    let (axis, name) = EXTENTS.iter().find_map(|&(start, name)| Some((key.strip_prefix(start)?, name)))?;
    let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
    let mut parts = entries.iter().filter_map(|&entry| entry_parts(context, entry));
    let old = parts.find(|(other, _)| *other == name.as_bytes()).and_then(|(_, value)| value);
    let mut extents: Vec<String> =
        old.iter().flat_map(|old| old.as_str(context).split(',')).map(String::from).collect();
    extents.resize(extents.len().max(axis + 1), "1".into());
    extents[axis] = extent.to_string();
    Some((name, extents.join(",")))
}

/// `positions` counts parameters from 1.
fn mark_grid_constants(rewriter: &mut Rewriter<'_>, function: FuncOp, positions: ArrayAttr) -> Option<()> {
    let ir: &Ir = rewriter;
    let none = || vec![DictionaryAttr::new(ir, []).into(); function.signature(ir).parameters(ir).len()];
    let mut all = function.arg_attrs(ir).map_or_else(none, |list| list.items(ir).to_vec());
    let (name, mark) =
        (StringAttr::new(ir, kept::PARAMETER_ATTRIBUTES), StringAttr::new(ir, "nvvm.grid_constant").into());
    for &position in positions.items(ir) {
        let own = all.get_mut(usize::try_from(number(ir, position)?).ok()?.checked_sub(1)?)?;
        let old = own.cast::<DictionaryAttr>(ir)?;
        let strings = old.get(ir, kept::PARAMETER_ATTRIBUTES).and_then(|list| list.cast::<ArrayAttr>(ir));
        let strings = strings.iter().flat_map(|list| list.items(ir)).copied().filter(|&entry| entry != mark);
        let marked = NamedAttribute::new(name, ArrayAttr::new(ir, strings.chain([mark])));
        let others = old.entries(ir).iter().copied().filter(|entry| entry.name() != name);
        *own = DictionaryAttr::new(ir, others.chain([marked])).into();
    }
    let all = ArrayAttr::new(ir, all);
    function.set_arg_attrs(rewriter, Some(all));
    Some(())
}
