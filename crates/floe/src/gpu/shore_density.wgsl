// The walls' density for each particle on the shore, after the lookout or once solids have moved.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> shore: Shore;

@compute @workgroup_size(GROUP)
fn shore_density(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let count = atomicLoad(&shore.count);
    for (var at = thread.x; at < count; at += groups.x * GROUP) {
        let slot = shore.rows[at].w;
        let place = places[slot];
        recall_lookout(slot);
        if motions[slot].extra < REACH {
            find_contacts(place.position, 0.0);
            motions[slot].extra = -contacts_density().density;
            // Only liquid is sure to come to the shore stage, and use it up.
            if params.body_count > 0u && (place.extra & RIGID) == 0u {
                keep_sighting(slot);
            }
        }
    }
}
