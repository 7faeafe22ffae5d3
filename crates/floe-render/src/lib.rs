//! Draws Floe's particles as one refracting water surface.

mod camera;
mod error;
mod frame;
mod gpu;
mod lighting;
mod material;
mod particles;
mod settings;
pub mod studio;

pub use camera::Camera;
pub use error::Error;
pub use lighting::{Environment, Lighting, PointLight, ShadowArea};
pub use material::Material;
pub use particles::ParticleSource;
pub use settings::{ParticleColor, Quality, View};
