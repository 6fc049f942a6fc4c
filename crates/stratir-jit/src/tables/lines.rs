//! Which line of the source each instruction comes from, by the locations in the IR.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use stratir::builtin::{CallSiteLoc, FusedLoc, NameLoc, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{DiFileAttr, DiLexicalBlockAttr, DiLexicalBlockFileAttr, DiSubprogramAttr};

/// Locations may nest to any depth and share their parts, so the search in one stops after this many steps.
const MOST_STEPS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct File {
    pub(super) name: StringAttr,
    pub(super) directory: Option<StringAttr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub(super) file: File,
    pub(super) line: u32,
    pub(super) column: u32,
    /// The function whose source it is in, if the location says.
    pub(super) function: Option<StringAttr>,
}

/// A call whose callee was inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Inlined {
    /// The inlined call that this one was in.
    pub(super) outer: Option<u32>,
    pub(super) callee: StringAttr,
    pub(super) call: Position,
}

pub(super) struct Row {
    pub(super) offset: u32,
    pub(super) position: Position,
    pub(super) inlined: Option<u32>,
    location: Location,
}

/// The lines of one function.
#[derive(Default)]
pub(crate) struct Lines {
    /// Where the function itself is written.
    pub(super) start: Option<Position>,
    pub(super) rows: Vec<Row>,
    pub(super) inlined: Vec<Inlined>,
}

impl Lines {
    /// Each offset from which on the code has another location.
    pub(crate) fn locations(&self) -> impl Iterator<Item = (u32, Location)> {
        self.rows.iter().map(|row| (row.offset, row.location))
    }
}

/// Makes the [`Lines`] of a function.
pub(crate) struct Positions<'a> {
    context: &'a Context,
    lines: Lines,
    indices: HashMap<Inlined, u32>,
}

impl<'a> Positions<'a> {
    pub(crate) fn new(context: &'a Context, function: Location) -> Self {
        let mut this = Self { context, lines: Lines::default(), indices: HashMap::new() };
        this.lines.start = this.frames(function).first().copied();
        this.add(0, function);
        this
    }

    /// Says that the code from `offset` on has this location.
    pub(crate) fn add(&mut self, offset: u32, location: Location) {
        if self.lines.rows.last().is_some_and(|last| last.location == location) {
            return;
        }
        let frames = self.frames(location);
        let Some(&position) = frames.first() else { return };
        // A debugger can show an inlined call only by the name of its callee.
        let inlined = frames.windows(2).rev().fold(None, |outer, pair| match pair[0].function {
            Some(callee) => Some(self.index_of(Inlined { outer, callee, call: pair[1] })),
            None => outer,
        });
        self.lines.rows.pop_if(|last| last.offset == offset);
        self.lines.rows.push(Row { offset, position, inlined, location });
    }

    pub(crate) fn finish(self) -> Lines {
        self.lines
    }

    fn index_of(&mut self, call: Inlined) -> u32 {
        *self.indices.entry(call).or_insert_with(|| {
            self.lines.inlined.push(call);
            self.lines.inlined.len() as u32 - 1
        })
    }

    /// The position of a location, and then those of the calls that it was inlined through.
    fn frames(&self, location: Location) -> SmallVec<[Position; 4]> {
        let (context, mut frames) = (self.context, SmallVec::<[Position; 4]>::new());
        // Each comes with the file and the function that the locations around it have named.
        let mut pending: SmallVec<[_; 4]> = smallvec![(location, None, None)];
        for _ in 0..MOST_STEPS {
            let Some((location, file, function)) = pending.pop() else { break };
            if let Some(site) = location.cast::<CallSiteLoc>(context) {
                pending.extend([(site.caller(context), None, None), (site.callee(context), file, function)]);
            } else if let Some(named) = location.cast::<NameLoc>(context) {
                pending.push((named.child(context), file, function.or(Some(named.name(context)))));
            } else if let Some(fused) = location.cast::<FusedLoc>(context) {
                let (own_file, own_function) =
                    fused.metadata(context).map_or((None, None), |scope| self.describe(scope));
                // `-O` writes the callee's name around the location of a call that it has inlined.
                if let Some(callee) = fused.metadata(context).and_then(|name| name.cast::<SymbolRefAttr>(context))
                    && let Some(inlined) = frames.last_mut()
                {
                    inlined.function = Some(callee.root(context));
                }
                let first = fused.parts(context).iter().find(|&&part| part != Location::UNKNOWN);
                pending.extend(first.map(|&part| (part, own_file.or(file), own_function.or(function))));
            } else if let Some((name, line, column)) = location.find_place(context) {
                frames.push(Position { file: file.unwrap_or(File { name, directory: None }), line, column, function });
            }
        }
        frames
    }

    /// The file and the function of a scope of LLVM's debug information.
    fn describe(&self, mut scope: Attribute) -> (Option<File>, Option<StringAttr>) {
        let (context, mut file, mut function) = (self.context, None, None);
        for _ in 0..MOST_STEPS {
            if let Some(block) = scope.cast::<DiLexicalBlockAttr>(context) {
                (file, scope) = (file.or(block.file(context)), block.scope(context).into());
            } else if let Some(block) = scope.cast::<DiLexicalBlockFileAttr>(context) {
                (file, scope) = (file.or(block.file(context)), block.scope(context).into());
            } else {
                if let Some(subprogram) = scope.cast::<DiSubprogramAttr>(context) {
                    (file, function) = (file.or(subprogram.file(context)), subprogram.name(context));
                }
                break;
            }
        }
        (
            file.map(|file: DiFileAttr| File { name: file.name(context), directory: Some(file.directory(context)) }),
            function,
        )
    }
}
