//! Shapes that are nested deeply.

use super::Size::Nested;
use super::data::attribute;
use super::{Shape, alloca, copy, each, escape, function, load, shape, store};

pub(super) const SHAPES: &[Shape] = &[
    shape("nested-if", Nested, |n| else_chain(n, "%q")),
    shape("nested-if-slot", Nested, |n| else_chain(n, "%p")),
    shape("nested-if-same", Nested, |n| {
        regions(n, |_| format!("  scf.if %c {{\n{}", escape("%q")), |_| "  }\n".into())
    }),
    shape("nested-if-bare", Nested, |n| {
        let open = |i| format!("  %c{i} = llvm.load volatile %q : !llvm.ptr -> i1\n  scf.if %c{i} {{\n");
        regions(n, open, |_| "  }\n".into())
    }),
    shape("nested-if-pure", Nested, |n| {
        let open = |i| {
            format!(
                "  %v{} = arith.muli %v{i}, %x : i32\n  %c{i} = arith.cmpi slt, %v{i}, %y : i32\n  %w{i} = scf.if %c{i} -> i32 {{\n",
                i + 1
            )
        };
        let close = |i| format!("  scf.yield %w{} : i32\n  }} else {{\n  scf.yield %v{i} : i32\n  }}\n", i + 1);
        yielding(n, open, close)
    }),
    shape("nested-for", Nested, |n| {
        let open = |i| {
            let work = format!("  %k{i} = arith.constant {i} : i32\n  %m{i} = arith.muli %y, %k{i} : i32\n");
            format!("  scf.for %i{i} = %x to %y step %one : i32 {{\n{work}{}", store(&format!("%m{i}"), "%q"))
        };
        regions(n, open, |_| "  }\n".into())
    }),
    shape("nested-for-arguments", Nested, |n| {
        let open = |i| {
            format!("  %w{i} = scf.for %i{i} = %x to %y step %one iter_args(%v{} = %v{i}) -> i32 : i32 {{\n", i + 1)
        };
        yielding(n, open, |i| format!("  scf.yield %w{} : i32\n  }}\n", i + 1))
    }),
    shape("nested-for-allocas", Nested, |n| {
        let open = |i| {
            format!(
                "  scf.for %i{i} = %x to %y step %one : i32 {{
  %m{i} = memref.alloca() : memref<i32>\n  memref.store %i{i}, %m{i}[] : memref<i32>\n"
            )
        };
        regions(n, open, |i| {
            format!("  %l{i} = memref.load %m{i}[] : memref<i32>\n{}  }}\n", store(&format!("%l{i}"), "%q"))
        })
    }),
    shape("nested-while", Nested, |n| {
        let open = |i| {
            let test = load(&format!("%l{i}"), "%p") + &format!("  %c{i} = arith.cmpi slt, %l{i}, %y : i32\n");
            format!("  scf.while : () -> () {{\n{test}  scf.condition(%c{i})\n  }} do {{\n")
        };
        regions(n, open, |_| "  scf.yield\n  }\n".into())
    }),
    shape("nested-execute", Nested, |n| {
        regions(n, |_| "  scf.execute_region {\n".into(), |_| escape("%q") + "  scf.yield\n  }\n")
    }),
    shape("nested-unknown", Nested, |n| {
        regions(n, |_| "  \"test.op\"(%x) ({\n".into(), |_| "  }) : (i32) -> ()\n".into())
    }),
    shape("nested-module", Nested, |n| "module {\n".repeat(n) + &"}\n".repeat(n)),
    shape("nested-module-functions", Nested, |n| {
        let functions =
            "func.func private @f() {\n  return\n}\nfunc.func @g() {\n  call @f() : () -> ()\n  return\n}\n";
        format!("module @m {{\n{functions}").repeat(n) + &"}\n".repeat(n)
    }),
    shape("nested-function", Nested, |n| {
        "func.func @f() {\nbuiltin.module {\n".repeat(n / 2) + &"}\nreturn\n}\n".repeat(n / 2)
    }),
    shape("nested-type", Nested, |n| declaration(&wrap(n, "tuple<", "i32", ">"))),
    shape("nested-type-alias", Nested, |n| {
        "!t0 = i32\n".to_owned()
            + &each(0..n, |i| format!("!t{} = tuple<!t{i}>\n", i + 1))
            + &declaration(&format!("!t{n}"))
    }),
    shape("nested-type-function", Nested, |n| declaration(&wrap(n, "(", "i32", ") -> ()"))),
    shape("nested-type-struct", Nested, |n| variable(&wrap(n, "struct<(i32, ", "i32", ")>"))),
    shape("nested-type-array", Nested, |n| variable(&wrap(n, "array<1 x ", "i32", ">"))),
    shape("nested-type-named", Nested, |n| {
        variable(&(each(0..n, |i| format!("struct<\"s{i}\", (")) + "i32" + &")>".repeat(n)))
    }),
    shape("nested-type-named-alias", Nested, |n| {
        let aliases = each(0..n, |i| format!("!t{} = !llvm.struct<\"s{i}\", (!t{i})>\n", i + 1));
        format!("!t0 = i32\n{aliases}") + &declaration(&format!("!t{n}"))
    }),
    shape("nested-attr", Nested, |n| attribute(&wrap(n, "[", "1", "]"))),
    shape("nested-attr-dictionary", Nested, |n| attribute(&wrap(n, "{a = ", "1", "}"))),
    shape("nested-attr-alias", Nested, |n| {
        "#a0 = @main\n".to_owned() + &each(0..n, |i| format!("#a{} = [#a{i}]\n", i + 1)) + &attribute(&format!("#a{n}"))
    }),
    shape("nested-attr-dense", Nested, |n| {
        attribute(&format!("dense<{}> : tensor<{}2xi8>", wrap(n, "[", "1, 2", "]"), "1x".repeat(n - 1)))
    }),
    shape("nested-attr-symbol", Nested, |n| attribute(&("@a::".repeat(n) + "@b"))),
    shape("nested-affine", Nested, |n| {
        attribute(&format!("affine_map<(d0) -> ({})>", wrap(n / 2, "(", "d0", " + 1) floordiv 3")))
    }),
    shape("nested-affine-sum", Nested, |n| {
        attribute(&format!("affine_map<(d0, d1) -> (d0{})>", " + d1 + d0".repeat(n / 2)))
    }),
    shape("nested-location", Nested, |n| {
        format!("module {{\n}} loc({})\n", wrap(n, "callsite(\"f\" at ", "\"g\"", ")"))
    }),
    shape("nested-location-alias", Nested, |n| {
        let aliases = each(0..n, |i| format!("#l{} = loc(callsite(#l{i} at \"f\":{i}:1))\n", i + 1));
        format!("#l0 = loc(\"g\")\n{aliases}module {{\n}} loc(#l{n})\n")
    }),
    // The first character tells the tool that these are LLVM IR.
    shape("nested-ll-type", Nested, |n| {
        format!(";\n@g = global {} zeroinitializer\n", wrap(n / 2, "{ [1 x ", "i8", "] }"))
    }),
    shape("nested-ll-named", Nested, |n| {
        let types = each(0..n, |i| format!("%t{} = type {{ %t{i} }}\n", i + 1));
        format!(";\n%t0 = type {{ i8 }}\n{types}@g = global %t{n} zeroinitializer\n")
    }),
    shape("nested-ll-constant", Nested, |n| {
        format!(";\n@g = global ptr {}\n", wrap(n, "getelementptr (i8, ptr ", "@g", ", i8 1)"))
    }),
    shape("nested-ll-debug", Nested, |n| {
        let types =
            each(3..n + 3, |i| format!("!{i} = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{})\n", i + 1));
        format!(
            ";\n@g = global ptr null, !dbg !0
!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: \"g\", type: !3)\n{types}!{} = !DIBasicType(name: \"int\")\n",
            n + 3
        )
    }),
];

fn wrap(n: usize, open: &str, middle: &str, close: &str) -> String {
    open.repeat(n) + middle + &close.repeat(n)
}

/// A nest of regions, the innermost of which sets the slot `%p`.
fn regions(n: usize, open: impl Fn(usize) -> String, close: impl Fn(usize) -> String) -> String {
    let nest = each(0..n, open) + &store("%y", "%p") + &each((0..n).rev(), close);
    function(alloca("%p") + &store("%x", "%p") + &nest + &load("%r", "%p"))
}

/// A nest of regions that hands `%v0` inwards and `%w0` outwards.
fn yielding(n: usize, open: impl Fn(usize) -> String, close: impl Fn(usize) -> String) -> String {
    let middle = format!("  %w{n} = arith.muli %v{n}, %y : i32\n");
    function(copy("%v0", "%x") + &each(0..n, open) + &middle + &each((0..n).rev(), close) + &copy("%r", "%w0"))
}

fn else_chain(n: usize, address: &str) -> String {
    let open = |i| {
        let test = format!("  %k{i} = arith.constant {i} : i32\n  %c{i} = arith.cmpi eq, %x, %k{i} : i32\n");
        format!("{test}  scf.if %c{i} {{\n{}  }} else {{\n", store(&format!("%k{i}"), address))
    };
    regions(n, open, |_| "  }\n".into())
}

fn declaration(ty: &str) -> String {
    format!("func.func @f(%a: {ty}) {{\n  return\n}}\n")
}

/// A variable of an LLVM type, whose first bytes are written and read.
fn variable(ty: &str) -> String {
    function(
        format!("  %p = llvm.alloca %one x !llvm.{ty} : (i32) -> !llvm.ptr\n") + &store("%x", "%p") + &load("%r", "%p"),
    )
}
