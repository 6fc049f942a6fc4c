//! What a pipeline's text can say to a pass, and where it puts the pass.

use stratir::pass::{Pass, PassContext, PassManager, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use crate::toy::{assert_contains, function};

/// A pass for functions, which fails with the list that it was given.
#[derive(Clone, Default)]
struct Echo(Option<Vec<String>>);

impl Pass for Echo {
    fn name(&self) -> &'static str {
        "echo"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("toy.func")
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.0 = options.list("words")?;
        options.list::<u8>("bytes").map(drop)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        Err(context.op().error(context, format_args!("got {:?}", self.0)))
    }
}

fn outcome(anchor: &str, options: &str) -> String {
    let ((mut ir, module), mut registry) = (function("toy.return"), PassRegistry::new());
    registry.register(Echo::default(), "");
    match PassManager::new(anchor).add_named(&registry, "echo", options) {
        Ok(pipeline) => pipeline.run(&mut ir, module).unwrap_err().message().into(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn lists_have_commas_and_may_have_braces() {
    for (options, expected) in [
        ("", "got None"),
        ("words=", "got Some([])"),
        ("words={}", "got Some([])"),
        ("words=a,b", r#"got Some(["a", "b"])"#),
        ("words={a, b} bytes=1,2", r#"got Some(["a", "b"])"#),
        ("words=a words=b", r#"got Some(["a", "b"])"#),
        ("words={a,b},{c},'d,e'", r#"got Some(["a,b", "c", "d,e"])"#),
        ("bytes=1,256", "`256` is not a value for the option `bytes`"),
    ] {
        assert_contains(outcome("builtin.module", options), expected);
    }
}

#[test]
fn a_pass_for_one_kind_of_op_is_nested_on_it() {
    assert_eq!(PassManager::new("builtin.module").add(Echo::default()).to_string(), "builtin.module(toy.func(echo))");
    assert_eq!(PassManager::new("toy.func").add(Echo::default()).to_string(), "toy.func(echo)");
    assert_contains(outcome("builtin.module", ""), "'toy.func' op got");
    assert_contains(outcome("any", ""), "cannot be given the pass `echo`, which is for 'toy.func'");
}
