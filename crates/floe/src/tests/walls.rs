//! The density that walls add, and the force that goes with it.

use glam::{IVec3, Quat, Vec3, Vec3A, vec3};

use super::clouds::noise;
use crate::{
    Collider, Pose, Shape,
    boundary::{Bvh, ColliderPart, contacts::Contacts, non_penetration::Mover, wall_density::wall_density},
    geometry::{MeshStore, Primitive, Scale},
    params::Params,
};

struct Level(Bvh, MeshStore);

impl Level {
    fn contacts(&self, point: Vec3) -> Contacts {
        self.0.walls(&self.1).contacts(self.1.scale.to_units(point), 0.0)
    }
}

/// Colliders at a spacing of one metre; a flag makes one hollow.
fn level(colliders: &[(Shape, Pose, bool)]) -> Level {
    let (mut bvh, mut meshes) = (Bvh::default(), MeshStore::new(Scale::new(1.0)));
    for (shape, pose, hollow) in colliders {
        bvh.add(&Collider::new(shape.clone()).at(*pose).hollow(*hollow), &mut meshes);
    }
    bvh.build();
    Level(bvh, meshes)
}

/// A wide slab whose top passes through the origin.
fn slab(turn: Quat) -> (Shape, Pose, bool) {
    (Shape::Cuboid { size: vec3(40.0, 10.0, 40.0) }, Pose::new(turn * Vec3::Y * -5.0, turn), false)
}

fn density(level: &Level, point: Vec3) -> f32 {
    level.contacts(point).density().0
}

/// The kick that a particle gets at a compression and a stiffness of one.
fn force(level: &Level, point: Vec3) -> Vec3 {
    let params = &Params { pressure_kick: 1.0, ..Params::default() };
    let (walls, position) = (level.0.walls(&level.1), level.1.scale.to_units(point));
    let pushed = |_: u32, _: IVec3, _: Vec3A, _: Vec3A| ();
    let mut mover =
        Mover { params, walls, position, velocity: Vec3A::ZERO, bounce: 0.0, stopped_by: None, pushed };
    let contacts = level.contacts(point);
    mover.apply_wall_forces(&contacts, &contacts.density().1, (1.0, false), mover.params.liquid(0));
    mover.velocity.into()
}

fn assert_force_is_gradient(name: &str, level: &Level) {
    const STEP: f32 = 1.0 / 512.0;
    let (mut checked, mut creases) = (0, 0);
    for point in (0..20_000).map(|seed| noise(seed) * 3.0) {
        if !(0.1..1.2).contains(&level.contacts(point).clearance) {
            continue;
        }
        let slopes = |step: f32| {
            Vec3::from(
                Vec3::AXES.map(|axis| (density(level, point + axis * step) - density(level, point)) / step),
            )
        };
        // Where two faces are equally near there is no one gradient.
        if slopes(STEP).distance(slopes(-STEP)) > 0.01 {
            creases += 1;
            continue;
        }
        let (gradient, force) = (slopes(STEP).midpoint(slopes(-STEP)), force(level, point));
        assert!(force.distance(-gradient) < 6e-3, "{name} at {point}: {force} against {gradient}");
        checked += 1;
    }
    assert!(checked > 500 && creases < checked / 20, "{name}: {checked} places, {creases} on creases");
}

#[test]
fn the_force_is_the_gradient_of_the_density_for_each_shape() {
    let pose = Pose::new(Vec3::ZERO, Quat::from_scaled_axis(vec3(0.3, 0.5, -0.2)));
    for shape in [
        Shape::Cuboid { size: vec3(3.0, 4.0, 2.5) },
        Shape::Sphere { radius: 2.0 },
        Shape::Cylinder { radius: 2.0, height: 3.0 },
        Shape::Capsule { radius: 1.5, height: 2.0 },
    ] {
        for hollow in [false, true] {
            assert_force_is_gradient(
                &format!("{shape:?}, hollow {hollow}"),
                &level(&[(shape.clone(), pose, hollow)]),
            );
        }
    }
}

#[test]
fn the_force_is_the_gradient_of_the_density_in_creases_and_corners() {
    for degrees in [10.0_f32, 30.0, 60.0, 90.0, 130.0] {
        let (a, b) =
            (Quat::from_rotation_z(degrees.to_radians()), Quat::from_rotation_x(degrees.to_radians()));
        assert_force_is_gradient(&format!("crease of {degrees}°"), &level(&[Quat::IDENTITY, a].map(slab)));
        assert_force_is_gradient(&format!("corner of {degrees}°"), &level(&[Quat::IDENTITY, a, b].map(slab)));
    }
}

#[test]
fn floor_tiles_add_what_one_floor_does() {
    let tile = |x: f32| (Shape::Cuboid { size: vec3(4.0, 1.0, 9.0) }, vec3(x, -0.5, 0.0).into(), false);
    let tiles = level(&[tile(-2.0), tile(2.0), tile(1.5)]);
    for point in (0..2000).map(|seed| noise(seed) * vec3(2.0, 0.5, 2.0) + Vec3::Y * 0.7) {
        let (alone, slope) = wall_density(point.y);
        assert!((density(&tiles, point) - alone).abs() < 1e-4, "a ridge at {point}");
        assert!(force(&tiles, point).distance(Vec3::Y * -slope) < 1e-3, "a push at {point}");
    }
}

#[test]
fn a_corner_counts_both_walls() {
    let corner = level(&[Quat::IDENTITY, Quat::from_rotation_z(-90.0_f32.to_radians())].map(slab));
    let walls = density(&corner, vec3(0.5, 0.5, 0.0)) / wall_density(0.5).0;
    assert!((1.7..=2.0).contains(&walls), "{walls}");
}

#[test]
fn a_body_that_outruns_the_hosts_estimate_takes_nothing_through_the_floor() {
    let tank = (Shape::Cuboid { size: Vec3::splat(20.0) }, (Vec3::Y * 10.0).into(), true);
    let mut level = level(&[tank, (Shape::Sphere { radius: 1.0 }, (Vec3::Y * 4.5).into(), false)]);
    let ball = level.0.nodes.iter_mut().find(|part| part.shape.kind == Primitive::CAPSULE).unwrap();
    (ball.flags, ball.body, ball.velocity) = (ColliderPart::FREE, 0, Vec3::Y * -4.5);
    let (walls, start) = (level.0.walls(&level.1), Vec3::Y * 3.0);
    let mut mover = Mover {
        params: &Params { dt: 1.0, ..Params::default() },
        walls,
        position: walls.scale.to_units(start),
        velocity: Vec3A::ZERO,
        bounce: 0.0,
        stopped_by: None,
        pushed: |_: u32, _: IVec3, _: Vec3A, _: Vec3A| (),
    };
    let contacts = level.contacts(start);
    mover.sweep(&contacts, contacts.clearance);
    let end = walls.scale.to_metres(mover.position);
    assert!((0.0..1.0).contains(&end.y), "{end}");
}
