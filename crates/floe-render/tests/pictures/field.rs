//! Where the field ends, and pictures that are worked out at half their size.

use floe_render::{Quality, SurfaceTextures};
use glam::{UVec2, Vec3, Vec3Swizzles, vec3};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use crate::host::{Eye, Host, Image, SIZE, attachment, pixels};
use crate::water::{LEVEL, SPACING, ball, block, moved, pool};

#[test]
fn water_runs_on_unbroken_past_the_reach_of_the_field() {
    let mut host = Host::new();
    let canal = block(vec3(-0.5, 0.0, -14.0), vec3(0.5, 0.15, 0.0));
    let eye = Eye::perspective(vec3(0.0, 2.5, 1.0), vec3(0.0, 0.0, -5.0));
    host.picture(&canal, eye);
    let depth = Image::read(&host.depth);
    for step in 0..100 {
        let pixel = eye.pixel_of(vec3(0.0, 0.15, -2.5 - 0.11 * step as f32));
        let height = eye.unproject(pixel, depth.at(pixel).x).y;
        assert!((height - 0.15).abs() < 0.7 * SPACING, "it is {height} m high at step {step}");
    }
}

#[test]
fn more_clumps_than_there_are_bricks_for_are_all_drawn() {
    let mut host = Host::new();
    let clump = ball(Vec3::ZERO, 2.0 * SPACING);
    let place = |index: i32| {
        vec3((index % 26) as f32, 2.0 + (index % 7) as f32, (index / 26) as f32) * vec3(0.73, 0.3, 0.73)
            - vec3(9.1, 0.0, 6.9)
    };
    let water = Vec::from_iter((0..26 * 20).flat_map(|index| moved(&clump, place(index))));
    let size = 3 * SIZE;
    (host.color, host.depth) = (attachment(size, Rgba16Float, 1), attachment(size, Depth32Float, 1));
    let eye = Eye::orthographic(Vec3::Y * 6.0, Vec3::ZERO, 15.0);
    host.picture(&water, eye);
    let depth = Image::read(&host.textures().depth);
    for index in 0..26 * 20 {
        let pixel = ((place(index).xz() / -15.0 * size.y as f32) + 0.5 * size.as_vec2()).as_uvec2();
        assert!(depth.at(pixel).x < SurfaceTextures::NOTHING, "clump {index} is missing");
    }
}

#[test]
fn a_large_picture_at_low_quality_is_a_small_ones_with_sharp_edges() {
    let mut host = Host::new();
    host.look.quality = Quality::Low;
    host.red_box = [vec3(-0.2, 0.5, 0.3), vec3(0.2, 0.7, 0.5)];
    let eye = Eye::perspective(vec3(0.5, 1.3, 1.7), Vec3::Y * LEVEL);
    let small = host.picture(&pool(), eye);
    let size = 7 * SIZE + 1;
    (host.color, host.depth) = (attachment(size, Rgba16Float, 1), attachment(size, Depth32Float, 1));
    let (dry, large) = (host.picture(&[], eye), host.picture(&pool(), eye));
    assert_eq!(Image::read(&host.textures().normal).size, (size + 1) / 2);
    let shrunk =
        Image { size: SIZE, texels: pixels().map(|it| large.at(7 * it + UVec2::splat(3))).collect() };
    assert!(shrunk.difference(&small) < 0.025, "{}", shrunk.difference(&small));
    assert!(large.difference(&dry) > 0.05);
    for (before, after) in dry.texels.iter().zip(&large.texels).filter(|(before, _)| before.y == 0.0) {
        assert_eq!(before, after, "the box in front has changed");
    }
}
