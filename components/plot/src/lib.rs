//! Line charts, maps and sections from plain arrays, as PNG, SVG and GIF. NaN marks a missing value everywhere.
//!
//! ```
//! use omega_plot::{Axis, Chart, Colours, Column, Format, Map, Picture, Series, Title};
//!
//! let chart = Chart::new("Convergence", Axis::log("Cell size (km)"), Axis::log("L2 error"))
//!     .with(Series::marked_line("Thickness", [[200.0, 4e-2], [100.0, 1e-2], [50.0, 2.6e-3]]))
//!     .with_slope("Second order", 2.0)
//!     .draw();
//!
//! // Each polygon has the position of its value, and its corners in m.
//! let square = |x: f64| [[x, 0.0, 0.0], [x + 1e3, 0.0, 0.0], [x + 1e3, 1e3, 0.0], [x, 1e3, 0.0]];
//! let (squares, heights) = ([square(0.0), square(1e3)], [-0.2, 0.1]);
//! let plane = Map::plane([None, None], None, squares.into_iter().enumerate());
//! let map = plane.draw(Title::new("Surface", "Day 1"), &heights, &Colours::fitted("Height (m)", heights));
//!
//! let columns = [
//!     Column { span: [0.0, 1.0], interfaces: vec![0.0, -10.0, -20.0] },
//!     Column { span: [1.0, 2.0], interfaces: vec![0.0, -10.0, f64::NAN] },
//! ];
//! let values = [20.0, 10.0, 19.0, f64::NAN];
//! let slope = Map::section(Axis::linear("x (km)"), None, &columns);
//! let section = slope.draw("Slope", &values, &Colours::fitted("Temperature (°C)", values));
//!
//! let bytes = Picture::grid([chart, map, section], 2).encode(Format::Png, None)?;
//! assert!(bytes.starts_with(b"\x89PNG"));
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]

mod animation;
mod axis;
mod bars;
mod chart;
mod colours;
mod encode;
mod font;
mod frame;
mod map;
mod picture;
mod polygon;
mod projection;
mod raster;
mod section;
mod svg;
mod tiles;
mod typeset;

pub use animation::Animation;
pub use axis::Axis;
pub use bars::{Bar, bars};
pub use chart::{Chart, Series};
pub use colours::{Colours, Palette, bounds};
pub use encode::Format;
pub use frame::Title;
pub use map::{Crossing, Map};
pub use picture::Picture;
pub use projection::Projection;
pub use section::Column;
pub use typeset::with_units;

/// The least and the greatest x, then those of y.
pub type Region = [[f64; 2]; 2];

type Point = [f64; 2];
type Rgb = [u8; 3];
