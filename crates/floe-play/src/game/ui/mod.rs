//! All that is written on the screen.

mod curtain;
mod menu;
mod overlay;
mod page;

use bevy::prelude::*;
use bevy_egui::{EguiPlugin, EguiPrimaryContextPass};

use super::{loading::is_loading, progress::Phase};

pub fn plugin(app: &mut App) {
    let playing = in_state(Phase::Playing).or_else(in_state(Phase::Leaving));
    let game = (overlay::draw.run_if(playing.clone()), menu::draw.run_if(not(playing)));
    app.add_plugins(EguiPlugin::default()).add_systems(
        EguiPrimaryContextPass,
        (game.run_if(not(is_loading)), curtain::draw.run_if(is_loading), overlay::draw_fault).chain(),
    );
}
