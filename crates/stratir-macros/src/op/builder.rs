//! An op's builder: `build` takes what the op cannot do without, and a setter takes each of the rest.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Definition;
use super::fields::{Arity, Field, Sort};
use crate::options::head;

/// The constraints that are known, without a `#[default]`, to allow one type.
const SINGLE_TYPES: [&str; 9] = ["I1", "I8", "I16", "I32", "I64", "Signless", "Index", "F32", "F64"];

/// How the builder holds one field.
struct Slot {
    stored: TokenStream,
    input: TokenStream,
    /// Turns the input, which has the field's name, into what is stored.
    convert: TokenStream,
    /// Hands what is stored to `state`. A single result's type is in a [local](local_type) by then.
    emit: TokenStream,
    is_required: bool,
}

/// The variable that holds the type of a single result.
fn local_type(field: &Field) -> Ident {
    format_ident!("type_of_{}", field.index)
}

fn slot(field: &Field, is_inferred: bool) -> Option<Slot> {
    let (name, kind, index) = (&field.ident, &field.argument, usize::from(field.index));
    let (item, add) = match field.sort {
        Sort::Operand => (quote!(::stratir::Value), quote!(operands)),
        Sort::Result => (quote!(::stratir::Type), quote!(results)),
        Sort::Successor => (quote!(::stratir::Block), quote!(successors)),
        _ => (field.value_type(), TokenStream::new()),
    };
    let (one, into) = match head(kind).0.as_str() {
        "Attribute" | "Type" | "TypeOf" if field.sort == Sort::Property => {
            (quote!(impl Into<#item>), quote!(#name.into()))
        }
        _ if field.sort == Sort::Result => (quote!(impl Into<#item>), quote!(#name.into())),
        _ => (item.clone(), quote!(#name)),
    };
    let optional =
        |input, convert, emit, is_required| Slot { stored: quote!(Option<#item>), input, convert, emit, is_required };
    let maybe = || (quote!(impl Into<Option<#item>>), quote!(#name.into()));
    let property = quote!(state.property::<#kind>(#index, self.#name););
    let local = local_type(field);
    let single_result = quote!(state.results(#index, &[#local]););
    Some(match (field.sort, field.arity) {
        (Sort::Region, Arity::One) => return None,
        (Sort::Region, _) => Slot {
            stored: quote!(usize),
            input: quote!(usize),
            convert: quote!(#name),
            emit: quote!(state.more_regions(self.#name);),
            is_required: true,
        },
        (Sort::Property, _) if field.is_flag() => optional(quote!(bool), quote!(#name.then_some(())), property, false),
        (Sort::Property, Arity::One) => optional(one, quote!(Some(#into)), property, field.default.is_none()),
        (Sort::Property, _) => optional(maybe().0, maybe().1, property, false),
        (_, Arity::One) if is_inferred => optional(one, quote!(Some(#into)), single_result, false),
        (_, Arity::One) => Slot {
            stored: item,
            input: one,
            convert: into,
            emit: if field.sort == Sort::Result { single_result } else { quote!(state.#add(#index, &[self.#name]);) },
            is_required: true,
        },
        (_, Arity::Optional) => {
            optional(maybe().0, maybe().1, quote!(state.#add(#index, self.#name.as_slice());), false)
        }
        (_, Arity::Many) => Slot {
            stored: quote!(Vec<#item>),
            input: quote!(impl IntoIterator<Item = #item>),
            convert: quote!(#name.into_iter().collect()),
            emit: quote!(state.#add(#index, &self.#name);),
            is_required: field.default.is_none(),
        },
        (_, Arity::Groups) => Slot {
            stored: quote!(Vec<Vec<#item>>),
            input: quote!(Vec<Vec<#item>>),
            convert: quote!(#name),
            emit: quote!(state.operand_groups(#index, &self.#name);),
            is_required: field.default.is_none(),
        },
    })
}

impl Definition {
    /// The results whose types the builder works out, each after those that it follows, with the type that it follows.
    fn built_inferences(&self) -> Vec<(&Field, TokenStream)> {
        let outline = self.outline();
        let order = outline.inference_order(outline.of(Sort::Operand).collect()).into_iter().map(|(field, source)| {
            (self.fields.outlined_as(field), source.map(|source| self.fields.outlined_as(source)))
        });
        let singles = order.filter(|(field, _)| field.arity == Arity::One);
        let by_constraint = |field: &Field| {
            let (index, is_single) =
                (usize::from(field.index), SINGLE_TYPES.contains(&head(&field.argument).0.as_str()));
            (is_single || field.default.is_some()).then(|| quote!(state.only_type(#index)))
        };
        let by_source = |source: &Field| {
            let (name, local, index) = (&source.ident, local_type(source), usize::from(source.index));
            match source.sort {
                Sort::Operand => quote!(Some(self.#name.ty(ir))),
                Sort::Result => quote!(Some(#local)),
                _ => quote!(state.property_type(#index)),
            }
        };
        singles
            .filter_map(|(field, source)| Some((field, source.map(by_source).or_else(|| by_constraint(field))?)))
            .collect()
    }

    /// Statements that put the type of each single result into its local.
    fn result_types(&self, inferences: &[(&Field, TokenStream)]) -> TokenStream {
        let is_given = |field: &&Field| {
            field.arity == Arity::One && !inferences.iter().any(|(inferred, _)| inferred.ident == field.ident)
        };
        let given = self.fields.of(Sort::Result).into_iter().filter(is_given).map(|field| {
            let (name, local) = (&field.ident, local_type(field));
            quote!(let #local = self.#name;)
        });
        let inferred = inferences.iter().map(|(field, source)| {
            let (name, local, index) = (&field.ident, local_type(field), usize::from(field.index));
            // A closure would hide the caller's line from a panic.
            quote!(let #local = match self.#name { Some(ty) => ty, None => state.derive(#index, #source) };)
        });
        given.chain(inferred).collect()
    }

    /// The builder's struct, and the impls that go in the op's private scope.
    pub(super) fn builder(&self) -> (TokenStream, TokenStream) {
        let (op, visibility, builder) = (&self.item.ident, &self.item.vis, format_ident!("{}Builder", self.item.ident));
        let inferences = self.built_inferences();
        let (mut members, mut arguments, mut initial, mut setters, mut emits) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut result_emits = Vec::new();
        for field in self
            .fields
            .0
            .iter()
            .filter(|field| !(field.is_implicit || field.sort == Sort::Result && self.infers_results()))
        {
            let is_inferred = inferences.iter().any(|(inferred, _)| inferred.ident == field.ident);
            let (Some(Slot { stored, input, convert, emit, is_required }), name) =
                (slot(field, is_inferred), &field.ident)
            else {
                continue;
            };
            members.push(quote!(#name: #stored));
            if field.sort == Sort::Result {
                result_emits.push(emit)
            } else {
                emits.push(emit)
            }
            if is_required {
                arguments.push(quote!(#name: #input));
                initial.push(quote!(#name: #convert));
                continue;
            }
            let (setter, doc) = match field.sort {
                Sort::Result => (format_ident!("{name}_type"), format!("Gives the type of `{}`.", field.name)),
                _ => (name.clone(), format!("Gives `{}`.", field.name)),
            };
            initial.push(quote!(#name: ::core::default::Default::default()));
            setters.push(quote!(#[doc = #doc] #[inline] pub fn #setter(mut self, #name: #input) -> Self { self.#name = #convert; self }));
        }
        let results = if self.infers_results() {
            quote!(state.infer_results();)
        } else {
            let types = self.result_types(&inferences);
            quote!(#types #(#result_emits)*)
        };
        let doc = format!("Describes a new [`{op}`], for the rewriter to create.");
        let declaration = quote! {
            #[doc = #doc]
            #[must_use = "pass it to `Rewriter::create`"]
            #visibility struct #builder { #(#members),* }

            impl ::core::fmt::Debug for #builder {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.debug_struct(stringify!(#builder)).finish_non_exhaustive()
                }
            }
        };
        let impls = quote! {
            impl #op {
                /// Starts to describe a new op, with all that has no default. A result is given by its type.
                #[inline]
                pub fn build(#(#arguments),*) -> #builder {
                    #builder { #(#initial),* }
                }
            }

            impl #builder { #(#setters)* }

            impl ::stratir::Build for #builder {
                type Op = #op;

                #[inline]
                #[track_caller]
                fn into_state(self, ir: &::stratir::Ir) -> ::stratir::OpState {
                    __::stored_state(self, ir)
                }

                #[inline]
                #[track_caller]
                fn store_in(self, ir: &::stratir::Ir, state: &mut ::stratir::OpState) {
                    #[allow(unused_mut, unused_variables)]
                    let mut state = __::StateBuilder::new::<#op>(ir, state);
                    #(#emits)*
                    #results
                }

                #[inline]
                fn wrap(op: ::stratir::Op) -> #op {
                    #op(op)
                }
            }
        };
        (declaration, impls)
    }
}
