//! The attributes, which are nearly all tables of entries.

use hashbrown::HashSet;
use stratir::Element;
use stratir::builtin::StringAttr;
use stratir::define::Parameter;
use stratir::prelude::*;

/// What an entry is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A type, such as `i64`.
    Type(Type),
    /// A property of the target, such as `"dlti.endianness"`.
    Name(StringAttr),
}

impl Key {
    pub(super) fn text(self, context: &Context) -> String {
        Printer::render(context, |printer| self.print(printer))
    }
}

impl Parameter for Key {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        if parser.at("\"") {
            Ok(Self::Name(StringAttr::new(parser.context(), parser.string()?)))
        } else if parser.at_type() {
            parser.ty().map(Self::Type)
        } else {
            Err(parser.expected("a type or a string"))
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        match *self {
            Self::Type(ty) => printer.ty(ty),
            Self::Name(name) => printer.string(name.bytes(printer.context())),
        }
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        match self {
            Self::Type(ty) => ty.visit(visitor),
            Self::Name(name) => name.visit(visitor),
        }
    }
}

/// `#dlti.dl_entry<i64, dense<64> : vector<2xi64>>`: a key and its value. In a table it is written `key = value`.
#[attribute("dlti.dl_entry")]
pub struct EntryAttr {
    /// What it is about.
    key: Key,
    /// What it says.
    value: Attribute,
}

/// `#dlti.function_pointer_alignment<32, function_dependent = true>`: how the addresses of functions are aligned.
#[attribute(
    "dlti.function_pointer_alignment",
    format = "`<` $alignment `,` `function_dependent` `=` $is_function_dependent `>`"
)]
pub struct FunctionPointerAlignmentAttr {
    /// The alignment in bits.
    alignment: u64,
    /// Whether a function's address also has the alignment that the function states.
    is_function_dependent: bool,
}

macro_rules! tables {
    ($($(#[$doc:meta])* $handle:ident = $name:literal, $check:ident;)*) => {$(
        $(#[$doc])*
        #[attribute($name, format = custom, verify = $check)]
        pub struct $handle {
            /// The entries, in the order of the text. Their keys are distinct.
            entries: Vec<EntryAttr>,
        }

        impl $handle {
            /// The value of one key.
            #[doc(alias = "query")]
            pub fn get(self, context: &Context, key: Key) -> Option<Attribute> {
                Some(self.entries(context).iter().find(|entry| entry.key(context) == key)?.value(context))
            }
        }

        impl ElementSyntax for $handle {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                let (start, entries) = (parser.position(), parser.list("<", ">", parse_entry)?);
                Self::try_new(parser.context(), entries).map_err(|problem| parser.error_at(start, problem))
            }

            fn print(self, printer: &mut Printer<'_>) {
                printer.list("<", ">", self.entries(printer.context()).iter().copied(), print_entry);
            }
        }
    )*};
}

tables! {
    /// `#dlti.dl_spec<index = 32, "dlti.endianness" = "big">`: a data layout. Its sizes and alignments are in bits.
    DataLayoutSpecAttr = "dlti.dl_spec", check_spec;
    /// `#dlti.map<"cache" = 4096>`: any facts about a target.
    MapAttr = "dlti.map", check_map;
    /// `#dlti.target_device_spec<"cores" = 8>`: facts about one device, by name.
    TargetDeviceSpecAttr = "dlti.target_device_spec", check_device;
    /// `#dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8>>`: the devices of a system, by name.
    TargetSystemSpecAttr = "dlti.target_system_spec", check_system;
}

fn parse_entry(parser: &mut Parser<'_>) -> Result<EntryAttr> {
    if parser.at("#") {
        return parser.attribute_as();
    }
    let key = Key::parse(parser)?;
    parser.expect("=")?;
    Ok(EntryAttr::new(parser.context(), key, parser.attribute()?))
}

fn print_entry(printer: &mut Printer<'_>, entry: EntryAttr) {
    let context = printer.context();
    entry.key(context).print(printer);
    printer.write(" = ");
    printer.attribute(entry.value(context));
}

fn check_distinct(entries: &[EntryAttr], context: &Context) -> Result<(), String> {
    let mut seen = HashSet::new();
    match entries.iter().map(|entry| entry.key(context)).find(|&key| !seen.insert(key)) {
        Some(key) => Err(format!("the key {} is given twice", key.text(context))),
        None => Ok(()),
    }
}

fn check_keys(entries: &[EntryAttr], context: &Context) -> Result<(), String> {
    if entries.iter().any(|entry| matches!(entry.key(context), Key::Name(name) if name.bytes(context).is_empty())) {
        return Err("a key cannot be the empty string".into());
    }
    check_distinct(entries, context)
}

fn check_named(entries: &[EntryAttr], context: &Context) -> Result<(), String> {
    if entries.is_empty() {
        Err("a system or device needs at least one entry".into())
    } else if entries.iter().any(|entry| matches!(entry.key(context), Key::Type(_))) {
        Err("the keys of a system or device are strings".into())
    } else {
        Ok(())
    }
}

fn check_spec(spec: DataLayoutSpecAttr, context: &Context) -> Result<(), String> {
    check_keys(spec.entries(context), context)
}

fn check_map(map: MapAttr, context: &Context) -> Result<(), String> {
    check_keys(map.entries(context), context)
}

fn check_device(device: TargetDeviceSpecAttr, context: &Context) -> Result<(), String> {
    check_named(device.entries(context), context)?;
    check_keys(device.entries(context), context)
}

fn check_system(system: TargetSystemSpecAttr, context: &Context) -> Result<(), String> {
    let entries = system.entries(context);
    check_named(entries, context)?;
    if !entries.iter().all(|entry| entry.value(context).is::<TargetDeviceSpecAttr>(context)) {
        return Err("each value in a system is a `#dlti.target_device_spec`".into());
    }
    check_distinct(entries, context)
}
