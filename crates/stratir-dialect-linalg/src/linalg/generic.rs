//! The structured op that spells out its loops and its body, and the ops for such bodies.

use stratir::OpKind;
use stratir::builtin::{AffineMapAttr, ArrayAttr, DictionaryAttr, RankedTensorType, StringAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;
use stratir_dialect_std::support::{Checked, index_attribute, require};
use stratir_dialect_tensor::interfaces::{AnyStructured, DestinationStyle, Iteration, Structured};

use super::checks::{check_yielded, checked};
use super::structured::{TensorOrMemRef, array_of, element_of, maps_in, result_types, structured_op};
use super::syntax::{INDEXING_MAPS, Operands, parse_attributes, parse_results, print_operands, print_results};
use super::{IteratorType, IteratorTypeAttr, static_loop_sizes, syntax};

const ITERATOR_TYPES: &str = "iterator_types";

structured_op! {
    /// A perfect loop nest. Each iteration takes the element of each operand that its map names, runs the body, and
    /// stores what that yields in the destinations.
    GenericOp "linalg.generic", implements(ValueNames), patterns(), options(), destinations = Self::outputs_range, {
        /// What it only reads: tensors, memrefs or scalars.
        inputs: Vec<Operand>,
        /// The destinations.
        outputs: Vec<Operand<TensorOrMemRef>>,
        /// For each operand, the map from the loops' counters to its indices.
        indexing_maps: Property<ArrayOf<AffineMapAttr>>,
        /// The kind of each loop.
        iterator_types: Property<ArrayOf<IteratorType>>,
        /// A description, for people.
        doc: Option<Property<StringAttr>>,
        /// The name of a function that computes the same. Nothing here uses it.
        library_call: Option<Property<StringAttr>>,
        /// Each destination that is a tensor, as updated.
        result_tensors: Vec<OpResult<RankedTensorType>>,
        /// One iteration, whose arguments are an element of each operand.
        body: Region,
    }
}

checked!(GenericOp, IndexOp);

impl GenericOp {
    /// Creates one from its operands, each with its map. `body` takes an element of each, and returns the new element
    /// of each destination.
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        inputs: &[(Value, AffineMapAttr)],
        destinations: &[(Value, AffineMapAttr)],
        iterations: &[Iteration],
        body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> V,
    ) -> Self {
        let op = Self::create_without_body(rewriter, inputs, destinations, iterations);
        let elements: Vec<_> = op.operands(rewriter).types().map(|ty| element_of(ty, rewriter)).collect();
        rewriter.fill_region(op.body(rewriter), elements, |rewriter, arguments| {
            let values = body(rewriter, arguments);
            rewriter.create(YieldOp::build(values));
        });
        op
    }

    fn create_without_body(
        rewriter: &mut Rewriter<'_>,
        inputs: &[(Value, AffineMapAttr)],
        destinations: &[(Value, AffineMapAttr)],
        iterations: &[Iteration],
    ) -> Self {
        let maps = array_of(rewriter, inputs.iter().chain(destinations).map(|operand| operand.1));
        let kinds = array_of(rewriter, iterations.iter().map(|&kind| IteratorTypeAttr::new(rewriter, kind.into())));
        let outputs: Vec<_> = destinations.iter().map(|operand| operand.0).collect();
        let results = result_types(rewriter, &outputs);
        rewriter.create(Self::build(inputs.iter().map(|operand| operand.0), outputs, maps, kinds, results))
    }

    fn check(self, ir: &Ir) -> Checked {
        require!(!self.body(ir).is_empty(ir), "needs a body")
    }
}

impl Structured for GenericOp {
    fn iterations(self, ir: &Ir) -> Vec<Iteration> {
        let kinds = self.iterator_types(ir).items(ir).iter().filter_map(|kind| kind.cast::<IteratorTypeAttr>(ir));
        kinds.map(|kind| kind.value(ir).into()).collect()
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        maps_in(ir, self.indexing_maps(ir))
    }
}

impl ValueNames for GenericOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        syntax::suggest_names(*self, ir, hints, None, Some("out"));
    }
}

/// The kinds of the loops, which the custom form gives as strings.
fn read_iterator_types(parser: &OpParser<'_, '_>) -> Option<ArrayAttr> {
    let context = parser.context();
    let read = |&item: &Attribute| match item.cast::<StringAttr>(context) {
        Some(name) => Some(IteratorTypeAttr::new(context, IteratorType::from_keyword(name.as_str(context))?).into()),
        None => item.is::<IteratorTypeAttr>(context).then_some(item),
    };
    let names = parser.dictionary_entry(ITERATOR_TYPES)?.cast::<ArrayAttr>(context)?;
    let kinds: Option<Vec<Attribute>> = names.items(context).iter().map(read).collect();
    Some(ArrayAttr::new(context, kinds?))
}

impl OpSyntax for GenericOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (start, dictionary) = (parser.position(), parser.attribute_as::<DictionaryAttr>()?);
        parser.extend_dictionary(dictionary)?;
        let kinds = read_iterator_types(parser).ok_or_else(|| {
            parser.error_at(start, r#"expected `iterator_types`, as an array of "parallel" and "reduction""#)
        })?;
        parser.set_dictionary_entry(ITERATOR_TYPES, kinds);
        let operands = Operands::parse(parser)?;
        if parser.eat("attrs") {
            parser.expect("=")?;
            parse_attributes(parser)?;
        }
        parser.region(&[])?;
        let results = parse_results(parser)?;
        let state = operands.into_segmented_state(parser.context(), OpKind::of::<Self>(), results);
        parser.build(state)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" {");
        if let Some(doc) = self.doc(ir) {
            printer.write("doc = ");
            printer.attribute(doc.into());
            printer.write(", ");
        }
        printer.write("indexing_maps = ");
        printer.attribute(self.indexing_maps(ir).into());
        printer.list(", iterator_types = [", "]", self.iterations(ir), |printer, kind| {
            printer.write(if kind == Iteration::Parallel { r#""parallel""# } else { r#""reduction""# });
        });
        if let Some(function) = self.library_call(ir) {
            printer.write(", library_call = ");
            printer.attribute(function.into());
        }
        printer.write("}");
        print_operands(printer, *self);
        if !self.discardable_attributes(ir).is_empty() {
            printer.write(" attrs = ");
            printer.attribute_dictionary(self, &["doc", INDEXING_MAPS, ITERATOR_TYPES, "library_call"]);
        }
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::FULL);
        print_results(printer, *self);
    }
}

fn structured_parent(op: Op, ir: &Ir) -> Result<AnyStructured, String> {
    op.parent_op(ir)
        .and_then(|parent| parent.interface(ir))
        .ok_or_else(|| "must be directly inside a structured op".into())
}

/// The rule of [`YieldOp`]. As a trait it is checked for each op, while the op's text is still shared with its like.
#[derive(Debug)]
enum YieldsElements {}

impl OpTrait for YieldsElements {
    const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = Some(|op, ir| {
        let checked = structured_parent(op, ir).and_then(|parent| check_yielded(ir, *parent, op.operands(ir)));
        checked.map_err(|problem| op.error(ir, problem))
    });
}

/// Ends one iteration of the structured op around it.
#[op("linalg.yield", traits(Pure, ReturnLike, YieldsElements, ContextFree), format = custom)]
pub struct YieldOp {
    /// The new element of each destination.
    values: Vec<Operand>,
}

impl OpSyntax for YieldOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (names, mut types) = (parser.operands()?, Vec::new());
        parser.attribute_dictionary()?;
        if !names.is_empty() {
            parser.expect(":")?;
            types = parser.types()?;
        }
        let values = parser.resolve_all(&names, &types)?;
        parser.build(Self::build(values))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let values = self.values(printer.ir());
        if values.is_empty() {
            return printer.attribute_dictionary(self, &[]);
        }
        printer.write(" ");
        printer.values(values.clone());
        printer.attribute_dictionary(self, &[]);
        printer.write(" : ");
        printer.types(values.types());
    }
}

/// The counter of one loop of the structured op that it is directly in.
#[op("linalg.index", traits(Pure, TiedToParent), implements(Verify, Fold), format = "$dim attr-dict `:` type($result)")]
pub struct IndexOp {
    /// Which loop, counted from the outermost.
    dim: Property<u64>,
    /// Its counter.
    result: OpResult<Index>,
}

impl IndexOp {
    fn check(self, ir: &Ir) -> Checked {
        let (dim, loops) = (self.dim(ir), structured_parent(*self, ir)?.iterations(ir).len());
        require!(dim < loops as u64, "names loop {}, but the op around it has {loops}", dim as i64)
    }
}

impl Fold for IndexOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let sizes = static_loop_sizes(ir, structured_parent(*self, ir).ok()?);
        let runs_once = sizes.get(self.dim(ir) as usize) == Some(&1);
        runs_once.then(|| Folded::to(index_attribute(ir, 0)))?
    }
}
