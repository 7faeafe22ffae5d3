//! What a picture shows, and from where.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use floe_render::studio::{Camera, Shot};
use floe_render::{Material, ParticleColor};
use floe_scene::{Lens, Look};
use glam::{Quat, Vec3};

#[derive(Clone, Copy, clap::Args)]
pub struct PictureOptions {
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: (u32, u32),
    /// What to show
    #[arg(long, value_enum, default_value = "surface")]
    view: View,
    /// What colours the particles in `--view particles` and `sprites`
    #[arg(long, value_enum, default_value = "speed", alias = "colour")]
    color: Color,
    /// Looks against time
    #[arg(long, value_enum, default_value = "high")]
    quality: Quality,
    /// Like a photograph, or like a cartoon
    #[arg(long, value_enum, default_value = "realistic")]
    style: Style,
    /// The main liquid's look [default: the scene's]
    #[arg(long, value_parser = look())]
    look: Option<Look>,
    /// Where the camera is, in metres [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    camera: Option<Vec3>,
    /// What the camera looks at [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view [default: the scene's]
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_negative_numbers = true)]
    fov: Option<f32>,
    /// Use an orthographic camera that sees this height
    #[arg(long, value_name = "M", value_parser = finite, allow_negative_numbers = true, conflicts_with = "fov")]
    orthographic_height: Option<f32>,
    /// Circle the target at this many degrees a second
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = finite, allow_negative_numbers = true)]
    orbit: f32,
}

#[derive(Clone, Copy, ValueEnum)]
enum View {
    Surface,
    Particles,
    Sprites,
    Depth,
    Thickness,
    Normals,
}

#[derive(Clone, Copy, ValueEnum)]
enum Color {
    Speed,
    Density,
    Temperature,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Low,
    Medium,
    High,
    Ultra,
}

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    Realistic,
    Toon,
}

fn look() -> impl TypedValueParser<Value = Look> {
    let names = PossibleValuesParser::new(Look::ALL.iter().map(|&(name, _)| name));
    names.map(|name| Look::named(&name).unwrap_or_default())
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("it must be a width and a height from 1 to 8192, such as 1280x720")
}

fn finite(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("it must be a finite number")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    match text.split(',').map(finite).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err("it must be three finite numbers, such as 2,1.5,-4"),
    }
}

impl PictureOptions {
    /// The scene's camera, with what the options change, `seconds` into its orbit.
    pub(super) fn camera(&self, scene: &floe_scene::Camera, seconds: f32) -> Camera {
        let target = self.target.unwrap_or(scene.target);
        let arm = self.camera.unwrap_or(scene.position) - target;
        let position = target + Quat::from_rotation_y((self.orbit * seconds).to_radians()) * arm;
        let orthographic = self.orthographic_height.map(|height| Lens::Orthographic { height });
        match orthographic.or(self.fov.map(|fov| Lens::Perspective { fov })).unwrap_or(scene.lens) {
            Lens::Perspective { fov } => Camera::perspective(position, target, fov),
            Lens::Orthographic { height } => Camera::orthographic(position, target, height),
        }
    }

    /// `looks` are the scene's, by the liquids' numbers.
    pub(super) fn apply<'a>(self, shot: Shot<'a>, looks: &[Look]) -> Shot<'a> {
        let shot = shot.material(material(self.look.unwrap_or(looks[0])));
        shot.liquids(looks[1..].iter().copied().map(material))
            .view(match self.view {
                View::Surface => floe_render::View::Surface,
                View::Particles => floe_render::View::Particles,
                View::Sprites => floe_render::View::Sprites,
                View::Depth => floe_render::View::Depth,
                View::Thickness => floe_render::View::Thickness,
                View::Normals => floe_render::View::Normals,
            })
            .quality(match self.quality {
                Quality::Low => floe_render::Quality::Low,
                Quality::Medium => floe_render::Quality::Medium,
                Quality::High => floe_render::Quality::High,
                Quality::Ultra => floe_render::Quality::Ultra,
            })
            .style(match self.style {
                Style::Realistic => floe_render::Style::Realistic,
                Style::Toon => floe_render::Style::Toon,
            })
            .particle_color(match self.color {
                Color::Speed => ParticleColor::default(),
                Color::Density => ParticleColor::Density { low: 0.95, high: 1.05 },
                Color::Temperature => ParticleColor::Temperature { low: -20.0, high: 40.0 },
            })
    }
}

fn material(look: Look) -> Material {
    Material::preset(look.name()).unwrap_or_default()
}

#[cfg(test)]
#[test]
fn each_look_and_each_preset_liquid_has_its_material() {
    for name in Look::ALL.iter().map(|&(name, _)| name).chain(floe::Liquid::PRESETS) {
        assert_eq!(Some(material(Look::named(name).unwrap())), Material::preset(name), "{name}");
    }
}
