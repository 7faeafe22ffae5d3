//! Water that sleeps looks as it does awake, and is fitted only once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use floe::DrawParticle;
use floe_render::studio::{Camera, Shot, Studio};
use floe_render::{ParticleColor, ParticleSource, Quality, ShadowArea, StillWater, View};
use glam::{Quat, Vec3, vec3, vec4};

use crate::host::{Eye, GPU, Host, Image};
use crate::water::{SPACING, block, bounds, island, moved, pool, waves};

fn overview() -> Eye {
    Eye::perspective(vec3(0.9, 1.6, 2.2), vec3(0.0, 0.2, 0.0))
}

/// A piece of ice whose own frame is not the world's.
fn ice(piece: u32, low: Vec3) -> Vec<DrawParticle> {
    let turn = Quat::from_rotation_z(0.7);
    block(low, low + 0.4).iter().map(|it| it.frozen(piece, turn * (it.position - low))).collect()
}

#[track_caller]
fn assert_same(picture: &Image, expected: &Image, case: &str) {
    let (mean, off) = (picture.difference(expected), picture.pixels_off(expected, 0.05));
    assert!(mean < 5e-4 && off < 20, "{case}: {mean} in the mean, and {off} pixels are off");
}

#[test]
fn still_water_looks_as_it_does_awake() {
    let mut host = Host::new();
    host.look.tinted = true;
    host.look.particle_color = ParticleColor::Temperature { low: -5.0, high: 30.0 };
    let dyed = |it: &DrawParticle| match it.position.x > 0.2 {
        true => it.with_tint(vec4(1.0, 0.1, 0.1, 0.6)).with_temperature(25.0),
        false => *it,
    };
    let asleep = [waves().iter().map(dyed).collect(), ice(3, vec3(-0.7, 0.6, 0.0))];
    let awake = [block(vec3(0.0, 0.6, 0.3), vec3(0.3, 0.8, 0.6)), ice(4, vec3(0.2, 0.6, -0.6))].concat();
    let all = [asleep.concat(), awake.clone()].concat();
    let still = [island(1, &asleep[0]), island(2, &asleep[1])];
    for (case, view, radius, eye) in [
        ("in a room", View::Surface, 1.5, overview()),
        ("in a level", View::Surface, 100.0, overview()),
        ("under water", View::Surface, 1.5, Eye::perspective(vec3(-0.5, 0.12, 0.1), vec3(0.5, 0.3, -0.4))),
        ("cut open", View::Surface, 1.5, Eye::orthographic(vec3(0.0, 0.3, 0.5), vec3(0.0, 0.25, 0.0), 1.2)),
        ("thickness", View::Thickness, 1.5, overview()),
        ("particles", View::Particles, 1.5, overview()),
    ] {
        (host.look.view, host.lighting.shadow_area) = (view, Some(ShadowArea::new(Vec3::ZERO, radius)));
        host.renderer.set_still(&[]);
        let expected = host.picture(&all, eye);
        host.renderer.set_still(&still);
        assert_same(&host.picture(&awake, eye), &expected, case);
    }
}

#[test]
fn more_still_splats_than_the_rasteriser_lists_are_all_drawn() {
    let mut host = Host::new();
    let sheet = block(vec3(-4.0, 0.1, -3.0), vec3(4.0, 0.15, 3.0));
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 6.0);
    let expected = host.picture(&sheet, eye);
    host.canvas = Default::default();
    host.renderer.set_still(&[island(1, &sheet)]);
    assert_same(&host.picture(&[], eye), &expected, "a sheet");
}

/// An island, and the number of times that its particles have been asked for.
fn counted(id: u64, particles: Vec<DrawParticle>) -> (StillWater, impl Fn() -> u32) {
    let calls = Arc::new(AtomicU32::new(0));
    let counter = calls.clone();
    let still = StillWater::new(id, bounds(&particles), particles.len() as u32, move || {
        counter.fetch_add(1, Ordering::Relaxed);
        particles.clone()
    });
    (still, move || calls.load(Ordering::Relaxed))
}

#[test]
fn an_island_is_fetched_once_it_is_seen_and_given_up_when_it_is_long_unseen_or_gone() {
    let mut host = Host::new();
    let away = Vec3::X * 20.0;
    let ((here, here_calls), (there, there_calls)) = (counted(1, pool()), counted(2, moved(&pool(), away)));
    let (both, count) = ([here, there], pool().len() as u64);
    let over_there = Eye::perspective(away + Vec3::ONE, away);
    for (eye, calls) in
        [(overview(), [1, 0]), (overview(), [1, 0]), (over_there, [1, 1]), (overview(), [1, 1])]
    {
        host.renderer.set_still(&both);
        host.picture(&[], eye);
        assert_eq!([here_calls(), there_calls()], calls);
        let kept = count * u64::from(calls[0] + calls[1]);
        assert!((kept..=76 * kept).contains(&host.renderer.still_bytes()));
    }

    host.renderer.set_still(&both[1..]);
    let before = host.picture(&[], over_there);
    assert!(host.renderer.still_bytes() <= 76 * count);
    (0..601).for_each(|_| host.update(&[], 0.0));
    assert_eq!(host.renderer.still_bytes(), 0);
    assert_same(&host.picture(&[], over_there), &before, "fitted again");
    assert_eq!(there_calls(), 2);
}

#[test]
fn hundreds_of_islands_come_and_go() {
    let mut host = Host::new();
    let drop = |index: u64| {
        let low = vec3((index % 20) as f32 - 10.0, 0.5, (index / 20) as f32 - 8.0) * 0.25;
        block(low, low + SPACING * (1 + index % 2) as f32)
    };
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 3.0);
    let rounds: [Vec<u64>; 5] = [
        (0..100).collect(),
        (0..300).collect(),
        (0..300).filter(|index| index % 7 != 0).collect(),
        (0..300).filter(|index| index % 5 == 0).rev().collect(),
        (100..300).collect(),
    ];
    let particles = |ids: &[u64]| ids.iter().flat_map(|&id| drop(id)).collect::<Vec<_>>();
    let expected = rounds.each_ref().map(|ids| host.picture(&particles(ids), eye));
    for (ids, expected) in rounds.iter().zip(&expected) {
        host.renderer.set_still(&ids.iter().map(|&id| island(id, &drop(id))).collect::<Vec<_>>());
        assert_same(&host.picture(&[], eye), expected, &format!("{} islands", ids.len()));
        assert!(host.renderer.still_bytes() <= 76 * particles(ids).len() as u64);
    }
}

#[test]
fn a_shot_draws_its_still_water() {
    let mut studio = Studio::new(&GPU.0, &GPU.1, 96, 64).unwrap();
    let (particles, camera) = (waves(), Camera::perspective(vec3(0.9, 1.4, 2.0), Vec3::ZERO, 40.0));
    let (still, dry) = ([island(1, &particles)], Shot::new(camera, ParticleSource::Slice(&[]), SPACING));
    let awake = studio.draw(&Shot::new(camera, ParticleSource::Slice(&particles), SPACING)).unwrap();
    let [asleep, gone] = [dry.still(&still), dry].map(|shot| {
        let picture = studio.draw(&shot).unwrap();
        picture.iter().zip(&awake).filter(|(a, b)| a.abs_diff(**b) > 4).count()
    });
    assert!(asleep < 20 && gone > 2000, "{asleep} channels differ asleep, and {gone} without the water");
}

#[test]
fn islands_that_fill_several_buffers_are_all_drawn() {
    // A buffer of this device has room for one pool, and not for two.
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 19, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let pools = [-2.0, 0.0, 2.0].map(|x| moved(&waves(), Vec3::X * x));
    let (all, still) = (pools.concat(), [0, 1, 2].map(|id| island(id, &pools[id as usize])));
    let camera = Camera::perspective(vec3(0.0, 3.0, 4.0), Vec3::ZERO, 45.0);
    let shot = |particles| Shot::new(camera, ParticleSource::Slice(particles), SPACING).quality(Quality::Low);
    let awake = Studio::new(&GPU.0, &GPU.1, 96, 64).unwrap().draw(&shot(&all)).unwrap();
    let asleep = Studio::new(&device, &queue, 96, 64).unwrap().draw(&shot(&[]).still(&still)).unwrap();
    let off = asleep.iter().zip(&awake).filter(|(a, b)| a.abs_diff(**b) > 4).count();
    assert!(off < 20, "{off} channels differ");
}
