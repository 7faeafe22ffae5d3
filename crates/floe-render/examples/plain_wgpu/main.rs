//! Floe in a plain wgpu program: a spout fills a basin at night, by torchlight, in fog.
//!
//! The program owns the device, the encoder and the scene. Floe only records into that encoder. It needs no
//! window: it writes its last frame to the file that the first argument names, or to `plain_wgpu.png`.

mod courtyard;

use std::error::Error;

use courtyard::{BLOCKS, Courtyard, FOG_COLOR, FOG_DENSITY, TORCHES};
use floe::{Collider, Emitter, GpuWater, Shape, Step, Water, World};
use floe_render::{
    Camera, Canvas, Environment, Frame, Lighting, Look, ParticleSource, PointLight, Renderer, ShadowArea,
};
use glam::{Mat4, Vec3, vec3};

const SIZE: [u32; 2] = [1280, 720];
const SPACING: f32 = 0.04;
const TICKS: u64 = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let courtyard = Courtyard::new(&device, SIZE);
    let mut water = GpuWater::new(world()?, &device, &queue)?;
    let mut renderer = Renderer::new(&device);
    let (mut canvas, look, lighting) = (Canvas::default(), Look::default(), lighting());

    let eye = vec3(1.3, 1.45, 2.1);
    let view = Mat4::look_at_rh(eye, vec3(0.0, 0.45, -0.1), Vec3::Y);
    let projection = Mat4::perspective_rh(0.75, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 100.0);

    while water.world().tick() < TICKS {
        let mut encoder = device.create_command_encoder(&Default::default());
        let stepped = water.step(&mut encoder)? == Step::Recorded;
        let seconds = if stepped { water.world().tick_seconds() } else { 0.0 };
        let is_last = water.world().tick() == TICKS;
        renderer.set_colliders(&water.world().draw_colliders(1.0));
        let (buffer, at_most) = water.draw_buffer(&mut encoder, 1.0);
        renderer.update(&mut encoder, ParticleSource::Buffer { buffer, at_most }, SPACING, seconds, &look)?;

        // A game would draw every frame: its opaque things first, and then the water.
        if is_last {
            courtyard.draw(&queue, &mut encoder, projection * view, eye, &lighting);
            let camera = Camera::new(view, projection);
            renderer.draw(
                &mut encoder,
                &mut canvas,
                &Frame::new(camera, &lighting, &courtyard.color, &courtyard.depth),
            )?;
        }
        queue.submit([encoder.finish()]);
        // This stands in for the wait for the display.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }

    let path = std::env::args().nth(1).unwrap_or("plain_wgpu.png".into());
    image::save_buffer(&path, &courtyard.read(&device, &queue)?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("Wrote {path}.");
    Ok(())
}

fn world() -> floe::Result<World> {
    let mut world = World::builder(SPACING).capacity(16_000).build()?;
    for (key, &(centre, size)) in (0_u64..).zip(&BLOCKS) {
        world.set_collider(key, Collider::new(Shape::Cuboid { size }).at(centre))?;
    }
    world.add_water(&Water::new(Shape::Cuboid { size: vec3(2.0, 0.24, 1.4) }).at(vec3(0.0, 0.12, 0.0)))?;
    world.set_emitter(0, Emitter::nozzle(0.08, 0.035).at(vec3(0.0, 1.0, -0.5)).toward(Vec3::Z))?;
    Ok(world)
}

/// The courtyard's own lights, told to Floe.
fn lighting() -> Lighting {
    let mut lighting = Lighting::default();
    (lighting.to_sun, lighting.sun) = (vec3(-0.3, 0.85, 0.4).normalize(), vec3(0.12, 0.17, 0.28));
    lighting.ambient = vec3(0.025, 0.035, 0.06);
    lighting.environment =
        Environment::Gradient { zenith: vec3(0.05, 0.09, 0.2), horizon: FOG_COLOR, ground: Vec3::ZERO };
    lighting.point_lights = TORCHES.map(|(position, color)| PointLight::new(position, color)).into();
    (lighting.fog_color, lighting.fog_density) = (FOG_COLOR, FOG_DENSITY);
    lighting.shadow_area = Some(ShadowArea::new(vec3(0.0, 0.3, 0.0), 1.5));
    lighting
}
