//! Which types LLVM has, and simple facts about them.

use std::collections::HashSet;

use stratir::builtin::{IntegerType, Signedness, VectorType};
use stratir::define::SetOnce;
use stratir::num::FloatFormat;
use stratir::{Context, Type, with_stack};

use super::{
    ArrayType, FunctionType, PointerType, PpcFp128Type, StructType, TargetExtensionType, VoidType, X86AmxType,
};

fn is_signless(ty: Type, context: &Context) -> bool {
    ty.cast::<IntegerType>(context).is_some_and(|integer| integer.signedness(context) == Signedness::Signless)
}

fn is_builtin_float(ty: Type, context: &Context) -> bool {
    use FloatFormat::{Bf16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(context), Some(Bf16 | F16 | F32 | F64 | F80 | F128))
}

/// Whether it is a float that LLVM has.
pub fn is_compatible_float(ty: Type, context: &Context) -> bool {
    is_builtin_float(ty, context) || ty.is::<PpcFp128Type>(context)
}

fn vector_element(ty: Type, context: &Context) -> Option<Type> {
    let vector = ty.cast::<VectorType>(context)?;
    (vector.shape(context).len() == 1).then(|| vector.element_type(context))
}

/// Whether it is a vector that LLVM has: one dimension of signless integers, floats or pointers.
pub fn is_compatible_vector(ty: Type, context: &Context) -> bool {
    vector_element(ty, context).is_some_and(|element| {
        is_signless(element, context) || is_builtin_float(element, context) || element.is::<PointerType>(context)
    })
}

/// Whether LLVM has this kind of type, whatever is inside it.
#[inline]
pub fn is_compatible_outer_type(ty: Type, context: &Context) -> bool {
    ty.is::<PointerType>(context)
        || is_signless(ty, context)
        || is_builtin_float(ty, context)
        || ty.kind_name(context).starts_with("llvm.")
        || vector_element(ty, context).is_some()
}

/// Whether LLVM has this type and all that is inside it. Each type remembers its answer.
pub fn is_compatible_type(ty: Type, context: &Context) -> bool {
    let Some(parts) = Parts::of(ty, context) else {
        return is_compatible_outer_type(vector_element(ty, context).unwrap_or(ty), context);
    };
    if let Some(&known) = parts.answer.get() {
        return known;
    }
    let mut search = Search { context, unsettled: HashSet::new(), met_undeclared: false };
    let verdict = search.visit(ty);
    if verdict == Verdict::SoFar && !search.met_undeclared {
        // The only doubt was about cycles, and all of them have now been seen whole.
        for parts in search.unsettled.into_iter().filter_map(|ty| Parts::of(ty, context)) {
            let _ = parts.answer.set(true);
        }
    }
    verdict != Verdict::No
}

/// The types directly inside a type, and where it keeps its answer.
struct Parts<'a> {
    first: Option<Type>,
    rest: &'a [Type],
    answer: &'a SetOnce<bool>,
}

impl<'a> Parts<'a> {
    fn of(ty: Type, context: &'a Context) -> Option<Self> {
        let (first, rest, answer) = if let Some(structure) = ty.cast::<StructType>(context) {
            (None, structure.fields(context), structure.compatibility(context))
        } else if let Some(array) = ty.cast::<ArrayType>(context) {
            (Some(array.element_type(context)), &[][..], array.compatibility(context))
        } else if let Some(function) = ty.cast::<FunctionType>(context) {
            (Some(function.result(context)), function.parameters(context), function.compatibility(context))
        } else {
            let extension = ty.cast::<TargetExtensionType>(context)?;
            (None, extension.type_parameters(context), extension.compatibility(context))
        };
        Some(Self { first, rest, answer })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    No,
    /// It depends on a type that is still being searched, or on a struct that may yet be given a body.
    SoFar,
    Yes,
}

struct Search<'a> {
    context: &'a Context,
    unsettled: HashSet<Type>,
    met_undeclared: bool,
}

impl Search<'_> {
    fn visit(&mut self, ty: Type) -> Verdict {
        let context = self.context;
        // Asked before the fields are read, since another thread may give the body in between.
        if ty.cast::<StructType>(context).is_some_and(|structure| structure.is_undeclared(context)) {
            self.met_undeclared = true;
            return Verdict::SoFar;
        }
        let Some(parts) = Parts::of(ty, context).filter(|parts| parts.answer.get().is_none()) else {
            return if is_compatible_type(ty, context) { Verdict::Yes } else { Verdict::No };
        };
        if !self.unsettled.insert(ty) {
            return Verdict::SoFar;
        }
        let mut verdict = Verdict::Yes;
        for &part in parts.first.iter().chain(parts.rest) {
            verdict = verdict.min(with_stack(|| self.visit(part)));
            if verdict == Verdict::No {
                break;
            }
        }
        if verdict != Verdict::SoFar {
            let _ = parts.answer.set(verdict == Verdict::Yes);
        }
        verdict
    }
}

/// Whether a value of this type can be loaded and stored.
pub fn is_loadable_type(ty: Type, context: &Context) -> bool {
    is_compatible_outer_type(ty, context)
        && !ty.is::<VoidType>(context)
        && !ty.is::<FunctionType>(context)
        && !ty.cast::<StructType>(context).is_some_and(|structure| structure.is_opaque(context))
        && ty.cast::<TargetExtensionType>(context).is_none_or(|extension| extension.supports_memory_ops(context))
}

/// The type of a comparison of two values of `ty`: `i1`, or a vector of as many `i1`.
pub(crate) fn i1_like(ty: Type, context: &Context) -> Option<Type> {
    let i1 = IntegerType::signless(context, 1);
    if is_compatible_vector(ty, context) { ty.with_element(context, i1) } else { Some(i1.into()) }
}

/// The bits in an integer, a float, a tile, or a vector of the first two, which no data layout changes. For a
/// scalable vector it is the least number. Pointers and aggregates have none.
pub(crate) fn primitive_bits(ty: Type, context: &Context) -> Option<u64> {
    if let Some(vector) = ty.cast::<VectorType>(context) {
        let element = primitive_bits(vector.element_type(context), context)?;
        vector.shape(context).iter().try_fold(element, |bits, &size| bits.checked_mul(size.unsigned_abs()))
    } else if let Some(integer) = ty.cast::<IntegerType>(context) {
        Some(integer.width(context).into())
    } else if ty.is::<PpcFp128Type>(context) {
        Some(128)
    } else if ty.is::<X86AmxType>(context) {
        Some(8192)
    } else {
        Some(ty.float_format(context)?.width().into())
    }
}
