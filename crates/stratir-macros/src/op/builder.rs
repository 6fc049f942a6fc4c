//! An op's builder: `build` takes what the op cannot do without, and a setter takes each of the rest.

use proc_macro2::TokenStream;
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
    /// Hands what is stored to `state`.
    emit: TokenStream,
    is_required: bool,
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
        (_, Arity::One) if is_inferred => {
            optional(one, quote!(Some(#into)), quote!(state.inferred_result(self.#name);), false)
        }
        (_, Arity::One) => Slot {
            stored: item,
            input: one,
            convert: into,
            emit: quote!(state.#add(&[self.#name]);),
            is_required: true,
        },
        (_, Arity::Optional) => optional(maybe().0, maybe().1, quote!(state.#add(self.#name.as_slice());), false),
        (_, Arity::Many) => Slot {
            stored: quote!(Vec<#item>),
            input: quote!(impl IntoIterator<Item = #item>),
            convert: quote!(#name.into_iter().collect()),
            emit: quote!(state.#add(&self.#name);),
            is_required: field.default.is_none(),
        },
        (_, Arity::Groups) => Slot {
            stored: quote!(Vec<Vec<#item>>),
            input: quote!(Vec<Vec<#item>>),
            convert: quote!(#name),
            emit: quote!(state.operand_groups(&self.#name);),
            is_required: field.default.is_none(),
        },
    })
}

impl Definition {
    /// The results whose types the builder works out, and from what.
    fn built_inferences(&self) -> Vec<(&Field, TokenStream)> {
        let order = self.inference_order(self.fields.of(Sort::Operand));
        let singles = order.into_iter().filter(|(field, _)| field.arity == Arity::One);
        let by_constraint =
            |field: &Field| field.default.is_some() || SINGLE_TYPES.contains(&head(&field.argument).0.as_str());
        let inference = |field, source: Option<&Field>| {
            source.map(Field::as_source).or_else(|| by_constraint(field).then(|| quote!(__::Inference::Constraint)))
        };
        singles.filter_map(|(field, source)| Some((field, inference(field, source)?))).collect()
    }

    /// The builder's struct, and the impls that go in the op's private scope.
    pub(super) fn builder(&self) -> (TokenStream, TokenStream) {
        let (op, visibility, builder) = (&self.item.ident, &self.item.vis, format_ident!("{}Builder", self.item.ident));
        let inferences = self.built_inferences();
        let (mut members, mut arguments, mut initial, mut setters, mut emits) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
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
            emits.push(emit);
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
        let (indices, sources): (Vec<_>, Vec<_>) =
            inferences.iter().map(|(field, source)| (field.index, source)).unzip();
        let finish = if self.infers_results() {
            quote!(finish_by_interface())
        } else {
            quote!(finish(&[#((#indices, #sources)),*]))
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
                    let mut state = __::StateBuilder::new::<#op>(ir);
                    #(#emits)*
                    state.#finish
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
