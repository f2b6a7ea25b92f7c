//! Prints an HTML page with one plot of every kind, drawn from made-up data.

use std::f64::consts::{PI, TAU};

use seamline_plot::{
    Axis, ColourScale, Density, Field, Figure, Grid, GridMismatch, Lines, Page, Points, Series, Table,
};

fn curves() -> Figure {
    let history = |rate: f64| {
        (0..30_000).map(f64::from).map(move |step| {
            let decades = (1.0 + step / 100.0).log10() + rate * (step / 1e4 - 2.0).max(0.0);
            [step, 10f64.powf(0.15 * (step * step).sin() - decades)]
        })
    };
    let convergence = Lines::new("Convergence", Axis::linear("step"), Axis::log("relative error"))
        .series(Series::new("fast", history(6.0)))
        .series(Series::new("slow", history(2.0)))
        .rule("optimizer switch", 2e4);
    let wave = |count: i32| (0..=count).map(move |i| f64::from(i) / f64::from(count)).map(|x| [x, (TAU * x).sin()]);
    let profile = Lines::new("Profile", Axis::linear("x"), Axis::linear("u"))
        .series(Series::new("exact", wave(200)).dashed())
        .series(
            Series::new("coarse, with a gap", wave(12).map(|[x, u]| [x, if x == 0.5 { f64::NAN } else { u }]))
                .markers(),
        );
    let samples = |shift: f64| (0..2000).map(f64::from).map(move |i| (i.sin() * (0.37 * i).cos() + shift).tanh());
    let cosines = Density::new("Density", "cosine", [-1.0, 1.0]).samples("a", samples(-0.3)).samples("b", samples(1.0));
    let disc = (0..20_000).map(f64::from).map(|i| [(2.4 * i).cos(), (2.4 * i).sin()].map(|c| c * (i / 2e4).sqrt()));
    let circle = (0..200).map(|i| TAU * f64::from(i) / 200.0).map(|angle| [angle.cos(), angle.sin()]);
    let points = Points::new("Points").set("interior", disc).set("boundary", circle);
    Figure::new(2).panel(convergence).panel(profile).panel(cosines).panel(points)
}

fn fields() -> Result<Figure, GridMismatch> {
    let square = Grid { x: [-1.0, 1.0], y: [-1.0, 1.0], columns: 150, rows: 150 };
    let field = |title, grid: Grid, map: fn(f64) -> f64| {
        let value =
            |[x, y]: [f64; 2]| if x > 0.0 && y > 0.5 { f64::NAN } else { map((PI * x).sin() * (4.0 * y).cos()) };
        Field::new(title, grid, grid.centres().map(value).collect())
    };
    Ok(Figure::new(3).panels([
        field("Sequential", square, f64::exp)?,
        field("Diverging", square, |u| 1.6e-4 * u)?.scale(ColourScale::Diverging),
        field("Logarithmic", square, |u| 1e-3 * u.abs())?.scale(ColourScale::Logarithmic),
        field("Wide", Grid { x: [-3.0, 3.0], ..square }, f64::exp)?,
        field("Tall, with a title that is rather long for it", Grid { x: [0.0, 0.5], ..square }, f64::exp)?,
        field("All NaN", square, |_| f64::NAN)?,
    ]))
}

fn main() -> Result<(), GridMismatch> {
    let table = Table::new(["Series", "Final error"]).row(["fast", "3.3e-9"]).row(["slow", "3.3e-5"]);
    let mut page = Page::new("Gallery");
    page.paragraph("One plot of every kind. Text such as <script> or a & b stays text.");
    page.heading("Curves and points").table("Table 1. A table.", &table).figure("Figure 1. Two columns.", &curves());
    page.heading("Fields").subheading("With a mask").figure("Figure 2. Three columns.", &fields()?);
    print!("{}", page.to_html());
    Ok(())
}
