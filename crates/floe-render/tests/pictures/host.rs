//! A small host: it draws a scene of its own, has the water added, and reads everything back.

use std::sync::{LazyLock, Mutex, MutexGuard};

use floe::DrawParticle;
use floe_render::{Camera, Canvas, Frame, Lighting, Look, ParticleSource, Renderer, SurfaceTextures};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};
use wgpu::util::DeviceExt;

use crate::water::SPACING;

pub const SIZE: UVec2 = UVec2::new(160, 120);

pub static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))
        .expect("these tests need a graphics adapter; lavapipe will do");
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

/// Compiling the shaders takes longer than any test, so the tests take turns with one renderer.
static RENDERER: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Mutex::new(Renderer::new(&GPU.0)));

#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub view: Mat4,
    pub projection: Mat4,
}

impl Eye {
    pub fn perspective(position: Vec3, target: Vec3) -> Self {
        let up = if (target - position).normalize().y.abs() > 0.999 { Vec3::Z } else { Vec3::Y };
        Self {
            view: Mat4::look_at_rh(position, target, up),
            projection: Mat4::perspective_infinite_reverse_rh(0.7, 4.0 / 3.0, 0.02),
        }
    }

    pub fn orthographic(position: Vec3, target: Vec3, height: f32) -> Self {
        let (x, y) = (height * 2.0 / 3.0, height / 2.0);
        Self {
            projection: Mat4::orthographic_rh(-x, x, -y, y, 0.0, 30.0),
            ..Self::perspective(position, target)
        }
    }

    pub fn camera(self) -> Camera {
        Camera::new(self.view, self.projection)
    }

    fn clip_from_world(self) -> Mat4 {
        self.projection * self.view
    }

    fn near_clip(self) -> f32 {
        let clip = |distance: f32| self.projection.project_point3(Vec3::NEG_Z * distance).z;
        f32::from(clip(1.0) > clip(2.0))
    }

    /// The world point at a pixel's centre and a clip depth.
    pub fn unproject(self, pixel: UVec2, clip: f32) -> Vec3 {
        let across = ((pixel.as_vec2() + 0.5) / SIZE.as_vec2() - 0.5) * Vec2::new(2.0, -2.0);
        self.clip_from_world().as_dmat4().inverse().project_point3(across.extend(clip).as_dvec3()).as_vec3()
    }

    /// A pixel's ray: its start on the near plane, and its unit direction.
    pub fn ray(self, pixel: UVec2) -> (Vec3, Vec3) {
        let start = self.unproject(pixel, self.near_clip());
        (start, (self.unproject(pixel, 0.01) - start).normalize())
    }

    pub fn pixel_of(self, point: Vec3) -> UVec2 {
        let across = self.clip_from_world().project_point3(point).truncate();
        ((across * Vec2::new(0.5, -0.5) + 0.5) * SIZE.as_vec2()).as_uvec2()
    }
}

pub fn pixels() -> impl Iterator<Item = UVec2> {
    (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| UVec2::new(x, y)))
}

/// A texture in main memory.
pub struct Image {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl Image {
    pub fn read(view: &wgpu::TextureView) -> Self {
        let ((device, queue), texture) = (&*GPU, view.texture());
        let size = UVec2::new(texture.width(), texture.height());
        let texel_bytes = texture.format().block_copy_size(None).unwrap();
        let row_bytes = (size.x * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes * size.y),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let decode = |texel: &[u8]| {
            let mut channels: Vec<f32> = match texture.format() {
                Rgba16Float | wgpu::TextureFormat::Rg16Float => {
                    texel.chunks(2).map(|b| half::f16::from_le_bytes([b[0], b[1]]).to_f32()).collect()
                }
                _ => bytemuck::pod_collect_to_vec(texel),
            };
            channels.resize(4, 0.0);
            Vec4::from_slice(&channels)
        };
        let bytes = buffer.get_mapped_range(..);
        let rows = bytes.chunks(row_bytes as usize);
        let texels: Vec<Vec4> =
            rows.flat_map(|row| row.chunks(texel_bytes as usize).take(size.x as usize)).map(decode).collect();
        assert!(texels.iter().all(|texel| texel.is_finite()), "a pixel is not finite");
        Self { size, texels }
    }

    pub fn at(&self, pixel: UVec2) -> Vec4 {
        self.texels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// The mean colour of the 9 × 9 pixels around one.
    pub fn around(&self, pixel: UVec2) -> Vec3 {
        (0..81).map(|i| self.at(pixel + UVec2::new(i % 9, i / 9) - 4).truncate()).sum::<Vec3>() / 81.0
    }

    /// The mean, over pixels, of the largest difference in a colour channel.
    pub fn difference(&self, other: &Self) -> f32 {
        let pairs = self.texels.iter().zip(&other.texels);
        pairs.map(|(a, b)| (*a - *b).truncate().abs().max_element()).sum::<f32>() / self.texels.len() as f32
    }

    /// The number of pixels in which a colour channel differs by more than `tolerance`.
    pub fn pixels_off(&self, other: &Self, tolerance: f32) -> usize {
        let pairs = self.texels.iter().zip(&other.texels);
        pairs.filter(|(a, b)| (**a - **b).truncate().abs().max_element() > tolerance).count()
    }
}

pub fn attachment(size: UVec2, format: wgpu::TextureFormat, sample_count: u32) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT
        | wgpu::TextureUsages::TEXTURE_BINDING
        | wgpu::TextureUsages::COPY_SRC;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    GPU.0.create_texture(&descriptor).create_view(&Default::default())
}

pub struct Host {
    pub renderer: MutexGuard<'static, Renderer>,
    pub canvas: Canvas,
    pub look: Look,
    pub lighting: Lighting,
    /// The low and high corners of the red box.
    pub red_box: [Vec3; 2],
    /// Makes that box a hull with no lid, and places it.
    pub hull: Option<floe::Pose>,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub samples: Option<wgpu::TextureView>,
}

impl Host {
    pub fn new() -> Self {
        let mut renderer = RENDERER.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        renderer.clear_foam();
        renderer.set_still(&[]);
        renderer.set_colliders(&[]);
        let mut host = Self {
            renderer,
            canvas: Canvas::default(),
            look: Look::default(),
            lighting: Lighting::default(),
            red_box: [Vec3::ZERO; 2],
            hull: None,
            color: attachment(SIZE, Rgba16Float, 1),
            depth: attachment(SIZE, Depth32Float, 1),
            samples: None,
        };
        host.forget_cameras();
        host
    }

    pub fn update(&mut self, particles: &[DrawParticle], seconds: f32) {
        let mut encoder = GPU.0.create_command_encoder(&Default::default());
        self.renderer
            .update(&mut encoder, ParticleSource::Slice(particles), SPACING, seconds, &self.look)
            .unwrap();
        GPU.1.submit([encoder.finish()]);
    }

    /// An update that no camera draws, so that the next culls nothing. It frees still water that has gone.
    pub fn forget_cameras(&mut self) {
        self.update(&[], 0.0);
    }

    /// Draws the scene and the water of the last update.
    pub fn draw(&mut self, eye: Eye) {
        let mut encoder = GPU.0.create_command_encoder(&Default::default());
        self.draw_scene(&mut encoder, eye);
        let frame = Frame::new(eye.camera(), &self.lighting, &self.color, &self.depth);
        let frame = self.samples.as_ref().map_or(frame, |samples| frame.multisampled(samples));
        self.renderer.draw(&mut encoder, &mut self.canvas, &frame).unwrap();
        GPU.1.submit([encoder.finish()]);
    }

    pub fn picture(&mut self, particles: &[DrawParticle], eye: Eye) -> Image {
        self.update(particles, 0.0);
        self.draw(eye);
        Image::read(&self.color)
    }

    /// As [`picture`](Self::picture), with nothing culled.
    pub fn whole_picture(&mut self, particles: &[DrawParticle], eye: Eye) -> Image {
        self.forget_cameras();
        self.picture(particles, eye)
    }

    /// The world points of the pixels that show water or ice, in the last picture.
    pub fn surface_points(&self, eye: Eye) -> Vec<Vec3> {
        let (depth, layers) = (Image::read(&self.depth), Image::read(&self.textures().depth));
        let forward = -eye.view.row(2).truncate();
        let point = |pixel| (pixel, eye.unproject(pixel, depth.at(pixel).x));
        let is_water = |&(pixel, point): &(UVec2, Vec3)| {
            let own = layers.at(pixel).x.min(layers.at(pixel).y);
            (point.dot(forward) - eye.view.w_axis.z - own).abs() < 2e-3
        };
        pixels().map(point).filter(is_water).map(|(_, point)| point).collect()
    }

    pub fn textures(&self) -> &SurfaceTextures {
        self.canvas.textures().unwrap()
    }

    pub fn draw_scene(&self, encoder: &mut wgpu::CommandEncoder, eye: Eye) {
        let device = &GPU.0;
        let module = device.create_shader_module(wgpu::include_wgsl!("host.wgsl"));
        let compilation_options = wgpu::PipelineCompilationOptions::default;
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: compilation_options(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth.texture().format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: self.depth.texture().sample_count(),
                ..Default::default()
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: compilation_options(),
                targets: &[Some(self.color.texture().format().into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let clip = eye.clip_from_world();
        let [low, high] = self.red_box.map(|corner| corner.extend(0.0));
        let near = Vec4::new(eye.near_clip(), f32::from(self.hull.is_some()), 0.0, 0.0);
        let placed =
            self.hull.map_or(Mat4::IDENTITY, |it| Mat4::from_rotation_translation(it.rotation, it.position));
        let scene = [clip, clip.inverse(), Mat4::from_cols(low, high, near, Vec4::ZERO), placed.inverse()];
        let scene = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&scene),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: scene.as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.samples.as_ref().unwrap_or(&self.color),
                depth_slice: None,
                resolve_target: self.samples.as_ref().map(|_| &self.color),
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}
