//! The debug information that is inside functions: locations, expressions and records.

use stratir::builtin::{CallSiteLoc, FusedLoc};
use stratir::{Attribute, Location, Value};
use stratir_dialect_llvm::llvm::*;

use super::{Node, Record};
use crate::import::body::Body;
use crate::import::constants::Constant;
use crate::import::reader::Reader;
use crate::import::scanner::{Parsed, Scanner, ascii, fault};

/// How many operands follow an operation. LLVM allows no others to have any.
fn operand_count(operation: &str) -> usize {
    match operation.trim_start_matches("DW_OP_") {
        "LLVM_fragment" | "LLVM_convert" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" | "bregx" => 2,
        "constu" | "consts" | "deref_size" | "xderef_size" | "plus_uconst" | "regx" => 1,
        "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        name => name.starts_with("breg").into(),
    }
}

impl<'a> Reader<'a> {
    /// A scope, a variable or a label, as it was converted before any function was read.
    pub(in crate::import) fn debug_entry(&self, node: Node) -> Option<Attribute> {
        *self.outline.debug_entries.get()?.get(&node)?
    }

    pub(super) fn field_node(&self, record: &Record<'a>, name: &str) -> Parsed<Option<Node>> {
        record.field(name).map_or(Ok(None), |item| self.item_node(item))
    }

    /// A number, or 0 if it is absent or is given by a node.
    pub(super) fn field_number<T: TryFrom<u64> + Default>(&self, record: &Record<'a>, name: &str) -> Parsed<T> {
        let scanner = record.field(name).map(|item| self.scanner_at(item.0));
        scanner.filter(|scanner| scanner.peek() != b'!').map_or(Ok(T::default()), |mut scanner| scanner.number())
    }

    pub(super) fn debug_location(&mut self, node: Node) -> Parsed<Option<Location>> {
        if !self.uses_debug_locations {
            return Ok(None);
        }
        if let Some(&known) = self.locations.get(&node) {
            return Ok(Some(known));
        }
        let (context, record) = (self.context, self.record(node)?);
        let scope = self.field_node(&record, "scope")?.and_then(|scope| self.debug_entry(scope));
        let scope = scope.filter(|_| record.kind == b"DILocation");
        let file = scope.and_then(|scope| {
            (scope.cast::<DiSubprogramAttr>(context).map(|scope| scope.file(context)))
                .or_else(|| scope.cast::<DiLexicalBlockAttr>(context).map(|scope| scope.file(context)))
                .or_else(|| scope.cast::<DiLexicalBlockFileAttr>(context).map(|scope| scope.file(context)))
        });
        let file = file.ok_or_else(|| fault(node.0, "expected a `!DILocation` whose scope is in a function"))?;
        let (line, column) = (self.field_number(&record, "line")?, self.field_number(&record, "column")?);
        let place = Location::place(context, file.map_or(self.file, |file| file.name(context)), line, column);
        let mut location = FusedLoc::new(context, scope, [place]).into();
        if let Some(call) = self.field_node(&record, "inlinedAt")?
            && let Some(caller) = self.within(call.0..call.0, |reader| reader.debug_location(call))?
        {
            location = CallSiteLoc::new(context, location, caller).into();
        }
        self.locations.insert(node, location);
        Ok(Some(location))
    }

    /// Gives nothing for a node that is not a `!DIExpression`.
    pub(super) fn debug_expression(&self, node: Node) -> Parsed<Option<DiExpressionAttr>> {
        let (mut scanner, mut steps) = (self.scanner_at(node.0 + 1), Vec::new());
        if !scanner.eat_word("DIExpression") {
            return Ok(None);
        }
        scanner.expect(b'(')?;
        while scanner.next_item(steps.is_empty(), b')')? {
            let name = ascii(scanner.peek_word());
            let operation = DwarfOperation::from_keyword(name).ok_or_else(|| scanner.expected("a DWARF operation"))?;
            scanner.word();
            let operands = (0..operand_count(name)).map(|_| expression_operand(&mut scanner));
            steps.push(DiExpressionElemAttr::new(self.context, operation, operands.collect::<Parsed<Vec<_>>>()?));
        }
        Ok(Some(DiExpressionAttr::new(self.context, steps)))
    }
}

fn expression_operand(scanner: &mut Scanner<'_>) -> Parsed<u64> {
    scanner.expect(b',')?;
    let Some(encoding) = DwarfEncoding::from_keyword(ascii(scanner.peek_word())) else {
        return scanner.signed_number();
    };
    scanner.word();
    Ok(encoding.code().into())
}

impl<'a> Body<'_, '_, 'a> {
    /// Reads a line such as `#dbg_value(...)`.
    pub(in crate::import) fn debug_record(&mut self) -> Parsed<()> {
        let (start, kind) = (self.offset(), self.expect(b'#').map(|()| self.word())?);
        let kind = kind.strip_prefix(b"dbg_").ok_or_else(|| fault(start, "expected an instruction"))?;
        let op = self.debug_op(start, kind)?;
        let location = self.expect(b',').and_then(|()| self.node()).and_then(|node| self.debug_location(node))?;
        op.zip(location).into_iter().for_each(|(op, location)| self.rewriter.set_op_location(op, location));
        self.expect(b')')
    }

    /// Reads the rest of a call of `llvm.dbg.*`, which is how LLVM wrote records before version 19.
    pub(in crate::import) fn debug_call(&mut self, kind: &'a [u8]) -> Parsed<()> {
        let start = self.offset();
        let op = self.debug_op(start, kind)?;
        self.expect(b')')?;
        self.function_attributes()?;
        let location = self.attachments(None)?;
        op.zip(location).into_iter().for_each(|(op, location)| self.rewriter.set_op_location(op, location));
        Ok(())
    }

    fn next_node(&mut self) -> Parsed<Node> {
        self.expect(b',')?;
        self.eat_word("metadata");
        self.node()
    }

    /// Reads a value. A list of values, which no op can hold, and an empty node give nothing.
    fn debug_operand(&mut self) -> Parsed<Option<Value>> {
        self.eat_word("metadata");
        if self.peek() != b'!' {
            return self.typed_value().map(|(_, value)| Some(value));
        }
        let (start, node) = (self.offset(), self.node()?);
        if self.kind(node) == b"DIArgList" {
            self.lose(start, "each debug value that is computed from a", b"DIArgList");
        }
        Ok(None)
    }

    /// Reads the arguments, all but the location.
    fn debug_op(&mut self, start: usize, kind: &'a [u8]) -> Parsed<Option<stratir::Op>> {
        let context = self.context;
        self.expect(b'(')?;
        if kind == b"label" {
            self.eat_word("metadata");
            let label = self.node().map(|label| self.debug_entry(label).and_then(|label| label.cast(context)))?;
            return Ok(label.map(|label| self.rewriter.create(DbgLabelOp::build(label)).into()));
        }
        let mut value = self.debug_operand()?;
        // Before LLVM 6 an offset came next. Only 0 has a meaning now.
        if self.eat_comma_if(|ahead| ahead.eat_word("i64")) && self.signed_number()? != 0 {
            value = None;
        }
        let (variable, expression) = (self.next_node()?, self.next_node()?);
        let variable = self.debug_entry(variable).and_then(|variable| variable.cast(context));
        let variable = variable.ok_or_else(|| fault(start, "this needs a `!DILocalVariable`"))?;
        let expression =
            self.debug_expression(expression)?.ok_or_else(|| fault(start, "this needs a `!DIExpression`"))?;
        if kind == b"assign" {
            // What is left is a plain value, which is true but may be live for less long.
            self.lose(start, "the link to a store in", b"#dbg_assign");
            self.next_node()?;
            self.expect(b',').and_then(|()| self.skip_item()).and_then(|()| self.next_node())?;
        }
        let op = match (kind, value) {
            (b"declare" | b"addr", Some(address)) if address.ty(self.rewriter).is::<PointerType>(context) => {
                self.rewriter.create(DbgDeclareOp::build(address, variable).location_expr(expression)).into()
            }
            (b"value" | b"assign", Some(value)) => {
                self.rewriter.create(DbgValueOp::build(value, variable).location_expr(expression)).into()
            }
            // The variable must not go on showing its earlier value.
            (b"value" | b"assign", None) => {
                let fragment = DwarfOperation::from_keyword("DW_OP_LLVM_fragment");
                let steps = expression.operations(context).iter().filter(|step| Some(step.opcode(context)) == fragment);
                let poison = self.materialize(self.common.i1, Constant::Poison);
                let killed =
                    DbgValueOp::build(poison, variable).location_expr(DiExpressionAttr::new(context, steps.copied()));
                self.rewriter.create(killed).into()
            }
            (b"declare" | b"declare_value" | b"addr", _) => {
                self.lose(start, "each debug declaration that has no address", b"");
                return Ok(None);
            }
            _ => return Err(fault(start, "this is no kind of debug record")),
        };
        self.debug_ops.push(op);
        Ok(Some(op))
    }
}
