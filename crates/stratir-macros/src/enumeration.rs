//! `#[enumeration]` and `#[flags]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Ident, ItemEnum, LitStr, Result};

use crate::options::{Options, docs_or, snake_case};

struct Case {
    name: Ident,
    keyword: String,
    docs: TokenStream,
    is_default: bool,
    value: Option<syn::Expr>,
}

pub(crate) fn expand(mut options: Options, item: ItemEnum, is_set: bool) -> Result<TokenStream> {
    let mut cases = Vec::new();
    for variant in &item.variants {
        if !variant.fields.is_empty() || is_set && variant.discriminant.is_none() {
            return Err(Error::new(variant.ident.span(), "a variant has no fields and, in a set, has a value"));
        }
        let mut settings = Options::of_field(&variant.attrs)?;
        let keyword =
            settings.string("keyword")?.map_or_else(|| snake_case(&variant.ident.to_string()), |given| given.value());
        let (docs, is_default) = (docs_or(&variant.attrs, &format!("`{keyword}`")), settings.flag("default")?);
        settings.finish()?;
        cases.push(Case {
            name: variant.ident.clone(),
            keyword,
            docs,
            is_default,
            value: variant.discriminant.clone().map(|(_, value)| value),
        });
    }
    let separator = is_set.then(|| options.string("separator")).transpose()?;
    let separator = separator.map(|given| given.map_or("|".to_owned(), |given| given.value()));
    let definition = match &separator {
        Some(separator) => define_set(&item, &cases, separator, options.flag("quoted")?),
        None => define_choice(&item, &cases),
    };
    let storage = match options.string("attribute")? {
        Some(attribute) => stored_as_attribute(&item, &cases, is_set, &attribute, options.string("format")?),
        None => stored_as_integer(&item.ident, &options.value("width")?.unwrap_or_else(|| syn::parse_quote!(64))),
    };
    options.finish()?;
    let (name, hidden) = (&item.ident, quote!(::stratir::define::expansion));
    Ok(quote! {
        #definition
        #storage

        impl ::stratir::define::Parameter for #name {
            fn parse(parser: &mut ::stratir::text::Parser<'_>) -> ::stratir::Result<Self> {
                #hidden::parse_enumeration(parser)
            }

            fn print(&self, printer: &mut ::stratir::text::Printer<'_>) {
                <Self as #hidden::Enumeration>::CASES.print(#hidden::Enumeration::bits(*self), printer);
            }
        }

        impl ::stratir::define::OptionalParameter for #name {
            fn is_next(parser: &::stratir::text::Parser<'_>) -> bool {
                <Self as #hidden::Enumeration>::CASES.is_next(parser)
            }
        }
    })
}

fn description(name: &Ident) -> String {
    snake_case(&name.to_string()).replace('_', " ")
}

fn define_choice(item: &ItemEnum, cases: &[Case]) -> TokenStream {
    let (name, attributes, visibility, description) = (&item.ident, &item.attrs, &item.vis, description(&item.ident));
    let variants = cases.iter().map(|Case { name, docs, value, .. }| {
        let value = value.iter();
        quote!(#docs #name #(= #value)*)
    });
    let (names, keywords): (Vec<_>, Vec<_>) = cases.iter().map(|case| (&case.name, &case.keyword)).unzip();
    let default = cases.iter().filter(|case| case.is_default).map(|case| &case.name);
    quote! {
        #(#attributes)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #visibility enum #name { #(#variants),* }

        #(#[allow(clippy::derivable_impls)]
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self::#default
            }
        })*

        #[allow(dead_code)]
        impl #name {
            /// The keyword in the text.
            pub fn keyword(self) -> &'static str {
                match self { #(Self::#names => #keywords),* }
            }
        }

        impl ::stratir::define::Enumeration for #name {
            const CASES: ::stratir::define::expansion::Cases = ::stratir::define::expansion::Cases {
                name: #description,
                cases: &[#((#keywords, Self::#names as u64)),*],
                separator: None,
                is_quoted: false,
            };

            #[inline]
            fn bits(self) -> u64 {
                self as u64
            }

            #[inline]
            fn from_bits(bits: u64) -> Option<Self> {
                [#(Self::#names),*].into_iter().find(|case| *case as u64 == bits)
            }
        }
    }
}

fn define_set(item: &ItemEnum, cases: &[Case], separator: &str, is_quoted: bool) -> TokenStream {
    let (name, attributes, visibility, description) = (&item.ident, &item.attrs, &item.vis, description(&item.ident));
    let constant = |case: &Case| Ident::new(&snake_case(&case.name.to_string()).to_uppercase(), case.name.span());
    let constants: Vec<_> = cases.iter().map(constant).collect();
    let (docs, values) = (cases.iter().map(|case| &case.docs), cases.iter().map(|case| &case.value));
    let keywords = cases.iter().map(|case| &case.keyword);
    quote! {
        #(#attributes)*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #visibility struct #name(u64);

        #[allow(dead_code)]
        impl #name {
            #(#docs pub const #constants: Self = Self(#values);)*

            /// Whether each member of `other` is in this set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether the set has no members.
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }
        }

        impl ::core::ops::BitOr for #name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl ::core::ops::BitAnd for #name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl ::stratir::define::Enumeration for #name {
            const CASES: ::stratir::define::expansion::Cases = ::stratir::define::expansion::Cases {
                name: #description,
                cases: &[#((#keywords, Self::#constants.0)),*],
                separator: Some(#separator),
                is_quoted: #is_quoted,
            };

            #[inline]
            fn bits(self) -> u64 {
                self.0
            }

            #[inline]
            fn from_bits(bits: u64) -> Option<Self> {
                (bits & !(0 #(| Self::#constants.0)*) == 0).then_some(Self(bits))
            }
        }
    }
}

fn stored_as_attribute(
    item: &ItemEnum,
    cases: &[Case],
    is_set: bool,
    attribute: &LitStr,
    format: Option<LitStr>,
) -> TokenStream {
    let (name, visibility, holder) = (&item.ident, &item.vis, format_ident!("{}Attr", item.ident));
    let keywords = cases.iter().map(|case| format!("`{}`", case.keyword)).collect::<Vec<_>>().join(", ");
    let doc = format!("[`{name}`] as an attribute: {} of {keywords}.", if is_set { "a set" } else { "one" });
    let starts = match &format {
        Some(format) if format.value().starts_with('$') => {
            quote!(<Self as ::stratir::define::Enumeration>::CASES.starts(parser))
        }
        _ => quote!(parser.at("<")),
    };
    let format = format.iter();
    quote! {
        #[doc = #doc]
        #[::stratir::attribute(#attribute #(, format = #format)*)]
        #visibility struct #holder { value: #name }

        impl ::stratir::define::PropertyKind for #name {
            type Value = Self;

            fn describe() -> String {
                <#holder as ::stratir::define::PropertyKind>::describe()
            }

            fn accepts(attribute: ::stratir::Attribute, context: &::stratir::Context) -> bool {
                attribute.is::<#holder>(context)
            }

            fn bound(context: &::stratir::Context) -> ::stratir::define::Bound {
                <#holder as ::stratir::define::PropertyKind>::bound(context)
            }

            #[inline]
            fn decode(attribute: ::stratir::Attribute, context: &::stratir::Context) -> Self {
                #holder(attribute).value(context)
            }

            fn encode(value: Self, context: &::stratir::Context) -> ::stratir::Attribute {
                #holder::new(context, value).0
            }

            fn starts(parser: &::stratir::text::Parser<'_>) -> bool {
                #starts || parser.at("#")
            }

            fn parse(parser: &mut ::stratir::text::Parser<'_>) -> ::stratir::Result<::stratir::Attribute> {
                <#holder as ::stratir::define::PropertyKind>::parse(parser)
            }

            fn print(attribute: ::stratir::Attribute, printer: &mut ::stratir::text::Printer<'_>) {
                <#holder as ::stratir::define::PropertyKind>::print(attribute, printer);
            }
        }
    }
}

fn stored_as_integer(name: &Ident, width: &syn::Expr) -> TokenStream {
    let hidden = quote!(::stratir::define::expansion);
    quote! {
        impl ::stratir::define::PropertyKind for #name {
            type Value = Self;

            fn describe() -> String {
                format!("an i{} that stands for a {}", #width, <Self as #hidden::Enumeration>::CASES.name)
            }

            fn accepts(attribute: ::stratir::Attribute, context: &::stratir::Context) -> bool {
                #hidden::is_signless(attribute, context, #width)
                    && <Self as #hidden::Enumeration>::from_bits(#hidden::signless_bits(attribute, context)).is_some()
            }

            #[inline]
            fn decode(attribute: ::stratir::Attribute, context: &::stratir::Context) -> Self {
                let bits = #hidden::signless_bits(attribute, context);
                <Self as #hidden::Enumeration>::from_bits(bits).expect("the op is invalid: this property is out of range")
            }

            fn encode(value: Self, context: &::stratir::Context) -> ::stratir::Attribute {
                #hidden::signless(context, #width, #hidden::Enumeration::bits(value))
            }

            fn starts(parser: &::stratir::text::Parser<'_>) -> bool {
                <Self as #hidden::Enumeration>::CASES.starts(parser)
            }

            fn parse(parser: &mut ::stratir::text::Parser<'_>) -> ::stratir::Result<::stratir::Attribute> {
                Ok(Self::encode(#hidden::parse_enumeration(parser)?, parser.context()))
            }

            fn print(attribute: ::stratir::Attribute, printer: &mut ::stratir::text::Printer<'_>) {
                <Self as #hidden::Enumeration>::CASES.print(#hidden::signless_bits(attribute, printer.context()), printer);
            }
        }
    }
}
