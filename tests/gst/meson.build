harness_needs = [elements_dep, gtest, dependency('gstreamer-check-1.0')]
harness_dep = declare_dependency(
  dependencies: harness_needs,
  link_with: static_library('harness', 'harness.cpp', 'scenes.cpp',
    include_directories: '..',
    dependencies: harness_needs,
    kwargs: test_options))

test('elements', executable('element-tests',
    'buffers_test.cpp', 'field_test.cpp', 'lifecycle_test.cpp', 'meta_test.cpp',
    'overlay_test.cpp', 'publish_test.cpp', 'time_test.cpp',
    include_directories: '../watch',
    dependencies: [harness_dep, rig_dep],
    kwargs: test_options),
  env: build_env,
  depends: plugin,
  timeout: 600)

if analytics.found()
  # Without support_dep, so that test-newest need not build the training code.
  test('analytics', executable('analytics-tests', 'analytics_test.cpp', '../support/support.cpp',
      include_directories: '..',
      dependencies: harness_dep,
      kwargs: test_options),
    env: build_env)
endif
