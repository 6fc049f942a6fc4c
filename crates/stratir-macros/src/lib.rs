//! The macros that define Stratir dialects. Use them through the `stratir` crate; `docs/dialects.md` is their guide.

mod description;
mod element;
mod enumeration;
mod interface;
mod op;
mod options;

use proc_macro::TokenStream;
use syn::parse_macro_input;

use self::options::Options;

fn expand<T: syn::parse::Parse>(
    options: TokenStream,
    item: TokenStream,
    expand: fn(Options, T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let (options, item) = (parse_macro_input!(options as Options), parse_macro_input!(item as T));
    expand(options, item).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines an op from a struct of its operands, results, properties, regions and successors.
///
/// It yields a `Copy` handle with a getter for each field and setters for operands and properties, a builder, the
/// verifier, and the parser and printer.
///
/// | Option | Meaning |
/// |---|---|
/// | `"dialect.name"` | The op's name. It comes first. |
/// | `traits(A, B)` | Facts and rules from `stratir::traits`, or your own. |
/// | `implements(A, B)` | The interfaces that the handle implements. |
/// | `patterns(f, g)` | Its canonicalization patterns. |
/// | `format = "..."` | Its custom form. `format = custom` uses `OpSyntax`. With neither, it has only the generic form. |
/// | `default_dialect = "name"` | The prefix that ops directly inside it may leave out. |
/// | `same_operand_sizes`, `same_result_sizes` | Its lists have equal lengths, so no segment sizes are stored. |
/// | `operand_segments` | Segment sizes are stored even though it has only one list of operands. |
/// | `camel_case` | A property `foo_bar` is `fooBar` in the text. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[name = "x"]` | The property's name in the text. |
/// | `#[default(value)]` | The property's default, which may use `context`. A new op is given it, unless the field is an `Option`. |
/// | `#[default]` | The builder takes this list of operands through a setter, or infers this result from its constraint. |
/// | `#[same_type(field)]` | It has the type of another field. |
/// | `#[type_from(field, f)]` | Its type is `f(type_of_field, context)`, an `Option<Type>`. |
/// | `#[sizes = "x"]` | The property that holds the lengths of a `Vec<Vec<Operand>>`. |
#[proc_macro_attribute]
pub fn op(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, op::expand)
}

/// Defines a type from a struct of its parameters.
///
/// It yields a `Copy` handle with `new` and a getter for each field, and the parser and printer.
///
/// | Option | Meaning |
/// |---|---|
/// | `"dialect.name"` | Its name. It comes first. |
/// | `format = "..."` | What follows the name. `format = custom` uses `ElementSyntax`. The default is all parameters, between `<` and `>`. |
/// | `verify = f` | `f(handle, context)` gives `Result<(), String>`. The parser and `try_new` report its error; `new` panics. |
/// | `implements(A, B)` | The interfaces that the handle implements. |
/// | `alias = "stem"` | The printer defines it once at the top of the file. |
/// | `camel_case` | A parameter `foo_bar` is `fooBar` in `struct(...)`. |
/// | `private_constructor` | `new` and `try_new` become the private `from_parameters` and `try_from_parameters`. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[name = "x"]` | Its key in `struct(...)`. |
/// | `#[default]`, `#[default(value)]` | The value that the text may leave out. An `Option` has `None`. |
/// | `#[by_ref]` | The getter returns a reference. |
/// | `#[opaque]` | It holds no type or attribute, and need not be a `Parameter`, so no format can name it. |
/// | `#[hidden]` | The getter is private to the crate. |
///
/// In a format, ``(`,` $a^)?`` is an optional group. Its parameters have defaults, and it is printed if one of them has
/// another value. It starts with literals, or with a parameter that is an `OptionalParameter`.
#[proc_macro_attribute]
pub fn ty(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |options, item| element::expand(options, item, true))
}

/// Defines an attribute from a struct of its parameters, as [`macro@ty`] does a type.
///
/// A `Type` field marked `#[self_type]` is the attribute's own type, which follows it in the text after a colon.
#[proc_macro_attribute]
pub fn attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |options, item| element::expand(options, item, false))
}

/// Makes an enum usable as a property or parameter. A variant `FooBar` is the keyword `foo_bar`, unless it has
/// `#[keyword = "x"]`.
///
/// As a property it is stored as an `i64`, or with `width = 32` as an `i32`. With `attribute = "dialect.name"` it is
/// stored as a new attribute, named after the enum, whose `format` is ``"`<` $value `>`"`` unless one is given.
#[proc_macro_attribute]
pub fn enumeration(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |options, item| enumeration::expand(options, item, false))
}

/// As [`macro@enumeration`], for a set. It yields a struct with a constant `FOO_BAR` for each variant, whose value
/// is its bits. `separator = ", "` is what stands between members in the text; the default is `"|"`. With
/// `quoted`, a set of several members is written as one string.
#[proc_macro_attribute]
pub fn flags(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |options, item| enumeration::expand(options, item, true))
}

/// Makes a trait an interface of each `op`, `ty`, `attribute` or `dialect`, as the one option says.
///
/// For a trait `Foo`, whose methods take `self`, it yields `AnyFoo`: a `Copy` handle with the same methods, which
/// `op.interface::<AnyFoo>(ir)` returns.
#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, interface::expand_interface)
}

/// Makes a newtype stand in for somebody else's definition, so that it can implement interfaces for it.
///
/// Write `#[model(op, implements(Foo))] struct Mine(TheirOp);`, implement `Foo` for `Mine`, and call
/// `context.attach::<Mine>()`. Instead of `op` it may say `ty` or `attribute`, or `dialect = Theirs` around a
/// `DialectId`.
#[proc_macro_attribute]
pub fn model(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, interface::expand_model)
}

#[doc(hidden)]
#[proc_macro]
pub fn name_hash(name: TokenStream) -> TokenStream {
    let hash = interface::name_hash(&parse_macro_input!(name as syn::Ident));
    quote::quote!(#hash).into()
}
