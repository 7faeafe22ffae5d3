// Gives the drawn particles their tints: the twin of `DrawParticle::with_tint`.

@group(0) @binding(4) var<storage, read_write> drawn: DrawBuffer;

@compute @workgroup_size(GROUP)
fn tint(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= min(drawn.count, frame.slots) {
        return;
    }
    var tint: vec4<f32>;
    for (var k = 0u; k < 4u; k++) {
        tint[k] = number_at(word_at(frame.rows, frame.tint + k, slot));
    }
    drawn.particles[slot].tint = pack4x8unorm(sqrt(saturate(tint)));
}
