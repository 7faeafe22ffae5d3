//! The least that a host's physics engine does: free bodies under gravity, with no contacts.

use std::collections::BTreeMap;

use floe::{
    BodyId, Collider, Headless, IceEvent, Key, Mass, Piece, Pose, Shape, World,
    glam::{Mat3, Quat, Vec3},
};

#[derive(Clone, Debug)]
pub struct Body {
    pub mass: Mass,
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
}

#[derive(Clone, Default)]
pub struct Engine {
    pub bodies: BTreeMap<BodyId, Body>,
    /// Each event, with the tick at which it was taken.
    pub events: Vec<(u64, IceEvent)>,
}

pub const BALL: BodyId = BodyId::Collider(Key::new(9));

impl Body {
    pub fn centre(&self) -> Vec3 {
        self.pose.transform(self.mass.centre())
    }

    pub fn collider(&self, radius: f32) -> Collider {
        Collider::new(Shape::Sphere { radius }).at(self.pose).mass(self.mass)
    }
}

impl Engine {
    pub fn with_ball(world: &mut World, radius: f32, density: f32, position: Vec3, velocity: Vec3) -> Self {
        let kilograms = density * 4.0 / 3.0 * std::f32::consts::PI * radius.powi(3);
        let mass = Mass::new(kilograms, Vec3::ZERO, Mat3::IDENTITY * (0.4 * kilograms * radius * radius));
        let ball = Body { mass, pose: position.into(), velocity, spin: Vec3::ZERO };
        world.set_collider(9, ball.collider(radius)).unwrap();
        Self { bodies: [(BALL, ball)].into(), events: Vec::new() }
    }

    pub fn run(&mut self, water: &mut Headless, ticks: u32) {
        for _ in 0..ticks {
            self.follow_ice(water.world_mut());
            self.advance(water.world_mut());
            water.step().unwrap();
        }
    }

    fn follow_ice(&mut self, world: &mut World) {
        for event in world.take_ice_events() {
            match &event {
                IceEvent::Formed(piece) | IceEvent::Changed(piece) => self.take(piece),
                IceEvent::Gone(id) => drop(self.bodies.remove(&BodyId::Ice(*id))),
                _ => {}
            }
            self.events.push((world.tick(), event));
        }
    }

    fn take(&mut self, piece: &Piece) {
        self.bodies.remove(&BodyId::Ice(piece.id()));
        if !piece.is_anchored() {
            let body = Body {
                mass: *piece.mass(),
                pose: piece.pose(),
                velocity: piece.velocity(),
                spin: piece.spin(),
            };
            self.bodies.insert(BodyId::Ice(piece.id()), body);
        }
    }

    fn advance(&mut self, world: &mut World) {
        let seconds = world.tick_seconds();
        for impulse in world.take_impulses() {
            let body = self.bodies.get_mut(&impulse.body).unwrap();
            let turn = Mat3::from_quat(body.pose.rotation);
            body.velocity += impulse.linear / body.mass.kilograms();
            body.spin += (turn * body.mass.inertia() * turn.transpose()).inverse() * impulse.angular;
        }
        for (&id, body) in &mut self.bodies {
            body.velocity += world.settings().gravity * seconds;
            let centre = body.centre() + body.velocity * seconds;
            let rotation = (Quat::from_scaled_axis(body.spin * seconds) * body.pose.rotation).normalize();
            body.pose = Pose::new(centre - rotation * body.mass.centre(), rotation);
            match id {
                BodyId::Collider(key) => world.move_collider(key, body.pose).unwrap(),
                BodyId::Ice(piece) => world.move_ice(piece, body.pose).unwrap(),
                _ => unreachable!(),
            }
        }
    }
}
