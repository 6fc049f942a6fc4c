//! Structs.

use hashbrown::HashSet;
use stratir::analysis::HasLayout;
use stratir::builtin::StringAttr;
use stratir::define::SetOnce;
use stratir::limits::MAX_NESTING;
use stratir::prelude::*;

use super::definitions::check_member;
use super::{ArrayType, parse_nested_type, print_nested_type};

/// `!llvm.struct<(i32, ptr)>` or `!llvm.struct<"name", packed (i8, i32)>`: fields of any types, in order.
///
/// A literal struct is its fields. An identified one is its name: a context has one for each name, whose body is
/// given once, and may mention the struct itself.
#[ty("llvm.struct", format = custom, private_constructor, implements(HasLayout))]
pub struct StructType {
    /// Its name, unless it is literal.
    name: Option<StringAttr>,
    #[hidden]
    literal_fields: Vec<Type>,
    #[hidden]
    is_literal_packed: bool,
    #[hidden]
    body: SetOnce<Body>,
    #[hidden]
    compatibility: SetOnce<bool>,
    /// How deep identified structs nest in its body, which the context does not look into.
    #[hidden]
    depth: SetOnce<usize>,
}

/// What an identified struct was declared to be.
#[derive(Clone, PartialEq)]
pub(crate) enum Body {
    Opaque,
    Fields { fields: Vec<Type>, is_packed: bool },
}

fn checked_fields(context: &Context, fields: impl IntoIterator<Item = Type>) -> Result<Vec<Type>, String> {
    let fields: Vec<_> = fields.into_iter().collect();
    fields.iter().try_for_each(|&field| check_member(field, context))?;
    Ok(fields)
}

/// The greatest depth of the identified structs in these types.
fn identified_depth(context: &Context, types: &[Type]) -> usize {
    let (mut pending, mut seen, mut deepest) = (types.to_vec(), HashSet::new(), 0);
    while let Some(ty) = pending.pop() {
        pending.extend(ty.cast::<ArrayType>(context).map(|array| array.element_type(context)));
        if let Some(structure) = ty.cast::<StructType>(context).filter(|_| seen.insert(ty)) {
            deepest = deepest.max(structure.depth(context).get().copied().unwrap_or(0));
            pending.extend(structure.literal_fields(context));
        }
    }
    deepest
}

impl StructType {
    /// The literal struct of these fields.
    ///
    /// # Panics
    /// If a struct cannot hold one of them.
    #[track_caller]
    pub fn literal(context: &Context, fields: impl IntoIterator<Item = Type>, is_packed: bool) -> Self {
        match Self::try_literal(context, fields, is_packed) {
            Ok(valid) => valid,
            Err(problem) => panic!("{problem}"),
        }
    }

    /// The literal struct of these fields, or why it cannot hold them.
    pub fn try_literal(
        context: &Context,
        fields: impl IntoIterator<Item = Type>,
        is_packed: bool,
    ) -> Result<Self, String> {
        let fields = checked_fields(context, fields)?;
        Ok(Self::from_parameters(
            context,
            None,
            fields,
            is_packed,
            SetOnce::default(),
            SetOnce::default(),
            SetOnce::default(),
        ))
    }

    /// The struct of this name. It is opaque until [`set_body`](Self::set_body) is called.
    pub fn identified(context: &Context, name: impl AsRef<[u8]>) -> Self {
        let name = Some(StringAttr::new(context, name));
        Self::from_parameters(context, name, [], false, SetOnce::default(), SetOnce::default(), SetOnce::default())
    }

    /// Gives an identified struct its fields. It is an error if it was already declared otherwise.
    pub fn set_body(
        self,
        context: &Context,
        fields: impl IntoIterator<Item = Type>,
        is_packed: bool,
    ) -> Result<(), String> {
        let fields = checked_fields(context, fields)?;
        if self.is_undeclared(context) {
            _ = self.depth(context).set(1 + identified_depth(context, &fields));
        }
        self.declare(context, Body::Fields { fields, is_packed })
    }

    /// Declares that an identified struct will never have fields. It is an error if it already has.
    pub fn set_opaque(self, context: &Context) -> Result<(), String> {
        self.declare(context, Body::Opaque)
    }

    fn declare(self, context: &Context, body: Body) -> Result<(), String> {
        match self.name(context) {
            None => Err("only a struct with a name can be opaque or be given a body".into()),
            Some(_) if self.body(context).set(body) => Ok(()),
            Some(name) => Err(format!("the struct {} already has a different body", name.display(context))),
        }
    }

    /// The type of each field. An opaque struct has none.
    #[inline]
    pub fn fields(self, context: &Context) -> &[Type] {
        match self.body(context).get() {
            Some(Body::Fields { fields, .. }) => fields,
            _ => self.literal_fields(context),
        }
    }

    /// Whether its fields have no padding between them, and it has an alignment of 1.
    pub fn is_packed(self, context: &Context) -> bool {
        matches!(self.body(context).get(), Some(Body::Fields { is_packed: true, .. }))
            || self.is_literal_packed(context)
    }

    /// Whether its fields are unknown.
    pub fn is_opaque(self, context: &Context) -> bool {
        self.name(context).is_some() && !matches!(self.body(context).get(), Some(Body::Fields { .. }))
    }

    /// Refuses a struct in which identified ones nest deeper than [`MAX_NESTING`]. A reader that builds them from flat
    /// definitions needs this.
    pub fn check_nesting(self, context: &Context) -> Result<(), String> {
        match identified_depth(context, &[self.into()]) {
            ..=MAX_NESTING => Ok(()),
            _ => Err(format!("this struct is nested deeper than the limit of {MAX_NESTING}")),
        }
    }

    /// Whether it may yet be given a body.
    pub(super) fn is_undeclared(self, context: &Context) -> bool {
        self.name(context).is_some() && self.body(context).get().is_none()
    }

    /// Reads what follows `<`, up to `>`, starting at the name.
    fn parse_identified(parser: &mut Parser<'_>) -> Result<Self> {
        let (context, start) = (parser.context(), parser.position());
        let this = Self::identified(context, parser.string()?);
        match (parser.at(">"), parser.is_inside(*this)) {
            (true, true) => return Ok(this),
            (true, false) => return Err(parser.error("a struct can leave out its body only inside that body")),
            (false, true) => return Err(parser.error_at(start, "a struct around this one has the same name")),
            (false, false) => parser.expect(",")?,
        }
        let declared = if parser.eat("opaque") {
            this.set_opaque(context)
        } else {
            let (fields, is_packed) = parser.inside(*this, parse_fields)?;
            this.set_body(context, fields, is_packed).and_then(|()| this.check_nesting(context))
        };
        declared.map(|()| this).map_err(|problem| parser.error_at(start, problem))
    }

    fn print_fields(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let open = if self.is_packed(context) { "packed (" } else { "(" };
        printer.list(open, ")", self.fields(context).iter().copied(), print_nested_type);
    }
}

fn parse_fields(parser: &mut Parser<'_>) -> Result<(Vec<Type>, bool)> {
    let is_packed = parser.eat("packed");
    Ok((parser.list("(", ")", parse_nested_type)?, is_packed))
}

impl ElementSyntax for StructType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let start = parser.position();
        let this = if parser.at("\"") {
            Self::parse_identified(parser)?
        } else if parser.at("opaque") {
            return Err(parser.error("only a struct with a name can be opaque"));
        } else {
            let (fields, is_packed) = parse_fields(parser)?;
            Self::try_literal(parser.context(), fields, is_packed).map_err(|problem| parser.error_at(start, problem))?
        };
        parser.expect(">")?;
        Ok(this)
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<");
        if let Some(name) = self.name(context) {
            printer.string(name.bytes(context));
            printer.inside(*self, |printer| {
                printer.write(", ");
                if self.is_opaque(context) { printer.write("opaque") } else { self.print_fields(printer) }
            });
        } else {
            self.print_fields(printer);
        }
        printer.write(">");
    }
}
