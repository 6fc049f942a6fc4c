//! Which dimensions a reshape joins or splits, and the types that follow.

use std::ops::Range;

use smallvec::smallvec;
use stratir::builtin::{ArrayAttr, DYNAMIC, IntegerAttr, IntegerType, MemRefType};
use stratir::prelude::*;

use super::Strides;
use super::checks::{Checked, check_count, require, shown_number, shown_numbers};
use super::strides::{has_identity_layout, may_equal, product};

/// The expanded dimensions that make up one collapsed dimension.
pub type Group = Range<usize>;

/// The groups of a valid reassociation.
pub fn read_groups(context: &Context, reassociation: ArrayAttr) -> Vec<Group> {
    let mut end = 0;
    let group = |&list: &Attribute| {
        let start = end;
        end += list.expect_cast::<ArrayAttr>(context).items(context).len();
        start..end
    };
    reassociation.items(context).iter().map(group).collect()
}

/// The attribute that lists these groups.
pub fn reassociation_of(context: &Context, groups: &[Group]) -> ArrayAttr {
    let ty = IntegerType::signless(context, 64);
    let number = |dim: usize| Attribute::from(IntegerAttr::from_i64(context, ty, dim as i64));
    let list = |group: &Group| Attribute::from(ArrayAttr::new(context, group.clone().map(number)));
    ArrayAttr::new(context, groups.iter().map(list))
}

/// The size of the dimension that these are joined into.
pub fn joined_size(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, product) }
}

/// Checks that `reassociation` joins the dimensions of the shape `expanded` into those of `collapsed`.
pub fn check_groups(context: &Context, reassociation: ArrayAttr, collapsed: &[i64], expanded: &[i64]) -> Checked {
    let (low, high) = (collapsed.len(), expanded.len());
    require!(
        low <= high,
        "changes the rank in the wrong direction: the collapsed one must be at most {high}, not {low}"
    )?;
    check_count("one group for each collapsed dimension", low, reassociation.items(context).len())?;
    if collapsed.is_empty() {
        let are_units = expanded.iter().all(|&size| size == 1);
        return require!(are_units, "needs sizes of 1 beside the rank 0, not {}", shown_numbers(expanded));
    }
    let groups = read_groups(context, reassociation);
    let listed =
        reassociation.items(context).iter().flat_map(|&group| group.expect_cast::<ArrayAttr>(context).items(context));
    let listed = listed.map(|&dim| dim.expect_cast::<IntegerAttr>(context).value(context).to_u64());
    let is_in_order = listed.eq((0..high as u64).map(Some)) && !groups.iter().any(Range::is_empty);
    require!(is_in_order, "needs groups that list each of the expanded dimensions once, in order: 0 to {}", high - 1)?;
    for (dim, (group, &size)) in groups.into_iter().zip(collapsed).enumerate() {
        let total = joined_size(&expanded[group]);
        require!(
            total == size,
            "needs the collapsed size of dimension {dim} to be the product of its group: {}, not {}",
            shown_number(total),
            shown_number(size)
        )?;
    }
    Ok(())
}

/// The view of `source` with this shape, whose layout `derive` finds from the source's. The identity stays the identity.
fn regrouped_type(
    context: &Context,
    source: MemRefType,
    shape: &[i64],
    derive: impl FnOnce(Strides) -> Result<Strides, String>,
) -> Result<MemRefType, String> {
    match Strides::of(context, source).filter(|_| !has_identity_layout(source, context)) {
        Some(layout) => {
            Ok(derive(layout)?.memref(context, shape, source).ok_or("needs sizes that a memref can have")?)
        }
        None => MemRefType::try_new(context, shape, source.element_type(context), None, source.memory_space(context)),
    }
}

/// The type of `source` with each dimension split into its group.
pub fn expanded_type(
    context: &Context,
    source: MemRefType,
    groups: &[Group],
    shape: &[i64],
) -> Result<MemRefType, String> {
    regrouped_type(context, source, shape, |old| {
        let mut new = Strides { offset: old.offset, strides: smallvec![1; shape.len()] };
        for (group, mut stride) in groups.iter().zip(old.strides) {
            for dim in group.clone().rev() {
                new.strides[dim] = stride;
                stride = product(stride, shape[dim]);
            }
        }
        Ok(new)
    })
}

/// The type of `source` with each group joined.
pub fn collapsed_type(context: &Context, source: MemRefType, groups: &[Group]) -> Result<MemRefType, String> {
    let sizes = source.shape(context);
    let shape: Vec<_> = groups.iter().map(|group| joined_size(&sizes[group.clone()])).collect();
    regrouped_type(context, source, &shape, |old| {
        let strides = groups.iter().map(|group| joined_stride(group.clone(), sizes, &old.strides));
        Ok(Strides { offset: old.offset, strides: strides.collect::<Result<_, _>>()? })
    })
}

/// The stride of the dimension that those of `group` are joined into.
fn joined_stride(group: Group, sizes: &[i64], strides: &[i64]) -> Result<i64, String> {
    let innermost = group.clone().rfind(|&dim| sizes[dim] != 1).unwrap_or(group.start);
    // An open size may turn out to be 1, and then its stride means nothing.
    let joined = if sizes[innermost] != DYNAMIC || innermost == group.start { strides[innermost] } else { DYNAMIC };
    let mut expected = joined;
    for outer in (group.start..group.end - 1).rev() {
        expected = product(expected, sizes[outer + 1]);
        require!(
            sizes[outer] == 1 || may_equal(expected, strides[outer]),
            "cannot join dimensions that are not contiguous: dimension {outer} needs the stride {expected}, not {}",
            strides[outer]
        )?;
    }
    Ok(joined)
}
