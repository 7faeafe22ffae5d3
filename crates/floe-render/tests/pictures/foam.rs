//! Foam's birth, drift and end.

use floe::DrawParticle;
use glam::Vec3;

use crate::host::{Eye, Host, Image, pixels};
use crate::water::{clash, flowing, island, partly, pool};

const STEP: f32 = 0.05;

fn overhead() -> Eye {
    Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 1.2)
}

fn away() -> Eye {
    Eye::perspective(Vec3::X * 3.0, Vec3::new(9.0, 1.0, 0.0))
}

/// Black water, on which only foam is bright.
fn inky() -> Host {
    let mut host = Host::new();
    (host.look.material.absorption, host.look.material.ripples) = (Vec3::splat(30.0), 0.0);
    host
}

/// Runs for `seconds`, and gives the x of each white pixel.
fn foam_after(host: &mut Host, particles: &[DrawParticle], seconds: f32) -> Vec<f32> {
    for _ in 0..(seconds / STEP).round() as u32 {
        host.update(particles, STEP);
    }
    host.draw(overhead());
    let picture = Image::read(&host.color);
    pixels()
        .filter(|&pixel| picture.at(pixel).x > 0.1)
        .map(|pixel| overhead().ray(pixel).0.x)
        .filter(|x| x.abs() < 0.7)
        .collect()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn foam_is_born_where_water_collides_drifts_with_it_and_fades() {
    let mut host = inky();
    let born = foam_after(&mut host, &clash(), 0.3);
    assert!(born.len() > 200 && born.iter().all(|x| x.abs() < 0.3), "{} pixels", born.len());
    let settled = foam_after(&mut host, &pool(), 0.4);
    let stream: Vec<_> = pool().iter().map(|it| DrawParticle::new(it.position, Vec3::X * 0.4)).collect();
    let drift = mean(&foam_after(&mut host, &stream, 0.75)) - mean(&settled);
    assert!((drift - 0.3).abs() < 0.06, "it drifted {drift} m");
    assert_eq!(foam_after(&mut host, &pool(), 6.0), []);
}

#[test]
fn calm_water_makes_none_and_nor_does_a_liquid_without_foam() {
    let mut host = inky();
    assert_eq!(foam_after(&mut host, &pool(), 0.3), []);
    host.look.material.foam = 0.0;
    assert_eq!(foam_after(&mut host, &clash(), 0.3), []);
}

#[test]
fn only_the_liquids_that_foam_make_any() {
    let mut host = inky();
    host.look.liquids[0] = Some(host.look.material);
    host.look.material.foam = 0.0;
    assert_eq!(foam_after(&mut host, &clash(), 0.3), []);
    assert!(foam_after(&mut host, &partly(&clash(), 1, |_| true), 0.3).len() > 200);
}

/// A host whose pool has calmed down, with foam on it.
fn foamy() -> Host {
    let mut host = inky();
    foam_after(&mut host, &clash(), 0.3);
    foam_after(&mut host, &pool(), 0.4);
    host
}

/// A host that has looked away from rough water for a second.
fn turned_away() -> Host {
    let mut host = inky();
    for _ in 0..20 {
        host.draw(away());
        host.update(&clash(), STEP);
    }
    host
}

#[test]
fn water_that_no_camera_needs_is_not_worked_on_and_makes_no_foam() {
    let mut host = turned_away();
    host.update(&pool(), 0.0);
    assert_eq!(foam_after(&mut host, &pool(), 0.0).len(), 0);
}

#[test]
fn rough_water_has_foam_as_soon_as_the_camera_turns_to_it() {
    let watched = foam_after(&mut inky(), &clash(), 0.3).len();
    let found = foam_after(&mut turned_away(), &clash(), 0.0);
    assert!(
        found.len() > watched / 2 && found.len() < 2 * watched,
        "{} pixels, and {watched} if watched",
        found.len()
    );
    assert!(found.iter().all(|x| x.abs() < 0.3));
}

#[test]
fn foam_outlasts_a_glance_away() {
    let watched = foam_after(&mut foamy(), &pool(), 0.3).len();
    let mut host = foamy();
    for _ in 0..6 {
        host.draw(away());
        host.update(&pool(), STEP);
    }
    let left = foam_after(&mut host, &pool(), 0.0).len();
    assert!(watched > 100 && left.abs_diff(watched) < watched / 3, "{left} pixels, and {watched} if watched");
}

#[test]
fn foam_fades_in_its_own_time_on_water_that_falls_asleep_but_not_where_water_has_gone() {
    let awake = foam_after(&mut foamy(), &pool(), 0.3).len();
    let mut host = foamy();
    host.renderer.set_still(&[island(1, &pool())]);
    let asleep = foam_after(&mut host, &[], 0.3).len();
    assert!(awake > 100 && asleep.abs_diff(awake) < awake / 3, "{asleep} pixels asleep, and {awake} awake");
    assert_eq!(foam_after(&mut host, &[], 4.0), []);
    drop(host);

    let mut host = foamy();
    foam_after(&mut host, &[], 0.3);
    assert_eq!(foam_after(&mut host, &pool(), STEP).len(), 0);
}

#[test]
fn old_foam_is_lace_that_the_flow_carries() {
    let mut host = inky();
    // Rows that run into each other make foam all over the pool.
    let row =
        |it: &DrawParticle| Vec3::Z * if (it.position.z * 10.0).rem_euclid(2.0) < 1.0 { 1.5 } else { -1.5 };
    foam_after(
        &mut host,
        &Vec::from_iter(pool().iter().map(|it| DrawParticle::new(it.position, row(it)))),
        0.3,
    );
    let white = |host: &mut Host, particles: &[DrawParticle], seconds| {
        foam_after(host, particles, seconds);
        let picture = Image::read(&host.color);
        Vec::from_iter(pixels().map(|pixel| picture.at(pixel).x.min(0.5)))
    };
    let correlation = |a: &[f32], b: &[f32], shift: usize| {
        let inner = (20..100).flat_map(|y| (30..110).map(move |x| 160 * y + x));
        let (a, b): (Vec<_>, Vec<_>) = inner.map(|at| (a[at], b[at + shift])).unzip();
        let (a_mean, b_mean) = (mean(&a), mean(&b));
        let product = |a: &[f32], p: f32, b: &[f32], q: f32| {
            a.iter().zip(b).map(|(a, b)| (a - p) * (b - q)).sum::<f32>()
        };
        product(&a, a_mean, &b, b_mean)
            / (product(&a, a_mean, &a, a_mean) * product(&b, b_mean, &b, b_mean)).sqrt()
    };
    let lace = white(&mut host, &pool(), 1.5);
    let share = |least: f32| lace.iter().filter(|&&it| it > least).count() as f32 / lace.len() as f32;
    assert!(
        share(0.12) > 0.05 && share(0.06) < 0.4,
        "{} is threads, and {} is not holes",
        share(0.12),
        share(0.06)
    );
    // A pixel is a centimetre wide, and the picture's x is the world's, mirrored.
    let carried = white(&mut host, &flowing(&pool(), Vec3::NEG_X * 0.4), 0.5);
    let (moved, stayed) = (correlation(&lace, &carried, 20), correlation(&lace, &carried, 0));
    assert!(
        moved > 0.5 && stayed < 0.25,
        "it is {moved} alike where the flow took it, and {stayed} where it was"
    );
}
