//! Each random format that loads reads back what it writes, for every way that its op can be filled.

use fastrand::Rng;
use stratir::text::PrintOptions;

use crate::loaded;

const FORMATS: u64 = 600;
const LITERALS: [&str; 14] =
    ["`,`", "`:`", "`(`", "`)`", "`[`", "`]`", "`<`", "`>`", "`->`", "`to`", "`=`", "`*`", "``", "` `"];

const FIELDS: &str = r##"
    %t = irdl.any  %u = irdl.any  %index = irdl.is index  %key = irdl.any  %name = irdl.base "#builtin.string"
    %body = irdl.region
    irdl.operands(one: %t, maybe: optional %index, list: variadic %u)
    irdl.results(out: %t)
    irdl.attributes {"key" = %key, "name" = %name}
    irdl.regions(body: %body)"##;

fn format(random: &mut Rng) -> String {
    let alternatives: [&[&str]; 9] = [
        &["$one"],
        &["$maybe", "(`with` $maybe^)?", "($maybe^ `to`)?", "oilist(`with` $maybe)", "(`[` $maybe^ `]`):(`none`)?"],
        &["$list", "`(` $list `)`", "(`[` $list^ `]`)?"],
        &["type($list)", "(`:` type($list)^)?", "`(` type($list) `)`"],
        &["type($one)", "type($out)", "functional-type($one, $out)"],
        &["attr-dict", "attr-dict-with-keyword"],
        &["$key", ""],
        &["$name", ""],
        &["$body", "(`do` $body^)?"],
    ];
    let mut pieces = alternatives.map(|forms| forms[random.usize(..forms.len())]);
    random.shuffle(&mut pieces);
    let separator = |random: &mut Rng| if random.u8(..3) > 0 { LITERALS[random.usize(..LITERALS.len())] } else { "" };
    pieces.map(|piece| format!("{piece} {} ", separator(random))).concat()
}

fn program(random: &mut Rng) -> String {
    let types = ["i32", "!d.plain", "(i1) -> i1", "tensor<2xf32>", "!x.opaque"];
    let keys = ["1", "1 : i8", "2.5", "\"s\"", "@a", "[]", "{}", "{a}", "unit", "i32", "!d.plain", "#d.mark", "true"];
    let op = |at: usize| {
        let (t, u, key) = (random.choice(types).unwrap(), random.choice(types).unwrap(), random.choice(keys).unwrap());
        let (maybe, list) = (random.usize(..2), random.usize(..3));
        let fields = [vec![("t", t)], vec![("i", "index"); maybe], vec![("u", u); list]].concat();
        let (names, inputs): (Vec<_>, Vec<_>) =
            fields.into_iter().map(|(name, ty)| (format!("%{name}{at}"), ty)).unzip();
        let (names, inputs) = (names.join(", "), inputs.join(", "));
        let (body, extra) =
            (random.choice(["", "\"x.end\"() : () -> ()"]).unwrap(), random.choice(["", ", extra"]).unwrap());
        format!(
            "%t{at}, %u{at}, %i{at} = \"x.source\"() : () -> ({t}, {u}, index)
             %o{at} = \"d.o\"({names}) ({{{body}}})
               {{key = {key}, name = \"n\", operandSegmentSizes = array<i32: 1, {maybe}, {list}>{extra}}} : ({inputs}) -> ({t})\n"
        )
    };
    (0..12).map(op).collect()
}

#[test]
fn what_loads_reads_back() {
    let (mut load_count, mut failures) = (0, Vec::new());
    for seed in 0..FORMATS {
        let random = &mut Rng::with_seed(seed);
        let format = format(random);
        let op = format!("irdl.operation @o attributes {{stratir.format = \"{format}\"}} {{ {FIELDS} }}");
        let Ok(mut ir) = loaded(&format!("irdl.dialect @d {{ irdl.type @plain irdl.attribute @mark {op} }}")) else {
            continue;
        };
        load_count += 1;
        let module = ir.parse(&program(random)).unwrap();
        let generic = |module: stratir::builtin::ModuleOp, ir: &_| {
            module.display_with(ir, PrintOptions::new().generic(true)).to_string()
        };
        let text = module.display(&ir).to_string();
        match ir.parse(&text) {
            Ok(again) if generic(again, &ir) == generic(module, &ir) => {}
            Ok(_) => failures.push(format!("{format} reads back as another op")),
            Err(error) => failures.push(format!("{format}\n{error}")),
        }
    }
    assert!(
        failures.is_empty(),
        "{} of {load_count} fail:\n{}",
        failures.len(),
        failures[..failures.len().min(8)].join("\n")
    );
    assert!(load_count > FORMATS / 20, "only {load_count} formats load");
}
