//! What `-o` does to the file system, on Linux.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::{Folder, INPUT, OUTPUT, Ran, finish, start};

const NOBODY: u32 = 65534;

impl Folder {
    fn is_roots(&self) -> bool {
        self.0.path().metadata().unwrap().uid() == 0
    }

    /// Runs as a user whom permissions bind. That user may not reach the build folder, so the tool is its standard input.
    fn opt_as_user(&self, input: &str, output: &str) -> Ran {
        let mut command = Command::new("/proc/self/fd/0");
        command
            .args(["opt", input, "-o", output])
            .current_dir(&self.0)
            .stdin(File::open(env!("CARGO_BIN_EXE_stratir")).unwrap());
        if self.is_roots() {
            command.uid(NOBODY).gid(NOBODY);
        }
        let done = command.output().unwrap();
        let [stdout, stderr] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: done.status.code().unwrap(), stdout, stderr }
    }
}

#[test]
fn a_killed_run_leaves_no_file() {
    // The output is opened before the passes run, and their log fills the pipe, where the run then waits.
    let folder = Folder::new(&"module {}\n".repeat(20_000));
    fs::write(folder.0.path().join("out.mlir"), "old").unwrap();
    let mut child =
        start(folder.0.path(), &["opt", "in.mlir", "-o", "out.mlir", "--cse", "--mlir-print-ir-before-all"]);
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!((&*folder.read("out.mlir"), folder.file_count()), ("old", 2));
}

#[test]
fn all_names_of_a_file_get_the_output() {
    for old in ["short".to_owned(), "long".repeat(100)] {
        let folder = Folder::new(INPUT);
        fs::write(folder.0.path().join("first"), old).unwrap();
        fs::hard_link(folder.0.path().join("first"), folder.0.path().join("second")).unwrap();
        folder.opt_to("first").prints("");
        assert_eq!((&*folder.read("first"), &*folder.read("second"), folder.file_count()), (OUTPUT, OUTPUT, 3));
    }
}

#[test]
fn a_file_keeps_its_owner_and_mode() {
    let folder = Folder::new(INPUT);
    let path = folder.0.path().join("in.mlir");
    // Only root can give a file away.
    chown(&path, folder.is_roots().then_some(NOBODY), folder.is_roots().then_some(NOBODY)).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o604)).unwrap();
    let facts = || path.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = facts();
    folder.opt_to("in.mlir").prints("");
    assert_eq!((facts(), &*folder.read("in.mlir")), (before, OUTPUT));
}

#[test]
fn only_the_file_need_be_writable() {
    let folder = Folder::new(INPUT);
    for (name, mode) in [("open", 0o666), ("closed", 0o444), ("bad.mlir", 0o444)] {
        fs::write(folder.0.path().join(name), "old").unwrap();
        fs::set_permissions(folder.0.path().join(name), Permissions::from_mode(mode)).unwrap();
    }
    fs::set_permissions(folder.0.path().join("in.mlir"), Permissions::from_mode(0o444)).unwrap();
    fs::set_permissions(&folder.0, Permissions::from_mode(0o555)).unwrap();
    folder.opt_as_user("bad.mlir", "open").fails("unknown op");
    assert_eq!(folder.read("open"), "old");
    folder.opt_as_user("in.mlir", "open").prints("");
    folder.opt_as_user("in.mlir", "closed").fails("cannot write `closed`");
    folder.opt_as_user("in.mlir", "new").fails("cannot write `new`");
    assert_eq!((&*folder.read("open"), &*folder.read("closed"), folder.file_count()), (OUTPUT, "old", 4));
    fs::set_permissions(&folder.0, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_path_through_proc_is_a_file_like_any_other() {
    let folder = Folder::new(INPUT);
    for name in ["new.mlir", "in.mlir"] {
        folder.opt_to(&format!("/proc/self/cwd/{name}")).prints("");
        assert_eq!(folder.read(name), OUTPUT);
    }
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let folder = Folder::new(INPUT);
    symlink("/proc/self/fd/1", folder.0.path().join("link")).unwrap();
    for name in ["/proc/self/fd/1", "link"] {
        fs::write(folder.0.path().join("log"), "old\n").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
        command.args(["opt", "in.mlir", "-o", name]).current_dir(&folder.0).stdin(Stdio::piped());
        command.stdout(File::options().append(true).open(folder.0.path().join("log")).unwrap());
        finish(command.spawn().unwrap(), b"").prints("");
        assert_eq!(folder.read("log"), format!("old\n{OUTPUT}"));
    }
}
