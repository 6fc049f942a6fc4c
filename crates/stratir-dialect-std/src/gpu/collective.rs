//! What several threads do together. These ops depend on which threads reach them, so none is pure.

use stratir::builtin::{IntegerType, VectorType};
use stratir::prelude::*;
use stratir::type_constraint;

/// Waits until all threads of the block are here. What each wrote before is then visible to the others. Either all of
/// them must reach it, or none.
#[op("gpu.barrier", traits(Convergent), implements(MemoryEffects), format = "attr-dict")]
pub struct BarrierOp {}

impl MemoryEffects for BarrierOp {
    fn list_effects(self, _: &Ir, effects: &mut Effects) {
        effects.add_barrier();
    }
}

type_constraint! {
    /// What the lanes of a subgroup can exchange.
    pub LaneValue = "a signless integer or a float, or a fixed vector of them with one dimension", |ty, context| {
        let vector = ty.cast::<VectorType>(context);
        let row = vector.filter(|vector| vector.shape(context).len() == 1 && !vector.is_scalable(context));
        Either::<SignlessInteger, AnyFloat>::accepts(row.map_or(ty, |row| row.element_type(context)), context)
    };
}

/// Which lane a shuffle reads from.
#[enumeration(attribute = "gpu.shuffle_mode", format = "$value")]
pub enum ShuffleMode {
    /// `lane ^ offset`
    Xor = 0,
    /// `lane + offset`
    Down = 1,
    /// `lane - offset`
    Up = 2,
    /// `offset`
    Idx = 3,
}

/// Gives each lane the value of another. Exactly the first `width` lanes must reach it together.
#[op(
    "gpu.shuffle",
    traits(Convergent),
    implements(ValueNames),
    format = "$mode $value `,` $offset `,` $width attr-dict `:` type($value)"
)]
pub struct ShuffleOp {
    /// What this lane offers.
    value: Operand<LaneValue>,
    /// What selects the other lane.
    offset: Operand<I32>,
    /// How many lanes take part. It is the same in all of them.
    width: Operand<I32>,
    /// How `offset` selects the other lane.
    mode: Property<ShuffleMode>,
    /// What the other lane offered. It is unspecified unless `valid`.
    #[same_type(value)]
    result: OpResult<LaneValue>,
    /// Whether the other lane is one of the first `width`.
    valid: OpResult<I1>,
}

impl ValueNames for ShuffleOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.result(ir), "shuffleResult");
        hints.name(self.valid(ir), "valid");
    }
}

/// How a reduction combines two values. Each is the `arith` op of its name.
#[enumeration(attribute = "gpu.all_reduce_op", format = "$value")]
pub enum ReduceKind {
    Add = 0,
    Mul = 1,
    Minui = 2,
    Minsi = 3,
    Minnumf = 4,
    Maxui = 5,
    Maxsi = 6,
    Maxnumf = 7,
    And = 8,
    Or = 9,
    Xor = 10,
    Minimumf = 11,
    Maximumf = 12,
}

/// Combines the values of the lanes that reach it together, in any order, and gives each of them the result. A vector
/// is reduced element by element.
#[op("gpu.subgroup_reduce", traits(Convergent, SameOperandsAndResultType), implements(Verify, Fold), format = custom)]
pub struct SubgroupReduceOp {
    /// What this lane adds.
    value: Operand<LaneValue>,
    /// How values are combined.
    #[name = "op"]
    kind: Property<ReduceKind>,
    /// A promise that all lanes of the subgroup reach it together, or none.
    uniform: Property<Flag>,
    /// If there is one, each cluster of this many lanes is reduced by itself.
    cluster_size: Option<Property<u32>>,
    /// The distance between the lanes of a cluster.
    #[default(1)]
    cluster_stride: Property<u32>,
    /// The combination.
    result: OpResult<LaneValue>,
}

impl Verify for SubgroupReduceOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        use ReduceKind::*;
        let (kind, element) = (self.kind(ir), self.value(ir).ty(ir).element_or_self(ir));
        let wants_float = matches!(kind, Minnumf | Maxnumf | Minimumf | Maximumf);
        if !matches!(kind, Add | Mul) && wants_float == element.is::<IntegerType>(ir) {
            let (found, wanted) = (element.display(ir), if wants_float { "floats" } else { "integers" });
            return Err(
                self.error(ir, format_args!("cannot combine {found} by `{}`, which takes {wanted}", kind.keyword()))
            );
        }
        match (self.cluster_size(ir), self.cluster_stride(ir)) {
            (None, 1) => Ok(()),
            (None, _) => Err(self.error(ir, "has a cluster stride, and so needs a cluster size")),
            (Some(size), stride) if size.is_power_of_two() && stride.is_power_of_two() => Ok(()),
            (Some(size), stride) => Err(self.error(
                ir,
                format_args!("needs a cluster size and a stride that are powers of two, not {size} and {stride}"),
            )),
        }
    }
}

impl Fold for SubgroupReduceOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        (self.cluster_size(ir) == Some(1)).then(|| Folded::to(self.value(ir)))?
    }
}

/// Reads `key = 4`.
fn parse_setting(parser: &mut OpParser<'_, '_>, key: &str) -> Result<u32> {
    parser.expect(key)?;
    parser.expect("=")?;
    let ty = IntegerType::signless(parser.context(), 32);
    Ok(parser.int(ty.into())?.to_u64().unwrap_or_default() as u32)
}

impl OpSyntax for SubgroupReduceOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let kind = parser.peek_keyword().and_then(ReduceKind::from_keyword);
        let kind = kind.ok_or_else(|| parser.expected("a kind of reduction, such as `add`"))?;
        parser.keyword()?;
        let (value, uniform, mut size, mut stride) = (parser.operand()?, parser.eat("uniform"), None, None);
        if parser.eat("cluster") {
            parser.expect("(")?;
            size = Some(parse_setting(parser, "size")?);
            stride = parser.eat(",").then(|| parse_setting(parser, "stride")).transpose()?;
            parser.expect(")")?;
        }
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let (inputs, results) = parser.functional_type()?;
        let value = parser.resolve_all(&[value], &inputs)?[0];
        let builder = Self::build(value, kind).uniform(uniform).cluster_size(size).cluster_stride(stride.unwrap_or(1));
        let state = builder.into_state(parser.ir());
        parser.build(state.result_types(results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.display(format_args!("  {} ", self.kind(ir).keyword()));
        printer.value(self.value(ir));
        if self.uniform(ir) {
            printer.write(" uniform");
        }
        match (self.cluster_size(ir).map(u32::cast_signed), self.cluster_stride(ir).cast_signed()) {
            (Some(size), 1) => printer.display(format_args!(" cluster(size = {size})")),
            (Some(size), stride) => printer.display(format_args!(" cluster(size = {size}, stride = {stride})")),
            (None, _) => {}
        }
        printer.attribute_dictionary(self, &["op", "uniform", "cluster_size", "cluster_stride"]);
        printer.write(" : ");
        printer.functional_type(self.operands(ir).types(), self.results(ir).types());
    }
}
