//! Lava, mercury, and the solids that are not ice.

use floe::DrawParticle;
use floe_render::Material;
use glam::{Vec3, vec3};

use crate::host::{Eye, Host, Image, SIZE, pixels};
use crate::water::{LEVEL, block, frozen, heated, moved, partly, pool};

fn overhead() -> Eye {
    Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 1.0)
}

fn host_of(material: Material) -> Host {
    let mut host = Host::new();
    host.look.material = material;
    host
}

fn mean(picture: &Image) -> Vec3 {
    picture.texels.iter().map(|it| it.truncate()).sum::<Vec3>() / picture.texels.len() as f32
}

fn share_of(picture: &Image, counts: impl Fn(Vec3) -> bool) -> f32 {
    picture.texels.iter().filter(|it| counts(it.truncate())).count() as f32 / picture.texels.len() as f32
}

fn glows(color: Vec3) -> bool {
    color.x > 0.15 && color.x > 3.0 * color.y
}

#[test]
fn lava_glows_in_the_dark_brighter_and_yellower_as_it_is_hotter() {
    let mut host = host_of(Material::LAVA);
    (host.lighting.sun, host.lighting.ambient) = (Vec3::ZERO, Vec3::ZERO);
    let [cold, red, orange, yellow] = [300.0, 900.0, 1200.0, 1600.0]
        .map(|celsius| mean(&host.picture(&heated(&pool(), celsius), overhead())));
    assert!(cold.max_element() < 1e-3 && red.x > 0.01 && orange.x > 1.0 && yellow.x > 2.0 * orange.x);
    assert!(
        red.y / red.x < orange.y / orange.x
            && orange.y / orange.x < yellow.y / yellow.x
            && yellow.z < yellow.y
    );
}

#[test]
fn lava_crusts_into_dark_plates_with_glowing_cracks() {
    let mut host = host_of(Material::LAVA);
    let [hot, cooling] = [1250.0, 1000.0].map(|celsius| host.picture(&heated(&pool(), celsius), overhead()));
    assert!(share_of(&hot, glows) > 0.99);
    let (cracks, plates) = (share_of(&cooling, glows), share_of(&cooling, |it| it.x < 0.15));
    assert!((0.05..0.4).contains(&cracks) && plates > 0.5, "{cracks} glows and {plates} is dark");
}

#[test]
fn crust_drifts_with_the_lava_and_rests_with_it() {
    let mut host = host_of(Material::LAVA);
    // One pixel is 1/120 m.
    let mut shift_at = |speed: f32| {
        let flow =
            |it: &DrawParticle| DrawParticle::new(it.position, Vec3::X * speed).with_temperature(1050.0);
        let lava: Vec<_> = pool().iter().map(flow).collect();
        let before = host.picture(&lava, overhead());
        host.update(&lava, 0.1);
        let after = host.picture(&lava, overhead());
        let mismatch = |shift: i32| -> f32 {
            let inner = pixels().filter(|it| (8..SIZE.x - 8).contains(&it.x));
            inner
                .map(|it| (after.at(it.with_x(it.x.wrapping_add_signed(shift))).x - before.at(it).x).abs())
                .sum()
        };
        (-6..=6).min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b))).unwrap()
    };
    let to_the_right = overhead().pixel_of(Vec3::X * 0.1).x > SIZE.x / 2;
    assert_eq!([shift_at(0.0), shift_at(0.18)], [0, if to_the_right { 2 } else { -2 }]);
}

#[test]
fn mercury_mirrors_what_stands_beside_it() {
    let eye = Eye::perspective(vec3(0.0, 0.8, 1.6), vec3(0.0, LEVEL, -0.3));
    let [mercury, water] = [Material::MERCURY, Material::CLEAR].map(|material| {
        let mut host = host_of(material);
        host.red_box = [vec3(-0.3, 0.0, -1.1), vec3(0.3, 0.9, -0.85)];
        host.picture(&pool(), eye).around(eye.pixel_of(vec3(0.0, LEVEL, -0.3)))
    });
    assert!(mercury.x > 0.6 && mercury.y < 0.1 && water.x < 0.5, "{mercury} in mercury, {water} in water");
}

#[test]
fn what_is_opaque_hides_what_is_in_it() {
    let sheet = block(vec3(-0.8, 0.0, -0.8), vec3(0.8, 0.15, 0.8));
    for (material, particles, hides) in [
        (Material::MERCURY, sheet.clone(), true),
        (Material::LAVA, sheet.clone(), true),
        (Material::LAVA, frozen(&sheet), true),
        (Material::WAX, frozen(&sheet), true),
        (Material::WAX, sheet.clone(), false),
        (Material::CLEAR, frozen(&sheet), false),
    ] {
        let mut host = host_of(material);
        let plain = host.picture(&particles, overhead()).around(SIZE / 2);
        host.red_box = [vec3(-0.2, 0.0, -0.2), vec3(0.2, 0.05, 0.2)];
        let over_box = host.picture(&particles, overhead()).around(SIZE / 2);
        assert_eq!(over_box.abs_diff_eq(plain, 5e-3), hides, "{over_box} and {plain} for {material:?}");
    }
}

#[test]
fn an_opaque_liquid_shows_as_a_body_under_water() {
    let mut host = Host::new();
    host.look.liquids[0] = Some(Material::LAVA);
    let lump = |at: Vec3| at.y < 0.15 && at.x.abs().max(at.z.abs()) < 0.2;
    let particles = heated(&partly(&pool(), 1, lump), 1250.0);
    let bare: Vec<_> = particles.iter().copied().filter(|it| it.liquid() == 1).collect();
    let (dry, wet) = (host.picture(&bare, overhead()), host.picture(&particles, overhead()));
    let (areas, dimming) =
        ([&dry, &wet].map(|it| share_of(it, glows)), wet.around(SIZE / 2).x / dry.around(SIZE / 2).x);
    assert!(areas[0] > 0.1 && (areas[1] / areas[0] - 1.0).abs() < 0.2, "{areas:?}");
    // 0.15 m of water leaves 70% of red light.
    assert!((dimming - 0.7).abs() < 0.1, "{dimming}");

    let diver = Eye::perspective(vec3(-0.6, 0.1, 0.0), Vec3::Y * 0.1);
    assert!(glows(host.picture(&particles, diver).around(SIZE / 2)));
}

#[test]
fn inside_lava_all_glows_and_inside_mercury_all_is_dark() {
    let eye = Eye::perspective(vec3(-0.4, 0.15, 0.0), vec3(1.0, 0.15, 0.0));
    let [lava, mercury] =
        [Material::LAVA, Material::MERCURY].map(|it| host_of(it).picture(&heated(&pool(), 1200.0), eye));
    assert_eq!(share_of(&lava, glows), 1.0);
    assert_eq!(share_of(&mercury, |it| it.max_element() < 0.1), 1.0);
}

#[test]
fn each_liquid_has_its_own_solid() {
    let mut host = Host::new();
    let cube = |liquid: u8, x: f32, celsius: f32| {
        let cube = moved(&block(vec3(-0.15, 0.0, -0.3), vec3(0.15, 0.3, 0.3)), Vec3::X * x);
        let piece = (10.0 * x + 20.0) as u32;
        heated(
            &cube.iter().map(|it| it.with_liquid(liquid).frozen(piece, it.position)).collect::<Vec<_>>(),
            celsius,
        )
    };
    let cubes =
        [cube(0, -0.75, -1.0), cube(1, -0.25, 20.0), cube(1, 0.25, 950.0), cube(2, 0.75, 20.0)].concat();
    let eye = Eye::orthographic(Vec3::Y * 2.0, Vec3::ZERO, 1.5);
    let all_ice = host.picture(&cubes, eye);
    host.look.liquids[..2].copy_from_slice(&[Some(Material::LAVA), Some(Material::WAX)]);
    let picture = host.picture(&cubes, eye);
    let places = [-0.75, -0.25, 0.25, 0.75].map(|x| eye.pixel_of(Vec3::X * x));
    let [ice, stone, hot_stone, wax] = places.map(|it| picture.around(it));
    assert!(ice.abs_diff_eq(all_ice.around(places[0]), 0.01), "{ice}");
    assert!(stone.max_element() < 0.2 && stone.max_element() < 1.3 * stone.min_element(), "{stone}");
    assert!(hot_stone.x > 1.5 * hot_stone.z, "{hot_stone}");
    assert!(wax.x > 0.4 && wax.x > 3.0 * wax.y, "{wax}");
    let roughness = |place: glam::UVec2| -> f32 {
        let row = (0..16).map(|step| picture.at(place.with_y(place.y + step - 8)).y).collect::<Vec<_>>();
        row.windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs()).sum()
    };
    assert!(roughness(places[1]) > 5.0 * roughness(places[3]));
}
