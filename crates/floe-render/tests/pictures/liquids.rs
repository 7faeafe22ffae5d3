//! Several clear liquids in one picture.

use floe::DrawParticle;
use floe_render::{Material, ShadowArea};
use glam::{UVec2, Vec3, Vec3Swizzles, vec3};

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{LEVEL, SPACING, block, heated, island, moved, partly, pool, scatter};

fn overhead() -> Eye {
    Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 0.8)
}

fn oily() -> Host {
    let mut host = Host::new();
    host.look.liquids[0] = Some(Material::OIL);
    host
}

/// Water up to 0.4 m, under 0.3 m of oil.
fn layered() -> Vec<DrawParticle> {
    partly(&block(vec3(-0.6, 0.0, -0.3), vec3(0.6, 0.7, 0.3)), 1, |at| at.y > 0.4)
}

/// A cloudy liquid that gives back only one colour.
fn paint(color: Vec3) -> Material {
    let mut material = Material::CLEAR;
    (material.absorption, material.scattering) = (30.0 * (1.0 - color), 30.0 * color);
    material
}

#[test]
fn a_liquid_looks_the_same_among_others_as_alone() {
    let eye = Eye::perspective(vec3(0.9, 1.4, 2.0), Vec3::ZERO);
    let mut host = Host::new();
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::ZERO, 1.3));
    for material in [Material::CLEAR, Material::HONEY] {
        (host.look.material, host.look.liquids) = (material, [None; 15]);
        let alone = host.picture(&pool(), eye);
        assert!(host.picture(&partly(&pool(), 9, |_| true), eye).difference(&alone) < 1e-3);
        (host.look.material, host.look.liquids[8]) = (Material::SLIME, Some(material));
        let difference = host.picture(&partly(&pool(), 9, |_| true), eye).difference(&alone);
        assert!(difference < 2e-3, "{difference}");
    }
}

#[test]
fn each_of_sixteen_liquids_has_its_own_colour() {
    let mut host = Host::new();
    let color = |number: u8| vec3(f32::from(number % 4) / 3.0, f32::from(number / 4) / 3.0, 0.0);
    host.look.material = paint(color(0));
    host.look.liquids = std::array::from_fn(|other| Some(paint(color(other as u8 + 1))));
    let number_at = |at: Vec3| ((at.x + 0.8) / 0.4) as u8 + 4 * ((at.z + 0.8) / 0.4) as u8;
    let particles: Vec<_> = pool().iter().map(|it| it.with_liquid(number_at(it.position))).collect();
    let eye = Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 1.7);
    let picture = host.picture(&particles, eye);
    let shown = |number| picture.around(eye.pixel_of(color(number).xzy() * 1.2 - vec3(0.6, 0.0, 0.6)));
    for number in 0..16 {
        let share = (shown(number) - shown(0)) / (shown(15) - shown(0));
        assert!(share.with_z(0.0).abs_diff_eq(color(number), 0.12), "liquid {number} shows {share}");
    }
}

#[test]
fn oil_lies_on_water_with_a_clean_line_between() {
    let eye = Eye::orthographic(vec3(0.0, 0.4, 2.0), Vec3::Y * 0.4, 0.8);
    let picture = oily().picture(&layered(), eye);
    let at = |height: f32| picture.at(eye.pixel_of(Vec3::Y * height));
    for spacings in [0.6, 1.0, 2.0, 3.0] {
        let (oil, water) = (at(0.4 + spacings * SPACING), at(0.4 - spacings * SPACING));
        assert!(
            oil.x > 4.0 * oil.z && water.z > 1.5 * water.x,
            "{oil} and {water}, {spacings} spacings away"
        );
    }
}

#[test]
fn the_upper_liquid_hides_the_lower() {
    let mut host = Host::new();
    (host.look.material, host.look.liquids[0]) = (paint(Vec3::X), Some(paint(Vec3::Z)));
    let [blue_on_top, red_on_top] = [1.0, -1.0].map(|way| {
        host.picture(&partly(&pool(), 1, |at| way * (at.y - 0.5 * LEVEL) > 0.0), overhead()).around(SIZE / 2)
    });
    assert!(blue_on_top.z > 8.0 * blue_on_top.x, "{blue_on_top}");
    assert!(red_on_top.x > 8.0 * red_on_top.z, "{red_on_top}");
}

#[test]
fn a_thicker_slick_is_more_golden() {
    let mut host = oily();
    let blues = [0.0, 0.05, 0.15].map(|slick| {
        let color = host.picture(&partly(&pool(), 1, |at| at.y > LEVEL - slick), overhead()).around(SIZE / 2);
        color.z / color.x
    });
    assert!(blues[0] > 1.0 && blues[1] < 0.7 && blues[2] < 0.5 * blues[1], "{blues:?}");
}

#[test]
fn mixed_particles_blend_smoothly() {
    let mut host = oily();
    let stirred =
        |(index, it): (usize, &DrawParticle)| it.with_liquid(u8::from(scatter(index + 99_999).x > 0.0));
    let mixture: Vec<_> = pool().iter().enumerate().map(stirred).collect();
    let [water, mixed, oil] =
        [pool(), mixture, partly(&pool(), 1, |_| true)].map(|it| host.picture(&it, overhead()));
    let red = |image: &Image| image.around(SIZE / 2).x;
    assert!(red(&water) < red(&mixed) && red(&mixed) < red(&oil));
    // The floor's tiles are in all three.
    let share = |pixel| (mixed.at(pixel).x - water.at(pixel).x) / (oil.at(pixel).x - water.at(pixel).x);
    let steps = pixels().filter(|it| it.x > 0).map(|it| (share(it) - share(it - UVec2::X)).abs());
    let steepest = steps.fold(0.0, f32::max);
    assert!(steepest < 0.15, "{steepest}");
}

#[test]
fn the_surface_reflects_as_the_liquid_that_is_on_top() {
    let mut host = Host::new();
    host.look.material.absorption = Vec3::splat(60.0);
    host.look.material.scattering = Vec3::ZERO;
    host.look.liquids[0].insert(host.look.material).refractive_index = 2.5;
    let [on_top, beneath] = [1.0, -1.0].map(|way| {
        host.picture(&partly(&pool(), 1, |at| way * (at.y - 0.2) > 0.0), overhead()).around(SIZE / 2).z
    });
    assert!(on_top > 5.0 * beneath, "{on_top} on top and {beneath} beneath");
}

#[test]
fn each_liquid_casts_its_own_shadow() {
    let mut host = oily();
    host.look.liquids[1] = Some(Material::MERCURY);
    host.lighting.to_sun = Vec3::Y;
    let eye = Eye::perspective(vec3(0.0, 0.8, 2.0), Vec3::ZERO);
    let raised = moved(&partly(&partly(&pool(), 1, |at| at.x > -0.25), 2, |at| at.x > 0.25), Vec3::Y * 1.2);
    // A room has one map, and a level fitted ones.
    for radius in [1.3, 40.0] {
        host.lighting.shadow_area = Some(ShadowArea::new(Vec3::Y * 0.6, radius));
        let (dry, wet) = (host.picture(&[], eye), host.picture(&raised, eye));
        let [water, oil, mercury] =
            [-0.5, 0.0, 0.5].map(|x| eye.pixel_of(Vec3::X * x)).map(|at| wet.around(at) / dry.around(at));
        assert!(water.z > 1.15 * water.x && oil.x > 2.0 * oil.z, "{water} and {oil}");
        assert!(mercury.y < 0.6 * water.y && mercury.max_element() < 0.4, "{mercury}");
    }
}

#[test]
fn the_view_from_inside_is_of_the_liquid_around_the_camera() {
    let mut host = oily();
    let [water, oil] = [0.2, 0.55].map(|height| {
        let eye = Eye::perspective(vec3(-0.4, height, 0.0), vec3(1.0, height, 0.0));
        host.picture(&layered(), eye).around(SIZE / 2)
    });
    assert!(water.z > 1.5 * water.x && oil.x > 4.0 * oil.z, "{water} in water and {oil} in oil");
}

#[test]
fn sleeping_liquids_look_as_they_do_awake() {
    let mut host = oily();
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::ZERO, 1.3));
    let particles = heated(&partly(&layered(), 2, |at| at.y < 0.2 && at.x > 0.0), 1100.0);
    let eye = Eye::perspective(vec3(0.6, 0.9, 1.8), Vec3::Y * 0.3);
    // The same island has to be fitted again when one of its liquids turns opaque.
    for material in [Material::SLIME, Material::LAVA] {
        host.look.liquids[1] = Some(material);
        host.renderer.set_still(&[island(1, &particles)]);
        let asleep = host.picture(&[], eye);
        host.renderer.set_still(&[]);
        let awake = host.picture(&particles, eye);
        assert!(asleep.difference(&awake) < 3e-3, "{}", asleep.difference(&awake));
        host.renderer.set_still(&[island(1, &particles)]);
        host.picture(&[], eye);
    }
}

#[test]
fn presets_have_names() {
    assert_eq!(
        ["water", "lava", "Lava"].map(Material::preset),
        [Some(Material::CLEAR), Some(Material::LAVA), None]
    );
}
