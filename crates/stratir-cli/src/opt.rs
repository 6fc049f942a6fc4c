//! `opt`: read, verify, run passes, and write.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use stratir::bytecode::{self, WriteOptions};
use stratir::{Diagnostic, Ir, Op};

use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::input::Kind;
use crate::session::{self, Session, Unwritten, Writer};
use crate::{Failure, Tool, files};

const FLAGS: &[Flag] = &[
    switch("emit-bytecode", "Write MLIR bytecode"),
    valued("emit-bytecode-version", "N", "Write this version of bytecode, from 0 to 6"),
    switch("no-implicit-module", "Take the one op of the input as it is, with no module around it"),
    switch("list-passes", "List the passes"),
    switch("show-dialects", "List the dialects"),
    switch("version", "Show the version"),
];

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
    } else if line.switch("list-passes")? {
        return files::print(format!("Passes:\n{}", flags::pass_rows(&tool.passes)));
    } else if line.switch("show-dialects")? {
        let context = tool.context();
        let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name(&context)).collect();
        names.sort_unstable();
        return files::print(format!("Available Dialects: {}\n", names.join(",")));
    }
    if let (false, Some(_)) = (line.switch("emit-bytecode")?, bytecode_version(&line)?) {
        return Err(Failure::new("`--emit-bytecode-version` needs `--emit-bytecode`"));
    }
    let writer: Writer = |session, ir, module, output| write_op(session, ir, module.into(), output);
    Session::new(tool, &line)?.run(None, writer, Kind::Mlir.marker())
}

fn bytecode_version(line: &CommandLine) -> Result<Option<u64>, Failure> {
    let parse = |text: String| {
        let (version, newest) = (text.parse().ok(), bytecode::VERSION);
        let refuse = || Failure::new(format_args!("`--emit-bytecode-version` is from 0 to {newest}, not `{text}`"));
        version.filter(|&version| version <= newest).ok_or_else(refuse)
    };
    line.text("emit-bytecode-version").map(parse).transpose()
}

/// Writes text or bytecode, as the flags say.
pub(crate) fn write_op(session: &Session<'_>, ir: &Ir, top: Op, output: &mut dyn Write) -> Result<(), Unwritten> {
    if !session.line.switch("emit-bytecode").unwrap_or_default() {
        return session::write_text(session, ir, top, output);
    }
    let version = bytecode_version(session.line).ok().flatten().unwrap_or(bytecode::VERSION);
    let is_verified = session.line.switch_or("verify-each", true).unwrap_or(false);
    let written = top.write_bytecode(ir, WriteOptions::new().version(version).assume_verified(is_verified), output);
    written.map_err(|error| error.downcast::<Diagnostic>().map_or_else(Unwritten::Io, Unwritten::Refused))
}
