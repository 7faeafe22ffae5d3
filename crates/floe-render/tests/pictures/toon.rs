//! The cartoon look.

use std::collections::HashMap;

use floe_render::Style;
use glam::{Vec3, vec3};

use crate::host::{Eye, Host, pixels};
use crate::water::{LEVEL, ball, pool};

#[test]
fn toon_water_is_a_few_flat_colours_inside_a_dark_outline() {
    let mut host = Host::new();
    host.look.style = Style::Toon;
    host.red_box = [vec3(-9.0, -9.0, -2.0), vec3(9.0, 9.0, -1.9)];
    let (centre, radius) = (Vec3::Y * 2.0, 0.5);
    let eye = Eye::orthographic(centre + Vec3::Z * 3.0, centre, 1.2);
    let picture = host.picture(&ball(centre, radius), eye);
    let from_centre = |pixel| (eye.ray(pixel).0 - centre).truncate().length() / radius;
    let mut colours = HashMap::<_, usize>::new();
    for pixel in pixels().filter(|&it| from_centre(it) < 0.9) {
        *colours.entry((picture.at(pixel) * 200.0).as_ivec4()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(colours.into_values());
    counts.sort_unstable_by_key(|&count| std::cmp::Reverse(count));
    let share = counts.iter().take(6).sum::<usize>() as f32 / counts.iter().sum::<usize>() as f32;
    assert!(share > 0.85 && counts[2] > 100, "six colours make up {share}: {counts:?}");
    let dark = |ring: std::ops::Range<f32>| {
        pixels()
            .filter(|&it| ring.contains(&from_centre(it)) && picture.at(it).truncate().max_element() < 0.2)
            .count()
    };
    assert!(dark(0.9..1.1) > 200 && dark(0.0..0.5) == 0, "{} dark pixels at the rim", dark(0.9..1.1));
}

#[test]
fn a_line_of_foam_runs_round_what_stands_in_toon_water() {
    let mut host = Host::new();
    host.look.style = Style::Toon;
    host.red_box = [vec3(-0.3, 0.0, -0.3), vec3(0.3, 0.6, 0.0)];
    let eye = Eye::perspective(vec3(0.0, 1.0, 1.0), Vec3::Y * LEVEL);
    let picture = host.picture(&pool(), eye);
    for x in [-0.2, 0.0, 0.2] {
        let [near, far] = [0.015, 0.4].map(|z| picture.at(eye.pixel_of(vec3(x, LEVEL, z))));
        assert!(near.x > 0.7 * near.z && far.x < 0.4 * far.z, "{near} at the box and {far} away from it");
    }
}
