//! The hand, and the tools that act on the water where it is.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::Turn;

/// The temperatures of the two heat tools, °C. They work within a tenth of a second.
const FROST: f32 = -60.0;
const FLAME: f32 = 90.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Hand>()
        .add_systems(Update, take_up.in_set(Turn::Act))
        .add_systems(FixedUpdate, follow);
}

/// What the left mouse button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Moves a ball through the water.
    Stir,
    /// Adds water from above.
    Pour,
    /// Drops a crate.
    Crate,
    /// Drags a crate, a free body or a loose piece of ice.
    Drag,
    /// Cools the water until it freezes.
    Freeze,
    /// Heats ice until it melts.
    Melt,
    /// Takes water away.
    Drain,
}

impl Tool {
    /// In the order of their number keys.
    pub const ALL: [Self; 7] =
        [Self::Stir, Self::Pour, Self::Crate, Self::Drag, Self::Freeze, Self::Melt, Self::Drain];
}

/// The player's hand in the world.
#[derive(Resource, Clone, Debug)]
pub struct Hand {
    /// The tool that it holds.
    pub tool: Tool,
    /// The size of the tool, m.
    pub radius: f32,
    /// That of new crates, kg/m³.
    pub crate_density: f32,
    /// Where it is, m.
    pub point: Option<Vec3>,
    /// The free body that it is on.
    pub body: Option<Entity>,
    /// Whether the tool is in use.
    pub is_pressed: bool,
}

impl Default for Hand {
    fn default() -> Self {
        Self {
            tool: Tool::Stir,
            radius: 0.15,
            crate_density: 500.0,
            point: None,
            body: None,
            is_pressed: false,
        }
    }
}

impl Hand {
    /// Where this tool is in use, if it is.
    pub(super) fn using(&self, tool: Tool) -> Option<Vec3> {
        self.point.filter(|_| self.is_pressed && self.tool == tool)
    }

    /// Brisk for the tool's size, m/s. A jerk of the mouse would otherwise blow the pool apart.
    pub(super) fn top_speed(&self) -> f32 {
        3.0 * (9.81 * self.radius).sqrt()
    }
}

/// The entity of the tool in use, and the radius that it was made for.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Tip(pub Tool, pub f32);

fn take_up(mut commands: Commands, hand: Res<Hand>, floe: Res<Floe>, tips: Query<(Entity, &Tip)>) {
    let (wanted, radius) = (Tip(hand.tool, hand.radius), hand.radius);
    let point = hand.using(hand.tool).filter(|_| !matches!(hand.tool, Tool::Crate | Tool::Drag));
    for (entity, _) in tips.iter().filter(|(_, tip)| point.is_none() || **tip != wanted) {
        commands.entity(entity).despawn();
    }
    let Some(point) = point.filter(|_| tips.iter().all(|(_, tip)| *tip != wanted)) else { return };
    let at = |height: f32| Transform::from_translation(point + Vec3::Y * height * radius);
    let (mut tip, ball) = (commands.spawn(wanted), WaterShape::sphere(radius));
    match hand.tool {
        // It comes down from above, since a solid that appeared in the water would burst it.
        Tool::Stir => tip.insert((at(1.2), ball, WaterCollider::default().anchors_ice(false))),
        Tool::Pour => {
            let nozzle = (0.6 * radius).max(1.6 * floe.world().spacing());
            tip.insert((
                at(height(Tool::Pour)),
                WaterEmitter::nozzle(nozzle, PI * nozzle * nozzle * 0.5 * hand.top_speed()),
            ))
        }
        Tool::Freeze => tip.insert((at(0.0), ball, Heat::new(FROST))),
        Tool::Melt => tip.insert((at(0.0), ball, Heat::new(FLAME))),
        _ => tip.insert((at(0.0), ball, WaterDrain)),
    };
}

/// How many radii above the hand a tool works.
pub fn height(tool: Tool) -> f32 {
    if tool == Tool::Pour { 3.0 } else { 0.0 }
}

fn follow(hand: Res<Hand>, time: Res<Time>, mut tips: Query<(&Tip, &mut Transform)>) {
    let Some(point) = hand.point else { return };
    for (&Tip(tool, radius), mut at) in &mut tips {
        let target = point + Vec3::Y * height(tool) * radius;
        at.translation = match tool {
            Tool::Stir => at.translation.move_towards(target, hand.top_speed() * time.delta_secs()),
            _ => target,
        };
    }
}
