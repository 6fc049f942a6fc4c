//! `doc`: the reference pages of the dialects, or their IRDL.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use stratir::{Context, DialectId, did_you_mean};

use crate::files::{self, Output};
use crate::flags::{self, CommandLine, Flag, switch, valued};
use crate::irdl::{self, IrdlFiles};
use crate::{Failure, Tool};

pub(crate) const FLAGS: &[Flag] = &[
    valued("into", "FOLDER", "Write each page to FOLDER/DIALECT.md"),
    switch("as-irdl", "Write the definitions as IRDL, as far as that can say them"),
    irdl::FLAG,
    switch("help", "Show this"),
];

/// What is written about a dialect.
pub(crate) struct Form {
    extension: &'static str,
    write: fn(&Context, DialectId) -> String,
}

pub(crate) const MARKDOWN: Form = Form { extension: "md", write: |context, dialect| dialect.reference(context) };
pub(crate) const IRDL: Form = Form { extension: "irdl", write: stratir_irdl::export };

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let line = CommandLine::parse(arguments, FLAGS, &[])?;
    if line.switch("help")? {
        let summary =
            "It writes the Markdown reference of DIALECT; else of those in the IRDL files, or of every dialect.";
        return files::print(format!(
            "Usage: {command} [options] [DIALECT]\n\n{summary}\n\nOptions:\n{}",
            flags::rows(FLAGS)
        ));
    }
    let (dialect, form) =
        (line.input.as_ref().map(|name| name.to_string_lossy()), if line.switch("as-irdl")? { IRDL } else { MARKDOWN });
    let Some(folder) = line.get("into").flatten().map(Path::new) else {
        return print(tool, &line, dialect.as_deref(), &form);
    };
    for (name, page) in pages(tool, &line, dialect.as_deref(), &form)? {
        let mut output = Output::open(Some(&folder.join(format!("{name}.{}", form.extension))))?;
        output.write_with(|writer| writer.write_all(page.as_bytes()))?;
        output.commit()?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn print(tool: &Tool, line: &CommandLine, dialect: Option<&str>, form: &Form) -> Result<ExitCode, Failure> {
    files::print(pages(tool, line, dialect, form)?.into_iter().map(|page| page.1).collect::<Vec<_>>().join("\n"))
}

/// The name and page of each dialect that is wanted.
fn pages(tool: &Tool, line: &CommandLine, wanted: Option<&str>, form: &Form) -> Result<Vec<(String, String)>, Failure> {
    let context = IrdlFiles::read(line)?.load_into(tool.context())?;
    let names = || context.dialects().map(|dialect| dialect.name(&context));
    let mut dialects: Vec<_> = match wanted.map(|name| context.dialect(name).ok_or(name)) {
        None if line.get(irdl::FLAG.name).is_some() => {
            context.dialects().filter(|dialect| dialect.is_dynamic()).collect()
        }
        None => context.dialects().collect(),
        Some(Ok(dialect)) => vec![dialect],
        Some(Err(name)) => {
            return Err(Failure::new(format_args!("unknown dialect `{name}`{}", did_you_mean(name, names()))));
        }
    };
    dialects.sort_unstable_by_key(|dialect| dialect.name(&context));
    Ok(dialects.into_iter().map(|dialect| (dialect.name(&context).into(), (form.write)(&context, dialect))).collect())
}
