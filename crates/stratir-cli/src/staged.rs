//! Writing a regular file so that a failure loses nothing, and leaves nothing behind.
//!
//! The output is first written to a file with no name, which the system removes however the process ends. Once it is
//! whole, it takes the old file's place. Where that would lose the old one's owner, other names or extended attributes,
//! or is not allowed, it is copied into the old file instead.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::PathBuf;

use crate::files::folder_of;
use crate::{signals, system};

pub(crate) struct StagedFile {
    file: File,
    target: PathBuf,
    /// What is at the target now, open for writing.
    old: Option<File>,
}

impl StagedFile {
    /// `target` is a regular file, or nothing yet. It is no symbolic link.
    pub(crate) fn new(target: PathBuf) -> io::Result<Self> {
        let old = match File::options().write(true).open(&target) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            opened => opened.ok(),
        };
        // Past a limit on the size of files, the write must fail with a message.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
        let folder = folder_of(&target);
        let file = match system::linkable_file(folder).or_else(|_| tempfile::tempfile_in(folder)) {
            Err(error) if old.is_some() => tempfile::tempfile().map_err(|_| error)?,
            made => made?,
        };
        Ok(Self { file, target, old })
    }

    pub(crate) fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        match &self.old {
            None => system::link(&self.file, &self.target).or_else(|_| self.replace()),
            Some(old) if system::has_more_than_contents(old)? => self.overwrite(old),
            Some(old) => self.replace().or_else(|_| self.overwrite(old)),
        }
    }

    /// Gives the output a temporary name, and at once moves that over the target.
    fn replace(&self) -> io::Result<()> {
        let mut names = tempfile::Builder::new();
        let (names, folder) = (names.prefix(".stratir"), folder_of(&self.target));
        self.inherit(&self.file)?;
        signals::without_interruption(|| {
            if let Ok(named) = names.make_in(folder, |path| system::link(&self.file, path)) {
                return Ok(named.persist(&self.target)?);
            }
            // Not every system can give a file its first name.
            let mut copy = names.make_in(folder, |path| File::create_new(path))?;
            self.inherit(copy.as_file())?;
            (&self.file).rewind()?;
            io::copy(&mut &self.file, copy.as_file_mut())?;
            Ok(copy.persist(&self.target).map(drop)?)
        })
    }

    /// Gives `new` the owner and permissions of the old file.
    fn inherit(&self, new: &File) -> io::Result<()> {
        let Some(old) = self.old.as_ref().map(File::metadata).transpose()? else { return Ok(()) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(new, Some(old.uid()), Some(old.gid()))?;
        }
        new.set_permissions(old.permissions())
    }

    /// Copies the output into the old file. The part that makes that longer goes first, so a full disk leaves it whole.
    fn overwrite(&self, old: &File) -> io::Result<()> {
        let (before, length) = (old.metadata()?, self.file.metadata()?.len());
        let copy_from = |start: u64, most: u64| {
            let (mut from, mut to) = (&self.file, old);
            from.seek(SeekFrom::Start(start))?;
            to.seek(SeekFrom::Start(start))?;
            io::copy(&mut from.take(most), &mut to)
        };
        signals::without_interruption(|| {
            copy_from(before.len(), u64::MAX).inspect_err(|_| _ = old.set_len(before.len()))?;
            copy_from(0, before.len())?;
            old.set_len(length)
        })?;
        // A write clears the set-user-ID bit. Only the owner may restore it.
        _ = old.set_permissions(before.permissions());
        Ok(())
    }
}
