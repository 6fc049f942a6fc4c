//! The dialect's attributes.

/// Defines a handle for any of several kinds of attribute, for parameters that take them all.
macro_rules! attribute_family {
    ($($(#[$doc:meta])* $name:ident = $description:literal, $($member:ident)|+;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Attribute);

        impl $name {
            /// `attribute`, if it is of one of these kinds.
            pub fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                ($(attribute.is::<$member>(context))||+).then_some(Self(attribute))
            }
        }

        impl stratir::define::Parameter for $name {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                let start = parser.position();
                Self::from_attribute(parser.context(), parser.attribute()?)
                    .ok_or_else(|| parser.error_at(start, concat!("expected ", $description)))
            }

            fn print(&self, printer: &mut Printer<'_>) {
                printer.attribute(self.0);
            }

            fn visit(&self, visitor: &mut dyn FnMut(stratir::Element)) {
                visitor(self.0.into());
            }
        }

        impl std::ops::Deref for $name {
            type Target = Attribute;

            fn deref(&self) -> &Attribute {
                &self.0
            }
        }

        impl From<$name> for Attribute {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        $(impl From<$member> for $name {
            fn from(member: $member) -> Self {
                Self(member.into())
            }
        })+
    )*};
}

mod constants;
mod debug_expression;
mod debug_scopes;
mod debug_types;
mod dwarf;
mod loops;
mod memory;
mod module;
mod target;

use stratir::builtin::SymbolRefAttr;
use stratir::prelude::*;

pub use self::constants::*;
pub use self::debug_expression::*;
pub use self::debug_scopes::*;
pub use self::debug_types::*;
pub use self::dwarf::*;
pub use self::loops::*;
pub use self::memory::*;
pub use self::module::*;
pub use self::target::*;

fn check_flat(symbol: SymbolRefAttr, context: &Context) -> Result<(), String> {
    if symbol.nested(context).is_empty() { Ok(()) } else { Err("the symbol must be named without `::`".into()) }
}

pub(super) fn register(registry: &mut Registry<'_>) {
    constants::register(registry);
    debug_expression::register(registry);
    debug_scopes::register(registry);
    debug_types::register(registry);
    loops::register(registry);
    memory::register(registry);
    module::register(registry);
    target::register(registry);
}
