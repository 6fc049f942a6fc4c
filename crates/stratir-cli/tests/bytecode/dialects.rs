//! A user's dialect, in three releases.

use stratir::prelude::*;

use super::*;

macro_rules! release {
    ($module:ident, [$($definition:ident),*], { $($hooks:tt)* }, $($item:item)*) => {
        mod $module {
            use super::*;

            $($item)*

            struct Toy;

            impl Dialect for Toy {
                const NAME: &str = "toy";

                $($hooks)*

                fn register(registry: &mut Registry<'_>) {
                    register!(registry, [$($definition),*]);
                }
            }

            pub(super) fn ir() -> Ir {
                let mut context = Context::new();
                context.register::<Toy>();
                Ir::new(context)
            }
        }
    };
}

release! {
    first, [MakeOp, BoxType], {},
    #[ty("toy.box")]
    struct BoxType { item: Type }
    #[op("toy.make")]
    struct MakeOp { size: Property<i32>, left: Vec<Operand>, right: Vec<Operand>, made: OpResult }
}

release! {
    with_more, [MakeOp, BoxType], {},
    #[ty("toy.box")]
    struct BoxType { item: Type }
    #[op("toy.make")]
    struct MakeOp { added: Option<Property<i32>>, size: Property<i32>, left: Vec<Operand>, right: Vec<Operand>, made: OpResult }
}

release! {
    renamed, [MakeOp, BoxType], {
        const VERSION: u64 = 2;

        fn upgrade(rewriter: &mut Rewriter<'_>, module: ModuleOp, from: u64) -> Result<()> {
            assert_eq!(from, 0);
            for op in module.walk_of::<MakeOp>(rewriter).collect::<Vec<_>>() {
                let size = rewriter.remove_attribute(op, "size").ok_or_else(|| op.error(rewriter, "has no size"))?;
                rewriter.set_attribute(op, "length", size);
            }
            Ok(())
        }
    },
    #[ty("toy.box")]
    struct BoxType { item: Type }
    #[op("toy.make")]
    struct MakeOp { length: Property<i32>, left: Vec<Operand>, right: Vec<Operand>, made: OpResult }
}

const OP: &str = r#""toy.make"() <{operandSegmentSizes = array<i32: 0, 0>, size = 3 : i32}> : () -> !toy.box<i8>"#;

fn first_file() -> Vec<u8> {
    let mut ir = first::ir();
    let module = ir.parse(OP).unwrap();
    write(&ir, module)
}

#[test]
fn a_file_opens_after_an_optional_property_is_added_or_with_no_dialect() {
    for mut ir in [first::ir(), with_more::ir(), new_ir()] {
        let module = read(&mut ir, &first_file()).unwrap();
        assert!(module.display(&ir).to_string().contains(OP));
    }
    let error = read(&mut Ir::new(Context::new()), &first_file()).unwrap_err();
    assert!(error.message().contains("unknown op `toy.make`"), "{error}");
}

#[test]
fn an_older_file_is_upgraded_once_and_a_newer_one_is_refused() {
    let mut ir = renamed::ir();
    let module = read(&mut ir, &first_file()).unwrap();
    assert!(module.display(&ir).to_string().contains("<{length = 3 : i32, operandSegmentSizes"));

    let newer = write(&ir, module);
    read(&mut ir, &newer).unwrap();
    let error = read(&mut first::ir(), &newer).unwrap_err();
    assert!(error.message().contains("`toy` has the version 2, but the newest that is known is 0"), "{error}");
    let error = read(&mut new_ir(), &newer).unwrap_err();
    assert!(error.message().contains("`toy` has a version, and so must be registered"), "{error}");
}

#[test]
fn an_upgrade_can_fail() {
    let error = read(&mut renamed::ir(), &bytecode_of(r#""toy.make"() : () -> i8"#)).unwrap_err();
    assert_eq!(error.message(), "'toy.make' op has no size");
}
