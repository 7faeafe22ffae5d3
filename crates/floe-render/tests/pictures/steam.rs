//! The steam of boiling particles.

use floe::DrawParticle;
use floe_render::{Material, Quality, Renderer};
use glam::{Vec3, vec3};

use crate::host::{Eye, Host, Image, pixels};
use crate::water::block;

const TICK: f32 = 1.0 / 60.0;

fn side_on() -> Eye {
    Eye::orthographic(vec3(0.0, 1.1, 3.0), Vec3::Y * 1.1, 2.4)
}

fn boiling(particles: &[DrawParticle]) -> Vec<DrawParticle> {
    particles.iter().map(|it| it.with_boiling(true)).collect()
}

fn puddle() -> Vec<DrawParticle> {
    block(vec3(-0.1, 0.0, -0.1), vec3(0.1, 0.05, 0.1))
}

fn wait(host: &mut Host, particles: &[DrawParticle], seconds: f32) {
    (0..(seconds / 0.1).round() as u32).for_each(|_| host.update(particles, 0.1));
}

/// What has been added to a picture.
#[derive(Debug)]
struct Cloud {
    pixels: usize,
    /// The mean and the greatest, m.
    height: f32,
    top: f32,
    /// The most red that it adds to a pixel.
    brightest: f32,
}

fn cloud(host: &mut Host, particles: &[DrawParticle], clear: &Image) -> Cloud {
    let picture = host.picture(particles, side_on());
    let added = |pixel| picture.at(pixel).x - clear.at(pixel).x;
    let heights: Vec<_> = pixels().filter(|&it| added(it) > 0.01).map(|it| side_on().ray(it).0.y).collect();
    Cloud {
        pixels: heights.len(),
        height: heights.iter().sum::<f32>() / heights.len() as f32,
        top: heights.iter().copied().fold(0.0, f32::max),
        brightest: pixels().map(added).fold(0.0, f32::max),
    }
}

#[test]
fn one_tick_of_boiling_leaves_a_puff_that_rises_grows_and_fades() {
    let mut host = Host::new();
    let clear = host.picture(&[], side_on());
    host.update(&boiling(&puddle()), TICK);
    wait(&mut host, &[], 0.3);
    let young = cloud(&mut host, &[], &clear);
    wait(&mut host, &[], 0.7);
    let old = cloud(&mut host, &[], &clear);
    assert!(young.pixels > 50 && young.brightest > 0.1, "{young:?}");
    assert!(old.height > young.height + 0.3 && old.pixels > young.pixels, "{young:?} and then {old:?}");
    assert!(old.brightest < 0.8 * young.brightest, "{young:?} and then {old:?}");
    wait(&mut host, &[], Renderer::STEAM_SECONDS - 1.0);
    assert_eq!(host.picture(&[], side_on()).difference(&clear), 0.0);
}

#[test]
fn one_particle_steams_at_every_quality_without_foam_and_in_any_liquid() {
    for (quality, material) in
        [(Quality::Low, Material::CLEAR), (Quality::Medium, Material::HONEY), (Quality::High, Material::OIL)]
    {
        let mut host = Host::new();
        (host.look.quality, host.look.material) = (quality, material);
        let clear = host.picture(&[], side_on());
        host.update(&boiling(&puddle()[..1]), TICK);
        wait(&mut host, &[], 0.3);
        let puff = cloud(&mut host, &[], &clear);
        assert!(puff.pixels > 8, "{puff:?} at {quality:?}");
        host.renderer.clear_foam();
        assert_eq!(cloud(&mut host, &[], &clear).pixels, 0);
    }
}

#[test]
fn water_that_does_not_boil_or_is_paused_gives_none() {
    let mut host = Host::new();
    let clear = host.picture(&[], side_on());
    wait(&mut host, &puddle(), 0.3);
    host.update(&boiling(&puddle()), 0.0);
    wait(&mut host, &[], 0.3);
    assert_eq!(host.picture(&[], side_on()).difference(&clear), 0.0);
}

#[test]
fn under_water_it_rises_as_bubbles_and_is_steam_only_in_the_air() {
    let mut host = Host::new();
    host.look.material.absorption = Vec3::splat(4.0);
    let tank = block(vec3(-0.4, 0.0, -0.2), vec3(0.4, 0.8, 0.2));
    let clear = host.picture(&tank, side_on());
    host.update(&[tank.clone(), boiling(&puddle())].concat(), TICK);
    wait(&mut host, &tank, 0.6);
    let bubbles = cloud(&mut host, &tank, &clear);
    assert!((5..100).contains(&bubbles.pixels) && bubbles.height > 0.25 && bubbles.top < 0.7, "{bubbles:?}");
    wait(&mut host, &tank, 1.4);
    let steam = cloud(&mut host, &tank, &clear);
    assert!(steam.pixels > 2 * bubbles.pixels && steam.height > 0.9, "{steam:?}");
}

#[test]
fn a_wall_hides_the_steam_behind_it_and_not_that_in_front() {
    for (z, is_seen) in [(1.0, false), (-1.0, true)] {
        let mut host = Host::new();
        host.red_box = [vec3(-2.0, -1.0, z), vec3(2.0, 3.0, z + 0.1)];
        wait(&mut host, &boiling(&puddle()), 0.5);
        let picture = host.picture(&[], side_on());
        assert_eq!(pixels().any(|it| picture.at(it).y > 0.2), is_seen);
    }
}
