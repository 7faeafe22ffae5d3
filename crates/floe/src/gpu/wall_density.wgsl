// The density that the faces near a particle add: the twin of `solver/contacts.rs`.

// The density that one flat wall adds, and its derivative by the distance.
fn wall_density(apart: f32) -> vec2<f32> {
    let near = max((REACH - max(apart, WALL_KNEE)) / (REACH - 0.5), 0.0);
    let per_near = WALL_DENSITY * near * sqrt(near);
    let slope = per_near * (-2.5 / (REACH - 0.5));
    return vec2(per_near * near + slope * min(max(apart, 0.0) - WALL_KNEE, 0.0), slope);
}

struct WallDensity {
    density: f32,
    slopes: vec4<f32>,
}

fn contacts_density() -> WallDensity {
    var open = 1.0;
    var slopes = vec4(0.0);
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let face = faces[k];
        if face.distance < REACH {
            let alone = wall_density(face.distance);
            var weight = 1.0;
            var log_slopes = vec4(0.0);
            for (var n = 0u; n < k; n++) {
                // Only faces that look the same way hide each other.
                if dot(face.normal, faces[n].normal) <= 0.0 {
                    continue;
                }
                let t = clamp((rise_above(face, faces[n]) - HIDDEN) / (1.0 - HIDDEN), 1e-4, 1.0);
                weight *= t * t * (3.0 - 2.0 * t);
                let by_rise = 6.0 * (1.0 - t) / (t * (3.0 - 2.0 * t) * (1.0 - HIDDEN));
                let by_own = -by_rise * dot(face.normal, faces[n].normal) / height_of(faces[n]);
                log_slopes[k] += by_own;
                log_slopes[n] = -by_own * height_of(face) / height_of(faces[n]);
            }
            let share = weight * alone.x;
            slopes = slopes * (1.0 - share) + open * share * log_slopes;
            slopes[k] += open * weight * alone.y;
            open *= 1.0 - share;
        }
    }
    return WallDensity(1.0 - open, slopes);
}
