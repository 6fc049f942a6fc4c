//! The driver behind the `stratir` command. With your own dialects and passes it is your own `opt` tool:
//!
//! ```no_run
//! use stratir_cli::Tool;
//!
//! fn main() -> std::process::ExitCode {
//!     Tool::new("my-opt", |context| _ = stratir_dialects::register_all(context)).opt_main()
//! }
//! ```

#[cfg(feature = "jit")]
mod arrays;
mod completions;
mod expectations;
mod files;
mod flags;
mod input;
mod irdl;
#[cfg(all(feature = "gpu", feature = "jit"))]
mod launches;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "jit")]
mod native;
#[cfg(feature = "jit")]
mod npy;
mod opt;
mod passes;
mod printing;
mod reduce;
mod reference;
mod reporting;
mod round_trip;
mod session;
#[cfg(feature = "gpu")]
mod shaders;
mod signals;
mod staged;
mod stopwatch;
mod system;
#[cfg(feature = "llvm")]
mod translate;
mod writers;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use stratir::pass::PassRegistry;
use stratir::{Context, did_you_mean};

/// A command-line tool for a set of dialects and passes.
pub struct Tool {
    name: String,
    dialects: Box<dyn Fn(&mut Context)>,
    passes: PassRegistry,
    launcher: Vec<OsString>,
    has_panicked: Arc<AtomicBool>,
}

/// The exit status after a pass has panicked, which is that of any other panic.
const PANICKED: u8 = 101;

/// Why a command ends early.
enum Failure {
    /// Its errors are already written.
    Reported,
    Message(String),
    /// Nobody reads the output any more, which is no error.
    ClosedPipe,
}

impl Failure {
    fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }
}

struct Subcommand {
    name: &'static str,
    summary: &'static str,
    run: fn(&Tool, &str, Vec<OsString>) -> Result<ExitCode, Failure>,
    /// Apart from the passes and the flags that go with them.
    flags: fn() -> Vec<flags::Flag>,
}

const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { name: "opt", summary: "Read, verify, optimise and write MLIR", run: opt::run, flags: opt::flags },
    #[cfg(feature = "llvm")]
    Subcommand {
        name: "translate",
        summary: "Convert between MLIR and other formats",
        run: translate::run,
        flags: translate::flags,
    },
    #[cfg(feature = "jit")]
    Subcommand {
        name: "run",
        summary: "Compile MLIR in memory and call its `main`",
        run: native::run,
        flags: || native::RUN_FLAGS.to_vec(),
    },
    #[cfg(feature = "jit")]
    Subcommand {
        name: "compile",
        summary: "Compile MLIR to an object file",
        run: native::compile,
        flags: || native::COMPILE_FLAGS.to_vec(),
    },
    #[cfg(feature = "lsp")]
    Subcommand {
        name: "lsp",
        summary: "Serve an editor as a language server",
        run: lsp::run,
        flags: || lsp::FLAGS.to_vec(),
    },
    Subcommand {
        name: "reduce",
        summary: "Shrink IR, and a pipeline, while a test still succeeds",
        run: reduce::run,
        flags: || reduce::FLAGS.to_vec(),
    },
    Subcommand {
        name: "doc",
        summary: "Write the reference of a dialect",
        run: reference::run,
        flags: || reference::FLAGS.to_vec(),
    },
    Subcommand {
        name: "completions",
        summary: "Write a script that completes commands in bash, fish or zsh",
        run: completions::run,
        flags: || completions::FLAGS.to_vec(),
    },
];

impl Tool {
    /// A tool with the passes of [`stratir::transforms`]. `dialects` registers its dialects in each new context.
    pub fn new(name: impl Into<String>, dialects: impl Fn(&mut Context) + 'static) -> Self {
        Self {
            name: name.into(),
            dialects: Box::new(dialects),
            passes: PassRegistry::new(),
            launcher: Vec::new(),
            has_panicked: Arc::default(),
        }
    }

    /// Adds passes, each of which gets a flag of its name.
    #[must_use]
    pub fn passes(mut self, register: impl FnOnce(&mut PassRegistry)) -> Self {
        register(&mut self.passes);
        self
    }

    /// Sets the program and the first arguments that start this tool, if the current executable alone does not.
    /// `reduce` runs passes in such a process.
    #[must_use]
    pub fn launcher(self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { launcher: words.into_iter().map(Into::into).collect(), ..self }
    }

    /// Runs as `stratir` does, with the process's arguments, of which the first is a subcommand.
    pub fn main(&self) -> ExitCode {
        self.main_with(std::env::args_os().skip(1))
    }

    /// Runs as `stratir` does, with these arguments.
    pub fn main_with(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let mut arguments = arguments.into_iter().map(Into::into);
        let first = arguments.next().unwrap_or_default().to_string_lossy().into_owned();
        self.exit_code(match SUBCOMMANDS.iter().find(|subcommand| subcommand.name == first) {
            Some(subcommand) => (subcommand.run)(self, &format!("{} {first}", self.name), arguments.collect()),
            None => match first.trim_start_matches('-') {
                "help" | "h" => files::print(self.usage()),
                "version" | "V" => files::print(self.version()),
                "" => Err(Failure::new(format_args!("a subcommand is needed\n\n{}", self.usage().trim_end()))),
                _ => {
                    let hint = did_you_mean(&first, SUBCOMMANDS.iter().map(|subcommand| subcommand.name));
                    Err(Failure::new(format_args!("unknown subcommand `{first}`{hint}\n\n{}", self.usage().trim_end())))
                }
            },
        })
    }

    /// Runs as `stratir opt` does, with the process's arguments. If the first is `--reduce`, it runs as
    /// `stratir reduce` does.
    #[doc(alias = "MlirOptMain")]
    pub fn opt_main(&self) -> ExitCode {
        let mut arguments = std::env::args_os().skip(1).peekable();
        match arguments.next_if(|first| first == reduce::FLAG) {
            Some(_) => {
                self.exit_code(reduce::run(self, &format!("{} {}", self.name, reduce::FLAG), arguments.collect()))
            }
            None => self.opt(arguments),
        }
    }

    /// Runs as `stratir opt` does, with these arguments.
    pub fn opt(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        self.exit_code(opt::run(self, &self.name, arguments.into_iter().map(Into::into).collect()))
    }

    fn usage(&self) -> String {
        let lines: String =
            SUBCOMMANDS.iter().map(|subcommand| format!("  {:<13}{}\n", subcommand.name, subcommand.summary)).collect();
        format!(
            "Usage: {0} <subcommand> [options]\n\n{lines}\n`{0} <subcommand> --help` lists its options.\n",
            self.name
        )
    }

    fn version(&self) -> String {
        format!("{} {}\n", self.name, env!("CARGO_PKG_VERSION"))
    }

    fn context(&self) -> Context {
        let mut context = Context::new();
        (self.dialects)(&mut context);
        context
    }

    fn exit_code(&self, result: Result<ExitCode, Failure>) -> ExitCode {
        let code = match result {
            Ok(code) => code,
            Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
            Err(Failure::Reported) => ExitCode::FAILURE,
            Err(Failure::Message(message)) => {
                report(format_args!("{}: error: {message}", self.name));
                ExitCode::FAILURE
            }
        };
        if self.has_panicked.swap(false, Ordering::Relaxed) { PANICKED.into() } else { code }
    }
}

/// Writes a line to standard error. If even that fails, there is nowhere left to say so.
fn report(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

impl std::fmt::Debug for Tool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tool").field("name", &self.name).field("passes", &self.passes).finish_non_exhaustive()
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/command.md")]
struct Guide;
