//! The panel of settings, the bar of tools and keys, and the notices.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Align2, CollapsingHeader, Color32, RichText, Ui},
};
use bevy_floe::prelude::*;
use floe_scene::BuiltIn;

use super::{
    Action, Hand, Notices, Tool, Turn, detail,
    keys::{ACTIONS, OTHER_KEYS},
    liquids, props,
    scene::OpenScene,
    sliders::{self, ratio_slider},
    times::{self, Times},
};

/// In points.
const PANEL_WIDTH: f32 = 280.0;
const BAR_HEIGHT: f32 = 72.0;
const MARGIN: f32 = 8.0;

/// How much of the window's left and bottom the overlay takes.
pub const COVERED: Vec2 = vec2(PANEL_WIDTH + 3.0 * MARGIN, BAR_HEIGHT);

pub fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default())
        .init_resource::<Overlay>()
        .init_resource::<Times>()
        .add_systems(Update, (times::measure, liquids::follow_numbers).in_set(Turn::Show))
        .add_systems(EguiPrimaryContextPass, draw);
}

#[derive(Resource, Default)]
pub struct Overlay {
    pub is_hidden: bool,
    /// Whether this frame is for a screenshot.
    pub is_shooting: bool,
}

impl Overlay {
    pub fn is_drawn(&self) -> bool {
        !self.is_hidden && !self.is_shooting
    }
}

#[derive(SystemParam)]
struct Panel<'w, 's> {
    actions: MessageWriter<'w, Action>,
    open: Res<'w, OpenScene>,
    floe: ResMut<'w, Floe>,
    settings: ResMut<'w, WaterSettings>,
    look: ResMut<'w, WaterLook>,
    hand: ResMut<'w, Hand>,
    time: ResMut<'w, Time<Virtual>>,
    times: ResMut<'w, Times>,
    notices: ResMut<'w, Notices>,
    /// A spacing takes effect only when its slider is let go, as the scene then starts over.
    spacing: Local<'s, Option<f32>>,
}

fn draw(mut contexts: EguiContexts, overlay: Res<Overlay>, mut panel: Panel) -> Result {
    let context = contexts.ctx_mut()?;
    context.all_styles_mut(|style| {
        (style.spacing.slider_width, style.spacing.interact_size.x) = (96.0, 52.0);
        (style.visuals.override_text_color, style.interaction.selectable_labels) =
            (Some(Color32::from_gray(220)), false);
    });
    let screen = context.content_rect();
    if overlay.is_drawn() {
        plate(context, "panel", Align2::LEFT_TOP, |ui| {
            ui.set_width(PANEL_WIDTH);
            let height = screen.height() - BAR_HEIGHT - 5.0 * MARGIN;
            egui::ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| panel.sections(ui));
        });
        plate(context, "bar", Align2::LEFT_BOTTOM, |ui| {
            ui.set_width(screen.width() - 4.0 * MARGIN);
            panel.bar(ui);
        });
    }
    if !overlay.is_shooting && (panel.notices.fault.is_some() || panel.notices.news().is_some()) {
        plate(context, "notice", Align2::RIGHT_TOP, |ui| {
            ui.set_max_width((screen.width() - PANEL_WIDTH - 8.0 * MARGIN).clamp(100.0, 640.0));
            panel.notice(ui);
        });
    }
    Ok(())
}

fn plate(context: &egui::Context, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new()
        .fill(Color32::from_rgba_unmultiplied(16, 21, 30, 235))
        .corner_radius(6)
        .inner_margin(MARGIN);
    let area = egui::Area::new(egui::Id::new(name)).anchor(corner, -MARGIN * corner.to_sign()).fade_in(false);
    area.show(context, |ui| frame.show(ui, contents));
}

fn section(ui: &mut Ui, name: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) -> bool {
    let header = CollapsingHeader::new(RichText::new(name).strong()).default_open(is_open);
    header.show_unindented(ui, contents).body_returned.is_some()
}

/// Editing a preset brings it into the world.
fn chosen_liquid(
    ui: &mut Ui,
    choice: Option<&str>,
    settings: &mut WaterSettings,
    look: &mut WaterLook,
) -> Result<(), String> {
    let before = (liquids::properties(settings, choice), liquids::material(look, settings, choice));
    let (mut liquid, mut material) = before.clone();
    section(ui, "Liquid", false, |ui| {
        sliders::liquid(ui, &mut liquid);
        if let Some(number) = liquids::number(settings, choice) {
            sliders::mixing(ui, settings, number);
        }
    });
    section(ui, "Look", false, |ui| sliders::material(ui, &mut material));
    if liquid != before.0 {
        let number = liquids::bring_in(settings, choice)?;
        liquids::set_properties(settings, number, liquid);
    }
    if material != before.1 {
        look.set_material(liquids::bring_in(settings, choice)? as u8, material);
    }
    Ok(())
}

impl Panel<'_, '_> {
    fn sections(&mut self, ui: &mut Ui) {
        self.scene(ui);
        section(ui, "Tool", true, |ui| {
            let spacing = self.floe.world().spacing();
            ui.add(ratio_slider(&mut self.hand.radius, spacing..=20.0 * spacing).text("Radius, m"));
            ui.add(ratio_slider(&mut self.hand.crate_density, 50.0..=8000.0).text("Crates, kg/m³"));
            ui.horizontal_wrapped(|ui| {
                for (choice, name) in liquids::choices(&self.settings) {
                    ui.selectable_value(&mut self.hand.liquid, choice, name);
                }
            });
            ui.checkbox(&mut self.hand.drains_only_liquid, "Drain only this liquid");
        });
        if !self.floe.world().program().is_empty() {
            section(ui, "Stages", true, |ui| {
                if let Err(fault) = sliders::program(ui, self.floe.world_mut()) {
                    self.notices.complain(fault);
                }
            });
        }
        // Copies, so that the resources count as changed only when they are.
        let (mut settings, mut look) = (self.settings.clone(), self.look.clone());
        section(ui, "View", true, |ui| {
            sliders::view(ui, &mut look);
            sliders::quality(ui, &mut look);
        });
        if let Err(fault) = chosen_liquid(ui, self.hand.liquid.as_deref(), &mut settings, &mut look) {
            self.notices.complain(fault);
        }
        section(ui, "World", false, |ui| sliders::world(ui, &mut settings));
        self.settings.set_if_neq(settings);
        self.look.set_if_neq(look);
        self.times.is_wanted = section(ui, "Times per stage", false, |ui| self.stage_times(ui));
    }

    fn scene(&mut self, ui: &mut Ui) {
        let name = RichText::new(self.open.source.name()).heading();
        egui::ComboBox::from_id_salt("scene")
            .width(PANEL_WIDTH - MARGIN)
            .height(480.0)
            .selected_text(name)
            .show_ui(ui, |ui| {
                for scene in BuiltIn::ALL {
                    if ui.selectable_label(false, scene.name()).on_hover_text(scene.about()).clicked() {
                        self.actions.write(Action::Open(scene.name().into()));
                    }
                }
                ui.weak("Or drop a scene file on the window.");
            });
        let (world, Times { frame_ms, pace, .. }) = (self.floe.world(), &*self.times);
        let (report, backend) = (world.report(), if self.floe.is_on_gpu() { "GPU" } else { "CPU" });
        ui.label(format!("{} particles on the {backend}", report.particles()));
        ui.label(format!("{} frozen, {} boiled away", report.frozen(), report.evaporated()));
        ui.label(format!(
            "Tick {}, {} substeps, {:.1}% compression",
            world.tick(),
            report.substeps(),
            100.0 * report.compression()
        ));
        ui.label(match self.time.is_paused() {
            true => "Paused".into(),
            false => format!("{frame_ms:.1} ms a frame, {pace:.2}× real time"),
        });
        if report.emitters_paused() {
            ui.colored_label(Color32::YELLOW, "The world is full: no more can be poured.");
        }

        let (own, mut spacing) = (self.open.source.scene.spacing(), self.spacing.unwrap_or(world.spacing()));
        let moved = ui.add(
            ratio_slider(&mut spacing, (own / 3.0).max(0.001)..=(own * 3.0).min(10.0)).text("Spacing, m"),
        );
        *self.spacing = (moved.changed() || self.spacing.is_some()).then_some(spacing);
        if !moved.is_pointer_button_down_on() && !moved.has_focus() {
            self.actions
                .write_batch(self.spacing.take().map(|spacing| Action::Respace(detail::rounded(spacing))));
        }
        let mut speed = self.time.relative_speed();
        if ui.add(ratio_slider(&mut speed, 0.05..=1.0).text("Slow motion")).changed() {
            self.time.set_relative_speed(speed);
        }
    }

    fn stage_times(&self, ui: &mut Ui) {
        let stages = &self.times.stages;
        if stages.is_empty() {
            ui.label("None yet. A GPU needs timestamp queries.");
            return;
        }
        let all: f32 = stages.iter().map(|(_, ms)| ms).sum();
        egui::Grid::new("times").min_row_height(0.0).show(ui, |ui| {
            for &(name, ms) in stages.iter().chain([&("A tick", all)]) {
                ui.label(name);
                ui.monospace(format!("{ms:7.3} ms"));
                ui.add(
                    egui::ProgressBar::new(ms / all.max(1e-9))
                        .desired_width(90.0)
                        .desired_height(6.0)
                        .corner_radius(0),
                );
                ui.end_row();
            }
        });
    }

    fn bar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for (number, tool) in (1..).zip(Tool::ALL) {
                let colour = if tool == self.hand.tool { Srgba::WHITE } else { props::colour(tool) };
                let [red, green, blue] = colour.to_u8_array_no_alpha();
                let name = RichText::new(format!("{number}  {tool:?}"))
                    .size(15.0)
                    .color(Color32::from_rgb(red, green, blue));
                ui.selectable_value(&mut self.hand.tool, tool, name);
            }
            ui.add_space(2.0 * MARGIN);
            for (_, key, name, action) in ACTIONS {
                let name = if action == Action::Pause && self.time.is_paused() { "Play" } else { name };
                if ui.button(format!("{key}: {name}")).clicked() {
                    self.actions.write(action);
                }
            }
        });
        ui.label(OTHER_KEYS);
    }

    fn notice(&mut self, ui: &mut Ui) {
        if let Some(fault) = &self.notices.fault {
            ui.label(RichText::new(fault).monospace().color(Color32::from_rgb(255, 150, 140)));
            if ui.button("Dismiss").clicked() {
                self.notices.fault = None;
            }
        } else if let Some(news) = self.notices.news() {
            ui.add(egui::Label::new(news).extend());
        }
    }
}
