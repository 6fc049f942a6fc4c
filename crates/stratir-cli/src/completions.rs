//! `completions`: scripts for shells, from the tables of flags and passes.

use std::ffi::OsString;
use std::fmt::Write;
use std::process::ExitCode;

use crate::flags::{CommandLine, Flag, switch};
use crate::{Failure, SUBCOMMANDS, Tool, files, passes};

const SHELLS: [&str; 3] = ["bash", "fish", "zsh"];

pub(crate) const FLAGS: &[Flag] = &[switch("help", "Show this")];

/// What may follow the tool's name and a subcommand, if it has those.
struct Command<'a> {
    subcommand: Option<(&'static str, &'static str)>,
    flags: Vec<Flag>,
    /// The words that are not flags. With none, they are files.
    words: Vec<&'a str>,
}

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let line = CommandLine::parse(arguments, FLAGS, &[])?;
    if line.switch("help")? {
        return files::print(format!("Usage: {command} {}\n\nIt writes a script for that shell.\n", SHELLS.join("|")));
    }
    let context = tool.context();
    let command = |subcommand: &crate::Subcommand| {
        let words = match subcommand.name {
            "completions" => SHELLS.to_vec(),
            "doc" => context.dialects().map(|dialect| dialect.name(&context)).collect(),
            _ => Vec::new(),
        };
        let takes_passes = words.is_empty() && subcommand.name != "lsp";
        let flags = if takes_passes { with_passes(tool, (subcommand.flags)()) } else { (subcommand.flags)() };
        Command { subcommand: Some((subcommand.name, subcommand.summary)), flags, words }
    };
    let shell = line.input.unwrap_or_default();
    print(tool, &shell.to_string_lossy(), &SUBCOMMANDS.iter().map(command).collect::<Vec<_>>())
}

/// For a tool that has these flags and no subcommands.
pub(crate) fn print_for_flags(tool: &Tool, shell: &str, flags: Vec<Flag>) -> Result<ExitCode, Failure> {
    print(tool, shell, &[Command { subcommand: None, flags: with_passes(tool, flags), words: Vec::new() }])
}

fn with_passes(tool: &Tool, mut flags: Vec<Flag>) -> Vec<Flag> {
    flags.extend(passes::FLAGS);
    flags.extend(tool.passes.passes().map(|(name, summary)| switch(name, summary)));
    flags.push(switch("O", "The default pipeline"));
    flags
}

fn print(tool: &Tool, shell: &str, commands: &[Command<'_>]) -> Result<ExitCode, Failure> {
    let passes = tool.passes.passes().map(|pass| pass.0).collect::<Vec<_>>().join(" ");
    let function = format!("_{}", tool.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
    files::print(match shell {
        "bash" => bash(&tool.name, &function, commands, &passes),
        "fish" => fish(&tool.name, commands, &passes),
        "zsh" => zsh(&tool.name, &function, commands, &passes),
        _ => return Err(Failure::new(format_args!("the shell is one of {}, not `{shell}`", SHELLS.join(", ")))),
    })
}

/// One word, in a way that all three shells read alike.
fn quoted(text: &str) -> String {
    let escaped = |letter| if matches!(letter, '\'' | '\\') { format!("'\\{letter}'") } else { letter.into() };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
}

fn takes_passes(flag: &Flag) -> bool {
    flag.value == Some("PASSES")
}

fn subcommands(commands: &[Command<'_>]) -> impl Iterator<Item = (&'static str, &'static str)> {
    commands.iter().filter_map(|command| command.subcommand)
}

fn bash(name: &str, function: &str, commands: &[Command<'_>], passes: &str) -> String {
    let mut cases = String::new();
    for Command { subcommand, flags, words } in commands {
        let flags = quoted(&flags.iter().map(Flag::spelling).collect::<Vec<_>>().join(" "));
        let (pattern, words) = (subcommand.map_or("*", |subcommand| subcommand.0), quoted(&words.join(" ")));
        _ = writeln!(cases, "    {pattern}) flags={flags}; words={words} ;;");
    }
    let first = quoted(&subcommands(commands).map(|subcommand| subcommand.0).collect::<Vec<_>>().join(" "));
    let listing =
        passes::FLAGS.iter().filter(|flag| takes_passes(flag)).map(Flag::spelling).collect::<Vec<_>>().join("|");
    let (name, passes) = (quoted(name), quoted(passes));
    format!(
        r#"{function}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} flags= words= prefix=
  case ${{COMP_WORDS[1]}} in
{cases}  esac
  if (( COMP_CWORD == 1 )); then words={first}; fi
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  case $before in
    {listing}) words={passes}; prefix=${{word%"${{word##*,}}"}}; word=${{word##*,}} ;;
  esac
  if [[ $word == -* ]]; then words=$flags; fi
  COMPREPLY=($(compgen -P "$prefix" -W "$words" -- "$word"))
}}
complete -o default -F {function} {name}
"#
    )
}

fn fish(name: &str, commands: &[Command<'_>], passes: &str) -> String {
    let (mut script, start) = (String::new(), format!("complete -c {}", quoted(name)));
    for (name, summary) in subcommands(commands) {
        _ = writeln!(script, "{start} -n __fish_use_subcommand -f -a {name} -d {}", quoted(summary));
    }
    for Command { subcommand, flags, words } in commands {
        let condition =
            subcommand.map(|(name, _)| format!(" -n '__fish_seen_subcommand_from {name}'")).unwrap_or_default();
        for flag in flags {
            let value = match flag.value {
                _ if takes_passes(flag) => format!(" -x -a {}", quoted(passes)),
                Some(_) => " -r".into(),
                None => String::new(),
            };
            let (kind, name, help) =
                (if flag.name.len() == 1 { 's' } else { 'l' }, quoted(flag.name), quoted(flag.help));
            _ = writeln!(script, "{start}{condition} -{kind} {name}{value} -d {help}");
        }
        if !words.is_empty() {
            _ = writeln!(script, "{start}{condition} -f -a {}", quoted(&words.join(" ")));
        }
    }
    script
}

fn zsh(name: &str, function: &str, commands: &[Command<'_>], passes: &str) -> String {
    let mut script = format!("#compdef {name}\n{function}() {{\n");
    let names: Vec<_> = subcommands(commands).map(|(name, summary)| quoted(&format!("{name}:{summary}"))).collect();
    if !names.is_empty() {
        _ = writeln!(script, "  local -a subcommands=({})", names.join(" "));
        script += "  if (( CURRENT == 2 )); then _describe subcommand subcommands; return; fi\n";
        script += "  shift words; (( CURRENT-- ))\n";
    }
    script += "  case $words[1] in\n";
    for Command { subcommand, flags, words } in commands {
        _ = writeln!(script, "    {}) _arguments \\", subcommand.map_or("*", |subcommand| subcommand.0));
        for flag in flags {
            let (equals, value) = match flag.value {
                _ if takes_passes(flag) => ("=", format!(":pass:_values -s , pass {passes}")),
                Some(value) => ("=", format!(":{value}:_files")),
                None => ("", String::new()),
            };
            let help = flag.help.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
            _ = writeln!(script, "      {} \\", quoted(&format!("*{}{equals}[{help}]{value}", flag.spelling())));
        }
        let rest = if words.is_empty() { "*:file:_files".into() } else { format!(":name:({})", words.join(" ")) };
        _ = writeln!(script, "      {} ;;", quoted(&rest));
    }
    let call =
        format!("if [[ $funcstack[1] == _* ]]; then {function} \"$@\"; else compdef {function} {}; fi", quoted(name));
    format!("{script}  esac\n}}\n{call}\n")
}
