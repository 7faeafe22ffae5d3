// How the field is laid out. Its nodes are a spacing apart, on a lattice that stands still in the world. Only bricks
// near the liquid are kept. A "place" is a position on that lattice, in spacings.

import package::liquid::liquid;

// The cells along a brick's side. It has a node more, so that the sampler never filters across bricks.
const BRICK = 7;
// The bricks along a side of the table, and of one layer of the atlas.
const TABLE_SIDE = 128;
const ATLAS_SIDE = 32u;

// An entry of the table is zero, or a brick's number plus one and these flags.
const NUMBER = 0xffffu;
// It is all inside the liquid.
const FULL = 0x10000u;
// A collider's face runs through it.
const CUT = 0x20000u;
// The liquid lies round an edge of a collider.
const WRAPS = 0x40000u;

// The distance that stands for "far outside", in spacings, and that to a face where there is none.
const VOID = 1.8;
const NO_CUT = -1.2;

struct Coverage {
    // The first brick in the table, and how many follow along each axis.
    low: vec3<i32>,
    // The field is whole up to this far from the focus, in spacings. Negative if there is no field.
    reach: f32,
    size: vec3<i32>,
    // The place of the focus, which is the eye of a camera.
    focus: vec3<f32>,
}

struct Field {
    coverage: Coverage,
    table: array<u32>,
}

struct AtomicField {
    coverage: Coverage,
    table: array<atomic<u32>>,
}

// What a field is built for.
struct Site {
    // m.
    focus: vec3<f32>,
    max_bricks: u32,
    focus_place: vec3<f32>,
    // In spacings.
    max_reach: f32,
    // 1 if drops and opaque liquids are in it too.
    takes_all: u32,
}

struct Brick {
    coordinates: vec3<i32>,
    // A byte for each axis, with a bit for each plane of nodes that is near the liquid. Zero if there is no surface.
    extent: u32,
}

var<storage> field: Field;
var<storage, read_write> atomic_field: AtomicField;
var<uniform> site: Site;
var<storage, read_write> bricks: array<Brick>;

fn place_of(position: vec3<f32>) -> vec3<f32> {
    return (position - site.focus) / liquid.spacing + site.focus_place;
}

fn position_at(place: vec3<f32>) -> vec3<f32> {
    return (place - site.focus_place) * liquid.spacing + site.focus;
}

fn brick_at(place: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(floor(place * (1.0 / f32(BRICK))));
}

fn is_in_table(coverage: Coverage, brick: vec3<i32>) -> bool {
    return all(vec3<u32>(brick - coverage.low) < vec3<u32>(coverage.size));
}

fn table_slot(coverage: Coverage, brick: vec3<i32>) -> i32 {
    let within = brick - coverage.low;
    return within.x + coverage.size.x * (within.y + coverage.size.y * within.z);
}

fn entry_of(brick: vec3<i32>) -> u32 {
    if !is_in_table(field.coverage, brick) {
        return 0u;
    }
    return field.table[table_slot(field.coverage, brick)];
}

// The atlas has two texels for each node. The first holds the vector from the mean of the particles, and the radius. The
// second, this far on, says how far the node is past the faces that look along each axis: one distance would round
// their corners off. It also has the weight of the particles right at the node.
const TO_CUTS = vec3(0u, 0u, 8u);

// The texel of a brick's first node.
fn atlas_corner(number: u32) -> vec3<u32> {
    return vec3(8u, 8u, 16u) * vec3(number % ATLAS_SIDE, number / ATLAS_SIDE % ATLAS_SIDE, number / (ATLAS_SIDE * ATLAS_SIDE));
}

// Whether the field has the liquid around a point, which is relative to the focus and in m.
fn is_in_field(point: vec3<f32>) -> bool {
    let place = point / liquid.spacing + field.coverage.focus;
    return length(point) < (field.coverage.reach - 3.0) * liquid.spacing
        && is_in_table(field.coverage, brick_at(place - 3.0)) && is_in_table(field.coverage, brick_at(place + 3.0));
}

// Deposits are fixed-point sums, two words for each node that a brick owns.
const DEPOSIT_UNIT = 4096.0;

fn deposit_slot(entry: u32, node: vec3<i32>) -> u32 {
    return ((entry & NUMBER) - 1u) * u32(BRICK * BRICK * BRICK) + u32(node.x + BRICK * (node.y + BRICK * node.z));
}
