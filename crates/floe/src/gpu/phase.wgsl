// Freezes and melts particles, joins loose ice to the ice that it touches, and lists the changes in
// the spare traits.

@group(0) @binding(1) var<storage, read> solids: array<Solid>;
@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> traits: array<Traits>;
@group(0) @binding(7) var<storage, read> keys: array<Due>;
@group(0) @binding(8) var<storage, read_write> other_traits: array<Change>;
@group(0) @binding(9) var<storage, read_write> tally: Tally;

var<private> slot: u32;
var<private> position: vec3<i32>;
var<private> joined: u32;
var<private> frozen: u32;

fn visit(other: u32) {
    let theirs = keys[other].piece & ~ANCHORED;
    if theirs != LIQUID && other != slot && length(between(position, places[other].position)) < LINK {
        joined = max(joined, theirs);
        frozen++;
    }
}

// Returns the piece that loose ice ends up with.
fn attach_loose(piece: u32, anchored: u32) -> u32 {
    position = places[slot].position;
    joined = select(LIQUID, HELD, anchored != 0u);
    visit_neighbours(slot, places[slot].extra);
    if joined < HELD && !(piece == LOOSE && frozen >= SEED) {
        return piece;
    }
    joined = max(joined, HELD);
    var change = Change(position, traits[slot].id, motions[slot].velocity, joined | anchored);
    if joined == HELD {
        traits[slot].place = vec2(params.tick, 0u);
        motions[slot].velocity = vec3(0.0);
    } else {
        let carrier = params.first_ice + joined - FIRST_FREE;
        let arm = between(solids[carrier].pivot, position);
        let packed = pack_place(unrotate(solids[carrier].rotation, arm) - solids[carrier].offset);
        traits[slot].place = packed;
        change.place = vec3(vec2<i32>(packed), 0);
    }
    other_traits[atomicAdd(&tally.changed, 1u)] = change;
    return joined;
}

@compute @workgroup_size(GROUP)
fn phase(@builtin(global_invocation_id) thread: vec3<u32>) {
    slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    let due = keys[slot];
    let had = traits[slot].piece;
    var piece = due.piece & ~ANCHORED;
    if had >= HELD && piece == LIQUID {
        if atomicLoad(&tally.changing) <= params.most_changes {
            other_traits[atomicAdd(&tally.changed, 1u)] = Change(vec3(0), traits[slot].id, vec3(0.0), LIQUID);
        } else {
            piece = had;
        }
    } else if had < HELD && piece != LIQUID && atomicLoad(&tally.changing) <= params.most_changes {
        piece = attach_loose(piece, due.piece & ANCHORED);
    }
    traits[slot].heat = due.heat;
    traits[slot].piece = piece;
    if piece != LIQUID {
        atomicAdd(&tally.frozen, 1u);
    }
}
