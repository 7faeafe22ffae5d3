// Ends a stage for one channel: takes on what a cell stage has left, and adds what stages have put in.

struct Span {
    initial: vec4<f32>,
    first: u32,
    source: u32,
    first_sum: u32,
    count: u32,
    width: u32,
    @size(12) clears: u32,
}

@group(0) @binding(4) var<uniform> span: Span;
@group(0) @binding(5) var<storage, read_write> custom_sums: array<vec2<u32>>;

fn number_of(sum: vec2<u32>) -> f32 {
    let is_negative = i32(sum.y) < 0;
    let size = select(sum, ~sum + vec2(1u, u32(sum.x == 0u)), is_negative);
    return (f32(size.y) * 4294967296.0 + f32(size.x)) / select(SUM_SCALE, -SUM_SCALE, is_negative);
}

@compute @workgroup_size(GROUP)
fn settle(@builtin(global_invocation_id) thread: vec3<u32>) {
    let index = slot_of(thread);
    if index >= span.count {
        return;
    }
    let value = select(number_at(span.source + index), span.initial[index % span.width], span.clears != 0u);
    set_number(span.first + index, value + number_of(custom_sums[span.first_sum + index]));
    custom_sums[span.first_sum + index] = vec2(0u);
}
