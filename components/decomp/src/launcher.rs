//! What a launcher leaves in the environment.

/// What Open MPI, MPICH's Hydra, Cray PALS and PMI, and Slurm's `srun` tell their ranks.
const RANK_VARIABLES: [&str; 4] = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"];
/// Slurm's is last, since another launcher inside a Slurm job may inherit it.
const SIZE_VARIABLES: [&str; 4] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"];
/// The OpenCL drivers to load, with colons between them.
const DRIVERS: &str = "OCL_ICD_FILENAMES";

/// The fewest ranks that a launcher can have started, with the variable that says so, if they are more than one.
pub fn several_launched() -> Option<(&'static str, usize)> {
    let read = |name| Some((name, std::env::var(name).ok()?.parse::<usize>().ok()?));
    let up_to_this = RANK_VARIABLES.into_iter().filter_map(read).map(|(name, rank)| (name, rank.saturating_add(1)));
    let counts = up_to_this.chain(SIZE_VARIABLES.into_iter().find_map(read));
    counts.filter(|&(_, ranks)| ranks > 1).max_by_key(|&(_, ranks)| ranks)
}

pub fn is_launched() -> bool {
    RANK_VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) || several_launched().is_some()
}

/// Gives a rank the whole list of OpenCL drivers that its launcher had. It acts only while the process has one thread.
///
/// A launcher that surveys the hardware starts the OpenCL loader. NVIDIA's loader splits that list where
/// it lies in the environment, so the ranks inherit its first entry and may see no GPU. The rest is
/// still in the launcher's own environment, as entries without a name.
pub fn restore_opencl_drivers() {
    let whole_list = || {
        let inherited = std::env::var(DRIVERS).ok().filter(|_| is_launched())?;
        let environment = std::fs::read(format!("/proc/{}/environ", std::os::unix::process::parent_id())).ok()?;
        rejoin(&String::from_utf8_lossy(&environment), &inherited)
    };
    if let Some(drivers) = whole_list() {
        crate::set_variable_while_alone(DRIVERS, &drivers);
    }
}

fn rejoin(environment: &str, first: &str) -> Option<String> {
    let entry = format!("{DRIVERS}={first}");
    let after = environment.split('\0').skip_while(|other| *other != entry).skip(1);
    let rest = Vec::from_iter(after.take_while(|other| !other.is_empty() && !other.contains('=')));
    (!rest.is_empty()).then(|| format!("{first}:{}", rest.join(":")))
}

#[cfg(test)]
mod tests {
    use super::rejoin;

    #[test]
    fn a_list_of_drivers_that_was_split_in_place_is_joined_again() {
        assert_eq!(rejoin("A=1\0OCL_ICD_FILENAMES=a.so\0b.so\0c.so\0B=2\0", "a.so").as_deref(), Some("a.so:b.so:c.so"));
        assert_eq!(rejoin("OCL_ICD_FILENAMES=a.so\0b.so\0", "a.so").as_deref(), Some("a.so:b.so"));
        // The user asked for one driver, or gave the ranks a list of their own.
        assert_eq!(rejoin("OCL_ICD_FILENAMES=a.so\0B=2\0", "a.so"), None);
        assert_eq!(rejoin("OCL_ICD_FILENAMES=a.so\0b.so\0", "c.so"), None);
    }
}
