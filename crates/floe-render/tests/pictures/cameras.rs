//! Every way that a host can look at the water.

use floe_render::{Canvas, Frame, Quality, View};
use glam::{Mat4, UVec2, Vec3};
use wgpu::TextureFormat::{Depth24PlusStencil8, Depth32Float, Rgba8UnormSrgb, Rgba16Float};

use crate::host::{Eye, GPU, Host, Image, SIZE, attachment, pixels};
use crate::water::{LEVEL, block, clash, frozen, pool};

fn overview() -> Eye {
    Eye::perspective(Vec3::new(1.0, 1.4, 1.8), Vec3::ZERO)
}

#[test]
fn reversed_and_ordinary_depth_give_the_same_picture_and_the_true_depth() {
    let mut host = Host::new();
    let reversed = host.picture(&pool(), overview());
    for projection in
        [Mat4::perspective_rh(0.7, 4.0 / 3.0, 0.1, 50.0), Mat4::perspective_rh(0.7, 4.0 / 3.0, 50.0, 0.1)]
    {
        let eye = Eye { projection, ..overview() };
        assert!(host.picture(&pool(), eye).difference(&reversed) < 0.003);
        let pixel = eye.pixel_of(Vec3::Y * LEVEL);
        let height = eye.unproject(pixel, Image::read(&host.depth).at(pixel).x).y;
        assert!((height - LEVEL).abs() < 0.015, "the surface is at {height}");
    }
}

#[test]
fn multisampling_and_a_stencil_change_only_edges() {
    let mut host = Host::new();
    let plain = host.picture(&pool(), overview());
    host.samples = Some(attachment(SIZE, Rgba16Float, 4));
    host.depth = attachment(SIZE, Depth24PlusStencil8, 4);
    assert!(host.picture(&pool(), overview()).difference(&plain) < 0.01);
    assert!(host.picture(&[], overview()).difference(&plain) > 0.03);
}

#[test]
fn a_canvas_follows_a_change_of_size_and_format() {
    let mut host = Host::new();
    let first = host.picture(&pool(), overview());
    for (size, format) in [([1, 1], Rgba16Float), ([333, 7], Rgba8UnormSrgb), (SIZE.to_array(), Rgba16Float)]
    {
        (host.color, host.depth) =
            (attachment(size.into(), format, 1), attachment(size.into(), Depth32Float, 1));
        host.draw(overview());
        assert_eq!(Image::read(&host.textures().depth).size, size.into());
    }
    assert!(Image::read(&host.color).difference(&first) < 1e-4);
}

#[test]
fn two_cameras_share_one_submission_and_one_texture() {
    let mut host = Host::new();
    host.look.view = View::Normals;
    host.update(&pool(), 0.0);
    let wide = SIZE * UVec2::new(2, 1);
    let (color, depth) = (attachment(wide, Rgba16Float, 1), attachment(wide, Depth32Float, 1));
    let eyes =
        [Vec3::new(0.0, 2.0, 0.0), Vec3::new(0.0, 0.15, 2.0)].map(|at| Eye::perspective(at, Vec3::Y * 0.15));
    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    for (side, eye) in (0..).zip(eyes) {
        let frame =
            Frame::new(eye.camera(), &host.lighting, &color, &depth).viewport(UVec2::X * side * SIZE.x, SIZE);
        host.renderer.draw(&mut encoder, &mut Canvas::default(), &frame).unwrap();
    }
    GPU.1.submit([encoder.finish()]);
    let picture = Image::read(&color);
    for (side, normal) in (0..).zip([Vec3::Y, Vec3::Z]) {
        let shown = picture.around(SIZE / 2 + UVec2::X * side * SIZE.x);
        assert!(shown.abs_diff_eq(0.5 + 0.5 * normal, 0.03), "camera {side} shows {shown}");
    }
}

#[test]
fn under_water_everything_is_tinted_and_the_surface_is_overhead() {
    let mut host = Host::new();
    let deep = block(Vec3::new(-0.6, 0.0, -0.6), Vec3::new(0.6, 0.8, 0.6));
    let position = Vec3::new(0.0, 0.4, 0.2);
    let down = Eye::perspective(position, Vec3::ZERO);
    let (dry, wet) = (host.picture(&[], down), host.picture(&deep, down));
    assert!(
        pixels().all(|pixel| wet.at(pixel).x < 0.85 * dry.at(pixel).x && wet.at(pixel).z > wet.at(pixel).x)
    );

    let up = Eye::perspective(position, Vec3::Y);
    host.picture(&deep, up);
    let depth = Image::read(&host.depth);
    for pixel in pixels() {
        let height = up.unproject(pixel, depth.at(pixel).x).y;
        assert!((0.72..0.82).contains(&height), "the surface at {pixel} is {height} m up");
    }
}

#[test]
fn a_cut_away_pool_has_a_level_waterline() {
    let mut host = Host::new();
    // From outside, and with the near plane through the middle of the water.
    for distance in [2.0, 0.0] {
        let eye = Eye::orthographic(Vec3::new(0.0, 0.31, distance), Vec3::new(0.0, 0.31, -1.0), 0.6);
        let (dry, wet) = (host.picture(&[], eye), host.picture(&pool(), eye));
        for pixel in pixels() {
            let (height, kept) = (eye.ray(pixel).0.y, wet.at(pixel).x / dry.at(pixel).x);
            assert!(height < LEVEL + 0.025 || kept > 0.99, "{pixel} is wet from {distance} m");
            assert!(
                !(0.05..LEVEL - 0.04).contains(&height) || kept < 0.7,
                "{pixel} is dry from {distance} m"
            );
        }
    }
}

#[test]
fn no_pixel_is_nan_in_any_view_from_anywhere() {
    let mut host = Host::new();
    let mut particles = clash();
    particles.extend(frozen(&block(Vec3::splat(0.2), Vec3::splat(0.5))));
    let on_a_particle = particles[particles.len() / 2].position;
    let views = [View::Surface, View::Particles, View::Sprites, View::Depth, View::Thickness, View::Normals];
    let qualities = [Quality::High, Quality::Low, Quality::Medium].into_iter().cycle();
    for (view, quality) in views.into_iter().zip(qualities).chain([(View::Surface, Quality::Low)]) {
        (host.look.view, host.look.quality) = (view, quality);
        let dry = host.picture(&[], overview());
        host.update(&particles, 0.05);
        for position in [on_a_particle, Vec3::Y * (LEVEL + 0.001), Vec3::splat(0.4), Vec3::splat(500.0)] {
            host.draw(Eye::perspective(position, Vec3::new(0.3, 0.2, 0.1)));
            Image::read(&host.color);
        }
        assert!(host.picture(&particles, overview()).difference(&dry) > 0.02, "{view:?} shows nothing");
    }
}
