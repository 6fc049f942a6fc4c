//! Compiles the format of a type or attribute into its parser and printer.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, LitStr};

use super::{Definition, Parameter};
use crate::format::{self, Checked, Kind, Piece, Spacing, only};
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
    shown: Vec<&'a Ident>,
    /// The conditions under which the optional group being compiled is printed, if there is one.
    anchors: Option<Vec<TokenStream>>,
}

/// The variable that holds a parameter once it is parsed.
fn slot(parameter: &Parameter) -> Ident {
    format_ident!("parsed_{}", parameter.ident)
}

fn is_present(Parameter { ident, default, .. }: &Parameter) -> TokenStream {
    default.as_ref().map_or(quote!(true), |default| quote!(data.#ident != #default))
}

pub(super) fn compile(definition: &Definition, format: &LitStr) -> Checked<(TokenStream, TokenStream)> {
    let mut compiler =
        Compiler { definition, span: format.span(), spacing: Spacing::START, shown: Vec::new(), anchors: None };
    let Code { parse, print } = compiler.sequence(&format::parse(&format.value())?)?;
    let (handle, data, parameters) = (&definition.handle, &definition.data, &definition.parameters);
    if let Some(missing) =
        parameters.iter().find(|parameter| !parameter.is_self_type && !compiler.shown.contains(&&parameter.ident))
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
        pieces.iter().try_for_each(|piece| self.piece(piece, &mut code))?;
        Ok(code)
    }

    fn find(&self, piece: &Piece) -> Checked<&'a Parameter> {
        let Kind::Variable(name) = &piece.kind else { return Err("expected a `$parameter`".into()) };
        let found = self.definition.parameters.iter().find(|parameter| parameter.ident.unraw() == name);
        found.ok_or_else(|| format!("there is no parameter `{name}`"))
    }

    fn cover(&mut self, parameter: &'a Parameter, is_anchor: bool) -> Checked<()> {
        let name = &parameter.ident;
        if self.shown.contains(&name) {
            return Err(format!("the format shows `${name}` twice"));
        }
        self.shown.push(name);
        match &mut self.anchors {
            Some(_) if parameter.default.is_none() => {
                Err(format!("`${name}` has no default, so it cannot be in an optional group"))
            }
            Some(anchors) if is_anchor => {
                anchors.push(is_present(parameter));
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
        code.print.extend(self.spacing.field().then(|| quote!(printer.write(" ");)));
    }

    fn literal(&mut self, text: &str, code: &mut Code) {
        let printed = if self.spacing.literal(text) { format!(" {text}") } else { text.into() };
        code.parse.extend(quote!(parser.expect(#text)?;));
        code.print.extend(quote!(printer.write(#printed);));
    }

    fn list(&mut self, parameters: Vec<(&'a Parameter, bool)>, is_anchor: bool, code: &mut Code) -> Checked<()> {
        for (at, parameter) in parameters.into_iter().enumerate() {
            if self.anchors.is_none() && crate::options::head(&parameter.0.ty).0 == "Option" {
                return Err(format!(
                    "`${}` may be absent, so it needs an optional group or `struct(...)`",
                    parameter.0.ident
                ));
            }
            if at > 0 {
                self.literal(",", code);
            }
            self.space(code);
            let Code { parse, print } = self.value(parameter, is_anchor)?;
            code.parse.extend(parse);
            code.print.extend(print);
        }
        Ok(())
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
        let Some(Kind::Literal(opening)) = present.iter().map(|piece| &piece.kind).find(|kind| !kind.is_whitespace())
        else {
            return Err("here an optional group starts with a literal".into());
        };
        let outer = self.anchors.replace(Vec::new());
        let Code { parse, print } = self.sequence(present)?;
        let anchors = std::mem::replace(&mut self.anchors, outer).unwrap_or_default();
        if anchors.is_empty() {
            return Err(
                "an optional group needs a parameter marked with `^`, which decides whether it is printed".into()
            );
        }
        let Code { parse: parse_absent, print: print_absent } = self.sequence(absent)?;
        code.parse.extend(quote!(if parser.at(#opening) { #parse } else { #parse_absent }));
        code.print.extend(quote!(if #(#anchors)||* { #print } else { #print_absent }));
        Ok(())
    }
}
