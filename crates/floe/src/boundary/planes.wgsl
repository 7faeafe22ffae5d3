// The step nearest to a wanted one that passes none of a few planes. Each is its normal and its bound.

import package::constants::{MAX_CONTACTS, SLACK};

const OPEN_PLANE = vec4(0.0, 1.0, 0.0, -1e9);

var<private> planes: array<vec4<f32>, MAX_CONTACTS>;

fn shortfall(plane: vec4<f32>, step: vec3<f32>) -> f32 {
    return plane.w - dot(step, plane.xyz);
}

fn reached(plane: vec4<f32>, step: vec3<f32>, way: vec3<f32>) -> vec3<f32> {
    let slope = dot(way, plane.xyz);
    return step + way * (shortfall(plane, step) / select(max(slope, 1e-7), min(slope, -1e-7), slope < 0.0));
}

// The last component is one if all planes were kept, else zero.
fn nearest_step(wanted: vec3<f32>, reach: f32) -> vec4<f32> {
    var step = vec4(wanted, 1.0);
    for (var last = 0u; last < MAX_CONTACTS; last++) {
        let plane = planes[last];
        if shortfall(plane, step.xyz) <= SLACK {
            continue;
        }
        let on_plane = wanted + plane.xyz * shortfall(plane, wanted);
        var found = on_plane;
        for (var count = 0u; count < last; count++) {
            let second = planes[count];
            if shortfall(second, found) > SLACK {
                found = reached(second, on_plane, second.xyz - plane.xyz * dot(second.xyz, plane.xyz));
                for (var third = 0u; third < count; third++) {
                    if shortfall(planes[third], found) > SLACK {
                        found = reached(planes[third], found, cross(plane.xyz, second.xyz));
                    }
                }
            }
        }
        var suits = length(found) <= reach;
        for (var k = 0u; k <= last; k++) {
            suits &= shortfall(planes[k], found) <= 2.0 * SLACK;
        }
        step = select(vec4(step.xyz, 0.0), vec4(found, step.w), suits);
        planes[last] = select(OPEN_PLANE, plane, suits);
    }
    return step;
}
