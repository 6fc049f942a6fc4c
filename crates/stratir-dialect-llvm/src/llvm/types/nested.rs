//! The short spelling, without `!llvm.`, that the dialect's types have inside one another.

use stratir::prelude::*;

use super::{ArrayType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType};
use super::{TargetExtensionType, TokenType, VoidType, X86AmxType, is_compatible_type};

/// Reads any type, or one of the dialect's without its prefix.
pub(crate) fn parse_nested_type(parser: &mut Parser<'_>) -> Result<Type> {
    let parse: fn(&mut Parser<'_>) -> Result<Type> = match parser.peek_keyword() {
        Some("ptr") => |parser| <PointerType as ElementSyntax>::parse(parser).map(Type::from),
        Some("array") => parse_body::<ArrayType>,
        Some("struct") => parse_body::<StructType>,
        Some("func") => parse_body::<FunctionType>,
        Some("target") => parse_body::<TargetExtensionType>,
        Some("void") => |parser| Ok(VoidType::new(parser.context()).into()),
        Some("token") => |parser| Ok(TokenType::new(parser.context()).into()),
        Some("label") => |parser| Ok(LabelType::new(parser.context()).into()),
        Some("metadata") => |parser| Ok(MetadataType::new(parser.context()).into()),
        Some("ppc_fp128") => |parser| Ok(PpcFp128Type::new(parser.context()).into()),
        Some("x86_amx") => |parser| Ok(X86AmxType::new(parser.context()).into()),
        _ => return parser.ty(),
    };
    parser.eat_keyword();
    parse(parser)
}

fn parse_body<T: TypeHandle + Into<Type>>(parser: &mut Parser<'_>) -> Result<Type> {
    if parser.at("<") { parser.type_as::<T>().map(Into::into) } else { Err(parser.expected("`<`")) }
}

/// Writes a type, without its prefix if it is the dialect's and holds only what LLVM has.
pub(crate) fn print_nested_type(printer: &mut Printer<'_>, ty: Type) {
    let context = printer.context();
    let keyword = ty.kind_name(context).strip_prefix("llvm.");
    let Some(keyword) = keyword.filter(|&keyword| keyword != "ppc_fp128" && is_compatible_type(ty, context)) else {
        return printer.ty(ty);
    };
    printer.write(keyword);
    if let Some(pointer) = ty.cast::<PointerType>(context) {
        ElementSyntax::print(pointer, printer);
    } else if matches!(keyword, "array" | "struct" | "func" | "target") {
        printer.stripped(ty);
    }
}
