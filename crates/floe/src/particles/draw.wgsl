struct DrawParticle {
    position: vec3<f32>,
    state: u32,
    velocity: vec3<f32>,
    tint: u32,
    in_piece: vec3<f32>,
    piece: u32,
}

struct DrawBuffer {
    count: u32,
    particles: array<DrawParticle>,
}

fn drawn_density(particle: DrawParticle) -> f32 {
    return f32(particle.state & 0xfffu) / 2048.0;
}

fn drawn_temperature(particle: DrawParticle) -> f32 {
    return f32(particle.state >> 17u) / 8.0 - 288.0;
}

fn drawn_liquid(particle: DrawParticle) -> u32 {
    return (particle.state >> 12u) & 15u;
}

fn drawn_boiling(particle: DrawParticle) -> bool {
    return (particle.state & 0x10000u) != 0u;
}

fn drawn_tint(particle: DrawParticle) -> vec4<f32> {
    let root = unpack4x8unorm(particle.tint);
    return root * root;
}
