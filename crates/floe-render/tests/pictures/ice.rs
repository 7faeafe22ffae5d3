//! Ice, and where water meets it.

use floe::DrawParticle;
use glam::{Mat4, Quat, Vec3};

use crate::host::{Eye, Host, Image, SIZE};
use crate::water::{LEVEL, block, frozen, pool};

#[test]
fn frost_moves_with_its_piece() {
    let mut host = Host::new();
    let ice = frozen(&block(Vec3::new(-0.4, 0.5, -0.4), Vec3::new(0.4, 1.1, 0.4)));
    let eye = Eye::perspective(Vec3::new(0.0, 1.7, 0.1), Vec3::Y);
    host.lighting.to_sun = Vec3::Y;
    let before = host.picture(&ice, eye);

    // The camera goes along, so only a pattern that stayed behind could change the picture.
    let motion = Mat4::from_rotation_translation(
        Quat::from_rotation_y(std::f32::consts::PI),
        Vec3::new(1.5, 0.0, -2.0),
    );
    let eye = Eye { view: eye.view * motion.inverse(), ..eye };
    let moved = |it: &DrawParticle| DrawParticle::new(motion.transform_point3(it.position), Vec3::ZERO);
    let carried: Vec<_> = ice.iter().map(|it| moved(it).frozen(7, it.in_piece)).collect();
    let refrozen = frozen(&ice.iter().map(moved).collect::<Vec<_>>());
    let [kept, lost] = [carried, refrozen].map(|ice| host.picture(&ice, eye).difference(&before));
    assert!(kept < 0.003 && lost > 0.03, "{kept} when carried, {lost} when frozen anew");
}

#[test]
fn ice_is_paler_than_water_and_meets_it_in_a_line() {
    let mut host = Host::new();
    let half_frozen = |it: DrawParticle| if it.position.x > 0.0 { it.frozen(1, it.position) } else { it };
    let eye = Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 0.8);
    let picture = host.picture(&pool().into_iter().map(half_frozen).collect::<Vec<_>>(), eye);
    let [water, ice] = [-0.3, 0.3].map(|x| picture.around(eye.pixel_of(Vec3::new(x, LEVEL, 0.0))));
    assert!(ice.x > 1.3 * water.x, "ice is {ice} and water {water}");

    let depths = Image::read(&host.textures().depth).texels;
    for row in depths.chunks(SIZE.x as usize) {
        let changes = row.windows(2).filter(|pair| (pair[0].y < pair[0].x) != (pair[1].y < pair[1].x));
        assert_eq!(changes.count(), 1);
    }
}
