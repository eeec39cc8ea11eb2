# Lets `ctest --test-dir ctests -R EOS_TEST` run a suite through cargo. Each module of main.rs is a test.
execute_process(COMMAND grep "^mod " tests/suites/main.rs OUTPUT_VARIABLE modules)
string(REGEX MATCHALL "[A-Z_]+_TEST" suites "${modules}")
foreach(suite IN LISTS suites)
    add_test(${suite} cargo test --package omega-ctests ${suite}::)
endforeach()
