//! The dialect that most tests use, and their helpers.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once};

use stratir::builtin::{IntegerAttr, IntegerType, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;

#[op("toy.const", traits(Pure, ConstantLike), implements(Fold), format = "attr-dict $value")]
pub struct ConstOp {
    value: Property<IntegerAttr>,
    #[same_type(value)]
    result: OpResult<AnyInteger>,
}

impl Fold for ConstOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

// A whole binary op: its handle, builder, verifier, syntax and fold.
#[op(
    "toy.add",
    traits(Pure, Commutative, SameOperandsAndResultType),
    implements(Fold),
    format = "$lhs `,` $rhs attr-dict `:` type($sum)"
)]
pub struct AddOp {
    lhs: Operand<AnyInteger>,
    rhs: Operand<AnyInteger>,
    sum: OpResult<AnyInteger>,
}

impl Fold for AddOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let rhs = ir.int(self.rhs(ir))?;
        if rhs.is_zero() {
            return Folded::to(self.lhs(ir));
        }
        Folded::to(IntegerAttr::new(ir, self.sum(ir).ty(ir), ir.int(self.lhs(ir))?.wrapping_add(&rhs)))
    }
}

#[op("toy.twice", traits(Pure), patterns(twice_to_add), format = "$input attr-dict")]
pub struct TwiceOp {
    input: Operand<I32>,
    result: OpResult<I32>,
}

fn twice_to_add(op: TwiceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let input = op.input(rewriter);
    rewriter.replace_with(op, AddOp::build(input, input));
    Ok(())
}

#[op("toy.load", implements(MemoryEffects), format = "$address attr-dict")]
pub struct LoadOp {
    address: Operand<I32>,
    result: OpResult<I32>,
}

impl MemoryEffects for LoadOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.address(ir));
    }
}

#[op("toy.func", traits(IsolatedFromAbove), format = "custom<Name>($sym_name) attr-dict-with-keyword $body")]
pub struct FuncOp {
    sym_name: Property<StringAttr>,
    body: Region,
}

fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    parser.symbol_name()
}

fn print_name(printer: &mut OpPrinter<'_>, name: StringAttr) {
    printer.symbol_name(name);
}

#[op("toy.return", traits(Terminator), format = "attr-dict ($values^ `:` type($values))?")]
pub struct ReturnOp {
    values: Vec<Operand>,
}

#[op("toy.call", implements(SymbolUser), format = "$callee attr-dict")]
pub struct CallOp {
    callee: Property<SymbolRefAttr>,
}

impl SymbolUser for CallOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        self.resolve_symbol(ir, self.callee(ir)).map(drop).ok_or_else(|| self.error(ir, "calls nothing"))
    }
}

#[op(
    "toy.scope",
    traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects),
    format = "$body attr-dict"
)]
pub struct ScopeOp {
    body: Region,
}

#[op("toy.yield", traits(Terminator, Pure, HasParent<ScopeOp>), format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    values: Vec<Operand>,
}

pub struct Toy;

impl Dialect for Toy {
    const NAME: &str = "toy";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [ConstOp, AddOp, TwiceOp, LoadOp, FuncOp, ReturnOp, CallOp, ScopeOp, YieldOp]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let state = OpState::new(context, stratir::OpKind::of::<ConstOp>());
        value.is::<IntegerAttr>(context).then(|| state.attribute(context, "value", value).result_types([ty]))
    }
}

pub fn context() -> Context {
    let mut context = Context::new();
    context.register::<Toy>().allow_unregistered_dialects(true);
    context
}

#[track_caller]
pub fn parse(text: &str) -> (Ir, ModuleOp) {
    let mut ir = Ir::new(context());
    let module = ir.parse(text).unwrap();
    (ir, module)
}

/// A module with the function `@f`, which takes `%x` and `%y`.
#[track_caller]
pub fn function(body: &str) -> (Ir, ModuleOp) {
    parse(&format!("toy.func @f {{\n^bb0(%x: i32, %y: i32):\n{body}\n}}"))
}

#[track_caller]
pub fn first<T: OpHandle>(ir: &Ir, root: impl Into<Op>) -> T {
    root.into().walk_of(ir).next().unwrap()
}

/// The names of the ops in the first function, without their dialects.
pub fn outline(ir: &Ir, module: ModuleOp) -> String {
    let ops = first::<FuncOp>(ir, module).body(ir).walk(ir);
    ops.map(|op| op.name(ir).split_once('.').unwrap().1).collect::<Vec<_>>().join(" ")
}

pub fn i32_type(context: &Context) -> Type {
    IntegerType::signless(context, 32).into()
}

pub fn int(context: &Context, value: i64) -> IntegerAttr {
    IntegerAttr::from_i64(context, i32_type(context), value)
}

/// Makes the context keep what is emitted.
pub fn record_diagnostics(context: &mut Context) -> Arc<Mutex<Vec<String>>> {
    let emitted = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&emitted);
    context.set_diagnostic_handler(move |diagnostic| sink.lock().unwrap().push(diagnostic.to_string()));
    emitted
}

#[derive(Debug, Default)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

/// How `work` panicked, if it did.
pub fn catch<R>(work: impl FnOnce() -> R) -> Option<Panic> {
    thread_local!(static PLACE: RefCell<(String, u32)> = RefCell::default());
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PLACE.set(info.location().map(|place| (place.file().into(), place.line())).unwrap_or_default());
            previous(info);
        }));
    });
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err()?;
    let message = payload.downcast_ref::<String>().cloned().or(payload.downcast_ref::<&str>().map(|&text| text.into()));
    let (file, line) = PLACE.take();
    Some(Panic { message: message.unwrap_or_default(), file, line })
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
