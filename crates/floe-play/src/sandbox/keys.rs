//! The keyboard, files dropped on the window, and screenshots.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_egui::input::egui_wants_any_keyboard_input;
use bevy_floe::prelude::*;

use super::{
    Action, Hand, Notices, Tool, Turn, liquids, panel::Overlay, saves::Folder, scene::OpenScene,
    sliders::VIEWS,
};

/// Each action that has a key and a button: the key, its name, and the button's.
pub const ACTIONS: [(KeyCode, &str, &str, Action); 8] = [
    (KeyCode::Space, "Space", "Pause", Action::Pause),
    (KeyCode::KeyN, "N", "Step", Action::Step),
    (KeyCode::KeyR, "R", "Reset", Action::Reset),
    (KeyCode::KeyI, "I", "Freeze all", Action::FreezeAll),
    (KeyCode::KeyM, "M", "Melt all", Action::MeltAll),
    (KeyCode::F5, "F5", "Save", Action::Save),
    (KeyCode::F9, "F9", "Load", Action::Load),
    (KeyCode::KeyP, "P", "Screenshot", Action::Screenshot),
];

pub const OTHER_KEYS: &str = "Left mouse: use the tool     Right: orbit     Middle or Shift+right: pan     Wheel: zoom     \
                              Q, E: tool size     L: liquid     V: view     F: frame     H: hide";

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (press.run_if(not(egui_wants_any_keyboard_input)), open_dropped).in_set(Turn::Listen),
    )
    .add_systems(Update, shoot.in_set(Turn::Act));
}

fn press(
    keys: Res<ButtonInput<KeyCode>>,
    mut actions: MessageWriter<Action>,
    (mut hand, mut look, mut overlay): (ResMut<Hand>, ResMut<WaterLook>, ResMut<Overlay>),
    settings: Res<WaterSettings>,
) {
    use KeyCode::*;
    actions.write_batch(
        ACTIONS.into_iter().filter(|(key, ..)| keys.just_pressed(*key)).map(|(.., action)| action),
    );
    for (key, tool) in
        [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8].into_iter().zip(Tool::ALL)
    {
        if keys.just_pressed(key) {
            (hand.tool, hand.is_pressed) = (tool, false);
        }
    }
    for (_, factor) in [(KeyQ, 0.8), (KeyE, 1.25)].into_iter().filter(|(key, _)| keys.just_pressed(*key)) {
        hand.radius = (hand.radius * factor).clamp(0.001, 100.0);
    }
    if keys.just_pressed(KeyL) {
        let choices = liquids::choices(&settings);
        let next = choices.iter().position(|(choice, _)| *choice == hand.liquid).map_or(0, |at| at + 1);
        hand.liquid.clone_from(&choices[next % choices.len()].0);
    }
    if keys.just_pressed(KeyV) {
        let next = VIEWS.iter().position(|(view, _)| *view == look.view).map_or(0, |shown| shown + 1);
        look.view = VIEWS[next % VIEWS.len()].0;
    }
    overlay.is_hidden ^= keys.just_pressed(KeyH);
}

fn open_dropped(mut drops: MessageReader<FileDragAndDrop>, mut actions: MessageWriter<Action>) {
    if let Some(FileDragAndDrop::DroppedFile { path_buf, .. }) = drops.read().last() {
        actions.write(Action::Open(path_buf.clone()));
    }
}

/// The picture is of this frame, which is drawn without the overlay.
fn shoot(mut commands: Commands, mut actions: MessageReader<Action>, mut overlay: ResMut<Overlay>) {
    overlay.is_shooting = actions.read().filter(|action| **action == Action::Screenshot).count() > 0;
    if overlay.is_shooting {
        commands.spawn(Screenshot::primary_window()).observe(keep);
    }
}

fn keep(
    shot: On<ScreenshotCaptured>,
    folder: Res<Folder>,
    open: Res<OpenScene>,
    mut notices: ResMut<Notices>,
) {
    let write = || -> Result<PathBuf> {
        folder.make()?;
        let mut paths =
            (1..1_000_000).map(|number| folder.0.join(format!("{}_{number:03}.png", open.source.name())));
        let path = paths.find(|path| !path.exists()).context("every name is taken")?;
        shot.image.clone().try_into_dynamic()?.to_rgb8().save(&path)?;
        Ok(path)
    };
    match write() {
        Ok(path) => notices.tell(format!("Saved {}", path.display())),
        Err(fault) => notices.complain(fault.context("cannot save the screenshot")),
    }
}
