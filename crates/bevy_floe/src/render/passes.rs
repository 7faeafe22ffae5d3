//! Each water's passes: one update a frame, and one draw for each camera.

use std::sync::{Mutex, PoisonError, atomic::Ordering::Relaxed};

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        core_3d::Transparent3d,
        oit::OrderIndependentTransparencySettings,
        prepass::{PreviousViewData, ViewPrepassTextures},
    },
    ecs::entity::EntityHashMap,
    math::DVec3,
    prelude::*,
    render::{
        camera::{ExtractedCamera, TemporalJitter},
        diagnostic::RecordDiagnostics,
        mesh::allocator::MeshAllocator,
        render_phase::{TrackedRenderPass, ViewSortedRenderPhases},
        renderer::{RenderContext, ViewQuery},
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
    tasks::{AsyncComputeTaskPool, Task, block_on, futures::check_ready},
};
use floe_render::{Canvas, Error, Frame, Renderer};

use super::{
    extract::{AllShown, Shown, Surroundings},
    lights::Lights,
    mesh::Meshes,
    sorting::back_to_front,
};
use crate::simulation::per_water::WaterId;

/// An orthographic camera sees as if from this far behind, m.
const FAR_AWAY: f32 = 1e7;

/// In the order of [`AllShown`]. They are behind a lock, since a draw borrows the whole world.
#[derive(Resource, Default)]
pub(super) struct Painters(Mutex<Vec<(WaterId, Painter)>>);

/// What draws one water.
#[derive(Default)]
struct Painter {
    /// It is made when there is first water to draw, from the kernels of any other.
    renderer: Option<Renderer>,
    compiling: Option<Task<Renderer>>,
    canvases: EntityHashMap<Canvas>,
    meshes: Meshes,
    is_updated: bool,
    time: f64,
    /// The simulated seconds for which steam may still outlast the water.
    steam_seconds: f32,
    /// The generation and the origin that the foam belongs to.
    foam_of: (u32, DVec3),
    /// The last fault that was logged, so that it is not logged at every frame.
    logged: Option<std::mem::Discriminant<Error>>,
}

impl Painter {
    fn check(&mut self, outcome: Result<(), Error>) -> bool {
        let Err(cause) = outcome else { return true };
        if self.logged.replace(std::mem::discriminant(&cause)) != self.logged {
            error!("the water cannot be drawn: {cause}");
        }
        false
    }
}

pub(super) fn set_up(mut commands: Commands) {
    commands.insert_resource(Painters::default());
}

pub(super) fn hold_ticks<const IS_HELD: bool>(all: Res<AllShown>) {
    all.iter().filter_map(|shown| shown.submitter.as_ref()).for_each(|submitter| submitter.hold(IS_HELD));
}

pub(super) fn update(
    all: Res<AllShown>,
    cameras: Res<Surroundings>,
    allocator: Res<MeshAllocator>,
    mut painters: ResMut<Painters>,
    mut context: RenderContext,
) {
    let painters = painters.0.get_mut().unwrap_or_else(PoisonError::into_inner);
    let mut before = std::mem::take(painters);
    for shown in all.iter() {
        let known = before.iter().position(|(id, _)| *id == shown.id);
        let mut painter = known.map(|index| before.swap_remove(index).1).unwrap_or_default();
        update_one(&mut painter, shown, &cameras, &mut context);
        let renderer = painter.renderer.as_mut().filter(|_| painter.is_updated);
        let outcome = painter.meshes.fill(renderer, shown, &allocator, &mut context);
        painter.check(outcome);
        painters.push((shown.id.clone(), painter));
    }
}

fn update_one(painter: &mut Painter, shown: &Shown, cameras: &Surroundings, context: &mut RenderContext) {
    painter.canvases.retain(|camera, _| cameras.get(camera).is_some_and(|camera| camera.sees(shown)));
    let is_seen = cameras.values().any(|camera| camera.sees(shown));
    let seconds = (shown.time - std::mem::replace(&mut painter.time, shown.time)).max(0.0) as f32;
    painter.is_updated = false;
    if let Some(submitter) = &shown.submitter {
        submitter.flush();
    }
    if painter.renderer.is_none() && (shown.has_water && is_seen || shown.shaders.are_ordered.load(Relaxed)) {
        let device = context.render_device().wgpu_device().clone();
        let look = shown.look.look;
        let start = || {
            AsyncComputeTaskPool::get().spawn(async move {
                let mut renderer = Renderer::new(&device);
                renderer.compile_for(&look);
                renderer
            })
        };
        let task = painter.compiling.get_or_insert_with(start);
        painter.renderer = if shown.is_patient { Some(block_on(task)) } else { check_ready(task) };
    }
    shown.shaders.are_compiled.store(painter.renderer.is_some(), Relaxed);
    let Some(renderer) = painter.renderer.as_mut() else { return };
    // Also when nothing is drawn, which frees the memory of water that has gone.
    renderer.set_still(&shown.sleeping);
    let is_dry = shown.awake.is_empty() && shown.sleeping.is_empty();
    painter.steam_seconds = if is_dry { painter.steam_seconds - seconds } else { Renderer::STEAM_SECONDS };
    if !is_seen || painter.steam_seconds <= 0.0 {
        return;
    }
    let now = (shown.generation, shown.origin);
    if std::mem::replace(&mut painter.foam_of, now) != now {
        renderer.clear_foam();
    }
    renderer.set_colliders(&shown.colliders);
    let outcome =
        renderer.update(context.command_encoder(), shown.awake.source(), shown.spacing, seconds, &shown.look);
    painter.is_updated = painter.check(outcome);
}

/// A scaled camera sees the same picture, but the water wants its depths in metres.
fn camera_of(world_from_view: Mat4, projection: Mat4) -> floe_render::Camera {
    let (scale, rotation, position) = world_from_view.to_scale_rotation_translation();
    let view_from_world = Mat4::from_rotation_translation(rotation, position).inverse();
    floe_render::Camera::new(view_from_world, projection * Mat4::from_scale(scale.recip()))
}

pub(super) fn draw(
    world: &World,
    view: ViewQuery<(
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        Option<&TemporalJitter>,
        Option<&MainPassResolutionOverride>,
        Option<(&ViewPrepassTextures, &PreviousViewData)>,
        Has<OrderIndependentTransparencySettings>,
    )>,
    (all, surroundings, painters): (Res<AllShown>, Res<Surroundings>, Res<Painters>),
    transparent: Res<ViewSortedRenderPhases<Transparent3d>>,
    lights: Lights,
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (camera, view, target, depth, jitter, resolution, prepass, is_unsorted) = view.into_inner();
    let Some(around) = surroundings.get(&entity) else { return };
    let mut painters = painters.0.lock().unwrap_or_else(PoisonError::into_inner);
    let waters = all.iter().zip(painters.iter_mut().map(|(_, painter)| painter));
    let mut seen: Vec<_> =
        waters.filter(|(shown, painter)| painter.is_updated && around.sees(shown)).collect();
    if seen.is_empty() {
        return;
    }

    let (corner, size) = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution)
        .map_or((view.viewport.xy(), view.viewport.zw()), |part| {
            (part.physical_position, part.physical_size)
        });
    let mut projection = view.clip_from_view;
    if let Some(jitter) = jitter {
        jitter.jitter_projection(&mut projection, size.as_vec2());
    }
    let world_from_view = view.world_from_view.to_matrix();
    let motion = prepass.and_then(|(textures, last)| {
        let before = camera_of(last.view_from_world.inverse(), last.clip_from_view);
        Some((textures.motion_vectors_view()?, camera_of(world_from_view, view.clip_from_view), before))
    });
    let transparent =
        transparent.get(&view.retained_view_entity).filter(|it| !it.items.is_empty() && !is_unsorted);
    let (from, device) = (camera_of(world_from_view, projection), context.render_device().clone());
    let is_orthographic = projection.w_axis.w != 0.0;
    let eye = view.world_from_view.translation()
        + view.world_from_view.back() * if is_orthographic { FAR_AWAY } else { 0.0 };
    back_to_front(&mut seen, eye, |(shown, _)| shown.bounds);

    let recorder = context.diagnostic_recorder();
    let recorder = recorder.as_deref();
    let span = recorder.time_span(context.command_encoder(), "water");
    for (shown, painter) in seen {
        let Some(renderer) = &mut painter.renderer else { continue };
        let lighting = lights.lighting(shown, around, camera, (entity, &view.world_from_view));
        let mut frame =
            Frame::new(from, &lighting, target.main_texture_view(), depth.view()).viewport(corner, size);
        if let Some(samples) = target.sampled_main_texture_view() {
            frame = frame.multisampled(samples);
        }
        if let Some((vectors, now, before)) = motion {
            frame = frame.motion_vectors(vectors, now, before);
        }
        let (encoder, canvas) = (context.command_encoder(), painter.canvases.entry(entity).or_default());
        let outcome = match transparent.filter(|_| shown.look.shows_transparent) {
            // Bevy reports a fault when it draws them itself.
            Some(phase) => renderer.draw_with_transparent(encoder, canvas, &frame, |pass| {
                _ = phase.render(&mut TrackedRenderPass::new(&device, pass), world, entity);
            }),
            None => renderer.draw(encoder, canvas, &frame),
        };
        painter.check(outcome);
    }
    span.end(context.command_encoder());
}
