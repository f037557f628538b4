test('api',
  executable('api-test', 'api_test.cpp', dependencies: [support_dep, api_dep], kwargs: test_options),
  env: build_env,
  timeout: 120)

test('installed', find_program('installed.sh'),
  args: [meson.project_build_root(), get_option('prefix'), get_option('libdir')],
  env: build_env,
  depends: [agelens, api, api_gst, plugin],
  timeout: 300)
