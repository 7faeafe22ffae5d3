//! The liquid that the hand has chosen: one of the world's, or a preset that joins them when it is first used.

use bevy::prelude::*;
use bevy_floe::prelude::*;
use floe::{MAX_LIQUIDS, Settings};
use floe_render::Material;

use super::{Hand, Turn, scene::OpenScene};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drop_unknown.in_set(Turn::Listen));
}

/// What there is to choose from, each with its label. `None` is the main liquid.
pub fn choices(settings: &Settings) -> Vec<(Option<String>, String)> {
    let water = Liquid::water();
    let is_water = (settings.density, settings.viscosity, settings.freezing_point)
        == (water.density, water.viscosity, water.freezing_point)
        && settings.liquids.iter().all(|own| own.name != water.name);
    let presets = Liquid::PRESETS.into_iter().filter(|&name| !(is_water && name == water.name));
    let own = settings.liquid_names().skip(1).filter(|name| !Liquid::PRESETS.contains(name));
    let others = presets.chain(own).map(|name| (Some(name.into()), name.into()));
    [(None, if is_water { "water" } else { "main" }.into())].into_iter().chain(others).collect()
}

/// `None` for a preset that has not been used.
pub fn number(settings: &Settings, choice: Option<&str>) -> Option<usize> {
    choice.map_or(Some(0), |name| Some(settings.liquids.iter().position(|own| own.name == name)? + 1))
}

/// Adds a preset to the settings if they lack it. That waits until now, as a world of one liquid is faster.
pub fn bring_in(settings: &mut WaterSettings, choice: Option<&str>) -> Result<usize, String> {
    if let Some(number) = number(settings, choice) {
        return Ok(number);
    }
    let name = choice.unwrap_or_default();
    let preset = Liquid::preset(name).ok_or_else(|| format!("there is no liquid `{name}`"))?;
    if settings.liquids.len() + 1 >= MAX_LIQUIDS {
        return Err(format!("there is no room for {name}: a world holds {MAX_LIQUIDS} liquids"));
    }
    Ok(settings.add_liquid(preset).into())
}

pub fn properties(settings: &Settings, choice: Option<&str>) -> Liquid {
    match number(settings, choice) {
        Some(0) => settings.main_liquid(),
        Some(number) => settings.liquids[number - 1].clone(),
        None => choice.and_then(Liquid::preset).unwrap_or_default(),
    }
}

pub fn set_properties(settings: &mut Settings, number: usize, liquid: Liquid) {
    match number {
        0 => settings.set_main_liquid(&liquid),
        _ => settings.liquids[number - 1] = liquid,
    }
}

/// As it is drawn, or would be.
pub fn material(look: &WaterLook, settings: &Settings, choice: Option<&str>) -> Material {
    let own = number(settings, choice).and_then(|number| *look.liquids.get(number.checked_sub(1)?)?);
    own.or(choice.and_then(Material::preset)).unwrap_or(look.material)
}

/// Materials go by number, and a saved state may have used the presets in another order.
pub fn follow_numbers(
    (settings, open): (Res<WaterSettings>, Res<OpenScene>),
    mut look: ResMut<WaterLook>,
    mut known: Local<Vec<String>>,
) {
    let names = || settings.liquids.iter().map(|liquid| &liquid.name);
    if names().take(known.len()).ne(&*known) {
        let (before, own) = (look.liquids, open.source.scene.settings().liquids.len());
        for (index, material) in look.liquids.iter_mut().enumerate().skip(own) {
            let was = names().nth(index).and_then(|name| known.iter().position(|it| it == name));
            *material = was.filter(|&was| was >= own).and_then(|was| *before.get(was)?);
        }
    }
    if names().ne(&*known) {
        *known = names().cloned().collect();
    }
}

/// Another scene may lack the chosen liquid.
fn drop_unknown(mut hand: ResMut<Hand>, settings: Res<WaterSettings>) {
    if settings.is_changed() && choices(&settings).iter().all(|(choice, _)| *choice != hand.liquid) {
        hand.liquid = None;
    }
}
