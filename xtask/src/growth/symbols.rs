//! Shapes with many symbols.

use super::Size::UpTo;
use super::{Shape, copy, each, function, list, load, shape};

pub(super) const SHAPES: &[Shape] = &[
    shape("call-chain", UpTo(100_000), |n| calls(0..n, |i| i == 0, "", |i| (i + 1..n).take(1).collect())),
    shape("call-chain-reversed", UpTo(100_000), |n| {
        calls((0..n).rev(), |i| i == 0, "", |i| (i + 1..n).take(1).collect())
    }),
    shape("call-chain-working", UpTo(100_000), |n| calls(0..n, |i| i == 0, WORK, |i| (i + 1..n).take(1).collect())),
    shape("call-chain-public", UpTo(100_000), |n| calls(0..n, |_| true, WORK, |i| (i + 1..n).take(1).collect())),
    shape("call-chain-branching", UpTo(100_000), |n| calls(0..n, |i| i == 0, BRANCH, |i| (i + 1..n).take(1).collect())),
    shape("call-tree", UpTo(100_000), |n| {
        calls(0..n, |_| true, "", |i| (i > 0).then_some(i / 2).into_iter().collect())
    }),
    shape("call-doubling", UpTo(100_000), |n| calls(0..n, |i| i == 0, WORK, |i| (i + 1..n).take(2).collect())),
    shape("call-cycle", UpTo(100_000), |n| calls(0..n, |i| i == 0, WORK, |i| vec![(i + 1) % n, i * 7919 % n])),
    shape("call-fan-out", UpTo(100_000), |n| {
        calls(0..n, |i| i == 0, WORK, |i| (1..if i == 0 { n } else { 0 }).collect())
    }),
    shape("call-fan-out-branching", UpTo(100_000), |n| {
        calls(0..n, |i| i == 0, BRANCH, |i| (1..if i == 0 { n } else { 0 }).collect())
    }),
    shape("call-fan-in", UpTo(100_000), |n| calls(0..n, |i| i > 0, WORK, |i| vec![0; i.min(1)])),
    shape("call-sites", UpTo(100_000), |n| calls(0..2, |i| i == 0, BRANCH, |i| vec![1; n * (1 - i)])),
    shape("call-dead", UpTo(100_000), |n| calls(0..n, |_| false, WORK, |i| (i + 1..n).take(1).collect())),
    // A chain with a variable in each function, as a C compiler writes it.
    shape("call-chain-llvm", UpTo(100_000), |n| {
        each(0..n, |i| {
            format!(
                "llvm.func {}@f{i}(%x: i32) -> i32 {{
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @opaque(%p) : (!llvm.ptr) -> ()
  %r = llvm.call @f{}(%x) : (i32) -> i32
  llvm.return %r : i32\n}}\n",
                if i == 0 { "" } else { "internal " },
                i + 1
            )
        }) + &format!("llvm.func @f{n}(i32) -> i32\nllvm.func @opaque(!llvm.ptr)\n")
    }),
    shape("parameters", UpTo(100_000), |n| {
        let (parameters, types) =
            (list(0..n, |i| format!("%a{i}: i32 {{test.n = {i}}}")), list(0..n, |_| "i32".into()));
        let callee = format!("func.func private @f({parameters}) -> i32 {{\n  return %a{} : i32\n}}\n", n - 1);
        callee
            + &function(format!(
                "  %r = func.call @f({}) : ({types}) -> i32\n",
                list(0..n, |i| ["%x", "%one"][i % 2].into())
            ))
    }),
    shape("globals", UpTo(100_000), |n| {
        let reads = each(0..n, |i| {
            let read = format!("  %p{i} = llvm.mlir.addressof @g{i} : !llvm.ptr\n")
                + &load(&format!("%l{i}"), &format!("%p{i}"));
            read + &format!(
                "  %v{} = arith.muli %v{i}, %l{i} : i32\n  llvm.store %v{i}, %p{i} : i32, !llvm.ptr\n",
                i + 1
            )
        });
        each(0..2 * n, |i| format!("llvm.mlir.global internal @g{i}({i} : i32) : i32\n"))
            + &function(copy("%v0", "%x") + &reads + &copy("%r", &format!("%v{n}")))
    }),
    shape("globals-linked", UpTo(100_000), |n| {
        each(0..n, |i| {
            format!(
                "llvm.mlir.global {} @g{i}() : !llvm.ptr {{
  %p = llvm.mlir.addressof @g{} : !llvm.ptr\n  llvm.return %p : !llvm.ptr\n}}\n",
                if i == n / 2 { "external" } else { "internal" },
                (i + 1).min(n - 1)
            )
        })
    }),
    shape("modules", UpTo(100_000), |n| {
        each(0..n / 2, |i| format!("module @m{i} {{\n{}}}\n", calls(0..2, |i| i == 0, WORK, |i| vec![1; 1 - i])))
    }),
    shape("module-constants", UpTo(100_000), |n| {
        each(0..n, |i| format!("%k{i} = arith.constant {i} : i32\n\"test.use\"(%k{i}) : (i32) -> ()\n"))
            + &calls(0..n, |_| true, WORK, |_| Vec::new())
    }),
];

const WORK: &str = "  %w = arith.muli %x, %x : i32\n  llvm.store volatile %w, %q : i32, !llvm.ptr\n";

const BRANCH: &str = "  %c = llvm.load volatile %q : !llvm.ptr -> i1\n  cf.cond_br %c, ^out, ^on
^out:\n  return %x : i32\n^on:\n";

/// Functions that each start with `work` and then pass a value through their callees.
fn calls(
    order: impl Iterator<Item = usize>,
    is_public: impl Fn(usize) -> bool,
    work: &str,
    callees: impl Fn(usize) -> Vec<usize>,
) -> String {
    each(order, |i| {
        let (visibility, callees) = (if is_public(i) { "" } else { "private " }, callees(i));
        let value = |at: usize| if at == 0 { "%x".into() } else { format!("%v{at}") };
        let body = each(0..callees.len(), |at| {
            format!("  {} = call @f{}({}, %q) : (i32, !llvm.ptr) -> i32\n", value(at + 1), callees[at], value(at))
        });
        let result = value(callees.len());
        format!(
            "func.func {visibility}@f{i}(%x: i32, %q: !llvm.ptr) -> i32 {{\n{work}{body}  return {result} : i32\n}}\n"
        )
    })
}
