// RUN: stratir opt %s --inline='simplify=false' --split-input-file | FileCheck %s

llvm.func @use(!llvm.ptr)
llvm.func internal @allocates(%n: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %fixed = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %sized = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @use(%fixed) : (!llvm.ptr) -> ()
  llvm.call @use(%sized) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @stack
// CHECK:         llvm.alloca %{{.*}} x i64
// CHECK:       ^bb1:
// CHECK-NEXT:    %[[TOP:.*]] = llvm.intr.stacksave
// CHECK-NEXT:    llvm.alloca %arg0 x i8
// CHECK:         llvm.intr.stackrestore %[[TOP]]
// CHECK-NEXT:    llvm.br ^bb1
llvm.func @stack(%n: i32) {
  llvm.br ^loop
^loop:
  llvm.call @allocates(%n) : (i32) -> ()
  llvm.br ^loop
}

llvm.func internal @takes_copy(%p: !llvm.ptr {llvm.byval = !llvm.array<3 x i32>, llvm.align = 16 : i64}) {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @by_value
// CHECK:         %[[COPY:.*]] = llvm.alloca %{{.*}} x !llvm.array<3 x i32> {alignment = 16 : i64}
// CHECK-NEXT:    %[[SIZE:.*]] = llvm.mlir.constant(12 : i64)
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[COPY]], %arg0, %[[SIZE]])
// CHECK-NEXT:    llvm.call @use(%[[COPY]])
llvm.func @by_value(%p: !llvm.ptr) {
  llvm.call @takes_copy(%p) : (!llvm.ptr) -> ()
  llvm.return
}

#domain = #llvm.alias_scope_domain<id = "domain">
#scope = #llvm.alias_scope<id = "scope", domain = #domain>
llvm.func internal @promises(%p: !llvm.ptr) {
  llvm.intr.experimental.noalias.scope.decl #scope
  llvm.call tail @use(%p) {alias_scopes = [#scope]} : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @markers
// CHECK-NEXT:    llvm.call @use(%arg0) :
// CHECK-NEXT:    llvm.call tail @use(%arg0) :
llvm.func @markers(%p: !llvm.ptr) {
  llvm.call @promises(%p) : (!llvm.ptr) -> ()
  llvm.call tail @promises(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @save(!llvm.ptr) attributes {passthrough = ["returns_twice"]}
llvm.func @saves(%p: !llvm.ptr) {
  llvm.call @save(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @variadic(%p: !llvm.ptr, ...) {
  llvm.intr.vastart %p : !llvm.ptr
  llvm.return
}
llvm.func @ignores_rest(%p: !llvm.ptr, ...) {
  llvm.return
}
llvm.func weak @replaceable() {
  llvm.return
}
llvm.func @naked() attributes {passthrough = ["naked"]} {
  llvm.return
}
llvm.func @pinned() {
  llvm.blocktag <id = 0>
  llvm.return
}
llvm.func @features() attributes {target_features = #llvm.target_features<["+avx"]>} {
  llvm.return
}
llvm.func @collected() attributes {garbageCollector = "shadow-stack"} {
  llvm.return
}
llvm.func @in_frame(%p: !llvm.ptr {llvm.inalloca = i32}) {
  llvm.return
}
llvm.func @plain() {
  llvm.return
}
llvm.func @must_tail() {
  llvm.call musttail @plain() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @refused
// CHECK-NEXT:    llvm.call @saves
// CHECK-NEXT:    llvm.call @variadic
// CHECK-NEXT:    llvm.call @replaceable
// CHECK-NEXT:    llvm.call @naked
// CHECK-NEXT:    llvm.call @pinned
// CHECK-NEXT:    llvm.call @features
// CHECK-NEXT:    llvm.call @collected
// CHECK-NEXT:    llvm.call @in_frame
// CHECK-NEXT:    llvm.call @must_tail
// CHECK-NEXT:    llvm.call fastcc @plain
// CHECK-NEXT:    llvm.call @plain() {no_inline}
// CHECK-NEXT:    llvm.return
llvm.func @refused(%p: !llvm.ptr) {
  llvm.call @saves(%p) : (!llvm.ptr) -> ()
  llvm.call @variadic(%p) vararg(!llvm.func<void (ptr, ...)>) : (!llvm.ptr) -> ()
  llvm.call @ignores_rest(%p, %p) vararg(!llvm.func<void (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @replaceable() : () -> ()
  llvm.call @naked() : () -> ()
  llvm.call @pinned() : () -> ()
  llvm.call @features() : () -> ()
  llvm.call @collected() : () -> ()
  llvm.call @in_frame(%p) : (!llvm.ptr) -> ()
  llvm.call @must_tail() : () -> ()
  llvm.call fastcc @plain() : () -> ()
  llvm.call @plain() {no_inline} : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @unoptimized
// CHECK-NEXT:    llvm.call @plain() :
// CHECK-NEXT:    llvm.return
llvm.func @unoptimized() attributes {no_inline, optimize_none} {
  llvm.call @plain() : () -> ()
  llvm.call @plain() {always_inline} : () -> ()
  llvm.return
}
