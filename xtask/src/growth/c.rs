//! Shapes in C, which come through clang.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Size::UpTo;
use super::{Shape, each, shape};
use crate::process;
use crate::tools::CLANG;

pub(super) const SHAPES: &[Shape] = &[
    shape("c-checked-calls", UpTo(20_000), |n| function(&"{ int e = f(); if (e) return e; }\n".repeat(n))),
    shape("c-clean-ups", UpTo(15_000), |n| clean_ups(n, "", |i| format!("void *p{i} = get({i});"))),
    shape("c-clean-ups-optional", UpTo(15_000), |n| {
        clean_ups(n, &null_pointers(n), |i| format!("if (f()) p{i} = get({i});"))
    }),
    shape("c-clean-ups-retried", UpTo(15_000), |n| {
        clean_ups(n, &null_pointers(n), |i| format!("for (int t = 0; t < 3 && !p{i}; t++) p{i} = get({i});"))
    }),
    shape("c-one-clean-up", UpTo(20_000), |n| {
        let steps = each(0..n, |i| format!("int v{i} = f(); if (v{i} < 0) {{ s = v{i}; goto out; }} g(v{i});\n"));
        function(&(steps + "out: g(s);"))
    }),
    shape("c-early-exits", UpTo(50_000), |n| function(&each(0..n, |i| format!("if (a[{i}] == x) return {i};\n")))),
    shape("c-loops", UpTo(20_000), |n| {
        function(&each(0..n, |i| format!("for (int i = 0; i < x; i++) s += a[i] * {i};\n")))
    }),
    shape("c-loops-with-arrays", UpTo(20_000), |n| {
        function(
            &"{ int t[4]; for (int i = 0; i < 4; i++) t[i] = g(i); if (t[x & 3]) return s; s += t[1]; }\n".repeat(n),
        )
    }),
    shape("c-loop-exits", UpTo(20_000), |n| {
        let steps = each(0..n, |i| format!("{{ int t = g(s); if (t == {i}) continue; if (t < 0) break; s += t; }}\n"));
        function(&format!("while (f()) {{\n{steps}}}"))
    }),
    shape("c-interpreter", UpTo(20_000), |n| {
        let cases = each(0..n, |i| {
            format!("case {i}: {{ int l = *--a, r; if (l > x) r = l * {i}; else r = s; *a++ = s ^= r; break; }}\n")
        });
        function(&format!("for (;;) switch (f()) {{\n{cases}default: return s; }}"))
    }),
    shape("c-fallthrough", UpTo(20_000), |n| {
        let cases = each(0..n, |i| format!("case {i}: {{ int t = g(s); if (t < 0) break; s += t; }}\n"));
        function(&format!("switch (x) {{\n{cases}}}"))
    }),
    shape("c-structs", UpTo(10_000), |n| {
        function(&each(0..n, |i| {
            format!("{{ struct pair p = {{ s, {i} }}, q = p; int t[2]; put(t); if (t[1]) return q.a; s += q.b; }}\n")
        }))
    }),
    shape("c-inlined-calls", UpTo(20_000), |n| {
        let callee = "static int h(int *p, int k) { if (*p > k) return *p - k; *p += k; return 0; }\n";
        let calls = each(0..n, |i| format!("{{ int t = x; s += h(&t, {i}); if (s < 0) return t; }}\n"));
        String::from(callee) + &function(&calls)
    }),
    // Clang recurses on these, so they are smaller.
    shape("c-scopes", UpTo(1_000), |n| {
        let opening = each(0..n, |i| format!("int v{i} = g(s); if (v{i} < 0) return s; if (v{i} & 1) {{\n"));
        function(&(opening + &each((0..n).rev(), |i| format!("}} s += v{i};\n"))))
    }),
    shape("c-else-if", UpTo(1_000), |n| {
        function(&(each(0..n, |i| format!("if (x == {i}) {{ int t = g({i}); s = t + x; }} else\n")) + "s = f();"))
    }),
    shape("c-conjunction", UpTo(2_000), |n| function(&format!("s = {}x;", each(0..n, |i| format!("g({i}) > x &&\n"))))),
];

/// One way to run clang, none of which optimises.
pub(super) struct Build {
    /// What follows the shape's name.
    pub(super) suffix: &'static str,
    flags: [&'static str; 3],
}

/// The second has lifetime markers, and leaves each scope through a switch.
pub(super) const BUILDS: [Build; 2] = [
    Build { suffix: " -O0", flags: ["-O0", "-Xclang", "-disable-O0-optnone"] },
    Build { suffix: " -O1", flags: ["-O1", "-Xclang", "-disable-llvm-passes"] },
];

impl Build {
    /// Turns C into a file in the `llvm` dialect.
    pub(super) fn import(&self, tool: &Path, text: &str, output: &Path) -> Result<()> {
        let (source, llvm_ir) = (output.with_extension("c"), output.with_extension("ll"));
        fs::write(&source, text)?;
        let mut clang = Command::new(CLANG);
        clang.args(["-w", "-S", "-emit-llvm", "-fbracket-depth=10000"]).args(self.flags);
        process::run(clang.arg(&source).arg("-o").arg(&llvm_ir))?;
        process::run(Command::new(tool).args(["translate", "--import-llvm"]).arg(&llvm_ir).arg("-o").arg(output))?;
        Ok(())
    }
}

/// A function of `a` and `x`, whose body sets the `s` that it returns.
fn function(body: &str) -> String {
    format!(
        "int f(void), g(int); void *get(int), put(void *); struct pair {{ int a, b; }};
int run(int *a, int x) {{\nint s = 0;\n{body}\nreturn s;\n}}\n"
    )
}

fn null_pointers(n: usize) -> String {
    each(0..n, |i| format!("void *p{i} = 0;\n"))
}

/// Each failure to set a pointer `p{i}` jumps to where the earlier ones are given back.
fn clean_ups(n: usize, start: &str, acquire: impl Fn(usize) -> String) -> String {
    let acquisitions = each(0..n, |i| format!("{} if (!p{i}) goto undo{i};\n", acquire(i)));
    let releases = each((0..n).rev(), |i| format!("put(p{i}); undo{i}:;\n"));
    function(&format!("{start}{acquisitions}s = 1;\n{releases}"))
}
