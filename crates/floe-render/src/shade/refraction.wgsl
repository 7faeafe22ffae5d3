// Follows a ray that has entered the liquid until it meets the scene. Points are relative to the eye, in m.

import package::camera::{camera, on_screen, project};
import package::field::march::{march, normal_at, place_from};
import package::liquid::liquid;
import package::math::unit_or;
import package::shade::lights::{ambient, fog_transmittance, fresnel, lights, point_light_glow, sky, sun_visibility};
import package::shade::trace::{behind_depth_at, color_behind_water, distance_to_obstacle, distance_to_scene, refracted_color};

// In spacings: how far a ray is followed through the liquid, and how far through the air to more of it.
const LIQUID_REACH = 400.0;
const AIR_REACH = 40.0;
const SCENE_STEPS = 7;

// A ray where it enters.
struct Entry {
    pixel: vec2<f32>,
    depth: f32,
    point: vec3<f32>,
    direction: vec3<f32>,
    refracted: vec3<f32>,
    index: f32,
    // The depth of the scene behind it, and the metres of liquid on the straight way there.
    scene: f32,
    thickness: f32,
}

struct Passage {
    // The light that comes back along the ray, before the liquid colours it.
    seen: vec3<f32>,
    // The metres of liquid on its way.
    path: f32,
}

// What is not on screen. The sky may be hidden from there, so it is never much brighter than the light that arrives.
fn surroundings(point: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    let sunward = saturate(dot(direction, lights.to_sun));
    var light = min(sky(direction), 6.0 * ambient()) + 0.5 * point_light_glow(point);
    if sunward > 0.85 {
        light += 5.0 * lights.sun * pow(sunward, 48.0) * sun_visibility(point, lights.to_sun);
    }
    return light * fog_transmittance(point);
}

// What a ray sees that has left the liquid for good.
fn scene_along(entry: Entry, start: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    let depth = dot(start, camera.forward);
    // The pixel where it was last in sight, and its distance in front of the scene there.
    var last = vec3(project(camera, start).xy, liquid.spacing);
    var reach = 1.5 * liquid.spacing;
    var sure = 1.0;
    for (var step = 0; step < SCENE_STEPS; step++) {
        let seen = project(camera, start + direction * reach);
        if !on_screen(camera, seen) {
            // The less it is bent, the more likely that the scene goes on as it was.
            sure = smoothstep(0.8, 0.97, dot(direction, entry.direction));
            break;
        }
        let scene = behind_depth_at(seen.xy).x;
        if scene > seen.z {
            last = vec3(seen.xy, scene - seen.z);
        } else if scene > min(depth, seen.z) - 2.0 * liquid.spacing {
            let hit = mix(last.xy, seen.xy, last.z / (last.z + seen.z - scene));
            last = vec3(select(last.xy, hit, behind_depth_at(hit).x > min(depth, scene) - 2.0 * liquid.spacing), 0.0);
            break;
        }
        reach *= 3.0;
    }
    var color = color_behind_water(entry.pixel, last.xy, min(depth, entry.depth) - 2.0 * liquid.spacing);
    if sure < 1.0 {
        color = mix(surroundings(start, direction), color, sure);
    }
    return color * left_after_bend(entry, direction);
}

// Of a ray that is bent far aside, much is lost at the rim, to reflections that are not followed. It gives glass its
// dark edge.
fn left_after_bend(entry: Entry, heading: vec3<f32>) -> f32 {
    return 1.0 - 0.6 * smoothstep(0.25, 0.8, distance(entry.direction, heading));
}

// A ball or a rope bends a ray as much on the way out as on the way in.
fn out_of_ball(entry: Entry) -> vec3<f32> {
    return unit_or(2.0 * dot(entry.direction, entry.refracted) * entry.refracted - entry.direction, entry.direction);
}

fn ending_at(entry: Entry, point: vec3<f32>) -> vec3<f32> {
    return refracted_color(entry.pixel, project(camera, point).xy, entry.depth);
}

// Whether a point is in the open air, for all that the picture shows.
fn is_in_open(point: vec3<f32>) -> bool {
    let seen = project(camera, point);
    return on_screen(camera, seen) && seen.z < behind_depth_at(seen.xy).y;
}

// For a liquid whose far side is not known. It is taken to mirror the near one.
fn through_column(entry: Entry, is_drop: bool) -> Passage {
    let thickness = select(entry.thickness, 0.5 * liquid.spacing, is_drop);
    let clearance = entry.scene - entry.depth;
    let path = distance_to_scene(entry.point, entry.refracted, thickness, min(clearance, 4.0 * thickness));
    let end = entry.point + entry.refracted * path;
    let in_air = smoothstep(2.0, 6.0, (clearance - thickness) / liquid.spacing) * smoothstep(0.7, 1.0, path / thickness);
    var seen = ending_at(entry, end);
    if in_air > 0.0 {
        seen = mix(seen, scene_along(entry, end, out_of_ball(entry)), in_air);
    }
    return Passage(seen, path);
}

// The ray bends at each surface that it crosses, or is mirrored back if it is too flat to get out.
fn through_field(entry: Entry, is_drop: bool) -> Passage {
    var point = entry.point;
    var heading = select(entry.refracted, out_of_ball(entry), is_drop);
    var inside = !is_drop;
    var passage = Passage(vec3(0.0), select(0.0, 0.5 * liquid.spacing, is_drop));
    var share = 1.0;
    var gap = 0.3;
    for (var crossed = u32(is_drop); crossed < liquid.crossings; crossed++) {
        let start = place_from(point) + heading * gap;
        let crossing = march(start, heading, select(AIR_REACH, LIQUID_REACH, inside), inside);
        let run = (gap + crossing.distance) * liquid.spacing;
        let end = point + heading * run;
        if !inside && (crossing.slope == 0.0 || !is_in_open(end)) {
            break;
        }
        let normal = normal_at(start + heading * crossing.distance, select(-heading, heading, inside)).outward;
        if inside {
            // Things that are no colliders may be anywhere in the liquid.
            var reached = vec2(run);
            if run > 4.0 * liquid.spacing {
                reached = distance_to_obstacle(point, heading, run);
            }
            passage.path += reached.x;
            // At the edge of a floor, the point under it is seen and the one further along is not.
            let comes_out = is_in_open(end + 0.8 * liquid.spacing * normal) && is_in_open(end + liquid.spacing * (0.1 * normal + heading));
            if reached.x < run - liquid.spacing || crossing.slope == 0.0 || !comes_out {
                passage.seen += share * ending_at(entry, point + heading * reached.y);
                return passage;
            }
        }
        var against = select(normal, -normal, inside);
        against = normalize(against - heading * max(dot(against, heading) + 0.05, 0.0));
        let mirrored = reflect(heading, against);
        let onward = refract(heading, against, select(1.0 / entry.index, entry.index, inside));
        point = end;
        if all(onward == vec3(0.0)) {
            heading = mirrored;
            point += 0.1 * liquid.spacing * against;
            continue;
        }
        let mirror = fresnel(-dot(select(heading, onward, inside), against), entry.index);
        passage.seen += share * mirror * surroundings(point, mirrored);
        share *= 1.0 - mirror;
        heading = onward;
        inside = !inside;
        gap = 0.15;
        point -= 0.05 * liquid.spacing * against;
    }
    if inside {
        passage.path = max(passage.path, 0.5 * entry.thickness);
    }
    passage.seen += share * scene_along(entry, point, heading);
    return passage;
}
