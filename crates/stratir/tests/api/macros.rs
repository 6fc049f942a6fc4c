//! Each kind of field, format and interface that the macros offer.

use stratir::builtin::{IntegerAttr, IntegerType, ModuleOp, StringAttr, TupleType};
use stratir::prelude::*;
use stratir::text::{PrintOptions, RegionStyle};
use stratir::{DialectId, Locations};

use crate::toy::{self, AddOp, Toy, assert_contains, catch, first, i32_type, int};

#[enumeration]
enum Rounding {
    Down,
    #[keyword = "even"]
    ToNearest,
}

#[flags(attribute = "m.access")]
enum Access {
    None = 0,
    Read = 1,
    Write = 2,
}

#[ty("m.array", format = "`<` $length `x` $element `>`", verify = check_array, implements(Size))]
struct ArrayType {
    length: u32,
    element: Type,
}

fn check_array(array: ArrayType, context: &Context) -> Result<(), String> {
    if array.length(context) == 0 { Err("an array needs an element".into()) } else { Ok(()) }
}

#[attribute("m.range", format = "`<` struct(params) `>`", implements(Span))]
struct RangeAttr {
    low: i64,
    high: i64,
    #[default(1)]
    step: i64,
}

#[op("m.lists", format = "`(` $many `)` (`if` $maybe^)? `[` $more `]` attr-dict `:` type($many) `->` type($outputs)")]
struct ListsOp {
    many: Vec<Operand>,
    maybe: Option<Operand<I32>>,
    more: Vec<Operand<I32>>,
    outputs: Vec<OpResult>,
}

#[op("m.results")]
struct ResultsOp {
    maybe: Option<OpResult>,
    many: Vec<OpResult>,
}

#[op("m.groups")]
struct GroupsOp {
    #[sizes = "sizes"]
    groups: Vec<Vec<Operand>>,
}

#[op("m.regions", traits(NoTerminator), format = "$head `cases` $cases attr-dict-with-keyword")]
struct RegionsOp {
    head: Region,
    cases: Vec<Region>,
}

#[op("m.jump", traits(Terminator), format = "$usual `[` $others `]` attr-dict")]
struct JumpOp {
    usual: Successor,
    others: Vec<Successor>,
}

#[op("m.clauses", format = "oilist(`round` $rounding | `access` $access | `strict` $strict | `on` $input) attr-dict")]
struct ClausesOp {
    input: Option<Operand<I32>>,
    rounding: Option<Property<Rounding>>,
    access: Option<Property<Access>>,
    strict: Property<Flag>,
    #[default(8)]
    align: Property<u32>,
}

#[op("m.hook", format = "custom<Typed>($input, type($input)) attr-dict")]
struct HookOp {
    input: Operand,
}

fn parse_typed(parser: &mut OpParser<'_, '_>) -> Result<(OperandName, Type)> {
    let ty = parser.ty()?;
    Ok((parser.operand()?, ty))
}

fn print_typed(printer: &mut OpPrinter<'_>, input: Value, ty: Type) {
    printer.ty(ty);
    printer.write(" ");
    printer.value(input);
}

#[op("m.by_hand", traits(NoTerminator), format = custom)]
struct ByHandOp {
    label: Property<StringAttr>,
    body: Region,
}

impl OpSyntax for ByHandOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let label = parser.symbol_name()?;
        parser.region(&[])?;
        parser.build(Self::build(label))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.symbol_name(self.label(ir));
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::FULL);
    }
}

#[op("m.head", implements(Cost), format = "$array attr-dict `:` type($array)")]
struct HeadOp {
    array: Operand<ArrayType>,
    #[type_from(array, element_of)]
    element: OpResult,
}

fn element_of(ty: Type, context: &Context) -> Option<Type> {
    Some(ty.cast::<ArrayType>(context)?.element(context))
}

#[op("m.pack", implements(InferResultTypes), format = "$parts attr-dict `:` type($parts)")]
struct PackOp {
    parts: Vec<Operand>,
    tuple: OpResult,
}

impl InferResultTypes for PackOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        Ok(vec![TupleType::new(context, input.operand_types().iter().copied()).into()])
    }
}

#[interface(op)]
trait Cost {
    fn cycles(self, _ir: &Ir) -> u32 {
        1
    }
}

impl Cost for HeadOp {}

#[interface(ty)]
trait Size {
    fn bits(self, context: &Context) -> Option<u32>;
}

impl Size for ArrayType {
    fn bits(self, context: &Context) -> Option<u32> {
        Some(self.length(context) * self.element(context).interface::<AnySize>(context)?.bits(context)?)
    }
}

#[interface(attribute)]
trait Span {
    fn span(self, context: &Context) -> i64;
}

impl Span for RangeAttr {
    fn span(self, context: &Context) -> i64 {
        self.high(context) - self.low(context)
    }
}

#[interface(dialect)]
trait Vendor {
    fn vendor(self) -> &'static str;
}

struct Macros;

impl Dialect for Macros {
    const NAME: &str = "m";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [ArrayType, RangeAttr, AccessAttr, ListsOp, ResultsOp, GroupsOp, RegionsOp, JumpOp]);
        register!(registry, [ClausesOp, HookOp, ByHandOp, HeadOp, PackOp]);
    }
}

fn context() -> Context {
    let mut context = toy::context();
    context.register::<Macros>();
    context
}

fn parse(ir: &mut Ir, body: &str) -> Result<ModuleOp> {
    ir.parse(&format!("toy.func @f {{\n^bb0(%arg0: i32, %arg1: !m.array<2 x i8>):\n{body}\ntoy.return\n}}"))
}

/// Checks that `body` prints as it was written, apart from white space, and survives the generic form.
#[track_caller]
fn round_trip<T: OpHandle>(body: &str) -> (Ir, T) {
    let mut ir = Ir::new(context());
    let module = parse(&mut ir, body).unwrap();
    let squeezed =
        |text: &str| text.lines().flat_map(|line| line.split("//").next()).collect::<String>().replace(' ', "");
    assert_contains(squeezed(&module.display(&ir).to_string()), &squeezed(body));
    let generic = module.display_with(&ir, PrintOptions::new().generic(true)).to_string();
    assert!(ir.parse(&generic).unwrap().is_equivalent(&ir, module, Locations::Ignore));
    let op = first(&ir, module);
    (ir, op)
}

#[track_caller]
fn refused(body: &str, message: &str) {
    assert_contains(parse(&mut Ir::new(context()), body).unwrap_err().message(), message);
}

fn shown(ir: &Ir, op: Op, name: &str) -> String {
    op.attribute(ir, name).unwrap().display(ir).to_string()
}

#[test]
fn optional_and_variadic_operands_keep_their_segment_sizes() {
    let (mut ir, op) = round_trip::<ListsOp>("%0:2 = m.lists(%arg0, %arg0) if %arg0[] : i32, i32 -> i8, i16");
    assert_eq!(shown(&ir, *op, "operandSegmentSizes"), "array<i32: 2, 1, 0>");
    let (x, rewriter) = (op.maybe(&ir).unwrap(), &mut Rewriter::new(&mut ir));
    op.set_maybe(rewriter, None);
    op.set_more(rewriter, [x; 3]);
    rewriter.append_operands(op, [x]);
    assert_eq!((op.many(rewriter).len(), op.maybe(rewriter), op.more_range(rewriter)), (2, None, 2..6));
    let built = rewriter.before(op).create(ListsOp::build([], [x], []).maybe(x));
    assert_eq!(shown(rewriter, *built, "operandSegmentSizes"), "array<i32: 0, 1, 1>");
    op.parent_op(rewriter).unwrap().verify(rewriter).unwrap();
}

#[test]
fn wrong_segment_sizes_are_errors() {
    for sizes in ["1, 1, 0", "0, 0, 0", "2, -1, 0", "1, 0"] {
        let op = format!(r#""m.lists"(%arg0) <{{operandSegmentSizes = array<i32: {sizes}>}}> : (i32) -> ()"#);
        refused(&op, "");
    }
    refused(r#""m.lists"(%arg0, %arg0) <{operandSegmentSizes = array<i32: 0, 2, 0>}> : (i32, i32) -> ()"#, "maybe");
}

#[test]
fn optional_and_variadic_results() {
    let (mut ir, op) =
        round_trip::<ResultsOp>(r#"%0 = "m.results"() <{resultSegmentSizes = array<i32: 0, 1>}> : () -> i8"#);
    assert_eq!((op.maybe(&ir), op.many(&ir).len()), (None, 1));
    let ty = i32_type(&ir);
    let built = Rewriter::new(&mut ir).before(op).create(ResultsOp::build([ty, ty]).maybe_type(ty));
    assert_eq!((built.maybe(&ir), built.many(&ir).len()), (Some(built.result_at(&ir, 0)), 2));
}

#[test]
fn groups_of_operands() {
    let (mut ir, op) =
        round_trip::<GroupsOp>(r#""m.groups"(%arg0, %arg0) <{sizes = array<i32: 0, 2>}> : (i32, i32) -> ()"#);
    assert!(op.groups(&ir).iter().map(ExactSizeIterator::len).eq([0, 2]));
    let x = op.operand(&ir, 0);
    op.set_groups(&mut Rewriter::new(&mut ir), vec![vec![x], vec![], vec![x, x]]);
    assert_eq!(shown(&ir, *op, "sizes"), "array<i32: 1, 0, 2>");
    refused(r#""m.groups"(%arg0) <{sizes = array<i32: 2>}> : (i32) -> ()"#, "sizes");
}

#[test]
fn variadic_regions_and_successors() {
    let (mut ir, op) = round_trip::<RegionsOp>("m.regions {\n} cases {\n}, {\n}");
    assert_eq!((op.head(&ir).index(&ir), op.cases(&ir).len()), (0, 2));
    assert_eq!(Rewriter::new(&mut ir).before(op).create(RegionsOp::build(3)).region_count(&ir), 4);
    let (ir, op) = round_trip::<JumpOp>("m.jump ^bb1[^bb1, ^bb1]\n^bb1:");
    assert_eq!(op.others(&ir), [op.usual(&ir); 2]);
}

#[test]
fn oilist_enums_flags_and_defaults() {
    let (ir, op) =
        round_trip::<ClausesOp>("m.clauses round even access <read|write> strict on %arg0 {align = 4 : i32}");
    assert_eq!((op.rounding(&ir), op.access(&ir)), (Some(Rounding::ToNearest), Some(Access::READ | Access::WRITE)));
    assert_eq!((op.strict(&ir), op.align(&ir)), (true, 4));
    assert_eq!([shown(&ir, *op, "rounding"), shown(&ir, *op, "access")], ["1 : i64", "#m.access<read|write>"]);

    let mut ir = Ir::new(context());
    let module = parse(&mut ir, "m.clauses strict round down").unwrap();
    let op = first::<ClausesOp>(&ir, module);
    assert_eq!((op.display(&ir).to_string().as_str(), op.align(&ir)), ("m.clauses round down strict", 8));
    refused("m.clauses strict strict", "given twice");
    refused("m.clauses round up", "even");
    refused(r#""m.clauses"() <{rounding = 2}> : () -> ()"#, "rounding");
}

#[test]
fn custom_hooks_and_custom_syntax() {
    round_trip::<HookOp>("m.hook i32 %arg0");
    refused("m.hook i64 %arg0", "i64");
    let (ir, op) = round_trip::<ByHandOp>("m.by_hand @label {\nm.hook i32 %arg0\n}");
    assert_eq!((op.label(&ir).as_str(&ir), op.body(&ir).ops(&ir).count()), ("label", 1));
}

#[test]
fn types_and_attributes() {
    let context = &context();
    let array = ArrayType::new(context, 4, i32_type(context));
    assert_eq!(context.parse_type("!m.array<4 x i32>").unwrap().cast(context), Some(array));
    assert!(ArrayType::try_new(context, 0, i32_type(context)).is_err());
    assert_contains(context.parse_type("!m.array<0 x i32>").unwrap_err(), "needs an element");
    assert_contains(context.parse_type("!m.aray<1 x i32>").unwrap_err(), "did you mean");

    let range = context.parse_attribute("#m.range<high = 5, low = -2>").unwrap();
    assert_eq!(range, RangeAttr::new(context, -2, 5, 1).into());
    assert_eq!(range.display(context).to_string(), "#m.range<low = -2, high = 5>");
    assert_contains(context.parse_attribute("#m.range<low = 1>").unwrap_err().message(), "high");
    refused("m.head %arg1 : i32", "found `i32`, since a `!m.array` belongs here");
}

#[test]
fn inferred_result_types() {
    let (mut ir, head) = round_trip::<HeadOp>("%0 = m.head %arg1 : <2 x i8>\n%1 = m.pack %arg0, %0 : i32, i8");
    let (element, rewriter) = (head.element(&ir), &mut Rewriter::new(&mut ir));
    let array = head.array(rewriter);
    assert!(rewriter.before(head).create(HeadOp::build(array)).element(rewriter).ty(rewriter).is_signless(rewriter, 8));
    let pack = rewriter.create(PackOp::build([element, element]));
    assert_eq!(pack.tuple(rewriter).ty(rewriter).display(rewriter).to_string(), "tuple<i8, i8>");
    assert_contains(catch(|| rewriter.create(HeadOp::build(element))).unwrap().message, "cannot be inferred");
    let gone = pack.tuple(rewriter);
    rewriter.erase(pack);
    assert_eq!(catch(|| rewriter.create(PackOp::build([gone]))).unwrap().file, file!());
    refused(r#"%0 = "m.head"(%arg1) : (!m.array<2 x i8>) -> i16"#, "i8");
    refused(r#"%0 = "m.pack"(%arg0) : (i32) -> i32"#, "tuple<i32>");
}

#[test]
fn interfaces_on_ops_types_and_attributes() {
    let (ir, head) = round_trip::<HeadOp>("%0 = m.head %arg1 : <2 x i8>");
    assert_eq!(head.interface::<AnyCost>(&ir).unwrap().cycles(&ir), 1);
    assert!(head.parent_op(&ir).unwrap().interface::<AnyCost>(&ir).is_none());
    assert_eq!(head.array(&ir).ty(&ir).interface::<AnySize>(&ir).unwrap().bits(&ir), None);
    assert_eq!(Attribute::from(RangeAttr::new(&ir, 2, 5, 1)).interface::<AnySpan>(&ir).unwrap().span(&ir), 3);
}

#[test]
fn models_are_attached_from_outside_to_one_context() {
    #[model(op, implements(Cost))]
    struct AddCost(AddOp);
    impl Cost for AddCost {
        fn cycles(self, ir: &Ir) -> u32 {
            self.0.operands(ir).len() as u32
        }
    }
    #[model(ty, implements(Size))]
    struct IntegerSize(IntegerType);
    impl Size for IntegerSize {
        fn bits(self, context: &Context) -> Option<u32> {
            Some(self.0.width(context))
        }
    }
    #[model(attribute, implements(Span))]
    struct IntegerSpan(IntegerAttr);
    impl Span for IntegerSpan {
        fn span(self, _: &Context) -> i64 {
            0
        }
    }
    #[model(dialect = Toy, implements(Vendor))]
    struct ToyVendor(DialectId);
    impl Vendor for ToyVendor {
        fn vendor(self) -> &'static str {
            "toys"
        }
    }
    let mut with_models = context();
    with_models.attach::<AddCost>().attach::<IntegerSize>().attach::<IntegerSpan>().attach::<ToyVendor>();
    for (context, attached) in [(with_models, true), (context(), false)] {
        let ir = &mut Ir::new(context);
        let module = parse(ir, "%0 = toy.add %arg0, %arg0 : i32").unwrap();
        let cost = first::<AddOp>(ir, module).interface::<AnyCost>(ir);
        assert_eq!(cost.map(|cost| cost.cycles(ir)), attached.then_some(2));
        assert_eq!(ArrayType::new(ir, 2, i32_type(ir)).bits(ir), attached.then_some(64));
        assert_eq!(Attribute::from(int(ir, 1)).interface::<AnySpan>(ir).map(|any| any.span(ir)), attached.then_some(0));
        let vendor = ir.dialect("toy").unwrap().interface::<AnyVendor>(ir);
        assert_eq!(vendor.map(AnyVendor::vendor), attached.then_some("toys"));
    }
    assert_contains(catch(|| _ = Context::new().attach::<AddCost>()).unwrap().message, "register");
}
