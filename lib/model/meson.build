core_sources += files('model_file.cpp', 'store.cpp')
core_needs += dependency('zlib')
