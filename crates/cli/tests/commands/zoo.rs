use seamline_pde_zoo::{Source, builtins};

use crate::{Desk, assert_mentions, assert_refused, stdout};

#[test]
fn each_built_in_is_listed_and_prints_as_a_file_that_stands_alone() {
    let desk = Desk::new();
    let list = desk.run("zoo").success();
    for builtin in builtins() {
        assert_mentions(stdout(&list), &[builtin.name(), builtin.summary()]);
        let printed = desk.run(&format!("zoo {}", builtin.name())).success();
        assert!(!stdout(&printed).contains("extends:"));
        let copy = Source::from_text("copy", stdout(&printed), ".").load().unwrap();
        assert_eq!(copy.text, Source::open(builtin.name()).load().unwrap().text);
    }
}

#[test]
fn an_unknown_name_gets_the_list() {
    assert_refused(Desk::new().run("zoo helmholtz"), &["no built-in problem `helmholtz`", "paper/poisson3d"]);
}
