//! The choices and flags of instructions and intrinsics.

use stratir::{attribute, enumeration, flags};

/// The kinds of overflow that make a result poison: signed (`nsw`) and unsigned (`nuw`).
#[flags(width = 32, separator = ", ")]
pub enum OverflowFlags {
    None = 0,
    Nsw = 1,
    Nuw = 2,
}

/// [`OverflowFlags`] as an attribute. Ops store the flags as an `i32` instead.
#[attribute("llvm.overflow")]
pub struct OverflowFlagsAttr {
    /// The flags.
    value: OverflowFlags,
}

/// What a float op may assume about its values, and how it may be rewritten.
#[flags(attribute = "llvm.fastmath", separator = ", ")]
pub enum FastMathFlags {
    None = 0,
    Nnan = 1,
    Ninf = 2,
    Nsz = 4,
    Arcp = 8,
    Contract = 16,
    Afn = 32,
    Reassoc = 64,
    Fast = 127,
}

/// The ways of wrapping, or of leaving the object, that make an address poison.
#[flags(width = 32)]
pub enum GepNoWrapFlags {
    None = 0,
    InboundsFlag = 1,
    Nusw = 2,
    Nuw = 4,
    Inbounds = 3,
}

/// A comparison of integers or pointers: `s` is signed and `u` unsigned.
#[enumeration]
pub enum IntPredicate {
    Eq = 0,
    Ne = 1,
    Slt = 2,
    Sle = 3,
    Sgt = 4,
    Sge = 5,
    Ult = 6,
    Ule = 7,
    Ugt = 8,
    Uge = 9,
}

/// A comparison of floats. If an operand is NaN, those with `o` are false and those with `u` are true.
#[enumeration]
pub enum FloatPredicate {
    #[keyword = "_false"]
    False = 0,
    Oeq = 1,
    Ogt = 2,
    Oge = 3,
    Olt = 4,
    Ole = 5,
    One = 6,
    Ord = 7,
    Ueq = 8,
    Ugt = 9,
    Uge = 10,
    Ult = 11,
    Ule = 12,
    Une = 13,
    Uno = 14,
    #[keyword = "_true"]
    True = 15,
}

/// How an access is ordered with those of other threads.
#[enumeration]
pub enum AtomicOrdering {
    #[default]
    NotAtomic = 0,
    Unordered = 1,
    Monotonic = 2,
    Acquire = 4,
    Release = 5,
    AcqRel = 6,
    SeqCst = 7,
}

/// How an atomic update combines the old value with its operand.
#[enumeration]
pub enum AtomicBinOp {
    Xchg = 0,
    Add = 1,
    Sub = 2,
    #[keyword = "_and"]
    And = 3,
    Nand = 4,
    #[keyword = "_or"]
    Or = 5,
    #[keyword = "_xor"]
    Xor = 6,
    Max = 7,
    Min = 8,
    Umax = 9,
    Umin = 10,
    Fadd = 11,
    Fsub = 12,
    Fmax = 13,
    Fmin = 14,
    UincWrap = 15,
    UdecWrap = 16,
    UsubCond = 17,
    UsubSat = 18,
    Fmaximum = 19,
    Fminimum = 20,
}

/// Whether a call may, must or must not reuse its caller's frame.
#[enumeration(attribute = "llvm.tailcallkind")]
pub enum TailCallKind {
    #[default]
    None = 0,
    Tail = 1,
    #[keyword = "musttail"]
    MustTail = 2,
    #[keyword = "notail"]
    NoTail = 3,
}

/// The syntax of inline assembly.
#[enumeration]
pub enum AsmDialect {
    #[default]
    Att = 0,
    Intel = 1,
}

/// How a constrained float op rounds.
#[enumeration]
pub enum RoundingMode {
    #[keyword = "towardzero"]
    TowardZero = 0,
    #[keyword = "tonearest"]
    NearestTiesToEven = 1,
    #[keyword = "upward"]
    TowardPositive = 2,
    #[keyword = "downward"]
    TowardNegative = 3,
    #[keyword = "tonearestaway"]
    NearestTiesToAway = 4,
    Dynamic = 7,
}

/// How far a constrained float op's exceptions must be kept.
#[enumeration]
pub enum FpExceptionBehavior {
    Ignore = 0,
    #[keyword = "maytrap"]
    MayTrap = 1,
    Strict = 2,
}
