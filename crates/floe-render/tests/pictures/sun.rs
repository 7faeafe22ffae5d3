//! The sun's view of a whole level is fitted to what the camera sees.

use floe_render::ShadowArea;
use glam::{Mat4, UVec2, Vec3, vec3};

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{block, island, moved, pool, waves};

const LEVEL_CENTRE: Vec3 = vec3(60.0, 0.0, -40.0);

/// Holds the water in the air, where it hides none of its shadow.
const RAISED: Vec3 = vec3(0.0, 1.5, 0.0);

fn sunny(area: ShadowArea) -> Host {
    let mut host = Host::new();
    (host.lighting.to_sun, host.lighting.shadow_area) = (vec3(0.1, 1.0, 0.05), Some(area));
    host
}

#[test]
fn caustics_near_the_camera_are_as_sharp_in_a_level_as_in_a_room() {
    let mut host = sunny(ShadowArea::new(RAISED, 2.5));
    let eye = Eye::perspective(vec3(0.0, 0.6, 1.4), Vec3::ZERO);
    let near = moved(&waves(), RAISED);
    let (dry, room) = (host.picture(&[], eye), host.picture(&near, eye));
    host.lighting.shadow_area = Some(ShadowArea::new(LEVEL_CENTRE, 100.0));
    let distant = [-20.0, 20.0].map(|x| moved(&pool(), vec3(x, 0.0, -70.0))).concat();
    let level = host.picture(&[near, distant].concat(), eye);
    let (error, shadow) = (level.difference(&room), dry.difference(&room));
    assert!(shadow > 0.05 && error < 0.08 * shadow, "off by {error}, in a shadow of {shadow}");
}

#[test]
fn water_beyond_the_sharp_map_still_casts_its_shadow() {
    let mut host = sunny(ShadowArea::new(LEVEL_CENTRE, 100.0));
    host.look.material.absorption = Vec3::splat(8.0);
    let far_floor = vec3(0.0, 0.0, -12.0);
    let eye = Eye::perspective(vec3(0.0, 2.5, 0.0), vec3(0.0, 0.5, -4.0));
    let near = moved(&pool(), vec3(0.9, 1.5, -1.0));
    let far = [-1.0, 0.0, 1.0].map(|z| moved(&pool(), far_floor + RAISED + Vec3::Z * 1.6 * z)).concat();
    let shade = |image: Image| image.at(eye.pixel_of(far_floor)).x;
    let open = shade(host.picture(&near, eye));
    let moving = shade(host.picture(&[&near[..], &far].concat(), eye));
    host.renderer.set_still(&[island(1, &far)]);
    let still = shade(host.picture(&near, eye));
    assert!(moving < 0.5 * open && (still - moving).abs() < 0.01, "{moving} and {still} of {open}");
}

#[test]
fn a_shadow_runs_unbroken_from_the_sharp_map_into_the_wide_one() {
    let mut host = sunny(ShadowArea::new(LEVEL_CENTRE, 100.0));
    host.look.material.absorption = Vec3::splat(8.0);
    let canal = block(vec3(-0.6, 1.5, -14.0), vec3(0.6, 1.7, 0.0));
    // A long lens keeps the sharp map at its finest, and sees the floor from 2 to 13 m.
    let view = Mat4::look_at_rh(Vec3::Y * 0.4, vec3(0.0, 0.0, -3.5), Vec3::Y);
    let eye = Eye { view, projection: Mat4::perspective_infinite_reverse_rh(0.2, 4.0 / 3.0, 0.02) };
    let (dry, wet) = (host.picture(&[], eye), host.picture(&canal, eye));
    let light = |step: u32| {
        let pixel = eye.pixel_of(vec3(-0.15, 0.0, -2.2 - 0.1 * step as f32));
        wet.at(pixel).x / dry.at(pixel).x
    };
    let light: Vec<_> = (0..108).map(light).collect();
    assert!(light[0] < 0.5 && light.iter().all(|it| (it - light[0]).abs() < 0.06), "{light:?}");
}

#[test]
fn water_high_above_the_ground_casts_its_shadow_if_the_area_is_that_high() {
    let area = ShadowArea::new(Vec3::Y * 30.0, 50.0);
    let mut host = sunny(area);
    host.look.material.absorption = Vec3::splat(8.0);
    let (aloft, eye) = (moved(&pool(), 60.0 * host.lighting.to_sun), Eye::perspective(Vec3::ONE, Vec3::ZERO));
    let [low, high] = [area, area.height(60.0)].map(|area| {
        host.lighting.shadow_area = Some(area);
        host.picture(&aloft, eye).around(SIZE / 2).x
    });
    assert!(high < 0.5 * low, "{high} of {low}");
}

#[test]
fn shadows_stay_put_as_the_camera_moves() {
    let mut host = sunny(ShadowArea::new(LEVEL_CENTRE, 100.0));
    // Longer than the sharp map, which therefore follows the camera.
    let canal: Vec<_> = (-4..=4).flat_map(|at| moved(&waves(), RAISED + Vec3::X * 1.6 * at as f32)).collect();
    // A picture 1.2 m high has pixels of 1 cm, so the floor moves by whole pixels.
    let mut from = |pixels: u32| {
        let at = Vec3::X * (0.01 * pixels as f32 + 0.003);
        host.picture(&canal, Eye::orthographic(at + Vec3::Y, at, 1.2))
    };
    let first = from(0);
    for shift in [7, 38, 91] {
        let later = from(shift);
        let shared = pixels().filter(|pixel| pixel.x + shift < SIZE.x);
        let change =
            |pixel: UVec2| (first.at(pixel) - later.at(pixel + UVec2::X * shift)).abs().max_element();
        let worst = shared.map(change).fold(0.0, f32::max);
        assert!(worst < 0.02, "a pixel changed by {worst} after {shift} cm");
    }
}
