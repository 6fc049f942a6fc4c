//! Source text to IR, in one pass. It resolves names, and leaves types to the verifier.

use std::collections::HashMap;
use std::fmt::Display;

use stratir::builtin::{IntegerAttr, IntegerType, ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir_dialects::func::{CallOp, FuncOp, ReturnOp};
use stratir_dialects::memory::{
    AddressSpace, AggregateOp, DeclareVariableOp, ExtractOp, FieldOp, LoadOp, PointerType, StoreOp,
};
use stratir_dialects::scf::{ConditionOp, IfOp, WhileOp, YieldOp};

use crate::dialect::{AddOp, CompareOp, ConstantOp, FieldAttr, MulOp, PrintOp, Relation};
use crate::dialect::{StructType, SubOp};
use crate::lexer::{Token, is_word_character, tokens};

const MOST_DEPTH: usize = 200;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<", "=="], &["+", "-"], &["*"]];

struct Source<'a> {
    rw: Rewriter<'a>,
    /// Those still to be read, last first.
    tokens: Vec<Token<'a>>,
    module: ModuleOp,
    types: HashMap<&'a str, Type>,
    /// The address of each variable, in each block around the current place.
    scopes: Vec<HashMap<&'a str, Value>>,
    depth: usize,
}

pub(crate) fn program(ir: &mut Ir, file: &str, text: &str) -> Result<ModuleOp> {
    let mut tokens = tokens(ir, file, text);
    let types = [("int", 32), ("bool", 1)].map(|(name, bits)| (name, IntegerType::signless(ir, bits).into())).into();
    let mut rw = Rewriter::new(ir);
    let module = ModuleOp::new(&mut rw, tokens[0].place, None);
    tokens.reverse();
    let mut source = Source { rw, tokens, module, types, scopes: Vec::new(), depth: 0 };
    while !source.peek().text.is_empty() {
        if source.eat("struct") { source.structure()? } else { source.function()? }
    }
    Ok(module)
}

impl<'a> Source<'a> {
    fn structure(&mut self) -> Result<()> {
        let name = self.word()?;
        let fields = self.list("{", "}", Self::declaration)?;
        let context: &Context = &self.rw;
        let fields = fields.iter().map(|(name, ty)| FieldAttr::new(context, StringAttr::new(context, name.text), *ty));
        let ty = StructType::new(context, StringAttr::new(context, name.text), fields);
        match self.types.insert(name.text, ty.into()) {
            Some(_) => Err(self.error(name, "this type is already defined")),
            None => Ok(()),
        }
    }

    fn function(&mut self) -> Result<()> {
        self.expect("fn")?;
        let name = self.word()?;
        let (names, inputs): (Vec<_>, Vec<_>) = self.list("(", ")", Self::declaration)?.into_iter().unzip();
        let result = self.expect("->").and_then(|_| self.ty())?;
        let end = InsertPoint::End(self.module.body(&self.rw));
        let function = FuncOp::define(self.at(name).set_insertion_point(end), name.text, &inputs, &[result]);
        self.scopes = vec![HashMap::new()];
        for (name, value) in names.into_iter().zip(function.arguments(&self.rw).to_vec()) {
            self.declare(name, value);
        }
        self.expect("{")?;
        while self.peek().text != "return" {
            self.statement()?;
        }
        let (keyword, value) = (self.take(), self.expression()?);
        self.at(keyword).create(ReturnOp::build([value]));
        self.expect(";").and_then(|_| self.expect("}")).map(drop)
    }

    fn statement(&mut self) -> Result<()> {
        let first = self.word()?;
        match first.text {
            "if" => return self.choice(first),
            "while" => return self.repetition(first),
            "var" => {
                let (name, _, value) = (self.word()?, self.expect("=")?, self.expression()?);
                self.declare(name, value);
            }
            "print" => {
                let value = self.expression()?;
                self.at(first).create(PrintOp::build(value));
            }
            _ => {
                let mut address = self.variable(first)?;
                while self.eat(".") {
                    let whole = address.ty_as::<PointerType>(&self.rw).pointee(&self.rw);
                    let (name, index) = self.field(whole)?;
                    address = self.at(name).create(FieldOp::build(address, index)).result(&self.rw);
                }
                let (sign, value) = (self.expect("=")?, self.expression()?);
                self.at(sign).create(StoreOp::build(value, address));
            }
        }
        self.expect(";").map(drop)
    }

    fn declare(&mut self, name: Token<'a>, value: Value) {
        let rw = self.at(name);
        let address = rw.create(DeclareVariableOp::of(rw, value.ty(rw), AddressSpace::Local, 1)).pointer(rw);
        rw.create(StoreOp::build(value, address));
        self.scopes.last_mut().expect("a function has a scope").insert(name.text, address);
    }

    fn choice(&mut self, keyword: Token<'a>) -> Result<()> {
        let condition = self.expression()?;
        let op = self.at(keyword).create(IfOp::build(condition, []));
        self.block(op.then_region(&self.rw))?;
        if self.eat("else") {
            self.block(op.else_region(&self.rw))?;
        }
        self.rw.set_insertion_point(InsertPoint::After(*op));
        Ok(())
    }

    fn repetition(&mut self, keyword: Token<'a>) -> Result<()> {
        let op = self.at(keyword).create(WhileOp::build([], []));
        self.rw.create_block(op.before(&self.rw), []);
        let condition = self.expression()?;
        self.at(keyword).create(ConditionOp::build(condition, []));
        self.block(op.after(&self.rw))?;
        self.rw.set_insertion_point(InsertPoint::After(*op));
        Ok(())
    }

    fn block(&mut self, region: Region) -> Result<()> {
        self.expect("{")?;
        self.rw.create_block(region, []);
        self.scopes.push(HashMap::new());
        while !self.eat("}") {
            self.nested(Self::statement)?;
        }
        self.scopes.pop();
        self.rw.create(YieldOp::build([]));
        Ok(())
    }

    fn expression(&mut self) -> Result<Value> {
        self.nested(|source| source.operation(0))
    }

    fn operation(&mut self, level: usize) -> Result<Value> {
        let Some(signs) = OPERATORS.get(level) else { return self.selection() };
        let mut lhs = self.operation(level + 1)?;
        while signs.contains(&self.peek().text) {
            let (sign, rhs) = (self.take(), self.operation(level + 1)?);
            let rw = self.at(sign);
            lhs = match sign.text {
                "+" => rw.create(AddOp::build(lhs, rhs)).result(rw),
                "-" => rw.create(SubOp::build(lhs, rhs)).result(rw),
                "*" => rw.create(MulOp::build(lhs, rhs)).result(rw),
                "<" => rw.create(CompareOp::build(Relation::Less, lhs, rhs)).result(rw),
                _ => rw.create(CompareOp::build(Relation::Equal, lhs, rhs)).result(rw),
            };
        }
        Ok(lhs)
    }

    fn selection(&mut self) -> Result<Value> {
        let mut value = self.atom()?;
        while self.eat(".") {
            let (name, index) = self.field(value.ty(&self.rw))?;
            value = self.at(name).create(ExtractOp::build(value, index)).result(&self.rw);
        }
        Ok(value)
    }

    fn atom(&mut self) -> Result<Value> {
        if self.eat("(") {
            let value = self.expression()?;
            return self.expect(")").map(|_| value);
        }
        let word = self.word()?;
        if word.text.starts_with(|first: char| first.is_ascii_digit()) {
            let number: i32 = word.text.parse().map_err(|problem| self.error(word, problem))?;
            let number = IntegerAttr::from_i64(&self.rw, self.types["int"], number.into());
            return Ok(self.at(word).create(ConstantOp::build(number)).result(&self.rw));
        }
        if self.peek().text != "(" {
            let address = self.variable(word)?;
            return Ok(self.at(word).create(LoadOp::build(address)).result(&self.rw));
        }
        let arguments = self.list("(", ")", Self::expression)?;
        if let Some(&ty) = self.types.get(word.text) {
            return Ok(self.at(word).create(AggregateOp::build(arguments, ty)).result(&self.rw));
        }
        let callee = self.module.symbols(&self.rw).lookup(&self.rw, StringAttr::new(&self.rw, word.text));
        let callee = callee.and_then(|op| op.cast(&self.rw)).ok_or_else(|| self.undefined(word, "function"))?;
        let rw = self.at(word);
        Ok(rw.create(CallOp::to(rw, callee, arguments)).result_at(rw, 0))
    }

    fn variable(&self, name: Token<'a>) -> Result<Value> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(name.text));
        found.copied().ok_or_else(|| self.undefined(name, "variable"))
    }

    /// Reads the name of a field of `whole`, and gives its index too.
    fn field(&mut self, whole: Type) -> Result<(Token<'a>, u64)> {
        let name = self.word()?;
        let context: &Context = &self.rw;
        let fields = whole.cast::<StructType>(context).map_or(&[][..], |ty| ty.fields(context));
        let found = (0..).zip(fields).find(|(_, field)| field.name(context).as_str(context) == name.text);
        found.map(|(index, _)| (name, index)).ok_or_else(|| self.undefined(name, "field"))
    }

    fn declaration(&mut self) -> Result<(Token<'a>, Type)> {
        Ok((self.word()?, self.expect(":").and_then(|_| self.ty())?))
    }

    fn ty(&mut self) -> Result<Type> {
        let name = self.word()?;
        self.types.get(name.text).copied().ok_or_else(|| self.undefined(name, "type"))
    }

    fn list<T>(&mut self, open: &str, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = self.expect(open).map(|_| Vec::new())?;
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MOST_DEPTH {
            return Err(self.error(self.peek(), format_args!("this is nested more than {MOST_DEPTH} deep")));
        }
        self.depth += 1;
        let result = stratir::with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// The rewriter, set to give new ops the place of `token`.
    fn at(&mut self, token: Token<'a>) -> &mut Rewriter<'a> {
        self.rw.set_location(token.place)
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.tokens.len() - 1]
    }

    fn take(&mut self) -> Token<'a> {
        self.tokens.pop().expect("nothing takes the end of the file")
    }

    fn eat(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<Token<'a>> {
        let token = self.peek();
        if self.eat(text) { Ok(token) } else { Err(self.error(token, format_args!("expected `{text}`"))) }
    }

    fn word(&mut self) -> Result<Token<'a>> {
        let token = self.peek();
        if token.text.starts_with(is_word_character) {
            Ok(self.take())
        } else {
            Err(self.error(token, "expected a word"))
        }
    }

    fn undefined(&self, name: Token<'a>, sort: &str) -> Diagnostic {
        self.error(name, format_args!("there is no {sort} `{}`", name.text))
    }

    fn error(&self, token: Token<'a>, message: impl Display) -> Diagnostic {
        Diagnostic::error(&self.rw, token.place, message)
    }
}
