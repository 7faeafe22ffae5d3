//! Opening a window.

use bevy::prelude::*;
use bevy_floe::Floe;

/// An app with Bevy's default plugins and a window of `size` pixels.
pub fn app(title: &str, size: UVec2) -> anyhow::Result<App> {
    // Bevy is built for X11, which Wayland desktops serve too.
    let has_display = std::env::var_os("DISPLAY").is_some();
    anyhow::ensure!(has_display || !cfg!(target_os = "linux"), "there is no display to open a window on");
    // The last two matter only in a browser.
    let window = Window {
        title: title.into(),
        resolution: size.into(),
        canvas: Some("#picture".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }));
    // Or the first frost would wait for its shaders.
    app.add_systems(Update, |mut floe: ResMut<Floe>| _ = floe.compile_ahead());
    Ok(app)
}

/// Reads a size such as `1280x720`, for a command line.
pub fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=4096).contains(pixels));
    let size = text.split_once('x').and_then(|(width, height)| Some(uvec2(side(width)?, side(height)?)));
    size.ok_or("give it as 1920x1080, with each side from 64 to 4096")
}
