//! What a character's components tell it.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use crate::{bodies::*, rig::*};

#[test]
fn a_character_knows_its_depth_whether_or_not_it_displaces_water() {
    for kind in 0..3 {
        let mut rig = walled_pool();
        let senses = || {
            (
                Collider::cuboid(0.3, 0.2, 0.3),
                RigidBody::Kinematic,
                Immersion::default(),
                WaterSensor::default(),
            )
        };
        let [diver, outsider] = [0.0, 0.95].map(|x| rig.spawn((senses(), at(x, 0.15, 0.0))));
        match kind {
            0 => {}
            1 => _ = rig.world_mut().entity_mut(diver).insert(IgnoresWater),
            _ => _ = rig.world_mut().entity_mut(diver).insert(Sensor),
        }
        let changes = rig.listen::<SensorMessage>();
        rig.run(40);
        let immersion = *rig.get::<Immersion>(diver);
        assert_near(immersion.full_depth(), DEPTH - 0.05, 0.07);
        assert!(immersion.share() == 1.0 && immersion.current().length() < 0.05);
        assert_near(rig.get::<WaterSensor>(diver).water(), 0.018, 0.015);
        assert_eq!(
            (changes(), rig.get::<Immersion>(outsider)),
            (vec![SensorMessage::Entered(diver)], &default())
        );
    }
}

#[test]
fn a_splash_names_its_body_and_is_heard() {
    for threshold in [None, Some(1e6)] {
        let mut rig = walled_pool();
        rig.resource::<WaterConfig>().splash_threshold = threshold;
        let (splashes, ear) = (rig.listen::<Splash>(), rig.spawn((WaterNoise::new(5.0), at(0.0, 1.5, 0.0))));
        rig.run(40);
        assert_eq!((splashes().len(), rig.get::<WaterNoise>(ear).power()), (0, 0.0));
        let body = rig.spawn((raft(500.0), LinearVelocity(Vec3::NEG_Y * 3.0)));
        rig.run(6);
        assert!(rig.get::<WaterNoise>(ear).power() > 10.0);
        assert_eq!(splashes().first().map(|splash| splash.body), threshold.is_none().then_some(Some(body)));
    }
}
