// What a simple front end emits for this program: a stack slot for each variable.
//
//   int sum_of_squares(int n) {
//     struct { int i, sum; } state = {0, 0};
//     while (state.i < n) { state.sum += state.i * state.i; state.i++; }
//     return state.sum;
//   }
//   int main() { printf("%d\n", sum_of_squares(10)); }
!state = !llvm.struct<(i32, i32)>

llvm.func @sum_of_squares(%n: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %state = llvm.alloca %one x !state : (i32) -> !llvm.ptr
  %i = llvm.getelementptr %state[0, 0] : (!llvm.ptr) -> !llvm.ptr, !state
  %sum = llvm.getelementptr %state[0, 1] : (!llvm.ptr) -> !llvm.ptr, !state
  llvm.store %zero, %i : i32, !llvm.ptr
  llvm.store %zero, %sum : i32, !llvm.ptr
  llvm.br ^test
^test:
  %0 = llvm.load %i : !llvm.ptr -> i32
  %more = llvm.icmp "slt" %0, %n : i32
  llvm.cond_br %more, ^body, ^done
^body:
  %1 = llvm.load %i : !llvm.ptr -> i32
  %2 = llvm.load %i : !llvm.ptr -> i32
  %square = llvm.mul %1, %2 : i32
  %3 = llvm.load %sum : !llvm.ptr -> i32
  %4 = llvm.add %3, %square : i32
  llvm.store %4, %sum : i32, !llvm.ptr
  llvm.br ^step
^step:
  %5 = llvm.load %i : !llvm.ptr -> i32
  %6 = llvm.add %5, %one : i32
  llvm.store %6, %i : i32, !llvm.ptr
  llvm.br ^test
^done:
  %7 = llvm.load %sum : !llvm.ptr -> i32
  llvm.return %7 : i32
}

llvm.mlir.global private constant @format("%d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ten = llvm.mlir.constant(10 : i32) : i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %sum = llvm.call @sum_of_squares(%ten) : (i32) -> i32
  %written = llvm.call @printf(%format, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return %zero : i32
}
