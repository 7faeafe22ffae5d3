// The particles, sorted into cells. A spatial hash: cell coordinates wrap, so far-apart cells can share a bucket.

import package::draw_particle::DrawBuffer;
import package::liquid::liquid;

// The side of a cell and the radius of a neighbourhood, in spacings.
const KERNEL_RADIUS = 2.5;
// The sum of `kernel_weight` over a full neighbourhood.
const FULL_WEIGHT = 9.97;
// With less weight than this around it, its own included, a particle is a drop.
const ALONE_BELOW = 1.7;
// Bounds the work when particles are piled on one spot.
const MAX_BUCKET_POINTS = 96u;

const COUNT_MASK = 0xffffffu;

// The `piece` of a point of opaque liquid.
const OPAQUE_PIECE = 0xffffffffu;

struct Buckets {
    total: u32,
    // The number of particles that boil, whether they are in sight or not.
    boiling: u32,
    // The first point, and the number of points. Over that is a bit for each octant of the cell that has any.
    ranges: array<vec2<u32>>,
}

struct Point {
    position: vec3<f32>,
    piece: u32,
}

struct Motion {
    velocity: vec3<f32>,
    // The index in the draw buffer.
    source: u32,
}

// Where the surface is, as seen from one point.
struct SurfaceSample {
    // The normal, shortened to zero in the bulk.
    outward: vec3<f32>,
    // From 0 to 1: how fast air is being beaten in.
    aeration: f32,
}

// A drop, or a point of liquid that is fast and thin.
struct Streamer {
    index: u32,
    weight: f32,
    // From 0 to 1: how far it may be joined to another.
    haste: f32,
    best: atomic<u32>,
}

struct Streamers {
    count: atomic<u32>,
    @align(16) list: array<Streamer>,
}

var<storage, read_write> streamers: Streamers;
var<storage> buckets: Buckets;
var<storage, read_write> points: array<Point>;
var<storage, read_write> motions: array<Motion>;
var<storage, read_write> surface_samples: array<SurfaceSample>;
// How each point goes into the field, as four halves: the line that it is spread along, in spacings, and its weight,
// from 0 for a drop to 1.
var<storage, read_write> smears: array<vec2<u32>>;
var<storage> drawn: DrawBuffer;

fn set_smear(index: u32, line: vec3<f32>, weight: f32) {
    smears[index] = vec2(pack2x16float(line.xy), pack2x16float(vec2(line.z, weight)));
}

fn cell_of(position: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(floor(position / (KERNEL_RADIUS * liquid.spacing)));
}

// Counted in half cells.
fn octant_of(position: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(floor(2.0 * (position / (KERNEL_RADIUS * liquid.spacing))));
}

fn bucket_of(cell: vec3<i32>) -> u32 {
    // Columns of cells are lifted by different amounts, or the pools of a flat level would share one layer of buckets.
    let lift = u32(7 * (cell.x >> 6u) + 13 * (cell.z >> 6u));
    let wrapped = (vec3<u32>(cell) + vec3(0u, lift, 0u)) & (liquid.grid_size - 1u);
    return wrapped.x + liquid.grid_size.x * (wrapped.y + liquid.grid_size.y * wrapped.z);
}

// The first point of a cell's bucket, and the one after its last.
fn points_in(cell: vec3<i32>) -> vec2<u32> {
    let range = buckets.ranges[bucket_of(cell)];
    return vec2(range.x, range.x + min(range.y & COUNT_MASK, MAX_BUCKET_POINTS));
}

// One of the 27 cells around and at `cell`.
fn around(cell: vec3<i32>, which: i32) -> vec3<i32> {
    return cell + vec3(which % 3, which / 3 % 3, which / 9) - 1;
}

// One of the 8 cells that hold everything within half a cell of `position`.
fn close_to(position: vec3<f32>, which: i32) -> vec3<i32> {
    return cell_of(position - 0.5 * KERNEL_RADIUS * liquid.spacing) + vec3(which & 1, (which >> 1u) & 1, which >> 2u);
}

// The points of one of those cells, if it comes that near.
fn points_close_to(position: vec3<f32>, which: i32) -> vec2<u32> {
    let cell = close_to(position, which);
    let gap = max(abs(position / (KERNEL_RADIUS * liquid.spacing) - vec3<f32>(cell) - 0.5) - 0.5, vec3(0.0));
    return select(points_in(cell), vec2(0u), dot(gap, gap) > 0.2);
}

// The poly6 kernel, unnormalised: (1 - r^2 / h^2)^3, for an offset in spacings.
fn kernel_weight(offset: vec3<f32>, reach: f32) -> f32 {
    let inside = max(1.0 - dot(offset, offset) / (reach * reach), 0.0);
    return inside * inside * inside;
}
