//! Impossible values get an error that names them; impossible particles are left out.

use floe::{DrawParticle, Shape};
use floe_render::studio::{self, Shot, Solid, Studio};
use floe_render::{Camera, Error, Frame, Look, Material, ParticleSource, Renderer, StillWater};
use glam::{Mat4, UVec2, Vec3};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};
use wgpu::util::DeviceExt;

use crate::host::{Eye, GPU, Host, SIZE, attachment};
use crate::water::{SPACING, bounds, island, pool};

fn eye() -> Eye {
    Eye::perspective(Vec3::splat(1.5), Vec3::ZERO)
}

#[track_caller]
fn assert_names<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn particles_that_are_not_finite_are_left_out() {
    let mut host = Host::new();
    let clean = host.picture(&pool(), eye());
    let mut particles = pool();
    particles[100].velocity = Vec3::NAN;
    particles.extend([Vec3::NAN, Vec3::INFINITY, Vec3::MAX].map(|at| DrawParticle::new(at, Vec3::ZERO)));
    assert!(host.picture(&particles, eye()).difference(&clean) < 1e-4);
}

#[test]
fn particles_piled_on_one_spot_are_drawn() {
    let mut host = Host::new();
    let close = Eye::perspective(Vec3::splat(0.35), Vec3::splat(0.3));
    let pile = host.picture(&vec![DrawParticle::new(Vec3::splat(0.3), Vec3::ZERO); 3000], close);
    assert!(pile.difference(&host.picture(&[], close)) > 0.005);
}

#[test]
fn a_draw_buffer_is_read_only_as_far_as_its_count_and_its_size() {
    let mut host = Host::new();
    let particles = pool();
    for (count, drawn) in [(2000, 2000), (u32::MAX, particles.len())] {
        let expected = host.picture(&particles[..drawn], eye());
        let contents = &[bytemuck::bytes_of(&[count, 0, 0, 0]), bytemuck::cast_slice(&particles)].concat();
        let usage = wgpu::BufferUsages::STORAGE;
        let buffer =
            &GPU.0.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let mut encoder = GPU.0.create_command_encoder(&Default::default());
        let source = ParticleSource::Buffer { buffer, at_most: u32::MAX };
        host.renderer.update(&mut encoder, source, SPACING, 0.0, &host.look).unwrap();
        GPU.1.submit([encoder.finish()]);
        host.draw(eye());
        assert!(crate::host::Image::read(&host.color).difference(&expected) < 1e-4);
    }
}

#[test]
fn the_renderer_names_what_is_wrong() {
    let mut host = Host::new();
    let encoder = &mut GPU.0.create_command_encoder(&Default::default());
    let frame = Frame::new(eye().camera(), &host.lighting, &host.color, &host.depth);
    assert_eq!(Renderer::new(&GPU.0).draw(encoder, &mut host.canvas, &frame), Err(Error::NotUpdated));

    let (none, mut look) = (ParticleSource::Slice(&[]), Look::default());
    assert_names(host.renderer.update(encoder, none, 0.0, 0.0, &look), "spacing");
    assert_names(host.renderer.update(encoder, none, SPACING, f32::NAN, &look), "time step");
    host.renderer.update(encoder, none, SPACING, 0.0, &look).unwrap();
    look.material.absorption.x = -1.0;
    assert_names(host.renderer.update(encoder, none, SPACING, 0.0, &look), "absorption");
    let spoilers: [(fn(&mut Material), _); 4] = [
        (|it| it.color.y = 2.0, "colour"),
        (|it| it.metallic = f32::NAN, "metallic"),
        (|it| it.glow = -1.0, "glow"),
        (|it| it.crust = Some((900.0, 900.0)), "crust"),
    ];
    for (spoil, cause) in spoilers {
        let mut look = Look::default();
        spoil(look.liquids[14].insert(Material::LAVA));
        assert_names(host.renderer.update(encoder, none, SPACING, 0.0, &look), cause);
    }

    let mut dark = host.lighting.clone();
    dark.to_sun = Vec3::ZERO;
    let (small, sampled) = (attachment(SIZE / 2, Rgba16Float, 1), attachment(SIZE, Depth32Float, 4));
    let camera = eye().camera();
    for (frame, cause) in [
        (
            Frame::new(Camera::new(Mat4::NAN, eye().projection), &host.lighting, &host.color, &host.depth),
            "view matrix",
        ),
        (
            Frame::new(Camera::new(eye().view, Mat4::ZERO), &host.lighting, &host.color, &host.depth),
            "projection",
        ),
        (Frame::new(camera, &dark, &host.color, &host.depth), "direction to the sun"),
        (Frame::new(camera, &host.lighting, &small, &host.depth), "sizes"),
        (Frame::new(camera, &host.lighting, &host.color, &sampled), "sample counts"),
        (Frame::new(camera, &host.lighting, &host.color, &host.color), "depth's format"),
        (frame.viewport(UVec2::ONE, SIZE), "viewport"),
    ] {
        assert_names(host.renderer.draw(encoder, &mut host.canvas, &frame), cause);
    }
}

#[test]
fn the_studio_names_what_is_wrong() {
    let (device, queue) = &*GPU;
    assert_names(Studio::new(device, queue, 0, 10), "size");
    assert_names(Studio::new(device, queue, 100_000, 10), "at most");
    let mut studio = Studio::new(device, queue, 16, 16).unwrap();
    let shot = |target, fov| {
        Shot::new(studio::Camera::perspective(Vec3::ONE, target, fov), ParticleSource::Slice(&[]), SPACING)
    };
    assert_names(studio.draw(&shot(Vec3::ONE, 45.0)), "position and target");
    assert_names(studio.draw(&shot(Vec3::ZERO, 180.0)), "field of view");
    let solids = [Solid::new(Shape::Sphere { radius: -1.0 }, Vec3::ZERO.into())];
    assert_names(studio.draw(&shot(Vec3::ZERO, 45.0).solids(&solids)), "radius");
}

#[test]
fn bad_still_water_is_named_and_its_bad_particles_are_left_out() {
    let mut host = Host::new();
    let (bounds, count) = (bounds(&pool()), pool().len() as u32);
    let encoder = &mut GPU.0.create_command_encoder(&Default::default());
    let frame = Frame::new(eye().camera(), &host.lighting, &host.color, &host.depth);
    for (still, cause) in [
        (vec![island(1, &pool()), island(1, &pool())], "id of still water"),
        (vec![StillWater::new(2, (bounds.0, Vec3::NAN), count, pool)], "bounds"),
        (vec![StillWater::new(3, (bounds.1, bounds.0), count, pool)], "bounds"),
        (vec![StillWater::new(4, bounds, u32::MAX, pool)], "at most"),
        (vec![StillWater::new(5, bounds, count + 1, pool)], "its count"),
    ] {
        host.renderer.set_still(&still);
        assert_names(host.renderer.draw(encoder, &mut host.canvas, &frame), cause);
    }

    host.renderer.set_still(&[]);
    let clean = host.picture(&pool(), eye());
    let bad = || [Vec3::NAN, Vec3::INFINITY, Vec3::MAX].map(|at| DrawParticle::new(at, Vec3::ZERO)).to_vec();
    host.renderer.set_still(&[
        StillWater::new(6, bounds, count + 3, move || [bad(), pool()].concat()),
        StillWater::new(7, bounds, 3, bad),
        island(8, &[]),
    ]);
    assert!(host.picture(&[], eye()).difference(&clean) < 5e-4);
}
