//! What is written over the game: its name, hints and keys, and the fault in a level's file.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts,
    egui::{self, Color32, FontId, pos2},
};

use super::page::{CREAM, GOLD, INK, Page};
use crate::game::{
    burns::AGONY,
    hero::Hero,
    hints::Advice,
    level::Level,
    machines::{Drives, is_within_reach},
    progress::{Attempt, FAREWELL},
    reload::Fault,
    sound::speaker::Muted,
    spells::Spell,
};

fn keys(level: &Level, is_muted: bool) -> String {
    let spells = level.spells.iter().map(|spell| match spell {
        Spell::Frost => "Left mouse  frost",
        Spell::Fire => "Right mouse  fire",
    });
    let rest = ["R  retry", if is_muted { "M  sound on" } else { "M  mute" }, "Esc  pause"];
    Vec::from_iter(["A D  run", "Space  jump", "E  pull"].into_iter().chain(spells).chain(rest)).join("     ")
}

pub fn draw(
    mut contexts: EguiContexts,
    (level, attempt, drives): (Res<Level>, Res<Attempt>, Res<Drives>),
    (advice, muted): (Res<Advice>, Option<Res<Muted>>),
    hero: Single<&Hero>,
    camera: Single<(&Camera, &GlobalTransform)>,
) -> Result {
    let page = Page::new(contexts.ctx_mut()?);
    if attempt.age < 3.0 {
        let opacity = (3.0 - attempt.age).min(1.0);
        page.shade_top(28.0, opacity * 0.75);
        page.heading(7.0, &level.name, 5.0, opacity);
    }
    let is_worked = |name: &str| level.drive(name).is_some_and(|index| drives[index].travel > 0.2);
    if let Some(hint) = advice.text() {
        page.plaque(page.line(91.5), hint, 2.7, CREAM);
    }
    page.text(
        page.line(97.3),
        &keys(&level, muted.is_some_and(|muted| muted.0)),
        1.8,
        0.03,
        CREAM.gamma_multiply(0.7),
    );
    for lever in
        level.levers.iter().filter(|lever| is_within_reach(&hero, *lever.at) && !is_worked(&lever.name))
    {
        if let Ok(at) = camera.0.world_to_viewport(camera.1, lever.at.extend(0.0) + Vec3::Y * 1.45) {
            page.plaque(pos2(at.x, at.y), "E", 3.0, GOLD);
        }
    }
    page.veil(
        (1.0 - attempt.life * 4.0).max(attempt.leaving / FAREWELL).max((attempt.burning / AGONY).powi(3)),
    );
    Ok(())
}

pub fn draw_fault(mut contexts: EguiContexts, fault: Res<Fault>) -> Result {
    let Some(fault) = &fault.0 else { return Ok(()) };
    let Page { painter, screen, unit } = Page::new(contexts.ctx_mut()?);
    let text =
        format!("{}\n\nThe last good version plays on until the file is saved again.", fault.trim_end());
    // Errors point at their column, which needs letters of one width.
    let galley = painter.layout(text, FontId::monospace(2.1 * unit), CREAM, screen.width() - 10.0 * unit);
    let area = egui::Rect::from_min_size(screen.min + egui::Vec2::splat(5.0 * unit), galley.size());
    let edge = egui::Stroke::new(0.3 * unit, Color32::from_rgb(230, 80, 60));
    painter.rect(area.expand(2.0 * unit), unit, INK.gamma_multiply(0.9), edge, egui::StrokeKind::Inside);
    painter.galley(area.min, galley, CREAM);
    Ok(())
}
