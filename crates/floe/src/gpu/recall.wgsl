// Narrows the search for a particle's contacts to the solids that the lookout listed.

@group(0) @binding(3) var<storage, read> lists: array<vec4<u32>>;

fn recall_lookout(slot: u32) {
    if is_watched() {
        let stand = lists[params.list_blocks * params.slots + slot];
        seen_from = vec3<i32>(stand.xyz);
        slack = bitcast<f32>(stand.w);
        seen = lists[(params.list_blocks + 1u) * params.slots + slot];
    }
}
