//! The surface's shape against the analytic one.

use floe::DrawParticle;
use floe_render::{Quality, SurfaceTextures, View};
use glam::{Mat4, UVec2, Vec2, Vec3};

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{HALF_WIDTH, LEVEL, SPACING, block, pool};

const MIDDLE: Vec3 = Vec3::new(0.0, LEVEL, 0.0);

fn on_level(eye: Eye, pixel: UVec2) -> Vec3 {
    let (start, direction) = eye.ray(pixel);
    start + direction * (LEVEL - start.y) / direction.y
}

#[test]
fn a_calm_pool_is_flat_from_every_angle_in_both_projections() {
    let mut host = Host::new();
    host.update(&pool(), 0.0);
    for degrees in [10.0_f32, 20.0, 45.0, 70.0, 90.0] {
        let (rise, run) = degrees.to_radians().sin_cos();
        let position = MIDDLE + 2.2 * Vec3::new(0.6 * run, rise, 0.8 * run);
        for eye in [Eye::perspective(position, MIDDLE), Eye::orthographic(position, MIDDLE, 1.2)] {
            host.draw(eye);
            let normals = Image::read(&host.textures().normal);
            let interior = pixels()
                .filter(|&pixel| on_level(eye, pixel).abs().max_element() < HALF_WIDTH - 3.0 * SPACING);
            let tilt = |pixel| {
                normals.at(pixel).truncate().normalize_or(Vec3::X).angle_between(Vec3::Y).to_degrees()
            };
            let mut tilts: Vec<f32> = interior.map(tilt).collect();
            tilts.sort_by(f32::total_cmp);
            let most = tilts[tilts.len() * 95 / 100];
            assert!(tilts.len() > 1000 && most < 3.0, "{most}° from {degrees}°, over {} pixels", tilts.len());
        }
    }
}

#[test]
fn a_lone_sphere_has_the_analytic_depth_and_outline() {
    let centre = Vec3::new(0.02, 1.0, 0.0);
    let (position, target) = (Vec3::new(0.05, 1.05, 0.12), Vec3::Y);
    let mut host = Host::new();
    // Smoothing flattens a drop a little; a particle is exact.
    for (view, radius, tolerance) in [(View::Particles, 0.5, 0.002), (View::Surface, 0.32, 0.1)] {
        host.look.view = view;
        let radius = radius * SPACING;
        for eye in [Eye::perspective(position, target), Eye::orthographic(position, target, 0.1)] {
            host.picture(&[DrawParticle::new(centre, Vec3::ZERO)], eye);
            let depth = Image::read(&host.depth);
            let mut covered = 0;
            for pixel in pixels() {
                let (start, direction) = eye.ray(pixel);
                let miss = (centre - start).reject_from(direction).length() / radius;
                let error =
                    (eye.unproject(pixel, depth.at(pixel).x).distance(centre) - radius).abs() / SPACING;
                if miss < 0.995 {
                    covered += 1;
                    assert!(error < tolerance, "{view:?}: {pixel} is {error} spacings off");
                } else if miss > 1.005 {
                    assert!(error > 1.0 || error.is_nan(), "{view:?}: {pixel} is outside the outline");
                }
            }
            assert!(covered > 500, "{covered} pixels");
        }
    }
}

#[test]
fn a_half_sunk_box_is_cut_at_the_waterline_from_every_side() {
    let mut host = Host::new();
    host.red_box = [Vec3::new(-0.2, 0.1, -0.2), Vec3::new(0.2, 0.5, 0.2)];
    let outside =
        |it: &DrawParticle| it.position.y < 0.1 || it.position.with_y(0.0).abs().max_element() > 0.2;
    host.update(&pool().into_iter().filter(outside).collect::<Vec<_>>(), 0.0);
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let position = MIDDLE + side + 0.5 * Vec3::Y + 0.3 * side.cross(Vec3::Y);
        for eye in [Eye::perspective(position, MIDDLE), Eye::orthographic(position, MIDDLE, 0.8)] {
            host.draw(eye);
            let (color, depth) = (Image::read(&host.color), Image::read(&host.depth));
            for along in [-0.15, 0.0, 0.15] {
                let waterline = MIDDLE + 0.2 * side + along * side.cross(Vec3::Y);
                let [above, below] =
                    [0.5, -0.5].map(|rise| eye.pixel_of(waterline + rise * SPACING * Vec3::Y));
                let [dry, wet] = [above, below].map(|pixel| eye.unproject(pixel, depth.at(pixel).x));
                assert!((dry.dot(side) - 0.2).abs() < 1e-3, "{dry} is not on the box's {side} face");
                assert!(
                    color.at(above).truncate().abs_diff_eq(Vec3::X, 0.01),
                    "the dry box is {}",
                    color.at(above)
                );
                assert!(
                    wet.dot(side) > 0.205 && (wet.y - LEVEL).abs() < 0.35 * SPACING,
                    "{wet} is not water"
                );
            }
        }
    }
}

#[test]
fn water_does_not_show_past_the_edge_of_a_thin_wall() {
    let mut host = Host::new();
    host.red_box =
        [Vec3::new(-HALF_WIDTH - 0.005, 0.0, -HALF_WIDTH), Vec3::new(-HALF_WIDTH, 0.6, HALF_WIDTH)];
    host.update(&pool(), 0.0);
    let corner = Vec3::new(-HALF_WIDTH, LEVEL, HALF_WIDTH);
    for aside in [0.2, 0.4, 0.6, 0.8] {
        let eye = Eye::perspective(corner + Vec3::new(aside, 0.3, 1.0), corner);
        host.draw(eye);
        let depth = Image::read(&host.depth);
        let seen = pixels().map(|pixel| eye.unproject(pixel, depth.at(pixel).x));
        let near = seen.filter(|point| point.y > SPACING && point.distance(corner) < 1.0);
        let past = near.map(|point| (-HALF_WIDTH - point.x) / SPACING).reduce(f32::max).unwrap();
        assert!(past < 0.5, "water shows {past} spacings past the wall, from {aside} m aside");
    }
}

#[test]
fn thickness_is_the_length_of_water_at_any_distance() {
    let mut host = Host::new();
    host.update(&pool(), 0.0);
    for height in [0.3, 1.0, 4.0, 12.0] {
        host.draw(Eye::perspective(MIDDLE + height * Vec3::Y, MIDDLE));
        let metres = Image::read(&host.textures().thickness).at(SIZE / 4).x;
        assert!((metres / LEVEL - 1.0).abs() < 0.1, "{metres} m from {height} m up");
    }
}

#[test]
fn a_sheet_is_thin_and_has_no_holes() {
    let mut host = Host::new();
    let sheet = block(Vec3::new(-0.5, 0.5, 0.0), Vec3::new(0.5, 1.5, SPACING));
    // Its true thickness is one spacing. The field is a little fuller, which keeps sheets whole as they stretch.
    for (quality, expected) in [(Quality::Low, 0.2..0.8), (Quality::High, 1.0..1.5)] {
        host.look.quality = quality;
        let depths = [2.0, -2.0].map(|z| {
            host.picture(&sheet, Eye::orthographic(Vec3::new(0.0, 1.0, z), Vec3::Y, 0.6));
            let depths = Image::read(&host.textures().depth).texels;
            assert!(depths.iter().all(|depth| depth.x < SurfaceTextures::NOTHING));
            depths.iter().map(|depth| depth.x).sum::<f32>() / depths.len() as f32
        });
        let thickness = (4.0 - depths[0] - depths[1]) / SPACING;
        assert!(expected.contains(&thickness), "{quality:?}: {thickness} spacings");
    }
}

#[test]
fn the_picture_depends_on_neither_order_nor_a_tiny_move() {
    let mut host = Host::new();
    let eye = Eye::perspective(Vec3::new(1.0, 1.2, 1.5), MIDDLE);
    let first = host.picture(&pool(), eye);
    let moved = |it: DrawParticle| DrawParticle::new(it.position + 0.004 * SPACING, it.velocity);
    let second = host.picture(&pool().into_iter().rev().map(moved).collect::<Vec<_>>(), eye);
    assert!(first.difference(&second) < 0.002, "{}", first.difference(&second));
}

#[test]
fn a_pool_is_as_flat_a_kilometre_away() {
    let far = Vec3::new(-700.0, 100.0, 700.0);
    let mut host = Host::new();
    let mut eye = Eye::perspective(MIDDLE + Vec3::new(0.0, 0.8, 0.3), MIDDLE);
    eye.view *= Mat4::from_translation(-far);
    let moved: Vec<_> = pool().iter().map(|it| DrawParticle::new(it.position + far, it.velocity)).collect();
    host.picture(&moved, eye);
    let normals = Image::read(&host.textures().normal).texels;
    let flat =
        normals.iter().filter(|n| n.y > 0.0 && Vec2::new(n.x, n.z).length() < 3_f32.to_radians()).count();
    assert!(flat > normals.len() * 95 / 100, "{flat} of {}", normals.len());
}
