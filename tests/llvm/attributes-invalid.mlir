// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected one of DWARF's `DW_TAG_` constants}}
#a = #llvm.di_basic_type<tag = DW_TAG_bass_type, name = "int">

// -----

// expected-error @+1 {{the parameter `name` is missing}}
#a = #llvm.di_basic_type<tag = DW_TAG_base_type>

// -----

// expected-error @+1 {{expected a debug scope}}
#a = #llvm.di_label<scope = #llvm.di_null_type>

// -----

// expected-error @+1 {{expected a debug type}}
#a = #llvm.di_subroutine_type<types = #llvm.di_file<"a.c" in "/">>

// -----

// expected-error @+1 {{expected an entry of debug information}}
#a = #llvm.di_composite_type<elements = #llvm.di_expression<>>

// -----

// expected-error @+1 {{expected a di subprogram flags}}
#a = #llvm.di_subprogram<subprogramFlags = "Definition|Fast">

// -----

// Only the later operands of a conversion are encodings.
// expected-error @+1 {{expected}}
#a = #llvm.di_expression<[DW_OP_LLVM_convert(DW_ATE_signed, 8)]>

// -----

// expected-error @+1 {{`id` must be a string or a distinct attribute}}
#a = #llvm.alias_scope<id = 1, domain = <id = "d">>

// -----

// expected-error @+1 {{expected a `#llvm.tbaa_root` or a `#llvm.tbaa_type_desc`}}
#a = #llvm.tbaa_type_desc<id = "int", members = {<"char", 0>}>

// -----

// expected-error @+1 {{starts with `+` or `-`}}
#a = #llvm.target_features<["avx"]>

// -----

// expected-error @+1 {{with no comma}}
#a = #llvm.target_features<["+avx,+sse"]>

// -----

// expected-error @+1 {{the module flag "level" must be an integer or a string}}
#a = #llvm.mlir.module_flag<error, "level", 1.0>

// -----

// expected-error @+1 {{must be an array of `#llvm.cgprofile_entry`}}
#a = #llvm.mlir.module_flag<append, "CG Profile", [1]>

// -----

// expected-error @+1 {{must be a `#llvm.profile_summary`}}
#a = #llvm.mlir.module_flag<error, "ProfileSummary", 1>

// -----

// expected-error @+1 {{named without `::`}}
#a = #llvm.blockaddress<function = @a::@b, tag = <id = 0>>
