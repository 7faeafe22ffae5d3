//! Sleep, regions that leave and come back, and the origin.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_floe::{
    floe::{Particle, Region, Shape},
    prelude::*,
};

use crate::rig::*;

/// No `f32` holds it exactly, so shifts round.
pub const FAR: Vec3 = vec3(300.7, -20.3, 111.1);

impl Rig {
    pub fn sleeping(&mut self) -> u32 {
        self.floe().world().report().sleeping()
    }

    pub fn fall_asleep(&mut self) {
        let sleeps = (0..2000).any(|_| {
            self.run(1);
            self.floe().world().report().is_asleep()
        });
        assert!(sleeps, "the water stays awake");
        self.run(8);
    }

    /// As a game does it.
    pub fn shift(&mut self, to: Vec3) {
        self.world_mut().run_system_once_with(shift, to).unwrap();
    }

    /// A [`pool`](Rig::pool) whose parts are children of one entity.
    fn chunk(&mut self, place: Vec3, water: Water) -> Entity {
        let tank = (WaterCollider::tank(), WaterShape::cuboid(1.2, 2.0, 1.0), at(0.013, 1.0, 0.0));
        let water = (water, WaterShape::cuboid(1.2, DEPTH, 1.0), at(0.013, DEPTH / 2.0, 0.0));
        self.spawn((Transform::from_translation(place), children![tank, water]))
    }

    fn region(&mut self, heard: impl Fn() -> Vec<WaterUnloaded>, id: RegionId) -> Region {
        self.run(8);
        let [unloaded] = &heard()[..] else { panic!("not one region came") };
        assert_eq!((unloaded.id, unloaded.water), (id, None));
        unloaded.region.clone()
    }
}

pub fn shift(In(to): In<Vec3>, world: &mut World) {
    let mut roots = world.query_filtered::<&mut Transform, (Without<ChildOf>, Without<IcePiece>)>();
    roots.iter_mut(world).for_each(|mut transform| transform.translation -= to);
    #[cfg(feature = "avian")]
    for mut position in
        world.query_filtered::<&mut avian3d::prelude::Position, Without<IcePiece>>().iter_mut(world)
    {
        position.0 -= to;
    }
    world.commands().shift_water_origin(to);
    world.flush();
}

#[test]
fn a_chunk_leaves_with_its_water_and_comes_back_at_another_origin_without_filling_twice() {
    stream_a_chunk(Rig::new);
}

#[cfg(feature = "render")]
#[test]
fn a_chunk_is_streamed_on_the_gpu() {
    stream_a_chunk(|| {
        let mut rig = crate::studio::drawing_rig("assets");
        rig.insert_resource(config().backend(Backend::Gpu));
        rig
    });
}

fn stream_a_chunk(rig: fn() -> Rig) {
    for is_asleep in [false, true] {
        let mut rig = rig().pool();
        let (heard, errors) = (rig.listen::<WaterUnloaded>(), rig.listen::<WaterError>());
        let place = Vec3::X * 5.0;
        let chunk = rig.chunk(place, Water::default());
        if is_asleep {
            rig.fall_asleep()
        } else {
            rig.run(5)
        }
        let id = rig.floe().unload(place - 2.0, place + 2.0);
        rig.world_mut().despawn(chunk);
        rig.shift(FAR);
        let region = rig.region(heard, id);
        assert_eq!((region.count(), rig.count()), (POOL, POOL));

        rig.chunk(place - FAR, Water::default().has_filled(true));
        rig.floe().load(Region::from_bytes(&region.to_bytes()).unwrap());
        rig.run(40);
        assert_eq!(rig.count(), 2 * POOL);
        let top = rig.bounds().1 + FAR;
        assert!(top.abs_diff_eq(place + vec3(0.6, DEPTH, 0.5), 2.0 * SPACING), "{top}");

        rig.floe().reset();
        rig.run(5);
        assert_eq!((rig.count(), errors()), (2 * POOL, vec![]));
    }
}

#[test]
fn a_region_waits_for_its_colliders_and_finds_its_place_after_a_rebuild() {
    let mut rig = Rig::new();
    let (heard, chunk) = (rig.listen::<WaterUnloaded>(), rig.chunk(Vec3::ZERO, Water::default()));
    rig.run(5);
    let id = rig.floe().unload(Vec3::splat(-2.0), Vec3::splat(2.0));
    rig.world_mut().despawn(chunk);
    let region = rig.region(heard, id);
    rig.shift(FAR);
    rig.resource::<WaterConfig>().spacing = 0.08;
    rig.run(2);

    let tank = rig.spawn((WaterCollider::tank(), Transform::from_translation(Vec3::Y - FAR)));
    rig.floe().load(region);
    rig.run(10);
    assert_eq!(rig.count(), 0);
    rig.world_mut().entity_mut(tank).insert(WaterShape::cuboid(1.2, 2.0, 1.0));
    rig.run(40);
    assert_near(rig.count() as f32 * 0.08_f32.powi(3), 1.2 * DEPTH, 0.04);
    assert_near(rig.bounds().0.y + FAR.y, 0.0, SPACING);
}

#[test]
fn a_region_that_is_on_its_way_during_a_save_arrives_again_after_the_restore() {
    let mut rig = Rig::new().pool();
    rig.insert_resource(config().report_lag(3));
    rig.run(5);
    let id = rig.floe().unload(Vec3::splat(-2.0), Vec3::splat(2.0));
    rig.run(1);
    let snapshot = rig.save();
    rig.run(8);
    let heard = rig.listen::<WaterUnloaded>();
    rig.floe().restore(snapshot);
    assert_eq!((rig.region(heard, id).count(), rig.count()), (POOL, 0));
}

#[test]
fn a_shift_wakes_no_water_and_takes_all_waters_along() {
    let mut rig = Rig::new();
    rig.resource::<WaterSettings>().kill_height = Some(-1.0);
    rig.chunk(vec3(0.37, 0.0, 0.11), Water::default());
    let extra = rig.chunk(Vec3::X * 5.0, Water::default());
    rig.world_mut().entity_mut(extra).insert(Extra(config()));
    rig.run_until(|rig| rig.extra(extra).world().report().is_asleep());
    rig.fall_asleep();
    let before = rig.particles();
    for to in [FAR, -0.3 * FAR, vec3(0.1, 30.0, 0.0)] {
        rig.shift(to);
        for _ in 0..6 {
            rig.run(1);
            assert_eq!((rig.sleeping(), rig.extra(extra).world().report().sleeping()), (POOL, POOL));
            rig.world_mut().get_mut::<Transform>(extra).unwrap().set_changed();
        }
    }
    let (origin, late) = (rig.floe().world().origin(), rig.spawn(Extra(config())));
    let mut pairs = before.iter().zip(rig.particles());
    assert!(pairs.all(|(was, is)| was.position.abs_diff_eq(is.position + origin.as_vec3(), 1e-3)));
    rig.run(1);
    assert!([extra, late].iter().all(|&water| rig.extra(water).world().origin().distance(origin) < 1e-5));
    assert_near(rig.floe().world().settings().kill_height.unwrap(), -1.0 - origin.y as f32, 1e-3);
}

#[test]
fn particles_are_inserted_where_they_were_meant_and_a_pool_wakes_when_asked() {
    let mut rig = Rig::new().pool();
    rig.fall_asleep();
    rig.floe().wake(Shape::Sphere { radius: 0.1 }, Vec3::Y * 0.3);
    rig.floe().insert_particles([Particle::new(vec3(9.0, 9.0, 0.0))]);
    rig.shift(FAR);
    rig.run(2);
    assert_eq!((rig.count(), rig.sleeping()), (POOL + 1, 0));
    assert!((rig.particles()[POOL as usize].position + FAR).abs_diff_eq(vec3(9.0, 9.0, 0.0), 0.05));
}

#[test]
fn a_restore_brings_back_the_origin_of_its_snapshot() {
    let mut rig = Rig::new().pool();
    rig.run(5);
    let snapshot = rig.save();
    rig.shift(FAR);
    rig.run(5);
    rig.shift(-FAR);
    rig.floe().restore(snapshot);
    rig.run(30);
    assert_eq!((rig.floe().world().origin().as_vec3(), rig.count()), (Vec3::ZERO, POOL));
    assert!(rig.bounds().1.abs_diff_eq(vec3(0.6, DEPTH, 0.5), 2.0 * SPACING));
}

#[cfg(feature = "scene")]
#[test]
fn a_scene_sets_the_awake_capacity_and_holds_the_origin() {
    let mut rig = Rig::new();
    let text = "spacing = 0.1\nawake_capacity = 100\n[[water]]\nbox = [0.4, 0.4, 0.4]";
    let scene = bevy_floe::floe_scene::Scene::parse(&format!(
        "{text}\n[[water]]\nbox = [0.4, 0.4, 0.4]\nposition = [5, 0, 0]"
    ));
    let handle = rig.resource::<Assets<WaterSceneAsset>>().add(scene.unwrap());
    let errors = rig.listen::<WaterError>();
    rig.spawn(WaterScene::new(handle));
    rig.run(4);
    assert_eq!((rig.count(), rig.floe().world().report().waiting()), (128, 64));
    rig.shift(FAR);
    rig.run(1);
    assert!(matches!(&errors()[..], [error] if error.message.contains("WaterScene")));
    assert_eq!(rig.floe().world().origin().as_vec3(), Vec3::ZERO);
}

#[test]
fn water_waits_for_room_in_the_awake_capacity() {
    let mut rig = Rig::new().pool();
    rig.insert_resource(config().awake_capacity(POOL + 10));
    rig.run(2);
    rig.chunk(Vec3::X * 5.0, Water::default());
    rig.run(3);
    assert_eq!((rig.count(), rig.floe().world().report().waiting()), (2 * POOL, POOL));
    rig.run_until(|rig| rig.floe().world().report().waiting() == 0);
}

#[test]
fn what_cannot_be_streamed_is_refused_with_its_cause() {
    let mut rig = Rig::new().pool();
    let errors = rig.listen::<WaterError>();
    rig.run(2);
    rig.floe().unload(Vec3::ONE, Vec3::ZERO);
    rig.floe().insert_particles([Particle::new(Vec3::NAN)]);
    rig.world_mut().commands().shift_water_origin(Vec3::NAN);
    rig.world_mut().commands().shift_water_origin(Vec3::X * 9e5);
    rig.world_mut().flush();
    rig.run(5);
    let errors = errors();
    assert_eq!((errors.len(), rig.count()), (4, POOL), "{errors:?}");
    for (error, cause) in errors.iter().zip(["not finite", "reach", "max", "position"]) {
        assert!(error.message.contains(cause), "{error:?}");
    }
}
