//! The one string in which a definition keeps what only people need to know of it.
//!
//! It costs nothing until it is read. It has a record for the definition and then one for each field. Their items are
//! `documentation, format, traits, interfaces` and `sort, Rust name, name in the text, Rust type, documentation`.

const RECORD_END: char = '\u{1e}';
const ITEM_END: char = '\u{1f}';

pub(crate) struct Description<'a> {
    pub(crate) documentation: &'a str,
    /// It is `custom` for a syntax of the definition's own, and empty for none.
    pub(crate) format: &'a str,
    pub(crate) traits: &'a str,
    pub(crate) interfaces: &'a str,
    pub(crate) fields: Vec<FieldDescription<'a>>,
}

pub(crate) struct FieldDescription<'a> {
    pub(crate) sort: &'a str,
    pub(crate) rust_name: &'a str,
    pub(crate) name: &'a str,
    pub(crate) declared_as: &'a str,
    pub(crate) documentation: &'a str,
}

fn items<const N: usize>(record: &str) -> [&str; N] {
    let mut items = record.split(ITEM_END);
    std::array::from_fn(|_| items.next().unwrap_or_default())
}

impl<'a> Description<'a> {
    pub(crate) fn read(text: &'a str) -> Self {
        let mut records = text.split_terminator(RECORD_END);
        let [documentation, format, traits, interfaces] = items(records.next().unwrap_or_default());
        let field = |record| {
            let [sort, rust_name, name, declared_as, documentation] = items(record);
            FieldDescription { sort, rust_name, name, declared_as, documentation }
        };
        Self { documentation, format, traits, interfaces, fields: records.map(field).collect() }
    }
}

/// Writes the description of a definition that is loaded. The macros write their own.
pub(crate) struct DescriptionWriter(String);

impl DescriptionWriter {
    pub(crate) fn new(documentation: &str, format: &str, traits: &str) -> Self {
        let mut writer = Self(String::new());
        writer.record(&[documentation, format, traits]);
        writer
    }

    pub(crate) fn field(&mut self, sort: &str, name: &str, declared_as: &str) {
        self.record(&[sort, name, name, declared_as]);
    }

    fn record(&mut self, items: &[&str]) {
        for item in items {
            self.0 += &item.replace([RECORD_END, ITEM_END], " ");
            self.0.push(ITEM_END);
        }
        self.0.push(RECORD_END);
    }

    pub(crate) fn finish(self) -> String {
        self.0
    }
}
