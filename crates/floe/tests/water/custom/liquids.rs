//! Stages that read and change liquids.

use floe::{
    Headless, Liquid, World,
    custom::{Program, Stage, Wgsl, When},
    glam::{Vec3, Vec4, vec3, vec4},
};

use super::{function, mistakes::assert_says, stage, start, values};
use crate::rig::*;

on_both_backends!(
    a_stage_sees_each_particles_own_liquid,
    pressure_is_that_of_the_liquids_weight,
    a_changed_particle_keeps_its_temperature
);

/// 128 particles of water, in a world that has these liquids too.
fn pool_with(liquids: impl IntoIterator<Item = Liquid>) -> World {
    let mut world = pool(vec3(0.8, 1.0, 0.4), vec3(0.8, 0.4, 0.4));
    liquids.into_iter().for_each(|liquid| _ = world.add_liquid(liquid).unwrap());
    world
}

/// Makes mercury of the left half of the pool.
fn transmuting() -> Program {
    let mut program = Program::new();
    let mercury = program.liquid("mercury");
    let body = "if particle.position.x < 0.4 { particle.liquid = liquid_mercury(); }";
    program.add_stage(stage("transmute", When::Spawn, body, move |p| {
        if p.position.x < 0.4 {
            p.liquid = p.liquid_number(mercury);
        }
    }));
    program
}

fn a_stage_sees_each_particles_own_liquid(backend: Backend) {
    let mut program = transmuting();
    let (own, seen) = (program.attribute("own", Vec4::ZERO), program.attribute("seen", Vec3::ZERO));
    let body = "particle.own = vec4(f32(particle.liquid), rest_density(), particle_mass(), particle.density);
        for (var n = 0u; n < neighbour_count(); n++) {
            let other = neighbour(n);
            if other.liquid != particle.liquid { particle.seen = vec3(f32(other.liquid), other.density, 1.0); }
        }
        add_force(vec3(0.0, 0.0, 60.0));";
    program.add_stage(stage("look", When::Tick, body, move |p| {
        p.set(own, vec4(p.liquid.into(), p.rest_density(), p.particle_mass(), p.density()));
        let liquid = p.liquid;
        for other in p.neighbours().filter(|other| other.liquid() != liquid) {
            p.set(seen, vec3(other.liquid().into(), other.density(), 1.0));
        }
        p.add_force(vec3(0.0, 0.0, 60.0));
    }));
    let mut world = pool_with([Liquid::oil(), Liquid::mercury()]);
    change(&mut world, |settings| settings.gravity = Vec3::ZERO);
    let mut water = start(backend, world, program);
    let particles = run(&mut water, 1);
    let (own, seen) = (values::<Vec4>(&mut water, "own"), values::<Vec3>(&mut water, "seen"));
    let densities = [1000.0, 0.0, Liquid::mercury().density];
    for (particle, ((_, own), (_, seen))) in particles.iter().zip(own.into_iter().zip(seen)) {
        let (liquid, x) = (particle.liquid, particle.position.x);
        let density = densities[usize::from(liquid)];
        assert_eq!((liquid, own.x), if x < 0.4 { (2, 2.0) } else { (0, 0.0) });
        assert_in("rest density", own.y / density, 0.999..1.001);
        assert_in("mass", own.z / density * 1000.0, 0.999..1.001);
        assert_in("density", own.w / density, 0.6..1.1);
        assert!((x - 0.4).abs() > 0.1 || seen.z == 1.0);
        if seen.z == 1.0 {
            assert_eq!(seen.x, f32::from(2 - liquid));
            assert_in("the other's density", seen.y / densities[seen.x as usize], 0.6..1.1);
        }
    }
    for liquid in [0, 2] {
        let own = Vec::from_iter(particles.iter().copied().filter(|it| it.liquid == liquid));
        assert_in("momentum", mean(&own, |it| it.velocity.z) * densities[usize::from(liquid)], 950.0..1050.0);
    }
}

fn pressure_is_that_of_the_liquids_weight(backend: Backend) {
    let mut world = tank(builder(), vec3(0.4, 1.0, 0.4));
    world.add_liquid(Liquid::mercury()).unwrap();
    let count = world.add_water(&block(Vec3::ZERO, vec3(0.4, 0.6, 0.4)).liquid("mercury")).unwrap();
    let mut program = Program::new();
    let load = program.total("load", 0.0);
    let body = "load_add(particle.pressure);";
    program.add_stage(stage("weigh", When::Tick, body, move |p| p.add_to_total(load, p.pressure())));
    let mut water = start(backend, world, program);
    run(&mut water, 40);
    let mean = water.world().total("load").unwrap()[0] as f32 / count as f32;
    assert_in("pressure", mean / (Liquid::mercury().density * G * 0.3), 0.7..1.3);
}

fn a_changed_particle_keeps_its_temperature(backend: Backend) {
    let mut spirit = Liquid::water();
    (spirit.name, spirit.freezing_point, spirit.boiling_point) = ("spirit".into(), -200.0, -100.0);
    spirit.heat_of_vaporisation = spirit.heat_capacity * 50.0;
    let mut program = Program::new();
    let wanted = program.parameter("wanted", 0.0);
    let body = "particle.liquid = u32(parameters.wanted);";
    program.add_stage(stage("turn", When::Tick, body, move |p| p.liquid = p.parameter(wanted) as u8));
    let mut water = start(backend, pool_with([Liquid::oil(), Liquid::lava(), spirit]), program);
    let turn = |water: &mut Headless, liquid: f32| {
        water.world_mut().set_parameter("wanted", liquid).unwrap();
        run(water, 8)
    };
    assert!(
        turn(&mut water, 1.0).iter().all(|it| (it.liquid, it.temperature, it.frozen) == (1, 10.0, false))
    );
    assert_eq!(water.world().stage_faults().count(), 0);
    assert!(turn(&mut water, 4.0).iter().all(|it| it.liquid == 1));
    assert!(water.world().stage_faults().all(|(stage, count)| stage == "turn" && count % 128 == 0));
    assert_eq!(water.world().stage_faults().count(), 1);

    let oil = water.snapshot().unwrap();
    assert!(turn(&mut water, 3.0).is_empty());
    assert_eq!(water.finish().unwrap().evaporated(), 128);

    water.restore(&oil).unwrap();
    let stone = turn(&mut water, 2.0);
    assert!(stone.len() == 128 && stone.iter().all(|it| it.liquid == 2 && it.frozen));
    assert_in("temperature", mean(&stone, |it| it.temperature), 9.9..10.1);
    // A piece keeps its liquid.
    assert!(turn(&mut water, 0.0).iter().all(|it| it.liquid == 2 && it.frozen));
}

#[test]
fn both_backends_move_a_particle_as_its_new_liquid_at_once() {
    let [cpu, gpu, unchanged] =
        [(Backend::Cpu, transmuting()), (Backend::Gpu, transmuting()), (Backend::Cpu, Program::new())].map(
            |(backend, program)| {
                let mut world = pool_with([Liquid::mercury()]);
                world.blast(vec3(0.2, 0.2, 0.2), 0.3, 2.0).unwrap();
                run(&mut start(backend, world, program), 1)
            },
        );
    assert!(max_distance(&cpu, &gpu) < max_distance(&cpu, &unchanged) / 10.0);
}

#[test]
fn an_unknown_liquid_is_refused_by_name() {
    let mut program = Program::new();
    program.liquid("mercuri");
    assert_says(
        pool_with([Liquid::mercury()]).set_program(program),
        "there is no liquid `mercuri`",
        "`mercury`?",
    );
    for (mut program, advice) in
        [(transmuting(), "did you mean `mercury`?"), (Program::new(), "`Program::liquid(")]
    {
        program.add_stage(
            Stage::new("a", When::Tick).wgsl(function("a", "particle.liquid = liquid_mercuri();")),
        );
        assert_says(program.check(), "a.wgsl:1:28", advice);
    }
}

#[test]
fn a_program_may_use_these_names_for_its_own() {
    let mut program = Program::new();
    program.liquid("oil");
    program.attribute("liquid", 0.0);
    let text = "const liquid_oil = 1.5; fn new_particle() -> f32 { return liquid_oil; }
        fn add_particle() { particle.liquid += new_particle() + neighbour(0u).liquid; }";
    program.add_stage(Stage::new("add_particle", When::Tick).wgsl(Wgsl::new("own.wgsl", text)));
    program.check().unwrap();
}
