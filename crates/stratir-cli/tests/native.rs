//! `stratir run` and `stratir compile` as processes.
#![cfg(feature = "jit")]

use std::process::Command;

#[test]
fn a_failed_assertion_reaches_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("fails.mlir");
    let text = r#"func.func @main() { %no = arith.constant false  cf.assert %no, "the sizes differ"  return }"#;
    std::fs::write(&program, text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    let output = command.arg("run").arg(program).current_dir(&folder).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (None, &b"the sizes differ\n"[..]));
}

#[test]
fn an_object_file_does_not_replace_its_source() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "func.func @f() { return }");
    let source = folder.path().join("f.mlir");
    std::fs::write(&source, text).unwrap();
    std::fs::hard_link(&source, folder.path().join("other-name")).unwrap();
    for output in ["f.mlir", "./f.mlir", "other-name"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
        let ran = command.args(["compile", "f.mlir", "-o", output]).current_dir(&folder).output().unwrap();
        assert_eq!((ran.status.code(), &*std::fs::read_to_string(&source).unwrap()), (Some(1), text));
    }
}
