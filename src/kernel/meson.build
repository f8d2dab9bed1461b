sources += files(
  'attr_format.c',
  'event/generic.c',
  'event_name.c',
  'kernel_layout.c',
  'procfs.c',
  'ring.c',
  'sysfs.c',
)
