//! The look that all figures share.

use kuva::backend::svg::SvgBackend;
use kuva::prelude::{Figure, Layout, LinePlot, Plot};

// Okabe and Ito's colours, which stay apart under colour blindness.
pub(super) const BLUE: &str = "#0072b2";
pub(super) const ORANGE: &str = "#e69f00";
pub(super) const GREEN: &str = "#009e73";
pub(super) const RED: &str = "#d55e00";
pub(super) const GREY: &str = "#999999";
pub(super) const BLACK: &str = "#000000";

pub(super) fn line(points: impl IntoIterator<Item = (f64, f64)>, colour: &str) -> LinePlot {
    LinePlot::new()
        .with_data(points)
        .with_color(colour)
        .with_stroke_width(1.8)
}

/// `count` + 1 evenly spaced points across a range.
pub(super) fn grid((from, to): (f64, f64), count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |i| from + (to - from) * f64::from(i) / f64::from(count))
}

/// One pair of axes.
pub(super) struct Panel {
    plots: Vec<Plot>,
    layout: Layout,
}

impl Panel {
    pub(super) fn new(title: &str, (x, y): (&str, &str), plots: Vec<Plot>) -> Self {
        let layout = Layout::auto_from_plots(&plots)
            .with_title(title)
            .with_title_size(15);
        Self {
            layout: layout.with_x_label(x).with_y_label(y),
            plots,
        }
    }

    pub(super) fn x_range(self, (min, max): (f64, f64)) -> Self {
        Self {
            layout: self.layout.with_x_axis_min(min).with_x_axis_max(max),
            ..self
        }
    }

    pub(super) fn x_ticks(self, step: f64) -> Self {
        Self {
            layout: self.layout.with_x_tick_step(step),
            ..self
        }
    }

    pub(super) fn y_range(self, (min, max): (f64, f64)) -> Self {
        Self {
            layout: self.layout.with_y_axis_min(min).with_y_axis_max(max),
            ..self
        }
    }
}

/// The panels in rows of `columns`, across the width of a page, with one legend.
pub(super) fn figure(columns: usize, panel_height: f64, panels: Vec<Panel>) -> String {
    let figure = Figure::new(panels.len().div_ceil(columns), columns);
    let (plots, layouts) = panels
        .into_iter()
        .map(|panel| (panel.plots, panel.layout))
        .unzip();
    let figure = figure
        .with_plots(plots)
        .with_layouts(layouts)
        .with_shared_legend();
    SvgBackend::new().render_scene(
        &figure
            .with_cell_size(960.0 / columns as f64, panel_height)
            .render(),
    )
}
