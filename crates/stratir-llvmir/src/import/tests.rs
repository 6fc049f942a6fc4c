//! What the IR files cannot test: damaged and outsized input, encodings, and the state of the IR around a call.

use std::fmt::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use stratir::builtin::ModuleOp;
use stratir::limits::MAX_NESTING;
use stratir::text::PrintOptions;
use stratir::{Context, Diagnostic, Ir};
use stratir_dialect_llvm::llvm::Llvm;

use super::{ImportOptions, import};

const SAMPLES: [&str; 11] = [
    "calls",
    "constructors",
    "control-flow",
    "debug-info",
    "globals",
    "instructions",
    "kept",
    "kernels",
    "metadata",
    "trap-function",
    "typed-pointers",
];

/// A file of `tests/import`, without its lines of comment.
fn sample(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/import/{name}.ll"));
    let text = std::fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect()
}

fn new_ir(is_threaded: bool, handler: impl Fn(Diagnostic) + Send + Sync + 'static) -> Ir {
    let mut context = Context::new();
    context.register::<Llvm>().set_threading(is_threaded).set_diagnostic_handler(handler);
    Ir::new(context)
}

fn print(ir: &Ir, module: ModuleOp) -> String {
    let mut text = Vec::new();
    module.write(ir, PrintOptions::new().debug_info(true), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn imported(text: impl AsRef<[u8]>) -> Result<String, Diagnostic> {
    let mut ir = new_ir(false, drop);
    import(&mut ir, text, &ImportOptions::new("in.ll")).map(|module| print(&ir, module))
}

#[test]
fn damaged_input_is_imported_or_refused_with_a_line() {
    let rounds = std::env::var("STRATIR_DAMAGE_ROUNDS").map_or(280, |rounds| rounds.parse().unwrap());
    let mut state = 0x5eed_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let (mut refused, mut accepted) = (0, 0);
    for original in SAMPLES.map(sample) {
        let words: Vec<_> = original.split_inclusive([' ', '\n', ',', '(', ')']).collect();
        let lines: Vec<_> = original.split_inclusive('\n').collect();
        for round in 0..rounds {
            let mut damaged = original.clone().into_bytes();
            let (at, mut pieces) = (below(damaged.len()), if round % 2 == 0 { words.clone() } else { lines.clone() });
            let (first, second) = (below(pieces.len()), below(pieces.len()));
            match round % 7 {
                0 => damaged.truncate(at),
                1 => damaged[at] = below(256) as u8,
                2 => drop(damaged.drain(at..damaged.len().min(at + 1 + below(8)))),
                3 => {
                    let digits = damaged[at..].iter_mut().filter(|byte| byte.is_ascii_digit());
                    digits.take(1 + below(2)).for_each(|digit| *digit = b'0' + below(10) as u8);
                }
                kind => {
                    match kind {
                        4 => pieces.swap(first, second),
                        5 => pieces[first] = pieces[second],
                        _ => pieces[first] = "",
                    }
                    damaged = pieces.concat().into_bytes();
                }
            }
            let shown = String::from_utf8_lossy(&damaged);
            match std::panic::catch_unwind(|| imported(&damaged)).unwrap_or_else(|_| panic!("on this input:\n{shown}"))
            {
                Ok(text) => {
                    new_ir(false, drop).parse(&text).unwrap_or_else(|error| panic!("{error}\nfrom:\n{shown}"));
                    accepted += 1;
                }
                Err(error) => {
                    let lines = 1..=shown.split('\n').count() as u32;
                    let has_line =
                        error.place().is_some_and(|(file, line, _)| file == "in.ll" && lines.contains(&line));
                    assert!(has_line, "{error}\nfrom:\n{shown}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > accepted && accepted > 0, "{refused} were refused, and {accepted} accepted");
}

#[test]
fn a_function_or_node_that_is_cut_short_is_refused() {
    for text in ["define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}", "!0 = !{!\"a\", !{i8 1}, i32 5}"] {
        assert!(imported(text).is_ok());
        (1..text.len()).for_each(|length| assert!(imported(&text[..length]).is_err(), "{}", &text[..length]));
    }
}

#[test]
fn threads_change_neither_the_module_nor_the_warnings() {
    let (sample, mut text) = (sample("metadata"), String::new());
    let function = &sample[..sample.find("\n}").unwrap() + 3];
    (0..200).for_each(|index| text += &function.replace("@hints", &format!("@hints{index}")));
    text += &sample;
    let [serial, parallel] = [false, true].map(|is_threaded| {
        let warnings = Arc::new(Mutex::new(String::new()));
        let sink = Arc::clone(&warnings);
        let mut ir = new_ir(is_threaded, move |warning| writeln!(sink.lock().unwrap(), "{warning}").unwrap());
        let module = import(&mut ir, &text, &ImportOptions::default()).unwrap();
        (print(&ir, module), warnings.lock().unwrap().clone())
    });
    assert_eq!(serial.1.lines().count(), 3);
    assert_eq!(serial, parallel);
}

#[test]
fn encodings_are_read_or_named() {
    let text = sample("control-flow");
    assert_eq!(imported(format!("\u{feff}{}", text.replace('\n', "\r\n"))), imported(&text));
    assert!(imported(b"; caf\xE9\n@\"\xE9\" = global i8 0").unwrap().contains("@\"\\E9\""));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cure) in
        [(&utf16[..], "iconv"), (&[b"\xFF\xFE", &utf16[..]].concat(), "iconv"), (b"BC\xC0\xDE5", "llvm-dis")]
    {
        let error = imported(bytes).unwrap_err().to_string();
        assert!(error.contains(cure) && error.lines().count() == 1, "{error}");
    }
}

#[test]
fn debug_intrinsics_of_older_versions_become_ops() {
    let old = "call void @llvm.dbg.value(metadata ptr %next, metadata !4, metadata !DIExpression()), !dbg !8";
    let text = sample("debug-info");
    assert_eq!(imported(text.replace("#dbg_value(ptr %next, !4, !DIExpression(), !8)", old)), imported(&text));
}

#[test]
fn modules_of_one_context_may_give_a_struct_different_bodies() {
    let mut ir = new_ir(false, drop);
    let modules = ["i8", "i16", "i8"].map(|field| {
        let text = format!("%s = type {{ {field} }}\n@g = external global %s");
        assert!(
            import(&mut ir, format!("{text}\ndefine void @f() {{ ret i8 0 }}"), &ImportOptions::default()).is_err()
        );
        import(&mut ir, text, &ImportOptions::default()).unwrap()
    });
    for (module, ty) in modules.into_iter().zip(["<\"s\", (i8)>", "<\"s.1\", (i16)>", "<\"s\", (i8)>"]) {
        assert!(print(&ir, module).contains(ty));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, middle: &str, close: &str| {
        [&open.repeat(MAX_NESTING + 1), middle, &close.repeat(MAX_NESTING + 1)].concat()
    };
    let chain: String = (0..=MAX_NESTING).map(|index| format!("%t{index} = type {{ %t{} }}\n", index + 1)).collect();
    for text in [
        format!("@g = external global {}", nested("[1 x ", "i8", "]")),
        format!("@g = global ptr {}", nested("getelementptr (i8, ptr ", "@g", ", i8 1)")),
        chain.lines().rev().fold(format!("%t{} = type {{}}\n", MAX_NESTING + 1), |text, line| text + line + "\n"),
        chain,
    ] {
        assert!(imported(text).unwrap_err().message().contains("deeper than the limit"));
    }
}

/// Structs that each point to eight others, with a variable of each.
fn tangled_debug_types(count: usize) -> String {
    let mut text = "!0 = !DIFile(filename: \"a.c\")\n".to_owned();
    for index in 1..=count {
        let pointer = |step: usize| {
            let target = (index * 31 + step * step * 17) % count + 1;
            format!(
                "!DIDerivedType(tag: DW_TAG_member, \
                 baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{target}))"
            )
        };
        let (members, variable) = ((0..8).map(pointer).collect::<Vec<_>>().join(", "), index + count);
        writeln!(
            text,
            "!{index} = !DICompositeType(tag: DW_TAG_structure_type, name: \"s{index}\", elements: !{{{members}}})\n\
             !{variable} = !DIGlobalVariableExpression(var: !DIGlobalVariable(file: !0, type: !{index}))\n\
             @g{index} = global i8 0, !dbg !{variable}"
        )
        .unwrap();
    }
    text
}

#[test]
fn recursive_debug_types_take_linear_space() {
    let [small, large] = [100, 800].map(|count| imported(tangled_debug_types(count)).unwrap().len());
    assert!(large < 10 * small, "{small} bytes grew to {large}");
}
