//! What each object format calls our sections, and the flags that it gives them.

use object::write::{Object, SectionId};
use object::{SectionFlags, SectionKind as Kind, elf, macho};

use crate::Lowered;
use crate::image::{Image, LAST_PRIORITY, SectionKey, SectionKind};
use crate::target::{Platform, System};

/// The longest name of a segment or a section in Mach-O.
const LONGEST_MACHO_NAME: usize = 16;

/// Adds the sections of an image, with their contents, and gives them in the image's order.
pub(super) fn add_all(file: &mut Object<'_>, image: &Image) -> Lowered<Vec<SectionId>> {
    let mut order: Vec<_> = (0..image.sections.len()).collect();
    // Readers of an object file expect code at its lowest address.
    order.sort_by_key(|&index| image.sections[index].key.kind != SectionKind::Code);
    let mut ids = Vec::new();
    for index in order {
        let section = &image.sections[index];
        let id = match image.platform.system {
            System::Linux => add_elf(file, &section.key),
            System::MacOs => add_macho(file, &section.key)?,
            System::Windows => {
                let leader = section.key.comdat.map(|comdat| &image.comdats[comdat].name[..]);
                add_coff(file, &section.key, image.platform, leader)
            }
        };
        if file.section(id).is_bss() {
            file.append_section_bss(id, section.size, section.alignment);
        } else {
            let mut bytes = vec![0; section.size as usize];
            section.write_to(&mut bytes);
            file.set_section_data(id, bytes, section.alignment);
        }
        ids.push((index, id));
    }
    ids.sort_by_key(|&(index, _)| index);
    Ok(ids.into_iter().map(|(_, id)| id).collect())
}

/// Where a section of code starts in a Mach-O file, whose sections follow one another from address zero.
pub(super) fn address_of_code(image: &Image, index: usize) -> u64 {
    let earlier = image.sections[..index].iter().filter(|section| section.key.kind == SectionKind::Code);
    let end = earlier.fold(0u64, |end, section| end.next_multiple_of(section.alignment) + section.size);
    end.next_multiple_of(image.sections[index].alignment)
}

fn common_kind(kind: SectionKind) -> Kind {
    match kind {
        SectionKind::Code => Kind::Text,
        SectionKind::Constants | SectionKind::Frames | SectionKind::Handlers => Kind::ReadOnlyData,
        SectionKind::Addresses => Kind::ReadOnlyDataWithRel,
        SectionKind::Variables | SectionKind::Constructors(_) | SectionKind::Destructors(_) => Kind::Data,
        SectionKind::Zeros => Kind::UninitializedData,
        SectionKind::ThreadVariables => Kind::Tls,
        SectionKind::ThreadZeros => Kind::UninitializedTls,
        SectionKind::Debug => Kind::Debug,
    }
}

fn add_elf(file: &mut Object<'_>, key: &SectionKey) -> SectionId {
    let list = |name, priority| {
        if priority == LAST_PRIORITY { format!(".{name}_array") } else { format!(".{name}_array.{priority:05}") }
    };
    let (name, kind) = match key.kind {
        SectionKind::Constructors(priority) => (list("init", priority), Kind::Elf(elf::SHT_INIT_ARRAY)),
        SectionKind::Destructors(priority) => (list("fini", priority), Kind::Elf(elf::SHT_FINI_ARRAY)),
        other => {
            let name = match other {
                SectionKind::Code => ".text",
                SectionKind::Constants => ".rodata",
                SectionKind::Addresses => ".data.rel.ro",
                SectionKind::Zeros => ".bss",
                SectionKind::ThreadVariables => ".tdata",
                SectionKind::ThreadZeros => ".tbss",
                SectionKind::Frames => ".eh_frame",
                SectionKind::Handlers => ".gcc_except_table",
                _ => ".data",
            };
            (name.into(), common_kind(other))
        }
    };
    let name = key.name.clone().unwrap_or(name.into());
    // Linkers go by the type of these, which LLVM too takes from the name.
    let kind = match () {
        () if name.starts_with(b".preinit_array") => Kind::Elf(elf::SHT_PREINIT_ARRAY),
        () if name.starts_with(b".note") && key.kind == SectionKind::Constants => Kind::Elf(elf::SHT_NOTE),
        () => kind,
    };
    let id = file.add_section(Vec::new(), name, kind);
    if let Kind::Elf(kind) = kind {
        let sh_flags = elf::SHF_ALLOC | if kind == elf::SHT_NOTE { 0 } else { elf::SHF_WRITE };
        file.section_mut(id).flags = SectionFlags::Elf { sh_flags: sh_flags.into() };
    }
    if let SectionFlags::Elf { sh_flags } = file.section_flags_mut(id) {
        // A program may reach a named section only through its bounds, which keep nothing alive in lld.
        let is_table = key.name.is_some() && !matches!(key.kind, SectionKind::Code | SectionKind::Debug);
        *sh_flags |= u64::from(if key.comdat.is_some() {
            elf::SHF_GROUP
        } else if is_table {
            elf::SHF_GNU_RETAIN
        } else {
            0
        });
    }
    id
}

fn add_macho(file: &mut Object<'_>, key: &SectionKey) -> Lowered<SectionId> {
    let full: Vec<u8> = match (key.kind, &key.name) {
        (SectionKind::Debug, Some(name)) => [b"__DWARF,__", &name[1..]].concat(),
        (_, Some(name)) => name.clone(),
        (SectionKind::Code, _) => "__TEXT,__text".into(),
        (SectionKind::Constants, _) => "__TEXT,__const".into(),
        (SectionKind::Addresses, _) => "__DATA,__const".into(),
        (SectionKind::Zeros, _) => "__DATA,__bss".into(),
        (SectionKind::ThreadVariables, _) => "__DATA,__thread_data".into(),
        (SectionKind::ThreadZeros, _) => "__DATA,__thread_bss".into(),
        (SectionKind::Constructors(_), _) => "__DATA,__mod_init_func".into(),
        (SectionKind::Frames, _) => "__TEXT,__eh_frame".into(),
        (SectionKind::Handlers, _) => "__TEXT,__gcc_except_tab".into(),
        _ => "__DATA,__data".into(),
    };
    let words: Vec<_> = full.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect();
    let (segment, name) = match words[..] {
        [segment, name] | [segment, name, b"regular" | b"cstring_literals", ..]
            if segment.len().max(name.len()) <= LONGEST_MACHO_NAME =>
        {
            (segment, name)
        }
        _ => {
            return Err(format!(
                "the section `{}` must be `SEGMENT,NAME` with at most {LONGEST_MACHO_NAME} bytes in each, and be regular",
                full.escape_ascii()
            ));
        }
    };
    let id = file.add_section(segment.into(), name.into(), common_kind(key.kind));
    if let SectionFlags::MachO { flags } = file.section_flags_mut(id) {
        *flags |= match key.kind {
            SectionKind::Constructors(_) => macho::S_MOD_INIT_FUNC_POINTERS,
            SectionKind::Frames => {
                macho::S_COALESCED | macho::S_ATTR_NO_TOC | macho::S_ATTR_STRIP_STATIC_SYMS | macho::S_ATTR_LIVE_SUPPORT
            }
            SectionKind::Code | SectionKind::Debug => 0,
            _ if key.name.is_some() => macho::S_ATTR_NO_DEAD_STRIP,
            _ => 0,
        };
    }
    Ok(id)
}

/// The linker sorts sections by what follows a `$`, or for MinGW's lists by their number.
fn add_coff(file: &mut Object<'_>, key: &SectionKey, platform: Platform, comdat: Option<&[u8]>) -> SectionId {
    let list = |msvc: &str, last: char, mingw: &str, priority: u16| match (platform.is_msvc, priority) {
        (true, LAST_PRIORITY) => format!(".CRT${msvc}{last}"),
        (true, _) => format!(".CRT${msvc}T{priority:05}"),
        (false, LAST_PRIORITY) => mingw.into(),
        (false, _) => format!("{mingw}.{:05}", LAST_PRIORITY - priority),
    };
    // GNU ld knows which sections belong together only by the end of their names.
    let grouped = |name: &str| match comdat.filter(|_| !platform.is_msvc) {
        Some(comdat) => [name.as_bytes(), b"$", comdat].concat(),
        None => name.into(),
    };
    let name = key.name.clone().unwrap_or_else(|| match key.kind {
        SectionKind::Code => grouped(".text"),
        SectionKind::Constants | SectionKind::Addresses => grouped(".rdata"),
        SectionKind::Zeros => grouped(".bss"),
        SectionKind::ThreadVariables => grouped(".tls$"),
        SectionKind::Frames => grouped(".pdata"),
        SectionKind::Handlers => grouped(".xdata"),
        SectionKind::Constructors(priority) => list("XC", 'U', ".ctors", priority).into(),
        SectionKind::Destructors(priority) => list("XT", 'X', ".dtors", priority).into(),
        _ => grouped(".data"),
    });
    let kind = match key.kind {
        SectionKind::ThreadVariables | SectionKind::ThreadZeros => Kind::Data,
        _ if name.starts_with(b".CRT$") => Kind::ReadOnlyData,
        other => common_kind(other),
    };
    file.add_section(Vec::new(), name, kind)
}
