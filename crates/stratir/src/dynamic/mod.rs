//! Dialects that are described by data and closures, and loaded into a context that may already be in use.
//!
//! Their ops are registered like any other, and as fast. The context owns them, and frees them when it is dropped.
//!
//! ```
//! use stratir::dynamic::{DynamicDialect, DynamicOp, DynamicValue};
//! use stratir::prelude::*;
//!
//! let ir = &mut Ir::new(Context::new());
//! let negate = DynamicOp::new("calc.negate")
//!     .operand(DynamicValue::of::<AnyFloat>("input"))
//!     .result(DynamicValue::new("output").same_type("input"))
//!     .with_trait::<Pure>()
//!     .format("$input attr-dict `:` type($input)");
//! ir.load(DynamicDialect::new("calc").op(negate))?;
//!
//! let module = ir.parse("%x = unrealized_conversion_cast to f32  %y = calc.negate %x : f32")?;
//! assert!(module.display(ir).to_string().contains("%1 = calc.negate %0 : f32"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod closures;
mod compile;
mod element;
mod field;
mod op;

#[doc(hidden)]
pub use self::closures::Closures;
pub use self::element::{DynamicAttr, DynamicElement, DynamicType};
pub use self::field::{DynamicProperty, DynamicValue};
pub use self::op::DynamicOp;
use crate::context::{MaterializeConstant, NewDialect};
use crate::text::is_keyword;
use crate::{Attribute, Context, Diagnostic, Location, OpState, Result, Type};

/// A dialect that is yet to be [loaded](Context::load), or more definitions for one that was.
#[doc(alias = "ExtensibleDialect")]
#[must_use]
pub struct DynamicDialect {
    name: String,
    location: Location,
    ops: Vec<DynamicOp>,
    elements: Vec<DynamicElement>,
    materialize_constant: Option<Box<MaterializeConstant>>,
}

impl DynamicDialect {
    /// An empty dialect with this prefix.
    pub fn new(name: impl Into<String>) -> Self {
        let (ops, elements) = (Vec::new(), Vec::new());
        Self { name: name.into(), location: Location::UNKNOWN, ops, elements, materialize_constant: None }
    }

    /// Sets where an error about the dialect is shown.
    pub fn location(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Adds an op.
    pub fn op(mut self, op: DynamicOp) -> Self {
        self.ops.push(op);
        self
    }

    /// Adds a type or an attribute.
    pub fn element(mut self, element: DynamicElement) -> Self {
        self.elements.push(element);
        self
    }

    /// Sets the dialect's [`materialize_constant`](crate::Dialect::materialize_constant).
    pub fn materialize_constant(
        self,
        hook: impl Fn(&Context, Attribute, Type) -> Option<OpState> + Send + Sync + 'static,
    ) -> Self {
        Self { materialize_constant: Some(Box::new(hook)), ..self }
    }

    fn compile(self, context: &Context) -> Result<NewDialect> {
        let Self { name, location, ops, elements, materialize_constant } = self;
        if !is_keyword(name.as_bytes()) || name.contains('.') {
            return Err(Diagnostic::error(context, location, format_args!("`{name}` cannot be a dialect's name")));
        }
        let members = ops.iter().map(|op| (&op.name, op.location));
        for (member, location) in members.chain(elements.iter().map(|element| (&element.name, element.location))) {
            let has_prefix = member.split_once('.').is_some_and(|(prefix, rest)| prefix == name && !rest.is_empty());
            if !has_prefix || !is_keyword(member.as_bytes()) {
                let problem = format_args!("`{member}` cannot be a name in the dialect `{name}`");
                return Err(Diagnostic::error(context, location, problem));
            }
        }
        let compile = |op: DynamicOp| {
            let (name, location) = (op.name.clone(), op.location);
            let refusal = |problem| Diagnostic::error(context, location, format_args!("in `{name}`: {problem}"));
            Ok((op.compile(context).map_err(refusal)?, location))
        };
        let ops = ops.into_iter().map(compile).collect::<Result<_>>()?;
        Ok(NewDialect { name, location, ops, elements, materialize_constant })
    }
}

impl Context {
    /// Adds a dialect, or adds to one that was loaded before. Other threads may use the context meanwhile. If it fails,
    /// nothing was added.
    ///
    /// An op, type or attribute that was read as unregistered before stays so. A closure that owns the context would
    /// keep it alive for ever, so use the one that the closure is given.
    #[doc(alias = "getOrLoadDynamicDialect")]
    pub fn load(&self, dialect: DynamicDialect) -> Result<()> {
        self.load_all(vec![dialect])
    }

    /// As [`Self::load`], for all of several dialects or for none.
    pub fn load_all(&self, dialects: Vec<DynamicDialect>) -> Result<()> {
        self.add_dialects(dialects.into_iter().map(|dialect| dialect.compile(self)).collect::<Result<_>>()?)
    }
}

macro_rules! debug_by_name {
    ($($ty:ident),*) => {$(
        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($ty)).field("name", &self.name).finish_non_exhaustive()
            }
        }
    )*};
}

debug_by_name!(DynamicDialect, DynamicElement, DynamicOp, DynamicProperty, DynamicValue);
