//! Algorithms that update matrices element by element, written as they would be in any language.

mod matrix;
mod program;

pub(super) use self::matrix::{Matrix, for_each_matrix};
pub(super) use self::program::{At, Program};
