//! `opt`: read, verify, run passes, and write.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::flags::{Flag, switch, valued};
use crate::input::Kind;
use crate::irdl::IrdlFiles;
use crate::session::{self, Session};
use crate::writers::{Writer, bytecode_version, write_op};
use crate::{Failure, Tool, files, passes, reference};

const FLAGS: &[Flag] = &[
    switch("emit-bytecode", "Write MLIR bytecode"),
    valued("emit-bytecode-version", "N", "Write this version of bytecode, from 0 to 6"),
    switch("no-implicit-module", "Take the one op of the input as it is, with no module around it"),
    switch("list-passes", "List the passes"),
    switch("show-dialects", "List the dialects"),
    switch("version", "Show the version"),
];

/// For a tool that is only `opt`, in place of the subcommands `reduce`, `doc`, `completions` and `lsp`.
const ABOUT_FLAGS: &[Flag] = &[
    switch("reduce", "As the first argument: shrink the input while a test succeeds; see `--reduce --help`"),
    switch("show-reference", "Write the reference of every dialect, or of =DIALECT"),
    valued("show-irdl", "DIALECT", "Write the definitions of DIALECT as IRDL"),
    valued("show-completions", "SHELL", "Write a script for bash, fish or zsh that completes this command"),
    #[cfg(feature = "lsp")]
    switch("lsp", "Serve an editor as a language server"),
    #[cfg(feature = "lsp")]
    crate::lsp::STDIO,
];

pub(crate) fn flags() -> Vec<Flag> {
    [session::FLAGS, FLAGS].concat()
}

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let flags = [&flags()[..], if command == tool.name { ABOUT_FLAGS } else { &[] }].concat();
    let line = passes::command_line(arguments, &flags, &tool.passes)?;
    if line.switch("help")? {
        return files::print(passes::help(command, &flags, &tool.passes));
    } else if line.switch("version")? {
        return files::print(tool.version());
    } else if line.get("reduce").is_some() {
        return Err(Failure::new("`--reduce` must be the first argument of the process"));
    } else if line.get("show-reference").is_some() {
        return reference::print(tool, &line, line.text("show-reference").as_deref(), &reference::MARKDOWN);
    } else if let Some(dialect) = line.text("show-irdl") {
        return reference::print(tool, &line, Some(&dialect), &reference::IRDL);
    } else if let Some(shell) = line.text("show-completions") {
        return crate::completions::print_for_flags(tool, &shell, flags);
    } else if line.switch("list-passes")? {
        return files::print(format!("Passes:\n{}", passes::pass_rows(&tool.passes)));
    } else if line.switch("show-dialects")? {
        let context = IrdlFiles::read(&line)?.load_into(tool.context())?;
        let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name(&context)).collect();
        names.sort_unstable();
        return files::print(format!("Available Dialects: {}\n", names.join(",")));
    }
    #[cfg(feature = "lsp")]
    if line.switch("lsp")? {
        return crate::lsp::serve(tool, &line);
    }
    if let (false, Some(_)) = (line.switch("emit-bytecode")?, bytecode_version(&line)?) {
        return Err(Failure::new("`--emit-bytecode-version` needs `--emit-bytecode`"));
    }
    let writer: Writer = |settings, ir, module, output| write_op(settings, ir, module.into(), output);
    Session::new(tool, &line)?.run(None, writer, Kind::Mlir.marker())
}
