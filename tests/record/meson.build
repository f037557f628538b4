test('records', executable('record-tests', 'events_test.cpp', 'json_test.cpp', 'zones_test.cpp',
    dependencies: support_dep,
    kwargs: test_options),
  env: build_env)
