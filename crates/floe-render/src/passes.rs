//! The passes whose shaders depend on the look's materials.

use crate::Look;
use crate::cloud::Cloud;
use crate::field::Field;
use crate::foam::Foam;
use crate::gpu::Compiler;
use crate::shade::Shading;
use crate::steam::Steam;
use crate::sun::SunMap;
use crate::surface::{Prepare, Surface};

pub(crate) struct Passes {
    pub cloud: Cloud,
    pub field: Field,
    pub foam: Foam,
    pub steam: Steam,
    pub prepare: Prepare,
    pub surface: Surface,
    pub sun_map: SunMap,
    pub shading: Shading,
}

impl Passes {
    fn new(compiler: Compiler) -> Self {
        Self {
            cloud: Cloud::new(compiler),
            field: Field::new(compiler),
            foam: Foam::new(compiler),
            steam: Steam::new(compiler),
            prepare: Prepare::new(compiler),
            surface: Surface::new(compiler),
            sun_map: SunMap::new(compiler),
            shading: Shading::new(compiler),
        }
    }
}

/// One clear liquid has shaders of its own, so that it pays nothing for the others.
pub(crate) struct Variants {
    plain: Passes,
    blended: Option<Passes>,
}

impl Variants {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { plain: Passes::new(device.into()), blended: None }
    }

    /// Those that draw a look. They are compiled when they are first needed.
    pub fn of(&mut self, device: &wgpu::Device, look: &Look) -> &mut Passes {
        if look.is_blended() {
            self.blended.get_or_insert_with(|| Passes::new(Compiler { device, blended: true }))
        } else {
            &mut self.plain
        }
    }

    pub fn clear_foam(&mut self) {
        self.blended.iter_mut().chain([&mut self.plain]).for_each(|passes| passes.foam.clear());
    }
}
