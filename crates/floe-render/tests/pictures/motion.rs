//! Motion vectors, ripples that ride the flow, and stillness.

use floe::DrawParticle;
use floe_render::{Frame, Quality, ShadowArea};
use glam::{UVec2, Vec2, Vec3, vec3};

use crate::host::{Eye, GPU, Host, Image, SIZE, attachment, pixels};
use crate::water::{LEVEL, SPACING, ball, flowing, frozen, pool, scatter, waves};

const STEP: f32 = 1.0 / 30.0;

#[test]
fn motion_vectors_match_a_known_motion() {
    let mut host = Host::new();
    let (centre, spin) = (Vec3::Y, vec3(0.0, 0.0, 3.0));
    let velocity_at = |point: Vec3| vec3(1.5, -0.8, 0.6) + spin.cross(point - centre);
    let water = Vec::from_iter(
        ball(centre, 0.4).iter().map(|it| DrawParticle::new(it.position, velocity_at(it.position))),
    );
    let (eye, before) = (
        Eye::perspective(vec3(0.3, 1.2, 2.0), centre),
        Eye::perspective(vec3(0.35, 1.18, 2.05), centre + 0.03),
    );
    let uv =
        |eye: Eye, point| (eye.projection * eye.view).project_point3(point).truncate() * Vec2::new(0.5, -0.5);
    for (quality, particles) in
        [(Quality::High, &water), (Quality::Low, &water), (Quality::High, &frozen(&water))]
    {
        host.look.quality = quality;
        host.picture(particles, before);
        host.update(particles, STEP);
        let vectors = attachment(SIZE, wgpu::TextureFormat::Rg16Float, 1);
        let mut encoder = GPU.0.create_command_encoder(&Default::default());
        host.draw_scene(&mut encoder, eye);
        let frame = Frame::new(eye.camera(), &host.lighting, &host.color, &host.depth).motion_vectors(
            &vectors,
            eye.camera(),
            before.camera(),
        );
        host.renderer.draw(&mut encoder, &mut host.canvas, &frame).unwrap();
        GPU.1.submit([encoder.finish()]);

        let (vectors, points) = (Image::read(&vectors), host.surface_points(eye));
        assert!(points.len() > 2000);
        // In pixels, of about five. The flow is found for blocks of four by four.
        let errors = points.iter().map(|&point| {
            let expected = uv(eye, point) - uv(before, point - velocity_at(point) * STEP);
            ((vectors.at(eye.pixel_of(point)).truncate().truncate() - expected) * SIZE.as_vec2()).length()
        });
        let (mean, worst) = (errors.clone().sum::<f32>() / points.len() as f32, errors.fold(0.0, f32::max));
        assert!(mean < 0.4 && worst < 1.5, "{quality:?}: they are {mean} pixels off, and at worst {worst}");
        assert_eq!(vectors.texels.iter().filter(|it| it.length() > 0.0).count(), points.len());
    }
}

#[test]
fn a_still_scene_does_not_flicker() {
    let mut host = Host::new();
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::Y * 0.3, 1.5));
    host.red_box = [vec3(-0.9, 0.0, -0.9), vec3(0.9, 0.8, -0.8)];
    let water =
        [waves(), ball(vec3(0.2, 0.8, 0.2), 0.2), vec![DrawParticle::new(vec3(-0.3, 0.7, 0.3), Vec3::ZERO)]]
            .concat();
    let eye = Eye::perspective(vec3(0.9, 1.3, 1.9), Vec3::Y * LEVEL);
    for quality in [Quality::Low, Quality::High, Quality::Ultra] {
        host.look.quality = quality;
        let mut frame = |number: usize, tremor: f32| {
            // A solver hands its particles over in any order, and at rest they still tremble.
            let trembling = |(index, it): (usize, &DrawParticle)| {
                DrawParticle::new(it.position + tremor * SPACING * scatter(7 * index + number), Vec3::ZERO)
            };
            let mut particles = Vec::from_iter(water.iter().enumerate().map(trembling));
            particles.rotate_left(997 * number);
            host.update(&particles, STEP);
            host.draw(eye);
            Image::read(&host.color)
        };
        let first = frame(0, 0.0);
        for (number, tremor, most) in [(1, 0.0, 4), (2, 0.0, 4), (3, 0.004, 96), (4, 0.004, 96)] {
            let off = frame(number, tremor).pixels_off(&first, 0.05);
            assert!(off <= most, "{quality:?}: {off} pixels flicker with a tremor of {tremor}");
        }
    }
}

#[test]
fn ripples_ride_the_flow() {
    let mut host = Host::new();
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 1.2);
    let stream = flowing(&pool(), Vec3::NEG_X * 2.0);
    host.look.material.foam = 0.0;
    let mut slopes = |seconds| {
        host.update(&stream, seconds);
        let [rippled, plain] = [1.0, 0.0].map(|ripples| {
            host.look.material.ripples = ripples;
            host.picture(&stream, eye);
            Image::read(&host.textures().normal)
        });
        move |pixel| (rippled.at(pixel) - plain.at(pixel)).truncate()
    };
    let (first, second) = (slopes(0.2), slopes(0.05));
    let inner = || pixels().filter(|it| it.cmpge(UVec2::splat(25)).all() && it.cmplt(SIZE - 25).all());
    let likeness = |shift: i32| {
        inner().map(|it| first(it).dot(second(it.wrapping_add_signed([shift, 0].into())))).sum::<f32>()
    };
    // A pixel is a centimetre wide, and the picture's x is the world's, mirrored.
    let best = (-20..=20).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap();
    assert!((8..=12).contains(&best), "they moved {best} cm while the water moved 10");
}
