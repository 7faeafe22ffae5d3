//! Finds each entity's shape, and bakes it off the main thread if it has triangles.

use std::sync::Arc;

use bevy::{
    math::Affine3A,
    platform::collections::HashSet,
    prelude::*,
    tasks::{AsyncComputeTaskPool, futures::check_ready},
};
use floe::Shape;

use super::{
    colliders::Covered,
    meshes::MeshCache,
    models::{Models, Part},
    needs::Needs,
    patience::Patience,
    placement::Placement,
    shape::{WaterShape, scaled, scaled_plainly},
    shaping::{EngineShape, Made, Recipe, Shaping, Source},
};
use crate::{
    config::{WaterConfig, WhenLate},
    messages::Faults,
    schedules::{Phase, Run},
    simulation::{loading::Load, waters::Waters},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Bakery>().add_systems(Run::Prepare, note_edits.in_set(Phase::Choose));
}

#[derive(Resource, Default)]
pub(super) struct Bakery {
    cache: MeshCache,
    edited: HashSet<AssetId<Mesh>>,
    /// Whether a bake has finished since the cache was last pruned.
    has_leftovers: bool,
}

fn note_edits(mut bakery: ResMut<Bakery>, events: Option<MessageReader<AssetEvent<Mesh>>>) {
    let Some(mut events) = events else { return };
    for event in events.read() {
        if let AssetEvent::Modified { id } = event {
            bakery.edited.insert(*id);
        }
    }
}

fn given(shape: Shape, scale: Mat3) -> Recipe {
    match scaled_plainly(&shape, scale) {
        Some(plain) => Recipe { make: Arc::new(move || Ok(Some(plain.clone()))), is_quick: true },
        None => Recipe { make: Arc::new(move || scaled(&shape, scale).map(Some)), is_quick: false },
    }
}

pub(super) fn shape(
    mut waters: Waters,
    needs: Needs,
    config: Res<WaterConfig>,
    mut bakery: ResMut<Bakery>,
    mut shaped: Query<(
        Entity,
        &mut Shaping,
        &mut Placement,
        Option<Ref<WaterShape>>,
        Option<&EngineShape>,
        Has<Covered>,
    )>,
    models: Models,
    patience: Patience,
    mut faults: Faults,
) {
    let (mut is_waiting, mut meshes, mut spacings) = (false, Vec::new(), Vec::new());
    let working: Vec<_> = waters.iter().filter(|floe| floe.lifecycle().is_working()).collect();
    for (entity, mut shaping, mut placement, own, engine, is_covered) in &mut shaped {
        let (scale, is_reshaped) = (placement.stretch, own.as_ref().is_some_and(Ref::is_changed));
        let is_current = match shaping.source {
            Some(Source::Given) => own.is_some() && !is_reshaped,
            Some(Source::Engine(signature)) => {
                own.is_none() && engine.is_some_and(|it| it.signature == signature)
            }
            _ => false,
        };
        let is_settled = is_current && shaping.task.is_none() && shaping.scale == scale;
        let suits_all = placement.shape.is_some() && placement.baked_for.is_none();
        if is_settled && suits_all {
            continue;
        }
        // A water that is alone gets every shape, so that a change of its layers waits for no bake.
        let needy =
            working.iter().filter(|floe| working.len() == 1 || needs.is_needed(entity, &placement, floe));
        spacings.clear();
        spacings.extend(needy.map(|floe| floe.world().spacing()));
        spacings.sort_by(f32::total_cmp);
        spacings.dedup();
        let is_tried = suits_all || spacings.iter().all(|spacing| shaping.spacings.contains(spacing));
        if is_settled && is_tried {
            continue;
        }
        meshes.clear();
        let plain = own.as_ref().and_then(|own| {
            own.resolve()
                .map_err(|mesh| {
                    meshes.push(Part { mesh, placement: Affine3A::from_mat3(scale), entity: None })
                })
                .ok()
        });
        let source = match (&plain, engine.filter(|_| own.is_none())) {
            (Some(_), _) => Source::Given,
            (None, Some(engine)) => Source::Engine(engine.signature),
            (None, None) if is_covered => continue,
            (None, None) => {
                if own.is_none() {
                    models.gather(entity, Affine3A::from_mat3(scale), &mut meshes);
                }
                Source::Meshes(meshes.iter().map(|part| part.mesh).collect())
            }
        };
        let is_edited = meshes.iter().any(|part| bakery.edited.contains(&part.mesh));
        let is_rescaled =
            shaping.scale.to_cols_array().map(f32::to_bits) != scale.to_cols_array().map(f32::to_bits);
        if is_edited
            || is_rescaled
            || is_reshaped
            || !is_tried && placement.shape.is_none() && shaping.task.is_none()
        {
            (shaping.source, shaping.scale) = (None, scale);
        }

        // A bake that has begun is finished first, so that a shape that keeps changing still gets one.
        let mut made = shaping.task.as_mut().and_then(check_ready);
        let mut work: Option<Box<dyn FnOnce() -> floe::Result<Option<Shape>> + Send>> = None;
        if made.is_some() {
            (shaping.task, bakery.has_leftovers) = (None, true);
        } else if shaping.task.is_none() && shaping.source.as_ref() != Some(&source) {
            let recipe = match (plain, engine) {
                (Some(shape), _) => Some(Ok(given(shape, scale))),
                (None, Some(engine)) if matches!(source, Source::Engine(_)) => {
                    Some(Ok(engine.recipe.clone()))
                }
                _ => models.recipe(&meshes),
            };
            let Some(recipe) = recipe else {
                let advice = "give it a `WaterShape`, an Avian collider, or meshes that load";
                is_waiting |= patience.lasts(entity, &mut shaping.wait, advice, &mut faults);
                if placement.shape.is_some() {
                    (placement.shape, shaping.source) = (None, None);
                }
                continue;
            };
            (shaping.source, shaping.wait, shaping.spacings) = (Some(source), default(), spacings.clone());
            let Some(Recipe { make, is_quick }) = faults.check(Some(entity), recipe) else { continue };
            if is_quick {
                made = Some(Made::plain(make()));
            } else {
                let cache = bakery.cache.clone();
                work = Some(Box::new(move || make()?.map(|shape| cache.share(&shape)).transpose()));
            }
        } else if shaping.task.is_none() && !is_tried {
            // The waters that have this shape keep it, while it is baked for a new one.
            let shape = placement.shape.clone();
            work = Some(Box::new(|| Ok(shape)));
            shaping.spacings.clone_from(&spacings);
        }
        if let Some(work) = work {
            let spacings = spacings.clone();
            let bake = move || Made::plain(work()).bake(spacings);
            match config.when_late {
                WhenLate::Wait => (made, bakery.has_leftovers) = (Some(bake()), true),
                _ => shaping.task = Some(AsyncComputeTaskPool::get().spawn(async move { bake() })),
            }
        }
        if let Some(Made { shape, baked_for, refusals }) = made {
            (placement.shape, placement.baked_for) = (shape, baked_for);
            refusals.into_iter().for_each(|cause| faults.report(Some(entity), cause));
        }
        let is_coming = |spacing| shaping.task.is_some() || !shaping.spacings.contains(spacing);
        is_waiting |=
            spacings.iter().any(|spacing| is_coming(spacing) && placement.shape_for(*spacing).is_none());
    }
    waters.iter_mut().for_each(|floe| floe.set_loading(Load::Shapes, is_waiting));
    bakery.edited.clear();
    if !is_waiting && std::mem::take(&mut bakery.has_leftovers) {
        bakery.cache.keep(shaped.iter().filter_map(|(_, _, placement, ..)| placement.shape.as_ref()));
    }
}
