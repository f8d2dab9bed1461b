sources += files(
  'attr_format.c',
  'sample_names.c',
  'event/generic.c',
  'event_name.c',
  'kernel_layout.c',
  'procfs.c',
  'ring.c',
  'sysfs.c',
)
