learn_tests = executable('learn-test',
  'command_test.cpp', 'drawn_faces.cpp', 'focus_test.cpp', 'gallery_test.cpp', 'haar_test.cpp',
  'kernel_test.cpp', 'labels_test.cpp', 'recipe_test.cpp', 'video_test.cpp',
  dependencies: [support_dep, learn_dep, opencv['objdetect']],
  kwargs: test_options)
test('learn', learn_tests, env: build_env, depends: [agelens, plugin], timeout: 600)
foreach name, hidden : {'avx2': 'AVX512-SKX', 'portable': 'AVX512-SKX,AVX2'}
  test('learn-' + name, find_program('env'),
    args: ['OPENCV_CPU_DISABLE=' + hidden, learn_tests, '--gtest_filter=Kernels.*'],
    env: build_env,
    timeout: 300)
endforeach
