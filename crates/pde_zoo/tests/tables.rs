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
        ("x,z\n1,2\n", "expected a header with the columns `x`, `y`, found `x`, `z`"),
        ("", "expected a header with the columns `x`, `y`, found nothing"),
    ];
    for (text, expected) in faults {
        let message = read(text.as_bytes(), &["x", "y"]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?} gave {message}");
    }
}
