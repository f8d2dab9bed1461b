sources += files(
  'address_space.c',
  'frame.c',
  'machine.c',
  'resolver.c',
  'task.c',
)
