sources += files(
  'kernel_namer.c',
  'address_space.c',
  'frame.c',
  'machine.c',
  'resolver.c',
  'task.c',
  'unwound_sample.c',
)
