//! Tables as spreadsheets, scripts and COMSOL save them.

use seamline_pde_zoo::table::{Table, TableError};

fn read(bytes: &[u8], names: &[&str]) -> Result<Vec<Vec<f64>>, TableError> {
    let mut table = Table::new(bytes, names, &[])?;
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        rows.push(row.to_vec());
    }
    Ok(rows)
}

#[test]
fn every_dialect_gives_the_same_numbers() {
    let dialects = [
        "x,y\n0.5,-2\n1.125,3e-2\n",
        "\u{feff}x,y\r\n0.5,-2\r\n1.125,3e-2",
        "x,y\r0.5,-2\r1.125,3e-2\r",
        "Y (m);note;X [m]\n-2;a, b;0,5\n;;\n\n0,03;;1,125\n",
        "x\ty\n0,5\t\u{2212}2\n1,125\t3E-2\n",
        "  x   y\n  0.5 \t-2\n# a remark\n+1.125  .03\n",
        "Values of x and y\nmeasured in 2024\n\n\"x\", y ,\n\"0.5\", -2 ,\n1.125,0.03,\n",
        "\"x\",\"y\"\r\n\"0,5\",\"-2\"\r\n\"1,125\",\"0,03\"\r\n",
        "% Nodes: 2\n% Description: x y\n% X   u (N / m) @ Re=1   Y\n0.5  NaN  -2\n1.125  7  0.03\n",
        "x/m,y / (m)\n5.0D-01,-2\n1.125,3.0d-2\n",
        "x / m   y/m\n0.5 -2\n1.125 0.03\n",
        "x;y;note\n[m];m;\n0,5;-2\n1,125;0,03\n",
        "x p y\n(m) (N / m^2) (m)\n0.5 1 -2\n1.125 1 0.03\n",
        "x,x/L,y\n0.5,7,-2\n1.125,7,0.03\n",
        "\"x\" \"y\"\n\"1\" 0.5 -2\n\"2\" 1.125 0.03\n",
        "\"\",\"x\",\"y\"\n\"1\",0.5,-2\n\"2\",1.125,0.03\n",
        "x\ty\nfirst\t0.5\t-2\nsecond\t1.125\t0.03\n",
    ];
    let utf16 = "\u{feff}x\ty\r\n0.5\t-2\r\n1.125\t0.03".encode_utf16().flat_map(u16::to_le_bytes);
    let files = dialects.map(|text| text.as_bytes().to_vec());
    for file in files.into_iter().chain([utf16.collect()]) {
        let (rows, text) = (read(&file, &["x", "y"]), String::from_utf8_lossy(&file));
        assert_eq!(rows.expect(&text), [[0.5, -2.0], [1.125, 0.03]], "{text}");
    }
}

#[test]
fn a_lone_column_needs_no_separator() {
    assert_eq!(read(b"X (m)\n0,5\n2\n", &["x"]).unwrap(), [[0.5], [2.0]]);
}

#[test]
fn letter_case_tells_two_columns_apart() {
    assert_eq!(read(b"T,t\n300,1\n", &["t", "T"]).unwrap(), [[1.0, 300.0]]);
    assert!(!Table::new(&b"t\n1\n"[..], &["t"], &["T"]).unwrap().has("T"));
    assert_eq!(read(b"T,Time (s)\n300,1\n", &["t"]).unwrap(), [[1.0]]);
}

#[test]
fn rows_past_the_buffered_head_are_read_and_counted() {
    let rows: String = (0..50_000).map(|index| format!("{index},0.25\r\n")).collect();
    let text = format!("x,y\r\n{rows}");
    let read_back = read(text.as_bytes(), &["x", "y"]).unwrap();
    assert!(read_back.into_iter().eq((0..50_000).map(|index| [f64::from(index), 0.25])));
    let error = read(format!("{text}1,?").as_bytes(), &["x", "y"]).unwrap_err();
    assert!(error.to_string().starts_with("row 50002, column `y`"), "{error}");
}

#[test]
fn faults_are_named_by_row_and_column() {
    let faults = [
        ("title\r\nx,y\r\n\r\n1,\r\n", "row 4, column `y`: expected a number, found an empty cell"),
        ("x,y\n1,2\n#N/A,3", "row 3, column `x`: expected a finite number, found `#N/A`"),
        ("x,y\n1,inf\n", "row 2, column `y`: expected a finite number, found `inf`"),
        ("x,y\n\"1,234\",0.5\n", "row 2, column `x`: `1,234` is ambiguous"),
        ("x;y\n1.234;0,5\n", "row 2, column `x`: `1.234` is ambiguous"),
        ("x,y\n0,5,1,5\n", "row 2: expected 2 cells, as in the header, found 4"),
        ("id x y\n1 2\n", "row 2: expected 3 cells, as in the header, found 2"),
        ("x (m),x (mm),y\n", "row 1: both `x (m)` and `x (mm)` could be the column `x`"),
        ("x y\n1 2 3\n2 3 4\n", "row 2: expected 2 cells, as in the header, found 3"),
        ("x (mm),y\n1,2\n", "the column `x` is in `mm`"),
        ("x/H,y\n1,2\n", "the column `x` is in `H`"),
        ("x,y\n# m, cm\n1,2\n", "the column `y` is in `cm`"),
        ("% Length unit: mm\n% x y\n1 2\n", "the column `x` is in `mm`"),
        ("x (m),y\nmm,m\n1,2\n", "row 2: the column `x` is in both `m` and `mm`"),
        ("x,y\nm,m\n1,?\n", "row 3, column `y`"),
        ("x,z\n1,2\n", "expected a header with the columns `x`, `y`, found `x`, `z`"),
        ("", "expected a header with the columns `x`, `y`, found nothing"),
    ];
    for (text, expected) in faults {
        let message = read(text.as_bytes(), &["x", "y"]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?} gave {message}");
    }
}

#[test]
fn only_products_of_coherent_si_units_are_plain() {
    let is_plain = |unit: &str| Table::new(format!("x;u{unit}\n1;2").as_bytes(), &["x"], &["u"]).is_ok();
    for unit in [" (K)", " [W/(m^2*K)]", " (kg m-3)", "/Pa.s", " (m/s²)", " (1)", " (-)", " (1/s)", "(x)", " (C/m**2)"]
    {
        assert!(is_plain(unit), "{unit}");
    }
    for unit in [" (degC)", " (C)", " (kPa)", " (mm/s)", " (g)", " (10^-3 m)", " (1e3 K)", " (%)", "(x) [mm]", "/U0"] {
        assert!(!is_plain(unit), "{unit}");
    }
}

#[test]
fn a_column_for_each_time_gives_a_row_for_each() {
    let exports = [
        "% Length unit: m\n% x   T (K) @ t=0  c @ t=0  T (K) @ t=0.5  c @ t=0.5\n1  300  7  310  8\n2  320  9  330  6\n",
        "% x,T (K) @ t=0 s,T (K) @ t=0.5 s,c @ t=0 s,c @ t=0.5 s\n1,300,310,7,8\n2,320,330,9,6\n",
    ];
    for export in exports {
        let mut table = Table::new(export.as_bytes(), &["x", "t"], &["T", "c"]).unwrap();
        for row in [[1.0, 0.0, 300.0, 7.0], [1.0, 0.5, 310.0, 8.0], [2.0, 0.0, 320.0, 9.0], [2.0, 0.5, 330.0, 6.0]] {
            assert_eq!(table.next_row().unwrap(), Some(&row[..]));
        }
        assert_eq!(table.next_row().unwrap(), None);
    }
    let fault = |header: &str| Table::new(header.as_bytes(), &["x", "t"], &["T", "c"]).err().unwrap().to_string();
    assert!(fault("x,T @ t=0,T @ t=1,c @ t=0\n").contains("`c` has no column for the time 1"));
    assert!(fault("x,T @ t=0 min,T @ t=1 min\n").contains("`t` is in `min`"));
}
