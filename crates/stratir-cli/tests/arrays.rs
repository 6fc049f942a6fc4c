//! `stratir run` on the arrays in `.npy` files.
#![cfg(feature = "jit")]

use std::fs;
use std::path::Path;
use std::process::Command;

const PROGRAM: &str = "
    func.func @main(%t: tensor<2x?xi16>, %m: memref<1xi16>, %i: index) -> (tensor<2x?xi16>, i16) {
      %old = memref.load %m[%i] : memref<1xi16>
      %new = arith.addi %old, %old : i16
      memref.store %new, %m[%i] : memref<1xi16>
      %first = tensor.extract %t[%i, %i] : tensor<2x?xi16>
      %sum = arith.addi %first, %new : i16
      %u = tensor.insert %sum into %t[%i, %i] : tensor<2x?xi16>
      return %u, %new : tensor<2x?xi16>, i16
    }";

fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

/// What it prints, or its error.
fn run(folder: &Path, first: &[u8], flags: &[&str]) -> Result<String, String> {
    let others = [("m.npy", npy("<u2", "False", "(1,)", &[5, 0])), ("i.npy", npy("<i8", "False", "()", &[0; 8]))];
    for (name, bytes) in others.into_iter().chain([("t.npy", first.to_vec()), ("p.mlir", PROGRAM.into())]) {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    command.args(["run", "p.mlir", "--input=t.npy", "--input=m.npy"]).args(flags).current_dir(folder);
    let output = command.output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        other => panic!("it ended with {other:?}"),
    }
}

#[test]
fn each_order_reads_alike_and_no_call_changes_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let rows = npy("<i2", "False", "(2, 3)", &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 255, 255]);
    let columns = npy(">i2", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 255, 255]);
    for input in [&rows, &columns] {
        let printed = run(folder.path(), input, &["--input=i.npy", "--repeat=3"]);
        assert_eq!(printed.as_deref(), Ok("[[11, 2, 3],\n [4, 5, -1]] : tensor<2x3xsi16>\n10\n"));
    }
    assert_eq!(
        run(folder.path(), &rows, &["--input=i.npy", "-O", "--output=a.npy", "--output=b.npy"]).as_deref(),
        Ok("")
    );
    let written = fs::read(folder.path().join("a.npy")).unwrap();
    assert!(run(folder.path(), &written, &["--input=i.npy"]).unwrap().starts_with("[[21, 2, 3],"));
}

#[test]
fn what_does_not_fit_is_refused_and_replaces_no_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.npy"), "old").unwrap();
    let (good, all) = (npy("<i2", "False", "(2, 1)", &[0; 4]), ["--input=i.npy", "--output=a.npy", "--output=b.npy"]);
    let cases: [(_, &[_], _); 9] = [
        (good.clone(), &all[1..], "is given 2 arguments"),
        (good.clone(), &all[..2], "has 2 results, but `--output` is given 1 times"),
        (good, &["--repeat=0"], "a positive number"),
        (npy("<i2", "False", "(3, 1)", &[0; 6]), &all, "argument 0 is tensor<3x1xsi16>, not tensor<2x?xi16>"),
        (npy("<f2", "False", "(2, 1)", &[0; 4]), &all, "argument 0 is tensor<2x1xf16>, not tensor<2x?xi16>"),
        (npy("<i2", "False", "(2, 99999999999)", &[0; 4]), &all, "too short"),
        (npy("<U1", "False", "(1,)", &[0; 4]), &all, "not numbers"),
        (npy("<i2", "False", &"(".repeat(5000), &[]), &all, "not an array of plain numbers"),
        (b"1, 2, 3".into(), &all, "no .npy file"),
    ];
    for (input, flags, part) in cases {
        let error = run(folder.path(), &input, flags).unwrap_err();
        assert!(error.contains(part), "{error}");
        assert_eq!(fs::read(folder.path().join("a.npy")).unwrap(), b"old");
    }
}
