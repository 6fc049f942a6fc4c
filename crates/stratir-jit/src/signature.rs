//! Rust's function types, and whether they agree with the IR's.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use stratir::builtin::{DictionaryAttr, StringAttr};
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{FuncOp, FunctionType, PointerType};

use self::sealed::Kind;
use crate::Program;

mod sealed {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Kind {
        Signed(u32),
        Unsigned(u32),
        F32,
        F64,
        Pointer,
        Void,
    }

    pub trait Returned {
        const KIND: Kind;
    }

    pub trait Signature: Copy {
        const PARAMETERS: &[Kind];
        const RESULT: Kind;

        fn address(self) -> usize;
    }
}

/// A type that can be passed to or returned from compiled code: `bool` for `i1`, an integer of at most 64 bits with
/// either sign, a float, or a raw pointer.
pub trait Scalar: sealed::Returned {}

/// An `extern "C" fn` of at most twelve [`Scalar`]s that returns a `Scalar` or nothing.
pub trait Signature: sealed::Signature {}

macro_rules! scalars {
    ($($(<$parameter:ident>)? [$ty:ty] = $kind:expr;)*) => {$(
        impl$(<$parameter>)? sealed::Returned for $ty {
            const KIND: Kind = $kind;
        }

        impl$(<$parameter>)? Scalar for $ty {}
    )*};
}

scalars! {
    [bool] = Kind::Unsigned(1);
    [i8] = Kind::Signed(8);
    [u8] = Kind::Unsigned(8);
    [i16] = Kind::Signed(16);
    [u16] = Kind::Unsigned(16);
    [i32] = Kind::Signed(32);
    [u32] = Kind::Unsigned(32);
    [i64] = Kind::Signed(64);
    [u64] = Kind::Unsigned(64);
    [isize] = Kind::Signed(isize::BITS);
    [usize] = Kind::Unsigned(usize::BITS);
    [f32] = Kind::F32;
    [f64] = Kind::F64;
    <T> [*const T] = Kind::Pointer;
    <T> [*mut T] = Kind::Pointer;
}

impl sealed::Returned for () {
    const KIND: Kind = Kind::Void;
}

/// A compiled function whose type is `F`. It cannot outlive its [`Program`].
#[derive(Clone, Copy, Debug)]
pub struct Function<'a, F> {
    address: *const (),
    types: PhantomData<(&'a Program, F)>,
}

// SAFETY: the address is that of code, which is read-only.
unsafe impl<F> Send for Function<'_, F> {}
// SAFETY: likewise.
unsafe impl<F> Sync for Function<'_, F> {}

impl<F> Function<'_, F> {
    pub(crate) fn new(address: usize) -> Self {
        Self { address: std::ptr::with_exposed_provenance(address), types: PhantomData }
    }

    /// Where its code starts, for as long as its program lives.
    pub fn address(&self) -> *const () {
        self.address
    }
}

macro_rules! signatures {
    ($($name:ident: $ty:ident),*) => {
        impl<R: sealed::Returned, $($ty: Scalar),*> sealed::Signature for extern "C" fn($($ty),*) -> R {
            const PARAMETERS: &[Kind] = &[$($ty::KIND),*];
            const RESULT: Kind = R::KIND;

            fn address(self) -> usize {
                self as usize
            }
        }

        impl<R: sealed::Returned, $($ty: Scalar),*> Signature for extern "C" fn($($ty),*) -> R {}

        impl<R, $($ty),*> Function<'_, extern "C" fn($($ty),*) -> R> {
            /// Calls the function.
            ///
            /// # Safety
            ///
            /// Its IR must have no undefined behaviour for these arguments.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $ty),*) -> R {
                // SAFETY: the type was checked, and the program is alive.
                unsafe { std::mem::transmute::<*const (), extern "C" fn($($ty),*) -> R>(self.address)($($name),*) }
            }
        }

        signatures!(@fewer $($name: $ty),*);
    };
    (@fewer) => {};
    (@fewer $first:ident: $First:ident $(, $name:ident: $ty:ident)*) => { signatures!($($name: $ty),*); };
}

signatures!(l: L, k: K, j: J, i: I, h: H, g: G, f: F, e: E, d: D, c: C, b: B, a: A);

/// A Rust function type, as data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RustType {
    name: &'static str,
    parameters: &'static [Kind],
    result: Kind,
}

impl RustType {
    pub(crate) fn of<F: Signature>() -> Self {
        Self { name: std::any::type_name::<F>(), parameters: F::PARAMETERS, result: F::RESULT }
    }

    pub(crate) fn with_address<F: Signature>(function: F) -> (Self, usize) {
        (Self::of::<F>(), function.address())
    }
}

/// What a check needs to know of a function, after its IR is gone.
pub(crate) struct IrType {
    name: StringAttr,
    ty: FunctionType,
    location: Location,
    parameters: Vec<DictionaryAttr>,
}

impl IrType {
    pub(crate) fn of(ir: &Ir, function: FuncOp) -> Self {
        let attributes = function.arg_attrs(ir).map_or(&[][..], |list| list.items(ir));
        let parameters = attributes.iter().filter_map(|each| each.cast(ir)).collect();
        Self { name: function.sym_name(ir), ty: function.signature(ir), location: function.location(ir), parameters }
    }

    fn has(&self, context: &Context, parameter: usize, attribute: &str) -> bool {
        self.parameters.get(parameter).is_some_and(|all| all.get(context, attribute).is_some())
    }

    fn error(&self, context: &Context, problem: std::fmt::Arguments<'_>) -> Diagnostic {
        let (name, ty) = (self.name.as_str(context), Type::from(self.ty).display(context));
        Diagnostic::error(context, self.location, format_args!("`{name}` has the type {ty}, {problem}"))
    }

    pub(crate) fn check(&self, context: &Context, rust: RustType) -> Result<()> {
        let agrees = |kind: Kind, ty: Type| match kind {
            Kind::Signed(width) | Kind::Unsigned(width) => ty.int_width(context) == Some(width),
            Kind::F32 => ty.float_format(context) == Some(FloatFormat::F32),
            Kind::F64 => ty.float_format(context) == Some(FloatFormat::F64),
            Kind::Pointer => ty.is::<PointerType>(context),
            Kind::Void => false,
        };
        let parameters = self.ty.parameters(context);
        let all_agree = !self.ty.is_variadic(context)
            && self.ty.returned(context).map_or(rust.result == Kind::Void, |ty| agrees(rust.result, ty))
            && parameters.len() == rust.parameters.len()
            && rust.parameters.iter().zip(parameters).all(|(&kind, &ty)| agrees(kind, ty));
        if !all_agree {
            Err(self.error(context, format_args!("which is not `{}`", rust.name)))
        } else if (0..parameters.len()).any(|index| self.has(context, index, "llvm.byval")) {
            Err(self.error(context, format_args!("with a `byval` parameter, which no Rust pointer can stand for")))
        } else {
            Ok(())
        }
    }

    /// Rust relies on its caller to extend a narrow integer, and the IR says how that is done.
    pub(crate) fn check_host(&self, context: &Context, rust: RustType) -> Result<()> {
        self.check(context, rust)?;
        for (index, &kind) in rust.parameters.iter().enumerate() {
            let wanted = match (kind, self.has(context, index, "llvm.signext")) {
                (Kind::Signed(..32), false) => "needs",
                (Kind::Unsigned(..32), true) => "must not have",
                _ => continue,
            };
            let problem = format_args!("whose parameter {index} {wanted} `llvm.signext` to be `{}`", rust.name);
            return Err(self.error(context, problem));
        }
        Ok(())
    }

    /// Checks that it can be called as `main` is, and tells what it returns.
    pub(crate) fn check_entry(&self, context: &Context) -> Result<EntryResult> {
        let fits = |(index, ty): (usize, &Type)| match index {
            0 => ty.int_width(context) == Some(32),
            _ => index < 3 && ty.is::<PointerType>(context) && !self.has(context, index, "llvm.byval"),
        };
        let result = match self.ty.returned(context).map(|ty| (ty.int_width(context), ty.float_format(context))) {
            None => Some(EntryResult::Nothing),
            Some((Some(width @ 1..=64), _)) => Some(EntryResult::Integer(width)),
            Some((_, Some(FloatFormat::F32))) => Some(EntryResult::F32),
            Some((_, Some(FloatFormat::F64))) => Some(EntryResult::F64),
            Some(_) => None,
        };
        let problem = "but an entry takes nothing or `argc` and `argv`, and returns nothing or a number";
        let result = result.filter(|_| self.ty.parameters(context).iter().enumerate().all(fits));
        result.ok_or_else(|| self.error(context, format_args!("{problem}")))
    }
}

/// What the function that a program starts at returns.
#[derive(Clone, Copy)]
pub(crate) enum EntryResult {
    Nothing,
    /// One of this many bits.
    Integer(u32),
    F32,
    F64,
}
