//! Sums of products over some dimensions, such as a matrix product.

use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, ArrayAttr, StringAttr, VectorType};
use stratir::prelude::*;

use super::masking::pure_unless_masked;
use super::{
    CombiningKind, Dimension, Maskable, VectorWithDimensions, mask_type, vector_of, vector_type, verify_by_check,
};
use crate::memref::{Checked, check_count, check_type, require, shown};

const TRAITS: [&str; 3] = ["indexing_maps", ITERATORS, "kind"];
const ITERATORS: &str = "iterator_types";

/// What a contraction does along one dimension of its iteration space.
#[enumeration(attribute = "vector.iterator_type")]
pub enum IteratorType {
    /// Each index gives other elements of the result.
    Parallel = 0,
    /// The products are combined.
    Reduction = 1,
}

/// At each point of an iteration space, combines the product of an element of each factor into an element of the
/// accumulator. The factors are first converted to its type: integers by their sign. The points may be taken in any
/// order, and a product of floats may be added without being rounded.
#[op(
    "vector.contract",
    traits(ContextFree),
    implements(Verify, Maskable, MemoryEffects, Speculation),
    format = custom
)]
pub struct ContractOp {
    /// One factor.
    lhs: Operand<VectorWithDimensions>,
    /// The other.
    rhs: Operand<VectorWithDimensions>,
    /// The scalar or vector to start from.
    acc: Operand,
    /// For each of those three, the map from a point to the indices of its element.
    indexing_maps: Property<ArrayOf<AffineMapAttr>>,
    /// The dimensions of the iteration space.
    iterator_types: Property<ArrayOf<IteratorType>>,
    /// How a product is combined.
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    /// The accumulator at the end.
    result: OpResult,
}

fn dims_of(map: &AffineMap) -> Vec<usize> {
    map.results().iter().filter_map(|result| Some(result.as_dim()? as usize)).collect()
}

impl ContractOp {
    fn maps(self, ir: &Ir) -> impl ExactSizeIterator<Item = &AffineMap> {
        self.indexing_maps(ir).items(ir).iter().map(|map| map.expect_cast::<AffineMapAttr>(ir).value(ir))
    }

    fn iterators(self, ir: &Ir) -> impl ExactSizeIterator<Item = IteratorType> {
        self.iterator_types(ir).items(ir).iter().map(|item| item.expect_cast::<IteratorTypeAttr>(ir).value(ir))
    }

    /// For each of the three operands, the dimension of the iteration space that each of its own runs along.
    pub(crate) fn operand_dims(self, ir: &Ir) -> Vec<Vec<usize>> {
        self.maps(ir).map(dims_of).collect()
    }

    /// The dimensions of the iteration space, as the factors give them.
    fn space(self, ir: &Ir) -> Result<Vec<Dimension>, String> {
        let mut space = vec![None; self.iterators(ir).len()];
        for (factor, dims) in [self.lhs(ir), self.rhs(ir)].into_iter().zip(self.operand_dims(ir)) {
            for (dim, own) in dims.into_iter().zip(super::dimensions(vector_type(factor, ir), ir)) {
                let ((size, _), given) = (*space[dim].get_or_insert(own), own.0);
                require!(
                    size == given,
                    "needs its factors to agree on the size of d{dim}, but has {size} and {given}"
                )?;
            }
        }
        space
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| "needs each dimension to index one of its factors".into())
    }

    fn check_maps(self, ir: &Ir) -> Checked {
        check_count("an indexing map for each operand", 3, self.maps(ir).len())?;
        for (map, operand) in self.maps(ir).zip(self.operands(ir)) {
            let rank = operand.ty(ir).cast::<VectorType>(ir).map_or(0, |vector| vector.shape(ir).len());
            require!(map.symbol_count() == 0, "needs indexing maps without symbols, not {map}")?;
            check_count(
                "indexing maps with one input for each iterator",
                self.iterators(ir).len(),
                map.dim_count() as usize,
            )?;
            check_count(
                "indexing maps with one result for each dimension of their operand",
                rank,
                map.results().len(),
            )?;
            let is_plain = map.is_projected_permutation() && dims_of(map).len() == rank;
            require!(is_plain, "needs indexing maps whose results are different dimensions, not {map}")?;
        }
        Ok(())
    }

    fn check(self, ir: &Ir) -> Checked {
        let [lhs, rhs, acc, result] =
            [self.lhs(ir), self.rhs(ir), self.acc(ir), self.result(ir)].map(|value| value.ty(ir));
        let (factor, element) = (lhs.element_or_self(ir), result.element_or_self(ir));
        check_type(ir, "factors of one element type", factor, rhs.element_or_self(ir))?;
        let has_sign = AnyInteger::accepts(factor, ir) && !SignlessInteger::accepts(factor, ir);
        require!(!has_sign, "needs its integers to be signless, not {}", shown(ir, factor))?;
        check_type(ir, "a result of its accumulator's type", acc, result)?;
        self.check_maps(ir)?;
        let (space, dims) = (self.space(ir)?, self.operand_dims(ir));
        let mut users = vec![0; space.len()];
        dims[..2].iter().flatten().for_each(|&dim| users[dim] += 1);
        let is_contracted = |&(kind, users): &(IteratorType, i32)| kind == IteratorType::Reduction && users == 2;
        let contracted = self.iterators(ir).zip(users).filter(is_contracted).count();
        require!(contracted > 0, "needs a reduction dimension that indexes both factors")?;
        match result.cast::<VectorType>(ir) {
            _ if contracted == space.len() => {
                require!(
                    result == element,
                    "contracts every dimension, so it needs a scalar result, not {}",
                    shown(ir, result)
                )?;
            }
            Some(vector) => {
                let kept =
                    dims[2].iter().zip(vector.scalable(ir)).map(|(&dim, &is_scalable)| (space[dim].0, is_scalable));
                let wanted = vector_of(ir, &kept.collect::<Vec<_>>(), element);
                check_type(ir, "a result with the sizes that its factors give", wanted, result)?;
            }
            None => return Err(format!("keeps a dimension, so it needs a vector result, not {}", shown(ir, result))),
        }
        self.kind(ir).check(ir, element)
    }
}

verify_by_check!(ContractOp);
pure_unless_masked!(ContractOp);

impl Maskable for ContractOp {
    fn mask_type(self, ir: &Ir) -> Option<VectorType> {
        Some(mask_type(ir, &self.space(ir).ok()?))
    }
}

/// The iterator types that the text gives as strings.
fn parse_iterators(parser: &OpParser<'_, '_>, given: Option<Attribute>) -> Result<ArrayAttr> {
    let context = parser.context();
    let iterator = |item: &Attribute| {
        let named = item.cast::<StringAttr>(context).and_then(|name| IteratorType::from_keyword(name.as_str(context)));
        named.map(|kind| IteratorTypeAttr::new(context, kind)).or_else(|| item.cast(context)).map(Attribute::from)
    };
    let items = given.and_then(|given| given.cast::<ArrayAttr>(context)).map(|array| array.items(context));
    let kinds = items.and_then(|items| items.iter().map(iterator).collect::<Option<Vec<_>>>());
    let problem = "needs `iterator_types` to be an array of \"parallel\" and \"reduction\"";
    Ok(ArrayAttr::new(context, kinds.ok_or_else(|| parser.op_error(problem))?))
}

impl OpSyntax for ContractOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let traits = parser.attribute_as::<stratir::builtin::DictionaryAttr>()?;
        let names = parser.operands()?;
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let lhs = parser.ty()?;
        parser.expect(",")?;
        let rhs = parser.ty()?;
        // MLIR passes over any further types.
        while parser.eat(",") {
            parser.ty()?;
        }
        parser.expect("into")?;
        let result = parser.ty()?;
        if names.len() != 3 {
            return Err(parser.op_error(format_args!("needs 3 operands, not {}", names.len())));
        }
        let operands = parser.resolve_all(&names, &[lhs, rhs, result])?;
        // The builder takes the properties, which spares most ops a dictionary.
        let property = |name| traits.get(context, name).or_else(|| parser.dictionary_entry(name));
        let iterators = parse_iterators(parser, property(ITERATORS))?;
        let maps = property(TRAITS[0]).and_then(|maps| maps.cast::<ArrayAttr>(context));
        let maps = maps.ok_or_else(|| parser.op_error("needs `indexing_maps` to be an array of affine maps"))?;
        parser.remove_dictionary_entry(ITERATORS);
        for entry in traits.entries(context) {
            let name = entry.name().as_str(context);
            if !TRAITS[..2].contains(&name) {
                parser.set_dictionary_entry(name, entry.value());
            }
        }
        parser.build(Self::build(operands[0], operands[1], operands[2], maps, iterators, result))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" {indexing_maps = ");
        printer.attribute(self.indexing_maps(ir).into());
        printer.list(", iterator_types = [", "], kind = ", self.iterators(ir), |printer, kind| {
            printer.string(kind.keyword().as_bytes());
        });
        printer.attribute(super::CombiningKindAttr::new(ir, self.kind(ir)).into());
        printer.list("} ", "", self.operands(ir), OpPrinter::value);
        printer.attribute_dictionary(self, &TRAITS);
        printer.write(" : ");
        printer.types([self.lhs(ir).ty(ir), self.rhs(ir).ty(ir)]);
        printer.write(" into ");
        printer.ty(self.result(ir).ty(ir));
    }
}
