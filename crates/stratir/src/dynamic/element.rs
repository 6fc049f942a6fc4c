//! Types and attributes whose parameters are a list of attributes.

use crate::builtin::StringAttr;
use crate::context::{ElementId, Entry};
use crate::define::ElementSyntax;
use crate::define::description::DescriptionWriter;
use crate::diagnostic::counted;
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Location, Result, TypeHandle, attribute, did_you_mean, ty};

type VerifyParameters = dyn Fn(&Context, &[Attribute]) -> Result<(), String> + Send + Sync;

/// The definition of a type or an attribute of a [`DynamicDialect`](super::DynamicDialect).
///
/// Its text is its name and then its parameters, as in `!calc.fixed<i32, 4 : i64>`. Each parameter is an attribute; a
/// type is held in a [`TypeAttr`](crate::builtin::TypeAttr).
#[doc(alias = "DynamicTypeDefinition", alias = "DynamicAttrDefinition")]
#[must_use]
pub struct DynamicElement {
    pub(crate) name: String,
    pub(crate) is_type: bool,
    pub(crate) location: Location,
    documentation: String,
    /// The name of each, and what it must be.
    parameters: Vec<(String, String)>,
    verify: Option<Box<VerifyParameters>>,
}

impl DynamicElement {
    /// A type with this full name, and no parameters.
    pub fn ty(name: impl Into<String>) -> Self {
        let (documentation, parameters) = (String::new(), Vec::new());
        Self { name: name.into(), is_type: true, location: Location::UNKNOWN, documentation, parameters, verify: None }
    }

    /// An attribute with this full name, and no parameters.
    pub fn attribute(name: impl Into<String>) -> Self {
        Self { is_type: false, ..Self::ty(name) }
    }

    /// Sets where an error about the definition is shown.
    pub fn location(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Sets the Markdown of its reference page.
    pub fn documentation(self, documentation: impl Into<String>) -> Self {
        Self { documentation: documentation.into(), ..self }
    }

    /// Adds a parameter. The reference page shows what it is `declared_as`.
    pub fn parameter(mut self, name: impl Into<String>, declared_as: impl Into<String>) -> Self {
        self.parameters.push((name.into(), declared_as.into()));
        self
    }

    /// Sets the check of the parameters. It is given as many as are declared.
    pub fn verify(self, verify: impl Fn(&Context, &[Attribute]) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self { verify: Some(Box::new(verify)), ..self }
    }

    pub(crate) fn noun(&self) -> &'static str {
        if self.is_type { "type" } else { "attribute" }
    }

    pub(crate) fn description(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|(name, _)| format!("${name}")).collect();
        let format = if names.is_empty() { String::new() } else { format!("`<` {} `>`", names.join(" `,` ")) };
        let mut description = DescriptionWriter::new(&self.documentation, &format, "");
        self.parameters.iter().for_each(|(name, declared_as)| description.field("parameter", name, declared_as));
        description.finish()
    }

    pub(crate) fn find<'a>(context: &'a Context, name: &str, is_type: bool) -> Result<&'a Self, String> {
        context.dynamic_element(name, is_type).ok_or_else(|| {
            let known = context.dynamic_elements().filter(|element| element.is_type == is_type);
            let hint = did_you_mean(name, known.map(|element| element.name.as_str()));
            format!("unknown {} `{name}`{hint}", if is_type { "type" } else { "attribute" })
        })
    }

    pub(crate) fn instantiate(&self, context: &Context, parameters: Vec<Attribute>) -> Result<ElementId, String> {
        let (noun, name) = (self.noun(), &self.name);
        if parameters.len() != self.parameters.len() {
            let (wanted, given) = (counted(self.parameters.len(), "parameter"), parameters.len());
            return Err(format!("the {noun} `{name}` needs {wanted}, but has {given}"));
        }
        if let Some(verify) = &self.verify {
            verify(context, &parameters).map_err(|problem| format!("the {noun} `{name}` {problem}"))?;
        }
        let name = StringAttr::new(context, name);
        Ok(if self.is_type {
            DynamicType::from_parameters(context, name, parameters).0.0
        } else {
            DynamicAttr::from_parameters(context, name, parameters).0.0
        })
    }
}

/// A type of a [`DynamicDialect`](super::DynamicDialect). [`Type::kind_name`](crate::Type::kind_name) says which.
#[ty("dynamic.type", format = custom, private_constructor)]
pub struct DynamicType {
    /// Its definition's full name.
    #[opaque]
    name: StringAttr,
    /// Its parameters.
    parameters: Vec<Attribute>,
}

/// An attribute of a [`DynamicDialect`](super::DynamicDialect). [`Attribute::kind_name`] says which.
#[attribute("dynamic.attribute", format = custom, private_constructor)]
pub struct DynamicAttr {
    /// Its definition's full name.
    #[opaque]
    name: StringAttr,
    /// Its parameters.
    parameters: Vec<Attribute>,
}

macro_rules! instances {
    ($($handle:ident($raw:path), is_type: $is_type:literal;)*) => {$(
        impl $handle {
            /// The one of this full name with these parameters, or why there is none.
            pub fn try_new(context: &Context, name: &str, parameters: Vec<Attribute>) -> Result<Self, String> {
                Ok(Self($raw(DynamicElement::find(context, name, $is_type)?.instantiate(context, parameters)?)))
            }
        }

        impl ElementSyntax for $handle {
            /// Its text can never leave out its name, which says what it is.
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                Err(parser.expected("the full name of a definition that was loaded"))
            }

            fn print(self, printer: &mut Printer<'_>) {
                if let parameters @ [_, ..] = self.parameters(printer.context()) {
                    printer.list("<", ">", parameters.iter().copied(), Printer::attribute);
                }
            }
        }
    )*};
}

instances! {
    DynamicType(crate::Type), is_type: true;
    DynamicAttr(crate::Attribute), is_type: false;
}

impl Entry {
    /// All the dynamic types share one static definition, as do the attributes, so each holds its own name.
    #[inline]
    pub(crate) fn dynamic_name(&self) -> Option<StringAttr> {
        if std::ptr::eq(self.definition, DynamicType::definition()) {
            self.data.downcast_ref::<DynamicTypeParameters>().map(|data| data.name)
        } else if std::ptr::eq(self.definition, DynamicAttr::definition()) {
            self.data.downcast_ref::<DynamicAttrParameters>().map(|data| data.name)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn kind_name<'a>(&self, context: &'a Context) -> &'a str {
        self.dynamic_name().map_or(self.definition.name, |name| name.as_str(context))
    }
}
