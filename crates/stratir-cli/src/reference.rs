//! `doc`: the reference pages of the dialects.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use stratir::did_you_mean;

use crate::files::{self, Output};
use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::{Failure, Tool};

pub(crate) const FLAGS: &[Flag] =
    &[valued("into", "FOLDER", "Write each page to FOLDER/DIALECT.md"), switch("help", "Show this")];

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let line = CommandLine::parse(arguments, FLAGS, &[])?;
    if line.switch("help")? {
        let summary = "It writes the Markdown reference of DIALECT, or of every dialect.";
        return files::print(format!(
            "Usage: {command} [options] [DIALECT]\n\n{summary}\n\nOptions:\n{}",
            flags::rows(FLAGS)
        ));
    }
    let dialect = line.input.as_ref().map(|name| name.to_string_lossy());
    let Some(folder) = line.get("into").flatten().map(Path::new) else { return print(tool, dialect.as_deref()) };
    for (name, page) in pages(tool, dialect.as_deref())? {
        let mut output = Output::open(Some(&folder.join(format!("{name}.md"))))?;
        output.write_with(|writer| writer.write_all(page.as_bytes()))?;
        output.commit()?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn print(tool: &Tool, dialect: Option<&str>) -> Result<ExitCode, Failure> {
    files::print(pages(tool, dialect)?.into_iter().map(|page| page.1).collect::<Vec<_>>().join("\n"))
}

/// The name and page of one dialect, or of all.
fn pages(tool: &Tool, wanted: Option<&str>) -> Result<Vec<(&'static str, String)>, Failure> {
    let context = tool.context();
    let names = || context.dialects().map(|dialect| dialect.name(&context));
    let mut dialects: Vec<_> = match wanted.map(|name| context.dialect(name).ok_or(name)) {
        None => context.dialects().collect(),
        Some(Ok(dialect)) => vec![dialect],
        Some(Err(name)) => {
            return Err(Failure::new(format_args!("unknown dialect `{name}`{}", did_you_mean(name, names()))));
        }
    };
    dialects.sort_unstable_by_key(|dialect| dialect.name(&context));
    Ok(dialects.into_iter().map(|dialect| (dialect.name(&context), dialect.reference(&context))).collect())
}
