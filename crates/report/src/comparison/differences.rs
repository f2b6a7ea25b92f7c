//! The keys in which two problems differ.

use seamline_pde_zoo::{Problem, one_line};
use serde_yaml::Value;

/// Stands for the value of a key that a problem lacks.
const ABSENT: &str = "(not given)";
/// The most characters of a value or of a file's line that are shown.
const MOST_CHARACTERS: usize = 200;

/// A key, by the path that `--set` takes, with its value in each problem.
pub(super) struct Difference {
    pub(super) path: String,
    pub(super) values: [String; 2],
}

/// In the order of the problem file. A file that a key names is compared by its contents.
pub(super) fn differences(problems: [&Problem; 2]) -> Vec<Difference> {
    // The text keeps the forms that the user wrote, such as one table in place of a list, and `--set` goes by those.
    let tree = |problem: &Problem| serde_yaml::from_str(&problem.text).unwrap_or_else(|_| problem.text.as_str().into());
    let mut walk = Walk { problems, found: Vec::new() };
    walk.compare("", problems.map(tree).each_ref());
    walk.found
}

struct Walk<'a> {
    problems: [&'a Problem; 2],
    found: Vec<Difference>,
}

impl Walk<'_> {
    fn compare(&mut self, path: &str, values: [&Value; 2]) {
        let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        let is_map = |value: &&Value| value.is_mapping() || value.is_null();
        match values {
            [Value::Null, Value::Null] => {}
            [Value::Sequence(one), Value::Sequence(other)] => {
                for index in 0..one.len().max(other.len()) {
                    self.compare(&below(&index.to_string()), values.map(|list| &list[index]));
                }
            }
            _ if values.iter().all(is_map) && values.iter().any(|map| !keys(map).is_empty()) => {
                let [one, other] = values.map(keys);
                for key in one.iter().chain(other.iter().filter(|key| !one.contains(key))) {
                    self.compare(&below(&text(key)), values.map(|map| &map[key]));
                }
                // Where subdomains overlap, the first has the say.
                let common =
                    [&one, &other].map(|own| own.iter().filter(|key| one.contains(key) && other.contains(key)));
                if path == "subdomains" && !common[0].clone().eq(common[1].clone()) {
                    self.add(
                        path,
                        [one, other].map(|names| {
                            format!("in the order {}", Vec::from_iter(names.into_iter().map(text)).join(", "))
                        }),
                    );
                }
            }
            _ => self.compare_whole(path, values),
        }
    }

    fn compare_whole(&mut self, path: &str, values: [&Value; 2]) {
        let contents = [0, 1].map(|side| {
            let mut files = self.problems[side].files.iter();
            files.find(|file| values[side].as_str() == Some(&file.name)).map(|file| &file.bytes[..])
        });
        let texts = values.map(text);
        match contents {
            [Some(one), Some(other)] if one == other => {}
            [Some(one), Some(other)] => {
                let changes = first_change([one, other]);
                self.add(path, [0, 1].map(|side| format!("{}, {}", file_name(&texts[side]), changes[side])));
            }
            _ if texts[0] == texts[1] => {}
            _ => self.add(path, texts),
        }
    }

    fn add(&mut self, path: &str, values: [String; 2]) {
        self.found.push(Difference { path: path.to_owned(), values: from_near_first_change(values) });
    }
}

fn keys(map: &Value) -> Vec<&Value> {
    map.as_mapping().into_iter().flat_map(|map| map.keys()).collect()
}

fn text(value: &Value) -> String {
    if value.is_null() { ABSENT.to_owned() } else { one_line(value) }
}

/// The name that the user gave a file which a problem carries as `files/0-name`.
fn file_name(carried: &str) -> &str {
    carried.split_once('-').map_or(carried, |(_, name)| name)
}

/// For each of two files, the first line in which they differ, or its size if that shows nothing.
fn first_change(files: [&[u8]; 2]) -> [String; 2] {
    let lines = files.map(|bytes| str::from_utf8(bytes).ok().map(|text| Vec::from_iter(text.lines())));
    match &lines {
        [Some(one), Some(other)] if one != other => {
            let same = one.iter().zip(other).take_while(|(one, other)| one == other).count();
            [one, other].map(|lines| match lines.get(same) {
                Some(line) => format!("line {}: {line}", same + 1),
                None => format!("which ends after line {same}"),
            })
        }
        _ => [0, 1].map(|side| format!("{} ({} bytes)", ["one version", "another version"][side], files[side].len())),
    }
}

/// Long values are cut down to the part in which they start to differ.
fn from_near_first_change(values: [String; 2]) -> [String; 2] {
    if values.iter().all(|value| value.chars().count() <= MOST_CHARACTERS) {
        return values;
    }
    let same = values[0].chars().zip(values[1].chars()).take_while(|(one, other)| one == other).count();
    let skipped = same.saturating_sub(MOST_CHARACTERS / 2);
    values.map(|value| {
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let part = String::from_iter(value.chars().skip(skipped).take(MOST_CHARACTERS));
        format!("{}{part}{}", dots(skipped > 0), dots(value.chars().count() > skipped + MOST_CHARACTERS))
    })
}
