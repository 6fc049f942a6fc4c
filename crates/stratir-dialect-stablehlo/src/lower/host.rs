//! Calls of functions outside the module, on arrays. The manual has their C declaration.

use stratir::SymbolTable;
use stratir::builtin::{
    DenseArrayAttr, DenseElementsAttr, DictionaryAttr, FloatAttr, IntegerAttr, MemRefType, RankedTensorType,
    StringAttr, UnitAttr,
};
use stratir::prelude::*;
use stratir_dialect_std::func::{CallOp, FuncOp};
use stratir_dialect_std::{arith, memref};
use stratir_dialect_tensor::bufferization::ToTensorOp;

use super::code::{Code, Term, Terms, lowered_tensor};
use crate::types::{ArrayType, Element};

/// How many words a `struct stratir_array` has.
const FIELDS: usize = 5;
const WORD: usize = size_of::<i64>();
const STATUS: Element = Element::Signed(32);

/// A constant that a call passes by name.
pub(super) struct Setting {
    name: String,
    /// The spelling of its elements' type, or `text`.
    element: String,
    shape: Vec<i64>,
    bytes: Vec<u8>,
}

impl Setting {
    /// Those in a call's `backend_config` and `mhlo.backend_config`.
    pub(super) fn all_of(call: Op, ir: &Ir) -> Vec<Self> {
        let configs = ["mhlo.backend_config", "backend_config"].map(|name| call.attribute(ir, name));
        let mut pending: Vec<(Option<String>, _)> = configs.into_iter().flatten().map(|value| (None, value)).collect();
        let mut settings = Vec::new();
        while let Some((name, value)) = pending.pop() {
            if let Some(dictionary) = value.cast::<DictionaryAttr>(ir) {
                let prefix = name.map_or(String::new(), |name| name + ".");
                let entries = dictionary.entries(ir).iter().rev();
                pending.extend(entries.map(|entry| (Some(prefix.clone() + entry.name().as_str(ir)), entry.value())));
            } else if name.is_some() || value.cast::<StringAttr>(ir).is_none_or(|text| !text.bytes(ir).is_empty()) {
                settings.push(Self::new(name.unwrap_or("backend_config".into()), value, ir));
            }
        }
        settings
    }

    pub(super) fn integers(name: &str, numbers: impl Iterator<Item = i64>) -> Self {
        let bytes: Vec<_> = numbers.flat_map(i64::to_le_bytes).collect();
        Self { name: name.into(), element: "i64".into(), shape: vec![(bytes.len() / WORD) as i64], bytes }
    }

    fn new(name: String, value: Attribute, context: &Context) -> Self {
        if let Some((ty, bytes)) = numbers_of(value, context) {
            return Self { name, element: ty.element.to_string(), shape: ty.shape, bytes };
        }
        let string = value.cast::<StringAttr>(context).map(|text| text.bytes(context).to_vec());
        let bytes = string.unwrap_or_else(|| value.display(context).to_string().into_bytes());
        Self { name, element: "text".into(), shape: vec![bytes.len() as i64], bytes }
    }
}

/// The type and the bytes of an attribute that is a number, or several.
fn numbers_of(value: Attribute, context: &Context) -> Option<(ArrayType, Vec<u8>)> {
    /// A splat could stand for any number of elements. Past these it is passed as its text.
    const MOST_REPEATS: u64 = 1 << 20;
    let tensor = |shape: Vec<i64>, element| RankedTensorType::new(context, shape, element, None);
    let scalar = value.cast::<IntegerAttr>(context).map(|number| number.ty(context));
    let dense = if let Some(ty) = scalar.or(value.cast::<FloatAttr>(context).map(|number| number.ty(context))) {
        DenseElementsAttr::splat(context, tensor(Vec::new(), ty), value).ok()?
    } else if let Some(array) = value.cast::<DenseArrayAttr>(context) {
        let ty = tensor(vec![array.len(context) as i64], array.element_type(context));
        return Some((ArrayType::of(ty.into(), context).ok()?, array.bytes(context).to_vec()));
    } else {
        value.cast::<DenseElementsAttr>(context)?
    };
    let (ty, repeats) = (dense.ty(context), if dense.is_splat(context) { dense.count(context) } else { 1 });
    let ty = ArrayType::of(ty, context).ok().filter(|_| repeats <= MOST_REPEATS)?;
    let bytes = match ty.element {
        Element::Bool => dense.ints(context)?.map(|bit| u8::from(!bit.is_zero())).collect(),
        _ => dense.bytes(context).to_vec(),
    };
    Some((ty, bytes.repeat(repeats as usize)))
}

/// All that a call's table points to, but for its inputs and outputs.
#[derive(Default)]
struct Constants(Vec<u8>);

impl Constants {
    /// Gives their offset. They start at a word, and a zero follows them.
    fn add(&mut self, bytes: &[u8]) -> i64 {
        let start = self.0.len();
        self.0.extend(bytes);
        self.0.resize((self.0.len() + 1).next_multiple_of(WORD), 0);
        start as i64
    }

    /// Gives the offsets of an array's name and of the spelling of its elements, its rank, and the offset of its sizes.
    fn describe(&mut self, name: &str, element: &str, shape: &[i64]) -> [i64; 4] {
        let sizes: Vec<_> = shape.iter().flat_map(|size| size.to_le_bytes()).collect();
        [self.add(name.as_bytes()), self.add(element.as_bytes()), shape.len() as i64, self.add(&sizes)]
    }

    fn into_term(mut self, code: Code<'_>) -> Term<'_> {
        self.add(&[]);
        let ty = ArrayType::new(&[(self.0.len() / WORD) as i64], Element::Signed(64));
        let value = code.edit(|rewriter| {
            let words = DenseElementsAttr::from_bytes(rewriter, lowered_tensor(&ty, rewriter), self.0);
            let words = Attribute::from(words.expect("the bytes fill the words"));
            rewriter.create(arith::ConstantOp::build(words)).result(rewriter)
        });
        code.term(value, ty.element)
    }
}

impl<'e> Code<'e> {
    /// Calls a function of C. It is given a copy of each input and output, and may change the outputs. Gives its status
    /// to `check`, and then gives those.
    ///
    /// Each buffer is allocated and freed in this block. That keeps it alive while only its address is used, and tells
    /// the JIT to free it if the call fails.
    pub(super) fn call_host(
        self,
        near: Op,
        symbol: &str,
        [inputs, outputs]: [&[Term<'e>]; 2],
        settings: &[Setting],
        check: impl FnOnce(Term<'e>),
    ) -> Terms<'e> {
        let (arrays, mut constants) = ([inputs, outputs].concat(), Constants::default());
        let mut rows: Vec<_> =
            arrays.iter().map(|array| constants.describe("", &array.element.to_string(), &array.shape())).collect();
        rows.extend(settings.iter().map(|setting| constants.describe(&setting.name, &setting.element, &setting.shape)));
        let offsets: Vec<_> = settings.iter().map(|setting| constants.add(&setting.bytes)).collect();

        let buffers: Vec<_> = arrays.iter().map(|&array| self.buffer_with(array)).collect();
        let constants = self.buffer_with(constants.into_term(self));
        // One more word keeps the table from being empty, so that it has an address.
        let table = self.buffer(&ArrayType::new(&[(rows.len() * FIELDS) as i64 + 1], Element::Index));
        let base = constants.address();
        let addresses =
            buffers.iter().map(|buffer| buffer.address()).chain(offsets.iter().map(|&offset| base + offset));
        let words = addresses.zip(rows).flat_map(|(data, [name, element, rank, sizes])| {
            [data, base + name, base + element, self.index(rank), base + sizes]
        });
        for (at, word) in (0..).zip(words) {
            self.create("memref.store", &[word, table, self.index(at)], &[], &|state, _| state);
        }

        let (mut arguments, mut list) = (Vec::new(), table.address());
        for count in [inputs.len(), outputs.len(), settings.len()] {
            arguments.extend([list.value, self.index(count as i64).value]);
            list = list + (count * FIELDS * WORD) as i64;
        }
        check(self.term(self.edit(|rewriter| call(rewriter, near, symbol, arguments)), STATUS));
        let results = buffers[inputs.len()..].iter().map(|&buffer| self.contents_of(buffer)).collect();
        for buffer in buffers.into_iter().chain([constants, table]) {
            self.create("memref.dealloc", &[buffer], &[], &|state, _| state);
        }
        results
    }

    fn buffer(self, ty: &ArrayType) -> Term<'e> {
        let value = self.edit(|rewriter| {
            let memref = MemRefType::try_new(rewriter, &ty.shape, ty.element.lowered(rewriter), None, None);
            rewriter.create(memref::AllocOp::build(memref.expect("it holds numbers"))).result_at(rewriter, 0)
        });
        self.term(value, ty.element)
    }

    fn buffer_with(self, array: Term<'e>) -> Term<'e> {
        let buffer = self.buffer(&array.shaped(&array.shape()));
        let operands = [self.term(array.tensor(), array.element), buffer];
        self.create("bufferization.materialize_in_destination", &operands, &[], &|state, ir| {
            state.attribute(ir, "writable", UnitAttr::new(ir))
        });
        buffer
    }

    fn contents_of(self, buffer: Term<'e>) -> Term<'e> {
        let ty = buffer.shaped(&buffer.shape());
        let copy =
            buffer.derive(|rewriter| *rewriter.create(ToTensorOp::build(buffer.value, lowered_tensor(&ty, rewriter))));
        self.of_tensor(copy.value, ty.element)
    }

    /// Ends the call of the module with an error unless the condition holds.
    pub(super) fn assert(self, condition: Term<'e>, message: &str) {
        self.create("cf.assert", &[condition], &[], &|state, ir| {
            state.attribute(ir, "msg", StringAttr::new(ir, message))
        });
    }
}

impl Term<'_> {
    fn address(self) -> Self {
        self.cast("memref.extract_aligned_pointer_as_index", Element::Index)
    }
}

/// Makes an op at the top of the symbol table around `near`, unless that has a symbol of this name.
pub(super) fn declare(
    rewriter: &mut Rewriter<'_>,
    near: Op,
    name: &str,
    make: impl FnOnce(&mut Rewriter<'_>) -> Op,
) -> Op {
    let symbols = SymbolTable::around(rewriter, near).expect("the op is in a module");
    symbols.lookup(rewriter, StringAttr::new(rewriter, name)).unwrap_or_else(|| {
        let here = rewriter.insertion_point().expect("code is emitted in a block");
        let top = super::body_of(symbols.op(), rewriter, 0);
        let symbol = make(rewriter.set_insertion_point(InsertPoint::Start(top)));
        rewriter.set_insertion_point(here);
        symbol
    })
}

fn call(rewriter: &mut Rewriter<'_>, near: Op, symbol: &str, arguments: Vec<Value>) -> Value {
    let (inputs, status) = (vec![Element::Index.lowered(rewriter); arguments.len()], STATUS.lowered(rewriter));
    let function = declare(rewriter, near, symbol, |rewriter| *FuncOp::declare(rewriter, symbol, &inputs, &[status]));
    let call = CallOp::to(rewriter, FuncOp::from_unchecked(function), arguments);
    rewriter.create(call).result_at(rewriter, 0)
}

/// Whether a symbol is a function that [`Code::call_host`] can call.
pub(super) fn is_declaration(symbol: Op, ir: &Ir) -> bool {
    symbol.cast::<FuncOp>(ir).map(|function| function.signature(ir)).is_some_and(|signature| {
        signature.inputs(ir) == [Element::Index.lowered(ir); 6] && signature.results(ir) == [STATUS.lowered(ir)]
    })
}
