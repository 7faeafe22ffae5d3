// Water that starts high up comes from a tap.
fn colour_taps() {
    if particle.position.y > 0.5 {
        particle.dye = vec4(select(parameters.left, parameters.right, particle.position.x > 0.0), 1.0);
    }
}

// The amount of each colour. Mixing these, and not the colours, keeps clear water from darkening the dye.
fn amounts(dye: vec4<f32>) -> vec4<f32> {
    return vec4(dye.rgb * dye.a, dye.a);
}

// Each pair of neighbours trades the same amount both ways, so no dye is lost.
fn mix_dye() {
    let own = amounts(particle.dye);
    var inflow = vec4(0.0);
    for (var n = 0u; n < neighbour_count(); n++) {
        let other = neighbour(n);
        if !other.frozen && !particle.frozen {
            inflow += (amounts(other.dye) - own) * other.weight;
        }
    }
    let mixed = own + inflow * min(parameters.mixing * step_seconds(), 1.0);
    particle.dye = vec4(mixed.rgb / max(mixed.a, 1e-6), mixed.a);
}
