use crate::{Desk, assert_mentions, assert_refused, stdout};

#[test]
fn each_shell_gets_the_commands_and_their_options() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(stdout(&desk.run(&format!("completions {shell}")).success()), &["export", "time-limit"]);
    }
    assert_refused(desk.run("completions csh"), &["bash"]);
}
