test('api',
  executable('api-test', 'api_test.cpp', dependencies: [support_dep, api_dep], kwargs: test_options),
  env: build_env,
  timeout: 120)

# Plain programs cannot load libraries that were built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test('installed', find_program('installed.sh'),
    args: [meson.project_build_root(), get_option('prefix'), get_option('libdir')],
    env: build_env,
    depends: [agelens, api, api_gst, plugin],
    timeout: 300)
endif

# installed.sh is what builds and runs these. The targets tell the linter how to compile them.
foreach name : ['luma', 'meta']
  executable(name, '../../pipelines/embed/' + name + '.c',
    link_with: api_gst,
    dependencies: [api_dep, gst],
    kwargs: test_options)
endforeach
