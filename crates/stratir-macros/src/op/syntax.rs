//! An op's format, as the static steps that the shared parser and printer follow.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use stratir_format::{Anchor, Checked, Compiled, Group, Inference, OptionalSteps, Step};
use syn::LitStr;

use super::Definition;

/// The op's `Syntax`, and the names of the properties that it shows outside the dictionary.
pub(super) fn compile(definition: &Definition, format: &LitStr) -> Checked<(TokenStream, Vec<String>)> {
    let (outline, span) = (definition.outline(), format.span());
    let ends_block = definition.has_trait("Terminator") || definition.has_trait("ReturnLike");
    let compiled = stratir_format::compile(&outline, &format.value(), ends_block, &|hook, arguments| {
        definition.custom(hook, arguments, span)
    })?;
    let inferred = compiled.inferred.iter().map(|&(field, source)| {
        let (constraint, problem) =
            (&definition.fields.outlined_as(field).argument, Compiled::<()>::missing_type(field));
        let by_constraint = quote_spanned! {span=> {
            assert!(<#constraint as ::stratir::constraints::TypeConstraint>::ONLY.is_some(), #problem);
            __::Inference::Constraint
        }};
        let (group, source) =
            (group(field.group()), source.map_or(by_constraint, |source| inference(source.as_source())));
        quote!((#group, #source))
    });
    let (steps, inferred) = (steps(&compiled.steps), held(inferred));
    let properties = compiled.shown_properties.iter().map(|field| definition.fields.outlined_as(field).name.clone());
    Ok((quote!(__::Syntax::Format { steps: #steps, inferred: #inferred }), properties.collect()))
}

pub(super) fn held(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    quote!(__::Held::Static(&[#(#items),*]))
}

pub(super) fn group(group: Group) -> TokenStream {
    match group {
        Group::Operand(index) => quote!(__::Group::Operand(#index)),
        Group::Result(index) => quote!(__::Group::Result(#index)),
        Group::Operands => quote!(__::Group::Operands),
        Group::Results => quote!(__::Group::Results),
    }
}

pub(super) fn inference(inference: Inference) -> TokenStream {
    match inference {
        Inference::None => quote!(__::Inference::None),
        Inference::Constraint => quote!(__::Inference::Constraint),
        Inference::Operand(index) => quote!(__::Inference::Operand(#index)),
        Inference::Result(index) => quote!(__::Inference::Result(#index)),
        Inference::Property(index) => quote!(__::Inference::Property(#index)),
    }
}

fn anchor(anchor: &Anchor) -> TokenStream {
    match *anchor {
        Anchor::Values(values) => {
            let values = group(values);
            quote!(__::Anchor::Values(#values))
        }
        Anchor::Property(index) => quote!(__::Anchor::Property(#index)),
        Anchor::Region(index) => quote!(__::Anchor::Region(#index)),
        Anchor::Successor(index) => quote!(__::Anchor::Successor(#index)),
    }
}

fn optional(group: &OptionalSteps<TokenStream>) -> TokenStream {
    let (anchors, present, absent) =
        (held(group.anchors.iter().map(anchor)), steps(&group.present), steps(&group.absent));
    quote!(__::OptionalSteps { anchors: #anchors, present: #present, absent: #absent })
}

fn steps(steps: &[Step<TokenStream>]) -> TokenStream {
    held(steps.iter().map(step).map(|step| quote!(__::Step::#step)))
}

fn step(step: &Step<TokenStream>) -> TokenStream {
    match step {
        Step::Space => quote!(Space),
        Step::Newline => quote!(Newline),
        Step::Literal(text) => {
            let text = &**text;
            quote!(Literal(__::Held::Static(#text)))
        }
        Step::Names(values) => {
            let values = group(*values);
            quote!(Names(#values))
        }
        Step::Types { group: values, qualified } => {
            let values = group(*values);
            quote!(Types { group: #values, qualified: #qualified })
        }
        Step::FunctionalType(inputs, results) => {
            let (inputs, results) = (group(*inputs), group(*results));
            quote!(FunctionalType(#inputs, #results))
        }
        Step::Property { index, qualified } => quote!(Property { index: #index, qualified: #qualified }),
        Step::SetFlag(index) => quote!(SetFlag(#index)),
        Step::Region(index) => quote!(Region(#index)),
        Step::Successor(index) => quote!(Successor(#index)),
        Step::Dictionary { keyword } => quote!(Dictionary { keyword: #keyword }),
        Step::Optional(group) => {
            let group = optional(group);
            quote!(Optional(__::Held::Static(&#group)))
        }
        Step::Clauses(clauses) => {
            let clauses = held(clauses.iter().map(optional));
            quote!(Clauses(#clauses))
        }
        Step::Custom(hooks) => quote!(Custom(#hooks)),
    }
}
