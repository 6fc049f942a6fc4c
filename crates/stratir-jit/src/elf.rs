//! Writing an [`Image`] as an ELF object file.

use object::write::{Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionFlags, SymbolFlags};
use object::{SymbolKind, SymbolScope, elf};
use stratir::builtin::ModuleOp;
use stratir::{Ir, Result};
use stratir_dialect_llvm::llvm::Linkage;

use crate::compile::compile;
use crate::image::{self, Image, RelocationKind, SectionKind};
use crate::refusal;

/// Compiles a module in the `llvm` dialect to the contents of an object file, which `cc` links into an executable.
///
/// # Errors
///
/// If the module holds an op that is not valid or cannot be compiled.
pub fn object_file(ir: &Ir, module: ModuleOp) -> Result<Vec<u8>> {
    let image = compile(ir, module, false)?;
    if let Some(symbol) = image.symbols.iter().find(|symbol| symbol.name.contains(&0)) {
        return Err(refusal(ir, symbol.op, "a name in an object file cannot hold a zero byte"));
    }
    write(&image).map_err(|reason| refusal(ir, module, reason))
}

fn write(image: &Image) -> object::write::Result<Vec<u8>> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    // Without this section, the linker makes the stack executable.
    file.add_section(Vec::new(), b".note.GNU-stack".to_vec(), object::SectionKind::Elf(elf::SHT_PROGBITS));
    let sections = [
        StandardSection::Text,
        StandardSection::ReadOnlyDataWithRel,
        StandardSection::Data,
        StandardSection::UninitializedData,
    ]
    .map(|section| file.section_id(section));
    let symbols: Vec<_> = (image.symbols.iter().zip(image.used_symbols()))
        .map(|(symbol, is_used)| (is_used || symbol.is_defined).then(|| add_symbol(&mut file, symbol, &sections)))
        .collect();
    let relocate = |file: &mut Object<'_>, section, relocation: image::Relocation| {
        let r_type = match relocation.kind {
            RelocationKind::Absolute => elf::R_X86_64_64,
            RelocationKind::Relative => elf::R_X86_64_PC32,
            RelocationKind::Call => elf::R_X86_64_PLT32,
            RelocationKind::Indirect => elf::R_X86_64_GOTPCREL,
        };
        let (offset, addend, flags) = (relocation.offset, relocation.addend, RelocationFlags::Elf { r_type });
        symbols[relocation.symbol]
            .map_or(Ok(()), |symbol| file.add_relocation(section, Relocation { offset, symbol, addend, flags }))
    };
    for (section, id) in image.sections.iter().zip(sections) {
        if id == sections[SectionKind::Zeros as usize] {
            file.append_section_bss(id, section.size, section.alignment.max(1));
        } else {
            file.set_section_data(id, &section.bytes[..], section.alignment.max(1));
        }
        section.relocations.iter().try_for_each(|&relocation| relocate(&mut file, id, relocation))?;
    }
    for (name, kind, list) in
        [("init", elf::SHT_INIT_ARRAY, &image.constructors), ("fini", elf::SHT_FINI_ARRAY, &image.destructors)]
    {
        for group in list.chunk_by(|a, b| a.0 == b.0) {
            let suffix = if group[0].0 < 0xffff { format!(".{:05}", group[0].0.max(0)) } else { String::new() };
            let id =
                file.add_section(Vec::new(), format!(".{name}_array{suffix}").into(), object::SectionKind::Elf(kind));
            file.section_mut(id).flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | elf::SHF_WRITE).into() };
            for &(_, symbol) in group {
                let offset = file.append_section_data(id, &[0; 8], 8);
                relocate(
                    &mut file,
                    id,
                    image::Relocation { offset, kind: RelocationKind::Absolute, symbol, addend: 0 },
                )?;
            }
        }
    }
    file.write()
}

fn add_symbol(file: &mut Object<'_>, symbol: &image::Symbol, sections: &[SectionId; 4]) -> SymbolId {
    let scope = match (symbol.is_local(), symbol.is_hidden) {
        (true, _) => SymbolScope::Compilation,
        (false, true) => SymbolScope::Linkage,
        (false, false) => SymbolScope::Dynamic,
    };
    file.add_symbol(Symbol {
        name: symbol.name.clone(),
        value: symbol.place.map_or(0, |place| place.offset),
        size: symbol.place.map_or(0, |place| place.size),
        kind: match symbol.place.map(|place| place.section) {
            Some(SectionKind::Code) => SymbolKind::Text,
            Some(_) => SymbolKind::Data,
            None => SymbolKind::Unknown,
        },
        scope,
        weak: !symbol.is_local() && !matches!(symbol.linkage, Linkage::External | Linkage::AvailableExternally),
        section: symbol
            .place
            .map_or(SymbolSection::Undefined, |at| SymbolSection::Section(sections[at.section as usize])),
        flags: SymbolFlags::None,
    })
}
