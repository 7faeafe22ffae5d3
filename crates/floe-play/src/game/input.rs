//! The keyboard and the mouse.

use bevy::{
    prelude::*,
    window::{MonitorSelection, WindowMode},
};

use super::{
    hero::Controls,
    level::LANE,
    loading::is_loading,
    progress::{Campaign, Jump, Phase},
    sound::speaker::Muted,
    spells::Spell,
};

const LEFT: [KeyCode; 2] = [KeyCode::KeyA, KeyCode::ArrowLeft];
const RIGHT: [KeyCode; 2] = [KeyCode::KeyD, KeyCode::ArrowRight];
const JUMP: [KeyCode; 3] = [KeyCode::Space, KeyCode::KeyW, KeyCode::ArrowUp];

pub fn plugin(app: &mut App) {
    let systems = (command, control.run_if(in_state(Phase::Playing)).run_if(not(is_loading)));
    app.add_systems(RunFixedMainLoop, systems.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop))
        .add_systems(OnExit(Phase::Playing), |mut controls: ResMut<Controls>| *controls = default())
        // The click that closes a menu is not a spell.
        .add_systems(OnEnter(Phase::Playing), |mut mouse: ResMut<ButtonInput<MouseButton>>| {
            mouse.reset_all()
        });
}

fn control(
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut controls: ResMut<Controls>,
) {
    controls.run = f32::from(keys.any_pressed(RIGHT)) - f32::from(keys.any_pressed(LEFT));
    controls.jump |= keys.any_just_pressed(JUMP);
    controls.jump_held = keys.any_pressed(JUMP);
    controls.pull |= keys.just_pressed(KeyCode::KeyE);
    controls.spell = [(MouseButton::Right, Spell::Fire), (MouseButton::Left, Spell::Frost)]
        .into_iter()
        .find_map(|(button, spell)| mouse.pressed(button).then_some(spell));
    // The player points at the water's near face.
    let (camera, eye) = *camera;
    if let Some(ray) = window.cursor_position().and_then(|cursor| camera.viewport_to_world(eye, cursor).ok())
        && let Some(distance) = ray.intersect_plane(Vec3::Z * LANE, InfinitePlane3d::new(Vec3::Z))
    {
        controls.aim = ray.get_point(distance).xy();
    }
}

fn command(
    keys: Res<ButtonInput<KeyCode>>,
    phase: Res<State<Phase>>,
    mut next: ResMut<NextState<Phase>>,
    mut campaign: ResMut<Campaign>,
    mut muted: ResMut<Muted>,
    mut window: Single<&mut Window>,
) {
    for key in keys.get_just_pressed() {
        match (phase.get(), key) {
            (Phase::Playing, KeyCode::Escape) => next.set(Phase::Paused),
            (Phase::Paused, KeyCode::Escape) => next.set(Phase::Playing),
            (Phase::Playing, KeyCode::KeyR) => {
                let whole_level = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
                campaign.jump =
                    Some(if whole_level { Jump::Level(campaign.current) } else { Jump::Checkpoint });
            }
            (_, KeyCode::KeyM) => muted.0 = !muted.0,
            (_, KeyCode::F11) if window.mode == WindowMode::Windowed => {
                window.mode = WindowMode::BorderlessFullscreen(MonitorSelection::Current);
            }
            (_, KeyCode::F11) => window.mode = WindowMode::Windowed,
            _ => {}
        }
    }
}
