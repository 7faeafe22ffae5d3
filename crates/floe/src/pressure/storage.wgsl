// Each block's memory: columns with a word for each node. A workgroup takes a block, and a thread a node.

import package::constants::{BLOCK_COLUMNS, BLOCK_NODES};

var<storage, read_write> blocks: array<u32>;
// The same for kernels that only read the answer.
var<storage, read> block_quads: array<vec4<f32>>;

// Not by node: see below.
const HEADER = 0u;
// Three columns.
const EDGES = 1u;
const LEAKS = 4u;
// These two start as the source and the guess.
const RESIDUAL = 5u;
const PRESSURE = 6u;
const INVERSE_DIAGONAL = 7u;
const INVERSE_OCTANT = 8u;
const DIRECTION = 9u;
const STEP = 10u;
const PRODUCT = 11u;
const PRECONDITIONED = 12u;
// Three columns, among several liquids: the density along each edge.
const DENSITIES = 13u;
const_assert DENSITIES + 3u == BLOCK_COLUMNS;
// Before the solver runs, and four columns after it: a quad of gradient and pressure for each node.
const VIEWPOINT = INVERSE_DIAGONAL;
const ANSWER = DIRECTION;

// The words of the header.
const PLACE = 0u;
const ENTRY = 3u;
// Down each axis, and then up each.
const NEIGHBOURS = 4u;
// The entries of its own groups, and then of each neighbour's.
const GROUPS = 10u;
const INVERSE_BLOCK = 38u;
// What it last added to its groups' residual, and to the two dot products.
const TOTAL = 39u;
const DOTS = 40u;
const LIFT = 42u;
const LAST_ERROR = 43u;
const LAST_LENGTH = 44u;

fn word_of(block: u32, column: u32, node: u32) -> u32 {
    return (block * BLOCK_COLUMNS + column) * BLOCK_NODES + node;
}

fn value_of(block: u32, column: u32, node: u32) -> f32 {
    return bitcast<f32>(blocks[word_of(block, column, node)]);
}

fn set_value(block: u32, column: u32, node: u32, value: f32) {
    blocks[word_of(block, column, node)] = bitcast<u32>(value);
}

fn header_of(block: u32, word: u32) -> u32 {
    return blocks[word_of(block, HEADER, word)];
}

fn set_header(block: u32, word: u32, value: u32) {
    blocks[word_of(block, HEADER, word)] = value;
}

fn place_of(block: u32) -> vec3<u32> {
    return vec3(header_of(block, PLACE), header_of(block, PLACE + 1u), header_of(block, PLACE + 2u));
}

fn answer_of(block: u32, node: u32) -> vec4<f32> {
    return block_quads[word_of(block, ANSWER, 0u) / 4u + node];
}
