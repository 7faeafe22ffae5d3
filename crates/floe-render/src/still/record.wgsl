// A sleeping particle as it is kept: what thickness and dye need, and its ellipsoid if it has one.

import package::cloud::splat::{FROZEN, NO_SPLAT, Splat, sphere_of};
import package::draw_particle::DrawParticle;
import package::liquid::liquid;

// The ellipsoid's lengths are 16-bit fractions of this many spacings.
const LENGTH_RANGE = 4.0;
// The speed is a 16-bit fraction of this, m/s.
const SPEED_RANGE = 16.0;

struct StillParticle {
    position: vec3<f32>,
    // The splat's tag in the low half, and the speed in the high half.
    tag_and_speed: u32,
    // For each axis, the splat's `diagonal` and `skew`.
    shape: vec3<u32>,
    edge: u32,
    // From the particle to the splat's centre.
    shift: vec2<u32>,
    state: u32,
    tint: u32,
}

// A run of particles to draw. `end` counts the items up to and in it.
struct Span {
    end: u32,
    index_after: u32,
}

var<storage> still_particles: array<StillParticle>;
var<storage> still_spans: array<Span>;

fn packed(particle: DrawParticle, speed: f32, splat: Splat) -> StillParticle {
    let scale = 1.0 / (LENGTH_RANGE * liquid.spacing);
    let d = splat.diagonal * scale;
    let s = splat.skew * scale;
    let shift = (splat.centre - particle.position) * scale;
    let tag = splat.tag | select(0u, FROZEN, particle.piece != 0u);
    return StillParticle(
        particle.position,
        tag | pack2x16unorm(vec2(0.0, speed / SPEED_RANGE)),
        vec3(pack2x16snorm(vec2(d.x, s.x)), pack2x16snorm(vec2(d.y, s.y)), pack2x16snorm(vec2(d.z, s.z))),
        splat.edge,
        vec2(pack2x16snorm(shift.xy), pack2x16snorm(shift.zz)),
        particle.state,
        particle.tint,
    );
}

fn still_count() -> u32 {
    return still_spans[arrayLength(&still_spans) - 1u].end;
}

fn still_index(item: u32) -> u32 {
    var first = 0u;
    for (var left = arrayLength(&still_spans); left > 1u; left -= left / 2u) {
        first += select(0u, left / 2u, still_spans[first + left / 2u - 1u].end <= item);
    }
    return still_spans[first].index_after - (still_spans[first].end - item);
}

fn is_still_frozen(index: u32) -> bool {
    return (still_particles[index].tag_and_speed & FROZEN) != 0u;
}

fn still_speed(index: u32) -> f32 {
    return unpack2x16unorm(still_particles[index].tag_and_speed).y * SPEED_RANGE;
}

// Of the velocity only the length is kept, and of the piece only whether there is one.
fn drawn_from_still(index: u32) -> DrawParticle {
    let kept = still_particles[index];
    let velocity = vec3(still_speed(index), 0.0, 0.0);
    return DrawParticle(kept.position, kept.state, velocity, kept.tint, vec3(0.0), u32(is_still_frozen(index)));
}

fn still_splat(index: u32) -> Splat {
    if liquid.spheres != 0u {
        return sphere_of(drawn_from_still(index), still_speed(index));
    }
    var splat = Splat();
    splat.tag = still_particles[index].tag_and_speed & 0xffffu;
    if (splat.tag & NO_SPLAT) != 0u {
        return splat;
    }
    let kept = still_particles[index];
    let scale = LENGTH_RANGE * liquid.spacing;
    let x = unpack2x16snorm(kept.shape.x) * scale;
    let y = unpack2x16snorm(kept.shape.y) * scale;
    let z = unpack2x16snorm(kept.shape.z) * scale;
    let shift = vec3(unpack2x16snorm(kept.shift.x), unpack2x16snorm(kept.shift.y).x) * scale;
    return Splat(kept.position + shift, splat.tag, vec3(x.x, y.x, z.x), kept.edge, vec3(x.y, y.y, z.y));
}
