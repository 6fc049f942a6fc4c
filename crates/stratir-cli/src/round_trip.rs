//! `--verify-roundtrip`: what is written must read back as it was.

use stratir::bytecode::{ReadOptions, WriteOptions};
use stratir::text::{ParseOptions, PrintOptions};
use stratir::{Context, Diagnostic, Ir, Op, Rewriter};

const NAME: &str = "<round trip>";

#[derive(Clone, Copy)]
enum Form {
    Custom,
    Generic,
    Bytecode,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Self::Custom => "the custom form",
            Self::Generic => "the generic form",
            Self::Bytecode => "bytecode",
        }
    }
}

/// Writes the valid op `top` in each form, reads that in a context of its own, and compares the two.
pub(crate) fn verify(ir: &Ir, top: Op, new_context: impl Fn() -> Context) -> Result<(), Diagnostic> {
    for form in [Form::Generic, Form::Custom, Form::Bytecode] {
        check(ir, top, form, Ir::new(new_context())).map_err(|problem| {
            Diagnostic::error(
                ir,
                top.location(ir),
                format_args!("the round trip through {} failed: {problem}", form.name()),
            )
        })?;
    }
    Ok(())
}

fn check(ir: &Ir, top: Op, form: Form, mut other: Ir) -> Result<(), String> {
    // The custom form may leave out a terminator with its location, or a property that has its default.
    let options = PrintOptions::new().generic(!matches!(form, Form::Custom)).debug_info(true).assume_verified(true);
    let text = top.display_with(ir, options).to_string();
    let read = match form {
        Form::Custom | Form::Generic => other.parse_with(&text, &ParseOptions::new(NAME).verify(false)),
        Form::Bytecode => {
            let (mut bytes, options) = (Vec::new(), WriteOptions::new().assume_verified(true));
            top.write_bytecode(ir, options, &mut bytes).map_err(|error| error.to_string())?;
            other.read_bytecode(&bytes, &ReadOptions::new(NAME).verify(false))
        }
    };
    let copy = read.and_then(|module| module.into_top_op(&mut Rewriter::new(&mut other)));
    let copy = copy.and_then(|copy| copy.verify(&other).map(|()| copy));
    let copy = copy.map_err(|error| format!("it cannot be read back\n{error}"))?;
    let again = copy.display_with(&other, options).to_string();
    if text == again {
        return Ok(());
    }
    let (before, after) =
        text.lines().zip(again.lines().chain([""])).find(|(before, after)| before != after).unwrap_or_default();
    Err(format!("it comes back changed\nbefore: {}\nafter:  {}", before.trim(), after.trim()))
}
