//! Instants and durations.

use super::{Slip, extreme, fuzzing};
use omega::{Calendar, Interval};
use proptest::prelude::*;
use proptest::sample::select;

const CALENDARS: [Calendar; 7] = {
    use Calendar::*;
    [NoLeap, Gregorian, Julian, Day360, JulianDay, ModifiedJulianDay, Seconds]
};

/// Each way to write a time, with fields that are usual, at their limits or beyond them.
pub fn text() -> impl Strategy<Value = String> {
    let forms = [
        "%-%-%_%:%:%",
        "%-%-% %:%",
        "%-%-%T%:%:%.%Z",
        "%-%-%",
        "0001-01-01_00:%:%",
        "%-01-01_00:00:00",
        "0-0-%_%:%:%",
        "0-0-0_0:0:%",
        "%_%:%:%",
        "%:%:%",
        "%:%",
        "%",
        "%.%",
        "%e%",
        "% s",
        "% min",
        "%Hours",
        "% days",
        "%Month",
        "%Years",
    ];
    let field = prop_oneof![
        6 => (0..13_u8).prop_map(|number| format!("{number:02}")),
        2 => select(&[23, 24, 28, 29, 30, 31, 59, 60, 9999, 999_999_999, u64::MAX][..]).prop_map(|number| number.to_string()),
        1 => extreme().prop_map(|number| format!("{number:?}")),
        1 => "[0-9]{0,40}",
    ];
    (select(forms.to_vec()), prop::collection::vec(field, 7), prop::option::weighted(0.2, Slip::any())).prop_map(
        |(form, fields, slip)| {
            let text = fields.iter().fold(form.to_owned(), |text, field| text.replacen('%', field, 1));
            slip.map_or_else(|| text.clone(), |slip| slip.apply(&text))
        },
    )
}

proptest! {
    #![proptest_config(fuzzing(4000))]

    #[test]
    fn a_time_is_refused_or_reads_back(text in text(), calendar in select(&CALENDARS[..])) {
        // Seconds are printed to 15 digits or more.
        let is_near = |a: Interval, scale: f64| a.seconds().abs() <= 1e-14 * scale.max(60.0);
        if let Ok(interval) = text.parse::<Interval>() {
            prop_assert!(interval >= Interval::ZERO);
            let again = interval.to_string().parse::<Interval>();
            prop_assert!(again.clone().is_ok_and(|again| is_near(again - interval, 60.0)), "{interval}: {again:?}");
        }
        if let Ok(time) = calendar.parse(&text) {
            let date = calendar.date(time);
            prop_assert_eq!(calendar.instant(date), Ok(time));
            let again = calendar.parse(&date.to_string());
            prop_assert!(again.clone().is_ok_and(|again| is_near(again - time, date.second.seconds())), "{date}: {again:?}");
        }
    }
}
