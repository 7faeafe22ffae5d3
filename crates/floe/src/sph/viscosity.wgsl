// Viscosity, along the line between each pair. What one explicit step can carry is applied within the pair
// loop of `forces.wgsl`, by `closing_rate`. The rest is applied here, in super-stepped passes.

import package::constants::{GROUP, VISCOSITY_SCALE};
import package::dispatch::slot_of;
import package::neighbours::lists::visit_neighbours;
import package::params::params;
import package::particles::state::{Position, Velocity, is_rigid, is_used, liquid_of, load_position, load_velocity, store_velocity};
import package::sph::interface::pair_of;
import package::sph::kernel::nearness_of;

fn closing_rate(own: vec3<f32>, theirs: vec3<f32>, apart: vec3<f32>) -> f32 {
    return dot(theirs - own, apart);
}

// The pass's viscosity times its length.
var<uniform> diffusion: f32;

// Passes take turns to write these and the particles' own.
var<storage, read_write> spare_velocities: array<Velocity>;

// Each particle's walls: their mean velocity, and how hard they hold it.
var<storage, read_write> wall_grips: array<vec2<u32>>;

fn pack_grip(velocity: vec3<f32>, grip: f32) -> vec2<u32> {
    let share = velocity / max(params.collider_speed, 1e-9);
    return vec2(pack2x16snorm(share.xy), pack2x16snorm(vec2(share.z, grip / 16.0)));
}

fn grip_on(slot: u32, velocity: vec3<f32>) -> vec3<f32> {
    let walls = vec4(unpack2x16snorm(wall_grips[slot].x), unpack2x16snorm(wall_grips[slot].y));
    return (walls.xyz * params.collider_speed - velocity) * (walls.w * 16.0);
}

fn velocity_before(slot: u32) -> Velocity {
    @if(FROM_SPARE) return spare_velocities[slot];
    @else return load_velocity(slot);
}

var<private> own_position: Position;
var<private> own_velocity: Velocity;
var<private> kick: vec3<f32>;
var<private> liquid: u32;

// A rigid particle counts as of the liquid that it meets.
fn thickness_with(tag: u32) -> f32 {
    let own = select(liquid, liquid_of(tag), is_rigid(own_position.tag));
    return pair_of(own, select(liquid_of(tag), own, is_rigid(tag))).thickness;
}

fn visit(other: u32) {
    let theirs = load_position(other);
    let apart = vec3<f32>(own_position.value - theirs.value);
    let u = nearness_of(apart);
    var rate = u * u * u * closing_rate(own_velocity.value, velocity_before(other).value, apart);
    @if(MIXED) {
        rate *= thickness_with(theirs.tag);
    }
    kick += apart * rate;
}

@compute @workgroup_size(GROUP)
fn viscosity_pass(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    own_position = load_position(slot);
    own_velocity = velocity_before(slot);
    var thickness = 1.0;
    @if(MIXED) {
        liquid = liquid_of(own_position.tag);
        thickness = params.liquids[liquid].thickness;
    }
    if thickness > 0.0 || is_rigid(own_position.tag) {
        visit_neighbours(slot, own_position.tag);
    }
    let strength = VISCOSITY_SCALE * diffusion * params.spacings_per_unit * params.spacings_per_unit;
    let after = Velocity(own_velocity.value + kick * strength + grip_on(slot, own_velocity.value) * (diffusion * thickness), own_velocity.clearance);
    @if(FROM_SPARE) {
        store_velocity(slot, after);
    } @else {
        spare_velocities[slot] = after;
    }
}
