// One fleck of foam, drop of spray or bubble. A slot is free when its life is not above zero.
struct Speck {
    position: vec3<f32>,
    // The seconds left, as foam.
    life: f32,
    velocity: vec3<f32>,
    // Two 16-bit fractions: the seconds since it was born, up to 1, and its place from IN_AIR to SUNK.
    age_and_place: u32,
}

const IN_AIR = -1.0;
const AFLOAT = 0.0;
const SUNK = 1.0;

struct Specks {
    next: u32,
    size: f32,
    list: array<Speck>,
}

// One slot in so many is the middle of a hole in the foam, or is drawn as a drop while it is in the air. As in mod.rs.
const HOLE_EVERY = 256u;
const DROP_EVERY = 16u;

fn is_hole(slot: u32) -> bool {
    return slot % HOLE_EVERY == 0u;
}

// In spacings. Most are small.
fn spray_radius(slot: u32, speck: Speck) -> f32 {
    let variety = fract(f32(slot / DROP_EVERY) * 0.7548777);
    return (0.08 + 0.2 * variety * variety * variety) * sqrt(clamp(speck.life / 0.3, 0.1, 1.0));
}
