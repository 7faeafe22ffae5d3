//! The program's own scene: stone blocks and two torches. Nothing here is needed by Floe but the textures' usage.

use floe_render::Lighting;
use glam::{Mat4, Vec3, Vec4, vec3};

/// The centre and size of each block, m.
pub const BLOCKS: [(Vec3, Vec3); 7] = [
    (vec3(0.0, -0.25, 0.0), vec3(40.0, 0.5, 40.0)),
    (vec3(0.0, 1.2, -0.85), vec3(3.4, 2.4, 0.3)),
    (vec3(0.0, 0.17, 0.8), vec3(2.4, 0.34, 0.2)),
    (vec3(-1.1, 0.17, 0.0), vec3(0.2, 0.34, 1.4)),
    (vec3(1.1, 0.17, 0.0), vec3(0.2, 0.34, 1.4)),
    (vec3(0.0, 1.0, -0.62), vec3(0.26, 0.26, 0.16)),
    (vec3(-0.6, 0.2, 0.15), vec3(0.3, 0.4, 0.3)),
];
/// The position and colour of each torch.
pub const TORCHES: [(Vec3, Vec3); 2] =
    [(vec3(-0.8, 0.95, -0.45), vec3(0.6, 0.27, 0.08)), (vec3(0.8, 0.95, -0.45), vec3(0.6, 0.27, 0.08))];
pub const FOG_COLOR: Vec3 = vec3(0.02, 0.03, 0.055);
pub const FOG_DENSITY: f32 = 0.08;

const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub struct Courtyard {
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Courtyard {
    pub fn new(device: &wgpu::Device, [width, height]: [u32; 2]) -> Self {
        let texture = |format| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                // Floe reads both textures, and then draws into them.
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING
                    | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let module = &device.create_shader_module(wgpu::include_wgsl!("courtyard.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(COLOR.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let uniform = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 1024,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }],
        });
        Self { color: texture(COLOR), depth: texture(DEPTH), pipeline, uniform, bindings }
    }

    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        clip_from_world: Mat4,
        eye: Vec3,
        lighting: &Lighting,
    ) {
        let mut rows: Vec<Vec4> = (0..4).map(|column| clip_from_world.col(column)).collect();
        let pairs = TORCHES.into_iter().chain(BLOCKS).flat_map(<[Vec3; 2]>::from);
        rows.push(FOG_COLOR.extend(FOG_DENSITY));
        rows.extend(
            [eye, lighting.to_sun, lighting.sun, lighting.ambient]
                .into_iter()
                .chain(pairs)
                .map(|it| it.extend(0.0)),
        );
        queue.write_buffer(&self.uniform, 0, bytemuck::cast_slice(&rows));

        let [r, g, b] = FOG_COLOR.as_dvec3().to_array();
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..36, 0..(BLOCKS.len() + TORCHES.len()) as u32);
    }

    /// The picture as RGBA bytes. Its width must be a multiple of 64.
    pub fn read(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Vec<u8>, wgpu::PollError> {
        let texture = self.color.texture();
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * texture.width() * texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..).to_vec())
    }
}
