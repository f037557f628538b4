learn_tests = executable('learn-test',
  'command_test.cpp', 'drawn_faces.cpp', 'kernel_test.cpp', 'labels_test.cpp', 'recipe_test.cpp',
  'sight_test.cpp',
  dependencies: [support_dep, opencv['objdetect']],
  kwargs: test_options)
test('learn', learn_tests, env: build_env, depends: agelens, timeout: 600)
test('learn-narrow-vectors', find_program('env'),
  args: ['OPENCV_CPU_DISABLE=AVX512-SKX', learn_tests, '--gtest_filter=Kernels.*'],
  env: build_env,
  timeout: 300)
