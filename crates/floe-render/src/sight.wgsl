// Whether any camera needs the water at a point: because it sees it, or sees where its shadow falls.

import package::liquid::liquid;

// Water is kept this many spacings outside a sight. As in sight.rs.
const MARGIN = 10.0;
// Further out, a particle may have lost neighbours to the cut.
const WHOLE_MARGIN = 6.0;

struct Sight {
    // Relative to the eye, with normals that point inward.
    planes: array<vec4<f32>, 6>,
    eye: vec3<f32>,
    // How far a shadow falls, m.
    reach: f32,
    to_sun: vec4<f32>,
    // The centre and radius of the water that casts shadows.
    casters: vec4<f32>,
}

struct Sights {
    // With none, everything is seen.
    count: u32,
    // This many more follow those in the list: the sights of the last half second.
    earlier: u32,
    list: array<Sight, 32>,
}

var<uniform> sights: Sights;

// Clips the point's shadow, which is a line segment, to the frustum.
fn is_in_sight(index: u32, position: vec3<f32>, margin: f32) -> bool {
    let casters = sights.list[index].casters;
    var enters = 0.0;
    var leaves = select(0.0, sights.list[index].reach, distance(position, casters.xyz) < casters.w + margin);
    for (var side = 0; side < 6; side++) {
        let plane = sights.list[index].planes[side];
        let inside = dot(plane.xyz, position - sights.list[index].eye) + plane.w + margin;
        let rate = dot(plane.xyz, sights.list[index].to_sun.xyz);
        if rate < -1e-9 {
            enters = max(enters, inside / rate);
        } else {
            leaves = min(leaves, inside / max(rate, 1e-9));
        }
    }
    return enters <= leaves;
}

// `margin` is in spacings.
fn is_seen(position: vec3<f32>, margin: f32) -> bool {
    var seen = sights.count == 0u;
    for (var index = 0u; index < sights.count && !seen; index++) {
        seen = is_in_sight(index, position, margin * liquid.spacing);
    }
    return seen;
}

fn was_seen(position: vec3<f32>, margin: f32) -> bool {
    var seen = false;
    for (var index = 0u; index < sights.earlier && !seen; index++) {
        seen = is_in_sight(sights.count + index, position, margin * liquid.spacing);
    }
    return seen;
}
