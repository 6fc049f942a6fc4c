// The algorithm of examples/gpu/matrix_product.mlir, directly in WGSL.

struct Sizes {
    depth: u32,
    columns: u32,
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> sizes: Sizes;

var<workgroup> a_tile: array<f32, 256>;
var<workgroup> b_tile: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn multiply(@builtin(local_invocation_id) thread: vec3<u32>, @builtin(global_invocation_id) cell: vec3<u32>) {
    let depth = sizes.depth;
    let columns = sizes.columns;
    var sum = 0.0;
    for (var start = 0u; start < depth; start += 16u) {
        a_tile[thread.y * 16u + thread.x] = a[cell.y * depth + start + thread.x];
        b_tile[thread.y * 16u + thread.x] = b[(start + thread.y) * columns + cell.x];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) {
            sum += a_tile[thread.y * 16u + k] * b_tile[k * 16u + thread.x];
        }
        workgroupBarrier();
    }
    c[cell.y * columns + cell.x] = sum;
}
