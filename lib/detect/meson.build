core_sources += files('cascade.cpp', 'detection.cpp', 'examiner.cpp', 'finder.cpp', 'haar.cpp',
                      'pyramid.cpp', 'refiner.cpp', 'still_detector.cpp')
