//! `linalg.elementwise`

use stratir::OpKind;
use stratir::builtin::{AffineMapAttr, ArrayAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::support::Checked;
use stratir_dialect_tensor::interfaces::{DestinationStyle, Iteration, Structured};

use super::body::{Body, Named};
use super::checks::{check_arity, checked};
use super::structured::{TensorOrMemRef, array_of, identity_map, maps_in, parallel_over_destination, structured_op};
use super::syntax::{INDEXING_MAPS, parse_maps, parse_named, print_maps, print_named, with_property};
use super::{ElementwiseKind, ElementwiseKindAttr};

structured_op! {
    /// Applies one function to elements of its inputs, which maps may transpose or repeat.
    ElementwiseOp "linalg.elementwise", implements(Named), patterns(), options(), destinations = Self::outputs_range, {
        /// The function's arguments.
        inputs: Vec<Operand>,
        /// The one destination.
        outputs: Vec<Operand<TensorOrMemRef>>,
        /// The function.
        #[name = "kind"]
        function: Property<ElementwiseKind>,
        /// For each operand, the map from the loops' counters to its indices. The custom form leaves identities out.
        #[default(ArrayAttr::new(context, []))]
        indexing_maps: Option<Property<ArrayOf<AffineMapAttr>>>,
        /// The destination as updated, if it is a tensor.
        result_tensors: Vec<OpResult<RankedTensorType>>,
        /// One iteration, which applies the function.
        body: Region,
    }
}

checked!(ElementwiseOp);

impl ElementwiseOp {
    fn check(self, ir: &Ir) -> Checked {
        check_arity(*self, ir, self.function(ir).arity())
    }
}

impl Named for ElementwiseOp {
    fn implied_body(self, ir: &Ir) -> Body {
        Body::Function(self.function(ir))
    }
}

impl Structured for ElementwiseOp {
    fn iterations(self, ir: &Ir) -> Vec<Iteration> {
        parallel_over_destination(*self, ir)
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        maps_in(ir, self.indexing_maps(ir))
    }
}

impl OpSyntax for ElementwiseOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        parser.expect("kind")?;
        parser.expect("=")?;
        let (context, start) = (parser.context(), parser.position());
        let attribute = parser.attribute()?.cast::<ElementwiseKindAttr>(context);
        let attribute = attribute.ok_or_else(|| parser.error_at(start, "expected a `#linalg.elementwise_kind`"))?;
        let (function, maps, mut rank) = (attribute.value(context), parse_maps(parser)?, 0);
        let state = parse_named(parser, OpKind::of::<Self>(), |_, operands| {
            rank = operands.types().last().and_then(|ty| ty.ranked_shape(context)).map_or(0, <[i64]>::len);
            Body::Function(function)
        })?;
        let maps = maps.unwrap_or_else(|| array_of(context, vec![identity_map(context, rank); function.arity() + 1]));
        let state = with_property(parser, state, "kind", attribute)?;
        let state = with_property(parser, state, INDEXING_MAPS, maps)?;
        parser.build(state)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" kind=");
        printer.attribute(ElementwiseKindAttr::new(ir, self.function(ir)).into());
        if !self.operand_maps(ir).iter().all(|map| map.value(ir).is_identity()) {
            print_maps(printer, self.indexing_maps(ir));
        }
        print_named(printer, *self, &["kind", INDEXING_MAPS]);
    }
}
