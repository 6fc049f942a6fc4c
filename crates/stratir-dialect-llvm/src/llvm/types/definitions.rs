//! Every type but the struct.

use stratir::analysis::HasLayout;
use stratir::builtin::{MemRefElement, VectorElement};
use stratir::define::SetOnce;
use stratir::prelude::*;

use super::{parse_nested_type, print_nested_type};

/// `!llvm.void`: what a function without a result returns.
#[ty("llvm.void")]
pub struct VoidType;

/// `!llvm.token`: a value that cannot be stored, selected or passed to a block.
#[ty("llvm.token")]
pub struct TokenType;

/// `!llvm.label`: the type of a block in LLVM IR.
#[ty("llvm.label")]
pub struct LabelType;

/// `!llvm.metadata`: metadata as an argument of an intrinsic.
#[ty("llvm.metadata")]
pub struct MetadataType;

/// `!llvm.ppc_fp128`: PowerPC's float that is the sum of two `f64`.
#[ty("llvm.ppc_fp128", implements(HasLayout, VectorElement, MemRefElement))]
pub struct PpcFp128Type;

impl VectorElement for PpcFp128Type {}

impl MemRefElement for PpcFp128Type {}

/// `!llvm.x86_amx`: the contents of an x86 tile register.
#[ty("llvm.x86_amx", implements(HasLayout))]
pub struct X86AmxType;

/// `!llvm.ptr` or `!llvm.ptr<3>`: an address, which says nothing of what is there.
#[ty("llvm.ptr", format = custom, implements(HasLayout, VectorElement))]
pub struct PointerType {
    /// The memory that it points into. The usual one is 0.
    address_space: u32,
}

impl VectorElement for PointerType {}

impl ElementSyntax for PointerType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let mut address_space = 0;
        if parser.eat("<") {
            address_space = parser.integer()?;
            parser.expect(">")?;
        }
        Ok(Self::new(parser.context(), address_space))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let address_space = self.address_space(printer.context());
        if address_space != 0 {
            printer.list("<", ">", [address_space.into()], Printer::unsigned);
        }
    }
}

/// Checks that an array or a struct can hold `ty`.
pub(super) fn check_member(ty: Type, context: &Context) -> Result<(), String> {
    let is_refused = ty.is::<VoidType>(context)
        || ty.is::<LabelType>(context)
        || ty.is::<MetadataType>(context)
        || ty.is::<FunctionType>(context)
        || ty.is::<TokenType>(context);
    if is_refused { Err(format!("an array or struct cannot hold a `{}`", ty.kind_name(context))) } else { Ok(()) }
}

/// `!llvm.array<4 x i32>`: elements of one type, one after another.
#[ty("llvm.array", format = custom, verify = check_array, private_constructor, implements(HasLayout))]
pub struct ArrayType {
    /// The type of each element.
    element_type: Type,
    /// The number of elements.
    length: u64,
    #[hidden]
    compatibility: SetOnce<bool>,
}

fn check_array(array: ArrayType, context: &Context) -> Result<(), String> {
    check_member(array.element_type(context), context)
}

impl ArrayType {
    /// The array of `length` elements.
    ///
    /// # Panics
    /// If an array cannot hold that type.
    #[track_caller]
    pub fn new(context: &Context, element_type: impl Into<Type>, length: u64) -> Self {
        Self::from_parameters(context, element_type, length, SetOnce::default())
    }

    /// The array of `length` elements, or why it cannot hold them.
    pub fn try_new(context: &Context, element_type: impl Into<Type>, length: u64) -> Result<Self, String> {
        Self::try_from_parameters(context, element_type, length, SetOnce::default())
    }
}

impl ElementSyntax for ArrayType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        parser.expect("<")?;
        let length = parser.integer()?;
        parser.expect("x")?;
        let element_type = parse_nested_type(parser)?;
        parser.expect(">")?;
        Self::try_new(parser.context(), element_type, length).map_err(|problem| parser.error_at(start, problem))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<");
        printer.unsigned(self.length(context));
        printer.write(" x ");
        print_nested_type(printer, self.element_type(context));
        printer.write(">");
    }
}

/// `!llvm.func<i32 (ptr, ...)>`: the signature of a function.
#[ty("llvm.func", format = custom, verify = check_function, private_constructor)]
pub struct FunctionType {
    /// What it returns, which may be [`VoidType`].
    result: Type,
    /// The types of its named parameters.
    parameters: Vec<Type>,
    /// Whether more arguments may follow those.
    is_variadic: bool,
    #[hidden]
    compatibility: SetOnce<bool>,
}

fn check_function(function: FunctionType, context: &Context) -> Result<(), String> {
    let result = function.result(context);
    if result.is::<FunctionType>(context) || result.is::<MetadataType>(context) || result.is::<LabelType>(context) {
        return Err(format!("a function cannot return a `{}`", result.kind_name(context)));
    }
    match function.parameters(context).iter().find(|ty| ty.is::<VoidType>(context) || ty.is::<FunctionType>(context)) {
        Some(parameter) => Err(format!("a function cannot take a `{}`", parameter.kind_name(context))),
        None => Ok(()),
    }
}

impl FunctionType {
    /// The signature with this result and these parameters.
    ///
    /// # Panics
    /// If a function cannot return or take those types.
    #[track_caller]
    pub fn new(
        context: &Context,
        result: impl Into<Type>,
        parameters: impl IntoIterator<Item = Type>,
        is_variadic: bool,
    ) -> Self {
        Self::from_parameters(context, result, parameters, is_variadic, SetOnce::default())
    }

    /// The signature with this result and these parameters, or why there is none.
    pub fn try_new(
        context: &Context,
        result: impl Into<Type>,
        parameters: impl IntoIterator<Item = Type>,
        is_variadic: bool,
    ) -> Result<Self, String> {
        Self::try_from_parameters(context, result, parameters, is_variadic, SetOnce::default())
    }

    /// The type of a call's result: none if the function returns [`VoidType`].
    pub fn returned(self, context: &Context) -> Option<Type> {
        Some(self.result(context)).filter(|result| !result.is::<VoidType>(context))
    }
}

impl ElementSyntax for FunctionType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        parser.expect("<")?;
        let (result, mut parameters, mut is_variadic) = (parse_nested_type(parser)?, Vec::new(), false);
        parser.each("(", ")", |parser| {
            if is_variadic {
                return Err(parser.error("nothing can follow `...`"));
            }
            is_variadic = parser.eat("...");
            if !is_variadic {
                parameters.push(parse_nested_type(parser)?);
            }
            Ok(())
        })?;
        parser.expect(">")?;
        Self::try_new(parser.context(), result, parameters, is_variadic)
            .map_err(|problem| parser.error_at(start, problem))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let parameters = self.parameters(context);
        printer.write("<");
        print_nested_type(printer, self.result(context));
        printer.list(" (", "", parameters.iter().copied(), print_nested_type);
        if self.is_variadic(context) {
            printer.write(if parameters.is_empty() { "..." } else { ", ..." });
        }
        printer.write(")>");
    }
}

/// `!llvm.target<"spirv.Image", i32, 0, 1>`: a type whose meaning only its target knows.
#[ty("llvm.target", format = custom, private_constructor)]
pub struct TargetExtensionType {
    /// Its name, which starts with the target's.
    name: String,
    /// The types after the name.
    type_parameters: Vec<Type>,
    /// The numbers after the types.
    integer_parameters: Vec<u32>,
    #[hidden]
    compatibility: SetOnce<bool>,
}

impl TargetExtensionType {
    /// The one with this name and these parameters.
    pub fn new(
        context: &Context,
        name: impl Into<String>,
        type_parameters: impl IntoIterator<Item = Type>,
        integer_parameters: impl IntoIterator<Item = u32>,
    ) -> Self {
        Self::from_parameters(context, name, type_parameters, integer_parameters, SetOnce::default())
    }

    /// Whether it can be allocated, loaded and stored.
    pub fn supports_memory_ops(self, context: &Context) -> bool {
        self.is_spirv(context) || self.name(context) == "aarch64.svcount"
    }

    /// Whether a global can have this type.
    pub fn can_be_global(self, context: &Context) -> bool {
        self.is_spirv(context)
    }

    /// Whether it has a zero value.
    pub fn has_zero(self, context: &Context) -> bool {
        self.is_spirv(context)
    }

    fn is_spirv(self, context: &Context) -> bool {
        self.name(context).starts_with("spirv.")
    }
}

impl ElementSyntax for TargetExtensionType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let name = <String as stratir::define::Parameter>::parse(parser)?;
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while parser.eat(",") {
            if parser.at_number() || !integers.is_empty() {
                integers.push(parser.integer()?);
            } else {
                types.push(parse_nested_type(parser)?);
            }
        }
        parser.expect(">")?;
        Ok(Self::new(parser.context(), name, types, integers))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<");
        printer.string(self.name(context).as_bytes());
        for &ty in self.type_parameters(context) {
            printer.write(", ");
            printer.ty(ty);
        }
        for &integer in self.integer_parameters(context) {
            printer.write(", ");
            printer.unsigned(integer.into());
        }
        printer.write(">");
    }
}
