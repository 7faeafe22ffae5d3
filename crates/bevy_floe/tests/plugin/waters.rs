//! Several waters in one app.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_floe::{
    floe::{
        Particle, Settings,
        custom::{Grid, Stage, When},
    },
    prelude::*,
};

use crate::rig::*;

const FINE: f32 = 0.05;
/// The particles in a [`basin`](Rig::basin).
const BASIN: u32 = 8 * 4 * 8;

fn fine() -> WaterConfig {
    let mut config = config();
    config.spacing = FINE;
    config
}

impl Rig {
    /// A fine water in a tank of 0.4 by 0.4 m at x = 2, which it fills to 0.2 m.
    fn basin(&mut self) -> Entity {
        self.spawn((WaterCollider::tank(), WaterShape::cuboid(0.4, 2.0, 0.4), at(2.0, 1.0, 0.0)));
        let water = self.spawn((Extra(fine()), at(2.0, 0.0, 0.0)));
        self.spawn((Water::default(), WaterShape::cuboid(0.4, 0.2, 0.4), at(0.0, 0.1, 0.0), ChildOf(water)));
        water
    }

    pub fn extra(&mut self, water: Entity) -> &mut Floe {
        self.world_mut().get_mut::<Extra<Floe>>(water).unwrap().into_inner()
    }

    pub fn count_in(&mut self, water: Entity) -> u32 {
        self.extra(water).world().report().particles()
    }

    fn particles_in(&mut self, water: Entity) -> Vec<Particle> {
        let mut particles = self.extra(water).particles().unwrap();
        particles.sort_by_key(|particle| particle.id);
        particles
    }
}

#[test]
fn each_water_has_its_own_spacing_and_settings_and_disturbs_no_other() {
    let mut alone = Rig::new().pool();
    alone.run(30);

    let mut rig = Rig::new().pool();
    let (restarts, errors) = (rig.listen::<WaterRestarted>(), rig.listen::<WaterError>());
    rig.run(5);
    let basin = rig.basin();
    rig.world_mut().get_mut::<Extra<WaterSettings>>(basin).unwrap().viscosity = 5.0;
    rig.run(10);
    assert_eq!((rig.count_in(basin), rig.extra(basin).world().tick()), (BASIN, 10));
    assert_eq!(rig.extra(basin).world().settings().viscosity, 5.0);
    assert!(rig.particles_in(basin).iter().all(|it| it.position.y > 0.0 && it.position.x > 1.8));

    rig.world_mut().get_mut::<Extra<WaterConfig>>(basin).unwrap().spacing = 2.0 * FINE;
    rig.run(5);
    assert_eq!(rig.count_in(basin), BASIN / 8);
    rig.extra(basin).reset();
    rig.run(5);
    assert_eq!(rig.extra(basin).world().tick(), 5);
    rig.world_mut().despawn(basin);
    rig.run(5);

    assert_eq!(rig.particles(), alone.particles());
    assert!(restarts().iter().map(|it| it.water).eq([Some(basin); 3]));
    assert_eq!(errors(), []);
}

#[test]
fn zones_act_on_every_water_unless_they_belong_to_one() {
    let left_by = |owner: fn(Entity) -> Option<ForWater>| {
        let mut rig = Rig::new().pool();
        let basin = rig.basin();
        let drain = rig.spawn((WaterDrain, WaterShape::sphere(9.0)));
        owner(basin).into_iter().for_each(|owner| _ = rig.world_mut().entity_mut(drain).insert(owner));
        rig.run(3);
        (rig.count(), rig.count_in(basin))
    };
    assert_eq!(left_by(|_| None), (0, 0));
    assert_eq!(left_by(|_| Some(ForWater::Main)), (0, BASIN));
    assert_eq!(left_by(|basin| Some(ForWater::Extra(basin))), (POOL, 0));
}

#[test]
fn an_emitter_feeds_one_water_and_can_change_to_another() {
    let mut rig = Rig::new();
    let water = rig.spawn((Extra(fine()), at(0.0, 0.0, 0.0)));
    let tap = rig.spawn((WaterEmitter::nozzle(0.1, 0.05), ChildOf(water)));
    rig.run(16);
    assert_eq!(rig.count(), 0);
    let poured = rig.count_in(water);
    assert_near(poured as f32 * FINE.powi(3), 0.05 / 4.0, 0.003);

    rig.world_mut().entity_mut(tap).insert(ForWater::Main);
    rig.run(16);
    assert!(rig.count() > 0 && rig.count_in(water) == poured);
}

#[test]
fn a_sensor_measures_its_own_water_and_is_dry_once_that_has_gone() {
    let mut rig = Rig::new().pool();
    let (basin, changes, errors) = (rig.basin(), rig.listen::<SensorMessage>(), rig.listen::<WaterError>());
    let main = rig.spawn((WaterSensor::default(), WaterShape::sphere(9.0)));
    let own = rig.spawn((WaterSensor::default(), WaterShape::sphere(9.0), ForWater::Extra(basin)));
    rig.spawn((WaterEmitter::nozzle(0.1, 0.0), ForWater::Extra(basin)));
    rig.run(4);
    assert_near(rig.get::<WaterSensor>(main).water(), 1.2 * DEPTH, 1e-3);
    assert_near(rig.get::<WaterSensor>(own).water(), 0.4 * 0.2 * 0.4, 1e-3);
    changes();

    rig.world_mut().despawn(basin);
    rig.run(4);
    assert_eq!((changes(), errors()), (vec![SensorMessage::Left(own)], vec![]));
}

#[test]
fn each_water_has_its_own_ice_which_goes_with_it() {
    let mut rig = Rig::new().pool();
    let (basin, messages) = (rig.basin(), rig.listen::<IceMessage>());
    rig.floe().freeze_all();
    rig.extra(basin).freeze_all();
    rig.run(6);
    let mut pieces = rig.all::<IcePiece>();
    pieces.sort_by_key(|&piece| rig.get::<IcePiece>(piece).water());
    assert!(pieces.iter().map(|&piece| rig.get::<IcePiece>(piece).water()).eq([None, Some(basin)]));
    messages();

    rig.world_mut().despawn(basin);
    rig.run(2);
    assert_eq!((rig.all::<IcePiece>(), messages()), (vec![pieces[0]], vec![IceMessage::Gone(pieces[1])]));
}

#[test]
fn a_water_goes_back_to_its_own_snapshot_alone() {
    let mut rig = Rig::new().pool();
    let (basin, saved, errors) = (rig.basin(), rig.listen::<WaterSaved>(), rig.listen::<WaterError>());
    rig.extra(basin).blast(vec3(2.0, 0.1, 0.0), 0.2, 1.0);
    rig.run(5);
    rig.extra(basin).save();
    rig.run(10);
    let (later, saved) = (rig.particles_in(basin), saved());
    assert!(saved.iter().map(|it| it.water).eq([Some(basin)]));

    rig.extra(basin).restore(saved[0].snapshot.clone());
    rig.run(10);
    assert_eq!((rig.particles_in(basin), rig.tick()), (later, 25));

    // A level that is spawned anew has a new water.
    rig.world_mut().despawn(basin);
    let basin =
        rig.spawn((Extra(fine()), Water::default(), WaterShape::cuboid(0.4, 0.2, 0.4), at(2.0, 0.1, 0.0)));
    rig.extra(basin).restore(saved[0].snapshot.clone());
    rig.run(70);
    assert_eq!((rig.count_in(basin), rig.extra(basin).world().tick(), errors()), (BASIN, 75, vec![]));
}

#[test]
fn waters_keep_one_time_at_a_fast_fixed_rate() {
    let mut rig = Rig::new();
    rig.resource::<Time<Fixed>>().set_timestep_hz(256.0);
    rig.run(7);
    let drop = || (Water::default(), WaterShape::cuboid(0.1, 0.1, 0.1));
    rig.spawn(drop());
    let water = rig.spawn((Extra(config()), drop()));
    rig.run(64);
    assert_eq!((rig.tick(), rig.extra(water).world().tick()), (2 + 16, 16));
    assert_eq!(rig.particles()[0].velocity, rig.particles_in(water)[0].velocity);
    assert_near(rig.particles()[0].velocity.y, -9.81 / 4.0, 0.02);
}

#[test]
fn a_water_that_is_refused_says_so_and_holds_up_no_other() {
    let mut rig = Rig::new().pool();
    let errors = rig.listen::<WaterError>();
    let bad = rig.spawn((Extra(WaterConfig::new(-1.0)), Water::default(), WaterShape::sphere(0.2)));
    let dry = rig.spawn(Transform::default());
    let stray =
        rig.spawn((Water::default(), WaterShape::sphere(0.2), at(0.0, 3.0, 0.0), ForWater::Extra(dry)));
    rig.run(5);
    let errors = errors();
    assert!(errors.iter().map(|it| it.entity).eq([Some(bad), Some(stray)]), "{errors:?}");
    assert!(errors[0].message.contains("spacing") && errors[1].message.contains("Extra<WaterConfig>"));
    assert_eq!((rig.tick(), rig.count()), (5, POOL));
}

/// A flat square mesh, on layer 1.
fn ground(rig: &mut Rig, size: f32) -> Entity {
    let mesh = rig.resource::<Assets<Mesh>>().add(Plane3d::default().mesh().size(size, size));
    rig.spawn((WaterCollider::default().layers(1), WaterShape::mesh(mesh)))
}

fn puddle() -> impl Bundle {
    (Water::default(), WaterShape::cuboid(0.2, 0.1, 0.2), at(0.0, 0.05, 0.0))
}

#[test]
fn a_mesh_holds_one_water_while_it_is_baked_for_a_new_one() {
    let mut rig = Rig::new();
    rig.resource::<WaterConfig>().when_late = WhenLate::Delay;
    ground(&mut rig, 4.0);
    rig.spawn(puddle());
    rig.run_until(|rig| rig.tick() > 10);
    let water = rig.spawn((Extra(fine()), puddle()));
    rig.run_until(|rig| {
        assert!(rig.particles().iter().all(|it| it.position.y > 0.0 && it.velocity.y > -0.1));
        rig.extra(water).world().tick() > 20
    });
    assert!(rig.count_in(water) == 32 && rig.particles_in(water).iter().all(|it| it.position.y > 0.0));
}

#[test]
fn a_mesh_that_is_too_large_for_one_water_still_holds_another() {
    for (layers, is_refused) in [(1, true), (2, false)] {
        let mut rig = Rig::new();
        rig.resource::<WaterConfig>().spacing = 1.0;
        let (ground, errors) = (ground(&mut rig, 1000.0), rig.listen::<WaterError>());
        rig.spawn((Water::default(), WaterShape::cuboid(1.0, 1.0, 1.0), at(0.0, 0.5, 0.0)));
        let mut settings = Settings::default();
        settings.layers = layers;
        rig.spawn((Extra(WaterConfig::new(0.002).capacity(10)), Extra(WaterSettings(settings))));
        rig.run(40);
        let errors = errors();
        assert!(errors.iter().map(|it| it.entity).eq(is_refused.then_some(Some(ground))), "{errors:?}");
        assert!(rig.particles()[0].position.y > 0.0);
    }
}

#[test]
fn a_disabled_water_stands_still_and_then_catches_up_with_its_colliders() {
    let mut rig = Rig::new();
    let floor = rig.spawn((WaterCollider::default(), WaterShape::cuboid(4.0, 1.0, 4.0), at(0.0, -0.5, 0.0)));
    let water = rig.spawn((Extra(fine()), Transform::default()));
    rig.spawn((puddle(), ChildOf(water)));
    rig.run(5);
    rig.world_mut().entity_mut(water).insert(Disabled);
    rig.put(floor, Vec3::X * 50.0);
    rig.run(5);
    rig.world_mut().entity_mut(water).remove::<Disabled>();
    rig.run(20);
    assert_eq!((rig.count(), rig.extra(water).world().tick()), (0, 25));
    assert!(rig.particles_in(water).iter().all(|it| it.position.y < -0.2));
}

#[test]
fn a_water_runs_its_own_program() {
    let mut rig = Rig::new().pool();
    let (basin, mut program) = (rig.basin(), WaterProgram::default());
    let floor = program.grid("floor", Grid::plane(vec2(8.0, 2.0), uvec2(2, 2)).cleared_each_tick(true));
    let count = program.channel(floor, "count", 0.0);
    program.add_stage(Stage::new("tally", When::Tick).rust(move |particle| {
        particle.add_to_cell(count, particle.grid(floor).cell_at(particle.position), 1.0);
    }));
    rig.world_mut().entity_mut(basin).insert(Extra(program));
    let channel = rig.spawn((WaterChannel::as_map("count"), ChildOf(basin)));
    rig.run(2);
    assert_eq!(rig.get::<WaterChannel>(channel).map().unwrap().values().iter().sum::<f32>(), BASIN as f32);
    assert!(rig.floe().world().program().is_empty());
}

#[cfg(feature = "avian")]
#[test]
fn a_body_floats_in_whichever_water_it_is_and_meets_only_those_of_its_layers() {
    use avian3d::prelude::*;

    use crate::bodies::{AFLOAT, raft, rest, walled};

    let mut rig = walled(Rig::new());
    let (impulses, splashes) = (rig.listen::<WaterImpulse>(), rig.listen::<Splash>());
    let (fill, water) = (rig.all::<Water>()[0], rig.spawn(Extra(config())));
    rig.world_mut().entity_mut(fill).insert(ForWater::Extra(water));
    let body = rig.spawn((raft(500.0), LinearVelocity(Vec3::NEG_Y * 2.0)));
    assert_near(rest(&mut rig, body).0, AFLOAT, 0.03);
    let (impulses, splashes) = (impulses(), splashes());
    assert!(impulses.iter().all(|it| it.water == Some(water) || it.linear == Vec3::ZERO));
    assert!(!splashes.is_empty() && splashes.iter().all(|it| it.water == Some(water)));

    // The main water still has all layers.
    rig.world_mut().get_mut::<Extra<WaterSettings>>(water).unwrap().layers = 1;
    rig.world_mut().entity_mut(body).insert(CollisionLayers::from_bits(2, u32::MAX)).remove::<Sleeping>();
    rig.world_mut().get_mut::<LinearVelocity>(body).unwrap().y = -0.5;
    assert_near(rest(&mut rig, body).0, 0.15, 0.01);

    rig.resource::<Gravity>().0 = Vec3::NEG_Y;
    rig.run(1);
    assert_eq!(rig.extra(water).world().settings().gravity, Vec3::NEG_Y);
}

#[cfg(feature = "avian")]
#[test]
fn a_beam_across_two_waters_is_borne_by_both() {
    use avian3d::prelude::*;

    let mut rig = Rig::new();
    let (water, impulses) = (rig.spawn(Extra(fine())), rig.listen::<WaterImpulse>());
    let beam = rig.spawn((RigidBody::Dynamic, at(0.0, 0.35, 0.0)));
    for (x, owner) in [(-1.0, ForWater::Main), (1.0, ForWater::Extra(water))] {
        rig.spawn((WaterCollider::tank(), WaterShape::cuboid(0.8, 2.0, 0.8), at(x, 1.0, 0.0)));
        rig.spawn((Water::default(), WaterShape::cuboid(0.8, 0.3, 0.8), at(x, 0.15, 0.0), owner));
        rig.spawn((Collider::cuboid(0.4, 0.2, 0.4), ColliderDensity(500.0), at(x, 0.0, 0.0), ChildOf(beam)));
    }
    rig.run(192);
    impulses();
    rig.run(64);
    let impulses = impulses();
    for water in [None, Some(water)] {
        // Over one second, each bears the weight of a float of 16 kg.
        let borne: f32 = impulses.iter().filter(|it| it.water == water).map(|it| it.linear.y).sum();
        assert_near(borne, 16.0 * 9.81, 16.0);
    }
}
