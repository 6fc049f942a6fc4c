//! A short run of each target, from the IR files of the tests.

use stratir_fuzz::{Fuzzer, Target};

fn fuzz(target: Target, count: usize) {
    let mut fuzzer = Fuzzer::new(target, 1, &["../../tests".into()]).unwrap();
    for _ in 0..count {
        let input = fuzzer.next_input();
        fuzzer.try_input(&input).unwrap_or_else(|fault| panic!("{fault}\n{}", input.escape_ascii()));
    }
    assert!(fuzzer.accepted > 10 && fuzzer.error_kinds() > 10);
}

#[test]
fn text() {
    fuzz(Target::Text, 500);
}

#[test]
fn bytecode() {
    fuzz(Target::Bytecode, 500);
}

#[test]
fn llvm() {
    fuzz(Target::Llvm, 300);
}

#[test]
fn passes() {
    fuzz(Target::Passes, 300);
}
