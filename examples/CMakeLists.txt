add_executable(smooth smooth.c)
target_link_libraries(smooth PRIVATE yoke yoke_settings)
add_test(NAME example.smooth COMMAND smooth)
set_tests_properties(example.smooth PROPERTIES ENVIRONMENT "${test_environment}")
