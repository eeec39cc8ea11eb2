//! The benchmark inputs, at points where their formulas are simple.

use omega_cases::Workload;

fn assert_close(value: f64, exact: f64) {
    assert!((value - exact).abs() < 1e-13 * exact.abs().max(1.0), "{value} is not {exact}");
}

#[test]
fn each_workload_is_valid_and_fills_its_depth() {
    for workload in [Workload::Layered, Workload::Stacked, Workload::Tiny, Workload::Single] {
        let input = workload.input(Some(6)).unwrap();
        let (cells, layers) = input.state.thickness.dim();
        assert_eq!(input.mesh.validate(), Ok(()));
        assert_eq!(input.state.velocity.dim(), (input.mesh.edges.points.count(), layers));
        assert_eq!(input.vertical.wet, vec![0..layers; cells]);
        for (column, &depth) in input.vertical.reference_thickness.rows().into_iter().zip(&input.vertical.bottom_depth)
        {
            assert_close(column.sum(), depth);
        }
    }
}

/// On 8 × 8 cells, cell 2 has (a, b) = (π/2, 0), cell 16 has (0, π/2) and cell 18 has (π/2, π/2).
#[test]
fn fields_follow_their_formulas() {
    // The top layer has s = 1/40.
    let tiny = Workload::Tiny.input(Some(8)).unwrap().state;
    let (thickness, depth) = (29.0, 12.25_f64);
    assert_close(tiny.thickness[[2, 0]], thickness);
    assert_close(tiny.tracers[0].values[[2, 0]], 2.0 + 19.0 * (-depth / 1000.0).exp());
    assert_close(tiny.tracers[1].values[[16, 0]], 35.0 - 0.6 * (-depth / 1000.0).exp());
    // Edge 0 points east, at a = π/8 and b = 0.
    assert_close(tiny.velocity[[0, 0]], (0.1 + 0.4 * (-depth / 30.0).exp()) * std::f64::consts::FRAC_PI_8.sin());

    let stacked = Workload::Stacked.input(Some(8)).unwrap().state;
    assert_close(stacked.thickness[[2, 50]], 10.0);
    for (tracer, wave) in stacked.tracers[2..].iter().zip([0.5, 0.0, 0.5]) {
        assert_close(tracer.values[[18, 95]], 1.0 + wave * (1.0 - 95.5 / 192.0));
    }
}

#[test]
fn bad_sizes_are_refused() {
    for (size, cause) in [(0, "along x is 0"), (7, "along y is 7"), (usize::MAX - 1, "must be at most")] {
        let message = Workload::Layered.input(Some(size)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_rough_sphere_is_valid_and_irregular() {
    let mut workload = Workload::Layered.ocean(Some(48));
    workload.is_irregular = true;
    let mesh = workload.mesh().unwrap();
    mesh.validate().unwrap();
    let cells = mesh.cells.points.count();
    assert!((cells as f64 / workload.cells() - 1.0).abs() < 0.25, "{cells}");
    assert!([5, 6, 7].iter().all(|&sides| mesh.cells.edges.rows().any(|edges| edges.len() == sides)));
    assert!(mesh.edges.cells.iter().any(|pair| pair[1].is_none()));
    let areas = || mesh.cells.area.iter().copied();
    assert!(areas().fold(0.0, f64::max) > 8.0 * areas().fold(f64::INFINITY, f64::min));

    let pairs = Vec::from_iter(mesh.edges.cells.iter().filter_map(|&[a, b]| Some([a?.index(), b?.index()])));
    assert!(pairs.iter().map(|[a, b]| a.abs_diff(*b)).sum::<usize>() / pairs.len() > cells / 4);
    let wet = workload.wet_layers(&mesh);
    assert!(pairs.iter().filter(|&&[a, b]| wet[a] != wet[b]).count() > pairs.len() / 2);
}
