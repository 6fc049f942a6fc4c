//! Blobs, and what other tools keep in the file.

use std::io::{self, Write};

use hashbrown::HashMap;

use super::Encoder;
use super::buffer::Buffer;
use crate::builtin::{Blob, ExternalResource, ResourceValue};
use crate::bytecode::format::{PADDING, resource_kind, section};

/// A blob is padded to its alignment in the file, so a short text could otherwise ask for gigabytes.
const MOST_ALIGNMENT: u32 = 1 << 21;

/// The two sections of resources. Blobs are not copied until they are output.
#[derive(Default)]
pub(super) struct Resources {
    pub(super) sizes: Buffer,
    /// The data, as what comes before each blob, and that blob.
    pieces: Vec<(Buffer, Option<Blob>)>,
    length: usize,
    alignment: u32,
}

impl Resources {
    pub(super) fn new<'a>(
        encoder: &mut Encoder<'a>,
        builtin: &'a [(Vec<u8>, Option<ResourceValue>)],
        external: &'a [ExternalResource],
    ) -> Result<Self, String> {
        let (mut resources, mut groups, mut positions) =
            (Self::default(), Vec::<Vec<&ExternalResource>>::new(), HashMap::new());
        for entry in external {
            let position = *positions.entry(&entry.group).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(entry);
        }
        resources.sizes.count(groups.len());
        for group in groups {
            resources.sizes.number(encoder.strings.index(group[0].group.as_bytes()).into());
            resources.sizes.count(group.len());
            group.into_iter().try_for_each(|entry| resources.add(encoder, &entry.key, Some(&entry.value)))?;
        }
        if !builtin.is_empty() {
            resources.sizes.number(encoder.dialects.index("builtin").into());
            resources.sizes.count(builtin.len());
            builtin.iter().try_for_each(|(name, value)| resources.add(encoder, name, value.as_ref()))?;
        }
        Ok(resources)
    }

    fn add<'a>(
        &mut self,
        encoder: &mut Encoder<'a>,
        key: &'a [u8],
        value: Option<&'a ResourceValue>,
    ) -> Result<(), String> {
        let (mut head, mut tail) = (Buffer::default(), None);
        let kind = match value {
            None => resource_kind::BLOB,
            Some(&ResourceValue::Bool(value)) => {
                head.byte(value.into());
                resource_kind::BOOL
            }
            Some(ResourceValue::String(bytes)) => {
                head.number(encoder.strings.append(bytes).into());
                resource_kind::STRING
            }
            Some(ResourceValue::Blob(blob)) if blob.alignment() > MOST_ALIGNMENT => {
                let name = String::from_utf8_lossy(key);
                return Err(format!("the alignment of the resource `{name}` is past the limit of {MOST_ALIGNMENT}"));
            }
            Some(ResourceValue::Blob(blob)) => {
                head.number(blob.alignment().into());
                head.count(blob.bytes().len());
                pad(&mut head, self.length, blob.alignment());
                (self.alignment, tail) = (self.alignment.max(blob.alignment()), Some(blob.clone()));
                resource_kind::BLOB
            }
        };
        let size = head.bytes.len() + tail.as_ref().map_or(0, |blob| blob.bytes().len());
        self.sizes.number(encoder.strings.index(key).into());
        self.sizes.count(size);
        self.sizes.byte(kind);
        self.length += size;
        self.pieces.push((head, tail));
        Ok(())
    }

    /// Outputs the section of data, which starts at `offset` in the file.
    pub(super) fn write_data(&self, offset: usize, output: &mut dyn Write) -> io::Result<()> {
        let mut head = Buffer::default();
        head.byte(section::RESOURCES | if self.alignment > 1 { section::ALIGNED } else { 0 });
        head.count(self.length);
        if self.alignment > 1 {
            head.number(self.alignment.into());
            pad(&mut head, offset, self.alignment);
        }
        output.write_all(&head.bytes)?;
        for (head, blob) in &self.pieces {
            output.write_all(&head.bytes)?;
            output.write_all(blob.as_ref().map_or(&[], Blob::bytes))?;
        }
        Ok(())
    }
}

/// Pads a buffer that starts at `offset`.
fn pad(buffer: &mut Buffer, offset: usize, alignment: u32) {
    buffer.bytes.resize((offset + buffer.bytes.len()).next_multiple_of(alignment as usize) - offset, PADDING);
}
