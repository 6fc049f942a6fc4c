//! Transforms that make nests of counted loops over memrefs fast. Users reach them as `stratir_dialects::loops`.
//!
//! Results stay the same to the bit, unless the flag `reassoc` allows otherwise, and no element is accessed that the
//! original would not access. Where memrefs may overlap, a test before the nest chooses between the new loops and the
//! old ones.

/// Whether an op is of one of these types.
macro_rules! is_any {
    ($op:expr, $ir:expr, $($ty:ty),+) => {
        ($($op.is::<$ty>($ir))||+)
    };
}

mod analysis;
mod band;
mod copies;
mod counted;
mod distribute;
mod driver;
mod edges;
mod emit;
mod fuse;
mod interchange;
mod jam;
mod nest;
mod parallel;
mod passes;
mod peel;
mod processor;
mod recurrences;
mod rows;
mod scalars;
mod split;
mod strength;
mod threads;
mod tile;
mod unroll;
mod vectorize;
mod wavefront;

pub use self::passes::*;
// These serve only the pipeline of `stratir-dialects`.
#[doc(hidden)]
pub use self::{
    processor::Processor,
    threads::{THREAD_MARKS, share_loops},
};

/// Why a loop is not transformed, as a remark says it.
type Refusal = &'static str;
