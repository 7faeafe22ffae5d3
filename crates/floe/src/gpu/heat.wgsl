// Conducts heat, applies its sources, and leaves the phase that each particle is due in the keys,
// which the sort has done with.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> traits: array<Traits>;
@group(0) @binding(7) var<storage, read_write> keys: array<Due>;
@group(0) @binding(8) var<storage, read_write> tally: Tally;

var<private> position: vec3<i32>;
var<private> temperature: f32;
var<private> flow: f32;
var<private> lopsided: vec3<f32>;
var<private> slot: u32;
var<private> frozen: u32;

fn visit(other: u32) {
    let apart = vec3<f32>(position - places[other].position);
    let u = nearness_of(apart);
    lopsided += apart * (u * u);
    flow += u * u * (temperature_of(traits[other].heat) - temperature);
    frozen += u32(other != slot && traits[other].piece != LIQUID);
}

fn in_zone(before: f32, zone: u32) -> f32 {
    if solids[zone].flags == FREEZES {
        return min(before, heat_at(SPELL_COLD));
    }
    if solids[zone].flags == MELTS {
        return max(before, SPELL_WARM);
    }
    return pulled(before, solids[zone].effect.x, solids[zone].effect.y);
}

@compute @workgroup_size(GROUP)
fn heat(@builtin(global_invocation_id) thread: vec3<u32>) {
    slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    position = places[slot].position;
    var own = Due(traits[slot].heat, traits[slot].piece);
    if (places[slot].extra & PAUSED) != 0u {
        keys[slot] = own;
        return;
    }
    temperature = temperature_of(own.heat);
    visit_neighbours(slot, places[slot].extra);
    own.heat += flow * CONDUCTION_SCALE * params.conduction;

    find_contacts(position, 0.0);
    let can_cling = motions[slot].extra >= CLINGING && (own.piece == LIQUID || frozen >= SEED);
    var anchored = 0u;
    var outward = lopsided * (SLOPE_SCALE * params.spacings_per_unit);
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let face = faces[k];
        if face.distance < REACH && (face.flags & HEATS) != 0u {
            own.heat = pulled(own.heat, solids[face.solid].effect.x, DEFAULT_RATE * params.heat_seconds * min(2.0 * (REACH - face.distance), 1.0));
        }
        outward -= face.normal * select(0.0, min(dot(outward, face.normal), 0.0), face.distance < REACH);
        let clings = can_cling || dot(face.normal, params.gravity_kick) < -0.5 * length(params.gravity_kick);
        anchored |= select(0u, ANCHORED, clings && face.distance < ANCHOR_REACH && (face.flags & (FIXED | SHEDS_ICE)) == FIXED);
    }
    let thinness = select((0.98 - motions[slot].extra) * 8.0, 0.0, faces[0].distance < REACH && own.heat < 0.0);
    let exposure = saturate(max(thinness, (length(outward) - 0.2) * 4.0));
    own.heat = pulled(own.heat, params.air_temperature, params.air_strength * exposure);
    for (var zone = params.probes_end; zone < params.heats_end; zone++) {
        if holds(zone, position) {
            own.heat = in_zone(own.heat, zone);
        }
    }

    let piece = select(select(own.piece, LIQUID, own.heat >= 0.0), LOOSE, own.piece == LIQUID && own.heat <= -LATENT);
    if (own.piece >= HELD) == (piece == LIQUID) {
        atomicAdd(&tally.changing, 1u);
    }
    keys[slot] = Due(own.heat, piece | anchored);
}
