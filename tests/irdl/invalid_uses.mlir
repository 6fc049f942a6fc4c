// RUN: stratir opt %s --irdl-file=%S/Inputs/shapes.irdl --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @+1 {{the type `geo.point` needs the parameter `coordinate` to be f32 or f64, but it is i32}}
func.func private @f(!geo.point<i32>)

// -----

// expected-error @+1 {{the type `geo.point` needs 1 parameter, but has 0}}
func.func private @f(!geo.point)

// -----

// expected-error @+1 {{unknown type `geo.piont`}}
func.func private @f(!geo.piont<f32>)

// -----

// expected-error @+1 {{unknown op `geo.nake`}}
"geo.nake"() : () -> ()

// -----

func.func @f(%a: f32, %b: f64) {
  // expected-error @+1 {{needs the operand `y` to be f32, but it is f64}}
  %0 = "geo.make"(%a, %b) : (f32, f64) -> !geo.point<f32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{needs the result `point` to be !geo.point<f32>, but it is !geo.point<f64>}}
  %0 = "geo.make"(%a, %a) : (f32, f32) -> !geo.point<f64>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{is given nothing from which the type of `point` follows}}
  %0 = geo.make(%a, %a) : i32
  return
}

// -----

// expected-error @+1 {{the dictionary has `title` twice}}
%0 = "geo.open"() {title = "a", title = "b"} : () -> !geo.canvas

// -----

// expected-error @+1 {{needs the attribute `title`}}
%0 = "geo.open"() : () -> !geo.canvas

// -----

// expected-error @+1 {{has its attributes in `{...}`, and nothing in `<...>`}}
%0 = "geo.open"() <{title = "a"}> : () -> !geo.canvas

// -----

// expected-error @+1 {{has several lists, and so needs the attribute `resultSegmentSizes`}}
"geo.fill"() {with = #geo.colour<"red", 1>} : () -> ()

// -----

// expected-error @+1 {{needs the result `some` to be i8, but it is i16}}
%0:2 = "geo.fill"() {with = #geo.colour<"red", 1>, resultSegmentSizes = array<i32: 2, 0>} : () -> (i8, i16)

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs an argument of the region `body` to be i32, but it is i64}}
  geo.each %a : i32 {
  ^bb0(%item: i64):
    geo.done
  }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs the number of blocks of the region `body` to be 1, but it is 0}}
  "geo.each"(%a) ({}) : (i32) -> ()
  return
}
