//! `memref` to `llvm`.

mod access;
mod allocation;
mod descriptor;
mod heap;
mod lean;
mod unranked;
mod views;

use stratir::Context;
use stratir::convert::Conversion;

#[cfg(feature = "vector")]
pub(super) use self::descriptor::Descriptor;
pub(super) use self::descriptor::{StaticLayout, descriptor_type};
pub(super) use self::lean::mark_lean_descriptors;
pub(super) use self::unranked::{Unranked, check_stored, convert_arguments};
use super::options::Settings;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    access::add(conversion, settings);
    allocation::add(conversion);
    heap::add(conversion, settings);
    views::add(conversion, settings);
}
