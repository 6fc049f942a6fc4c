//! The hints in `!llvm.loop`.

use stratir::builtin::IntegerAttr;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::LoopAnnotationAttr;

use super::metadata::{Metadata, string};

/// The operands of one loop's node.
struct Hints<'m, 'a> {
    metadata: &'m mut Metadata<'a>,
    operands: Vec<String>,
    /// What stands before each hint's name.
    prefix: &'static str,
}

impl Hints<'_, '_> {
    fn about(&mut self, prefix: &'static str) -> &mut Self {
        self.prefix = prefix;
        self
    }

    fn add(&mut self, name: &str, values: Option<Vec<String>>) -> &mut Self {
        if let Some(values) = values {
            let name = string(format!("llvm.{}{name}", self.prefix));
            self.operands.push(self.metadata.reference([name].into_iter().chain(values)));
        }
        self
    }

    /// A hint that says what it does by being there.
    fn flag(&mut self, name: &str, value: Option<bool>) -> &mut Self {
        self.add(name, (value == Some(true)).then(Vec::new))
    }

    fn switch(&mut self, disable: Option<bool>) -> &mut Self {
        self.flag("enable", disable.map(|disable| !disable)).flag("disable", disable)
    }

    fn truth(&mut self, name: &str, value: Option<bool>) -> &mut Self {
        self.add(name, value.map(|value| vec![format!("i1 {value}")]))
    }

    fn number(&mut self, name: &str, value: Option<IntegerAttr>) -> &mut Self {
        let number = value.map(|value| value.value(self.metadata.ir).zext_or_trunc(32));
        self.add(name, number.map(|number| vec![format!("i32 {}", number.display_signed())]))
    }

    fn followup(&mut self, name: &str, value: Option<LoopAnnotationAttr>) -> &mut Self {
        let values = value.map(|value| vec![format!("!{}", with_stack(|| self.metadata.loop_id(value)))]);
        self.add(&format!("followup_{name}"), values)
    }
}

impl Metadata<'_> {
    pub(super) fn loop_id(&mut self, annotation: LoopAnnotationAttr) -> u32 {
        let (ir, key) = (self.ir, (annotation, self.locations.subprogram()));
        if let Some(&number) = self.loops.get(&key) {
            return number;
        }
        let places = [annotation.start_loc(ir), annotation.end_loc(ir)].into_iter().flatten();
        let operands = places.filter_map(|place| Some(format!("!{}", self.location(place.into())?))).collect();
        let mut hints = Hints { metadata: self, operands, prefix: "loop." };
        hints.flag("disable_nonforced", annotation.disable_nonforced(ir));
        hints.flag("mustprogress", annotation.must_progress(ir));
        hints.add("isvectorized", annotation.is_vectorized(ir).map(|truth| vec![format!("i32 {}", u8::from(truth))]));
        if let Some(it) = annotation.vectorize(ir) {
            hints.about("loop.vectorize.").truth("enable", it.disable(ir).map(|disable| !disable));
            hints.truth("predicate.enable", it.predicate_enable(ir)).truth("scalable.enable", it.scalable_enable(ir));
            hints.number("width", it.width(ir)).followup("vectorized", it.followup_vectorized(ir));
            hints.followup("epilogue", it.followup_epilogue(ir)).followup("all", it.followup_all(ir));
        }
        hints.about("loop.interleave.").number("count", annotation.interleave(ir).map(|it| it.count(ir)));
        if let Some(it) = annotation.unroll(ir) {
            hints.about("loop.unroll.").switch(it.disable(ir)).number("count", it.count(ir));
            hints.truth("runtime.disable", it.runtime_disable(ir)).flag("full", it.full(ir));
            hints.followup("unrolled", it.followup_unrolled(ir)).followup("remainder", it.followup_remainder(ir));
            hints.followup("all", it.followup_all(ir));
        }
        if let Some(it) = annotation.unroll_and_jam(ir) {
            hints.about("loop.unroll_and_jam.").switch(it.disable(ir)).number("count", it.count(ir));
            hints.followup("outer", it.followup_outer(ir)).followup("inner", it.followup_inner(ir));
            hints.followup("remainder_outer", it.followup_remainder_outer(ir));
            hints.followup("remainder_inner", it.followup_remainder_inner(ir)).followup("all", it.followup_all(ir));
        }
        if let Some(it) = annotation.licm(ir) {
            hints.about("").flag("licm.disable", it.disable(ir));
            hints.flag("loop.licm_versioning.disable", it.versioning_disable(ir));
        }
        if let Some(it) = annotation.distribute(ir) {
            hints.about("loop.distribute.").truth("enable", it.disable(ir).map(|disable| !disable));
            hints.followup("coincident", it.followup_coincident(ir)).followup("sequential", it.followup_sequential(ir));
            hints.followup("fallback", it.followup_fallback(ir)).followup("all", it.followup_all(ir));
        }
        if let Some(it) = annotation.pipeline(ir) {
            hints.about("loop.pipeline.").truth("disable", it.disable(ir));
            hints.number("initiationinterval", it.initiationinterval(ir));
        }
        hints.about("loop.").number("peeled.count", annotation.peeled(ir).and_then(|it| it.count(ir)));
        hints.flag("unswitch.partial.disable", annotation.unswitch(ir).and_then(|it| it.partial_disable(ir)));
        let groups: Vec<_> = annotation.parallel_accesses(ir).iter().map(|&it| hints.metadata.operand(it)).collect();
        hints.add("parallel_accesses", (!groups.is_empty()).then_some(groups));
        let operands = hints.operands;
        let number = self.self_referring(operands);
        self.loops.insert(key, number);
        number
    }
}
