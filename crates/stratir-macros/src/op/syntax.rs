//! Compiles an op's format into the steps that the shared parser and printer follow.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::LitStr;

use super::Definition;
use super::fields::{Arity, Field, Sort};
use crate::format::{self, Checked, Kind, Piece, Spacing, only};

pub(super) struct Compiler<'a> {
    pub(super) definition: &'a Definition,
    pub(super) span: Span,
    spacing: Spacing,
    /// The fields whose values the format gives, and those whose types it gives.
    shown: Vec<&'a Field>,
    typed: Vec<&'a Field>,
    has_dictionary: bool,
    /// The anchors of the optional group being compiled, if there is one.
    anchors: Option<Vec<TokenStream>>,
}

pub(super) fn compile(definition: &Definition, format: &LitStr) -> Checked<(TokenStream, Vec<String>)> {
    let pieces = format::parse(&format.value())?;
    let (shown, typed) = Default::default();
    let mut compiler = Compiler {
        definition,
        span: format.span(),
        spacing: Spacing::START,
        shown,
        typed,
        has_dictionary: false,
        anchors: None,
    };
    let steps = compiler.sequence(&pieces)?;
    let is_missing =
        |field: &&Field| !matches!(field.sort, Sort::Result | Sort::Property) && !contains(&compiler.shown, field);
    if let Some(field) = definition.fields.0.iter().find(is_missing) {
        return Err(format!("the format does not show `${}`", field.ident));
    }
    if !compiler.has_dictionary {
        return Err("the format needs `attr-dict`, for the attributes that it does not name".into());
    }
    super::ambiguity::check(&definition.fields, &pieces)?;
    let inferred = compiler.inferred_types()?;
    let properties = compiler.shown.iter().filter(|field| field.sort == Sort::Property).map(|field| field.name.clone());
    Ok((quote!(__::Syntax::Format { steps: &[#(#steps),*], inferred: &[#(#inferred),*] }), properties.collect()))
}

fn contains(fields: &[&Field], field: &Field) -> bool {
    fields.iter().any(|other| other.ident == field.ident)
}

impl<'a> Compiler<'a> {
    fn inferred_types(&self) -> Checked<Vec<TokenStream>> {
        let order = self.definition.inference_order(self.typed.clone()).into_iter();
        let entry = |(field, source): (&Field, Option<&Field>)| {
            let (group, name, constraint) = (field.group(), &field.ident, &field.argument);
            let problem = format!("the format needs `type(${name})`, since nothing else decides that type");
            if field.sort == Sort::Result && field.arity != Arity::One || source.is_none() && field.tie.is_some() {
                return Err(problem);
            }
            let by_constraint = quote_spanned! {self.span=> {
                assert!(<#constraint as ::stratir::constraints::TypeConstraint>::ONLY.is_some(), #problem);
                __::Inference::Constraint
            }};
            let source = source.map_or(by_constraint, Field::as_source);
            Ok(quote!((#group, #source)))
        };
        order
            .filter(|(field, _)| !(field.sort == Sort::Result && self.definition.infers_results()))
            .map(entry)
            .collect()
    }

    pub(super) fn field(&self, name: &str) -> Checked<&'a Field> {
        self.definition.fields.find(name).ok_or_else(|| format!("the op has no field `{name}`"))
    }

    /// Records that the format gives the value, or the type, of `field`.
    pub(super) fn cover(&mut self, field: &'a Field, as_type: bool, is_anchor: bool) -> Checked<()> {
        let (name, index) = (&field.ident, field.index);
        if as_type && !field.has_type() || !as_type && field.sort == Sort::Result {
            return Err(format!(
                "`${name}` {}",
                if as_type { "is not an operand or result" } else { "is a result, so only its type can be shown" }
            ));
        }
        let covered = if as_type { &mut self.typed } else { &mut self.shown };
        if contains(covered, field) {
            return Err(format!("the format shows {}`${name}` twice", if as_type { "the type of " } else { "" }));
        }
        covered.push(field);
        match &mut self.anchors {
            None if is_anchor => return Err(format!("`${name}^` is an anchor, but is in no optional group")),
            Some(_) if !field.may_be_absent() => {
                return Err(format!("`${name}` is always there, so it cannot be in an optional group"));
            }
            Some(anchors) if is_anchor => anchors.push(match field.sort {
                Sort::Property => quote!(__::Anchor::Property(#index)),
                Sort::Region => quote!(__::Anchor::Region(#index)),
                Sort::Successor => quote!(__::Anchor::Successor(#index)),
                _ => {
                    let group = field.group();
                    quote!(__::Anchor::Values(#group))
                }
            }),
            _ => {}
        }
        Ok(())
    }

    fn sequence(&mut self, pieces: &[Piece]) -> Checked<Vec<TokenStream>> {
        let mut steps = Vec::new();
        pieces.iter().try_for_each(|piece| self.piece(&piece.kind, piece.is_anchor, false, &mut steps))?;
        Ok(steps.into_iter().map(|step| quote!(__::Step::#step)).collect())
    }

    fn spaced(&mut self, steps: &mut Vec<TokenStream>, step: TokenStream) {
        steps.extend(self.spacing.field().then(|| quote!(Space)));
        steps.push(step);
    }

    fn piece(&mut self, kind: &Kind, is_anchor: bool, qualified: bool, steps: &mut Vec<TokenStream>) -> Checked<()> {
        match kind {
            Kind::Literal(text) if text.ends_with(['\n', 'n']) && kind.is_whitespace() => steps.push(quote!(Newline)),
            Kind::Literal(text) if kind.is_whitespace() => {
                self.spacing.explicit(!text.is_empty());
                steps.extend((!text.is_empty()).then(|| quote!(Space)));
            }
            Kind::Literal(text) => {
                steps.extend(self.spacing.literal(text).then(|| quote!(Space)));
                steps.push(quote!(Literal(#text)));
            }
            Kind::Variable(name) => self.variable(self.field(name)?, is_anchor, qualified, steps)?,
            Kind::Optional { present, absent } => steps.push(self.optional(present, absent, false)?),
            Kind::Directive { name, target, arguments } => match (name.as_str(), &arguments[..]) {
                ("attr-dict" | "attr-dict-with-keyword", _) => {
                    if std::mem::replace(&mut self.has_dictionary, true) || self.anchors.is_some() {
                        return Err("`attr-dict` comes once, and in no optional group".into());
                    }
                    let keyword = name != "attr-dict";
                    self.spacing.dictionary();
                    steps.push(quote!(Dictionary { keyword: #keyword }));
                }
                ("operands", _) => {
                    self.all(Sort::Operand, false, is_anchor)?;
                    self.spaced(steps, quote!(Names(__::Group::Operands)));
                }
                ("regions" | "successors", _) => {
                    let sort = if name == "regions" { Sort::Region } else { Sort::Successor };
                    for (at, field) in self.definition.fields.of(sort).into_iter().enumerate() {
                        if at > 0 {
                            self.piece(&Kind::Literal(",".into()), false, false, steps)?;
                        }
                        self.variable(field, is_anchor, false, steps)?;
                    }
                }
                ("qualified", [inner]) => {
                    let inner = only(name, inner)?;
                    self.piece(&inner.kind, is_anchor || inner.is_anchor, true, steps)?;
                }
                ("type", [inner]) => {
                    let group = self.types(only(name, inner)?, is_anchor)?;
                    self.spaced(steps, quote!(Types { group: #group, qualified: #qualified }));
                }
                ("functional-type", [inputs, results]) => {
                    let (inputs, results) =
                        (self.types(only(name, inputs)?, is_anchor)?, self.types(only(name, results)?, is_anchor)?);
                    self.spaced(steps, quote!(FunctionalType(#inputs, #results)));
                }
                ("oilist", clauses) => {
                    let clauses =
                        clauses.iter().map(|clause| self.optional(clause, &[], true)).collect::<Checked<Vec<_>>>()?;
                    steps.push(quote!(Clauses(&[#(__::Step::#clauses),*])));
                }
                ("custom", arguments) => {
                    let step = self.custom(target.as_deref().unwrap_or_default(), arguments, is_anchor)?;
                    self.spaced(steps, step);
                }
                _ => return Err(format!("`{name}` cannot be used here, or with these arguments")),
            },
        }
        Ok(())
    }

    fn variable(
        &mut self,
        field: &'a Field,
        is_anchor: bool,
        qualified: bool,
        steps: &mut Vec<TokenStream>,
    ) -> Checked<()> {
        let (name, index) = (&field.ident, field.index);
        self.cover(field, false, is_anchor)?;
        let step = match field.sort {
            Sort::Property if field.is_flag() && self.anchors.is_some() => {
                steps.push(quote!(SetFlag(#index)));
                return Ok(());
            }
            Sort::Property if field.arity == Arity::Optional && field.default.is_none() && self.anchors.is_none() => {
                return Err(format!(
                    "`${name}` may be absent, so it needs an optional group, as in (`keyword` ${name}^)?"
                ));
            }
            Sort::Property => quote!(Property { index: #index, qualified: #qualified }),
            Sort::Region => quote!(Region(#index)),
            Sort::Successor => quote!(Successor(#index)),
            _ if field.arity == Arity::Groups => {
                return Err(format!("`${name}` is a list of lists, which needs `custom<...>`"));
            }
            _ => quote!(Names(__::Group::Operand(#index))),
        };
        self.spaced(steps, step);
        Ok(())
    }

    fn all(&mut self, sort: Sort, as_type: bool, is_anchor: bool) -> Checked<()> {
        if self.definition.fields.list_count(sort) > 1 && !(as_type && sort == Sort::Operand) {
            return Err("one list of all operands or results cannot tell several lists apart; name each field".into());
        }
        self.definition.fields.of(sort).into_iter().try_for_each(|field| self.cover(field, as_type, is_anchor))
    }

    fn types(&mut self, piece: &Piece, is_anchor: bool) -> Checked<TokenStream> {
        let is_anchor = is_anchor || piece.is_anchor;
        match &piece.kind {
            Kind::Variable(name) => {
                let field = self.field(name)?;
                self.cover(field, true, is_anchor).map(|()| field.group())
            }
            Kind::Directive { name, .. } if name == "operands" => {
                self.all(Sort::Operand, true, is_anchor).map(|()| quote!(__::Group::Operands))
            }
            Kind::Directive { name, .. } if name == "results" => {
                self.all(Sort::Result, true, is_anchor).map(|()| quote!(__::Group::Results))
            }
            _ => Err("a type is that of a field, of `operands` or of `results`".into()),
        }
    }

    /// A clause of an `oilist` is an optional group in which each field is an anchor.
    fn optional(&mut self, present: &[Piece], absent: &[Piece], is_clause: bool) -> Checked<TokenStream> {
        if is_clause && !matches!(present.first(), Some(Piece { kind: Kind::Literal(_), .. })) {
            return Err("each clause of `oilist` starts with a keyword".into());
        }
        let outer = self.anchors.replace(Vec::new());
        let mut steps = Vec::new();
        present
            .iter()
            .try_for_each(|piece| self.piece(&piece.kind, piece.is_anchor || is_clause, false, &mut steps))?;
        let anchors = std::mem::replace(&mut self.anchors, outer).unwrap_or_default();
        if anchors.is_empty() {
            return Err("an optional group needs a field marked with `^`, which decides whether it is printed".into());
        }
        let absent = self.sequence(absent)?;
        Ok(quote!(Optional { anchors: &[#(#anchors),*], present: &[#(__::Step::#steps),*], absent: &[#(#absent),*] }))
    }
}
