// The shapes of particles that are all but alone. Lengths are in spacings.

import package::cloud::grid::{Point, cell_of, motions, points, points_in};
import package::cloud::splat::{Ellipsoid, drop_shape, spheroid};
import package::liquid::{liquid, lively_speed};
import package::math::unit_or;

const DROP_RADIUS = 0.34;
// A stream that falls thins out until its particles are in single file. Up to this far apart they are one rope.
const MAX_LINK = 9.0;
const LINK_STEPS = 4;

// The way to the particle that follows this one in a stream, and in w how sure that is, from 0 to 1.
fn follower_of(own: Point, velocity: vec3<f32>) -> vec4<f32> {
    let speed = length(velocity);
    let back = -velocity / speed;
    var best = vec4(back * MAX_LINK, 0.0);
    var best_score = 0.0;
    let stride = back * (MAX_LINK / f32(LINK_STEPS)) * liquid.spacing;
    for (var step = 0; step < LINK_STEPS && best.w < 0.9; step++) {
        let start = own.position + stride * f32(step);
        let low = cell_of(min(start, start + stride) - 0.6 * liquid.spacing);
        let size = min(cell_of(max(start, start + stride) + 0.6 * liquid.spacing) - low + 1, vec3(3));
        for (var which = 0; which < size.x * size.y * size.z; which++) {
            let range = points_in(low + vec3(which % size.x, which / size.x % size.y, which / (size.x * size.y)));
            for (var index = range.x; index < range.y; index++) {
                let offset = (points[index].position - own.position) / liquid.spacing;
                let along = dot(offset, back);
                if along < 0.5 || along > MAX_LINK || points[index].piece != own.piece {
                    continue;
                }
                let aside = length(offset - back * along) / (0.55 + 0.08 * along);
                // It is where this one was, and so has not yet gained what this one has from its fall.
                let delay = along * liquid.spacing / speed;
                let unlike = length(motions[index].velocity - liquid.up * liquid.gravity * delay - velocity) / speed;
                let sure = (1.0 - smoothstep(0.7, 1.1, aside)) * (1.0 - smoothstep(0.06, 0.12, unlike))
                    * saturate(MAX_LINK - along);
                if sure / along > best_score {
                    best = vec4(offset, sure);
                    best_score = sure / along;
                }
            }
        }
    }
    return best;
}

// Its centre is relative to the particle. `company` is the weight of its neighbours.
fn drop_of(own: Point, velocity: vec3<f32>, company: f32) -> Ellipsoid {
    let radius = DROP_RADIUS + 0.1 * saturate(2.0 * company);
    let drop = drop_shape(radius, velocity);
    let is_fast = smoothstep(0.8, 1.3, length(velocity) / lively_speed());
    if is_fast == 0.0 {
        return Ellipsoid(vec3(0.0), drop);
    }
    let link = follower_of(own, velocity);
    let apart = length(link.xyz);
    // A rope holds one particle's volume in each link, or a little less, to go with the drops that it breaks into.
    let rope = spheroid(unit_or(link.xyz, liquid.up), 0.3 + 0.85 * apart, min(0.52 * inverseSqrt(apart) + 0.06, 0.46));
    let share = link.w * is_fast;
    return Ellipsoid(0.5 * share * link.xyz, drop * (1.0 - share) + rope * share);
}
