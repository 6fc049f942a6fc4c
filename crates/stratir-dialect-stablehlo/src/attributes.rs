//! The enums and the dimension numbers.

use stratir::prelude::*;

use crate::accuracy::{AccuracyModeAttr, DotAlgorithmAttr, ResultAccuracyAttr};
use crate::syntax::convolution::{parse_layouts, print_layouts};
use crate::syntax::{parse_numbers, print_numbers};

macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident $attr:ident $text:tt { $($variant:ident $keyword:tt),* })*) => {
        $(
            $(#[$doc])*
            #[enumeration(attribute = $text, format = "$value")]
            pub enum $name {
                $(#[doc = concat!("`", $keyword, "`")] #[keyword = $keyword] $variant,)*
            }
        )*

        /// The keyword of an attribute that holds one of the enums.
        pub(crate) fn keyword_of(value: Attribute, context: &Context) -> Option<&'static str> {
            None$(.or_else(|| Some(value.cast::<$attr>(context)?.value(context).keyword())))*
        }

        /// The attribute of this name that holds a keyword.
        pub(crate) fn from_keyword(context: &Context, name: &str, keyword: &str) -> Option<Attribute> {
            match name {
                $($text => Some($attr::new(context, $name::from_keyword(keyword)?).into()),)*
                _ => None,
            }
        }
    };
}

enumerations! {
    /// The relation that a comparison tests.
    ComparisonDirection ComparisonDirectionAttr "stablehlo.comparison_direction" {
        Eq "EQ", Ne "NE", Ge "GE", Gt "GT", Le "LE", Lt "LT"
    }
    /// The order that a comparison uses.
    ComparisonType ComparisonTypeAttr "stablehlo.comparison_type" {
        NoType "NOTYPE", Float "FLOAT", TotalOrder "TOTALORDER", Signed "SIGNED", Unsigned "UNSIGNED"
    }
    /// How exactly a product is to be computed. Each gets the full precision of its type.
    Precision PrecisionAttr "stablehlo.precision" { Default "DEFAULT", High "HIGH", Highest "HIGHEST" }
    /// Whether a Fourier transform is forward or inverse, and of complex or real numbers.
    FftType FftTypeAttr "stablehlo.fft_type" { Fft "FFT", Ifft "IFFT", Rfft "RFFT", Irfft "IRFFT" }
    /// A generator of random bits. The default is Philox.
    RngAlgorithm RngAlgorithmAttr "stablehlo.rng_algorithm" { Default "DEFAULT", ThreeFry "THREE_FRY", Philox "PHILOX" }
    /// How random numbers are spread.
    RngDistribution RngDistributionAttr "stablehlo.rng_distribution" { Uniform "UNIFORM", Normal "NORMAL" }
    /// [`ComparisonDirection`], in `chlo`.
    ChloDirection ChloDirectionAttr "chlo.comparison_direction" { Eq "EQ", Ne "NE", Ge "GE", Gt "GT", Le "LE", Lt "LT" }
    /// [`ComparisonType`], in `chlo`.
    ChloOrder ChloOrderAttr "chlo.comparison_type" {
        NoType "NOTYPE", Float "FLOAT", TotalOrder "TOTALORDER", Signed "SIGNED", Unsigned "UNSIGNED"
    }
    /// [`Precision`], in `chlo`.
    ChloPrecision ChloPrecisionAttr "chlo.precision" { Default "DEFAULT", High "HIGH", Highest "HIGHEST" }
    /// What is done to a triangular matrix before it is solved for.
    Transposition TranspositionAttr "stablehlo.transpose" { No "NO_TRANSPOSE", Plain "TRANSPOSE", Adjoint "ADJOINT" }
}

/// Reads `<key = [1, 2], key = 3>`, in any order. The keys after the first `lists` have one number.
fn parse_fields(parser: &mut Parser<'_>, keys: &[&str], lists: usize) -> Result<Vec<Vec<i64>>> {
    let mut fields = vec![None; keys.len()];
    parser.each("<", ">", |parser| {
        let (start, key) = (parser.position(), parser.keyword()?);
        let Some(at) = keys.iter().position(|known| *known == key).filter(|&at| fields[at].is_none()) else {
            return Err(parser.error_at(start, format_args!("`{key}` is not a field here, or is given twice")));
        };
        parser.expect("=")?;
        fields[at] = Some(if at < lists { parse_numbers(parser)? } else { vec![parser.integer()?] });
        Ok(())
    })?;
    Ok(fields.into_iter().map(Option::unwrap_or_default).collect())
}

fn print_fields(printer: &mut Printer<'_>, fields: Vec<(&str, Vec<i64>)>, lists: usize) {
    let shown =
        fields.into_iter().enumerate().filter(|(at, (_, list))| !list.is_empty() && (*at < lists || list[0] != 0));
    printer.list("<", ">", shown, |printer, (at, (key, list))| {
        printer.display(format_args!("{key} = "));
        if at < lists { print_numbers(printer, &list) } else { printer.signed(list[0]) }
    });
}

macro_rules! dimension_numbers {
    ($($(#[$doc:meta])* $name:ident $text:tt [$($list:ident),*] $($number:ident)?;)*) => {$(
        $(#[$doc])*
        #[attribute($text, format = custom)]
        pub struct $name {
            $(#[doc = concat!("The list `", stringify!($list), "`.")] $list: Vec<i64>,)*
            $(#[doc = concat!("The number `", stringify!($number), "`.")] $number: i64,)?
        }

        impl $name {
            const LISTS: usize = [$(stringify!($list)),*].len();

            fn fields(self, context: &Context) -> Vec<(&'static str, Vec<i64>)> {
                vec![
                    $((stringify!($list), self.$list(context).to_vec()),)*
                    $((stringify!($number), vec![self.$number(context)]),)?
                ]
            }
        }

        impl ElementSyntax for $name {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                let keys = [$(stringify!($list),)* $(stringify!($number))?];
                let mut fields = parse_fields(parser, &keys, Self::LISTS)?.into_iter();
                $(let $list = fields.next().unwrap_or_default();)*
                $(let $number = fields.flatten().next().unwrap_or(0);)?
                Ok(Self::new(parser.context(), $($list,)* $($number)?))
            }

            fn print(self, printer: &mut Printer<'_>) {
                let fields = self.fields(printer.context());
                print_fields(printer, fields, Self::LISTS);
            }
        }
    )*};
}

dimension_numbers! {
    /// How a gather's operand, indices and result correspond.
    GatherAttr "stablehlo.gather" [
        offset_dims, collapsed_slice_dims, operand_batching_dims, start_indices_batching_dims, start_index_map
    ] index_vector_dim;
    /// How a scatter's inputs, indices and updates correspond.
    ScatterAttr "stablehlo.scatter" [
        update_window_dims, inserted_window_dims, input_batching_dims, scatter_indices_batching_dims,
        scatter_dims_to_operand_dims
    ] index_vector_dim;
    /// Which dimensions of a product's factors are paired, and which are summed over.
    DotAttr "stablehlo.dot" [
        lhs_batching_dimensions, rhs_batching_dimensions, lhs_contracting_dimensions, rhs_contracting_dimensions
    ];
    /// The same, and which dimension of the first factor is cut into groups, and which of the second goes over those.
    RaggedDotAttr "chlo.ragged_dot" [
        lhs_batching_dimensions, rhs_batching_dimensions, lhs_contracting_dimensions, rhs_contracting_dimensions,
        lhs_ragged_dimensions, rhs_group_dimensions
    ];
}

/// A result of a custom call that may take an operand's buffer.
#[attribute("stablehlo.output_operand_alias", format = custom)]
pub struct OutputOperandAliasAttr {
    /// Which result it is, if there are several.
    output_tuple_indices: Vec<i64>,
    /// Which operand it is.
    operand_index: i64,
    /// Which part of that, if it is a tuple.
    operand_tuple_indices: Vec<i64>,
}

impl ElementSyntax for OutputOperandAliasAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let fields = parse_fields(parser, &["output_tuple_indices", "operand_tuple_indices", "operand_index"], 2)?;
        Ok(Self::new(parser.context(), fields[0].clone(), fields[2].first().copied().unwrap_or(0), fields[1].clone()))
    }

    // Unlike the dimension numbers, it is read by others only with all its fields, in this order.
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<output_tuple_indices = ");
        print_numbers(printer, self.output_tuple_indices(context));
        printer.display(format_args!(", operand_index = {}, operand_tuple_indices = ", self.operand_index(context)));
        print_numbers(printer, self.operand_tuple_indices(context));
        printer.write(">");
    }
}

/// The role of each dimension in a convolution.
#[attribute("stablehlo.conv", format = custom, verify = check_layouts)]
pub struct ConvAttr {
    /// The input's batch dimension, its feature dimension, and then its spatial ones.
    input: Vec<i64>,
    /// The kernel's dimensions of input and output features, and then its spatial ones.
    kernel: Vec<i64>,
    /// The result's dimensions, in the order of the input's.
    output: Vec<i64>,
}

impl ConvAttr {
    pub(crate) fn layouts(self, context: &Context) -> [&[i64]; 3] {
        [self.input(context), self.kernel(context), self.output(context)]
    }
}

fn check_layouts(numbers: ConvAttr, context: &Context) -> Result<(), String> {
    let rank = numbers.input(context).len();
    let is_permutation = |list: &[i64]| list.len() == rank && (0..rank as i64).all(|at| list.contains(&at));
    match rank >= 2 && numbers.layouts(context).into_iter().all(is_permutation) {
        true => Ok(()),
        false => Err("the three layouts must have one rank, and each role once".into()),
    }
}

impl ElementSyntax for ConvAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.expect("<")?;
        let numbers = parse_layouts(parser)?;
        parser.expect(">").map(|()| numbers)
    }

    fn print(self, printer: &mut Printer<'_>) {
        printer.write("<");
        print_layouts(printer, self);
        printer.write(">");
    }
}

/// The named lists in an attribute of dimension numbers. Any other has none.
pub(crate) fn dimension_lists(value: Attribute, context: &Context) -> Vec<(&'static str, Vec<i64>)> {
    if let Some(numbers) = value.cast::<ConvAttr>(context) {
        return ["input", "kernel", "output"].into_iter().zip(numbers.layouts(context).map(<[i64]>::to_vec)).collect();
    }
    let gather = value.cast::<GatherAttr>(context).map(|numbers| numbers.fields(context));
    let scatter = value.cast::<ScatterAttr>(context).map(|numbers| numbers.fields(context));
    let dot = value.cast::<DotAttr>(context).map(|numbers| numbers.fields(context));
    let ragged = value.cast::<RaggedDotAttr>(context).map(|numbers| numbers.fields(context));
    gather.or(scatter).or(dot).or(ragged).unwrap_or_default()
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register!(registry, [ComparisonDirectionAttr, ComparisonTypeAttr, PrecisionAttr, FftTypeAttr, TranspositionAttr]);
    register!(registry, [GatherAttr, ScatterAttr, DotAttr, ConvAttr, OutputOperandAliasAttr, RngAlgorithmAttr]);
    register!(registry, [RngDistributionAttr, AccuracyModeAttr, ResultAccuracyAttr, DotAlgorithmAttr]);
}
