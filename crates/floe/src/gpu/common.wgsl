// What every kernel shares. Each struct mirrors the Rust one of its name, where the fields are
// explained; `kernel.rs` puts the solver's constants in front.

struct Grid {
    slice: u32,
    stride_z: u32,
    stride_y: u32,
    mask: u32,
    @size(16) bias: u32,
}

struct Params {
    grid: Grid,
    gravity_kick: vec3<f32>,
    dt: f32,
    units_per_spacing: f32,
    spacings_per_unit: f32,
    pressure_kick: f32,
    viscosity_kick: f32,
    tension_kick: f32,
    max_kick: f32,
    max_speed: f32,
    speed_kept: f32,
    wall_grip: f32,
    wall_friction: f32,
    wall_bounce: f32,
    lead: f32,
    solid_speed: f32,
    kill_below: i32,
    floor: i32,
    first_arrival: u32,
    slots: u32,
    emitted: u32,
    tree_end: u32,
    drains_end: u32,
    forces_end: u32,
    probes_end: u32,
    body_count: u32,
    tick_seconds: f32,
    velocity_scale: f32,
    heats_end: u32,
    first_ice: u32,
    conduction: f32,
    air_temperature: f32,
    air_strength: f32,
    most_changes: u32,
    assignment_count: u32,
    tick: u32,
    assigned_tick: u32,
    pauses_end: u32,
    heat_seconds: f32,
    stir_scale: f32,
    list_blocks: u32,
    coarse_bits: u32,
    sealed_end: u32,
}

struct Place {
    position: vec3<i32>,
    extra: u32,
}

// During a tick, `extra` of liquid is a clearance of at least REACH, or else minus the walls' density.
struct Motion {
    velocity: vec3<f32>,
    extra: f32,
}

struct Traits {
    previous: vec3<i32>,
    id: u32,
    heat: f32,
    piece: u32,
    place: vec2<u32>,
}

struct Tally {
    low: array<atomic<i32>, 3>,
    particles: atomic<u32>,
    high: array<atomic<i32>, 3>,
    drained: atomic<u32>,
    unemitted: atomic<u32>,
    compression: atomic<u32>,
    compression_squared: atomic<u32>,
    fastest: atomic<u32>,
    changing: atomic<u32>,
    changed: atomic<u32>,
    frozen: atomic<u32>,
    paused: atomic<u32>,
    stir: atomic<u32>,
    churn: atomic<u32>,
}

// The particles that solids or forces may act on, in any order. Only the device knows this one.
struct Shore {
    count: atomic<u32>,
    // First a visit for each: the bits of its kick, and its slot. For the rest, see `sighting.wgsl`.
    rows: array<vec4<u32>>,
}

@group(0) @binding(0) var<uniform> params: Params;

// A dispatch is folded into rows, since one row cannot reach the largest capacity.
fn slot_of(thread: vec3<u32>) -> u32 {
    return thread.y * (GROUPS_PER_ROW * GROUP) + thread.x;
}

// No window is longer.
fn window_seconds() -> f32 {
    return 2.0 * (params.lead + params.dt);
}

// Whether the lookout lists solids.
fn is_watched() -> bool {
    return params.tree_end >= FEWEST_WATCHED && params.tree_end <= MOST_WATCHED;
}

// The low 21 bits of each coordinate, which span at least 32 spacings. Whatever moves a particle within a
// window writes this too.
fn spot_of(position: vec3<i32>) -> vec2<u32> {
    let high = vec3<u32>(position) << vec3(11u);
    return high.xy | vec2(high.z >> 21u, (high.z >> 10u) & 0x7ffu);
}

fn between(start: vec3<i32>, end: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(end - start) * params.spacings_per_unit;
}

fn to_units(step: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(round(step * params.units_per_spacing));
}

fn at_most(vector: vec3<f32>, most: f32) -> vec3<f32> {
    let square = dot(vector, vector);
    return select(vector, vector * (most * inverseSqrt(square)), square > most * most);
}

fn limited(unlimited: vec3<f32>) -> vec3<f32> {
    return at_most(unlimited * params.speed_kept, params.max_speed);
}

fn unit_or(vector: vec3<f32>, otherwise: vec3<f32>) -> vec3<f32> {
    let square = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(square), square > 1e-20);
}

fn rotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn unrotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return rotate(vec4(-rotation.xyz, rotation.w), vector);
}
