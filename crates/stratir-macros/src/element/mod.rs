//! `#[ty]` and `#[attribute]`.

mod groups;
mod syntax;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, ItemStruct, LitStr, Result, Type};

use crate::description::Description;
use crate::options::{Options, as_string, docs_or, head, is_word, named_fields, text_name};

struct Parameter {
    ident: Ident,
    key: String,
    ty: Type,
    default: Option<TokenStream>,
    /// Whether `#[default(value)]` gave the default.
    has_own_default: bool,
    is_self_type: bool,
    is_opaque: bool,
    getter: TokenStream,
    /// The constructor's argument type, and the expression that converts the argument.
    input: (TokenStream, TokenStream),
}

impl Parameter {
    /// Whether its Rust type has this name, such as `Vec`.
    fn is(&self, name: &str) -> bool {
        head(&self.ty).0 == name
    }
}

fn parameter(ident: &Ident, field: &syn::Field, data: &Ident, camel_case: bool) -> Result<Parameter> {
    let (mut options, ty) = (Options::of_field(&field.attrs)?, &field.ty);
    let key = text_name(ident, options.string("name")?, camel_case);
    let (outer, inner) = head(ty);
    // The default may name `context`, so that name must be visible to the user's tokens.
    let default = options.default()?.map(|value| {
        let span = value.clone().into_iter().next().map_or(ty.span(), |first| first.span());
        let default = quote_spanned!(span=> |context: &::stratir::Context| -> #ty { let _ = context; #value });
        quote!((#default)(context))
    });
    let has_own_default =
        field.attrs.iter().any(|each| each.path().is_ident("default") && each.meta.require_list().is_ok());
    let default = default.or_else(|| (outer == "Option").then(|| quote!(None)));
    let stored = quote!(__::parameters::<#data>(context, __::RawElement::id(self.0)).#ident);
    let (output, read) = match (outer.as_str(), inner) {
        _ if options.flag("by_ref")? || outer == "SetOnce" => (quote!(&#ty), quote!(&#stored)),
        ("Vec", Some(item)) => (quote!(&[#item]), quote!(&#stored)),
        ("String", _) => (quote!(&str), quote!(&#stored)),
        _ => (quote!(#ty), quote!(#stored.clone())),
    };
    let input = match (outer.as_str(), inner) {
        ("Vec", Some(item)) => (quote!(impl IntoIterator<Item = #item>), quote!(#ident.into_iter().collect())),
        ("String" | "Type" | "Attribute", _) => (quote!(impl Into<#ty>), quote!(#ident.into())),
        _ => (quote!(#ty), quote!(#ident)),
    };
    let visibility = if options.flag("hidden")? { quote!(pub(crate)) } else { quote!(pub) };
    let docs = docs_or(&field.attrs, &format!("The `{key}` parameter."));
    let getter = quote!(#docs #[inline] #[track_caller] #visibility fn #ident(self, context: &::stratir::Context) -> #output { #read });
    let (is_self_type, is_opaque) = (options.flag("self_type")?, options.flag("opaque")?);
    options.finish()?;
    Ok(Parameter {
        ident: ident.clone(),
        key,
        ty: ty.clone(),
        default,
        has_own_default,
        is_self_type,
        is_opaque,
        getter,
        input,
    })
}

struct Definition {
    handle: Ident,
    data: Ident,
    raw: TokenStream,
    is_type: bool,
    parameters: Vec<Parameter>,
    verify: Option<Expr>,
}

impl Definition {
    fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.ident.unraw() == name)
    }

    /// Lets the handle start an optional group, if its text is known to start with `<` where its name is left out.
    fn optional_parameter(&self, format: Option<&Expr>) -> Option<TokenStream> {
        let is_builtin = format.is_some_and(|format| is_word(format, "builtin"));
        let is_bracketed = |text: String| text.is_empty() || text.trim_start_matches(['(', ' ']).starts_with("`<`");
        let is_known =
            is_builtin || format.is_none_or(|format| as_string(format).is_some_and(|text| is_bracketed(text.value())));
        let is_next = match self.is_type {
            true if is_builtin => quote!(parser.at_type()),
            true => quote!(parser.at("<") || parser.at("!")),
            false => quote!(parser.at_element_of_kind(&DEFINITION)),
        };
        let handle = &self.handle;
        is_known.then(|| {
            quote! {
                impl ::stratir::define::OptionalParameter for #handle {
                    fn is_next(parser: &::stratir::text::Parser<'_>) -> bool { #is_next }
                }
            }
        })
    }

    fn constructors(&self, is_private: bool) -> TokenStream {
        let (data, names) = (&self.data, self.parameters.iter().map(|parameter| &parameter.ident).collect::<Vec<_>>());
        let (inputs, conversions): (Vec<_>, Vec<_>) =
            self.parameters.iter().map(|parameter| parameter.input.clone()).unzip();
        let (visibility, new) =
            if is_private { (quote!(), format_ident!("from_parameters")) } else { (quote!(pub), format_ident!("new")) };
        let arguments = quote!(context: &::stratir::Context, #(#names: #inputs),*);
        let intern = quote!(Self(__::RawElement::from_id(__::intern(context, &DEFINITION, #data { #(#names: #conversions),* }))));
        let Some(verify) = &self.verify else {
            return quote!(#[doc = "The one with these parameters."] #[inline] #[track_caller] #visibility fn #new(#arguments) -> Self { #intern });
        };
        let try_new = format_ident!("try_{new}");
        quote! {
            /// The one with these parameters.
            ///
            /// # Panics
            /// If they are not valid.
            #[inline]
            #[track_caller]
            #visibility fn #new(#arguments) -> Self {
                match Self::#try_new(context, #(#names),*) {
                    Ok(valid) => valid,
                    Err(problem) => panic!("{problem}"),
                }
            }

            /// The one with these parameters, or why they are not valid.
            #[inline]
            #[track_caller]
            #visibility fn #try_new(#arguments) -> ::core::result::Result<Self, String> {
                let made = #intern;
                #verify(made, context).map(|()| made)
            }
        }
    }

    /// The bodies of the functions that read and write what follows the name.
    fn syntax(&self, name: &LitStr, format: Option<Expr>) -> Result<(TokenStream, TokenStream)> {
        let handle = &self.handle;
        let format = match format {
            Some(word) if is_word(&word, "builtin") => {
                return Ok((
                    quote!(parser.builtin_element(&DEFINITION)),
                    quote!(crate::text::BuiltinSyntax::print(handle, printer)),
                ));
            }
            Some(word) if is_word(&word, "custom") => {
                let syntax = quote_spanned!(word.span()=> <#handle as ::stratir::define::ElementSyntax>);
                return Ok((
                    quote!(Ok(__::RawElement::id(#syntax::parse(parser)?.0))),
                    quote!(#syntax::print(handle, printer)),
                ));
            }
            Some(other) => {
                as_string(&other).ok_or_else(|| Error::new(other.span(), "expected a format string, or `custom`"))?
            }
            None if self.parameters.iter().all(|parameter| parameter.is_self_type) => LitStr::new("", name.span()),
            None => LitStr::new("`<` params `>`", name.span()),
        };
        syntax::compile(self, &format).map_err(|problem| Error::new(format.span(), problem))
    }

    /// How the handle serves as a constraint on operands, or as the kind of a property.
    fn role(&self, name: &str) -> TokenStream {
        let handle = &self.handle;
        let words = crate::options::snake_case(&handle.to_string()).replace('_', " ").replace(" attr", " attribute");
        let description = match (name.starts_with("builtin."), self.is_type) {
            (true, _) => format!("{} {words}", if words.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" }),
            (false, is_type) => format!("a `{}{name}`", if is_type { '!' } else { '#' }),
        };
        let raw = &self.raw;
        let shared = quote! {
            fn describe() -> String { #description.into() }

            fn accepts(raw: #raw, context: &::stratir::Context) -> bool { raw.is::<Self>(context) }

            fn bound(_: &::stratir::Context) -> ::stratir::define::Bound { ::stratir::define::Bound::kind(#name) }

            fn parse(parser: &mut ::stratir::text::Parser<'_>) -> ::stratir::Result<#raw> {
                parser.element_of_kind(&DEFINITION).map(__::RawElement::from_id)
            }

            fn print(raw: #raw, printer: &mut ::stratir::text::Printer<'_>) { printer.stripped(raw) }
        };
        if self.is_type {
            let data = &self.data;
            let only = self.parameters.is_empty().then(|| {
                quote!(const ONLY: Option<fn(&::stratir::Context) -> #raw> = Some(|context| __::RawElement::from_id(__::intern(context, &DEFINITION, #data {})));)
            });
            return quote!(impl ::stratir::constraints::TypeConstraint for #handle { #only #shared });
        }
        quote! {
            impl ::stratir::define::PropertyKind for #handle {
                type Value = Self;
                #shared

                #[inline]
                fn decode(attribute: #raw, _: &::stratir::Context) -> Self { Self(attribute) }

                #[inline]
                fn encode(value: Self, _: &::stratir::Context) -> #raw { value.0 }

                fn starts(parser: &::stratir::text::Parser<'_>) -> bool { parser.at_element_of_kind(&DEFINITION) }
            }
        }
    }
}

pub(crate) fn expand(mut options: Options, item: ItemStruct, is_type: bool) -> Result<TokenStream> {
    let ItemStruct { attrs, vis, ident: handle, .. } = &item;
    let (name, camel_case, data) = (options.name()?, options.flag("camel_case")?, format_ident!("{handle}Parameters"));
    let parameters =
        named_fields(&item)?.map(|(ident, field)| parameter(ident, field, &data, camel_case)).collect::<Result<_>>()?;
    let (raw, typed) = if is_type {
        (quote!(::stratir::Type), quote!(TypeHandle))
    } else {
        (quote!(::stratir::Attribute), quote!(AttrHandle))
    };
    let definition = Definition {
        handle: handle.clone(),
        data: data.clone(),
        raw: raw.clone(),
        is_type,
        parameters,
        verify: options.value("verify")?,
    };
    let (format, interfaces) = (options.value("format")?, options.list("implements")?);
    let mut description = Description::new(attrs, format.as_ref(), &[], &interfaces);
    for (parameter, field) in definition.parameters.iter().zip(&item.fields) {
        if !field.attrs.iter().any(|attribute| attribute.path().is_ident("hidden")) {
            description.field("parameter", &parameter.key, field);
        }
    }
    let optional_parameter = definition.optional_parameter(format.as_ref());
    let ((parse, print), role) = (definition.syntax(&name, format)?, definition.role(&name.value()));
    let constructors = definition.constructors(options.flag("private_constructor")?);
    let (declarations, registrations) = crate::interface::declare(&quote!(#handle), &Default::default(), &interfaces);
    let alias = options.value("alias")?.map_or(quote!(None), |alias| match as_string(&alias) {
        Some(stem) => quote!(Some(|_| Some(#stem))),
        None => quote!(Some(|data| #alias(__::downcast::<#data>(data)))),
    });
    let file_scoped = options.flag("file_scoped")?;
    options.finish()?;

    let parameters = &definition.parameters;
    let (names, types): (Vec<_>, Vec<_>) = parameters.iter().map(|parameter| (&parameter.ident, &parameter.ty)).unzip();
    let getters = parameters.iter().map(|parameter| &parameter.getter);
    let visited = parameters.iter().filter(|parameter| !parameter.is_opaque).map(|parameter| &parameter.ident);
    let self_type = parameters.iter().find(|parameter| parameter.is_self_type).map(|parameter| &parameter.ident);
    let self_type = self_type.map_or(quote!(None), |field| quote!(Some(|data| __::downcast::<#data>(data).#field)));
    let qualified = if is_type { quote!(ty) } else { quote!(attribute) };
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #vis struct #handle(#raw);

        #[derive(PartialEq, Eq, Hash)]
        struct #data { #(#names: #types),* }

        #[allow(dead_code, unused_mut, unused_variables, clippy::all)]
        const _: () = {
            use ::stratir::define::expansion as __;

            static DEFINITION: __::ElementDefinition = __::ElementDefinition {
                name: #name,
                description: #description,
                is_type: #is_type,
                slot: __::Slot::new(__::SlotSpace::Element),
                alias: #alias,
                file_scoped: #file_scoped,
                self_type: #self_type,
                visit: |data, visitor| {
                    let data = __::downcast::<#data>(data);
                    #(::stratir::define::Parameter::visit(&data.#visited, visitor);)*
                },
                parse: |parser| { #parse },
                print: |id, printer| {
                    let handle = #handle(__::RawElement::from_id(id));
                    #print
                },
                add_interfaces: |table| { #registrations },
            };

            impl #handle { #constructors #(#getters)* }

            #declarations
            #role
            #optional_parameter

            impl ::stratir::#typed for #handle {
                #[inline]
                fn definition() -> &'static __::ElementDefinition { &DEFINITION }

                #[inline]
                fn from_unchecked(raw: #raw) -> Self { Self(raw) }
            }

            impl ::stratir::define::Parameter for #handle {
                fn parse(parser: &mut ::stratir::text::Parser<'_>) -> ::stratir::Result<Self> {
                    parser.element_of_kind(&DEFINITION).map(|id| Self(__::RawElement::from_id(id)))
                }

                fn print(&self, printer: &mut ::stratir::text::Printer<'_>) { printer.stripped(self.0) }

                fn print_qualified(&self, printer: &mut ::stratir::text::Printer<'_>) { printer.#qualified(self.0) }

                fn visit(&self, visitor: &mut dyn FnMut(::stratir::Element)) { visitor(self.0.into()) }
            }

            impl __::Implementor<#raw> for #handle {
                #[inline]
                fn from_subject(raw: #raw) -> Self { Self(raw) }
            }

            impl ::stratir::Definition for #handle {
                #[inline]
                fn add_to(registry: &mut ::stratir::Registry<'_>) { registry.add_element(&DEFINITION) }
            }

            impl ::core::ops::Deref for #handle {
                type Target = #raw;

                #[inline]
                fn deref(&self) -> &#raw { &self.0 }
            }

            impl ::core::convert::From<#handle> for #raw {
                #[inline]
                fn from(handle: #handle) -> Self { handle.0 }
            }
        };
    })
}
