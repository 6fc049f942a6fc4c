//! The tutorial's last chapter, on an adapter.

use std::process::Command;

#[test]
fn functions_run_as_kernels() {
    for (file, name, count, printed) in [
        ("programs/fibonacci.pebble", "fibonacci", "10", "[0, 1, 1, 2, 3, 5, 8, 13, 21, 34]\n"),
        ("programs/boxes.pebble", "area", "5", "[0, 0, 10, 32, 54]\n"),
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_pebble")).args([file, "map", name, count]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), printed, "{output:?}");
    }
}
