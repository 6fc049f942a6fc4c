//! `stratir run` as a process.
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
