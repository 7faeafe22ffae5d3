//! Fits the sun's maps to the water that one camera needs.

use floe_gpu::Kernel;
use glam::UVec2;

use super::SunWindows;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Recorder, Scratch, SourceKernel, buffer_with, kernels, source_kernels, uniform};
use crate::sight::{Sight, Sights};
use crate::still::Batch;

/// The workgroups of the survey. As in `fit.wgsl`.
const GROUPS: u32 = 256;
/// Of a fitted map at its sharpest. As in `fit.wgsl`.
pub(super) const MAX_TEXELS_PER_SPACING: f32 = 5.12;
const SURVEY_BYTES: u64 = 48;

pub(super) struct Fit {
    survey: SourceKernel,
    place_windows: Kernel,
}

impl Fit {
    pub fn new(device: &wgpu::Device) -> Self {
        let [survey] = source_kernels(device.into(), "sun/fit", ["survey"]);
        let [place_windows] = kernels(device, "sun/fit", ["place_windows"]);
        Self { survey, place_windows }
    }

    /// Fits the `windows` of a whole area. Gives them, and the cameras of the near and far maps. `scratch` is the
    /// watching camera's own.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &Bindings,
        windows: SunWindows,
        (sight, still): (Sight, &[Batch]),
    ) -> (wgpu::Buffer, [wgpu::Buffer; 2]) {
        let device = recorder.device;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let windows = buffer_with(device, "floe sun windows", usage, bytemuck::bytes_of(&windows));
        let cameras = ["floe near sun", "floe far sun"]
            .map(|label| scratch.buffer(device, label, size_of::<CameraUniform>() as u64));
        let mut own = bindings.clone();
        own.set("sights", &uniform(device, &Sights::of(sight).uniform()))
            .set("surveys", &scratch.zeros(recorder, "floe surveys", SURVEY_BYTES * u64::from(GROUPS)))
            .set("doublings", &scratch.buffer(device, "floe doublings", 8))
            .set("sun_windows", &windows)
            .set("near_camera", &cameras[0])
            .set("far_camera", &cameras[1]);

        let (mut pass, groups) = (recorder.compute("sun's view"), UVec2::new(GROUPS, 1));
        pass.run(&self.survey.moving, groups, &own);
        for batch in still {
            pass.run(&self.survey.still, groups, batch.bind(&mut own));
        }
        pass.run(&self.place_windows, UVec2::ONE, &own);
        (windows, cameras)
    }
}

#[cfg(test)]
#[test]
fn record_size_matches_the_shader() {
    assert_eq!(crate::gpu::testing::wgsl_size("sun/fit", "Survey"), SURVEY_BYTES);
}
