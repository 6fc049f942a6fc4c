//! Each operation on scalars and vectors of many types, against clang's code for the same IR.

use std::fs;

use anyhow::{Result, ensure};

use super::{Builder, Platform};
use crate::process::run;
use crate::tools::workspace_dir;

/// A type of lane: its name, its width, and for a float the bits below its exponent.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lane(pub(super) &'static str, u32, u32);

pub(super) const LANES: [Lane; 12] = [
    Lane("i1", 1, 0),
    Lane("i8", 8, 0),
    Lane("i16", 16, 0),
    Lane("i24", 24, 0),
    Lane("i32", 32, 0),
    Lane("i64", 64, 0),
    Lane("i128", 128, 0),
    Lane("half", 16, 10),
    Lane("float", 32, 23),
    Lane("double", 64, 52),
    Lane("x86_fp80", 80, 64),
    Lane("fp128", 128, 112),
];

/// One stands for a scalar.
const COUNTS: [u32; 7] = [1, 2, 3, 4, 8, 16, 32];
const MOST_BITS: u32 = 512;

/// Each row gives `%r` from `%a`, `%b` and `%c` of the type `T`, once for each word that can stand for `@@`. Steps are
/// parted by `;`, and none gives poison. `E` is the type of a lane, `M` that of a mask, and `{n}` has n in each lane.
/// A row starts with the type of its result.
const INTEGER_ROWS: &[(&str, &str, &str)] = &[
    ("T", "add sub mul and or xor", "%r = @@ T %a, %b"),
    ("T", "shl lshr ashr", "%s = urem T %b, {WIDTH}; %r = @@ T %a, %s"),
    ("T", "shl lshr ashr", "%r = @@ T %a, {3}"),
    ("T", "udiv urem sdiv srem", "%s = lshr T %b, {1}; %t = or T %s, {1}; %r = @@ T %a, %t"),
    ("T", "udiv urem sdiv srem", "%r = @@ T %a, {7}"),
    ("T", "udiv urem sdiv srem", "%r = @@ T %a, {3}"),
    ("T", "udiv urem sdiv srem", "%r = @@ T %a, {8}"),
    ("T", "sdiv", "%s = ashr T %a, {7}; %t = mul T %s, {100}; %r = @@ exact T %t, {100}"),
    ("T", "udiv urem sdiv srem", "%r = @@ T %a, {100}"),
    ("M", "eq ne slt sle sgt sge ult ule ugt uge", "%r = icmp @@ T %a, %b"),
    ("T", "slt ugt", "%m = icmp @@ T %a, %b; %r = select M %m, T %c, T %b"),
    ("T", "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", "%r = call T @llvm.@@(T %a, T %b)"),
    ("T", "abs ctlz cttz", "%r = call T @llvm.@@(T %a, i1 false)"),
    ("T", "ctpop bitreverse", "%r = call T @llvm.@@(T %a)"),
    ("T", "fshl fshr", "%r = call T @llvm.@@(T %a, T %b, T %c)"),
    ("T", "fshl fshr", "%r = call T @llvm.@@(T %a, T %b, T {5})"),
    (
        "M",
        "sadd uadd ssub usub smul umul",
        "%p = call {T, M} @llvm.@@.with.overflow(T %a, T %b); %r = extractvalue {T, M} %p, 1",
    ),
];

const MASK_ROWS: &[(&str, &str, &str)] = &[
    ("T", "add sub mul and or xor", "%r = @@ T %a, %b"),
    ("M", "eq ne slt uge", "%r = icmp @@ T %a, %b"),
    ("T", "select", "%r = select T %a, T %b, T %c"),
];

const FLOAT_ROWS: &[(&str, &str, &str)] = &[
    ("T", "fadd fsub fmul fdiv frem", "%r = @@ T %a, %b"),
    ("T", "fneg", "%r = fneg T %a"),
    ("M", "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno", "%r = fcmp @@ T %a, %b"),
    ("T", "olt uge", "%m = fcmp @@ T %a, %b; %r = select M %m, T %a, T %b"),
    ("T", "fabs sqrt floor ceil trunc round rint nearbyint", "%r = call T @llvm.@@(T %a)"),
    ("T", "copysign", "%r = call T @llvm.@@(T %a, T %b)"),
    // Either zero is the lesser to these.
    ("T", "minnum maxnum", "%s = call T @llvm.@@(T %a, T %b); %r = fadd T %s, zeroinitializer"),
    ("M", "3 96 144 264 516 60", "%r = call M @llvm.is.fpclass(T %a, i32 @@)"),
];

/// LLVM has these only for `float` and `double`, or rounds them twice for others.
const NATIVE_FLOAT_ROWS: &[(&str, &str, &str)] = &[
    ("T", "minimum maximum minimumnum maximumnum", "%r = call T @llvm.@@(T %a, T %b)"),
    ("T", "minnum maxnum", "%r = call T @llvm.@@(T %a, T {2.5})"),
    ("T", "fma", "%r = call T @llvm.@@(T %a, T %b, T %c)"),
];

const INTEGER_REDUCTIONS: &str = "add mul and or xor smin smax umin umax";

fn spelled(lane: &str, count: u32) -> String {
    if count == 1 { lane.into() } else { format!("<{count} x {lane}>") }
}

/// The type of the result, and the steps.
fn rows(platform: Platform, lane @ Lane(name, width, fraction): Lane, count: u32) -> Vec<(String, String)> {
    let tables: &[_] = match (fraction, width) {
        (0, 1) => &[MASK_ROWS],
        (0, _) => &[INTEGER_ROWS],
        (_, 32 | 64) => &[FLOAT_ROWS, NATIVE_FLOAT_ROWS],
        _ => &[FLOAT_ROWS],
    };
    let mut rows = Vec::new();
    let mut add = |result: &str, words: &str, steps: &str| {
        // Clang's code calls MinGW's library, which gets these two wrong. The JIT's tests check ours against the folder.
        let words = words.split(' ').filter(|word| platform != Platform::Windows || !["round", "fma"].contains(word));
        rows.extend(words.map(|word| (result.to_owned(), steps.replace("@@", word))));
    };
    tables.iter().copied().flatten().for_each(|(result, words, steps)| add(result, words, steps));
    for other @ Lane(to, to_width, to_fraction) in LANES.into_iter().filter(|&other| other.is_on(platform)) {
        let (result, is_wider) = (spelled(to, count), to_width > width);
        let words = match (fraction, to_fraction) {
            _ if other == lane || to_width * count > MOST_BITS => continue,
            (0, 0) if is_wider => "zext sext",
            // LLVM 22 stores this wrongly.
            (0, 0) if platform == Platform::Arm && (count, to) == (3, "i8") => continue,
            (0, 0) => "trunc",
            // LLVM goes through `float`, and so rounds twice.
            (0, _) if to == "half" && width > 16 => continue,
            (0, _) => "sitofp uitofp",
            (_, 0) => {
                add(&result, "fptosi fptoui", &format!("%r = call {result} @llvm.@@.sat(T %a)"));
                let safe = format!("%s = call {result} @llvm.@@oi.sat(T %a); %t = @@ofp {result} %s to T");
                for (sign, to_float) in
                    [("s", "sit"), ("u", "uit")].into_iter().filter(|_| (2..=64).contains(&to_width))
                {
                    let safe = safe.replace("@@oi", &format!("fpto{sign}i")).replace("@@", to_float);
                    let steps = format!("{safe}; %u = fdiv T %t, {{2.5}}; %r = fpto{sign}i T %u to {result}");
                    [32, 64].contains(&width).then(|| add(&result, "", &steps));
                }
                continue;
            }
            _ if is_wider => "fpext",
            _ => "fptrunc",
        };
        add(&result, words, &format!("%r = @@ T %a to {result}"));
    }
    if count == 1 {
        return rows;
    }
    let picks = |pick: &dyn Fn(u32) -> u32| {
        let picks: Vec<_> = (0..count).map(|at| format!("i32 {}", pick(at) % (2 * count))).collect();
        format!("%r = shufflevector T %a, T %b, <{count} x i32> <{}>", picks.join(", "))
    };
    for steps in
        [picks(&|_| 1), picks(&|at| count - 1 - at), picks(&|at| 2 * at + 1), picks(&|at| at * at * 5 + at / 2 * 3)]
    {
        add("T", "", &steps);
    }
    let index = format!("%k = load i8, ptr %pc; %i = urem i8 %k, {count}");
    add(name, "%i 1", &format!("{index}; %r = extractelement T %a, i8 @@"));
    add("T", "%i 1", &format!("{index}; %e = extractelement T %b, i8 0; %r = insertelement T %a, E %e, i8 @@"));
    add(&format!("i{}", width * count), "", &format!("%r = bitcast T %a to i{}", width * count));
    match fraction {
        0 => add(name, INTEGER_REDUCTIONS, "%r = call E @llvm.vector.reduce.@@(T %a)"),
        _ => add(name, "fadd fmul", "%e = extractelement T %b, i8 0; %r = call E @llvm.vector.reduce.@@(E %e, T %a)"),
    }
    if matches!(width, 8 | 16 | 32 | 64) {
        let mask = format!("%w = load <{count} x i8>, ptr %pc; %m = trunc <{count} x i8> %w to M");
        add("T", "", &format!("{mask}; %r = call T @llvm.masked.load(ptr align 1 %pa, M %m, T %b)"));
        add(
            "T",
            "",
            &format!("{mask}; call void @llvm.masked.store(T %a, ptr align 1 %pb, M %m); %r = load T, ptr %pb"),
        );
    }
    rows
}

impl Lane {
    pub(super) fn is_on(self, platform: Platform) -> bool {
        match (self.0, platform) {
            ("x86_fp80", Platform::Arm) => false,
            // MinGW's helpers for these do not take their operands where clang puts them.
            ("x86_fp80" | "fp128" | "half" | "i128", Platform::Windows) => false,
            _ => true,
        }
    }
}

fn function(index: usize, lane: Lane, count: u32, result: &str, steps: &str) -> String {
    let (ty, mask) = (spelled(lane.0, count), spelled("i1", count));
    let result = result.replace('T', &ty).replace('M', &mask);
    let result_lane = result.trim_end_matches('>').rsplit(' ').next().unwrap_or_default();
    let result_mask = result.replace(result_lane, "i1");
    // The bits of a NaN are left open, and so are those beyond a mask's last lane.
    let ending = match result_lane {
        "i1" => format!("%z = zext {result} %r to {0}; store {0} %z, ptr %out", result.replace("i1", "i8")),
        _ if result_lane.starts_with('i') => format!("store {result} %r, ptr %out"),
        _ => format!(
            "%nan = fcmp uno {result} %r, %r; %z = select {result_mask} %nan, {result} zeroinitializer, {result} %r; \
             store {result} %z, ptr %out; %far = getelementptr i8, ptr %out, i64 512; \
             %flags = zext {result_mask} %nan to {0}; store {0} %flags, ptr %far",
            result.replace(result_lane, "i8")
        ),
    };
    let loads = ["a", "b", "c"].map(|name| match lane.1 {
        1 => format!("%w{name} = load {0}, ptr %p{name}; %{name} = trunc {0} %w{name} to T; ", spelled("i8", count)),
        _ => format!("%{name} = load T, ptr %p{name}; "),
    });
    let mut steps = loads.concat() + steps;
    steps = steps.replace("WIDTH", &lane.1.to_string());
    for number in ["1", "2.5", "3", "5", "7", "8", "100", &lane.1.to_string()] {
        let constant = if count == 1 { number.into() } else { format!("splat ({} {number})", lane.0) };
        steps = steps.replace(&format!("{{{number}}}"), &constant);
    }
    let steps = steps.replace('T', &ty).replace('M', &mask).replace('E', lane.0);
    format!("define void @f{index}(ptr %out, ptr %pa, ptr %pb, ptr %pc) {{; {steps}; {ending}; ret void\n}}\n")
        .replace("; ", "\n  ")
}

fn module(platform: Platform, lane @ Lane(name, width, fraction): Lane) -> String {
    let (mut text, mut table) = (String::new(), Vec::new());
    // LLVM's own loads of vectors with other lanes are unreliable.
    let is_plain = width.is_power_of_two();
    for count in COUNTS.into_iter().filter(|&count| count == 1 || is_plain && count * width <= MOST_BITS) {
        for (result, steps) in rows(platform, lane, count) {
            let (index, title) = (table.len(), format!("{count} x {name}, {steps}"));
            text += &function(index, lane, count, &result, &steps);
            text += &format!("@n{index} = constant [{} x i8] c\"{title}\\00\"\n", title.len() + 1);
            table.push(format!("%row {{ ptr @n{index}, ptr @f{index}, i32 {width}, i32 {fraction} }}"));
        }
    }
    let rows = format!("[{} x %row] [{}, %row zeroinitializer]", table.len() + 1, table.join(", "));
    format!("%row = type {{ ptr, ptr, i32, i32 }}\n{text}@table = constant {rows}\n")
}

pub(super) fn check(builder: &Builder<'_>, lane: Lane) -> Result<()> {
    let (platform, dir) = (builder.platform, builder.dir);
    let [text, input, driver, theirs] = ["text.ll", "input.ll", "driver.o", "clang.o"].map(|name| dir.join(name));
    fs::write(&text, module(platform, lane))?;
    // This declares the intrinsics, under their full names.
    run(platform.clang().args(["-S", "-emit-llvm", "-o"]).args([&input, &text]))?;
    // The selector that clang has for AArch64 at -O0 gets a few of these wrong.
    run(platform.clang().args(["-fno-global-isel", "-c", "-o"]).args([&theirs, &input]))?;
    run(platform
        .clang()
        .args(["-O2", "-c", "-o"])
        .args([&driver, &workspace_dir().join("xtask/programs/operations.c")]))?;
    let expected = String::from_utf8(run(&mut platform.link(&[&theirs, &driver])?)?)?;
    ensure!(expected.lines().count() > 1, "clang's build prints nothing");
    for flags in platform.processors() {
        let printed = String::from_utf8(run(&mut platform.link(&[&builder.object(&input, flags)?, &driver])?)?)?;
        let wrong: Vec<_> = expected.lines().zip(printed.lines()).filter(|(a, b)| a != b).map(|pair| pair.0).collect();
        ensure!(printed == expected, "with {flags:?}, {} differ:\n{}", wrong.len(), wrong.join("\n"));
    }
    Ok(())
}
