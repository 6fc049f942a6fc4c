//! What writes a module, and the writers of MLIR's own two formats.

use std::io::{self, Write};

use stratir::builtin::ModuleOp;
use stratir::bytecode::{self, WriteOptions};
use stratir::text::PrintOptions;
use stratir::{Diagnostic, Ir, Op};

use crate::Failure;
use crate::flags::CommandLine;

/// What a writer knows of the command.
pub(crate) struct WriteSettings<'a> {
    pub(crate) line: &'a CommandLine,
    pub(crate) printing: PrintOptions,
}

/// Why a module was not written in full.
pub(crate) enum Unwritten {
    Refused(Diagnostic),
    Io(io::Error),
}

impl From<Diagnostic> for Unwritten {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(diagnostic)
    }
}

impl From<io::Error> for Unwritten {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Writes a verified module in some format. It may lower the module first.
pub(crate) type Writer = fn(&WriteSettings<'_>, &mut Ir, ModuleOp, &mut dyn Write) -> Result<(), Unwritten>;

/// The [`Writer`] of MLIR's text.
#[cfg(feature = "llvm")]
pub(crate) fn write_mlir(
    settings: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    output: &mut dyn Write,
) -> Result<(), Unwritten> {
    write_text(settings, ir, module.into(), output)
}

fn write_text(settings: &WriteSettings<'_>, ir: &Ir, top: Op, output: &mut dyn Write) -> Result<(), Unwritten> {
    top.write(ir, settings.printing, &mut *output)?;
    Ok(writeln!(output)?)
}

pub(crate) fn bytecode_version(line: &CommandLine) -> Result<Option<u64>, Failure> {
    let parse = |text: String| {
        let (version, newest) = (text.parse().ok(), bytecode::VERSION);
        let refuse = || Failure::new(format_args!("`--emit-bytecode-version` is from 0 to {newest}, not `{text}`"));
        version.filter(|&version| version <= newest).ok_or_else(refuse)
    };
    line.text("emit-bytecode-version").map(parse).transpose()
}

/// Writes text or bytecode, as the flags say.
pub(crate) fn write_op(
    settings: &WriteSettings<'_>,
    ir: &Ir,
    top: Op,
    output: &mut dyn Write,
) -> Result<(), Unwritten> {
    if !settings.line.switch("emit-bytecode").unwrap_or_default() {
        return write_text(settings, ir, top, output);
    }
    let version = bytecode_version(settings.line).ok().flatten().unwrap_or(bytecode::VERSION);
    let is_verified = settings.line.switch_or("verify-each", true).unwrap_or(false);
    let written = top.write_bytecode(ir, WriteOptions::new().version(version).assume_verified(is_verified), output);
    written.map_err(|error| error.downcast::<Diagnostic>().map_or_else(Unwritten::Io, Unwritten::Refused))
}
