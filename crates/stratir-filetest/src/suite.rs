//! A folder of test files, as tests of `cargo test`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use libtest_mimic::{Arguments, Trial};

use crate::execute;

/// The name of the folders that hold what tests read, as in LLVM.
const INPUTS: &str = "Inputs";

/// The test files in a folder, and the programs that they may run.
///
/// Run it from the `main` of an integration test that has `harness = false`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     stratir_filetest::Suite::new("tests/files").program("toy-opt", "target/debug/toy-opt").run()
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Suite {
    root: PathBuf,
    extensions: Vec<String>,
    pub(crate) programs: BTreeMap<String, PathBuf>,
    pub(crate) time_limit: Duration,
}

impl Suite {
    /// Each `*.mlir` and `*.ll` file under `root` is a test, named by its path from there. Folders named `Inputs` are
    /// left out. Cargo starts a test in the folder of its package, so `root` may be relative to that.
    pub fn new(root: impl AsRef<Path>) -> Self {
        Self {
            root: root.as_ref().into(),
            extensions: vec!["mlir".into(), "ll".into()],
            programs: BTreeMap::new(),
            time_limit: Duration::from_secs(120),
        }
    }

    /// Lets RUN lines call the executable at `path` by `name`. For a binary of the same package, the path is
    /// `env!("CARGO_BIN_EXE_name")`. One without a folder is looked for in `PATH`.
    pub fn program(mut self, name: impl Into<String>, path: impl AsRef<Path>) -> Self {
        self.programs.insert(name.into(), path.as_ref().into());
        self
    }

    /// Takes the files with this extension for tests too.
    pub fn extension(mut self, extension: &str) -> Self {
        self.extensions.push(extension.trim_start_matches('.').into());
        self
    }

    /// Sets how long a program may run before it is killed and its test fails. At first that is two minutes.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the tests in parallel, with the filters and other usual test flags of the command line. Finding no file is a
    /// failure.
    #[must_use = "`main` must return this, or failed tests go unnoticed"]
    pub fn run(self) -> ExitCode {
        let mut files = Vec::new();
        if let Err(error) = self.find_files(&self.root, &mut files) {
            eprintln!("error: cannot list the tests under {}: {error}", self.root.display());
            return ExitCode::FAILURE;
        }
        if files.is_empty() {
            eprintln!("error: there is no test file under {}", self.root.display());
            return ExitCode::FAILURE;
        }
        files.sort();

        let suite = Arc::new(self);
        let trials = files.into_iter().map(|file| {
            let name = file.strip_prefix(&suite.root).unwrap_or(&file).display().to_string();
            let suite = Arc::clone(&suite);
            Trial::test(name, move || Ok(execute::run_file(&file, &suite)?))
        });
        libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
    }

    fn find_files(&self, folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
        for entry in folder.read_dir()? {
            let path = entry?.path();
            let has_extension = |extension: &String| path.extension().is_some_and(|own| own == extension.as_str());
            if path.is_dir() {
                if !path.ends_with(INPUTS) {
                    self.find_files(&path, files)?;
                }
            } else if self.extensions.iter().any(has_extension) {
                files.push(path);
            }
        }
        Ok(())
    }
}
