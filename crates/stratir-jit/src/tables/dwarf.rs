//! DWARF for a debugger: the lines of all functions, their names, and the calls that were inlined into them.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, RelocationTarget, Sections,
    UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, SectionId, constants as dw};
use hashbrown::HashMap;
use stratir::Context;

use super::Written;
use super::lines::{File, Lines, Position};
use crate::Lowered;
use crate::image::{Image, Location, Piece, Relocation, SectionKey, SectionKind, Symbol};
use crate::target::{RelocationKind, System};

/// Every linker and debugger of the five platforms reads this version.
const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// Adds the sections to an image that will be an object file.
pub(crate) fn add_debug_sections(context: &Context, image: &mut Image) -> Lowered<()> {
    let address = |at: Location| Address::Symbol { symbol: image.sections[at.section].start, addend: at.offset as i64 };
    let key = |id: SectionId| SectionKey { kind: SectionKind::Debug, name: Some(id.name().into()), comdat: None };
    for (id, written) in debug_sections(context, image, &address)? {
        let (mut bytes, mut relocations) = (written.bytes.into_vec(), Vec::new());
        for each in written.relocations {
            let (kind, symbol) = match each.target {
                RelocationTarget::Symbol(symbol) => (RelocationKind::Absolute, symbol),
                // On macOS these sections stay in the object file, and so do not move.
                RelocationTarget::Section(_) if image.platform.system == System::MacOs => {
                    bytes[each.offset..][..4].copy_from_slice(&(each.addend as u32).to_le_bytes());
                    continue;
                }
                RelocationTarget::Section(other) => {
                    let section = image.section(key(other));
                    (RelocationKind::InSection, image.sections[section].start)
                }
            };
            relocations.push(Relocation { offset: each.offset as u64, kind, symbol, addend: each.addend });
        }
        image.append(key(id), Piece::new(bytes, 1, relocations))?;
    }
    Ok(())
}

/// The sections, with `address` for each place in the code. There are none if no function has a location.
pub(crate) fn debug_sections(
    context: &Context,
    image: &Image,
    address: &dyn Fn(Location) -> Address,
) -> Lowered<Vec<(SectionId, Written)>> {
    let Some(first) = image.functions.iter().find_map(|(_, lines)| lines.rows.first()) else { return Ok(Vec::new()) };
    let name = text(first.position.file.name.bytes(context));
    let mut writer = Writer { context, address, dwarf: DwarfUnit::new(ENCODING), files: HashMap::new() };
    let unit = &mut writer.dwarf.unit;
    // The debugger then looks for files from its own directory, and the result does not depend on ours.
    let (directory, file) = (LineString::String(b".".into()), LineString::String(name.clone()));
    unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), directory, None, file, None);

    let code = image.sections.iter().enumerate().filter(|(_, section)| section.key.kind == SectionKind::Code);
    let ranges = code.map(|(index, section)| Range::StartLength {
        begin: address(Location { section: index, offset: 0, size: 0 }),
        length: section.size,
    });
    let ranges = unit.ranges.add(RangeList(ranges.collect()));
    let has_mangled_names = image.functions.iter().any(|&(symbol, _)| is_mangled(&image.symbols[symbol]));
    let root = unit.get_mut(unit.root());
    root.set(dw::DW_AT_producer, AttributeValue::String(b"Stratir".into()));
    root.set(
        dw::DW_AT_language,
        AttributeValue::Language(if has_mangled_names { dw::DW_LANG_C_plus_plus } else { dw::DW_LANG_C99 }),
    );
    root.set(dw::DW_AT_name, AttributeValue::String(name));
    root.set(dw::DW_AT_comp_dir, AttributeValue::String(b".".into()));
    root.set(dw::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    for (symbol, lines) in &image.functions {
        if let Some(place) = image.symbols[*symbol].place {
            writer.function(&image.symbols[*symbol], place, lines);
        }
    }

    let (mut sections, mut all) = (Sections::new(Written::new()), Vec::new());
    writer.dwarf.write(&mut sections).map_err(|error| error.to_string())?;
    sections.for_each_mut(|id, written| {
        if !written.bytes.slice().is_empty() {
            all.push((id, std::mem::replace(written, Written::new())));
        }
        Ok::<_, String>(())
    })?;
    Ok(all)
}

fn is_mangled(symbol: &Symbol) -> bool {
    symbol.name.starts_with(b"_Z")
}

/// DWARF ends a string at a zero byte, and a list of them at an empty one.
fn text(bytes: &[u8]) -> Vec<u8> {
    if bytes.is_empty() { b"?".into() } else { bytes.iter().map(|&byte| if byte == 0 { b'?' } else { byte }).collect() }
}

struct Writer<'a> {
    context: &'a Context,
    address: &'a dyn Fn(Location) -> Address,
    dwarf: DwarfUnit,
    files: HashMap<File, FileId>,
}

impl Writer<'_> {
    fn file(&mut self, file: File) -> FileId {
        *self.files.entry(file).or_insert_with(|| {
            let (program, string) = (&mut self.dwarf.unit.line_program, |bytes| LineString::String(text(bytes)));
            let directory = match file.directory.map(|name| name.bytes(self.context)) {
                None | Some([]) => program.default_directory(),
                Some(name) => program.add_directory(string(name)),
            };
            program.add_file(string(file.name.bytes(self.context)), directory, None)
        })
    }

    fn function(&mut self, symbol: &Symbol, place: Location, lines: &Lines) {
        let name =
            lines.start.and_then(|start| start.function).map_or(&symbol.name[..], |name| name.bytes(self.context));
        let entry = self.entry(self.dwarf.unit.root(), dw::DW_TAG_subprogram, name, place);
        self.set(entry, dw::DW_AT_high_pc, AttributeValue::Udata(place.size));
        self.set(entry, dw::DW_AT_external, AttributeValue::Flag(!symbol.is_local()));
        if is_mangled(symbol) {
            self.set(entry, dw::DW_AT_linkage_name, AttributeValue::String(text(&symbol.name)));
        }
        if let Some(start) = lines.start {
            self.set_position(entry, [dw::DW_AT_decl_file, dw::DW_AT_decl_line], start);
        }
        if !lines.rows.is_empty() {
            self.rows(place, lines);
        }
        if !lines.inlined.is_empty() {
            self.inlined_calls(entry, place, lines);
        }
    }

    fn entry(&mut self, parent: UnitEntryId, tag: dw::DwTag, name: &[u8], start: Location) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        self.set(entry, dw::DW_AT_name, AttributeValue::String(text(name)));
        self.set(entry, dw::DW_AT_low_pc, AttributeValue::Address((self.address)(start)));
        entry
    }

    fn set(&mut self, entry: UnitEntryId, name: dw::DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(name, value);
    }

    fn set_position(&mut self, entry: UnitEntryId, [file_name, line_name]: [dw::DwAt; 2], position: Position) {
        let file = self.file(position.file);
        self.set(entry, file_name, AttributeValue::FileIndex(Some(file)));
        self.set(entry, line_name, AttributeValue::Udata(position.line.into()));
    }

    fn rows(&mut self, place: Location, lines: &Lines) {
        self.dwarf.unit.line_program.begin_sequence(Some((self.address)(place)));
        for run in lines.rows.chunk_by(|a, b| a.position.file == b.position.file) {
            let (file, program) = (self.file(run[0].position.file), &mut self.dwarf.unit.line_program);
            for each in run {
                let row = program.row();
                (row.address_offset, row.file) = (each.offset.into(), file);
                (row.line, row.column) = (each.position.line.into(), each.position.column.into());
                program.generate_row();
            }
        }
        self.dwarf.unit.line_program.end_sequence(place.size);
    }

    /// Each unbroken run of an inlined call's code gets an entry, inside that of the call around it.
    fn inlined_calls(&mut self, function: UnitEntryId, place: Location, lines: &Lines) {
        let (mut open, mut wanted) = (Vec::<(u32, UnitEntryId, u32)>::new(), Vec::new());
        let changes = lines.rows.iter().map(|row| (row.offset, row.inlined)).chain([(place.size as u32, None)]);
        for (offset, innermost) in changes {
            wanted.clear();
            wanted.extend(std::iter::successors(innermost, |&call| lines.inlined[call as usize].outer));
            wanted.reverse();
            let kept = open.iter().zip(&wanted).take_while(|(open, wanted)| open.0 == **wanted).count();
            for (_, entry, start) in open.split_off(kept) {
                self.set(entry, dw::DW_AT_high_pc, AttributeValue::Udata((offset - start).into()));
            }
            for &index in &wanted[kept..] {
                let (call, parent) = (lines.inlined[index as usize], open.last().map_or(function, |outer| outer.1));
                let start = Location { offset: place.offset + u64::from(offset), ..place };
                let entry = self.entry(parent, dw::DW_TAG_inlined_subroutine, call.callee.bytes(self.context), start);
                self.set_position(entry, [dw::DW_AT_call_file, dw::DW_AT_call_line], call.call);
                open.push((index, entry, offset));
            }
        }
    }
}
