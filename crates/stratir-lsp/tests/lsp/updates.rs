//! An analysis against the plain parser, and an updated one against a new one.

use std::cell::Cell;

use fastrand::Rng;
use stratir::text::{Analysis, Span, Tokens, analyze};
use stratir::{Context, Ir, Severity};

use crate::corpus::{code_of, pieces, random_edit, rounds};

fn context() -> Context {
    let mut context = crate::context();
    context.allow_unregistered_dialects(true).set_diagnostic_handler(drop);
    context
}

fn has_errors(analysis: &Analysis) -> bool {
    analysis.problems().iter().any(|problem| problem.severity() == Severity::Error)
}

fn has_matching_braces(text: &str) -> bool {
    let count = |brace| Tokens::new(text, 0).filter(|token| token.text() == brace).count();
    count("{") == count("}")
}

/// All that an analysis says, but for what names its context.
fn summary(analysis: &Analysis) -> String {
    let (mut lines, mut pending) =
        (format!("{:#?}\n", analysis.problems()), analysis.spans().collect::<Vec<Span<'_>>>());
    while let Some(span) = pending.pop() {
        lines += &format!("{span:?} {:?} {}\n", span.name(), span.types().len());
        pending.extend(span.children());
    }
    lines
}

#[test]
fn the_error_of_the_plain_parser_is_among_the_problems() {
    for (path, text) in pieces() {
        let analysis = analyze(context(), &text);
        match Ir::new(context()).parse(&text) {
            Ok(_) => assert!(!has_errors(&analysis), "{}: {analysis:?}", path.display()),
            Err(error) => {
                let is_found = analysis.problems().iter().any(|problem| problem.message().contains(error.message()));

                assert!(
                    is_found || !has_matching_braces(&text) && has_errors(&analysis),
                    "{}: {error}\n{analysis:?}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn an_update_gives_what_a_new_analysis_does() {
    let texts: Vec<_> =
        pieces().iter().map(|piece| code_of(&piece.1)).filter(|code| (300..6000).contains(&code.len())).collect();
    let (mut updates, new_contexts) = (0, Cell::new(0));
    let counted_context = || {
        new_contexts.set(new_contexts.get() + 1);
        context()
    };
    for seed in 0..rounds(60) {
        let random = &mut Rng::with_seed(seed);
        let mut original = random.choice(&texts).unwrap().clone();
        if random.bool() && !original.contains("\n#") && !original.contains("\n!") {
            original =
                format!("module {{\n{}}}\n", original.lines().map(|line| format!("  {line}\n")).collect::<String>());
        }
        let (mut analysis, mut text) = (analyze(context(), &original), original.clone());
        for _ in 0..12 {
            let before = text.clone();
            if random.u8(..3) == 0 {
                text.clone_from(&original);
            } else {
                let (range, new) = random_edit(random, &text);
                text.replace_range(range, &new);
            }
            analysis.update(&text, counted_context);
            updates += 1;
            let (new, is_valid) = (analyze(context(), &text), Ir::new(context()).parse(&text).is_ok());
            assert_eq!(
                [has_errors(&analysis), has_errors(&new)],
                [!is_valid; 2],
                "seed {seed}:\n{text}\n{analysis:?}\n{new:?}"
            );
            // Where braces do not match, an update counts only those near the edit, and may guess better.
            if !has_matching_braces(&before) || !has_matching_braces(&text) {
                analysis = new;
                continue;
            }
            let (updated, new) = (summary(&analysis), summary(&new));
            let difference = updated.lines().zip(new.lines()).find(|(updated, new)| updated != new);
            assert!(updated == new, "seed {seed}: {difference:?}\n{before}\nbecame\n{text}");
        }
    }
    assert!(new_contexts.get() < updates * 2 / 3, "{} of {updates} updates read all again", new_contexts.get());
}

#[test]
fn edits_around_a_module_read_it_again_only_if_they_change_more_than_comments() {
    let original = "#a = unit\nmodule {\n  module @a {\n  }\n  module @a {\n  }\n}\n";
    let edits = [
        ("#a", "// é\n #a", false),
        ("unit\n", "unit // é\n\n", false),
        ("\n}\n", "\n }\n", false),
        ("\n}\n", "\n}// é", false),
        ("unit\n", "unit", true),
        ("unit\n", "unit //", true),
        ("\n}\n", "\n//}\n", true),
    ];
    for (old, new, reads_all) in edits {
        let (mut analysis, text, has_read_all) =
            (analyze(context(), original), original.replace(old, new), Cell::new(false));
        analysis.update(&text, || {
            has_read_all.set(true);
            context()
        });
        assert_eq!(
            (summary(&analysis), has_read_all.get()),
            (summary(&analyze(context(), &text)), reads_all),
            "{text}"
        );
    }
}
