//! `stratir reduce` as a process. Its tests are shell commands, and `/proc` shows what they leave behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

const TOOL: &str = env!("CARGO_BIN_EXE_stratir");
const GUIDE: &str = include_str!("../../../docs/reduce.md");

const PROGRAM: &str = "
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @main(%n: index, %flag: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 7 : i32
  cf.cond_br %flag, ^loop, ^end(%seed : i32)
^loop:
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %seed) -> i32 {
    %next = func.call @square(%total) : (i32) -> i32
    %mixed = arith.xori %next, %seed : i32
    scf.yield %mixed : i32
  }
  cf.br ^end(%sum : i32)
^end(%result: i32):
  return %result : i32
}";

/// Holds `in.mlir`, and `tmp` for the command's temporary files.
struct Folder(TempDir);

impl Folder {
    fn new(input: &str) -> Self {
        let folder = TempDir::with_prefix("a folder's ").unwrap();
        fs::write(folder.path().join("in.mlir"), input).unwrap();
        fs::create_dir(folder.path().join("tmp")).unwrap();
        Self(folder)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(TOOL);
        command.args(arguments).current_dir(&self.0).env("TOOL", TOOL).env("TMPDIR", self.0.path().join("tmp"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert!(self.is_clean());
        output
    }

    /// Returns the result.
    #[track_caller]
    fn reduce(&self, arguments: &[&str]) -> String {
        let output = self.run(&[&["reduce", "in.mlir"], arguments].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.read("in.reduced.mlir")
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn is_clean(&self) -> bool {
        fs::read_dir(self.0.path().join("tmp")).unwrap().count() == 0
    }

    /// Waits for the end of each process that the tests have listed in `pids`.
    fn assert_no_survivors(&self) {
        let pids = self.read("pids");
        assert!(!pids.is_empty());
        for pid in pids.lines() {
            // A zombie has no command line.
            wait_until(|| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty());
        }
    }
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn every_candidate_is_valid_and_any_number_of_jobs_gives_one_result() {
    // The pause depends on the file, so tests end in another order than they began.
    let test = r#"--test="$TOOL" opt "$1" >/dev/null || touch invalid; sleep 0.0$(($(wc -c <"$1") % 4))
        grep -q arith.muli "$1" && grep -q arith.xori "$1""#;
    let results = ["--jobs=1", "--jobs=5"].map(|jobs| {
        let folder = Folder::new(PROGRAM);
        let result = folder.reduce(&[test, jobs, "--timeout=60"]);
        assert!(!folder.0.path().join("invalid").exists());
        assert_eq!(folder.read("in.mlir"), PROGRAM);
        result
    });
    assert_eq!(results[0], results[1]);
    let is_gone = |word| !results[0].contains(word);
    assert!(["scf.", "cf.", "call"].into_iter().all(is_gone) && !is_gone("arith.muli"), "{}", results[0]);
}

#[test]
fn a_loop_whose_body_must_run_is_straightened() {
    let folder = Folder::new(
        "func.func @f(%more: i1, %x: i32) {
          cf.br ^test(%x : i32)
        ^test(%y: i32):
          cf.cond_br %more, ^body, ^end
        ^body:
          %z = arith.muli %y, %y : i32
          cf.br ^test(%z : i32)
        ^end:
          \"toy.after\"() : () -> ()
          return
        }",
    );
    // The last check refuses a block that nothing leads to.
    let result = folder.reduce(&[r#"--test=grep -q muli "$1" && grep -q toy.after "$1" && ! grep -q "no pred" "$1""#]);
    assert!(!result.contains("cf."), "{result}");
}

#[test]
fn a_loaded_dialect_keeps_its_rules_and_its_syntax() {
    let folder = Folder::new("%a = coin.toss\n%b = coin.toss\n%c = coin.both %a and %b\n%d = coin.both %c and %b");
    let definitions = r#"irdl.dialect @coin {
      irdl.operation @toss attributes {stratir.format = "attr-dict"} { %t = irdl.is i1 irdl.results(r: %t) }
      irdl.operation @both attributes {stratir.format = "$x `and` $y attr-dict"} {
        %t = irdl.is i1 irdl.operands(x: %t, y: %t) irdl.results(r: %t)
      }
    }"#;
    fs::write(folder.0.path().join("coin.irdl"), definitions).unwrap();
    let result = folder.reduce(&["--irdl-file=coin.irdl", "--test=grep -q coin.both"]);
    assert!(result.lines().count() == 4 && result.contains(" and "), "{result}");
}

#[test]
fn the_guides_example_gives_what_it_shows() {
    let block = |language: &str, index: usize| {
        let start = GUIDE.split(&format!("```{language}\n")).nth(index + 1).unwrap();
        start.split_once("```").unwrap().0
    };
    let folder = Folder::new(block("mlir", 0));
    let path = format!("{}:{}", Path::new(TOOL).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let ran =
        Command::new("sh").args(["-c", block("sh", 1)]).current_dir(&folder.0).env("PATH", path).output().unwrap();
    assert_eq!(folder.read("in.reduced.mlir"), block("mlir", 1), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn a_failing_pipeline_shrinks_with_its_input() {
    let folder = Folder::new(&format!(
        "{PROGRAM}
        func.func @bad(%t: tensor<4xf32>, %i: index) -> f32 {{
          %u = \"toy.op\"(%t) : (tensor<4xf32>) -> tensor<4xf32>
          %v = tensor.extract %u[%i] : tensor<4xf32>
          return %v : f32
        }}"
    ));
    let pipeline = "builtin.module(func.func(cse,sccp),inline,one-shot-bufferize,canonicalize)";
    let result = folder.reduce(&["--allow-unregistered-dialect", "-p", pipeline, "--timeout=60"]);
    assert!(result.contains(r#""builtin.module(one-shot-bufferize)""#) && !result.contains("arith"), "{result}");
    let again = folder.run(&["opt", "--allow-unregistered-dialect", "--run-reproducer", "in.reduced.mlir"]);
    assert!(String::from_utf8_lossy(&again.stderr).contains("toy.op"));
}

#[test]
fn the_first_passes_are_run_if_the_last_needs_their_output() {
    let test = r#"--test="$TOOL" opt "$1" -p "$2" | grep -q llvm.cond_br"#;
    let input = "func.func @f(%c: i1) {\n scf.if %c {\n func.call @f(%c) : (i1) -> ()\n }\n return\n}";
    let result =
        Folder::new(input).reduce(&["--convert-scf-to-cf", "--cse", "--convert-cf-to-llvm", test, "--timeout=60"]);
    assert!(result.contains(r#""builtin.module(convert-cf-to-llvm)""#) && result.contains("cf.cond_br"), "{result}");
}

#[test]
fn locations_and_the_generic_form_stay_if_the_test_needs_them() {
    let input = "\u{feff}%a = arith.constant 1 : i32 loc(\"here\")\r\n%b = arith.addi %a, %a : i32\r\n";
    assert!(!Folder::new(input).reduce(&["--test=grep -q here"]).contains("addi"));
    assert!(Folder::new(input).reduce(&["--test=grep -q '\"arith.addi\"'"]).contains("\"arith.addi\""));
}

#[test]
fn bytecode_and_llvm_ir_keep_their_format() {
    let folder = Folder::new(PROGRAM);
    let test = r#"--test="$TOOL" opt "$1" | grep -q -e arith.xori -e llvm.xor"#;
    folder.run(&["opt", "in.mlir", "--emit-bytecode", "-o", "in.mlirbc"]);
    folder.run(&["translate", "in.mlir", "--mlir-to-llvmir", "-o", "in.ll"]);
    for (input, result) in [("in.mlirbc", "in.reduced.mlirbc"), ("in.ll", "in.reduced.ll")] {
        assert!(folder.run(&["reduce", input, test, "--timeout=60"]).status.success());
        let text = String::from_utf8(folder.run(&["opt", result]).stdout).unwrap();
        assert!(text.contains("xor") && !text.contains("mul"), "{text}");
    }
    assert!(folder.read("in.reduced.ll").contains("define "));
}

/// Hangs, with one child in its own process group and one in another.
const HANG: &str =
    r#"touch "$TMPDIR/litter"; sleep 600 & echo $! >>pids; timeout 600 sh -c 'echo $$ >>pids; exec sleep 600'"#;

#[test]
fn a_test_that_hangs_is_stopped_with_its_children() {
    let folder = Folder::new("\"toy.a\"() : () -> ()\n\"toy.b\"() : () -> ()");
    let result = folder.reduce(&[&format!(r#"--test=grep -q toy.a "$1" || {{ {HANG}; }}"#), "--timeout=2"]);
    assert!(result.contains("toy.a") && !result.contains("toy.b"), "{result}");
    folder.assert_no_survivors();
}

#[test]
fn an_interrupt_leaves_the_best_result_and_nothing_else() {
    let folder = Folder::new(PROGRAM);
    // It hangs once the result on disk has lost `@square`.
    let test = format!(
        r#"--test=if grep -q @main in.reduced.mlir && ! grep -q @square in.reduced.mlir; then {HANG}; fi
        grep -q scf.for "$1""#
    );
    let mut command = folder.command(&["reduce", "in.mlir", &test, "--timeout=600", "--jobs=1"]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.read("pids").lines().count() == 2);
    // Not `INT`, which a shell ignores for good if it runs these tests in the background.
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(15));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Interrupted"));
    let best = folder.read("in.reduced.mlir");
    assert!(best.contains("scf.for") && !best.contains("@square"), "{best}");
    assert!(folder.is_clean());
    folder.assert_no_survivors();
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new(PROGRAM);
    let script = r#"trap '' HUP; exec "$0" reduce in.mlir --test='kill -HUP $PPID; grep -q arith.xori "$1"'"#;
    assert!(Command::new("sh").args(["-c", script, TOOL]).current_dir(&folder.0).output().unwrap().status.success());
    assert!(!folder.read("in.reduced.mlir").contains("scf.for"));
}

#[test]
fn mistakes_are_errors_that_write_nothing() {
    let folder = Folder::new(PROGRAM);
    fs::write(folder.0.path().join("bad.mlir"), "%x = arith.addi %y, %y : i32").unwrap();
    fs::write(folder.0.path().join("in.reduced.mlir"), "older").unwrap();
    for (arguments, message) in [
        (&["in.mlir", r#"--test=echo because; ! test -f "$1""#][..], "ended with exit status: 1\n  because"),
        (&["in.mlir", "--test=./missing.sh"], "not interesting to begin with"),
        (&["in.mlir", "--cse"], "its passes do not fail"),
        (&["in.mlir", r#"--test=sleep 600 # $1"#, "--timeout=0.1"], "ran for over 100ms"),
        (&["in.mlir"], "`--test=COMMAND` must say"),
        (&["in.mlir", "--test=true", "-o", "./in.mlir"], "it is the input"),
        (&["in.mlir", "--test=true", "--jobs=0"], "a number above 0"),
        (&["in.mlir", "--test=true", "--timeout=-1"], "a number above 0"),
        (&["bad.mlir", "--test=true"], "bad.mlir:1:"),
    ] {
        let output = folder.run(&[&["reduce"], arguments].concat());
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains(message), "{arguments:?}: {stderr}");
    }
    assert_eq!([folder.read("in.mlir"), folder.read("in.reduced.mlir")], [PROGRAM, "older"]);
}

#[test]
fn a_test_that_ignores_its_file_gets_a_warning() {
    let output = Folder::new(PROGRAM).run(&["reduce", "in.mlir", "--test=true", "--quiet", "-o", "-"]);
    assert_eq!(output.stdout, b"module {\n}\n");
    assert!(output.stderr.starts_with(b"warning: the test accepts an empty module"));
}
