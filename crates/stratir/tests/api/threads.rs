//! Files that are big enough to be read and written in parallel give the same bytes as on one thread.

use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir::text::PrintOptions;

use crate::toy::*;

const COUNT: usize = 1500;

/// About 400 KB of functions, each passed through `change` with its index.
fn file(change: impl Fn(usize, String) -> String) -> String {
    let function = |index: usize| {
        let (callee, map) = (index * 7 % COUNT, index % 5);
        format!(
            "toy.func @f{index} attributes {{map = affine_map<(i) -> (i + {map})>}} {{
^bb0(%x: i32):
  %a = toy.const {index} : i32
  %b = toy.twice %a
  %c = toy.add %b, %x : i32
  toy.call @f{callee} {{id = distinct[{map}]<>}}
  toy.scope {{
  }}
  toy.return %c : i32
}}
"
        )
    };
    (0..COUNT).map(|index| change(index, function(index))).collect()
}

/// The optimised text with its locations, or the error.
#[track_caller]
fn on_one_thread_and_many(text: &str) -> Result<String, String> {
    let run = |threaded| {
        let mut context = context();
        context.set_threading(threaded);
        let mut ir = Ir::new(context);
        let module = ir.parse(text)?;
        PassManager::parse("builtin.module(canonicalize,any(cse))", &PassRegistry::new())
            .unwrap()
            .run(&mut ir, module)?;
        Ok(module.display_with(&ir, PrintOptions::new().debug_info(true)).to_string())
    };
    let [one, many] = [false, true].map(|threaded| run(threaded).map_err(|error: Diagnostic| error.to_string()));
    assert_eq!(one.as_ref().err(), many.as_ref().err());
    assert!(one == many, "the output depends on the number of threads");
    one
}

#[test]
fn plain_file() {
    let output = on_one_thread_and_many(&file(|_, text| text)).unwrap();
    assert_eq!(output.matches("toy.func").count(), COUNT);
}

#[test]
fn misleading_indentation() {
    let flat = file(|_, text| text.replace("\n  ", "\n"));
    let output = on_one_thread_and_many(&format!("module {{\n{flat}}}")).unwrap();
    assert_eq!(output.matches("\n    toy.call").count(), COUNT);
    // Each guess lands on a well-formed function, which belongs to a module that began earlier.
    let nested = file(|index, text| match index {
        100 => format!("module {{\n{text}"),
        1400 => format!("{text}}}\n"),
        _ => text,
    });
    let output = on_one_thread_and_many(&nested.replace("toy.call @", "\"any.op\"() : () -> () // ")).unwrap();
    assert_eq!(output.matches("\n    toy.func").count(), 1301);
}

#[test]
fn the_first_error_wins() {
    for (old, new) in
        [("toy.twice", "toy.thrice"), ("%b, %x", "%b, %unknown"), ("%b, %x", "%c, %x"), ("call @f", "call @g")]
    {
        let text = file(|index, text| if index == 700 || index == 1300 { text.replace(old, new) } else { text });
        let error = on_one_thread_and_many(&text).unwrap_err();
        assert!(error.starts_with("<input>:700"), "{error}");
    }
}
