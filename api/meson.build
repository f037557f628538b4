# Two libraries, so that a program without GStreamer never loads it. Neither can be unloaded, since
# GStreamer and exiting threads hold pointers to their code.
api_options = {
  'version': meson.project_version(),
  'soversion': '0',
  'link_args': ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
                '-Wl,-z,nodelete'],
  'link_depends': 'exports.map',
  'link_with': static_library('owned-record', 'owned_record.cpp', dependencies: core_dep),
  'install': true,
}
api = shared_library('agelens', 'agelens.cpp', dependencies: core_dep, kwargs: api_options)
api_gst = shared_library('agelens-gst', 'gst.cpp', dependencies: agemeta_dep, kwargs: api_options)
api_dep = declare_dependency(include_directories: '.', link_with: api)
install_headers('agelens/agelens.h', 'agelens/gst.h', subdir: 'agelens')

# By flag and not by target, which would make users install all that we build with.
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'agelens',
  description: 'Faces and their ages in video frames and photos',
  libraries: ['-L${libdir}', '-lagelens'])
pkgconfig.generate(
  name: 'agelens-gst',
  description: 'Reads the results of the agelens elements from GStreamer buffers',
  requires: ['agelens', 'gstreamer-1.0'],
  libraries: ['-L${libdir}', '-lagelens-gst'])
