//! Attributes that water and emitters set, and that volumes sum.

use floe::{
    Emitter, Headless, Liquid, Query, Region, Snapshot, Water, World, WorldBuilder,
    custom::{Program, When},
    glam::{Vec2, Vec3, vec2, vec3},
};

use super::{mistakes::assert_says, stage, values};
use crate::rig::*;

on_both_backends!(
    sources_set_attributes_before_spawn_stages,
    what_is_set_survives_until_its_first_tick,
    a_volume_sums_an_attribute_awake_or_asleep,
);

/// A tank whose spawn stage adds one to `salt`.
fn level(builder: WorldBuilder) -> World {
    let (mut world, mut program) = (tank(builder, vec3(2.4, 1.5, 0.4)), Program::new());
    program.attribute("dye", vec2(0.5, 0.25));
    let salt = program.attribute("salt", 10.0);
    program.add_stage(stage("season", When::Spawn, "particle.salt += 1.0;", move |p| {
        p.set(salt, p.get(salt) + 1.0)
    }));
    world.set_program(program).unwrap();
    world
}

/// 32 particles on the floor.
fn puddle(x: f32) -> Water {
    block(vec3(x, 0.0, 0.0), vec3(x + 0.4, 0.2, 0.4))
}

fn add_puddles(world: &mut World) {
    let dyed = puddle(2.0).attribute("dye", vec2(-3.0, 700.0));
    for water in [puddle(0.0).attribute("salt", 1.0), puddle(1.0), dyed] {
        assert_eq!(world.add_water(&water).unwrap(), 32);
    }
}

/// Each particle has the values of the puddle that is nearest.
#[track_caller]
fn assert_puddles(water: &mut Headless) {
    let particles = run(water, 2);
    let (salt, dye) = (values::<f32>(water, "salt"), values::<Vec2>(water, "dye"));
    assert_eq!([particles.len(), salt.len(), dye.len()], [96; 3]);
    for (particle, (salt, dye)) in particles.iter().zip(salt.iter().zip(dye)) {
        let wanted = match particle.position.x {
            ..0.7 => (1.0, vec2(0.5, 0.25)),
            0.7..1.7 => (10.0, vec2(0.5, 0.25)),
            _ => (10.0, vec2(-3.0, 700.0)),
        };
        // Water that comes back from a region or a compact snapshot is not spawned.
        assert!(
            [0.0, 1.0].contains(&(salt.1 - wanted.0)) && dye.1 == wanted.1,
            "{salt:?}, {dye:?}, {particle:?}"
        );
    }
}

fn sources_set_attributes_before_spawn_stages(backend: Backend) {
    let mut world = level(builder());
    add_puddles(&mut world);
    let mut water = backend.start(world);
    assert_puddles(&mut water);
    let tap = Emitter::nozzle(0.1, 0.1).at(vec3(1.2, 1.2, 0.2));
    water.world_mut().set_emitter(0, tap.attribute("salt", -5.0).attribute("dye", Vec2::X)).unwrap();
    run(&mut water, 6);
    let (salt, dye) = (values::<f32>(&mut water, "salt"), values::<Vec2>(&mut water, "dye"));
    assert!(salt.len() > 100);
    for (id, salt) in salt {
        assert_eq!(salt, [2.0, 11.0, 11.0, -4.0][id as usize / 32], "of {id}");
    }
    assert!(dye[96..].iter().all(|&(_, dye)| dye == Vec2::X));
}

fn what_is_set_survives_until_its_first_tick(backend: Backend) {
    let mut water = backend.start(level(builder().awake_capacity(110)));
    add_puddles(water.world_mut());
    let snapshot = water.snapshot().unwrap();
    for bytes in [snapshot.to_bytes(), snapshot.to_compact_bytes()] {
        water.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
        assert_puddles(&mut water);
    }

    // The box cuts through the first and the last puddle.
    water.restore(&snapshot).unwrap();
    water.world_mut().unload(0, vec3(0.2, -1.0, -1.0), vec3(2.2, 1.0, 1.0)).unwrap();
    run(&mut water, 1);
    let region = Region::from_bytes(&water.world_mut().take_region(0).unwrap().to_bytes()).unwrap();
    assert_eq!(water.world_mut().load(&region).unwrap(), 64);
    assert_puddles(&mut water);

    // There is no room for this until the rest has gone.
    water.world_mut().add_water(&puddle(0.5).at(vec3(0.7, 1.0, 0.2)).attribute("salt", 40.0)).unwrap();
    run(&mut water, 4);
    assert_eq!(water.world().report().waiting(), 32);
    let bytes = water.snapshot().unwrap().to_bytes();
    water.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
    water.world_mut().unload(0, Vec3::splat(-1.0), vec3(3.0, 0.6, 1.0)).unwrap();
    assert_eq!(run(&mut water, 8).len(), 32);
    assert!(values::<f32>(&mut water, "salt").iter().all(|&(_, salt)| salt == 41.0));
}

fn a_volume_sums_an_attribute_awake_or_asleep(backend: Backend) {
    let mut world = level(builder());
    world.add_liquid(Liquid::oil()).unwrap();
    let layer = |z: f32| block(vec3(0.0, 0.0, z), vec3(2.4, 0.2, z + 0.2));
    world.add_water(&layer(0.0).attribute("dye", vec2(-3.0, 700.0))).unwrap();
    world.add_water(&layer(0.2).liquid("oil")).unwrap();
    let all = Query::volume(cuboid(Vec3::splat(6.0)));
    let part = Query::volume(cuboid(vec3(2.0, 6.0, 6.0)));
    let queries = [all.clone().sum("dye"), all.clone().only("oil").sum("dye"), part.sum("salt"), all];
    (0_u64..).zip(queries).for_each(|(key, query)| world.set_query(key, query).unwrap());
    let assert_sums = |water: &Headless| {
        let answer = |key: u64| water.world().answer(key).unwrap();
        assert_eq!(answer(0).sum().unwrap(), [96.0 * -2.5, 96.0 * 700.25]);
        assert_eq!(answer(1).sum().unwrap(), [48.0, 24.0]);
        let inside = (answer(2).volume().unwrap().water / SPACING.powi(3)).round();
        assert_in("particles", inside, 60.0..100.0);
        assert_eq!((answer(2).sum().unwrap(), answer(3).sum()), (&[11.0 * f64::from(inside)][..], None));
    };
    let mut water = backend.start(world);
    run(&mut water, 4);
    assert_sums(&water);
    let bytes = water.snapshot().unwrap().to_bytes();
    water.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
    for _ in 0..900 {
        assert_sums(&water);
        if !water.world().report().is_asleep() {
            water.step().unwrap();
        }
    }
    run(&mut water, 4);
    assert!(water.world().report().is_asleep());
    assert_sums(&water);

    // Water that fell asleep without an attribute has its initial value.
    let mut program = Program::new();
    program.attribute("dye", 2.0);
    water.world_mut().set_program(program).unwrap();
    run(&mut water, 4);
    let sums = [0_u64, 2].map(|key| water.world().answer(key).unwrap().sum());
    assert_eq!(sums, [Some(&[384.0][..]), None]);
}

#[test]
fn an_attribute_that_does_not_fit_is_refused_by_name() {
    let mut world = level(builder());
    assert_says(world.add_water(&puddle(0.0).attribute("slat", 1.0)), "`slat`", "which has dye, salt");
    assert_says(world.add_water(&puddle(0.0).attribute("", 1.0)), "``", "is no attribute");
    assert_says(world.add_water(&puddle(0.0).attribute("salt", f32::NAN)), "`salt`", "finite");
    assert_says(
        world.set_emitter(0, Emitter::nozzle(0.1, 0.1).attribute("dye", 1.0)),
        "`dye`",
        "width of 2, not 1",
    );
    assert_says(world.set_query(0, Query::volume(cuboid(Vec3::ONE)).sum("die")), "`die`", "is no attribute");
    assert_says(world.set_query(0, Query::noise(1.0).sum("dye")), "`dye`", "only by a volume");
    assert!(Headless::cpu(world).particles().unwrap().is_empty());
}
