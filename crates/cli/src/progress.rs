//! Training's progress on standard error: a bar on a terminal, and an occasional line anywhere else.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use seamline_trainer::{History, Observer, Progress};

use crate::output;

const BETWEEN_FRAMES: Duration = Duration::from_millis(100);
const BETWEEN_LINES: Duration = Duration::from_secs(5);
/// The positions of the bar, from empty to full.
const RESOLUTION: u64 = 1000;

/// Shows progress until it is dropped.
pub struct Meter {
    bar: ProgressBar,
    /// What is given the lines where there is no bar.
    print: Box<dyn Fn(String) + Send>,
    time_limit: Option<Duration>,
    started: Instant,
    interval: Duration,
    /// When progress was last shown.
    shown: Instant,
    phase: Phase,
}

/// The phase under way, and how things stood at its first step.
struct Phase {
    name: String,
    step: usize,
    done: f64,
    time: Instant,
}

impl Meter {
    /// Shows progress on standard error.
    pub fn new(time_limit: Option<Duration>) -> Self {
        let bar = ProgressBar::no_length().with_style(style("{spinner} {elapsed} {wide_msg}")).with_message("starting");
        let interval = if bar.is_hidden() {
            BETWEEN_LINES
        } else {
            // One step of a second-order optimizer can take seconds.
            bar.enable_steady_tick(BETWEEN_FRAMES);
            BETWEEN_FRAMES
        };
        Self::start(bar, Box::new(output::note), time_limit, interval)
    }

    /// Gives a line to `print` as often as a bar would be drawn, and shows nothing itself.
    pub fn printing_with(time_limit: Option<Duration>, print: impl Fn(String) + Send + 'static) -> Self {
        Self::start(ProgressBar::hidden(), Box::new(print), time_limit, BETWEEN_FRAMES)
    }

    fn start(
        bar: ProgressBar,
        print: Box<dyn Fn(String) + Send>,
        time_limit: Option<Duration>,
        interval: Duration,
    ) -> Self {
        let now = Instant::now();
        let phase = Phase { name: String::new(), step: 0, done: 0.0, time: now };
        Self { bar, print, time_limit, started: now, interval, shown: now, phase }
    }

    fn show(&self, Progress { phase, step, steps, done, loss, history }: Progress, now: Instant) {
        let elapsed = now - self.started;
        let left = self.time_left(step, steps, done, now);
        let of = steps.map_or(String::new(), |steps| format!("/{steps}"));
        let bound = if steps.is_some() { "" } else { "up to " };
        let ending = left.map_or(String::new(), |left| format!(", {bound}{} left", HumanDuration(left)));
        let line = match phase {
            "cells" | "series" if loss.is_nan() => {
                format!("{phase}: step {step}, no estimate of the error yet{ending}")
            }
            "cells" | "series" => format!("{phase}: step {step}, estimated error {loss:.1e}{ending}"),
            _ => format!("{phase}: step {step}{of}, loss {loss:.2e}{ending}{}", by_kind(history)),
        };
        if self.bar.is_hidden() {
            return (self.print)(format!("[{} s] {line}", elapsed.as_secs()));
        }
        if let Some(left) = left {
            if self.bar.length().is_none() {
                self.bar.set_length(RESOLUTION);
                self.bar.set_style(style("{bar:16} {elapsed} {wide_msg}"));
            }
            self.bar.set_position((RESOLUTION as f64 * elapsed.div_duration_f64(elapsed.saturating_add(left))) as u64);
        }
        self.bar.set_message(line);
    }

    /// Until the time limit, or the end of the work at the pace so far, whichever comes first.
    fn time_left(&self, step: usize, steps: Option<usize>, done: f64, now: Instant) -> Option<Duration> {
        // On a phase's first step this is not finite, and so gives no duration.
        let pace = (now - self.phase.time).as_secs_f64() / (step - self.phase.step) as f64;
        let by_share = (now - self.phase.time).as_secs_f64() * (1.0 - done) / (done - self.phase.done);
        let seconds = steps.map_or(by_share, |all| pace * all.saturating_sub(step) as f64);
        let by_steps = Duration::try_from_secs_f64(seconds).ok();
        let by_limit = self.time_limit.map(|limit| limit.saturating_sub(now - self.started));
        by_steps.into_iter().chain(by_limit).min()
    }
}

impl Observer for Meter {
    fn progress(&mut self, progress: Progress) {
        let now = Instant::now();
        if progress.phase != self.phase.name {
            self.phase = Phase { name: progress.phase.to_owned(), step: progress.step, done: progress.done, time: now };
        }
        if now - self.shown >= self.interval {
            self.shown = now;
            self.show(progress, now);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The losses of the latest record, summed over the subdomains, such as ` (equation 1e-4, boundary 2e-6)`.
fn by_kind(history: &History) -> String {
    let Some(record) = history.records.last() else { return String::new() };
    let mut sums: Vec<(&str, f64)> = Vec::new();
    for (kind, &loss) in history.terms.iter().filter_map(|term| term.split(' ').next()).zip(&record.losses) {
        match sums.last_mut() {
            Some((last, sum)) if *last == kind => *sum += loss,
            _ => sums.push((kind, loss)),
        }
    }
    format!(" ({})", Vec::from_iter(sums.iter().map(|(kind, sum)| format!("{kind} {sum:.0e}"))).join(", "))
}

fn style(template: &'static str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are constants")
}
