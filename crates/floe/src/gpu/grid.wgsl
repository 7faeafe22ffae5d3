// The twin of `solver/grid.rs`.

const NO_KEY = 0xffffffffu;

struct Cell {
    key: u32,
    within: vec3<f32>,
}

fn row_offset(y: i32, z: i32) -> u32 {
    return u32(y) * params.grid.stride_y + u32(z) * params.grid.stride_z;
}

fn locate(place: vec3<i32>) -> Cell {
    let size = vec3(1u, SLICES, SLICES) * params.grid.slice;
    let from_end = vec3<u32>(place) ^ vec3(1u << 31u);
    let cell = from_end / size;
    let key = cell.x + row_offset(i32(cell.y), i32(cell.z)) + params.grid.bias;
    return Cell(key, vec3<f32>(from_end - cell * size) / vec3<f32>(size));
}

// From a particle to the point by which it is sorted.
fn lead_of(velocity: vec3<f32>) -> vec3<i32> {
    return to_units(velocity * params.lead);
}
