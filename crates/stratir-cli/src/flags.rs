//! Command lines in LLVM's style: a flag has one dash or two, a switch takes `=false`, and passes are flags whose
//! order counts.

use std::ffi::OsString;
use std::path::PathBuf;

use stratir::did_you_mean;

use crate::Failure;

const SHORT_NAMES: [(&str, &str); 3] = [("O", "optimize"), ("h", "help"), ("p", "pass-pipeline")];

#[derive(Clone, Copy)]
pub(crate) struct Flag {
    pub(crate) name: &'static str,
    /// What its value is called in the help. A switch has none.
    pub(crate) value: Option<&'static str>,
    pub(crate) help: &'static str,
}

impl Flag {
    pub(crate) fn spelling(&self) -> String {
        format!("{}{}", if self.name.len() == 1 { "-" } else { "--" }, self.name)
    }
}

pub(crate) const fn switch(name: &'static str, help: &'static str) -> Flag {
    Flag { name, value: None, help }
}

pub(crate) const fn valued(name: &'static str, value: &'static str, help: &'static str) -> Flag {
    Flag { name, value: Some(value), help }
}

#[derive(Default)]
pub(crate) struct CommandLine {
    given: Vec<(&'static str, Option<OsString>)>,
    /// Each pass's name and options.
    pub(crate) passes: Vec<(String, String)>,
    /// Absent for standard input.
    pub(crate) input: Option<PathBuf>,
}

impl CommandLine {
    /// `passes` are the names of those that may be given as flags.
    pub(crate) fn parse(arguments: Vec<OsString>, flags: &[Flag], passes: &[&str]) -> Result<Self, Failure> {
        let (mut line, mut arguments, mut inputs) = (Self::default(), arguments.into_iter(), Vec::new());
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            if text == "--" {
                inputs.extend(arguments.by_ref());
            } else if let Some(flag) =
                text.strip_prefix("--").or(text.strip_prefix('-')).filter(|flag| !flag.is_empty())
            {
                let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
                let name = SHORT_NAMES.iter().find(|&&(short, _)| short == name).map_or(name, |&(_, long)| long);
                match flags.iter().find(|flag| flag.name == name) {
                    Some(flag) if flag.value.is_some() => {
                        let value = value.map(OsString::from).or_else(|| arguments.next());
                        line.given.push((
                            flag.name,
                            Some(value.ok_or_else(|| Failure::new(format_args!("`{text}` needs a value")))?),
                        ));
                    }
                    Some(flag) => line.given.push((flag.name, value.map(OsString::from))),
                    None if passes.contains(&name) => line.passes.push((name.into(), value.unwrap_or_default().into())),
                    None => {
                        let names = flags.iter().map(|flag| flag.name).chain(passes.iter().copied());
                        let names: Vec<_> = names.map(|name| format!("--{name}")).collect();
                        let hint = did_you_mean(&format!("--{name}"), names.iter().map(String::as_str));
                        return Err(Failure::new(format_args!("unknown flag or pass `--{name}`{hint}")));
                    }
                }
            } else {
                inputs.push(argument);
            }
        }
        if let [first, second, ..] = &inputs[..] {
            return Err(Failure::new(format_args!(
                "there can be one input, but both `{}` and `{}` are given",
                first.display(),
                second.display()
            )));
        }
        line.input = inputs.pop().filter(|input| input != "-").map(PathBuf::from);
        Ok(line)
    }

    /// `None` if the flag is absent, and otherwise what followed it, if anything did. The last one counts.
    pub(crate) fn get(&self, name: &str) -> Option<Option<&OsString>> {
        self.given.iter().rfind(|given| given.0 == name).map(|given| given.1.as_ref())
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)??.to_string_lossy().into_owned())
    }

    /// As [`Self::texts`], for the names of files.
    pub(crate) fn paths(&self, name: &str) -> impl Iterator<Item = &std::path::Path> {
        self.given.iter().filter(move |given| given.0 == name).filter_map(|given| Some(given.1.as_ref()?.as_ref()))
    }

    /// Every value of a flag that may be repeated.
    pub(crate) fn texts(&self, name: &str) -> impl Iterator<Item = String> {
        let values = self.given.iter().filter(move |given| given.0 == name).filter_map(|given| given.1.as_ref());
        values.map(|value| value.to_string_lossy().into_owned())
    }

    pub(crate) fn switch_or(&self, name: &str, default: bool) -> Result<bool, Failure> {
        match (self.get(name), self.text(name).as_deref()) {
            (None, _) => Ok(default),
            (_, None | Some("" | "true" | "True" | "TRUE" | "1")) => Ok(true),
            (_, Some("false" | "False" | "FALSE" | "0")) => Ok(false),
            (_, Some(other)) => Err(Failure::new(format_args!("`--{name}` is `true` or `false`, not `{other}`"))),
        }
    }

    pub(crate) fn switch(&self, name: &str) -> Result<bool, Failure> {
        self.switch_or(name, false)
    }
}

/// A line of help for each flag.
pub(crate) fn rows(flags: &[Flag]) -> String {
    const WIDTH: usize = 34;
    let row = |flag: &Flag| match format!("{} {} ", flag.spelling(), flag.value.unwrap_or_default()) {
        long if long.len() > WIDTH => format!("  {}\n  {:WIDTH$}{}\n", long.trim_end(), "", flag.help),
        short => format!("  {short:WIDTH$}{}\n", flag.help),
    };
    flags.iter().map(row).collect()
}

/// Two lists as one of their `N` flags.
pub(crate) const fn joined<const N: usize>(first: &[Flag], second: &[Flag]) -> [Flag; N] {
    let mut all = [switch("", ""); N];
    let (start, end) = all.split_at_mut(first.len());
    start.copy_from_slice(first);
    end.copy_from_slice(second);
    all
}
