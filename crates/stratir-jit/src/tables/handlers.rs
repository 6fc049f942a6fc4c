//! The table from which a personality function learns where a function catches what. It is the language-specific data
//! area that GCC defined, and that C++ and Rust both read.

use gimli::constants::{DW_EH_PE_indirect, DW_EH_PE_omit, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_uleb128};
use gimli::leb128::write::Leb128;
use hashbrown::HashMap;

/// The symbol of a type's description. `None` stands for every type.
pub(crate) type Caught = Option<usize>;

pub(crate) enum Clause {
    Catch(Caught),
    /// The pad is entered for an exception that is none of these.
    Filter(Vec<Caught>),
}

/// The table of one function, as it grows.
#[derive(Default)]
pub(crate) struct Handlers {
    /// Their numbers start at 1.
    types: Vec<Caught>,
    numbers: HashMap<Caught, u32>,
    filters: Vec<u8>,
    actions: Vec<u8>,
}

/// A finished table.
pub(crate) struct Table {
    pub(crate) personality: usize,
    pub(crate) bytes: Vec<u8>,
    /// Each of these offsets needs the distance to a word that holds the address of the symbol.
    pub(crate) types: Vec<(u64, usize)>,
}

fn unsigned(bytes: &mut Vec<u8>, value: impl Into<u64>) {
    bytes.extend(Leb128::unsigned(value.into()).bytes());
}

impl Handlers {
    /// The number by which a landing pad is told of this type.
    pub(crate) fn type_number(&mut self, caught: Caught) -> u32 {
        *self.numbers.entry(caught).or_insert_with(|| {
            self.types.push(caught);
            self.types.len() as u32
        })
    }

    /// Describes a landing pad, and gives the number by which a call refers to that. Zero is a pad that only cleans up.
    pub(crate) fn action(&mut self, clauses: Vec<Clause>, cleans_up: bool) -> u32 {
        if clauses.is_empty() {
            return 0;
        }
        let (first, count) = (self.actions.len() as u32 + 1, clauses.len() + usize::from(cleans_up));
        let mut selectors: Vec<_> = clauses.into_iter().map(|clause| self.selector(clause)).collect();
        selectors.resize(count, 0);
        for (index, selector) in selectors.into_iter().enumerate() {
            self.actions.extend(Leb128::signed(selector).bytes());
            // The distance from this byte to the next record, or zero at the last.
            self.actions.push((index + 1 < count).into());
        }
        first
    }

    fn selector(&mut self, clause: Clause) -> i64 {
        match clause {
            Clause::Catch(caught) => self.type_number(caught).into(),
            Clause::Filter(allowed) => {
                let selector = -1 - self.filters.len() as i64;
                for caught in allowed {
                    let number = self.type_number(caught);
                    unsigned(&mut self.filters, number);
                }
                self.filters.push(0);
                selector
            }
        }
    }

    /// `calls` has the return address, the landing pad and the action of each call that has a pad, in order.
    pub(crate) fn finish(self, personality: usize, calls: &[(u32, u32, u32)], code_size: u32) -> Table {
        // An exception from a call that is not listed ends the program, so the gaps are listed with no pad.
        let (mut sites, mut covered) = (Vec::new(), 0);
        let mut site = |start: u32, end: u32, pad: u32, action: u32| {
            if start < end {
                [start, end - start, pad, action].into_iter().for_each(|value| unsigned(&mut sites, value));
            }
        };
        for &(returned, pad, action) in calls {
            // The unwinder looks up the last byte of the call.
            site(covered, returned - 1, 0, 0);
            site(returned - 1, returned, pad, action);
            covered = returned;
        }
        site(covered, code_size, 0, 0);

        let mut middle = vec![DW_EH_PE_uleb128.0];
        unsigned(&mut middle, sites.len() as u64);
        middle.extend(sites.into_iter().chain(self.actions));
        // Pads count from the start of the function. The types lie in reverse before the filters.
        let mut bytes = vec![DW_EH_PE_omit.0, DW_EH_PE_indirect.0 | DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0];
        unsigned(&mut bytes, (middle.len() + 4 * self.types.len()) as u64);
        bytes.extend(middle);
        let mut types = Vec::new();
        for caught in self.types.into_iter().rev() {
            types.extend(caught.map(|symbol| (bytes.len() as u64, symbol)));
            bytes.extend([0; 4]);
        }
        bytes.extend(self.filters);
        Table { personality, bytes, types }
    }
}
