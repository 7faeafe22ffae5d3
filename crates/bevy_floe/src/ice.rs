//! Pieces of ice as entities.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use floe::{IceEvent, Piece, PieceId, Pose};

use crate::{
    dormant::once_used,
    entities::{colliders::IgnoresWater, frames::EnginePose},
    extra::Extra,
    messages::{Faults, IceBroke, IceMessage},
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::{Floe, per_water::PerWater, waters::Waters},
};

/// The most ticks for which a thawed piece stands in for the pieces that it joined.
const MAX_THAWED_TICKS: u32 = 8;

pub(crate) fn plugin(app: &mut App) {
    let has_frozen = once_used::<IcePiece>(app);
    app.init_resource::<PerWater<Pieces>>()
        .add_observer(go_with_water)
        .add_systems(Run::Prepare, start_over.in_set(Phase::Spawn))
        .add_systems(Run::Receive, follow_events.in_set(Phase::Hear))
        .add_systems(Run::Receive, clear_thawed.in_set(Phase::Tidy).run_if(has_frozen.clone()))
        .add_systems(Run::Send, move_pieces.in_set(Phase::Set).run_if(has_frozen));
}

/// Connected ice, or another solid such as stone or wax: [`liquid`](Piece::liquid) tells which. The plugin spawns and
/// despawns these entities, and keeps what a game adds to them. If the game despawns one, its ice leaves the world.
///
/// With Avian, each has a `Collider` and is a static or a dynamic body. A free piece follows its
/// `Transform`, so without a physics engine it stays where it froze.
#[derive(Component, Clone, Debug, Deref)]
#[require(Transform, IgnoresWater)]
pub struct IcePiece {
    #[deref]
    piece: Piece,
    water: Option<Entity>,
}

impl IcePiece {
    /// The [`Extra`] water that it froze from, or `None` for the main one. Other waters pass through it.
    pub fn water(&self) -> Option<Entity> {
        self.water
    }

    pub(crate) fn renew(&mut self, piece: Piece) {
        self.piece = piece;
    }
}

/// On a piece whose collider is being built.
#[derive(Component)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian has colliders to build"))]
pub(crate) struct Unbuilt;

/// What is left of an anchored piece that has gone, with its age in ticks. It stays solid until other
/// pieces have their new colliders, so that nothing falls through where two pieces join.
#[derive(Component)]
pub(crate) struct Thawed(u32);

/// Those of one water.
#[derive(Default)]
pub(crate) struct Pieces {
    /// With whether each is anchored.
    entities: BTreeMap<PieceId, (Entity, bool)>,
    generation: u32,
}

impl Pieces {
    pub fn entity(&self, id: PieceId) -> Option<Entity> {
        self.entities.get(&id).map(|&(entity, _)| entity)
    }

    fn set(&mut self, piece: Piece, water: Option<Entity>, commands: &mut Commands) -> IceMessage {
        let (id, is_anchored, Pose { position, rotation }) = (piece.id(), piece.is_anchored(), piece.pose());
        let parts =
            (Transform::from_translation(position).with_rotation(rotation), IcePiece { piece, water });
        let known = self.entity(id).filter(|&entity| commands.get_entity(entity).is_ok());
        let entity = match known {
            Some(entity) => commands.entity(entity).try_insert(parts).id(),
            None => commands.spawn((parts, Name::new(format!("ice {}", id.get())))).id(),
        };
        self.entities.insert(id, (entity, is_anchored));
        if known.is_some() { IceMessage::Changed(entity) } else { IceMessage::Formed(entity) }
    }

    /// Replaces the entities with those of the pieces that the world has now.
    pub fn respawn(
        &mut self,
        floe: &mut Floe,
        overrides: &Overrides,
        commands: &mut Commands,
        messages: &mut MessageWriter<IceMessage>,
    ) {
        let water = floe.entity();
        self.clear(commands, messages);
        if !overrides.of(water).scene_moves_bodies() {
            // The pieces already show what these would tell.
            floe.world_mut().take_ice_events();
            messages.write_batch(floe.world().ice_pieces().map(|piece| self.set(piece, water, commands)));
        }
    }

    fn clear(&mut self, commands: &mut Commands, messages: &mut MessageWriter<IceMessage>) {
        for (entity, _) in std::mem::take(&mut self.entities).into_values() {
            commands.entity(entity).try_despawn();
            messages.write(IceMessage::Gone(entity));
        }
    }
}

fn go_with_water(
    removed: On<Remove, Extra<Floe>>,
    waters: Query<&Extra<Floe>, Allow<Disabled>>,
    mut pieces: ResMut<PerWater<Pieces>>,
    mut commands: Commands,
    mut messages: MessageWriter<IceMessage>,
) {
    if let Ok(floe) = waters.get(removed.entity) {
        pieces.of(floe.id()).clear(&mut commands, &mut messages);
    }
}

/// After a restart or a restore, the world's pieces have nothing to do with the entities.
pub(crate) fn start_over(
    mut waters: Waters,
    mut pieces: ResMut<PerWater<Pieces>>,
    overrides: Res<Overrides>,
    mut commands: Commands,
    mut messages: MessageWriter<IceMessage>,
) {
    for floe in waters.iter_mut() {
        let (pieces, generation) = (pieces.of(floe.id()), floe.lifecycle().generation());
        if std::mem::replace(&mut pieces.generation, generation) != generation {
            pieces.respawn(floe, &overrides, &mut commands, &mut messages);
        }
    }
}

pub(crate) fn follow_events(
    mut waters: Waters,
    mut pieces: ResMut<PerWater<Pieces>>,
    overrides: Res<Overrides>,
    mut commands: Commands,
    mut messages: MessageWriter<IceMessage>,
    mut breaks: MessageWriter<IceBroke>,
) {
    for floe in waters.working().filter(|floe| !overrides.of(floe.entity()).scene_moves_bodies()) {
        let (water, pieces) = (floe.entity(), pieces.of(floe.id()));
        for (&id, _) in
            pieces.entities.iter().filter(|(_, (entity, _))| commands.get_spawned_entity(*entity).is_err())
        {
            floe.world_mut().remove_ice(id);
        }
        for event in floe.world_mut().take_ice_events() {
            match event {
                IceEvent::Formed(piece) | IceEvent::Changed(piece) => {
                    messages.write(pieces.set(piece, water, &mut commands));
                }
                IceEvent::Gone(id) => {
                    let Some((entity, is_anchored)) = pieces.entities.remove(&id) else { continue };
                    if let Ok(mut remains) = commands.get_entity(entity) {
                        remains.try_remove::<(IcePiece, Unbuilt)>();
                        remains.try_insert(Thawed(if is_anchored { 0 } else { MAX_THAWED_TICKS }));
                    }
                    messages.write(IceMessage::Gone(entity));
                }
                IceEvent::Broke(broke) => {
                    _ = breaks.write(IceBroke { position: broke.position, radius: broke.radius, water })
                }
                _ => {}
            }
        }
    }
}

fn clear_thawed(
    mut commands: Commands,
    mut thawed: Query<(Entity, &mut Thawed)>,
    unbuilt: Query<(), With<Unbuilt>>,
) {
    for (entity, mut age) in &mut thawed {
        age.0 += 1;
        if unbuilt.is_empty() || age.0 > MAX_THAWED_TICKS {
            commands.entity(entity).try_despawn();
        }
    }
}

fn move_pieces(
    mut waters: Waters,
    pieces: Query<(Entity, &IcePiece, &Transform, Option<&EnginePose>)>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    let mut fault = (None, Ok(()));
    for (entity, piece, transform, engine) in pieces.iter().filter(|(_, piece, ..)| !piece.is_anchored()) {
        let Some(floe) = waters.get_mut(piece.water) else { continue };
        let pose = engine.map_or(Pose::new(transform.translation, transform.rotation), |engine| engine.0);
        let outcome = floe.world_mut().move_ice(piece.id(), pose);
        if outcome.is_err() {
            fault = (Some(entity), outcome);
        }
    }
    faults.check_once(fault.0, fault.1, &mut is_faulty);
}
