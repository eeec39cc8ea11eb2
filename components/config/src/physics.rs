//! From keys to the model's [`Settings`].

use crate::Config;
use crate::Result;
use crate::document::{Document, Scope, TRACERS};
use crate::keys::*;
use crate::kinds::Key;
use crate::problems::Problems;
use crate::yaml::Origin;
use omega_physics::*;

/// A key whose value is refused counts as absent, so that the others can still be held against each other.
pub fn checked_settings(
    document: &Document,
    tracers: &[String],
    problems: &mut Problems,
    warnings: &mut Vec<String>,
) -> Result<Settings> {
    let (mut sound, config) = (document.clone(), document.scope());
    let refused = KEYS.iter().filter(|key| document.root.at(key.path()).is_some_and(|node| key.check(node).is_err()));
    let mut refused = Vec::from_iter(refused.map(|key| key.path()));
    refused.iter().for_each(|path| drop(sound.root.remove(path)));
    refused.extend(refused.contains(&BASE_TRACERS.path).then_some(TRACERS));

    let settings = settings(&sound.scope(), tracers, problems, warnings)?;
    if let (Ok(true), Ok(true)) = (config.get(&SURFACE_SLOPE), config.get(&PRESSURE_GRADIENT)) {
        let problem = format!("so is {}, and together they count the surface slope twice", PRESSURE_GRADIENT.path);
        problems.add(&config.remark(&SURFACE_SLOPE, problem));
    }
    let conflicts = settings.conflicts(&Vec::from_iter(tracers.iter().map(String::as_str)));
    for Conflict { keys, problem } in conflicts.iter().filter(|it| !it.keys.iter().any(|key| refused.contains(key))) {
        // Defaults agree with each other, so one of the keys has a line to blame.
        let is_given = |path: &&&str| document.root.at(path).is_some_and(|node| node.origin != Origin::Default);
        let path = keys.iter().find(is_given).unwrap_or(&keys[0]);
        problems.add(&document.describe(path, document.root.at(path), problem));
    }
    Ok(settings)
}

fn settings(
    config: &Scope,
    tracers: &[String],
    problems: &mut Problems,
    warnings: &mut Vec<String>,
) -> Result<Settings> {
    for (of_thickness, of_tracers) in
        [(&THICKNESS_ADVECTION, &TRACER_ADVECTION), (&THICKNESS_VERTICAL_ADVECTION, &TRACER_VERTICAL_ADVECTION)]
    {
        if config.get(of_thickness)? != config.get(of_tracers)? {
            let remark = format!("{} is not, so a uniform tracer may not stay uniform", of_thickness.path);
            warnings.push(config.remark(of_tracers, remark));
        }
    }
    Ok(Settings {
        stepper: config.get(&STEPPER)?,
        time_step: config.get(&TIME_STEP)?.seconds(),
        splitting: problems.take(crate::splitting::splitting(config, warnings)).unwrap_or_default(),
        eos: equation_of_state(config)?,
        thickness: ThicknessTerms {
            horizontal_advection: config.get(&THICKNESS_ADVECTION)?,
            vertical_advection: config.get(&THICKNESS_VERTICAL_ADVECTION)?,
            flux_thickness: config.get(&FLUX_THICKNESS)?,
        },
        momentum: momentum(config)?,
        tracers: tracer_terms(config, tracers)?,
        mixing: mixing(config)?,
        manufactured: manufactured(config, warnings)?,
        prescribed: Prescribed {
            thickness: config.get(&PRESCRIBE_THICKNESS)?,
            velocity: config.get(&PRESCRIBE_VELOCITY)?,
        },
        validation: Validation {
            abort_on_nan: config.get(&ABORT_ON_NAN)?,
            abort_on_out_of_range: config.get(&ABORT_ON_RANGE)?,
        },
        halo_width: config.get(&HALO_WIDTH)? as usize,
    })
}

impl Config {
    /// As a config spells it.
    pub fn stepper_name(&self) -> &'static str {
        STEPPERS.0.iter().find(|(_, stepper)| *stepper == self.settings.stepper).expect("each has a name").0
    }
}

/// Zero if the term is switched off.
fn coefficient(config: &Scope, switch: &Key<bool>, value: &Key<f64>) -> Result<f64> {
    if config.get(switch)? { config.get(value) } else { Ok(0.0) }
}

fn equation_of_state(config: &Scope) -> Result<Eos> {
    Ok(match config.get(&EOS_TYPE)? {
        EosType::Teos10 => Eos::Teos10,
        EosType::Constant => Eos::Constant,
        EosType::Linear => Eos::Linear {
            density: config.get(&DENSITY_AT_ZERO)?,
            per_degree: config.get(&DENSITY_PER_DEGREE)?,
            per_salinity: config.get(&DENSITY_PER_SALINITY)?,
        },
    })
}

fn momentum(config: &Scope) -> Result<MomentumTerms> {
    let pressure = match (config.get(&SURFACE_SLOPE)?, config.get(&PRESSURE_GRADIENT)?) {
        (true, false) => Some(PressureForce::SurfaceSlope),
        (_, true) => Some(PressureForce::Centered),
        (false, false) => None,
    };
    let drag = coefficient(config, &DRAG, &DRAG_COEFFICIENT)?;
    let bottom_drag = match config.get(&DRAG_MODE)? {
        _ if drag == 0.0 => None,
        DragMode::Explicit => Some(BottomDrag::Explicit(drag)),
        DragMode::Implicit => Some(BottomDrag::Implicit(drag)),
    };
    Ok(MomentumTerms {
        vorticity_flux: config.get(&VORTICITY_FLUX)?,
        vertex_thickness: if config.get(&WET_AREA)? { VertexThickness::WetArea } else { VertexThickness::WholeArea },
        kinetic_energy_gradient: config.get(&KINETIC_ENERGY_GRADIENT)?,
        pressure,
        viscosity: coefficient(config, &FRICTION, &VISCOSITY)?,
        hyperviscosity: coefficient(config, &HYPERFRICTION, &HYPERVISCOSITY)?,
        divergence_factor: config.get(&DIVERGENCE_FACTOR)?,
        vertical_advection: config.get(&VELOCITY_VERTICAL_ADVECTION)?,
        wind_stress: config.get(&WIND_STRESS)?.then_some(config.get(&STRESS_INTERPOLATION)?),
        projects_stress: config.get(&PROJECT_STRESS)?,
        bottom_drag,
    })
}

fn tracer_terms(config: &Scope, tracers: &[String]) -> Result<TracerTerms> {
    Ok(TracerTerms {
        horizontal_advection: config.get(&TRACER_ADVECTION)?,
        horizontal_order: config.get(&HORIZONTAL_ORDER)?,
        vertical_advection: config.get(&TRACER_VERTICAL_ADVECTION)?,
        vertical_order: config.get(&VERTICAL_ORDER)?,
        vertical_limiter: config.get(&VERTICAL_LIMITER)?,
        bounded: config.get(&HORIZONTAL_LIMITER)?,
        upwind_weight: config.get(&UPWIND_WEIGHT)?,
        diffusivity: coefficient(config, &DIFFUSION, &DIFFUSIVITY)?,
        hyperdiffusivity: coefficient(config, &HYPERDIFFUSION, &HYPERDIFFUSIVITY)?,
        restoring: config.get(&RESTORING)?.then(|| restoring(config, tracers)).transpose()?,
    })
}

fn restoring(config: &Scope, tracers: &[String]) -> Result<Restoring> {
    let as_declared =
        |name: String| tracers.iter().find(|tracer| tracer.eq_ignore_ascii_case(&name)).cloned().unwrap_or(name);
    let mut tracers = Vec::from_iter(config.get(&RESTORED_TRACERS)?.into_iter().map(as_declared));
    tracers.sort();
    tracers.dedup();
    Ok(Restoring { tracers, piston_velocity: config.get(&PISTON_VELOCITY)? })
}

fn mixing(config: &Scope) -> Result<Mixing> {
    let convection =
        Convection { diffusivity: config.get(&CONVECTIVE_DIFFUSIVITY)?, trigger: config.get(&CONVECTIVE_TRIGGER)? };
    let shear = Shear {
        diffusivity: config.get(&SHEAR_DIFFUSIVITY)?,
        critical_richardson: config.get(&CRITICAL_RICHARDSON)?,
        exponent: config.get(&SHEAR_EXPONENT)?,
        smoothing_passes: config.get(&SMOOTHING_PASSES)? as usize,
    };
    Ok(Mixing {
        velocity: config.get(&VELOCITY_MIXING)?,
        tracers: config.get(&TRACER_MIXING)?,
        background_diffusivity: config.get(&BACKGROUND_DIFFUSIVITY)?,
        background_viscosity: config.get(&BACKGROUND_VISCOSITY)?,
        convection: config.get(&CONVECTION)?.then_some(convection),
        shear: config.get(&SHEAR)?.then_some(shear),
    })
}

fn manufactured(config: &Scope, warnings: &mut Vec<String>) -> Result<Option<Manufactured>> {
    let (is_asked, is_allowed) = (config.get(&MANUFACTURED)?, config.get(&CUSTOM_TENDENCY)?);
    if is_asked && !is_allowed {
        warnings.push(config.remark(&MANUFACTURED, format_args!("it has no effect without {}", CUSTOM_TENDENCY.path)));
    }
    let (wavelength_x, wavelength_y) = (config.get(&WAVELENGTH_X)?, config.get(&WAVELENGTH_Y)?);
    Ok((is_asked && is_allowed).then_some(Manufactured {
        wavelength_x,
        wavelength_y,
        amplitude: config.get(&AMPLITUDE)?,
    }))
}
