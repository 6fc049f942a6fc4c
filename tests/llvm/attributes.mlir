// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect | stratir opt --allow-unregistered-dialect | FileCheck %s

#int = #llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "C">, 0>}>
#file = #llvm.di_file<"a.c" in "/src">
#basic = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#variable = #llvm.di_local_variable<scope = #file, name = "x", arg = 1, type = #basic, flags = Artificial>
#global = #llvm.di_global_variable<name = "g", file = #file, line = 0, type = #basic, isDefined = true>

// CHECK: #access_group = #llvm.access_group<id = distinct[0]<>>
// CHECK-NEXT: #access_group1 = #llvm.access_group<id = distinct[1]<>>
// CHECK-NEXT: #alias_scope_domain = #llvm.alias_scope_domain<id = "d", description = "domain">
// CHECK-NEXT: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
// CHECK-NEXT: #di_composite_type = #llvm.di_composite_type<recId = distinct[2]<>, isRecSelf = true>
// CHECK-NEXT: #di_composite_type1 = #llvm.di_composite_type<>
// CHECK-NEXT: #di_file = #llvm.di_file<"a.c" in "/src">
// CHECK-NEXT: #di_module = #llvm.di_module<name = "m", configMacros = "-DX", isDecl = true>
// CHECK-NEXT: #di_namespace = #llvm.di_namespace<name = "n", exportSymbols = false>
// CHECK-NEXT: #di_null_type = #llvm.di_null_type
// CHECK-NEXT: #loc = loc("a.c":1:2)
// CHECK-NEXT: #loop_annotation = #llvm.loop_annotation<isVectorized = true>
// CHECK-NEXT: #loop_distribute = #llvm.loop_distribute<disable = true>
// CHECK-NEXT: #loop_interleave = #llvm.loop_interleave<count = 2 : i64>
// CHECK-NEXT: #loop_licm = #llvm.loop_licm<versioningDisable = true>
// CHECK-NEXT: #loop_peeled = #llvm.loop_peeled<count = 1 : i64>
// CHECK-NEXT: #loop_pipeline = #llvm.loop_pipeline<initiationinterval = 2 : i64>
// CHECK-NEXT: #loop_unroll = #llvm.loop_unroll<count = 3 : i64, runtimeDisable = true, full = false>
// CHECK-NEXT: #loop_unroll_and_jam = #llvm.loop_unroll_and_jam<disable = true>
// CHECK-NEXT: #loop_unswitch = #llvm.loop_unswitch<partialDisable = true>
// CHECK-NEXT: #mmra_tag = #llvm.mmra_tag<"space":"local">
// CHECK-NEXT: #tbaa_root = #llvm.tbaa_root
// CHECK-NEXT: #tbaa_root1 = #llvm.tbaa_root<id = "C">
// CHECK-NEXT: #alias_scope = #llvm.alias_scope<id = distinct[3]<>, domain = #alias_scope_domain, description = "scope">
// CHECK-NEXT: #di_compile_unit = #llvm.di_compile_unit<id = distinct[4]<>, sourceLanguage = DW_LANG_Rust, file = #di_file, producer = "p", isOptimized = false, emissionKind = LineTablesOnly, nameTableKind = None>
// CHECK-NEXT: #di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type, dwarfAddressSpace = 0>
// CHECK-NEXT: #di_global_variable = #llvm.di_global_variable<name = "g", file = #di_file, line = 0, type = #di_basic_type, isDefined = true>
// CHECK-NEXT: #di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_namespace, entity = #di_module>
// CHECK-NEXT: #di_label = #llvm.di_label<scope = #di_file, name = "out">
// CHECK-NEXT: #di_lexical_block = #llvm.di_lexical_block<scope = #di_file, line = 1, column = 2>
// CHECK-NEXT: #di_local_variable = #llvm.di_local_variable<scope = #di_file, name = "x", arg = 1, type = #di_basic_type, flags = Artificial>
// CHECK-NEXT: #di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_basic_type>
// CHECK-NEXT: #loc1 = loc(fused<#di_file>[#loc])
// CHECK-NEXT: #loop_vectorize = #llvm.loop_vectorize<disable = false, predicateEnable = true, scalableEnable = false, width = 4 : i32, followupAll = #loop_annotation>
// CHECK-NEXT: #di_common_block = #llvm.di_common_block<scope = #di_file, decl = #di_global_variable, name = "c">
// CHECK-NEXT: #di_composite_type2 = #llvm.di_composite_type<recId = distinct[2]<>, tag = DW_TAG_structure_type, name = "list", file = #di_file, line = 3, flags = "Public|Vector", sizeInBits = 64, elements = #di_derived_type>
// CHECK-NEXT: #di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <>>
// CHECK-NEXT: #di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_lexical_block, discriminator = 0>
// CHECK-NEXT: #di_string_type = #llvm.di_string_type<tag = DW_TAG_string_type, name = "s", stringLength = #di_local_variable, stringLengthExp = <[DW_OP_deref]>, encoding = DW_ATE_ASCII>
// CHECK-NEXT: #di_subprogram = #llvm.di_subprogram<id = distinct[5]<>, compileUnit = #di_compile_unit, name = "f", subprogramFlags = "Definition|Optimized", type = #di_subroutine_type, retainedNodes = #di_local_variable, #di_label>
// CHECK-NEXT: #loop_annotation1 = #llvm.loop_annotation<vectorize = #loop_vectorize, interleave = #loop_interleave, unroll = #loop_unroll, unrollAndJam = #loop_unroll_and_jam, licm = #loop_licm, distribute = #loop_distribute, pipeline = #loop_pipeline, peeled = #loop_peeled, unswitch = #loop_unswitch, mustProgress = true, startLoc = #loc1, parallelAccesses = #access_group, #access_group1>
// CHECK-NEXT: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root1, 0>}>
// CHECK-NEXT: #tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "pair", members = {<#tbaa_type_desc, 0>, <#tbaa_type_desc, 4>}>
// CHECK-NEXT: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc, offset = 4, constant = true>
// CHECK-NEXT: module

// CHECK-NEXT: {a = #llvm.zero}
"test.op"() {a = #llvm.zero} : () -> ()
// CHECK-NEXT: {a = #llvm.undef}
"test.op"() {a = #llvm.undef} : () -> ()
// CHECK-NEXT: {a = #llvm.poison}
"test.op"() {a = #llvm.poison} : () -> ()
// CHECK-NEXT: {a = #llvm<dso_local_equivalent @f>}
"test.op"() {a = #llvm<dso_local_equivalent @f>} : () -> ()
// CHECK-NEXT: {a = #llvm.blockaddress<function = @f, tag = <id = 1>>}
"test.op"() {a = #llvm.blockaddress<function = @f, tag = <id = 1>>} : () -> ()
// CHECK-NEXT: {a = #llvm.blocktag<id = 7>}
"test.op"() {a = #llvm.blocktag<id = 7>} : () -> ()
// CHECK-NEXT: {a = #llvm.constant_range<i8, -56, -3>}
"test.op"() {a = #llvm.constant_range<i8, 200, -3>} : () -> ()
// CHECK-NEXT: {a = #llvm.constant_range<i1, 0, -1>}
"test.op"() {a = #llvm.constant_range<i1, 0, 1>} : () -> ()
// CHECK-NEXT: {a = #llvm.constant_range<i200, -1, 680564733841876926926749214863536422912>}
"test.op"() {a = #llvm.constant_range<i200, -1, 680564733841876926926749214863536422912>} : () -> ()
// CHECK-NEXT: {a = #llvm.address_space<3>}
"test.op"() {a = #llvm.address_space<3>} : () -> ()
// CHECK-NEXT: {a = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = readwrite, targetMem0 = none, targetMem1 = none>}
"test.op"() {a = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = readwrite, targetMem0 = none, targetMem1 = none>} : () -> ()
// CHECK-NEXT: {a = #llvm.dereferenceable<bytes = 8, mayBeNull = true>}
"test.op"() {a = #llvm.dereferenceable<mayBeNull = true, bytes = 8>} : () -> ()
// CHECK-NEXT: {a = #llvm.dereferenceable<bytes = 8>}
"test.op"() {a = #llvm.dereferenceable<bytes = 8, mayBeNull = false>} : () -> ()
// CHECK-NEXT: {a = #alias_scope}
"test.op"() {a = #llvm.alias_scope<id = distinct[0]<>, domain = <id = "d", description = "domain">, description = "scope">} : () -> ()
// CHECK-NEXT: {a = #tbaa_root}
"test.op"() {a = #llvm.tbaa_root} : () -> ()
// CHECK-NEXT: {a = #llvm.tbaa_member<#tbaa_root, 4>}
"test.op"() {a = #llvm.tbaa_member<#llvm.tbaa_root, 4>} : () -> ()
// CHECK-NEXT: {a = #tbaa_tag}
"test.op"() {a = #llvm.tbaa_tag<base_type = <id = "pair", members = {<#int, 0>, <#int, 4>}>, access_type = #int, offset = 4, constant = true>} : () -> ()
// CHECK-NEXT: {a = #mmra_tag}
"test.op"() {a = #llvm.mmra_tag<"space":"local">} : () -> ()
// CHECK-NEXT: {a = #llvm.mlir.workgroup_attribution<4 : i64, f32>}
"test.op"() {a = #llvm.mlir.workgroup_attribution<4, f32>} : () -> ()
// CHECK-NEXT: {a = #llvm.target_features<[]>}
"test.op"() {a = #llvm.target_features<[]>} : () -> ()
// CHECK-NEXT: {a = #llvm.target<triple = "x86_64-unknown-linux", chip = "skylake", features = <["+avx", "-sse4a"]>>}
"test.op"() {a = #llvm.target<triple = "x86_64-unknown-linux", chip = "skylake", features = <["+avx", "-sse4a"]>>} : () -> ()
// CHECK-NEXT: {a = #llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>}
"test.op"() {a = #llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>} : () -> ()
// CHECK-NEXT: {a = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>}
"test.op"() {a = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>} : () -> ()
// CHECK-NEXT: {a = #llvm.mlir.module_flag<error, "wchar_size", 4 : i32>}
"test.op"() {a = #llvm.mlir.module_flag<error, "wchar_size", 4 : i32>} : () -> ()
// CHECK-NEXT: {a = #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @f, to = @g, count = 2>, #llvm.cgprofile_entry<count = 1>]>}
"test.op"() {a = #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @f, to = @g, count = 2>, #llvm.cgprofile_entry<count = 1>]>} : () -> ()
// CHECK-NEXT: {a = #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 9, max_count = 5, max_internal_count = 4, max_function_count = 5, num_counts = 2, num_functions = 1, is_partial_profile = 0, partial_profile_ratio = 5.000000e-01 : f64, detailed_summary = <cut_off = 100, min_count = 5, num_counts = 1>, <cut_off = 999999, min_count = 4, num_counts = 2>>>}
"test.op"() {a = #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 9, max_count = 5, max_internal_count = 4, max_function_count = 5, num_counts = 2, num_functions = 1, is_partial_profile = 0, partial_profile_ratio = 0.5, detailed_summary = <cut_off = 100, min_count = 5, num_counts = 1>, <cut_off = 999999, min_count = 4, num_counts = 2>>>} : () -> ()
// CHECK-NEXT: {a = #llvm.dependent_libraries<"m", "z">}
"test.op"() {a = #llvm.dependent_libraries<"m", "z">} : () -> ()
// CHECK-NEXT: {a = #loop_annotation1}
"test.op"() {a = #llvm.loop_annotation<vectorize = <disable = false, predicateEnable = true, scalableEnable = false, width = 4 : i32, followupAll = <isVectorized = true>>, interleave = <count = 2>, unroll = <count = 3, runtimeDisable = true, full = false>, unrollAndJam = <disable = true>, licm = <versioningDisable = true>, distribute = <disable = true>, pipeline = <initiationinterval = 2>, peeled = <count = 1>, unswitch = <partialDisable = true>, mustProgress = true, startLoc = loc(fused<#file>["a.c":1:2]), parallelAccesses = <id = distinct[1]<>>, <id = distinct[2]<>>>} : () -> ()
// CHECK-NEXT: {a = #llvm.di_expression<>}
"test.op"() {a = #llvm.di_expression<>} : () -> ()
// CHECK-NEXT: {a = #llvm.di_expression<[DW_OP_LLVM_convert(5, DW_ATE_signed), DW_OP_LLVM_convert(8, 70000), DW_OP_constu(18446744073709551615), DW_OP_lit31, DW_OP_LLVM_fragment(0, 32)]>}
"test.op"() {a = #llvm.di_expression<[DW_OP_LLVM_convert(5, DW_ATE_signed), DW_OP_LLVM_convert(8, 70000), DW_OP_constu(-1), DW_OP_lit31, DW_OP_LLVM_fragment(0, 32)]>} : () -> ()
// CHECK-NEXT: {a = #llvm.di_subrange<count = 4 : i64, lowerBound = #di_local_variable>}
"test.op"() {a = #llvm.di_subrange<count = 4, lowerBound = #variable>} : () -> ()
// CHECK-NEXT: {a = #llvm.di_generic_subrange<lowerBound = 1 : i64, upperBound = #llvm.di_expression<>, stride = 2 : i64>}
"test.op"() {a = #llvm.di_generic_subrange<lowerBound = 1, upperBound = #llvm.di_expression<>, stride = 2>} : () -> ()
// CHECK-NEXT: {a = #llvm.di_annotation<name = "btf_decl_tag", value = "x">}
"test.op"() {a = #llvm.di_annotation<name = "btf_decl_tag", value = "x">} : () -> ()
// CHECK-NEXT: {a = #di_composite_type2}
"test.op"() {a = #llvm.di_composite_type<recId = distinct[3]<>, tag = DW_TAG_structure_type, name = "list", file = #file, line = 3, flags = "Public|Vector", sizeInBits = 64, elements = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #llvm.di_composite_type<recId = distinct[3]<>, isRecSelf = true>, offsetInBits = 0, dwarfAddressSpace = 0>>} : () -> ()
// CHECK-NEXT: {a = #di_composite_type1}
"test.op"() {a = #llvm.di_composite_type<tag = DW_TAG_null, flags = Zero>} : () -> ()
// CHECK-NEXT: {a = #di_string_type}
"test.op"() {a = #llvm.di_string_type<tag = DW_TAG_string_type, name = "s", stringLength = #variable, stringLengthExp = <[DW_OP_deref]>, encoding = DW_ATE_ASCII>} : () -> ()
// CHECK-NEXT: {a = #di_subprogram}
"test.op"() {a = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = <id = distinct[5]<>, sourceLanguage = DW_LANG_Rust, file = #file, producer = "p", isOptimized = false, emissionKind = LineTablesOnly, nameTableKind = None>, name = "f", subprogramFlags = "Definition|Optimized", type = <callingConvention = DW_CC_normal, types = #llvm.di_null_type, #basic>, retainedNodes = #variable, #llvm.di_label<scope = #file, name = "out">>} : () -> ()
// CHECK-NEXT: {a = #di_lexical_block_file}
"test.op"() {a = #llvm.di_lexical_block_file<scope = #llvm.di_lexical_block<scope = #file, line = 1, column = 2>, discriminator = 0>} : () -> ()
// CHECK-NEXT: {a = #di_imported_entity}
"test.op"() {a = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #llvm.di_namespace<name = "n", exportSymbols = false>, entity = #llvm.di_module<name = "m", configMacros = "-DX", isDecl = true>>} : () -> ()
// CHECK-NEXT: {a = #di_common_block}
"test.op"() {a = #llvm.di_common_block<scope = #file, decl = #global, name = "c">} : () -> ()
// CHECK-NEXT: {a = #di_global_variable_expression}
"test.op"() {a = #llvm.di_global_variable_expression<var = #global, expr = <>>} : () -> ()
