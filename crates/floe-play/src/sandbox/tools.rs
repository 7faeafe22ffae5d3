//! The hand, and the tools that act on the water where it is.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{Notices, Turn, liquids};

/// The temperatures that freeze and melt water, °C. They work within a tenth of a second.
const FROST: f32 = -60.0;
const THAW: f32 = 90.0;

/// Hot enough to melt stone, °C, and so slow, 1/s, that wax runs off before it boils.
const FIRE: f32 = 1300.0;
const FIRE_RATE: f32 = 0.6;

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
    /// Adds the chosen liquid from above.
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
    /// Boils liquids away, and melts any solid.
    Fire,
}

impl Tool {
    /// In the order of their number keys.
    pub const ALL: [Self; 8] =
        [Self::Stir, Self::Pour, Self::Crate, Self::Drag, Self::Freeze, Self::Melt, Self::Drain, Self::Fire];
}

/// The player's hand in the world.
#[derive(Resource, Clone, Debug)]
pub struct Hand {
    /// The tool that it holds.
    pub tool: Tool,
    /// The size of the tool, m.
    pub radius: f32,
    /// The liquid that it pours and the sliders edit: one of the world's, or a preset. `None` is the main one.
    pub liquid: Option<String>,
    /// Whether it drains only that liquid.
    pub drains_only_liquid: bool,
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
            liquid: None,
            drains_only_liquid: false,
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

    /// The liquid that its tool names.
    fn named_liquid(&self) -> Option<&str> {
        match self.tool {
            Tool::Pour => self.liquid.as_deref(),
            Tool::Drain if self.drains_only_liquid => Some(self.liquid.as_deref().unwrap_or("water")),
            _ => None,
        }
    }

    /// Brisk for the tool's size, m/s. A jerk of the mouse would otherwise blow the pool apart.
    pub(super) fn top_speed(&self) -> f32 {
        3.0 * (9.81 * self.radius).sqrt()
    }
}

/// The entity of the tool in use, and the radius that it was made for.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Tip(pub Tool, pub f32);

fn take_up(
    mut commands: Commands,
    (mut hand, mut settings, mut notices): (ResMut<Hand>, ResMut<WaterSettings>, ResMut<Notices>),
    floe: Res<Floe>,
    tips: Query<(Entity, &Tip, Option<&WaterLiquid>)>,
) {
    if hand.using(hand.tool).and(hand.named_liquid()).is_some()
        && liquids::number(&settings, hand.liquid.as_deref()).is_none()
        && let Err(fault) = liquids::bring_in(&mut settings, hand.liquid.as_deref())
    {
        notices.complain(fault);
        hand.is_pressed = false;
    }
    let (wanted, radius) = (Tip(hand.tool, hand.radius), hand.radius);
    let mut point = hand.using(hand.tool).filter(|_| !matches!(hand.tool, Tool::Crate | Tool::Drag));
    for (entity, tip, liquid) in &tips {
        let is_wanted = *tip == wanted && liquid.map(|it| &*it.0) == hand.named_liquid();
        if point.take_if(|_| is_wanted).is_none() {
            commands.entity(entity).despawn();
        }
    }
    let Some(point) = point else { return };
    let at = |height: f32| Transform::from_translation(point + Vec3::Y * height * radius);
    let (mut tip, ball) = (commands.spawn(wanted), WaterShape::sphere(radius));
    if let Some(name) = hand.named_liquid() {
        tip.insert(WaterLiquid::new(name.to_owned()));
    }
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
        Tool::Melt => tip.insert((at(0.0), ball, Heat::new(THAW))),
        Tool::Fire => tip.insert((at(0.0), ball, Heat::new(FIRE).rate(FIRE_RATE))),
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
