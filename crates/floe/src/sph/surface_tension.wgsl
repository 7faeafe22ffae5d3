// Surface tension as a stress along the surface. One pass finds the surface, and one with PULLING pulls.

import package::constants::{GROUP, NORMAL_NOISE, SLOPE_SCALE};
import package::dispatch::slot_of;
import package::geometry::math::normalize_or;
import package::neighbours::lists::visit_neighbours;
import package::params::params;
import package::particles::state::{Position, is_used, liquid_of, load_position, load_velocity, set_velocity};
import package::sph::kernel::nearness_of;

struct Surface {
    normal: vec3<f32>,
    area: f32,
}

var<storage, read_write> surfaces: array<Surface>;

var<private> own: Position;
var<private> sum: vec3<f32>;

fn visit(other: u32) {
    let apart = vec3<f32>(own.value - load_position(other).value);
    let u = nearness_of(apart);
    @if(PULLING) {
        let surface = surfaces[other];
        sum += (apart - surface.normal * dot(surface.normal, apart)) * (u * u * surface.area);
    } @else {
        sum += apart * (u * u);
    }
}

@compute @workgroup_size(GROUP)
fn surface_tension(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    own = load_position(slot);
    visit_neighbours(slot, own.tag);
    sum *= SLOPE_SCALE * params.spacings_per_unit;
    @if(PULLING) {
        set_velocity(slot, load_velocity(slot).value - sum * params.liquids[liquid_of(own.tag)].tension_kick);
    } @else {
        surfaces[slot] = Surface(normalize_or(sum, vec3(0.0)), max(length(sum) - NORMAL_NOISE, 0.0));
    }
}
