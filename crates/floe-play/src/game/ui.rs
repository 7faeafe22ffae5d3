//! The title, the menus, the hints and the ending.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, FontId, Pos2, pos2, text::LayoutJob},
};

use super::{
    hero::Hero,
    level::Level,
    machines::{Drives, is_within_reach},
    progress::{Attempt, Campaign, FAREWELL, Jump, Phase},
};
use crate::quality::Quality;

const CREAM: Color32 = Color32::from_rgb(255, 244, 220);
const GOLD: Color32 = Color32::from_rgb(255, 200, 100);
const INK: Color32 = Color32::from_rgb(6, 12, 24);
const KEYS: &str = "A D  run     Space  jump     E  pull     Left mouse  frost     Right mouse  fire     R  retry     Esc  pause";

pub fn plugin(app: &mut App) {
    let playing = in_state(Phase::Playing).or_else(in_state(Phase::Leaving));
    app.add_plugins(EguiPlugin::default())
        .add_systems(EguiPrimaryContextPass, (overlay.run_if(playing.clone()), menu.run_if(not(playing))));
}

/// The screen, measured in hundredths of its height.
struct Page {
    painter: egui::Painter,
    screen: egui::Rect,
    unit: f32,
}

impl Page {
    fn new(context: &egui::Context) -> Self {
        let screen = context.viewport_rect();
        let unit = screen.height().min(screen.width() * 0.625) / 100.0;
        Self { painter: context.layer_painter(egui::LayerId::background()), screen, unit }
    }

    /// The middle of the line that is `down` hundredths from the top.
    fn line(&self, down: f32) -> Pos2 {
        pos2(self.screen.center().x, self.screen.height() * down / 100.0)
    }

    fn veil(&self, opacity: f32) {
        if opacity > 0.0 {
            self.painter.rect_filled(self.screen, 0.0, INK.gamma_multiply(opacity.min(1.0)));
        }
    }

    /// Darkens the sky, so that a heading can be read against it.
    fn shade_top(&self, down: f32, opacity: f32) {
        let mut mesh = egui::Mesh::default();
        for (y, color) in [(0.0, INK.gamma_multiply(opacity)), (self.line(down).y, Color32::TRANSPARENT)] {
            mesh.colored_vertex(pos2(self.screen.left(), y), color);
            mesh.colored_vertex(pos2(self.screen.right(), y), color);
        }
        mesh.indices = vec![0, 1, 2, 1, 3, 2];
        self.painter.add(mesh);
    }

    /// Centred text with a shadow. `tracking` is the extra room between letters, as a share of `size`.
    fn text(&self, at: Pos2, text: &str, size: f32, tracking: f32, color: Color32) -> egui::Rect {
        let format = egui::TextFormat {
            font_id: FontId::proportional(size * self.unit),
            extra_letter_spacing: tracking * size * self.unit,
            color,
            ..default()
        };
        let galley = self.painter.layout_job(LayoutJob::single_section(text.into(), format));
        let area = Align2::CENTER_CENTER.anchor_size(at, galley.size());
        let shadow = INK.gamma_multiply(f32::from(color.a()) / 300.0);
        self.painter.galley_with_override_text_color(
            area.min + egui::Vec2::splat(0.16 * self.unit),
            galley.clone(),
            shadow,
        );
        self.painter.galley(area.min, galley, color);
        area
    }

    /// Text on a dark, rounded plate.
    fn plaque(&self, at: Pos2, text: &str, size: f32, color: Color32) {
        let plate = self.painter.add(egui::Shape::Noop);
        let area = self.text(at, text, size, 0.02, color).expand2(egui::vec2(0.75, 0.3) * size * self.unit);
        self.painter.set(plate, egui::Shape::rect_filled(area, area.height() / 2.0, INK.gamma_multiply(0.6)));
    }

    /// Wide capitals over a rule with a snowflake in it.
    fn heading(&self, down: f32, text: &str, size: f32, opacity: f32) {
        let area =
            self.text(self.line(down), &text.to_uppercase(), size, 0.22, CREAM.gamma_multiply(opacity));
        let (centre, unit) = (area.center_bottom() + egui::Vec2::Y * self.unit * 1.6, self.unit);
        let stroke = egui::Stroke::new((0.16 * unit).max(1.0), GOLD.gamma_multiply(opacity));
        for side in [-1.0, 1.0] {
            let along = |distance: f32| centre + egui::Vec2::X * side * distance;
            self.painter.line_segment([along(2.6 * unit), along(area.width() / 2.0)], stroke);
        }
        for arm in 0..3 {
            let out = egui::Vec2::angled((arm as f32 + 0.5) * std::f32::consts::FRAC_PI_3) * 1.3 * unit;
            self.painter.line_segment([centre - out, centre + out], stroke);
        }
    }
}

fn overlay(
    mut contexts: EguiContexts,
    (level, attempt, drives): (Res<Level>, Res<Attempt>, Res<Drives>),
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
    let hint = level.hints.iter().rfind(|hint| {
        hint.past.is_none_or(|x| hero.feet.x > x) && hint.after.as_deref().is_none_or(is_worked)
    });
    if let Some(hint) = hint {
        page.plaque(page.line(91.5), &hint.text, 2.7, CREAM);
    }
    page.text(page.line(97.3), KEYS, 1.8, 0.03, CREAM.gamma_multiply(0.7));
    for lever in
        level.levers.iter().filter(|lever| is_within_reach(&hero, *lever.at) && !is_worked(&lever.name))
    {
        if let Ok(at) = camera.0.world_to_viewport(camera.1, lever.at.extend(0.0) + Vec3::Y * 1.45) {
            page.plaque(pos2(at.x, at.y), "E", 3.0, GOLD);
        }
    }
    page.veil((1.0 - attempt.life * 4.0).max(attempt.leaving / FAREWELL));
    Ok(())
}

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
struct Game<'w> {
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
        choices.push(("Quit".into(), Choice::Quit));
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

fn menu(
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
        Phase::Ending => ("The End", 9.0, "The mill turns, the wells are full, and spring can come.", 0.55),
        _ => ("Floe", 17.0, "A tale of water and frost", 0.2),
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
    let ends = [page.line(44.0), page.line(47.5 + 6.5 * choices.len() as f32)];
    let panel = egui::Rect::from_two_pos(ends[0], ends[1]).expand2(egui::Vec2::X * 29.0 * page.unit);
    page.painter.rect_filled(panel, 3.0 * page.unit, INK.gamma_multiply(0.55));
    for (index, (label, _)) in choices.iter().enumerate() {
        let at = page.line(49.0 + 6.5 * index as f32);
        if index == *selected {
            page.plaque(at, label, 3.4, GOLD);
        } else {
            page.text(at, label, 3.4, 0.02, CREAM);
        }
        let row = egui::Rect::from_center_size(at, egui::vec2(60.0, 6.0) * page.unit);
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
