//! Particles' tints.

use floe::DrawParticle;
use glam::{Vec3, Vec4};

use crate::host::{Eye, Host};
use crate::water::{LEVEL, frozen, pool};

#[test]
fn a_tint_colours_its_own_part_of_the_water_or_ice() {
    let mut host = Host::new();
    let dyed = |it: DrawParticle| {
        if it.position.x > 0.0 { it.with_tint(Vec4::new(0.9, 0.05, 0.05, 1.0)) } else { it }
    };
    let eye = Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 0.8);
    for plain in [pool(), frozen(&pool())] {
        let half_red: Vec<_> = plain.iter().copied().map(dyed).collect();
        host.look.tinted = false;
        let before = host.picture(&plain, eye);
        assert!(
            host.picture(&half_red, eye).difference(&before) < 1e-3,
            "tints are drawn only when asked for"
        );
        host.look.tinted = true;
        let picture = host.picture(&half_red, eye);
        let [left, right] = [-0.3, 0.3].map(|x| eye.pixel_of(Vec3::new(x, LEVEL, 0.0)));
        assert!(picture.around(left).abs_diff_eq(before.around(left), 2e-3));
        let (red, blue) = (picture.around(right), before.around(right));
        assert!(red.x > 1.5 * red.z && blue.z > blue.x, "{red} when dyed, {blue} when not");
    }
}
