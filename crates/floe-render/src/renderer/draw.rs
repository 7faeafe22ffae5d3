//! One camera's picture, top to bottom, and the mesh.

use glam::{Mat4, UVec2, Vec3};

use super::{Canvas, Renderer};
use crate::error::{require, require_positive};
use crate::field::{self, Request};
use crate::gpu::{Bindings, Recorder, uniform};
use crate::liquid::Liquid;
use crate::passes::Passes;
use crate::shade::Lights;
use crate::sight::Sight;
use crate::still::Batch;
use crate::sun::{SunView, Watched};
use crate::surface::Viewpoint;
use crate::transparent::{self, DrawTransparent};
use crate::{Camera, Environment, Error, Frame, Look, SurfaceMesh, View, composite};

/// All the water that one sight needs.
struct Gathered {
    bindings: Bindings,
    still: Vec<Batch>,
    still_ids: Vec<u64>,
    liquid: Liquid,
    look: Look,
}

impl Renderer {
    /// Adds the water, its shadow and its foam to the frame's colour, and its surface to the frame's depth.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut Canvas,
        frame: &Frame,
    ) -> Result<(), Error> {
        let device = &self.device.clone();
        self.record_draw(&mut Recorder::new(device, encoder, None), canvas, frame, None)
    }

    /// As [`draw`](Self::draw), and the host's transparent things show in and through the water.
    ///
    /// `transparent` is called twice, and draws them all into the pass that it is given, as it will after the water.
    /// The pass has the frame's formats, sample count and viewport. They must blend their alpha too.
    pub fn draw_with_transparent(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut Canvas,
        frame: &Frame,
        mut transparent: impl FnMut(wgpu::RenderPass<'_>),
    ) -> Result<(), Error> {
        let device = &self.device.clone();
        self.record_draw(&mut Recorder::new(device, encoder, None), canvas, frame, Some(&mut transparent))
    }

    /// Fills a mesh with the surface of the liquids within `radius` of `centre`, both in m, as the last update has them.
    /// Draw with [`View::Mesh`] for all the rest.
    pub fn mesh(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &SurfaceMesh,
        centre: Vec3,
        radius: f32,
    ) -> Result<(), Error> {
        require(centre.is_finite(), "the mesh's centre", "finite", centre)?;
        require_positive("the mesh's radius", radius)?;
        let around = Mat4::orthographic_rh(-radius, radius, -radius, radius, -radius, radius);
        let rays =
            Camera::new(Mat4::from_translation(-centre), around).uniform(UVec2::ZERO, UVec2::splat(1024))?;
        let (sight, device) = (Sight::new(&rays, None), &self.device.clone());
        let recorder = &mut Recorder::new(device, encoder, None);
        let Gathered { mut bindings, still, liquid, look, .. } = self.gather(recorder, sight, &mut None)?;
        bindings.set("camera", &uniform(device, &rays));
        let reach = radius / liquid.spacing;
        let field = &mut self.variants.of(device, &look).field;
        field.build(
            recorder,
            &mut bindings,
            &Request { liquid: &liquid, still: &still, sight, focus: centre, reach, takes_all: true },
        );
        field.make_mesh(recorder, &mut bindings, mesh);
        recorder.check()
    }

    /// Fits what the last update left out. `last` is the sight that the same camera had before.
    fn gather(
        &mut self,
        recorder: &mut Recorder,
        sight: Sight,
        last: &mut Option<Sight>,
    ) -> Result<Gathered, Error> {
        let water = self.water.as_mut().ok_or(Error::NotUpdated)?;
        let (liquid, look) = (water.liquid, water.look);
        let needed = self.still.needed_for(sight, liquid.spacing)?;
        let Passes { cloud, foam, sun_map, .. } = self.variants.of(&self.device, &look);
        let widened = sight.widened(last.replace(sight).as_ref(), liquid.spacing);
        self.expected.add(widened);
        if !water.sights.cover(&sight) {
            water.sights.add(widened);
            water.fit(recorder, cloud, &mut self.scratch);
            sun_map.invalidate();
            foam.catch_up(recorder, &water.bindings, &liquid, &water.sights, 0.0);
            foam.add_drops(recorder, &water.bindings, &liquid);
        }
        let mut bindings = water.bindings.clone();
        let still = self.still.keep(recorder, cloud, &liquid, &needed);
        cloud.add_still_pieces(recorder, &mut bindings, self.still.pieces(&needed));
        Ok(Gathered { bindings, still, still_ids: needed.ids, liquid, look })
    }

    pub(crate) fn record_draw(
        &mut self,
        recorder: &mut Recorder,
        canvas: &mut Canvas,
        frame: &Frame,
        draw_transparent: Option<DrawTransparent>,
    ) -> Result<(), Error> {
        let water = self.water.as_ref().ok_or(Error::NotUpdated)?;
        let (corner, size) = frame.region(&self.device)?;
        let mut host = frame.camera.uniform(corner, size)?;
        let (lighting, budget) = (frame.lighting, water.look.quality.budget());
        lighting.check()?;
        host.halved = u32::from(size.min_element() > budget.max_rows && water.look.view.is_shaded());
        let camera = host.working();
        let size = camera.size;

        let sun_view = SunView::new(lighting, &water.look, water.liquid.spacing);
        let sight = Sight::new(&host, sun_view.map(|view| view.casters()));
        let Gathered { mut bindings, ref still, ref still_ids, liquid, look } =
            self.gather(recorder, sight, &mut canvas.sight)?;
        let Passes { cloud, field, foam, steam, prepare, surface, sun_map, shading } =
            self.variants.of(&self.device, &look);
        let scratch = &mut canvas.scratch;

        bindings.set("camera", &uniform(&self.device, &camera));
        let mut fitted = None;
        if let Some(view) = sun_view {
            let watched = Watched { camera: &camera, sight, liquid: &liquid, still, still_ids };
            fitted = sun_map.record(recorder, (surface, scratch), &mut bindings, view, &watched)?;
        }
        if let Environment::CubeMap { view, .. } = &lighting.environment {
            bindings.set("sky_map", view);
        }
        if let Some(shadows) = &lighting.sun_shadows {
            bindings.set("host_shadows", &shadows.view);
        }
        let lights = Lights::new(lighting, camera.eye, sun_view, frame.sun_share_in_alpha);
        bindings.set("lights", &lights.upload(recorder, fitted)).set("host_color", frame.color);

        let close = self.still.around_near_plane(recorder, scratch, (cloud, &liquid), &camera);
        prepare.record(recorder, scratch, &mut bindings, &depth_only(frame.depth), size, close);
        let reach = if liquid.crossings > 0 { field::reach_for(&camera, liquid.spacing) } else { 0.0 };
        if reach > 0.0 {
            let sight = Sight::new(&camera, None);
            field.build(
                recorder,
                &mut bindings,
                &Request { liquid: &liquid, still, sight, focus: camera.eye, reach, takes_all: false },
            );
        }
        let from = Viewpoint {
            size,
            in_scene: true,
            sees_tints: look.tinted && look.view.is_shaded(),
            sees_flow: liquid.crossings > 0 || frame.motion_vectors.is_some(),
            field: (reach > 0.0).then_some(field),
            max_spacing_pixels: camera.max_pixels(liquid.spacing),
            particles: liquid.max_particles + liquid.spray_drops(),
            still,
            smoothing_rounds: budget.smoothing_rounds,
            materials: liquid.palette.count,
        };
        canvas.textures = if look.view.shows_spheres() {
            surface.record_spheres(recorder, scratch, &mut bindings, &from);
            None
        } else {
            Some(surface.record(recorder, scratch, &mut bindings, &from))
        };
        foam.draw(recorder, scratch, &mut bindings, size);
        if look.view.is_shaded() {
            steam.draw(recorder, scratch, &mut bindings, size);
        }
        if liquid.drying_seconds > 0.0 {
            self.wetness.draw(recorder, scratch, &mut bindings, size);
        }
        if let Some(draw) = draw_transparent.filter(|_| look.view == View::Surface) {
            transparent::record(
                recorder,
                (&self.find_sunken, &mut self.pipelines, scratch),
                &mut bindings,
                (frame, &host),
                draw,
            );
        }
        shading.record(recorder, scratch, &mut bindings, size, &look);
        shading.make_layer(recorder, scratch, &mut bindings, &host);
        composite::record(recorder, &mut self.pipelines, &bindings, (frame, &host));
        let seconds = canvas
            .drawn_at
            .replace(self.elapsed)
            .map_or(liquid.seconds, |before| (self.elapsed - before).max(0.0) as f32);
        if let Some(motion) = frame.motion_vectors {
            motion.record(recorder, &mut self.pipelines, &mut bindings, &host, seconds);
        }
        recorder.check()
    }
}

/// A shader cannot read a view that has a stencil too.
fn depth_only(depth: &wgpu::TextureView) -> wgpu::TextureView {
    if !depth.texture().format().has_stencil_aspect() {
        return depth.clone();
    }
    let aspect = wgpu::TextureAspect::DepthOnly;
    let usage = Some(wgpu::TextureUsages::TEXTURE_BINDING);
    depth.texture().create_view(&wgpu::TextureViewDescriptor { aspect, usage, ..Default::default() })
}
