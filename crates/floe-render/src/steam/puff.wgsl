import package::liquid::liquid;

const SLOTS = 4096u;

// A bubble under the surface, and then a puff of steam. A slot is free when its life is not above zero.
struct Puff {
    position: vec3<f32>,
    // The seconds that it has left.
    life: f32,
    velocity: vec3<f32>,
    // The seconds since it left the liquid; 0 for a bubble.
    age: f32,
    // Three numbers from 0 to 1 that make it unlike the others.
    variety: vec3<f32>,
    // 1 if it is the steam of one particle in a sixtieth of a second.
    strength: f32,
}

// A ring buffer: when it is full, the oldest puffs make way.
struct Puffs {
    next: u32,
    // One more than the last step that left any alive.
    stamp: u32,
    list: array<Puff, SLOTS>,
}

var<storage> puffs: Puffs;

fn is_steaming() -> bool {
    return puffs.stamp == liquid.step + 1u;
}
