//! Several waters on one device, and in one picture.

use bevy::{
    camera::{Hdr, ScalingMode, visibility::RenderLayers},
    prelude::*,
};
use bevy_floe::prelude::*;

use crate::{rig::*, studio::*};

#[test]
fn a_second_water_waits_for_no_kernels_and_keeps_step() {
    let mut rig = drawing_rig("assets");
    let on_gpu = || config().backend(Backend::Gpu).when_late(WhenLate::Delay);
    let drop = || (Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2));
    rig.insert_resource(on_gpu());
    rig.spawn(drop());
    rig.run(1);
    assert!(rig.floe().is_loading());
    rig.run_until(|rig| rig.count() == 8);

    let (mut finer, start) = (on_gpu(), rig.tick());
    finer.spacing = 0.05;
    let waters = [finer, config()].map(|config| rig.spawn((Extra(config), drop())));
    rig.run_until(|rig| {
        let ticks = rig.tick() - start;
        assert!(!rig.extra(waters[0]).is_loading());
        assert_eq!(waters.map(|water| rig.extra(water).world().tick()), [ticks; 2]);
        ticks > 20
    });
    assert_eq!(
        waters.map(|water| (rig.extra(water).is_on_gpu(), rig.count_in(water))),
        [(true, 64), (false, 8)]
    );
}

/// A liquid that takes one colour out of white light, and adds none.
fn filter(absorption: Vec3) -> WaterLook {
    let mut look = WaterLook::default();
    (look.material.absorption, look.material.scattering) = (absorption, Vec3::ZERO);
    look
}

#[test]
fn the_water_in_front_shows_the_one_behind_from_either_side() {
    let mut rig = drawing_rig("assets");
    let mut finer = config().backend(Backend::Gpu);
    finer.spacing = 0.05;
    // Two walls of water, cyan and yellow, which overlap in the middle.
    rig.insert_resource(filter(Vec3::X * 12.0)).insert_resource(ClearColor(Color::srgb(0.8, 0.8, 0.8)));
    let yellow = rig.spawn((Extra(finer), Extra(filter(Vec3::Z * 12.0))));
    for (side, owner) in [(-1.0, ForWater::Main), (1.0, ForWater::Extra(yellow))] {
        let wall = || (WaterShape::cuboid(1.2, 0.8, 0.3), at(0.3 * side, 0.0, 0.3 * side));
        rig.spawn((WaterCollider::container(), wall()));
        rig.spawn((Water::default(), wall(), owner));
    }
    let mesh = rig.resource::<Assets<Mesh>>().add(Sphere::new(5.0));
    let backdrop = StandardMaterial { unlit: true, cull_mode: None, ..Color::srgb(0.8, 0.8, 0.8).into() };
    let material = rig.resource::<Assets<StandardMaterial>>().add(backdrop);
    rig.spawn((Mesh3d(mesh), MeshMaterial3d(material)));
    rig.run(4);
    rig.resource::<Time<Virtual>>().pause();
    rig.insert_resource(bevy::time::TimeUpdateStrategy::Automatic);
    let canvas = rig.canvas();

    let camera = rig.spawn((Camera3d::default(), Hdr, canvas.clone()));
    // Whether red and blue get through, on the left, in the middle and on the right.
    let passed = |rig: &mut Rig, name: &str| {
        let picture = rig.shoot(&canvas, name);
        let colors = [-0.6, 0.0, 0.6].map(|x| picture.at(rig.pixel(camera, vec3(x, 0.0, x / 2.0))));
        assert!(colors.iter().all(|color| color.y > 0.4), "{name}: {colors:?}");
        colors.map(|color| (color.x > 0.75 * color.y, color.z > 0.75 * color.y))
    };
    let (cyan, green, straw, white) = ((false, true), (false, false), (true, false), (true, true));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 };
    let flat = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() };
    for (kind, projection, msaa) in
        [("deep", Projection::default(), Msaa::Sample4), ("flat", flat.into(), Msaa::Off)]
    {
        for (side, z) in [("front", 3.0), ("back", -3.0)] {
            let view = at(0.0, 0.0, z).looking_at(Vec3::ZERO, Vec3::Y);
            rig.world_mut().entity_mut(camera).insert((view, projection.clone(), msaa));
            assert_eq!(
                passed(&mut rig, &format!("waters_{kind}_{side}")),
                [cyan, green, straw],
                "{kind} {side}"
            );
        }
    }

    rig.world_mut().get_mut::<Extra<WaterLook>>(yellow).unwrap().layers = RenderLayers::layer(1);
    assert_eq!(passed(&mut rig, "waters_layers"), [cyan, cyan, white]);
    rig.world_mut().entity_mut(yellow).remove::<Extra<WaterLook>>();
    assert_eq!(passed(&mut rig, "waters_alike"), [cyan; 3]);
    rig.world_mut().despawn(yellow);
    assert_eq!(passed(&mut rig, "waters_one"), [cyan, cyan, white]);
}
