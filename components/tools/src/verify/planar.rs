//! Convergence on a plane.

use super::convergence::{chart, error_on_cells, map};
use super::metric::{Criterion, length};
use super::verifier::Verifier;
use omega_cases::exact::wave_height;
use omega_driver::{Error, Quantity, Result};

pub fn manufactured(verifier: &mut Verifier) -> Result {
    let variants = [
        ("no viscosity", "Tendencies.VelDiffTendencyEnable=false", Some(0.3166)),
        ("del2", "Tendencies.VelDiffTendencyEnable=true", Some(0.2999)),
        ("del4", "Tendencies.VelHyperDiffTendencyEnable=true", None),
    ];
    let (mut curves, mut finest) = (Vec::new(), None);
    for (variant, switch, omegas) in variants {
        let mut errors = Vec::new();
        for km in verifier.quick_or_full(&[200, 100][..], &[200, 100, 50, 25]) {
            let resolution = format!("Case.Resolution={km}km");
            let settings =
                [&resolution, switch, "Tendencies.ViscDel2=1.5e6", "Tendencies.ViscDel4=5e13", "Tracers.Base=[]"];
            errors.push(verifier.run(&settings, |run| {
                let wave = run.settings.momentum.manufactured
                    .ok_or_else(|| Error::Usage("this case needs its sources".into()))?;
                run.finish()?;
                let (height, mesh) = (run.top_layer(Quantity::SshCell)?, &run.mesh);
                let exact =
                    mesh.cells.points.positions().map(|at| wave_height(wave, [at.x, at.y], run.time())).collect();
                let error = [run.case.spacing, error_on_cells(mesh, &height, &exact)];
                finest = Some((mesh.clone(), height - exact, run.case.spacing));
                Ok(error)
            })?);
        }
        verifier.check_order(format!("Order of the surface height, {variant}"), &errors, Criterion::AtLeast(1.8));
        if let Some(omegas) = omegas {
            verifier.check("Its error at 200 km", errors[0][1], Criterion::as_in_omega(omegas));
        }
        curves.push((variant, errors));
    }
    verifier.plot(|| chart("Manufactured solution", "Error of the surface height", &curves));
    let (mesh, error, spacing) = finest.expect("there were runs");
    verifier
        .plot(|| map(&mesh, format!("With del4, at {}", length(spacing)), "Error of the surface height (m)", &error));
    Ok(())
}

pub fn merry_go_round(verifier: &mut Verifier) -> Result {
    let mut curves = Vec::new();
    for (order, omegas) in [(2, 2.696e-3), (4, 2.813e-3)] {
        let mut errors = Vec::new();
        for metres in verifier.quick_or_full(&[10.0, 5.0][..], &[5.0, 2.5, 1.25]) {
            let settings = [
                &format!("Case.Resolution={metres}m"),
                &format!("Advection={{VerticalTracerFluxOrder: {order}, VerticalTracerFluxLimiterEnable: false}}"),
                "State.PrescribeThicknessType=None",
                "Tendencies.ThicknessFluxTendencyEnable=false",
                "Tendencies.ThicknessVertAdvTendencyEnable=false",
                "Tracers={Base: [], Debug: [Debug1]}",
            ];
            errors.push(verifier.run(&settings, |run| {
                let tracer = run.tracer("Debug1")?;
                let exact = run.top_layer(tracer)?;
                run.finish()?;
                let values = run.top_layer(tracer)?;
                Ok([run.case.spacing, error_on_cells(&run.mesh, &values, &exact)])
            })?);
        }
        let least = verifier.quick_or_full(Criterion::None, Criterion::AtLeast(1.96));
        verifier.check_order(format!("Order of Debug1, with vertical order {order}"), &errors, least);
        verifier.check("Its error at 5 m", errors[verifier.quick_or_full(1, 0)][1], Criterion::as_in_omega(omegas));
        curves.push((format!("Vertical order {order}"), errors));
    }
    verifier.check_conservation();
    verifier.plot(|| chart("Merry-go-round", "Error of Debug1 in the top layer", &curves));
    Ok(())
}
