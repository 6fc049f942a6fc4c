//! `memref` to `llvm`.

mod access;
mod allocation;
mod descriptor;
mod views;

use stratir::Context;
use stratir::convert::Conversion;

#[cfg(feature = "vector")]
pub(super) use self::descriptor::Descriptor;
pub(super) use self::descriptor::descriptor_type;

pub(super) fn add(_: &Context, conversion: &mut Conversion) {
    access::add(conversion);
    allocation::add(conversion);
    views::add(conversion);
}
