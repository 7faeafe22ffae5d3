// What is inside a zone: `MeshStore::zone_holds`.

import package::constants::MESH;
import package::geometry::bake::voxels::mesh_holds;
import package::geometry::primitive::{Primitive, bounds_hold, outer_surface, point_at};

var<private> counted_group = 0xffffffffu;

// For a walk over a list of zones, in which a compound's parts follow each other and count once.
fn start_counting() {
    counted_group = 0xffffffffu;
}

fn zone_counts(zone: Primitive, position: vec3<i32>) -> bool {
    let counts = zone.group != counted_group && zone_holds(zone, position);
    counted_group = select(counted_group, zone.group, counts);
    return counts;
}

fn zone_holds(zone: Primitive, position: vec3<i32>) -> bool {
    if !bounds_hold(zone, position) {
        return false;
    }
    let point = point_at(zone, position);
    if zone.kind == MESH {
        return mesh_holds(zone.mesh, point);
    }
    return outer_surface(zone.kind, zone.size, point).w < 0.0;
}
