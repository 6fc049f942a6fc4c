//! `@llvm.global_ctors` and `@llvm.global_dtors`.

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::rewrite::InsertPoint;
use stratir::{Attribute, Op, Rewriter};
use stratir_dialect_llvm::llvm::*;

use super::reader::Reader;
use super::scanner::Parsed;

/// One function to call: its priority, its name, and the symbol without which it is not called.
type Entry = [Attribute; 3];

/// Whether the global of this name lists constructors, if it lists either those or destructors.
pub(super) fn lists_constructors(name: &[u8]) -> Option<bool> {
    match name {
        b"llvm.global_ctors" => Some(true),
        b"llvm.global_dtors" => Some(false),
        _ => None,
    }
}

impl Reader<'_> {
    /// Reads from a list's initializer on.
    pub(super) fn function_list(&mut self, rewriter: &mut Rewriter<'_>, runs_at_start: bool) -> Parsed<()> {
        let mut entries = Vec::new();
        if !self.eat_empty_constant() {
            self.expect(b'[')?;
            while self.next_item(entries.is_empty(), b']')? {
                entries.push(self.list_entry()?);
            }
        }
        // LLVM never writes the list out as a variable, so its section and its alignment mean nothing.
        while self.eat(b',') {
            self.word();
            self.skip_piece()?;
        }
        // An entry with no function ends the list.
        let entries: Vec<Entry> = entries.into_iter().map_while(|entry| entry).collect();
        let [priorities, functions, data] =
            [0, 1, 2].map(|field| ArrayAttr::new(self.context, entries.iter().map(|entry| entry[field])));
        if runs_at_start {
            rewriter.create(GlobalCtorsOp::build(functions, priorities, data));
        } else {
            rewriter.create(GlobalDtorsOp::build(functions, priorities, data));
        }
        Ok(())
    }

    fn eat_empty_constant(&mut self) -> bool {
        ["zeroinitializer", "null", "undef", "poison"].iter().any(|word| self.eat_word(word))
    }

    fn list_entry(&mut self) -> Parsed<Option<Entry>> {
        self.ty()?;
        if self.eat_empty_constant() {
            return Ok(None);
        }
        let is_packed = self.open_struct().ok_or_else(|| self.expected("a priority and a function, in braces"))?;
        self.expect_word("i32")?;
        let priority = self.signed_number()? as u32;
        self.expect(b',')?;
        let function = self.optional_symbol()?;
        // Old lists have no third field.
        let data = if self.eat(b',') { self.optional_symbol()? } else { None };
        self.expect(b'}')?;
        if is_packed {
            self.expect(b'>')?;
        }
        let data = data.unwrap_or_else(|| ZeroAttr::new(self.context).into());
        Ok(function.map(|function| [self.i32_attribute(priority).into(), function, data]))
    }

    fn optional_symbol(&mut self) -> Parsed<Option<Attribute>> {
        let ty = self.ty()?;
        if self.eat_empty_constant() {
            return Ok(None);
        }
        let (symbol, _) = self.cast_symbol(ty)?;
        Ok(Some(SymbolRefAttr::new(self.context, symbol.name, []).into()))
    }
}

/// The ops can list only functions with bodies. Any other entry is replaced by a new function that calls it.
pub(super) fn wrap_undefined_entries(rewriter: &mut Rewriter<'_>, module: ModuleOp, program_space: u32) {
    let ir = &**rewriter;
    let property = |op: Op| {
        let constructors = op.is::<GlobalCtorsOp>(ir).then_some("ctors");
        Some((op, constructors.or(op.is::<GlobalDtorsOp>(ir).then_some("dtors"))?))
    };
    let lists: Vec<(Op, &str)> = module.body(ir).ops(ir).filter_map(property).collect();
    let mut wrappers = HashMap::new();
    for (list, property) in lists {
        let Some(functions) = list.attribute_as::<ArrayAttr>(rewriter, property) else { continue };
        let mut functions = functions.items(rewriter).to_vec();
        for function in &mut functions {
            let symbol = function.cast(rewriter).and_then(|name| list.resolve_symbol(rewriter, name));
            let is_defined =
                |op: &Op| op.cast::<FuncOp>(rewriter).is_some_and(|op| !op.body(rewriter).is_empty(rewriter));
            if let Some(symbol) = symbol.filter(|symbol| !is_defined(symbol)) {
                let name = *wrappers.entry(symbol).or_insert_with(|| wrapper(rewriter, list, symbol, program_space));
                *function = SymbolRefAttr::new(rewriter, name, []).into();
            }
        }
        let functions = ArrayAttr::new(rewriter, functions);
        rewriter.set_attribute(list, property, functions);
    }
}

/// Makes a function before `list` that calls `symbol`, and gives its name.
fn wrapper(rewriter: &mut Rewriter<'_>, list: Op, symbol: Op, program_space: u32) -> StringAttr {
    let ir = &**rewriter;
    let target = symbol.symbol_name(ir).expect("it was found by its name");
    let mut name = [target.bytes(ir), b".caller"].concat();
    while list.lookup_symbol(ir, StringAttr::new(ir, &name)).is_some() {
        name.push(b'_');
    }
    let (name, declaration) = (StringAttr::new(ir, name), symbol.cast::<FuncOp>(ir));
    let stated = declaration.map(|function| function.function_type(ir));
    let stated = stated.or_else(|| Some(symbol.cast::<AliasOp>(ir)?.alias_type(ir)));
    let stated = stated.and_then(|ty| ty.cast::<FunctionType>(ir));
    // The C library passes a constructor the arguments of `main`.
    let parameters = stated.map_or(Vec::new(), |ty| ty.parameters(ir).to_vec());
    let signature = FunctionType::new(ir, VoidType::new(ir), parameters.iter().copied(), false);
    let pointer = PointerType::new(ir, program_space);

    let function = rewriter.before(list).create(FuncOp::build(name, signature).linkage(Linkage::Internal));
    let entry = rewriter.create_block(function.body(rewriter), parameters);
    rewriter.set_insertion_point(InsertPoint::End(entry));
    let mut operands: Vec<_> = entry.arguments(rewriter).collect();
    let call = match declaration {
        Some(declaration) => CallOp::to(rewriter, declaration, operands),
        None => {
            operands.insert(0, rewriter.create(AddressOfOp::build(target, pointer)).res(rewriter));
            CallOp::build(operands).result_type(stated.and_then(|ty| ty.returned(rewriter)))
        }
    };
    rewriter.create(call);
    rewriter.create(ReturnOp::build());
    name
}
