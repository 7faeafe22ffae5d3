//! Pieces of ice as Avian's bodies.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use floe::{Piece, Pose};

use super::welds::{Neighbours, Welds};
use crate::{
    config::{WaterConfig, WhenLate},
    ice::{IcePiece, Unbuilt},
    origin::IceShifted,
    overrides::Overrides,
    simulation::waters::Waters,
};

/// Unless a scene or the game gives another.
const FRICTION: f32 = 0.5;

/// Avian adds up a contact's impulse both when it solves and when it relaxes.
const IMPULSE_SHARE: f32 = 0.5;

/// The state of a piece's collider.
#[derive(Component, Default)]
pub(super) struct Building {
    task: Option<Task<Built>>,
    /// Whether the piece has changed since the last collider was begun.
    is_stale: bool,
    /// The collider that was last replaced, for the next task to free.
    spent: Option<Collider>,
}

struct Built {
    collider: Option<Collider>,
    held: Vec<Entity>,
}

pub(super) fn mass_properties(mass: &floe::Mass) -> impl Bundle {
    let inertia = AngularInertia::from_mat3_unchecked(mass.inertia());
    (
        Mass(mass.kilograms()),
        CenterOfMass(mass.centre()),
        inertia,
        NoAutoMass,
        NoAutoCenterOfMass,
        NoAutoAngularInertia,
    )
}

pub(super) fn embody(
    mut pieces: Query<(Entity, &IcePiece, Option<&RigidBody>, Option<&mut Building>), Changed<IcePiece>>,
    overrides: Res<Overrides>,
    mut commands: Commands,
) {
    for (entity, piece, body, building) in &mut pieces {
        let (mut entity, Pose { position, rotation }) = (commands.entity(entity), piece.pose());
        let kind = if piece.is_anchored() { RigidBody::Static } else { RigidBody::Dynamic };
        entity.insert((Position(position), Rotation(rotation), Unbuilt));
        entity.insert((LinearVelocity(piece.velocity()), AngularVelocity(piece.spin())));
        if !piece.is_anchored() {
            entity.insert(mass_properties(piece.mass()));
        }
        match building {
            Some(mut building) if body == Some(&kind) => building.is_stale = true,
            // Its frame has changed, so the old collider is in the wrong place.
            _ => {
                entity.despawn_related::<Welds>().remove::<Collider>();
                entity.insert((kind, Building { is_stale: true, ..default() }));
                // A scene numbers only the main water's liquids.
                let liquid = if piece.water().is_none() { usize::from(piece.liquid()) } else { 0 };
                let friction = overrides.scene().map_or(FRICTION, |scene| scene.solid_frictions[liquid]);
                entity.insert_if_new(Friction::new(friction).with_combine_rule(CoefficientCombine::Min));
            }
        }
    }
}

pub(super) fn build(
    mut pieces: Query<(Entity, &IcePiece, &mut Building, Has<Collider>), With<Unbuilt>>,
    neighbours: Neighbours,
    waters: Waters,
    config: Res<WaterConfig>,
    mut commands: Commands,
) {
    for (entity, piece, mut building, has_collider) in &mut pieces {
        let Some(floe) = waters.get(piece.water()) else { continue };
        // On the CPU a tick takes far longer than this anyway, and runs then repeat exactly.
        let is_prompt =
            !floe.is_on_gpu() || floe.lifecycle().is_fresh() || config.when_late == WhenLate::Wait;
        let spacing = floe.world().spacing();
        let mut built = building.task.as_mut().and_then(check_ready);
        if built.is_some() {
            building.task = None;
        }
        if building.task.is_none() && std::mem::take(&mut building.is_stale) {
            let (piece, near) = (Piece::clone(piece), neighbours.near(piece, spacing));
            let spent = building.spent.take();
            let work = move || {
                drop(spent);
                Built { collider: collider(&piece), held: near.held_by(&piece, spacing) }
            };
            match is_prompt {
                true => built = Some(work()),
                false => building.task = Some(AsyncComputeTaskPool::get().spawn(async move { work() })),
            }
        }
        let Some(Built { collider, held }) = built else { continue };
        let is_bare = neighbours.weld(entity, held, &mut commands) || !has_collider;
        match collider {
            // In place and with no mass properties, or Avian would sum a mass over every triangle.
            Some(collider) if piece.is_anchored() && !is_bare => {
                commands.entity(entity).queue(|mut ice: EntityWorldMut| {
                    let spent =
                        ice.get_mut::<Collider>().map(|mut old| std::mem::replace(&mut *old, collider));
                    if let Some(mut building) = ice.get_mut::<Building>() {
                        building.spent = spent;
                    }
                });
            }
            Some(collider) => _ = commands.entity(entity).insert(collider).remove::<ColliderMassProperties>(),
            None => _ = commands.entity(entity).remove::<Collider>(),
        }
        if building.task.is_none() {
            commands.entity(entity).remove::<Unbuilt>();
        }
    }
}

pub(super) fn follow_origin(shifted: On<IceShifted>, mut pieces: Query<&mut Position, Allow<Disabled>>) {
    if let Ok(mut position) = pieces.get_mut(shifted.piece) {
        shifted.apply(&mut position.0);
    }
}

/// Tells the world how hard the last step's contacts pressed on the ice.
pub(super) fn load(pieces: Query<(Entity, &IcePiece)>, contacts: Res<ContactGraph>, mut waters: Waters) {
    for (entity, piece) in &pieces {
        let Some(floe) = waters.get_mut(piece.water()) else { continue };
        for pair in contacts.contact_pairs_with(entity).filter(|pair| pair.generates_constraints()) {
            let share = if pair.collider1 == entity { -IMPULSE_SHARE } else { IMPULSE_SHARE };
            for manifold in &pair.manifolds {
                for contact in manifold.points.iter().filter(|contact| contact.normal_impulse > 0.0) {
                    // A body that is not finite is reported where it is described.
                    _ = floe.world_mut().load_ice(
                        piece.id(),
                        contact.point,
                        manifold.normal * (share * contact.normal_impulse),
                    );
                }
            }
        }
    }
}

fn collider(piece: &Piece) -> Option<Collider> {
    if piece.is_anchored() {
        let (vertices, triangles) =
            (piece.surface().vertices().to_vec(), piece.surface().triangles().to_vec());
        return Collider::try_trimesh_with_config(vertices, triangles, TrimeshFlags::FIX_INTERNAL_EDGES).ok();
    }
    let hulls = piece.convex_parts().iter().filter_map(|points| Collider::convex_hull(points.clone()));
    let parts: Vec<_> = hulls.map(|hull| (Vec3::ZERO, Quat::IDENTITY, hull)).collect();
    (!parts.is_empty()).then(|| Collider::compound(parts))
}
