//! Optional groups in the formats of types and attributes.

use stratir::builtin::{IntegerType, StringAttr};
use stratir::prelude::*;

#[enumeration]
enum Access {
    Const,
    Volatile,
}

#[ty("g.ptr", format = "`<` ($access^)? $pointee (`,` `space` `=` $space^)? (`,` `align` `=` $align^)? `>`")]
struct PointerType {
    access: Option<Access>,
    pointee: Type,
    #[default]
    space: u32,
    align: Option<u64>,
}

#[ty("g.buffer", format = "`<` ($length^ `x`)? $element ($name^)? `>`")]
struct BufferType {
    length: Option<u32>,
    element: IntegerType,
    name: Option<StringAttr>,
}

#[attribute("g.range", format = "(`<` $low^ `to` $high (`step` $step^)? `>`)?")]
struct RangeAttr {
    low: Option<i64>,
    high: Option<i64>,
    #[default(1)]
    step: i64,
}

#[attribute("g.list", format = "`<` ($range^)? `[` ($items^)? `]` (`limit` $limit^) : (`unlimited`)? `>`")]
struct ListAttr {
    range: Option<RangeAttr>,
    #[default]
    items: Vec<i32>,
    limit: Option<u8>,
}

struct Groups;

impl Dialect for Groups {
    const NAME: &str = "g";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [PointerType, BufferType, RangeAttr, ListAttr]);
    }
}

fn context() -> Context {
    let mut context = Context::new();
    context.register::<Groups>();
    context
}

#[test]
fn text_reads_back_as_it_was() {
    let context = context();
    for text in [
        "!g.ptr<i32>",
        "!g.ptr<const i32>",
        "!g.ptr<i32, space = 3>",
        "!g.ptr<i32, align = 8>",
        "!g.ptr<volatile !g.ptr<f32>, space = 1, align = 4>",
        "!g.buffer<i8>",
        "!g.buffer<4 x i8>",
        "!g.buffer<i8 \"bytes\">",
    ] {
        assert_eq!(context.parse_type(text).unwrap().display(&context).to_string(), text);
    }
    for text in
        ["#g.range", "#g.range<1 to 5>", "#g.range<to 5 step 2>", "#g.list<[] unlimited>", "#g.list<[1, 2] limit 3>"]
    {
        assert_eq!(context.parse_attribute(text).unwrap().display(&context).to_string(), text);
    }
}

#[test]
fn no_combination_of_parameters_is_lost() {
    let context = &context();
    let mut ranges = vec![None];
    for low in [None, Some(-1)] {
        for high in [None, Some(9)] {
            ranges.extend([1, 2].map(|step| Some(RangeAttr::new(context, low, high, step))));
        }
    }
    for range in ranges {
        for (items, limit) in [(vec![], None), (vec![3, 4], None), (vec![], Some(0))] {
            let list = ListAttr::new(context, range, items, limit);
            let text = list.display(context).to_string();
            assert_eq!(context.parse_attribute(&text).map_err(|error| error.to_string()), Ok(*list), "{text}");
        }
    }
}

#[test]
fn a_group_that_has_begun_must_be_whole() {
    let error = context().parse_type("!g.buffer<4 i8>").unwrap_err();
    assert!(error.message().contains("expected `x`"), "{error}");
}
