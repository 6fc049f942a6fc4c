//! `ensure-debug-info-scope-on-llvm-func`

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{CallSiteLoc, DistinctAttr, FusedLoc, NameLoc, StringAttr, UnitAttr};
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir::with_stack;

use crate::llvm::{CallOp, DwarfCallingConvention, DwarfLanguage, FuncOp};
use crate::llvm::{DiCompileUnitAttr, DiEmissionKind, DiFileAttr, DiLexicalBlockFileAttr, DiNameTableKind};
use crate::llvm::{DiScopeAttr, DiSubprogramAttr, DiSubprogramFlags, DiSubroutineTypeAttr};

/// `ensure-debug-info-scope-on-llvm-func`: gives a subprogram to each `llvm.func` in a module that has none, so that the
/// locations of its ops become line tables in LLVM IR. Ops from other files get a scope that names their file.
///
/// Its option is `emission-kind`: `None`, `Full`, `LineTablesOnly` or `DebugDirectivesOnly`.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "DIScopeForLLVMFuncOp")]
pub struct EnsureDebugScopes {
    emission_kind: DiEmissionKind,
}

impl EnsureDebugScopes {
    /// The pass, for line tables only.
    pub fn new() -> Self {
        Self { emission_kind: DiEmissionKind::LineTablesOnly }
    }

    /// Sets how much the compile unit asks LLVM to write, if the pass has to make one.
    pub fn emission_kind(self, emission_kind: DiEmissionKind) -> Self {
        Self { emission_kind }
    }

    fn new_unit(self, ir: &Ir, module: Op) -> DiCompileUnitAttr {
        let path = path_of(ir, module.location(ir));
        let language = DwarfLanguage::from_keyword("DW_LANG_C").expect("DWARF has C");
        let (producer, names) = (Some(StringAttr::new(ir, "MLIR")), DiNameTableKind::default());
        DiCompileUnitAttr::new(
            ir,
            new_id(ir),
            language,
            file_at(ir, path),
            producer,
            true,
            self.emission_kind,
            names,
            None,
        )
    }
}

impl Default for EnsureDebugScopes {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for EnsureDebugScopes {
    fn name(&self) -> &'static str {
        "ensure-debug-info-scope-on-llvm-func"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        if let Some(kind) = options.get::<String>("emission-kind")? {
            self.emission_kind = DiEmissionKind::from_keyword(&kind).ok_or_else(|| {
                PipelineError::new(format_args!(
                    "`emission-kind` must be `None`, `Full`, `LineTablesOnly` or `DebugDirectivesOnly`, not `{kind}`"
                ))
            })?;
        }
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (ir, module): (&Ir, _) = (context, context.op());
        if !module.has_trait::<HoldsSymbols>(ir) {
            return Err(module.error(ir, format_args!("cannot take `{}`, which runs on a module", self.name())));
        }
        let unit = find_metadata(ir, module.location(ir)).unwrap_or_else(|| self.new_unit(ir, module));
        let functions: Vec<FuncOp> = module.walk_of(ir).collect();
        for function in functions {
            // The locations in a function that has debug information already have their scopes.
            if find_metadata::<DiSubprogramAttr>(context, function.location(context)).is_none() {
                describe(context, function, unit);
            }
            place_calls(context, function);
        }
        Ok(())
    }
}

fn describe(rewriter: &mut Rewriter<'_>, function: FuncOp, unit: DiCompileUnitAttr) {
    let (ir, location): (&Ir, _) = (rewriter, function.location(rewriter));
    let place = own_place(ir, location);
    let subprogram = new_subprogram(ir, function, unit, place);
    let mut scopes = Scopes { ir, subprogram, path: place.map(|place| place.0), inlined: HashMap::new() };
    let mut changes = vec![(Op::from(function), FusedLoc::new(ir, Some(subprogram.into()), [location]).into())];
    let mut scoped = HashMap::new();
    for op in function.walk(ir).filter(|&op| op != function.into()) {
        let old = op.location(ir);
        let new = *scoped.entry(old).or_insert_with(|| scopes.scoped(old));
        if new != old {
            changes.push((op, new));
        }
    }
    for (op, location) in changes {
        rewriter.set_op_location(op, location);
    }
}

/// A call between functions with debug information must have a location. Line 0 stands for none in particular.
fn place_calls(rewriter: &mut Rewriter<'_>, function: FuncOp) {
    let ir: &Ir = rewriter;
    let has_body = |callee: Op| callee.cast::<FuncOp>(ir).is_some_and(|callee| !callee.body(ir).is_empty(ir));
    let needs_place = |call: &CallOp| {
        call.location(ir) == Location::UNKNOWN
            && call.callee(ir).and_then(|name| call.lookup_symbol(ir, name)).is_some_and(has_body)
    };
    let calls: Vec<CallOp> = function.walk_of(ir).filter(needs_place).collect();
    let line_zero = Location::place(ir, path_of(ir, function.location(ir)), 0, 0);
    for call in calls {
        rewriter.set_op_location(call, line_zero);
    }
}

fn new_subprogram(
    ir: &Ir,
    function: FuncOp,
    unit: DiCompileUnitAttr,
    place: Option<(StringAttr, u32)>,
) -> DiSubprogramAttr {
    let (file, line) = place.map_or((unit.file(ir), 1), |(path, line)| (file_at(ir, path), line));
    let (id, unit, flags) = if function.body(ir).is_empty(ir) {
        (None, None, DiSubprogramFlags::OPTIMIZED)
    } else {
        (Some(new_id(ir)), Some(unit), DiSubprogramFlags::OPTIMIZED | DiSubprogramFlags::DEFINITION)
    };
    let ty = DiSubroutineTypeAttr::new(ir, DwarfCallingConvention::from_keyword("DW_CC_normal"), []);
    let (scope, name) = (Some(file.into()), Some(function.sym_name(ir)));
    DiSubprogramAttr::new(ir, None, false, id, unit, scope, name, name, Some(file), line, line, flags, Some(ty), [], [])
}

/// Gives scopes to the locations in one function.
struct Scopes<'a> {
    ir: &'a Ir,
    subprogram: DiSubprogramAttr,
    /// The file that the function is in.
    path: Option<StringAttr>,
    /// Call sites share their parts, so each is rewritten once.
    inlined: HashMap<(Location, DiScopeAttr), Location>,
}

impl Scopes<'_> {
    fn scoped(&mut self, location: Location) -> Location {
        let ir = self.ir;
        if let Some(site) = location.cast::<CallSiteLoc>(ir) {
            let callee = self.callee(site.callee(ir), self.subprogram.into());
            return CallSiteLoc::new(ir, callee, site.caller(ir)).into();
        }
        match own_place(ir, location) {
            Some((path, _)) if Some(path) != self.path => {
                let scope = DiLexicalBlockFileAttr::new(ir, self.subprogram.into(), Some(file_at(ir, path)), 0);
                FusedLoc::new(ir, Some(scope.into()), [location]).into()
            }
            _ => location,
        }
    }

    /// The callee's side of a call site. LLVM shows it only if it has a scope.
    fn callee(&mut self, location: Location, outer: DiScopeAttr) -> Location {
        let ir = self.ir;
        if let Some(&known) = self.inlined.get(&(location, outer)) {
            return known;
        }
        let site = location.cast::<CallSiteLoc>(ir);
        let Some((path, _)) = own_place(ir, site.map_or(location, |site| site.caller(ir))) else { return location };
        let scope = DiLexicalBlockFileAttr::new(ir, outer, Some(file_at(ir, path)), 0);
        let inner = site.map_or(location, |site| with_stack(|| self.callee(site.callee(ir), scope.into())));
        let scoped = FusedLoc::new(ir, Some(scope.into()), [inner]).into();
        self.inlined.insert((location, outer), scoped);
        scoped
    }
}

fn new_id(context: &Context) -> DistinctAttr {
    DistinctAttr::create(context, UnitAttr::new(context))
}

fn file_at(context: &Context, path: StringAttr) -> DiFileAttr {
    let path = path.bytes(context);
    let (directory, name) = match path.iter().rposition(|&byte| byte == b'/') {
        // The root directory keeps its slash.
        Some(slash) => (&path[..slash.max(1)], &path[slash + 1..]),
        None => (&[][..], path),
    };
    DiFileAttr::new(context, StringAttr::new(context, name), StringAttr::new(context, directory))
}

/// The first answer that `test` gives for `location` or a part of it. Of a call site only the caller is searched, since
/// the callee is in another function.
fn search<T>(context: &Context, location: Location, test: impl Fn(Location) -> Option<T>) -> Option<T> {
    let (mut pending, mut seen) = (vec![location], HashSet::new());
    while let Some(location) = pending.pop() {
        if !seen.insert(location) {
            continue;
        }
        if let Some(found) = test(location) {
            return Some(found);
        }
        pending.extend(location.cast::<CallSiteLoc>(context).map(|site| site.caller(context)));
        pending.extend(location.cast::<NameLoc>(context).map(|name| name.child(context)));
        pending.extend(location.cast::<FusedLoc>(context).iter().flat_map(|fused| fused.parts(context).iter().rev()));
    }
    None
}

/// The file and the line of a location.
fn own_place(context: &Context, location: Location) -> Option<(StringAttr, u32)> {
    search(context, location, |part| {
        let has_parts = part.cast::<CallSiteLoc>(context).is_some()
            || part.cast::<NameLoc>(context).is_some()
            || part.cast::<FusedLoc>(context).is_some();
        if has_parts { None } else { part.find_place(context).map(|(path, line, _)| (path, line)) }
    })
}

fn path_of(context: &Context, location: Location) -> StringAttr {
    own_place(context, location).map_or_else(|| StringAttr::new(context, "<unknown>"), |(path, _)| path)
}

fn find_metadata<T: stratir::AttrHandle>(context: &Context, location: Location) -> Option<T> {
    search(context, location, |part| part.cast::<FusedLoc>(context)?.metadata(context)?.cast(context))
}
