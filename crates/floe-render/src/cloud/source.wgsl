// The particles and splats that a pass draws: those that move or, with STILL, one page of those that sleep.
// A pass counts items, and `index_of` gives an item's place in the buffers.

import package::cloud::grid::{buckets, drawn, motions, points, smears};
import package::cloud::splat::{ALONE, Splat, Splats};
import package::draw_particle::{DrawParticle, drawn_liquid, drawn_tint};
import package::liquid::is_opaque;
import package::still::record::{
    drawn_from_still, still_count, still_index, still_particles, still_speed, still_splat, is_still_frozen,
};

var<storage> splats: Splats;

struct Particle {
    position: vec3<f32>,
    // Whether it is in the layer of the ice, as opaque liquids are too.
    frozen: bool,
    // m/s.
    speed: f32,
}

fn particle_items() -> u32 {
    @if(STILL) return still_count();
    @else return buckets.total;
}

fn splat_items() -> u32 {
    @if(STILL) return still_count();
    @else return splats.count;
}

fn index_of(item: u32) -> u32 {
    @if(STILL) return still_index(item);
    @else return item;
}

fn is_still_body(index: u32) -> bool {
    @if(BLEND) return is_still_frozen(index) || is_opaque(drawn_liquid(drawn_from_still(index)));
    @else return is_still_frozen(index);
}

fn particle_at(index: u32) -> Particle {
    @if(STILL) return Particle(still_particles[index].position, is_still_body(index), still_speed(index));
    @else return Particle(points[index].position, points[index].piece != 0u, length(motions[index].velocity));
}

fn is_solid_at(index: u32) -> bool {
    return drawn_at(index).piece != 0u;
}

// As in `smears`.
fn smear_at(index: u32) -> vec4<f32> {
    @if(STILL) return vec4(0.0, 0.0, 0.0, f32((still_particles[index].tag_and_speed & ALONE) == 0u));
    @else return vec4(unpack2x16float(smears[index].x), unpack2x16float(smears[index].y));
}

fn drawn_at(index: u32) -> DrawParticle {
    @if(STILL) return drawn_from_still(index);
    @else return drawn.particles[motions[index].source];
}

fn velocity_at(index: u32) -> vec3<f32> {
    @if(STILL) return vec3(0.0);
    @else return motions[index].velocity;
}

fn tint_at(index: u32) -> vec4<f32> {
    return drawn_tint(drawn_at(index));
}

// Its tag may be NO_SPLAT.
fn splat_at(index: u32) -> Splat {
    @if(STILL) return still_splat(index);
    @else return splats.list[index];
}
