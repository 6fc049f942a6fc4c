//! Stack slots, loads and stores.

use stratir::builtin::{FunctionType, IntegerAttr, StringAttr};
use stratir::prelude::*;

use super::atomic::check_atomic_type;
use crate::llvm::{AccessGroupAttr, AliasScopeAttr, AtomicOrdering, DereferenceableAttr, TbaaTagAttr};
use crate::llvm::{LlvmType, Loadable, PointerType, TargetExtensionType};

/// Defines an op that has, after its own fields, those that all accesses to memory share.
macro_rules! memory_access {
    ($(#[$($attribute:tt)*])* pub struct $op:ident { $($field:tt)* }) => {
        $(#[$($attribute)*])*
        pub struct $op {
            $($field)*
            /// What the address is a multiple of, in bytes. Absent or zero, it is the alignment of the type.
            alignment: Option<Property<u64>>,
            /// Whether the access must happen exactly as it is written.
            #[name = "volatile_"]
            is_volatile: Property<Flag>,
            /// With which threads it is atomic, if not with all.
            syncscope: Option<Property<StringAttr>>,
            /// The groups by which loop annotations refer to it.
            access_groups: Option<Property<ArrayOf<AccessGroupAttr>>>,
            /// The scopes that it is in.
            alias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
            /// The scopes whose accesses it does not overlap.
            noalias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
            /// Its tags for type-based alias analysis.
            tbaa: Option<Property<ArrayOf<TbaaTagAttr>>>,
        }
    };
}

pub(super) use memory_access;

/// Reserves uninitialized stack memory until the function returns. Each run of the op gives new memory.
#[op("llvm.alloca", traits(ContextFree), implements(Verify, MemoryEffects), format = custom)]
pub struct AllocaOp {
    /// The number of elements, which is unsigned.
    array_size: Operand<SignlessInteger>,
    /// The type of each element.
    #[name = "elem_type"]
    element_type: Property<Type>,
    /// What the address is a multiple of, in bytes. Absent or zero, it is the alignment of the type.
    alignment: Option<Property<u64>>,
    /// Whether the memory holds the arguments of a call.
    inalloca: Property<Flag>,
    /// The address of the memory.
    result: OpResult<PointerType>,
}

impl OpSyntax for AllocaOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, inalloca, size) = (parser.context(), parser.eat("inalloca"), parser.operand()?);
        parser.expect("x")?;
        let element_type = parser.ty()?;
        parser.attribute_dictionary()?;
        let alignment = parser.dictionary_entry("alignment").and_then(|value| value.cast::<IntegerAttr>(context));
        if alignment.is_some_and(|alignment| alignment.value(context).is_zero()) {
            parser.remove_dictionary_entry("alignment");
        }
        parser.expect(":")?;
        let (start, function) = (parser.position(), parser.ty()?.cast::<FunctionType>(context));
        let Some((&[size_type], &[result_type])) = function.map(|ty| (ty.inputs(context), ty.results(context))) else {
            return Err(
                parser.error_at(start, "expected the types of the size and the result, as `(i64) -> !llvm.ptr`")
            );
        };
        let size = parser.resolve(size, size_type)?;
        parser.build(Self::build(size, element_type, result_type).inalloca(inalloca))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let (ir, size) = (printer.ir(), self.array_size(printer.ir()));
        printer.write(if self.inalloca(ir) { " inalloca " } else { " " });
        printer.value(size);
        printer.write(" x ");
        printer.ty(self.element_type(ir));
        let elided = ["alignment", "elem_type", "inalloca"];
        printer.attribute_dictionary(self, if self.alignment(ir) == Some(0) { &elided } else { &elided[1..] });
        printer.write(" : ");
        printer.functional_type([size.ty(ir)], [self.result(ir).ty(ir)]);
    }
}

impl Verify for AllocaOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let ty = self.element_type(ir);
        if ty.is::<TargetExtensionType>(ir) && !Loadable::accepts(ty, ir) {
            return Err(self.error(ir, format_args!("cannot keep {} in memory", ty.display(ir))));
        }
        Ok(())
    }
}

impl MemoryEffects for AllocaOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Allocate, self.result(ir));
    }
}

memory_access! {
    /// Reads a value from memory. An address that is out of bounds or misaligned is undefined behaviour.
    #[op(
        "llvm.load",
        traits(ContextFree),
        implements(Verify, MemoryEffects),
        format = "(`volatile` $is_volatile^)? $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                  (`invariant` $invariant^)? (`invariant_group` $invariant_group^)?
                  (`dereferenceable` `` $dereferenceable^)? attr-dict `:` qualified(type($address)) `->` type($result)"
    )]
    pub struct LoadOp {
        address: Operand<PointerType>,
        result: OpResult<Loadable>,
        /// Whether it is atomic, and what it orders.
        #[default(AtomicOrdering::NotAtomic)]
        ordering: Property<AtomicOrdering>,
        /// Whether the memory is not worth caching.
        nontemporal: Property<Flag>,
        /// Whether the memory always holds the same value.
        invariant: Property<Flag>,
        /// Whether all accesses through this pointer that have this flag see the same value.
        #[name = "invariantGroup"]
        invariant_group: Property<Flag>,
        /// How much is known to be readable at the result.
        dereferenceable: Option<Property<DereferenceableAttr>>,
    }
}

memory_access! {
    /// Writes a value to memory. An address that is out of bounds or misaligned is undefined behaviour.
    #[op(
        "llvm.store",
        traits(ContextFree),
        implements(Verify, MemoryEffects),
        format = "(`volatile` $is_volatile^)? $value `,` $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                  (`invariant_group` $invariant_group^)? attr-dict `:` type($value) `,` qualified(type($address))"
    )]
    pub struct StoreOp {
        value: Operand<Loadable>,
        address: Operand<PointerType>,
        /// Whether it is atomic, and what it orders.
        #[default(AtomicOrdering::NotAtomic)]
        ordering: Property<AtomicOrdering>,
        /// Whether the memory is not worth caching.
        nontemporal: Property<Flag>,
        /// Whether all accesses through this pointer that have this flag see the same value.
        #[name = "invariantGroup"]
        invariant_group: Property<Flag>,
    }
}

pub(super) fn check_dereferenceable(op: Op, ir: &Ir) -> Result<()> {
    let ty = op.result_at(ir, 0).ty(ir);
    if ty.is::<PointerType>(ir) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("can be `dereferenceable` only if it gives a pointer, but gives {}", ty.display(ir))))
}

macro_rules! plain_access {
    ($op:ident, $value:ident, $effect:ident, cannot be $refused:ident) => {
        impl $op {
            fn check_ordering(self, ir: &Ir) -> Result<()> {
                let problem = match self.ordering(ir) {
                    AtomicOrdering::NotAtomic if self.syncscope(ir).is_none() => return Ok(()),
                    AtomicOrdering::NotAtomic => "can have a `syncscope` only if it is atomic",
                    AtomicOrdering::$refused | AtomicOrdering::AcqRel => "cannot have this ordering",
                    _ if self.alignment(ir).is_none() => "needs an `alignment` when it is atomic",
                    _ => return check_atomic_type(self.into(), ir, self.$value(ir).ty(ir)),
                };
                Err(self.error(ir, problem))
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                effects.add(EffectKind::$effect, self.address(ir));
                if self.is_volatile(ir)
                    || !matches!(self.ordering(ir), AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
                {
                    effects.add_barrier();
                }
            }
        }
    };
}

plain_access!(LoadOp, result, Read, cannot be Release);
plain_access!(StoreOp, value, Write, cannot be Acquire);

impl Verify for LoadOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check_ordering(ir)?;
        self.dereferenceable(ir).map_or(Ok(()), |_| check_dereferenceable(self.into(), ir))
    }
}

impl Verify for StoreOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check_ordering(ir)
    }
}

/// Takes the next argument from a `va_list`. It is undefined behaviour if there is none of this type.
#[op("llvm.va_arg", format = "$list attr-dict `:` functional-type($list, $result)")]
pub struct VaArgOp {
    /// The address of the `va_list`.
    list: Operand<PointerType>,
    result: OpResult<LlvmType>,
}
