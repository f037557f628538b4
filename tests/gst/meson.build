harness_needs = [elements_dep, support_dep, dependency('gstreamer-check-1.0')]
harness_dep = declare_dependency(
  dependencies: harness_needs,
  link_with: static_library('harness', 'harness.cpp',
    dependencies: harness_needs,
    kwargs: test_options))

test('elements', executable('element-tests',
    'buffers_test.cpp', 'field_test.cpp', 'lifecycle_test.cpp', 'memory_test.cpp',
    'meta_test.cpp', 'overlay_test.cpp', 'people_test.cpp', 'publish_test.cpp', 'time_test.cpp',
    dependencies: [harness_dep, learn_dep, rig_dep],
    kwargs: test_options),
  env: build_env,
  depends: plugin,
  timeout: 600)

if analytics.found()
  test('analytics', executable('analytics-tests', 'analytics_test.cpp',
      dependencies: harness_dep,
      kwargs: test_options),
    env: build_env)
endif
