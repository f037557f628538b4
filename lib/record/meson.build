core_sources += files('events.cpp', 'geometry.cpp', 'json_read.cpp', 'json_write.cpp',
  'line_file.cpp', 'names.cpp', 'onvif.cpp')
core_needs += dependency('pugixml')
