//! Stages that add particles.

use floe::{
    Headless, Liquid, Snapshot, World,
    custom::{Grid, Program, When},
    glam::{UVec2, Vec2, Vec3, vec2, vec3},
};

use super::{cell_stage, stage, start, values};
use crate::rig::*;

on_both_backends!(a_particle_adds_others_like_itself, a_spring_runs_until_the_world_is_full);

fn a_particle_adds_others_like_itself(backend: Backend) {
    let mut program = Program::new();
    let (family, oil) = (program.attribute("family", Vec2::ZERO), program.liquid("oil"));
    // Of each four, one is in a solid, one is beyond a wall, and one is a fault.
    let body = "if particle.family.y != 0.0 { return; }
        particle.family.x = f32(particle.id);
        var child = new_particle();
        child.family.y = 1.0;
        child.liquid = liquid_oil();
        child.temperature += 5.0;
        child.velocity = vec3(0.0, 0.0, 0.5);
        for (var k = 0; k < 4; k++) {
            child.position = particle.position + array(vec3(0.0, 0.3, 0.0), vec3(1.0, 0.0, 0.0), vec3(0.0, -0.35, 0.0), vec3(0.0))[k];
            child.liquid += u32(k == 3);
            add_particle(child);
        }
        remove_particle();";
    program.add_stage(stage("bud", When::Spawn, body, move |p| {
        if p.get(family).y != 0.0 {
            return;
        }
        p.set(family, vec2(p.id() as f32, 0.0));
        let mut child = p.new_particle();
        child.set(family, child.get(family) + Vec2::Y);
        (child.liquid, child.velocity) = (p.liquid_number(oil), Vec3::Z * 0.5);
        child.temperature += 5.0;
        for (k, offset) in [Vec3::Y * 0.3, Vec3::X, Vec3::Y * -0.35, Vec3::ZERO].into_iter().enumerate() {
            child.position = p.position + offset;
            child.liquid += u8::from(k == 3);
            p.add_particle(&child);
        }
        p.remove();
    }));
    let level = || {
        let mut world = builder().build().unwrap();
        world.add_liquid(Liquid::oil()).unwrap();
        change(&mut world, |settings| settings.gravity = Vec3::ZERO);
        world.set_collider(0, wall(vec3(-1.0, -0.05, -1.0), vec3(1.0, 0.0, 1.0))).unwrap();
        world.set_collider(1, wall(vec3(0.8, -1.0, -1.0), vec3(2.0, 1.0, 1.0))).unwrap();
        world
    };
    let mut world = level();
    world.add_water(&block(Vec3::ZERO, Vec3::splat(0.2))).unwrap();
    let mut water = start(backend, world, program);
    let (parents, mut snapshots) = (run(&mut water, 0), Vec::new());
    for _ in 0..water.world().report_lag() + 2 {
        snapshots.push(water.snapshot().unwrap().to_bytes());
        water.step().unwrap();
    }
    let children = run(&mut water, 0);
    assert_eq!(children.len(), 8);
    for ((parent, child), (_, family)) in
        parents.iter().zip(&children).zip(values::<Vec2>(&mut water, "family"))
    {
        assert_eq!((family, child.liquid), (vec2(parent.id as f32, 1.0), 1));
        assert_in("temperature", child.temperature, 14.9..15.1);
        assert_in("offset", child.position.distance(parent.position + Vec3::Y * 0.3), 0.0..0.02);
    }
    assert_in("speed", mean(&children, |it| it.velocity.z), 0.45..0.55);
    let report = water.finish().unwrap();
    assert_eq!((report.emitted(), report.drained(), report.emitters_paused()), (8, 8, false));
    assert!(water.world().stage_faults().eq([("bud", 8)]));

    // They are in a readback in some of these, and wait to be poured in the last.
    for (tick, bytes) in snapshots.iter().enumerate() {
        let left = (snapshots.len() - tick) as u32;
        water.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
        assert_eq!(run(&mut water, left), children);
        water.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
        water.world_mut().shift_origin(Vec3::X * 8.0).unwrap();
        let shifted = run(&mut water, left);
        assert!(
            max_difference(&shifted, &children, |a, b| (a.position + Vec3::X * 8.0).distance(b.position))
                < 1e-3
        );
        water.world_mut().shift_origin(Vec3::X * -8.0).unwrap();
    }
}

/// Each of so many cells a side adds a particle in each tick, for as long as `flows` is 1.
fn spring(backend: Backend, world: World, cells: u32) -> Headless {
    let mut program = Program::new();
    let (mark, flows) = (program.attribute("mark", vec2(7.0, 0.0)), program.parameter("flows", 1.0));
    let grid = program.grid("spring", Grid::plane(Vec2::splat(0.25 * cells as f32), UVec2::splat(cells)));
    let body = "var made = new_particle();
        made.mark.y = random();
        made.velocity.y = -6.0;
        if parameters.flows == 1.0 { add_particle(made); }";
    program.add_cell_stage(cell_stage("well", grid, body, move |c| {
        let mut made = c.new_particle();
        made.set(mark, vec2(made.get(mark).x, c.random()));
        made.velocity.y = -6.0;
        if c.parameter(flows) == 1.0 {
            c.add_particle(&made);
        }
    }));
    start(backend, world, program)
}

fn a_spring_runs_until_the_world_is_full(backend: Backend) {
    let mut water = spring(backend, builder().capacity(30).build().unwrap(), 2);
    let particles = run(&mut water, 16);
    assert!(
        particles.len() == 30 && particles.iter().all(|it| it.temperature == 10.0 && it.position.y < 0.0)
    );
    assert!(values::<Vec2>(&mut water, "mark").iter().all(|(_, mark)| mark.x == 7.0));
    let report = water.finish().unwrap();
    assert_eq!((report.emitted(), report.emitters_paused()), (30, true));
}

#[test]
fn of_too_many_both_backends_add_the_same_share() {
    for (cells, least, most) in [(64, 4096, 4096), (65, 450, 600), (128, 200, 320)] {
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
            let mut water = spring(backend, builder().capacity(5000).report_lag(0).build().unwrap(), cells);
            water.step().unwrap();
            water.world_mut().set_parameter("flows", 0.0).unwrap();
            water.step().unwrap();
            assert_eq!(water.finish().unwrap().emitters_paused(), cells > 64);
            values::<Vec2>(&mut water, "mark")
        });
        assert!((least..=most).contains(&cpu.len()) && cpu == gpu, "{} and {}", cpu.len(), gpu.len());
    }
}
