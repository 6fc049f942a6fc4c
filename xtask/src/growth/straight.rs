//! Shapes with one long block.

use super::Size::UpTo;
use super::{Shape, alloca, copy, each, escape, function, list, load, shape, store};

pub(super) const SHAPES: &[Shape] = &[
    shape("fold-chain", UpTo(1_000_000), |n| {
        let start = "  %k = arith.constant 12345 : i32\n  %v0 = arith.constant 1 : i32\n";
        chain(start, n, |i| format!("  %v{} = arith.{} %v{i}, %k : i32\n", i + 1, ["addi", "muli", "xori"][i % 3]))
    }),
    shape("many-uses", UpTo(1_000_000), |n| {
        let start = "  %zero = arith.constant 0 : i32\n  %hot = arith.addi %x, %zero : i32\n";
        chain(&(copy("%v0", "%y") + start), n, |i| {
            format!("  %v{} = arith.{} %v{i}, %hot : i32\n", i + 1, ["addi", "muli"][i % 2])
        })
    }),
    // Each sum becomes `x + k` with a new constant.
    shape("reassociation", UpTo(1_000_000), |n| {
        let start = copy("%v0", "%x") + "  %k = arith.constant 3 : i32\n";
        chain(&start, n, |i| format!("  %v{} = arith.addi %v{i}, %k : i32\n", i + 1))
    }),
    shape("identities", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 2, |i| {
            copy(&format!("%v{}", i + 1), &format!("%v{i}")) + &store(&format!("%v{i}"), "%q")
        })
    }),
    shape("dead-chain", UpTo(1_000_000), |n| {
        let dead = each(0..n, |i| format!("  %v{} = arith.muli %v{i}, %x : i32\n", i + 1));
        function(copy("%v0", "%x") + &dead + &copy("%r", "%x"))
    }),
    shape("twins", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%y"), n / 2, |i| {
            format!("  %t{i} = arith.muli %x, %y : i32\n  %v{} = arith.divui %v{i}, %t{i} : i32\n", i + 1)
        })
    }),
    shape("distinct-constants", UpTo(1_000_000), |n| constants(n, |i| i + 2)),
    shape("same-names", UpTo(1_000_000), |n| constants(n, |_| 7)),
    shape("one-line", UpTo(1_000_000), |n| constants(n, |i| i % 100 + 2).replace('\n', " ")),
    shape("casts", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 2, |i| {
            format!("  %w{i} = arith.extsi %v{i} : i32 to i64\n  %v{} = arith.trunci %w{i} : i64 to i32\n", i + 1)
        })
    }),
    shape("unrealized-casts", UpTo(1_000_000), |n| {
        let cast = |i: usize| {
            let [from, to] = [i, i + 1].map(|i| if i % n == 0 { 32 } else { 33 + i % 1000 });
            format!("  %v{} = builtin.unrealized_conversion_cast %v{i} : i{from} to i{to}\n", i + 1)
        };
        chain(&copy("%v0", "%x"), n, cast)
    }),
    shape("slots", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 3, |i| alloca(&format!("%p{i}")) + &pass_through(i, &format!("%p{i}")))
    }),
    shape("slots-escaped", UpTo(1_000_000), |n| {
        let slots = each(0..n / 4, |i| alloca(&format!("%p{i}")) + &escape(&format!("%p{i}")));
        let stores = each(0..n / 4, |i| store("%x", &format!("%p{i}")));
        chain(&(slots + &stores + &copy("%v0", "%x")), n / 4, |i| accumulate(i, &format!("%p{i}")))
    }),
    // Each slot holds the address of the one before it.
    shape("slots-indirect", UpTo(1_000_000), |n| {
        let n = n / 3;
        let slots = each(1..n + 1, |i| {
            let slot = format!("  %p{i} = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr\n");
            slot + &format!("  llvm.store %p{}, %p{i} : !llvm.ptr, !llvm.ptr\n", i - 1)
        });
        let last = format!("  %l{n} = llvm.bitcast %p{n} : !llvm.ptr to !llvm.ptr\n");
        let loads = each((0..n).rev(), |i| format!("  %l{i} = llvm.load %l{} : !llvm.ptr -> !llvm.ptr\n", i + 1));
        function(alloca("%p0") + &store("%x", "%p0") + &slots + &last + &loads + &load("%r", "%l0"))
    }),
    shape("one-slot", UpTo(1_000_000), |n| {
        chain(&(alloca("%p") + &copy("%v0", "%x")), n / 2, |i| pass_through(i, "%p"))
    }),
    shape("one-address", UpTo(1_000_000), |n| chain(&copy("%v0", "%x"), n / 2, |i| pass_through(i, "%q"))),
    shape("offsets", UpTo(1_000_000), |n| {
        let stores = each(0..n / 4, |i| element(i, "%q", i) + &store("%x", &format!("%p{i}")));
        chain(&(stores + &copy("%v0", "%x")), n / 4, |i| accumulate(i, &format!("%p{i}")))
    }),
    shape("pointer-walk", UpTo(1_000_000), |n| {
        chain(&(element(0, "%q", 0) + &copy("%v0", "%x")), n / 3, |i| {
            element(i + 1, &format!("%p{i}"), 1) + &pass_through(i, &format!("%p{i}"))
        })
    }),
    shape("array-slot", UpTo(1_000_000), |n| aggregate(n / 3, &format!("array<{} x i32>", n / 3))),
    shape("insert-values", UpTo(100_000), |n| {
        let (n, ty) = (n / 3, format!("!llvm.array<{} x i32>", n / 3));
        let inserts = each(0..n, |i| format!("  %s{} = llvm.insertvalue %x, %s{i}[{i}] : {ty}\n", i + 1));
        chain(&format!("  %s0 = llvm.mlir.undef : {ty}\n{inserts}{}", copy("%v0", "%y")), n, |i| {
            format!("  %e{i} = llvm.extractvalue %s{n}[{i}] : {ty}\n  %v{} = arith.muli %v{i}, %e{i} : i32\n", i + 1)
        })
    }),
    shape("memref-slots", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 3, |i| {
            format!(
                "  %m{i} = memref.alloca() : memref<i32>
  memref.store %v{i}, %m{i}[] : memref<i32>
  %v{} = memref.load %m{i}[] : memref<i32>\n",
                i + 1
            )
        })
    }),
    shape("memref-elements", UpTo(1_000_000), |n| {
        let ty = format!("memref<{}xi32>", n / 3);
        chain(&format!("  %m = memref.alloca() : {ty}\n{}", copy("%v0", "%x")), n / 3, |i| {
            format!(
                "  %i{i} = arith.constant {i} : index
  memref.store %v{i}, %m[%i{i}] : {ty}
  %v{} = memref.load %m[%i{}] : {ty}\n",
                i + 1,
                i / 2
            )
        })
    }),
    shape("variables", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 3, |i| {
            let ty = ["!memory.ptr<i32, local>", "!memory.ptr<i32, shared>"][i % 2];
            format!(
                "  %m{i} = memory.declare_variable align 4 : {ty}
  memory.store %v{i}, %m{i} : {ty}
  %v{} = memory.load %m{i} : {ty}\n",
                i + 1
            )
        })
    }),
    shape("conditionals", UpTo(1_000_000), |n| conditionals(n / 5, "%c")),
    shape("conditionals-decided", UpTo(1_000_000), |n| conditionals(n / 5, "%true")),
    shape("conditionals-slots", UpTo(1_000_000), |n| {
        chain(&copy("%v0", "%x"), n / 8, |i| {
            let (slot, flag) = (format!("%p{i}"), format!("  %c{i} = arith.cmpi slt, %v{i}, %y : i32\n"));
            let change = format!("{flag}  scf.if %c{i} {{\n{}  }}\n", store(&format!("%v{i}"), &slot));
            alloca(&slot) + &store("%x", &slot) + &change + &load(&format!("%v{}", i + 1), &slot)
        })
    }),
    shape("for-loops", UpTo(1_000_000), |n| {
        chain(&(alloca("%p") + &store("%x", "%p") + &copy("%v0", "%x")), n / 8, |i| {
            format!(
                "  %v{} = scf.for %i = %x to %y step %one iter_args(%a = %v{i}) -> i32 : i32 {{
  %m = arith.muli %v{i}, %y : i32\n{}  %s = arith.addi %l, %m : i32\n{}  %t = arith.xori %s, %a : i32
  scf.yield %t : i32\n  }}\n",
                i + 1,
                load("%l", "%p"),
                store("%s", "%p")
            )
        })
    }),
    shape("operands", UpTo(1_000_000), |n| {
        let (operands, types) = (list(0..n, |i| ["%x", "%z"][i % 2].into()), list(0..n, |_| "i32".into()));
        let call = format!("  %r = func.call @sink({operands}) : ({types}) -> i32\n");
        format!("func.func private @sink({types}) -> i32\n") + &function(copy("%z", "%y") + &call)
    }),
    // Each operand is replaced by itself.
    shape("operands-folded", UpTo(100_000), |n| {
        let (operands, types) = (list(0..n, |i| format!("%v{i}")), list(0..n, |_| "i32".into()));
        let call = format!("  %r = func.call @sink({operands}) : ({types}) -> i32\n");
        format!("func.func private @sink({types}) -> i32\n")
            + &function(each(0..n, |i| copy(&format!("%v{i}"), "%x")) + &call)
    }),
    shape("results", UpTo(100_000), |n| {
        let (types, same) = (list(0..n, |_| "i32".into()), list(0..n, |_| "%x".into()));
        let mixed = list(0..n, |i| ["%x", "%y"][i % 2].into());
        let start = format!(
            "  %w:{n} = scf.if %c -> ({types}) {{\n{}  scf.yield {same} : {types}\n  }} else {{\n  scf.yield {mixed} : {types}\n  }}\n",
            escape("%q")
        );
        chain(&(start + &copy("%v0", "%x")), n / 3, |i| {
            format!("  %v{} = arith.muli %v{i}, %w#{} : i32\n", i + 1, 3 * i)
        })
    }),
    // The loop shifts its arguments by one place, so that what is known of them spreads one place at a time.
    shape("loop-arguments", UpTo(100_000), |n| {
        let (types, initial) = (list(0..n, |_| "i32".into()), list(0..n, |i| format!("%a{i} = %one")));
        function(format!(
            "  %w:{n} = scf.for %i = %x to %y step %one iter_args({initial}) -> ({types}) : i32 {{
  scf.yield {}, %i : {types}\n  }}\n{}",
            list(1..n, |i| format!("%a{i}")),
            copy("%r", "%w#0")
        ))
    }),
    shape("index-switch", UpTo(50_000), |n| {
        let cases = each(0..n, |i| format!("  case {i} {{\n{}  scf.yield\n  }}\n", store("%y", "%p")));
        let switch = format!(
            "  %i = arith.index_cast %x : i32 to index\n  scf.index_switch %i\n{cases}  default {{\n  scf.yield\n  }}\n"
        );
        function(alloca("%p") + &store("%x", "%p") + &switch + &load("%r", "%p"))
    }),
];

/// `start` defines `%v0`, and each link the next `%v`. The last is returned.
fn chain(start: &str, links: usize, link: impl FnMut(usize) -> String) -> String {
    function(format!("{start}{}{}", each(0..links, link), copy("%r", &format!("%v{links}"))))
}

fn constants(n: usize, value: fn(usize) -> usize) -> String {
    chain(&copy("%v0", "%x"), n / 2, |i| {
        format!("  %k{i} = arith.constant {} : i32\n  %v{} = arith.divui %k{i}, %v{i} : i32\n", value(i), i + 1)
    })
}

fn pass_through(i: usize, address: &str) -> String {
    store(&format!("%v{i}"), address) + &load(&format!("%v{}", i + 1), address)
}

fn accumulate(i: usize, address: &str) -> String {
    load(&format!("%l{i}"), address) + &format!("  %v{} = arith.muli %v{i}, %l{i} : i32\n", i + 1)
}

fn element(i: usize, base: &str, offset: usize) -> String {
    format!("  %p{i} = llvm.getelementptr {base}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i32\n")
}

/// Passes a value through each of the `n` parts of one variable.
fn aggregate(n: usize, ty: &str) -> String {
    let start = "  %p = llvm.alloca %one x !whole : (i32) -> !llvm.ptr\n".to_owned() + &copy("%v0", "%x");
    let part = |i| format!("  %p{i} = llvm.getelementptr %p[0, {i}] : (!llvm.ptr) -> !llvm.ptr, !whole\n");
    format!("!whole = !llvm.{ty}\n") + &chain(&start, n, |i| part(i) + &pass_through(i, &format!("%p{i}")))
}

fn conditionals(n: usize, condition: &str) -> String {
    chain(&(copy("%v0", "%x") + "  %true = arith.constant true\n"), n, |i| {
        format!(
            "  %v{} = scf.if {condition} -> i32 {{\n{}  %m = arith.muli %v{i}, %y : i32\n  scf.yield %m : i32
  }} else {{\n  scf.yield %v{i} : i32\n  }}\n",
            i + 1,
            store(&format!("%v{i}"), "%q")
        )
    })
}
