//! The `pebble` command, and the tutorial's quotations.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const PROGRAMS: [(&str, &str, i32); 2] = [
    ("programs/fibonacci.pebble", "55\n102334155\n", 0),
    ("programs/boxes.pebble", "648\n479001600\n-2147483648\n", 7),
];

fn pebble(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_pebble")).args(arguments).output().unwrap()
}

#[track_caller]
fn assert_ends_with(output: &Output, printed: &str, status: i32) {
    assert_eq!(
        (&*String::from_utf8_lossy(&output.stdout), output.status.code()),
        (printed, Some(status)),
        "{output:?}"
    );
}

#[test]
fn programs_run_on_the_jit() {
    for (file, printed, status) in PROGRAMS {
        assert_ends_with(&pebble(&[file, "run"]), printed, status);
    }
}

#[test]
#[ignore = "it needs gdb"]
fn gdb_stops_at_a_line_in_the_jit_and_sees_the_callers() {
    let commands = ["set breakpoint pending on", "break fibonacci.pebble:4", "run", "backtrace"];
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx"]).args(commands.iter().flat_map(|command| ["-ex", command]));
    let output = gdb.args(["--args", env!("CARGO_BIN_EXE_pebble"), PROGRAMS[0].0, "run"]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let frames: Vec<_> = printed.lines().filter(|line| line.starts_with('#')).collect();
    for (depth, (function, line)) in [("step", 4), ("fibonacci", 10), ("main", 17)].into_iter().enumerate() {
        let frame = frames.get(depth).unwrap_or_else(|| panic!("{output:?}"));
        assert!(frame.contains(&format!(" {function} () at ")) && frame.ends_with(&format!(":{line}")), "{printed}");
    }
    assert!(frames.iter().any(|frame| frame.contains("pebble::native::run") || frame.contains("run (")), "{printed}");
}

#[test]
fn object_files_link_with_the_runtime() {
    let folder = tempfile::tempdir().unwrap();
    let (object, program) = (folder.path().join("program.o"), folder.path().join("program"));
    for (file, printed, status) in PROGRAMS {
        fs::write(&object, pebble(&[file, "object"]).stdout).unwrap();
        assert!(Command::new("cc").arg(&object).args(["runtime.c", "-o"]).arg(&program).status().unwrap().success());
        assert_ends_with(&Command::new(&program).output().unwrap(), printed, status);
    }
}

#[test]
fn programs_run_without_the_optimiser_and_through_llvm_ir() {
    for (file, _, status) in PROGRAMS {
        let ir = &mut pebble::new_ir();
        let module = pebble::read(ir, file, &fs::read_to_string(file).unwrap()).unwrap();
        pebble::lower(ir, module).unwrap();
        module.verify(ir).unwrap();
        let text = String::from_utf8(pebble::native::llvm_ir(ir, module).unwrap()).unwrap();
        let imported = stratir_llvmir::import(ir, &text, &stratir_llvmir::ImportOptions::new("exported.ll")).unwrap();
        assert_eq!(pebble::native::run(ir, imported).unwrap(), status);
    }
}

#[test]
fn the_dialect_reads_what_it_writes() {
    for (file, ..) in PROGRAMS {
        let (ir, text) = (&mut pebble::new_ir(), String::from_utf8(pebble(&[file, "read"]).stdout).unwrap());
        let module = ir.parse(&text).unwrap();
        assert!(text.contains("!pebble.struct"));
        assert_eq!(module.display(ir).to_string().trim(), text.trim());
    }
}

#[test]
fn errors_name_their_place_and_cause() {
    let deep = format!("fn f() -> int {{ return {}", "(".repeat(100_000));
    for (source, wanted) in [
        ("fn f() -> int { return x; }", "1:24: error: there is no variable `x`"),
        ("fn f() -> int { return g(); }", "1:24: error: there is no function `g`"),
        ("fn f(n: int) -> int { return n.x; }", "1:32: error: there is no field `x`"),
        ("fn f() -> int { return 4294967296; }", "1:24: error: number too large"),
        ("fn f() -> int { return 1 + (1 < 2); }", "1:26: error: 'pebble.add'"),
        ("fn f(n: int) -> int { n = 1 < 2; return n; }", "1:25: error: 'memory.store'"),
        ("fn f() -> int { while 1 { } return 0; }", "1:17: error: 'scf.condition'"),
        ("fn f() -> bool { return 1; }", "1:18: error: 'func.return'"),
        ("fn f() -> int { return f(1); }", "1:24: error: 'func.call'"),
        ("struct S { x: int } fn f() -> S { return S(); }", "1:42: error: 'memory.aggregate'"),
        ("fn f() -> bool { return 1 == (1 < 2); }", "1:27: error: 'pebble.compare'"),
        ("fn f() -> int { return 1;", "1:26: error: expected `}`"),
        ("fn f() -> int {", "1:16: error: expected a word"),
        (&deep, "nested more than 200 deep"),
    ] {
        let error = pebble::read(&mut pebble::new_ir(), "a.pebble", source).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn the_tutorial_quotes_the_source() {
    assert_quotes("tutorial.md", &["rust,ignore", "pebble"]);
}

#[test]
fn the_guide_to_testing_quotes_the_tests() {
    assert_quotes("testing.md", &["rust,ignore", "pebble", "mlir", "toml"]);
}

/// Checks that the guide's blocks in these languages are in this package's files.
fn assert_quotes(guide: &str, languages: &[&str]) {
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let entries = ["src", "programs", "tests/files"].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let files = entries.map(|entry| entry.unwrap().path()).chain(["Cargo.toml".into(), "tests/files.rs".into()]);
    let sources = squeezed(&files.map(|path| read(&path)).collect::<String>());
    let guide = read(&Path::new("../../docs").join(guide));
    let blocks = guide.split("```").skip(1).step_by(2);
    let quotes: Vec<_> =
        blocks.filter_map(|block| languages.iter().find_map(|language| block.strip_prefix(language))).collect();
    assert!(quotes.len() > 5);
    for part in quotes.iter().flat_map(|quote| quote.split("// ...")) {
        assert!(sources.contains(&squeezed(part)), "the source has no such text:\n{part}");
    }
}
