//! The host's side of one picture: its camera, colour and depth.

use glam::UVec2;

use crate::error::{Error, require, require_within};
use crate::gpu::largest_buffer;
use crate::motion::MotionVectors;
use crate::{Camera, Lighting};

/// The host's picture, with its opaque things drawn, for the water to be added to.
///
/// Both textures need `RENDER_ATTACHMENT` and `TEXTURE_BINDING` usage. The colour is linear light, best in a
/// float format and before tone mapping.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) camera: Camera,
    pub(crate) lighting: &'a Lighting,
    pub(crate) color: &'a wgpu::TextureView,
    pub(crate) depth: &'a wgpu::TextureView,
    pub(crate) samples: Option<&'a wgpu::TextureView>,
    pub(crate) sun_share_in_alpha: bool,
    pub(crate) motion_vectors: Option<MotionVectors<'a>>,
    viewport: Option<(UVec2, UVec2)>,
    view_format: Option<wgpu::TextureFormat>,
}

impl<'a> Frame<'a> {
    /// The whole of `color` and `depth`, as `camera` sees them.
    pub fn new(
        camera: Camera,
        lighting: &'a Lighting,
        color: &'a wgpu::TextureView,
        depth: &'a wgpu::TextureView,
    ) -> Self {
        Self {
            camera,
            lighting,
            color,
            depth,
            samples: None,
            sun_share_in_alpha: false,
            motion_vectors: None,
            viewport: None,
            view_format: None,
        }
    }

    /// For MSAA: `samples` is the multisampled colour that goes with the depth, and has been resolved into
    /// the frame's colour. The water is drawn into it, and it is resolved again.
    pub fn multisampled(self, samples: &'a wgpu::TextureView) -> Self {
        Self { samples: Some(samples), ..self }
    }

    /// Draws into only a part of the textures: its top left `corner` and its `size`, in pixels.
    pub fn viewport(self, corner: UVec2, size: UVec2) -> Self {
        Self { viewport: Some((corner, size)), ..self }
    }

    /// Gives the colour view's format, where that is not its texture's, as with an sRGB view.
    pub fn view_format(self, format: wgpu::TextureFormat) -> Self {
        Self { view_format: Some(format), ..self }
    }

    /// Says that the colour's alpha holds the share of each pixel's light that came straight from the sun.
    /// Caustics then stay out of the host's own shadows. Otherwise the share is judged from the depth.
    pub fn sun_share_in_alpha(self, sun_share_in_alpha: bool) -> Self {
        Self { sun_share_in_alpha, ..self }
    }

    /// Has the water and the ice write their motion vectors into `target`: where each pixel is, less where it was in
    /// the last picture, in texture coordinates of the viewport. `now` and `before` are the two pictures' cameras
    /// without jitter. The target is as large as the colour, with `RENDER_ATTACHMENT` usage and a float format such as
    /// `Rg16Float`.
    pub fn motion_vectors(self, target: &'a wgpu::TextureView, now: Camera, before: Camera) -> Self {
        Self { motion_vectors: Some(MotionVectors { target, now, before }), ..self }
    }

    pub(crate) fn color_format(&self) -> wgpu::TextureFormat {
        self.view_format.unwrap_or(self.color.texture().format())
    }

    /// Checks the textures, and gives the corner and size of the part to draw.
    pub(crate) fn region(&self, device: &wgpu::Device) -> Result<(UVec2, UVec2), Error> {
        let (color, depth) = (self.color.texture(), self.depth.texture());
        let needed = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        for (name, texture) in [("the colour texture's usage", color), ("the depth texture's usage", depth)] {
            require(
                texture.usage().contains(needed),
                name,
                "RENDER_ATTACHMENT and TEXTURE_BINDING",
                texture.usage(),
            )?;
        }
        let format = self.color_format();
        let features = format.guaranteed_format_features(device.features()).flags;
        let blends = format.has_color_aspect()
            && features.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
            && format.remove_srgb_suffix() == color.format().remove_srgb_suffix();
        require(
            blends,
            "the colour's format",
            "its texture's, and one that blends, such as Rgba16Float",
            format,
        )?;
        require(depth.format().has_depth_aspect(), "the depth's format", "a depth format", depth.format())?;
        require(
            color.sample_count() == 1,
            "the colour's sample count",
            "1: resolve it first",
            color.sample_count(),
        )?;

        let size_of = |texture: &wgpu::Texture| UVec2::new(texture.width(), texture.height());
        let (whole, target) = (size_of(color), self.samples.map_or(color, wgpu::TextureView::texture));
        let sizes = [whole, size_of(depth), size_of(target)].map(|size| size.to_array());
        require(
            sizes == [whole.to_array(); 3],
            "the sizes of the colour, depth and samples",
            "equal",
            sizes,
        )?;
        let counts = [target.sample_count(), depth.sample_count()];
        let matched = counts[0] == counts[1] && (counts[0] > 1) == self.samples.is_some();
        let expected = "equal, and above 1 only with Frame::multisampled";
        require(matched, "the sample counts of the colour and the depth", expected, counts)?;
        require(target.format() == color.format(), "the samples' format", "the colour's", target.format())?;

        if let Some(motion) = self.motion_vectors {
            use wgpu::TextureFormat::{Rg16Float, Rg32Float, Rgba16Float, Rgba32Float};
            let it = motion.target.texture();
            let fits = size_of(it) == whole
                && it.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
                && matches!(it.format(), Rg16Float | Rg32Float | Rgba16Float | Rgba32Float);
            let expected =
                "as large as the colour, with RENDER_ATTACHMENT usage and two or four float channels";
            require(
                fits,
                "the motion vectors' texture",
                expected,
                (size_of(it).to_array(), it.usage(), it.format()),
            )?;
            [motion.now, motion.before].iter().try_for_each(|it| it.uniform(UVec2::ZERO, whole).map(drop))?;
        }

        let (corner, size) = self.viewport.unwrap_or((UVec2::ZERO, whole));
        let inside = corner.saturating_add(size).cmple(whole).all();
        require(inside, "the viewport", "inside the textures", (corner.to_array(), size.to_array()))?;
        check_size(device, size)?;
        Ok((corner, size))
    }
}

/// The most bytes that any one buffer of the renderer spends on a pixel.
const MAX_BYTES_PER_PIXEL: u64 = 8;

pub(crate) fn check_size(device: &wgpu::Device, size: UVec2) -> Result<(), Error> {
    require(size.min_element() > 0, "the picture's size", "at least 1 by 1", size.to_array())?;
    let side = device.limits().max_texture_dimension_2d;
    require_within("the picture's longer side", size.max_element().into(), side.into())?;
    let pixels = size.as_u64vec2().element_product();
    require_within("the number of pixels", pixels, largest_buffer(device) / MAX_BYTES_PER_PIXEL)
}
