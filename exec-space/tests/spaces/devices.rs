//! Describing devices, and dealing them to the ranks of a node.

use crate::child;
use crate::recorded::*;
use exec_space::*;
use std::collections::HashSet;

/// What each of `ranks` ranks takes, if the Intel driver shows it `seen(rank)` after a CPU platform.
fn deal(ranks: usize, seen: impl Fn(u8) -> Vec<Answers>) -> Vec<Assignment> {
    let take = |local_rank| {
        let devices = node(&[vec![pocl()], seen(local_rank as u8)]);
        assign(&devices, DeviceChoice::Gpu, Precision::F64, Share { local_rank, local_ranks: ranks }).unwrap()
    };
    (0..ranks).map(take).collect()
}

fn places(assignments: &[Assignment]) -> Vec<(usize, Option<usize>, usize)> {
    assignments.iter().map(|taken| (taken.device.index, taken.tile, taken.visible)).collect()
}

fn distinct(assignments: &[Assignment]) -> usize {
    assignments.iter().map(|taken| taken.identity().unwrap()).collect::<HashSet<_>>().len()
}

#[test]
fn composite_cards_are_split_only_for_more_ranks_than_cards() {
    let cards = |_| (0..6).map(|card| intel_max(card, None)).collect();
    assert_eq!(places(&deal(6, cards)), (0..6).map(|rank| (1 + rank, None, 6)).collect::<Vec<_>>());
    let tiles = deal(12, cards);
    assert_eq!(places(&tiles), (0..12).map(|rank| (1 + rank / 2, Some(rank % 2), 12)).collect::<Vec<_>>());
    assert_eq!(tiles[7].label(), "Intel(R) Data Center GPU Max 1550, device 4, tile 1");
    let crowded = deal(24, cards);
    assert_eq!([distinct(&tiles), distinct(&crowded)], [12, 12]);
    assert_eq!(crowded[3].identity(), crowded[15].identity());
}

#[test]
fn twelve_ranks_get_twelve_tiles_in_every_hierarchy_and_under_every_mask() {
    let flat = deal(12, |_| (0..12).map(|tile| intel_max(tile / 2, Some(tile % 2))).collect());
    assert_eq!(places(&flat), (0..12).map(|rank| (1 + rank, None, 12)).collect::<Vec<_>>());
    // COMPOSITE with a mask such as `3`.
    let card_masks = deal(12, |rank| vec![intel_max(rank / 2, None)]);
    assert_eq!(places(&card_masks), (0..12).map(|rank| (1, Some(rank % 2), 2)).collect::<Vec<_>>());
    // COMPOSITE with `3.1`, or FLAT or COMBINED with `7`.
    let tile_masks = deal(12, |rank| vec![intel_max(rank / 2, Some(rank % 2))]);
    assert_eq!(places(&tile_masks), [(1, None, 1); 12]);
    assert_eq!(tile_masks[6].device.pci_address, tile_masks[7].device.pci_address);
    assert_eq!([&flat, &card_masks, &tile_masks].map(|ranks| distinct(ranks)), [12; 3]);
}

#[test]
fn a_mask_that_shows_no_gpu_is_an_error_and_not_the_cpu() {
    // FLAT with `3.1`.
    let error = assign(&node(&[vec![pocl()], vec![]]), DeviceChoice::Gpu, Precision::F64, Share::ALONE).unwrap_err();
    let expected = "there is no OpenCL GPU with double precision. Devices found: 0: pthread-haswell-AMD EPYC (CPU)";
    assert_eq!(error.to_string(), expected);
}

#[test]
#[ignore = "run by the next test"]
fn print_the_lack_of_a_device() {
    println!("{}", Space::opencl(Precision::F64, DeviceChoice::Index(999)).err().unwrap());
}

#[test]
fn the_lack_of_a_device_names_the_masks() {
    let mut process = child("devices::print_the_lack_of_a_device");
    process.env("ZE_AFFINITY_MASK", "3.1").env("ROCR_VISIBLE_DEVICES", "2");
    process.env_remove("ZE_FLAT_DEVICE_HIERARCHY").env_remove("CUDA_VISIBLE_DEVICES").env_remove("GPU_DEVICE_ORDINAL");
    let printed = String::from_utf8(process.output().unwrap().stdout).unwrap();
    let masks = "Masks: ZE_AFFINITY_MASK=3.1, ZE_FLAT_DEVICE_HIERARCHY unset, ROCR_VISIBLE_DEVICES=2";
    assert!(printed.contains(masks), "{printed}");
}

#[test]
fn ranks_keep_to_one_platform_and_to_devices_with_the_precision() {
    let devices = node(&[vec![pocl()], vec![intel_laptop()], vec![nvidia(0), nvidia(1)], vec![amd(1)]]);
    let taken = |choice, precision| {
        let share = |local_rank| Share { local_rank, local_ranks: 3 };
        [0, 1, 2].map(|rank| assign(&devices, choice, precision, share(rank)).unwrap().device.index)
    };
    assert_eq!(taken(DeviceChoice::Any, Precision::F64), [2, 3, 2]);
    assert_eq!(taken(DeviceChoice::Gpu, Precision::F32), [1; 3]);
    assert_eq!(taken(DeviceChoice::Index(0), Precision::F64), [0; 3]);
    assert_eq!(assign(&devices[..2], DeviceChoice::Any, Precision::F64, Share::ALONE).unwrap().device.index, 0);
    let error = assign(&devices, DeviceChoice::Index(1), Precision::F64, Share::ALONE).unwrap_err().to_string();
    assert!(error.contains("1: Intel(R) Iris(R) Xe Graphics (GPU, no double precision)"), "{error}");
}

#[test]
fn each_vendor_is_asked_in_its_own_way() {
    let devices = [intel_max(0, None), amd(0xc1), nvidia(0), pocl()].map(described);
    let widths = devices.each_ref().map(|device| device.sub_group_widths.clone());
    assert_eq!(widths, [Some(vec![16, 32]), Some(vec![64]), Some(vec![32]), None]);
    assert_eq!(devices.each_ref().map(|device| device.tiles), [2, 1, 1, 1]);
    let addresses = devices.each_ref().map(|device| device.pci_address.as_deref());
    assert_eq!(addresses, [Some("0000:1a:00.0"), Some("c1:00.0"), None, None]);
    assert_eq!(devices[0].uuid.as_deref(), Some("8680d50b-2f00-0000-1a00-000000000000"));
    assert_eq!(deal(1, |_| vec![amd(1)])[0].identity(), None);
    let listing = devices[2].to_string();
    assert!(listing.starts_with("0: NVIDIA A100-SXM4-40GB\n") && listing.contains("largest buffer    10.0 GiB\n"));
}

#[test]
fn a_failed_or_malformed_answer_is_unknown() {
    let failed = amd(1).into_iter().filter(|answer| answer.0 != 0x4043).collect();
    let malformed = [amd(1), vec![(0x4043, vec![64])]].concat();
    let not_offered = [pocl(), vec![(0x4003, uint(32))]].concat();
    for answers in [failed, malformed, not_offered, vec![]] {
        assert!(described(answers).to_string().contains("sub-group widths  unknown\n"));
    }
    let mute = described(vec![]);
    assert_eq!((&*mute.name, mute.kind, mute.fp64, mute.tiles), ("unknown", DeviceKind::Other, false, 1));
}

#[test]
fn a_space_opens_the_device_that_it_is_assigned() {
    let share = Share { local_rank: 3, local_ranks: 4 };
    let space = Space::opencl_shared(Precision::F64, DeviceChoice::Any, share, std::num::NonZeroUsize::new(1)).unwrap();
    let expected = assign(&devices(), DeviceChoice::Any, Precision::F64, share).unwrap();
    let found = space.assignment().unwrap();
    assert_eq!((found.label(), found.identity()), (expected.label(), expected.identity()));
    assert!(found.device.fp64 && found.device.largest_team.is_some() && found.device.memory_bytes.is_some());
    assert!(Space::serial(Precision::F64).assignment().is_none());
}
