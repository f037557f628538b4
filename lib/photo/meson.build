learn_sources += files('read_photo.cpp')
learn_needs += opencv['imgcodecs']
