//! Writing bytecode.
//!
//! Functions are drafted in parallel. One thread then gives indices to what the drafts name, in source order, so the
//! file does not depend on the number of threads. The drafts become bytes in parallel again.

mod buffer;
mod builtin;
mod draft;
mod encoder;
mod numbering;
mod properties;
mod resources;

use std::io::{self, BufWriter, Write};

use hashbrown::HashMap;

use self::buffer::Buffer;
use self::draft::{Draft, Need};
pub use self::encoder::Encoder;
use self::encoder::Table;
use self::resources::Resources;
use super::VERSION;
use super::format::{MAGIC, PRODUCER, section, since};
use crate::builtin::{ModuleOp, ResourceValue};
use crate::{Diagnostic, Ir, Op, OpKind, Result, parallel};

/// Drafts are several times the size of their bytes, so only this many exist at once.
const FUNCTIONS_PER_ROUND: usize = 256;

/// How to write bytecode.
#[doc(alias = "BytecodeWriterConfig")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct WriteOptions {
    version: u64,
    assume_verified: bool,
}

impl WriteOptions {
    /// The defaults: the newest version, after a check that the module is valid.
    pub fn new() -> Self {
        Self { version: VERSION, assume_verified: false }
    }

    /// Sets the version of the format, from 0 to [`VERSION`].
    pub fn version(self, version: u64) -> Self {
        Self { version, ..self }
    }

    /// Skips the check that the module is valid. An invalid one may then give a file that cannot be read.
    pub fn assume_verified(self, assume_verified: bool) -> Self {
        Self { assume_verified, ..self }
    }
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ModuleOp {
    /// Writes the module as bytecode.
    ///
    /// If it is invalid, or the version cannot hold it, nothing is written and the error is of the kind
    /// [`InvalidInput`](io::ErrorKind::InvalidInput), with a [`Diagnostic`] inside.
    #[doc(alias = "writeBytecodeToFile")]
    #[track_caller]
    pub fn write_bytecode(self, ir: &Ir, options: WriteOptions, output: &mut dyn Write) -> io::Result<()> {
        Op::from(self).write_bytecode(ir, options, output)
    }
}

impl Op {
    /// As [`ModuleOp::write_bytecode`], for any op that is in no block.
    ///
    /// # Panics
    /// If it is in a block.
    #[track_caller]
    pub fn write_bytecode(self, ir: &Ir, options: WriteOptions, output: &mut dyn Write) -> io::Result<()> {
        assert!(self.is::<ModuleOp>(ir) || self.block(ir).is_none(), "an op that is in a block cannot be a file");
        let (version, refuse) = (options.version, |error| io::Error::new(io::ErrorKind::InvalidInput, error));
        if !options.assume_verified {
            self.verify(ir).map_err(refuse)?;
        }
        let (sections, resources) = sections(ir, self, version).map_err(refuse)?;
        let (mut output, mut head, mut offset) = (BufWriter::new(output), Buffer { bytes: MAGIC.to_vec() }, 0);
        head.number(version);
        head.bytes.extend([PRODUCER, env!("CARGO_PKG_VERSION"), "\0"].concat().bytes());
        for (id, parts) in &sections {
            head.byte(*id);
            head.count(parts.iter().map(|part| part.bytes.len()).sum());
            for part in [&std::mem::take(&mut head)].into_iter().chain(parts) {
                output.write_all(&part.bytes)?;
                offset += part.bytes.len();
            }
        }
        resources.write_data(offset, &mut output)?;
        output.flush()
    }
}

/// The number of a section, and the parts of its contents.
type Section = (u8, Vec<Buffer>);

/// All sections but the data of resources, which needs to know its place in the file.
fn sections(ir: &Ir, module: Op, version: u64) -> Result<(Vec<Section>, Resources)> {
    let refuse = |problem| Diagnostic::error(ir, module.location(ir), format_args!("cannot write bytecode: {problem}"));
    if version > VERSION {
        return Err(refuse(format!("the newest version is {VERSION}, not {version}")));
    }
    #[allow(clippy::needless_late_init, reason = "it must outlive the encoder, which borrows its names")]
    let builtin_resources: Vec<_>;
    let (names, property_indices, properties) = Default::default();
    let mut writer = Writer { ir, version, encoder: Encoder::new(ir), names, property_indices, properties };
    let ops = writer.ops(module)?;
    let mut sections = vec![(section::OPS, vec![ops])];
    if version >= since::PROPERTIES {
        sections.push((section::PROPERTIES, vec![counted(writer.property_indices.len()), writer.properties]));
    }
    let mut encoder = writer.encoder;
    let [attributes, types] = encoder.entries().map_err(refuse)?;
    let mut sizes = counted(encoder.attributes.items.len());
    sizes.count(encoder.types.items.len());
    for (dialect, count, run) in attributes.runs.iter().chain(&types.runs) {
        sizes.number((*dialect).into());
        sizes.count(*count);
        sizes.bytes.extend_from_slice(&run.bytes);
    }
    sections.extend([(section::ELEMENT_SIZES, vec![sizes]), (section::ELEMENTS, vec![attributes.data, types.data])]);

    let used = encoder.fragments.take_resources().into_iter();
    builtin_resources = used.map(|(resource, name)| (name, resource.blob().map(ResourceValue::Blob))).collect();
    let external = ir.external_resources.get(&module).map_or(&[][..], |entries| entries);
    let mut resources = Resources::new(&mut encoder, &builtin_resources, external).map_err(refuse)?;
    sections.push((section::RESOURCE_SIZES, vec![std::mem::take(&mut resources.sizes)]));
    sections.push((section::DIALECTS, dialect_section(&mut encoder, &writer.names.items, version).map_err(refuse)?));
    sections.push((section::STRINGS, vec![string_section(&encoder.strings.items)]));
    Ok((sections, resources))
}

fn counted(count: usize) -> Buffer {
    let mut buffer = Buffer::default();
    buffer.count(count);
    buffer
}

struct Writer<'a> {
    ir: &'a Ir,
    version: u64,
    encoder: Encoder<'a>,
    names: Table<OpKind>,
    property_indices: HashMap<(OpKind, &'a [u32]), u32>,
    properties: Buffer,
}

impl Writer<'_> {
    fn ops(&mut self, module: Op) -> Result<Buffer> {
        let (ir, version) = (self.ir, self.version);
        let (outside, functions) = Draft::of_module(ir, version, module)?;
        let (indices, mut bodies) = (self.indices(&outside), Vec::with_capacity(functions.len()));
        for round in functions.chunks(FUNCTIONS_PER_ROUND) {
            let drafts = parallel::map(ir, round.to_vec(), || (), |(), function| Draft::of_body(ir, version, function));
            let numbered = drafts.into_iter().map(|draft| draft.map(|draft| (self.indices(&draft), draft)));
            let numbered = numbered.collect::<Result<_, _>>()?;
            let encode = |(): &mut (), (indices, draft): (Vec<u32>, Draft)| draft.encode(&indices, Vec::new());
            bodies.extend(parallel::map(ir, numbered, || (), encode));
        }
        Ok(outside.encode(&indices, bodies))
    }

    fn indices(&mut self, draft: &Draft) -> Vec<u32> {
        let index = |&need: &Need| match need {
            Need::Name(kind) => self.names.index(kind),
            Need::Type(ty) => self.encoder.types.index(ty),
            Need::Attribute(attribute) => self.encoder.index_of(attribute),
            // Functions seldom share a `file:line:column`, and there is one for nearly every op.
            Need::Location(place) if place.is_packed() => self.encoder.attributes.append(place),
            Need::Location(location) => self.encoder.attributes.index(location),
            Need::Properties(op) => {
                let next = self.property_indices.len() as u32;
                *self.property_indices.entry((op.kind(self.ir), op.words(self.ir))).or_insert_with(|| {
                    self.encoder.entry.bytes.clear();
                    self.encoder.properties(self.ir, op, self.version);
                    self.properties.sized(&self.encoder.entry.bytes);
                    next
                })
            }
        };
        draft.needs.iter().map(index).collect()
    }
}

/// The dialects with their versions, and then the names of ops.
fn dialect_section(encoder: &mut Encoder<'_>, kinds: &[OpKind], version: u64) -> Result<Vec<Buffer>, String> {
    let context = encoder.context();
    let mut names = if version >= since::OP_NAME_COUNT { counted(kinds.len()) } else { Buffer::default() };
    for &kind in kinds {
        let full = kind.name(context);
        let (dialect, name) = full.split_once('.').filter(|(_, name)| !name.is_empty()).unwrap_or((full, ""));
        names.number(encoder.dialects.index(dialect).into());
        names.count(1);
        match encoder.strings.index(name.as_bytes()).into() {
            name if version >= since::PROPERTIES => names.flagged(name, properties::is_positional(context, kind)),
            name => names.number(name),
        }
    }
    let mut dialects = counted(encoder.dialects.items.len());
    for &name in &encoder.dialects.items {
        let index = encoder.strings.index(name.as_bytes()).into();
        match context.dialect(name).map_or(0, |dialect| dialect.info(context).bytecode.version) {
            0 if version < since::DIALECT_VERSIONS => dialects.number(index),
            0 => dialects.flagged(index, false),
            _ if version < since::DIALECT_VERSIONS => {
                return Err(format!("the dialect `{name}` has a version, which version 0 of the format cannot hold"));
            }
            own_version => {
                dialects.flagged(index, true);
                let start = dialects.open_section(section::DIALECT_VERSION);
                dialects.number(own_version);
                dialects.close_section(start);
            }
        }
    }
    Ok(vec![dialects, names])
}

fn string_section(strings: &[&[u8]]) -> Buffer {
    let mut buffer = counted(strings.len());
    strings.iter().rev().for_each(|string| buffer.count(string.len() + 1));
    for string in strings {
        buffer.bytes.extend_from_slice(string);
        buffer.byte(0);
    }
    buffer
}
