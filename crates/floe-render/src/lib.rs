//! Draws Floe's particles as one refracting water surface, over any host's colour and depth.
//!
//! A game uses [`Renderer`], after it has drawn its opaque things. The [`studio`] makes pictures by itself.
//!
//! ```no_run
//! use floe_render::{Camera, Canvas, Frame, Lighting, Look, ParticleSource, Renderer};
//! # fn frame(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, particles: &[floe::DrawParticle],
//! #     [color, depth]: [&wgpu::TextureView; 2], [view, projection]: [floe::glam::Mat4; 2])
//! # -> Result<(), floe_render::Error> {
//! let mut renderer = Renderer::new(device);
//! let mut canvas = Canvas::default(); // one for each camera
//! let (look, lighting) = (Look::default(), Lighting::default());
//!
//! // Each frame:
//! renderer.update(encoder, ParticleSource::Slice(particles), 0.05, 1.0 / 60.0, &look)?;
//! renderer.draw(encoder, &mut canvas, &Frame::new(Camera::new(view, projection), &lighting, color, depth))?;
//! # Ok(()) }
//! ```

mod camera;
mod cloud;
mod colliders;
mod composite;
mod error;
mod field;
mod foam;
mod frame;
mod gpu;
mod lighting;
mod liquid;
mod material;
mod motion;
mod palette;
mod particles;
mod passes;
mod renderer;
mod settings;
mod shade;
mod sight;
mod stand_ins;
mod steam;
mod still;
pub mod studio;
mod sun;
mod surface;
mod transparent;
mod wetness;

pub use camera::Camera;
pub use error::Error;
pub use field::SurfaceMesh;
pub use frame::Frame;
pub use lighting::{Environment, FogFalloff, Lighting, PointLight, ShadowArea, SunShadows};
pub use material::{Material, SolidLook};
pub use particles::ParticleSource;
pub use renderer::{Canvas, Renderer};
pub use settings::{Look, ParticleColor, Quality, Style, View};
pub use still::StillWater;
pub use surface::SurfaceTextures;
