//! Launches against the limits of devices and of built kernels.

use crate::parts::exercise;
use crate::recorded::{amd, described, intel_laptop, intel_max, nvidia, pocl};
use crate::teams::powers;
use crate::{agreed, opencl_spaces};
use exec_space::*;

const NEEDS: TeamNeeds = TeamNeeds { kernel: "k", size: 256, scratch_bytes: 1024, sub_group_width: None };

fn verdict(outcome: Result) -> String {
    outcome.map_or_else(|error| error.to_string(), |()| "fits".into())
}

#[test]
fn each_vendor_refuses_with_the_limit_and_both_numbers() {
    let devices = [intel_max(0, Some(0)), amd(1), nvidia(0), pocl()].map(described);
    let verdicts = |needs: TeamNeeds| devices.each_ref().map(|device| verdict(needs.check_device(device)));
    assert_eq!(verdicts(NEEDS), ["fits"; 4]);
    assert_eq!(
        verdicts(TeamNeeds { size: 257, ..NEEDS }),
        ["fits", "`k` needs 257 members in a team, but the device's largest team is 256", "fits", "fits"]
    );
    assert_eq!(
        verdicts(TeamNeeds { scratch_bytes: 65536, ..NEEDS }),
        ["fits", "fits", "`k` needs 65536 bytes of scratch, but the device's scratch for a team is 49152", "fits"]
    );
    assert_eq!(
        verdicts(TeamNeeds { sub_group_width: Some(32), ..NEEDS }),
        ["fits", "`k` needs a sub-group width of 32, but the device's widths are [64]", "fits", "fits"]
    );
}

#[test]
fn a_kernel_can_be_built_too_narrow_for_a_device_that_would_fit() {
    let (device, needs) = (described(intel_laptop()), TeamNeeds { sub_group_width: Some(16), ..NEEDS });
    needs.check_device(&device).unwrap();
    let sound = KernelAttributes {
        largest_team: Some(256),
        scratch_bytes: 1024,
        sub_group_width: None,
        preferred_multiple: Some(16),
    };
    let built = [
        sound,
        KernelAttributes { preferred_multiple: Some(8), ..sound },
        KernelAttributes { preferred_multiple: None, ..sound },
        KernelAttributes { largest_team: Some(128), ..sound },
        KernelAttributes { scratch_bytes: 65537, ..sound },
    ];
    let expected = [
        "fits",
        "`k` needs a sub-group width of 16, but the built kernel's width is 8",
        "`k` needs a sub-group width of 16, but the built kernel's width is unknown",
        "`k` needs 256 members in a team, but the built kernel's largest team is 128",
        "`k` needs 65537 bytes of scratch as built, but the device's scratch for a team is 65536",
    ];
    assert_eq!(built.map(|built| verdict(needs.check_kernel(&device, &built))), expected);
}

#[test]
fn a_real_device_refuses_teams_that_do_not_fit() {
    let mut space = opencl_spaces(Precision::F64).remove(0);
    let device = space.assignment().unwrap().device.clone();
    let launch = |space: &mut Space, size, rows, width: Option<usize>| {
        let league = space.league("league", 3, size).unwrap();
        let (policy, x) = (TeamPolicy::new(&league).dynamic_scratch(rows), space.field("x", &league).unwrap());
        let policy = width.into_iter().fold(policy, TeamPolicy::sub_group_width);
        verdict(space.for_teams(&policy, powers(&x)).and_then(|()| space.fence()))
    };
    let largest = device.largest_team.unwrap();
    assert_eq!(
        launch(&mut space, largest + 1, 1, None),
        format!("`powers` needs {} members in a team, but the device's largest team is {largest}", largest + 1)
    );
    let scratch = device.scratch_bytes.unwrap();
    let refusal = launch(&mut space, 64, scratch as usize / (8 * 64), None);
    assert!(
        refusal.ends_with(&format!("bytes of scratch, but the device's scratch for a team is {scratch}")),
        "{refusal}"
    );

    assert_eq!(launch(&mut space, 64, 1, None), "fits");
    let width = space.attributes("powers").unwrap().preferred_multiple;
    assert_eq!(launch(&mut space, 64, 1, width.or(Some(1))), "fits");
    assert!(launch(&mut space, 64, 1, Some(1 << 20)).starts_with("`powers` needs a sub-group width of 1048576, but "));
    space.limit_kernels(48, u64::MAX);
    let expected = "`powers` needs 64 members in a team, but the built kernel's largest team is 48";
    assert_eq!(launch(&mut space, 64, 1, None), expected);
}

#[test]
fn the_layers_own_layouts_shrink_to_fit_the_built_kernel() {
    let mut spaces = opencl_spaces(Precision::F64);
    // The last leaves room for one item of a tally, and for no column's profile.
    let limits = [(5, u64::MAX), (24, 2500), (1, 600)];
    for (space, (team, scratch)) in spaces.iter_mut().zip(limits) {
        space.limit_kernels(team, scratch);
    }
    let scratch = std::cell::RefCell::new(Vec::new());
    agreed([Space::serial(Precision::F64)].into_iter().chain(spaces), |space| {
        let results = exercise(space, 70);
        scratch.borrow_mut().extend(space.attributes("everything").map(|built| built.scratch_bytes));
        results
    });
    let scratch = scratch.take();
    assert!((1..=2500).contains(&scratch[1]) && scratch[2] <= 600, "{scratch:?}");
}
