//! Water holds together in the air, and stops on the floor.

use floe::{
    Emitter, Particle, Shape, Water, World,
    glam::{Quat, Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    default_drops_merge_at_any_spacing,
    a_jet_is_one_rope_and_flies_its_range,
    a_splash_is_sheets_and_cohesion_scales_it,
    any_cohesion_comes_to_rest,
    weak_surface_tension_still_acts,
    a_spill_stops,
);

/// For each particle, the size of the piece that it is in. Particles touch within 1.5 spacings.
fn piece_sizes(particles: &[Particle], spacing: f32) -> Vec<usize> {
    let mut sizes = vec![0; particles.len()];
    while let Some(first) = sizes.iter().position(|&size| size == 0) {
        let (mut piece, mut next) = (vec![first], 0);
        sizes[first] = 1;
        while let Some(&member) = piece.get(next) {
            for (other, particle) in particles.iter().enumerate() {
                if sizes[other] == 0 && particle.position.distance(particles[member].position) < 1.5 * spacing
                {
                    sizes[other] = 1;
                    piece.push(other);
                }
            }
            next += 1;
        }
        piece.iter().for_each(|&member| sizes[member] = piece.len());
    }
    sizes
}

/// The share of the water in a region that is in pieces of under eight particles.
fn grit(frames: &[Vec<Particle>], spacing: f32, is_counted: impl Fn(Vec3) -> bool) -> f32 {
    let sizes: Vec<usize> = frames
        .iter()
        .flat_map(|frame| frame.iter().zip(piece_sizes(frame, spacing)))
        .filter_map(|(particle, size)| is_counted(particle.position).then_some(size))
        .collect();
    assert!(sizes.len() > 100, "only {} particles are in the region", sizes.len());
    sizes.iter().filter(|&&size| size < 8).count() as f32 / sizes.len() as f32
}

fn default_drops_merge_at_any_spacing(backend: Backend) {
    for spacing in [0.02_f32, 0.05, 0.4] {
        let mut world = World::builder(spacing).capacity(1000).build().unwrap();
        change(&mut world, |settings| settings.gravity = Vec3::ZERO);
        let (along, unit) = (vec3(2.0, 1.0, -2.0) / 3.0, (spacing / G).sqrt());
        for side in [-along, along] {
            let drop = Water::new(Shape::Sphere { radius: 4.0 * spacing }).at(side * 5.0 * spacing);
            world.add_water(&drop.velocity(side * -0.5 * spacing / unit)).unwrap();
        }
        let end = run(&mut backend.start(world), (25.0 * 60.0 * unit) as u32);
        let largest = piece_sizes(&end, spacing).into_iter().max().unwrap();
        assert_in("share in one drop", largest as f32 / end.len() as f32, 0.95..1.01);
    }
}

fn a_jet_is_one_rope_and_flies_its_range(backend: Backend) {
    let (speed, angle, radius) = (6.0_f32, 50_f32.to_radians(), 0.12);
    let heading = Quat::from_rotation_y(0.4) * Vec3::X;
    let mut world = fine_level([]);
    let nozzle = Emitter::nozzle(radius, speed * std::f32::consts::PI * radius * radius);
    world.set_emitter(0, nozzle.toward(heading * angle.cos() + Vec3::Y * angle.sin())).unwrap();
    let end = run(&mut backend.start(world), 70);
    let back: Vec<Particle> =
        end.iter().filter(|p| p.position.y.abs() < 0.1 && p.position.dot(heading) > 1.0).copied().collect();
    let range = speed * speed * (2.0 * angle).sin() / G;
    assert_in("range over theory", mean(&back, |p| p.position.dot(heading)) / range, 0.95..1.05);
    assert_in("grit", grit(&[end], FINE_SPACING, |at| at.y > 0.0), 0.0..0.01);
}

fn a_splash_is_sheets_and_cohesion_scales_it(backend: Backend) {
    let [mist, water] = [0.0, 1.0].map(|cohesion| {
        let mut world = pool(vec3(4.0, 6.0, 1.0), vec3(1.3, 2.4, 1.0));
        change(&mut world, |settings| settings.cohesion = cohesion);
        let mut water = backend.start(world);
        run(&mut water, 54);
        grit(&[(); 5].map(|()| run(&mut water, 6)), SPACING, |at| at.y > 1.6)
    });
    assert_in("grit by default", water, 0.0..0.08);
    assert!(mist > 2.0 * water, "{mist} without cohesion, and {water} with it");
}

fn any_cohesion_comes_to_rest(backend: Backend) {
    for cohesion in [0.0, 3.0, 10.0] {
        let mut world = pool(vec3(0.9, 2.0, 0.5), vec3(0.6, 0.9, 0.5));
        change(&mut world, |settings| settings.cohesion = cohesion);
        let end = run(&mut backend.start(world), 480);
        assert_in("rms speed", rms_speed(&end), 0.0..0.05);
        assert_in("level", level(&end), 0.56..0.66);
    }
}

/// Tension that particles cannot resolve adds to the pull.
fn weak_surface_tension_still_acts(backend: Backend) {
    let [without, with] = [0.0, 4.0].map(|surface_tension| {
        let mut world = builder().build().unwrap();
        change(&mut world, |settings| settings.surface_tension = surface_tension);
        world.add_water(&block(Vec3::ZERO, vec3(1.2, 0.4, 0.4))).unwrap();
        let end = run(&mut backend.start(world), 30);
        mean(&end, |p| (p.position.x - 0.6).abs())
    });
    assert!(with < without, "a falling rod shortens to {with} with tension, and to {without} without");
}

fn a_spill_stops(backend: Backend) {
    // Huppert's gravity current of these 64 litres is under 3 m in radius.
    let spill = Water::new(cuboid(Vec3::splat(0.4))).at(vec3(0.013, 0.2, 0.031));
    let world = flooded([wall(vec3(-50.0, -1.0, -50.0), vec3(50.0, 0.0, 50.0))], &spill);
    let end = run(&mut backend.start(world), 480);
    assert_in("share beyond 4 m", mean(&end, |p| (p.position.length() > 4.0).into()), 0.0..0.1);
    assert_in("rms speed", rms_speed(&end), 0.0..0.1);
}
