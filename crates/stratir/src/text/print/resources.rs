//! Resources: blobs that are kept at the end of a file.

use std::sync::PoisonError;

use hashbrown::HashMap;

use super::{OpPrinter, Printer};
use crate::Op;
use crate::builtin::{Blob, Resource, ResourceValue};

/// How much of a blob is turned into text before that is output.
const BLOB_PIECE: usize = 64 << 10;

/// The resources that a file has used so far.
#[derive(Default)]
pub(super) struct UsedResources {
    /// In order of first use, each with a name that no other has.
    pub(super) named: Vec<(Resource, Vec<u8>)>,
    positions: HashMap<Resource, usize>,
    /// For each name that is taken, the last suffix that was tried after it.
    suffixes: HashMap<Vec<u8>, u64>,
}

impl UsedResources {
    fn name(&mut self, resource: &Resource) -> &[u8] {
        let position = self.position(resource);
        &self.named[position].1
    }

    pub(super) fn position(&mut self, resource: &Resource) -> usize {
        let position = *self.positions.entry(resource.clone()).or_insert(self.named.len());
        if position == self.named.len() {
            let mut name = resource.name().to_vec();
            while self.suffixes.contains_key(&name) {
                let suffix = self.suffixes.entry(resource.name().to_vec()).or_default();
                *suffix += 1;
                name = [resource.name(), format!("_{suffix}").as_bytes()].concat();
            }
            self.suffixes.insert(name.clone(), 0);
            self.named.push((resource.clone(), name));
        }
        position
    }
}

impl Printer<'_> {
    /// Writes the name of a resource, and notes that the file needs it.
    pub(crate) fn resource_name(&mut self, resource: &Resource) {
        let mut used = self.tables.resources.lock().unwrap_or_else(PoisonError::into_inner);
        self.keyword_or_string(used.name(resource));
    }
}

/// The entries of one dialect or tool.
type Group<'a> = (&'a str, Vec<(&'a [u8], &'a ResourceValue)>);

impl OpPrinter<'_> {
    /// Writes the resources that the file used, and the external ones that were read with `top`.
    pub(super) fn file_metadata(&mut self, top: Op) {
        let used = std::mem::take(&mut *self.printer.tables.resources.lock().unwrap_or_else(PoisonError::into_inner));
        let blobs: Vec<_> = used
            .named
            .iter()
            .filter_map(|(resource, name)| Some((name, ResourceValue::Blob(resource.blob()?))))
            .filter(|(_, blob)| self.is_shown(blob))
            .collect();
        let mut builtin = vec![("builtin", blobs.iter().map(|(name, blob)| (&name[..], blob)).collect::<Vec<_>>())];
        builtin.retain(|group| !group.1.is_empty());

        let (mut external, mut positions) = (Vec::<Group<'_>>::new(), HashMap::new());
        for entry in
            self.ir.external_resources.get(&top).into_iter().flatten().filter(|entry| self.is_shown(&entry.value))
        {
            let position = *positions.entry(&entry.group).or_insert(external.len());
            if position == external.len() {
                external.push((&entry.group, Vec::new()));
            }
            external[position].1.push((&entry.key, &entry.value));
        }

        let mut sections = vec![("dialect_resources", builtin), ("external_resources", external)];
        sections.retain(|section| !section.1.is_empty());
        if sections.is_empty() {
            return;
        }
        self.write("\n");
        self.lines("{-#", "#-}\n", sections, |printer, (section, groups)| {
            printer.write(section);
            printer.lines(": {", "}", groups, |printer, (group, entries)| {
                printer.write(group);
                printer.lines(": {", "}", entries, |printer, (key, value)| printer.resource_entry(key, value));
            });
        });
    }

    fn is_shown(&self, value: &ResourceValue) -> bool {
        let Some(most) = self.options.most_resource_length else { return true };
        let length = match value {
            ResourceValue::Bool(value) => value.to_string().len(),
            ResourceValue::String(bytes) => Printer::render(self.ir, |printer| printer.string(bytes)).len(),
            ResourceValue::Blob(blob) => r#""0x""#.len() + 2 * (size_of_val(&blob.alignment()) + blob.bytes().len()),
        };
        length as u64 <= most
    }

    /// Writes each item on an indented line of its own, with commas between them.
    fn lines<T>(&mut self, open: &str, close: &str, items: Vec<T>, mut item: impl FnMut(&mut Self, T)) {
        self.write(open);
        self.indented(|printer| {
            for (index, next) in items.into_iter().enumerate() {
                printer.write(if index > 0 { "," } else { "" });
                printer.newline();
                item(printer, next);
            }
        });
        self.newline();
        self.write(close);
    }

    fn resource_entry(&mut self, key: &[u8], value: &ResourceValue) {
        self.keyword_or_string(key);
        self.write(": ");
        match value {
            ResourceValue::Bool(value) => self.display(value),
            ResourceValue::String(bytes) => self.string(bytes),
            ResourceValue::Blob(blob) => self.blob(blob),
        }
    }

    fn blob(&mut self, blob: &Blob) {
        self.write("\"0x");
        self.hex(&if blob.bytes().is_empty() { 0 } else { blob.alignment() }.to_le_bytes());
        for piece in blob.bytes().chunks(BLOB_PIECE) {
            self.hex(piece);
            self.flush_if_full();
        }
        self.write("\"");
    }
}
