//! Functions and their returns.

use stratir::Visibility;
use stratir::builtin::{DictionaryAttr, FunctionType, StringAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::check_types;

/// A named function. Without a body it declares one that is defined elsewhere, and cannot be public.
#[op(
    "func.func",
    traits(IsolatedFromAbove, Symbol, AutomaticAllocationScope),
    implements(Function, Verify),
    default_dialect = "func",
    format = custom
)]
pub struct FuncOp {
    /// Its name.
    sym_name: Property<StringAttr>,
    /// What it takes and returns. See also [`signature`](Self::signature).
    function_type: Property<TypeOf<FunctionType>>,
    /// From where its name may be used.
    sym_visibility: Option<Property<StringAttr>>,
    /// The attributes of each argument.
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// The attributes of each result.
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    /// Whether calls to it must not be inlined.
    no_inline: Property<Flag>,
    /// Its blocks. A declaration has none.
    body: Region,
}

impl FuncOp {
    /// Creates a public function at the insertion point, and moves that point into its entry block.
    ///
    /// ```
    /// use stratir::builtin::{IntegerType, ModuleOp};
    /// use stratir::prelude::*;
    /// use stratir_dialects::func::{CallOp, Func, FuncOp, ReturnOp};
    ///
    /// let mut context = Context::new();
    /// context.register::<Func>();
    /// let mut ir = Ir::new(context);
    /// let rewriter = &mut Rewriter::new(&mut ir);
    /// let module = ModuleOp::new(rewriter, Location::UNKNOWN, None);
    /// let i32 = IntegerType::signless(rewriter, 32).into();
    ///
    /// rewriter.set_insertion_point(InsertPoint::End(module.body(rewriter)));
    /// let function = FuncOp::define(rewriter, "again", &[i32], &[i32]);
    /// let call = rewriter.create(CallOp::to(rewriter, function, function.arguments(rewriter)));
    /// rewriter.create(ReturnOp::build(call.outputs(rewriter)));
    /// assert_eq!(call.display(rewriter).to_string(), "%0 = func.call @again(%arg0) : (i32) -> i32");
    /// ```
    #[track_caller]
    pub fn define(rewriter: &mut Rewriter<'_>, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let function = rewriter.create(Self::named(rewriter, name, inputs, results));
        rewriter.create_block(function.body(rewriter), inputs.iter().copied());
        function
    }

    /// Creates a private function with no body at the insertion point.
    #[track_caller]
    pub fn declare(rewriter: &mut Rewriter<'_>, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let private = StringAttr::new(rewriter, Visibility::Private.keyword());
        rewriter.create(Self::named(rewriter, name, inputs, results).sym_visibility(private))
    }

    fn named(context: &Context, name: &str, inputs: &[Type], results: &[Type]) -> FuncOpBuilder {
        Self::build(StringAttr::new(context, name), FunctionType::new(context, inputs.to_vec(), results.to_vec()))
    }

    /// What it takes and returns.
    pub fn signature(self, ir: &Ir) -> FunctionType {
        self.function_type(ir).expect_cast(ir)
    }

    /// Its entry block, unless it is a declaration.
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        self.body(ir).entry(ir)
    }

    /// The arguments of its entry block.
    ///
    /// # Panics
    /// If it is a declaration.
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values<'_> {
        self.entry(ir).expect("a declaration has no values for its arguments").arguments(ir)
    }
}

impl Function for FuncOp {
    fn argument_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).inputs(ir).to_vec()
    }

    fn result_types(self, ir: &Ir) -> Vec<Type> {
        self.signature(ir).results(ir).to_vec()
    }

    #[cfg(feature = "llvm")]
    fn copies_argument(self, ir: &Ir, index: usize) -> bool {
        crate::llvm::copies_argument(ir, self.into(), index)
    }
}

impl Verify for FuncOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.body(ir).is_empty(ir) && self.symbol_visibility(ir) == Visibility::Public {
            return Err(self.error(ir, "has no body, and so must be `private` or `nested`"));
        }
        Ok(())
    }
}

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let context = parser.context();
        let visibility = parser.peek_keyword().and_then(Visibility::from_keyword);
        let visibility = visibility.and_then(|_| parser.eat_keyword()).map(|word| StringAttr::new(context, word));
        let (name, signature) = (parser.symbol_name()?, parser.signature(false)?);
        let start = parser.position();
        parser.attribute_dictionary_with_keyword()?;
        let implied = ["sym_name", "function_type", "sym_visibility"];
        if let Some(key) = implied.into_iter().find(|key| parser.dictionary_entry(key).is_some()) {
            return Err(parser.error_at(start, format_args!("`{key}` follows from the function's header")));
        }
        parser.function_body(&signature)?;
        parser.build(
            Self::build(name, FunctionType::new(context, signature.inputs(), signature.results()))
                .sym_visibility(visibility)
                .arg_attrs(signature.argument_attributes(context))
                .res_attrs(signature.result_attributes(context)),
        )
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let (signature, body) = (self.signature(ir), self.body(ir));
        printer.write(" ");
        if let Some(visibility) = self.sym_visibility(ir) {
            printer.write(visibility.as_str(ir));
            printer.write(" ");
        }
        printer.symbol_name(self.sym_name(ir));
        printer.signature_arguments(Some(body), signature.inputs(ir), self.arg_attrs(ir), false);
        if !signature.results(ir).is_empty() {
            printer.signature_results(signature.results(ir), self.res_attrs(ir));
        }
        let shown = ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"];
        printer.attribute_dictionary_with_keyword(self, &shown);
        if !body.is_empty(ir) {
            printer.write(" ");
            printer.region(body, RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}

/// Ends the function, and hands its operands to the caller.
#[op(
    "func.return",
    traits(Pure, ReturnLike, HasParent<FuncOp>),
    implements(Verify),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct ReturnOp {
    /// The function's results.
    values: Vec<Operand>,
}

impl Verify for ReturnOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.parent_of_type::<FuncOp>(ir) else { return Ok(()) };
        check_types(self, ir, ("has", self.values(ir)), ("its function returns", function.signature(ir).results(ir)))
    }
}
