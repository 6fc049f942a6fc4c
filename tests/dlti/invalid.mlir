// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{expected a type or a string}}
#bad = #dlti.dl_entry<1, 1>

// -----

// expected-error @+1 {{the key i32 is given twice}}
#bad = #dlti.map<i32 = 1, i32 = 2>

// -----

// expected-error @+1 {{cannot be the empty string}}
#bad = #dlti.dl_spec<"" = 1>

// -----

// expected-error @+1 {{at least one entry}}
#bad = #dlti.target_device_spec<>

// -----

// expected-error @+1 {{are strings}}
#bad = #dlti.target_device_spec<i32 = 1>

// -----

// expected-error @+1 {{each value in a system}}
#bad = #dlti.target_system_spec<"CPU" = 1>

// -----

// expected-error @+1 {{does not define}}
module attributes {dlti.other} {}

// -----

// expected-error @+1 {{to be a `#dlti.map`}}
module attributes {dlti.map = 1} {}

// -----

// expected-error @+1 {{more than one data layout}}
module attributes {dlti.dl_spec = #dlti.dl_spec<>, demo.second = #dlti.dl_spec<>} {}

// -----

// expected-error @+1 {{must be "big" or "little"}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @+1 {{does not define that name}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.other" = 1>} {}

// -----

// expected-error @+1 {{must be a width}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

// expected-error @+1 {{one or two alignments}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = 32>} {}

// -----

// expected-error @+1 {{less than the required one}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----

// expected-error @+1 {{cannot be set}}
module attributes {dlti.dl_spec = #dlti.dl_spec<vector<2xi8> = 1>} {}

// -----

// expected-error @+1 {{a width, two alignments}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<2xi64>>} {}

// -----

// expected-error @+1 {{only the empty struct}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<(i8)> = dense<32> : vector<2xi64>>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
// expected-error @+1 {{gives another value}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<3xi64>>} {
// expected-error @+1 {{gives another width}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<3xi64>>} {}
}
