//! What the transforms know of the processor that the loops are for.

use stratir::builtin::{IntegerAttr, IntegerType, UnitAttr};
use stratir::prelude::*;

const VECTOR_BITS: &str = "loops.vector_bits";
const THREADS: &str = "loops.threads";
const PLAIN_BITS: usize = 128;
const WIDEST_BITS: usize = 512;

/// The processor that loops are tuned for. A module says so by the attributes `loops.vector_bits` and `loops.threads`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processor {
    pub(crate) vector_bits: usize,
    pub(crate) has_threads: bool,
}

impl Processor {
    /// One whose vector registers have this many bits, and on which loops may be [shared](crate::share_loops) or not.
    /// Any width but 256 or 512 counts as 128.
    pub fn new(vector_bits: u32, has_threads: bool) -> Self {
        let is_known = |bits: &usize| bits.is_power_of_two() && (PLAIN_BITS..=WIDEST_BITS).contains(bits);
        Self { vector_bits: Some(vector_bits as usize).filter(is_known).unwrap_or(PLAIN_BITS), has_threads }
    }

    /// That of the nearest module around an op. At first it has 128 bits, and no threads.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let module = std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.has_trait::<HoldsSymbols>(ir));
        let bits = module.and_then(|module| module.attribute_as::<IntegerAttr>(ir, VECTOR_BITS)?.value(ir).to_i64());
        let has_threads = module.is_some_and(|module| module.attribute(ir, THREADS).is_some());
        Self::new(bits.and_then(|bits| bits.try_into().ok()).unwrap_or(0), has_threads)
    }

    /// Makes it that of a module.
    pub fn set(self, rewriter: &mut Rewriter<'_>, module: Op) {
        let bits = IntegerAttr::from_i64(rewriter, IntegerType::signless(rewriter, 32), self.vector_bits as i64);
        let marks: [(_, _, Attribute); 2] = [
            (VECTOR_BITS, self.vector_bits != PLAIN_BITS, bits.into()),
            (THREADS, self.has_threads, UnitAttr::new(rewriter).into()),
        ];
        for (name, is_set, value) in marks {
            if is_set {
                rewriter.set_attribute(module, name, value);
            } else if module.attribute(rewriter, name).is_some() {
                rewriter.remove_attribute(module, name);
            }
        }
    }
}
