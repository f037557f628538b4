learn_sources += files('decoding.cpp', 'jpeg.cpp', 'other_formats.cpp', 'png.cpp', 'read_photo.cpp',
  'tiff.cpp')
learn_needs += dependency('libtiff-4', version: '>= 4.5')
foreach name : ['libexif', 'libjpeg', 'libpng', 'libwebp', 'libwebpdemux', 'stb']
  learn_needs += dependency(name, include_type: 'system')
endforeach

# For the trainer and the tests. The linker drops it from a program that does not call it.
learn_needs += opencv['imgcodecs']
