// The ellipsoids that make up the surface.

import package::draw_particle::{DrawParticle, drawn_density, drawn_temperature};
import package::liquid::liquid;
import package::math::{outer, scaling, unit_or};

// A tag's low bits hold a piece's slot, or a sphere's colour.
const PIECE_SLOTS = 256u;
const FROZEN = 256u;
// On the free, upper surface, which is all that is seen from under water.
const TOP_SURFACE = 512u;
// All but alone in the air.
const DROP = 1024u;
// In the bulk, where there is nothing to draw.
const NO_SPLAT = 2048u;
// Of an opaque liquid. It is drawn into the layer of the ice, so that it shows as a body under clear liquids.
const OPAQUE = 4096u;
// A drop or a link of a rope, which the field leaves to its ellipsoid.
const ALONE = 8192u;
// A speck of spray, and no particle.
const SPRAY = 16384u;

// How long the shutter is open, s.
const EXPOSURE = 0.005;

// In spacings.
const SPHERE_RADIUS = 0.5;
const DROP_RADIUS = 0.32;

// The symmetric matrix that takes a unit sphere to the ellipsoid is `diagonal` and `skew` (yz, zx, xy), in m.
struct Splat {
    centre: vec3<f32>,
    tag: u32,
    diagonal: vec3<f32>,
    // The level direction in which the water ends here, shortened where it does not; as 4 signed bytes.
    edge: u32,
    skew: vec3<f32>,
}

struct Splats {
    count: u32,
    list: array<Splat>,
}

struct AtomicSplats {
    count: atomic<u32>,
    list: array<Splat>,
}

struct Ellipsoid {
    centre: vec3<f32>,
    shape: mat3x3<f32>,
}

// Takes a world point, less `anchor`, to the piece's own frame, less `anchor_in_piece`.
struct PieceFrame {
    rotation: mat3x3<f32>,
    anchor: vec3<f32>,
    anchor_in_piece: vec3<f32>,
}

var<storage, read_write> piece_frames: array<PieceFrame, PIECE_SLOTS>;

fn shape_of(splat: Splat) -> mat3x3<f32> {
    let d = splat.diagonal;
    let s = splat.skew;
    return mat3x3(d.x, s.z, s.y, s.z, d.y, s.x, s.y, s.x, d.z);
}

// `shape` is in spacings.
fn splat_from(centre: vec3<f32>, shape: mat3x3<f32>, tag: u32, edge: vec3<f32>) -> Splat {
    let diagonal = vec3(shape[0].x, shape[1].y, shape[2].z) * liquid.spacing;
    let skew = vec3(shape[1].z, shape[2].x, shape[0].y) * liquid.spacing;
    return Splat(centre, tag, diagonal, pack4x8snorm(vec4(edge, 0.0)), skew);
}

// With one radius along a unit axis, and another across it.
fn spheroid(axis: vec3<f32>, along: f32, across: f32) -> mat3x3<f32> {
    return scaling(across) + outer(axis, axis) * (along - across);
}

// A drop of a radius in spacings, stretched by its speed. It keeps its volume.
fn drop_shape(radius: f32, velocity: vec3<f32>) -> mat3x3<f32> {
    let stretch = min(1.0 + 0.25 * length(velocity) * EXPOSURE / (radius * liquid.spacing), 2.5);
    return spheroid(unit_or(velocity, liquid.up), radius * stretch, radius * inverseSqrt(stretch));
}

// A particle by itself, with its colour in the tag. `speed` is in m/s.
fn sphere_of(particle: DrawParticle, speed: f32) -> Splat {
    let value = vec3(speed, drawn_density(particle), drawn_temperature(particle))[liquid.color_by];
    let share = saturate((value - liquid.color_min) / (liquid.color_max - liquid.color_min));
    let tag = (u32(share * 255.0) & 255u) | select(0u, FROZEN, particle.piece != 0u);
    return Splat(particle.position, tag, vec3(SPHERE_RADIUS * liquid.spacing), 0u, vec3(0.0));
}
