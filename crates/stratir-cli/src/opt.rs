//! `opt`: read, verify, run passes, and write.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::flags::{self, CommandLine, Flag, switch};
use crate::input::Kind;
use crate::session::{self, Session};
use crate::{Failure, Tool, files};

const FLAGS: &[Flag] = &[switch("show-dialects", "List the dialects"), switch("version", "Show the version")];

/// For a tool that is only `opt`, in place of the subcommands `doc` and `completions`.
const ABOUT_FLAGS: &[Flag] = &[
    switch("show-reference", "Write the reference of every dialect, or of =DIALECT"),
    crate::flags::valued(
        "show-completions",
        "SHELL",
        "Write a script for bash, fish or zsh that completes this command",
    ),
];

pub(crate) fn flags() -> Vec<Flag> {
    [session::FLAGS, FLAGS].concat()
}

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let flags = [&flags()[..], if command == tool.name { ABOUT_FLAGS } else { &[] }].concat();
    let line = CommandLine::parse(arguments, &flags, &tool.passes)?;
    if line.switch("help")? {
        return files::print(flags::help(command, &flags, &tool.passes));
    } else if line.switch("version")? {
        return files::print(tool.version());
    } else if line.get("show-reference").is_some() {
        return crate::reference::print(tool, line.text("show-reference").as_deref());
    } else if let Some(shell) = line.text("show-completions") {
        return crate::completions::print_for_flags(tool, &shell, flags);
    } else if line.switch("show-dialects")? {
        let context = tool.context();
        let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name(&context)).collect();
        names.sort_unstable();
        return files::print(format!("Available Dialects: {}\n", names.join(",")));
    }
    Session::new(tool, &line)?.run(None, session::write_mlir, Kind::Mlir.marker())
}
