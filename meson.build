project('agelens', 'cpp', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=3', 'debug=false', 'warning_level=2'])

cpp = meson.get_compiler('cpp')
model_dir = get_option('datadir') / 'agelens/models'
add_project_arguments('-Wno-missing-field-initializers', '-fvisibility=hidden',
  '-DAGELENS_VERSION="@0@"'.format(meson.project_version()),
  '-DAGELENS_MODEL_DIR="@0@"'.format(get_option('prefix') / model_dir),
  language: 'cpp')

# What `meson devenv` and the tests run in. Folders add to it.
build_env = environment()

sanitizer = get_option('b_sanitize')
subdir('tests/sanitize')

# Debian has opencv4.pc only in the package that pulls in every module, so take them one by one.
opencv_headers = declare_dependency(compile_args: ['-isystem', get_option('opencv_headers')])
opencv = {}
foreach name : ['core', 'imgproc', 'imgcodecs', 'objdetect']
  opencv += {name: [opencv_headers, cpp.find_library('opencv_' + name)]}
endforeach
cli11 = dependency('CLI11')
fmt = dependency('fmt')
json = dependency('nlohmann_json')
threads = dependency('threads')

gst = [dependency('gstreamer-1.0', version: '>= 1.20'), dependency('gstreamer-base-1.0'),
  dependency('gstreamer-video-1.0')]

subdir('lib')
subdir('models')
subdir('gst')
subdir('api')
subdir('tools')
subdir('pipelines')
# Ninja's `all` would also build every test.
product = [agelens, plugin, api, api_gst] + (sanitizer == 'none' ? [] : [glib_shim])
alias_target('product', product)
build_env.prepend('PATH', meson.project_build_root() / 'tools')
build_env.set('AGELENS_SOURCE_DIR', meson.project_source_root())
meson.add_devenv(build_env)
subdir('tests')
