//! Floats a crate that lives in a game's own Rapier world.
//!
//! `cargo run --release -p floe-scene --example rapier`

use floe::glam::{Mat3, Quat, vec3};
use floe::{BodyId, Collider, Headless, Key, Mass, Pose, Shape, Water, World};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBody, RigidBodyBuilder, Vector};

const CRATE: Key = Key::new(1);

fn main() -> floe::Result<()> {
    let mut physics = PhysicsWorld::new();
    physics.insert_collider(ColliderBuilder::cuboid(5.0, 1.0, 5.0).translation(Vector::NEG_Y), None);
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.0, 1.0, 0.0));
    let (body, _) = physics.insert(body, ColliderBuilder::cuboid(0.3, 0.15, 0.3).density(400.0));

    let mut world = World::builder(0.05).tick_seconds(physics.integration_parameters.dt).build()?;
    let tank = Shape::Cuboid { size: vec3(1.5, 2.0, 1.5) };
    world.set_collider(0, Collider::new(tank).at(vec3(0.0, 1.0, 0.0)).hollow(true))?;
    // The water gets the crate's shape and mass once.
    let (shape, rigid) = (Shape::Cuboid { size: vec3(0.6, 0.3, 0.6) }, &physics.bodies[body]);
    world.set_collider(CRATE, Collider::new(shape).at(pose(rigid)).mass(mass(rigid)))?;
    world.add_water(&Water::new(Shape::Cuboid { size: vec3(1.5, 0.5, 1.5) }).at(vec3(0.0, 0.25, 0.0)))?;
    let mut water = Headless::cpu(world);

    for tick in 1..=360 {
        // Impulses out. Spread over the tick as a force, they meet gravity in each of Rapier's substeps.
        let (rigid, seconds) = (&mut physics.bodies[body], physics.integration_parameters.dt);
        rigid.reset_forces(false);
        rigid.reset_torques(false);
        for impulse in water.world_mut().take_impulses() {
            if impulse.body == BodyId::Collider(CRATE) {
                rigid.add_force((impulse.linear / seconds).to_array().into(), true);
                rigid.add_torque((impulse.angular / seconds).to_array().into(), true);
            }
        }
        physics.step();

        // Poses in.
        let pose = pose(&physics.bodies[body]);
        water.world_mut().move_collider(CRATE, pose)?;
        water.step()?;
        if tick % 30 == 0 {
            println!("{:.1} s: the crate is at a height of {:.3} m", tick as f32 * seconds, pose.position.y);
        }
    }
    Ok(())
}

// Rapier and Floe use different versions of glam, so vectors cross as arrays.

fn pose(body: &RigidBody) -> Pose {
    Pose::new(body.translation().to_array().into(), Quat::from_array(body.rotation().to_array()))
}

fn mass(body: &RigidBody) -> Mass {
    let own = body.mass_properties().local_mprops;
    let inertia = Mat3::from_cols_array(&own.reconstruct_inertia_matrix().to_cols_array());
    Mass::new(own.mass(), own.local_com.to_array().into(), inertia)
}
