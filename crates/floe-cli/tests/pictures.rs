//! `floe render` and `floe bench`, as a user calls them.

mod common;

use common::Desk;
use image::AnimationDecoder;
use serde_json::Value;

const RENDER: &str = "render scene.toml --size 97x64 --quality low";

#[test]
fn a_png_is_the_last_frame_and_shows_the_water_of_either_backend() {
    let desk = Desk::new();
    desk.succeed(&format!("{RENDER} --seconds 0.1 --view normals --out frames"));
    desk.succeed(&format!("{RENDER} --seconds 0.1 --view normals --out last.png"));
    desk.succeed(&format!("{RENDER} --seconds 0.1 --view normals --out gpu.png --backend gpu"));
    desk.succeed(&format!("{RENDER} --seconds 0.02 --view normals --out on_gpu --backend gpu"));
    assert_eq!(desk.list("frames"), [0, 1, 2, 3].map(|frame| format!("frame_{frame:06}.png")));

    let open = |name| image::open(desk.path(name)).unwrap().into_rgb8();
    let difference =
        |a, b| -> u32 { open(a).iter().zip(open(b).iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum() };
    assert_eq!(open("last.png").dimensions(), (97, 64));
    assert_eq!(difference("last.png", "frames/frame_000003.png"), 0);
    assert!(difference("on_gpu/frame_000000.png", "frames/frame_000000.png") < 100);
    assert!(4 * difference("last.png", "gpu.png") < difference("last.png", "frames/frame_000000.png"));
}

#[test]
fn a_second_liquid_is_drawn_by_its_look_from_the_first_frame() {
    let desk = Desk::new();
    let scene = "spacing = 0.1\n[liquids.magma]\npreset = 'lava'\n[[water]]\nliquid = 'magma'\nsphere = 0.4";
    std::fs::write(desk.path("scene.toml"), scene).unwrap();
    desk.succeed(&format!("{RENDER} --seconds 0.04 --out frames"));
    for frame in desk.list("frames") {
        let picture = image::open(desk.path(&format!("frames/{frame}"))).unwrap().into_rgb8();
        let glowing = picture.pixels().filter(|pixel| pixel[0] > 200 && pixel[2] < 80).count();
        assert!(glowing > 30, "{glowing} pixels of {frame}");
    }
}

#[test]
fn a_gif_and_an_mp4_hold_every_frame() {
    let desk = Desk::new();
    desk.succeed(&format!("{RENDER} --seconds 0.2 --fps 20 --out films/a.GIF"));
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(desk.read("films/a.GIF"))).unwrap();
    let frames = gif.into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 5);
    assert!(frames[0].buffer() != frames[4].buffer());

    desk.succeed(&format!("{RENDER} --seconds 0.2 --fps 20 --out films/a.mp4"));
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(desk.path("films/a.mp4")).args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
    assert_eq!(ffmpeg.output().unwrap().stdout.len(), 5 * 98 * 64);
    assert_eq!(desk.list("films"), ["a.GIF", "a.mp4"]);
}

#[test]
fn what_cannot_be_drawn_is_refused_and_leaves_no_file() {
    let desk = Desk::new();
    for (arguments, words) in [
        ("--out a.avi", ".png, .gif or .mp4"),
        ("--out a.gif --fps 60", "--fps 30"),
        ("--out a.gif --fps 25", "divide 60"),
        ("--out a.gif --fps 0", "divide 60"),
        ("--out a.png --size 0x10", "1280x720"),
        ("--out a.png --view nice", "thickness"),
    ] {
        desk.refuse(&format!("render scene.toml {arguments}"), words);
    }
    let without_ffmpeg = desk.command(&format!("{RENDER} --out a.mp4")).env("PATH", desk.path(".")).output();
    common::assert_refused(&without_ffmpeg.unwrap(), "ffmpeg");
    assert_eq!(desk.list("."), ["scene.toml"]);
}

#[test]
fn bench_gives_its_figures_as_json_and_as_text() {
    let desk = Desk::new();
    let bench = "bench --backend cpu --spacing 0.125 --seconds 0.1 --size 64x48 --quality low";
    let figures: Value = serde_json::from_str(&desk.succeed(&format!("{bench} --json"))).unwrap();
    assert_eq!(figures["tick"]["particles"], 8 * 12 * 12);
    assert!(figures["tick"]["stage_ms"].as_object().unwrap().len() > 2);
    for figure in [
        "/tick/ms_per_tick",
        "/tick/memory_mib",
        "/render/ms_with_read_back",
        "/colliders/back_to_back_ms/with",
    ] {
        assert!(figures.pointer(figure).unwrap().as_f64().unwrap() > 0.0, "{figure}");
    }
    let text = desk.succeed(&format!("{bench} tick"));
    assert!(text.contains("ms per tick") && !text.contains("colliders"), "{text}");
}

#[test]
fn options_move_the_camera() {
    let desk = Desk::new();
    let picture = |options: &str| {
        desk.succeed(&format!(
            "{RENDER} --seconds 0.1 --view depth --out shot.png --target 0,0.5,0 {options}"
        ));
        image::open(desk.path("shot.png")).unwrap().into_rgb8()
    };
    let (side, orbited) = (picture("--camera 3,1,0"), picture("--camera 0,1,3 --orbit 900"));
    let flat = picture("--camera 3,1,0 --orthographic-height 1");
    let differing =
        |other: &image::RgbImage| side.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(differing(&orbited) < 50 && differing(&flat) > 2000);
    desk.refuse(&format!("{RENDER} --out shot.png --camera 1,2"), "three finite numbers");
    desk.refuse(&format!("{RENDER} --out shot.png --fov 200"), "field of view");
}

#[test]
fn a_film_with_no_name_is_water_gif() {
    let desk = Desk::new();
    desk.succeed(&format!("{RENDER} --seconds 0.1"));
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(desk.read("water.gif"))).unwrap();
    assert_eq!(gif.into_frames().count(), 4);
}

#[test]
fn the_spirv_for_strict_drivers_gives_the_same_water_and_picture() {
    let desk = Desk::new();
    for (name, is_strict) in [("usual", false), ("strict", true)] {
        let common = "scene.toml --backend gpu --seconds 0.3";
        for line in
            [format!("run {common} --out {name}"), format!("render {common} --size 97x64 --out {name}.png")]
        {
            let output =
                desk.command(&line).envs(is_strict.then_some(("FLOE_STRICT_SPIRV", "1"))).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
    let [usual, strict] = ["usual", "strict"].map(|name| desk.read(&format!("{name}/particles_000018.ply")));
    assert!(usual == strict);
    let [usual, strict] =
        ["usual.png", "strict.png"].map(|name| image::open(desk.path(name)).unwrap().into_rgb8());
    let difference: u32 = usual.iter().zip(strict.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    assert!(difference < usual.len() as u32 / 2, "{difference}");
}
