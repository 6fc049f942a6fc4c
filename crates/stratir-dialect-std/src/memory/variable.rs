//! Variables.

use stratir::prelude::*;

use super::types::is_sized;
use super::{AddressSpace, AddressSpaceAttr, FieldOp, IndexOp, PointerType, StoreOp, initializer, pointer_type};

/// Declares a variable, and gives its address.
///
/// | Space | Each time the op runs, it gives | At first it holds |
/// |---|---|---|
/// | `local` | a new variable, which lasts until the nearest [`AutomaticAllocationScope`] ends or the op runs again there | the initializer, or else poison |
/// | `shared` | the one variable of this op, which other threads see too | poison |
/// | `global<N>` | the buffer bound to N, which must be large and aligned enough | what the host put there |
///
/// Two local or shared declarations never overlap. Globals may overlap each other, whatever their numbers, and any
/// other buffer that the host passes in. Only local variables are promoted or split.
#[op(
    "memory.declare_variable",
    implements(Verify, MemoryEffects, PromotableAllocation, DestructurableAllocation),
    patterns(erase_if_never_read),
    format = "`align` $alignment (`init` `(` $initializer^ `)`)? attr-dict `:` qualified(type($pointer))"
)]
pub struct DeclareVariableOp {
    /// Its least alignment in bytes, a power of two. It also has the one that its type requires.
    alignment: Property<u64>,
    /// What a local variable starts with: `#ub.poison`, an attribute of its type, or for an aggregate a list with one
    /// initializer for each part.
    initializer: Option<Property<Attribute>>,
    /// Its address.
    pointer: OpResult<PointerType>,
}

impl DeclareVariableOp {
    /// Describes a variable by the type of its value.
    ///
    /// # Panics
    /// If memory cannot hold that type.
    #[track_caller]
    pub fn of(
        context: &Context,
        value_type: impl Into<Type>,
        space: AddressSpace,
        alignment: u64,
    ) -> DeclareVariableOpBuilder {
        Self::build(alignment, PointerType::new(context, value_type, space))
    }

    /// The type of what it holds.
    pub fn value_type(self, ir: &Ir) -> Type {
        pointer_type(self.pointer(ir), ir).pointee(ir)
    }

    /// Changes the type of what it holds. The caller keeps the initializer and the pointer's users in step.
    ///
    /// # Panics
    /// If memory cannot hold that type.
    #[track_caller]
    pub fn set_value_type(self, rewriter: &mut Rewriter<'_>, value_type: impl Into<Type>) {
        let ty = PointerType::new(rewriter, value_type, self.address_space(rewriter));
        rewriter.set_type(self.pointer(rewriter), ty.into());
    }

    /// Where it lives.
    pub fn address_space(self, ir: &Ir) -> AddressSpace {
        pointer_type(self.pointer(ir), ir).address_space(ir)
    }

    /// Where it lives, as an attribute.
    pub fn address_space_attribute(self, ir: &Ir) -> AddressSpaceAttr {
        AddressSpaceAttr::new(ir, self.address_space(ir))
    }

    /// Moves it to another space, with the addresses of its fields and elements. The caller keeps any other user that
    /// depends on the pointer's type, such as a call, in step.
    pub fn set_address_space(self, rewriter: &mut Rewriter<'_>, space: AddressSpace) {
        let mut pending = vec![self.pointer(rewriter)];
        while let Some(pointer) = pending.pop() {
            let ty = PointerType::new(rewriter, pointer_type(pointer, rewriter).pointee(rewriter), space);
            rewriter.set_type(pointer, ty.into());
            let ir: &Ir = rewriter;
            let parts = pointer.users(ir).filter(|user| user.is::<FieldOp>(ir) || user.is::<IndexOp>(ir));
            pending.extend(parts.map(|part| part.result_at(ir, 0)));
        }
    }

    /// Leaves it with no initializer.
    pub fn remove_initializer(self, rewriter: &mut Rewriter<'_>) {
        self.set_initializer(rewriter, None);
    }

    fn check(self, ir: &Ir) -> Result<(), String> {
        let (ty, space) = (self.value_type(ir), self.address_space(ir));
        if !self.alignment(ir).is_power_of_two() {
            return Err("needs an alignment that is a power of two".into());
        }
        if !is_sized(ty, ir) && !matches!(space, AddressSpace::Global(_)) {
            return Err("can have `?` elements only if it is global".into());
        }
        match self.initializer(ir) {
            Some(value) if space == AddressSpace::Local => initializer::check(ir, value, ty),
            Some(_) => Err("can have an initializer only if it is local".into()),
            None => Ok(()),
        }
    }
}

impl Verify for DeclareVariableOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for DeclareVariableOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        // Only a local variable is new memory that nothing else can reach.
        effects.add(EffectKind::Allocate, (self.address_space(ir) == AddressSpace::Local).then(|| self.pointer(ir)));
        if self.initializer(ir).is_some() {
            effects.add(EffectKind::Write, self.pointer(ir));
        }
    }
}

fn erase_if_never_read(op: DeclareVariableOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, pointer): (&Ir, _) = (rewriter, op.pointer(rewriter));
    NoMatch::unless(op.address_space(ir) == AddressSpace::Local, "others may read it")?;
    let is_blind = |user: Op| user.cast::<StoreOp>(ir).is_some_and(|store| store.value(ir) != pointer);
    NoMatch::unless(pointer.users(ir).all(is_blind), "it may be read")?;
    let doomed: Vec<_> = pointer.users(ir).chain([op.into()]).collect();
    rewriter.erase_all(&doomed);
    Ok(())
}
