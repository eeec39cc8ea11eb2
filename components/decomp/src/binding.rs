//! Where each rank runs: its place on its node, and its share of the cores.

use crate::Ranks;
use itertools::Itertools;
use std::num::NonZeroUsize;

#[derive(Clone)]
pub struct Placement {
    pub host: String,
    /// The ranks of this node.
    pub node: Ranks,
    /// The cores of this rank's affinity mask.
    pub cores: Vec<usize>,
    /// Its fair share of them.
    pub threads: NonZeroUsize,
}

impl Placement {
    /// It asks MPI and the system, not a launcher's variables, so it is right under any launcher. Collective.
    pub fn find(ranks: &Ranks) -> Self {
        let node = ranks.on_this_node();
        let cores: Vec<_> = core_affinity::get_core_ids().unwrap_or_default().iter().map(|core| core.id).collect();
        // A container's quota may allow fewer than the mask.
        let allowed = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let share = share_of(&cores, &node.share(cores.clone()));
        let threads = NonZeroUsize::new((share * allowed.get() as f64 + 1e-9) as usize).unwrap_or(NonZeroUsize::MIN);
        let host = ranks.world().and_then(|world| world.host());
        Self { host: host.unwrap_or_else(|| "this host".into()), node, cores, threads }
    }
}

/// The fraction of `own` that is left if each core is divided evenly among the `masks` that hold it.
fn share_of(own: &[usize], masks: &[Vec<usize>]) -> f64 {
    if own.is_empty() {
        return 1.0 / masks.len() as f64;
    }
    let users = |core| masks.iter().filter(|mask| mask.contains(core)).count();
    own.iter().map(|core| 1.0 / users(core) as f64).sum::<f64>() / own.len() as f64
}

/// As launchers write them: `1-8,17`.
pub fn describe_cores(cores: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    cores.chunk_by(|a, b| a + 1 == *b).map(run).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn threads(masks: &[Vec<usize>]) -> Vec<f64> {
        masks.iter().map(|own| share_of(own, masks) * own.len() as f64).collect()
    }

    #[test]
    fn ranks_keep_their_own_cores_and_divide_those_that_they_share() {
        let bound: Vec<_> = (0..12).map(|rank| Vec::from_iter(1 + 8 * rank..9 + 8 * rank)).collect();
        assert_eq!(threads(&bound), [8.0; 12]);
        assert_eq!(threads(&vec![Vec::from_iter(0..16); 4]), [4.0; 4]);
        let sockets = [Vec::from_iter(0..8), Vec::from_iter(8..16), Vec::from_iter(0..8)];
        assert_eq!(threads(&sockets), [4.0, 8.0, 4.0]);
    }

    #[test]
    fn cores_are_written_as_runs() {
        assert_eq!(describe_cores(&[1, 2, 3, 7, 9, 10]), "1-3,7,9-10");
    }
}
