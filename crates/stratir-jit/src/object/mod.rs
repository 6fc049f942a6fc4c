//! Writing an [`Image`] as an object file: ELF, Mach-O or COFF.

mod sections;

use object::write::{self, MachOBuildVersion, Mangling, Object, SectionId, SymbolId, SymbolSection};
use object::{BinaryFormat, Endianness, SymbolFlags, SymbolKind, SymbolScope, elf, macho};
use stratir::builtin::ModuleOp;
use stratir::{Ir, Result};
use stratir_dialect_llvm::llvm::{ComdatKind, Visibility};

use crate::image::{Image, Output, Relocation, Role, SectionKind, Symbol};
use crate::module::{compile, dll_storage};
use crate::tables::add_debug_sections;
use crate::target::{Machine, RelocationKind, System, Target};
use crate::{Lowered, refusal};

/// The first version that runs on both architectures, as Mach-O encodes it.
const OLDEST_MACOS: u32 = 11 << 16;

/// Compiles a module in the `llvm` dialect to the contents of an object file, which `cc` links into an executable or a
/// shared library. It is for the platform that the module names, or else for the host, and for any of its processors.
///
/// # Errors
///
/// If the module holds an op that is not valid or cannot be compiled.
pub fn object_file(ir: &Ir, module: ModuleOp) -> Result<Vec<u8>> {
    Target::of(ir, module)?.object_file(ir, module)
}

impl Target {
    /// As [`object_file`], for this target.
    ///
    /// # Errors
    ///
    /// Also if the module names another platform.
    pub fn object_file(&self, ir: &Ir, module: ModuleOp) -> Result<Vec<u8>> {
        let refuse = |reason: String| refusal(ir, module, reason);
        let mut image = compile(ir, module, self, &Machine::new(self, false).map_err(refuse)?, Output::Object)?;
        if let Some(symbol) = image.symbols.iter().find(|symbol| symbol.name.contains(&0)) {
            return Err(refusal(ir, symbol.op, "a name in an object file cannot hold a zero byte"));
        }
        add_debug_sections(ir, &mut image).map_err(refuse)?;
        Writer::new(ir, &image).write().map_err(refuse)
    }
}

struct Writer<'a> {
    ir: &'a Ir,
    image: &'a Image,
    file: Object<'static>,
    sections: Vec<SectionId>,
    symbols: Vec<Option<SymbolId>>,
}

impl<'a> Writer<'a> {
    fn new(ir: &'a Ir, image: &'a Image) -> Self {
        let format = match image.platform.system {
            System::Linux => BinaryFormat::Elf,
            System::MacOs => BinaryFormat::MachO,
            System::Windows => BinaryFormat::Coff,
        };
        let file = Object::new(format, image.platform.object_architecture(), Endianness::Little);
        Self { ir, image, file, sections: Vec::new(), symbols: vec![None; image.symbols.len()] }
    }

    fn write(mut self) -> Lowered<Vec<u8>> {
        let image = self.image;
        self.sections = sections::add_all(&mut self.file, image)?;
        // COFF wants a section's own symbol first, and then the one that names its comdat.
        let leads = |symbol: &Symbol| symbol.comdat.is_some_and(|comdat| image.comdats[comdat].name == symbol.name);
        let mut order: Vec<_> = (0..image.symbols.len()).collect();
        order.sort_by_key(|&at| (image.symbols[at].role != Role::SectionStart, !leads(&image.symbols[at])));
        for at in order.into_iter().filter(|&at| image.symbols[at].is_used || image.symbols[at].is_defined) {
            self.symbols[at] = Some(self.add_symbol(&image.symbols[at]));
        }
        self.add_comdats();
        for (index, section) in image.sections.iter().enumerate() {
            section.relocations.iter().try_for_each(|&relocation| self.add_relocation(index, relocation))?;
        }
        self.add_notes();
        self.file.write().map_err(|error| error.to_string())
    }

    fn add_symbol(&mut self, symbol: &Symbol) -> SymbolId {
        let (system, mut name) = (self.image.platform.system, symbol.name.clone());
        let section = symbol.place.map(|place| &self.image.sections[place.section]);
        if let (Role::SectionStart, Some(place)) = (symbol.role, symbol.place) {
            if system != System::MacOs {
                return self.file.section_symbol(self.sections[place.section]);
            }
            // Mach-O has no symbols for sections. The linker drops a name that starts so.
            name = format!("ltmp{}", place.section).into();
        }
        let is_code = section.is_some_and(|section| section.key.kind == SectionKind::Code);
        let is_in_comdat = section.is_some_and(|section| section.key.comdat.is_some());
        let mut new = write::Symbol {
            name,
            value: 0,
            size: 0,
            kind: match () {
                () if symbol.is_thread_local => SymbolKind::Tls,
                () if is_code => SymbolKind::Text,
                () => SymbolKind::Data,
            },
            scope: match symbol.visibility {
                _ if symbol.is_local() => SymbolScope::Compilation,
                Visibility::Hidden if symbol.is_defined || system == System::Linux => SymbolScope::Linkage,
                _ => SymbolScope::Dynamic,
            },
            weak: symbol.is_weak() && !(system == System::Windows && is_in_comdat),
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        };
        if let Role::Common { size, alignment } = symbol.role {
            describe_common(&mut new, system, size, alignment);
        }
        let mangling = self.file.mangling();
        self.file.set_mangling(if symbol.is_verbatim || symbol.role == Role::SectionStart {
            Mangling::None
        } else {
            mangling
        });
        let id = self.file.add_symbol(new);
        self.file.set_mangling(mangling);
        if let Some(place) = symbol.place {
            self.file.set_symbol_data(id, self.sections[place.section], place.offset, place.size);
        }
        if system == System::Linux
            && (symbol.visibility == Visibility::Protected || matches!(symbol.role, Role::Common { .. }))
            && let SymbolFlags::Elf { st_info, st_other } = self.file.symbol_flags_mut(id)
        {
            match symbol.role {
                // Linkers disagree about the type `STT_COMMON`, and all take this one.
                Role::Common { .. } => *st_info = elf::STB_GLOBAL << 4 | elf::STT_OBJECT,
                _ => *st_other = elf::STV_PROTECTED,
            }
        }
        id
    }

    fn add_comdats(&mut self) {
        let image = self.image;
        let mut groups = vec![(Vec::new(), None); image.comdats.len()];
        for (section, &id) in image.sections.iter().zip(&self.sections) {
            section.key.comdat.into_iter().for_each(|comdat| groups[comdat].0.push(id));
        }
        for (symbol, &id) in image.symbols.iter().zip(&self.symbols).filter(|(symbol, _)| symbol.place.is_some()) {
            // ELF tells groups apart by this symbol's name. COFF needs any that is defined in the group.
            let Some(comdat) = symbol.comdat else { continue };
            if symbol.name == image.comdats[comdat].name
                || image.platform.system == System::Windows && groups[comdat].1.is_none()
            {
                groups[comdat].1 = id;
            }
        }
        for (comdat, (sections, leader)) in image.comdats.iter().zip(groups).filter(|(_, group)| !group.0.is_empty()) {
            let symbol = leader.unwrap_or_else(|| {
                let (kind, scope, section) =
                    (SymbolKind::Label, SymbolScope::Compilation, SymbolSection::Section(sections[0]));
                let name = comdat.name.clone();
                self.file.add_symbol(write::Symbol {
                    name,
                    value: 0,
                    size: 0,
                    kind,
                    scope,
                    weak: false,
                    section,
                    flags: SymbolFlags::None,
                })
            });
            let kind = match comdat.kind {
                _ if image.platform.system != System::Windows => object::ComdatKind::Any,
                ComdatKind::ExactMatch => object::ComdatKind::ExactMatch,
                ComdatKind::Largest => object::ComdatKind::Largest,
                ComdatKind::NoDeduplicate => object::ComdatKind::NoDuplicates,
                ComdatKind::SameSize => object::ComdatKind::SameSize,
                _ => object::ComdatKind::Any,
            };
            self.file.add_comdat(write::Comdat { kind, symbol, sections });
        }
    }

    fn add_relocation(&mut self, section: usize, relocation: Relocation) -> Lowered<()> {
        let (Relocation { offset, mut kind, mut addend, .. }, platform) = (relocation, self.image.platform);
        let target = &self.image.symbols[relocation.symbol];
        let (mut symbol, mut subtracted) = (self.symbols[relocation.symbol].ok_or("a symbol is missing")?, None);
        match platform.system {
            System::MacOs if kind == RelocationKind::Relative => {
                (subtracted, addend) = (self.symbols[self.image.sections[section].start], addend - offset as i64);
            }
            // Readers of DWARF apply no relocations here, and expect the address that the code has in this file.
            System::MacOs if self.image.sections[section].key.kind == SectionKind::Debug => {
                let code = target.place.ok_or("debug information refers to an import")?.section;
                symbol = self.file.section_symbol(self.sections[code]);
                addend += sections::address_of_code(self.image, code) as i64;
            }
            // A DLL's data is reached only through the word that its import library defines.
            System::Windows
                if kind.is_to_entry()
                    && dll_storage(self.ir, target.op) == Some("dllimport")
                    && target.role == Role::Named =>
            {
                (symbol, kind) = (self.import_word(target), RelocationKind::Displacement { is_to_entry: false });
            }
            _ => {}
        }
        let flags =
            kind.flags(platform).ok_or_else(|| format!("`{}` has no relocation {kind:?}", platform.triple()))?;
        let relocation = write::Relocation { offset, symbol, addend, flags };
        let added = self.file.add_relocation_with_subtractor(self.sections[section], relocation, subtracted);
        added.map_err(|error| error.to_string())
    }

    fn import_word(&mut self, target: &Symbol) -> SymbolId {
        let name = [b"__imp_", &target.name[..]].concat();
        self.file.symbol_id(&name).unwrap_or_else(|| self.add_symbol(&Symbol::import(name, Role::Helper, target.op)))
    }

    /// What the linker is told beside the code and data.
    fn add_notes(&mut self) {
        match self.image.platform.system {
            // Without this section, the linker makes the stack executable.
            System::Linux => {
                _ = self.file.add_section(Vec::new(), b".note.GNU-stack".into(), object::SectionKind::Other)
            }
            System::MacOs => {
                let mut version = MachOBuildVersion::default();
                (version.platform, version.minos) = (macho::PLATFORM_MACOS, OLDEST_MACOS);
                self.file.set_macho_build_version(version);
            }
            System::Windows => {
                let is_exported = |symbol: &&Symbol| {
                    symbol.role == Role::Named && dll_storage(self.ir, symbol.op) == Some("dllexport")
                };
                let directives = self.image.symbols.iter().filter(is_exported).filter_map(|symbol| {
                    let is_code = self.image.sections[symbol.place?.section].key.kind == SectionKind::Code;
                    let kind: &[u8] = if is_code { b"" } else { b",DATA" };
                    Some([&b" -export:\""[..], &symbol.name, b"\"", kind].concat())
                });
                let directives: Vec<_> = directives.flatten().collect();
                let section = self.file.add_section(Vec::new(), b".drectve".into(), object::SectionKind::Linker);
                self.file.set_section_data(section, directives, 1);
            }
        }
    }
}

fn describe_common(symbol: &mut write::Symbol, system: System, size: u64, alignment: u64) {
    match system {
        System::Linux => (symbol.section, symbol.value, symbol.size) = (SymbolSection::Common, alignment, size),
        // It is an undefined symbol with a size.
        System::MacOs => {
            (symbol.value, symbol.flags) = (size, SymbolFlags::MachO { n_desc: (alignment.ilog2() as u16) << 8 })
        }
        // The linker aligns it by its size.
        System::Windows => (symbol.section, symbol.size) = (SymbolSection::Common, size.max(alignment)),
    }
}
