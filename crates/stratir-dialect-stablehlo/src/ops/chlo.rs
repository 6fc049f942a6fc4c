//! The ops of `chlo`.

use stratir::builtin::ElementsAttr;
use stratir::prelude::*;

use crate::syntax::forms;
use crate::syntax::regions::Scan;
use crate::verify::{elementwise as check, regions};
use crate::{ChloDirection, ChloOrder, ChloPrecision, RaggedDotAttr, expand};

unary! {
    register_unary forms::ARROW;
    /// The inverse cosine.
    AcosOp "chlo.acos" check::inexact;
    /// The inverse hyperbolic cosine.
    AcoshOp "chlo.acosh" check::inexact;
    /// The inverse sine.
    AsinOp "chlo.asin" check::inexact;
    /// The inverse hyperbolic sine.
    AsinhOp "chlo.asinh" check::inexact;
    /// The inverse tangent.
    AtanOp "chlo.atan" check::inexact;
    /// The inverse hyperbolic tangent.
    AtanhOp "chlo.atanh" check::inexact;
    /// The modified Bessel function of order 1, times `e^-abs(x)`.
    BesselI1eOp "chlo.bessel_i1e" check::float;
    /// The complex conjugate.
    ConjOp "chlo.conj" check::inexact;
    /// The hyperbolic cosine.
    CoshOp "chlo.cosh" check::inexact;
    /// The derivative of `lgamma`.
    DigammaOp "chlo.digamma" check::float;
    /// The error function.
    ErfOp "chlo.erf" check::float;
    /// The inverse of the error function.
    ErfInvOp "chlo.erf_inv" check::float;
    /// `1 - erf(x)`, exact for large arguments.
    ErfcOp "chlo.erfc" check::float;
    /// Whether it is infinite.
    IsInfOp "chlo.is_inf" check::float_test;
    /// Whether it is the negative infinity.
    IsNegInfOp "chlo.is_neg_inf" expand::check;
    /// Whether it is the positive infinity.
    IsPosInfOp "chlo.is_pos_inf" expand::check;
    /// What the inverse sine and cosine of a complex number share.
    AsinAcosKernelOp "chlo._asin_acos_kernel" check::only_complex;
    /// The logarithm of the magnitude of the gamma function.
    LgammaOp "chlo.lgamma" check::float;
    /// The hyperbolic sine.
    SinhOp "chlo.sinh" check::inexact;
    /// `x * x`.
    SquareOp "chlo.square" check::number;
    /// The tangent.
    TanOp "chlo.tan" check::inexact;
}

binary! {
    register_binary forms::ARROW;
    /// The high half of the product of integers.
    MulhiOp "chlo.mulhi" check::integer;
    /// The float next to the first, towards the second.
    NextAfterOp "chlo.next_after" check::float;
    /// The derivative of `digamma` whose order is the first, at the second.
    PolygammaOp "chlo.polygamma" check::float;
    /// Hurwitz's zeta function, whose exponent is the first.
    ZetaOp "chlo.zeta" check::float;
}

elementwise! {
    register_broadcasting {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The result's dimension for each of the lower rank's. By default they are the last.
        broadcast_dimensions: Option<Property<Vec<i64>>>,
        /// The result.
        result: OpResult,
    } forms::FUNCTIONAL;
    /// `add`, after broadcasting.
    BroadcastAddOp "chlo.broadcast_add" expand::check;
    /// `and`, after broadcasting.
    BroadcastAndOp "chlo.broadcast_and" expand::check;
    /// `atan2`, after broadcasting.
    BroadcastAtan2Op "chlo.broadcast_atan2" expand::check;
    /// `complex`, after broadcasting.
    BroadcastComplexOp "chlo.broadcast_complex" expand::check;
    /// `divide`, after broadcasting.
    BroadcastDivideOp "chlo.broadcast_divide" expand::check;
    /// `maximum`, after broadcasting.
    BroadcastMaximumOp "chlo.broadcast_maximum" expand::check;
    /// `minimum`, after broadcasting.
    BroadcastMinimumOp "chlo.broadcast_minimum" expand::check;
    /// `multiply`, after broadcasting.
    BroadcastMultiplyOp "chlo.broadcast_multiply" expand::check;
    /// `next_after`, after broadcasting.
    BroadcastNextAfterOp "chlo.broadcast_next_after" expand::check;
    /// `or`, after broadcasting.
    BroadcastOrOp "chlo.broadcast_or" expand::check;
    /// `polygamma`, after broadcasting.
    BroadcastPolygammaOp "chlo.broadcast_polygamma" expand::check;
    /// `power`, after broadcasting.
    BroadcastPowerOp "chlo.broadcast_power" expand::check;
    /// `remainder`, after broadcasting.
    BroadcastRemainderOp "chlo.broadcast_remainder" expand::check;
    /// `shift_left`, after broadcasting.
    BroadcastShiftLeftOp "chlo.broadcast_shift_left" expand::check;
    /// `shift_right_arithmetic`, after broadcasting.
    BroadcastShiftRightArithmeticOp "chlo.broadcast_shift_right_arithmetic" expand::check;
    /// `shift_right_logical`, after broadcasting.
    BroadcastShiftRightLogicalOp "chlo.broadcast_shift_right_logical" expand::check;
    /// `subtract`, after broadcasting.
    BroadcastSubtractOp "chlo.broadcast_subtract" expand::check;
    /// `xor`, after broadcasting.
    BroadcastXorOp "chlo.broadcast_xor" expand::check;
    /// `zeta`, after broadcasting.
    BroadcastZetaOp "chlo.broadcast_zeta" expand::check;
}

define! {
    register_custom [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// `compare`, after broadcasting.
    BroadcastCompareOp "chlo.broadcast_compare", expand::check, forms::FUNCTIONAL => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The result's dimension for each of the lower rank's. By default they are the last.
        broadcast_dimensions: Option<Property<Vec<i64>>>,
        /// The relation.
        comparison_direction: Property<ChloDirection>,
        /// The order, which by default is that of the type.
        compare_type: Option<Property<ChloOrder>>,
        /// The result.
        result: OpResult,
    }
    /// `select`, after broadcasting.
    BroadcastSelectOp "chlo.broadcast_select", expand::check, forms::FUNCTIONAL => {
        /// The choices.
        pred: Operand,
        /// What is taken where one is true.
        on_true: Operand,
        /// What is taken elsewhere.
        on_false: Operand,
        /// The result.
        result: OpResult,
    }
    /// The greatest elements along the last dimension, in descending order. Of equal ones the earlier comes first.
    TopKOp "chlo.top_k", regions::top_k, forms::TOP_K => {
        /// The tensor.
        input: Operand,
        /// How many are taken.
        k: Property<i64>,
        /// The elements.
        values: OpResult,
        /// Where they were.
        indices: OpResult,
    }
}

define! {
    register_generic [traits(Pure, ContextFree), implements(Verify)]
    /// One number, in the shape of a tensor.
    ConstantLikeOp "chlo.constant_like", expand::check => {
        /// The tensor.
        input: Operand,
        /// The number.
        value: Property<Attribute>,
        /// The result.
        result: OpResult,
    }
    /// A `dot_general` in which one dimension of the first factor is cut into groups.
    RaggedDotOp "chlo.ragged_dot", expand::check => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The size of each group.
        group_sizes: Operand,
        /// The roles of the dimensions.
        ragged_dot_dimension_numbers: Property<RaggedDotAttr>,
        /// The precision that is asked for each factor.
        precision_config: Option<Property<ArrayOf<ChloPrecision>>>,
        /// The result.
        result: OpResult,
    }
}

define! {
    register_constant [traits(Pure), implements(Verify), format = "attr-dict $value"]
    /// A constant tensor.
    ConstantOp "chlo.constant", |_| Ok(()) => {
        /// Its elements.
        value: Property<ElementsAttr>,
        /// The result.
        #[same_type(value)]
        result: OpResult,
    }
}

define! {
    register_scan [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify), format = custom]
    /// Runs its body on each slice of some tensors in turn, with values that each step hands to the next.
    ScanOp "chlo.scan", regions::scan, Scan => {
        /// The tensors.
        inputs: Vec<Operand>,
        /// What the first step is handed.
        inits: Vec<Operand>,
        /// The dimension that is gone along.
        dimension: Property<i64>,
        /// Its size.
        scan_dim_size: Option<Property<i64>>,
        /// Whether the last slice comes first.
        is_reverse: Option<Property<bool>>,
        /// A promise, which is not used.
        is_associative: Option<Property<bool>>,
        /// Tensors of the slices that the steps give.
        outputs: Vec<OpResult>,
        /// What the last step hands on.
        carries: Vec<OpResult>,
        /// Takes the slices and the handed values, and gives new ones of each.
        body: Region,
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    for register in [
        register_unary,
        register_binary,
        register_broadcasting,
        register_custom,
        register_generic,
        register_constant,
        register_scan,
    ] {
        register(registry);
    }
}
