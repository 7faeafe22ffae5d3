//! Water that no camera needs is left out, and no picture shows that.

use floe::DrawParticle;
use floe_render::{ShadowArea, View};
use glam::{Mat4, Vec3, vec3};

use crate::host::{Eye, Host, Image, SIZE};
use crate::water::{LEVEL, block, moved, pool, waves};

/// Wider than any of the cameras sees, so that the cut runs through it.
fn lake() -> Vec<DrawParticle> {
    let lifted = |it: DrawParticle| {
        let swell = (9.0 * it.position.x).sin() * (7.0 * it.position.z).cos();
        DrawParticle::new(it.position * vec3(1.0, 1.0 + 0.15 * swell, 1.0), Vec3::ZERO)
    };
    block(vec3(-2.2, 0.0, -2.2), vec3(2.2, LEVEL, 2.2)).into_iter().map(lifted).collect()
}

/// The order within a bucket is not fixed. Reversing the particles alone changes the mean by 1e-4, and 8 pixels.
#[track_caller]
fn assert_same(picture: &Image, expected: &Image, case: &str) {
    let (mean, off) = (picture.difference(expected), picture.pixels_off(expected, 0.02));
    assert!(mean < 3e-4 && off < 20, "{case}: {mean} in the mean, and {off} pixels are off");
}

#[test]
fn no_camera_sees_the_cut() {
    let (mut host, lake) = (Host::new(), lake());
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::ZERO, 2.5));
    let above = Eye::perspective(vec3(0.3, 1.4, 0.6), Vec3::ZERO);
    for (case, eye) in [
        ("from above", above),
        ("orthographic", Eye::orthographic(vec3(0.5, 2.0, 1.0), Vec3::ZERO, 0.8)),
        ("cut by the near plane", Eye::orthographic(vec3(0.0, 0.2, 0.5), vec3(0.0, 0.1, 0.0), 0.8)),
        ("under water", Eye::perspective(vec3(0.0, 0.12, 0.0), vec3(1.0, 0.2, 0.3))),
        ("in a mirror", Eye { view: above.view * Mat4::from_scale(vec3(-1.0, 1.0, 1.0)), ..above }),
    ] {
        let whole = host.whole_picture(&lake, eye);
        assert_same(&host.picture(&lake, eye), &whole, case);
    }
}

#[test]
fn a_picture_of_a_level_is_that_of_the_water_nearby() {
    let mut host = Host::new();
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::X * 20.0, 100.0));
    let eye = Eye::perspective(vec3(1.2, 1.4, 2.0), Vec3::ZERO);
    let others = [vec3(6.0, 0.0, 0.0), vec3(0.0, 0.0, 6.0), vec3(40.0, 0.0, 30.0)];
    let level = [waves(), others.map(|at| moved(&pool(), at)).concat()].concat();
    let alone = host.whole_picture(&waves(), eye);
    assert_same(&host.whole_picture(&level, eye), &alone, "the first frame");
    assert_same(&host.picture(&level, eye), &alone, "the second frame");
}

#[test]
fn a_second_camera_and_one_that_jumps_see_their_water_at_once() {
    let mut host = Host::new();
    let places = [Vec3::ZERO, Vec3::X * 8.0, Vec3::X * -8.0];
    let level = places.map(|at| moved(&waves(), at)).concat();
    let eyes = places.map(|at| Eye::perspective(at + vec3(0.0, 2.0, 1.0), at));
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::X * 4.0, 5.0));
    for view in [View::Surface, View::Particles] {
        host.look.view = view;
        let whole = eyes.map(|eye| host.whole_picture(&level, eye));
        for cameras in [&[0][..], &[0, 1], &[1, 0], &[2]] {
            host.update(&level, 0.0);
            for &camera in cameras {
                host.draw(eyes[camera]);
                assert_same(
                    &Image::read(&host.color),
                    &whole[camera],
                    &format!("{camera} of {cameras:?}, {view:?}"),
                );
            }
        }
    }
}

#[test]
fn water_off_the_screen_casts_its_shadow_onto_it() {
    let mut host = Host::new();
    host.lighting.to_sun = vec3(1.0, 1.0, 0.0);
    let overhead = moved(&waves(), vec3(3.0, 3.0, 0.0));
    let eye = Eye::perspective(vec3(0.0, 1.0, 1.0), Vec3::ZERO);
    for radius in [3.0, 100.0] {
        // The last frame had no shadows, so this water was not expected.
        host.lighting.shadow_area = None;
        let dry = host.picture(&overhead, eye);
        host.lighting.shadow_area = Some(ShadowArea::new(vec3(2.0, 2.0, 0.0), radius));
        let [first, second] = [(); 2].map(|()| host.picture(&overhead, eye));
        let light = second.around(SIZE / 2) / dry.around(SIZE / 2);
        assert!(light.z > 1.1 * light.x, "{light} in an area of {radius} m");
        let whole = host.whole_picture(&overhead, eye);
        assert_same(&first, &whole, "the first frame");
        assert_same(&second, &whole, "the second frame");
    }
}
