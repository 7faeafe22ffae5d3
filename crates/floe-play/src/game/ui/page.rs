//! Text and veils, in the game's style.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, pos2, text::LayoutJob};

pub const CREAM: Color32 = Color32::from_rgb(255, 244, 220);
pub const GOLD: Color32 = Color32::from_rgb(255, 200, 100);
pub const INK: Color32 = Color32::from_rgb(6, 12, 24);

/// The screen, measured in hundredths of its height.
pub struct Page {
    pub painter: egui::Painter,
    pub screen: egui::Rect,
    pub unit: f32,
}

impl Page {
    pub fn new(context: &egui::Context) -> Self {
        let screen = context.viewport_rect();
        let unit = screen.height().min(screen.width() * 0.625) / 100.0;
        Self { painter: context.layer_painter(egui::LayerId::background()), screen, unit }
    }

    /// The middle of the line that is `down` hundredths from the top.
    pub fn line(&self, down: f32) -> Pos2 {
        pos2(self.screen.center().x, self.screen.height() * down / 100.0)
    }

    pub fn veil(&self, opacity: f32) {
        if opacity > 0.0 {
            self.painter.rect_filled(self.screen, 0.0, INK.gamma_multiply(opacity.min(1.0)));
        }
    }

    /// Darkens the sky, so that a heading can be read against it.
    pub fn shade_top(&self, down: f32, opacity: f32) {
        let mut mesh = egui::Mesh::default();
        for (y, color) in [(0.0, INK.gamma_multiply(opacity)), (self.line(down).y, Color32::TRANSPARENT)] {
            mesh.colored_vertex(pos2(self.screen.left(), y), color);
            mesh.colored_vertex(pos2(self.screen.right(), y), color);
        }
        mesh.indices = vec![0, 1, 2, 1, 3, 2];
        self.painter.add(mesh);
    }

    /// Centred text with a shadow. `tracking` is the extra room between letters, as a share of `size`.
    pub fn text(&self, at: Pos2, text: &str, size: f32, tracking: f32, color: Color32) -> egui::Rect {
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
    pub fn plaque(&self, at: Pos2, text: &str, size: f32, color: Color32) {
        let plate = self.painter.add(egui::Shape::Noop);
        let area = self.text(at, text, size, 0.02, color).expand2(egui::vec2(0.75, 0.3) * size * self.unit);
        self.painter.set(plate, egui::Shape::rect_filled(area, area.height() / 2.0, INK.gamma_multiply(0.6)));
    }

    /// Wide capitals over a rule with a snowflake in it.
    pub fn heading(&self, down: f32, text: &str, size: f32, opacity: f32) {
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
