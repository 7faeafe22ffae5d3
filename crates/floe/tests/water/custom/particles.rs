//! What a stage can read of a particle, and do to it.

use floe::{
    Collider, Shape, Water,
    custom::{Program, When},
    glam::{Vec3, Vec4, vec3, vec4},
};

use super::{stage, start, still_pool, values};
use crate::rig::*;

on_both_backends!(
    stages_run_in_their_order,
    neighbours_are_seen_as_they_were,
    no_neighbour_is_missed_in_a_crush,
    density_and_pressure_are_those_of_a_pool,
    forces_parameters_arrays_and_totals_are_exact,
    a_stage_moves_and_removes_particles,
    walls_hold_what_a_stage_hurls_or_puts_beside_them,
    a_stage_freezes_water_and_cannot_move_ice,
    the_distance_field_has_distances_normals_and_speeds,
    numbers_that_are_not_finite_are_dropped,
    a_tint_reaches_the_drawn_particles,
);

fn weightless() -> floe::World {
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| (settings.gravity, settings.surface_tension) = (Vec3::ZERO, 0.0));
    world
}

fn drop_at(position: Vec3) -> Water {
    Water::new(cuboid(Vec3::splat(SPACING))).at(position)
}

fn stages_run_in_their_order(backend: Backend) {
    let mut program = Program::new();
    let (log, stepped) = (program.attribute("log_book", 1.0), program.attribute("stepped", Vec3::ZERO));
    for (name, when, digit) in
        [("c", When::Tick, 4.0), ("a", When::Spawn, 2.0), ("d", When::Tick, 5.0), ("b", When::Spawn, 3.0)]
    {
        let body = format!("particle.log_book = 10.0 * particle.log_book + {digit:?};");
        program.add_stage(stage(name, when, &body, move |p| p.set(log, 10.0 * p.get(log) + digit)));
    }
    let body = "particle.stepped = vec3(particle.stepped.x + step_seconds(), time() + step_seconds(), particle.stepped.z + 1.0);";
    program.add_stage(stage("each", When::Substep, body, move |p| {
        let old = p.get(stepped);
        p.set(stepped, vec3(old.x + p.step_seconds(), p.time() + p.step_seconds(), old.z + 1.0));
    }));
    let mut water = start(backend, still_pool(), program);
    water.world_mut().settle(0.05).unwrap();
    water.settle().unwrap();
    run(&mut water, 1);
    water.world_mut().set_tick_seconds(0.01).unwrap();
    run(&mut water, 1);
    assert!(values::<f32>(&mut water, "log_book").iter().all(|&(_, log)| log == 1234545.0));
    for (_, stepped) in values::<Vec3>(&mut water, "stepped") {
        assert!(
            stepped.z > 2.0 && stepped.abs_diff_eq(Vec3::splat(0.01 + 1.0 / 60.0).with_z(stepped.z), 1e-6),
            "{stepped}"
        );
    }
}

/// Each particle replaces its mark by the sum of its neighbours', and runs off while they look.
fn check_sums_of_neighbours(backend: Backend, world: floe::World, squeeze: f32) -> f32 {
    let mut program = Program::new();
    let (mark, was) = (program.attribute("mark", 0.0), program.attribute("was", Vec4::ZERO));
    let body = format!("particle.position *= {squeeze:?}; particle.mark = f32(particle.id);");
    program.add_stage(stage("first", When::Spawn, &body, move |p| {
        p.position *= squeeze;
        p.set(mark, p.id() as f32);
    }));
    let body = "particle.mark = 0.0;
        particle.was = vec4(particle.position, f32(neighbour_count()));
        for (var n = 0u; n < neighbour_count(); n++) {
            let other = neighbour(n);
            if distance(other.position, particle.position) < 0.15 && other.mark == f32(other.id) && other.distance < 0.151 {
                particle.mark += other.mark;
            }
        }
        particle.position.y += 5.0;";
    program.add_stage(stage("second", When::Tick, body, move |p| {
        let near =
            p.neighbours().filter(|it| it.position().distance(p.position) < 0.15 && it.distance() < 0.151);
        let sum = near.filter(|it| it.get(mark) == it.id() as f32).map(|it| it.get(mark)).sum();
        p.set(mark, sum);
        p.set(was, p.position.extend(p.neighbours().count() as f32));
        p.position.y += 5.0;
    }));
    let mut water = start(backend, world, program);
    run(&mut water, 1);
    let places = values::<Vec4>(&mut water, "was");
    for ((id, sum), (_, place)) in values::<f32>(&mut water, "mark").into_iter().zip(&places) {
        let near = places
            .iter()
            .filter(|(other, at)| *other != id && at.truncate().distance(place.truncate()) < 0.15);
        assert_eq!(sum, near.map(|(other, _)| *other as f32).sum::<f32>(), "for particle {id}");
    }
    places.iter().map(|(_, place)| place.w).fold(0.0, f32::max)
}

fn neighbours_are_seen_as_they_were(backend: Backend) {
    assert_in("most neighbours", check_sums_of_neighbours(backend, still_pool(), 1.0), 26.0..34.0);
}

fn no_neighbour_is_missed_in_a_crush(backend: Backend) {
    // Water that cannot speed up stays crushed, and a long tick searches twice.
    let mut world = builder().tick_seconds(0.1).build().unwrap();
    change(&mut world, |settings| (settings.gravity, settings.max_speed) = (Vec3::ZERO, 0.1));
    world.add_water(&Water::new(cuboid(Vec3::splat(0.6)))).unwrap();
    assert!(check_sums_of_neighbours(backend, world, 0.57) > 100.0);
}

fn density_and_pressure_are_those_of_a_pool(backend: Backend) {
    let mut program = Program::new();
    let (felt, slope) = (program.attribute("felt", Vec4::ZERO), program.attribute("slope", Vec4::ZERO));
    let body = "particle.felt = vec4(particle.density, particle.pressure, particle.position.y, particle.previous_position.y);
        particle.slope = vec4(0.0);
        for (var n = 0u; n < neighbour_count(); n++) {
            let other = neighbour(n);
            particle.slope += vec4(other.gradient * (other.pressure - particle.pressure), other.weight);
        }";
    program.add_stage(stage("feel", When::Tick, body, move |p| {
        p.set(felt, vec4(p.density(), p.pressure(), p.position.y, p.previous_position().y));
        let terms =
            p.neighbours().map(|it| (it.gradient() * (it.pressure() - p.pressure())).extend(it.weight()));
        p.set(slope, terms.sum());
    }));
    let mut water = start(backend, still_pool(), program);
    water.world_mut().settle(0.8).unwrap();
    water.settle().unwrap();
    let (before, after) = (run(&mut water, 0), run(&mut water, 1));
    let (felt, slope) = (values::<Vec4>(&mut water, "felt"), values::<Vec4>(&mut water, "slope"));
    let mean_of = |values: &[(u32, Vec4)], keeps: &dyn Fn(Vec3) -> bool| {
        let kept: Vec<_> =
            values.iter().zip(&after).filter(|(_, it)| keeps(it.position)).map(|(it, _)| it.1).collect();
        kept.iter().sum::<Vec4>() / kept.len() as f32
    };
    // Away from the walls, whose own layer is pressed harder.
    let is_inner = |at: Vec3| (at - vec3(0.4, 0.3, 0.4)).abs().cmplt(vec3(0.2, 0.1, 0.2)).all();
    let deep = mean_of(&felt, &is_inner);
    assert_in("density", deep.x, 1000.0..1040.0);
    assert_in("pressure over the weight above", deep.y / (1000.0 * G * (level(&after) - deep.z)), 0.8..1.2);
    let inner = mean_of(&slope, &is_inner);
    assert_in("slope of the pressure", -inner.y / (1000.0 * G), 0.75..1.25);
    assert_in("weights", inner.w, 0.7..0.74);
    for ((before, after), (_, felt)) in before.iter().zip(&after).zip(felt) {
        assert!((felt.w - before.position.y).abs() < 1e-6 && (felt.z - after.position.y).abs() < 1e-6);
    }
}

fn forces_parameters_arrays_and_totals_are_exact(backend: Backend) {
    let mut program = Program::new();
    let (wind, pushes) = (program.parameter("wind", Vec3::X), program.array("pushes", &[Vec3::Y], 4));
    let sums = program.total("sums", vec4(7.0, 0.0, 0.0, 0.0));
    let body = "accelerate(parameters.wind); for (var n = 0u; n <= pushes_count(); n++) { add_force(pushes_at(n)); }";
    program.add_stage(stage("blow", When::Substep, body, move |p| {
        p.accelerate(p.parameter(wind));
        (0..=p.items(pushes).len()).for_each(|n| p.add_force(p.item(pushes, n)));
    }));
    let body = "sums_add(vec4(1.0, -0.375, 3e9, select(-200.0, 200.25, particle.id % 2u == 0u)));";
    program.add_stage(stage("count", When::Tick, body, move |p| {
        p.add_to_total(sums, vec4(1.0, -0.375, 3e9, if p.id() % 2 == 0 { 200.25 } else { -200.0 }));
    }));
    let mut world = weightless();
    for n in 0..40 {
        world.add_water(&drop_at(Vec3::X * n as f32)).unwrap();
    }
    let mut water = start(backend, world, program);
    // A particle weighs 1 kg.
    assert!(run(&mut water, 6).iter().all(|it| it.velocity.abs_diff_eq(vec3(0.1, 0.1, 0.0), 1e-4)));
    assert_eq!(water.world().total("sums"), Some(&[47.0, -15.0, 1.2e11, 5.0][..]));
    water.world_mut().set_parameter("wind", Vec3::NEG_X).unwrap();
    water.world_mut().set_array("pushes", &[Vec3::Z, Vec3::Z * 2.0]).unwrap();
    assert!(run(&mut water, 6).iter().all(|it| it.velocity.abs_diff_eq(vec3(0.0, 0.1, 0.3), 1e-4)));
}

fn a_stage_moves_and_removes_particles(backend: Backend) {
    let mut program = Program::new();
    let body = "particle.position.x += 500.0; particle.velocity.y = -3.0; if particle.id == 7u { particle.position.z = 1e9; }";
    program.add_stage(stage("portal", When::Spawn, body, |p| {
        (p.position.x, p.velocity.y) = (p.position.x + 500.0, -3.0);
        if p.id() == 7 {
            p.position.z = 1e9;
        }
    }));
    program.add_stage(stage(
        "thin",
        When::Substep,
        "if particle.id % 2u == 0u { remove_particle(); }",
        |p| {
            if p.id() % 2 == 0 {
                p.remove();
            }
        },
    ));
    let mut world = builder().build().unwrap();
    world.set_collider(0, wall(vec3(499.0, 0.0, -1.0), vec3(501.0, 1.0, 1.0)).hollow(true)).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(0.4, 0.2, 0.4))).unwrap();
    let mut water = start(backend, world, program);
    let left = run(&mut water, 12);
    assert_eq!(
        Vec::from_iter(left.iter().map(|it| it.id)),
        Vec::from_iter((1..32).step_by(2).filter(|&id| id != 7))
    );
    assert!(is_within(&left, vec3(499.0, 0.0, -1.0), vec3(501.0, 0.3, 1.0)), "the far floor catches them");
    assert_eq!(water.finish().unwrap().drained(), 17);
}

/// In the middle of a tick, when the solver has taken these particles for far from any wall.
fn walls_hold_what_a_stage_hurls_or_puts_beside_them(backend: Backend) {
    for jump in [0.0, 0.4] {
        let mut program = Program::new();
        let moves = if jump > 0.0 { "particle.position.x += 0.4;" } else { "" };
        let body = format!(
            "if time() > 0.021 && particle.position.x < 0.6 && particle.velocity.x < 1.0 {{
                particle.velocity.x = 35.0; {moves}
            }}"
        );
        program.add_stage(stage("hurl", When::Substep, &body, move |p| {
            if p.time() > 0.021 && p.position.x < 0.6 && p.velocity.x < 1.0 {
                (p.velocity.x, p.position.x) = (35.0, p.position.x + jump);
            }
        }));
        let mut world = tank(builder(), Vec3::ONE);
        world.add_water(&block(Vec3::splat(0.4), Vec3::splat(0.6))).unwrap();
        let hurled = run(&mut start(backend, world, program), 4);
        assert!(hurled.len() == 8 && is_within(&hurled, Vec3::X * 0.7, Vec3::ONE), "{hurled:?}");
    }
}

fn a_stage_freezes_water_and_cannot_move_ice(backend: Backend) {
    let mut program = Program::new();
    let warmth = program.parameter("warmth", -20.0);
    let body = "particle.temperature = parameters.warmth;
        if particle.frozen && time() > 0.3 && parameters.warmth < 0.0 { particle.position.y += 1.0; remove_particle(); }";
    program.add_stage(stage("chill", When::Tick, body, move |p| {
        p.temperature = p.parameter(warmth);
        if p.is_frozen() && p.time() > 0.3 && p.parameter(warmth) < 0.0 {
            p.position.y += 1.0;
            p.remove();
        }
    }));
    let mut water = start(backend, still_pool(), program);
    let ice = run(&mut water, 22);
    assert!(ice.len() == 384 && ice.iter().all(|it| it.frozen && it.position.y < 0.7));
    water.world_mut().set_parameter("warmth", 30.0).unwrap();
    let melted = run(&mut water, 3);
    assert!(melted.len() == 384 && melted.iter().all(|it| !it.frozen && (it.temperature - 30.0).abs() < 0.1));
}

fn the_distance_field_has_distances_normals_and_speeds(backend: Backend) {
    let mut program = Program::new();
    let points =
        [-0.1, 0.05, 0.2, 0.5].map(|height| vec3(50.0, 0.6, 0.8) * vec3(1.0, 1.0 + height, 1.0 + height));
    let (points, found) = (program.array("points", &points, 4), program.attribute("found", [0.0; 20]));
    let body = "for (var n = 0u; n < 4u; n++) {
            let near = collider_at(points_at(n));
            let numbers = array(near.distance, near.normal.x, near.normal.y, near.normal.z, near.velocity.x);
            for (var k = 0u; k < 5u; k++) { particle.found[5u * n + k] = numbers[k]; }
        }";
    program.add_stage(stage("probe", When::Spawn, body, move |p| {
        let samples = p.items(points).map(|point| p.collider_at(point));
        let numbers =
            samples.flat_map(|it| [it.distance, it.normal.x, it.normal.y, it.normal.z, it.velocity.x]);
        p.set(found, numbers.collect::<Vec<_>>().try_into().unwrap());
    }));
    let mut world = weightless();
    world.set_collider(0, Collider::new(Shape::Sphere { radius: 1.0 }).at(Vec3::X * 50.0)).unwrap();
    world.move_collider(0, Vec3::X * 50.01).unwrap();
    world.add_water(&drop_at(Vec3::ZERO)).unwrap();
    let mut water = start(backend, world, program);
    run(&mut water, 1);
    let found = values::<[f32; 20]>(&mut water, "found")[0].1;
    let expected = [
        [-0.1, 0.0, 0.6, 0.8, 0.6],
        [0.05, 0.0, 0.6, 0.8, 0.6],
        [0.2, 0.0, 0.6, 0.8, 0.0],
        [0.3, 0.0, 0.0, 0.0, 0.0],
    ];
    assert!(found.iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
}

fn numbers_that_are_not_finite_are_dropped(backend: Backend) {
    let mut program = Program::new();
    let (zero, mark, sum) =
        (program.parameter("zero", 0.0), program.attribute("mark", 1.0), program.total("sum", 0.0));
    let body = "let bad = select(parameters.zero, 1.0, particle.id % 2u == 0u) / parameters.zero;
        particle.mark = 2.0;
        sum_add(bad);
        sum_add(1.0);
        switch particle.id % 5u {
            case 0u: { particle.position.x = bad; }
            case 1u: { particle.velocity.y = bad; }
            case 2u: { particle.temperature = bad; }
            case 3u: { accelerate(vec3(bad)); }
            default: { particle.mark = bad; }
        }";
    program.add_stage(stage("spoil", When::Tick, body, move |p| {
        let bad = f32::from(p.id() % 2 == 0) / p.parameter(zero);
        p.set(mark, 2.0);
        p.add_to_total(sum, bad);
        p.add_to_total(sum, 1.0);
        match p.id() % 5 {
            0 => p.position.x = bad,
            1 => p.velocity.y = bad,
            2 => p.temperature = bad,
            3 => p.accelerate(Vec3::splat(bad)),
            _ => p.set(mark, bad),
        }
    }));
    let mut water = start(backend, still_pool(), program);
    assert_eq!(run(&mut water, 5), run(&mut backend.start(still_pool()), 5));
    assert!(values::<f32>(&mut water, "mark").iter().all(|&(_, mark)| mark == 1.0));
    assert_eq!(water.world().total("sum"), Some(&[384.0][..]));
    assert_eq!(Vec::from_iter(water.world().stage_faults()), [("spoil", 3 * 384)]);

    let mut program = Program::new();
    program.add_stage(stage(
        "hurl",
        When::Tick,
        "particle.velocity = vec3(3e38); accelerate(vec3(-3e38));",
        |p| {
            p.velocity = Vec3::splat(3e38);
            p.accelerate(Vec3::splat(-3e38));
        },
    ));
    water.world_mut().set_program(program).unwrap();
    let hurled = run(&mut water, 2);
    assert!(is_within(&hurled, Vec3::ZERO, vec3(0.8, 1.5, 0.8)));
    assert_in("speed", fastest(&hurled) / water.world().settings().max_speed, 0.99..1.01);
}

fn a_tint_reaches_the_drawn_particles(backend: Backend) {
    let mut program = Program::new();
    let dye = program.attribute("dye", Vec4::ZERO);
    program.set_tint(dye);
    program.add_stage(stage("paint", When::Tick, "particle.dye = vec4(particle.position, 7.0);", move |p| {
        p.set(dye, p.position.extend(7.0));
    }));
    let mut water = start(backend, still_pool(), program.clone());
    run(&mut water, 3);
    let snapshot = water.snapshot().unwrap();
    let mut restored = start(backend.other(), still_pool(), program);
    restored.restore(&snapshot).unwrap();
    for drawn in [water.draw_particles().unwrap(), restored.draw_particles().unwrap()] {
        assert_eq!(drawn.len(), 384);
        assert!(
            drawn
                .iter()
                .all(|it| it.tint().abs_diff_eq(it.position.extend(1.0), 0.005) && it.temperature() == 10.0)
        );
    }
}
