sources += files(
  'format.c',
  'memory.c',
  'numbers.c',
  'pointers.c',
  'sockets.c',
  'writer.c',
)
