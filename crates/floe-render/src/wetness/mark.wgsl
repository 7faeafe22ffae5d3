// Marks what the liquid's outermost particles touch.

import package::cloud::splat::{FROZEN, OPAQUE, SPRAY, Splats};
import package::faces::{FACE_RANGE, MAX_FACES, find_faces, found_face};
import package::liquid::liquid;
import package::wetness::table::{CHECK_BITS, Spot, TICKS_PER_SECOND, address_of, corner_of, fading_ticks, spot_in_world, spot_on};

var<storage> splats: Splats;
var<storage, read_write> atomic_wet_table: array<atomic<u32>>;

// The strength falls off evenly, so that the edge of a wet patch can lie anywhere between the points.
fn mark(spot: Spot) {
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = corner_of(spot, corner) - spot.place;
        let strength = min(1.5 - 0.95 * length(offset - spot.normal * dot(offset, spot.normal)), 1.0);
        if strength > 0.0 {
            let address = address_of(spot.frame, corner_of(spot, corner));
            let dry_at = u32(liquid.wet_clock * TICKS_PER_SECOND + strength * fading_ticks());
            atomicMax(&atomic_wet_table[address.x], (dry_at << CHECK_BITS) | address.y);
        }
    }
}

@compute @workgroup_size(128)
fn mark_wet(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < splats.count; index += 128u * groups.x) {
        if (splats.list[index].tag & (FROZEN | OPAQUE | SPRAY)) != 0u {
            continue;
        }
        let centre = splats.list[index].centre;
        find_faces(centre);
        if found_face(0u).distance >= 0.8 * FACE_RANGE {
            mark(spot_in_world(centre));
        }
        for (var rank = 0u; rank < MAX_FACES; rank++) {
            if found_face(rank).distance < 0.95 * FACE_RANGE {
                mark(spot_on(found_face(rank), centre));
            }
        }
    }
}
