// The liquid that is missing where a free body is. Depths are under its middle.

import package::constants::MAX_DISPLACED;
import package::coupling::proxy::proxies;
import package::params::densities_of;

struct Layers {
    lightest: f32,
    heaviest: f32,
    upper: f32,
    share: f32,
    half_height: f32,
}

fn layers_of(body: u32) -> Layers {
    let densities = densities_of(proxies[body].liquids);
    let upper = select(0.0, densities.x, densities.x < densities.y);
    let share = (proxies[body].displaced - upper * proxies[body].immersed) / (max(proxies[body].volume, 1e-9) * (densities.y - upper));
    let bounded = select(0.5, clamp(share, 0.0, MAX_DISPLACED), proxies[body].volume > 0.0);
    return Layers(densities.x, densities.y, upper, bounded, proxies[body].half_height);
}

fn lower_share(layers: Layers, depth: f32) -> f32 {
    return saturate(depth + layers.half_height * (2.0 * layers.share - 1.0) + layers.share);
}

fn density_beside(layers: Layers, depth: f32) -> f32 {
    return layers.lightest + (layers.heaviest - layers.lightest) * lower_share(layers, min(depth, layers.half_height - 0.5));
}

fn relief_at(layers: Layers, depth: f32) -> f32 {
    return (layers.heaviest - layers.lightest) * min(layers.half_height - 0.5 - depth, 2.0 * layers.half_height * layers.share);
}
