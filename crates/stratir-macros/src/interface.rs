//! `#[interface]` and `#[model]`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ItemStruct, ItemTrait, Path, Result, TraitItem, TraitItemFn, parse_quote};

use crate::options::{Options, docs_or};

/// An interface's trait requires `Declares` of this number, which only `implements(...)` provides. So it cannot be
/// implemented and left unregistered.
pub(crate) fn name_hash(name: &Ident) -> u64 {
    name.to_string()
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The marker impls for `implements(...)`, and the statements that fill a `table`.
pub(crate) fn declare(
    implementor: &TokenStream,
    generics: &syn::Generics,
    interfaces: &[Path],
) -> (TokenStream, TokenStream) {
    let (parameters, _, bounds) = generics.split_for_impl();
    let names = interfaces.iter().filter_map(|path| Some((path, &path.segments.last()?.ident)));
    let hashes = names.clone().map(|(_, name)| name_hash(name));
    let registered = names.filter(|(_, name)| *name != "InferResultTypes");
    // With the path's span, `table` would be out of scope where the path is an argument of a `macro_rules!`.
    let table = quote!(table);
    let register =
        registered.map(|(path, _)| quote_spanned!(path.span()=> <#implementor as #path>::add_to_table(#table);));
    (
        quote!(#(#[diagnostic::do_not_recommend] impl #parameters ::stratir::define::expansion::Declares<#hashes> for #implementor #bounds {})*),
        quote!(#(#register)*),
    )
}

fn subject(options: &mut Options) -> Result<Option<(&'static str, TokenStream)>> {
    for (key, subject) in [("op", quote!(Op)), ("ty", quote!(Type)), ("attribute", quote!(Attribute))] {
        if options.flag(key)? {
            return Ok(Some((key, quote!(::stratir::#subject))));
        }
    }
    Ok(None)
}

fn no_subject() -> Error {
    Error::new(Span::call_site(), "say what this is for: `op`, `ty`, `attribute` or `dialect`")
}

/// A method's entry in the table's type, its entry for `Self`, and its twin on the `Any` handle.
fn method(method: &TraitItemFn, interface: &Ident, subject: &TokenStream) -> Result<[TokenStream; 3]> {
    let signature = &method.sig;
    if signature.receiver().is_none_or(|receiver| receiver.reference.is_some())
        || signature.generics.type_params().next().is_some()
    {
        return Err(Error::new(signature.span(), "a method of an interface takes `self`, and has no type parameters"));
    }
    let typed =
        signature.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None });
    let name_of = |(at, typed): (usize, &syn::PatType)| match &*typed.pat {
        syn::Pat::Ident(name) => name.ident.clone(),
        _ => format_ident!("argument_{at}"),
    };
    let (names, types): (Vec<_>, Vec<_>) =
        (typed.clone().enumerate().map(name_of).collect(), typed.map(|typed| &typed.ty).collect());
    let (name, output, lifetimes) = (&signature.ident, &signature.output, &signature.generics.params);
    let docs = docs_or(&method.attrs, "See the trait's method of this name.");
    Ok([
        quote!(#name: for<#lifetimes> fn(#subject, #(#types),*) #output),
        quote!(#name: |__subject, #(#names),*| {
            let implementor = <Self as ::stratir::define::expansion::Implementor<#subject>>::from_subject(__subject);
            <Self as #interface>::#name(implementor, #(#names),*)
        }),
        quote!(#docs #[inline] pub fn #name<#lifetimes>(self, #(#names: #types),*) #output {
            (self.table.#name)(self.subject, #(#names),*)
        }),
    ])
}

pub(crate) fn expand_interface(mut options: Options, mut item: ItemTrait) -> Result<TokenStream> {
    let for_dialects = options.flag("dialect")?.then(|| quote!(::stratir::DialectId));
    let subject = subject(&mut options)?.map(|(_, subject)| subject).or(for_dialects).ok_or_else(no_subject)?;
    options.finish()?;
    let (name, visibility, hash) = (item.ident.clone(), item.vis.clone(), name_hash(&item.ident));
    let (any, table) = (format_ident!("Any{name}"), format_ident!("{name}Table"));
    let (mut fields, mut entries, mut methods) = (Vec::new(), Vec::new(), Vec::new());
    for member in &item.items {
        let TraitItem::Fn(function) = member else {
            return Err(Error::new(member.span(), "an interface has only methods"));
        };
        let [field, entry, twin] = method(function, &name, &subject)?;
        fields.push(field);
        entries.push(entry);
        methods.push(twin);
    }
    let hidden = quote!(::stratir::define::expansion);
    let bounds: [syn::TypeParamBound; 3] = [
        parse_quote!(#hidden::Declares<#hash>),
        parse_quote!(#hidden::Implementor<#subject>),
        parse_quote!(::core::convert::Into<#subject>),
    ];
    item.supertraits.extend(bounds);
    item.items.push(parse_quote! {
        #[doc(hidden)]
        fn add_to_table(table: &mut #hidden::InterfaceTable) {
            table.insert::<#any>(const { &#table { #(#entries),* } });
        }
    });
    let doc = format!("Anything that implements [`{name}`], whatever its Rust type.");
    Ok(quote! {
        #item

        #[doc(hidden)]
        #[allow(clippy::type_complexity, dead_code)]
        #visibility struct #table { #(#fields),* }

        #[doc = #doc]
        #[derive(Clone, Copy)]
        #visibility struct #any { subject: #subject, table: &'static #table }

        #[allow(dead_code)]
        impl #any { #(#methods)* }

        impl ::stratir::define::Interface for #any {
            type Subject = #subject;
            type Table = #table;

            #[inline]
            fn slot() -> &'static #hidden::Slot {
                static SLOT: #hidden::Slot = #hidden::Slot::new(#hidden::SlotSpace::Interface);
                &SLOT
            }

            #[inline]
            fn new(subject: #subject, table: &'static #table) -> Self {
                Self { subject, table }
            }
        }

        impl ::core::ops::Deref for #any {
            type Target = #subject;

            #[inline]
            fn deref(&self) -> &#subject {
                &self.subject
            }
        }

        impl ::core::convert::From<#any> for #subject {
            #[inline]
            fn from(any: #any) -> Self {
                any.subject
            }
        }

        impl ::core::fmt::Debug for #any {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_tuple(stringify!(#any)).field(&self.subject).finish()
            }
        }
    })
}

pub(crate) fn expand_model(mut options: Options, item: ItemStruct) -> Result<TokenStream> {
    let wrapped = match &item.fields {
        syn::Fields::Unnamed(fields) if fields.unnamed.len() == 1 => &fields.unnamed[0].ty,
        _ => {
            let message =
                "a model wraps one handle: `struct Mine(TheirOp);`, or for a dialect `struct Mine(DialectId);`";
            return Err(Error::new(item.ident.span(), message));
        }
    };
    let hidden = quote!(::stratir::define::expansion);
    let (subject, table, wrap) = match (subject(&mut options)?, options.value("dialect")?) {
        (Some((key, subject)), None) => {
            let (table, handle) = match key {
                "op" => (quote!(op_table), quote!(OpHandle)),
                "ty" => (quote!(type_table), quote!(TypeHandle)),
                _ => (quote!(attribute_table), quote!(AttrHandle)),
            };
            (subject, quote!(#table::<#wrapped>), quote!(<#wrapped as ::stratir::#handle>::from_unchecked(subject)))
        }
        (None, Some(dialect)) => (quote!(::stratir::DialectId), quote!(dialect_table::<#dialect>), quote!(subject)),
        _ => return Err(no_subject()),
    };
    let (name, (parameters, arguments, bounds)) = (&item.ident, item.generics.split_for_impl());
    let model = quote!(#name #arguments);
    let (declarations, registrations) = declare(&model, &item.generics, &options.list("implements")?);
    options.finish()?;
    Ok(quote! {
        #[derive(Clone, Copy, Debug)]
        #item

        #declarations

        impl #parameters #hidden::Implementor<#subject> for #model #bounds {
            #[inline]
            fn from_subject(subject: #subject) -> Self {
                Self(#wrap)
            }
        }

        impl #parameters ::core::convert::From<#model> for #subject #bounds {
            #[inline]
            fn from(model: #model) -> Self {
                ::core::convert::Into::into(model.0)
            }
        }

        impl #parameters ::stratir::define::Model for #model #bounds {
            #[track_caller]
            fn table(context: &mut ::stratir::Context) -> &mut #hidden::InterfaceTable {
                #hidden::#table(context)
            }

            fn add_interfaces(table: &mut #hidden::InterfaceTable) {
                #registrations
            }
        }
    })
}
