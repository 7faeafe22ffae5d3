//! Nothing is drawn on the wrong side of a collider.

use floe::{Collider, DrawParticle, Pose, Shape};
use floe_render::{Error, ParticleSource, Quality};
use glam::{Quat, Vec3, vec3};

use crate::host::{Eye, GPU, Host, Image, pixels};
use crate::water::{HALF_WIDTH, LEVEL, SPACING, block, clash, pool};

/// From square on the field's lattice, to off it and turned.
fn poses() -> [Pose; 2] {
    [
        Pose::IDENTITY,
        Pose::new(vec3(0.013, 0.021, -0.034), Quat::from_euler(glam::EulerRot::YXZ, 0.6, 0.12, -0.08)),
    ]
}

fn posed(particles: &[DrawParticle], pose: Pose) -> Vec<DrawParticle> {
    particles
        .iter()
        .map(|it| DrawParticle::new(pose.transform(it.position), pose.rotation * it.velocity))
        .collect()
}

fn open_box(size: Vec3, centre: Vec3, pose: Pose) -> Collider {
    Collider::new(Shape::Cuboid { size }).open_top(true).at(Pose::new(pose.transform(centre), pose.rotation))
}

/// Each point of the surface, from all round and at both kinds of quality, in the frame of `pose`.
fn surface_from_all_round(
    host: &mut Host,
    particles: &[DrawParticle],
    pose: Pose,
    mut check: impl FnMut(Vec<Vec3>),
) {
    for quality in [Quality::Low, Quality::High] {
        host.look.quality = quality;
        for position in [vec3(0.0, 2.5, 0.0), vec3(1.6, 1.4, 0.9), vec3(-0.7, 0.9, -1.9)] {
            let eye = Eye::perspective(position, Vec3::Y * LEVEL);
            host.picture(particles, eye);
            check(Vec::from_iter(
                host.surface_points(eye).iter().map(|&it| pose.rotation.inverse() * (it - pose.position)),
            ));
        }
    }
}

#[test]
fn a_dry_hull_shows_no_water() {
    let mut host = Host::new();
    let (half, centre) = (vec3(0.4, 0.2, 0.25), vec3(0.0, 0.3, 0.0));
    let mut water = pool();
    water.retain(|it| ((it.position - centre).abs() - half).max_element() > 0.0);
    for pose in poses() {
        host.renderer.set_colliders(&[(1.into(), open_box(2.0 * half, centre, pose))]);
        (host.red_box, host.hull) = ([centre - half, centre + half], Some(pose));
        let mut at_waterline = 0;
        surface_from_all_round(&mut host, &posed(&water, pose), pose, |points| {
            let depths = points.iter().map(|&it| (it, -((it - centre).abs() - half).max_element() / SPACING));
            let inside = Vec::from_iter(depths.clone().filter(|(_, depth)| *depth > 0.05));
            assert!(inside.is_empty(), "water shows in the hull at {inside:?}");
            at_waterline +=
                depths.filter(|(it, depth)| *depth > -0.4 && (it.y - LEVEL).abs() < 0.3 * SPACING).count();
        });
        assert!(at_waterline > 100, "only {at_waterline} pixels of water reach the hull");
    }
}

#[test]
fn water_fills_its_tank_and_stays_inside() {
    let mut host = Host::new();
    for pose in poses() {
        let tank = open_box(vec3(2.0 * HALF_WIDTH, 1.0, 2.0 * HALF_WIDTH), Vec3::Y * 0.5, pose);
        host.renderer.set_colliders(&[(1.into(), tank)]);
        surface_from_all_round(&mut host, &posed(&pool(), pose), pose, |points| {
            let past = points
                .iter()
                .map(|it| (it.x.abs().max(it.z.abs()) - HALF_WIDTH) / SPACING)
                .fold(f32::MIN, f32::max);
            assert!((-0.15..0.1).contains(&past), "water ends {past} spacings past the wall");
        });
    }
}

#[test]
fn the_foot_of_a_cut_away_pool_is_a_clean_line() {
    let mut host = Host::new();
    host.renderer.set_colliders(&[(1.into(), open_box(vec3(1.6, 1.0, 1.6), Vec3::Y * 0.5, Pose::IDENTITY))]);
    let eye = Eye::orthographic(vec3(0.0, 0.2, 3.0), Vec3::Y * 0.2, 0.6);
    host.picture(&pool(), eye);
    let normals = Image::read(&host.textures().normal);
    for pixel in pixels().filter(|&pixel| (0.1 * SPACING..3.0 * SPACING).contains(&eye.ray(pixel).0.y)) {
        assert!(normals.at(pixel).z > 0.999, "the normal at {pixel} is {}", normals.at(pixel));
    }
}

#[test]
fn spray_and_steam_do_not_pass_a_wall() {
    let eye = Eye::orthographic(vec3(0.0, 0.8, 3.0), Vec3::Y * 0.8, 1.6);
    let thrown = |it: &DrawParticle| DrawParticle::new(it.position, it.velocity + Vec3::Y * 5.0);
    let boiling =
        block(vec3(-0.2, 0.0, -0.2), vec3(0.2, LEVEL, 0.2)).iter().map(|it| it.with_boiling(true)).collect();
    for (name, water) in [("spray", Vec::from_iter(clash().iter().map(thrown))), ("steam", boiling)] {
        let [open, closed] = [9.0, 0.5].map(|lid| {
            let mut host = Host::new();
            let room = Collider::new(Shape::Cuboid { size: vec3(9.0, lid, 9.0) })
                .hollow(true)
                .at(Vec3::Y * 0.5 * lid);
            host.renderer.set_colliders(&[(1.into(), room)]);
            let dry = host.picture(&[], eye);
            (0..24).for_each(|_| host.update(&water, 0.05));
            let wet = host.picture(&water, eye);
            // A puff is a few spacings wide.
            let least = if name == "steam" { 0.85 } else { 0.55 };
            pixels()
                .filter(|&it| eye.ray(it).0.y > least && (wet.at(it) - dry.at(it)).abs().max_element() > 0.01)
                .count()
        });
        assert!(open > 30 && closed == 0, "{name}: {closed} pixels over the lid, and {open} without one");
    }
}

#[test]
fn a_collider_that_is_impossible_is_named() {
    let mut host = Host::new();
    host.renderer.set_colliders(&[(1.into(), Collider::new(Shape::Sphere { radius: f32::NAN }))]);
    let (mut encoder, look) = (GPU.0.create_command_encoder(&Default::default()), host.look);
    let error =
        host.renderer.update(&mut encoder, ParticleSource::Slice(&[]), SPACING, 0.0, &look).unwrap_err();
    assert!(matches!(error, Error::Collider(_)) && error.to_string().contains("radius"), "{error}");
}
