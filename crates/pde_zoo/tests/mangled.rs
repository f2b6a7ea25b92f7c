//! Mangled input is read or refused, and never makes a reader panic or hang.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_pde_zoo::table::Table;
use seamline_pde_zoo::{Source, builtins};
use serde_json::Value;

/// Between them, these have every key of time and inference.
const SEEDS: [&str; 3] = [
    "\
coordinates: [x]
time: {t: [0, 1]}
fields: [u, k]
unknowns: {C: {start: 2, min: 0, max: 9}, D: 1}
subdomains: {a: {shape: {box: {x: [0, 1]}}, parameters: {s: 1}}, b: {shape: {box: {x: [1, 2]}}, parameters: {s: 2}}}
periodic: [x]
equations: [u_t = div(s*k*grad(u)) + C]
initial: {u: sin(pi*x)}
points: [{at: [0.5, 1], condition: k = 1}]
data: [{table: \"x,t,u\\n0.5,1,2\\n1.5,0,1\"}]
interfaces: {jumps: [{between: [a, b], value: {u: D*dn(u)}, flux: {u: 1}}]}
sampling: {sequence: sobol, interior: {grid: [4, 4], blocks: {t: 2}}}
training: {weights: {initial: 2, data: 3}}
",
    "\
time: [0, 2]
equations: [u_tt + u = 0]
initial: [u = 1, u_t = 0]
split: {t: 4}
reference: {exact: {u: cos(t)}}
",
    "\
coordinates: [x, y, t]
time: {t: [0, 1]}
domain: {box: {x: [0, 1], y: [0, 1]}}
periodic: [y, t]
split: {x: 2}
equations: [u_t = lap(u)]
boundary: [{where: x == 0 and t < 0.5, condition: {u: 1}}, {condition: u = 0}]
",
];

fn files() -> Vec<String> {
    let chosen = ["neumann-hole", "robin", "paper/helmholtz2d", "paper/poisson3d", "paper/sine-gordon3d"];
    let builtins = builtins().iter().filter(|builtin| chosen.contains(&builtin.name()));
    builtins.map(|builtin| builtin.text()).chain(SEEDS.map(str::to_owned)).collect()
}

/// Replaces a few short stretches by some of the pieces.
fn mangle<T: Clone>(mut text: Vec<T>, pieces: &[Vec<T>], rng: &mut ChaCha8Rng) -> Vec<T> {
    for _ in 0..rng.random_range(1..4) {
        let start = rng.random_range(0..text.len());
        let end = text.len().min(start + rng.random_range(0..4));
        text.splice(start..end, pieces.choose(rng).unwrap().clone());
    }
    text
}

/// Says whether the text loads. If it does, so must the problem's own text and its specification.
fn loads(text: &str) -> bool {
    let outcome = Source::from_text("mangled.yaml", text, "").load();
    match &outcome {
        Ok(problem) => {
            assert_eq!(problem.source().load().unwrap().text, problem.text);
            assert_eq!(problem.specification.compile().expect(text).specification, problem.specification);
        }
        Err(faults) => assert!(faults.to_string().starts_with("error: "), "{text}"),
    }
    outcome.is_ok()
}

#[test]
fn files_with_mangled_text() {
    let pieces = [
        "", "\n", "\r", " ", "\t", "[", "]", "{", "}", "(", ")", ":", ": ", ",", "- ", "\"", "'", "#", "&a ", "*a",
        "!", "|", ">", "?", "---\n", "null", "0", "-1", "1e308", "1e-300", ".nan", "é", "\u{feff}", "\u{2028}", "\0",
        "x", "t", "u", "_t", "rest", "=", "^",
    ];
    let (pieces, files) = (pieces.map(|piece| Vec::from_iter(piece.chars())), files());
    assert!(files.iter().all(|file| loads(file)));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1000 {
        let text = files.choose(&mut rng).unwrap().chars().collect();
        loads(&String::from_iter(mangle(text, &pieces, &mut rng)));
    }
}

/// Every value within a tree, as a JSON pointer.
fn pointers(tree: &Value) -> Vec<String> {
    let entries = tree.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let items = tree.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
    let within =
        |(key, value)| pointers(value).into_iter().chain([String::new()]).map(move |rest| format!("/{key}{rest}"));
    entries.chain(items).flat_map(within).collect()
}

/// Mangled text seldom gets past YAML; a value in the wrong place reaches every check.
#[test]
fn files_with_values_in_the_wrong_places() {
    let trees = Vec::from_iter(files().iter().map(|file| serde_yaml::from_str::<Value>(file).unwrap()));
    let odd: Value = serde_yaml::from_str("[null, [], {}, '', 0, -1, 1e308, -1e308, 1e-320, t, u_t, C, [[]]]").unwrap();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut loaded = 0;
    for _ in 0..600 {
        let mut tree = trees.choose(&mut rng).unwrap().clone();
        let donor = if rng.random() { &odd } else { trees.choose(&mut rng).unwrap() };
        let from = pointers(donor).choose(&mut rng).unwrap().clone();
        let (value, to) = (donor.pointer(&from).unwrap().clone(), pointers(&tree).choose(&mut rng).unwrap().clone());
        // A top-level key moves to the same key, which the tree may have lacked.
        match donor.get(&from[1..]) {
            Some(_) => tree[&from[1..]] = value,
            None => *tree.pointer_mut(&to).unwrap() = value,
        }
        loaded += usize::from(loads(&tree.to_string()));
    }
    assert!((30..570).contains(&loaded), "{loaded} loaded");
}

#[test]
fn mangled_tables() {
    let tables = [
        "x,t,T\r\n0.5,1,300\r\n\"1\",2e-3,-4\r\n",
        "Run 7\n\nX (m);Time [s];T\n0,5;1;2\n;;\n1,25;2;3\n",
        "% Nodes: 2\n% x   t  T (K) @ k=1\n0.5  1  2\n1\t2  3\n",
    ];
    let pieces: [&[u8]; 20] = [
        b"",
        b"\n",
        b"\r",
        b",",
        b";",
        b"\t",
        b" ",
        b"\"",
        b".",
        b"-",
        b"e",
        b"%",
        b"(",
        b"t",
        b"1e999",
        b"nan",
        b"\0",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\xe2\x88",
    ];
    let (pieces, mut rng) = (pieces.map(<[u8]>::to_vec), ChaCha8Rng::seed_from_u64(3));
    let mut rows = 0;
    for _ in 0..3000 {
        let bytes = mangle(tables.choose(&mut rng).unwrap().as_bytes().to_vec(), &pieces, &mut rng);
        let Ok(mut table) = Table::new(&bytes[..], &["x", "t"], &["T"]) else { continue };
        let width = 2 + usize::from(table.has("T"));
        while let Ok(Some(row)) = table.next_row() {
            assert!(row.len() == width && row.iter().all(|value| value.is_finite()), "{bytes:?}");
            rows += 1;
        }
    }
    assert!(rows > 1000, "{rows} rows were read");
}
