// One fleck of foam, drop of spray or bubble. A slot is free when its life is not above zero.
struct Speck {
    position: vec3<f32>,
    // The seconds left, as foam.
    life: f32,
    velocity: vec3<f32>,
    // The seconds since it was born; negative while it is in the air.
    age: f32,
}
