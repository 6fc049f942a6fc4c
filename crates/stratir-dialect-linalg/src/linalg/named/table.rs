//! The table of named ops: for each its loops, its operands' indices and its body, as [`Row`] explains them.
//!
//! In a convolution, `n` counts images, `d`, `h` and `w` places, `c` the input's channels, `f` filters, `g` groups and
//! `m` the filters of one channel. An op's name lists the dimensions of its input and then of its filter.

use stratir::OpKind;
use stratir::builtin::{AffineMapAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::support::Checked;
use stratir_dialect_tensor::interfaces::{DestinationStyle, Iteration, Structured};

use super::define::{named_op, named_ops};
use super::{Row, Steps, check_steps};
use crate::linalg::body::Body::Function;
use crate::linalg::body::{Body, Named};
use crate::linalg::structured::{TensorOrMemRef, structured_op};
use crate::linalg::syntax::print_named;
use crate::linalg::{ElementwiseKind as Kind, TypeFn};

const PRODUCT: Body = Body::Product(TypeFn::CastSigned);
const QUANTIZED: Body = Body::QuantizedProduct;
const SUM: Body = Body::Pool(Kind::Add, TypeFn::CastSigned);
const MAX: Body = Body::Pool(Kind::MaxSigned, TypeFn::CastSigned);
const MIN: Body = Body::Pool(Kind::MinSigned, TypeFn::CastSigned);
const MAX_UNSIGNED: Body = Body::Pool(Kind::MaxUnsigned, TypeFn::CastUnsigned);
const MIN_UNSIGNED: Body = Body::Pool(Kind::MinUnsigned, TypeFn::CastUnsigned);

named_ops! {
    [cast] {
        /// Copies each element, and converts it to the type of the destination's.
        CopyOp "linalg.copy" "" "" Body::Convert(TypeFn::CastSigned);
    }

    [] {
        /// Gives each element one value.
        FillOp "linalg.fill" "" "" Body::Move;
        /// Fills a matrix with pseudo-random numbers, from two `f64` bounds and an `i32` seed.
        FillRng2DOp "linalg.fill_rng_2d" "mn" ",,, m n" Body::Random;

        /// `e` to the power of each element.
        ExpOp "linalg.exp" "" "" Function(Kind::Exp);
        /// The natural logarithm of each element.
        LogOp "linalg.log" "" "" Function(Kind::Log);
        /// The magnitude of each float.
        AbsOp "linalg.abs" "" "" Function(Kind::Abs);
        /// Each element, rounded up.
        CeilOp "linalg.ceil" "" "" Function(Kind::Ceil);
        /// Each element, rounded down.
        FloorOp "linalg.floor" "" "" Function(Kind::Floor);
        /// The opposite of each float.
        NegFOp "linalg.negf" "" "" Function(Kind::Negf);
        /// One divided by each float.
        ReciprocalOp "linalg.reciprocal" "" "" Function(Kind::Reciprocal);
        /// Each element, rounded to the nearest integer with ties away from zero.
        RoundOp "linalg.round" "" "" Function(Kind::Round);
        /// The square root of each element.
        SqrtOp "linalg.sqrt" "" "" Function(Kind::Sqrt);
        /// One divided by the square root of each element.
        RsqrtOp "linalg.rsqrt" "" "" Function(Kind::Rsqrt);
        /// The square of each float.
        SquareOp "linalg.square" "" "" Function(Kind::Square);
        /// The hyperbolic tangent of each element.
        TanhOp "linalg.tanh" "" "" Function(Kind::Tanh);
        /// The error function of each element.
        ErfOp "linalg.erf" "" "" Function(Kind::Erf);
        /// The sum of each pair of elements.
        AddOp "linalg.add" "" "" Function(Kind::Add);
        /// The difference of each pair of elements.
        SubOp "linalg.sub" "" "" Function(Kind::Sub);
        /// The product of each pair of elements.
        MulOp "linalg.mul" "" "" Function(Kind::Mul);
        /// The quotient of each pair of elements. Integers are signed.
        DivOp "linalg.div" "" "" Function(Kind::Div);
        /// The quotient of each pair of unsigned integers.
        DivUnsignedOp "linalg.div_unsigned" "" "" Function(Kind::DivUnsigned);
        /// The greater of each pair of elements. Integers are signed.
        MaxOp "linalg.max" "" "" Function(Kind::MaxSigned);
        /// The lesser of each pair of elements. Integers are signed.
        MinOp "linalg.min" "" "" Function(Kind::MinSigned);
        /// Each float to the power of another.
        PowFOp "linalg.powf" "" "" Function(Kind::Powf);
        /// The second input's element where the first's is true, and elsewhere the third's.
        SelectOp "linalg.select" "" "" Function(Kind::Select);

        /// Adds the inner product of two vectors.
        DotOp "linalg.dot" "K" "K, K," PRODUCT;
        /// Adds the product of a matrix and a vector.
        MatvecOp "linalg.matvec" "mK" "m K, K, m" PRODUCT;
        /// Adds the product of a vector and a matrix.
        VecmatOp "linalg.vecmat" "nK" "K, K n, n" PRODUCT;
        /// Adds the product of each matrix and its vector.
        BatchMatvecOp "linalg.batch_matvec" "bmK" "b m K, b K, b m" PRODUCT;
        /// Adds the product of each vector and its matrix.
        BatchVecmatOp "linalg.batch_vecmat" "bnK" "b K, b K n, b n" PRODUCT;
        /// Adds the product of a matrix and the transpose of another. All are stored in tiles.
        Mmt4DOp "linalg.mmt4d" "mnKijL" "m K i L, n K j L, m n i j" PRODUCT;
        /// As [`Mmt4DOp`], for each matrix of a batch.
        BatchMmt4DOp "linalg.batch_mmt4d" "bmnKijL" "b m K i L, b n K j L, b m n i j" PRODUCT;
        /// Adds the product of two matrices, less their zero points.
        QuantizedMatmulOp "linalg.quantized_matmul" "mnK" "m K, K n,,, m n" QUANTIZED;
        /// As [`QuantizedMatmulOp`], for each matrix of a batch.
        QuantizedBatchMatmulOp "linalg.quantized_batch_matmul" "bmnK" "b m K, b K n,,, b m n" QUANTIZED;

        /// A convolution in one dimension, with no channels.
        Conv1DOp "linalg.conv_1d" "wW" "w+W, W, w" PRODUCT;
        /// A convolution in two dimensions, with no channels.
        Conv2DOp "linalg.conv_2d" "hwHW" "h+H w+W, H W, h w" PRODUCT;
        /// A convolution in three dimensions, with no channels.
        Conv3DOp "linalg.conv_3d" "dhwDHW" "d+D h+H w+W, D H W, d h w" PRODUCT;
    }

    [window 1] {
        /// A convolution with channels last.
        Conv1DNwcWcfOp "linalg.conv_1d_nwc_wcf" "nwfWC" "n w+W C, W C f, n w f" PRODUCT;
        /// A convolution with channels first.
        Conv1DNcwFcwOp "linalg.conv_1d_ncw_fcw" "nfwCW" "n C w+W, f C W, n f w" PRODUCT;
        /// A convolution of each channel by itself, with channels last.
        DepthwiseConv1DNwcWcOp "linalg.depthwise_conv_1d_nwc_wc" "nwcW" "n w+W c, W c, n w c" PRODUCT;
        /// A convolution of each channel by itself, with channels first.
        DepthwiseConv1DNcwCwOp "linalg.depthwise_conv_1d_ncw_cw" "nwcW" "n c w+W, c W, n c w" PRODUCT;
        /// Several convolutions of each channel by itself.
        DepthwiseConv1DNwcWcmOp "linalg.depthwise_conv_1d_nwc_wcm" "nwcmW" "n w+W c, W c m, n w c m" PRODUCT;

        /// The sum of each window, with channels last.
        PoolingNwcSumOp "linalg.pooling_nwc_sum" "nwcW" "n w+W c, W, n w c" SUM;
        /// The maximum of each window, with channels last.
        PoolingNwcMaxOp "linalg.pooling_nwc_max" "nwcW" "n w+W c, W, n w c" MAX;
        /// The minimum of each window, with channels last.
        PoolingNwcMinOp "linalg.pooling_nwc_min" "nwcW" "n w+W c, W, n w c" MIN;
        /// The unsigned maximum of each window.
        PoolingNwcMaxUnsignedOp "linalg.pooling_nwc_max_unsigned" "nwcW" "n w+W c, W, n w c" MAX_UNSIGNED;
        /// The unsigned minimum of each window.
        PoolingNwcMinUnsignedOp "linalg.pooling_nwc_min_unsigned" "nwcW" "n w+W c, W, n w c" MIN_UNSIGNED;
        /// The sum of each window, with channels first.
        PoolingNcwSumOp "linalg.pooling_ncw_sum" "ncwW" "n c w+W, W, n c w" SUM;
        /// The maximum of each window, with channels first.
        PoolingNcwMaxOp "linalg.pooling_ncw_max" "ncwW" "n c w+W, W, n c w" MAX;
    }

    [window 2] {
        /// A convolution with channels last.
        Conv2DNhwcHwcfOp "linalg.conv_2d_nhwc_hwcf" "nhwfHWC" "n h+H w+W C, H W C f, n h w f" PRODUCT;
        /// As [`Conv2DNhwcHwcfOp`], with zero points.
        Conv2DNhwcHwcfQOp "linalg.conv_2d_nhwc_hwcf_q" "nhwfHWC" "n h+H w+W C, H W C f,,, n h w f" QUANTIZED;
        /// A convolution with channels last, and filters first.
        Conv2DNhwcFhwcOp "linalg.conv_2d_nhwc_fhwc" "nhwfHWC" "n h+H w+W C, f H W C, n h w f" PRODUCT;
        /// As [`Conv2DNhwcFhwcOp`], with zero points.
        Conv2DNhwcFhwcQOp "linalg.conv_2d_nhwc_fhwc_q" "nhwfHWC" "n h+H w+W C, f H W C,,, n h w f" QUANTIZED;
        /// A convolution with channels first.
        Conv2DNchwFchwOp "linalg.conv_2d_nchw_fchw" "nfhwCHW" "n C h+H w+W, f C H W, n f h w" PRODUCT;
        /// As [`Conv2DNchwFchwOp`], with zero points.
        Conv2DNchwFchwQOp "linalg.conv_2d_nchw_fchw_q" "nfhwCHW" "n C h+H w+W, f C H W,,, n f h w" QUANTIZED;
        /// A convolution of each group of channels, with filters first.
        Conv2DNgchwFgchwOp "linalg.conv_2d_ngchw_fgchw" "ngfhwCHW" "n g C h+H w+W, f g C H W, n g f h w" PRODUCT;
        /// A convolution of each group of channels, with channels first.
        Conv2DNgchwGfchwOp "linalg.conv_2d_ngchw_gfchw" "ngfhwCHW" "n g C h+H w+W, g f C H W, n g f h w" PRODUCT;
        /// As [`Conv2DNgchwGfchwOp`], with zero points.
        Conv2DNgchwGfchwQOp "linalg.conv_2d_ngchw_gfchw_q" "ngfhwCHW" "n g C h+H w+W, g f C H W,,, n g f h w" QUANTIZED;
        /// A convolution of each group of channels, with channels last.
        Conv2DNhwgcGfhwcOp "linalg.conv_2d_nhwgc_gfhwc" "nhwgfHWC" "n h+H w+W g C, g f H W C, n h w g f" PRODUCT;
        /// As [`Conv2DNhwgcGfhwcOp`], with zero points.
        Conv2DNhwgcGfhwcQOp "linalg.conv_2d_nhwgc_gfhwc_q" "nhwgfHWC" "n h+H w+W g C, g f H W C,,, n h w g f" QUANTIZED;

        /// A convolution of each channel by itself, with channels last.
        DepthwiseConv2DNhwcHwcOp "linalg.depthwise_conv_2d_nhwc_hwc" "nhwcHW" "n h+H w+W c, H W c, n h w c" PRODUCT;
        /// As [`DepthwiseConv2DNhwcHwcOp`], with zero points.
        DepthwiseConv2DNhwcHwcQOp "linalg.depthwise_conv_2d_nhwc_hwc_q"
            "nhwcHW" "n h+H w+W c, H W c,,, n h w c" QUANTIZED;
        /// A convolution of each channel by itself, with channels first.
        DepthwiseConv2DNchwChwOp "linalg.depthwise_conv_2d_nchw_chw" "nhwcHW" "n c h+H w+W, c H W, n c h w" PRODUCT;
        /// Several convolutions of each channel by itself.
        DepthwiseConv2DNhwcHwcmOp "linalg.depthwise_conv_2d_nhwc_hwcm"
            "nhwcmHW" "n h+H w+W c, H W c m, n h w c m" PRODUCT;
        /// As [`DepthwiseConv2DNhwcHwcmOp`], with zero points.
        DepthwiseConv2DNhwcHwcmQOp "linalg.depthwise_conv_2d_nhwc_hwcm_q"
            "nhwcmHW" "n h+H w+W c, H W c m,,, n h w c m" QUANTIZED;

        /// The sum of each window, with channels last.
        PoolingNhwcSumOp "linalg.pooling_nhwc_sum" "nhwcHW" "n h+H w+W c, H W, n h w c" SUM;
        /// The maximum of each window, with channels last.
        PoolingNhwcMaxOp "linalg.pooling_nhwc_max" "nhwcHW" "n h+H w+W c, H W, n h w c" MAX;
        /// The minimum of each window, with channels last.
        PoolingNhwcMinOp "linalg.pooling_nhwc_min" "nhwcHW" "n h+H w+W c, H W, n h w c" MIN;
        /// The unsigned maximum of each window.
        PoolingNhwcMaxUnsignedOp "linalg.pooling_nhwc_max_unsigned" "nhwcHW" "n h+H w+W c, H W, n h w c" MAX_UNSIGNED;
        /// The unsigned minimum of each window.
        PoolingNhwcMinUnsignedOp "linalg.pooling_nhwc_min_unsigned" "nhwcHW" "n h+H w+W c, H W, n h w c" MIN_UNSIGNED;
        /// The sum of each window, with channels first.
        PoolingNchwSumOp "linalg.pooling_nchw_sum" "nchwHW" "n c h+H w+W, H W, n c h w" SUM;
        /// The maximum of each window, with channels first.
        PoolingNchwMaxOp "linalg.pooling_nchw_max" "nchwHW" "n c h+H w+W, H W, n c h w" MAX;
    }

    [window 3] {
        /// A convolution with channels last.
        Conv3DNdhwcDhwcfOp "linalg.conv_3d_ndhwc_dhwcf" "ndhwfDHWC" "n d+D h+H w+W C, D H W C f, n d h w f" PRODUCT;
        /// As [`Conv3DNdhwcDhwcfOp`], with zero points.
        Conv3DNdhwcDhwcfQOp "linalg.conv_3d_ndhwc_dhwcf_q"
            "ndhwfDHWC" "n d+D h+H w+W C, D H W C f,,, n d h w f" QUANTIZED;
        /// A convolution with channels first.
        Conv3DNcdhwFcdhwOp "linalg.conv_3d_ncdhw_fcdhw" "nfdhwCDHW" "n C d+D h+H w+W, f C D H W, n f d h w" PRODUCT;
        /// A convolution of each channel by itself, with channels last.
        DepthwiseConv3DNdhwcDhwcOp "linalg.depthwise_conv_3d_ndhwc_dhwc"
            "ndhwDHWc" "n d+D h+H w+W c, D H W c, n d h w c" PRODUCT;
        /// A convolution of each channel by itself, with channels first.
        DepthwiseConv3DNcdhwCdhwOp "linalg.depthwise_conv_3d_ncdhw_cdhw"
            "ndhwDHWc" "n c d+D h+H w+W, c D H W, n c d h w" PRODUCT;
        /// Several convolutions of each channel by itself.
        DepthwiseConv3DNdhwcDhwcmOp "linalg.depthwise_conv_3d_ndhwc_dhwcm"
            "ndhwmDHWc" "n d+D h+H w+W c, D H W c m, n d h w c m" PRODUCT;

        /// The sum of each window.
        PoolingNdhwcSumOp "linalg.pooling_ndhwc_sum" "ndhwcDHW" "n d+D h+H w+W c, D H W, n d h w c" SUM;
        /// The maximum of each window.
        PoolingNdhwcMaxOp "linalg.pooling_ndhwc_max" "ndhwcDHW" "n d+D h+H w+W c, D H W, n d h w c" MAX;
        /// The minimum of each window.
        PoolingNdhwcMinOp "linalg.pooling_ndhwc_min" "ndhwcDHW" "n d+D h+H w+W c, D H W, n d h w c" MIN;
    }
}
