//! `custom<Name>(...)` in an op's format: the glue around the user's `parse_name` and `print_name`.
//!
//! `parse_name(parser, refs...)` returns the value of each argument that is not a `ref(...)`, as a tuple if there are
//! several. `print_name(printer, arguments...)` takes them all.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use stratir_format::{Checked, HookArgument};

use super::fields::{Arity, Field, Sort};
use super::{Definition, syntax};
use crate::options::snake_case;

/// The expression that reads a field's types from `op`.
fn printed_types(field: &Field) -> TokenStream {
    let name = &field.ident;
    match field.arity {
        Arity::One => quote!(op.#name(ir).ty(ir)),
        Arity::Optional => quote!(op.#name(ir).map(|value| value.ty(ir))),
        Arity::Many => quote!(op.#name(ir).types().collect::<Vec<_>>()),
        Arity::Groups => quote!(op.#name(ir).iter().map(|group| group.types().collect()).collect::<Vec<Vec<_>>>()),
    }
}

/// A slice of what the hook returned as `parsed`.
fn as_slice(field: &Field, parsed: &syn::Ident) -> TokenStream {
    match field.arity {
        Arity::One => quote!(&[#parsed]),
        Arity::Optional | Arity::Many => quote!(#parsed.as_slice()),
        Arity::Groups => quote!(&#parsed.concat()),
    }
}

/// The statement that gives the parser what the hook returned for a field.
fn store(field: &Field, parsed: &syn::Ident) -> TokenStream {
    let (index, kind, slice) = (field.index, &field.argument, as_slice(field, parsed));
    match field.sort {
        Sort::Property if field.is_flag() => quote!(parser.give_property::<#kind>(#index, #parsed.then_some(()));),
        Sort::Property if field.arity == Arity::Optional => {
            quote!(parser.give_property::<#kind>(#index, #parsed.into());)
        }
        Sort::Property => quote!(parser.give_property::<#kind>(#index, Some(#parsed));),
        Sort::Successor => quote!(parser.give_successors(#index, #slice);),
        // Regions join the op as they are read.
        Sort::Region => quote!(let _ = #parsed;),
        _ if field.arity == Arity::Groups => quote!(parser.give_name_groups(#index, &#parsed);),
        _ => quote!(parser.give_names(#index, #slice);),
    }
}

impl Definition {
    pub(super) fn custom(&self, hook: &str, arguments: &[HookArgument<'_>], span: Span) -> Checked<TokenStream> {
        let (mut references, mut outputs, mut stores, mut printed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &HookArgument { field, is_type, is_reference } in arguments {
            let (group, field) = (syntax::group(field.group()), self.fields.outlined_as(field));
            let parsed = format_ident!("parsed_{}", outputs.len());
            let (getter, index, kind) = (&field.ident, field.index, &field.argument);
            printed.push(if is_type { printed_types(field) } else { quote!(op.#getter(ir)) });
            if is_reference {
                references.push(match (is_type, field.sort, field.arity) {
                    (true, _, Arity::One) => quote!(parser.given_type(#group)?),
                    (false, Sort::Property, _) => quote!(parser.given_property::<#kind>(#index)),
                    _ => return Err("`ref` takes a property, or the type of a single operand or result".into()),
                });
                continue;
            }
            let slice = as_slice(field, &parsed);
            stores.push(if is_type { quote!(parser.give_types(#group, #slice);) } else { store(field, &parsed) });
            outputs.push(parsed);
        }
        let [parse, print] = ["parse", "print"].map(|verb| format_ident!("{verb}_{}", snake_case(hook), span = span));
        let (op, names) =
            (&self.item.ident, (0..references.len()).map(|at| format_ident!("reference_{at}")).collect::<Vec<_>>());
        Ok(quote!(__::SyntaxHooks {
            parse: |parser| {
                #(let #names = #references;)*
                #[allow(unused_parens)]
                let (#(#outputs),*) = #parse(parser, #(#names),*)?;
                #(#stores)*
                Ok(())
            },
            print: |op, printer| {
                #[allow(unused_variables)]
                let (op, ir) = (#op(op), printer.ir());
                #print(printer, #(#printed),*)
            },
        }))
    }
}
