// RUN: stratir run %s
// RUN: stratir run -O %s

// The inner trips take 64 GB in all, and must leave the buffer of the outer trip as it was.
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %trips = arith.constant 1000 : index
  %least = arith.constant 8192 : index
  cf.br ^outer(%zero, %zero : index, index)
^outer(%i: index, %wrong: index):
  %outer_size = arith.addi %i, %one : index
  %kept = memref.alloca(%outer_size) : memref<?xindex>
  memref.store %i, %kept[%i] : memref<?xindex>
  cf.br ^inner(%zero : index)
^inner(%j: index):
  %inner_size = arith.addi %j, %least : index
  %scratch = memref.alloca(%inner_size) : memref<?xindex>
  %last = arith.subi %inner_size, %one : index
  memref.store %trips, %scratch[%j] : memref<?xindex>
  memref.store %trips, %scratch[%last] : memref<?xindex>
  %next_j = arith.addi %j, %one : index
  %limit = memref.load %scratch[%j] : memref<?xindex>
  %more_j = arith.cmpi ult, %next_j, %limit : index
  cf.cond_br %more_j, ^inner(%next_j : index), ^check
^check:
  %read = memref.load %kept[%i] : memref<?xindex>
  %differs = arith.xori %read, %i : index
  %any = arith.ori %wrong, %differs : index
  %more_i = arith.cmpi ult, %outer_size, %trips : index
  cf.cond_br %more_i, ^outer(%outer_size, %any : index, index), ^end
^end:
  %failed = arith.cmpi ne, %any, %zero : index
  %status = arith.extui %failed : i1 to i32
  return %status : i32
}
