// What a stage may name in any program; `docs/stages.md` is the reference. The files behind it are
// compiled with `floe_` in front of their names, and `generate.rs` adds what the program declares.

struct ColliderSample {
    distance: f32,
    normal: vec3<f32>,
    velocity: vec3<f32>,
}

var<private> particle: Particle;
var<private> cell: Cell;

fn time() -> f32 {
    return floe_frame.time;
}

fn step_seconds() -> f32 {
    return floe_frame.seconds;
}

fn spacing() -> f32 {
    return floe_frame.spacing;
}

fn rest_density() -> f32 {
    return floe_frame.rest_density;
}

fn particle_mass() -> f32 {
    return rest_density() * spacing() * spacing() * spacing();
}

fn gravity() -> vec3<f32> {
    return floe_frame.gravity;
}

fn random() -> f32 {
    return floe_next_random();
}

fn collider_at(position: vec3<f32>) -> ColliderSample {
    return floe_sample_colliders(position);
}

fn accelerate(acceleration: vec3<f32>) {
    floe_own_acceleration += acceleration;
}

fn add_force(force: vec3<f32>) {
    floe_own_acceleration += force / particle_mass();
}

fn remove_particle() {
    floe_is_removed = true;
}

fn neighbour_count() -> u32 {
    return floe_count_neighbours();
}

fn neighbour(number: u32) -> Neighbour {
    return floe_find_neighbour(number);
}
