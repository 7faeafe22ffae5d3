//! A game's own Rapier world, in which a character walks over a frozen wave.

use std::collections::BTreeMap;

use floe::{Collider, Headless, IceEvent, PieceId, Shape, Water, World};
use glam::vec3;
use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::{Capsule, ColliderBuilder, ColliderHandle, PhysicsWorld, Pose, Vector};

const TICK: f32 = 1.0 / 60.0;
const SPACING: f32 = 0.05;
/// From the middle of the character to its feet, m.
const LEGS: f32 = 0.4;

/// The front of the wave is steeper than the default of 45°. In radians.
const STEEPEST: f32 = 1.05;

struct Game {
    water: Headless,
    physics: PhysicsWorld,
    ice: BTreeMap<PieceId, ColliderHandle>,
    character: Vector,
    falling_speed: f32,
}

impl Game {
    /// A step in the surface, which slumps into a wave.
    fn new() -> Self {
        let mut world = World::builder(SPACING).build().unwrap();
        let tank = Shape::Cuboid { size: vec3(3.0, 3.0, 0.6) };
        world.set_collider(0, Collider::new(tank).at(vec3(1.5, 1.5, 0.0)).hollow(true)).unwrap();
        for (x, depth) in [(0.75, 0.4), (2.25, 0.8)] {
            let block = Shape::Cuboid { size: vec3(1.5, depth, 0.6) };
            world.add_water(&Water::new(block).at(vec3(x, depth / 2.0, 0.0))).unwrap();
        }
        let mut physics = PhysicsWorld::new();
        physics.insert_collider(ColliderBuilder::cuboid(9.0, 1.0, 9.0).translation(Vector::NEG_Y), None);
        let (water, ice) = (Headless::cpu(world), BTreeMap::new());
        Self { water, physics, ice, character: Vector::new(0.3, 2.0, 0.0), falling_speed: 0.0 }
    }

    fn flow(&mut self) {
        self.water.step().unwrap();
        for event in self.water.world_mut().take_ice_events() {
            let (id, piece) = match &event {
                IceEvent::Formed(piece) | IceEvent::Changed(piece) => (piece.id(), Some(piece)),
                IceEvent::Gone(id) => (*id, None),
                _ => continue,
            };
            if let Some(old) = self.ice.remove(&id) {
                self.physics.remove_collider(old);
            }
            if let Some(piece) = piece.filter(|piece| piece.is_anchored()) {
                let surface = piece.surface();
                let points =
                    surface.vertices().iter().map(|&it| piece.pose().transform(it).to_array().into());
                let collider =
                    ColliderBuilder::trimesh(points.collect(), surface.triangles().to_vec()).unwrap();
                self.ice.insert(id, self.physics.insert_collider(collider, None));
            }
        }
        self.physics.step();
    }

    fn walk(&mut self, speed: f32) {
        self.flow();
        self.falling_speed += 9.81 * TICK;
        let wish = Vector::new(speed, -self.falling_speed, 0.0) * TICK;
        let (shape, pose) = (Capsule::new_y(LEGS / 2.0, LEGS / 2.0), Pose::from_translation(self.character));
        let controller = KinematicCharacterController {
            max_slope_climb_angle: STEEPEST,
            min_slope_slide_angle: STEEPEST,
            ..Default::default()
        };
        let movement = controller.move_shape(TICK, &self.physics.query_pipeline(), &shape, &pose, wish, drop);
        self.character += movement.translation;
        if movement.grounded {
            self.falling_speed = 0.0;
        }
    }
}

#[test]
fn a_character_walks_across_a_frozen_wave_and_falls_in_when_it_melts() {
    let mut game = Game::new();
    (0..25).for_each(|_| game.flow());
    game.water.world_mut().freeze_all();
    (0..60).for_each(|_| game.walk(0.0));
    let (ice, start) = (game.water.particles().unwrap(), game.character);

    let mut ticks = 0;
    while game.character.x < 2.7 {
        game.walk(1.0);
        ticks += 1;
        assert!(ticks < 220, "caught at {}", game.character);
        let ankle = glam::Vec3::from(game.character.to_array()) - glam::Vec3::Y * LEGS / 2.0;
        let nearest = ice.iter().map(|it| it.position.distance(ankle)).fold(f32::MAX, f32::min);
        let gap = nearest - SPACING / 2.0 - LEGS / 2.0;
        assert!(gap.abs() < SPACING, "it is {gap} m off the ice at {ankle}");
    }
    assert!(game.character.y > start.y + 0.2, "the wave is flat");

    game.water.world_mut().melt_all();
    (0..90).for_each(|_| game.walk(0.0));
    assert!(game.ice.is_empty() && game.character.y < LEGS + 0.05, "{}", game.character);
}
