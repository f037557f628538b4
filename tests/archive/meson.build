test('archive',
  executable('archive-test',
    'annotate_test.cpp', 'mask_test.cpp', 'media.cpp', 'photo_test.cpp', 'recording_test.cpp',
    'report_test.cpp', 'resume_test.cpp', 'text_test.cpp',
    dependencies: [support_dep, learn_dep, archive_command_dep, opencv['imgcodecs']],
    kwargs: test_options),
  env: build_env,
  depends: agelens,
  timeout: 600)

test('archive-live',
  executable('archive-live-test', 'live_test.cpp', 'media.cpp',
    dependencies: rig_dep,
    kwargs: test_options),
  env: build_env,
  depends: [agelens, simulated_camera],
  timeout: 300)
