//! The `iglint` command.

fn main() -> std::process::ExitCode {
    iglint::run()
}
