//! What an op can declare in `traits(...)`: facts that the framework relies on, and rules that the verifier checks.

use std::any::TypeId;
use std::marker::PhantomData;

use crate::diagnostic::counted;
use crate::{Ir, Op, OpHandle, OpKind, Result, Type};

/// The facts that the framework tests often.
pub(crate) mod flag {
    pub(crate) const UNREGISTERED: u32 = 1 << 0;
    pub(crate) const TERMINATOR: u32 = 1 << 1;
    pub(crate) const ISOLATED: u32 = 1 << 2;
    pub(crate) const SYMBOL_TABLE: u32 = 1 << 3;
    pub(crate) const SYMBOL: u32 = 1 << 4;
    pub(crate) const GRAPH_REGIONS: u32 = 1 << 5;
    pub(crate) const NO_TERMINATOR: u32 = 1 << 6;
    pub(crate) const SINGLE_BLOCK: u32 = 1 << 7;
    pub(crate) const COMMUTATIVE: u32 = 1 << 8;
    pub(crate) const CONSTANT: u32 = 1 << 9;
    pub(crate) const NO_EFFECTS: u32 = 1 << 10;
    pub(crate) const RECURSIVE_EFFECTS: u32 = 1 << 11;
    pub(crate) const SPECULATABLE: u32 = 1 << 12;
    pub(crate) const RECURSIVELY_SPECULATABLE: u32 = 1 << 13;
    pub(crate) const RETURN_LIKE: u32 = 1 << 14;
    pub(crate) const ALLOCATION_SCOPE: u32 = 1 << 15;
    pub(crate) const IDEMPOTENT: u32 = 1 << 16;
    pub(crate) const INVOLUTION: u32 = 1 << 17;
    pub(crate) const TIED_TO_PARENT: u32 = 1 << 29;
    pub(crate) const PINS_BLOCK: u32 = 1 << 18;
    pub(crate) const CONTEXT_FREE: u32 = 1 << 30;
    pub(crate) const CONVERGENT: u32 = 1 << 19;
    pub(crate) const RESTRICTS_OPERANDS: u32 = 1 << 24;
    pub(crate) const IN_DICTIONARY: u32 = 1 << 20;
    pub(crate) const AFFINE_SCOPE: u32 = 1 << 25;
}

/// A marker that ops list in `traits(...)`, and that [`Op::has_trait`] tests.
pub trait OpTrait: 'static {
    /// The rule that the verifier checks on each op that has the trait, once its fields are known to be right.
    const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = None;
    #[doc(hidden)]
    const FLAGS: u32 = 0;
    #[doc(hidden)]
    const IS_CONTEXT_FREE: bool = Self::VERIFY.is_none();
    #[doc(hidden)]
    const IMPLICIT_TERMINATOR: Option<fn() -> OpKind> = None;
}

#[doc(hidden)]
#[allow(missing_debug_implementations)]
pub struct TraitEntry {
    pub(crate) id: TypeId,
    pub(crate) flags: u32,
    pub(crate) verify: Option<fn(Op, &Ir) -> Result<()>>,
    pub(crate) is_context_free: bool,
    pub(crate) implicit_terminator: Option<fn() -> OpKind>,
}

impl TraitEntry {
    pub const fn of<T: OpTrait>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            flags: T::FLAGS,
            verify: T::VERIFY,
            is_context_free: T::IS_CONTEXT_FREE,
            implicit_terminator: T::IMPLICIT_TERMINATOR,
        }
    }
}

macro_rules! facts {
    ($($(#[$doc:meta])* $name:ident = $($flag:ident)|+;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl OpTrait for $name {
            const FLAGS: u32 = $(flag::$flag)|+;
        }
    )*};
}

facts! {
    /// The op ends a block.
    #[doc(alias = "IsTerminator")]
    Terminator = TERMINATOR;
    /// A terminator that passes its operands out of its region.
    ReturnLike = TERMINATOR | RETURN_LIKE;
    /// The op's regions use no value from outside. Passes can run on such ops, in parallel.
    #[doc(alias = "IsolatedFromAboveInterface")]
    IsolatedFromAbove = ISOLATED;
    /// The op has one region of one block, in which symbols have distinct names. See
    /// [`SymbolTable`](crate::SymbolTable).
    #[doc(alias = "SymbolTableInterface")]
    HoldsSymbols = SYMBOL_TABLE | SINGLE_BLOCK;
    /// The op is named by its `sym_name`, and sits in a symbol table.
    #[doc(alias = "SymbolOpInterface")]
    Symbol = SYMBOL;
    /// In the op's regions, a value may be used before it is defined.
    #[doc(alias = "RegionKindInterface", alias = "HasOnlyGraphRegion")]
    GraphRegions = GRAPH_REGIONS | SINGLE_BLOCK;
    /// The op's regions have at most one block, which needs no terminator.
    #[doc(alias = "NoTerminatorInterface")]
    NoTerminator = NO_TERMINATOR | SINGLE_BLOCK;
    /// Each of the op's regions has at most one block.
    #[doc(alias = "SingleBlockRegionInterface")]
    SingleBlock = SINGLE_BLOCK;
    /// The order of the operands does not matter. Folding moves constants last.
    Commutative = COMMUTATIVE;
    /// The op has no operands and one result, and always folds to a constant.
    ConstantLike = CONSTANT;
    /// The op neither reads nor changes anything, so it can be removed or merged. It may still trap.
    NoMemoryEffect = NO_EFFECTS;
    /// The op can run where it otherwise would not, since it neither traps nor has undefined behaviour.
    AlwaysSpeculatable = SPECULATABLE;
    /// [`NoMemoryEffect`] and [`AlwaysSpeculatable`].
    Pure = NO_EFFECTS | SPECULATABLE;
    /// The op's effects are those of the ops inside it.
    RecursiveMemoryEffects = RECURSIVE_EFFECTS;
    /// The op is speculatable if all the ops inside it are.
    RecursivelySpeculatable = RECURSIVELY_SPECULATABLE;
    /// Stack allocations inside the op end when it does.
    AutomaticAllocationScope = ALLOCATION_SCOPE;
    /// `op(op(x))` folds to `op(x)`, and `op(x, x)` to `x`.
    Idempotent = IDEMPOTENT;
    /// `op(op(x))` folds to `x`.
    Involution = INVOLUTION;
    /// The op gives its block an address, so the block is neither erased, even if no branch leads to it, nor copied.
    PinsBlock = PINS_BLOCK;
    /// What the op gives depends on the op that it is directly in, as with the counter of an implicit loop. It is
    /// neither moved into another region nor merged with an equal op of another block.
    TiedToParent = TIED_TO_PARENT;
    /// The op's hooks to parse, print and [verify](crate::interfaces::Verify) it look only at its text, properties
    /// and types: not at its place, its location, or which values it uses. Each then runs once for all the ops that
    /// are alike. An op with no such hooks gets this speed anyway. A model that is attached to the op is not held to
    /// this.
    ContextFree = CONTEXT_FREE;
    /// What the op does depends on which threads run it together, as with a barrier or a shuffle. Whatever its effects
    /// are, it is neither moved to where other threads would run it nor merged with an equal op, and nor is an op
    /// around it.
    Convergent = CONVERGENT;
    /// The op is valid only if its operands are defined in certain ways. Its dialect implements
    /// [`OperandRules`](crate::interfaces::OperandRules). Even if it is [`ContextFree`], its syntax may make one operand
    /// of a name that comes twice.
    RestrictsOperands = RESTRICTS_OPERANDS;
    /// Each index that is defined directly in the op's regions, or outside the op, is a symbol for the `affine` ops
    /// inside. Functions and modules are such scopes without this trait.
    AffineScope = AFFINE_SCOPE;
    /// The generic form and bytecode hold the op's properties and segment sizes in its attribute dictionary, as MLIR
    /// does for the ops of IRDL. In memory they are properties like any other.
    PropertiesInDictionary = IN_DICTIONARY;
}

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident $(<$count:ident>)? = $check:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name $(<const $count: usize>)? {}

        impl $(<const $count: usize>)? OpTrait for $name $(<$count>)? {
            const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = Some($check);
            const IS_CONTEXT_FREE: bool = true;
        }
    )*};
}

rules! {
    /// All operands and results have one type, so the text and the builder need give only one of them. Tensors may
    /// differ in which of their sizes are known.
    SameOperandsAndResultType = |op, ir| {
        all_agree(op, ir, all_types(op, ir), "operands and results", "type", crate::builtin::are_compatible)
    };
    /// All operands have one type, so the text need give only one of them.
    SameTypeOperands = |op, ir| all_agree(op, ir, op.operands(ir).types(), "operands", "type", |a, b, _| a == b);
    /// All results have one type.
    SameResultsType = |op, ir| all_agree(op, ir, op.results(ir).types(), "results", "type", |a, b, _| a == b);
    /// The operands and results are all scalars, or have shapes that can be equal.
    SameOperandsAndResultShape = |op, ir| {
        all_agree(op, ir, all_types(op, ir), "operands and results", "shape", crate::builtin::have_compatible_shapes)
    };
    /// The operands and results have one type, or are containers of it.
    SameOperandsAndResultElementType = |op, ir| {
        let elements = all_types(op, ir).map(|ty| ty.element_or_self(ir));
        all_agree(op, ir, elements, "operands and results", "element type", |a, b, _| a == b)
    };
    /// On vectors and tensors, the op applies to each element. A scalar operand applies to all of them.
    Elementwise = verify_elementwise;
    /// No region's entry block has arguments.
    NoRegionArguments = |op, ir| {
        let has_arguments = op.regions(ir).filter_map(|region| region.entry(ir)).any(|entry| !entry.arguments(ir).is_empty());
        if has_arguments { Err(op.error(ir, "cannot have a region with arguments")) } else { Ok(()) }
    };
    /// Exactly `N` operands.
    #[doc(alias = "NOpdsInterface")]
    NOperands<N> = |op, ir| check_count(op, ir, op.operands(ir).len(), N..=N, "operand");
    /// `N` operands or more.
    AtLeastNOperands<N> = |op, ir| check_count(op, ir, op.operands(ir).len(), N..=usize::MAX, "operand");
    /// `N` operands or fewer.
    #[doc(alias = "AtMostNOpdsInterface")]
    AtMostNOperands<N> = |op, ir| check_count(op, ir, op.operands(ir).len(), 0..=N, "operand");
    /// Exactly `N` results.
    #[doc(alias = "NResultsInterface", alias = "OneResultInterface")]
    NResults<N> = |op, ir| check_count(op, ir, op.results(ir).len(), N..=N, "result");
    /// `N` results or more.
    #[doc(alias = "AtLeastNResultsInterface")]
    AtLeastNResults<N> = |op, ir| check_count(op, ir, op.results(ir).len(), N..=usize::MAX, "result");
    /// `N` results or fewer.
    #[doc(alias = "AtMostNResultsInterface")]
    AtMostNResults<N> = |op, ir| check_count(op, ir, op.results(ir).len(), 0..=N, "result");
}

/// The op sits directly inside a `P`, or inside one of the other kinds given.
#[derive(Debug)]
pub struct HasParent<P, Q = P, R = P, S = P>(PhantomData<(P, Q, R, S)>);

impl<P: OpHandle, Q: OpHandle, R: OpHandle, S: OpHandle> OpTrait for HasParent<P, Q, R, S> {
    const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = Some(|op, ir| {
        let kinds = [OpKind::of::<P>(), OpKind::of::<Q>(), OpKind::of::<R>(), OpKind::of::<S>()];
        if op.parent_op(ir).is_some_and(|parent| kinds.contains(&parent.kind(ir))) {
            return Ok(());
        }
        let mut names = vec![P::NAME];
        names.extend([Q::NAME, R::NAME, S::NAME].into_iter().filter(|&name| name != P::NAME));
        Err(op.error(ir, format_args!("must be directly inside '{}'", names.join("' or '"))))
    });
}

/// Each region has at most one block, which ends in a `T`. The custom form leaves out a `T` with no operands.
#[derive(Debug)]
pub struct SingleBlockImplicitTerminator<T>(PhantomData<T>);

impl<T: OpHandle> OpTrait for SingleBlockImplicitTerminator<T> {
    const FLAGS: u32 = flag::SINGLE_BLOCK;
    const IMPLICIT_TERMINATOR: Option<fn() -> OpKind> = Some(OpKind::of::<T>);
    const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = Some(|op, ir| {
        let mut blocks = op.regions(ir).filter_map(|region| region.entry(ir));
        let Some(block) = blocks.find(|block| !block.last_op(ir).is_some_and(|last| last.is::<T>(ir))) else {
            return Ok(());
        };
        Err(match block.last_op(ir).filter(|_| block.terminator(ir).is_none()) {
            Some(last) => last.error(ir, "ends a block, but is not a terminator"),
            None => op.error(ir, format_args!("must end each region with '{}'", T::NAME)),
        })
    });
}

fn all_types(op: Op, ir: &Ir) -> impl Iterator<Item = Type> + Clone {
    op.operands(ir).types().chain(op.results(ir).types())
}

fn all_agree(
    op: Op,
    ir: &Ir,
    types: impl Iterator<Item = Type> + Clone,
    subjects: &str,
    aspect: &str,
    agree: fn(Type, Type, &crate::Context) -> bool,
) -> Result<()> {
    // Agreement is not transitive where sizes are unknown, so each distinct type meets every other.
    let mut distinct = smallvec::SmallVec::<[Type; 4]>::new();
    for ty in types {
        if distinct.contains(&ty) {
            continue;
        }
        if let Some(other) = distinct.iter().find(|&&other| !agree(other, ty, ir)) {
            let (other, ty) = (other.display(ir), ty.display(ir));
            return Err(
                op.error(ir, format_args!("needs the same {aspect} for all {subjects}, but has {other} and {ty}"))
            );
        }
        if !distinct.spilled() {
            distinct.push(ty);
        }
    }
    Ok(())
}

pub(crate) fn check_count(
    op: Op,
    ir: &Ir,
    count: usize,
    allowed: std::ops::RangeInclusive<usize>,
    noun: &str,
) -> Result<()> {
    let wanted = match (*allowed.start(), *allowed.end()) {
        _ if allowed.contains(&count) => return Ok(()),
        (least, most) if least == most => counted(least, noun),
        (least, _) if count < least => format!("at least {}", counted(least, noun)),
        (_, most) => format!("at most {}", counted(most, noun)),
    };
    Err(op.error(ir, format_args!("needs {wanted}, but has {count}")))
}

fn verify_elementwise(op: Op, ir: &Ir) -> Result<()> {
    let is_container = |ty: &Type| ty.is_vector_or_tensor(ir);
    let on_containers = op.operands(ir).types().any(|ty| is_container(&ty));
    if op.results(ir).types().any(|ty| is_container(&ty) != on_containers) {
        return Err(op.error(ir, "must have vectors or tensors as results exactly when an operand is one"));
    }
    if !on_containers {
        return Ok(());
    }
    all_agree(
        op,
        ir,
        all_types(op, ir).filter(is_container),
        "vectors and tensors",
        "kind and shape",
        |a, b, context| {
            a.kind_name(context) == b.kind_name(context) && crate::builtin::have_compatible_shapes(a, b, context)
        },
    )
}
