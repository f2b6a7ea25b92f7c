//! Panels that follow sliders.

use crate::Panel;

/// A control with a few labelled positions. It moves all the [`Frames`] of a page that have a slider of its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slider {
    pub(crate) name: String,
    pub(crate) labels: Vec<String>,
    pub(crate) start: usize,
    pub(crate) moves_alone: bool,
}

impl Slider {
    /// A slider that stands at first at the label with the index `start`.
    ///
    /// # Panics
    /// If there is no such label.
    pub fn new(name: impl Into<String>, labels: Vec<String>, start: usize) -> Self {
        assert!(start < labels.len(), "a slider starts at one of its labels");
        Self { name: name.into(), labels, start, moves_alone: false }
    }

    /// Of the sliders that move alone, only one is away from its start at a time: moving it puts the others back. So
    /// many sliders need few frames. In a list of sliders they come first.
    #[must_use]
    pub fn moving_alone(self) -> Self {
        Self { moves_alone: true, ..self }
    }

    /// Each setting that some sliders have a frame for, as the position of every slider.
    ///
    /// The last slider moves fastest. Those that move alone count as one, which goes through each of them in turn.
    pub fn settings(sliders: &[Self]) -> Vec<Vec<usize>> {
        let (alone, others) = sliders.split_at(sliders.partition_point(|slider| slider.moves_alone));
        let starts = Vec::from_iter(alone.iter().map(|slider| slider.start));
        let moved = |index: usize, position| [&starts[..index], &[position], &starts[index + 1..]].concat();
        let mut settings = if alone.is_empty() { vec![Vec::new()] } else { Vec::new() };
        for (index, slider) in alone.iter().enumerate() {
            settings.extend((0..slider.labels.len()).map(|position| moved(index, position)));
        }
        for slider in others {
            let longer =
                |setting: Vec<usize>| (0..slider.labels.len()).map(move |last| [&setting[..], &[last]].concat());
            settings = settings.into_iter().flat_map(longer).collect();
        }
        settings
    }

    /// The index of a setting among [`settings`](Self::settings). `page.js` does the same.
    pub(crate) fn index(sliders: &[Self], position: impl Fn(&Self) -> usize) -> usize {
        let mut index = 0;
        let mut passed = 0;
        for slider in sliders {
            if !slider.moves_alone {
                index = index * slider.labels.len() + position(slider);
            } else if passed == 0 || position(slider) != slider.start {
                index = passed + position(slider);
            }
            passed += slider.labels.len();
        }
        index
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
    /// The panels are in the order of [`Slider::settings`].
    ///
    /// # Panics
    /// Without one panel for each setting.
    pub fn new(sliders: Vec<Slider>, panels: Vec<Panel>) -> Self {
        let settings = Slider::settings(&sliders).len();
        assert_eq!(panels.len(), settings, "there is a panel for each setting of the sliders");
        Self { sliders, panels }
    }

    /// Frames that follow more sliders, from a part for each setting of those. The parts have the same sliders.
    ///
    /// # Panics
    /// Without one part for each setting.
    pub fn join(sliders: &[Slider], parts: Vec<Self>) -> Self {
        let sliders = [sliders, &parts[0].sliders].concat();
        Self::new(sliders, parts.into_iter().flat_map(|part| part.panels).collect())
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
        &self.panels[Slider::index(&self.sliders, position)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_finds_its_setting_whether_sliders_move_alone_or_not() {
        let slider = |name: &str, count: usize| Slider::new(name, vec![String::new(); count], 1);
        let together = vec![slider("a", 3), slider("b", 4), slider("t", 2)];
        let alone = vec![slider("a", 3).moving_alone(), slider("b", 4).moving_alone(), slider("t", 2)];
        for (sliders, count) in [(together, 3 * 4 * 2), (alone, (3 + 4) * 2)] {
            let settings = Slider::settings(&sliders);
            assert_eq!(settings.len(), count);
            for setting in &settings {
                let position = |own: &Slider| setting[sliders.iter().position(|other| other == own).unwrap()];
                assert_eq!(&settings[Slider::index(&sliders, position)], setting);
            }
        }
    }
}
