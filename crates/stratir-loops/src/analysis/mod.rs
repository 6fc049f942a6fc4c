//! What the transforms know of a nest.

mod body;
mod buffers;
mod dependence;
mod linear;

pub(crate) use self::body::{Access, Body, Stride};
pub(crate) use self::buffers::{Assumptions, has_unit_stride};
pub(crate) use self::dependence::{Dependences, Distance};
pub(crate) use self::linear::Linear;
