//! `lsp`: the language server, with the tool's dialects.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::flags::{self, CommandLine, Flag, switch};
use crate::irdl::{self, IrdlFiles};
use crate::{Failure, Tool, files};

pub(crate) const STDIO: Flag = switch("stdio", "Change nothing; some editors pass it to a language server");

pub(crate) const FLAGS: &[Flag] = &[
    switch("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
    irdl::FLAG,
    STDIO,
    switch("help", "Show this"),
];

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let line = CommandLine::parse(arguments, FLAGS, &[])?;
    if line.switch("help")? {
        let summary =
            "It is a language server for MLIR text, which an editor starts and talks to on standard input and output.";
        return files::print(format!("Usage: {command} [options]\n\n{summary}\n\nOptions:\n{}", flags::rows(FLAGS)));
    }
    serve(tool, &line)
}

pub(crate) fn serve(tool: &Tool, line: &CommandLine) -> Result<ExitCode, Failure> {
    if let Some(input) = &line.input {
        return Err(Failure::new(format_args!(
            "the server gets its files from the editor, but `{}` is given",
            input.display()
        )));
    }
    let allows_unregistered = line.switch("allow-unregistered-dialect")?;
    let irdl_files = IrdlFiles::read(line)?;
    irdl_files.load_into(tool.context())?;
    let new_context = || {
        let Ok(mut context) = irdl_files.load_into(tool.context()) else { unreachable!("they have loaded before") };
        context.allow_unregistered_dialects(allows_unregistered);
        context
    };
    stratir_lsp::serve(new_context).map(|()| ExitCode::SUCCESS).map_err(Failure::new)
}
