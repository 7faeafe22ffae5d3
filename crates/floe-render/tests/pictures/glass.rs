//! Moving water as glass: lenses, ropes, drops, films and shafts.

use floe::{Collider, DrawParticle, Shape};
use floe_render::{Quality, ShadowArea, SurfaceTextures};
use glam::{UVec2, Vec2, Vec3, vec3};

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{LEVEL, SPACING, ball, block, flowing, pool, waves};

fn colourless() -> Host {
    let mut host = Host::new();
    (host.look.material.absorption, host.look.material.scattering) = (Vec3::ZERO, Vec3::ZERO);
    host.lighting.sun = Vec3::ZERO;
    host
}

#[test]
fn a_ball_of_water_bends_a_pattern_as_a_lens_does() {
    let mut host = colourless();
    let (radius, edge) = (0.4, 0.15);
    host.red_box = [vec3(edge, 0.0, -9.0), vec3(9.0, 1e-3, 9.0)];
    // From low enough to magnify, to so high that the image is upside down.
    for (height, index) in [(0.55, 1.333), (1.8, 1.333), (1.4, 1.6)] {
        host.look.material.refractive_index = index;
        let centre = vec3(0.013, height, -0.021);
        let eye = Eye::orthographic(Vec3::Y * 5.0, Vec3::ZERO, 2.4);
        let picture = host.picture(&ball(centre, radius), eye);
        let (mut checked, mut changed, mut wrong) = (0, 0, 0);
        for pixel in pixels() {
            let start = eye.ray(pixel).0;
            let aside = (start - centre).with_y(0.0);
            if aside.length() > 0.7 * radius {
                continue;
            }
            let entering = (aside.length() / radius).asin();
            let inside = (entering.sin() / index).asin();
            let (exit, bend) = (2.0 * inside - entering, 2.0 * (entering - inside));
            let lands = radius * exit.sin() - (height - radius * exit.cos()) * bend.tan();
            let x = centre.x + lands * aside.normalize_or_zero().x;
            if (x - edge).abs() > 0.05 * height {
                let color = picture.at(pixel);
                checked += 1;
                changed += usize::from((x > edge) != (start.x > edge));
                wrong += usize::from((color.x > 2.0 * color.y) != (x > edge));
            }
        }
        assert!(checked > 400 && changed > 30, "{checked} pixels, of which the lens changes {changed}");
        assert!(wrong * 30 < checked, "{wrong} of {checked} pixels are wrong from {height} m up");
    }
}

#[test]
fn water_shows_behind_water() {
    let mut host = colourless();
    host.look.material.absorption = vec3(5.0, 0.0, 0.0);
    let sheet = block(vec3(-1.0, 1.0, -1.0), vec3(1.0, 1.15, 1.0));
    let under = block(vec3(0.0, 0.0, -0.8), vec3(0.8, LEVEL, 0.8));
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 1.2);
    let picture = host.picture(&[sheet, under].concat(), eye);
    for (x, metres) in [(-0.4, 0.15), (0.4, 0.15 + LEVEL)] {
        let color = picture.around(eye.pixel_of(Vec3::X * x));
        let path = (color.y / color.x).ln() / 5.0;
        assert!((path - metres).abs() < 0.15 * metres, "{path} m of water where there are {metres} m");
    }
}

/// Clumps that left a tap at a steady rate, and have fallen since.
fn pour(clump: &[Vec3], each_second: f32) -> Vec<DrawParticle> {
    let fallen = |number: i32| {
        let seconds = number as f32 / each_second;
        let (height, speed) = (3.0 - seconds - 4.905 * seconds * seconds, 1.0 + 9.81 * seconds);
        clump
            .iter()
            .map(move |&offset| DrawParticle::new(vec3(0.01, height, 0.02) + offset, Vec3::NEG_Y * speed))
    };
    (0..(0.8 * each_second) as i32).flat_map(fallen).collect()
}

#[test]
fn a_slow_pour_is_a_rope_and_drops_that_only_hang_in_a_row_are_not() {
    let mut host = Host::new();
    let eye = Eye::orthographic(vec3(0.0, 1.9, 3.0), Vec3::Y * 1.9, 1.8);
    let broken_rows = |host: &mut Host, particles: &[DrawParticle]| {
        host.picture(particles, eye);
        let depth = Image::read(&host.textures().depth);
        (0..SIZE.y)
            .filter(|&y| (0..SIZE.x).all(|x| depth.at(UVec2::new(x, y)).x == SurfaceTextures::NOTHING))
            .count()
    };
    let clump =
        Vec::from_iter(block(Vec3::splat(-SPACING), Vec3::splat(SPACING)).iter().map(|it| it.position));
    for (quality, clump, each_second) in [
        (Quality::Low, &[Vec3::ZERO][..], 20.0),
        (Quality::High, &[Vec3::ZERO], 20.0),
        (Quality::High, &clump, 12.0),
    ] {
        host.look.quality = quality;
        let stream = pour(clump, each_second);
        assert_eq!(broken_rows(&mut host, &stream), 0, "{quality:?}, in clumps of {}", clump.len());
        assert!(broken_rows(&mut host, &flowing(&stream, Vec3::ZERO)) > 30);
    }
}

#[test]
fn a_drop_is_clear_and_stretched_by_its_speed() {
    let mut host = colourless();
    host.red_box = [vec3(-9.0, -9.0, -0.3), vec3(9.0, 9.0, -0.2)];
    let eye = Eye::orthographic(vec3(0.0, 1.0, 1.0), Vec3::Y, 0.2);
    for (speed, expected) in [(0.0, 0.95..1.05), (8.0, 1.8..2.5)] {
        let picture = host.picture(&[DrawParticle::new(Vec3::Y, Vec3::X * speed)], eye);
        let points = host.surface_points(eye);
        let half = points.iter().fold(Vec2::ZERO, |half, &it| half.max((it - Vec3::Y).truncate().abs()));
        assert!(expected.contains(&(half.x / half.y)), "it is {half} m wide and high at {speed} m/s");
        let middle = picture.at(SIZE / 2);
        assert!(middle.x > 0.8 && middle.y < 0.1, "the red wall is {middle} through it");
    }
}

#[test]
fn a_film_on_a_floor_can_be_seen() {
    let mut host = Host::new();
    let floor = Collider::new(Shape::Cuboid { size: vec3(9.0, 1.0, 9.0) }).at(Vec3::NEG_Y * 0.5);
    host.renderer.set_colliders(&[(1.into(), floor)]);
    let film = block(vec3(0.0, 0.0, -0.8), vec3(0.8, SPACING, 0.8));
    let eye = Eye::perspective(vec3(0.0, 1.5, 1.0), Vec3::ZERO);
    let dry = host.picture(&[], eye);
    host.update(&film, 0.05);
    let (wet, pixel) = (host.picture(&film, eye), eye.pixel_of(vec3(0.4, 0.0, 0.0)));
    assert!(
        wet.around(pixel).x < 0.7 * dry.around(pixel).x,
        "{} on {}",
        wet.around(pixel),
        dry.around(pixel)
    );
}

#[test]
fn waves_send_shafts_of_light_along_the_sunbeams() {
    let mut host = Host::new();
    host.look.material.scattering = Vec3::splat(0.1);
    host.lighting.to_sun = Vec3::Y;
    host.lighting.ambient = Vec3::ZERO;
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::Y * 0.3, 1.2));
    // The wall is red, so green is the water's own light.
    host.red_box = [vec3(-9.0, 0.0, -0.9), vec3(9.0, 9.0, -0.8)];
    let eye = Eye::orthographic(vec3(0.0, 0.15, 3.0), Vec3::Y * 0.15, 0.6);
    let mut contrast = |water: &[DrawParticle]| {
        let picture = host.picture(water, eye);
        let [crest, trough] = [0.13, -0.13].map(|x| picture.around(eye.pixel_of(vec3(x, 0.08, 0.0))).y);
        crest / trough
    };
    let (calm, wavy) = (contrast(&pool()), contrast(&waves()));
    assert!(
        (calm - 1.0).abs() < 0.2 && wavy > 1.4,
        "{wavy} times as bright under a crest, and {calm} when calm"
    );
}
