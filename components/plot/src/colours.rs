//! Colour maps, and the bar that explains them.

use crate::axis::Scale;
use crate::frame::{Frame, HALF_DIGIT, LABEL_SIZE, RULE, TICK_SIZE, tick_counts, tick_length};
use crate::picture::Anchor;
use crate::tiles::LAND;
use crate::{Axis, Picture, Rgb, font};

/// The number of colours. It is as many as a GIF has room for beside its greys, and odd so that one is the middle.
const LEVELS: usize = 239;
const BAR_GAP: f64 = 16.0;
const BAR_WIDTH: f64 = 14.0;

/// Lightness changes steadily along each of these, or along each half of the last two, which diverge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Palette {
    Viridis,
    Magma,
    Inferno,
    Plasma,
    Cividis,
    BlueRed,
    BrownGreen,
}

impl Palette {
    /// The colour at a `share` from 0 to 1.
    pub fn colour(self, share: f64) -> [u8; 3] {
        match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(share),
            Self::Magma => colorous::MAGMA.eval_continuous(share),
            Self::Inferno => colorous::INFERNO.eval_continuous(share),
            Self::Plasma => colorous::PLASMA.eval_continuous(share),
            Self::Cividis => colorous::CIVIDIS.eval_continuous(share),
            Self::BlueRed => colorous::RED_BLUE.eval_continuous(1.0 - share),
            Self::BrownGreen => colorous::BROWN_GREEN.eval_continuous(share),
        }
        .into_array()
    }
}

/// The least and the greatest of the finite values.
pub fn bounds(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| [value; 2]);
    finite.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// How values become colours.
#[derive(Clone, Debug)]
pub struct Colours {
    pub label: String,
    pub palette: Palette,
    /// Values beyond it take the colour of its end, and the bar has a point there.
    pub range: [f64; 2],
    pub is_log: bool,
}

impl Colours {
    /// Colours that span all the values. If they reach well to both sides of zero, the palette diverges from there.
    pub fn fitted(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = bounds(values).unwrap_or([0.0; 2]);
        let reach = high.max(-low);
        let (palette, range) = match high.min(-low) >= 0.15 * reach {
            true => (Palette::BlueRed, [-reach, reach]),
            false => (Palette::Viridis, [low, high]),
        };
        Self { label: label.into(), palette, range, is_log: false }
    }

    fn scale(&self) -> Scale {
        if self.is_log { Axis::log(&self.label) } else { Axis::linear(&self.label) }.scale(Some(self.range), 0.0)
    }

    fn levels(&self) -> Vec<Rgb> {
        (0..LEVELS).map(|level| self.palette.colour(level as f64 / (LEVELS - 1) as f64)).collect()
    }

    pub(crate) fn of(&self, values: &[f64]) -> Vec<Rgb> {
        let (scale, levels) = (self.scale(), self.levels());
        // The cast takes a negative share to level 0, and so too the NaN that a negative value has for a logarithm.
        let level = |value| ((scale.share(value) * LEVELS as f64) as usize).min(LEVELS - 1);
        values.iter().map(|&value| if value.is_nan() { LAND } else { levels[level(value)] }).collect()
    }

    /// The room that a bar of this height takes.
    pub(crate) fn bar_width(&self, height: f64) -> f64 {
        let ticks = self.scale().ticks(tick_counts([0.0, height])[1]);
        BAR_GAP + BAR_WIDTH + 8.0 + font::widest(ticks.marks.iter().map(|(_, text)| text), TICK_SIZE) + 1.6 * LABEL_SIZE
    }

    pub(crate) fn draw_bar(&self, picture: &mut Picture, frame: &Frame, shown: Option<[f64; 2]>) {
        let (scale, levels, height) = (self.scale(), self.levels(), frame.size[1]);
        let place = |across: f64, share: f64| {
            let [x, y] = frame.at([1.0, share]);
            [x + BAR_GAP + across * BAR_WIDTH, y]
        };
        // Each level reaches beneath the next ones, so that no seam shows.
        for (level, &colour) in levels.iter().enumerate() {
            let [low, high] = [level, (level + 3).min(LEVELS)].map(|level| level as f64 / LEVELS as f64);
            picture.area([place(0.0, low), place(1.0, low), place(1.0, high), place(0.0, high)], colour);
        }
        let [least, most] = shown.unwrap_or(self.range);
        let point = |is_exceeded: bool| if is_exceeded { 0.8 * BAR_WIDTH / height } else { 0.0 };
        let (foot, tip) = (-point(least < self.range[0]), 1.0 + point(most > self.range[1]));
        let ends =
            [(0.0, foot), (1.0, tip)].map(|(end, tip)| [place(end, end), place(0.5, tip), place(1.0 - end, end)]);
        picture.area(ends[0], levels[0]);
        picture.area(ends[1], levels[LEVELS - 1]);
        picture.line(ends.as_flattened().iter().chain(&ends[0][..2]).copied(), RULE);

        let ticks = scale.ticks(tick_counts(frame.size)[1]);
        for (share, text) in &ticks.marks {
            let [x, y] = place(1.0, *share);
            picture.line([[x, y], [x + tick_length(text), y]], RULE);
            picture.text([x + 8.0, y + HALF_DIGIT], text, TICK_SIZE, Anchor::Start);
        }
        let [right, middle] = frame.at([1.0, 0.5]);
        let size = frame.upward_size(&ticks.label);
        picture.upward_text([right + self.bar_width(height) - 0.2 * LABEL_SIZE, middle], &ticks.label, size);
        picture.palette.extend(levels);
    }
}
