struct DrawParticle {
    position: vec3<f32>,
    density: f32,
    velocity: vec3<f32>,
    temperature: f32,
    in_piece: vec3<f32>,
    piece: u32,
}

struct DrawBuffer {
    count: u32,
    particles: array<DrawParticle>,
}
