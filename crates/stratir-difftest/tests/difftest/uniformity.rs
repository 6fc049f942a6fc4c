//! The uniformity analysis on random graphs of blocks, irreducible ones among them, and on random kernels.

use std::fmt::Write;

use stratir::interfaces::Uniformity;
use stratir::{Context, Ir};
use stratir_difftest::{Datum, Random, claims, generate_kernel, interpret};

const VARIABLES: usize = 4;
const THREADS: i128 = 8;

/// `@main` goes from block to block by the bits of its variables, and shows one in each block. With `rarity`, one in
/// that many steps takes in the thread's id.
fn graph(seed: u64, rarity: Option<usize>) -> String {
    let (mut random, mut text) = (Random::new(seed), String::new());
    let blocks = 3 + random.below(9);
    for block in 0..blocks {
        let [read, written, shown, tested] = [(); 4].map(|()| random.below(VARIABLES));
        let [added, mask] =
            [(); 2].map(|()| if rarity.is_some_and(|odds| random.one_in(odds)) { "%id" } else { "%given" });
        let (later, any) = (block + 1 + random.below((blocks - block).min(3)), random.below(blocks + 1));
        let next = match random.below(12) {
            0 => "return".into(),
            1..4 => format!("cf.br ^b{later}"),
            4 => format!("cf.switch %bit{block} : i1, [default: ^b{later}, 1: ^b{any}]"),
            5..8 => format!("cf.cond_br %bit{block}, ^b{later}, ^b{}", block + 1),
            _ => format!("cf.cond_br %bit{block}, ^b{any}, ^b{later}"),
        };
        let (factor, writes) = (random.bits() as i32 | 1, if random.one_in(3) { "//" } else { "" });
        _ = write!(
            text,
            "^b{block}:
               %site{block} = arith.constant {block} : i32
               %shown{block} = memory.load %x{shown} : !local
               func.call @observe(%site{block}, %shown{block}) {{site = {block}}} : (i32, i32) -> ()
               %factor{block} = arith.constant {factor} : i32
               %old{block} = memory.load %x{read} : !local
               %sum{block} = arith.addi %old{block}, {added} : i32
               %new{block} = arith.muli %sum{block}, %factor{block} : i32
               {writes} memory.store %new{block}, %x{written} : !local
               %tested{block} = memory.load %x{tested} : !local
               %masked{block} = arith.xori %tested{block}, {mask} : i32
               %mixed{block} = arith.muli %masked{block}, %factor{block} : i32
               %bit{block} = arith.cmpi slt, %mixed{block}, %given : i32
               {next}\n"
        );
    }
    let declaration = |number| format!("%x{number} = memory.declare_variable align 4 init({number} : i32) : !local\n");
    let declarations: String = (0..VARIABLES).map(declaration).collect();
    format!(
        "!local = !memory.ptr<i32, local>
         func.func private @observe(i32, i32)
         func.func private @main(%id: i32, %given: i32) attributes {{no_inline}} {{
           {declarations} cf.br ^b0
           {text}
         ^b{blocks}:
           return
         }}
         func.func @kernel(%given: i32) attributes {{gpu.kernel}} {{
           %thread = gpu.thread_id x
           %id = arith.index_cast %thread : index to i32
           func.call @main(%id, %given) : (i32, i32) -> ()
           return
         }}"
    )
}

/// If control is uniform at some sites, then all threads pass those in the same order, with the same uniform values.
#[test]
fn what_is_called_uniform_in_a_graph_of_blocks_is_so() {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let (mut ir, mut telling) = (Ir::new(context), 0);
    for seed in 0..150 {
        let program = graph(seed, Some(4 + seed as usize % 12));
        let (module, claims) = (ir.parse(&program).unwrap(), claims(&program).unwrap());
        for given in [3, 77, -1234] {
            let run = |id| interpret(&ir, module, "main", &[id, given].map(|word| Datum::int(word, 32)), 1000).ok();
            let Some(runs) = (0..THREADS).map(run).collect::<Option<Vec<_>>>() else { continue };
            let uniform_part = |observed: &[Datum]| {
                let claim =
                    |site: &Datum| claims.iter().find(|&(&key, _)| Datum::int(key.into(), 32) == *site).unwrap().1;
                let pairs = observed.chunks(2).filter(|pair| claim(&pair[0]).control == Uniformity::Device);
                pairs
                    .flat_map(|pair| &pair[..1 + usize::from(claim(&pair[0]).value == Uniformity::Device)])
                    .cloned()
                    .collect()
            };
            let parts: Vec<Vec<Datum>> = runs.iter().map(|run| uniform_part(run.observed())).collect();
            assert!(parts.iter().all(|part| *part == parts[0]), "seed {seed} with {given}:\n{program}");
            telling += usize::from(parts[0].len() > 2 && runs.iter().any(|run| run.observed() != runs[0].observed()));
        }
    }
    assert!(telling > 30, "only {telling} runs had both uniform and divergent parts");
}

#[test]
fn all_is_uniform_in_a_graph_that_no_id_enters() {
    for seed in 0..30 {
        let claims = claims(&graph(seed, None)).unwrap();
        assert!(claims.values().all(|claim| claim.value.min(claim.control) == Uniformity::Device), "seed {seed}");
    }
}

#[test]
fn random_kernels_are_valid_and_have_values_of_each_level() {
    let all: Vec<_> = (0..4).flat_map(|seed| claims(&generate_kernel(seed)).unwrap().into_values()).collect();
    for level in [Uniformity::None, Uniformity::Subgroup, Uniformity::Workgroup, Uniformity::Device] {
        assert!(all.iter().any(|claim| claim.value == level), "no value has the level {level}");
    }
}
