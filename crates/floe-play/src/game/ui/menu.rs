//! The title, the pause menu and the ending.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{EguiContexts, egui};

use super::page::{CREAM, GOLD, INK, Page};
use crate::{
    game::progress::{Campaign, Jump, Phase},
    quality::Quality,
};

#[derive(Clone, Copy)]
enum Choice {
    Resume,
    Go(Jump),
    ChangeQuality,
    Title,
    Quit,
}

/// What a menu can change.
#[derive(SystemParam)]
pub struct Game<'w> {
    campaign: ResMut<'w, Campaign>,
    quality: ResMut<'w, Quality>,
    next: ResMut<'w, NextState<Phase>>,
    exit: MessageWriter<'w, AppExit>,
}

impl Game<'_> {
    fn choices(&self, phase: Phase) -> Vec<(String, Choice)> {
        let quality = (format!("Quality: {:?}", *self.quality), Choice::ChangeQuality);
        let mut choices = match phase {
            Phase::Paused => vec![
                ("Resume".into(), Choice::Resume),
                ("Back to the checkpoint".into(), Choice::Go(Jump::Checkpoint)),
                ("Start the level again".into(), Choice::Go(Jump::Level(self.campaign.current))),
                (format!("{}  (starts the level again)", quality.0), quality.1),
                ("Title".into(), Choice::Title),
            ],
            Phase::Ending => vec![("Title".into(), Choice::Title)],
            _ => {
                let levels = self.campaign.levels.iter().enumerate();
                levels
                    .map(|(index, level)| (level.name.clone(), Choice::Go(Jump::Level(index))))
                    .chain([quality])
                    .collect()
            }
        };
        // A page is closed by its browser.
        choices.extend((!cfg!(target_arch = "wasm32")).then(|| ("Quit".into(), Choice::Quit)));
        choices
    }

    fn choose(&mut self, choice: Choice) {
        match choice {
            Choice::Resume => self.next.set(Phase::Playing),
            Choice::Go(jump) => {
                self.campaign.jump = Some(jump);
                self.next.set(Phase::Playing);
            }
            Choice::ChangeQuality => {
                *self.quality =
                    if *self.quality == Quality::Low { Quality::High } else { self.quality.lower() };
                self.campaign.adapts = false;
                self.campaign.jump = Some(Jump::Level(self.campaign.current));
            }
            Choice::Title => {
                self.campaign.jump = Some(Jump::Level(0));
                self.next.set(Phase::Title);
            }
            Choice::Quit => _ = self.exit.write(AppExit::Success),
        }
    }
}

pub fn draw(
    mut contexts: EguiContexts,
    phase: Res<State<Phase>>,
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    mut game: Game,
    mut selected: Local<usize>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let page = Page::new(context);
    let (heading, size, motto, veil) = match phase.get() {
        Phase::Paused => ("Paused", 7.0, "", 0.65),
        Phase::Ending => {
            ("The End", 9.0, "The wells are full, the lamps are lit, and spring can come.", 0.55)
        }
        _ => ("Floe", 17.0, "A tale of water, frost and fire", 0.2),
    };
    page.veil(veil);
    page.shade_top(55.0, 0.6);
    page.heading(20.0, heading, size, 1.0);
    page.text(page.line(37.0), motto, 3.2, 0.1, CREAM);

    let choices = game.choices(*phase.get());
    let up = keys.any_just_pressed([KeyCode::ArrowUp, KeyCode::KeyW]);
    let down = keys.any_just_pressed([KeyCode::ArrowDown, KeyCode::KeyS]);
    let before = if phase.is_changed() { 0 } else { *selected };
    *selected = (before + choices.len() + usize::from(down) - usize::from(up)) % choices.len();
    let (pointer, moved) =
        context.input(|input| (input.pointer.hover_pos(), input.pointer.delta() != egui::Vec2::ZERO));
    let mut confirmed = keys.any_just_pressed([KeyCode::Enter, KeyCode::Space]);
    let pitch = (49.0 / choices.len() as f32).min(6.5);
    let ends = [page.line(44.0), page.line(47.5 + pitch * choices.len() as f32)];
    let panel = egui::Rect::from_two_pos(ends[0], ends[1]).expand2(egui::Vec2::X * 29.0 * page.unit);
    page.painter.rect_filled(panel, 3.0 * page.unit, INK.gamma_multiply(0.55));
    for (index, (label, _)) in choices.iter().enumerate() {
        let at = page.line(49.0 + pitch * index as f32);
        if index == *selected {
            page.plaque(at, label, 3.4, GOLD);
        } else {
            page.text(at, label, 3.4, 0.02, CREAM);
        }
        let row = egui::Rect::from_center_size(at, egui::vec2(60.0, pitch - 0.5) * page.unit);
        let clicked = mouse.just_pressed(MouseButton::Left);
        if (moved || clicked) && pointer.is_some_and(|pointer| row.contains(pointer)) {
            *selected = index;
            confirmed |= clicked;
        }
    }
    if confirmed {
        game.choose(choices[*selected].1);
    }
    Ok(())
}
