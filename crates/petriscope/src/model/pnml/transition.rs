//! Transitions, with the timing that each tool gives them.

use particle_density::Distribution;
use ppn_engine::{Memory, Servers, TransitionBuilder};

use super::arc::{Arc, Role};
use super::element::Element;
use super::extension::{self, TransitionExtras};
use super::interval::Interval;
use super::place::Place;
use super::values::Values;
use super::{LAYOUT, TOOL, stochastic};
use crate::{Error, list};

const LABELS: [&str; 17] = [
    "id",
    "name",
    "invisible",
    // PIPE
    "timed",
    "rate",
    "parameter",
    "priority",
    "infiniteServer",
    "tagged",
    // TINA
    "delay",
    // TAPAAL, which writes the last four even outside its stochastic mode
    "urgent",
    "player",
    "guard",
    "distribution",
    "value",
    "weight",
    "firingMode",
];

/// The heaviest arc.
const MAX_WEIGHT: u64 = 1 << 53;

/// What one transition's timing must agree with in the others.
#[derive(Default)]
pub(super) struct Conventions {
    /// Whether the delays come from ProM's stochastic plug-in.
    pub(super) is_prom: bool,
    pub(super) memory: Memory,
    /// WoPeD's code for the unit of time.
    pub(super) unit: Option<String>,
}

pub(super) struct Transition<'a> {
    pub(super) element: Element<'a>,
    name: String,
    pub(super) arcs: Vec<Arc<'a>>,
    pub(super) delay: Option<Distribution>,
    /// The interval that the delay stands for.
    pub(super) interval: Option<Interval>,
    pub(super) is_urgent: bool,
    pub(super) priority: i32,
    pub(super) weight: f64,
    servers: Servers,
    memory: Memory,
    pub(super) guard: Option<String>,
}

impl<'a> Transition<'a> {
    pub(super) fn read(
        element: Element<'a>,
        name: String,
        values: &Values<'_>,
        conventions: &mut Conventions,
    ) -> Result<Self, Error> {
        element.only(&LABELS, &LAYOUT)?;
        let harmless = [
            ("guard", "true"),
            ("player", "0"),
            ("distribution", "constant"),
            ("tagged", "false"),
        ];
        for (label, harmless) in harmless {
            if let Some(text) = element.label(label)?.filter(|&text| text != harmless) {
                return Err(element.refusal(format!("the {label} {}", list([text]))));
            }
        }
        let mut transition = Self {
            element,
            name,
            arcs: Vec::new(),
            delay: None,
            interval: None,
            is_urgent: element.flag("urgent")?,
            priority: 0,
            weight: 1.0,
            servers: Servers::default(),
            memory: conventions.memory,
            guard: None,
        };
        transition.read_rate(values)?;
        if let Some(delay) = element.child("delay") {
            transition.set_interval(Interval::of_delay(delay, values)?)?;
        } else if element.attribute("delay").is_some() {
            return Err(element.refusal("the attribute `delay`"));
        }
        for (tool, block) in element.tools(&[stochastic::TOOL, "WoPeD", TOOL])? {
            match tool {
                TOOL => transition.extend(extension::read(block)?)?,
                "WoPeD" => transition.read_service_time(block, values, &mut conventions.unit)?,
                _ => stochastic::read(&mut transition, block, values, conventions.is_prom)?,
            }
        }
        Ok(transition)
    }

    /// PIPE's rate is that of an exponential delay, or the weight of an immediate transition.
    fn read_rate(&mut self, values: &Values<'_>) -> Result<(), Error> {
        let element = self.element;
        let real = |label| {
            let text = element.label(label)?;
            text.map(|text| values.real(element, label, text))
                .transpose()
        };
        let rate = match real("rate")? {
            None => real("parameter")?,
            rate => rate,
        };
        let is_timed = match element.label("timed")? {
            Some(_) => element.flag("timed")?,
            None => rate.is_some(),
        };
        self.weight = real("weight")?.unwrap_or(1.0);
        if is_timed {
            let rate = rate.ok_or_else(|| element.fault("it is timed, but has no rate"))?;
            let delay = Distribution::exponential(rate).map_err(|error| element.fault(error))?;
            self.set_delay(delay)?;
            if element.flag("infiniteServer")? {
                self.servers = Servers::Infinite;
            }
        } else {
            self.weight = rate.unwrap_or(self.weight);
        }
        if let Some(text) = element.label("priority")? {
            self.priority = values.whole(element, "priority", text)?;
        }
        Ok(())
    }

    fn read_service_time(
        &mut self,
        block: Element<'_>,
        values: &Values<'_>,
        unit: &mut Option<String>,
    ) -> Result<(), Error> {
        if block.flag("subprocess")? {
            return Err(block.refusal("a subprocess"));
        }
        let time = block.label("time")?;
        let time = time.map(|text| values.real(block, "time", text));
        let Some(time) = time.transpose()?.filter(|&time| time != 0.0) else {
            return Ok(());
        };
        let own = block.label("timeUnit")?.unwrap_or_default();
        if *unit.get_or_insert_with(|| own.into()) != own {
            return Err(block.refusal("a `timeUnit` that differs from another transition's"));
        }
        self.set_delay(Distribution::constant(time).map_err(|error| block.fault(error))?)
    }

    fn extend(&mut self, extras: TransitionExtras) -> Result<(), Error> {
        self.name = extras.name.unwrap_or(std::mem::take(&mut self.name));
        self.guard = extras.guard;
        self.priority = extras.priority.unwrap_or(self.priority);
        self.weight = extras.weight.unwrap_or(self.weight);
        self.servers = extras.servers.map_or(self.servers, Into::into);
        self.memory = extras.memory.map_or(self.memory, Into::into);
        extras.delay.map_or(Ok(()), |delay| self.set_delay(delay))
    }

    pub(super) fn set_delay(&mut self, delay: Distribution) -> Result<(), Error> {
        match self.delay.replace(delay) {
            None => Ok(()),
            Some(_) => Err(self.element.fault("it is given two delays")),
        }
    }

    fn set_interval(&mut self, interval: Option<Interval>) -> Result<(), Error> {
        self.interval = interval;
        interval.map_or(Ok(()), |interval| {
            self.set_delay(interval.delay(self.element)?)
        })
    }

    /// Merges parallel arcs, and takes over the timing that they carry. `takers` counts the input
    /// arcs from each place.
    pub(super) fn settle_arcs(&mut self, takers: &[usize]) -> Result<(), Error> {
        let is_condition = |arc: &&Arc<'_>| arc.role != Role::Output;
        let conditions = self.arcs.iter().filter(is_condition).count();
        for arc in self.arcs.clone() {
            if arc.ages.is_some() {
                // Only then is a token's age the time for which it has enabled the transition.
                let is_alone = conditions == 1 && takers[arc.place] == 1;
                if arc.role != Role::Input || arc.weight > 1 || !is_alone || self.is_urgent {
                    let what = "an interval on an arc that is not its place's only way out and \
                                its transition's only condition, of weight 1,";
                    return Err(arc.element.refusal(what));
                }
                self.set_interval(arc.ages)?;
                self.servers = Servers::Infinite;
            }
            match arc.chance {
                Some(chance) if arc.role == Role::Input && self.delay.is_none() => {
                    self.weight *= chance;
                }
                Some(_) => {
                    let what = "a probability, other than into a transition with no delay,";
                    return Err(arc.element.refusal(what));
                }
                None => {}
            }
        }
        self.merge_parallel_arcs()
    }

    fn merge_parallel_arcs(&mut self) -> Result<(), Error> {
        let mut merged = indexmap::IndexMap::<_, Arc<'a>>::new();
        for arc in self.arcs.drain(..) {
            let kept = merged.entry((arc.role, arc.place));
            let kept =
                kept.and_modify(|kept| kept.weight = arc.role.merge(kept.weight, arc.weight));
            let weight = kept.or_insert(arc).weight;
            if !(1..=MAX_WEIGHT).contains(&weight) {
                let found = weight.to_string();
                return Err(arc.element.misread("weight", "from 1 to 2^53", &found));
            }
        }
        self.arcs.extend(merged.into_values());
        self.arcs.shrink_to_fit();
        Ok(())
    }

    pub(super) fn describe(self, places: &[Place<'_>]) -> TransitionBuilder {
        let mut transition = ppn_engine::Transition::builder(self.name)
            .priority(self.priority)
            .weight(self.weight)
            .servers(self.servers)
            .memory(self.memory);
        for arc in self.arcs {
            let (place, weight) = (&places[arc.place].name, arc.weight as f64);
            transition = match arc.role {
                Role::Input => transition.input(place, weight),
                Role::Output => transition.output(place, weight),
                Role::Inhibitor => transition.inhibitor(place, weight),
                Role::Test => transition.test(place, weight),
                Role::Reset => transition.reset(place),
            };
        }
        if let Some(delay) = self.delay {
            transition = transition.delay(delay);
        }
        match self.guard {
            Some(guard) => transition.guard(guard),
            None => transition,
        }
    }
}
