//! Calls whose arguments are checked each time, and whose failures come back as errors.

use std::sync::Arc;

use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ArrayType, StructType};

use self::sealed::{Expected, Taken, Words};
use super::adapters;
use super::dynamic::ArrayTypes;
use super::memref::Declared;
use super::program::Program;
use super::signature::sealed::Kind;
use super::signature::{Function, IrType, Scalar};
use crate::load::{Failure, catch_failure, freeing_on_failure};

/// A result has at most this many scalars.
const MAX_SCALARS: usize = 16384;

pub(super) mod sealed {
    pub type Words = smallvec::SmallVec<[u64; 32]>;

    /// A parameter or a result, as the function had it before it was lowered.
    #[derive(Debug)]
    pub enum Expected {
        Scalar(super::Kind),
        MemRef(super::Declared),
    }

    /// The words of the results that are still to be taken.
    #[derive(Debug)]
    pub struct Taken<'a> {
        pub(crate) words: std::slice::Iter<'a, u64>,
        pub(crate) program: &'a super::Program,
    }

    impl Taken<'_> {
        pub(crate) fn word(&mut self) -> u64 {
            self.words.next().copied().unwrap_or_default()
        }
    }

    pub trait Argument {
        /// The error says what was given.
        fn push(self, expected: &Expected, words: &mut Words) -> Result<(), String>;
    }

    pub trait Arguments {
        const COUNT: usize;

        /// The error also has the index of the argument.
        fn push(self, expected: &[Expected], words: &mut Words) -> Result<(), (usize, String)>;
    }

    pub trait Returned {
        fn is(expected: &Expected) -> bool;
        fn take(taken: &mut Taken<'_>) -> Self;
    }

    pub trait Results {
        fn are(expected: &[Expected]) -> bool;
        fn take(taken: &mut Taken<'_>) -> Self;
    }
}

/// What can be passed to a [`Callable`]: a [`Scalar`], a slice of them, or a [`MemRef`](crate::MemRef).
pub trait Argument: sealed::Argument {}

/// A tuple of at most twelve [`Argument`]s.
pub trait Arguments: sealed::Arguments {}

/// One result of a [`Callable`]: a [`Scalar`], a [`Tensor`](crate::Tensor) or a [`ReturnedMemRef`](crate::ReturnedMemRef).
pub trait Returned: sealed::Returned {}

/// One [`Returned`], or a tuple of at most twelve.
pub trait Results: sealed::Results {}

/// A function of a [`Program`], which it keeps alive.
#[derive(Clone, Debug)]
pub struct Callable(pub(super) Arc<Inner>);

#[derive(Debug)]
pub(super) struct Inner {
    pub(super) program: Program,
    name: String,
    pub(super) parameters: Vec<Expected>,
    pub(super) results: Vec<Expected>,
    pub(super) array_types: Result<ArrayTypes>,
    result_words: usize,
    adapter: (Program, usize),
}

/// Adds the position and kind of each scalar in a type.
fn flatten(context: &Context, ty: Type, position: Vec<u64>, scalars: &mut Vec<(Vec<u64>, Kind)>) -> Option<()> {
    let mut member =
        |(index, ty)| stratir::with_stack(|| flatten(context, ty, [&position[..], &[index]].concat(), scalars));
    if let Some(structure) = ty.cast::<StructType>(context) {
        (0..).zip(structure.fields(context).iter().copied()).try_for_each(&mut member)
    } else if let Some(array) =
        ty.cast::<ArrayType>(context).filter(|array| array.length(context) <= MAX_SCALARS as u64)
    {
        (0..array.length(context)).try_for_each(|index| member((index, array.element_type(context))))
    } else {
        scalars.push((position, Kind::of(context, ty)?));
        (scalars.len() <= MAX_SCALARS).then_some(())
    }
}

/// Groups the scalars that a function is passed or returns by the types that they were lowered from.
fn group(context: &Context, source: Option<&[Type]>, scalars: impl IntoIterator<Item = Kind>) -> Option<Vec<Expected>> {
    let mut scalars = scalars.into_iter();
    let Some(source) = source else { return Some(scalars.map(Expected::Scalar).collect()) };
    let one =
        |ty: &Type| match ty.ranked_shape(context).filter(|_| Either::<AnyTensor, AnyMemRef>::accepts(*ty, context)) {
            Some(_) => Declared::of(context, *ty)
                .filter(|each| each.parts().all(|part| scalars.next() == Some(part)))
                .map(Expected::MemRef),
            None => scalars.next().map(Expected::Scalar),
        };
    source.iter().map(one).collect::<Option<_>>().filter(|_| scalars.next().is_none())
}

/// The attributes of a memref are those of its second scalar, which points to its elements.
fn find_read_only(context: &Context, function: &IrType, parameters: &mut [Expected]) {
    let mut first = 0;
    for parameter in parameters {
        first += match parameter {
            Expected::Scalar(_) => 1,
            Expected::MemRef(declared) => {
                declared.is_read_only |= function.has(context, first + 1, "llvm.readonly");
                declared.parts().count()
            }
        };
    }
}

impl Callable {
    pub(super) fn new(program: &Program, name: &str) -> Result<Self> {
        let (context, (ty, address)) = (&program.0.context, program.0.find_function(name)?);
        ty.check_plain(context)?;
        let unfit = || {
            ty.error(
                context,
                format_args!(
                    "but only integers, `f32`, `f64`, ranked tensors and strided memrefs can be passed and returned"
                ),
            )
        };
        let (returned, mut scalars) = (ty.lowered.returned(context), Vec::new());
        returned.map_or(Some(()), |returned| flatten(context, returned, Vec::new(), &mut scalars)).ok_or_else(unfit)?;
        let kinds: Option<Vec<_>> =
            ty.lowered.parameters(context).iter().map(|&each| Kind::of(context, each)).collect();
        let kinds = kinds.ok_or_else(unfit)?;
        let mut parameters =
            group(context, ty.source.map(|source| source.inputs(context)), kinds.iter().copied()).ok_or_else(unfit)?;
        find_read_only(context, ty, &mut parameters);
        let results =
            group(context, ty.source.map(|source| source.results(context)), scalars.iter().map(|each| each.1))
                .ok_or_else(unfit)?;
        let lowered_results = || match returned.map(|ty| (ty, ty.cast::<StructType>(context))) {
            Some((_, Some(several))) if several.fields(context).len() == results.len() => {
                several.fields(context).to_vec()
            }
            other => other.map(|(ty, _)| ty).into_iter().collect(),
        };
        let parameter_types = ty.source.map_or(ty.lowered.parameters(context), |source| source.inputs(context));
        let result_types = ty.source.map_or_else(lowered_results, |source| source.results(context).to_vec());
        let array_types = ArrayTypes::of(context, ty, parameter_types, &result_types);
        let adapter = adapters::for_call(context, address, &kinds, returned, &scalars)?;
        Ok(Self(Arc::new(Inner {
            program: program.clone(),
            name: name.into(),
            parameters,
            results,
            array_types,
            result_words: scalars.len(),
            adapter,
        })))
    }

    /// Calls the function with a tuple of arguments.
    ///
    /// # Errors
    ///
    /// Before the call, if the arguments or `R` do not have the function's types, or if a view does not have the sizes,
    /// strides or offset that its type states. After it, if a `cf.assert` failed or a [closure](crate::Jit::closure)
    /// panicked on this thread. The error then has the location of the assertion or of the call.
    ///
    /// # Safety
    ///
    /// Its IR must have no undefined behaviour for these arguments. It must not write a slice that is shared, nor keep
    /// or free any. It must write each element of a tensor that it returns.
    pub unsafe fn call<A: Arguments, R: Results>(&self, arguments: A) -> Result<R> {
        let (Inner { parameters, results, .. }, mut words) = (&*self.0, Words::new());
        if A::COUNT != parameters.len() {
            return Err(self.misuse(format_args!("but is given {} arguments", A::COUNT)));
        } else if !R::are(results) {
            return Err(self.misuse(format_args!("whose results are not `{}`", std::any::type_name::<R>())));
        }
        arguments
            .push(parameters, &mut words)
            .map_err(|(index, given)| self.misuse(format_args!("but argument {index} is {given}")))?;
        // SAFETY: the words hold arguments of the right types. The caller vouches for the rest.
        unsafe { self.call_with(words, false, R::take) }
    }

    /// If it `is_tracked`, `take` may ask which buffers the call has allocated.
    pub(super) unsafe fn call_with<R>(
        &self,
        mut words: Words,
        is_tracked: bool,
        take: impl FnOnce(&mut Taken<'_>) -> R,
    ) -> Result<R> {
        let Inner { program, result_words, adapter, .. } = &*self.0;
        words.resize(words.len().max(*result_words), 0);
        let outcome = freeing_on_failure(is_tracked || program.0.kept.may_fail, || {
            // SAFETY: the words have room for the results, and the caller vouches for the arguments.
            let call = || unsafe { Function::<extern "C" fn(*mut u64)>::new(adapter.1).call(words.as_mut_ptr()) };
            program.0.kept.runtime().with_stack(|| catch_failure(call))?;
            Ok(take(&mut Taken { words: words.iter(), program }))
        });
        outcome.map_err(|failure| self.explain(failure))
    }

    fn ty(&self) -> &IrType {
        self.0.program.0.find_function(&self.0.name).expect("it was found before").0
    }

    #[cold]
    pub(super) fn misuse(&self, problem: std::fmt::Arguments<'_>) -> Diagnostic {
        self.ty().error(&self.0.program.0.context, problem)
    }

    #[cold]
    fn explain(&self, failure: Failure) -> Diagnostic {
        let own = &*self.0.program.0;
        let found = own
            .owner_of(failure.address)
            .and_then(|owner| Some((owner, failure.location.or(owner.location_of_call(failure.address))?)));
        let (owner, location) = found.unwrap_or((own, self.ty().location));
        Diagnostic::error(&owner.context, location, failure.message)
    }
}

impl<T: Scalar> sealed::Argument for T {
    fn push(self, expected: &Expected, words: &mut Words) -> Result<(), String> {
        if !<T as sealed::Returned>::is(expected) {
            return Err(format!("a `{}`", std::any::type_name::<T>()));
        }
        let mut word = 0u64;
        // SAFETY: no scalar is larger than a word, or has padding.
        unsafe { (&raw mut word).cast::<T>().write(self) };
        words.push(word);
        Ok(())
    }
}

impl<T: Scalar> Argument for T {}

impl<T: Scalar> sealed::Returned for T {
    fn is(expected: &Expected) -> bool {
        matches!(expected, Expected::Scalar(kind) if *kind == T::KIND.signless())
    }

    fn take(taken: &mut Taken<'_>) -> Self {
        // SAFETY: the adapter has stored a value of this type at the start of the word.
        unsafe { std::ptr::from_ref(&taken.word()).cast::<T>().read() }
    }
}

impl<T: Scalar> Returned for T {}

impl<T: Returned> sealed::Results for T {
    fn are(expected: &[Expected]) -> bool {
        matches!(expected, [one] if T::is(one))
    }

    fn take(taken: &mut Taken<'_>) -> Self {
        T::take(taken)
    }
}

impl<T: Returned> Results for T {}

macro_rules! tuples {
    ($($ty:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($ty: Argument),*> sealed::Arguments for ($($ty,)*) {
            const COUNT: usize = <[&str]>::len(&[$(stringify!($ty)),*]);

            fn push(self, expected: &[Expected], _words: &mut Words) -> Result<(), (usize, String)> {
                let (($($ty,)*), mut _expected) = (self, expected.iter().enumerate());
                $(if let Some((index, expected)) = _expected.next() {
                    $ty.push(expected, _words).map_err(|given| (index, given))?;
                })*
                Ok(())
            }
        }

        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {}

        #[allow(clippy::unused_unit)]
        impl<$($ty: Returned),*> sealed::Results for ($($ty,)*) {
            fn are(expected: &[Expected]) -> bool {
                let mut expected = expected.iter();
                $(expected.next().is_some_and($ty::is) &&)* expected.next().is_none()
            }

            fn take(_taken: &mut Taken<'_>) -> Self {
                ($($ty::take(_taken),)*)
            }
        }

        impl<$($ty: Returned),*> Results for ($($ty,)*) {}
    };
}

for_each_arity!(tuples);
