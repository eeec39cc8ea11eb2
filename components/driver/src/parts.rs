//! Gives each rank its part of a mesh that the root alone has read or made.

use crate::digests::Digests;
use crate::periodic_halo::wrap;
use crate::{Config, Precision, Problem, Result, VERSION};
use omega_config::Ocean;
use omega_decomp::{Part, Ranks};
use omega_mesh::Mesh;
use omega_streams::{IoDecomposition, Shape, WriteStream};
use std::ops::Range;

/// What the partition needs to know of the whole ocean.
pub struct WholeMesh {
    pub mesh: Mesh,
    pub layers: usize,
    /// The wet layers of each cell.
    pub wet: Vec<Range<usize>>,
}

/// One rank's part of the mesh.
pub(crate) struct MeshPart {
    pub mesh: Mesh,
    pub part: Part,
    pub decomposition: IoDecomposition,
    /// The root keeps the whole mesh if a stream is to write any of it.
    pub whole_mesh: Option<Mesh>,
}

/// Refuses a rank whose settings or arrays are not the root's, since other steps would hang the job. Collective.
pub(crate) fn require_agreement(config: &Config, precision: Precision, ranks: &Ranks) -> Result {
    if ranks.count() == 1 {
        return Ok(());
    }
    let mut own = format!("{VERSION}\nprecision {precision:?}\n{}", config.resolved());
    if let Ocean::Arrays(input) = &config.ocean {
        let digests = Digests { input, ranks: &Ranks::default() };
        own.extend(digests.of_inputs(config).iter().map(|(name, digest)| format!("{name} with digest {digest}\n")));
        own += &format!("initial state with digest {:016x}", digests.state());
    }
    let text: String = ranks.broadcast(ranks.is_root().then(|| own.clone()));
    let lines = |text| str::lines(text).map(str::trim).chain(["nothing more"]);
    let Some((own, roots)) = lines(&own).zip(lines(&text)).find(|(own, roots)| own != roots) else { return Ok(()) };
    let message = format!("all ranks need the same settings, but this has \"{own}\" where rank 0 has \"{roots}\"");
    Err(Problem { message, ..Problem::default() }.into())
}

/// The root alone passes the `whole` mesh. Collective.
pub(crate) fn distribute(config: &Config, ranks: &Ranks, whole: Option<WholeMesh>) -> Result<MeshPart> {
    let shape = whole.as_ref().map(|whole| Shape::new(&whole.mesh, whole.layers, config.tracers.len()));
    let shape = ranks.broadcast(shape);
    let is_written = config.outputs.iter().any(WriteStream::holds_mesh);
    if ranks.count() == 1 {
        let mesh = whole.expect("a lone rank is the root").mesh;
        let whole_mesh = is_written.then(|| mesh.clone());
        let (mesh, part) = if config.wraps_around { wrap(&mesh, config, ranks)? } else { (mesh, Part::default()) };
        return Ok(MeshPart { mesh, part, decomposition: shape.into(), whole_mesh });
    }
    let work = whole.as_ref().map(|whole| Vec::from_iter(whole.wet.iter().map(|layers| layers.len())));
    let to_split = whole.as_ref().map(|whole| &whole.mesh).zip(work.as_deref());
    let (mesh, part) = Part::distribute(ranks, to_split, config.settings.halo_rings())?;
    let whole_mesh = whole.filter(|_| is_written).map(|whole| whole.mesh);
    Ok(MeshPart { decomposition: IoDecomposition::of_part(shape, ranks, &mesh), mesh, part, whole_mesh })
}
