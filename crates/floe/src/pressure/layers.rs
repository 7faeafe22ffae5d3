//! The liquid that is missing where a free body is.

use crate::{
    coupling::{Proxy, proxy::MAX_DISPLACED},
    params::Params,
};

/// The liquids that a body stands for: the lightest that it touches, and under that as much of the heaviest as makes up the
/// weight that bears it. In one liquid, the upper layer is air.
pub struct Layers {
    pub lightest: f32,
    pub heaviest: f32,
    /// The density of the upper layer, and the share of the body in the lower.
    pub upper: f32,
    share: f32,
    half_height: f32,
}

impl Layers {
    pub fn new(proxy: &Proxy, params: &Params) -> Self {
        let [lightest, heaviest] = params.densities(proxy.liquids);
        let upper = if lightest < heaviest { lightest } else { 0.0 };
        let share = (proxy.displaced - upper * proxy.immersed) / (proxy.volume * (heaviest - upper));
        let share = if proxy.volume > 0.0 { share.clamp(0.0, MAX_DISPLACED) } else { 0.5 };
        Self { lightest, heaviest, upper, share, half_height: proxy.half_height }
    }

    /// How much of a sample is in the lower layer. Depths here are under the body's middle.
    pub fn lower_share(&self, depth: f32) -> f32 {
        (depth + self.half_height * (2.0 * self.share - 1.0) + self.share).clamp(0.0, 1.0)
    }

    /// That of the liquid beside it.
    pub fn density(&self, depth: f32) -> f32 {
        self.lightest + (self.heaviest - self.lightest) * self.lower_share(depth.min(self.half_height - 0.5))
    }

    /// How much less the pressure is than the lightest alone would leave of that at its bottom, in heads.
    pub fn relief(&self, depth: f32) -> f32 {
        (self.heaviest - self.lightest)
            * (self.half_height - 0.5 - depth).min(2.0 * self.half_height * self.share)
    }
}
