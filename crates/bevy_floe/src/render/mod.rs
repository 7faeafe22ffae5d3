//! Draws the water in Bevy's 3D pipeline, between its opaque and its transparent things.

mod channels;
mod extract;
mod lights;
pub(crate) mod look;
pub(crate) mod mesh;
mod order;
mod passes;
mod sorting;

use bevy::{
    asset::AssetEventSystems,
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
    },
    pbr::main_transmissive_pass_3d,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        renderer::{RenderGraph, RenderGraphSystems},
        view::{create_surfaces, prepare_windows},
    },
};
use look::WaterLook;

use crate::{
    custom::channel::Paint,
    extra::Extra,
    schedules::{FloeSystems, Phase, Run},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WaterLook>()
        .register_type::<WaterLook>()
        .register_type::<Extra<WaterLook>>()
        .register_type::<mesh::WaterMesh>()
        .add_plugins(Drawing);
}

struct Drawing;

impl Plugin for Drawing {
    fn build(&self, _: &mut App) {}

    /// Only now is it known whether the app has a renderer.
    fn finish(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app
            .init_resource::<extract::AllShown>()
            .init_resource::<extract::Surroundings>()
            .init_resource::<Paint>()
            .add_systems(RenderStartup, passes::set_up)
            .add_systems(
                ExtractSchedule,
                extract::extract_water
                    .pipe(extract::extract_surroundings)
                    .pipe(mesh::extract)
                    .pipe(channels::extract),
            )
            .add_systems(
                Render,
                (
                    passes::hold_ticks::<true>.before(create_surfaces).after(RenderSystems::ExtractCommands),
                    passes::hold_ticks::<false>.after(create_surfaces).before(prepare_windows),
                )
                    .chain(),
            )
            .add_systems(Render, make_depth_readable.in_set(RenderSystems::PrepareViews))
            .add_systems(RenderGraph, (passes::update, channels::copy).in_set(RenderGraphSystems::Begin));
        let draw = passes::draw
            .in_set(Core3dSystems::MainPass)
            .after(main_opaque_pass_3d)
            .before(main_transmissive_pass_3d)
            .before(main_transparent_pass_3d);
        let backdrops = render_app.get_schedule(Core3d).map(|passes| order::backdrops(passes.graph()));
        render_app
            .add_systems(Core3d, backdrops.into_iter().flatten().fold(draw, |draw, set| draw.after(set)));
        app.init_resource::<extract::AllShown>()
            .add_systems(PostUpdate, mesh::make_room.before(AssetEventSystems))
            .add_systems(Last, extract::follow_origin.after(FloeSystems::Show))
            .add_systems(Run::Show, extract::show.in_set(Phase::Record));
    }
}

fn make_depth_readable(mut cameras: Query<&mut Camera3d>) {
    let readable = wgpu::TextureUsages::TEXTURE_BINDING.bits();
    for mut camera in cameras.iter_mut().filter(|camera| camera.depth_texture_usages.0 & readable == 0) {
        camera.depth_texture_usages.0 |= readable;
    }
}
