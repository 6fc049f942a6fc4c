//! `!llvm.loop`.

use smallvec::SmallVec;
use stratir::builtin::{FusedLoc, IntegerAttr};
use stratir::{Attribute, Context};
use stratir_dialect_llvm::llvm::*;

use super::{Item, Node, Role};
use crate::import::reader::Reader;
use crate::import::scanner::Parsed;

/// A hint's name, its node, and its operands after the name.
type Hint<'a> = (&'a [u8], Node, SmallVec<[Item; 8]>);

/// The hints of one loop that are not yet taken.
struct Hints<'r, 'a> {
    reader: &'r mut Reader<'a>,
    left: Vec<Hint<'a>>,
}

impl<'a> Reader<'a> {
    /// Converts a loop's own node, or one that lists the hints for a loop that a transformation makes.
    pub(super) fn loop_annotation(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        self.convert(node, Role::Loop, |reader, items| {
            let (context, mut left, mut places) = (reader.context, Vec::new(), Vec::new());
            for &item in items.iter().skip(1) {
                let Some(hint) = reader.item_node(item)? else { continue };
                let mut operands = reader.tuple(hint)?;
                if reader.kind(hint) == b"DILocation" {
                    places.push(reader.debug_location(hint)?.and_then(|place| place.cast::<FusedLoc>(context)));
                } else if let Some(name) = operands.first().and_then(|&name| reader.item_string(name)) {
                    operands.remove(0);
                    left.push((name.bytes(context), hint, operands));
                } else if items.len() == 2 {
                    return reader.loop_annotation(hint);
                }
            }
            let mut hints = Hints { reader, left };
            let annotation = hints.annotation(context, [0, 1].map(|index| places.get(index).copied().flatten()))?;
            for (name, hint, _) in hints.left {
                reader.lose(hint.0, "the loop hint", name);
            }
            Ok(Some(annotation.into()))
        })
    }
}

impl Hints<'_, '_> {
    fn take(&mut self, name: &str) -> Option<(Node, SmallVec<[Item; 8]>)> {
        let is_it = |written: &[u8]| written.strip_prefix(b"llvm.loop.") == Some(name.as_bytes());
        let (_, node, operands) = self.left.remove(self.left.iter().position(|hint| is_it(hint.0))?);
        Some((node, operands))
    }

    /// A hint that is true if it has no operand.
    fn flag(&mut self, name: &str) -> Option<bool> {
        let (_, operands) = self.take(name)?;
        Some(operands.first().is_none_or(|&value| self.reader.item_number(value) != Some(0)))
    }

    /// Whether a transformation is turned off, by either of its two hints.
    fn disabled(&mut self, transformation: &str) -> Option<bool> {
        let enabled = self.flag(&format!("{transformation}.enable"));
        self.flag(&format!("{transformation}.disable")).or(enabled.map(|enabled| !enabled))
    }

    fn count(&mut self, name: &str) -> Option<IntegerAttr> {
        let (_, operands) = self.take(name)?;
        Some(self.reader.i32_attribute(self.reader.item_number(*operands.first()?)? as u32))
    }

    fn followups<const N: usize>(
        &mut self,
        transformation: &str,
        names: [&str; N],
    ) -> Parsed<[Option<LoopAnnotationAttr>; N]> {
        let mut followups = [None; N];
        for (followup, name) in followups.iter_mut().zip(names) {
            if let Some((node, _)) = self.take(&format!("{transformation}.followup_{name}")) {
                *followup = self.reader.loop_annotation(node)?.and_then(|it| it.cast(self.reader.context));
            }
        }
        Ok(followups)
    }

    /// Runs `convert` if there is a hint for this transformation.
    fn group<T>(&mut self, prefix: &str, convert: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let is_in_group =
            |written: &[u8]| written.get("llvm.loop.".len()..).is_some_and(|it| it.starts_with(prefix.as_bytes()));
        let before = self.left.len();
        let group = self.left.iter().any(|hint| is_in_group(hint.0)).then(|| convert(self)).transpose()?;
        Ok(group.filter(|_| self.left.len() < before))
    }

    fn annotation(&mut self, context: &Context, [start, end]: [Option<FusedLoc>; 2]) -> Parsed<LoopAnnotationAttr> {
        let vectorize = self.group("vectorize.", |hints| {
            let (disable, width) = (hints.disabled("vectorize"), hints.count("vectorize.width"));
            let (predicate, scalable) =
                (hints.flag("vectorize.predicate.enable"), hints.flag("vectorize.scalable.enable"));
            let [vectorized, epilogue, all] = hints.followups("vectorize", ["vectorized", "epilogue", "all"])?;
            Ok(LoopVectorizeAttr::new(context, disable, predicate, scalable, width, vectorized, epilogue, all))
        })?;
        let unroll = self.group("unroll.", |hints| {
            let (disable, count) = (hints.disabled("unroll"), hints.count("unroll.count"));
            let (runtime, full) = (hints.flag("unroll.runtime.disable"), hints.flag("unroll.full"));
            let [unrolled, remainder, all] = hints.followups("unroll", ["unrolled", "remainder", "all"])?;
            Ok(LoopUnrollAttr::new(context, disable, count, runtime, full, unrolled, remainder, all))
        })?;
        let jam = self.group("unroll_and_jam.", |hints| {
            let (disable, count) = (hints.disabled("unroll_and_jam"), hints.count("unroll_and_jam.count"));
            let [outer, inner, last_outer, last_inner, all] =
                hints.followups("unroll_and_jam", ["outer", "inner", "remainder_outer", "remainder_inner", "all"])?;
            Ok(LoopUnrollAndJamAttr::new(context, disable, count, outer, inner, last_outer, last_inner, all))
        })?;
        let distribute = self.group("distribute.", |hints| {
            let [coincident, sequential, fallback, all] =
                hints.followups("distribute", ["coincident", "sequential", "fallback", "all"])?;
            Ok(LoopDistributeAttr::new(context, hints.disabled("distribute"), coincident, sequential, fallback, all))
        })?;
        let pipeline = self.group("pipeline.", |hints| {
            Ok(LoopPipelineAttr::new(
                context,
                hints.flag("pipeline.disable"),
                hints.count("pipeline.initiationinterval"),
            ))
        })?;
        let hoisting = self.left.extract_if(.., |hint| hint.0 == b"llvm.licm.disable").last().map(|_| true);
        let versioning = self.flag("licm_versioning.disable");
        let licm = hoisting.or(versioning).map(|_| LoopLicmAttr::new(context, hoisting, versioning));
        let mut groups = Vec::new();
        for item in self.take("parallel_accesses").into_iter().flat_map(|(_, operands)| operands) {
            let group = self.reader.item_node(item)?.map(|group| self.reader.identity(group));
            groups.extend(group.map(|id| AccessGroupAttr::new(context, id)));
        }
        Ok(LoopAnnotationAttr::new(
            context,
            self.flag("disable_nonforced"),
            vectorize,
            self.count("interleave.count").map(|count| LoopInterleaveAttr::new(context, count)),
            unroll,
            jam,
            licm,
            distribute,
            pipeline,
            self.count("peeled.count").map(|count| LoopPeeledAttr::new(context, Some(count))),
            self.flag("unswitch.partial.disable").map(|disable| LoopUnswitchAttr::new(context, Some(disable))),
            self.flag("mustprogress"),
            self.flag("isvectorized"),
            start,
            end,
            groups,
        ))
    }
}
