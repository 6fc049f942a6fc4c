//! Making and ending buffers.

use stratir::builtin::{AffineMapAttr, MemRefType, StridedLayoutAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::strides::has_identity_layout;
use super::{StoreOp, absorb_constants, check_alignment, check_same_element, check_same_space, dynamic_count};
use super::{ranked, replace_and_cast, require, result_names, skip_cast, with_shape};

/// How many values the layout needs at run time.
fn symbol_count(ty: MemRefType, context: &Context) -> usize {
    let Some(layout) = ty.layout(context) else { return 0 };
    match layout.cast::<StridedLayoutAttr>(context) {
        Some(strided) => dynamic_count(strided.strides(context)) + dynamic_count(&[strided.offset(context)]),
        None => layout.cast::<AffineMapAttr>(context).map_or(0, |map| map.value(context).symbol_count() as usize),
    }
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
            fn check(self, ir: &Ir) -> Result<(), &'static str> {
                let ty = ranked(self.memref(ir), ir);
                check_alignment(self.alignment(ir))?;
                require(self.dynamic_sizes(ir).len() == dynamic_count(ty.shape(ir)), "needs one size for each `?`")?;
                let symbols = self.symbol_operands(ir).len();
                require(symbols == symbol_count(ty, ir), "needs one value for each symbol of the layout")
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

impl Verify for ReallocOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (old, new) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let is_plain = |ty: MemRefType| ty.shape(ir).len() == 1 && has_identity_layout(ty, ir);
        let sizes = usize::from(self.dynamic_result_size(ir).is_some());
        require(is_plain(old) && is_plain(new), "needs memrefs of one dimension, with the identity layout")
            .and(check_same_space(old.into(), new.into(), ir))
            .and(check_same_element(old.into(), new.into(), ir))
            .and(require(sizes == dynamic_count(new.shape(ir)), "needs one size for each `?`"))
            .and(check_alignment(self.alignment(ir)))
            .map_err(|problem| self.error(ir, problem))
    }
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
        let agrees = exit.is_none_or(|exit| exit.values(ir).types().eq(self.outputs(ir).types()));
        require(agrees, "needs its body to return the types of its results").map_err(|problem| self.error(ir, problem))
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

fn inline_needless_scope(op: AllocaScopeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let block = op.body(ir).entry(ir).ok_or("it has no body")?;
    let never_allocates = |effects: Effects| effects.iter().all(|effect| effect.kind() != EffectKind::Allocate);
    let is_harmless =
        |inner: Op| inner.has_trait::<AutomaticAllocationScope>(ir) || inner.effects(ir).is_some_and(never_allocates);
    NoMatch::unless(block.ops(ir).all(is_harmless), "the body may allocate")?;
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
