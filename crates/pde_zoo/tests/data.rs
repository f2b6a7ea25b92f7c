//! Tables of `data` and `reference`: their units, their noise and their gaps.

use std::fs;

use seamline_pde_zoo::{Observations, Problem, Reference, Source};

/// A problem with the fields `u` and `v` and a table of data, which has the given keys beside it.
fn with_table(table: &str, keys: &str) -> Source {
    let text = format!(
        "time: [0, 600]\nfields: [u, v]\nparameters: {{spread: 0.25}}\nequations: [u_t = v, v_t = -u]\n\
         data: {{table: {table:?}, {keys}}}"
    );
    Source::from_text("data.yaml", &text, "")
}

fn read(table: &str, keys: &str) -> Observations {
    with_table(table, keys).load().unwrap().subdomains[0].data[0].clone()
}

#[track_caller]
fn assert_refused(table: &str, keys: &str, phrase: &str) {
    let message = with_table(table, keys).load().map(drop).unwrap_err().to_string();
    assert!(message.contains(phrase), "{message}");
}

#[test]
fn a_unit_that_is_not_plain_si_is_refused_until_it_is_explained() {
    let tables = ["t (min),u [°C]\n2,20", "t/min;u/°C\n2;20", "t,u\nmin,°C\n2,20", "t u\n# (min) (°C)\n2 20"];
    for table in tables {
        assert_refused(table, "", "the column `t` is in `min`");
        assert_refused(table, "units: {min: 60}", "units: {\"°C\": size}");
        let observations = read(table, "units: {min: 60, °C: {offset: 273.15}}");
        assert_eq!(observations.points.row(0), [120.0]);
        assert_eq!(observations.values[0], Some(vec![20.0 + 273.15]));
    }
    assert_refused("t,u\n2,20", "units: {min: 60}", "no column that is read of the table `data.0` is in `min`");
    assert_eq!(read("t (s),u (m)\n2,3", "units: {m: 1000}").values[0], Some(vec![3000.0]));
}

#[test]
fn a_reference_table_has_units_too() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("known.csv"), "x (mm),u\n500,1").unwrap();
    let source = Source::from_text("rod", "extends: robin\nreference: {file: known.csv}", folder.path());
    assert!(source.load().map(drop).unwrap_err().to_string().contains("`x` is in `mm`"));
    let problem = source.set("reference.units.mm=1e-3").load().unwrap();
    assert!(matches!(&problem.reference, Some(Reference::Table { points, .. }) if points.row(0) == [0.5]));
}

#[test]
fn noise_is_a_number_a_column_or_either_by_field() {
    let table = "t,u,v,sigma\n1,2,3,0.5\n2,3,4,0.75";
    let column = Some(vec![0.5, 0.75]);
    let constant = Some(vec![0.25; 2]);
    assert_eq!(read(table, "noise: sigma").noise, [column.clone(), column.clone()]);
    assert_eq!(read(table, "noise: 0.25").noise, [constant.clone(), constant.clone()]);
    assert_eq!(read(table, "noise: {u: spread, v: sigma}").noise, [constant, column.clone()]);
    assert_eq!(read(table, "noise: {v: sigma}").noise, [None, column]);
    assert_eq!(read(table, "noise: unknown").noise, [None, None]);

    assert_refused(table, "noise: sigam", "no column `sigam`");
    assert_refused(table, "noise: 0", "a number above 0");
    assert_refused("t,u\n1,2", "noise: {v: 1}", "no readings of `v`");
    assert_refused("t,u,sd\n1,2,1\n1,2,0", "noise: sd", "row 3: expected a noise above 0 for `u`, found 0.0");
    assert_refused("t,u,sd\n1,2,", "noise: sd", "row 2: expected a noise above 0 for `u`, found none");
}

#[test]
fn noise_is_scaled_with_its_unit_and_never_shifted() {
    let units = "units: {F: {scale: 0.5, offset: 255}}";
    for (heading, expected) in [("sd", 2.0), ("sd (F)", 2.0), ("sd (K)", 4.0)] {
        let observations = read(&format!("t,u (F),{heading}\n1,10,4"), &format!("noise: {heading}, {units}"));
        assert_eq!(observations.noise[0], Some(vec![expected]), "{heading}");
    }
}

#[test]
fn a_column_of_uncertainties_is_never_ignored_in_silence() {
    for heading in ["sigma", "Std. Dev. (K)", "u_err", "σ_u", "+/-", "uncertainty/K", "std(u)"] {
        let table = format!("t,u,{heading}\n1,2,3");
        assert_refused(&table, "", "looks like an uncertainty");
        assert_eq!(read(&table, &format!("noise: {heading:?}")).noise[0], Some(vec![3.0]), "{heading}");
    }
    for heading in ["sigma_xx", "error code", "sensor"] {
        assert_eq!(read(&format!("t,u,{heading}\n1,2,3"), "").noise, [None, None]);
    }
}

#[test]
fn a_run_folder_keeps_the_meaning_that_it_was_solved_with() {
    let problem = with_table("t (min),u,sigma\n2,20,1", "").saved().load().unwrap();
    assert_eq!(problem.subdomains[0].data[0].points.row(0), [2.0]);
}

#[test]
fn blank_readings_are_skipped_and_counted() {
    let table = "t,u,v,sd\n1,10,11,1\n2,,21,2\n3,NaN,NA,\n4,40,#N/A,4\n5,50,51,5";
    let problem: Problem = with_table(table, "noise: sd").load().unwrap();
    let readings = |field: usize| {
        let mut found = Vec::new();
        for set in &problem.subdomains[0].data {
            let Some((values, noise)) = set.values[field].as_ref().zip(set.noise[field].as_ref()) else { continue };
            found.extend((0..values.len()).map(|row| [set.points.row(row)[0], values[row], noise[row]]));
        }
        found
    };
    assert_eq!(readings(0), [[1.0, 10.0, 1.0], [5.0, 50.0, 5.0], [4.0, 40.0, 4.0]]);
    assert_eq!(readings(1), [[1.0, 11.0, 1.0], [5.0, 51.0, 5.0], [2.0, 21.0, 2.0]]);
    assert_eq!(problem.warnings, ["the table `data.0`: skipped 4 of 10 readings as blank or NaN, the first in row 3"]);

    assert_refused("t,u\n1,NaN", "", "all its readings are blank or NaN");
    assert_refused("t,u\n1,2\n,3", "", "row 3, column `t`: expected a number, found an empty cell");
    assert_refused("t,u\n1,2\n2,broken", "", "row 3, column `u`: expected a finite number, found `broken`");
}
