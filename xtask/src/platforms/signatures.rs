//! Random C functions and their callers. Clang compiles one side and Stratir the other, and each checks every scalar
//! that it is given.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::{Builder, Platform};
use crate::process::run;

const FUNCTIONS: usize = 60;
const MOST_PARAMETERS: usize = 14;

/// Those before `int` are promoted in a variadic call.
const SCALARS: [&str; 17] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "_Float16",
    "int",
    "unsigned",
    "long long",
    "void *",
    "double",
    "double",
    "long double",
    "__int128",
    "_Complex float",
    "_Complex double",
];
const FIRST_UNPROMOTED: usize = 7;

/// The type and size of a lane.
const LANES: [(&str, usize); 6] =
    [("signed char", 1), ("short", 2), ("int", 4), ("long long", 8), ("float", 4), ("double", 8)];

const PRELUDE: &str = "#include <stdarg.h>
void fail(int function, int line);
#define CHECK(function, holds) if (!(holds)) fail(function, __LINE__)
";

const FAIL: &str = r#"int printf(const char *, ...);
void fail(int function, int line) { printf("f%d, at line %d of either side\n", function, line); }
"#;

/// A C type, and each scalar in it: the path to it, and its type.
#[derive(Clone)]
struct Type {
    name: String,
    scalars: Vec<(String, &'static str)>,
}

struct Generator {
    random: Rng,
    declarations: String,
    count: usize,
}

impl Generator {
    fn scalar(&mut self, first: usize) -> Type {
        let name = SCALARS[self.random.usize(first..SCALARS.len())];
        Type { name: name.into(), scalars: vec![(String::new(), name)] }
    }

    fn define(&mut self, definition: &str, scalars: Vec<(String, &'static str)>) -> Type {
        self.count += 1;
        let name = format!("T{}", self.count);
        self.declarations += &format!("typedef {definition} {name};\n");
        Type { name, scalars }
    }

    fn vector(&mut self) -> Type {
        let ((lane, size), bytes) = (LANES[self.random.usize(..LANES.len())], 4 << self.random.usize(..4));
        let bytes = size.max(bytes);
        let scalars = (0..bytes / size).map(|at| (format!("[{at}]"), lane)).collect();
        self.define(&format!("{lane} __attribute__((vector_size({bytes})))"), scalars)
    }

    fn aggregate(&mut self, depth: u32) -> Type {
        // Members of one type make what AArch64 passes in float registers.
        let (is_union, shared) = (self.random.u8(..8) == 0, (self.random.u8(..3) == 0).then(|| self.any(depth + 1)));
        let (mut members, mut scalars) = (String::new(), Vec::new());
        for index in 0..self.random.usize(1..5) {
            let (member, length) = (shared.clone().unwrap_or_else(|| self.any(depth + 1)), self.random.usize(1..4));
            let length = if self.random.u8(..4) == 0 { length } else { 1 };
            members += &format!("{} m{index}[{length}]; ", member.name);
            for at in (0..length).filter(|_| !is_union || index == 0) {
                scalars.extend(member.scalars.iter().map(|(path, ty)| (format!(".m{index}[{at}]{path}"), *ty)));
            }
        }
        let attribute = ["packed", "aligned(16)", "aligned(32)"].get(self.random.usize(..20)).unwrap_or(&"");
        let keyword = if is_union { "union" } else { "struct" };
        self.define(&format!("{keyword} __attribute__(({attribute})) {{ {members}}}"), scalars)
    }

    fn any(&mut self, depth: u32) -> Type {
        match self.random.u32(..10) {
            0 => self.vector(),
            roll if roll + 2 * depth <= 3 => self.aggregate(depth),
            _ => self.scalar(0),
        }
    }

    fn unnamed(&mut self) -> Type {
        if self.random.u8(..4) == 0 { self.aggregate(0) } else { self.scalar(FIRST_UNPROMOTED) }
    }

    /// The statements that fill a variable, and those that check it.
    fn fill(&mut self, function: usize, variable: &str, ty: &Type) -> (String, String) {
        let statements = ty.scalars.iter().map(|(path, ty)| {
            let (high, low) = (self.random.i64(..), self.random.i16(..));
            let value = match *ty {
                "_Bool" => (low & 1).to_string(),
                "__int128" => format!("((__int128){high}LL << 63 | {low} & 32767)"),
                "_Float16" => format!("(_Float16){}", low % 1000),
                "float" | "double" | "long double" => format!("({ty})({low} / 7.0L)"),
                _ if ty.starts_with("_Complex") => format!("({ty})({low} + {}i)", high % 1000),
                _ => format!("({ty}){high}LL"),
            };
            (format!("  {variable}{path} = {value};\n"), format!("  CHECK({function}, {variable}{path} == {value});\n"))
        });
        statements.unzip()
    }

    /// The definition of one function, and the code that calls it.
    fn function(&mut self, index: usize) -> (String, String) {
        let is_variadic = self.random.u8(..4) == 0;
        let mut types: Vec<_> = (0..self.random.usize(..MOST_PARAMETERS)).map(|_| self.any(0)).collect();
        if is_variadic {
            types.push(self.scalar(FIRST_UNPROMOTED));
        }
        let named = types.len();
        types.extend((0..self.random.usize(..MOST_PARAMETERS)).filter(|_| is_variadic).map(|_| self.unnamed()));

        let result = self.any(0);
        let parameters = types[..named].iter().enumerate().map(|(at, ty)| format!("{} a{at}", ty.name));
        let parameters: Vec<_> = parameters.chain(is_variadic.then(|| "...".into())).collect();
        let head = format!("{} f{index}({})", result.name, parameters.join(", "));
        self.declarations += &format!("{head};\n");
        let (mut callee, mut caller) = (format!("{head} {{\n"), format!("static void call{index}(void) {{\n"));
        if is_variadic {
            callee += &format!("  va_list list;\n  va_start(list, a{});\n", named - 1);
        }
        for (at, ty @ Type { name, .. }) in types.iter().enumerate() {
            let (sets, checks) = self.fill(index, &format!("a{at}"), ty);
            if at >= named {
                callee += &format!("  {name} a{at} = va_arg(list, {name});\n");
            }
            callee += &checks;
            caller += &format!("  {name} a{at} = {{0}};\n{sets}");
        }
        let (sets, checks) = self.fill(index, "r", &result);
        let arguments: Vec<_> = (0..types.len()).map(|at| format!("a{at}")).collect();
        callee += &format!("  {} r = {{0}};\n{sets}  return r;\n}}\n", result.name);
        caller += &format!("  {} r = f{index}({});\n{checks}}}\n", result.name, arguments.join(", "));
        (callee, caller)
    }
}

/// The C files of the functions and of their callers.
fn sources(seed: u64) -> [String; 2] {
    let mut generator = Generator { random: Rng::with_seed(seed), declarations: PRELUDE.into(), count: 0 };
    let (callees, callers): (String, String) = (0..FUNCTIONS).map(|index| generator.function(index)).unzip();
    let calls: String = (0..FUNCTIONS).map(|index| format!("  call{index}();\n")).collect();
    let shared = generator.declarations;
    [format!("{shared}{callees}"), format!("{shared}{callers}{FAIL}int main(void) {{\n{calls}}}\n")]
}

pub(super) fn check(builder: &Builder<'_>, seed: u64) -> Result<()> {
    let (platform, level) = (builder.platform, if seed.is_multiple_of(2) { "-O2" } else { "-O0" });
    let both = |name: &str, text: &str| -> Result<_> {
        let source = builder.dir.join(format!("{name}.c"));
        fs::write(&source, text)?;
        let theirs = source.with_extension("clang.o");
        run(platform.clang().args([level, "-c"]).arg(&source).arg("-o").arg(&theirs))?;
        Ok((builder.object(&builder.llvm_ir(&source, &[level])?, &[])?, theirs))
    };
    let [callees, callers] = sources(seed);
    let (callees, callers) = (both("callees", &callees)?, both("callers", &callers)?);
    // Clang does not always agree with itself, and nothing can be asked of such a function.
    let unsound = failures(platform, &callers.1, &callees.1)?;
    for (role, callers, callees) in [("caller", &callers.0, &callees.1), ("callee", &callers.1, &callees.0)] {
        let mut failures = failures(platform, callers, callees)?;
        failures.retain(|(function, _)| unsound.iter().all(|other| other.0 != *function));
        ensure!(failures.is_empty(), "as the {role}, Stratir disagrees with clang: {failures:?}");
    }
    Ok(())
}

/// The name of each function that failed a check, and where.
fn failures(platform: Platform, callers: &Path, callees: &Path) -> Result<Vec<(String, String)>> {
    let printed = String::from_utf8(run(&mut platform.link(&[callers, callees])?)?)?;
    let split = |line: &str| line.split_once(", ").map(|(function, place)| (function.into(), place.into()));
    Ok(printed.lines().map(|line| split(line).unwrap_or_default()).collect())
}
