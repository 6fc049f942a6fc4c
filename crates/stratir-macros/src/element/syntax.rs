//! Compiles the format of a type or attribute into its parser and printer.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use stratir_format::grammar::{self, Kind, Piece, only};
use stratir_format::{Checked, Spacing, is_opening};
use syn::{Ident, LitStr};

use super::groups::{Opening, first_literals, parameter_count};
use super::{Definition, Parameter};
use crate::options::snake_case;

#[derive(Default)]
struct Code {
    parse: TokenStream,
    print: TokenStream,
}

struct Compiler<'a> {
    definition: &'a Definition,
    span: Span,
    spacing: Spacing,
    shown: Vec<&'a Parameter>,
    /// The optional group that is being compiled, if there is one.
    group: Option<Group>,
    /// Whether the format has an optional group. Then only the printer knows whether a bracket has just been opened, and
    /// so whether a space is wanted. It keeps that in the variable `after_opening`.
    has_groups: bool,
    /// The literals that can follow the piece being compiled.
    next_literals: Vec<String>,
}

struct Group {
    has_anchor: bool,
    /// Whether it holds several parameters, so that it may be printed while one of them is `None`.
    is_shared: bool,
}

/// The variable that holds a parameter once it is parsed.
fn slot(parameter: &Parameter) -> Ident {
    format_ident!("parsed_{}", parameter.ident)
}

fn is_present(Parameter { ident, default, .. }: &Parameter) -> TokenStream {
    default.as_ref().map_or(quote!(true), |default| quote!(data.#ident != #default))
}

pub(super) fn compile(definition: &Definition, format: &LitStr) -> Checked<(TokenStream, TokenStream)> {
    let pieces = grammar::parse(&format.value())?;
    let has_groups = pieces.iter().any(|piece| matches!(piece.kind, Kind::Optional { .. }));
    let mut compiler = Compiler {
        definition,
        span: format.span(),
        spacing: Spacing::START,
        shown: Vec::new(),
        group: None,
        has_groups,
        next_literals: Vec::new(),
    };
    let Code { parse, print } = compiler.sequence(&pieces)?;
    definition.check_ambiguity(&pieces)?;
    let (handle, data, parameters) = (&definition.handle, &definition.data, &definition.parameters);
    if let Some(missing) = parameters.iter().find(|parameter| !parameter.is_self_type && !compiler.has_shown(parameter))
    {
        return Err(format!("the format does not show `${}`", missing.ident));
    }
    let member = |parameter: &Parameter| {
        let (name, key, slot) = (&parameter.ident, &parameter.key, slot(parameter));
        match &parameter.default {
            _ if parameter.is_self_type => quote!(#name: #slot.unwrap_or_else(|| __::parsed_self_type(parser))),
            Some(default) => quote!(#name: #slot.unwrap_or_else(|| #default)),
            None => quote!(#name: __::required(parser, end_of_struct, #slot, #key)?),
        }
    };
    let (members, slots, types) =
        (parameters.iter().map(member), parameters.iter().map(slot), parameters.iter().map(|parameter| &parameter.ty));
    let verify = definition.verify.iter();
    let parse = quote! {
        let (context, start) = (parser.context(), parser.position());
        #[allow(unused_assignments)]
        let mut end_of_struct = start;
        #(let mut #slots: Option<#types> = None;)*
        #parse
        let id = __::intern(context, &DEFINITION, #data { #(#members),* });
        #(#verify(#handle(__::RawElement::from_id(id)), context).map_err(|problem| parser.error_at(start, problem))?;)*
        Ok(id)
    };
    let print = match has_groups {
        true => quote!(#[allow(unused_assignments)] { let mut after_opening = false; #print }),
        false => print,
    };
    let print = quote! {
        let context = printer.context();
        let data = __::parameters::<#data>(context, id);
        #print
    };
    Ok((parse, print))
}

impl<'a> Compiler<'a> {
    fn sequence(&mut self, pieces: &[Piece]) -> Checked<Code> {
        let mut code = Code::default();
        let after_all = std::mem::take(&mut self.next_literals);
        for (at, piece) in pieces.iter().enumerate() {
            self.next_literals = first_literals(&pieces[at + 1..], &after_all);
            self.piece(piece, &mut code)?;
        }
        self.next_literals = after_all;
        Ok(code)
    }

    fn has_shown(&self, parameter: &Parameter) -> bool {
        self.shown.iter().any(|shown| shown.ident == parameter.ident)
    }

    fn find(&self, piece: &Piece) -> Checked<&'a Parameter> {
        let Kind::Variable(name) = &piece.kind else { return Err("expected a `$parameter`".into()) };
        self.definition.parameter(name).ok_or_else(|| format!("there is no parameter `{name}`"))
    }

    fn cover(&mut self, parameter: &'a Parameter, is_anchor: bool) -> Checked<()> {
        let name = &parameter.ident;
        if self.has_shown(parameter) {
            return Err(format!("the format shows `${name}` twice"));
        }
        self.shown.push(parameter);
        match &mut self.group {
            Some(_) if parameter.default.is_none() => {
                Err(format!("`${name}` has no default, so it cannot be in an optional group"))
            }
            Some(group) => {
                group.has_anchor |= is_anchor;
                Ok(())
            }
            None if is_anchor => Err(format!("`${name}^` is an anchor, but is in no optional group")),
            _ => Ok(()),
        }
    }

    /// The parameters that a directive's arguments name, each with whether it is `qualified`.
    fn named(&self, directive: &str, arguments: &[Vec<Piece>]) -> Checked<Vec<(&'a Parameter, bool)>> {
        let mut named = Vec::new();
        for argument in arguments {
            let piece = only(directive, argument)?;
            match &piece.kind {
                Kind::Directive { name, .. } if name == "params" => named.extend(self.all()),
                Kind::Directive { name, arguments, .. } if name == "qualified" => {
                    named.extend(self.named(name, arguments)?.into_iter().map(|(parameter, _)| (parameter, true)));
                }
                _ => named.push((self.find(piece)?, false)),
            }
        }
        Ok(named)
    }

    fn all(&self) -> Vec<(&'a Parameter, bool)> {
        self.definition
            .parameters
            .iter()
            .filter(|parameter| !parameter.is_self_type)
            .map(|parameter| (parameter, false))
            .collect()
    }

    fn value(&mut self, (parameter, qualified): (&'a Parameter, bool), is_anchor: bool) -> Checked<Code> {
        self.cover(parameter, is_anchor)?;
        let (name, slot, print) =
            (&parameter.ident, slot(parameter), if qualified { quote!(print_qualified) } else { quote!(print) });
        Ok(Code {
            parse: quote!(#slot = Some(::stratir::define::Parameter::parse(parser)?);),
            print: quote!(::stratir::define::Parameter::#print(&data.#name, printer);),
        })
    }

    fn space(&mut self, code: &mut Code) {
        let is_wanted = self.spacing.field();
        self.print_space(is_wanted, false, code);
    }

    /// Prints the space before a piece, which may be an opening bracket.
    fn print_space(&self, is_wanted: bool, is_opening: bool, code: &mut Code) {
        if self.has_groups {
            code.print.extend(is_wanted.then(|| {
                quote!(if !after_opening {
                    printer.write(" ");
                })
            }));
            code.print.extend(quote!(after_opening = #is_opening;));
        } else {
            code.print.extend(is_wanted.then(|| quote!(printer.write(" ");)));
        }
    }

    fn literal(&mut self, text: &str, code: &mut Code) {
        let is_wanted = self.spacing.literal(text);
        self.print_space(is_wanted, is_opening(text), code);
        code.parse.extend(quote!(parser.expect(#text)?;));
        code.print.extend(quote!(printer.write(#text);));
    }

    fn list(&mut self, parameters: Vec<(&'a Parameter, bool)>, is_anchor: bool, code: &mut Code) -> Checked<()> {
        for (at, parameter) in parameters.into_iter().enumerate() {
            if self.group.is_none() && parameter.0.is("Option") {
                return Err(format!(
                    "`${}` may be absent, so it needs an optional group or `struct(...)`",
                    parameter.0.ident
                ));
            }
            if at > 0 {
                self.literal(",", code);
            }
            let mut spaced = Code::default();
            self.space(&mut spaced);
            let Code { parse, print } = self.value(parameter, is_anchor)?;
            spaced.print.extend(print);
            spaced.parse.extend(parse);
            let Code { parse, print } = self.unless_absent(parameter.0, spaced);
            code.parse.extend(parse);
            code.print.extend(print);
        }
        Ok(())
    }

    /// Lets no text stand for an `Option` whose group is printed even if it is `None`.
    fn unless_absent(&self, parameter: &Parameter, code: Code) -> Code {
        let is_shared = self.group.as_ref().is_some_and(|group| group.is_shared);
        if !(parameter.is("Option") && (is_shared || parameter.has_own_default)) {
            return code;
        }
        let (name, slot, Code { parse, print }) = (&parameter.ident, slot(parameter), code);
        // A comma parts the parameters of one directive.
        let followers = &self.next_literals;
        Code {
            parse: quote!(if parser.at(",") #(|| parser.at(#followers))* { #slot = Some(None); } else { #parse }),
            print: quote!(if data.#name.is_some() { #print }),
        }
    }

    fn piece(&mut self, piece: &Piece, code: &mut Code) -> Checked<()> {
        let is_anchor = piece.is_anchor;
        match &piece.kind {
            Kind::Literal(text) if piece.kind.is_whitespace() => {
                self.spacing.explicit(!text.is_empty());
                code.print.extend((!text.is_empty()).then(|| quote!(printer.write(" ");)));
            }
            Kind::Literal(text) => self.literal(text, code),
            Kind::Variable(_) => self.list(vec![(self.find(piece)?, false)], is_anchor, code)?,
            Kind::Optional { present, absent } => self.optional(present, absent, code)?,
            Kind::Directive { name, target, arguments } => match name.as_str() {
                "params" => self.list(self.all(), is_anchor, code)?,
                "qualified" => self.list(
                    self.named(name, arguments)?.into_iter().map(|(parameter, _)| (parameter, true)).collect(),
                    is_anchor,
                    code,
                )?,
                "struct" => self.keyed(self.named(name, arguments)?, is_anchor, code)?,
                "custom" => self.custom(target.as_deref().unwrap_or_default(), arguments, is_anchor, code)?,
                _ => return Err(format!("`{name}` is for ops, not for types and attributes")),
            },
        }
        Ok(())
    }

    fn keyed(&mut self, parameters: Vec<(&'a Parameter, bool)>, is_anchor: bool, code: &mut Code) -> Checked<()> {
        let (keys, present): (Vec<_>, Vec<_>) =
            parameters.iter().map(|(parameter, _)| (&parameter.key, is_present(parameter))).unzip();
        let values =
            parameters.iter().map(|&parameter| self.value(parameter, is_anchor)).collect::<Checked<Vec<_>>>()?;
        let (indices, (parses, prints)): (_, (Vec<_>, Vec<_>)) =
            (0..values.len(), values.into_iter().map(|value| (value.parse, value.print)).unzip());
        self.space(code);
        code.parse.extend(quote! {
            __::parse_struct(parser, &[#(#keys),*], &mut |parser, index| Ok(match index { #(#indices => { #parses })* _ => {} }))?;
            end_of_struct = parser.position();
        });
        code.print.extend(quote! {
            let mut first = true;
            #(if #present { __::print_struct_key(printer, &mut first, #keys); #prints })*
        });
        Ok(())
    }

    /// `parse_name(parser)` returns the parameters, as a tuple if there are several. `print_name(printer, ...)` takes
    /// what their getters return.
    fn custom(&mut self, hook: &str, arguments: &[Vec<Piece>], is_anchor: bool, code: &mut Code) -> Checked<()> {
        let parameters: Vec<_> = self.named("custom", arguments)?.into_iter().map(|(parameter, _)| parameter).collect();
        parameters.iter().try_for_each(|parameter| self.cover(parameter, is_anchor))?;
        let [parse, print] =
            ["parse", "print"].map(|verb| format_ident!("{verb}_{}", snake_case(hook), span = self.span));
        let (getters, slots) =
            (parameters.iter().map(|parameter| &parameter.ident), parameters.iter().map(|parameter| slot(parameter)));
        let values: Vec<_> = (0..parameters.len()).map(|at| format_ident!("value_{at}")).collect();
        self.space(code);
        code.parse
            .extend(quote!(#[allow(unused_parens)] let (#(#values),*) = #parse(parser)?; #(#slots = Some(#values);)*));
        code.print.extend(quote!(#print(printer, #(handle.#getters(context)),*);));
        Ok(())
    }

    fn optional(&mut self, present: &[Piece], absent: &[Piece], code: &mut Code) -> Checked<()> {
        let is_shared = parameter_count(present) > 1;
        let first_shown = self.shown.len();
        let outer = self.group.replace(Group { has_anchor: false, is_shared });
        let Code { parse, print } = self.sequence(present)?;
        let group = std::mem::replace(&mut self.group, outer);
        if !group.is_some_and(|group| group.has_anchor) {
            return Err("an optional group needs a parameter marked with `^`".into());
        }
        // Were the anchor alone to decide, the values of the other parameters would be lost.
        let conditions: Vec<_> = self.shown[first_shown..].iter().map(|parameter| is_present(parameter)).collect();
        let is_there = match self.definition.opening(present)? {
            Opening::Literals(literals) => quote!(__::at_literals(parser, &[#(#literals),*])),
            Opening::Parameter(first @ Parameter { ident, ty, has_own_default, .. }) => {
                if (first.is("Option") || first.is("Vec")) && (is_shared || *has_own_default) {
                    return Err(format!(
                        "`${ident}` may be empty while its group is printed, so start that with a literal"
                    ));
                }
                quote!(<#ty as ::stratir::define::OptionalParameter>::is_next(parser))
            }
        };
        let Code { parse: parse_absent, print: print_absent } = self.sequence(absent)?;
        code.parse.extend(quote!(if #is_there { #parse } else { #parse_absent }));
        code.print.extend(quote!(if #(#conditions)||* { #print } else { #print_absent }));
        Ok(())
    }
}
