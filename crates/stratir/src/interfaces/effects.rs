//! What ops do besides giving results.

use smallvec::SmallVec;

use crate::traits::flag;
use crate::{Ir, Op, Value, Walk, interface};

/// What is done to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// It is read.
    Read,
    /// It is changed.
    Write,
    /// It comes into being. The target is new memory that nothing else can reach yet. With no target, the op stands for
    /// memory that others may reach too, such as a static variable.
    Allocate,
    /// It ends.
    Free,
}

/// One thing that an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    kind: EffectKind,
    target: Option<Value>,
}

impl Effect {
    /// What is done.
    pub fn kind(self) -> EffectKind {
        self.kind
    }

    /// The pointer or buffer that it is done to. With none, it may be any memory.
    pub fn target(self) -> Option<Value> {
        self.target
    }
}

/// All that an op does to memory. It dereferences to a slice.
#[derive(Clone, Debug, Default)]
pub struct Effects(SmallVec<[Effect; 4]>);

impl Effects {
    /// Adds an effect on the memory that `target` points into or, with `None`, on any memory.
    pub fn add(&mut self, kind: EffectKind, target: impl Into<Option<Value>>) {
        self.0.push(Effect { kind, target: target.into() });
    }

    /// Adds a read and a write of any memory, past which nothing is moved.
    pub fn add_barrier(&mut self) {
        self.add(EffectKind::Read, None);
        self.add(EffectKind::Write, None);
    }

    /// Whether nothing could tell that `op`, which has these effects, was erased.
    fn vanish_with(&self, ir: &Ir, op: Op) -> bool {
        let is_unseen = |effect: &Effect| match effect.kind {
            EffectKind::Read => true,
            EffectKind::Allocate => effect.target.is_none_or(|target| target.defining_op(ir) == Some(op)),
            EffectKind::Write => {
                effect.target.is_some() && self.contains(&Effect { kind: EffectKind::Allocate, ..*effect })
            }
            _ => false,
        };
        self.iter().all(is_unseen) && !op.may_never_end(ir)
    }

    /// Whether each effect is of this kind.
    pub fn are_all(&self, kind: EffectKind) -> bool {
        self.iter().all(|effect| effect.kind == kind)
    }
}

impl std::ops::Deref for Effects {
    type Target = [Effect];

    fn deref(&self) -> &[Effect] {
        &self.0
    }
}

/// Lists what an op does to memory. An op with neither this nor a trait such as [`Pure`](crate::traits::Pure) may
/// do anything.
#[interface(op)]
#[doc(alias = "SideEffects", alias = "MemoryEffectOpInterface")]
pub trait MemoryEffects {
    /// Adds each of the op's effects.
    fn list_effects(self, ir: &Ir, effects: &mut Effects);
}

/// For an op that is speculatable only with some operands, such as a division.
#[interface(op)]
#[doc(alias = "ConditionallySpeculatable")]
pub trait Speculation {
    /// Whether the op can run where it otherwise would not: it cannot trap, loop forever or have undefined behaviour.
    fn can_speculate(self, ir: &Ir) -> bool;
}

impl Op {
    /// Calls `accept` with the effects of this op, and of those inside it that count. False if one is unknown or
    /// is not accepted.
    #[track_caller]
    fn all_effects(self, ir: &Ir, mut accept: impl FnMut(Op, &Effects) -> bool) -> bool {
        let mut accepts = |op: Op| op.own_effects(ir).is_some_and(|effects| accept(op, &effects));
        if !self.has(ir, flag::RECURSIVE_EFFECTS) {
            return accepts(self);
        }
        let visit = |op: Op| match accepts(op) {
            true if op.has(ir, flag::RECURSIVE_EFFECTS) => Walk::Advance,
            true => Walk::Skip,
            false => Walk::Interrupt,
        };
        self.visit(ir, visit) != Walk::Interrupt
    }

    /// What the op itself does to memory, whatever those inside it do.
    pub(crate) fn own_effects(self, ir: &Ir) -> Option<Effects> {
        let (info, mut effects) = (self.info(ir), Effects::default());
        match info.interfaces.get::<AnyMemoryEffects>(self) {
            Some(listed) => listed.list_effects(ir, &mut effects),
            None if info.has(flag::NO_EFFECTS | flag::RECURSIVE_EFFECTS) => {}
            None => return None,
        }
        Some(effects)
    }

    /// What the op does to memory, with the ops inside it, or `None` if it may do anything.
    #[doc(alias = "getEffects")]
    #[track_caller]
    pub fn effects(self, ir: &Ir) -> Option<Effects> {
        let mut all = Effects::default();
        let is_known = self.all_effects(ir, |_, effects| {
            all.0.extend_from_slice(effects);
            true
        });
        is_known.then_some(all)
    }

    /// Whether it neither reads nor changes memory.
    #[doc(alias = "isMemoryEffectFree", alias = "has_side_effects")]
    #[inline]
    #[track_caller]
    pub fn is_effect_free(self, ir: &Ir) -> bool {
        self.has(ir, flag::NO_EFFECTS) || self.all_effects(ir, |_, effects| effects.is_empty())
    }

    /// Whether it can run where it otherwise would not, apart from its effects on memory.
    #[track_caller]
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        let visit = |op: Op| {
            let by_trait = op.has(ir, flag::SPECULATABLE | flag::RECURSIVELY_SPECULATABLE);
            match op.interface::<AnySpeculation>(ir).map_or(by_trait, |op| op.can_speculate(ir)) {
                _ if op.has(ir, flag::CONVERGENT) => Walk::Interrupt,
                true if op.has(ir, flag::RECURSIVELY_SPECULATABLE) => Walk::Advance,
                true => Walk::Skip,
                false => Walk::Interrupt,
            }
        };
        self.visit(ir, visit) != Walk::Interrupt
    }

    /// Whether it could be erased if its results were unused: it only reads, or allocates and fills its own results,
    /// and it is sure to [end](super::Loop::always_ends).
    #[doc(alias = "wouldOpBeTriviallyDead")]
    #[inline]
    #[track_caller]
    pub fn is_removable(self, ir: &Ir) -> bool {
        let info = self.info(ir);
        !info.has(flag::TERMINATOR | flag::SYMBOL)
            && (info.has(flag::NO_EFFECTS) || self.all_effects(ir, |op, effects| effects.vanish_with(ir, op)))
    }

    /// As [`Self::is_removable`], without looking inside the op.
    pub(crate) fn is_removable_but_for_contents(self, ir: &Ir) -> bool {
        !self.has(ir, flag::TERMINATOR | flag::SYMBOL)
            && self.own_effects(ir).is_some_and(|effects| effects.vanish_with(ir, self))
    }

    /// Whether its results are unused and it can be erased.
    #[doc(alias = "isOpTriviallyDead")]
    #[inline]
    #[track_caller]
    pub fn is_trivially_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
