//! The integers that the ops of this dialect can give.

use stratir::Context;

pub(super) fn attach(_: &mut Context) {}
