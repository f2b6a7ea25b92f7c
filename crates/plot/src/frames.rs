//! Panels that follow sliders.

use crate::Panel;

/// A control with a few labelled positions. It moves all the [`Frames`] of a page that have a slider of its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slider {
    pub(crate) name: String,
    pub(crate) labels: Vec<String>,
    pub(crate) start: usize,
}

impl Slider {
    /// A slider that stands at first at the label with the index `start`.
    ///
    /// # Panics
    /// If there is no such label.
    pub fn new(name: impl Into<String>, labels: Vec<String>, start: usize) -> Self {
        assert!(start < labels.len(), "a slider starts at one of its labels");
        Self { name: name.into(), labels, start }
    }

    /// The label of each position.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }
}

/// One place in a figure, with a panel for each setting of some sliders.
#[derive(Clone, Debug, PartialEq)]
pub struct Frames {
    pub(crate) sliders: Vec<Slider>,
    pub(crate) panels: Vec<Panel>,
}

impl Frames {
    /// The panels are in the order in which the last slider moves fastest.
    ///
    /// # Panics
    /// Without one panel for each setting.
    pub fn new(sliders: Vec<Slider>, panels: Vec<Panel>) -> Self {
        let settings: usize = sliders.iter().map(|slider| slider.labels.len()).product();
        assert_eq!(panels.len(), settings, "there is a panel for each setting of the sliders");
        Self { sliders, panels }
    }

    /// A panel that no slider moves.
    pub fn still(panel: impl Into<Panel>) -> Self {
        Self::new(Vec::new(), vec![panel.into()])
    }

    /// Whether a slider moves it.
    pub fn follows(&self, slider: &Slider) -> bool {
        self.sliders.contains(slider)
    }

    /// The panel that is shown with one slider `moved` to a position, if any, and the others at their starts.
    pub fn panel(&self, moved: Option<(&Slider, usize)>) -> &Panel {
        let position = |slider: &Slider| moved.filter(|(own, _)| *own == slider).map_or(slider.start, |(_, to)| to);
        &self.panels[self.sliders.iter().fold(0, |index, slider| index * slider.labels.len() + position(slider))]
    }
}
