//! The kinds of [`Location`], as attributes.

use smallvec::SmallVec;

use super::StringAttr;
use crate::define::Parameter;
use crate::text::{BuiltinSyntax, Parser, Printer};
use crate::{Attribute, Context, Element, Location, Result, attribute};

/// `loc(unknown)`
#[attribute("builtin.unknown_loc", format = builtin, alias = "loc")]
pub struct UnknownLoc;

/// `loc("file":1:2)`, or a range such as `loc("file":1:2 to 3:4)`.
#[doc(alias = "FileLineColRange")]
#[attribute("builtin.file_loc", format = builtin, alias = "loc")]
pub struct FileLineColLoc {
    /// The file's name.
    file: StringAttr,
    /// The first line.
    line: u32,
    /// The first column.
    column: u32,
    /// The last line.
    end_line: u32,
    /// The last column.
    end_column: u32,
}

/// `loc(callsite(callee at caller))`: code that was inlined.
#[attribute("builtin.call_site_loc", format = builtin, alias = "loc")]
pub struct CallSiteLoc {
    /// Where the code is.
    callee: Location,
    /// Where it was called from.
    caller: Location,
}

/// `loc(fused<metadata>[first, second])`, whose `parts` are any locations. [`Location::fused`] makes the simplest one.
#[attribute("builtin.fused_loc", format = builtin, private_constructor, alias = "loc")]
pub struct FusedLoc {
    /// What joins the parts, such as a debug scope.
    metadata: Option<Attribute>,
    /// The locations.
    #[hidden]
    #[by_ref]
    stored_parts: FusedParts,
}

/// Debug information fuses a scope with one place for most ops, so that takes no allocation of its own.
pub(crate) type FusedParts = SmallVec<[Location; 2]>;

impl FusedLoc {
    /// The one with these parameters.
    #[track_caller]
    pub fn new(context: &Context, metadata: Option<Attribute>, parts: impl IntoIterator<Item = Location>) -> Self {
        Self::from_parameters(context, metadata, parts.into_iter().collect())
    }

    /// The locations.
    #[inline]
    #[track_caller]
    pub fn parts(self, context: &Context) -> &[Location] {
        self.stored_parts(context)
    }
}

impl Parameter for FusedParts {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        Vec::parse(parser).map(Self::from_vec)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.separated(self, |printer, part| part.print(printer));
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        self.iter().for_each(|part| part.visit(visitor));
    }
}

/// `loc("name"(child))`
#[attribute("builtin.name_loc", format = builtin, alias = "loc")]
pub struct NameLoc {
    /// The name.
    name: StringAttr,
    /// What is named, which may be unknown.
    child: Location,
}

macro_rules! location_kinds {
    ($($kind:ident $(=> $into:ident)?),*) => {$(
        impl BuiltinSyntax for $kind {
            fn print(self, printer: &mut Printer<'_>) {
                printer.spelled_location(Location::from_attribute(printer.context(), self.0).unwrap_or_default());
            }
        }

        $(impl From<$kind> for $into {
            fn from(location: $kind) -> Self {
                Self::interned(location.0)
            }
        })?
    )*};
}

location_kinds!(UnknownLoc, FileLineColLoc, CallSiteLoc => Location, FusedLoc => Location, NameLoc => Location);

impl Parameter for Location {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        Self::from_attribute(parser.context(), parser.attribute()?)
            .ok_or_else(|| parser.error_at(start, "expected a location"))
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.attribute(self.to_attribute(printer.context()));
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        self.attribute().into_iter().for_each(|attribute| visitor(attribute.into()));
    }
}
