//! Memory over many edits. It is alone in its process, whose resident size it reads.
#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "the other tests use the rest")]
#[path = "lsp/client.rs"]
mod client;

use stratir::Context;

use self::client::Client;

fn context() -> Context {
    Context::new()
}

fn resident_kibibytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn thousands_of_edits_do_not_grow_memory() {
    // Each edit interns a new string of this length, so one context would keep 12 MB of them.
    const LENGTH: usize = 4000;
    let (head, tail) = ("module {\n  module {\n  }\n  module attributes {a.b = \"", "\"} {\n  }\n}\n");
    let mut client = Client::open(&[head, &"0".repeat(LENGTH), tail].concat());
    let mut resident_after = |edits: std::ops::Range<usize>| {
        for edit in edits {
            client.edit(head.len()..head.len() + 8, &format!("{edit:08}"));
            assert!(client.diagnostics().is_empty());
        }
        resident_kibibytes()
    };
    let (early, late) = (resident_after(0..500), resident_after(500..3500));
    assert!(late < early + 2000, "from {early} KiB to {late} KiB");
}
