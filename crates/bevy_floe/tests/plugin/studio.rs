//! An app that draws offscreen, on whatever adapter there is, within WebGPU's default limits.

use std::sync::{Arc, Mutex};

use bevy::{
    camera::RenderTarget,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        error_handler::RenderErrorHandler,
        render_resource::{TextureFormat, TextureUsages},
        settings::{WgpuFeatures, WgpuSettings, WgpuSettingsPriority},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
    winit::WinitPlugin,
};

use crate::rig::Rig;

pub const SIZE: UVec2 = UVec2::new(160, 120);

pub fn drawing_rig(assets: &str) -> Rig {
    Rig::around(drawing_app(assets))
}

pub fn drawing_app(assets: &str) -> App {
    drawing_app_within(assets, default())
}

pub fn drawing_app_within(assets: &str, limits: wgpu::Limits) -> App {
    // Bevy's atmosphere needs that feature.
    let settings = WgpuSettings {
        priority: WgpuSettingsPriority::WebGPU,
        features: WgpuFeatures::FLOAT32_FILTERABLE,
        limits,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: assets.into(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(RenderErrorHandler(|error, _, _| panic!("{error:?}")));
    app
}

pub struct Picture(pub Image);

impl Rig {
    pub fn canvas(&mut self) -> RenderTarget {
        let mut image = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        self.resource::<Assets<Image>>().add(image).into()
    }

    /// Set `FLOE_PICTURES` to a folder to see them.
    pub fn shoot(&mut self, canvas: &RenderTarget, name: &str) -> Picture {
        self.run(3);
        let taken = Arc::new(Mutex::new(None));
        let tray = taken.clone();
        let keep = move |shot: On<ScreenshotCaptured>| *tray.lock().unwrap() = Some(shot.image.clone());
        self.world_mut().spawn(Screenshot(canvas.clone())).observe(keep);
        self.run_until(|_| taken.lock().unwrap().is_some());
        let image = taken.lock().unwrap().take().unwrap();
        if let Some(folder) = std::env::var_os("FLOE_PICTURES") {
            let path = std::path::Path::new(&folder).join(name).with_extension("png");
            image.clone().try_into_dynamic().unwrap().to_rgb8().save(path).unwrap();
        }
        Picture(image)
    }

    /// The pixel at which a camera sees a point.
    pub fn pixel(&self, camera: Entity, point: Vec3) -> UVec2 {
        self.get::<Camera>(camera).world_to_viewport(self.get(camera), point).unwrap().as_uvec2()
    }
}

impl Picture {
    /// The mean sRGB colour around a pixel.
    pub fn at(&self, pixel: UVec2) -> Vec3 {
        let around = (0..9).map(|k| self.0.get_color_at(pixel.x + k % 3 - 1, pixel.y + k / 3 - 1).unwrap());
        around.map(|color| color.to_srgba().to_vec3()).sum::<Vec3>() / 9.0
    }
}
