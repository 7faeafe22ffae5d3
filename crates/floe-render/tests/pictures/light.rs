//! How the water takes, bends and throws light.

use floe::DrawParticle;
use floe_render::{Environment, Material, PointLight, ShadowArea};
use glam::Vec3;

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{LEVEL, block, pool, waves};

const MIDDLE: Vec3 = Vec3::new(0.0, LEVEL, 0.0);

/// A host in which nothing shines on the water, so that only what is seen through it shows.
fn unlit() -> Host {
    let mut host = Host::new();
    (host.lighting.sun, host.lighting.ambient) = (Vec3::ZERO, Vec3::ZERO);
    host.lighting.environment =
        Environment::Gradient { zenith: Vec3::ZERO, horizon: Vec3::ZERO, ground: Vec3::ZERO };
    host
}

#[test]
fn absorption_follows_the_path_to_whatever_lies_behind() {
    let mut host = unlit();
    (host.look.material.absorption, host.look.material.scattering) = (Vec3::splat(3.0), Vec3::ZERO);
    host.red_box = [Vec3::new(0.1, 0.0, -0.3), Vec3::new(0.6, 0.2, 0.3)];
    let eye = Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 1.0);
    let (dry, wet) = (host.picture(&[], eye), host.picture(&pool(), eye));
    for (x, depth) in [(-0.37, LEVEL), (0.37, LEVEL - 0.2)] {
        let pixel = eye.pixel_of(Vec3::new(x, 0.0, 0.12));
        let path = -(wet.around(pixel).x / dry.around(pixel).x / 0.98).ln() / 3.0;
        assert!((path - depth).abs() < 0.02, "{path} m of water over {depth} m");
    }
}

#[test]
fn refraction_never_picks_up_what_is_in_front() {
    let mut host = unlit();
    host.red_box = [Vec3::new(-0.15, 0.8, 0.6), Vec3::new(0.15, 0.9, 0.7)];
    let eye = Eye::perspective(Vec3::new(0.0, 1.3, 1.4), MIDDLE);
    let dry = host.picture(&[], eye);
    let is_red = |image: &Image, pixel| image.at(pixel).x > image.at(pixel).y + 0.01;
    let red: Vec<_> = pixels().filter(|&pixel| is_red(&dry, pixel)).collect();
    assert!(red.len() > 500);
    // The box may be mirrored, which this leaves out.
    host.lighting.reflected_height = 1e-6;
    for quality in [floe_render::Quality::Low, floe_render::Quality::High] {
        host.look.quality = quality;
        let wet = host.picture(&waves(), eye);
        // Anti-aliasing reaches two pixels along an edge.
        for pixel in pixels().filter(|&pixel| is_red(&wet, pixel)) {
            assert!(
                red.iter().any(|other| other.chebyshev_distance(pixel) <= 2),
                "{quality:?}: {pixel} is red"
            );
        }
    }
}

#[test]
fn calm_water_mirrors_the_sky_by_fresnel_and_the_scene_where_it_is() {
    let mut host = unlit();
    host.look.material.absorption = Vec3::splat(500.0);
    host.lighting.environment = Environment::Gradient { zenith: Vec3::Z, horizon: Vec3::Z, ground: Vec3::Z };
    let above = host.picture(&pool(), Eye::perspective(Vec3::Y * 2.0, MIDDLE)).around(SIZE / 2);
    assert!((above.z - 0.02).abs() < 0.003, "{above} from above");

    host.red_box = [Vec3::new(0.1, 0.0, -0.8), Vec3::new(0.6, 0.9, -0.6)];
    let eye = Eye::perspective(MIDDLE + Vec3::new(0.0, 0.54, 2.0), MIDDLE);
    let picture = host.picture(&pool(), eye);
    let [sky, scene] = [-0.3, 0.3].map(|x| picture.around(eye.pixel_of(MIDDLE.with_x(x))));
    // Fresnel's equations give 0.21 at 15° above the water.
    assert!((sky.z - 0.21).abs() < 0.04 && sky.x < 0.01, "the sky shows as {sky}");
    assert!((scene.x - 0.21).abs() < 0.04 && scene.z < 0.01, "the box shows as {scene}");
}

#[test]
fn the_sun_and_a_torch_glint_where_they_are_mirrored() {
    let eye = Eye::perspective(MIDDLE + Vec3::new(0.0, 1.0, 1.0), MIDDLE);
    for torch in [false, true] {
        let mut host = unlit();
        if torch {
            host.lighting.point_lights.push(PointLight::new(MIDDLE + Vec3::new(0.0, 1.0, -1.0), Vec3::ONE));
        } else {
            (host.lighting.to_sun, host.lighting.sun) = (Vec3::new(0.0, 1.0, -1.0), Vec3::ONE);
        }
        let picture = host.picture(&pool(), eye);
        let brightest = pixels().max_by(|a, b| picture.at(*a).x.total_cmp(&picture.at(*b).x)).unwrap();
        assert!(picture.at(brightest).x > 1.0 && brightest.chebyshev_distance(SIZE / 2) < 8, "{brightest}");
    }
}

#[test]
fn thick_fog_hides_the_water() {
    let mut host = Host::new();
    host.look.material = Material::MURKY;
    host.look.material.absorption *= 10.0;
    (host.lighting.fog_color, host.lighting.fog_density) = (Vec3::new(0.9, 0.1, 0.5), 4.0);
    let shown = host.picture(&pool(), Eye::perspective(Vec3::splat(1.5), MIDDLE)).around(SIZE / 2);
    assert!(shown.abs_diff_eq(host.lighting.fog_color, 0.01), "{shown}");
}

/// The share of light that is left on a strip of floor under `water`, when that is held in the air.
fn light_under(water: Vec<DrawParticle>) -> Vec<Vec3> {
    let mut host = Host::new();
    host.lighting.to_sun = Vec3::Y;
    host.lighting.shadow_area = Some(ShadowArea::new(Vec3::Y * 0.6, 1.2));
    let raised: Vec<_> =
        water.iter().map(|it| DrawParticle::new(it.position + Vec3::Y, it.velocity)).collect();
    let eye = Eye::perspective(Vec3::new(0.0, 0.8, 1.5), Vec3::ZERO);
    let (dry, wet) = (host.picture(&[], eye), host.picture(&raised, eye));
    let strip = (-52..52).map(|step| eye.pixel_of(Vec3::X * 0.01 * step as f32));
    strip.map(|pixel| wet.at(pixel).truncate() / dry.at(pixel).truncate()).collect()
}

#[test]
fn water_casts_a_tinted_shadow_only_where_it_is() {
    let light = light_under(block(Vec3::new(0.0, 0.0, -0.5), Vec3::new(0.8, LEVEL, 0.5)));
    let (beside, under) = (light[10], light[90]);
    assert_eq!(beside, Vec3::ONE);
    assert!(under.x < 0.7 && under.z > 1.15 * under.x, "{under}");
}

#[test]
fn crests_focus_the_light_without_adding_any() {
    let [calm, wavy] =
        [pool(), waves()].map(|water| light_under(water).iter().map(|it| it.y).collect::<Vec<_>>());
    let mean = |light: &[f32]| light.iter().sum::<f32>() / light.len() as f32;
    assert!((mean(&wavy) / mean(&calm) - 1.0).abs() < 0.1, "{} and {}", mean(&wavy), mean(&calm));
    // The crest is at x = 0.13 and the trough at -0.13.
    let (crest, trough) = (mean(&wavy[60..70]), mean(&wavy[34..44]));
    assert!(crest > 1.8 * trough, "{crest} under the crest and {trough} under the trough");
}
