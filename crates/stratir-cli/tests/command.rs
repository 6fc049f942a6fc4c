//! `stratir opt` as a process: its flags, exit codes, inputs and outputs.

mod bytecode;
#[cfg(target_os = "linux")]
mod output;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use stratir::pass::{Pass, PassContext};
use stratir_cli::Tool;
use tempfile::TempDir;

const INPUT: &str = "%0 = arith.constant 1 : i32\n";
const OUTPUT: &str = "module {\n  %c1_i32 = arith.constant 1 : i32\n}\n\n";
const EMPTY: &str = "module {\n}\n\n";

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    #[track_caller]
    fn prints(&self, stdout: &str) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr), (0, stdout, ""));
    }

    #[track_caller]
    fn fails(&self, message: &str) {
        assert!(self.code == 1 && self.stderr.contains(message), "exit code {}:\n{}", self.code, self.stderr);
    }
}

fn start(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    command.args(arguments).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(mut child: Child, input: &[u8]) -> Ran {
    // The command may end without reading it.
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().expect("a signal ended the command"), stdout, stderr }
}

fn opt(arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
    finish(start(Path::new("."), &[&["opt"], arguments].concat()), input.as_ref())
}

/// Each thread reserves addresses for its stack and its heap.
#[cfg(target_os = "linux")]
#[test]
fn many_cores_within_a_limit_on_addresses() {
    let folder = Folder::new("func.func @f() {\n  return\n}\nfunc.func @g() {\n  return\n}\n");
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 4000000 && exec "$0" opt -O in.mlir"#, env!("CARGO_BIN_EXE_stratir")]);
    command.env("RAYON_NUM_THREADS", "128").env("MALLOC_ARENA_MAX", "1024").current_dir(folder.0.path());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// A scratch folder that holds `in.mlir`.
struct Folder(TempDir);

impl Folder {
    fn new(input: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("in.mlir"), input).unwrap();
        Self(folder)
    }

    fn opt_to(&self, output: &str) -> Ran {
        finish(start(self.0.path(), &["opt", "in.mlir", "-o", output]), b"")
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}

#[test]
fn flags_take_one_dash_or_two() {
    for arguments in
        [&["-cse"][..], &["--cse"], &["-pass-pipeline", "any(cse)"], &["--pass-pipeline=builtin.module(cse)"]]
    {
        opt(arguments, INPUT).prints(EMPTY);
    }
    for arguments in [&[][..], &["-"], &["--o", "-"], &["-o=-"], &["-mlir-disable-threading", "--verify-each=0"]] {
        opt(arguments, INPUT).prints(OUTPUT);
    }
}

#[test]
fn switches_take_llvms_spellings() {
    for (value, generic) in [("", true), ("1", true), ("True", true), ("false", false), ("FALSE", false)] {
        let ran = opt(&[&format!("--mlir-print-op-generic={value}")], "");
        assert_eq!((ran.code, ran.stdout.starts_with('"')), (0, generic));
    }
    opt(&["--verify-each=maybe"], "").fails("`true` or `false`");
}

#[test]
fn unknown_names_suggest_the_nearest() {
    opt(&["--canonicalise"], "").fails("did you mean `--canonicalize`?");
    opt(&["-split-input-files"], "").fails("did you mean `--split-input-file`?");
    opt(&["--pass-pipeline=builtin.module(mem2rge)"], "").fails("did you mean `mem2reg`?");
    opt(&["--canonicalize=max-iteration=1"], "").fails("did you mean `max-iterations`?");
    opt(&[], "%0 = arith.constnat 1 : i32").fails("did you mean `arith.constant`?");
    finish(start(Path::new("."), &["otp"]), b"").fails("did you mean `opt`?");
}

#[test]
fn wrong_command_lines_exit_with_1() {
    opt(&["-o"], "").fails("needs a value");
    opt(&["a.mlir", "b.mlir"], "").fails("one input");
    opt(&["missing.mlir"], "").fails("cannot read `missing.mlir`");
    opt(&["--cse", "--pass-pipeline=any(cse)"], "").fails("beside");
    finish(start(Path::new("."), &[]), b"").fails("Usage");
}

#[test]
fn bad_input_exits_with_1_and_shows_its_line() {
    let ran = opt(&[], "\n%0 = arith.addi %a, %a : i32\n");
    ran.fails("<stdin>:2:17: error: ");
    ran.fails("\n%0 = arith.addi %a, %a : i32\n                ^\n");
    assert_eq!(ran.stdout, "");
}

/// The text of a file is freed once it is parsed, and a large one is read in parts.
#[test]
fn a_range_is_underlined() {
    let error = |range| opt(&[], format!("// one é three\n\"arith.addi\"() : () -> i32 loc(\"<stdin>\":{range})"));
    error("1:4 to :9").fails("// one é three\n   ^~~~~\n");
    error("1:11 to 2:1").fails("// one é three\n         ^~~~~\n");
    error("1:4 to :1").fails("// one é three\n   ^\n");
    error("1:99 to :200").fails("// one é three\n              ^\n");
}

#[test]
fn a_late_error_in_a_large_file_shows_its_line() {
    let padding = "// Only here to make the file long.\r\n".repeat(200_000);
    let folder = Folder::new(&format!("\u{feff}{padding}func.func @f() -> i32 {{\r\n  return\r\n}}\r\n"));
    let ran = folder.opt_to("out.mlir");
    ran.fails("in.mlir:200002:3: error: ");
    ran.fails("\n  return\n  ^\n");
}

#[test]
fn unregistered_dialects_need_their_flag() {
    opt(&[], r#""a.b"() : () -> ()"#).fails("--allow-unregistered-dialect");
    opt(&["--allow-unregistered-dialect"], r#""a.b"() : () -> ()"#).prints("module {\n  \"a.b\"() : () -> ()\n}\n\n");
}

#[test]
fn encodings_and_line_ends() {
    opt(&[], "").prints(EMPTY);
    opt(&[], format!("\u{feff}// é\r\n{}", INPUT.replace('\n', "\r\n"))).prints(OUTPUT);
    opt(&[], "\u{feff}bad\r\n").fails("\nbad\n^\n");
    opt(&[], b"\n// \xff").fails("<stdin>:2:4: error: the text is not UTF-8");
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let clean = "// expected-error @below {{bad}}\nbad\n// -----\n\"a.b\"() {c = #a.c<1,\n2>} : () -> ()\n";
    let flags = ["--allow-unregistered-dialect", "--split-input-file", "--verify-diagnostics"];
    let saved = format!("\u{feff}// 日本語\n{}", clean.trim_end()).replace('\n', "\r\n").replace(" : ", "\t:\t");
    opt(&flags, saved).prints(&opt(&flags, clean).stdout);
    opt(&[], "\t%0 = arith.constant 1 loc(\"日e\u{301}\") ?").fails(&format!("\n\t{}^\n", " ".repeat(33)));
}

#[test]
fn wide_encodings_are_named() {
    for text in [INPUT, "// 日本語", "; LLVM IR"] {
        for mark in ["", "\u{feff}"] {
            let text = format!("{mark}{text}");
            for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                opt(&[], text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()).fails("the text is UTF-16");
            }
            opt(&[], text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect::<Vec<_>>()).fails("is UTF-32");
        }
    }
}

#[test]
fn the_reference_is_current() {
    let (fresh, kept) = (TempDir::new().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference"));
    finish(start(fresh.path(), &["doc", "--into", "."]), b"").prints("");
    for page in fs::read_dir(&fresh).unwrap().map(Result::unwrap) {
        let kept = fs::read_to_string(kept.join(page.file_name())).unwrap_or_default().replace("\r\n", "\n");
        let is_current = kept == fs::read_to_string(page.path()).unwrap();
        assert!(is_current, "{:?} is stale: run `cargo run -- doc --into docs/reference`", page.file_name());
    }
    assert_eq!(fs::read_dir(kept).unwrap().count(), fs::read_dir(&fresh).unwrap().count() + 1, "a page has no dialect");
    finish(start(fresh.path(), &["doc", "arth"]), b"").fails("did you mean `arith`?");
}

#[test]
fn completions_know_the_flags_and_passes() {
    for shell in ["bash", "fish", "zsh"] {
        let script = finish(start(Path::new("."), &["completions", shell]), b"").stdout;
        assert!(
            ["translate", "split-input-file", "trace-patterns", "mem2reg"].iter().all(|word| script.contains(word))
        );
    }
    finish(start(Path::new("."), &["completions", "ksh"]), b"").fails("one of bash, fish, zsh");
}

#[test]
fn a_panic_in_a_pass_is_an_error_with_a_reproducer() {
    #[derive(Clone)]
    struct Faulty;

    impl Pass for Faulty {
        fn name(&self) -> &'static str {
            "faulty"
        }

        fn run(&self, _: &mut PassContext<'_>) -> stratir::Result<()> {
            panic!("this is expected")
        }
    }

    let tool = Tool::new("my-opt", |_| {}).passes(|passes| _ = passes.register(Faulty, ""));
    let folder = Folder::new("");
    let [input, reproducer] = ["in.mlir", "again.mlir"].map(|name| folder.0.path().join(name).display().to_string());
    assert_eq!(tool.opt([&input, "--faulty", "--mlir-pass-pipeline-crash-reproducer", &reproducer]), 101.into());
    assert_eq!(tool.opt([&reproducer, "--run-reproducer"]), 101.into());
    assert_eq!(tool.opt([&reproducer, "-o", &input]), 0.into());
}

#[test]
fn split_input_goes_on_after_an_error() {
    let ran = opt(&["--split-input-file"], format!("{INPUT}// -----\nbad\n// -----\n// ----------\n"));
    ran.fails("<stdin>:3:1: error: ");
    assert_eq!(ran.stdout, format!("{OUTPUT}// -----\n// -----\n{EMPTY}"));
    opt(&["--split-input-file=// cut"], format!("// cut\n{INPUT}")).prints(&format!("{EMPTY}// -----\n{OUTPUT}"));
}

#[test]
fn verify_diagnostics() {
    let verify = |input| opt(&["--verify-diagnostics"], input);
    verify("bad // expected-error {{bad}}").prints("");
    verify("// expected-error @+2 {{bad}}\r\n\r\nbad").prints("");
    verify("// expected-error-re @below {{b{{[a-c]}}d}}\nbad").prints("");
    verify("bad").fails("<stdin>:1:1: error: unexpected error");
    verify("bad // expected-warning {{bad}}").fails("unexpected error");
    verify("// expected-error {{bad}}").fails("was not produced");
}

/// One function has more text than a thread may hold.
#[test]
fn a_huge_function_among_others_is_written_as_on_one_thread() {
    let line = format!("\"demo.{}\"() : () -> ()\n", "x".repeat(2000));
    let function = |(index, lines)| format!("func.func @f{index}() {{\n{}return\n}}\n", line.repeat(lines));
    let input: String = [3, 2500, 2001, 3].into_iter().enumerate().map(function).collect();
    let folder = Folder::new(&input);
    for (output, threads) in [("one", "--mlir-disable-threading"), ("all", "--mlir-disable-threading=false")] {
        let arguments = ["opt", "in.mlir", "--allow-unregistered-dialect", threads, "-o", output];
        finish(start(folder.0.path(), &arguments), b"").prints("");
    }
    assert!(folder.read("one") == folder.read("all") && folder.read("all").len() > input.len());
}

#[test]
fn timing_goes_to_standard_error() {
    let ran = opt(&["--mlir-timing", "--cse"], INPUT);
    assert_eq!((ran.code, &*ran.stdout), (0, EMPTY));
    assert!(["parse", "builtin.module/cse", "print"].iter().all(|step| ran.stderr.contains(step)), "{}", ran.stderr);
}

#[test]
fn show_dialects_and_help() {
    let listed = opt(&["--show-dialects"], "").stdout;
    let names: Vec<_> = listed.strip_prefix("Available Dialects: ").unwrap().trim_end().split(',').collect();
    assert!(names.is_sorted() && names.contains(&"builtin") && names.contains(&"llvm"));
    assert!(opt(&["-h"], "").stdout.contains("--mem2reg"));
}

#[test]
fn output_may_be_new_or_the_input() {
    let folder = Folder::new(INPUT);
    for name in ["new.mlir", "in.mlir"] {
        folder.opt_to(name).prints("");
        assert_eq!((&*folder.read(name), folder.file_count()), (OUTPUT, 2));
    }
    folder.opt_to("missing/out.mlir").fails("cannot write `missing/out.mlir`");
    folder.opt_to(".").fails("cannot write");
}

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let folder = Folder::new("bad");
    for name in ["new.mlir", "in.mlir"] {
        folder.opt_to(name).fails("in.mlir:1:1: error: ");
        assert_eq!((&*folder.read("in.mlir"), folder.file_count()), ("bad", 1));
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = start(Path::new("."), &["opt"]);
    drop(child.stdout.take());
    finish(child, INPUT.as_bytes()).prints("");
}

#[test]
fn a_closed_pipe_does_not_hide_an_error() {
    let mut child = start(Path::new("."), &["opt", "--split-input-file"]);
    drop(child.stdout.take());
    finish(child, b"bad\n// -----\n").fails("<stdin>:1:1: error: ");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_stays_a_link_and_its_file_keeps_its_mode() {
        let folder = Folder::new(INPUT);
        let path = |name| folder.0.path().join(name);
        fs::create_dir(path("links")).unwrap();
        fs::set_permissions(path("in.mlir"), PermissionsExt::from_mode(0o640)).unwrap();
        for (link, target) in [("links/dangling", "../new.mlir"), ("links/input", "../in.mlir")] {
            symlink(target, path(link)).unwrap();
            folder.opt_to(link).prints("");
            assert!(path(link).is_symlink() && folder.read(link) == OUTPUT);
        }
        assert_eq!(path("in.mlir").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        symlink("loop", path("loop")).unwrap();
        folder.opt_to("loop").fails("cannot write");
    }

    #[test]
    fn a_file_that_cannot_grow_leaves_the_old_one_and_no_other() {
        let input = "module {}\n".repeat(1000);
        let (folder, mut shell) = (Folder::new(&input), Command::new("sh"));
        shell.args(["-c", r#"ulimit -f 1; exec "$0" opt in.mlir -o in.mlir"#, env!("CARGO_BIN_EXE_stratir")]);
        let child = shell.current_dir(&folder.0).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        finish(child, b"").fails("cannot write `in.mlir`");
        assert_eq!((folder.read("in.mlir"), folder.file_count()), (input, 1));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_device_is_an_error() {
        Folder::new(INPUT).opt_to("/dev/full").fails("cannot write `/dev/full`");
    }

    #[test]
    fn a_fifo_and_the_null_device_are_written_in_place() {
        let folder = Folder::new(INPUT);
        let fifo = folder.0.path().join("fifo");
        assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        let reader = std::thread::spawn({
            let fifo = fifo.clone();
            move || fs::read_to_string(fifo).unwrap()
        });
        folder.opt_to("fifo").prints("");
        // This comes first, so that a command that renames over special files never gets to the device.
        assert!(fifo.metadata().unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), OUTPUT);
        folder.opt_to("/dev/null").prints("");
        assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
    }
}

#[cfg(feature = "lsp")]
#[test]
fn the_language_server_takes_the_flags_for_dialects() {
    let folder = Folder::new("irdl.dialect @toy {\n  irdl.operation @nop\n}\n");
    let text = r#"\"toy.nop\"() : () -> ()\n\"other.op\"() : () -> ()"#;
    let open =
        format!(r#"{{"method":"textDocument/didOpen","params":{{"textDocument":{{"uri":"a","text":"{text}"}}}}}}"#);
    let messages =
        [r#"{"id":1,"method":"initialize"}"#, &open, r#"{"id":2,"method":"shutdown"}"#, r#"{"method":"exit"}"#];
    let input = messages.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).concat();
    let serve = |flags: &[&str]| finish(start(folder.0.path(), &[&["lsp"], flags].concat()), input.as_bytes());
    let unknown_ops =
        |flag| Some(serve(&[flag])).filter(|ran| ran.code == 0).map(|ran| ran.stdout.matches("unknown op").count());
    assert_eq!(
        ["--stdio", "--irdl-file=in.mlir", "--allow-unregistered-dialect"].map(unknown_ops),
        [2, 1, 0].map(Some)
    );
    serve(&["--irdl-file=missing.irdl"]).fails("missing.irdl");
    serve(&["in.mlir"]).fails("from the editor");
}
