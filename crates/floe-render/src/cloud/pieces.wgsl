// Finds each ice piece's pose from one of its particles and two of that one's neighbours.

import package::cloud::grid::{around, cell_of, drawn, motions, points, points_in};
import package::cloud::splat::{PIECE_SLOTS, PieceFrame, piece_frames};
import package::liquid::liquid;
import package::math::{is_finite, unit_or};

var<storage> piece_anchors: array<u32, PIECE_SLOTS>;
var<storage> still_frames: array<PieceFrame, PIECE_SLOTS>;

fn frame_from(first: vec3<f32>, second: vec3<f32>) -> mat3x3<f32> {
    let x = unit_or(first, vec3(1.0, 0.0, 0.0));
    let z = unit_or(cross(first, second), vec3(0.0, 0.0, 1.0));
    return mat3x3(x, cross(z, x), z);
}

fn in_piece(index: u32) -> vec3<f32> {
    let place = drawn.particles[motions[index].source].in_piece;
    return select(vec3(0.0), place, is_finite(place));
}

// The neighbour in the same piece that lies farthest from the line along `axis`, or from the particle itself.
fn farthest_in_piece(index: u32, axis: vec3<f32>) -> u32 {
    let own = points[index];
    var best = index;
    var farthest = 0.1;
    for (var which = 0; which < 27; which++) {
        let range = points_in(around(cell_of(own.position), which));
        for (var other = range.x; other < range.y; other++) {
            let offset = (points[other].position - own.position) / liquid.spacing;
            let distance = length(offset - axis * dot(offset, axis));
            if points[other].piece == own.piece && distance > farthest {
                best = other;
                farthest = distance;
            }
        }
    }
    return best;
}

@compute @workgroup_size(128)
fn pose_pieces(@builtin(global_invocation_id) id: vec3<u32>) {
    if piece_anchors[id.x] == 0u {
        return;
    }
    let index = piece_anchors[id.x] & 0xffffffu;
    let anchor = points[index].position;
    let first = farthest_in_piece(index, vec3(0.0));
    let second = farthest_in_piece(index, unit_or(points[first].position - anchor, vec3(0.0)));
    let world = frame_from(points[first].position - anchor, points[second].position - anchor);
    let own = frame_from(in_piece(first) - in_piece(index), in_piece(second) - in_piece(index));
    piece_frames[id.x] = PieceFrame(own * transpose(world), anchor, in_piece(index));
}

@compute @workgroup_size(128)
fn pose_still_pieces(@builtin(global_invocation_id) id: vec3<u32>) {
    if piece_anchors[id.x] == 0u {
        piece_frames[id.x] = still_frames[id.x];
    }
}
