// Marks the fluid inside any drain, for the sort to drop.

import package::boundary::sight::sees;
import package::constants::{CAPSULE, CLOGGING_WIDTH, GROUP, KIND_REMOVED, SEEN_SHARE};
import package::dispatch::slot_of;
import package::geometry::fixed_point::to_units;
import package::geometry::math::rotate;
import package::geometry::primitive::{Primitive, point_at};
import package::geometry::sequence::scattered;
import package::geometry::zone::zone_holds;
import package::params::params;
import package::particles::state::{is_fluid, liquid_of, load_position, set_tag, with_kind};

struct DrainZone {
    zone: Primitive,
    spared: u32,
}

var<storage, read> drains: array<DrainZone>;

fn way_into(zone: Primitive, point: vec3<f32>, phase: vec3<f32>) -> vec3<f32> {
    let half = zone.size + vec3(0.0, select(0.0, zone.size.x, zone.kind == CAPSULE), 0.0);
    let reach = max(CLOGGING_WIDTH / 2.0 - half, vec3(0.0));
    let across = clamp(clamp(point, -half / 2.0, half / 2.0) - point, -reach, reach);
    let thinnest = select(select(2u, 0u, half.x <= half.z), 1u, half.y <= min(half.x, half.z));
    return rotate(zone.rotation, select(reach * phase, across, vec3(0u, 1u, 2u) == vec3(thinnest)));
}

@compute @workgroup_size(GROUP)
fn drain(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let own = load_position(slot);
    for (var index = 0u; index < params.drain_count && is_fluid(own.tag); index++) {
        if ((drains[index].spared >> liquid_of(own.tag)) & 1u) != 0u {
            continue;
        }
        let zone = drains[index].zone;
        let way = way_into(zone, point_at(zone, own.value), scattered(params.tick));
        if zone_holds(zone, own.value) || (zone_holds(zone, own.value + to_units(way)) && sees(own.value, own.value + to_units(way * SEEN_SHARE))) {
            set_tag(slot, with_kind(own.tag, KIND_REMOVED));
            return;
        }
    }
}
