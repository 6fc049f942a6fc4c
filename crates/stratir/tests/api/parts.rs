//! What blocks and values say of themselves.

use stratir::prelude::*;

use crate::toy::Toy;

#[test]
fn blocks_and_values_have_the_names_of_their_function() {
    let mut context = Context::new();
    context.register::<Toy>();
    let ir = &mut Ir::new(context);
    ir.allow_unregistered_while_shared(true);
    let text = r#"toy.func @f {
    ^entry(%a: i32):
      %b:2 = "my.pair"(%a) ({ ^entry(%c: i8): }) : (i32) -> (i32, i32)
      "my.end"(%b#1) : (i32) -> ()
    }"#;
    let module = ir.parse(text).unwrap();
    let function = module.body(ir).first_op(ir).unwrap();
    let entry = function.region_at(ir, 0).entry(ir).unwrap();
    let pair = entry.first_op(ir).unwrap();
    let inner = pair.region_at(ir, 0).entry(ir).unwrap();

    let values = [entry.argument(ir, 0), inner.argument(ir, 0), pair.result_at(ir, 1)];
    assert_eq!(values.map(|value| value.display(ir).to_string()), ["%arg0", "%arg1", "%0#1"]);
    assert_eq!(inner.display(ir).to_string(), "^bb0(%arg1: i8):\n");
    assert!(entry.display(ir).to_string().ends_with("  \"my.end\"(%0#1) : (i32) -> ()\n"));

    Rewriter::new(ir).detach(pair);
    assert_eq!([pair.owning_function(ir), inner.owning_function(ir)], [Some(function); 2]);
    assert_eq!(values[2].owning_function(ir), Some(function));
    assert_eq!(function.owning_function(ir), None);
}
