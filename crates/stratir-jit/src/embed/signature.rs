//! Rust's function types, and whether they agree with the IR's.

use std::marker::PhantomData;

use stratir::builtin::{self, DictionaryAttr, StringAttr, TypeAttr};
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{FuncOp, FunctionType, PointerType, SOURCE_TYPE};

use self::sealed::Kind;
use crate::Program;
use crate::target::Platform;

pub(super) mod sealed {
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

impl Kind {
    /// The IR's integers have no sign, and count as unsigned.
    pub(super) fn of(context: &Context, ty: Type) -> Option<Self> {
        match ty.float_format(context) {
            Some(FloatFormat::F32) => Some(Self::F32),
            Some(FloatFormat::F64) => Some(Self::F64),
            _ if ty.is::<PointerType>(context) => Some(Self::Pointer),
            _ if ty.is::<builtin::IndexType>(context) => Some(Self::Unsigned(usize::BITS)),
            _ => ty.int_width(context).filter(|width| matches!(width, 1 | 8 | 16 | 32 | 64)).map(Self::Unsigned),
        }
    }

    pub(super) fn signless(self) -> Self {
        if let Self::Signed(width) = self { Self::Unsigned(width) } else { self }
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

/// A compiled function whose type is `F`, which keeps its [`Program`] alive.
#[derive(Clone, Debug)]
pub struct OwnedFunction<F> {
    address: usize,
    program: Program,
    ty: PhantomData<F>,
}

impl<F> OwnedFunction<F> {
    pub(super) fn new(address: usize, program: Program) -> Self {
        Self { address, program, ty: PhantomData }
    }

    /// Where its code starts, for as long as its program lives.
    pub fn address(&self) -> *const () {
        std::ptr::with_exposed_provenance(self.address)
    }

    /// The program that it is part of.
    pub fn program(&self) -> &Program {
        &self.program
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
            /// Calls the function. A failed `cf.assert` aborts the process, and a closure's panic goes on from here.
            ///
            /// # Safety
            ///
            /// Its IR must have no undefined behaviour for these arguments.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $ty),*) -> R {
                // SAFETY: the type was checked, and the program is alive.
                unsafe { std::mem::transmute::<*const (), extern "C-unwind" fn($($ty),*) -> R>(self.address)($($name),*) }
            }
        }

        impl<R, $($ty),*> OwnedFunction<extern "C" fn($($ty),*) -> R> {
            /// Calls the function, as a [`Function`] is called.
            ///
            /// # Safety
            ///
            /// Its IR must have no undefined behaviour for these arguments.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $ty),*) -> R {
                // SAFETY: the caller vouches for the arguments.
                unsafe { Function::<extern "C" fn($($ty),*) -> R>::new(self.address).call($($name),*) }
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
    pub(super) parameters: &'static [Kind],
    pub(super) result: Kind,
}

impl RustType {
    pub(crate) fn of<F: Signature>() -> Self {
        Self { name: std::any::type_name::<F>(), parameters: F::PARAMETERS, result: F::RESULT }
    }

    pub(crate) fn with_address<F: Signature>(function: F) -> (Self, usize) {
        (Self::of::<F>(), function.address())
    }
}

/// The type that a function had before it was lowered, if that has tensors or memrefs.
pub(super) fn source_type(ir: &Ir, function: Op) -> Option<builtin::FunctionType> {
    function.attribute_as::<TypeAttr>(ir, SOURCE_TYPE)?.value(ir).cast(ir)
}

/// What a check needs to know of a function, after its IR is gone.
pub(crate) struct IrType {
    name: StringAttr,
    pub(super) lowered: FunctionType,
    /// The type that it had before it was lowered, if that has memrefs.
    pub(super) source: Option<builtin::FunctionType>,
    pub(super) location: Location,
    parameters: Vec<DictionaryAttr>,
    /// It has another convention than Rust's `extern "C"`.
    is_foreign: bool,
    /// An `sret` argument goes in a register of its own.
    has_result_register: bool,
}

impl IrType {
    pub(crate) fn of(ir: &Ir, function: FuncOp, platform: Platform) -> Self {
        let attributes = function.arg_attrs(ir).map_or(&[][..], |list| list.items(ir));
        let convention = platform.convention_for(function.calling_convention(ir));
        Self {
            name: function.sym_name(ir),
            lowered: function.signature(ir),
            source: source_type(ir, function.into()),
            location: function.location(ir),
            parameters: attributes.iter().filter_map(|each| each.cast(ir)).collect(),
            is_foreign: !convention.is_ok_and(|(convention, _)| convention == platform.convention()),
            has_result_register: !platform.convention().returns_result_address(),
        }
    }

    /// All that two modules must agree on.
    pub(super) fn describe(&self, context: &Context) -> String {
        let ty = self.source.map_or(Type::from(self.lowered), Type::from);
        format!(
            "a function of the type {}{}",
            ty.display(context),
            if self.is_foreign { " with a foreign convention" } else { "" }
        )
    }

    pub(super) fn has(&self, context: &Context, parameter: usize, attribute: &str) -> bool {
        self.parameters.get(parameter).is_some_and(|all| all.get(context, attribute).is_some())
    }

    pub(super) fn error(&self, context: &Context, problem: std::fmt::Arguments<'_>) -> Diagnostic {
        let (name, ty) =
            (self.name.as_str(context), self.source.map_or(Type::from(self.lowered), Type::from).display(context));
        Diagnostic::error(context, self.location, format_args!("`{name}` has the type {ty}, {problem}"))
    }

    /// Checks that each argument goes where Rust would put it.
    pub(super) fn check_plain(&self, context: &Context) -> Result<()> {
        let any_has = |name| (0..self.parameters.len()).any(|index| self.has(context, index, name));
        let problem = match () {
            () if any_has("llvm.byval") => "with a `byval` parameter, which no Rust pointer can stand for",
            () if any_has("llvm.sret") && self.has_result_register => {
                "with an `sret` parameter, which no Rust pointer can stand for here"
            }
            () if self.is_foreign => "with a calling convention other than that of C",
            () if self.lowered.is_variadic(context) => "which is variadic",
            () => return Ok(()),
        };
        Err(self.error(context, format_args!("{problem}")))
    }

    pub(crate) fn check(&self, context: &Context, rust: RustType) -> Result<()> {
        let parameters = self.lowered.parameters(context).iter().map(|&ty| Kind::of(context, ty));
        let result = self.lowered.returned(context).map_or(Some(Kind::Void), |ty| Kind::of(context, ty));
        if result == Some(rust.result.signless())
            && parameters.eq(rust.parameters.iter().map(|kind| Some(kind.signless())))
        {
            return self.check_plain(context);
        }
        let lowered = self.source.map(|_| format!("lowered to {}, ", Type::from(self.lowered).display(context)));
        Err(self.error(context, format_args!("{}which is not `{}`", lowered.unwrap_or_default(), rust.name)))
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
        let result = match self.lowered.returned(context).map(|ty| (ty.int_width(context), ty.float_format(context))) {
            None => Some(EntryResult::Nothing),
            Some((Some(width @ 1..=64), _)) => Some(EntryResult::Integer(width)),
            Some((_, Some(FloatFormat::F32))) => Some(EntryResult::F32),
            Some((_, Some(FloatFormat::F64))) => Some(EntryResult::F64),
            Some(_) => None,
        };
        let problem = "but an entry takes nothing or `argc` and `argv`, and returns nothing or a number";
        let result =
            result.filter(|_| !self.is_foreign && self.lowered.parameters(context).iter().enumerate().all(fits));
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
