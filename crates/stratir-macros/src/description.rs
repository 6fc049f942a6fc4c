//! The one string from which the reference page of a definition is made. `stratir`'s `context/reference.rs` reads it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Meta, Path, Type};

use crate::options::as_string;

const RECORD_END: char = '\u{1e}';
const ITEM_END: char = '\u{1f}';

#[derive(Default)]
pub(crate) struct Description {
    /// The arguments of `concat!` that come before `text`, if some documentation is not a literal.
    earlier: TokenStream,
    text: String,
}

impl Description {
    pub(crate) fn new(attributes: &[Attribute], format: Option<&Expr>, traits: &[Type], interfaces: &[Path]) -> Self {
        let format = format.map(|format| as_string(format).map_or_else(|| spelling(format), |text| text.value()));
        let mut description = Self::default();
        description.documentation(attributes);
        for item in [format.unwrap_or_default(), list(traits), list(interfaces)] {
            description.text.push(ITEM_END);
            description.text += &item;
        }
        description.text.push(RECORD_END);
        description
    }

    pub(crate) fn field(&mut self, sort: &str, name: &str, field: &syn::Field) {
        let rust_name = field.ident.as_ref().map(|ident| ident.unraw().to_string()).unwrap_or_default();
        for item in [sort, &rust_name, name, &spelling(&field.ty)] {
            self.text += item;
            self.text.push(ITEM_END);
        }
        self.documentation(&field.attrs);
        self.text.push(RECORD_END);
    }

    fn documentation(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
            let Meta::NameValue(syn::MetaNameValue { value, .. }) = &attribute.meta else { continue };
            match as_string(value) {
                Some(line) => self.text += &line.value(),
                None => {
                    let text = std::mem::take(&mut self.text);
                    self.earlier.extend(quote!(#text, #value,));
                }
            }
            self.text.push('\n');
        }
    }
}

impl ToTokens for Description {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { earlier, text } = self;
        tokens.extend(if earlier.is_empty() { quote!(#text) } else { quote!(::core::concat!(#earlier #text)) });
    }
}

fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect::<String>().replace(',', ", ")
}

fn list(items: &[impl ToTokens]) -> String {
    items.iter().map(|item| format!("`{}`", spelling(item))).collect::<Vec<_>>().join(", ")
}
