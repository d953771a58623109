use std::ops::Range;

use crate::{Error, Origin, Result};

/// How far a span may reach outside its clip, since logs round their times.
const TOLERANCE_SECONDS: f64 = 0.05;

/// When a machine ran during one clip, in seconds from its start. The default is never.
#[derive(Debug, Clone, Default)]
pub struct Activity {
    spans: Vec<Range<f64>>,
    /// The latest time that must lie in the clip, and where it came from, to name it if it does not.
    latest: (f64, Origin),
}

impl PartialEq for Activity {
    fn eq(&self, other: &Self) -> bool {
        self.spans == other.spans
    }
}

impl Activity {
    /// Sorts and merges `spans`. Reversed, negative and non-finite ones are errors.
    pub fn new(spans: impl IntoIterator<Item = Range<f64>>) -> Result<Self> {
        let spans: Vec<_> = spans.into_iter().collect();
        if let Some(&Range { start, end }) = spans.iter().find(|span| !span.end.is_finite()) {
            return Err(Error::InvalidSpan { origin: Origin::Memory, start, end });
        }
        Self::from_rows(spans.into_iter().map(|span| (span, Origin::Memory)))
    }

    /// Like [`Activity::new`], but a span may never end.
    pub(super) fn from_rows(rows: impl IntoIterator<Item = (Range<f64>, Origin)>) -> Result<Self> {
        let mut checked = Vec::new();
        for (Range { start, end }, origin) in rows {
            if !start.is_finite() || start < -TOLERANCE_SECONDS {
                return Err(Error::InvalidSpan { origin, start, end });
            }
            if end < start {
                return Err(Error::ReversedSpan { origin, start, end });
            }
            checked.push((start.max(0.0)..end, origin));
        }
        Ok(Self::merged(checked))
    }

    pub(super) fn merged(mut rows: Vec<(Range<f64>, Origin)>) -> Self {
        rows.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
        let mut activity = Self::default();
        for (span, origin) in rows {
            activity.append(span, origin);
        }
        activity
    }

    /// The `seconds` from `from` on, counted from there.
    pub(super) fn excerpt(&self, from: f64, seconds: f64) -> Self {
        let later = &self.spans[self.spans.partition_point(|span| span.end <= from)..];
        let time = |time: f64| whole_microseconds(time - from).clamp(0.0, seconds);
        let spans = later.iter().map(|span| time(span.start)..time(span.end)).take_while(|span| span.start < seconds);
        // Nothing is left to check against the clip, even if its length was not known.
        Self { spans: Self::merged(spans.map(|span| (span, Origin::Memory)).collect()).spans, ..Self::default() }
    }

    pub(super) fn is_open(&self) -> bool {
        self.spans.last().is_some_and(|span| span.end.is_infinite())
    }

    /// Gives a span that never ends the end of its clip.
    pub(super) fn ending_with(&self, clip_seconds: f64) -> Self {
        let mut ended = self.clone();
        if let Some(open) = ended.spans.pop_if(|span| span.end.is_infinite()) {
            ended.spans.extend(Some(open.start..clip_seconds).filter(|span| !span.is_empty()));
        }
        ended
    }

    /// The inverse of [`frames`](Self::frames). Spans change half-way between frames and stay within the clip.
    pub fn from_frames(active: &[bool], frame_seconds: f64, clip_seconds: f64) -> Self {
        let time = |frame: f64| whole_microseconds(frame * frame_seconds);
        let mut activity = Self::default();
        for frame in (0..active.len()).filter(|&frame| active[frame]) {
            let centre = frame as f64;
            let reach = if frame + 1 == active.len() { 1.0 } else { 0.5 };
            // The last frame may lie on the very end of the clip, and a span excludes its end.
            let end = time(centre + reach).min(clip_seconds).max(time(centre) + 1e-6);
            activity.append(time(centre - 0.5).max(0.0)..end, Origin::Memory);
        }
        activity
    }

    /// Adds a span that starts no earlier than any other.
    fn append(&mut self, span: Range<f64>, origin: Origin) {
        let latest = if span.end.is_finite() { span.end } else { span.start };
        match self.spans.last_mut() {
            _ if span.is_empty() => return,
            Some(last) if span.end <= last.end => return,
            Some(last) if span.start <= last.end => last.end = span.end,
            _ => self.spans.push(span),
        }
        self.latest = (latest, origin);
    }

    /// The spans in order. None is empty, and no two touch.
    ///
    /// The last ends at infinity if a log leaves it open and the clip is no readable audio file.
    pub fn spans(&self) -> &[Range<f64>] {
        &self.spans
    }

    /// Checks that the spans fit a clip of `clip_seconds`, give or take 50 ms.
    pub fn check_within(&self, clip_seconds: f64) -> Result<()> {
        let (end, origin) = &self.latest;
        if *end > clip_seconds + TOLERANCE_SECONDS {
            return Err(Error::SpanOutsideClip { origin: origin.clone(), end: *end, clip_seconds });
        }
        Ok(())
    }

    /// Whether `seconds` lies in a span. A span includes its start and excludes its end.
    pub fn is_active(&self, seconds: f64) -> bool {
        let index = self.spans.partition_point(|span| span.end <= seconds);
        self.spans.get(index).is_some_and(|span| span.contains(&seconds))
    }

    /// For each of `count` frames, whether its time `t * frame_seconds` is active.
    pub fn frames(&self, count: usize, frame_seconds: f64) -> Vec<bool> {
        // Rounding in the product must not put a frame before a boundary that it lies on.
        const NUDGE_SECONDS: f64 = 1e-9;
        (0..count).map(|frame| self.is_active(frame as f64 * frame_seconds + NUDGE_SECONDS)).collect()
    }
}

/// Keeps a written log short, and drops the rounding errors of a difference.
fn whole_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}
