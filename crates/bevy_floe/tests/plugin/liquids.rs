//! Several liquids: naming them, picking them, and what they set and boil to.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use crate::rig::*;

/// m³.
const PARTICLE: f32 = SPACING * SPACING * SPACING;

fn add(rig: &mut Rig, liquid: Liquid) -> u8 {
    rig.resource::<WaterSettings>().add_liquid(liquid)
}

#[test]
fn queries_tell_liquids_apart_and_a_drain_picks_one() {
    let mut rig = Rig::new().pool();
    let (errors, oil) = (rig.listen::<WaterError>(), add(&mut rig, Liquid::oil()));
    let named = || WaterLiquid::new("oil");
    rig.spawn((Water::default(), named(), WaterShape::cuboid(1.2, 0.3, 1.0), at(0.0, DEPTH + 0.15, 0.0)));
    let everywhere = || WaterShape::cuboid(4.0, 4.0, 4.0);
    let all = rig.spawn((WaterSensor::default(), everywhere()));
    let picky = rig.spawn((WaterSensor::default(), named(), everywhere()));
    let down = || (WaterRay::new(Vec3::NEG_Y, 2.0), at(0.0, 1.5, 0.0));
    let (first, through) = (rig.spawn(down()), rig.spawn((down(), WaterLiquid::new("water"))));
    let float = rig.spawn((Immersion::default(), WaterShape::sphere(0.1), at(0.0, DEPTH + 0.2, 0.0)));
    rig.run(6);
    let sensor = rig.get::<WaterSensor>(all);
    assert_near(sensor.liquid(0), POOL as f32 * PARTICLE, 0.005);
    assert_near(sensor.liquid(oil), 0.36, 0.005);
    assert_near(rig.get::<WaterSensor>(picky).water(), 0.36, 0.005);
    let [first, through] = [first, through].map(|ray| rig.get::<WaterRay>(ray).hit().unwrap());
    assert_eq!((first.liquid, through.liquid, rig.get::<Immersion>(float).liquid()), (oil, 0, Some(oil)));
    assert_near(through.position.y, DEPTH, SPACING);

    rig.world_mut().entity_mut(picky).remove::<WaterLiquid>();
    rig.spawn((WaterDrain, named(), everywhere()));
    rig.run(4);
    assert_near(rig.get::<WaterSensor>(picky).water(), POOL as f32 * PARTICLE, 0.005);
    assert_eq!((rig.count(), errors()), (POOL, vec![]));
}

#[test]
fn a_source_has_its_liquids_temperature_unless_it_is_given_one() {
    let mut rig = Rig::new();
    add(&mut rig, Liquid::oil().named("hot oil"));
    rig.resource::<WaterSettings>().liquids[0].temperature = Some(150.0);
    let mut by_field = Water::default();
    by_field.temperature = 30.0;
    let named = || WaterLiquid::new("hot oil");
    for (x, water) in [(0.0, Water::default()), (1.0, Water::default().temperature(10.0)), (2.0, by_field)] {
        rig.spawn((water, named(), WaterShape::cuboid(0.2, 0.2, 0.2), at(x, 0.0, 0.0)));
    }
    rig.spawn((WaterEmitter::nozzle(0.15, 0.2), named(), at(3.0, 0.0, 0.0)));
    rig.run(4);
    assert!(rig.count() > 24);
    for particle in rig.particles() {
        assert_eq!(particle.liquid, 1);
        assert_near(
            particle.temperature,
            [150.0, 10.0, 30.0, 150.0][particle.position.x.round() as usize],
            0.5,
        );
    }
}

#[test]
fn an_unknown_liquid_is_reported_once_and_waited_for() {
    let mut rig = Rig::new();
    add(&mut rig, Liquid::honey());
    let errors = rig.listen::<WaterError>();
    let fill = rig.spawn((Water::default(), WaterLiquid::new("hony"), WaterShape::cuboid(0.2, 0.2, 0.2)));
    let tap = rig.spawn((WaterEmitter::nozzle(0.15, 0.2), WaterLiquid::new("hony"), at(3.0, 0.0, 0.0)));
    rig.run(4);
    let heard = errors();
    assert_eq!(Vec::from_iter(heard.iter().map(|error| error.entity)), [Some(tap), Some(fill)]);
    assert!(heard.iter().all(|error| error.message.contains("`hony`; did you mean `honey`?")));
    assert_eq!(rig.count(), 0);

    let number = add(&mut rig, Liquid::honey().named("hony"));
    rig.run(4);
    let (filled, poured): (Vec<_>, Vec<_>) = rig.particles().into_iter().partition(|it| it.position.x < 1.0);
    assert!(filled.len() == 8 && !poured.is_empty() && errors().is_empty());
    assert!(filled.iter().chain(&poured).all(|particle| particle.liquid == number));
}

#[test]
fn a_drain_for_every_water_skips_those_that_lack_its_liquid() {
    let mut rig = Rig::new();
    let (errors, block) =
        (rig.listen::<WaterError>(), || (Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
    add(&mut rig, Liquid::oil());
    rig.spawn((block(), WaterLiquid::new("oil")));
    let other = rig.spawn((Extra(config()), block()));
    rig.spawn((WaterDrain, WaterLiquid::new("oil"), WaterShape::sphere(1.0)));
    rig.run(4);
    let left = rig.get::<Extra<Floe>>(other).world().report().particles();
    assert_eq!((rig.floe().world().report().drained(), left, errors()), (8, 8, vec![]));
}

#[test]
fn lava_in_water_makes_stone_and_steam() {
    let mut rig = Rig::new().pool();
    let (boiled, lava) = (rig.listen::<WaterBoiled>(), add(&mut rig, Liquid::lava()));
    let lump = WaterShape::cuboid(0.4, 0.3, 0.4);
    rig.spawn((Water::default(), WaterLiquid::new("lava"), lump, at(0.0, DEPTH + 0.2, 0.0)));
    let sensor = rig.spawn((WaterSensor::default(), WaterShape::cuboid(4.0, 4.0, 4.0)));
    rig.run(200);
    let pieces = rig.all::<IcePiece>();
    assert!(!pieces.is_empty() && pieces.iter().all(|&piece| rig.get::<IcePiece>(piece).liquid() == lava));
    assert!(rig.get::<WaterSensor>(sensor).solid(lava) > 24.0 * PARTICLE);
    let (boiled, gone) = (boiled(), rig.floe().world().report().evaporated());
    assert!(gone > 0 && boiled.iter().all(|it| it.liquid == 0 && it.water.is_none()));
    assert_near(boiled.iter().map(|it| it.volume).sum(), gone as f32 * PARTICLE, 2.5 * PARTICLE);
}

#[cfg(feature = "scene")]
#[test]
fn a_scene_keeps_the_games_liquids_and_drops_the_last_scenes() {
    let mut rig = Rig::new();
    add(&mut rig, Liquid::oil());
    let stage = rig.spawn(());
    for name in ["wax", "honey"] {
        let text = format!(
            "spacing = 0.1\n[liquids.{name}]\npreset = '{name}'\nice_friction = 0.25\n\
             [[water]]\nbox = [0.3, 0.3, 0.3]\nliquid = '{name}'\ntemperature = -60"
        );
        let scene = bevy_floe::floe_scene::Scene::parse(&text).unwrap();
        let handle = rig.resource::<Assets<WaterSceneAsset>>().add(scene);
        rig.world_mut().entity_mut(stage).insert(WaterScene::new(handle));
        rig.run(8);
        assert_eq!(Vec::from_iter(rig.floe().world().settings().liquid_names()), ["water", name, "oil"]);
        #[cfg(feature = "avian")]
        {
            let [piece] = rig.all::<IcePiece>()[..] else { panic!("the block is one piece") };
            assert_eq!(rig.get::<avian3d::prelude::Friction>(piece).dynamic_coefficient, 0.25);
        }
    }
}
