learn_sources += files('csv.cpp')
learn_needs += cpp.find_library('csv', has_headers: 'csv.h')
