//! The time and the bytes that each kernel takes.

use std::time::Instant;

/// A fence reads a device's events and frees them once there are more than this. The device idles meanwhile.
const MOST_EVENTS: usize = 4096;
/// A sampled profile times this many launches of each kernel, and then one in each period. That is a prime, so that
/// every place in a cycle of launches has its turn.
const ALL_TIMED: u64 = 256;
const PERIOD: u64 = 61;

/// The cost of all launches of one kernel.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    pub name: &'static str,
    pub launches: u64,
    pub seconds: f64,
    /// The bytes of every array that the launches read, plus those of every array that they wrote.
    pub bytes: u64,
}

/// Gives the seconds of a launch from the device's own record, or `None` if the launch has not ended.
type Event = Box<dyn Fn() -> Option<f64> + Send>;

struct Record {
    profile: KernelProfile,
    /// The events not yet counted in the profile, each with the number of launches that it stands for.
    events: Vec<(Event, u64)>,
}

#[derive(Default)]
pub struct Profiler {
    /// `None` until a profile is started.
    records: Option<Vec<Record>>,
    is_sampled: bool,
}

/// Times one launch, if profiling is on.
pub struct Timer<'a> {
    record: Option<&'a mut Record>,
    /// How many launches an event stands for. With 0 none is wanted.
    weight: u64,
}

impl Record {
    fn total(&self) -> KernelProfile {
        let seconds = self.events.iter().filter_map(|(event, weight)| Some(event()? * *weight as f64));
        KernelProfile { seconds: self.profile.seconds + seconds.sum::<f64>(), ..self.profile }
    }
}

impl Profiler {
    pub fn started(is_sampled: bool) -> Self {
        Self { records: Some(Vec::new()), is_sampled }
    }

    /// Counts a launch.
    pub fn timer(&mut self, name: &'static str, bytes: usize) -> Timer<'_> {
        let Some(records) = &mut self.records else { return Timer { record: None, weight: 0 } };
        let profile = KernelProfile { name, launches: 0, seconds: 0.0, bytes: 0 };
        let record = match records.iter().position(|record| record.profile.name == name) {
            Some(position) => &mut records[position],
            None => records.push_mut(Record { profile, events: Vec::new() }),
        };
        let sampled = record.profile.launches.checked_sub(ALL_TIMED).filter(|_| self.is_sampled);
        record.profile.launches += 1;
        record.profile.bytes += bytes as u64;
        Timer { record: Some(record), weight: sampled.map_or(1, |n| PERIOD * u64::from(n % PERIOD == PERIOD / 2)) }
    }

    /// To be called when all launches have ended.
    pub fn collect_events(&mut self) {
        if self.records.iter().flatten().map(|record| record.events.len()).sum::<usize>() > MOST_EVENTS {
            for record in self.records.iter_mut().flatten() {
                *record = Record { profile: record.total(), events: Vec::new() };
            }
        }
    }

    /// The slowest first.
    pub fn kernels(&self) -> Vec<KernelProfile> {
        let mut kernels = Vec::from_iter(self.records.iter().flatten().map(Record::total));
        kernels.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        kernels
    }
}

impl Timer<'_> {
    /// Times a launch that has ended when `launch` returns.
    pub fn on_host<T>(self, launch: impl FnOnce() -> T) -> T {
        let Some(record) = self.record else { return launch() };
        let (start, result) = (Instant::now(), launch());
        record.profile.seconds += start.elapsed().as_secs_f64();
        result
    }

    pub fn wants_events(&self) -> bool {
        self.weight > 0
    }

    /// A launch may consist of several events.
    pub fn add(&mut self, event: Event) {
        self.record.as_mut().expect("only a profile wants events").events.push((event, self.weight));
    }
}
