//! Shapes with many blocks.

use super::Size::UpTo;
use super::{Shape, alloca, copy, each, escape, function, list, load, shape, store};

pub(super) const SHAPES: &[Shape] = &[
    shape("block-chain", UpTo(100_000), |n| slot_chain(n, 0..n, "cf")),
    shape("block-chain-reversed", UpTo(100_000), |n| slot_chain(n, (0..n).rev(), "cf")),
    shape("block-chain-llvm", UpTo(100_000), |n| slot_chain(n, (0..n).rev(), "llvm")),
    shape("argument-chain", UpTo(100_000), |n| argument_chain(n, 0..n, "cf", true)),
    shape("argument-chain-reversed", UpTo(100_000), |n| argument_chain(n, (0..n).rev(), "cf", true)),
    shape("argument-chain-shuffled", UpTo(100_000), |n| argument_chain(n, (0..n).map(|i| i * 7919 % n), "cf", true)),
    shape("argument-chain-llvm", UpTo(100_000), |n| argument_chain(n, (0..n).rev(), "llvm", true)),
    shape("empty-blocks", UpTo(100_000), |n| argument_chain(n, 0..n, "cf", false)),
    shape("empty-blocks-reversed", UpTo(100_000), |n| argument_chain(n, (0..n).rev(), "cf", false)),
    // Each of a line of tests leads into a line of empty blocks.
    shape("empty-blocks-entered", UpTo(100_000), |n| {
        blocks("", n / 2, &format!("^e{}:\n{}  cf.br ^b{}\n", n / 2, escape("%q"), n / 2), |i| {
            format!("{}^e{i}:\n  cf.br ^e{}\n", test(i, "%x", &format!("^e{i}"), &next(i)), i + 1)
        })
    }),
    // A value is copied from block to block, against their order in the text.
    shape("identities-reversed", UpTo(100_000), |n| {
        let line = each((0..n).rev(), |i| {
            let value = format!("%v{}", i + 1);
            let work = copy(&value, &format!("%v{i}")) + &store(&value, "%q") + &escape("%q");
            format!("^b{i}:\n{work}{}", test(i, "%x", &format!("^b{n}"), &next(i)))
        });
        function(format!("{}  cf.br ^b0\n{line}^b{n}:\n{}", copy("%v0", "%y"), copy("%r", "%x")))
    }),
    shape("diamonds", UpTo(100_000), |n| diamonds(n / 3, 1, "")),
    shape("diamonds-slots", UpTo(100_000), |n| diamonds(n / 3, n / 3, "")),
    shape("diamonds-escaped", UpTo(100_000), |n| {
        diamonds(n / 3, n / 3, &each(0..n / 3, |i| escape(&format!("%p{i}"))))
    }),
    // Deciding one branch makes the next one's condition a constant.
    shape("diamonds-decided", UpTo(100_000), |n| {
        let diamonds = each(0..n / 3, |i| {
            let arm = |name, value| format!("^{name}{i}:\n{}  cf.br ^b{}({value} : i32)\n", escape("%q"), i + 1);
            let branch = format!("  %c{i} = arith.cmpi eq, %a{i}, %one : i32\n  cf.cond_br %c{i}, ^t{i}, ^e{i}\n");
            format!("^b{i}(%a{i}: i32):\n{branch}{}{}", arm("t", format!("%a{i}")), arm("e", "%x".into()))
        });
        function(format!("  cf.br ^b0(%one : i32)\n{diamonds}^b{}(%r: i32):\n", n / 3))
    }),
    shape("same-condition", UpTo(100_000), |n| {
        blocks("", n / 2, "", |i| {
            format!("  cf.cond_br %c, ^t{i}, {0}\n^t{i}:\n{1}  cf.br {0}\n", next(i), escape("%q"))
        })
    }),
    shape("early-exits", UpTo(100_000), |n| {
        blocks("", n, "", |i| store("%x", "%p") + &test(i, "%x", &format!("^b{n}"), &next(i)))
    }),
    shape("early-exits-implied", UpTo(100_000), |n| {
        blocks("", n, "", |i| escape("%q") + &format!("  cf.cond_br %c, {}, ^b{n}\n", next(i)))
    }),
    shape("many-returns", UpTo(100_000), |n| {
        blocks("", n / 2, "", |i| {
            store("%x", "%q") + &test(i, "%x", &format!("^t{i}"), &next(i)) + &format!("^t{i}:\n  return %y : i32\n")
        })
    }),
    // Two lines of blocks do the same with different values, and a switch enters each block of both.
    shape("equal-tails", UpTo(50_000), |n| {
        switch(n, "cf.switch %x : i32", |i| {
            store(["%x", "%y"][i % 2], "%q") + &escape("%q") + &format!("  cf.br ^c{}\n", n.min(i + 2))
        })
    }),
    shape("back-edges", UpTo(100_000), |n| {
        blocks("", n, "", |i| update(i) + &test(i, &format!("%s{i}"), "^b0", &next(i)))
    }),
    shape("loops", UpTo(100_000), |n| {
        blocks("", n, "", |i| invariant(i) + &update(i) + &test(i, &format!("%s{i}"), &format!("^b{i}"), &next(i)))
    }),
    // The second half of the blocks closes the loops that the first half opens.
    shape("loops-in-loops", UpTo(100_000), |n| loop_nest(n, "")),
    shape("loops-in-loops-escaped", UpTo(100_000), |n| loop_nest(n, &escape("%p"))),
    // Each loop hands its argument to the next, and takes it back unchanged.
    shape("loops-in-loops-arguments", UpTo(100_000), |n| {
        let n = n / 2;
        let headers = each(0..n, |i| {
            let target = if i + 1 < n { format!("^h{}(%a{i} : i32)", i + 1) } else { format!("^l{i}") };
            format!("^h{i}(%a{i}: i32):\n{}{}  cf.br {target}\n", store(&format!("%a{i}"), "%q"), escape("%q"))
        });
        let latches = each((0..n).rev(), |i| {
            let exit = if i > 0 { format!("^l{}", i - 1) } else { "^end".into() };
            format!("^l{i}:\n{}", test(i, "%x", &format!("^h{i}(%a{} : i32)", (i + 1).min(n - 1)), &exit))
        });
        function(format!("  cf.br ^h0(%y : i32)\n{headers}{latches}^end:\n{}", copy("%r", "%x")))
    }),
    shape("loops-overlapping", UpTo(100_000), |n| {
        blocks("", n, "", |i| update(i) + &test(i, &format!("%s{i}"), &format!("^b{}", i.saturating_sub(1)), &next(i)))
    }),
    shape("irreducible", UpTo(100_000), |n| {
        blocks("", n, "", |i| update(i) + &test(i, &format!("%s{i}"), &format!("^b{}", (i * 7919 + 13) % n), &next(i)))
    }),
    shape("unreachable", UpTo(100_000), |n| {
        let dead = each(0..n, |i| format!("^b{i}:\n{}  cf.cond_br %c, ^b{}, ^end\n", update(i), (i + 1) % n));
        function(alloca("%p") + &store("%x", "%p") + "  cf.br ^end\n" + &dead + "^end:\n" + &load("%r", "%p"))
    }),
    // Each slot is set at the start and read at the end, across all the branches.
    shape("long-lives", UpTo(100_000), |n| {
        let n = n / 2;
        let slots = each(0..n, |i| alloca(&format!("%p{i}")) + &store("%x", &format!("%p{i}")));
        let reads = each(0..n, |i| {
            load(&format!("%l{i}"), &format!("%p{i}")) + &store(&format!("%l{i}"), "%q") + &escape("%q")
        });
        let line = each(0..n, |i| {
            let change = store("%y", &format!("%p{i}"));
            format!("^b{i}:\n{}^t{i}:\n{change}  cf.br {}\n", test(i, "%x", &format!("^t{i}"), &next(i)), next(i))
        });
        function(format!("{slots}  cf.br ^b0\n{line}^b{n}:\n{reads}{}", copy("%r", "%x")))
    }),
    shape("block-arguments", UpTo(100_000), |n| {
        let (types, arguments) = (list(0..n, |_| "i32".into()), list(0..n, |i| format!("%a{i}: i32")));
        let (initial, shifted) = (list(0..n, |_| "%one".into()), list(1..n, |i| format!("%a{i}")));
        function(format!(
            "  cf.br ^loop({initial} : {types})\n^loop({arguments}):
  cf.cond_br %c, ^loop({shifted}, %x : {types}), ^end\n^end:\n{}",
            copy("%r", &format!("%a{}", n / 2))
        ))
    }),
    shape("switch", UpTo(50_000), |n| switch(n, "cf.switch %x : i32", |i| constant_case(i, "^exit"))),
    shape("switch-decided", UpTo(50_000), |n| switch(n, "cf.switch %one : i32", |i| constant_case(i, "^exit"))),
    shape("switch-fallthrough", UpTo(50_000), |n| {
        switch(n, "cf.switch %x : i32", |i| update(i) + &format!("  cf.br ^c{}\n", i + 1))
    }),
    shape("switch-empty", UpTo(50_000), |n| switch(n, "cf.switch %x : i32", |i| format!("  cf.br ^c{}\n", i + 1))),
    shape("switch-loop", UpTo(50_000), |n| switch(n, "cf.switch %l : i32", |i| constant_case(i, "^top"))),
    shape("switch-repeated", UpTo(50_000), |n| {
        switch(n, "cf.switch %x : i32", |i| format!("  cf.switch %x : i32, [default: ^exit, {i}: ^c{n}]\n"))
    }),
    shape("switch-arguments", UpTo(50_000), |n| {
        let constants =
            each(0..n, |i| format!("  %k{i} = arith.constant {i} : i32\n  %v{i} = arith.addi %k{i}, %k{i} : i32\n"));
        let cases = list(0..n, |i| format!("{i}: ^exit(%v{i} : i32)"));
        function(format!("{constants}  cf.switch %x : i32, [default: ^exit(%y : i32), {cases}]\n^exit(%r: i32):\n"))
    }),
    shape("switch-llvm", UpTo(50_000), |n| {
        let cases = list(0..n, |i| format!("{i}: ^c{i}"));
        let bodies = each(0..n, |i| {
            format!("^c{i}:\n  %k{i} = llvm.mlir.constant({i} : i32) : i32\n  llvm.br ^exit(%k{i} : i32)\n")
        });
        function(format!("  llvm.switch %x : i32, ^exit(%y : i32) [{cases}]\n{bodies}^exit(%r: i32):\n"))
    }),
];

/// A function with a slot `%p` that starts at `^b0` and returns the slot's value from `^b{n}`.
fn blocks(start: &str, n: usize, others: &str, mut body: impl FnMut(usize) -> String) -> String {
    let (entry, line) = (alloca("%p") + &store("%x", "%p"), each(0..n, |i| format!("^b{i}:\n{}", body(i))));
    function(format!("{entry}{start}  cf.br ^b0\n{line}{others}^b{n}:\n{}", load("%r", "%p")))
}

fn next(i: usize) -> String {
    format!("^b{}", i + 1)
}

/// Changes the slot to a new `%s{i}`.
fn update(i: usize) -> String {
    load(&format!("%l{i}"), "%p") + &format!("  %s{i} = arith.muli %l{i}, %x : i32\n") + &store(&format!("%s{i}"), "%p")
}

fn invariant(i: usize) -> String {
    format!("  %j{i} = arith.constant {i} : i32\n  %m{i} = arith.muli %y, %j{i} : i32\n")
        + &store(&format!("%m{i}"), "%q")
}

fn test(i: usize, value: &str, equal: &str, unequal: &str) -> String {
    format!(
        "  %k{i} = arith.constant {i} : i32
  %c{i} = arith.cmpi eq, {value}, %k{i} : i32
  cf.cond_br %c{i}, {equal}, {unequal}\n"
    )
}

fn slot_chain(n: usize, order: impl Iterator<Item = usize>, dialect: &str) -> String {
    let line = each(order, |i| format!("^b{i}:\n{}  {dialect}.br {}\n", update(i), next(i)));
    function(format!("{}{}  cf.br ^b0\n{line}^b{n}:\n{}", alloca("%p"), store("%x", "%p"), load("%r", "%p")))
}

/// Each block passes its argument on, and may use it.
fn argument_chain(n: usize, order: impl Iterator<Item = usize>, dialect: &str, is_used: bool) -> String {
    let line = each(order, |i| {
        let work = if is_used { store(&format!("%a{i}"), "%q") + &escape("%q") } else { String::new() };
        format!("^b{i}(%a{i}: i32):\n{work}  {dialect}.br {}(%a{i} : i32)\n", next(i))
    });
    function(format!("  cf.br ^b0(%x : i32)\n{line}^b{n}(%r: i32):\n"))
}

/// Each diamond reads one of the slots and writes the next.
fn diamonds(n: usize, slots: usize, start: &str) -> String {
    let n = n.max(1);
    let slot = |i: usize| format!("%p{}", i % slots.max(1));
    let entry = each(0..slots.max(1), |i| alloca(&slot(i)) + &store("%x", &slot(i)));
    let ladder = each(0..n, |i| {
        let arm = |arm: &str, op: &str| {
            let result = store(&format!("%{arm}{i}"), &slot(i + 1));
            format!("^{arm}{i}:\n  %{arm}{i} = arith.{op} %l{i}, %x : i32\n{result}  cf.br {}\n", next(i))
        };
        let branch = format!("  %c{i} = arith.cmpi slt, %l{i}, %x : i32\n  cf.cond_br %c{i}, ^t{i}, ^e{i}\n");
        format!("^b{i}:\n{}{branch}{}{}", load(&format!("%l{i}"), &slot(i)), arm("t", "addi"), arm("e", "muli"))
    });
    function(format!("{entry}{start}  cf.br ^b0\n{ladder}^b{n}:\n{}", load("%r", &slot(n))))
}

fn loop_nest(n: usize, start: &str) -> String {
    blocks(start, n, "", |i| match n - 1 - i {
        header if header <= i => update(i) + &test(i, &format!("%s{i}"), &format!("^b{header}"), &next(i)),
        _ => invariant(i) + &update(i) + &format!("  cf.br {}\n", next(i)),
    })
}

/// A switch in `^top` to the blocks `^c0` to `^c{n}`, and otherwise to `^exit`.
fn switch(n: usize, head: &str, mut case: impl FnMut(usize) -> String) -> String {
    let (entry, targets) = (alloca("%p") + &store("%x", "%p"), list(0..n + 1, |i| format!("{i}: ^c{i}")));
    function(format!(
        "{entry}  cf.br ^top\n^top:\n{}  {head}, [default: ^exit, {targets}]\n{}^c{n}:\n{}  cf.br ^exit\n^exit:\n{}",
        load("%l", "%p"),
        each(0..n, |i| format!("^c{i}:\n{}", case(i))),
        escape("%q"),
        load("%r", "%p")
    ))
}

fn constant_case(i: usize, target: &str) -> String {
    let constant = format!("  %k{i} = arith.constant {} : i32\n", i * i % 1_000_003);
    format!("{constant}{}  cf.br {target}\n", store(&format!("%k{i}"), "%p"))
}
