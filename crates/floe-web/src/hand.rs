//! The tools, which act where the mouse or a finger points.

use std::f32::consts::PI;

use anyhow::Result;
use floe::{Emitter, Key, Pose, Query, Shape, World};
use floe_scene::{Player, TICKS_PER_SECOND};
use glam::{EulerRot, Quat, Vec2, Vec3};

use crate::Orbit;

/// That of the ray, the nozzle and the stirring ball. Crates take turns with the next [`MAX_CRATES`].
const KEY: u64 = 0;
const MAX_CRATES: u64 = 16;

/// A click acts for this many ticks, however short it is.
const CLICK_TICKS: u64 = 12;

/// How quickly the ball closes on the hand, 1/s.
const PULL: f32 = 14.0;

/// What a press does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Pulls a ball through the water.
    Stir,
    /// Adds the main liquid from above.
    Pour,
    /// Drops a crate.
    Crate,
    /// Turns a ball of water to ice, which grows while the press lasts.
    Freeze,
    /// Cracks ice into floes.
    Shatter,
    /// The opposite of `Freeze`.
    Melt,
}

impl Tool {
    /// The tool of this name, in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Stir, Self::Pour, Self::Crate, Self::Freeze, Self::Shatter, Self::Melt];
        all.into_iter().find(|tool| format!("{tool:?}").to_lowercase() == name)
    }
}

struct Stroke {
    tool: Tool,
    is_released: bool,
    /// The tick in which the ray was first cast. A finger does not hover, so the stroke waits for its answer.
    cast_at: Option<u64>,
    /// Once it has begun: where it is, and for how many ticks it has acted.
    acting: Option<(Vec3, u64)>,
}

/// The visitor's hand in the scene.
pub struct Hand {
    /// Multiplies the size of every tool.
    pub size: f32,
    /// In the picture, from -1 to 1 rightward and upward.
    pub place: Vec2,
    stroke: Option<Stroke>,
    crates: u64,
}

impl Default for Hand {
    fn default() -> Self {
        Self { size: 1.0, place: Vec2::ZERO, stroke: None, crates: 0 }
    }
}

impl Hand {
    /// Begins a stroke at [`place`](Self::place).
    pub fn press(&mut self, tool: Tool) {
        self.stroke = Some(Stroke { tool, is_released: false, cast_at: None, acting: None });
    }

    /// Ends it.
    pub fn release(&mut self) {
        self.stroke.iter_mut().for_each(|stroke| stroke.is_released = true);
    }

    /// Ends it at once, as when a second finger shows that the first was meant for the camera.
    pub fn cancel(&mut self) {
        self.stroke = None;
    }

    /// To be called before each tick.
    pub(crate) fn act(&mut self, world: &mut World, player: &mut Player, orbit: &Orbit) -> Result<()> {
        let is_over =
            |it: &mut Stroke| it.is_released && it.acting.is_some_and(|(_, age)| age >= CLICK_TICKS);
        self.stroke.take_if(is_over);
        if self.stroke.as_ref().is_none_or(|stroke| stroke.acting.is_none()) {
            world.remove_emitter(KEY);
            player.remove_body(world, KEY);
        }
        let Some(stroke) = &mut self.stroke else {
            world.remove_query(KEY);
            return Ok(());
        };
        let (eye, toward) = (orbit.position(), orbit.toward(self.place));
        world.set_query(KEY, Query::ray(toward, 3.0 * eye.distance(orbit.target)).at(eye))?;
        let cast_at = *stroke.cast_at.get_or_insert(world.tick());
        let Some(answer) = world.answer(KEY).filter(|answer| answer.tick() > cast_at) else { return Ok(()) };

        let through = |point: Vec3, normal: Vec3| {
            let distance = (point - eye).dot(normal) / toward.dot(normal);
            (distance > 0.0 && distance.is_finite()).then(|| eye + toward * distance)
        };
        let facing = orbit.back().with_y(0.0);
        let point = match (stroke.acting, stroke.tool) {
            // These change what is under the hand, so they keep to the plane in which they began.
            (Some((last, _)), Tool::Stir | Tool::Pour) => {
                through(last, if orbit.back().y > 0.2 { Vec3::Y } else { facing }).unwrap_or(last)
            }
            _ => {
                answer.hit().map(|hit| hit.position).or(through(orbit.target, facing)).unwrap_or(orbit.target)
            }
        };
        let age = stroke.acting.map_or(0, |(_, age)| age + 1);
        stroke.acting = Some((point, age));
        let (tool, radius) = (stroke.tool, (0.05 * orbit.height() * self.size).max(1.5 * world.spacing()));
        self.apply(tool, (point, radius), age, world, player)
    }

    fn apply(
        &mut self,
        tool: Tool,
        (point, radius): (Vec3, f32),
        age: u64,
        world: &mut World,
        player: &mut Player,
    ) -> Result<()> {
        let above = |radii: f32| within_tank(player, point + Vec3::Y * radii * radius, 1.5 * radius);
        // Brisk for the tool's size, m/s. A jerk of the mouse would otherwise blow the pool apart.
        let speed = 2.5 * (9.81 * radius).sqrt();
        let seconds = age as f32 / TICKS_PER_SECOND as f32;
        let spell = Shape::Sphere { radius: radius * (2.5 + 2.0 * seconds).min(5.0) };
        match tool {
            Tool::Stir => {
                let goal = above(-0.8);
                if age == 0 {
                    // It comes down from above, since a solid that appeared in the water would burst it.
                    let start = above(1.5).into();
                    player.add_body(world, KEY, Shape::Sphere { radius }, start, 3000.0)?;
                }
                let ball = player.solids().find(|solid| solid.key == Key::from(KEY));
                let pull = ball.map_or(Vec3::ZERO, |ball| (goal - ball.pose.position) * PULL);
                player.set_velocity(KEY, pull.clamp_length_max(speed));
            }
            Tool::Pour => {
                let nozzle = (0.6 * radius).max(1.6 * world.spacing());
                let flow = PI * nozzle * nozzle * 0.6 * speed;
                world.set_emitter(KEY, Emitter::nozzle(nozzle, flow).toward(Vec3::NEG_Y).at(above(5.0)))?;
            }
            Tool::Crate if age == 0 => {
                let tilt = Quat::from_euler(EulerRot::YXZ, 0.9 * self.crates as f32, 0.2, 0.1);
                let (shape, pose) =
                    (Shape::Cuboid { size: Vec3::splat(1.7 * radius) }, Pose::new(above(5.0), tilt));
                player.add_body(world, KEY + 1 + self.crates % MAX_CRATES, shape, pose, 400.0)?;
                self.crates += 1;
            }
            Tool::Freeze => world.freeze(&spell, point)?,
            Tool::Melt => world.melt(&spell, point)?,
            Tool::Shatter if age == 0 => world.shatter(&Shape::Sphere { radius: 4.0 * radius }, point)?,
            Tool::Crate | Tool::Shatter => {}
        }
        Ok(())
    }
}

/// Keeps a point this far inside the scene's largest fixed container, or over it.
fn within_tank(player: &Player, point: Vec3, room: f32) -> Vec3 {
    let tanks = player.solids().filter(|solid| solid.hollow && !solid.moving);
    let tanks = tanks.map(|solid| (solid.shape.bounds(solid.pose), solid.open_top));
    let volume = |&((low, high), _): &((Vec3, Vec3), bool)| (high - low).element_product();
    let Some(((low, high), is_open)) = tanks.max_by(|a, b| volume(a).total_cmp(&volume(b))) else {
        return point;
    };
    let room = Vec3::splat(room).min((high - low) / 2.0);
    point.max(low + room).min((high - room).with_y(if is_open { f32::MAX } else { high.y - room.y }))
}
