//! The attributes that ask for an accuracy.

use stratir::builtin::FloatAttr;
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use crate::opaque::spelled;
use crate::syntax::expect_all;

/// How an accuracy is asked for.
#[enumeration(attribute = "stablehlo.result_accuracy_mode", format = "`<` $value `>`")]
pub enum AccuracyMode {
    /// The usual one.
    #[keyword = "DEFAULT"]
    Default,
    /// The best that there is.
    #[keyword = "HIGHEST"]
    Highest,
    /// By bounds on the error.
    #[keyword = "TOLERANCE"]
    Tolerance,
}

/// How exact the result of a function must be.
#[attribute("stablehlo.result_accuracy", format = custom)]
pub struct ResultAccuracyAttr {
    /// A bound on the error.
    atol: FloatAttr,
    /// One on the error over the result.
    rtol: FloatAttr,
    /// One in units in the last place.
    ulps: i64,
    /// Whether those count.
    mode: AccuracyModeAttr,
}

impl ElementSyntax for ResultAccuracyAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let context = parser.context();
        let (mut bounds, mut ulps) = ([Float::from_f64(FloatFormat::F64, 0.0); 2], 0);
        let mut mode = AccuracyModeAttr::new(context, AccuracyMode::Default);
        parser.each("<", ">", |parser| {
            let (start, key) = (parser.position(), parser.keyword()?);
            parser.expect("=")?;
            match key {
                "atol" | "rtol" => bounds[usize::from(key == "rtol")] = parser.float(FloatFormat::F64)?,
                "ulps" => ulps = parser.integer()?,
                "mode" => mode = parser.attribute_as()?,
                _ => return Err(parser.error_at(start, format_args!("`{key}` is not a field here"))),
            }
            Ok(())
        })?;
        let [atol, rtol] = bounds.map(|bound| FloatAttr::new(context, bound));
        Ok(Self::new(context, atol, rtol, ulps, mode))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<");
        for (key, bound) in [("atol", self.atol(context)), ("rtol", self.rtol(context))] {
            if bound.value(context).to_f64() != 0.0 {
                printer.display(format_args!("{key} = {}, ", spelled(bound, context)));
            }
        }
        if self.ulps(context) != 0 {
            printer.display(format_args!("ulps = {}, ", self.ulps(context)));
        }
        printer.write("mode = ");
        printer.attribute(self.mode(context).into());
        printer.write(">");
    }
}

/// In which types a product may be computed.
#[attribute("stablehlo.dot_algorithm", format = custom)]
pub struct DotAlgorithmAttr {
    /// What the first factor may be rounded to.
    lhs_precision_type: Type,
    /// What the second may be.
    rhs_precision_type: Type,
    /// What the sums may be.
    accumulation_type: Type,
    /// Into how many such numbers each of the first is split.
    lhs_component_count: i64,
    /// The same for the second.
    rhs_component_count: i64,
    /// How many products of those are taken.
    num_primitive_operations: i64,
    /// Whether some sums may be less exact.
    allow_imprecise_accumulation: bool,
}

const TYPE_KEYS: [&str; 3] = ["lhs_precision_type", "rhs_precision_type", "accumulation_type"];
const COUNT_KEYS: [&str; 3] = ["lhs_component_count", "rhs_component_count", "num_primitive_operations"];
const FLAG_KEY: &str = "allow_imprecise_accumulation";

impl ElementSyntax for DotAlgorithmAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        fn field<'a, T>(parser: &mut Parser<'a>, key: &str, value: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
            expect_all(parser, &format!("{key} ="))?;
            let value = value(parser)?;
            parser.expect(",").map(|()| value)
        }
        parser.expect("<")?;
        let types: Vec<_> = TYPE_KEYS.iter().map(|key| field(parser, key, Parser::ty)).collect::<Result<_>>()?;
        let counts: Vec<i64> =
            COUNT_KEYS.iter().map(|key| field(parser, key, Parser::integer)).collect::<Result<_>>()?;
        expect_all(parser, &format!("{FLAG_KEY} ="))?;
        let is_allowed = parser.eat("true");
        expect_all(parser, if is_allowed { ">" } else { "false >" })?;
        Ok(Self::new(parser.context(), types[0], types[1], types[2], counts[0], counts[1], counts[2], is_allowed))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let types =
            [self.lhs_precision_type(context), self.rhs_precision_type(context), self.accumulation_type(context)];
        let counts = [
            self.lhs_component_count(context),
            self.rhs_component_count(context),
            self.num_primitive_operations(context),
        ];
        printer.write("<");
        for (key, ty) in TYPE_KEYS.into_iter().zip(types) {
            printer.display(format_args!("{key} = {}, ", ty.display(context)));
        }
        for (key, count) in COUNT_KEYS.into_iter().zip(counts) {
            printer.display(format_args!("{key} = {count}, "));
        }
        printer.display(format_args!("{FLAG_KEY} = {}>", self.allow_imprecise_accumulation(context)));
    }
}
