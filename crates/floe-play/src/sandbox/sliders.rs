//! A widget for each setting of the liquid, its look, and a program's parameters.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, DragValue, Slider, SliderClamping, Ui};
use floe::{Settings, World};
use floe_render::{Look, Material, ParticleColor, Quality, View};

pub const VIEWS: [(View, &str); 6] = [
    (View::Surface, "Surface"),
    (View::Particles, "Particles"),
    (View::Sprites, "Sprites"),
    (View::Depth, "Depth"),
    (View::Thickness, "Thickness"),
    (View::Normals, "Normals"),
];

/// A scene's own value may lie outside the range, and is left there until the slider is touched.
pub fn slider(value: &mut f32, range: RangeInclusive<f32>) -> Slider<'_> {
    let digits = |value: f64, _| match value.abs() {
        0.0 | 1e-3..1e5 => format!("{value:.2e}").parse::<f64>().unwrap_or(value).to_string(),
        _ => format!("{value:.1e}"),
    };
    Slider::new(value, range).clamping(SliderClamping::Edits).custom_formatter(digits)
}

pub fn ratio_slider(value: &mut f32, range: RangeInclusive<f32>) -> Slider<'_> {
    slider(value, range).logarithmic(true).smallest_positive(1e-5)
}

fn optional(ui: &mut Ui, value: &mut Option<f32>, (first, range): (f32, RangeInclusive<f32>), name: &str) {
    ui.horizontal(|ui| {
        let (mut number, mut is_on) = (value.unwrap_or(first), value.is_some());
        ui.add_enabled(is_on, slider(&mut number, range));
        ui.checkbox(&mut is_on, name);
        *value = is_on.then_some(number);
    });
}

pub fn liquid(ui: &mut Ui, settings: &mut Settings) {
    for (axis, name) in ["Gravity x, m/s²", "Gravity y", "Gravity z"].into_iter().enumerate() {
        ui.add(slider(&mut settings.gravity[axis], -30.0..=30.0).text(name));
    }
    for (value, range, name) in [
        (&mut settings.density, 10.0..=20_000.0, "Density, kg/m³"),
        (&mut settings.viscosity, 0.0..=1000.0, "Viscosity, Pa s"),
        (&mut settings.surface_tension, 0.0..=1000.0, "Tension, N/m"),
        (&mut settings.wall_friction, 0.0..=1.0, "Wall friction"),
    ] {
        ui.add(ratio_slider(value, range).text(name));
    }
    ui.add(slider(&mut settings.cohesion, 0.0..=10.0).text("Cohesion"));
    ui.add(slider(&mut settings.wall_bounce, 0.0..=1.0).text("Wall bounce"));
    ui.add(ratio_slider(&mut settings.ice_density, 10.0..=20_000.0).text("Ice, kg/m³"));
    ui.add(ratio_slider(&mut settings.conduction, 0.0..=1.0).text("Conduction, m²/s"));
    optional(ui, &mut settings.air_temperature, (20.0, -100.0..=100.0), "Air, °C");
}

pub fn solver(ui: &mut Ui, settings: &mut Settings) {
    ui.add(ratio_slider(&mut settings.compression, 0.001..=0.1).text("Compression"));
    ui.add(ratio_slider(&mut settings.max_speed, 0.1..=1000.0).text("Top speed, m/s"));
    ui.add(ratio_slider(&mut settings.max_acceleration, 1.0..=1e9).text("Top push, m/s²"));
    optional(ui, &mut settings.kill_height, (-1.0, -50.0..=10.0), "Kill height, m");
    ui.checkbox(&mut settings.coarse_pressure, "Coarse pressure");
    ui.checkbox(&mut settings.sleep, "Sleep at rest");
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut settings.layers).hexadecimal(8, false, true));
        ui.label("Layers that the water meets");
    });
}

fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) {
    ui.horizontal_wrapped(|ui| {
        for &(choice, name) in choices {
            ui.selectable_value(value, choice, name);
        }
    });
}

pub fn view(ui: &mut Ui, look: &mut Look) {
    choice(ui, &mut look.view, &VIEWS);
    if matches!(look.view, View::Particles | View::Sprites) {
        let density = ParticleColor::Density { low: 0.95, high: 1.05 };
        let temperature = ParticleColor::Temperature { low: -20.0, high: 40.0 };
        choice(
            ui,
            &mut look.particle_color,
            &[(default(), "By speed"), (density, "Density"), (temperature, "Temperature")],
        );
    }
}

pub fn look(ui: &mut Ui, look: &mut Look) {
    choice(
        ui,
        &mut look.quality,
        &[(Quality::Low, "Low"), (Quality::Medium, "Medium"), (Quality::High, "High quality")],
    );
    let material = &mut look.material;
    let presets = [Material::CLEAR, Material::SEA, Material::MURKY, Material::SLIME, Material::HONEY];
    choice(
        ui,
        material,
        &Vec::from_iter(presets.into_iter().zip(["Clear", "Sea", "Murky", "Slime", "Honey"])),
    );
    for (colour, name) in [(&mut material.absorption, "Absorbs"), (&mut material.scattering, "Scatters")] {
        for (part, hue) in ["red, 1/m", "green", "blue"].into_iter().enumerate() {
            ui.add(
                ratio_slider(&mut colour[part], 0.0..=50.0)
                    .smallest_positive(0.01)
                    .text(format!("{name} {hue}")),
            );
        }
    }
    ui.add(slider(&mut material.refractive_index, 1.0..=3.0).text("Refractive index"));
    ui.add(slider(&mut material.roughness, 0.0..=1.0).text("Roughness"));
    ui.add(slider(&mut material.ripples, 0.0..=4.0).text("Ripples"));
    ui.add(slider(&mut material.foam, 0.0..=4.0).text("Foam"));
    ui.add(slider(&mut material.dye, 0.0..=100.0).text("Dye, 1/m"));
}

/// Also shows the program's totals and faults.
pub fn program(ui: &mut Ui, world: &mut World) -> floe::Result<()> {
    let parameters: Vec<_> = world.program().parameters().cloned().collect();
    for parameter in parameters {
        let (name, initial) = (parameter.name(), parameter.initial());
        let largest = initial.iter().fold(0.25, |largest, number| number.abs().max(largest));
        let range = parameter.range().unwrap_or(-4.0 * largest..=4.0 * largest);
        let mut value = world.parameter(name).unwrap_or(initial).to_vec();
        let mut is_changed = false;
        for (number, part) in value.iter_mut().zip([".x", ".y", ".z", ".w"]) {
            let label = format!("{name}{}", if initial.len() > 1 { part } else { "" });
            is_changed |= ui.add(slider(number, range.clone()).text(label)).changed();
        }
        if is_changed {
            world.set_parameter(name, value)?;
        }
    }
    for name in world.program().totals() {
        let numbers: Vec<_> =
            world.total(name).unwrap_or_default().iter().map(|number| format!("{number:.3}")).collect();
        ui.label(format!("{name} = {}", numbers.join(", ")));
    }
    for (stage, count) in world.stage_faults() {
        ui.colored_label(
            egui::Color32::LIGHT_RED,
            format!("`{stage}` has yielded NaN or infinity {count} times"),
        );
    }
    Ok(())
}
