# Lets `ctest --test-dir ctests -R EOS_TEST` run a suite through cargo.
cmake_policy(VERSION 3.12)

# Adds to a suite the tests of one binary that match each filter. The binary `lib` holds a package's unit tests.
macro(suite name package binary)
    list(APPEND suites ${name})
    if("${binary}" STREQUAL "lib")
        set(cargo "cargo test --package ${package} --lib")
    else()
        set(cargo "cargo test --package ${package} --test ${binary}")
    endif()
    if(${ARGC} EQUAL 3)
        list(APPEND commands_of_${name} "${cargo}")
    endif()
    foreach(filter ${ARGN})
        list(APPEND commands_of_${name} "${cargo} ${filter}")
    endforeach()
endmacro()

# Each module of main.rs is a suite.
execute_process(COMMAND grep "^mod " tests/suites/main.rs OUTPUT_VARIABLE modules)
string(REGEX MATCHALL "[A-Z_]+_TEST" modules "${modules}")
foreach(module IN LISTS modules)
    suite(${module} omega-ctests suites ${module}::)
endforeach()

# Other views of the same tests.
suite(AUXSTATE_TEST omega-ctests suites fill_and_zero_are_in_place a_quantity_is_the_same reading_changes_no_later_step)
suite(GSWC_CALL_TEST omega-ctests suites EOS_TEST::teos10)
suite(STATE_TEST omega-ctests suites wet_input_is_returned dry_input_has_no_effect the_state_is_all_that_a_step_carries_on)
suite(TRACERS_TEST omega-ctests suites any_number_of_tracers only_listed_tracers_are_restored)
suite(TRIDIAGSOLVERS_TEST omega-ctests suites backward_euler solve_stays_accurate_when_stiff)

# The execution layer, time and the mesh.
suite(DATA_TYPES_TEST exec-space spaces single_precision_computes_in_f32 mirrors_round_trip mailboxes::)
suite(KOKKOS_FLATPAR_TEST exec-space spaces points:: reductions::)
suite(KOKKOS_HIPAR_TEST exec-space spaces columns:: teams:: limits::)
suite(TIMEMGR_TEST omega-calendar time)
suite(TIMEINTERVAL_PARSE_TEST omega-calendar time every_spelling_of_ten_minutes unclear_intervals)
suite(TIMEINTERVAL_PARSE_EXTENDED_FORMATS_TEST omega-calendar time every_spelling_of_ten_minutes any_text_is_read)
suite(SOLVER_TEST omega-solver lib)
suite(SOLVER_TEST omega-solver solver)
foreach(binary generate identities ordering validate)
    suite(HORZMESH_TEST omega-mesh ${binary})
endforeach()

# Files and the program. These need NetCDF.
suite(DIMENSION_TEST omega-streams read a_mesh_comes_back a_state_of_another_shape)
suite(FIELD_TEST omega-streams write header a_tracer_that_is_left_out)
suite(FIELD_TEST omega-ocean omega the_page_of_fields)
foreach(binary read write netcdf4)
    suite(IO_TEST omega-streams ${binary})
endforeach()
suite(IOSTREAM_TEST omega-streams lib)
suite(IOSTREAM_TEST omega-ocean omega output:: restart::)
suite(ANALYSIS_SYS_TEST omega-ocean omega analysis:: any_restart::)
suite(CONFIG_TEST omega-ocean omega config:: manual::)
suite(ERROR_TEST omega-ocean omega refusals:: faults:: input_files::)
suite(FUZZ_TEST omega-ocean omega fuzz::)
suite(ERROR_TEST omega-ocean ranks ERROR_TEST::)
suite(LOGGING_TEST omega-ocean omega logging:: the_log_goes_where_it_is_sent)
suite(SFCCOUPLING_TEST omega-ocean omega coupling::)
suite(DRIVER_TEST omega-ocean omega command_line:: interrupts:: single_precision::)

# These need an MPI launcher.
foreach(name MACHINE_ENV BROADCAST HALO REDUCTIONS SFCCOUPLING SOLVER MPIEXEC)
    suite(${name}_TEST omega-ocean ranks ${name}_TEST::)
endforeach()
suite(DECOMP_NTASK1_TEST omega-ocean ranks DECOMP_NTASK1_TEST)
suite(DECOMP_NTASK8_TEST omega-ocean ranks DECOMP_NTASK8_TEST ranks_get_equal_numbers)

list(REMOVE_DUPLICATES suites)
list(SORT suites)
foreach(name IN LISTS suites)
    list(JOIN commands_of_${name} " && " commands)
    add_test(${name} sh -c "${commands}")
    # Cargo counts a filter that matches nothing as a success.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "running 0 tests")
endforeach()
