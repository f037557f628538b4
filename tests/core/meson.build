core_tests = executable('core-tests',
  'follow_test.cpp', 'image_test.cpp', 'model_test.cpp', 'smooth_test.cpp',
  dependencies: [support_dep, learn_dep],
  kwargs: test_options)
test('core', core_tests, env: build_env, timeout: 300)
test('core-avx2', find_program('env'),
  args: ['ONEDNN_MAX_CPU_ISA=AVX2', core_tests, '--gtest_filter=Inference.*'],
  env: build_env,
  timeout: 300)
