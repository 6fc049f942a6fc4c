//! Lua, SQLite and bzip2 as test and benchmark input. Their C sources are the copies that Rust crates bundle.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, iter};

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::module::{Flavor, Module, files_with_extension};
use crate::process::{parallel_map, run, run_within};
use crate::tools::{CLANG, cargo, target_dir};

/// The slowest to compile comes first, so that the others fill the remaining cores meanwhile.
const PROGRAMS: &[Program] = &[
    Program {
        name: "sqlite",
        package: ("libsqlite3-sys", "0.41.0"),
        folder: "sqlite3",
        sources: Sources::Named(&["sqlite3.c"]),
        flags: &["-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"],
        main: include_str!("../programs/sqlite_main.c"),
        stdin: Input::Text(include_str!("../programs/sqlite.stdin")),
    },
    Program {
        name: "lua",
        package: ("lua-src", "551.1.1"),
        folder: "lua-5.4.9",
        sources: Sources::All,
        flags: &[],
        main: include_str!("../programs/lua_main.c"),
        stdin: Input::Text(include_str!("../programs/lua.stdin")),
    },
    Program {
        name: "bzip2",
        package: ("bzip2-sys", "0.1.13+1.0.8"),
        folder: "bzip2-1.0.8",
        sources: Sources::Named(&[
            "blocksort.c",
            "bzlib.c",
            "compress.c",
            "crctable.c",
            "decompress.c",
            "huffman.c",
            "randtable.c",
        ]),
        flags: &[],
        main: include_str!("../programs/bzip2_main.c"),
        stdin: Input::Bundled("manual.ps"),
    },
];

#[derive(Debug)]
struct Program {
    name: &'static str,
    /// The name and version of the crate that bundles the sources.
    package: (&'static str, &'static str),
    /// Where they lie in that crate.
    folder: &'static str,
    sources: Sources,
    flags: &'static [&'static str],
    /// The C text of a `main` that drives the library.
    main: &'static str,
    stdin: Input,
}

#[derive(Debug)]
enum Sources {
    All,
    Named(&'static [&'static str]),
}

#[derive(Debug)]
enum Input {
    Text(&'static str),
    /// A file beside the sources.
    Bundled(&'static str),
}

/// Which programs and flavours a task works on.
#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Only these programs
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(PROGRAMS.iter().map(|p| p.name)))]
    only: Vec<String>,
    /// Only these flavours [default: O0 and O2g for bench, otherwise all]
    #[arg(long, value_delimiter = ',')]
    flavor: Vec<Flavor>,
}

impl Selection {
    /// The same, but with this one program if none is named.
    pub(crate) fn or_only(&self, program: &str) -> Self {
        let only = if self.only.is_empty() { vec![program.into()] } else { self.only.clone() };
        Self { only, flavor: self.flavor.clone() }
    }

    /// Returns the selected modules, building those that are missing or out of date.
    pub(crate) fn build(&self, default_flavors: &[Flavor]) -> Result<Vec<Module>> {
        let dir = path::absolute(env::var_os("STRATIR_PROGRAMS").map_or(target_dir().join("programs"), PathBuf::from))?;
        fs::create_dir_all(&dir)?;
        let flavors = if self.flavor.is_empty() { default_flavors } else { &self.flavor };
        let clang_version = String::from_utf8(run(Command::new(CLANG).arg("--version"))?)?;
        let programs: Vec<_> =
            PROGRAMS.iter().filter(|p| self.only.is_empty() || self.only.iter().any(|name| name == p.name)).collect();
        let built = parallel_map(&programs, |program| {
            program.build(&dir, flavors, &clang_version).with_context(|| format!("cannot build {}", program.name))
        });
        Ok(built.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// The C files of a module that [`Selection::build`] returned, and the flags that they need.
pub(crate) fn sources(module: &Module) -> Result<(Vec<PathBuf>, Vec<String>)> {
    PROGRAMS.iter().find(|program| program.name == module.name).context("no such program")?.prepare(&module.dir)
}

impl Program {
    fn build(&self, dir: &Path, flavors: &[Flavor], clang_version: &str) -> Result<Vec<Module>> {
        let mut modules = Vec::new();
        for &flavor in flavors {
            let module = Module { dir: dir.to_owned(), name: self.name.to_owned(), flavor };
            let recipe = format!("{self:?}\n{:?}\n{clang_version}", flavor.clang_flags());
            cached(&module.mlir(), &recipe, || {
                let (sources, flags) = self.prepare(dir)?;
                module.compile(&sources, &flags)
            })?;
            cached(&module.expected(), &format!("{self:?}"), || self.record_expected_output(&module))?;
            modules.push(module);
        }
        Ok(modules)
    }

    /// Runs gcc's build of the program, so that the expected output owes nothing to LLVM.
    fn record_expected_output(&self, module: &Module) -> Result<()> {
        let stdin = match self.stdin {
            Input::Text(text) => text.into(),
            Input::Bundled(name) => fs::read(self.fetch()?.join(name))?,
        };
        fs::write(module.stdin(), stdin)?;
        let (sources, flags) = self.prepare(&module.dir)?;
        let scratch = tempfile::tempdir()?;
        let native = scratch.path().join(self.name);
        run(Command::new("gcc").arg("-w").args(flags).args(sources).args(["-lm", "-o"]).arg(&native))?;
        let output = run_within(Command::new(native).stdin(File::open(module.stdin())?), Duration::from_secs(60))?;
        Ok(fs::write(module.expected(), output.context("gcc's build does not finish")?)?)
    }

    /// Puts the C files on disk, and returns them with the flags that they need.
    fn prepare(&self, dir: &Path) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let folder = self.fetch()?;
        let mut sources = match self.sources {
            Sources::All => files_with_extension(&folder, "c")?,
            Sources::Named(names) => names.iter().map(|name| folder.join(name)).collect(),
        };
        let main = dir.join(format!("{}_main.c", self.name));
        // Another thread may be compiling it.
        if !fs::read_to_string(&main).is_ok_and(|old| old == self.main) {
            fs::write(&main, self.main)?;
        }
        sources.push(main);
        let flags = iter::once(format!("-I{}", folder.display())).chain(self.flags.iter().map(|&flag| flag.into()));
        Ok((sources, flags.collect()))
    }

    /// Returns the folder of C sources in cargo's cache, downloading the crate if it is not there.
    fn fetch(&self) -> Result<PathBuf> {
        let (package, version) = self.package;
        let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let cache = home.context("cannot find cargo's home")?.join("registry/src");
        // Unlike `cargo fetch`, this unpacks one crate without its dependencies.
        run(cargo().args(["info", "--quiet", &format!("{package}@{version}")]).current_dir(env::temp_dir()))?;
        cache
            .read_dir()?
            .flatten()
            .map(|registry| registry.path().join(format!("{package}-{version}")).join(self.folder))
            .find(|folder| folder.is_dir())
            .with_context(|| format!("{package} {version} is not under {}", cache.display()))
    }
}

/// Calls `build` unless `product` was last built from the same recipe.
fn cached(product: &Path, recipe: &str, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = product.with_added_extension("recipe");
    if product.exists() && fs::read_to_string(&stamp).is_ok_and(|old| old == recipe) {
        return Ok(());
    }
    // Blank until the end, so that an interrupted build never counts as finished.
    fs::write(&stamp, "")?;
    let start = Instant::now();
    build()?;
    eprintln!("built {} in {:.1?}", product.display(), start.elapsed());
    Ok(fs::write(stamp, recipe)?)
}
