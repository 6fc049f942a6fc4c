//! The ways in which bytes refer to a symbol: as Cranelift asks for them, as each object format spells them, and as
//! the loader fills them in.

use cranelift_codegen::binemit::Reloc;
use object::{RelocationEncoding, RelocationFlags, elf, macho, pe as coff};

use super::{Architecture, Platform, System, aarch64, x86_64};

/// The *table* is the list of addresses through which code reaches what may be in another library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// The address, in 64 bits.
    Absolute,
    /// The distance from this field, in 32 bits of data.
    Relative,
    /// The same distance, to the symbol's entry in the table.
    RelativeToEntry,
    /// The distance from the start of the symbol's section, in 32 bits.
    InSection,
    /// The distance from the start of all that is loaded with it, in 32 bits.
    InImage,
    /// A call of the symbol, or of a jump to it.
    Call,
    /// An operand of x86 that is relative to the next instruction.
    Displacement { is_to_entry: bool },
    /// On AArch64, the distance in pages.
    Page { is_to_entry: bool },
    /// On AArch64, the offset in the page.
    InPage { is_to_entry: bool },
    /// A step in finding a thread-local variable.
    ThreadLocal(Reloc),
}

impl RelocationKind {
    /// What an instruction of Cranelift's needs. Cranelift takes every address directly, so where that must go through
    /// the table, this also turns the instruction into a load.
    pub(crate) fn of_instruction(
        kind: Reloc,
        is_call: bool,
        is_to_entry: bool,
        code: &mut [u8],
        offset: usize,
    ) -> Self {
        match kind {
            Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 | Reloc::Arm64Call if is_call => Self::Call,
            Reloc::X86CallPCRel4 | Reloc::X86PCRel4 => {
                if is_to_entry {
                    x86_64::make_load(code, offset);
                }
                Self::Displacement { is_to_entry }
            }
            Reloc::Aarch64AdrPrelPgHi21 => Self::Page { is_to_entry },
            Reloc::Aarch64AddAbsLo12Nc => {
                if is_to_entry {
                    aarch64::make_load(&mut code[offset..]);
                }
                Self::InPage { is_to_entry }
            }
            other => Self::ThreadLocal(other),
        }
    }

    pub(crate) fn is_to_entry(self) -> bool {
        match self {
            Self::Displacement { is_to_entry } | Self::Page { is_to_entry } | Self::InPage { is_to_entry } => {
                is_to_entry
            }
            other => other == Self::RelativeToEntry,
        }
    }

    /// Fills in the field that `bytes` starts with, and that is at the address `here`. Gives `None` if the target is
    /// too far away.
    pub(crate) fn apply(self, platform: Platform, bytes: &mut [u8], here: i64, target: i64, base: i64) -> Option<()> {
        let fits = |value: i64, width: u32| (value << (64 - width) >> (64 - width) == value).then_some(value);
        let distance = target.wrapping_sub(here);
        match self {
            Self::Absolute => bytes[..8].copy_from_slice(&target.to_le_bytes()),
            Self::InImage => bytes[..4].copy_from_slice(&u32::try_from(target - base).ok()?.to_le_bytes()),
            Self::Call if platform.architecture == Architecture::Aarch64 => {
                aarch64::set_bits(bytes, 0, 26, fits(distance >> 2, 26)?);
            }
            Self::Relative | Self::RelativeToEntry | Self::Call | Self::Displacement { .. } => {
                bytes[..4].copy_from_slice(&i32::try_from(distance).ok()?.to_le_bytes());
            }
            Self::Page { .. } => {
                let pages = fits((target >> 12) - (here >> 12), 21)?;
                aarch64::set_bits(bytes, 29, 2, pages);
                aarch64::set_bits(bytes, 5, 19, pages >> 2);
            }
            // A load counts its offset in words.
            Self::InPage { is_to_entry } => {
                aarch64::set_bits(bytes, 10, 12, (target & 0xfff) >> if is_to_entry { 3 } else { 0 })
            }
            Self::InSection | Self::ThreadLocal(_) => return None,
        }
        Some(())
    }

    /// How an object file spells it. Mach-O has no `Relative`: it subtracts one address from another.
    pub(crate) fn flags(self, platform: Platform) -> Option<RelocationFlags> {
        let is_x86 = platform.architecture == Architecture::X86_64;
        match platform.system {
            System::Linux => self.in_elf(is_x86).map(|r_type| RelocationFlags::Elf { r_type }),
            System::MacOs => self.in_macho(is_x86).map(|(r_type, r_pcrel)| RelocationFlags::MachO {
                r_type,
                r_pcrel,
                r_length: if self == Self::Absolute { 3 } else { 2 },
            }),
            System::Windows if self.is_to_entry() => {
                // The writer makes an entry in a section of its own.
                let (kind, encoding) = (object::RelocationKind::GotRelative, RelocationEncoding::Generic);
                Some(RelocationFlags::Generic { kind, encoding, size: 32 })
            }
            System::Windows => self.in_coff().map(|typ| RelocationFlags::Coff { typ }),
        }
    }

    fn in_elf(self, is_x86: bool) -> Option<u32> {
        let pick = |x86, arm| if is_x86 { x86 } else { arm };
        Some(match self {
            Self::Absolute => pick(elf::R_X86_64_64, elf::R_AARCH64_ABS64),
            Self::Relative | Self::Displacement { is_to_entry: false } => {
                pick(elf::R_X86_64_PC32, elf::R_AARCH64_PREL32)
            }
            // Sections that are not loaded start at zero.
            Self::InSection => pick(elf::R_X86_64_32, elf::R_AARCH64_ABS32),
            Self::Call => pick(elf::R_X86_64_PLT32, elf::R_AARCH64_CALL26),
            // The linker makes this one direct again wherever it can.
            Self::Displacement { is_to_entry: true } => elf::R_X86_64_REX_GOTPCRELX,
            Self::Page { is_to_entry: false } => elf::R_AARCH64_ADR_PREL_PG_HI21,
            Self::Page { is_to_entry: true } => elf::R_AARCH64_ADR_GOT_PAGE,
            Self::InPage { is_to_entry: false } => elf::R_AARCH64_ADD_ABS_LO12_NC,
            Self::InPage { is_to_entry: true } => elf::R_AARCH64_LD64_GOT_LO12_NC,
            Self::ThreadLocal(Reloc::ElfX86_64TlsGd) => elf::R_X86_64_TLSGD,
            Self::ThreadLocal(Reloc::Aarch64TlsDescAdrPage21) => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
            Self::ThreadLocal(Reloc::Aarch64TlsDescLd64Lo12) => elf::R_AARCH64_TLSDESC_LD64_LO12,
            Self::ThreadLocal(Reloc::Aarch64TlsDescAddLo12) => elf::R_AARCH64_TLSDESC_ADD_LO12,
            Self::ThreadLocal(Reloc::Aarch64TlsDescCall) => elf::R_AARCH64_TLSDESC_CALL,
            _ => return None,
        })
    }

    /// The type, and whether it counts from the instruction.
    fn in_macho(self, is_x86: bool) -> Option<(u8, bool)> {
        let pick = |x86, arm| if is_x86 { x86 } else { arm };
        Some(match self {
            Self::Absolute | Self::Relative => (pick(macho::X86_64_RELOC_UNSIGNED, macho::ARM64_RELOC_UNSIGNED), false),
            Self::RelativeToEntry => (pick(macho::X86_64_RELOC_GOT, macho::ARM64_RELOC_POINTER_TO_GOT), true),
            Self::Call => (pick(macho::X86_64_RELOC_BRANCH, macho::ARM64_RELOC_BRANCH26), true),
            Self::Displacement { is_to_entry: false } => (macho::X86_64_RELOC_SIGNED, true),
            Self::Displacement { is_to_entry: true } => (macho::X86_64_RELOC_GOT_LOAD, true),
            Self::Page { is_to_entry: false } => (macho::ARM64_RELOC_PAGE21, true),
            Self::Page { is_to_entry: true } => (macho::ARM64_RELOC_GOT_LOAD_PAGE21, true),
            Self::InPage { is_to_entry: false } => (macho::ARM64_RELOC_PAGEOFF12, false),
            Self::InPage { is_to_entry: true } => (macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12, false),
            Self::ThreadLocal(Reloc::MachOX86_64Tlv) => (macho::X86_64_RELOC_TLV, true),
            Self::ThreadLocal(Reloc::MachOAarch64TlsAdrPage21) => (macho::ARM64_RELOC_TLVP_LOAD_PAGE21, true),
            Self::ThreadLocal(Reloc::MachOAarch64TlsAdrPageOff12) => (macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false),
            _ => return None,
        })
    }

    fn in_coff(self) -> Option<u16> {
        Some(match self {
            Self::Absolute => coff::IMAGE_REL_AMD64_ADDR64,
            Self::Relative | Self::Call | Self::Displacement { .. } => coff::IMAGE_REL_AMD64_REL32,
            Self::InSection | Self::ThreadLocal(Reloc::X86SecRel) => coff::IMAGE_REL_AMD64_SECREL,
            Self::InImage => coff::IMAGE_REL_AMD64_ADDR32NB,
            _ => return None,
        })
    }
}

impl Platform {
    /// Code that jumps to the address which follows it.
    pub(crate) fn jump(self) -> [u8; 8] {
        match self.architecture {
            Architecture::X86_64 => x86_64::JUMP,
            Architecture::Aarch64 => aarch64::JUMP,
        }
    }

    /// How far from its end some code branches, if its last bytes look like a branch. It is only for guesses.
    pub(crate) fn last_branch(self, code: &[u8]) -> Option<i32> {
        match (self.architecture, code) {
            (Architecture::X86_64, &[.., 0x0f, 0x80..=0x8f, a, b, c, d] | &[.., 0xe9, a, b, c, d]) => {
                Some(i32::from_le_bytes([a, b, c, d]))
            }
            _ => None,
        }
    }

    pub(crate) fn object_architecture(self) -> object::Architecture {
        match self.architecture {
            Architecture::X86_64 => object::Architecture::X86_64,
            Architecture::Aarch64 => object::Architecture::Aarch64,
        }
    }
}
