//! Whole studio pictures against stored ones. After a deliberate change of the look, run the tests with
//! `FLOE_NEW_REFERENCES=1`, and look at the new pictures before committing them.

use std::path::Path;

use floe::{DrawParticle, Mesh, Pose, Shape};
use floe_render::studio::{Camera, Shot, Solid, Studio};
use floe_render::{Material, ParticleSource, View};
use glam::{Quat, Vec3, vec3};
use image::{DynamicImage, RgbaImage};

use crate::host::GPU;
use crate::water::{SPACING, block, frozen, waves};

const SIZE: [u32; 2] = [192, 128];
/// Drivers differ a little. These are levels out of 255, and the share of channels that may be far off.
const MEAN_TOLERANCE: f32 = 1.5;
const FAR_OFF: u8 = 24;
const FAR_OFF_TOLERANCE: f32 = 0.005;

fn solids() -> Vec<Solid> {
    let corners = vec![Vec3::ZERO, Vec3::X * 0.4, Vec3::Y * 0.6, Vec3::Z * 0.4];
    let spike = Mesh::new(corners, vec![[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]).unwrap();
    let leaning = Pose::new(vec3(0.0, 0.4, -0.5), Quat::from_rotation_z(0.6));
    vec![
        Solid::new(Shape::Cuboid { size: vec3(1.6, 1.0, 1.6) }, vec3(0.0, 0.5, 0.0).into()).open_top(true),
        Solid::new(Shape::Sphere { radius: 0.16 }, vec3(-0.3, 0.3, 0.4).into()).free(true),
        Solid::new(Shape::Cylinder { radius: 0.08, height: 0.7 }, vec3(0.5, 0.35, -0.5).into()),
        Solid::new(Shape::Capsule { radius: 0.08, height: 0.4 }, leaning),
        Solid::new(Shape::Mesh(spike), vec3(-0.7, 0.0, -0.5).into()),
    ]
}

#[test]
fn pictures_match_the_references() {
    let mut studio = Studio::new(&GPU.0, &GPU.1, SIZE[0], SIZE[1]).unwrap();
    let ice = frozen(&block(vec3(0.15, 0.15, 0.1), vec3(0.6, 0.55, 0.55)));
    let (solids, particles): (_, Vec<DrawParticle>) = (solids(), [waves(), ice].concat());
    let shot = |camera| Shot::new(camera, ParticleSource::Slice(&particles), SPACING).solids(&solids);
    let (position, target) = (vec3(0.9, 1.4, 2.0), vec3(0.0, 0.2, 0.0));
    let overview = shot(Camera::perspective(position, target, 40.0));
    for (name, shot) in [
        ("clear", overview),
        ("slime", shot(Camera::orthographic(position, target, 1.7)).material(Material::SLIME)),
        ("under_water", shot(Camera::perspective(vec3(-0.6, 0.12, 0.1), vec3(0.5, 0.2, -0.4), 70.0))),
        ("particles", overview.view(View::Particles)),
    ] {
        let picture = RgbaImage::from_raw(SIZE[0], SIZE[1], studio.draw(&shot).unwrap()).unwrap();
        let picture = DynamicImage::from(picture).into_rgb8();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/references/{name}.png"));
        if std::env::var_os("FLOE_NEW_REFERENCES").is_some() {
            picture.save(&path).unwrap();
        }
        let reference = image::open(&path).unwrap().into_rgb8();
        let errors: Vec<u8> = picture.iter().zip(reference.iter()).map(|(a, b)| a.abs_diff(*b)).collect();
        let mean = errors.iter().map(|&error| f32::from(error)).sum::<f32>() / errors.len() as f32;
        let far_off = errors.iter().filter(|&&error| error > FAR_OFF).count() as f32 / errors.len() as f32;
        assert!(
            mean < MEAN_TOLERANCE && far_off < FAR_OFF_TOLERANCE,
            "{name}: mean {mean}, far off {far_off}"
        );
    }
}
