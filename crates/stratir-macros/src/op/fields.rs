//! An op's fields, as its struct declares them.

use proc_macro2::TokenStream;
use quote::quote;
pub(super) use stratir_format::Sort;
use syn::ext::IdentExt;
use syn::{Error, Expr, Ident, ItemStruct, Result, Type, parse_quote};

use crate::options::{Options, docs_or, head, named_fields, text_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Many,
    Groups,
}

pub(super) struct Field {
    pub(super) ident: Ident,
    /// The name in the text.
    pub(super) name: String,
    pub(super) docs: TokenStream,
    pub(super) sort: Sort,
    pub(super) arity: Arity,
    /// Its place among the fields of its sort. Properties are sorted by name, as they are printed.
    pub(super) index: u8,
    /// The type constraint or property kind.
    pub(super) argument: Type,
    pub(super) default: Option<TokenStream>,
    /// The field that its type comes from, and how.
    pub(super) tie: Option<(Ident, Option<Expr>)>,
    /// The property that holds the lengths of its groups.
    pub(super) sizes: Option<String>,
    /// Whether it is such a property.
    pub(super) is_implicit: bool,
}

impl Field {
    pub(super) fn is_flag(&self) -> bool {
        self.sort == Sort::Property && head(&self.argument).0 == "Flag"
    }

    pub(super) fn has_type(&self) -> bool {
        matches!(self.sort, Sort::Operand | Sort::Result)
    }

    /// The Rust type of a property's value.
    pub(super) fn value_type(&self) -> TokenStream {
        let kind = &self.argument;
        quote!(<#kind as ::stratir::define::PropertyKind>::Value)
    }
}

pub(super) struct Fields(pub(super) Vec<Field>);

impl Fields {
    pub(super) fn parse(item: &ItemStruct, camel_case: bool) -> Result<Self> {
        let mut fields = Vec::new();
        for (ident, field) in named_fields(item)? {
            let field = parse_field(ident, field, camel_case)?;
            if let Some(name) = &field.sizes {
                let (ident, name, argument) = (Ident::new(name, ident.span()), name.clone(), parse_quote!(Vec<i32>));
                let (sort, arity, docs) = (Sort::Property, Arity::One, TokenStream::new());
                fields.push(Field {
                    ident,
                    name,
                    docs,
                    sort,
                    arity,
                    index: 0,
                    argument,
                    default: None,
                    tie: None,
                    sizes: None,
                    is_implicit: true,
                });
            }
            fields.push(field);
        }
        for at in 0..fields.len() {
            let (field, sort) = (&fields[at], fields[at].sort);
            let precedes = |&(other_at, other): &(usize, &Field)| {
                if sort == Sort::Property { other.name < field.name } else { other_at < at }
            };
            let index = fields.iter().enumerate().filter(|(_, other)| other.sort == sort).filter(precedes).count();
            let is_last = !fields[at + 1..].iter().any(|other| other.sort == sort);
            if matches!(sort, Sort::Region | Sort::Successor) && field.arity == Arity::Many && !is_last {
                return Err(Error::new(field.ident.span(), "only the last region or successor can be a list"));
            }
            fields[at].index = index.try_into().map_err(|_| Error::new(item.ident.span(), "too many fields"))?;
        }
        let fields = Self(fields);
        for (source, _) in fields.0.iter().filter_map(|field| field.tie.as_ref()) {
            if !fields
                .find(&source.unraw().to_string())
                .is_some_and(|field| field.has_type() || field.sort == Sort::Property)
            {
                return Err(Error::new(source.span(), "expected an operand, result or property of this op"));
            }
        }
        Ok(fields)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.ident.unraw() == name)
    }

    pub(super) fn source_of(&self, field: &Field) -> Option<&Field> {
        self.find(&field.tie.as_ref()?.0.unraw().to_string())
    }

    /// The fields of one sort, by index.
    pub(super) fn of(&self, sort: Sort) -> Vec<&Field> {
        let mut fields: Vec<_> = self.0.iter().filter(|field| field.sort == sort).collect();
        fields.sort_by_key(|field| field.index);
        fields
    }

    pub(super) fn list_count(&self, sort: Sort) -> usize {
        self.of(sort).iter().filter(|field| field.arity != Arity::One).count()
    }
}

fn parse_field(ident: &Ident, field: &syn::Field, camel_case: bool) -> Result<Field> {
    let (arity, inner) = match head(&field.ty) {
        (outer, Some(inner)) if outer == "Option" => (Arity::Optional, inner),
        (outer, Some(inner)) if outer == "Vec" => match head(inner) {
            (outer, Some(inner)) if outer == "Vec" => (Arity::Groups, inner),
            _ => (Arity::Many, inner),
        },
        _ => (Arity::One, &field.ty),
    };
    let (marker, argument) = head(inner);
    let sort = match (marker.as_str(), arity) {
        ("Operand", _) => Sort::Operand,
        ("OpResult", Arity::One | Arity::Optional | Arity::Many) => Sort::Result,
        ("Property", Arity::One | Arity::Optional) => Sort::Property,
        ("Region", Arity::One | Arity::Many) => Sort::Region,
        ("Successor", Arity::One | Arity::Many) => Sort::Successor,
        _ => {
            let message = "expected `Operand`, `OpResult`, `Property`, `Region` or `Successor`, or an `Option` or `Vec` that it allows";
            return Err(Error::new_spanned(&field.ty, message));
        }
    };
    let fallback = || {
        if sort == Sort::Property {
            parse_quote!(::stratir::Attribute)
        } else {
            parse_quote!(::stratir::constraints::AnyType)
        }
    };
    let mut options = Options::of_field(&field.attrs)?;
    let name = text_name(ident, options.string("name")?, camel_case && sort == Sort::Property);
    let tie = match (&options.list::<Ident>("same_type")?[..], &options.list::<Expr>("type_from")?[..]) {
        ([], []) => None,
        ([source], []) => Some((source.clone(), None)),
        ([], [source, transform]) => Some((syn::parse2(quote!(#source))?, Some(transform.clone()))),
        _ => return Err(Error::new(ident.span(), "expected one `same_type(field)` or `type_from(field, function)`")),
    };
    let sizes = options.string("sizes")?.map(|name| name.value());
    if sizes.is_some() != (arity == Arity::Groups) {
        return Err(Error::new(
            ident.span(),
            "a `Vec<Vec<Operand>>`, and nothing else, needs `#[sizes = \"property\"]`",
        ));
    }
    let docs = docs_or(
        &field.attrs,
        &format!(
            "The `{name}` {}{}.",
            sort.noun(),
            if matches!(arity, Arity::Many | Arity::Groups) { "s" } else { "" }
        ),
    );
    let (ident, argument, default) = (ident.clone(), argument.cloned().unwrap_or_else(fallback), options.default()?);
    options.finish()?;
    let mut field =
        Field { ident, name, docs, sort, arity, index: 0, argument, default, tie, sizes, is_implicit: false };
    if field.is_flag() {
        field.arity = Arity::Optional;
    }
    Ok(field)
}
