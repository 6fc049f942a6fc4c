//! `#[op]`.

mod accessors;
mod builder;
mod custom;
mod fields;
mod outline;
mod syntax;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ItemStruct, Path, Result, Type};

use self::fields::{Arity, Field, Fields, Sort};
use crate::description::Description;
use crate::options::{Options, as_string, head, is_word};

struct Definition {
    item: ItemStruct,
    fields: Fields,
    traits: Vec<Type>,
    interfaces: Vec<Path>,
}

impl Definition {
    fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|listed| head(listed).0 == name)
    }

    fn infers_results(&self) -> bool {
        self.interfaces.iter().any(|path| path.segments.last().is_some_and(|last| last.ident == "InferResultTypes"))
    }

    fn value_fields(&self, sort: Sort) -> TokenStream {
        let describe = |field: &Field| {
            let (name, constraint) = (&field.name, &field.argument);
            let arity = match self.fields.outline(field).arity {
                stratir_format::Arity::One => quote!(One),
                stratir_format::Arity::Optional => quote!(Optional),
                stratir_format::Arity::Many => quote!(Many),
                stratir_format::Arity::Groups(sizes) => quote!(Groups(#sizes)),
            };
            let source = self.fields.source_of(field).map(|source| self.fields.outline(source).as_source());
            let tied_to = syntax::inference(source.unwrap_or(stratir_format::Inference::None));
            let transform = some_or_none(field.tie.as_ref().and_then(|(_, transform)| transform.as_ref()));
            quote!(__::ValueField { name: __::Held::Static(#name), arity: __::Arity::#arity, constraint: __::Constraint::of::<#constraint>(), tied_to: #tied_to, transform: #transform })
        };
        syntax::held(self.fields.of(sort).into_iter().map(describe))
    }

    fn property_fields(&self, in_format: &[String]) -> TokenStream {
        let describe = |field: &Field| {
            let (name, kind, required) = (&field.name, &field.argument, field.arity == Arity::One);
            let in_dictionary = !field.is_implicit && !in_format.contains(name);
            // The default may name `context`, so that name must be visible to the user's tokens.
            let span = field
                .default
                .clone()
                .and_then(|default| default.into_iter().next())
                .map_or(kind.span(), |first| first.span());
            let default = field.default.as_ref().map(|value| quote_spanned!(span=> |context| <#kind as ::stratir::define::PropertyKind>::encode(#value, context)));
            let default = some_or_none(default);
            quote!(__::PropertyField { name: __::Held::Static(#name), required: #required, in_dictionary: #in_dictionary, default: #default, codec: __::Codec::of::<#kind>() })
        };
        syntax::held(self.fields.of(Sort::Property).into_iter().map(describe))
    }

    fn count(&self, sort: Sort) -> TokenStream {
        let more = self.fields.list_count(sort) > 0;
        let fixed = self.fields.of(sort).len() as u8 - u8::from(more);
        quote!(__::Count { fixed: #fixed, more: #more })
    }

    fn description(&self, format: Option<&Expr>) -> Description {
        let mut description = Description::new(&self.item.attrs, format, &self.traits, &self.interfaces);
        for (field, declared) in self.fields.0.iter().filter(|field| !field.is_implicit).zip(&self.item.fields) {
            description.field(field.sort.noun(), &field.name, declared);
        }
        description
    }

    /// The op's `Syntax`, and the names of the properties that it shows outside the dictionary.
    fn syntax(&self, format: Option<Expr>) -> Result<(TokenStream, Vec<String>)> {
        let op = &self.item.ident;
        match format {
            None => Ok((quote!(__::Syntax::Generic), Vec::new())),
            Some(word) if is_word(&word, "custom") => {
                let syntax = quote_spanned!(word.span()=> <#op as ::stratir::define::OpSyntax>);
                Ok((
                    quote!(__::Syntax::Custom(__::SyntaxHooks { parse: #syntax::parse, print: |op, printer| #syntax::print(#op(op), printer) })),
                    Vec::new(),
                ))
            }
            Some(other) => {
                let format = as_string(&other)
                    .ok_or_else(|| Error::new(other.span(), "expected a format string, or `custom`"))?;
                syntax::compile(self, &format).map_err(|problem| Error::new(format.span(), problem))
            }
        }
    }
}

fn some_or_none(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

pub(crate) fn expand(mut options: Options, item: ItemStruct) -> Result<TokenStream> {
    let (name, fields) = (options.name()?, Fields::parse(&item, options.flag("camel_case")?)?);
    let definition =
        Definition { item, fields, traits: options.list("traits")?, interfaces: options.list("implements")? };
    let format = options.value("format")?;
    let (description, (syntax, in_format)) = (definition.description(format.as_ref()), definition.syntax(format)?);
    let operand_segments = !options.flag("same_operand_sizes")? && definition.fields.list_count(Sort::Operand) > 1
        || options.flag("operand_segments")?;
    let result_segments = !options.flag("same_result_sizes")? && definition.fields.list_count(Sort::Result) > 1;
    let default_dialect = options.string("default_dialect")?.map(|name| name.value()).unwrap_or_default();
    let patterns: Vec<Expr> = options.list("patterns")?;
    options.finish()?;

    let ItemStruct { attrs, vis, ident: op, .. } = &definition.item;
    let (operands, results) = (definition.value_fields(Sort::Operand), definition.value_fields(Sort::Result));
    let (regions, successors) = (definition.count(Sort::Region), definition.count(Sort::Successor));
    let (properties, traits, accessors) =
        (definition.property_fields(&in_format), &definition.traits, definition.accessors());
    let (declarations, registrations) =
        crate::interface::declare(&quote!(#op), &Default::default(), &definition.interfaces);
    let add_interfaces =
        if registrations.is_empty() { quote!(__::no_interfaces) } else { quote!(|table| { #registrations }) };
    let add_patterns =
        if patterns.is_empty() { quote!(__::no_patterns) } else { quote!(|set| { #(set.add::<#op, _>(#patterns);)* }) };
    let infer = definition
        .infers_results()
        .then(|| quote!(<#op as ::stratir::interfaces::InferResultTypes>::infer_result_types));
    let (infer_results, (builder, builder_impls)) = (some_or_none(infer), definition.builder());
    let field_types = definition.item.fields.iter().map(|field| &field.ty);
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #vis struct #op(::stratir::Op);

        #builder

        #[allow(dead_code, unused_mut, clippy::all)]
        const _: () = {
            use ::stratir::define::expansion as __;

            // Keeps the markers' imports in use.
            type Markers = (#(#field_types,)*);

            static DEFINITION: __::OpDefinition = __::OpDefinition {
                name: __::Held::Static(#name),
                description: __::Held::Static(#description),
                slot: __::Slot::new(__::SlotSpace::Op),
                operands: #operands,
                results: #results,
                properties: #properties,
                regions: #regions,
                successors: #successors,
                operand_segments: #operand_segments,
                result_segments: #result_segments,
                traits: __::Held::Static(&[#(__::TraitEntry::of::<#traits>()),*]),
                syntax: #syntax,
                default_dialect: #default_dialect,
                infer_results: #infer_results,
                add_interfaces: #add_interfaces,
                add_patterns: #add_patterns,
                closures: None,
            };

            impl #op { #accessors }

            #builder_impls
            #declarations

            impl ::stratir::OpHandle for #op {
                const NAME: &'static str = #name;

                #[inline]
                fn definition() -> &'static __::OpDefinition {
                    &DEFINITION
                }

                #[inline]
                fn from_unchecked(op: ::stratir::Op) -> Self {
                    Self(op)
                }
            }

            impl __::Implementor<::stratir::Op> for #op {
                #[inline]
                fn from_subject(op: ::stratir::Op) -> Self {
                    Self(op)
                }
            }

            impl ::stratir::Definition for #op {
                #[inline]
                fn add_to(registry: &mut ::stratir::Registry<'_>) {
                    registry.add_op(&DEFINITION);
                }
            }

            impl ::core::ops::Deref for #op {
                type Target = ::stratir::Op;

                #[inline]
                fn deref(&self) -> &::stratir::Op {
                    &self.0
                }
            }

            impl ::core::convert::From<#op> for ::stratir::Op {
                #[inline]
                fn from(op: #op) -> Self {
                    op.0
                }
            }
        };
    })
}
