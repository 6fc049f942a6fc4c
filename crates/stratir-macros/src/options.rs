//! What stands between a macro's parentheses, and on the fields below it.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, GenericArgument, Ident, LitStr, Meta, PathArguments, Result, Token, Type};

enum Setting {
    Present,
    List(TokenStream),
    Value(Box<Expr>),
}

/// Each is taken once, and [`Options::finish`] refuses those that are left.
pub(crate) struct Options {
    name: Option<LitStr>,
    settings: Vec<(Ident, Setting)>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self { name: None, settings: Vec::new() };
        while !input.is_empty() {
            if input.peek(LitStr) && options.name.is_none() {
                options.name = Some(input.parse()?);
            } else {
                let key = Ident::parse_any(input)?;
                let setting = if input.parse::<Option<Token![=]>>()?.is_some() {
                    Setting::Value(input.parse()?)
                } else if input.peek(syn::token::Paren) {
                    let inside;
                    syn::parenthesized!(inside in input);
                    Setting::List(inside.parse()?)
                } else {
                    Setting::Present
                };
                options.settings.push((key, setting));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    /// The attributes of a field, apart from its documentation.
    pub(crate) fn of_field(attributes: &[Attribute]) -> Result<Self> {
        let setting = |attribute: &Attribute| {
            let setting = match &attribute.meta {
                Meta::Path(_) => Setting::Present,
                Meta::List(list) => Setting::List(list.tokens.clone()),
                Meta::NameValue(pair) => Setting::Value(Box::new(pair.value.clone())),
            };
            Ok((attribute.path().require_ident()?.clone(), setting))
        };
        let settings = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc")).map(setting);
        Ok(Self { name: None, settings: settings.collect::<Result<_>>()? })
    }

    fn take(&mut self, key: &str) -> Option<(Ident, Setting)> {
        Some(self.settings.remove(self.settings.iter().position(|(name, _)| name == key)?))
    }

    pub(crate) fn name(&mut self) -> Result<LitStr> {
        let name =
            self.name.take().ok_or_else(|| Error::new(Span::call_site(), "expected a name, such as \"toy.add\""))?;
        match name.value().split_once('.') {
            Some((dialect, rest)) if !dialect.is_empty() && !rest.is_empty() => Ok(name),
            _ => Err(Error::new(name.span(), "a name starts with its dialect and a dot")),
        }
    }

    pub(crate) fn flag(&mut self, key: &str) -> Result<bool> {
        match self.take(key) {
            Some((key, Setting::List(_) | Setting::Value(_))) => Err(Error::new(key.span(), "this takes no value")),
            setting => Ok(setting.is_some()),
        }
    }

    pub(crate) fn value(&mut self, key: &str) -> Result<Option<Expr>> {
        match self.take(key) {
            None => Ok(None),
            Some((_, Setting::Value(value))) => Ok(Some(ungrouped(*value))),
            Some((key, _)) => Err(Error::new(key.span(), format!("expected `{key} = ...`"))),
        }
    }

    pub(crate) fn string(&mut self, key: &str) -> Result<Option<LitStr>> {
        self.value(key)?
            .map(|value| as_string(&value).ok_or_else(|| Error::new_spanned(value, "expected a string")))
            .transpose()
    }

    pub(crate) fn list<T: Parse>(&mut self, key: &str) -> Result<Vec<T>> {
        match self.take(key) {
            None => Ok(Vec::new()),
            Some((_, Setting::List(tokens))) => {
                Ok(syn::parse::Parser::parse2(Punctuated::<T, Token![,]>::parse_terminated, tokens)?
                    .into_iter()
                    .collect())
            }
            Some((key, _)) => Err(Error::new(key.span(), format!("expected `{key}(...)`"))),
        }
    }

    /// The expression of `default(...)`, or `Default::default()` for a bare `default`.
    pub(crate) fn default(&mut self) -> Result<Option<TokenStream>> {
        match self.take("default") {
            None => Ok(None),
            Some((_, Setting::Present)) => Ok(Some(quote::quote!(::core::default::Default::default()))),
            Some((_, Setting::List(tokens))) => Ok(Some(tokens)),
            Some((key, _)) => Err(Error::new(key.span(), "expected `default` or `default(value)`")),
        }
    }

    pub(crate) fn finish(self) -> Result<()> {
        match (self.name, self.settings.first()) {
            (Some(name), _) => Err(Error::new(name.span(), "no name is expected here")),
            (_, Some((key, _))) => Err(Error::new(key.span(), format!("`{key}` is unknown here, or is given twice"))),
            _ => Ok(()),
        }
    }
}

/// `macro_rules!` wraps what it substitutes in invisible brackets.
fn ungrouped(value: Expr) -> Expr {
    match value {
        Expr::Group(group) => ungrouped(*group.expr),
        value => value,
    }
}

pub(crate) fn as_string(value: &Expr) -> Option<LitStr> {
    match value {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.clone()),
        _ => None,
    }
}

pub(crate) fn is_word(value: &Expr, word: &str) -> bool {
    matches!(value, Expr::Path(path) if path.path.is_ident(word))
}

/// The last name in a type's path, and its first type argument.
pub(crate) fn head(ty: &Type) -> (String, Option<&Type>) {
    let segment = match ty {
        Type::Group(group) => return head(&group.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    };
    let argument = segment.and_then(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        }),
        _ => None,
    });
    (segment.map(|segment| segment.ident.to_string()).unwrap_or_default(), argument)
}

/// The given documentation or, if there is none, `fallback`.
pub(crate) fn docs_or(attributes: &[Attribute], fallback: &str) -> TokenStream {
    let docs: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).collect();
    if docs.is_empty() { quote::quote!(#[doc = #fallback]) } else { quote::quote!(#(#docs)*) }
}

/// A field's name in the text.
pub(crate) fn text_name(field: &Ident, given: Option<LitStr>, camel_case: bool) -> String {
    let name = field.unraw().to_string();
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
    match given {
        Some(given) => given.value(),
        None if camel_case => name
            .split('_')
            .enumerate()
            .map(|(at, word)| if at == 0 { word.to_owned() } else { capitalised(word) })
            .collect(),
        None => name,
    }
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (at, letter) in name.char_indices() {
        if at > 0 && letter.is_uppercase() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

pub(crate) fn named_fields(item: &syn::ItemStruct) -> Result<impl Iterator<Item = (&Ident, &syn::Field)>> {
    if matches!(item.fields, syn::Fields::Unnamed(_)) || !item.generics.params.is_empty() {
        return Err(Error::new(item.ident.span(), "expected a struct with named fields and no generics"));
    }
    Ok(item.fields.iter().filter_map(|field| Some((field.ident.as_ref()?, field))))
}
