//! The choices of functions, globals and modules.

use stratir::enumeration;

/// How a symbol combines with those of the same name in other modules.
#[enumeration(attribute = "llvm.linkage")]
pub enum Linkage {
    #[default]
    External = 0,
    AvailableExternally = 1,
    Linkonce = 2,
    LinkonceOdr = 3,
    Weak = 4,
    WeakOdr = 5,
    Appending = 6,
    Internal = 7,
    Private = 8,
    ExternWeak = 9,
    Common = 10,
}

/// Whether a symbol is seen, and can be replaced, from outside its shared object.
#[enumeration]
pub enum Visibility {
    #[keyword = ""]
    #[default]
    Default = 0,
    Hidden = 1,
    Protected = 2,
}

/// Where a symbol's address does not matter: nowhere, in this module, or everywhere.
#[enumeration]
pub enum UnnamedAddr {
    #[keyword = ""]
    #[default]
    None = 0,
    #[keyword = "local_unnamed_addr"]
    Local = 1,
    #[keyword = "unnamed_addr"]
    Global = 2,
}

/// How the linker chooses among the sections of one comdat.
#[enumeration]
pub enum ComdatKind {
    Any = 0,
    #[keyword = "exactmatch"]
    ExactMatch = 1,
    Largest = 2,
    #[keyword = "nodeduplicate"]
    NoDeduplicate = 3,
    #[keyword = "samesize"]
    SameSize = 4,
}

/// What a function may do to some kind of memory.
#[enumeration]
pub enum ModRefInfo {
    #[keyword = "none"]
    NoModRef = 0,
    #[keyword = "read"]
    Ref = 1,
    #[keyword = "write"]
    Mod = 2,
    #[keyword = "readwrite"]
    ModRef = 3,
}

/// Which functions keep a frame pointer.
#[enumeration(attribute = "llvm.framePointerKind")]
pub enum FramePointerKind {
    None = 0,
    #[keyword = "non-leaf"]
    NonLeaf = 1,
    All = 2,
    Reserved = 3,
    #[keyword = "non-leaf-no-reserve"]
    NonLeafNoReserve = 4,
}

/// Which unwind tables a function needs.
#[enumeration(attribute = "llvm.uwtableKind")]
pub enum UwTableKind {
    None = 0,
    Sync = 1,
    Async = 2,
}

/// What happens when linked modules both have a flag.
#[enumeration]
pub enum ModFlagBehavior {
    Error = 1,
    Warning = 2,
    Require = 3,
    Override = 4,
    Append = 5,
    AppendUnique = 6,
    Max = 7,
    Min = 8,
}

/// How a profile was taken.
#[enumeration]
pub enum ProfileSummaryFormatKind {
    #[keyword = "SampleProfile"]
    SampleProfile = 0,
    #[keyword = "InstrProf"]
    InstrProf = 1,
    #[keyword = "CSInstrProf"]
    CsInstrProf = 2,
}

/// How arguments and results are passed. The numbers are LLVM's.
#[enumeration(attribute = "llvm.cconv")]
pub enum CallingConvention {
    #[keyword = "ccc"]
    #[default]
    C = 0,
    #[keyword = "fastcc"]
    Fast = 8,
    #[keyword = "coldcc"]
    Cold = 9,
    #[keyword = "cc_10"]
    Ghc = 10,
    #[keyword = "cc_11"]
    Hipe = 11,
    #[keyword = "anyregcc"]
    AnyReg = 13,
    #[keyword = "preserve_mostcc"]
    PreserveMost = 14,
    #[keyword = "preserve_allcc"]
    PreserveAll = 15,
    #[keyword = "swiftcc"]
    Swift = 16,
    #[keyword = "cxx_fast_tlscc"]
    CxxFastTls = 17,
    #[keyword = "tailcc"]
    Tail = 18,
    #[keyword = "cfguard_checkcc"]
    CfGuardCheck = 19,
    #[keyword = "swifttailcc"]
    SwiftTail = 20,
    #[keyword = "x86_stdcallcc"]
    X86StdCall = 64,
    #[keyword = "x86_fastcallcc"]
    X86FastCall = 65,
    #[keyword = "arm_apcscc"]
    ArmApcs = 66,
    #[keyword = "arm_aapcscc"]
    ArmAapcs = 67,
    #[keyword = "arm_aapcs_vfpcc"]
    ArmAapcsVfp = 68,
    #[keyword = "msp430_intrcc"]
    Msp430Interrupt = 69,
    #[keyword = "x86_thiscallcc"]
    X86ThisCall = 70,
    #[keyword = "ptx_kernelcc"]
    PtxKernel = 71,
    #[keyword = "ptx_devicecc"]
    PtxDevice = 72,
    #[keyword = "spir_funccc"]
    SpirFunction = 75,
    #[keyword = "spir_kernelcc"]
    SpirKernel = 76,
    #[keyword = "intel_ocl_bicc"]
    IntelOclBuiltin = 77,
    #[keyword = "x86_64_sysvcc"]
    SysV64 = 78,
    #[keyword = "win64cc"]
    Win64 = 79,
    #[keyword = "x86_vectorcallcc"]
    X86VectorCall = 80,
    #[keyword = "hhvmcc"]
    Hhvm = 81,
    #[keyword = "hhvm_ccc"]
    HhvmC = 82,
    #[keyword = "x86_intrcc"]
    X86Interrupt = 83,
    #[keyword = "avr_intrcc"]
    AvrInterrupt = 84,
    #[keyword = "avr_builtincc"]
    AvrBuiltin = 86,
    #[keyword = "amdgpu_vscc"]
    AmdgpuVs = 87,
    #[keyword = "amdgpu_gscc"]
    AmdgpuGs = 88,
    #[keyword = "amdgpu_cscc"]
    AmdgpuCs = 90,
    #[keyword = "amdgpu_kernelcc"]
    AmdgpuKernel = 91,
    #[keyword = "x86_regcallcc"]
    X86RegCall = 92,
    #[keyword = "amdgpu_hscc"]
    AmdgpuHs = 93,
    #[keyword = "msp430_builtincc"]
    Msp430Builtin = 94,
    #[keyword = "amdgpu_lscc"]
    AmdgpuLs = 95,
    #[keyword = "amdgpu_escc"]
    AmdgpuEs = 96,
    #[keyword = "aarch64_vectorcallcc"]
    Aarch64VectorCall = 97,
    #[keyword = "aarch64_sve_vectorcallcc"]
    Aarch64SveVectorCall = 98,
    #[keyword = "wasm_emscripten_invokecc"]
    WasmEmscriptenInvoke = 99,
    #[keyword = "amdgpu_gfxcc"]
    AmdgpuGfx = 100,
    #[keyword = "m68k_intrcc"]
    M68kInterrupt = 101,
}
