//! Drivers' answers to `clGetDeviceInfo`. A query that is not listed fails.
//!
//! PoCL's are from `clinfo`. The others are put together from published listings and Intel's driver source,
//! not captured whole: their sizes are typical, and their bus and serial numbers are made up.

use exec_space::DeviceDescription;
use ocl::ffi::*;

pub type Answers = Vec<(u32, Vec<u8>)>;

pub fn uint(value: u32) -> Vec<u8> {
    value.to_ne_bytes().into()
}

/// Also a `size_t`.
fn ulong(value: u64) -> Vec<u8> {
    value.to_ne_bytes().into()
}

pub fn text(value: &str) -> Vec<u8> {
    format!("{value}\0").into()
}

/// The sizes are those of the memory, the largest buffer, the largest work-group and local memory.
fn basics(kind: u64, [name, vendor, extensions]: [&str; 3], sizes: [u64; 4], units: u32) -> Answers {
    vec![
        (CL_DEVICE_TYPE, ulong(kind)),
        (CL_DEVICE_NAME, text(name)),
        (CL_DEVICE_VENDOR, text(vendor)),
        (CL_DEVICE_EXTENSIONS, text(extensions)),
        (CL_DEVICE_DOUBLE_FP_CONFIG, ulong(if extensions.contains("cl_khr_fp64") { 0x3f } else { 0 })),
        (CL_DEVICE_GLOBAL_MEM_SIZE, ulong(sizes[0])),
        (CL_DEVICE_MAX_MEM_ALLOC_SIZE, ulong(sizes[1])),
        (CL_DEVICE_MAX_WORK_GROUP_SIZE, ulong(sizes[2])),
        (CL_DEVICE_LOCAL_MEM_SIZE, ulong(sizes[3])),
        (CL_DEVICE_MAX_COMPUTE_UNITS, uint(units)),
    ]
}

/// A whole Max 1550, or one tile of it. The last byte of the UUID tells them apart.
pub fn intel_max(card: u8, tile: Option<u8>) -> Answers {
    let extensions = "cl_khr_fp64 cl_intel_required_subgroup_size cl_khr_device_uuid cl_khr_pci_bus_info ";
    let names = ["Intel(R) Data Center GPU Max 1550", "Intel(R) Corporation", extensions];
    let (tiles, bus) = (if tile.is_some() { 1 } else { 2 }, 0x1a + 0x12 * card);
    let sizes = [u64::from(tiles) * (65_520 << 20), 4 << 30, 1024, 128 << 10];
    let domains = CL_DEVICE_AFFINITY_DOMAIN_NUMA | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    let own = vec![
        (CL_DEVICE_PARTITION_MAX_SUB_DEVICES, uint(if tile.is_some() { 0 } else { 2 })),
        (CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ulong(if tile.is_some() { 0 } else { domains })),
        (0x4108, [16, 32].map(ulong).concat()),
        (0x106A, vec![0x86, 0x80, 0xd5, 0x0b, 0x2f, 0, 0, 0, bus, 0, 0, 0, 0, 0, 0, tile.map_or(0, |tile| tile + 1)]),
        (0x410F, [0, bus.into(), 0, 0].map(uint).concat()),
    ];
    [basics(CL_DEVICE_TYPE_GPU, names, sizes, 448 * tiles), own].concat()
}

pub fn intel_laptop() -> Answers {
    let names = ["Intel(R) Iris(R) Xe Graphics", "Intel(R) Corporation", "cl_intel_required_subgroup_size"];
    let own = vec![(0x4108, [8, 16, 32].map(ulong).concat())];
    [basics(CL_DEVICE_TYPE_GPU, names, [12 << 30, 4 << 30, 512, 64 << 10], 96), own].concat()
}

/// One die of an MI250. It counts compute units as sub-devices, and refuses Intel's query of widths.
pub fn amd(bus: u8) -> Answers {
    let extensions = "cl_khr_fp64 cl_amd_device_attribute_query cl_khr_subgroups";
    let names = ["gfx90a:sramecc+:xnack-", "Advanced Micro Devices, Inc.", extensions];
    let own = vec![
        (CL_DEVICE_PARTITION_MAX_SUB_DEVICES, uint(104)),
        (CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ulong(0)),
        (0x4043, uint(64)),
        (0x4037, [uint(1), vec![0; 17], vec![bus, 0, 0]].concat()),
    ];
    [basics(CL_DEVICE_TYPE_GPU, names, [65_520 << 20, 55_692 << 20, 256, 64 << 10], 104), own].concat()
}

pub fn nvidia(serial: u8) -> Answers {
    let extensions = "cl_khr_fp64 cl_nv_device_attribute_query cl_khr_device_uuid";
    let names = ["NVIDIA A100-SXM4-40GB", "NVIDIA Corporation", extensions];
    let own = vec![(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, uint(1)), (0x4003, uint(32)), (0x106A, vec![1 + serial; 16])];
    [basics(CL_DEVICE_TYPE_GPU, names, [40 << 30, 10 << 30, 1024, 48 << 10], 108), own].concat()
}

pub fn pocl() -> Answers {
    let names = ["pthread-haswell-AMD EPYC", "AuthenticAMD", "cl_khr_fp64"];
    let own = vec![(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, uint(2)), (CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ulong(0))];
    [basics(CL_DEVICE_TYPE_CPU, names, [23_126_052_864, 8 << 30, 4096, 512 << 10], 2), own].concat()
}

/// The devices of some platforms. The last answer to a query counts.
pub fn node(platforms: &[Vec<Answers>]) -> Vec<DeviceDescription> {
    let devices =
        platforms.iter().enumerate().flat_map(|(platform, devices)| devices.iter().map(move |d| (platform, d)));
    let describe = |(index, (platform, answers)): (usize, (usize, &Answers))| {
        let answer = |query| answers.iter().rfind(|answer| answer.0 == query).map(|answer| answer.1.clone());
        DeviceDescription::from_answers(index, (platform, "recorded"), &answer)
    };
    devices.enumerate().map(describe).collect()
}

pub fn described(answers: Answers) -> DeviceDescription {
    node(&[vec![answers]]).remove(0)
}
