core_sources += files('events.cpp', 'geometry.cpp', 'json_read.cpp', 'json_write.cpp', 'names.cpp')
