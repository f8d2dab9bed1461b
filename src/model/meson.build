sources += files(
  'address_space.c',
  'frame.c',
  'kernel_namer.c',
  'machine.c',
  'resolver.c',
  'task.c',
  'unwound_sample.c',
)
