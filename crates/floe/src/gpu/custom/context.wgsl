// What every stage can reach: the twin of `custom/context.rs` and `custom/grid.rs`.

// Sums of 64 bits, low word first.
@group(0) @binding(42) var<storage, read_write> custom_sums: array<atomic<u32>>;

var<private> random_bits: u32;
var<private> is_faulty: bool;

fn scramble(bits: u32) -> u32 {
    let state = bits * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn seed_random(stage: u32, id: u32) {
    random_bits = scramble(frame.seed + stage) ^ id;
}

fn next_random() -> f32 {
    random_bits = scramble(random_bits);
    return f32(random_bits >> 8u) / 16777216.0;
}

// Whether these numbers are finite; it is a fault if they are not.
fn admits(numbers: vec4<f32>) -> bool {
    let is_finite = all((bitcast<vec4<u32>>(numbers) & vec4(0x7f800000u)) != vec4(0x7f800000u));
    is_faulty |= !is_finite;
    return is_finite;
}

fn report_fault(stage: u32) {
    if is_faulty {
        atomicAdd(&custom_sums[2u * (FIRST_FAULT + stage)], 1u);
    }
}

// One address takes atomics slowly, so most threads only look.
fn raise_sum(sum: u32, bits: u32) {
    if bits > atomicLoad(&custom_sums[2u * sum]) {
        atomicMax(&custom_sums[2u * sum], bits);
    }
}

fn add_term(sum: u32, number: f32) {
    let size = min(abs(number), LARGEST_TERM) * SUM_SCALE;
    let high = floor(size / 4294967296.0);
    var term = vec2(u32(round(size - high * 4294967296.0)), u32(high));
    term = select(term, ~term + vec2(1u, u32(term.x == 0u)), number < 0.0);
    if term.x != 0u {
        term.y += u32(atomicAdd(&custom_sums[2u * sum], term.x) > ~term.x);
    }
    if term.y != 0u {
        atomicAdd(&custom_sums[2u * sum + 1u], term.y);
    }
}

fn add_value(first_sum: u32, width: u32, value: vec4<f32>) {
    if admits(value) {
        for (var k = 0u; k < width; k++) {
            add_term(first_sum + k, value[k]);
        }
    }
}

struct CustomGrid {
    size: vec3<f32>,
    cells: vec3<i32>,
    is_plane: bool,
    middle: vec3<f32>,
    rotation: vec4<f32>,
}

// Where a channel starts in the store and among the sums, and its width.
struct CustomChannel {
    first: u32,
    first_sum: u32,
    width: u32,
}

fn grid_local(grid: CustomGrid, point: vec3<f32>) -> vec3<f32> {
    return unrotate(grid.rotation, point - grid.middle);
}

fn grid_coordinates(grid: CustomGrid, point: vec3<f32>) -> vec3<f32> {
    let within = grid_local(grid, point);
    return (select(within, vec3(within.xz, 0.0), grid.is_plane) / grid.size + 0.5) * vec3<f32>(grid.cells);
}

fn grid_centre_of(grid: CustomGrid, index: vec3<i32>) -> vec3<f32> {
    let along = ((vec3<f32>(index) + 0.5) / vec3<f32>(grid.cells) - 0.5) * grid.size;
    return grid.middle + rotate(grid.rotation, select(along, vec3(along.x, 0.0, along.y), grid.is_plane));
}

fn grid_holds(grid: CustomGrid, index: vec3<i32>) -> bool {
    return all(vec3<u32>(index) < vec3<u32>(grid.cells));
}

fn cell_number(grid: CustomGrid, index: vec3<i32>) -> u32 {
    let inside = clamp(index, vec3(0), grid.cells - 1);
    return u32((inside.z * grid.cells.y + inside.y) * grid.cells.x + inside.x);
}

fn cell_numbered(grid: CustomGrid, number: u32) -> vec3<i32> {
    let whole = i32(number);
    return vec3(whole % grid.cells.x, whole / grid.cells.x % grid.cells.y, whole / (grid.cells.x * grid.cells.y));
}

struct Nearby {
    index: vec3<i32>,
    weight: f32,
}

// One of the cells whose middles surround a point.
fn nearby_cell(grid: CustomGrid, point: vec3<f32>, which: i32) -> Nearby {
    let at = clamp(grid_coordinates(grid, point) - 0.5, vec3(-2.0), vec3<f32>(grid.cells) + 1.0);
    let offset = vec3(which & 1, (which >> 1u) & 1, which >> 2u);
    let shares = select(1.0 - fract(at), fract(at), offset == vec3(1));
    return Nearby(vec3<i32>(floor(at)) + offset, shares.x * shares.y * shares.z);
}

fn channel_load(grid: CustomGrid, channel: CustomChannel, index: vec3<i32>) -> vec4<f32> {
    return value_at(channel.first + cell_number(grid, index) * channel.width, channel.width);
}

fn channel_sample(grid: CustomGrid, channel: CustomChannel, point: vec3<f32>) -> vec4<f32> {
    var blended = vec4(0.0);
    for (var which = 0; which < select(8, 4, grid.is_plane); which++) {
        let nearby = nearby_cell(grid, point, which);
        blended += channel_load(grid, channel, nearby.index) * nearby.weight;
    }
    return blended;
}

fn channel_add(grid: CustomGrid, channel: CustomChannel, index: vec3<i32>, value: vec4<f32>) {
    if admits(value) && grid_holds(grid, index) {
        add_value(channel.first_sum + cell_number(grid, index) * channel.width, channel.width, value);
    }
}

fn channel_splat(grid: CustomGrid, channel: CustomChannel, point: vec3<f32>, value: vec4<f32>) {
    if admits(value) && admits(point.xyzz) {
        for (var which = 0; which < select(8, 4, grid.is_plane); which++) {
            let nearby = nearby_cell(grid, point, which);
            channel_add(grid, channel, nearby.index, value * nearby.weight);
        }
    }
}

fn metres_of(place: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(place) * (params.spacings_per_unit * frame.spacing);
}

fn is_within_edge(point: vec3<f32>) -> bool {
    let edge = metres_of(vec3(EDGE));
    return all((bitcast<vec3<u32>>(point) & vec3(0x7fffffffu)) <= bitcast<vec3<u32>>(edge));
}

fn sample_colliders(point: vec3<f32>) -> ColliderSample {
    var found = ColliderSample(LOOKOUT * frame.spacing, vec3(0.0), vec3(0.0));
    if !is_within_edge(point) {
        return found;
    }
    let place = to_units(point / frame.spacing);
    // The point itself, and then one beside it along each axis; a loop keeps the code short.
    var clearances: vec4<f32>;
    for (var turn = 0u; turn < 4u; turn++) {
        find_contacts(place + to_units(vec3<f32>(vec3(turn) == vec3(1u, 2u, 3u)) / 16.0), 0.0);
        clearances[turn] = clearance;
        let face = faces[0];
        if turn == 0u && face.distance < REACH {
            let motion = velocity_at(face.solid, between(solids[face.solid].pivot, place));
            return ColliderSample(face.distance * frame.spacing, face.normal, motion * frame.spacing);
        }
        if clearances.x >= LOOKOUT {
            return found;
        }
    }
    found.distance = clearances.x * frame.spacing;
    found.normal = unit_or(clearances.yzw - clearances.x, vec3(0.0));
    return found;
}
