//! The tour with no window, at 1080p and a sixtieth of a second a frame.

use std::{
    error::Error,
    path::Path,
    sync::mpsc,
    time::{Duration, Instant},
};

use bevy::{
    app::PluginsState,
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        render_resource::TextureFormat,
        renderer::{RenderDevice, RenderQueue},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_floe::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const PICTURES: u32 = 6;
const FRAMES_A_LINE: u32 = 120;

pub fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [frames, folder] = arguments else { return Err("give no arguments, or FRAMES and FOLDER".into()) };
    let frames: u32 = frames.parse().map_err(|_| format!("FRAMES must be a whole number, not `{frames}`"))?;
    std::fs::create_dir_all(folder).map_err(|cause| format!("cannot make the folder {folder}: {cause}"))?;
    let (mut app, screen) = start();
    while app.world().resource::<Floe>().world().tick() == 0 {
        app.update();
        if let Some(error) = app.world_mut().resource_mut::<Messages<WaterError>>().drain().next() {
            return Err(error.message.into());
        }
    }
    // A software driver takes seconds for a frame, so it draws only the pictures.
    let draws_all = app.world().resource::<Floe>().is_on_gpu();
    let each = frames.div_ceil(PICTURES).max(1);
    for picture in 1..=PICTURES {
        set_drawing(&mut app, draws_all);
        for start in (0..each).step_by(FRAMES_A_LINE as usize) {
            play(&mut app, FRAMES_A_LINE.min(each - start), "");
        }
        set_drawing(&mut app, true);
        capture(&mut app, &screen, &Path::new(folder).join(format!("valley_{picture}.png")))?;
    }
    if draws_all {
        play(&mut app, FRAMES_A_LINE, " with nothing drawn");
        set_drawing(&mut app, true);
        app.world_mut().resource_mut::<WaterLook>().layers = RenderLayers::none();
        play(&mut app, FRAMES_A_LINE, " with only the land drawn");
    }
    Ok(())
}

fn play(app: &mut App, frames: u32, note: &str) {
    let start = Instant::now();
    (0..frames).for_each(|_| app.update());
    let (floe, frame) = (app.world().resource::<Floe>(), start.elapsed() / frames);
    let seconds = floe.world().tick() as f32 * floe.world().tick_seconds();
    println!("{seconds:5.1} s: {}{note}", crate::status(floe, frame));
}

fn start() -> (App, Handle<Image>) {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, crate::valley))
        .insert_resource(WaterConfig::default().when_late(WhenLate::Wait))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    let image = Image::new_target_texture(1920, 1080, TextureFormat::Rgba8UnormSrgb, None);
    let screen = app.world_mut().resource_mut::<Assets<Image>>().add(image);
    let target = RenderTarget::from(screen.clone());
    app.add_systems(PostStartup, move |mut camera: Single<(&mut Camera, &mut RenderTarget)>| {
        (camera.0.is_active, *camera.1) = (false, target.clone());
    });
    app.sub_app_mut(RenderApp).add_systems(Render, wait_for_last_frame.in_set(RenderSystems::Cleanup));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    (app, screen)
}

fn set_drawing(app: &mut App, is_on: bool) {
    let world = app.world_mut();
    world.query::<&mut Camera>().iter_mut(world).for_each(|mut camera| camera.is_active = is_on);
}

/// Holds the app back as a swap chain would, so that the time between frames includes the device's work.
fn wait_for_last_frame(
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut last: Local<Option<wgpu::SubmissionIndex>>,
) {
    if let Some(frame) = last.replace(queue.submit([]))
        && let Err(cause) = device.poll(wgpu::PollType::Wait { submission_index: Some(frame), timeout: None })
    {
        error!("the device did not finish a frame: {cause}");
    }
}

fn capture(app: &mut App, screen: &Handle<Image>, path: &Path) -> Result<(), Box<dyn Error>> {
    let (sender, receiver) = mpsc::channel();
    app.update();
    let keep = move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone());
    app.world_mut().spawn(Screenshot::image(screen.clone())).observe(keep);
    app.update();
    set_drawing(app, false);
    let picture = (0..100).find_map(|_| {
        app.update();
        receiver.try_recv().ok()
    });
    let picture = picture.ok_or("the device returned no picture")?.try_into_dynamic()?;
    Ok(picture.to_rgb8().save(path).map_err(|cause| format!("cannot write {}: {cause}", path.display()))?)
}
