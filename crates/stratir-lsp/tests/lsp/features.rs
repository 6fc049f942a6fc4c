//! Each feature on small texts, in which `‸` is the cursor and `«...»` a range.

use serde_json::{Value, json};

use crate::client::{Client, URI};

fn plain(marked: &str) -> String {
    marked.replace(['«', '»', '‸'], "")
}

/// With the offset of the cursor.
fn open(marked: &str) -> (Client, usize) {
    (Client::open(&plain(marked)), plain(marked.split('‸').next().unwrap()).len())
}

/// The text with the range of each item marked.
fn with_marks(client: &Client, items: &[Value]) -> String {
    let mark = |item: &Value| json!({ "range": item["range"], "newText": format!("«{}»", &client.text[client.bytes(&item["range"])]) });
    client.with_edits(&items.iter().map(mark).collect::<Vec<_>>())
}

/// From each marked name, the references are the marked names, and the definition is the one with the cursor.
#[track_caller]
fn check_references(marked: &str) {
    let (mut client, definition) = open(marked);
    for (at, _) in marked.match_indices('«') {
        let offset = plain(&marked[..at]).len();
        let found = client.ask("references", offset + 1, json!({ "context": { "includeDeclaration": true } })).unwrap();
        assert_eq!(with_marks(&client, found.as_array().expect("nothing was found")), marked.replace('‸', ""));
        let found = client.ask("definition", offset, json!({})).unwrap();
        assert_eq!(client.bytes(&found[0]["range"]).start, definition);
    }
}

/// The new text, or why the name is refused.
fn renamed(marked: &str, name: &str) -> Result<String, String> {
    let (mut client, cursor) = open(marked);
    let edit = client.ask("rename", cursor, json!({ "newName": name })).map_err(|error| error.1)?;
    Ok(client.with_edits(edit["changes"][URI].as_array().unwrap()))
}

fn completions(marked: &str) -> Vec<String> {
    let (mut client, cursor) = open(marked);
    let list = client.ask("completion", cursor, json!({})).unwrap();
    list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

fn hover(marked: &str) -> String {
    let (mut client, cursor) = open(marked);
    client.ask("hover", cursor, json!({})).unwrap()["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn values_are_found_by_their_scope() {
    check_references(
        "func.func @f(«‸%a»: i32, %c: i1) {
           scf.if %c { %0 = arith.addi «%a», «%a» : i32 } // %a
           %1 = arith.wrong «%a» {text = \"%a\"}
           return
         }
         func.func @g(%a: i32) -> i32 { return %a : i32 }",
    );
    check_references(
        "func.func @f(%n: index, %c: i1) {
           scf.for %x = %n to %n step %n { %0 = index.add %x, %x }
           «‸%x»:2 = arith.addui_extended %n, %n : index, i1
           scf.if «%x»#1 { %0 = index.add «%x»#0, %n }
           return
         }",
    );
    check_references("func.func @f(«‸%a»: oops) {\n  %0 = arith.addi «%a», %b : i32\n");
}

#[test]
fn blocks_and_aliases_are_found() {
    check_references(
        "func.func @f() {
           cf.br «^next»
         «‸^next»:
           scf.execute_region { cf.br ^next  ^next: scf.yield }
           cf.br «^next»
         }",
    );
    check_references(
        "«‸!t» = i32\n#t = 1 : «!t»\nfunc.func private @f(tensor<4x«!t»>, !llvm.array<2 x «!t»>) attributes {a = #t}",
    );
    check_references("module {} loc(«#l»)\n«‸#l» = loc(unknown)\n#m = loc(fused[«#l»])");
}

#[test]
fn symbols_are_found_through_tables_and_in_any_spelling() {
    check_references(
        r#"#use = @outer::«@f»
           module attributes {a.b = @outer::«@"\66"», a.c = @f} {
             module @outer {
               "func.func"() <{function_type = () -> (), sym_name = «‸"f"»}> ({ func.call «@"f"»() : () -> ()  func.return }) : () -> ()
             }
             func.func @f() { call @f() {to = @outer :: «@f»} : () -> ()  return }
           }"#,
    );
    check_references(
        "module «‸@m» { module @m {} }\nmodule attributes {a.b = «@m»} {}\nfunc.func private @f() attributes {a = «@m»::@m}",
    );
}

#[test]
fn a_nested_reference_may_start_outside_its_table() {
    check_references("module «‸@d» {\n  module @t {}\n  module attributes {a.b = «@d»::@t, a.c = @d} {}\n}");
}

#[test]
fn a_rename_keeps_the_meaning_or_is_refused() {
    let text = "func.func @f(%0: index, %m: memref<?xf32>, %c: i1) {
      %v = affine.load %m[‸%0-1] : memref<?xf32>
      scf.if %c { %inner = index.add %0, %0 }
      scf.for %i = %0 to %0 step %0 {}
      return
    }
    func.func @g(%other: i32) { return }";
    let expected = plain(text).replace("%0-1", "%other -1").replace("%0", "%other");
    assert_eq!(renamed(text, "other"), Ok(expected.clone()));
    assert_eq!(renamed(text, "%other"), Ok(expected));
    for taken in ["m", "v", "inner", "i"] {
        assert!(renamed(text, taken).unwrap_err().contains("already in use"), "{taken}");
    }
    for invalid in ["", "%", "1a", "a b", "é", "^a", "a#1"] {
        assert!(renamed(text, invalid).unwrap_err().contains("cannot be the name"), "{invalid}");
    }
    assert!(renamed("func.func @f(%a: index) { scf.for ‸%i = %a to %a step %a {}  return }", "a").is_err());
    assert!(renamed("func.func @f() { cf.br ‸^a  ^a: cf.br ^b  ^b: return }", "b").is_err());
    assert!(renamed("‸#a = 1", "a.b").is_err());
    assert!(renamed("‸#a = 1\n#b = 2", "#b").is_err());
    assert!(renamed("mod‸ule {}", "x").is_err());

    let group = "%x:2 = unrealized_conversion_cast to i1, i8\nunrealized_conversion_cast %x#‸1 : i8 to i1";
    assert_eq!(renamed(group, "y"), Ok(plain(group).replace("%x", "%y")));
}

#[test]
fn a_symbol_gets_the_quotes_that_it_needs() {
    let text = |name: &str, string: &str| {
        let module = format!(r#""builtin.module"() <{{sym_name = {string}}}> ({{ module @b {{}} }}) : () -> ()"#);
        format!("{module}\nfunc.func private @c() attributes {{a.b = {name}::@b}}")
    };
    let old = text("‸@a", "\"a\"");
    assert_eq!(renamed(&old, "b"), Ok(text("@b", "\"b\"")));
    assert_eq!(renamed(&old, "@\"b\""), Ok(text("@b", "\"b\"")));
    assert_eq!(renamed(&old, "my name"), Ok(text("@\"my name\"", "\"my name\"")));
    assert_eq!(renamed(&old, "é\"\\"), Ok(text(r#"@"é\"\\""#, r#""é\"\\""#)));
    for refused in ["a\nb", "c", "@\"\\63\"", "@", "\"open", "%x"] {
        assert!(renamed(&old, refused).is_err(), "{refused}");
    }
}

#[test]
fn hover_shows_types_and_documentation() {
    let text = "!t = i8\nfunc.func @f(%a: !t, %p: !llvm.ptr) {\n  %r:2 = arith.addui_extended %a, %a : i8, i1\n  cf.assert %r#1, \"\"\n  return\n}";
    let at = |before: &str| hover(&text.replacen(before, &format!("‸{before}"), 1));
    assert_eq!(at("%a, "), "```mlir\n%a: i8\n```");
    assert!(at("%r:").starts_with("```mlir\n%r: i8, i1\n```\n\n### `arith.addui_extended`"));
    assert!(at("%r#1").starts_with("```mlir\n%r#1: i1\n```"));
    assert!(at("return").starts_with("### `func.return`\n\n") && !at("return").contains("\n###"));
    assert!(at("@f").starts_with("```mlir\nfunc.func @f(%a: !t, %p: !llvm.ptr)\n```"));
    assert!(at("!llvm.ptr").starts_with("### `!llvm.ptr`"));
    assert_eq!(at("!t,"), "```mlir\n!t = i8\n```");
    assert_eq!(hover("‸#a = \"```\""), "````mlir\n#a = \"```\"\n````");
}

#[test]
fn completion_knows_what_is_in_scope_on_a_broken_line() {
    let text = |line: &str| {
        format!(
            "!t = i32\n#l = loc(unknown)\nfunc.func private @\"a b\"(%z: i1)\nfunc.func @f(%a: index, %c: i1) {{
  scf.if %c {{ %hidden = index.constant 0 }}
  %p:2 = arith.addui_extended %a, %a : index, i1
  scf.for %i = %a to %a step %a {{
    {line}
  }}
  %later = index.constant 0
  cf.br ^end
^end:
  return
}}"
        )
    };
    for line in ["%y = index.add %a, %‸", "%y = index.add ‸", "%y = index.add %a, %i‸x", "cf.assert %‸"] {
        assert_eq!(completions(&text(line)), ["%i", "%p#0", "%p#1", "%c", "%a"], "{line}");
    }
    for line in ["‸", "ari‸", "%y = ‸", "%y, %z:2 = arith.‸", "%y = \"ari‸", "%y = index‸"] {
        assert!(completions(&text(line)).contains(&"arith.addi".into()), "{line}");
    }
    assert_eq!(completions(&text("func.call @‸")), ["@\"a b\"", "@f"]);
    assert_eq!(completions(&text("%y = arith.constant 0 : !‸")), ["!t"]);
    assert_eq!(completions(&text("// %‸")), [""; 0]);
    assert_eq!(completions(&text("").replace("br ^end", "br ^‸")), ["^end"]);
    assert_eq!(completions("module @m { module @n {} }\n#a = @m::@‸"), ["@n"]);
    assert_eq!(completions("func.func @f(%a: i32) {\n  %0 = arith.addi ‸"), ["%a"]);
}

#[test]
fn the_outline_has_symbols_even_where_they_are_wrong() {
    fn names(entries: &Value) -> String {
        let entry = |entry: &Value| {
            format!("{}:{}[{}]", entry["name"].as_str().unwrap(), entry["kind"], names(&entry["children"]))
        };
        entries.as_array().unwrap().iter().map(entry).collect()
    }
    let text = "!t = i1\n#l = loc(unknown)\nmodule {\n  func.func @f(oops) {\n    return\n  }\n  memref.global @\"g h\" : memref<i1>\n}";
    assert_eq!(
        names(&Client::open(text).ask("documentSymbol", 0, json!({})).unwrap()),
        "!t:26[]module:2[f:12[]g h:13[]]"
    );
}

#[test]
fn positions_are_right_in_any_script() {
    let marked = "\u{feff}#a = [\"😀é\", «oops»]\r\n// 😀\rfunc.func @\"函😀\"(%a: i32) { %b = arith.addi %a, «%c» : i32  return }\r\n";
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::open_with(&plain(marked), encoding, crate::context);
        let diagnostics = client.diagnostics();
        assert_eq!(with_marks(&client, &diagnostics), marked);
        for (old, new) in [("oops", "\"🦀\""), ("%c", "%a")] {
            let start = client.text.find(old).unwrap();
            client.edit(start..start + old.len(), new);
        }
        assert_eq!(client.diagnostics(), [Value::Null; 0]);

        let data = client.ask("semanticTokens/full", 0, json!({})).unwrap()["data"].take();
        let (mut line, mut character, mut tokens) = (0, 0, Vec::new());
        for token in serde_json::from_value::<Vec<usize>>(data).unwrap().chunks(5) {
            (line, character) = (line + token[0], token[1] + if token[0] == 0 { character } else { 0 });
            let [start, end] =
                [character, character + token[2]].map(|character| json!({ "line": line, "character": character }));
            let kind =
                client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]].as_str().unwrap();
            let text = &client.text[client.bytes(&json!({ "start": start, "end": end }))];
            tokens.push(format!("{text}={kind}{}", "!".repeat(token[4])));
        }
        let expected = "#a=macro! \"😀é\"=string \"🦀\"=string // 😀=comment func.func=keyword @\"函😀\"=function! %a=parameter! \
                        i32=type %b=variable! arith.addi=keyword %a=parameter %a=parameter i32=type return=keyword";
        assert_eq!(tokens.join(" "), expected);
    }
}

#[test]
fn a_test_file_is_read_as_its_comments_say() {
    let severities = |text: &str| -> Vec<_> {
        Client::open(text).diagnostics().iter().map(|found| found["severity"].as_u64().unwrap()).collect()
    };
    let twice = "module @a {}\n// -----\nmodule @a {}";
    assert_eq!(severities(twice), [0; 0]);
    assert_eq!(severities(&format!("// RUN: stratir opt %s\n{twice}")), [1]);
    assert_eq!(severities(&twice.replace("-----", "----- a heading")), [1]);
    assert_eq!(severities("// RUN: stratir opt --allow-unregistered-dialect %s\n\"a.b\"() : () -> ()"), [0; 0]);
    let announced = "// expected-error @+1 {{unknown op}}\noops\nmore\n// -----\n// expected-error @+1 {{other}}\noops";
    assert_eq!(severities(announced), [4, 4, 1]);
    check_references("module @a {}\n// -----\nmodule «‸@a» {}\n#b = «@a»\n// -----\n#b = @a");
}
