//! What new water waits for.

/// Something that loads. Any of them may do so at the same time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Load {
    /// The asset of a `WaterScene`.
    Scene,
    /// The WGSL files of the `WaterProgram`.
    Stages,
    /// Meshes that are missing or baking.
    Shapes,
    /// Those that a physics engine has yet to construct.
    #[cfg(feature = "avian")]
    Colliders,
    /// That of a snapshot which was restored first.
    Level,
}

/// The set of what is loading.
#[derive(Debug, Default)]
pub(super) struct Loading([bool; 5]);

impl Loading {
    pub fn set(&mut self, load: Load, is_loading: bool) {
        self.0[load as usize] = is_loading;
    }

    pub fn contains(&self, load: Load) -> bool {
        self.0[load as usize]
    }

    pub fn any(&self) -> bool {
        self.0.contains(&true)
    }

    /// A snapshot needs the scene's spacing and the program's attributes, but no shapes.
    pub fn blocks_restore(&self) -> bool {
        self.contains(Load::Scene) || self.contains(Load::Stages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_hold_up_new_water_but_no_restore() {
        for (load, blocks_restore) in [(Load::Scene, true), (Load::Stages, true), (Load::Shapes, false)] {
            let mut loading = Loading::default();
            loading.set(load, true);
            assert_eq!((loading.any(), loading.blocks_restore()), (true, blocks_restore));
            loading.set(load, false);
            assert!(!loading.any());
        }
    }
}
