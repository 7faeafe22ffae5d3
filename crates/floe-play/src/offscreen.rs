//! Running an app with no window: into an image, for pictures and for timing.

use std::{path::Path, sync::mpsc};

use anyhow::Context;
use bevy::{
    app::{PluginGroupBuilder, PluginsState},
    camera::RenderTarget,
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        render_resource::{PollType, TextureFormat},
        renderer::{RenderDevice, RenderQueue},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use wgpu::SubmissionIndex;

/// Bevy's default plugins without a window. Every 3D camera draws into one image of `size` pixels.
pub fn plugins(size: UVec2) -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .add(OffscreenPlugin(size))
}

/// Finishes building an app that is to be driven by [`App::update`].
pub fn start(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        #[cfg(not(target_arch = "wasm32"))]
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}

/// Saves the next frame as a PNG file. The app's clock stands still while the picture is read back.
pub fn capture(app: &mut App, path: &Path) -> anyhow::Result<()> {
    let (sender, receiver) = mpsc::channel();
    let screen = app.world().resource::<Screen>().0.clone();
    app.world_mut().spawn(Screenshot::image(screen)).observe(move |shot: On<ScreenshotCaptured>| {
        sender.send(shot.image.clone()).ok();
    });
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let picture = (0..100).find_map(|_| {
        app.update();
        receiver.try_recv().ok()
    });
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    let picture = picture.context("the device returned no picture")?.try_into_dynamic()?;
    picture.to_rgb8().save(path).with_context(|| format!("cannot write {}", path.display()))
}

#[derive(Resource)]
struct Screen(Handle<Image>);

struct OffscreenPlugin(UVec2);

impl Plugin for OffscreenPlugin {
    fn build(&self, app: &mut App) {
        let image = Image::new_target_texture(self.0.x, self.0.y, TextureFormat::Rgba8UnormSrgb, None);
        let screen = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        app.insert_resource(Screen(screen)).add_observer(
            |camera: On<Add, Camera3d>, screen: Res<Screen>, mut commands: Commands| {
                commands.entity(camera.entity).insert(RenderTarget::Image(screen.0.clone().into()));
            },
        );
        if let Some(render) = app.get_sub_app_mut(RenderApp) {
            render.add_systems(Render, wait_for_last_frame.in_set(RenderSystems::Cleanup));
        }
    }
}

/// Holds the app back as a swap chain would, so that the time between frames includes the device's work.
fn wait_for_last_frame(
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut last: Local<Option<SubmissionIndex>>,
) {
    if let Some(frame) = last.replace(queue.submit([]))
        && let Err(error) = device.poll(PollType::Wait { submission_index: Some(frame), timeout: None })
    {
        error!("the device did not finish a frame: {error}");
    }
}
