//! The server under bursts, random edits and wrong messages.

use std::sync::{Arc, Mutex, mpsc};

use fastrand::Rng;
use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use stratir::prelude::*;

use crate::client::{Client, URI};
use crate::context;
use crate::corpus::{code_of, pieces, random_edit, rounds};

const FEATURES: [&str; 10] = [
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "hover",
    "completion",
    "documentSymbol",
    "semanticTokens/full",
    "semanticTokens/range",
];

fn tolerant_context() -> Context {
    let mut context = context();
    context.allow_unregistered_dialects(true).set_diagnostic_handler(drop);
    context
}

/// An offset that is not inside a character or a line end.
fn boundary(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    offset - usize::from(text[..offset].ends_with('\r') && text[offset..].starts_with('\n'))
}

/// Each range in an answer is in the text.
fn check_ranges(client: &Client, answer: &Value) {
    match answer {
        Value::Object(fields) if fields.contains_key("start") => {
            assert!(client.text.get(client.bytes(answer)).is_some())
        }
        Value::Object(fields) => fields.values().for_each(|field| check_ranges(client, field)),
        Value::Array(items) => items.iter().take(5).for_each(|item| check_ranges(client, item)),
        _ => {}
    }
}

fn texts() -> Vec<String> {
    pieces().iter().map(|piece| code_of(&piece.1)).filter(|code| (200..2500).contains(&code.len())).collect()
}

#[test]
fn random_edits_and_requests_never_fail() {
    let texts = texts();
    for seed in 0..rounds(40) {
        let random = &mut Rng::with_seed(seed);
        let encoding = if random.bool() { "utf-8" } else { "utf-16" };
        let mut client = Client::open_with(random.choice(&texts).unwrap(), encoding, tolerant_context);
        for _ in 0..15 {
            let (range, new) = random_edit(random, &client.text);
            client.edit(boundary(&client.text, range.start)..boundary(&client.text, range.end), &new);
            let diagnostics = Value::from(client.diagnostics());
            assert!(!diagnostics.to_string().contains("internal error"), "seed {seed}: {diagnostics}\n{}", client.text);
            check_ranges(&client, &diagnostics);
            for feature in random.choose_multiple(FEATURES, 4) {
                let offset = boundary(
                    &client.text,
                    if random.bool() { range.start + new.len() } else { random.usize(..=client.text.len()) },
                );
                let anywhere =
                    [(); 2].map(|()| json!({ "line": random.usize(..50), "character": random.usize(..200) }));
                match client.ask(
                    feature,
                    offset,
                    json!({ "newName": new, "range": { "start": anywhere[0], "end": anywhere[1] } }),
                ) {
                    Ok(answer) => check_ranges(&client, &answer),
                    Err((code, message)) => {
                        assert_eq!(code, ErrorCode::RequestFailed as i32, "seed {seed}, {feature}: {message}")
                    }
                }
            }
        }
        client.request("shutdown", Value::Null).unwrap();
        client.exit().unwrap();
    }
}

#[test]
fn a_rename_that_is_accepted_leaves_the_ir_as_it_was() {
    let printed = |text: &str| {
        let mut ir = Ir::new(tolerant_context());
        ir.parse(text).map(|module| module.display(&ir).to_string())
    };
    let (texts, mut accepted) = (texts(), 0);
    for seed in 0..rounds(60) {
        let random = &mut Rng::with_seed(seed);
        let text = random.choice(&texts).unwrap();
        let Ok(before) = printed(text) else { continue };
        let mut client = Client::open_with(text, "utf-8", tolerant_context);
        let names: Vec<_> =
            stratir::text::Tokens::new(text, 0).filter(|token| token.text().starts_with(['%', '^', '@'])).collect();
        for _ in 0..names.len().min(10) {
            let [old, new] = [(); 2].map(|()| *random.choice(&names).unwrap());
            let name = if random.bool() { &new.text()[1..] } else { "fresh" };
            match client.ask("rename", old.range().start + 1, json!({ "newName": name })) {
                Ok(edit) => {
                    let after = client.with_edits(edit["changes"][URI].as_array().unwrap());
                    // The name of a symbol is part of the IR.
                    let is_right = printed(&after).map(|after| after == before || old.text().starts_with('@'));
                    assert_eq!(is_right, Ok(true), "seed {seed}:\n{after}");
                    accepted += 1;
                }
                Err((_, message)) => {
                    assert!(
                        message.contains("already in use")
                            || [old, new].iter().any(|name| name.text().starts_with('@')),
                        "seed {seed}: {old:?}: {message}\n{text}"
                    )
                }
            }
        }
    }
    assert!(accepted > 100);
}

#[test]
fn a_burst_of_edits_is_analysed_once_and_stale_requests_are_dropped() {
    // The first analysis waits for its context until the whole burst is sent.
    let ((has_started, started), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Arc::new(Mutex::new(released));
    let mut client = Client::open_with("", "utf-16", move || {
        _ = has_started.send(());
        _ = released.lock().unwrap().recv();
        context()
    });
    started.recv().unwrap();
    let request = |id: u8, method: &str| {
        json!({ "id": id, "method": method, "params": { "textDocument": { "uri": URI } } }).to_string()
    };
    client.edit(0..0, "x");
    client.send_raw(&request(1, "textDocument/semanticTokens/full"));
    client.send_raw(&request(2, "textDocument/documentSymbol"));
    (1..100).for_each(|end| client.edit(end..end, "x"));
    client.notify("$/cancelRequest", json!({ "id": 2 }));
    // This is more than a pipe holds, so the server has read all before it.
    client.notify("$/padding", " ".repeat(1 << 20).into());
    drop(release);
    let summary = |message| match message {
        Message::Response(response) => response.response_result.unwrap_err().code.into(),
        Message::Notification(published) => published.params["version"].as_i64().unwrap(),
        Message::Request(_) => panic!("the server asks nothing"),
    };
    let messages = [(); 4].map(|()| summary(client.receive()));
    assert_eq!(messages, [0, ErrorCode::ContentModified as i64, ErrorCode::RequestCanceled as i64, 100]);
}

#[test]
fn wrong_messages_are_survived() {
    let mut client = Client::open("#a = \"\"\n#b = #a");
    client.diagnostics();
    client.send_raw("{ not json");
    client.notify("textDocument/didChange", json!({ "textDocument": { "uri": "other" }, "contentChanges": [] }));
    client.notify("textDocument/didOpen", json!(7));
    assert_eq!(client.request("textDocument/hover", json!([])).unwrap_err().0, ErrorCode::InvalidParams as i32);
    assert_eq!(client.request("unknown", json!({})).unwrap_err().0, ErrorCode::MethodNotFound as i32);

    // Half of a surrogate pair keeps its length.
    let change = json!({ "textDocument": { "uri": URI, "version": 0 }, "contentChanges": [{ "text": "#a = [\"HALF\\\\ud83d😀\", #c]" }] });
    client.send_raw(
        &json!({ "method": "textDocument/didChange", "params": change }).to_string().replace("HALF", "\\ud83d"),
    );
    client.text = "#a = [\"\u{fffd}\\\\ud83d😀\", #c]".into();
    client.ask("hover", 0, json!({})).unwrap();
    let range = client.diagnostics()[0]["range"].take();
    assert_eq!(&client.text[client.bytes(&range)], "#c");

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    assert!(matches!(client.receive(), Message::Notification(cleared) if cleared.params["diagnostics"] == json!([])));
    assert!(client.exit().unwrap_err().to_string().contains("without asking"));
}

/// Its verifier has a fault.
#[op("faulty.op", implements(Verify), format = "attr-dict")]
pub struct FaultyOp {}

impl Verify for FaultyOp {
    fn verify_op(self, _: &Ir) -> Result<()> {
        panic!("a fault in a hook")
    }
}

struct Faulty;

impl Dialect for Faulty {
    const NAME: &str = "faulty";

    fn register(registry: &mut Registry<'_>) {
        registry.add::<FaultyOp>();
    }
}

#[test]
fn a_panic_in_a_dialect_is_a_diagnostic() {
    let mut client = Client::open_with("faulty.op", "utf-16", || {
        let mut context = Context::new();
        context.register::<Faulty>();
        context
    });
    assert_eq!(client.diagnostics()[0]["message"], "internal error: a fault in a hook");
    client.edit(9..9, " oops {");
    client.edit(9..16, " {?");
    let hover = client.ask("hover", 0, json!({})).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().contains("Its verifier has a fault."));
}

#[test]
fn deep_nests_and_long_lines_are_served() {
    let depth = stratir::limits::MAX_NESTING - 1;
    let deep =
        ["module @m {\n".repeat(depth), "module attributes {a.b = @m} {}\n".into(), "}\n".repeat(depth)].concat();
    let long =
        ["%v = unrealized_conversion_cast to i1 ", &"unrealized_conversion_cast %v : i1 to i8 ".repeat(5000)].concat();
    for (text, offset) in [(&deep, deep.rfind('@').unwrap()), (&long, 0)] {
        let mut client = Client::open(text);
        assert_eq!(client.diagnostics(), [Value::Null; 0]);
        for feature in &FEATURES[..FEATURES.len() - 1] {
            let answer = client.ask(feature, offset, json!({ "newName": "new" }));
            assert!(answer.as_ref().err().is_none_or(|error| error.0 == ErrorCode::RequestFailed as i32), "{answer:?}");
        }
    }
}

#[test]
fn an_error_at_the_top_of_a_long_file_is_shown_before_the_rest_is_read() {
    let comments = "  // A line that makes the file long.\n".repeat(10_000);
    let mut client =
        Client::open(&["#a = 1\nmodule {\n", &comments, "  module attributes {a.b = #a} {}\n}\n"].concat());
    assert_eq!(client.diagnostics().len(), 0);
    client.edit(0..2, "?");
    assert_eq!(client.diagnostics().len(), 1);
    client.receive();
    assert_eq!(client.diagnostics().len(), 2);
}
