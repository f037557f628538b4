test('archive',
  executable('archive-test',
    'annotate_test.cpp', 'mask_test.cpp', 'media.cpp', 'photo_test.cpp', 'report_test.cpp',
    'text_test.cpp',
    dependencies: [support_dep, archive_command_dep, opencv['imgcodecs']],
    kwargs: test_options),
  env: build_env,
  depends: agelens,
  timeout: 600)
