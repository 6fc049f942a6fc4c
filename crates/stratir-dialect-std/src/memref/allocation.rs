//! Making and ending buffers.

use stratir::Walk;
use stratir::builtin::{AffineMapAttr, MemRefType, StridedLayoutAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::checks::{Checked, check_alignment, check_count, check_identity_layout, check_same_element};
use super::checks::{check_same_space, check_sizes};
use super::{StoreOp, absorb_constants, dynamic_count, ranked, replace_and_cast, result_names, skip_cast, with_shape};

/// How many values the layout needs at run time.
fn symbol_count(ty: MemRefType, context: &Context) -> usize {
    let Some(layout) = ty.layout(context) else { return 0 };
    match layout.cast::<StridedLayoutAttr>(context) {
        Some(strided) => dynamic_count(strided.strides(context)) + dynamic_count(&[strided.offset(context)]),
        None => layout.cast::<AffineMapAttr>(context).map_or(0, |map| map.value(context).symbol_count() as usize),
    }
}

/// Checks the number of sizes and of symbols that an allocation is given.
pub(crate) fn check_allocation(context: &Context, ty: MemRefType, [sizes, symbols]: [usize; 2]) -> Checked {
    check_sizes(ty, context, sizes)?;
    check_count("one value for each symbol of the layout", symbol_count(ty, context), symbols)
}

macro_rules! allocation {
    ($(#[$doc:meta])* $op:ident = $name:literal, $absorb:ident, [$($interface:ident),*]) => {
        $(#[$doc])*
        #[op(
            $name,
            implements(Verify, MemoryEffects, ValueNames $(, $interface)*),
            patterns($absorb, erase_if_never_read),
            camel_case,
            format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)"
        )]
        pub struct $op {
            /// The size of each dimension that the type leaves open.
            #[default]
            dynamic_sizes: Vec<Operand<Index>>,
            /// The value of each symbol in the layout.
            #[default]
            symbol_operands: Vec<Operand<Index>>,
            /// The least alignment of the buffer, in bytes.
            alignment: Option<Property<u64>>,
            /// The buffer.
            memref: OpResult<MemRefType>,
        }

        impl $op {
            fn check(self, ir: &Ir) -> Checked {
                let counts = [self.dynamic_sizes(ir).len(), self.symbol_operands(ir).len()];
                check_alignment(self.alignment(ir)).and(check_allocation(ir, ranked(self.memref(ir), ir), counts))
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                effects.add(EffectKind::Allocate, self.memref(ir));
            }
        }

        fn $absorb(op: $op, rewriter: &mut Rewriter<'_>) -> Rewrite {
            let ir: &Ir = rewriter;
            let (ty, sizes) = (ranked(op.memref(ir), ir), op.dynamic_sizes(ir));
            let mut shape = ty.shape(ir).to_vec();
            let rest = absorb_constants(ir, &mut shape, sizes.clone(), 0);
            NoMatch::unless(rest.len() < sizes.len(), "no size is a constant")?;
            let builder = $op::build(with_shape(ty, ir, &shape).ok_or("the sizes are not valid")?)
                .dynamic_sizes(rest)
                .symbol_operands(op.symbol_operands(ir))
                .alignment(op.alignment(ir));
            replace_and_cast(rewriter, op, builder);
            Ok(())
        }
    };
}

allocation! {
    /// A new buffer on the heap, which lasts until it is given to [`DeallocOp`].
    AllocOp = "memref.alloc", absorb_heap_sizes, []
}

allocation! {
    /// A new buffer on the stack, which lasts until the nearest [`AutomaticAllocationScope`] around it ends.
    AllocaOp = "memref.alloca", absorb_stack_sizes, [PromotableAllocation, DestructurableAllocation]
}

result_names!(AllocOp: "alloc", AllocaOp: "alloca");

impl Verify for AllocOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Verify for AllocaOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let may_be_scope = |op: Op| op.has_trait::<AutomaticAllocationScope>(ir) || !op.kind(ir).is_registered(ir);
        if !self.ancestors(ir).any(may_be_scope) {
            return Err(self.error(ir, "must be inside a function, or another op that ends stack allocations"));
        }
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

fn erase_if_never_read(op: impl Into<Op>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let memref = op.result_at(ir, 0);
    let is_blind =
        |user: Op| user.is::<DeallocOp>(ir) || user.cast::<StoreOp>(ir).is_some_and(|store| store.value(ir) != memref);
    NoMatch::unless(memref.users(ir).all(is_blind), "the buffer may be read")?;
    let doomed: Vec<_> = memref.users(ir).chain([op]).collect();
    rewriter.erase_all(&doomed);
    Ok(())
}

/// Ends a heap buffer of one dimension, and gives one of another size that starts with as many of its elements as fit.
#[op(
    "memref.realloc",
    implements(Verify, MemoryEffects),
    patterns(free_instead_of_realloc),
    format = "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)"
)]
pub struct ReallocOp {
    /// The old buffer.
    source: Operand<MemRefType>,
    /// The new size, if the type leaves it open.
    dynamic_result_size: Option<Operand<Index>>,
    /// The least alignment of the new buffer, in bytes.
    alignment: Option<Property<u64>>,
    /// The new buffer.
    result: OpResult<MemRefType>,
}

impl ReallocOp {
    fn check(self, ir: &Ir) -> Checked {
        let (old, new) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        for ty in [old, new] {
            check_count("memrefs of one dimension", 1, ty.shape(ir).len())?;
            check_identity_layout(ty, ir)?;
        }
        check_same_space(old.into(), new.into(), ir)?;
        check_same_element(old.into(), new.into(), ir)?;
        check_sizes(new, ir, self.dynamic_result_size(ir).is_some().into())?;
        check_alignment(self.alignment(ir))
    }
}

impl Verify for ReallocOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

/// A new buffer that is only written and freed may as well not be made, but the old one must still end.
fn free_instead_of_realloc(op: ReallocOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = op.source(rewriter);
    NoMatch::unless(source != op.result(rewriter), "it depends on itself")?;
    erase_if_never_read(op, rewriter)?;
    rewriter.create(DeallocOp::build(source));
    Ok(())
}

impl MemoryEffects for ReallocOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.source(ir));
        effects.add(EffectKind::Free, self.source(ir));
        effects.add(EffectKind::Allocate, self.result(ir));
        effects.add(EffectKind::Write, self.result(ir));
    }
}

/// Ends a buffer. It is undefined behaviour unless that is a live one from [`AllocOp`] or [`ReallocOp`].
#[op("memref.dealloc", implements(MemoryEffects, Fold), format = "$memref attr-dict `:` type($memref)")]
pub struct DeallocOp {
    /// The buffer.
    memref: Operand<AnyMemRef>,
}

impl MemoryEffects for DeallocOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Free, self.memref(ir));
    }
}

impl Fold for DeallocOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 0)
    }
}

/// Runs its body once, and then ends the stack allocations that were made in it.
#[op(
    "memref.alloca_scope",
    traits(
        AutomaticAllocationScope,
        SingleBlockImplicitTerminator<AllocaScopeReturnOp>,
        RecursiveMemoryEffects,
        NoRegionArguments
    ),
    implements(Verify, RegionBranch, CarriesValues),
    patterns(inline_needless_scope),
    format = custom
)]
pub struct AllocaScopeOp {
    /// What the body returns.
    outputs: Vec<OpResult>,
    /// One block.
    body: Region,
}

impl Verify for AllocaScopeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let body = self.body(ir).entry(ir).ok_or_else(|| self.error(ir, "needs a block in its body"))?;
        let exit = body.last_op(ir).and_then(|last| last.cast::<AllocaScopeReturnOp>(ir));
        let Some(exit) = exit.filter(|exit| !exit.values(ir).types().eq(self.outputs(ir).types())) else {
            return Ok(());
        };
        let [wanted, given] = [self.outputs(ir), exit.values(ir)]
            .map(|values| Printer::render(ir, |printer| printer.types(values.types())));
        Err(self
            .error(ir, format_args!("needs its body to return the types of its results: ({wanted}), not ({given})")))
    }
}

impl RegionBranch for AllocaScopeOp {
    fn targets(self, _: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        vec![if source == Flow::Parent { Flow::Region(0) } else { Flow::Parent }]
    }
}

impl CarriesValues for AllocaScopeOp {}

impl OpSyntax for AllocaScopeOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let types = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
        parser.region_with_implicit_terminator(&[])?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(types))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let has_results = !self.outputs(ir).is_empty();
        if has_results {
            printer.list("  -> (", ")", self.outputs(ir).types(), |printer, ty| printer.ty(ty));
        }
        printer.write(if has_results { " " } else { "  " });
        printer.region(self.body(ir), RegionStyle::WITHOUT_ARGUMENTS.terminator(has_results));
        printer.attribute_dictionary(self, &[]);
    }
}

/// Whether an op in `block` may take stack memory that no scope inside it gives back. A loop is not trusted to: though it
/// ends what its trips allocate, MLIR's lowering of it frees nothing.
fn may_allocate(block: Block, ir: &Ir) -> bool {
    let never_allocates = |effects: Effects| effects.iter().all(|effect| effect.kind() != EffectKind::Allocate);
    let judge = |op: Op| {
        if op.is::<AllocaScopeOp>(ir) || op.is::<AllocOp>(ir) || op.is::<ReallocOp>(ir) {
            Walk::Skip
        } else if op.has_trait::<RecursiveMemoryEffects>(ir) && op.interface::<AnyMemoryEffects>(ir).is_none() {
            Walk::Advance
        } else if op.effects(ir).is_some_and(never_allocates) {
            Walk::Skip
        } else {
            Walk::Interrupt
        }
    };
    block.ops(ir).any(|op| op.visit(ir, judge) == Walk::Interrupt)
}

fn inline_needless_scope(op: AllocaScopeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let block = op.body(ir).entry(ir).ok_or("it has no body")?;
    NoMatch::unless(!may_allocate(block, ir), "the body may allocate")?;
    let exit = block.terminator(ir).ok_or("it has no terminator")?;
    let values = exit.operands(ir).to_vec();
    NoMatch::unless(values.iter().all(|value| value.defining_op(ir) != Some(op.into())), "it returns its own result")?;
    rewriter.erase(exit);
    rewriter.inline_block(block, InsertPoint::Before(op.into()), &[]);
    rewriter.replace(op, values);
    Ok(())
}

/// Ends the body of an [`AllocaScopeOp`].
#[op(
    "memref.alloca_scope.return",
    traits(HasParent<AllocaScopeOp>, Pure, ReturnLike),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct AllocaScopeReturnOp {
    /// The results of the scope.
    values: Vec<Operand>,
}
