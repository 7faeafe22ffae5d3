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
