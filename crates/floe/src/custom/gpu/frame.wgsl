// What all kernels of custom stages share. `memory.rs` explains the fields, and the layout of the store.

struct Frame {
    gravity: vec3<f32>,
    time: f32,
    seconds: f32,
    seed: u32,
    spacing: f32,
    rest_density: f32,
    stiffness: f32,
    capacity: u32,
    slots: u32,
    row_width: u32,
    rows: u32,
    spare_rows: u32,
    view: u32,
    tint: u32,
    added: u32,
    first_blank: u32,
    substep: u32,
    liquid_count: u32,
    usual_temperature: f32,
}

var<uniform> frame: Frame;
var<storage, read_write> store: array<u32>;

// The columns of the view: the particles as they were before a stage, by slot.
const VIEW_DENSITY = 0u;
const VIEW_POSITION = 1u;
const VIEW_VELOCITY = 4u;
const VIEW_TEMPERATURE = 7u;
const VIEW_ID = 8u;
const VIEW_FLAGS = 9u;

const SEEN_FROZEN = 1u;
const SEEN_DEAD = 2u;
const SEEN_LIQUID_SHIFT = 2u;

fn word_at(region: u32, column: u32, row: u32) -> u32 {
    return region + column * frame.capacity + row;
}

fn number_at(word: u32) -> f32 {
    return bitcast<f32>(store[word]);
}

fn set_number(word: u32, number: f32) {
    store[word] = bitcast<u32>(number);
}

// One to four numbers, and then zeros.
fn value_at(word: u32, width: u32) -> vec4<f32> {
    var value = vec4(0.0);
    for (var k = 0u; k < width; k++) {
        value[k] = number_at(word + k);
    }
    return value;
}
