use std::ops::Range;

use crate::{Error, Origin, Result};

/// How far a span may reach outside its clip, since logs round their times.
const TOLERANCE_SECONDS: f64 = 0.05;

/// When a machine ran during one clip, in seconds from its start. The default is never.
#[derive(Debug, Clone, Default)]
pub struct Activity {
    spans: Vec<Range<f64>>,
    /// Where the latest end came from, to name it if the clip proves shorter.
    latest_end: Origin,
}

impl PartialEq for Activity {
    fn eq(&self, other: &Self) -> bool {
        self.spans == other.spans
    }
}

impl Activity {
    /// Sorts and merges `spans`. Reversed, negative and non-finite ones are errors.
    pub fn new(spans: impl IntoIterator<Item = Range<f64>>) -> Result<Self> {
        Self::from_rows(spans.into_iter().map(|span| (span, Origin::Memory)))
    }

    pub(super) fn from_rows(rows: impl IntoIterator<Item = (Range<f64>, Origin)>) -> Result<Self> {
        let mut checked = Vec::new();
        for (Range { start, end }, origin) in rows {
            if !(start.is_finite() && end.is_finite()) || start < -TOLERANCE_SECONDS {
                return Err(Error::InvalidSpan { origin, start, end });
            }
            if end < start {
                return Err(Error::ReversedSpan { origin, start, end });
            }
            checked.push((start.max(0.0)..end, origin));
        }
        checked.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
        let mut activity = Self::default();
        for (span, origin) in checked {
            activity.append(span, origin);
        }
        Ok(activity)
    }

    /// The inverse of [`frames`](Self::frames). Spans change half-way between frames and stay within the clip.
    pub fn from_frames(active: &[bool], frame_seconds: f64, clip_seconds: f64) -> Self {
        // Whole microseconds keep a written log short.
        let time = |frame: f64| (frame * frame_seconds * 1e6).round() / 1e6;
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
        match self.spans.last_mut() {
            _ if span.is_empty() => return,
            Some(last) if span.end <= last.end => return,
            Some(last) if span.start <= last.end => last.end = span.end,
            _ => self.spans.push(span),
        }
        self.latest_end = origin;
    }

    /// The spans in order. None is empty, and no two touch.
    pub fn spans(&self) -> &[Range<f64>] {
        &self.spans
    }

    /// Checks that the spans fit a clip of `clip_seconds`, give or take 50 ms.
    pub fn check_within(&self, clip_seconds: f64) -> Result<()> {
        match self.spans.last() {
            Some(&Range { end, .. }) if end > clip_seconds + TOLERANCE_SECONDS => {
                Err(Error::SpanOutsideClip { origin: self.latest_end.clone(), end, clip_seconds })
            }
            _ => Ok(()),
        }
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
