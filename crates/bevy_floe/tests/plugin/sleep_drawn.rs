//! Water is drawn while it sleeps, wakes and is shifted.

use std::sync::{Arc, Mutex};

use bevy::{
    camera::Hdr,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_floe::prelude::*;

use crate::{
    rig::*,
    streaming::{FAR, shift},
    studio::*,
};

#[test]
fn water_is_drawn_asleep_in_the_frame_of_a_shift_and_beside_new_water() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut rig = drawing_rig("assets").pool();
        rig.insert_resource(config().capacity(50_000).backend(backend));
        rig.insert_resource(ClearColor(Color::srgb(0.8, 0.8, 0.8)));
        rig.resource::<WaterLook>().material.absorption = Vec3::X * 12.0;
        let mesh = rig.resource::<Assets<Mesh>>().add(Sphere::new(9.0));
        let backdrop = StandardMaterial { unlit: true, cull_mode: None, ..Color::srgb(0.8, 0.8, 0.8).into() };
        let material = rig.resource::<Assets<StandardMaterial>>().add(backdrop);
        rig.spawn((Mesh3d(mesh), MeshMaterial3d(material)));
        rig.fall_asleep();
        let canvas = rig.canvas();
        let camera = rig.spawn((Camera3d::default(), Hdr, canvas.clone(), at(0.9, 0.3, 5.0)));
        let is_wet = |color: Vec3| color.x < 0.75 * color.y;

        let picture = rig.shoot(&canvas, &format!("asleep_{backend:?}"));
        let pixels = [0.0, 2.0].map(|x| rig.pixel(camera, vec3(x, 0.3, 0.0)));
        assert_eq!((pixels.map(|pixel| is_wet(picture.at(pixel))), rig.sleeping()), ([true, false], POOL));

        // It is more than the draw buffer had room for.
        let block = || (WaterShape::cuboid(1.5, 1.5, 2.5), at(2.0, 0.3, -1.0));
        rig.spawn((WaterCollider::container(), block()));
        rig.spawn((Water::default(), block()));
        let picture = rig.shoot(&canvas, &format!("half_asleep_{backend:?}"));
        assert_eq!((pixels.map(|pixel| is_wet(picture.at(pixel))), rig.sleeping()), ([true; 2], POOL));

        let taken = Arc::new(Mutex::new(None));
        let tray = taken.clone();
        let keep = move |shot: On<ScreenshotCaptured>| *tray.lock().unwrap() = Some(shot.image.clone());
        rig.world_mut().spawn(Screenshot(canvas)).observe(keep);
        rig.add_systems(Update, (|| FAR).pipe(shift).run_if(run_once));
        rig.run_until(|_| taken.lock().unwrap().is_some());
        let picture = Picture(taken.lock().unwrap().take().unwrap());
        assert_eq!((pixels.map(|pixel| is_wet(picture.at(pixel))), rig.sleeping()), ([true; 2], POOL));
    }
}
