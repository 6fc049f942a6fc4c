//! The `memory` dialect: variables, typed pointers into them, and aggregates as values.
//!
//! A front end can declare a variable for everything, and leave it to `sroa` and `mem2reg` to turn the local ones into
//! values.
//!
//! ```mlir
//! !pair = !memory.struct<i32, !memory.array<2 x f32>>
//!
//! %v = memory.declare_variable align 4 init([7 : i32, [0.5 : f32, 1.5 : f32]]) : !memory.ptr<!pair, local>
//! %f = memory.field %v[1] : !memory.ptr<!pair, local>
//! %e = memory.index %f[%i] : !memory.ptr<!memory.array<2 x f32>, local>
//! %x = memory.load %e : !memory.ptr<f32, local>
//! ```
//!
//! A pointer reaches the value that it points to and the parts of that, and nothing else: there is no way from one
//! field or element to its neighbour. Each scalar in an aggregate is poison or not on its own.

mod access;
mod address;
mod aliasing;
mod initializer;
mod slots;
mod types;
mod uniformity;
mod values;
mod variable;

use stratir::OpKind;
use stratir::prelude::*;

pub use self::access::*;
pub use self::address::*;
pub use self::types::*;
pub use self::values::*;
pub use self::variable::*;
use crate::arith::Arith;

/// The dialect, to pass to [`Context::register`]. It brings `arith` and `ub` with it.
#[derive(Debug)]
pub struct Memory;

impl Dialect for Memory {
    const NAME: &str = "memory";

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Arith>();
        register!(registry, [PointerType, StructType, ArrayType, AddressSpaceAttr]);
        register!(registry, [DeclareVariableOp, FieldOp, IndexOp, LoadOp, StoreOp, CopyOp]);
        register!(registry, [ConstantOp, AggregateOp, ExtractOp]);
        registry.context().attach::<uniformity::Variable>();
        aliasing::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        initializer::check(context, value, ty).is_ok().then(|| constant_state(context, value, ty))
    }
}

/// The op that gives a valid initializer as a value: one of `arith` or `ub` if they have one.
fn constant_state(context: &Context, value: Attribute, ty: Type) -> OpState {
    Arith::materialize_constant(context, value, ty).unwrap_or_else(|| {
        OpState::new(context, OpKind::of::<ConstantOp>()).attribute(context, "value", value).result_types([ty])
    })
}

/// The type of a value that is known to be a pointer.
fn pointer_type(pointer: Value, ir: &Ir) -> PointerType {
    pointer.ty_as::<PointerType>(ir)
}

/// How many parts an aggregate of any dialect has.
fn part_count(ty: Type, context: &Context) -> Option<u64> {
    ty.interface::<AnyDestructurableType>(context)?.part_count(context)
}

/// The type of one part of an aggregate of any dialect.
fn part_type(ty: Type, context: &Context, index: u64) -> Option<Type> {
    ty.interface::<AnyDestructurableType>(context)?.part_type(context, index)
}
