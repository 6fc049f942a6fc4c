//! The getters and setters of an op's fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Definition;
use super::fields::{Arity, Field, Sort};

impl Definition {
    pub(super) fn accessors(&self) -> TokenStream {
        let declared = self.fields.0.iter().filter(|field| !field.is_implicit);
        declared.flat_map(|field| [self.getter(field), setter(field)]).collect()
    }

    fn getter(&self, field: &Field) -> TokenStream {
        let (Field { ident, docs, argument: kind, .. }, index) = (field, usize::from(field.index));
        let fixed_place = self.fields.of(field.sort)[..=index].iter().all(|field| field.arity == Arity::One);
        let (values, at) = match field.sort {
            Sort::Operand => (quote!(__::operand_field(self.0, ir, #index)), quote!(operand)),
            _ => (quote!(__::result_field(self.0, ir, #index)), quote!(result_at)),
        };
        let value = field.value_type();
        let (output, body) = match (field.sort, field.arity) {
            (Sort::Property, _) if field.is_flag() => {
                (quote!(bool), quote!(__::property_at(self.0, ir, #index).is_some()))
            }
            (Sort::Property, Arity::Optional) if field.default.is_none() => {
                (quote!(Option<#value>), quote!(__::optional_property::<#kind>(self.0, ir, #index)))
            }
            (Sort::Property, _) => (value, quote!(__::property::<#kind>(self.0, ir, #index))),
            (Sort::Region, Arity::One) => (quote!(::stratir::Region), quote!(self.0.region_at(ir, #index))),
            (Sort::Region, _) => (quote!(Vec<::stratir::Region>), quote!(self.0.regions(ir).skip(#index).collect())),
            (Sort::Successor, Arity::One) => (quote!(::stratir::Block), quote!(self.0.successor(ir, #index))),
            (Sort::Successor, _) => {
                (quote!(Vec<::stratir::Block>), quote!(self.0.successors(ir).skip(#index).collect()))
            }
            (_, Arity::One) if fixed_place => (quote!(::stratir::Value), quote!(self.0.#at(ir, #index))),
            (_, Arity::One) => (quote!(::stratir::Value), quote!(__::only(#values))),
            (_, Arity::Optional) => (quote!(Option<::stratir::Value>), quote!(#values.get(0))),
            (_, Arity::Many) => (quote!(::stratir::Values<'_>), values),
            (_, Arity::Groups) => (quote!(Vec<::stratir::Values<'_>>), quote!(__::operand_groups(self.0, ir, #index))),
        };
        let mut getter =
            quote!(#docs #[inline] #[track_caller] pub fn #ident(self, ir: &::stratir::Ir) -> #output { #body });
        if field.sort == Sort::Operand && field.arity != Arity::One {
            let (name, doc) =
                (format_ident!("{ident}_range"), format!("Where `{}` is among the op's operands.", field.name));
            getter.extend(quote! {
                #[doc = #doc] #[inline] #[track_caller]
                pub fn #name(self, ir: &::stratir::Ir) -> ::core::ops::Range<usize> { __::operand_range(self.0, ir, #index) }
            });
        }
        getter
    }
}

fn setter(field: &Field) -> TokenStream {
    let (kind, index, value) = (&field.argument, usize::from(field.index), field.value_type());
    let property = |value| quote!(__::set_property::<#kind>(self.0, rewriter, #index, #value));
    let operands = |values| quote!(__::set_operand_field(self.0, rewriter, #index, #values));
    let (input, body) = match (field.sort, field.arity) {
        (Sort::Property, _) if field.is_flag() => (quote!(bool), property(quote!(value.then_some(())))),
        (Sort::Property, Arity::Optional) => (quote!(Option<#value>), property(quote!(value))),
        (Sort::Property, _) => (value, property(quote!(Some(value)))),
        (Sort::Operand, Arity::One) => (quote!(::stratir::Value), operands(quote!([value]))),
        (Sort::Operand, Arity::Optional) => (quote!(Option<::stratir::Value>), operands(quote!(value))),
        (Sort::Operand, Arity::Many) => (quote!(impl IntoIterator<Item = ::stratir::Value>), operands(quote!(value))),
        (Sort::Operand, Arity::Groups) => {
            (quote!(Vec<Vec<::stratir::Value>>), quote!(__::set_operand_groups(self.0, rewriter, #index, value)))
        }
        _ => return TokenStream::new(),
    };
    let (name, doc) = (format_ident!("set_{}", field.ident), format!("Replaces `{}`.", field.name));
    quote!(#[doc = #doc] #[inline] #[track_caller] pub fn #name(self, rewriter: &mut ::stratir::Rewriter<'_>, value: #input) { #body })
}
