//! The text of a random scene inside a closed container.

use fastrand::Rng;
use floe::{
    Liquid,
    glam::{Vec3, vec3},
};

pub const SECONDS: f32 = 2.0;

/// By then every source of water, heat or motion has stopped, s.
pub const QUIET_FROM: f32 = 3.0;

/// Lengths are in spacings until they are written.
pub struct Generator {
    pub rng: Rng,
    pub spacing: f32,
    /// The container's middle in m, and half the size of a box that fits inside it however it turns.
    pub origin: Vec3,
    room: Vec3,
    /// Whether the scene may have mesh and open containers, wedges, debris and blocks of ice.
    has_hazards: bool,
    /// The names of its other liquids. They have a sequence of their own, which leaves the rest of a seed's scene as it is.
    liquids: Vec<String>,
    mixer: Rng,
}

/// What a scene may have. Each has all that those before it have.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    Plain,
    Hazards,
    Liquids,
}

impl Generator {
    pub fn new(seed: u64, scope: Scope) -> Self {
        let (mut rng, mut mixer) = (Rng::with_seed(seed), Rng::with_seed(!seed));
        let count = if scope == Scope::Liquids { mixer.choice([0, 0, 1, 2, 3, 15]).unwrap() } else { 0 };
        let liquids = (1..=count).map(|number| format!("liquid{number}")).collect();
        let spacing = rng.choice([0.02, 0.05, 0.05, 0.1, 0.1, 0.4]).unwrap();
        let origin =
            rng.choice([Vec3::ZERO, Vec3::ZERO, vec3(3.3, -7.1, 0.4), vec3(300.0, 40.0, -200.0)]).unwrap();
        Self { rng, spacing, origin, room: Vec3::ZERO, has_hazards: scope >= Scope::Hazards, liquids, mixer }
    }

    fn liquid_tables(&mut self) -> String {
        let Self { liquids, mixer, .. } = self;
        let table = |name: &String| {
            let keys = match mixer.choice(Liquid::PRESETS).filter(|_| mixer.bool()) {
                Some(preset) => format!("preset = '{preset}'"),
                None => format!(
                    "density = {}\nviscosity = {}\nfreezing_point = {}\nboiling_point = {}",
                    700.0 * 14.0_f32.powf(mixer.f32()),
                    1e-3 * 1e5_f32.powf(mixer.f32()),
                    mixer.i32(-60..30),
                    mixer.i32(45..200),
                ),
            };
            format!(
                "[liquids.{name}]\n{keys}\n{}",
                if mixer.f32() < 0.25 { "mixes_with = ['water']\n" } else { "" }
            )
        };
        liquids.iter().map(table).collect()
    }

    /// The key that names one of the other liquids, or none.
    fn liquid(&mut self) -> Option<String> {
        self.liquids.get(self.mixer.usize(..=self.liquids.len())).map(|name| format!("liquid = '{name}'\n"))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    /// Evenly spread over the powers of ten.
    pub fn ratio(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp().clamp(low, high)
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.rng.f32() < share
    }

    pub fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-most, most)))
    }

    fn metres(&self, spacings: Vec3) -> String {
        (spacings * self.spacing).to_string()
    }

    /// A place at least `margin` inside the room, or its middle.
    fn place(&mut self, margin: f32) -> Vec3 {
        self.origin + self.vector(1.0) * (self.room - margin).max(Vec3::ZERO) * self.spacing
    }

    /// A shape within `radius` of its middle.
    fn shape(&mut self, radius: f32) -> String {
        let half = Vec3::from([(); 3].map(|()| self.between(0.1, 0.57) * radius));
        let (size, round, height) =
            (self.metres(2.0 * half), half.x * self.spacing, 1.4 * half.y * self.spacing);
        match self.rng.u32(..6) {
            0 => format!("sphere = {}\n", radius * self.spacing * self.between(0.4, 1.0)),
            1 => format!("cylinder = {{ radius = {round}, height = {height} }}\n"),
            2 => format!("capsule = {{ radius = {round}, height = {height} }}\n"),
            3 => format!(
                "parts = [{{ box = {size} }}, {{ sphere = {round}, position = [0, {}, 0] }}]\n",
                height / 2.0
            ),
            _ => format!("box = {size}\n"),
        }
    }

    fn placed(&mut self, radius: f32) -> String {
        format!(
            "{}position = {}\nrotation = {}\n",
            self.shape(radius),
            self.place(radius),
            self.vector(180.0)
        )
    }

    fn sometimes(&mut self, share: f32, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.chance(share) { text(self) } else { String::new() }
    }

    fn hazard(&mut self, share: f32, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.has_hazards { self.sometimes(share, text) } else { String::new() }
    }

    fn span(&mut self) -> String {
        self.sometimes(0.5, |it| {
            let from = it.between(0.0, 0.7 * SECONDS);
            format!("on = [[{from}, {}]]\n", from + it.between(0.05, SECONDS))
        })
    }

    /// A span that ends.
    fn spell(&mut self) -> String {
        let from = self.between(-0.7 * SECONDS, 0.7 * SECONDS).max(0.0);
        format!("on = [[{from}, {}]]\n", (from + self.between(0.05, QUIET_FROM)).min(QUIET_FROM))
    }

    fn path(&mut self, margin: f32) -> String {
        let mut time = 0.0;
        let points = [(); 3].map(|()| {
            time += self.ratio(0.1, 1.0);
            format!(
                "{{ time = {time}, position = {}, rotation = {} }}",
                self.place(margin),
                self.vector(180.0)
            )
        });
        format!("path = [{}]\n", points.join(", "))
    }

    fn some(&mut self, most: u32, table: &str, keys: impl Fn(&mut Self) -> String) -> String {
        (0..self.rng.u32(..=most)).map(|_| format!("[[{table}]]\n{}", keys(self))).collect()
    }

    fn container(&mut self) -> String {
        let mut half = Vec3::from([(); 3].map(|()| self.between(4.0, 7.0)));
        let is_shaft = self.chance(0.12);
        if is_shaft {
            half = (half * 0.6).with_y(self.between(20.0, 150.0));
        }
        let (radius, height) = (half.x * 1.3 * self.spacing, 2.0 * half.y * self.spacing);
        let is_open = self.has_hazards && !is_shaft && self.chance(0.25);
        let shape;
        (shape, self.room) =
            match self.rng.u32(u32::from(is_shaft || is_open)..4 + u32::from(self.has_hazards)) {
                4 => {
                    let file = if is_open { "tub" } else { "cask" };
                    let size = self.metres(half * vec3(0.8, 1.0, 0.8));
                    (
                        format!(
                            "mesh = '{}/tests/fixtures/{file}.obj'\nscale = {size}",
                            env!("CARGO_MANIFEST_DIR")
                        ),
                        half * vec3(0.8, 1.0, 0.8),
                    )
                }
                0 => (format!("sphere = {radius}"), Vec3::splat(half.x * 0.73)),
                1 => (
                    format!("cylinder = {{ radius = {radius}, height = {height} }}"),
                    vec3(half.x * 0.9, half.y, half.x * 0.9),
                ),
                _ => (format!("box = {}", self.metres(2.0 * half)), half),
            };
        let turning = self.sometimes(if is_shaft { 0.0 } else { 0.25 }, |it| {
            it.room = Vec3::splat(it.room.min_element() / 1.75);
            format!(
                "path = [{{ time = 0.2 }}, {{ time = {}, rotation = {} }}]\n",
                it.between(0.8, QUIET_FROM),
                it.vector(200.0)
            )
        });
        let closed = "[[collider]]\nname = 'container'\nhollow = true";
        let kind = if shape.starts_with("mesh") { "" } else { "open_top = true" };
        let walls = match is_open {
            true => {
                let basin = self.metres(Vec3::splat(3.0 * half.length()));
                format!(
                    "{closed}\nbox = {basin}\nposition = {}\n[[collider]]\nname = 'cup'\n{kind}",
                    self.origin
                )
            }
            false => closed.into(),
        };
        // A container that turns would have to crush its water into them.
        let wedges = self.hazard(if turning.is_empty() { 0.25 } else { 0.0 }, Self::wedges);
        format!("{walls}\n{shape}\nposition = {}\n{turning}{wedges}", self.origin)
    }

    /// Two planks that cross, and reach far beyond the container.
    fn wedges(&mut self) -> String {
        let (at, turn) = (self.place(2.0), self.vector(180.0));
        let side = 10.0 * self.room.length();
        let planks = [0.0, self.ratio(4.0, 80.0)].map(|angle| {
            let size = vec3(self.ratio(0.3, 2.0), side, side);
            let (size, turn) = (self.metres(size), turn + Vec3::Y * angle);
            format!(
                "[[collider]]\nname = 'plank {angle}'\nbox = {size}\nposition = {at}\nrotation = {turn}\n"
            )
        });
        planks.concat()
    }

    /// A body that is tiny, or very light, or both.
    fn debris(&mut self) -> String {
        let radius = self.ratio(0.1, 3.5).min(self.room.min_element());
        let density = self.ratio(5.0, if radius > 1.5 { 100.0 } else { 20_000.0 });
        format!(
            "{}density = {density}\nvelocity = {}\n{}",
            self.placed(radius),
            self.vector(2.0),
            self.span()
        )
    }

    fn ice(&mut self) -> String {
        let radius = self.between(2.0, 5.0).min(self.room.min_element());
        format!("[[water]]\n{}temperature = -20\nvelocity = {}\n", self.placed(radius), self.vector(4.0))
    }

    fn solid(&mut self) -> String {
        let radius = self.between(1.0, 4.0);
        let path = self.sometimes(0.5, |it| it.path(radius));
        let span = match self.chance(0.15) {
            true => format!("temperature = {}\n{}", self.between(-80.0, 80.0), self.spell()),
            false => self.span(),
        };
        self.placed(radius) + &path + &span
    }

    /// A slab that comes down through the lid, leaves the water too little room, and goes again.
    fn press(&mut self) -> String {
        let (side, stroke) = (4.0 * self.room.max_element().max(10.0), self.between(1.0, 1.7) * self.room.y);
        let at = |down: f32| self.origin + Vec3::Y * (self.room.y + 2.0 + side / 2.0 - down) * self.spacing;
        let (up, down, size) = (at(0.0), at(stroke), self.metres(Vec3::splat(side)));
        let time = self.between(0.8, 1.5);
        format!(
            "[[collider]]\nbox = {size}\nposition = {up}\npath = [{{ time = 0 }}, {{ time = {time}, position = {down} }}, \
             {{ time = {QUIET_FROM}, position = {up} }}]\n"
        )
    }

    /// A solid that passes through the container's walls, as ramps and rocks do in a level.
    fn intruder(&mut self) -> String {
        let radius = self.between(3.0, 9.0);
        let at = self.origin + self.vector(1.0).normalize_or(Vec3::Y) * 1.2 * self.room * self.spacing;
        let path = self.sometimes(0.25, |it| it.path(-3.0));
        format!(
            "{}position = {at}\nrotation = {}\n{path}{}",
            self.shape(radius),
            self.vector(180.0),
            self.span()
        )
    }

    fn body(&mut self) -> String {
        let radius = self.between(1.5, 3.5).min(self.room.min_element());
        let mount = match self.rng.u32(..6) {
            0 => format!("hinge = {{ axis = {} }}\n", self.vector(1.0)),
            1 => "lock = { position = 'z', rotation = 'xy' }\n".into(),
            _ => format!("velocity = {}\n", self.vector(2.0)),
        };
        format!("{}density = {}\n{mount}{}", self.placed(radius), self.ratio(100.0, 10_000.0), self.span())
    }

    fn water(&mut self) -> String {
        let share = Vec3::from([(); 3].map(|()| self.between(0.4, 0.95)));
        let middle = self.origin + self.vector(1.0) * self.room * (0.95 - share) * self.spacing;
        let later = self.sometimes(0.3, |it| format!("at = {}\n", it.between(0.0, SECONDS)));
        let celsius = if self.chance(0.15) { -10.0 } else { self.between(0.0, 40.0) };
        let size = self.metres(2.0 * share * self.room);
        let matter = self.liquid().unwrap_or_else(|| format!("temperature = {celsius}\n"));
        format!("box = {size}\nposition = {middle}\nvelocity = {}\n{matter}{later}", self.vector(2.0))
    }

    fn emitter(&mut self) -> String {
        let flow = self.ratio(10.0, 300.0) * self.spacing.powi(3);
        let outlet = match self.chance(0.5) {
            true => format!(
                "radius = {}\ndirection = {}\n",
                self.between(0.5, 1.5) * self.spacing,
                self.vector(1.0)
            ),
            false => format!("sphere = {}\n", 1.2 * self.spacing),
        };
        format!(
            "flow = {flow}\n{outlet}position = {}\n{}{}",
            self.place(2.0),
            self.spell(),
            self.liquid().unwrap_or_default()
        )
    }

    pub fn scene(&mut self) -> String {
        let container = self.container();
        let capacity = (16.0 * self.room.element_product()).max(4000.0) as u32;
        let tables = [
            format!("spacing = {}\nseconds = {SECONDS}\ncapacity = {capacity}\n", self.spacing),
            self.liquid_tables(),
            container,
            self.hazard(0.3, Self::ice),
            format!("[[water]]\n{}", self.water()),
            self.some(1, "water", Self::water),
            self.some(3, "collider", Self::solid),
            self.some(3, "collider", Self::body),
            self.some(2, "emitter", Self::emitter),
            self.some(1, "drain", |it| it.placed(2.5) + &it.spell() + &it.liquid().unwrap_or_default()),
            self.some(1, "pause", |it| it.placed(4.0) + &it.spell()),
            self.some(2, "heat", |it| {
                let is_fire = !it.liquids.is_empty() && it.mixer.f32() < 0.3;
                let celsius = it.between(-100.0, 80.0) + if is_fire { 500.0 } else { 0.0 };
                format!(
                    "{}temperature = {celsius}\n{}{}",
                    it.placed(5.0),
                    it.sometimes(0.5, |it| it.path(0.0)),
                    it.spell()
                )
            }),
            self.some(1, "force", |it| {
                format!("{}push = {}\n{}", it.placed(5.0), it.vector(40.0), it.spell())
            }),
            self.some(1, "blast", |it| {
                let (at, radius, speed) = (it.between(0.0, SECONDS), 4.0 * it.spacing, it.ratio(1.0, 20.0));
                format!("at = {at}\nposition = {}\nradius = {radius}\nspeed = {speed}\n", it.place(0.0))
            }),
            self.some(2, "collider", Self::intruder),
            self.sometimes(0.15, Self::press),
            self.hazard(0.5, |it| it.some(4, "collider", Self::debris)),
        ];
        tables.concat()
    }
}
