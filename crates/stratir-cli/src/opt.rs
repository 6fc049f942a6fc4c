//! `opt`: read, verify, run passes, and write.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::flags::{self, CommandLine, Flag, switch};
use crate::input::Kind;
use crate::session::{self, Session};
use crate::{Failure, Tool, files};

const FLAGS: &[Flag] = &[switch("show-dialects", "List the dialects"), switch("version", "Show the version")];

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let flags = [session::FLAGS, FLAGS].concat();
    let line = CommandLine::parse(arguments, &flags, &tool.passes)?;
    if line.switch("help")? {
        return files::print(flags::help(command, &flags, &tool.passes));
    } else if line.switch("version")? {
        return files::print(tool.version());
    } else if line.switch("show-dialects")? {
        let context = tool.context();
        let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name(&context)).collect();
        names.sort_unstable();
        return files::print(format!("Available Dialects: {}\n", names.join(",")));
    }
    Session::new(tool, &line)?.run(None, session::write_mlir, Kind::Mlir.marker())
}
