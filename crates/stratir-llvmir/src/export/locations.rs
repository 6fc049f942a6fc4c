//! Locations, and the debug records that depend on them.
//!
//! LLVM drops all of a module's debug information if any of it is invalid, so whatever would be is left out here.

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{CallSiteLoc, FusedLoc, NameLoc};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{DiExpressionAttr, DiLabelAttr, DiLocalVariableAttr, DiSubprogramAttr, FuncOp};

use super::debug_info::{expression, is_definition};
use super::metadata::Metadata;
use super::writer::push_number;

/// How many inlined calls a location keeps. Shared call sites can describe exponentially many.
const MOST_INLINED: u32 = 1000;

/// The nodes of a block or subprogram, and of the subprogram that it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub(super) node: u32,
    pub(super) subprogram: u32,
}

/// A `DILocation`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    node: u32,
    subprogram: u32,
    /// How many calls it is inlined through.
    depth: u32,
}

/// A location, the scope that it has unless it names one, and the node of the call that it is inlined at.
type Request = (Location, Option<u32>, Option<u32>);

#[derive(Default)]
pub(super) struct Locations {
    /// The subprogram of the function that is being written.
    function: Option<u32>,
    /// The subprograms that have a function. None can have two.
    attached: HashSet<u32>,
    /// These two are for the current function only.
    resolved: HashMap<Request, Option<Place>>,
    nodes: HashMap<(u32, u32, u32, Option<u32>), u32>,
}

impl Locations {
    pub(super) fn subprogram(&self) -> Option<u32> {
        self.function
    }
}

/// The subprogram that a function's location names.
pub(super) fn subprogram(ir: &Ir, function: FuncOp) -> Option<DiSubprogramAttr> {
    let (mut pending, mut seen) = (vec![function.location(ir)], HashSet::new());
    while let Some(location) = pending.pop() {
        if let Some(fused) = location.cast::<FusedLoc>(ir).filter(|_| seen.insert(location)) {
            match fused.metadata(ir).and_then(|metadata| metadata.cast(ir)) {
                None => pending.extend(fused.parts(ir).iter().rev()),
                found => return found,
            }
        }
        pending.extend(location.cast::<NameLoc>(ir).map(|name| name.child(ir)));
    }
    None
}

impl Metadata<'_> {
    /// Starts a function, and returns the node that it may be given.
    pub(super) fn enter(&mut self, subprogram: DiSubprogramAttr, has_body: bool) -> Option<u32> {
        let suits = is_definition(subprogram, self.ir) == has_body && !subprogram.is_rec_self(self.ir);
        let node = suits.then(|| self.debug_node(subprogram.into()))??;
        self.locations.function = Some(node).filter(|_| has_body && self.locations.attached.insert(node));
        if has_body { self.locations.function } else { Some(node) }
    }

    pub(super) fn leave(&mut self) {
        if self.locations.function.take().is_some() {
            let size = self.locations.resolved.len().min(1 << 10);
            self.locations.resolved = HashMap::with_capacity(size);
            self.locations.nodes = HashMap::with_capacity(size);
        }
    }

    pub(super) fn location(&mut self, location: Location) -> Option<u32> {
        self.place(location).map(|place| place.node)
    }

    pub(super) fn location_or_line_zero(&mut self, location: Location) -> Option<u32> {
        let function = self.locations.function?;
        self.location(location).or_else(|| Some(self.location_node(0, 0, function, None)))
    }

    /// The rest of a debug record's line, from its variable or label on.
    pub(super) fn record(
        &mut self,
        subject: Attribute,
        steps: Option<DiExpressionAttr>,
        location: Location,
    ) -> Option<String> {
        let (ir, place) = (self.ir, self.place(location)?);
        let scope = subject.cast::<DiLocalVariableAttr>(ir).map(|variable| variable.scope(ir));
        let scope = scope.or_else(|| Some(subject.cast::<DiLabelAttr>(ir)?.scope(ir)))?;
        self.local_scope(*scope).filter(|scope| scope.subprogram == place.subprogram)?;
        let mut text = String::with_capacity(64);
        text.push('!');
        push_number(&mut text, self.debug_node(subject)?);
        if let Some(steps) = steps {
            text.push_str(", ");
            expression(&mut text, steps, ir);
        }
        text.push_str(", !");
        push_number(&mut text, place.node);
        text.push_str(")\n");
        Some(text)
    }

    fn place(&mut self, location: Location) -> Option<Place> {
        let function = self.locations.function?;
        self.resolve(location, Some(Scope { node: function, subprogram: function }), None)
    }

    fn resolve(&mut self, location: Location, scope: Option<Scope>, call: Option<Place>) -> Option<Place> {
        if location == Location::UNKNOWN || call.is_some_and(|call| call.depth >= MOST_INLINED) {
            return None;
        }
        let request = (location, scope.map(|scope| scope.node), call.map(|call| call.node));
        if let Some(&place) = self.locations.resolved.get(&request) {
            return place;
        }
        let place = with_stack(|| self.resolve_anew(location, scope, call));
        self.locations.resolved.insert(request, place);
        place
    }

    fn resolve_anew(&mut self, location: Location, scope: Option<Scope>, call: Option<Place>) -> Option<Place> {
        let ir = self.ir;
        if let Some(fused) = location.cast::<FusedLoc>(ir) {
            let scope = fused.metadata(ir).and_then(|metadata| self.local_scope(metadata)).or(scope);
            fused.parts(ir).iter().find_map(|&part| match is_plain(part, ir) {
                true => self.resolve_anew(part, scope, call),
                false => self.resolve(part, scope, call),
            })
        } else if let Some(site) = location.cast::<CallSiteLoc>(ir) {
            let caller = self.resolve(site.caller(ir), scope, call).or(call)?;
            self.resolve(site.callee(ir), None, Some(caller)).or(Some(caller))
        } else if let Some(name) = location.cast::<NameLoc>(ir) {
            self.resolve(name.child(ir), scope, call)
        } else {
            let scope = scope.filter(|scope| call.is_some() || Some(scope.subprogram) == self.locations.function)?;
            let (_, line, column) = location.find_place(ir)?;
            let column = if column > u16::MAX.into() { 0 } else { column };
            let node = self.location_node(line, column, scope.node, call.map(|call| call.node));
            Some(Place { node, subprogram: scope.subprogram, depth: call.map_or(0, |call| call.depth + 1) })
        }
    }

    fn location_node(&mut self, line: u32, column: u32, scope: u32, call: Option<u32>) -> u32 {
        if let Some(&node) = self.locations.nodes.get(&(line, column, scope, call)) {
            return node;
        }
        let node = self.reserve();
        self.locations.nodes.insert((line, column, scope, call), node);
        let text = self.begin(node);
        let fields = [("!DILocation(line: ", line), (", column: ", column), (", scope: !", scope)];
        for (name, number) in fields.into_iter().chain(call.map(|call| (", inlinedAt: !", call))) {
            text.push_str(name);
            push_number(text, number);
        }
        text.push_str(")\n");
        node
    }
}

/// Whether a location holds no other, so that it is not worth remembering.
fn is_plain(location: Location, ir: &Ir) -> bool {
    location.cast::<FusedLoc>(ir).is_none()
        && location.cast::<CallSiteLoc>(ir).is_none()
        && location.cast::<NameLoc>(ir).is_none()
}
