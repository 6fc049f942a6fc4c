//! The races, and the commands that run in them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::measure::{Entrant, Streams};
use crate::back_ends::TO_LLVM_IR;
use crate::module::Module;
use crate::process::run;
use crate::tools::{CLEANUP, EMIT_BYTECODE, LLI, LLVM_OPT, MLIR_OPT, MLIR_TRANSLATE, ONE_THREAD, OPTIMIZE};

const COPY: &str = "cp";
const IMPORT: &str = "--import-llvm";
const LLVM_CLEANUP: &str = "-passes=sroa,early-cse,simplifycfg";

/// Every module runs every row. Rows of one name share Stratir's command.
pub(super) const RACES: &[Race] = &[
    opt("round trip", &[], Input::Mlir),
    opt("round trip", &[], Input::Mlir).against(LLVM_OPT, &["-S"], Input::LlvmIr),
    opt("round trip", &[], Input::Mlir).against(COPY, &["--reflink=never"], Input::Mlir),
    opt("cleanup", &[CLEANUP], Input::Mlir),
    opt("cleanup", &[CLEANUP], Input::Mlir).against(LLVM_OPT, &["-S", LLVM_CLEANUP], Input::LlvmIr),
    opt("cleanup, one thread", &[CLEANUP, ONE_THREAD], Input::Mlir),
    opt("-O without no_inline, against cleanup", &[OPTIMIZE], Input::Inlinable).against(
        MLIR_OPT,
        &[CLEANUP],
        Input::Mlir,
    ),
    opt("bytecode to bytecode", &[EMIT_BYTECODE], Input::Bytecode),
    opt("bytecode to text", &[], Input::Bytecode),
    translate("export", &[TO_LLVM_IR], Input::Mlir),
    translate("import", &[IMPORT], Input::LlvmIr),
    race("run -O, against -O0", "run", &[OPTIMIZE], Input::Mlir, LLI).against(LLI, &["-O0"], Input::LlvmIr),
];

pub(super) struct Race {
    pub(super) name: &'static str,
    /// Its program is a subcommand of `stratir`.
    ours: Line,
    peer: Line,
}

#[derive(Clone, Copy)]
struct Line {
    program: &'static str,
    flags: &'static [&'static str],
    input: Input,
}

/// A form of the program.
#[derive(Clone, Copy)]
enum Input {
    Mlir,
    /// MLIR without `no_inline`.
    Inlinable,
    /// As mlir-opt writes it.
    Bytecode,
    LlvmIr,
}

type Flags = &'static [&'static str];

/// A race in which the peer gets the same flags and input.
const fn race(name: &'static str, subcommand: &'static str, flags: Flags, input: Input, peer: &'static str) -> Race {
    Race { name, ours: Line { program: subcommand, flags, input }, peer: Line { program: peer, flags, input } }
}

const fn opt(name: &'static str, flags: Flags, input: Input) -> Race {
    race(name, "opt", flags, input, MLIR_OPT)
}

const fn translate(name: &'static str, flags: Flags, input: Input) -> Race {
    race(name, "translate", flags, input, MLIR_TRANSLATE)
}

impl Race {
    const fn against(self, program: &'static str, flags: Flags, input: Input) -> Self {
        Self { peer: Line { program, flags, input }, ..self }
    }

    pub(super) fn peer_name(&self) -> &'static str {
        match self.peer.program {
            COPY => "plain copy",
            program => program,
        }
    }

    /// Stratir's command, then the peer's.
    pub(super) fn entrants(&self, tool: &Path, module: &Module, scratch: &Path) -> Result<[Entrant; 2]> {
        let writes_mlir = self.ours.program == "opt" || self.ours.flags.contains(&IMPORT);
        let print_flags = if writes_mlir { module.flavor.print_flags() } else { &[] };
        let peer_print_flags = if [MLIR_OPT, MLIR_TRANSLATE].contains(&self.peer.program) { print_flags } else { &[] };
        let entrant = |program: &Path, words: [&[&str]; 3], line: Line| -> Result<Entrant> {
            let streams = match line.program {
                "run" | LLI => Streams::Stdin(module.stdin()),
                COPY => Streams::Output(None),
                _ => Streams::Output(Some("-o")),
            };
            let words = words.concat().into_iter().map(Into::into);
            let arguments = words.chain([line.input.file(module, scratch)?.into()]).collect();
            Ok(Entrant { program: program.into(), arguments, streams })
        };
        Ok([
            entrant(tool, [&[self.ours.program], self.ours.flags, print_flags], self.ours)?,
            entrant(Path::new(self.peer.program), [&[], self.peer.flags, peer_print_flags], self.peer)?,
        ])
    }
}

impl Input {
    fn file(self, module: &Module, scratch: &Path) -> Result<PathBuf> {
        match self {
            Self::Mlir => Ok(module.mlir()),
            Self::Inlinable => module.without_no_inline(scratch),
            Self::LlvmIr => Ok(module.llvm_ir()),
            Self::Bytecode => {
                let path = scratch.join(format!("{module}.mlirbc"));
                if !path.exists() {
                    run(Command::new(MLIR_OPT).arg(EMIT_BYTECODE).arg(module.mlir()).arg("-o").arg(&path))?;
                }
                Ok(path)
            }
        }
    }
}
