//! Reading the input, and writing the output so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use stratir::Context;
use tempfile::NamedTempFile;

use crate::Failure;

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
    /// A new file that takes the place of the one at the path, once it is whole.
    Replacement(NamedTempFile, PathBuf),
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

    pub(crate) fn write_with<T>(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T, Failure> {
        let written = match &mut self.destination {
            Destination::Stream(stream) => write(stream).and_then(|result| stream.flush().map(|()| result)),
            Destination::Replacement(file, _) => write(file.as_file_mut()),
        };
        written.map_err(|error| failure(&self.name, error))
    }

    /// Puts the output in place. Without this, a regular file stays as it was.
    pub(crate) fn commit(self) -> Result<(), Failure> {
        match self.destination {
            Destination::Stream(_) => Ok(()),
            Destination::Replacement(file, path) => {
                file.persist(path).map(drop).map_err(|error| failure(&self.name, error.error))
            }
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

fn destination(path: &Path) -> io::Result<Destination> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        found => found.ok(),
    };
    // `/dev/stdout` may lead to a regular file, which the shell has open and a rename would take from it.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|prefix| path.starts_with(prefix));
    if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok(Destination::Stream(Box::new(File::options().append(true).open(path)?)));
    }
    // A link stays a link: it is the file at its end that is replaced, or made.
    let mut target = path.to_owned();
    while let Ok(next) = fs::read_link(&target) {
        target.set_file_name(next);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Past a limit on the size of files, the write must fail, or this signal would leave the new file behind.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    let file = tempfile::Builder::new().prefix(".stratir").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        File::options().write(true).open(&target)?;
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(Destination::Replacement(file, target))
}
