//! The choices and flags of debug information.

use stratir::{enumeration, flags};

/// How much debug information a compile unit has.
#[enumeration]
pub enum DiEmissionKind {
    #[keyword = "None"]
    #[default]
    None = 0,
    #[keyword = "Full"]
    Full = 1,
    #[keyword = "LineTablesOnly"]
    LineTablesOnly = 2,
    #[keyword = "DebugDirectivesOnly"]
    DebugDirectivesOnly = 3,
}

/// Which index of names a compile unit has.
#[enumeration]
pub enum DiNameTableKind {
    #[keyword = "Default"]
    #[default]
    Default = 0,
    #[keyword = "GNU"]
    Gnu = 1,
    #[keyword = "None"]
    None = 2,
    #[keyword = "Apple"]
    Apple = 3,
}

/// Facts about a declaration in the source. `Bit0` and `Bit1` are other names for the access bits.
#[flags(width = 32, quoted)]
pub enum DiFlags {
    #[keyword = "Zero"]
    Zero = 0,
    #[keyword = "Private"]
    Private = 1,
    #[keyword = "Protected"]
    Protected = 2,
    #[keyword = "Public"]
    Public = 3,
    #[keyword = "Bit0"]
    Bit0 = 1,
    #[keyword = "Bit1"]
    Bit1 = 2,
    #[keyword = "FwdDecl"]
    FwdDecl = 1 << 2,
    #[keyword = "AppleBlock"]
    AppleBlock = 1 << 3,
    #[keyword = "ReservedBit4"]
    ReservedBit4 = 1 << 4,
    #[keyword = "Virtual"]
    Virtual = 1 << 5,
    #[keyword = "Artificial"]
    Artificial = 1 << 6,
    #[keyword = "Explicit"]
    Explicit = 1 << 7,
    #[keyword = "Prototyped"]
    Prototyped = 1 << 8,
    #[keyword = "ObjcClassComplete"]
    ObjcClassComplete = 1 << 9,
    #[keyword = "ObjectPointer"]
    ObjectPointer = 1 << 10,
    #[keyword = "Vector"]
    Vector = 1 << 11,
    #[keyword = "StaticMember"]
    StaticMember = 1 << 12,
    #[keyword = "LValueReference"]
    LvalueReference = 1 << 13,
    #[keyword = "RValueReference"]
    RvalueReference = 1 << 14,
    #[keyword = "ExportSymbols"]
    ExportSymbols = 1 << 15,
    #[keyword = "SingleInheritance"]
    SingleInheritance = 1 << 16,
    #[keyword = "MultipleInheritance"]
    MultipleInheritance = 1 << 16,
    #[keyword = "VirtualInheritance"]
    VirtualInheritance = 1 << 16,
    #[keyword = "IntroducedVirtual"]
    IntroducedVirtual = 1 << 18,
    #[keyword = "BitField"]
    BitField = 1 << 19,
    #[keyword = "NoReturn"]
    NoReturn = 1 << 20,
    #[keyword = "TypePassByValue"]
    TypePassByValue = 1 << 22,
    #[keyword = "TypePassByReference"]
    TypePassByReference = 1 << 23,
    #[keyword = "EnumClass"]
    EnumClass = 1 << 24,
    #[keyword = "Thunk"]
    Thunk = 1 << 25,
    #[keyword = "NonTrivial"]
    NonTrivial = 1 << 26,
    #[keyword = "BigEndian"]
    BigEndian = 1 << 27,
    #[keyword = "LittleEndian"]
    LittleEndian = 1 << 28,
    #[keyword = "AllCallsDescribed"]
    AllCallsDescribed = 1 << 29,
}

/// Facts about a function in the source.
#[flags(width = 32, quoted)]
pub enum DiSubprogramFlags {
    #[keyword = "Virtual"]
    Virtual = 1,
    #[keyword = "PureVirtual"]
    PureVirtual = 1 << 1,
    #[keyword = "LocalToUnit"]
    LocalToUnit = 1 << 2,
    #[keyword = "Definition"]
    Definition = 1 << 3,
    #[keyword = "Optimized"]
    Optimized = 1 << 4,
    #[keyword = "Pure"]
    Pure = 1 << 5,
    #[keyword = "Elemental"]
    Elemental = 1 << 6,
    #[keyword = "Recursive"]
    Recursive = 1 << 7,
    #[keyword = "MainSubprogram"]
    MainSubprogram = 1 << 8,
    #[keyword = "Deleted"]
    Deleted = 1 << 9,
    #[keyword = "ObjCDirect"]
    ObjcDirect = 1 << 11,
}
