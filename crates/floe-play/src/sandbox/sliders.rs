//! A widget for each setting of the world, of a liquid and its look, and a program's parameters.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, DragValue, Slider, SliderClamping, Ui};
use floe::{Liquid, Settings, World};
use floe_render::{Look, Material, ParticleColor, Quality, SolidLook, Style, View};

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

pub fn liquid(ui: &mut Ui, liquid: &mut Liquid) {
    for (value, range, name) in [
        (&mut liquid.density, 10.0..=20_000.0, "Density, kg/m³"),
        (&mut liquid.viscosity, 0.0..=1000.0, "Viscosity, Pa s"),
        (&mut liquid.surface_tension, 0.0..=1000.0, "Tension, N/m"),
        (&mut liquid.wall_friction, 0.0..=1.0, "Wall friction"),
    ] {
        ui.add(ratio_slider(value, range).text(name));
    }
    ui.add(slider(&mut liquid.cohesion, 0.0..=10.0).text("Cohesion"));
    ui.add(slider(&mut liquid.wall_bounce, 0.0..=1.0).text("Wall bounce"));

    // The boiling point must lie a degree or more above the freezing point, so each pushes the other along.
    if ui.add(slider(&mut liquid.freezing_point, -200.0..=1500.0).text("Freezes at, °C")).changed() {
        liquid.boiling_point = liquid.boiling_point.max(liquid.freezing_point + 1.0);
    }
    let mut boils = Some(liquid.boiling_point).filter(|celsius| celsius.is_finite());
    optional(ui, &mut boils, (liquid.freezing_point + 100.0, -190.0..=3000.0), "Boils at, °C");
    liquid.boiling_point = boils.unwrap_or(f32::INFINITY);
    if liquid.boiling_point < liquid.freezing_point + 1.0 {
        liquid.freezing_point = (liquid.boiling_point - 1.0).floor();
    }
    let usual = match 10.0_f32 {
        usual if usual <= liquid.freezing_point => liquid.freezing_point + usual,
        usual if usual >= liquid.boiling_point => liquid.boiling_point - usual,
        usual => usual,
    };
    optional(ui, &mut liquid.temperature, (usual, -200.0..=3000.0), "Poured at, °C");
    for (value, range, name) in [
        (&mut liquid.conduction, 0.0..=1.0, "Conduction, m²/s"),
        (&mut liquid.heat_capacity, 100.0..=1e5, "Warms, J/(kg K)"),
        (&mut liquid.heat_of_fusion, 1e3..=1e7, "Melts, J/kg"),
        (&mut liquid.heat_of_vaporisation, 1e3..=1e8, "Boils, J/kg"),
        (&mut liquid.ice_density, 10.0..=20_000.0, "Solid, kg/m³"),
        (&mut liquid.ice_strength, 1e3..=1e9, "Solid breaks, Pa"),
    ] {
        ui.add(ratio_slider(value, range).text(name));
    }
}

/// Which of the others the liquid of this number mixes with.
pub fn mixing(ui: &mut Ui, settings: &mut Settings, number: usize) {
    let names = Vec::from_iter(settings.liquid_names().map(String::from));
    for other in (0..names.len()).filter(|&other| other != number && names[other] != names[number]) {
        // Either of two may name the other, but the main one has no list.
        let pairs = [(number.max(other), number.min(other)), (number.min(other), number.max(other))];
        let lists =
            || pairs.into_iter().filter_map(|(own, named)| Some((own.checked_sub(1)?, &names[named])));
        let mut mixes = lists().any(|(own, name)| settings.liquids[own].mixes_with.contains(name));
        if ui.checkbox(&mut mixes, format!("Mixes with {}", names[other])).changed() {
            for (own, name) in lists() {
                let list = &mut settings.liquids[own].mixes_with;
                list.retain(|it| it != name);
                list.extend(mixes.then(|| name.clone()));
            }
        }
    }
}

pub fn world(ui: &mut Ui, settings: &mut Settings) {
    for (axis, name) in ["Gravity x, m/s²", "Gravity y", "Gravity z"].into_iter().enumerate() {
        ui.add(slider(&mut settings.gravity[axis], -30.0..=30.0).text(name));
    }
    optional(ui, &mut settings.air_temperature, (20.0, -100.0..=100.0), "Air, °C");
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

pub fn quality(ui: &mut Ui, look: &mut Look) {
    choice(
        ui,
        &mut look.quality,
        &[
            (Quality::Low, "Low"),
            (Quality::Medium, "Medium"),
            (Quality::High, "High"),
            (Quality::Ultra, "Ultra"),
        ],
    );
    choice(ui, &mut look.style, &[(Style::Realistic, "Realistic"), (Style::Toon, "Toon")]);
}

pub fn material(ui: &mut Ui, material: &mut Material) {
    let presets = Material::PRESETS.iter().filter(|(name, _)| *name != "clear");
    choice(ui, material, &Vec::from_iter(presets.map(|&(name, preset)| (preset, name))));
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
    ui.horizontal(|ui| {
        // The picker rounds what it is given, which must not count as an edit.
        let mut color = material.color.to_array();
        if ui.color_edit_button_rgb(&mut color).changed() {
            material.color = Vec3::from(color).clamp(Vec3::ZERO, Vec3::ONE);
        }
        ui.checkbox(&mut material.opaque, "Opaque");
    });
    ui.add(slider(&mut material.metallic, 0.0..=1.0).text("Metallic"));
    ui.add(slider(&mut material.glow, 0.0..=20.0).text("Glow"));
    let solids = [SolidLook::Ice, SolidLook::Stone, SolidLook::Wax, SolidLook::Metal];
    choice(
        ui,
        &mut material.solid,
        &Vec::from_iter(solids.into_iter().zip(["Sets to ice", "stone", "wax", "metal"])),
    );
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
            format!("`{stage}` has yielded NaN, an unknown liquid or too many particles {count} times"),
        );
    }
    Ok(())
}
