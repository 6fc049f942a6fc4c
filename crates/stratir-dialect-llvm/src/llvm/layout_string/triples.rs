//! The data layout that LLVM gives to each target.

const X86_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const AMDGCN_POINTERS: &str = "p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
    p8:128:128:128:48-p9:192:256:256:32";
const SMALL_INTEGERS_PREFER_WORDS: &str = "i8:8:32-i16:16:32";
const NARROW_POINTERS: &str = "p:32:32";

/// What LLVM 22 takes as the data layout of a module that has only this triple, if the architecture is known. It has
/// just the parts that say where data lies, and so nothing about mangling or registers.
///
/// ```
/// use stratir_dialect_llvm::llvm::layout_of_triple;
///
/// assert_eq!(layout_of_triple("riscv32-unknown-elf").as_deref(), Some("e-p:32:32-i64:64-S128"));
/// assert_eq!(layout_of_triple("vax-dec-ultrix"), None);
/// ```
pub fn layout_of_triple(triple: &str) -> Option<String> {
    let (architecture, system) = triple.split_once('-').unwrap_or((triple, ""));
    let system = System(system);
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
    let parts: &[&str] = match architecture {
        "x86_64" | "x86_64h" | "amd64" => {
            let pointers = only_if(system.ends_with("x32"), NARROW_POINTERS);
            &[pointers, X86_POINTERS, "i64:64-i128:128-f80:128-S128"]
        }
        "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => &[NARROW_POINTERS, X86_POINTERS, x86(system)],
        _ if is(&["aarch64", "arm64"]) => {
            let is_narrow = architecture.ends_with("_32") || system.ends_with("ilp32");
            let small = only_if(!system.is_apple() && !system.is_windows(), SMALL_INTEGERS_PREFER_WORDS);
            &[only_if(is_narrow, NARROW_POINTERS), X86_POINTERS, small, "i64:64-i128:128-S128"]
        }
        _ if is(&["arm", "thumb", "xscale"]) => &[NARROW_POINTERS, "a:0:32", arm(architecture, system)],
        "wasm32" | "wasm64" => {
            let pointers = only_if(architecture == "wasm32", NARROW_POINTERS);
            &[pointers, "p10:8:8-p20:8:8-i64:64-i128:128-S128", only_if(system.has("emscripten"), "f128:64")]
        }
        "riscv32" | "riscv32be" | "loongarch32" => &[NARROW_POINTERS, "i64:64-S128"],
        "riscv64" | "riscv64be" | "loongarch64" | "sparcv9" | "sparc64" => &["i64:64-i128:128-S128"],
        _ if is(&["powerpc", "ppc"]) => {
            let (is_wide, is_aix) = (architecture.contains("64"), system.has("aix"));
            &[
                only_if(!is_wide || system.has("lv2"), NARROW_POINTERS),
                "i64:64",
                only_if(is_wide, "i128:128"),
                only_if(is_aix, "f64:32:64"),
                only_if(is_wide && (is_aix || system.has("linux")), "S128"),
            ]
        }
        "s390x" | "systemz" => {
            &[only_if(system.has("zos"), "p1:32:32"), "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16"]
        }
        _ if is(&["mips64", "mipsisa64", "mipsn32"]) => {
            let pointers = only_if(system.ends_with("abin32"), NARROW_POINTERS);
            &[pointers, SMALL_INTEGERS_PREFER_WORDS, "i64:64-i128:128-S128"]
        }
        _ if is(&["mips"]) => &[NARROW_POINTERS, SMALL_INTEGERS_PREFER_WORDS, "i64:64-S64"],
        "sparc" | "sparcel" => &[NARROW_POINTERS, "i64:64-i128:128-f128:64-S64"],
        "nvptx" => &[NARROW_POINTERS, "p6:32:32-p7:32:32-i64:64-i128:128-i256:256"],
        "nvptx64" => &["p6:32:32-i64:64-i128:128-i256:256"],
        "amdgcn" => &[AMDGCN_POINTERS, "i64:64-S32-A5-G1"],
        "r600" => &[NARROW_POINTERS, "i64:64-S32-A5-G1"],
        _ if is(&["spirv32"]) => &[NARROW_POINTERS, "i64:64-G1"],
        _ if is(&["spirv64", "spir64"]) => &["i64:64-G1"],
        "bpf" | "bpfel" | "bpfeb" => &["i64:64-i128:128-S128"],
        "avr" => &["P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8"],
        "msp430" => &["p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-S16"],
        "m68k" => &["p:32:16:32-i32:16:32-a:0:16-S16"],
        "hexagon" => &[NARROW_POINTERS, "a:0-i64:64"],
        "lanai" => &[NARROW_POINTERS, "i64:64-a:0:32-S64"],
        "xtensa" => &[NARROW_POINTERS, SMALL_INTEGERS_PREFER_WORDS, "i64:64"],
        "xcore" => &[NARROW_POINTERS, SMALL_INTEGERS_PREFER_WORDS, "i1:8:32-i64:32-f64:32-a:0:32"],
        "csky" => &[NARROW_POINTERS, "i64:32-f64:32-v64:32-v128:32-a:0:32-S32"],
        _ => return None,
    };
    let order = if is_big_endian(architecture) { "E" } else { "e" };
    let parts: Vec<_> = [order].iter().chain(parts).copied().filter(|part| !part.is_empty()).collect();
    Some(parts.join("-"))
}

/// What follows the architecture. People leave out the vendor or the system, so no word has a fixed place in it.
#[derive(Clone, Copy)]
struct System<'a>(&'a str);

impl System<'_> {
    /// Whether a word starts so. A version may follow, as in `ios17.0`.
    fn has(self, name: &str) -> bool {
        self.0.split('-').any(|word| word.starts_with(name))
    }

    fn ends_with(self, suffix: &str) -> bool {
        self.0.ends_with(suffix)
    }

    fn is_darwin(self) -> bool {
        ["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit"].iter().any(|name| self.has(name))
    }

    fn is_apple(self) -> bool {
        self.is_darwin() || self.has("macho")
    }

    fn is_windows(self) -> bool {
        ["windows", "win32", "mingw", "cygwin"].iter().any(|name| self.has(name))
    }
}

fn only_if(condition: bool, part: &str) -> &str {
    if condition { part } else { "" }
}

fn is_big_endian(architecture: &str) -> bool {
    let is_big_unless_marked = ["powerpc", "ppc", "mips", "sparc"].iter().any(|name| architecture.starts_with(name));
    if is_big_unless_marked {
        return !architecture.ends_with("le") && !architecture.ends_with("el");
    }
    matches!(architecture, "s390x" | "systemz" | "m68k" | "lanai")
        || ["be", "eb"].iter().any(|mark| architecture.ends_with(mark))
        || ["armeb", "thumbeb"].iter().any(|name| architecture.starts_with(name))
}

fn x86(system: System<'_>) -> &'static str {
    let is_unlike_msvc = ["gnu", "cyg", "mingw", "itanium"].iter().any(|name| system.has(name));
    if system.has("elfiamcu") {
        "i64:32-f64:32-f128:32-a:0:32-S32"
    } else if system.is_windows() && is_unlike_msvc {
        "i64:64-i128:128-f80:32-a:0:32-S32"
    } else if system.is_windows() {
        "i64:64-i128:128-f80:128-a:0:32-S32"
    } else if system.is_darwin() {
        "i128:128-f64:32:64-f80:128-S128"
    } else {
        "i128:128-f64:32:64-f80:32-S128"
    }
}

/// Arm has three ABIs: the usual one, an older one that Apple and NetBSD kept, and that of Apple's watches.
fn arm(architecture: &str, system: System<'_>) -> &'static str {
    let is_microcontroller = architecture.ends_with('m') && architecture != "arm" || architecture.contains("m.");
    let names_eabi = system.0.contains("eabi");
    if system.is_darwin() && architecture.ends_with("v7k") {
        "i64:64-S128"
    } else if !names_eabi && (system.has("netbsd") || system.is_darwin() && !is_microcontroller) {
        "f64:32:64-v64:32:64-v128:32:128-S32"
    } else {
        "i64:64-v128:64:128-S64"
    }
}
