//! Whether two ops are the same but for the identity of what they define.

use super::{Ir, Mapping, Op};

/// Whether a comparison looks at locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Locations {
    /// They must be equal too.
    Compare,
    /// They may differ.
    Ignore,
}

impl Op {
    /// Whether the two have the same kind, attributes and result types.
    #[inline]
    #[track_caller]
    pub(crate) fn has_same_header(self, ir: &Ir, other: Op) -> bool {
        let (own, others) = (ir.op_record(self).1, ir.op_record(other).1);
        (own.kind, own.attributes, own.region_count) == (others.kind, others.attributes, others.region_count)
            && (own.operand_count, own.successor_count) == (others.operand_count, others.successor_count)
            && self.words(ir) == other.words(ir)
            && self.results(ir).types().eq(other.results(ir).types())
    }

    /// Whether `other` has the same structure at every depth. Values and blocks from outside must be the very same.
    #[doc(alias = "OperationEquivalence", alias = "structural equality")]
    #[track_caller]
    pub fn is_equivalent(self, ir: &Ir, other: impl Into<Op>, locations: Locations) -> bool {
        let same_place = |own, others| locations == Locations::Ignore || own == others;
        let (mut mapping, mut pairs, mut compared) = (Mapping::new(), vec![(self, other.into())], 0);
        while let Some(&(own, others)) = pairs.get(compared) {
            compared += 1;
            if !own.has_same_header(ir, others) || !same_place(own.location(ir), others.location(ir)) {
                return false;
            }
            own.results(ir).zip(others.results(ir)).for_each(|(own, others)| mapping.map_value(own, others));
            for (own, others) in own.regions(ir).zip(others.regions(ir)) {
                if own.blocks(ir).count() != others.blocks(ir).count() {
                    return false;
                }
                for (own, others) in own.blocks(ir).zip(others.blocks(ir)) {
                    let mut arguments = own.arguments(ir).zip(others.arguments(ir));
                    if !own.arguments(ir).types().eq(others.arguments(ir).types())
                        || own.ops(ir).count() != others.ops(ir).count()
                        || !arguments.clone().all(|(own, others)| same_place(own.location(ir), others.location(ir)))
                    {
                        return false;
                    }
                    arguments.by_ref().for_each(|(own, others)| mapping.map_value(own, others));
                    mapping.map_block(own, others);
                    pairs.extend(own.ops(ir).zip(others.ops(ir)));
                }
            }
        }
        pairs.into_iter().all(|(own, others)| {
            own.operands(ir).map(|value| mapping.value(value)).eq(others.operands(ir))
                && own.successors(ir).map(|block| mapping.block(block)).eq(others.successors(ir))
        })
    }
}
