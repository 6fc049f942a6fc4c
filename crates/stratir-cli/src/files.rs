//! Reading the input, and writing the output.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;

use stratir::Context;

use crate::staged::StagedFile;
use crate::{Failure, system};

/// The sizes of files that are read in parts. Above them, a want of memory must be an error, which `fs::read` gives.
pub(crate) const LARGE: Range<usize> = 2 << 20..1 << 30;

/// The name and bytes of a file or, with no path, of standard input.
pub(crate) fn read(path: Option<&Path>, context: &Context) -> Result<(String, Vec<u8>), Failure> {
    let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
    let from_stdin = || {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = path
        .map_or_else(from_stdin, |path| read_file(path, context))
        .map_err(|error| Failure::new(format_args!("cannot read `{name}`: {error}")))?;
    Ok((name, bytes))
}

/// Fresh memory is slow to touch, so the threads share the work for a large file.
fn read_file(path: &Path, context: &Context) -> io::Result<Vec<u8>> {
    let Some(length) = fs::metadata(path).ok().map(|file| file.len() as usize).filter(|length| LARGE.contains(length))
    else {
        return fs::read(path);
    };
    let mut bytes = vec![0; length];
    system::prefer_huge_pages(&mut bytes);
    let read_part = |(): &mut (), (index, part): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * LARGE.start) as u64))?;
        file.read_exact(part)
    };
    let parts = context.parallel_map(bytes.chunks_mut(LARGE.start).enumerate().collect(), || (), read_part);
    parts.into_iter().collect::<io::Result<()>>().map(|()| bytes)
}

pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<ExitCode, Failure> {
    let mut output = Output::open(None)?;
    output.write_with(|writer| writer.write_all(text.as_ref()))?;
    output.commit().map(|()| ExitCode::SUCCESS)
}

enum Destination {
    Stream(Box<dyn Write>),
    Staged(StagedFile),
}

pub(crate) struct Output {
    name: String,
    destination: Destination,
}

impl Output {
    /// With no path, or with `-`, standard output.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            return Ok(Self {
                name: "standard output".into(),
                destination: Destination::Stream(Box::new(io::stdout().lock())),
            });
        };
        let name = format!("`{}`", path.display());
        let destination = destination(path).map_err(|error| failure(&name, error))?;
        Ok(Self { name, destination })
    }

    /// As [`Self::open`], for output that must not take the place of `input` or, if that is absent, of the file behind
    /// standard input.
    pub(crate) fn open_other_than(path: Option<&Path>, input: Option<&Path>) -> Result<Self, Failure> {
        match path.filter(|&path| path != Path::new("-")) {
            Some(path) if is_same_file(path, input.unwrap_or(Path::new("/dev/stdin"))) => {
                Err(Failure::new(format_args!("cannot write `{}`: it is the input", path.display())))
            }
            _ => Self::open(path),
        }
    }

    /// Whether it is a regular file, which a later output can replace.
    pub(crate) fn is_file(&self) -> bool {
        matches!(self.destination, Destination::Staged(_))
    }

    pub(crate) fn write_with<T>(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T, Failure> {
        let written = match &mut self.destination {
            Destination::Stream(stream) => write(stream).and_then(|result| stream.flush().map(|()| result)),
            Destination::Staged(staged) => write(staged.file()),
        };
        written.map_err(|error| failure(&self.name, error))
    }

    /// Puts the output in place. Without this, a regular file stays as it was.
    pub(crate) fn commit(self) -> Result<(), Failure> {
        match self.destination {
            Destination::Stream(_) => Ok(()),
            Destination::Staged(staged) => staged.commit().map_err(|error| failure(&self.name, error)),
        }
    }
}

fn failure(name: &str, error: io::Error) -> Failure {
    if error.kind() == ErrorKind::BrokenPipe {
        Failure::ClosedPipe
    } else {
        Failure::new(format_args!("cannot write {name}: {error}"))
    }
}

/// Whether both paths lead to one regular file.
fn is_same_file(first: &Path, second: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path| {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path| fs::canonicalize(path).ok();
    first.is_file() && identity(first) == identity(second)
}

fn destination(path: &Path) -> io::Result<Destination> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        found => found.ok(),
    };
    // A link stays a link: it is the file at its end that is written.
    let mut target = path.to_owned();
    while !is_descriptor(&target)
        && let Ok(next) = fs::read_link(&target)
    {
        target.set_file_name(next);
    }
    if is_descriptor(&target) || old.is_some_and(|old| !old.is_file()) {
        return Ok(Destination::Stream(Box::new(File::options().append(true).open(path)?)));
    }
    StagedFile::new(target).map(Destination::Staged)
}

/// Whether the path names an open file by its number, as the one that `/dev/stdout` links to does. That may be a regular
/// file, which the shell has open and a rename would take from it.
fn is_descriptor(path: &Path) -> bool {
    let Ok(folder) = fs::canonicalize(folder_of(path)) else { return false };
    folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
