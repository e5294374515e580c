//! A budget's schedule: five cron fields, in UTC.
//!
//! Whole-expression parsers take forms that Karpenter's refuses, such as weekday 7 or `L`, so each field is parsed by
//! itself within Karpenter's bounds.

use croner::CronComponent;

use crate::text::{self, code};

const MINUTES_A_DAY: u64 = 24 * 60;
const MINUTES_A_WEEK: u64 = 7 * MINUTES_A_DAY;

const MACROS: [(&str, &str); 7] = [
    ("@annually", "0 0 1 1 *"),
    ("@yearly", "0 0 1 1 *"),
    ("@monthly", "0 0 1 * *"),
    ("@weekly", "0 0 * * 0"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@hourly", "0 * * * *"),
];

struct Column {
    name: &'static str,
    min: u16,
    max: u16,
    /// The words for the values, from `min` on.
    words: &'static [&'static str],
}

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MINUTE: Column = Column { name: "minute", min: 0, max: 59, words: &[] };
const HOUR: Column = Column { name: "hour", min: 0, max: 23, words: &[] };
const DAY: Column = Column { name: "day of the month", min: 1, max: 31, words: &[] };
const MONTH: Column = Column { name: "month", min: 1, max: 12, words: &MONTHS };
const WEEKDAY: Column =
    Column { name: "weekday", min: 0, max: 6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] };

/// Why a schedule cannot be parsed.
#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    pub help: String,
}

impl Column {
    fn values(&self, written: &str) -> Result<Vec<u16>, Fault> {
        let number =
            |word: &str| match self.words.iter().zip(self.min..).find(|(own, _)| own.eq_ignore_ascii_case(word)) {
                Some((_, number)) => number.to_string(),
                None => word.replace('?', "*"),
            };
        let numeric = |item: &str| {
            let (range, step) = item.split_at(item.find('/').unwrap_or(item.len()));
            range.split('-').map(number).collect::<Vec<_>>().join("-") + step
        };
        let numeric = written.split(',').filter(|item| !item.is_empty()).map(numeric).collect::<Vec<_>>().join(",");
        let mut component = CronComponent::new(self.min, self.max, 0, 0);
        component.set_sloppy_ranges(true);
        let is_plain = numeric.chars().all(|c| c.is_ascii_digit() || "*,-/".contains(c))
            && numeric.split(',').all(|item| !item.starts_with('/'));
        if is_plain && component.parse(&numeric).is_ok() {
            return Ok(component.values());
        }
        let help = match self.words {
            [first, .., last] => format!("`{first}` to `{last}`, or {} to {}", self.min, self.max),
            _ => format!("{} to {}", self.min, self.max),
        };
        Err(Fault {
            cause: format!("{} is not a valid {}", code(written), self.name),
            help: format!(
                "use {help}; a range cannot wrap around, so write it as two ranges with a comma between them"
            ),
        })
    }
}

pub struct Schedule {
    minutes: Vec<u16>,
    hours: Vec<u16>,
    days: Vec<u16>,
    months: Vec<u16>,
    weekdays: Vec<u16>,
    /// Both kinds of day are given, and then one match is enough.
    takes_either_day: bool,
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let text = MACROS.iter().find(|(name, _)| *name == text.trim()).map_or(text, |(_, fields)| fields);
        let fields: Vec<&str> = text.split_whitespace().collect();
        let &[minute, hour, day, month, weekday] = fields.as_slice() else {
            let (cause, help) = match text.contains("TZ=") {
                true => ("it names a time zone".to_owned(), "remove the zone, and give the times in UTC"),
                false => (
                    format!("it needs 5 fields, not {}", fields.len()),
                    "write minute, hour, day, month and weekday, as in `0 9 * * mon-fri`, or a word such as `@daily`",
                ),
            };
            return Err(Fault { cause, help: help.to_owned() });
        };
        let is_any = |field: &str| field.split(',').any(|item| matches!(item, "*" | "?" | "*/1" | "?/1"));
        Ok(Self {
            minutes: MINUTE.values(minute)?,
            hours: HOUR.values(hour)?,
            days: DAY.values(day)?,
            months: MONTH.values(month)?,
            weekdays: WEEKDAY.values(weekday)?,
            takes_either_day: !is_any(day) && !is_any(weekday),
        })
    }

    /// "08:00 UTC from Monday to Friday". `None` unless it fires once a day at most, and every week is alike.
    pub fn in_words(&self) -> Option<String> {
        const NAMES: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
        let (&[minute], &[hour]) = (&self.minutes[..], &self.hours[..]) else { return None };
        let name = |day: u16| NAMES[usize::from(day)];
        let days = match self.weekly()?[..] {
            [] => return None,
            ref all if all.len() == 7 => "every day".to_owned(),
            [first, _, ref more @ .., last] if usize::from(last - first) == more.len() + 2 => {
                format!("from {} to {}", name(first), name(last))
            }
            ref some => format!("on {}", text::list(some.iter().map(|&day| name(day)), "and")),
        };
        Some(format!("{hour:02}:{minute:02} UTC {days}"))
    }

    /// The weekdays on which it fires, when every week is alike.
    fn weekly(&self) -> Option<Vec<u16>> {
        let (all_days, all_weekdays) = (self.days.len() == 31, self.weekdays.len() == 7);
        match self.takes_either_day {
            _ if self.months.len() < 12 => None,
            true => (all_days || all_weekdays).then(|| (0..7).collect()),
            false => all_days.then(|| self.weekdays.clone()),
        }
    }

    /// No fewer than the days of a year on which it fires.
    fn most_days(&self) -> u64 {
        let length = |month: u16| match month {
            2 => 29,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let by_weekday = if self.takes_either_day { 5 * self.weekdays.len() } else { 0 };
        let of_month = |&month: &u16| self.days.iter().filter(|&&day| day <= length(month)).count() + by_weekday;
        self.months.iter().map(of_month).sum::<usize>() as u64
    }
}

/// The times at which a scheduled budget is active.
pub struct Window {
    pub schedule: Schedule,
    pub minutes: u64,
}

/// Whether one of the windows is open at every moment. `None` when that depends on the calendar.
pub fn always_open<'a>(windows: impl IntoIterator<Item = &'a Window>) -> Option<bool> {
    let (mut spans, mut other_days) = (Vec::new(), 0);
    for Window { schedule, minutes } in windows {
        let minutes = (*minutes).min(366 * MINUTES_A_DAY);
        match (schedule.weekly(), schedule.most_days()) {
            // Karpenter takes a date that never comes for one that has just passed.
            (_, 0) => return Some(true),
            (None, days) => other_days += days * (1 + minutes.div_ceil(MINUTES_A_DAY)),
            (Some(weekdays), _) => {
                let hours = weekdays.iter().flat_map(|day| schedule.hours.iter().map(move |hour| day * 24 + hour));
                let starts = hours.flat_map(|hour| schedule.minutes.iter().map(move |minute| hour * 60 + minute));
                spans.extend(starts.map(|start| (u64::from(start), u64::from(start) + minutes)));
            }
        }
    }
    spans.sort_unstable();
    let carried_over = spans.iter().map(|(_, end)| end.saturating_sub(MINUTES_A_WEEK)).max().unwrap_or(0);
    let reach = spans.iter().try_fold(carried_over, |reach, &(start, end)| (start <= reach).then(|| reach.max(end)));
    if reach.is_some_and(|reach| reach >= MINUTES_A_WEEK) {
        return Some(true);
    }
    let days_with_a_gap = if spans.is_empty() { 365 } else { 52 };
    (other_days < days_with_a_gap).then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_only_what_karpenter_takes() {
        for valid in
            ["@midnight", "0 9 * * Mon-FRI", "5/10 */2 ? jan,3 sun-sat", "0 22-23,0-6 1-31/2 * 0", "0 0 * * 1,"]
        {
            assert!(Schedule::parse(valid).is_ok(), "{valid}");
        }
        let weekdays = ["7", "sat-sun", "fri-mon", "1#2", "5L", "monday", "/2", "*/0", "1-2-3"];
        let others =
            ["0 22-6 * * *", "0 0 L * *", "0 0 1W * *", "0 0 0 * *", "0 0 0 * * *", "TZ=UTC 0 0 * * *", "@daily x"];
        for invalid in weekdays.map(|day| format!("0 0 * * {day}")).into_iter().chain(others.map(str::to_owned)) {
            assert!(Schedule::parse(&invalid).is_err(), "{invalid}");
        }
    }

    #[test]
    fn a_weekly_schedule_is_put_in_words() {
        for (written, expected) in [
            ("@daily", Some("00:00 UTC every day")),
            ("30 8 * * mon-fri", Some("08:30 UTC from Monday to Friday")),
            ("0 22 * * 5,1,3", Some("22:00 UTC on Monday, Wednesday and Friday")),
            ("0 8,20 * * *", None),
            ("@monthly", None),
        ] {
            assert_eq!(Schedule::parse(written).unwrap().in_words().as_deref(), expected);
        }
    }

    #[test]
    fn windows_may_cover_the_week_together() {
        let covers = |windows: &[(&str, u64)]| {
            let window =
                |&(text, hours): &(&str, u64)| Window { schedule: Schedule::parse(text).unwrap(), minutes: hours * 60 };
            always_open(&windows.iter().map(window).collect::<Vec<_>>())
        };
        assert_eq!(covers(&[("@daily", 24)]), Some(true));
        assert_eq!(covers(&[("@daily", 23)]), Some(false));
        assert_eq!(covers(&[("0 9 * * mon-fri", 24), ("0 9 * * sat", 48)]), Some(true));
        assert_eq!(covers(&[("0 9 * * mon-fri", 24), ("1 9 * * sat", 48)]), Some(false));
        assert_eq!(covers(&[("0 0 20 12 *", 336)]), Some(false));
        assert_eq!(covers(&[("0 0 30 2 *", 1)]), Some(true));
        assert_eq!(covers(&[("@monthly", 744)]), None);
        assert_eq!(covers(&[]), Some(false));
    }
}
