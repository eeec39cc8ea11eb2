use omega_calendar::{Alarm, Calendar, Error, Interval, Period, Unit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DATED: [Calendar; 4] = [Calendar::NoLeap, Calendar::Gregorian, Calendar::Julian, Calendar::Day360];

fn interval(text: &str) -> Interval {
    text.parse().unwrap()
}

fn period(count: u32, unit: Unit) -> Period {
    Period { count: count.try_into().unwrap(), unit }
}

#[test]
fn every_spelling_of_ten_minutes_is_600_seconds() {
    for text in [
        "0000_00:10:00",
        "00:10:00",
        "10:00",
        "600",
        "600.000",
        "6e2",
        "60e1",
        "10 min",
        "10Minutes",
        "600 s",
        "0 0:9:60",
        "0000-00-00_00:10:00",
        "6e2 s",
        "9min 60s",
        "0h10m",
        "0 days, 0:10:00",
        "0000   00:10:00",
        "PT10M",
        "P0DT600S",
    ] {
        assert_eq!(text.parse(), Ok(Interval::SECOND * 600), "{text}");
    }
}

#[test]
fn unclear_intervals_are_refused() {
    for text in ["", "-600", "1_12", "1_12:00", "10 m", "1:2:3:4", "1.5:00", "ten", "nan", "1,5", "00:10:-1"] {
        assert_eq!(text.parse::<Interval>(), Err(Error::NotAnInterval), "{text}");
    }
    for text in ["P", "PT", "1 h 30", "30 min 1 h", "1 h 1 h", "1,5 h", "min", "1 day 12:00", "1 h -5 min"] {
        assert_eq!(text.parse::<Interval>(), Err(Error::NotAnInterval), "{text}");
    }
    assert_eq!("P1M".parse::<Interval>(), Err(Error::NoFixedLength));
    assert_eq!("1 month".parse::<Interval>(), Err(Error::NoFixedLength));
    assert_eq!("0001-00-00_00:00:00".parse::<Interval>(), Err(Error::NoFixedLength));
    assert_eq!("1e99".parse::<Interval>(), Err(Error::TooLong));
}

#[test]
fn fractions_add_up_exactly() {
    assert_eq!(interval("0.1") * 864_000, Interval::DAY);
    assert_eq!(interval("0.333333333333333") * 3, Interval::SECOND);
    assert_eq!(interval("25.6").seconds(), 25.6);
    assert_eq!(interval("1_02:03:04.5").to_string(), "0001_02:03:04.5");
}

#[test]
fn every_spelling_of_noon_is_the_same_instant() {
    for text in ["0001-01-02 12:00:00", "0001-01-02T12:00:00Z", "1-1-2_12", "0001/01/02_12.00.00", "1-1-2_12:0:0.000"] {
        assert_eq!(Calendar::NoLeap.parse(text), Calendar::NoLeap.parse("0001-01-02_12:00:00"), "{text}");
    }
    for text in ["0001-01-02  12:00", "0001-01-02 12:00:00 UTC", "0001-01-02T12:00+00:00", "0001-01-02-12-00-00"] {
        assert_eq!(Calendar::NoLeap.parse(text), Calendar::NoLeap.parse("0001-01-02_12:00:00"), "{text}");
    }
    for text in ["0001-01-02T12:00-05", "0001-01-02T12+02:00", "0001-01-02T12-05", "0001-01-02 12.5", "1-1-2 12:30.5"] {
        assert_eq!(Calendar::NoLeap.parse(text), Err(Error::NotAnInstant), "{text}");
    }
    assert_eq!(Calendar::NoLeap.parse("1-1-1_24:00:00"), Calendar::NoLeap.parse("1-1-2"));
    for text in ["12:00:00", "01/02/03", "0001-01", "1-1-1_25:00:00", "1-13-1", "1-1-1_00:00:00+02:00", "01-02-2024"] {
        assert!(Calendar::NoLeap.parse(text).is_err(), "{text}");
    }
}

#[test]
fn calendars_differ_in_their_leap_days() {
    let exists = |text| DATED.map(|calendar| calendar.parse(text).is_ok());
    assert_eq!(exists("2000-02-29"), [false, true, true, true]);
    assert_eq!(exists("1900-02-29"), [false, false, true, true]);
    assert_eq!(exists("1900-02-30"), [false, false, false, true]);
    assert_eq!(exists("1900-01-31"), [true, true, true, false]);
    // Unix time 10⁹.
    let epoch = Calendar::Gregorian.parse("1970-01-01").unwrap();
    assert_eq!(Calendar::Gregorian.date(epoch + interval("1e9")).to_string(), "2001-09-09_01:46:40");
}

#[test]
fn counting_calendars_have_no_months() {
    let later = |calendar: Calendar, text| calendar.date(calendar.parse(text).unwrap() + Interval::DAY).to_string();
    assert_eq!(later(Calendar::JulianDay, "0-0-2451545_12"), "0000-00-2451546_12:00:00");
    assert_eq!(later(Calendar::Seconds, "0000-00-00_00:00:4800"), "0000-00-00_00:00:91200");
    assert!(Calendar::ModifiedJulianDay.parse("1-1-1").is_err());
    assert!(Calendar::Seconds.parse("0-0-0_1:00:00").is_err());
}

#[test]
fn a_month_that_lacks_the_alarms_day_has_its_last_in_that_place() {
    let dates = |calendar: Calendar, origin, unit| {
        let alarm = Alarm::new(calendar, calendar.parse(origin).unwrap(), period(1, unit)).unwrap();
        [1, 2, 3, 4].map(|n| calendar.date(alarm.due(n).unwrap()).to_string()[..13].to_owned()).join(" ")
    };
    assert_eq!(
        dates(Calendar::NoLeap, "1-1-31_6", Unit::Month),
        "0001-02-28_06 0001-03-31_06 0001-04-30_06 0001-05-31_06"
    );
    assert_eq!(
        dates(Calendar::Gregorian, "1999-12-30", Unit::Month),
        "2000-01-30_00 2000-02-29_00 2000-03-30_00 2000-04-30_00"
    );
    assert_eq!(
        dates(Calendar::Gregorian, "2000-2-29", Unit::Year),
        "2001-02-28_00 2002-02-28_00 2003-02-28_00 2004-02-29_00"
    );
}

#[test]
fn the_limit_holds_for_the_sum_of_a_durations_parts() {
    for text in ["8401706992698:00:1808513112754503", "3e11 d 3e16 s", "P300000000000DT30000000000000000S"] {
        assert_eq!(text.parse::<Interval>(), Err(Error::TooLong), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_printed_date_reads_back(calendar in 0..4_usize, milliseconds in 0..3_000_000_000_000_000_i128) {
        let calendar = DATED[calendar];
        let time = calendar.parse("0-1-1").unwrap() + interval("0.001") * milliseconds;
        prop_assert_eq!(calendar.parse(&calendar.date(time).to_string()), Ok(time));
    }

    #[test]
    fn a_time_axis_keeps_milliseconds_for_decades(milliseconds in 0..1_000_000_000_000_i128) {
        let time = interval("0.001") * milliseconds;
        prop_assert_eq!(Interval::from_seconds(time.seconds()), Ok(time));
    }

    #[test]
    fn a_time_lies_between_the_due_times_that_its_count_names(
        calendar in 0..4_usize, day in 1..32_i128, count in 1..30_u32, unit in 0..4_usize, seconds in 0..10_000_000_000_i128,
    ) {
        let (calendar, unit) = (DATED[calendar], [Unit::Minute, Unit::Day, Unit::Month, Unit::Year][unit]);
        let origin = calendar.parse("1999-12-01_06:30").unwrap() + Interval::DAY * (day - 1);
        let time = origin + Interval::SECOND * seconds;
        let alarm = Alarm::new(calendar, origin, period(count, unit)).unwrap();
        let n = alarm.count(time);
        prop_assert!(alarm.due(n).unwrap() <= time && time < alarm.due(n + 1).unwrap());
        prop_assert_eq!(alarm.count(alarm.due(n).unwrap()), n);
    }

    #[test]
    fn any_text_is_read_or_refused(text in "[-0-9_:.e TZé]{0,30}|[0-9]{1,25}([-_:][0-9]{1,25}){0,5}") {
        if let Ok(interval) = text.parse::<Interval>() {
            prop_assert!(interval >= Interval::ZERO);
        }
        if let Ok(time) = Calendar::Gregorian.parse(&text) {
            prop_assert_eq!(Calendar::Gregorian.instant(Calendar::Gregorian.date(time)), Ok(time));
        }
    }
}

#[test]
fn years_and_months_are_durations_where_they_are_all_alike() {
    for (calendar, text, days) in [
        (Calendar::NoLeap, "5 years", Some(1825)),
        (Calendar::NoLeap, "1y 10d", Some(375)),
        (Calendar::NoLeap, "0002-00-01_00:00:00", Some(731)),
        (Calendar::NoLeap, "P2Y", Some(730)),
        (Calendar::NoLeap, "1 month", None),
        (Calendar::Day360, "P1Y6M", Some(540)),
        (Calendar::Day360, "0.5 yr", Some(180)),
        (Calendar::Gregorian, "4 years", None),
        (Calendar::Julian, "0001-00-00_00:00:00", None),
    ] {
        let expected = days.map(|days| Interval::DAY * days).ok_or(Error::NoFixedLength);
        assert_eq!(calendar.parse_duration(text), expected, "{text}");
    }
}
