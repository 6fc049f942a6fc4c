//! Writing to the standard output.

use stratir::builtin::{StringAttr, VectorType};
use stratir::prelude::*;
use stratir::type_constraint;

type_constraint! {
    /// What a `vector.print` can show.
    pub Printable = "a number or a vector", |ty, context| {
        ty.is::<VectorType>(context) || ty.scalar_width(context).is_some()
    };
}

/// What follows a printed value.
#[enumeration(attribute = "vector.punctuation")]
pub enum Punctuation {
    /// Nothing.
    NoPunctuation = 0,
    /// The end of the line.
    Newline = 1,
    /// `, `
    Comma = 2,
    /// `( `
    Open = 3,
    /// ` )`
    Close = 4,
}

/// Writes a value and its punctuation, or else a string with nothing after it. A vector is written as `( 1, 2 )`.
#[op(
    "vector.print",
    implements(Verify, MemoryEffects),
    format = "($source^ `:` type($source))? oilist(`str` $string_literal | `punctuation` $punctuation) attr-dict"
)]
pub struct PrintOp {
    /// The value.
    source: Option<Operand<Printable>>,
    /// What follows it.
    #[default(Punctuation::Newline)]
    punctuation: Property<Punctuation>,
    /// The string.
    #[name = "stringLiteral"]
    string_literal: Option<Property<StringAttr>>,
}

impl Verify for PrintOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let has_more = self.source(ir).is_some() || self.punctuation(ir) != Punctuation::Newline;
        if self.string_literal(ir).is_some() && has_more {
            return Err(self.error(ir, "cannot print a value or punctuation along with a string"));
        }
        Ok(())
    }
}

impl MemoryEffects for PrintOp {
    fn list_effects(self, _: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Write, None);
    }
}
