// The largest specks of spray are drawn as drops.

import package::cloud::splat::{ALONE, AtomicSplats, DROP, SPRAY, drop_shape, splat_from};
import package::foam::speck::{DROP_EVERY, IN_AIR, Specks, spray_radius};

var<storage> specks: Specks;
var<storage, read_write> atomic_splats: AtomicSplats;

@compute @workgroup_size(128)
fn add_drops(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = id.x * DROP_EVERY + 1u;
    let speck = specks.list[slot];
    if speck.life > 0.0 && unpack2x16snorm(speck.age_and_place).y == IN_AIR {
        let shape = drop_shape(spray_radius(slot, speck), speck.velocity);
        atomic_splats.list[atomicAdd(&atomic_splats.count, 1u)] = splat_from(speck.position, shape, DROP | ALONE | SPRAY, vec3(0.0));
    }
}
