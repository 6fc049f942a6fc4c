// RUN: stratir run %s
// RUN: stratir run -O %s

// A computed goto through a table in a global, and a switch that is part table and part search.

llvm.mlir.global internal constant @labels() : !llvm.array<2 x ptr> {
  %0 = llvm.mlir.undef : !llvm.array<2 x ptr>
  %1 = llvm.blockaddress <function = @main, tag = <id = 0>> : !llvm.ptr
  %2 = llvm.blockaddress <function = @main, tag = <id = 1>> : !llvm.ptr
  %3 = llvm.insertvalue %1, %0[0] : !llvm.array<2 x ptr>
  %4 = llvm.insertvalue %2, %3[1] : !llvm.array<2 x ptr>
  llvm.return %4 : !llvm.array<2 x ptr>
}

llvm.func @main(%argc: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %labels = llvm.mlir.addressof @labels : !llvm.ptr
  %entry = llvm.getelementptr %labels[%argc] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.ptr
  %label = llvm.load %entry : !llvm.ptr -> !llvm.ptr
  llvm.indirectbr %label : !llvm.ptr, [^wrong, ^right]
^wrong:
  llvm.blocktag <id = 0>
  llvm.return %argc : i32
^right:
  llvm.blocktag <id = 1>
  llvm.switch %argc : i32, ^wrong [
    0: ^wrong, 1: ^done(%zero : i32), 2: ^done(%argc : i32), 4: ^wrong, 900: ^wrong, 9000: ^wrong, -5: ^wrong, -1: ^wrong
  ]
^done(%status: i32):
  llvm.return %status : i32
}
