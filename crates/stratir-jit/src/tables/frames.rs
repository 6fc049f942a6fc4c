//! How to unwind each function: DWARF's frame descriptions, or the function table of Windows.

use cranelift_codegen::isa::unwind::UnwindInfo;
use gimli::constants::{DW_EH_PE_indirect, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwEhPe};
use gimli::write::{Address, CallFrameInstruction, EhFrame, FrameDescriptionEntry, FrameTable, RelocationTarget};
use hashbrown::HashMap;

use super::Written;
use super::handlers::Table;
use crate::Lowered;
use crate::image::{Image, Location, Output, Piece, Relocation, SectionKey, SectionKind};
use crate::target::{Machine, RelocationKind, System};

const RELATIVE: DwEhPe = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);
const INDIRECT: DwEhPe = DwEhPe(DW_EH_PE_indirect.0 | RELATIVE.0);

/// What changes in a frame, each at an offset in the code.
type Steps = Vec<(u32, CallFrameInstruction)>;

/// What one function gives an unwinder.
pub(crate) struct Frames {
    pub(crate) own: UnwindInfo,
    /// The size of its code, without the stubs that follow it.
    pub(crate) size: u32,
    pub(crate) handlers: Option<Table>,
    /// The offset, size and instructions of each stub that has a frame.
    pub(crate) stubs: Vec<(u32, u32, Steps)>,
}

/// The tables of a module, as they grow.
#[derive(Default)]
pub(crate) struct Unwinding {
    /// Each description, with the symbol of its personality function.
    descriptions: Vec<(Option<usize>, FrameDescriptionEntry)>,
    /// A word that holds the address of each of these symbols. Through it, the tables need no fixing once linked.
    words: HashMap<usize, Location>,
}

fn address(image: &Image, place: Location, offset: u32) -> Address {
    Address::Symbol { symbol: image.sections[place.section].start, addend: (place.offset + u64::from(offset)) as i64 }
}

impl Unwinding {
    pub(crate) fn add(&mut self, image: &mut Image, code: Location, frames: Frames) -> Lowered<()> {
        let comdat = image.sections[code.section].key.comdat;
        let key = |kind| SectionKey { kind, name: None, comdat };
        match frames.own {
            UnwindInfo::SystemV(info) => {
                let (mut description, mut personality) = (info.to_fde(address(image, code, 0)), None);
                if let Some(table) = frames.handlers {
                    let mut relocations = Vec::new();
                    for (offset, symbol) in table.types {
                        let word = self.word(image, symbol)?;
                        relocations.push(image.reference(offset, RelocationKind::Relative, word));
                    }
                    let place = image.append(key(SectionKind::Handlers), Piece::new(table.bytes, 4, relocations))?;
                    (description.lsda, personality) = (Some(address(image, place, 0)), Some(table.personality));
                }
                self.descriptions.push((personality, description));
                for (offset, size, instructions) in frames.stubs {
                    let mut description = FrameDescriptionEntry::new(address(image, code, offset), size);
                    instructions.into_iter().for_each(|(at, instruction)| description.add_instruction(at, instruction));
                    self.descriptions.push((None, description));
                }
            }
            UnwindInfo::WindowsX64(info) if frames.stubs.is_empty() => {
                let mut bytes = vec![0; info.emit_size()];
                info.emit(&mut bytes);
                let codes = image.append(key(SectionKind::Handlers), Piece::new(bytes, 4, Vec::new()))?;
                let end = Location { offset: code.offset + u64::from(frames.size), ..code };
                let fields =
                    [(0, code), (4, end), (8, codes)].map(|(at, to)| image.reference(at, RelocationKind::InImage, to));
                image.append(key(SectionKind::Frames), Piece::new(vec![0; 12], 4, fields.into()))?;
            }
            _ => return Err(format!("its frame cannot be described for `{}`", image.platform.triple())),
        }
        Ok(())
    }

    fn word(&mut self, image: &mut Image, symbol: usize) -> Lowered<Location> {
        if let Some(&word) = self.words.get(&symbol) {
            return Ok(word);
        }
        let word = image.append(SectionKind::Addresses, Piece::address(symbol))?;
        self.words.insert(symbol, word);
        Ok(word)
    }

    pub(crate) fn finish(mut self, image: &mut Image, machine: &Machine) -> Lowered<()> {
        let Some(mut common) = machine.isa(false).create_systemv_cie().filter(|_| !self.descriptions.is_empty()) else {
            return Ok(());
        };
        common.fde_address_encoding = RELATIVE;
        // Apple's linkers rebuild the table, and expect to make the word for a personality themselves.
        let linker_has_word = image.output == Output::Object && image.platform.system == System::MacOs;
        let (mut table, mut entries) = (FrameTable::default(), HashMap::new());
        for (personality, description) in std::mem::take(&mut self.descriptions) {
            if !entries.contains_key(&personality) {
                let mut entry = common.clone();
                if let Some(symbol) = personality {
                    let word = match linker_has_word {
                        true => Address::Symbol { symbol, addend: 0 },
                        false => self.word(image, symbol).map(|word| address(image, word, 0))?,
                    };
                    (entry.personality, entry.lsda_encoding) = (Some((INDIRECT, word)), Some(RELATIVE));
                }
                entries.insert(personality, table.add_cie(entry));
            }
            table.add_fde(entries[&personality], description);
        }
        let mut section = EhFrame(Written::new());
        table.write_eh_frame(&mut section).map_err(|error| error.to_string())?;
        let relocations = section.0.relocations.iter().filter_map(|each| {
            let RelocationTarget::Symbol(symbol) = each.target else { return None };
            let is_to_entry = linker_has_word && each.eh_pe == Some(INDIRECT);
            let kind = if is_to_entry { RelocationKind::RelativeToEntry } else { RelocationKind::Relative };
            Some(Relocation { offset: each.offset as u64, kind, symbol, addend: each.addend })
        });
        let (relocations, mut bytes) = (relocations.collect(), section.0.bytes.into_vec());
        if image.output != Output::Object {
            // A length of zero ends the table. In a file, the linker adds it.
            bytes.extend([0; 4]);
        }
        image.append(SectionKind::Frames, Piece::new(bytes, 8, relocations)).map(drop)
    }
}
