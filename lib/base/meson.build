core_sources += files('atomic_file.cpp', 'read_whole.cpp')
