//! Settings that a library takes only from the environment.

/// Sets a variable if the process has one thread, and otherwise does nothing.
pub fn set_variable_while_alone(name: &str, value: &str) {
    if std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
        // SAFETY: there is no other thread to read the environment meanwhile.
        unsafe { std::env::set_var(name, value) };
    }
}
