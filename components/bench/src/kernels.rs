//! Where the time of a step goes.

use exec_space::{KernelProfile, Space};
use omega_driver::Result;
use serde_json::{Value, json};
use std::time::Instant;

/// How many further steps `--profile` takes.
pub const PROFILED_STEPS: u32 = 10;

#[derive(Clone, Debug)]
pub struct Profile {
    kernels: Vec<KernelProfile>,
    steps: f64,
    seconds: f64,
}

impl Profile {
    pub fn start(space: &mut Space) -> Instant {
        space.start_profile();
        Instant::now()
    }

    pub fn since(started: Instant, space: &mut Space, steps: u32) -> Result<Self> {
        space.fence()?;
        Ok(Self { seconds: started.elapsed().as_secs_f64(), kernels: space.profile(), steps: steps.into() })
    }

    /// Each array counts whole, once for each kernel that reads it and once for each that writes it.
    pub fn bytes_per_step(&self) -> f64 {
        self.kernels.iter().map(|kernel| kernel.bytes as f64).sum::<f64>() / self.steps
    }

    /// Adds the kernels to the `report` on that many `points`. `triad` is in GB/s.
    pub fn describe(&self, report: &mut Value, points: f64, triad: Option<f64>) {
        let total: f64 = self.kernels.iter().map(|kernel| kernel.seconds).sum();
        let rows = self.kernels.iter().map(|kernel| {
            let bandwidth = 1e-9 * kernel.bytes as f64 / kernel.seconds;
            json!({
                "name": kernel.name,
                "launches_per_step": kernel.launches as f64 / self.steps,
                "ms_per_step": 1e3 * kernel.seconds / self.steps,
                "percent": 100.0 * kernel.seconds / total,
                "gb_per_s": bandwidth,
                "bytes_per_cell_layer_step": kernel.bytes as f64 / self.steps / points,
                "triad_percent": triad.map(|triad| 100.0 * bandwidth / triad),
            })
        });
        report["idle_percent"] = json!(100.0 * (1.0 - total / self.seconds));
        report["kernels"] = rows.collect();
    }
}

/// The kernels of a report, for a person.
pub fn table(kernels: &[Value]) -> String {
    const COLUMNS: [(&str, &str, usize); 6] = [
        ("launches", "launches_per_step", 1),
        ("ms/step", "ms_per_step", 3),
        ("%", "percent", 1),
        ("GB/s", "gb_per_s", 1),
        ("bytes", "bytes_per_cell_layer_step", 1),
        ("% triad", "triad_percent", 0),
    ];
    let mut text = format!("{:32}{}\n", "kernel", COLUMNS.map(|(title, ..)| format!("{title:>10}")).concat());
    for kernel in kernels {
        let cells = COLUMNS.map(|(_, key, digits)| format!("{:10.digits$}", kernel[key].as_f64().unwrap_or(f64::NAN)));
        text += &format!("{:32}{}\n", kernel["name"].as_str().unwrap_or_default(), cells.concat());
    }
    text
}
