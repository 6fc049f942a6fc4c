//! The playground's examples, and the engine's errors, without a browser.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../playground/examples");

fn events(request: &Value) -> Vec<Value> {
    let mut events = Vec::new();
    stratir_playground::respond(request.to_string().as_bytes(), &mut |event| {
        events.push(serde_json::from_str(event).unwrap())
    });
    events
}

fn of_kind<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["kind"] == kind).collect()
}

#[test]
fn each_pass_of_each_example_changes_it_and_it_translates() {
    let read = |name: &str| fs::read_to_string(Path::new(EXAMPLES).join(name)).unwrap();
    let examples: Vec<Value> = serde_json::from_str(&read("index.json")).unwrap();
    assert!(examples.len() > 5);
    for mut example in examples {
        for file in ["ir", "irdl", "pdl"] {
            example[file] = example[file].as_str().map(read).unwrap_or_default().into();
        }
        let (events, title) = (events(&example), &example["title"]);
        assert_eq!(of_kind(&events, "problems"), [&Value::Null; 0], "{title}");
        let steps = of_kind(&events, "step");
        assert!(steps.len() > 1 && steps.windows(2).all(|pair| pair[0]["text"] != pair[1]["text"]), "{title}");
        let target = if example["view"] == "wgsl" { "wgsl" } else { "llvm" };
        let output = events.iter().find(|event| event["target"] == target).unwrap();
        assert_eq!(output["refused"], false, "{title}: {output}");
    }
}

#[test]
fn an_error_in_the_pipeline_is_placed_in_its_own_text() {
    for (pipeline, marked) in [
        ("cse,, cse", ","),
        ("builtin.module(cse cse)", "c"),
        ("symbol-dce, symbol", "symbol"),
        ("é(cse), canonicalize{up=1}", "canonicalize"),
    ] {
        let events = events(&json!({ "pipeline": pipeline }));
        let problem = &of_kind(&events, "problems")[0]["problems"][0];
        let [from, to] = ["from", "to"].map(|end| problem[end].as_u64().unwrap() as usize);
        assert_eq!(pipeline.chars().take(to).skip(from).collect::<String>(), marked, "{problem}");
        assert!(from > 0, "{problem}");
    }
}

#[test]
fn too_many_passes_are_refused_and_too_many_problems_left_out() {
    let refused = events(&json!({ "pipeline": (["cse"; 101].join(",")) }));
    assert!(of_kind(&refused, "problems")[0].to_string().contains("at most 100 passes"));
    let wrong = events(&json!({ "ir": "arith.nothing\n".repeat(500), "pipeline": "nothing" }));
    let counts = of_kind(&wrong, "problems").into_iter().map(|event| event["problems"].as_array().unwrap().len());
    assert_eq!(counts.sum::<usize>(), 100);
}

#[test]
fn a_long_text_is_cut_short() {
    let ir = format!("llvm.mlir.global constant @long(\"{}\")", "é".repeat(1 << 20));
    let events = events(&json!({ "ir": ir }));
    for event in [of_kind(&events, "step")[0], of_kind(&events, "output")[1]] {
        let text = event["text"].as_str().unwrap();
        assert!(text.len() < 1_100_000 && text.ends_with("at most 1 MB."));
    }
}
