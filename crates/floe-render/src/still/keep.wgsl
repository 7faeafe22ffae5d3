// Where the fit puts the particles of islands that are seen for the first time.

import package::cloud::grid::{drawn, motions};
import package::cloud::splat::{NO_SPLAT, Splat};
import package::still::record::{StillParticle, packed};

var<storage, read_write> new_still_particles: array<StillParticle>;
// In x, where the first of them goes.
var<uniform> destination: vec4<u32>;

// `index` is that of a point.
fn keep(index: u32, splat: Splat) {
    let motion = motions[index];
    new_still_particles[destination.x + motion.source] =
        packed(drawn.particles[motion.source], length(motion.velocity), splat);
}

fn keep_without_splat(index: u32) {
    var none = Splat();
    none.tag = NO_SPLAT;
    keep(index, none);
}
