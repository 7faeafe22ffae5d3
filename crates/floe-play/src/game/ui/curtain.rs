//! The loading screen.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts,
    egui::{self, Color32},
};

use super::page::{CREAM, GOLD, Page};
use crate::game::{
    level::Level,
    loading::{Loading, Task},
    progress::Phase,
};

const WATER: Color32 = Color32::from_rgb(70, 170, 230);

pub fn draw(
    mut contexts: EguiContexts,
    (loading, level, phase): (Res<Loading>, Res<Level>, Res<State<Phase>>),
    time: Res<Time<Real>>,
) -> Result {
    let page = Page::new(contexts.ctx_mut()?);
    page.veil(1.0);
    page.heading(40.0, if *phase == Phase::Title { "Floe" } else { &level.name }, 7.0, 1.0);
    let (label, share) = match loading.task {
        Task::Curtain | Task::Scenery => ("Laying the stones", 0.2),
        Task::Water => ("Pouring the water", 0.55),
        Task::Shaders | Task::Done => ("Lighting the lamps", 0.85),
    };
    page.text(page.line(64.0), label, 2.7, 0.08, CREAM.gamma_multiply(0.8));

    // A trough that fills from the left.
    let trough = egui::Rect::from_center_size(page.line(57.0), egui::vec2(56.0, 3.6) * page.unit);
    let (inside, mut water) = (trough.shrink(0.5 * page.unit), egui::Mesh::default());
    for column in 0..=60 {
        let along = column as f32 / 60.0;
        let ripple = 0.7 + 0.18 * (along * share * 40.0 - time.elapsed_secs() * 4.0).sin();
        let depth = inside.height() * ripple * ((1.0 - along) * 12.0).min(1.0).sqrt();
        let foot = inside.lerp_inside([along * share, 1.0]);
        water.colored_vertex(foot, WATER.gamma_multiply(0.5));
        water.colored_vertex(foot - egui::Vec2::Y * depth, WATER);
        if column > 0 {
            water.indices.extend([0, 1, 2, 1, 3, 2].map(|corner| 2 * (column - 1) + corner));
        }
    }
    page.painter.add(water);
    let rim = [trough.left_top(), trough.left_bottom(), trough.right_bottom(), trough.right_top()];
    page.painter.line(rim.into(), egui::Stroke::new((0.16 * page.unit).max(1.0), GOLD));
    Ok(())
}
