// Boiling particles give off bubbles, which rise to the surface and go on as puffs of steam.

import package::cloud::grid::{KERNEL_RADIUS, buckets, close_to, drawn, kernel_weight, motions, points, points_in};
import package::colliders::slid;
import package::draw_particle::drawn_boiling;
import package::liquid::{liquid, lively_speed};
import package::math::{is_finite, random3};
import package::noise::noise3;
import package::steam::puff::{Puff, SLOTS};

struct AtomicPuffs {
    next: atomic<u32>,
    stamp: atomic<u32>,
    list: array<Puff, SLOTS>,
}

var<storage, read_write> atomic_puffs: AtomicPuffs;

// The longest life of a puff in the air, s. `Renderer::STEAM_SECONDS` allows for it.
const MAX_LIFE = 2.8;
// A bubble that has not come up after this long has condensed, s.
const BUBBLE_LIFE = 4.0;
// Puffs from one particle in a second, as long as there is room.
const BIRTH_RATE = 60.0;

// The velocity of the liquid just above a point, and in w how much of it there is: about 1 in the bulk.
fn liquid_over(position: vec3<f32>) -> vec4<f32> {
    let probe = position + 0.8 * liquid.spacing * liquid.up;
    var sum = vec4(0.0);
    for (var which = 0; which < 8; which++) {
        let range = points_in(close_to(probe, which));
        for (var index = range.x; index < range.y; index++) {
            let weight = kernel_weight((points[index].position - probe) / liquid.spacing, 0.5 * KERNEL_RADIUS);
            sum += weight * vec4(motions[index].velocity, 1.0);
        }
    }
    return vec4(sum.xyz / max(sum.w, 1e-6), sum.w);
}

@compute @workgroup_size(128)
fn rise(@builtin(global_invocation_id) id: vec3<u32>) {
    if atomic_puffs.list[id.x].life <= 0.0 {
        return;
    }
    var puff = atomic_puffs.list[id.x];
    var around = vec4(0.0);
    if puff.age == 0.0 {
        around = liquid_over(puff.position);
    }
    let lift = liquid.up * lively_speed() * (0.6 + 0.5 * puff.variety.y);
    if around.w > 0.1 {
        let wobble = sin(puff.life * (9.0 + 8.0 * puff.variety) + 40.0 * puff.variety);
        puff.velocity = around.xyz + lift + 0.2 * lively_speed() * wobble;
    } else {
        if puff.age == 0.0 {
            puff.life = MAX_LIFE * (0.5 + 0.5 * puff.variety.z);
        }
        puff.age += liquid.seconds;
        // Neighbours share their eddies, which gathers them into billows.
        let eddy = noise3(puff.position / (7.0 * liquid.spacing) - 0.8 * liquid.up * puff.age);
        let wander = (0.45 * eddy + 0.4 * (fract(13.0 * puff.variety) - 0.5)) * lively_speed();
        puff.velocity = mix(lift + wander, puff.velocity, exp(-4.0 * liquid.seconds));
    }
    let moved = slid(puff.position, puff.velocity * liquid.seconds);
    puff.position = moved.position;
    // What cannot rise spreads.
    let aside = fract(13.0 * puff.variety) - 0.5;
    puff.velocity -= 4.0 * liquid.seconds * min(dot(lift, moved.normal), 0.0) * 2.0 * (aside - moved.normal * dot(aside, moved.normal));
    puff.life -= liquid.seconds;
    atomic_puffs.list[id.x] = puff;
    atomicStore(&atomic_puffs.stamp, liquid.step + 1u);
}

// It reads the draw buffer and not the grid, since steam rises into view from water that is out of it.
@compute @workgroup_size(128)
fn emit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    if buckets.boiling == 0u {
        return;
    }
    // Many particles give fewer and denser puffs, so that those live out their lives before the ring comes round.
    let wanted = BIRTH_RATE * liquid.seconds;
    let room = f32(SLOTS) * liquid.seconds / (1.2 * MAX_LIFE * f32(buckets.boiling));
    let chance = min(min(1.1 * wanted, room), 1.0);
    let strength = min(sqrt(wanted / chance), 3.0);
    for (var index = id.x; index < min(drawn.count, liquid.max_particles); index += 128u * groups.x) {
        let particle = drawn.particles[index];
        if !drawn_boiling(particle) || !is_finite(particle.position) {
            continue;
        }
        let key = bitcast<vec3<u32>>(particle.position) + 97u * liquid.step;
        if random3(key).x < chance {
            let position = particle.position + 0.8 * liquid.spacing * (random3(key + 1u) - 0.5);
            let thrown = clamp(0.5 * particle.velocity, vec3(-10.0), vec3(10.0));
            let velocity = select(vec3(0.0), thrown, is_finite(particle.velocity));
            let slot = atomicAdd(&atomic_puffs.next, 1u) % SLOTS;
            atomic_puffs.list[slot] = Puff(position, BUBBLE_LIFE, velocity, 0.0, random3(key + 2u), strength);
            atomicStore(&atomic_puffs.stamp, liquid.step + 1u);
        }
    }
}
