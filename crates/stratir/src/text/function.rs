//! The syntax that function-like ops share: `(%arg0: i32 {attrs}, ...) -> (f32 {attrs})`.

use super::{OpParser, OpPrinter, RegionArgument};
use crate::builtin::{AffineMapAttr, ArrayAttr, DictionaryAttr, FunctionType};
use crate::{Attribute, Context, Region, Result, Type};

/// The arguments and results of a function or call, as they were read.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    named: Vec<RegionArgument>,
    inputs: Vec<(Type, Option<DictionaryAttr>)>,
    results: Vec<(Type, Option<DictionaryAttr>)>,
    is_variadic: bool,
}

fn attribute_list(context: &Context, entries: &[(Type, Option<DictionaryAttr>)]) -> Option<ArrayAttr> {
    let has_any = entries.iter().filter_map(|entry| entry.1).any(|attributes| !attributes.entries(context).is_empty());
    let filled = entries.iter().map(|entry| entry.1.unwrap_or_else(|| DictionaryAttr::new(context, [])).into());
    has_any.then(|| ArrayAttr::new(context, filled))
}

impl Signature {
    /// The arguments of the body's entry block, if the text named them.
    pub fn named_arguments(&self) -> &[RegionArgument] {
        &self.named
    }

    /// The types of the arguments.
    pub fn inputs(&self) -> Vec<Type> {
        self.inputs.iter().map(|input| input.0).collect()
    }

    /// The types of the results.
    pub fn results(&self) -> Vec<Type> {
        self.results.iter().map(|result| result.0).collect()
    }

    /// Whether the arguments end in `...`.
    pub fn is_variadic(&self) -> bool {
        self.is_variadic
    }

    /// The value of `arg_attrs`, if any argument has attributes.
    pub fn argument_attributes(&self, context: &Context) -> Option<ArrayAttr> {
        attribute_list(context, &self.inputs)
    }

    /// The value of `res_attrs`, if any result has attributes.
    pub fn result_attributes(&self, context: &Context) -> Option<ArrayAttr> {
        attribute_list(context, &self.results)
    }
}

impl OpParser<'_, '_> {
    /// Reads the arguments and results of a function or call. Either all arguments are named or none is.
    pub fn signature(&mut self, allow_variadic: bool) -> Result<Signature> {
        let mut signature = Signature::default();
        self.each("(", ")", |parser| {
            if signature.is_variadic {
                return Err(parser.error("`...` must be the last argument"));
            }
            if allow_variadic && parser.eat("...") {
                signature.is_variadic = true;
                return Ok(());
            }
            let name = parser.at("%").then(|| parser.operand()).transpose()?;
            if name.is_some() != (signature.named.len() == signature.inputs.len()) && !signature.inputs.is_empty() {
                return Err(parser.error("either all arguments have names, or none has"));
            }
            if name.is_some() {
                parser.expect(":")?;
            }
            let (ty, attributes) = parser.type_with_attributes()?;
            let location = parser.trailing_location()?;
            signature.named.extend(name.map(|name| RegionArgument::new(name, ty).at(location)));
            signature.inputs.push((ty, attributes));
            Ok(())
        })?;
        if self.eat("->") {
            signature.results =
                if self.at("(") { self.list("(", ")", Self::type_with_attributes)? } else { vec![(self.ty()?, None)] };
        }
        Ok(signature)
    }

    fn type_with_attributes(&mut self) -> Result<(Type, Option<DictionaryAttr>)> {
        Ok((self.ty()?, self.at("{").then(|| self.dictionary()).transpose()?))
    }

    /// Reads a function's body if one follows, and otherwise gives the op an empty region.
    pub fn function_body(&mut self, signature: &Signature) -> Result<Region> {
        if !self.at("{") {
            return Ok(self.empty_region());
        }
        let (start, body) = (self.position(), self.region(&signature.named)?);
        if body.is_empty(self.ir()) {
            Err(self.error_at(start, "the body of a function cannot be empty"))
        } else {
            Ok(body)
        }
    }
}

impl OpPrinter<'_> {
    /// Writes a function's arguments, which have names if `body` has blocks. `attributes` is its `arg_attrs`.
    pub fn signature_arguments(
        &mut self,
        body: Option<Region>,
        types: &[Type],
        attributes: Option<ArrayAttr>,
        is_variadic: bool,
    ) {
        let (ir, entry) = (self.ir(), body.and_then(|body| body.entry(self.ir())));
        self.list("(", "", types.iter().enumerate(), |printer, (index, &ty)| {
            let attributes = attributes.and_then(|list| list.items(ir).get(index).copied());
            match entry.and_then(|entry| entry.arguments(ir).get(index)) {
                Some(argument) => {
                    let attributes = attributes.map(|all| printer.without_unseen_maps(all));
                    printer.argument_with(argument, |printer| printer.type_with_attributes(ty, attributes))
                }
                None => printer.type_with_attributes(ty, attributes),
            }
        });
        self.write(match (is_variadic, types.is_empty()) {
            (false, _) => ")",
            (true, true) => "...)",
            (true, false) => ", ...)",
        });
    }

    /// Writes ` -> ` and a function's results. `attributes` is its `res_attrs`.
    pub fn signature_results(&mut self, types: &[Type], attributes: Option<ArrayAttr>) {
        let ir = self.ir();
        let attributes_of = |index: usize| attributes.and_then(|list| list.items(ir).get(index).copied());
        let is_bare = matches!(types, [only] if !only.is::<FunctionType>(ir) && !has_entries(ir, attributes_of(0)));
        let (open, close) = if is_bare { (" -> ", "") } else { (" -> (", ")") };
        self.list(open, close, types.iter().enumerate(), |printer, (index, &ty)| {
            printer.type_with_attributes(ty, attributes_of(index))
        });
    }

    /// MLIR gives a map no alias for being the attribute of an argument that has a name.
    fn without_unseen_maps(&self, attributes: Attribute) -> Attribute {
        let ir = self.ir();
        let Some(all) = attributes.cast::<DictionaryAttr>(ir).filter(|_| self.is_dry_run()) else { return attributes };
        DictionaryAttr::new(ir, all.entries(ir).iter().copied().filter(|entry| !entry.value().is::<AffineMapAttr>(ir)))
            .into()
    }

    fn type_with_attributes(&mut self, ty: Type, attributes: Option<Attribute>) {
        self.ty(ty);
        if let Some(attributes) = attributes.filter(|_| has_entries(self.ir(), attributes)) {
            self.write(" ");
            self.attribute(attributes);
        }
    }
}

fn has_entries(context: &Context, attributes: Option<Attribute>) -> bool {
    let dictionary = attributes.and_then(|attributes| attributes.cast::<DictionaryAttr>(context));
    dictionary.is_some_and(|dictionary| !dictionary.entries(context).is_empty())
}
