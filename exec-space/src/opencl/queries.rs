//! The description of a device, from its answers to `clGetDeviceInfo`.

use crate::devices::{DeviceDescription, DeviceKind};
use ocl::ffi::*;

// Queries of extensions, from `CL/cl_ext.h`.
const UUID_KHR: u32 = 0x106A;
const PCI_BUS_INFO_KHR: u32 = 0x410F;
const SUB_GROUP_SIZES_INTEL: u32 = 0x4108;
const TOPOLOGY_AMD: u32 = 0x4037;
const WAVEFRONT_WIDTH_AMD: u32 = 0x4043;
const WARP_SIZE_NV: u32 = 0x4003;

/// Decodes the bytes of `clGetDeviceInfo`. An answer of the wrong size is no answer.
struct Answers<'a>(&'a dyn Fn(u32) -> Option<Vec<u8>>);

impl Answers<'_> {
    fn get<T: bytemuck::Pod>(&self, query: u32) -> Option<T> {
        bytemuck::try_pod_read_unaligned(&self.0(query)?).ok()
    }
    fn flag(&self, query: u32, flag: u64) -> bool {
        self.get(query).is_some_and(|flags: u64| flags & flag != 0)
    }
    fn text(&self, query: u32) -> String {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().into();
        self.0(query).map_or_else(|| "unknown".into(), text)
    }
    /// A query's number means something only on a device that has its extension.
    fn offered(&self, extension: &str) -> Option<&Self> {
        self.text(CL_DEVICE_EXTENSIONS).split_whitespace().any(|name| name == extension).then_some(self)
    }

    fn intel_widths(&self) -> Option<Vec<usize>> {
        let bytes = self.offered("cl_intel_required_subgroup_size")?.0(SUB_GROUP_SIZES_INTEL)?;
        let widths: Vec<_> = bytes.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect();
        (!widths.is_empty()).then_some(widths)
    }

    fn single_width(&self) -> Option<Vec<usize>> {
        [("cl_amd_device_attribute_query", WAVEFRONT_WIDTH_AMD), ("cl_nv_device_attribute_query", WARP_SIZE_NV)]
            .into_iter()
            .find_map(|(extension, query)| self.offered(extension)?.get::<u32>(query).filter(|&width| width > 0))
            .map(|width| vec![width as usize])
    }

    fn uuid(&self) -> Option<String> {
        let uuid = u128::from_be_bytes(self.offered("cl_khr_device_uuid")?.get(UUID_KHR)?);
        let digits = format!("{uuid:032x}");
        (uuid != 0).then(|| [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
    }

    fn pci_address(&self) -> Option<String> {
        let standard = || {
            let [domain, bus, device, function]: [u32; 4] =
                self.offered("cl_khr_pci_bus_info")?.get(PCI_BUS_INFO_KHR)?;
            Some(format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"))
        };
        // `cl_device_topology_amd` starts with its type, which is 1 for PCIe, and has no domain.
        let amd = || {
            let bytes: [u8; 24] = self.offered("cl_amd_device_attribute_query")?.get(TOPOLOGY_AMD)?;
            let [.., bus, device, function] = bytes;
            bytes.starts_with(&1u32.to_ne_bytes()).then(|| format!("{bus:02x}:{device:02x}.{function:x}"))
        };
        standard().or_else(amd)
    }
}

impl DeviceDescription {
    /// Describes the device whose `answer` to each query of `clGetDeviceInfo` is its bytes, or `None` for an error.
    pub fn from_answers(
        index: usize,
        (platform_index, platform): (usize, &str),
        answer: &dyn Fn(u32) -> Option<Vec<u8>>,
    ) -> Self {
        let answers = Answers(answer);
        let kinds = [(CL_DEVICE_TYPE_GPU, DeviceKind::Gpu), (CL_DEVICE_TYPE_CPU, DeviceKind::Cpu)];
        let kind = kinds.into_iter().find(|&(flag, _)| answers.flag(CL_DEVICE_TYPE, flag));
        let kind = kind.map_or(DeviceKind::Other, |(_, kind)| kind);
        // A CPU counts its cores as sub-devices.
        let splits = kind == DeviceKind::Gpu
            && answers.flag(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA);
        let tiles = answers.get::<u32>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES).filter(|_| splits);
        Self {
            index,
            platform_index,
            platform: platform.into(),
            name: answers.text(CL_DEVICE_NAME),
            vendor: answers.text(CL_DEVICE_VENDOR),
            driver: answers.text(CL_DRIVER_VERSION),
            kind,
            fp64: answers.flag(CL_DEVICE_DOUBLE_FP_CONFIG, u64::MAX),
            rounds_singles: answers.flag(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
            memory_bytes: answers.get(CL_DEVICE_GLOBAL_MEM_SIZE),
            largest_buffer_bytes: answers.get(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            largest_team: answers.get(CL_DEVICE_MAX_WORK_GROUP_SIZE),
            scratch_bytes: answers.get(CL_DEVICE_LOCAL_MEM_SIZE),
            argument_bytes: answers.get(CL_DEVICE_MAX_PARAMETER_SIZE),
            compute_units: answers.get(CL_DEVICE_MAX_COMPUTE_UNITS),
            sub_group_widths: answers.intel_widths().or_else(|| answers.single_width()),
            width_on_request: answers.intel_widths().is_some(),
            uuid: answers.uuid(),
            pci_address: answers.pci_address(),
            tiles: tiles.map_or(1, |n| n.max(1) as usize),
        }
    }
}
